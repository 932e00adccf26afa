"""The things that draw, in tree order, with what each inherits from its ancestors.

An item is a sprite, a tile layer, a drawing or a text, and its slot is its place in that order. Slots break every
tie in the draw order, and they do not change when rows move.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, Rows, as_slice, compact, pick
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.figures import Figure
from mainframe_ecs.components.canvas.item import MAX_Z, CanvasItem, Clip, TextureFilter
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.placement.indicators import Indicators
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column, stamp
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transform import Position
from mainframe_ecs.systems.canvas.frame import LIGHT_MASK_SHIFT, LINEAR
from mainframe_ecs.systems.canvas.shot import WORLD
from mainframe_ecs.systems.transforms import Transforms


class SortLevel(NamedTuple):
    """Y-sorting at one depth of nesting, by slot. Indices are 0 for an item that is not that deep."""

    run: Array  # counts up along the slots; items sort only within their run
    sorters: Array  # by run, the index of the y-sorted entity that the list belongs to
    entry: Array  # the index of the entity whose origin is the item's key

    def downs(self, transforms: Transforms) -> Array | None:
        """By slot, the vector whose dot product with a point is its height. None if that is simply y."""
        if transforms.axes is None:
            return None
        x, y = (axis.take(self.sorters) for axis in transforms.axes)
        if not x.imag.any() and (y.imag > 0).all():
            return None
        with np.errstate(all="ignore"):
            inverse = Affine(x, y, 0j).inverse()
            return np.asarray(np.nan_to_num(inverse.x.imag + 1j * inverse.y.imag, posinf=0, neginf=0).take(self.run))


class State(NamedTuple):
    """What items must share to be in one draw."""

    canvas: int
    clip: int
    material: Material | None
    has_figures: bool


class Seen(dict[str, object]):
    def differs(self, what: str, key: object) -> bool:
        """Whether a key is not the one given last time."""
        differs = what not in self or self[what] != key
        self[what] = key
        return differs


class Items:
    """Each `..._version` tells when the arrays beside it changed. Each canvas's slots are consecutive.

    With `everything`, each entity that has a position is one item, as picking needs.
    """

    def __init__(self, store: Store, *, everything: bool = False) -> None:
        self._store, self._viewport, self._transforms = store, store.service(Viewport), store.service(Transforms)
        self._versions, self._canvas_versions = store.versions(CanvasItem), store.versions(CanvasLayer)
        self._everything, self._seen, self._indicators = everything, Seen(), store.service(Indicators)

    def update(self) -> None:
        store, versions, differs = self._store, self._versions.field, self._seen.differs
        objects = [store.objects.all(TileMapLayer), store.objects.count(Drawing), store.objects.count(Text)]
        objects.append(self._indicators.live())
        structure = store.layout, objects, self._canvas_versions.field("layer")
        if not differs("any", (structure, self._versions.latest, self._viewport.texture_filter)):
            return
        if differs("slots", (structure, versions("show_behind_parent"), versions("y_sort"))):
            self._arrange()
        if differs("order", (self.slots_version, versions("z_index"), versions("z_as_relative"))):
            self._find_z()
            self._find_sort_levels()
            self.order_version = stamp()
        if differs(
            "flags",
            (self.slots_version, versions("texture_filter"), versions("light_mask"), self._viewport.texture_filter),
        ):
            chosen = self._for_slots(self._inherited("texture_filter", 0, lambda own, above: np.where(own, own, above)))
            linear = np.where(chosen, chosen, self._viewport.texture_filter.value) == TextureFilter.LINEAR.value
            masks = self._for_slots(self._by_index("light_mask", 1)).astype(np.uint32)
            self.flags = compact(masks << LIGHT_MASK_SHIFT | linear * np.uint32(LINEAR))
            self.any_linear, self.flags_version = bool(linear.any()), stamp()
        if differs("visible", (self.slots_version, versions("visible"))):
            self.visible_by_index = self._inherited("visible", True, np.logical_and)
            self.visible, self.visible_version = self._for_slots(self.visible_by_index), stamp()
        if differs("states", (self.slots_version, versions("material"), versions("use_parent_material"))):
            self._find_states()
        self.colors_version = max(self.slots_version, versions("modulate"), versions("self_modulate"))

    def colors(self) -> Array:
        self._store.select_all(CanvasItem).require_valid("modulate", "self_modulate")
        return self._for_slots(self._inherited("modulate", 1, np.multiply) * self._by_index("self_modulate", 1))

    def state_of(self, slot: int) -> int:
        return 0 if self.state_numbers is None else int(self.state_numbers[slot])

    def __len__(self) -> int:
        return len(self.indices)

    def _arrange(self) -> None:
        store = self._store
        layers, figures = store.objects.all(TileMapLayer), [*store.objects.all(Drawing), *store.objects.all(Text)]
        figures += self._indicators.live()
        columns = [*store.columns(AnimatedSprite), *store.columns(Sprite)]
        if self._everything:
            layers, figures, columns = [], [], store.columns(Position)
        layer_ids, figure_ids = (np.array([entity for entity, _ in each], np.int64) for each in (layers, figures))
        groups = [layer_ids, *(column.table.entities for column in columns), figure_ids]
        indices, behind = np.concatenate(groups) & INDEX, self._by_index("show_behind_parent", False)
        if behind.any():
            behind &= ~self._by_index("y_sort", False)[store.tree.parent[: len(behind)]] & (
                store.tree.parent[: len(behind)] != 0
            )
        ranks = store.tree.ranks(behind if behind.any() else None)
        keys, canvases = ranks.take(indices), self._find_canvases(ranks)
        if len(canvases) > 1:
            places = np.zeros(store.ids.end, np.int64)
            places[np.bitwise_and(canvases, INDEX)] = np.arange(len(canvases)) << 32
            keys += places.take(self.canvas_by_index.take(indices) & INDEX)
        order = keys.argsort(kind="stable")
        slots = np.empty(len(order), np.intp)
        slots[order] = np.arange(len(order))
        layer_slots, *column_slots, figure_slots = np.split(slots, np.cumsum([len(group) for group in groups])[:-1])
        edges = keys.take(order).searchsorted(np.arange(len(canvases) + 1) << 32).tolist()
        self.canvases = [(canvas, slice(*edges[at : at + 2])) for at, canvas in enumerate(canvases)]
        self.indices = indices.take(order)
        self.rows = as_slice(self.indices)
        self.layers: list[tuple[int, TileMapLayer, int]] = [
            (layers[at][0], layers[at][1], int(layer_slots[at])) for at in layer_slots.argsort()
        ]
        self.figures: list[Figure] = [figures[at][1] for at in figure_slots.argsort()]
        self.figure_slots, self.is_figure = np.sort(figure_slots), np.zeros(len(order) + 1, bool)  # tiles read the last
        self.is_figure[figure_slots] = True
        self.columns: list[tuple[Column, Rows]] = list(zip(columns, map(as_slice, column_slots), strict=True))
        self.slots_version = stamp()

    def _find_canvases(self, ranks: Array) -> list[int]:
        """The canvases in drawing order: by layer, then the world, then by the tree."""
        layers = self._store.select_all(CanvasLayer)
        self.canvas_by_index = compact(self._handed_down(layers.entities, layers.entities))
        order = zip(
            layers.get("layer").tolist(), ranks[layers.entities & INDEX].tolist(), layers.entities.tolist(), strict=True
        )
        return [entity for _, _, entity in sorted([(0, -1, WORLD), *order])]

    def _find_z(self) -> None:
        z, relative = self._by_index("z_index", 0), self._by_index("z_as_relative", True)
        for children, parents in self._transforms.levels:
            if (above := z.take(parents)).any():
                z[children] = np.clip(z[children] + above * relative[children], -MAX_Z, MAX_Z)
        self.z = compact(self._for_slots(z))

    def _find_states(self) -> None:
        store, clippers = self._store, self._store.select_all(Clip).entities
        clips, materials = self._handed_down(clippers, clippers & INDEX), self._by_index("material", 0)
        self.outer_clip, borrows = (
            np.zeros(len(clips) if len(clippers) else 0, np.int64),
            self._by_index("use_parent_material", False),
        )
        for children, parents in self._transforms.levels if len(clippers) or borrows.any() else ():
            materials[children] = np.where(borrows[children], materials[parents], materials[children])
            if len(clippers):
                self.outer_clip[children] = clips[parents]
        self.clips, materials = compact(self._for_slots(clips)), self._for_slots(materials)
        self.state_numbers = (
            None
            if len(self.canvases) == 1 and not len(clippers) and not materials.any()
            else np.zeros(len(self), np.int32)
        )
        self.states: list[State] = []
        for canvas, slots in self.canvases:
            keys = self.clips[slots] << 32 | materials[slots]
            distinct, which = np.unique(keys, return_inverse=True) if keys.any() else (np.zeros(1, np.int64), 0)
            if self.state_numbers is not None:
                self.state_numbers[slots] = len(self.states) + which
            figures = bool(self.is_figure[slots].any())
            self.states += [
                State(canvas, key >> 32, store.handles.objects[key & INDEX], figures) for key in distinct.tolist()
            ]
        self.any_shader, self.states_version = (
            any(each.material and each.material.shader for each in self.states),
            stamp(),
        )

    def _for_slots(self, by_index: Array) -> Array:
        return pick(by_index, self.rows)

    def _by_index(self, name: str, default: Any) -> Array:
        spec = CanvasItem._fields[name]
        values = np.full((self._store.ids.end, *spec.shape), default, spec.dtype)
        for column in self._store.columns(CanvasItem):
            values[column.table.indices] = column.read(name)
        return values

    def _inherited(self, name: str, default: Any, combine: Callable[[Array, Array], Array]) -> Array:
        values = self._by_index(name, default)
        for children, parents in self._transforms.levels:
            if ((above := values.take(parents, axis=0)) != default).any():
                values[children] = combine(values[children], above)
        return values

    def _handed_down(self, entities: Array, values: Array) -> Array:
        """By index, the value of the nearest of some entities on or above it, or 0."""
        found = np.zeros(self._store.ids.end, np.int64)
        found[entities & INDEX] = values
        for children, parents in self._transforms.levels if len(entities) else ():
            found[children] = np.where(found[children], found[children], found[parents])
        return found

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
        for children, parents in self._transforms.levels:
            joins, own = sorts[parents], everyone[children]
            starts = sorts[children] & ~joins
            sorter[children] = np.where(starts, own, sorter[parents])
            entry[children] = np.where(starts | joins, own, entry[parents])
            depth[children] = depth[parents] + starts
        self.depth, member = compact(depth.take(self.indices)), self.indices
        for level in range(int(self.depth.max(initial=0)), 0, -1):  # from the innermost out
            here = self.depth >= level
            own_sorter = sorter.take(member) * here
            starts = np.diff(own_sorter, prepend=-1) != 0
            entries = (entry.take(member) * here).astype(np.intp)
            others = entries != self.indices
            entries = entries if others.any() else self.indices
            self.levels.append(SortLevel(compact(np.cumsum(starts) - 1), own_sorter[starts], entries))
            self.sorts_by_ancestors |= bool((here & others).any())
            member = np.where(here, tree.parent.take(own_sorter), member)
