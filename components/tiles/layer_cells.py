"""What the engine keeps of a tile layer: its chunks, their limits, and the grid that places them.

`cells_of(layer)` returns it. Its methods take checked values, and cells as bits.
"""

import weakref
from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.tiles.catalog import TileCatalog
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.changes import Watchers
from mainframe_ecs.components.tiles.chunk_loader import ChunkLoader
from mainframe_ecs.components.tiles.coords import Coords, Rect
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid, as_range, as_rect, overlap, range_around
from mainframe_ecs.components.tiles.pool import ChunkPool, key_of
from mainframe_ecs.components.tiles.solids import TileSolids, nearest_solid_cell
from mainframe_ecs.components.tiles.tile_table import TileTable


class Anchor(IntEnum):
    """The point of a bounded layer that lies at its entity's position."""

    TOP_LEFT = 0
    TOP_CENTER = 1
    TOP_RIGHT = 2
    CENTER_LEFT = 3
    CENTER = 4
    CENTER_RIGHT = 5
    BOTTOM_LEFT = 6
    BOTTOM_CENTER = 7
    BOTTOM_RIGHT = 8


class LayerCells:
    """`version` changes with the layer's settings. Each chunk of `pool` has its own version for its cells."""

    def __init__(
        self,
        catalog: TileCatalog,
        chunk_size: int,
        bounds: CellRange | None,
        anchor: Anchor | None,
        loader: ChunkLoader | None,
    ) -> None:
        self.catalog = catalog
        self.bounds = bounds
        self.anchor = anchor
        self.loader = loader
        self.all_solid = False
        self.watchers = Watchers()
        self.home: tuple[weakref.ref[Store], int] | None = None  # where the layer was last put; see `home_of`
        self._anchored: tuple[TileGrid, TileGrid] | None = None  # the tile set's grid, and that grid moved
        self.restart(chunk_size)

    def copy(self) -> "LayerCells":
        """Return a copy that belongs to no entity."""
        twin = object.__new__(LayerCells)
        vars(twin).update(vars(self))
        twin.pool = self.pool.copy()
        twin.watchers = twin.pool.watchers
        twin.loader = self.loader and self.loader.copy()
        twin.home = None
        return twin

    def restart(self, chunk_size: int) -> None:
        """Drop every cell, and start a new pool."""
        self.pool = pool = ChunkPool(chunk_size, self.watchers)
        if self.bounds and not self.loader:
            pool.is_dense = True
            pool.create(pool.keys_in(pool.chunk_range(self.bounds)))
        self.settings_changed()

    def rebuild(self, chunk_size: int, bounds: CellRange | None, anchor: Anchor | None, source: ChunkPool) -> int:
        """Start a new pool with the cells of another. Return how many were left out, as they are out of bounds."""
        used = _where(source, lambda bits: bits != EMPTY_BITS, None).astype(np.int64)
        x, y = (used[((used >= bounds[:2]) & (used <= bounds[2:])).all(axis=1)] if bounds else used).T
        self.bounds = bounds
        self.anchor = anchor
        self._anchored = None
        self.restart(chunk_size)
        self.pool.set_many(x, y, source.get_many(x, y))
        for name in source.planes:
            self.pool.set_extra(name, x, y, source.get_extra(name, x, y))
        return len(used) - len(x)

    def settings_changed(self) -> None:
        self.version = stamp()
        self.watchers.notify()

    @property
    def table(self) -> TileTable:
        return self.catalog.table

    @property
    def grid(self) -> TileGrid:
        """The tile set's grid, moved so that the layer's anchor is at the origin."""
        grid = self.catalog.grid
        if self.anchor is None or self.bounds is None:
            return grid
        if self._anchored is None or self._anchored[0] is not grid:
            box = grid.bounds(self.bounds)
            down, across = divmod(self.anchor, 3)
            point = complex(box.left + (box.right - box.left) * across / 2, box.top + (box.bottom - box.top) * down / 2)
            self._anchored = grid, replace(grid, origin=-point)
        return self._anchored[1]

    @property
    def solids(self) -> dict[int, TileSolids]:
        """The shapes of each physics layer on which some tile is solid, by the physics layer's index."""
        return self.catalog.solids(self.all_solid)

    def cell_touched(self, point: complex, physics_layer: int | None = None) -> Coords | None:
        """Return the cell whose shapes hold a point of the layer's own space, or come within a pixel of it."""
        shapes = [each for index, each in self.solids.items() if physics_layer in (None, index)]
        return nearest_solid_cell(self.pool, self.grid, self.table, shapes, point)

    # Writing

    def prepare_write(self, cells: CellRange, keys: Array | None = None) -> None:
        """Refuse cells past the bounds. On a streamed layer, load their chunks and keep them from being unloaded."""
        if self.bounds and (inside := overlap(cells, self.bounds)) != cells:
            corner = cells[:2] if inside[:2] != cells[:2] else cells[2:]
            raise ValueError(
                f"the write reaches {corner}, outside the layer's bounds {as_rect(self.bounds)}; keep it inside"
            )
        if self.loader:
            pool = self.pool
            chunks = (pool.keys_in(pool.chunk_range(cells)) if keys is None else keys).tolist()
            self.loader.load(pool, chunks, self.bounds)
            self.loader.edited.update(chunks)

    def prepare_writes(self, x: Array, y: Array) -> None:
        """Do the same for scattered cells."""
        if len(x) and (self.bounds or self.loader):
            keys = np.unique(key_of(x // self.pool.edge, y // self.pool.edge)) if self.loader else None
            self.prepare_write(range_around(x, y), keys)

    def write(self, x: Array, y: Array, bits: Array) -> None:
        self.prepare_writes(x, y)
        self.pool.set_many(x, y, bits)

    def write_block(self, block: Rect, bits: Array) -> None:
        if bits.size:
            self.prepare_write(as_range(block))
            self.pool.set_block(block[0], block[1], bits)

    def load(self, cells: CellRange) -> None:
        """On a streamed layer, load the chunks that hold some cells."""
        if self.loader:
            pool = self.pool
            self.loader.load(pool, pool.keys_in(pool.chunk_range(cells)).tolist(), self.bounds)

    # Reading

    def where(self, test: Callable[[Array], Array], slots: Array | None = None) -> Array:
        """Return the coordinates of the cells whose bits pass a test, row by row."""
        return _where(self.pool, test, slots)

    def used_rect(self) -> Rect:
        pool = self.pool
        used = pool.live_records["used"] > 0
        for batch in pool.batches(pool.dirty_slots()):
            used[batch] = (pool.chunks(batch) != EMPTY_BITS).any(axis=(1, 2))
        slots = used.nonzero()[0]
        if not len(slots):
            return 0, 0, 0, 0
        coords = pool.records["coords"][slots]
        left, right = self._used_span(slots, coords[:, 0], (0, 1))
        top, bottom = self._used_span(slots, coords[:, 1], (0, 2))
        return as_rect((left, top, right, bottom))

    def _used_span(self, slots: Array, places: Array, other_axes: tuple[int, int]) -> tuple[int, int]:
        """Return the first and last used cell along one axis. Only the outermost chunks are read."""
        ends = []
        for place, end in ((int(places.min()), 0), (int(places.max()), -1)):
            used = (self.pool.chunks(slots[places == place]) != EMPTY_BITS).any(axis=other_axes)
            ends.append(place * self.pool.edge + int(used.nonzero()[0][end]))
        return ends[0], ends[1]


def _where(pool: ChunkPool, test: Callable[[Array], Array], slots: Array | None) -> Array:
    found = [np.zeros((0, 2), np.int32)]
    for batch in pool.batches(np.arange(pool.count) if slots is None else slots):
        which, y, x = test(pool.chunks(batch)).nonzero()
        found.append((pool.records["coords"][batch[which]] * pool.edge + np.column_stack([x, y])).astype(np.int32))
    cells = np.concatenate(found)
    return cells[np.lexsort(cells.T)]
