"""Where cells lie, for every tile shape.

Every shape but the square is a lattice of rows in which each second row is shifted by half a tile. A cell's
place in it is `(half, row)`: half tiles along its row, and the row. A layout is only a way to number those
places, and the vertical offset axis is the same lattice with x and y exchanged.
"""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.polygons import Outline, simple_polygon


class TileShape(IntEnum):
    SQUARE = 0
    ISOMETRIC = 1
    HALF_OFFSET_SQUARE = 2
    HEXAGON = 3


class TileLayout(IntEnum):
    STACKED = 0
    STACKED_OFFSET = 1
    STAIRS_RIGHT = 2
    STAIRS_DOWN = 3
    DIAMOND_RIGHT = 4
    DIAMOND_DOWN = 5


class TileOffsetAxis(IntEnum):
    HORIZONTAL = 0
    VERTICAL = 1


class CellNeighbor(IntEnum):
    """Clockwise from the right. Each shape has only some of these."""

    RIGHT_SIDE = 0
    RIGHT_CORNER = 1
    BOTTOM_RIGHT_SIDE = 2
    BOTTOM_RIGHT_CORNER = 3
    BOTTOM_SIDE = 4
    BOTTOM_CORNER = 5
    BOTTOM_LEFT_SIDE = 6
    BOTTOM_LEFT_CORNER = 7
    LEFT_SIDE = 8
    LEFT_CORNER = 9
    TOP_LEFT_SIDE = 10
    TOP_LEFT_CORNER = 11
    TOP_SIDE = 12
    TOP_CORNER = 13
    TOP_RIGHT_SIDE = 14
    TOP_RIGHT_CORNER = 15


COMPASS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))  # by `neighbor // 2`
_STRAIGHT = (0, 2, 4, 6)
_DIAGONAL = (1, 3, 5, 7)
_ACROSS = (0, 4)
_UPRIGHT = (2, 6)
_TRANSPOSED_LAYOUT = (0, 1, 3, 2, 5, 4)
_NUDGE = 0.00005  # of a cell: a point a rounding error short of a border is in the next cell

CellRange = tuple[int, int, int, int]  # left, top, right and bottom, all inclusive


def as_range(rect: tuple[int, int, int, int]) -> CellRange:
    return rect[0], rect[1], rect[0] + rect[2] - 1, rect[1] + rect[3] - 1


def as_rect(cells: CellRange) -> tuple[int, int, int, int]:
    return cells[0], cells[1], max(cells[2] - cells[0] + 1, 0), max(cells[3] - cells[1] + 1, 0)


def overlap(a: CellRange, b: CellRange | None) -> CellRange:
    """Return the cells that are in both ranges. A range of None has no limits."""
    return a if b is None else (max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))


def widened(cells: CellRange, by: int) -> CellRange:
    return cells[0] - by, cells[1] - by, cells[2] + by, cells[3] + by


def range_around(x: Array, y: Array) -> CellRange:
    return int(x.min()), int(y.min()), int(x.max()), int(y.max())


def scrambled(x: Array, y: Array, seed: int = 0) -> Array:
    """Hash int64 cell coordinates to uint64 numbers whose high bits look random."""
    mixed = (x * 0x1E3779B97F4A7C15 + (y * 0x42B2AE3D27D4EB4F + seed * 0x165667B19E3779F9 % 2**63)).view(np.uint64)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray(mixed)


