"""The collision geometry of chunks, worked out for many chunks at once.

Each builder returns a complex array for each chunk, with a row for each item, in the layer's own space.
The first columns are the same for all: the item's box, and its one-way margin.
"""

import math

import numpy as np

from mainframe_ecs.components.arrays import Array, spread
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.merging import merge_cells
from mainframe_ecs.components.tiles.pool import EMPTY, coords_of, key_of
from mainframe_ecs.components.tiles.solids import SNAP, SOLID, TileSolids
from mainframe_ecs.components.tiles.tile_table import PICTURE

LOW, HIGH, MARGIN = 0, 1, 2
BEFORE, START, END, AFTER = 3, 4, 5, 6  # of an outline edge; a ghost that is missing equals its own end
CELL, CORNERS = 3, slice(4, None)  # of a solid piece

_HASH = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 1])
# For each side of a square cell, clockwise from the top: where the neighbour is, and the side's two corners.
_SIDES = ((0, -1, -1 - 1j, 1 - 1j), (1, 0, 1 - 1j, 1 + 1j), (0, 1, 1 + 1j, -1 + 1j), (-1, 0, -1 + 1j, -1 - 1j))


def ring_of(layer: TileMapLayer, solids: TileSolids) -> int:
    """How many cells away a cell's shapes can touch another's."""
    grid = layer._grid
    cells = math.ceil(2 * max(solids.reach.real / grid.tile_size[0], solids.reach.imag / grid.tile_size[1]))
    return max(cells, 1) if grid.is_square else 2 * max(cells, 1) + (cells > 1) * cells


def outlines(layer: TileMapLayer, solids: TileSolids, keys: Array) -> list[Array]:
    """The exposed outline: edges with solid on their right and none on their left, joined where straight."""
    ring, edge, grid = ring_of(layer, solids), layer._pool.edge, layer._grid
    pictures = _windows(layer, keys, ring)
    (chunk, y, x), start, end, margin = _tile_edges(layer, solids, pictures)
    own = (x >= ring) & (x < edge + ring) & (y >= ring) & (y < edge + ring)
    left, top = (coordinate * edge - ring for coordinate in coords_of(keys))
    anchors = grid.centres(left, top)
    centres = grid.centres(left[chunk] + x, top[chunk] + y) - anchors[chunk]
    start, end = np.round((centres + start) * SNAP), np.round((centres + end) * SNAP)
    wanted = (margin == SOLID) | (end.real > start.real)  # of a one-way polygon, only the top counts
    margins, group = np.unique(margin[wanted], return_inverse=True)
    group += chunk[wanted] * len(margins)
    group, start, end, own = _exposed(group, start[wanted], end[wanted], own[wanted])
    before, after = _ghosts(group, start, end)
    chunk, kind = np.divmod(group[own], max(len(margins), 1))
    points = np.array([before, start, end, after])[:, own] / SNAP + anchors[chunk]
    return _rows_by_chunk(len(keys), chunk, points[1:3], margins[kind], points)


def merged_pieces(layer: TileMapLayer, solids: TileSolids, keys: Array) -> list[Array]:
    """Convex pieces that fill the solid, with full square cells merged into rectangles."""
    return _pieces(layer, solids, keys, merge=layer._grid.is_square)


def cell_pieces(layer: TileMapLayer, solids: TileSolids, keys: Array) -> list[Array]:
    """Convex pieces that fill the solid, each within the cell that its row names."""
    return _pieces(layer, solids, keys, merge=False)


def _pieces(layer: TileMapLayer, solids: TileSolids, keys: Array, *, merge: bool) -> list[Array]:
    pictures, grid = _windows(layer, keys, 0), layer._grid
    left, top = (coordinate * layer._pool.edge for coordinate in coords_of(keys))
    full = solids.full.take(pictures) & merge
    cells, pieces = solids.pieces.of(np.where(full, 0, pictures).ravel())
    chunk, y, x = np.unravel_index(cells, pictures.shape)
    x, y = x + left[chunk], y + top[chunk]
    corners, margin = solids.pieces.points[pieces].T + grid.centres(x, y), solids.pieces.margins[pieces]
    if full.any():
        owner, row, column = full.nonzero()
        rects, owner = merge_cells(column + left[owner], row + top[owner], owner)
        low = grid.centres(rects[:, 0], rects[:, 1]) - grid.size / 2
        across, down = rects[:, 2] * grid.tile_size[0], 1j * rects[:, 3] * grid.tile_size[1]
        boxes = [low, low + across, low + across + down, *[low + down] * (len(corners) - 3)]
        chunk, corners = np.append(chunk, owner), np.hstack([corners, boxes])
        x, y, margin = (np.append(x, rects[:, 0]), np.append(y, rects[:, 1]), np.append(margin, [SOLID] * len(rects)))
    return _rows_by_chunk(len(keys), chunk, corners, margin, np.vstack([x + 1j * y, corners]))


def _rows_by_chunk(chunks: int, chunk: Array, hull: Array, margin: Array, rest: Array) -> list[Array]:
    low = hull.real.min(axis=0) + 1j * hull.imag.min(axis=0)
    high = hull.real.max(axis=0) + 1j * hull.imag.max(axis=0)
    rows = np.vstack([low, high, margin, rest]).T[chunk.argsort(kind="stable")]
    return [part.copy() for part in np.split(rows, np.cumsum(np.bincount(chunk, minlength=chunks))[:-1])]


