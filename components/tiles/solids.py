"""The solid shapes of tiles: for each oriented tile, its convex pieces and the edges of its polygons.

Points are complex, in pixels from the cell's centre, and snapped to `SNAP` so that shared edges match exactly.
"""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.math.arrays import Array, cross, spread
from mainframe_ecs.components.math.polygons import Outline, area, convex_pieces
from mainframe_ecs.components.tiles.cell import oriented
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.pool import ChunkPool
from mainframe_ecs.components.tiles.tile_data import FULL, TilePolygon
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE, TileTable

SNAP = 256  # steps in a pixel
INTO_SURFACE = 0.05  # pixels: far enough to be inside what was hit, and short of the next cell
SOLID = -1.0  # in place of a one-way margin
_WHOLE_CELL = (TilePolygon(FULL),)


class Ragged(NamedTuple):
    """Shapes grouped by oriented tile: tile t has `counts[t]` of them, from `starts[t]`."""

    starts: Array
    counts: Array
    points: Array
    margins: Array  # the one-way margin, or SOLID

    def of(self, tiles: Array) -> tuple[Array, Array]:
        """Return, for every shape of some oriented tiles, its tile's position in the argument and its own index."""
        return spread(self.starts.take(tiles), self.counts.take(tiles))


class _Shape(NamedTuple):
    """One polygon in one orientation."""

    sides: list[Outline]
    pieces: list[Outline]
    is_whole: bool


class TileSolids:
    """The shapes of one physics layer of a tile set."""

    def __init__(self, table: TileTable, physics_layer: int, all_solid: bool) -> None:
        pieces: list[tuple[int, Outline, float]] = []
        edges: list[tuple[int, Outline, float]] = []
        self.full = np.zeros(len(table.z), bool)  # by oriented tile: solid over exactly its cell
        known: dict[TilePolygon, list[_Shape]] = {}  # most tiles share a few polygons
        by_row = [_WHOLE_CELL] * (table.row_count - 1) if all_solid else [art.data.collision for art in table.described]
        for row, collision in enumerate(by_row, 1):
            polygons = [each for each in collision if each.physics_layer == physics_layer]
            for polygon in polygons:
                if polygon not in known:
                    known[polygon] = _in_each_orientation(polygon, table)
                margin = polygon.one_way_margin if polygon.one_way else SOLID
                for tile, shape in enumerate(known[polygon], 8 * row):
                    self.full[tile] = len(polygons) == 1 and margin == SOLID and shape.is_whole
                    edges += [(tile, side, margin) for side in shape.sides]
                    pieces += [(tile, piece, margin) for piece in shape.pieces]
        self.pieces = _ragged(pieces, len(self.full), 4)
        self.edges = _ragged(edges, len(self.full), 2)
        points = self.edges.points.ravel()
        self.reach = complex(np.abs(points.real).max(initial=0), np.abs(points.imag).max(initial=0))

    def around(self, box: Bounds) -> Bounds:
        """Return the box that holds the centre of every cell whose shapes can touch `box`."""
        return box.padded(self.reach)


def nearest_solid_cell(
    pool: ChunkPool, grid: TileGrid, table: TileTable, physics_layers: list[TileSolids], point: complex
) -> tuple[int, int] | None:
    """Return the cell whose shapes hold a point, or else come nearest to it, within a pixel."""
    best: tuple[float, tuple[int, int] | None] = (1.0, None)
    for solids in physics_layers:
        under = int(grid.cells_at(point)[0]), int(grid.cells_at(point)[1])
        if solids.full[table.codes(np.array([pool.get_one(*under)], np.uint64))[0] & ORIENTED_TILE]:
            return under
        x, y = point.real, point.imag
        left, top, right, bottom = grid.cell_range(solids.around(Bounds(x - 1, y - 1, x + 1, y + 1)))
        width = right - left + 1
        codes = table.codes(pool.get_block(left, top, width, bottom - top + 1))
        cells, pieces = solids.pieces.of(codes.ravel() & ORIENTED_TILE)
        if len(cells):
            xs, ys = left + cells % width, top + cells // width
            corners = solids.pieces.points[pieces] + (grid.centres(xs, ys) - point)[:, None]
            sides = np.roll(corners, -1, axis=1) - corners
            lengths = np.abs(sides)
            gaps = np.where(lengths > 0, cross(sides, corners) / np.maximum(lengths, 1e-30), -np.inf).max(axis=1)
            nearest = gaps.argmin()
            if gaps[nearest] < best[0]:
                best = gaps[nearest], (int(xs[nearest]), int(ys[nearest]))
    return best[1]


def _in_each_orientation(polygon: TilePolygon, table: TileTable) -> list[_Shape]:
    whole = _snapped(table.grid.outline)
    outlines = [whole] * 8
    if polygon.points != FULL:
        upright = _snapped([complex(*point) for point in polygon.points])
        outlines = [_turned(upright, orientation) for orientation in range(8)]
    return [
        _Shape(list(zip(each, each[1:] + each[:1], strict=True)), _pieces(table, each), set(each) == set(whole))
        for each in outlines
    ]


def _snapped(points: Outline | list[complex]) -> Outline:
    snapped = (np.round(np.array(points) * SNAP) / SNAP).tolist()
    return tuple(point for at, point in enumerate(snapped) if point != snapped[at - 1])


def _turned(outline: Outline, orientation: int) -> Outline:
    turned = tuple(oriented(np.array(outline), orientation).tolist())
    return turned[::-1] if orientation.bit_count() & 1 else turned


def _pieces(table: TileTable, outline: Outline) -> list[Outline]:
    if outline not in table.derived:
        table.derived[outline] = convex_pieces(outline) if len(outline) > 2 and area(outline) > 0 else []
    pieces: list[Outline] = table.derived[outline]
    return pieces


def _ragged(items: list[tuple[int, Outline, float]], tiles: int, least_points: int) -> Ragged:
    items = sorted(items, key=lambda item: item[0])
    width = max([least_points, *(len(points) for _, points, _ in items)])
    counts = np.bincount([tile for tile, _, _ in items], minlength=tiles)
    padded = [points + points[-1:] * (width - len(points)) for _, points, _ in items]
    margins = np.array([margin for _, _, margin in items], np.float64)
    return Ragged(np.cumsum(counts) - counts, counts, np.array(padded, complex).reshape(-1, width), margins)