@dataclass(frozen=True)
class TileGrid:
    tile_size: tuple[int, int]
    shape: TileShape = TileShape.SQUARE
    layout: TileLayout = TileLayout.STACKED
    axis: TileOffsetAxis = TileOffsetAxis.HORIZONTAL
    side_length: float | None = None  # of a hexagon's two straight sides; None is half the tile
    origin: complex = 0j  # where the top-left corner of lattice place (0, 0) is

    @property
    def size(self) -> complex:
        return complex(*self.tile_size)

    @cached_property
    def is_square(self) -> bool:
        return self.shape is TileShape.SQUARE

    @cached_property
    def is_vertical(self) -> bool:
        return self.axis is TileOffsetAxis.VERTICAL and not self.is_square

    def centres(self, x: Any, y: Any) -> Any:
        """Return the centres of cells, as complex points."""
        width, height = self.tile_size
        if self.is_square:
            across, down = x, y
        else:
            half, row = self.to_lattice(x, y)
            across, down = self.swapped(half / 2, row * self.row_step)
        return (across + 0.5) * width + 1j * ((down + 0.5) * height) + self.origin

    def cells_at(self, points: Any) -> tuple[Array, Array]:
        """Return the x and y of the cells whose outlines hold some complex points."""
        points = points - self.origin
        across, down = np.real(points) / self.tile_size[0], np.imag(points) / self.tile_size[1]
        if self.is_square:
            return np.floor(across + _NUDGE).astype(np.int64), np.floor(down + _NUDGE).astype(np.int64)
        along, rows = self.swapped(across, down)
        rows = rows / self.row_step
        row = np.floor(rows).astype(np.int64)
        shifted = (row + (self.layout is TileLayout.STACKED_OFFSET)) & 1
        half = 2 * np.floor(along - shifted / 2).astype(np.int64) + shifted
        # The two corners above a cell's roof belong to the row before.
        depth = rows - row
        roof = 2 * (1 / self.row_step - 1) * (along - half / 2 - 0.5)
        left = depth < -roof if self.is_vertical else depth <= -roof
        right = ~left & (depth <= roof if self.is_vertical else depth < roof)
        return self.from_lattice(half - left + right, row - (left | right))

    def cell_range(self, box: Bounds) -> CellRange:
        """Return a range that holds every cell whose centre is in a box."""
        limit = 2.0**40
        left, top, right, bottom = (min(max(edge, -limit), limit) for edge in box)
        if self.is_square:
            width, height = self.tile_size
            x = self.origin.real
            y = self.origin.imag
            return (
                math.ceil((left - x) / width - 0.5),
                math.ceil((top - y) / height - 0.5),
                math.floor((right - x) / width - 0.5),
                math.floor((bottom - y) / height - 0.5),
            )
        xs, ys = self.cells_at(np.array([left, right, left, right]) + 1j * np.array([top, top, bottom, bottom]))
        return int(xs.min()) - 1, int(ys.min()) - 1, int(xs.max()) + 1, int(ys.max()) + 1

    def bounds(self, cells: CellRange) -> Bounds:
        """Return the box around the outlines of a range of cells."""
        left, top, right, bottom = cells
        xs = np.array([left, min(left + 1, right), max(right - 1, left), right])
        ys = np.array([top, min(top + 1, bottom), max(bottom - 1, top), bottom])
        centres = self.centres(*np.meshgrid(xs, ys))
        box = Bounds(*map(float, (centres.real.min(), centres.imag.min(), centres.real.max(), centres.imag.max())))
        return box.padded(self.size / 2)

    @cached_property
    def outline(self) -> Outline:
        """One cell's border, about its centre."""
        shoulder = 0.5 if self.is_square else self.row_step - 0.5
        corners = [(0, -0.5), (0.5, -shoulder), (0.5, shoulder), (0, 0.5), (-0.5, shoulder), (-0.5, -shoulder)]
        points = np.array([self.swapped(*corner) for corner in corners]) * self.tile_size
        return simple_polygon(points, "the tile's outline")

    @cached_property
    def sides(self) -> tuple[CellNeighbor, ...]:
        return tuple(CellNeighbor(2 * way) for way in sorted(self._ways(corners=False)))

    @cached_property
    def corners(self) -> tuple[CellNeighbor, ...]:
        return tuple(CellNeighbor(2 * way + 1) for way in sorted(self._ways(corners=True)))

    @cached_property
    def neighbors(self) -> tuple[CellNeighbor, ...]:
        """Every direction in which a cell touches another. Six-sided cells touch along sides only."""
        return tuple(sorted(self.sides + self.corners)) if len(self.sides) == 4 else self.sides

    def step(self, x: Any, y: Any, neighbor: CellNeighbor) -> tuple[Any, Any]:
        """Return the cells that lie in one direction from some cells."""
        if neighbor not in self.neighbors:
            known = ", ".join(each.name for each in self.neighbors)
            raise ValueError(f"{self.shape.name} cells have no {neighbor.name} neighbor; give one of {known}")
        across, down = COMPASS[neighbor // 2]
        if self.is_square:
            return x + across, y + down
        along, rows = self.swapped(across, down)
        reach = 1 if along and rows else 2
        half, row = self.to_lattice(x, y)
        return self.from_lattice(half + along * reach, row + rows * reach)

    def in_screen_row(self, place: int, row: int) -> tuple[int, int]:
        """Return the cell at a place in drawing order, which goes by rows of equal height from the top left."""
        if self.is_square:
            return place, row
        across = 2 * place + (row + (self.layout is TileLayout.STACKED_OFFSET) & 1)
        return self.from_lattice(*self.swapped(across, row))

    def to_screen_steps(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Return whole-number coordinates along the screen's axes, so that mirroring them mirrors the map."""
        return (x, y) if self.is_square else self.swapped(*self.to_lattice(x, y))

    def from_screen_steps(self, across: Any, down: Any) -> tuple[Any, Any]:
        return (across, down) if self.is_square else self.from_lattice(*self.swapped(across, down))

    def to_axial(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Return axial coordinates, in which a step across a side is ±(1, 0), ±(0, 1) or, with six sides, ±(1, -1)."""
        if self.is_square:
            return x, y
        half, row = self.to_lattice(x, y)
        half = half - (self.layout is TileLayout.STACKED_OFFSET)
        return (half - row >> 1, half + row >> 1 if len(self.sides) == 4 else row)

    def from_axial(self, a: Any, b: Any) -> tuple[Any, Any]:
        if self.is_square:
            return a, b
        half, row = (a + b, b - a) if len(self.sides) == 4 else (2 * a + b, b)
        return self.from_lattice(half + (self.layout is TileLayout.STACKED_OFFSET), row)

    def sharing(self, bit: CellNeighbor) -> tuple[CellNeighbor, ...]:
        """Return the neighbours that share one side or corner of a cell."""
        if bit in self.sides:
            return (bit,)
        before = self.corners.index(bit) - (self.corners[0] < self.sides[0])
        beside = self.sides[before], self.sides[(before + 1) % len(self.sides)]
        return (*beside, bit) if bit in self.neighbors else beside

    def to_lattice(self, x: Any, y: Any) -> tuple[Any, Any]:
        x, y = self.swapped(x, y)
        match self.row_layout:
            case TileLayout.STACKED | TileLayout.STACKED_OFFSET:
                return 2 * x + (y + self.row_layout.value & 1), y
            case TileLayout.STAIRS_RIGHT:
                return 2 * x + y, y
            case TileLayout.STAIRS_DOWN:
                return x, x + 2 * y
            case TileLayout.DIAMOND_RIGHT:
                return x + y, y - x
        return x - y, x + y

    def from_lattice(self, half: Any, row: Any) -> tuple[Any, Any]:
        match self.row_layout:
            case TileLayout.STACKED | TileLayout.STACKED_OFFSET:
                return self.swapped(half >> 1, row)
            case TileLayout.STAIRS_RIGHT:
                return self.swapped(half - row >> 1, row)
            case TileLayout.STAIRS_DOWN:
                return self.swapped(half, row - half >> 1)
            case TileLayout.DIAMOND_RIGHT:
                return self.swapped(half - row >> 1, half + row >> 1)
        return self.swapped(half + row >> 1, row - half >> 1)

    def _ways(self, *, corners: bool) -> tuple[int, ...]:
        if self.shape in (TileShape.SQUARE, TileShape.ISOMETRIC):
            return _DIAGONAL if corners == self.is_square else _STRAIGHT
        return _DIAGONAL + (_ACROSS if corners == self.is_vertical else _UPRIGHT)

    @cached_property
    def row_layout(self) -> TileLayout:
        return TileLayout(_TRANSPOSED_LAYOUT[self.layout]) if self.is_vertical else self.layout

    @cached_property
    def row_step(self) -> float:
        """The distance from one row to the next, in tiles."""
        if self.shape is not TileShape.HEXAGON:
            return 0.5 if self.shape is TileShape.ISOMETRIC else 1.0
        depth = self.tile_size[0 if self.is_vertical else 1]
        return 0.75 if self.side_length is None else (depth + min(self.side_length, depth)) / (2 * depth)

    def swapped(self, a: Any, b: Any) -> tuple[Any, Any]:
        return (b, a) if self.is_vertical else (a, b)
