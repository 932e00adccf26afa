"""Painting terrain on a layer: record what was painted, then work out the tiles of those cells and their ring."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid, as_rect, overlap, range_around, widened
from mainframe_ecs.components.tiles.layer_cells import LayerCells
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.tiles.terrain_rules import KNOWN, LINK_SHIFT, ON_PATH, REACH, TERRAIN, TerrainRules
from mainframe_ecs.components.tiles.terrain_set import Terrain, TerrainSet, rules_of, terrain_index

_PATCH = 64  # cells: a scattered stroke is painted in squares of this size


def paint(
    cells: LayerCells, x: Array, y: Array, terrain_set: TerrainSet, terrain: Terrain, seed: int, *, as_path: bool
) -> None:
    rules = rules_of(terrain_set)
    number = terrain_index(terrain, terrain_set.terrains) + 1
    if number and not rules.has_tiles_for(number):
        raise ValueError(f"no tile has the terrain {terrain!r}; give it some with assign or assign_sheet")
    marks = np.full(len(x), number | KNOWN, np.uint32)
    if as_path and number and not rules.corners_only:
        marks |= _links(cells.grid, x, y) | ON_PATH
    cells.prepare_writes(x, y)
    patches = _patches(x, y)
    for _, extent in patches:  # Load all the surroundings first, so that a provider that fails leaves nothing painted.
        cells.load(widened(extent, 2 * REACH))
    for some, extent in patches:
        _paint_patch(cells, rules, x[some], y[some], extent, marks[some], seed)


def _links(grid: TileGrid, x: Array, y: Array) -> Array:
    """Return, for each cell of a path, a bit for each side across which the path goes on."""
    links = np.zeros(len(x), np.uint32)
    joined = (x[1:] == x[:-1]) & (y[1:] == y[:-1])
    for side in grid.sides:
        next_x, next_y = grid.step(x[:-1], y[:-1], side)
        goes = (next_x == x[1:]) & (next_y == y[1:])
        links[:-1][goes] |= 1 << LINK_SHIFT + side // 2
        links[1:][goes] |= 1 << LINK_SHIFT + (side + 8) % 16 // 2
        joined |= goes
    if not joined.all():
        at = int(joined.argmin())
        raise ValueError(
            f"the path jumps from ({x[at]}, {y[at]}) to ({x[at + 1]}, {y[at + 1]}); "
            "each cell must share a side with the next, as those of get_line(..., connected=True) do"
        )
    return links


def _patches(x: Array, y: Array) -> list[tuple[Array | slice, CellRange]]:
    """Split a stroke into parts, each with its extent. Order does not matter, so far-off parts are painted in turn."""
    if not len(x):
        return []
    _, _, width, height = as_rect(extent := range_around(x, y))
    if width * height <= 16 * len(x) + _PATCH**2:
        return [(slice(None), extent)]
    keys = key_of(x // _PATCH, y // _PATCH)
    order = keys.argsort(kind="stable")
    return [(some, range_around(x[some], y[some])) for some in np.split(order, np.diff(keys[order]).nonzero()[0] + 1)]


def _paint_patch(
    cells: LayerCells, rules: TerrainRules, x: Array, y: Array, extent: CellRange, marks: Array, seed: int
) -> None:
    pool = cells.pool
    table = cells.table
    area = overlap(widened(extent, REACH), cells.bounds)
    window = as_rect(widened(area, REACH))
    inner = (slice(REACH, -REACH),) * 2
    bits = pool.get_block(*window)
    used = np.flatnonzero(bits != EMPTY_BITS)
    had = np.zeros(bits.shape, np.int16)
    painted = np.zeros(bits.shape, np.uint8)
    had.reshape(-1)[used] = kinds = rules.kind_of_row.take(table.rows(bits.take(used)))
    painted.reshape(-1)[used] = np.append(rules.kinds[:, 0], np.uint8(0)).take(kinds)
    remembers = "terrain" in pool.planes or rules.corners_only or bool(marks[0] & ON_PATH)
    at = (y - window[1]) * window[2] + (x - window[0])
    state = _remembered(cells, window, had, painted, at, marks) if remembers else None
    painted.reshape(-1)[at] = marks[0] & TERRAIN
    stroke = np.zeros(bits.shape, bool)
    stroke.reshape(-1)[at] = True

    kinds = rules.patterns(painted, state if state is not None and (state & ON_PATH).any() else None, area)
    # A neighbour keeps its tile if that still fits, or if it is no tile of this terrain set.
    retiled = stroke[inner]
    unfit = (kinds != had[inner]) & (had[inner] >= 0) & ~stroke[inner]
    if unfit.any():
        retiled = retiled | unfit & _touching(cells.grid, rules, stroke, area)
    rows, columns = (np.flatnonzero(retiled.any(axis=axis)) for axis in (1, 0))
    box = (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
    tiles = rules.tiles(kinds, area, seed)
    if 4 * np.count_nonzero(retiled) > retiled[box].size:
        others = ~retiled & ((kinds != 0) | (had[inner] != 0))
        tiles[others] = bits[inner][others]
        height, width = tiles[box].shape
        cells.write_block((area[0] + int(columns[0]), area[1] + int(rows[0]), width, height), tiles[box])
    else:
        rows, columns = retiled.nonzero()
        cells.prepare_writes(columns + area[0], rows + area[1])
        pool.set_many(columns + area[0], rows + area[1], tiles[retiled])
    if state is not None:
        rows, columns = retiled.nonzero()
        kept = state[inner][retiled]
        pool.set_extra(
            "terrain",
            columns + area[0],
            rows + area[1],
            np.where(kept, kept, painted[inner][retiled] | np.uint32(KNOWN)),
        )


def _remembered(cells: LayerCells, window: CellRange, had: Array, painted: Array, at: Array, marks: Array) -> Array:
    """Return the layer's terrain plane with a stroke added, and correct `painted` by what the plane held."""
    state = np.zeros(had.shape, np.uint32)
    if "terrain" in cells.pool.planes:
        state = cells.pool.get_block(*window, plane="terrain") * (had >= 0)
        np.copyto(painted, state & TERRAIN, casting="unsafe", where=state != 0)
    flat = state.reshape(-1)
    # Strokes of one terrain add up in any order: links gather, and a filled cell stays filled.
    same = painted.take(at) == marks & TERRAIN
    filled = same & (flat[at] & ON_PATH == 0)
    flat[at] *= same
    np.bitwise_or.at(flat, at, marks)
    flat[at[filled | (marks & ON_PATH == 0)]] &= TERRAIN | KNOWN
    return state


def _touching(grid: TileGrid, rules: TerrainRules, stroke: Array, area: CellRange) -> Array:
    return np.asarray(np.logical_or.reduce([rules.shifted(stroke, way, area) for way in grid.neighbors]))
