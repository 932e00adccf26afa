"""Tile layers as solid ground. A field is one physics layer of one `TileMapLayer`.

A chunk's geometry is built when something first comes near it, and dropped when it is edited or the cache is
full, so the cost follows the bodies and the queries, not the map. It is derived data, and holds no state.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mainframe_ecs.components.affine import IDENTITY, Affine, Bounds
from mainframe_ecs.components.arrays import Array, spread
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.tiles.data_layers import TilePhysicsLayer
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.tiles.solids import INTO_SURFACE, TileSolids, cell_touched, solids_of
from mainframe_ecs.systems.physics.convex import Convex, boxes_meet
from mainframe_ecs.systems.physics.tile_geometry import CORNERS, HIGH, LOW, ring_of
from mainframe_ecs.systems.transforms import current_transforms

Builder: TypeAlias = Callable[[TileMapLayer, TileSolids, Array], list[Array]]

_CACHED_CHUNKS = 4096
_WIDE = 64  # chunks: a box over more than these is matched against the chunks that exist
_BATCH = 256  # chunks built at once


class TileField:
    def __init__(self, entity: int, layer: TileMapLayer, index: int, solids: TileSolids) -> None:
        self.entity, self.layer, self.index, self.solids = entity, layer, index, solids
        self.pool, self.grid = layer._pool, layer._grid
        materials = layer.tile_set.physics_layers
        material = materials[index] if materials else TilePhysicsLayer(layer, 1, 1, 1, 0)
        self.bits, self.friction, self.bounce = material.layer, material.friction, material.bounce
        self.transform = self.inverse = IDENTITY
        self.version = stamp()
        self._clock = self.pool.clock
        self._cache: dict[Builder, dict[int, Array]] = {}
        away = -(-ring_of(layer, solids) // self.pool.edge)
        self._around = [key_of(x, y) for x in range(-away, away + 1) for y in range(-away, away + 1)]

    def update(self, transform: Affine) -> None:
        if transform != self.transform:
            self.transform, self.inverse, self.version = transform, transform.inverse(), stamp()
        if self._clock != self.pool.clock:
            stale = self.stale_since(self._clock)
            for cache in self._cache.values():
                for key in list(cache) if stale is None else stale:
                    cache.pop(key, None)
            self._clock, self.version = self.pool.clock, stamp()

    def stale_since(self, clock: int) -> set[int] | None:
        """The chunks whose geometry may have changed: those edited, and their neighbours. None means any."""
        changed = self.pool.changed_since(clock)
        return None if changed is None else {key + step for key in changed for step in self._around}

    def geometry(self, build: Builder, keys: list[int]) -> list[Array]:
        cache = self._cache.setdefault(build, {})
        if missing := [key for key in keys if key not in cache]:
            if len(cache) > max(_CACHED_CHUNKS, 2 * len(keys)):
                cache.clear()
                missing = keys
            for start in range(0, len(missing), _BATCH):
                batch = missing[start : start + _BATCH]
                cache.update(zip(batch, build(self.layer, self.solids, np.array(batch)), strict=True))
        return [cache[key] for key in keys]

    def near(self, build: Builder, low: Array, high: Array) -> tuple[Array, Array]:
        """The items whose boxes touch some boxes of the world: for each such pair, the box's index and the row."""
        low, high = self.to_local(low, high)
        boxes, keys = self.chunks_under(self.chunk_ranges(low, high))
        distinct, which = np.unique(keys, return_inverse=True)
        present = self.pool.slots(distinct) >= 0
        if not present.any():
            return boxes[:0], np.zeros((0, 8), np.complex128)
        parts = self.geometry(build, distinct[present].tolist())
        counts = np.zeros(len(distinct), np.intp)
        counts[present] = list(map(len, parts))
        pairs, items = spread((np.cumsum(counts) - counts)[which], counts[which])
        rows, boxes = np.concatenate(parts), boxes[pairs]
        met = boxes_meet(low[boxes], high[boxes], rows[:, LOW][items], rows[:, HIGH][items])
        return boxes[met], rows.take(items[met], axis=0)

    def to_local(self, low: Array, high: Array) -> tuple[Array, Array]:
        if self.transform == IDENTITY:
            return low, high
        centres, halves = self.inverse((low + high) / 2), self.inverse.reach((high - low) / 2)
        return centres - halves, centres + halves

    def chunk_ranges(self, low: Array, high: Array) -> Array:
        """For boxes of the layer's own space, the chunks whose shapes may touch them: shape (4, n)."""
        ends = np.array([low - self.solids.reach, high + self.solids.reach])
        np.clip(ends.view(np.float64), -1e15, 1e15, out=ends.view(np.float64))
        return np.asarray(self.grid.cell_ranges(ends[0], ends[1]).clip(-(2**31), 2**31 - 1) // self.pool.edge)

    def chunks_under(self, ranges: Array) -> tuple[Array, Array]:
        """Each chunk key in some ranges, after the index of its range. The chunks need not exist."""
        widths, heights = ranges[2] - ranges[0] + 1, ranges[3] - ranges[1] + 1
        wide = widths.astype(np.float64) * heights > _WIDE
        boxes, places = spread(np.zeros(len(widths), np.intp), np.where(wide, 0, widths * heights))
        down, across = np.divmod(places, widths[boxes])
        keys = key_of(ranges[0][boxes] + across, ranges[1][boxes] + down)
        for box in wide.nonzero()[0].tolist():
            found = np.sort(self.pool.keys(self.pool.slots_in(tuple(ranges[:, box].tolist()))))
            boxes, keys = np.append(boxes, np.full(len(found), box)), np.append(keys, found)
        return boxes, keys

    def extent(self) -> Bounds:
        """A box of the world around everything solid."""
        return self.transform.bounds(self.solids.around(self.grid.bounds(self.pool.extent())))

    def pieces(self, rows: Array) -> Convex:
        """Rows of solid pieces, in the world."""
        return Convex(self.transform(rows[:, CORNERS].T), np.zeros(len(rows)))

    def cell_at(self, point: complex, normal: complex) -> tuple[int, int] | None:
        """The cell that a contact in the world lies on."""
        return cell_touched(self.layer, self.inverse(point - normal * INTO_SURFACE), self.index)


class TileFields:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._fields: dict[tuple[int, int], TileField] = {}

    def current(self) -> list[TileField]:
        transforms, fields = current_transforms(self._store), {}
        for entity, layer in self._store.objects.all(TileMapLayer):
            if not (layer.enabled and layer.collision_enabled and layer._pool.count):
                continue
            for index, solids in solids_of(layer).items():
                transform = transforms.of(entity & INDEX)
                if transform != IDENTITY and abs(transform.determinant) < 1e-12:
                    continue
                field = self._fields.get((entity, index))
                if field is None or (field.solids, field.pool, field.grid) != (solids, layer._pool, layer._grid):
                    field = TileField(entity, layer, index, solids)
                field.update(transform)
                fields[entity, index] = field
        self._fields = fields
        return list(fields.values())


def current_fields(store: Store) -> list[TileField]:
    return store.service(TileFields).current()
