"""The things that draw, in tree order, with what each inherits from its ancestors.

An item is a sprite or a tile layer, and its slot is its place in that order. Slots break every tie in the
draw order, and they do not change when rows move.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.arrays import Array, Rows, as_slice, pick
from mainframe_ecs.components.camera import Viewport
from mainframe_ecs.components.canvas_item import MAX_Z, CanvasItem, TextureFilter
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column, stamp
from mainframe_ecs.components.tiles.layer import TileMapLayer


class SortLevel(NamedTuple):
    """Y-sorting at one depth of nesting, by slot. Indices are 0 for an item that is not that deep."""

    run: Array  # counts up along the slots; items sort only within their run
    sorters: Array  # by run, the index of the y-sorted entity that the list belongs to
    entry: Array  # the index of the entity whose origin is the item's key


class Items:
    """Each `..._version` tells when the arrays beside it changed."""

    def __init__(self, store: Store) -> None:
        self._store, self._viewport = store, store.service(Viewport)
        self._versions = store.versions(CanvasItem)
        self._seen: dict[str, object] = {}
        self.layers: list[tuple[int, TileMapLayer, int]] = []  # entity, layer, slot

    def update(self) -> None:
        versions, layers = self._versions.fields, self._store.objects.all(TileMapLayer)
        if self._differs("slots", (self._store.layout, layers)):
            self._arrange(layers)
        elif self._seen["any"] == (self._versions.latest, self._viewport.texture_filter):
            return
        self._seen["any"] = self._versions.latest, self._viewport.texture_filter
        if self._differs("order", (self.slots_version, versions["z_index"], versions["y_sort"])):
            self.z = self._inherited("z_index", 0, lambda own, above: np.clip(own + above, -MAX_Z, MAX_Z))
            self._find_sort_levels()
            self.order_version = stamp()
        if self._differs("fit", (self.slots_version, versions["texture_filter"], self._viewport.texture_filter)):
            chosen = self._inherited("texture_filter", 0, lambda own, above: np.where(own, own, above))
            self.linear = np.where(chosen, chosen, self._viewport.texture_filter.value) == TextureFilter.LINEAR.value
            self.any_linear, self.filter_version = bool(self.linear.any()), stamp()
        if self._differs("visible", (self.slots_version, versions["visible"])):
            self.visible, self.visible_version = self._inherited("visible", True, np.logical_and), stamp()
        self.colors_version = max(self.slots_version, versions["modulate"])

    def colors(self) -> Array:
        for column in self._store.columns(CanvasItem):
            if "modulate" in column.lent:
                self._store.require_valid(column, "modulate")
        return self._inherited("modulate", 1, np.multiply)

    def __len__(self) -> int:
        return len(self.indices)

    def _differs(self, what: str, key: object) -> bool:
        differs = self._seen.get(what) != key
        self._seen[what] = key
        return differs

    def _arrange(self, layers: list[tuple[int, TileMapLayer]]) -> None:
        store = self._store
        columns = [*store.columns(AnimatedSprite), *store.columns(Sprite)]
        groups = [np.array([entity for entity, _ in layers], np.int64), *(c.table.entities for c in columns)]
        indices = np.concatenate(groups) & INDEX
        order = store.tree.ranks().take(indices).argsort(kind="stable")
        slots = np.empty(len(order), np.intp)
        slots[order] = np.arange(len(order))
        layer_slots, *column_slots = np.split(slots, np.cumsum([len(group) for group in groups])[:-1])
        self.indices = indices.take(order)
        self.rows = as_slice(self.indices)
        self.layers = [(layers[at][0], layers[at][1], int(layer_slots[at])) for at in layer_slots.argsort()]
        self.columns: list[tuple[Column, Rows]] = list(zip(columns, map(as_slice, column_slots), strict=True))
        self.slots_version = stamp()

    def _by_index(self, name: str, default: Any) -> Array:
        spec = CanvasItem._fields[name]
        values = np.full((self._store.ids.end, *spec.shape), default, spec.dtype)
        for column in self._store.columns(CanvasItem):
            values[column.table.indices] = column.read(name)
        return values

    def _inherited(self, name: str, default: Any, combine: Callable[[Array, Array], Array]) -> Array:
        values = self._by_index(name, default)
        for children, parents in self._store.tree.levels():
            if ((above := values.take(parents, axis=0)) != default).any():
                values[children] = combine(values[children], above)
        return pick(values, self.rows)

    def _find_sort_levels(self) -> None:
        tree, sorts = self._store.tree, self._by_index("y_sort", False)
        self.y_sorted, self.levels = sorts.take(self.indices), list[SortLevel]()
        self.sorts_by_ancestors = False  # whether some item's key is not its own origin
        if not sorts.any():
            return
        # A y-sorted entity under one that is not starts a list. Children of y-sorted entities join their list,
        # and everything else rides on its parent's entry.
        everyone = np.arange(len(sorts), dtype=np.int32)
        sorter, entry, depth = everyone * sorts, everyone * sorts, sorts.astype(np.int32)
        for children, parents in tree.levels():
            joins, own = sorts[parents], everyone[children]
            starts = sorts[children] & ~joins
            sorter[children] = np.where(starts, own, sorter[parents])
            entry[children] = np.where(starts | joins, own, entry[parents])
            depth[children] = depth[parents] + starts
        self.depth, member = depth.take(self.indices), self.indices.copy()
        for level in range(int(self.depth.max(initial=0)), 0, -1):  # from the innermost out
            here = self.depth >= level
            own_sorter = sorter.take(member) * here
            starts = np.diff(own_sorter, prepend=-1) != 0
            entries = (entry.take(member) * here).astype(np.intp)
            self.levels.append(SortLevel(np.cumsum(starts) - 1, own_sorter[starts], entries))
            self.sorts_by_ancestors |= bool((here & (entries != self.indices)).any())
            member = np.where(here, tree.parent.take(own_sorter), member)