def _windows(layer: TileMapLayer, keys: Array, ring: int) -> Array:
    """Each chunk's pictures, with `ring` cells of its neighbours around them."""
    pool = layer._pool
    away, inside = np.divmod(np.arange(-ring, pool.edge + ring), pool.edge)
    steps = np.arange(away[0], away[-1] + 1)
    slots = pool.slots(keys[:, None, None] + key_of(steps, steps[:, None]))
    slots = slots[:, (away - away[0])[:, None], away - away[0]]
    bits = pool.cells.take((slots * pool.edge + inside[:, None]) * pool.edge + inside, mode="clip")
    bits[slots < 0] = EMPTY
    return np.asarray(layer.tile_set._table.codes(bits) & PICTURE)


def _tile_edges(
    layer: TileMapLayer, solids: TileSolids, pictures: Array
) -> tuple[tuple[Array, ...], Array, Array, Array]:
    """Each polygon edge's cell, its ends about that cell's centre, and its margin."""
    full = solids.full.take(pictures) & layer._grid.is_square
    cells, edges = solids.edges.of(np.where(full, 0, pictures).ravel())
    parts = [(cells, *solids.edges.points[edges].T, solids.edges.margins[edges])]
    # Most edges lie between two full cells. Leaving those out here makes the rest several times faster.
    padded, size, half = (
        np.pad(full, ((0, 0), (1, 1), (1, 1)), constant_values=True),
        full.shape[1],
        layer._grid.size / 2,
    )
    for dx, dy, *corners in _SIDES:
        cells = np.flatnonzero(full & ~padded[:, 1 + dy : 1 + dy + size, 1 + dx : 1 + dx + size])
        ends = [corner.real * half.real + 1j * corner.imag * half.imag for corner in corners]
        parts.append((cells, *(np.full(len(cells), value) for value in (*ends, SOLID))))
    cells, start, end, margin = (np.concatenate(column) for column in zip(*parts, strict=True))
    return np.unravel_index(cells, pictures.shape), start, end, margin


def _exposed(group: Array, start: Array, end: Array, own: Array) -> tuple[Array, Array, Array, Array]:
    """Walk along each line, counting the edges that run each way. A stretch that has only one way is exposed."""
    if not len(group):
        return group, start, end, own
    dx, dy = (end - start).real.astype(np.int64), (end - start).imag.astype(np.int64)
    forward = (dx > 0) | (dx == 0) & (dy > 0)
    divisor = np.gcd(dx, dy) * np.where(forward, 1, -1)
    dx, dy = dx // divisor, dy // divisor
    line = _hashed(group, dx, dy, dx * start.imag.astype(np.int64) - dy * start.real.astype(np.int64))
    points = np.concatenate([np.where(forward, start, end), np.where(forward, end, start)])
    along = np.where(np.tile(dx, 2) > 0, points.real, points.imag)
    order = np.lexsort((along, np.tile(line, 2)))
    edge, opens = order % len(group), np.where(order < len(group), 1, -1)
    points, line = points[order], line[edge]
    stretch = ((points[:-1] != points[1:]) & (line[:-1] == line[1:])).nonzero()[0]
    ahead, back, mine = (np.cumsum(opens * counted[edge])[stretch] > 0 for counted in (forward, ~forward, own))
    stretch, ahead, mine = stretch[ahead != back], ahead[ahead != back], mine[ahead != back]
    goes_on = np.zeros(len(stretch) + 1, bool)
    goes_on[1:-1] = (points[stretch[1:]] == points[stretch[:-1] + 1]) & (line[stretch[1:]] == line[stretch[:-1]])
    goes_on[1:-1] &= (ahead[1:] == ahead[:-1]) & (mine[1:] == mine[:-1])
    first, last = ~goes_on[:-1], ~goes_on[1:]
    low, high, ahead = points[stretch[first]], points[stretch[last] + 1], ahead[first]
    return group[edge[stretch[first]]], np.where(ahead, low, high), np.where(ahead, high, low), mine[first]


def _ghosts(group: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The vertex before each edge and the one after, along the outline."""
    before, after = start.copy(), end.copy()
    starts, ends = (_hashed(group, 0, p.real.astype(np.int64), p.imag.astype(np.int64)) for p in (start, end))
    order = starts.argsort(kind="stable")
    first, stop = starts[order].searchsorted(ends, "left"), starts[order].searchsorted(ends, "right")
    edge, following = spread(first, stop - first)
    following, way = order[following], end - start
    # Where cells touch only at a corner, several edges go on. The hollowest turn is what a body there can feel,
    # so that one is written last.
    order = np.angle(way[following] / way[edge]).argsort(kind="stable")[::-1]
    edge, following = edge[order], following[order]
    after[edge], before[following] = end[following], start[edge]
    return before, after


def _hashed(*columns: Array | int) -> Array:
    """One int64 for each row of four integers. Two rows collide about once in 2**64."""
    return np.asarray(sum(column * factor for column, factor in zip(columns, _HASH, strict=True)))
