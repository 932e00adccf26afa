"""Which items are at a point or in a rectangle of the viewport. It needs no GPU, and changes nothing."""

import math
from collections.abc import Iterator

import numpy as np

from mainframe_ecs.components.affine import Affine, Bounds
from mainframe_ecs.components.arrays import Array, dot, pick
from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.figures import Figure
from mainframe_ecs.components.canvas.item import MAX_Z
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.sprites.sprite import Sprite, source_regions
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, from_bits
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.systems.animation import current_columns
from mainframe_ecs.systems.canvas.clips import clip_box
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.ordering import Y_STEPS
from mainframe_ecs.systems.canvas.pictures import CUT_FIELDS
from mainframe_ecs.systems.canvas.shot import Moment, Shot, viewport_shot
from mainframe_ecs.systems.transforms import Transforms

_EVERYWHERE = Bounds(-math.inf, -math.inf, math.inf, math.inf)


class Picker:
    """Its items are all the entities with a position. A cheap test of reach leaves few for the exact one."""

    def __init__(self, store: Store) -> None:
        self._store, self._transforms, self._viewport = store, store.service(Transforms), store.service(Viewport)
        self._items = Items(store, everything=True)
        self._key: object = None
        self._tiles: dict[int, tuple[int, float]] = {}  # for the layers that were hit: that tile's z and height

    def at_point(self, point: complex, grab_distance: float) -> Array:
        shot, found = self._update(), [np.zeros(0, np.intp)]
        point, grab = self._to_target(point), grab_distance * abs(self._to_target.determinant) ** 0.5
        for slots, to_screen in self._canvases(shot):
            local, origins = to_screen.inverse()(point), pick(shot.origins, self._items.rows)[slots]
            slack = grab * max(abs(to_screen.x), abs(to_screen.y)) / abs(to_screen.determinant) * 2
            near = (np.abs(origins.real - local.real) - slack <= self._reach[slots]).nonzero()[0]
            near = near[np.abs(origins.imag[near] - local.imag) - slack <= self._reach[slots][near]] + slots.start
            near = near[self._items.visible[near]]
            placed, (low, high) = to_screen @ self._placed(shot, near), self._rects(near)
            with np.errstate(all="ignore"):
                inside = placed.inverse()(point)
            hit = (
                (inside.real >= low.real)
                & (inside.real < high.real)
                & (inside.imag >= low.imag)
                & (inside.imag < high.imag)
            )
            hit |= np.isnan(low) & ~self._is_layer[near] & (np.abs(placed.origin - point) <= grab) & (grab > 0)
            for at in self._is_layer[near].nonzero()[0].tolist():
                hit[at] |= self._has_tile(int(near[at]), complex(inside[at]))
            left, top, right, bottom = self._clips(shot, near[hit], to_screen).T
            found.append(
                near[hit][(left <= point.real) & (point.real < right) & (top <= point.imag) & (point.imag < bottom)]
            )
        return self._topmost_first(shot, np.unique(np.concatenate(found)))

    def in_rect(self, box: Bounds, origins_too: bool) -> Array:
        shot, found = self._update(), [np.zeros(0, np.intp)]
        box = self._to_target.bounds(box)
        for slots, to_screen in self._canvases(shot):
            area, origins = to_screen.bounds_before(box), pick(shot.origins, self._items.rows)[slots]
            gaps = np.maximum.reduce(
                [
                    area.left - origins.real,
                    origins.real - area.right,
                    area.top - origins.imag,
                    origins.imag - area.bottom,
                ]
            )
            near = ((gaps <= self._reach[slots]) & self._items.visible[slots]).nonzero()[0] + slots.start
            low, high = self._rects(near, layers_too=True)
            bare = np.isnan(low)
            low[bare] = high[bare] = 0
            corners = (to_screen @ self._placed(shot, near))(
                np.array([low, high.real + 1j * low.imag, high, low.real + 1j * high.imag])
            )
            shown = np.array(
                [corners.real.min(axis=0), corners.imag.min(axis=0), corners.real.max(axis=0), corners.imag.max(axis=0)]
            )
            for at in self._items.clips[near].nonzero()[0].tolist():
                shown[:, at] = _shown_of(corners[:, at].tolist(), self._clips(shot, near[at : at + 1], to_screen)[0])
            inside = (box[:2] <= shown[:2].T).all(axis=1) & (box[2:] >= shown[2:].T).all(axis=1)
            found.append(near[inside & (origins_too | ~bare)])
        return self._topmost_first(shot, np.unique(np.concatenate(found)))

    def _update(self) -> Shot:
        store, items, layout = self._store, self._items, self._viewport._layout()
        shot = viewport_shot(store, Layout(layout.content, layout.screen, (0, 0), layout.screen), Moment.now(store))
        self._to_target, self._tiles = self._viewport._stretch(layout.content, layout.screen), {}
        current_columns(store)
        items.update()
        if self._key != self._shapes():
            self._measure()
            self._key = self._shapes()  # a draw callback may have run
        return shot

    def _shapes(self) -> object:
        store = self._store
        flipbooks, stills = (
            store.versions(AnimatedSprite).of("frames", "offset"),
            store.versions(Sprite).of("offset", *CUT_FIELDS),
        )
        return (
            self._items.slots_version,
            flipbooks,
            stills,
            store.service(AnimationTable).version,
            Figure._latest,
            self._transforms.axes_version,
        )

    def _measure(self) -> None:
        """How far each item can reach from its origin, along either axis of its canvas."""
        store, items = self._store, self._items
        reach, is_layer = np.zeros(store.ids.end), np.zeros(store.ids.end, bool)
        flipbooks, stills = store.select_all(AnimatedSprite), store.select_all(Sprite)
        reach[flipbooks.entities & INDEX] = np.abs(flipbooks.vectors("offset")) + np.abs(
            store.service(AnimationTable).largest[flipbooks.get("_clip")]
        )
        reach[stills.entities & INDEX] = np.abs(stills.vectors("offset")) + np.hypot(*source_regions(stills)[:, 2:].T)
        self._boxes: dict[int, Bounds] = {}
        for entity, figure in (*store.objects.all(Text), *store.objects.all(Drawing)):
            if box := figure._pick_bounds():
                self._boxes[entity] = _union(box, self._boxes.get(entity))
                reach[entity & INDEX] = max(reach[entity & INDEX], 2 * max(map(abs, box)))
        if self._transforms.axes is not None:
            reach *= np.abs(self._transforms.axes[0]) + np.abs(self._transforms.axes[1])
        is_layer[[entity & INDEX for entity, _ in store.objects.all(TileMapLayer)]] = True
        self._reach, self._is_layer = np.where(is_layer, np.inf, reach)[items.indices], is_layer[items.indices]

    def _canvases(self, shot: Shot) -> Iterator[tuple[slice, Affine]]:
        for canvas, slots in self._items.canvases:
            if view := shot.views.get(canvas):
                yield from ((slots, view.to_screen._replace(origin=view.to_screen(shift))) for shift in view.shifts)

    def _placed(self, shot: Shot, slots: Array) -> Affine:
        indices = self._items.indices[slots]
        return self._transforms.of(indices)._replace(origin=shot.origins[indices])

    def _rects(self, slots: Array, *, layers_too: bool = False) -> tuple[Array, Array]:
        """The corners of each item's rectangle in its own space, or NaN if it has none."""
        store, boxes = self._store, np.full((len(slots), 4), np.nan)
        entities = store.ids.live[self._items.indices[slots]]
        for kind in (Sprite, AnimatedSprite):
            if (has := store.has(entities, kind)).any():
                rects = store.get(entities[has], kind).get_rect()
                boxes[has] = np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]])
        others = (
            [(at, self._boxes[entities[at]]) for at in np.isin(entities, list(self._boxes)).nonzero()[0]]
            if self._boxes
            else []
        )
        for at in (self._is_layer[slots] & layers_too).nonzero()[0].tolist():
            layer = store.objects.get(int(entities[at]), TileMapLayer)
            if layer.enabled and (used := layer.get_used_rect())[2]:
                others.append((at, layer._grid.bounds(as_range(used))))
        for at, box in others:
            boxes[at] = *np.fmin(boxes[at, :2], box[:2]), *np.fmax(boxes[at, 2:], box[2:])
        corners = boxes.view(np.complex128)
        return corners[:, 0], corners[:, 1]

    def _has_tile(self, slot: int, point: complex) -> bool:
        layer = self._store.objects.get(self._store.ids.live.item(self._items.indices[slot]), TileMapLayer)
        if not (layer.enabled and abs(point) < 2**31):
            return False
        x, y = map(int, layer._grid.cells_at(point))
        if (bits := layer._pool.get_one(x, y)) == EMPTY_BITS or not layer.is_cell_visible((x, y)):
            return False
        if data := layer.tile_set.get_tile_data(from_bits(bits)):
            self._tiles[slot] = data.z_index, layer._grid.centres(x, y).imag + data.y_sort_origin + layer.y_sort_origin
        return True

    def _clips(self, shot: Shot, slots: Array, to_screen: Affine) -> Array:
        clips, which = np.unique(self._items.clips[slots], return_inverse=True)
        return np.reshape(
            [clip_box(self._store, self._items, clip, to_screen, shot.origins, _EVERYWHERE) for clip in clips.tolist()],
            (-1, 4),
        )[which]

    def _topmost_first(self, shot: Shot, slots: Array) -> Array:
        items, keys, z = self._items, [slots], self._items.z[slots]
        tiles = (
            [(at, *self._tiles[slots[at]]) for at in np.isin(slots, list(self._tiles)).nonzero()[0]]
            if self._tiles
            else []
        )
        for number, level in enumerate(items.levels):
            points = shot.origins[level.entry[slots]]
            for at, _, height in tiles:
                if items.y_sorted[slots[at]] and items.depth[slots[at]] == len(items.levels) - number:
                    points[at] += self._transforms.of(items.indices.item(slots[at])).y * height
            down = level.downs(self._transforms)
            keys += [np.rint(dot(points, 1j if down is None else down[slots]) * Y_STEPS), level.run[slots]]
        for at, raised, _ in tiles:
            z[at] = np.clip(z[at] + raised, -MAX_Z, MAX_Z)
        canvas = np.searchsorted([each.stop for _, each in items.canvases], slots, "right")
        return np.asarray(self._store.ids.live[items.indices[slots[np.lexsort([*keys, z, canvas])[::-1]]]])


def _union(box: Bounds, other: Bounds | None) -> Bounds:
    return box if other is None else Bounds(*map(min, box[:2], other[:2]), *map(max, box[2:], other[2:]))


def _shown_of(corners: list[complex], clip: Array) -> tuple[float, ...]:
    """The box around the part of a convex polygon that is inside a clip, or NaN if none is."""
    for inward, limit in zip((1, 1j, -1, -1j), clip * (1, 1, -1, -1), strict=True):
        kept, depths = [], [dot(corner, inward) - limit for corner in corners]
        for at, (corner, depth) in enumerate(zip(corners, depths, strict=True)):
            if depth * depths[at - 1] < 0:
                kept.append(corner + (corners[at - 1] - corner) * depth / (depth - depths[at - 1]))
            kept += [corner] * int(depth >= 0)
        if max(depths) <= 0:
            return (math.nan,) * 4
        corners = kept
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return min(xs), min(ys), max(xs), max(ys)
