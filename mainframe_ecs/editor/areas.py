"""Sets of cells, as the tools find them. Large ones stay blocks, which are far quicker to write than lists."""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles import shape_tools
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.coords import Coords, checked_block
from mainframe_ecs.components.tiles.grid import CellRange, as_range, as_rect, overlap, range_around, widened
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import ChunkPool, key_of

MAX_CELLS = 1 << 26  # in one stroke


class Area(NamedTuple):
    """A set of cells, as a block or as a list.

    A block has `x` as a row and `y` as a column, and a `mask` unless it is whole. A list has an `x` and a `y` for each
    cell.
    """

    x: Array
    y: Array
    mask: Array | None = None

    @classmethod
    def of_cells(cls, cells: Array) -> "Area":
        return cls(*np.reshape(cells, (-1, 2)).astype(np.int64).T)

    @classmethod
    def of_range(cls, cells: CellRange, mask: Array | None = None) -> "Area":
        left, top, width, height = checked_block(as_rect(cells), "the stroke", MAX_CELLS)
        return cls(left + np.arange(width)[None], top + np.arange(height)[:, None], mask)

    @property
    def is_block(self) -> bool:
        return self.x.ndim == 2

    @property
    def is_empty(self) -> bool:
        return not (self.x.size and self.y.size)

    @property
    def extent(self) -> CellRange:
        return range_around(self.x, self.y)

    def cells(self) -> Array:
        cells = np.stack(np.broadcast_arrays(self.x, self.y), axis=-1)
        return cells.reshape(-1, 2) if self.mask is None else cells[self.mask]

    def holds(self, cell: Coords) -> bool:
        if self.is_empty or not self.is_block:
            return bool(not self.is_empty and ((self.x == cell[0]) & (self.y == cell[1])).any())
        left, top, right, bottom = self.extent
        return (
            left <= cell[0] <= right
            and top <= cell[1] <= bottom
            and (self.mask is None or bool(self.mask[cell[1] - top, cell[0] - left]))
        )

    def trimmed(self) -> "Area":
        """Return the area without the empty rows and columns around it."""
        if self.mask is None:
            return self
        across, down = (np.flatnonzero(self.mask.any(axis=axis)) for axis in (0, 1))
        columns, rows = slice(across[0], across[-1] + 1), slice(down[0], down[-1] + 1)
        mask = self.mask[rows, columns]
        return Area(self.x[:, columns], self.y[rows], None if mask.all() else mask)

    def within(self, limits: CellRange | None) -> "Area":
        if limits is None:
            return self
        across, down = (self.x >= limits[0]) & (self.x <= limits[2]), (self.y >= limits[1]) & (self.y <= limits[3])
        if not self.is_block:
            return Area(self.x[across & down], self.y[across & down])
        mask = self.mask if self.mask is None or (across.all() and down.all()) else self.mask[down[:, 0]][:, across[0]]
        return Area(self.x[:, across[0]], self.y[down[:, 0]], mask)

    def chunks(self, pool: ChunkPool, margin: int = 0) -> Array:
        """Return the keys of the chunks that are within `margin` cells of the area."""
        if self.is_block:
            return pool.keys_in(pool.chunk_range(widened(self.extent, margin)))
        steps = {*range(-margin, margin, pool.edge), margin}
        return np.unique([key_of((self.x + a) // pool.edge, (self.y + b) // pool.edge) for a in steps for b in steps])

    def write(self, layer: TileMapLayer, bits: Array, where: Array | None = None) -> None:
        """Write the area's cells on a layer. `bits` and `where` are each one value, or a value for each cell."""
        where = self.mask if where is None else where if self.mask is None else where & self.mask
        if self.is_block:
            rect = as_rect(self.extent)
            if where is not None:
                before = cells_of(layer).pool.get_block(*rect)
                np.copyto(before, bits, where=where)
                bits = before
            cells_of(layer).write_block(rect, np.broadcast_to(bits, rect[:1:-1]))
        else:
            chosen = slice(None) if where is None else np.broadcast_to(where, self.x.shape)
            layer.set_cells(self.cells()[chosen], np.broadcast_to(bits, self.x.shape)[chosen].view(CELL))


def between(start: Coords, end: Coords) -> CellRange:
    return min(start[0], end[0]), min(start[1], end[1]), max(start[0], end[0]), max(start[1], end[1])


def bucket(layer: TileMapLayer, start: Coords, *, contiguous: bool) -> Area:
    """Return the cells that equal the one at `start`. Empty space ends a chunk beyond the used cells."""
    wanted = cells_of(layer).pool.get_one(*start)
    if contiguous:
        found = shape_tools.flood_block(cells_of(layer), start, shape_tools.flood_limits(cells_of(layer), start, None))
        return Area.of_range(*found).trimmed() if found else Area.of_cells(np.zeros((0, 2)))
    if (
        wanted != EMPTY_BITS
        and (extent := as_rect(cells_of(layer).pool.extent()))[2] * extent[3]
        > 4 * cells_of(layer).pool.count * layer.chunk_size**2
    ):
        return Area.of_cells(cells_of(layer).where(lambda bits: bits == wanted))
    limits = (
        shape_tools.flood_limits(cells_of(layer), start, None)
        if wanted == EMPTY_BITS
        else overlap(as_range(extent), cells_of(layer).bounds)
    )
    matches = cells_of(layer).pool.get_block(*checked_block(as_rect(limits), "the fill", MAX_CELLS)) == wanted
    return Area.of_range(limits, None if matches.all() else matches)
