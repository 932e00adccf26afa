"""Lines, regions and patterns of cells, on every tile shape."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mainframe_ecs.components.math import masks
from mainframe_ecs.components.math.arrays import Array, frozen
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, FLIP_H, FLIP_V, transposed
from mainframe_ecs.components.tiles.coords import Coords, checked_block, xs_and_ys
from mainframe_ecs.components.tiles.grid import (
    CellRange,
    TileGrid,
    TileShape,
    as_range,
    as_rect,
    overlap,
    range_around,
    widened,
)
from mainframe_ecs.components.tiles.layer_cells import LayerCells

_FIRST_WINDOW = 32
MAX_LINE = 1 << 24


@dataclass(frozen=True, slots=True, eq=False)
class TilePattern:
    """Cells copied from a layer by `get_pattern`. Flips and turns give a new pattern, and turn the tiles too."""

    _across: Array
    _down: Array
    _cells: Array
    _shape: TileShape

    def __len__(self) -> int:
        return len(self._cells)

    def flipped(self, *, h: bool = False, v: bool = False) -> "TilePattern":
        cells = self._cells.copy()
        cells["alternative"] ^= np.uint16(FLIP_H * bool(h) | FLIP_V * bool(v))
        return self._moved(-self._across if h else self._across, -self._down if v else self._down, cells)

    def transposed(self) -> "TilePattern":
        if self._shape not in (TileShape.SQUARE, TileShape.ISOMETRIC):
            raise ValueError(f"{self._shape.name} cells do not fit after a quarter turn; flip them, or give two turns")
        cells = self._cells.copy()
        cells["alternative"] = transposed(cells["alternative"])
        return self._moved(self._down, self._across, cells)

    def rotated(self, turns: int = 1) -> "TilePattern":
        """Turned clockwise by quarter turns."""
        turns = checks.integer(turns, "turns") % 4
        pattern = self.transposed().flipped(h=True) if turns & 1 else self
        return pattern.flipped(h=True, v=True) if turns & 2 else pattern

    def _moved(self, across: Array, down: Array, cells: Array) -> "TilePattern":
        """Return a pattern of these cells, moved along the lattice until its top-left corner is at zero."""
        if len(cells):
            left, top = across.min(), down.min()
            if self._shape is not TileShape.SQUARE:
                left -= (left + top + across[0] + down[0]) & 1
            across, down = across - left, down - top
        return replace(self, _across=frozen(across), _down=frozen(down), _cells=frozen(cells))


def copy_pattern(cells: LayerCells, x: Array, y: Array) -> TilePattern:
    found = cells.pool.get_many(x, y).view(CELL)
    across, down = cells.grid.to_screen_steps(x, y)
    return TilePattern(across, down, found, cells.grid.shape)._moved(across, down, found)


def paste_pattern(cells: LayerCells, origin: Coords, pattern: TilePattern) -> None:
    grid = cells.grid
    if (pattern._shape is TileShape.SQUARE) != grid.is_square:
        raise ValueError(f"the pattern is of {pattern._shape.name} cells; paste it on a layer of that shape")
    left, top = grid.to_screen_steps(*origin)
    used = pattern._cells["source"] >= 0
    places = grid.from_screen_steps(pattern._across[used] + left, pattern._down[used] + top)
    cells.write(*xs_and_ys(np.column_stack(places)), pattern._cells[used].view(np.uint64))


def line(grid: TileGrid, start: Coords, end: Coords, *, connected: bool) -> Array:
    a, b = grid.to_axial(*start)
    last_a, last_b = grid.to_axial(*end)
    along = last_a - a
    across = last_b - b
    six_sided = len(grid.sides) == 6
    length = max(abs(along), abs(across), abs(along + across) * six_sided)
    if length > MAX_LINE:
        raise ValueError(f"the line from {start} to {end} has over {MAX_LINE} cells; draw it in parts")
    if connected and not six_sided:
        length = abs(along) + abs(across)
    steps = np.arange(length + 1)

    def share(total: int) -> Array:
        return np.asarray((2 * steps * abs(total) + length) // max(2 * length, 1) * np.sign(total))

    # Where each step changes one of two numbers by one, rounding either of them decides the other.
    if six_sided and length == abs(along + across):
        first = share(along)
        second = share(along + across) - first
    elif six_sided:
        first, second = share(along), share(across)
    elif connected:
        first = share(along)
        second = (steps - np.abs(first)) * np.sign(across)
    else:
        first, second = share(along), share(across)
    return np.column_stack(grid.from_axial(a + first, b + second))


def rectangle(rect: Any, *, filled: bool) -> Array:
    left, top, width, height = checked_block(rect)
    inside = np.ones((height, width), bool)
    inside[1:-1, 1:-1] = filled
    return np.argwhere(inside)[:, ::-1] + (left, top)


def flood_limits(cells: LayerCells, start: Coords, within: Any) -> CellRange:
    """Return the range that a flood may fill. With no other limit, empty cells end a chunk beyond the used ones."""
    if within is not None:
        return overlap(as_range(checked_block(within, "within", most=None)), cells.bounds)
    if cells.bounds is not None:
        return cells.bounds
    if cells.pool.get_one(*start) != EMPTY_BITS:
        return cells.pool.extent()
    used = cells.used_rect()
    return widened(as_range(used if used[2] else (*start, 1, 1)), cells.pool.edge)


def flood(cells: LayerCells, start: Coords, limits: CellRange) -> Array:
    """Return the equal cells that join `start` by sides."""
    if (found := flood_block(cells, start, limits)) is None:
        return np.zeros((0, 2), np.int64)
    window, joined = found
    return np.argwhere(np.ones(as_rect(window)[:1:-1], bool) if joined is None else joined)[:, ::-1] + window[:2]


def flood_block(cells: LayerCells, start: Coords, limits: CellRange) -> tuple[CellRange, Array | None] | None:
    """Return a flood as a window and a mask, which is None if the flood fills the window.

    The window widens only as needed, so the cost follows the flood's size.
    """
    grid = cells.grid
    wanted = cells.pool.get_one(*start)
    reach = _FIRST_WINDOW
    if overlap((*start, *start), limits) != (*start, *start):
        return None
    while True:
        window = overlap(widened((*start, *start), reach), limits)
        alike = cells.pool.get_block(*checked_block(as_rect(window), "the flood")) == wanted
        joined = None if grid.is_square and alike.all() else _joined(grid, alike, window, start)
        reached = window
        if joined is not None:
            x, y = (np.flatnonzero(joined.any(axis=axis)) + window[axis] for axis in (0, 1))
            reached = range_around(x, y)
        if overlap(could_reach := overlap(widened(reached, 2), limits), window) == could_reach:
            return window, joined
        reach *= 6


def _joined(grid: TileGrid, alike: Array, window: CellRange, start: Coords) -> Array:
    x, y = start[0] - window[0], start[1] - window[1]
    if grid.is_square:
        return masks.flood(alike, x, y, 4)
    rows, columns = np.indices(alike.shape)
    a, b = grid.to_axial(columns + window[0], rows + window[1])
    a, b = a - a.min(), b - b.min()
    axial = np.zeros((b.max() + 1, a.max() + 1), bool)
    axial[b, a] = alike
    return np.asarray(masks.flood(axial, a[y, x], b[y, x], len(grid.sides))[b, a])
