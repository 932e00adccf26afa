"""Painting terrain on a layer: record what was painted, then work out the tiles of those cells and their ring."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid, as_rect, overlap, range_around, widened
from mainframe_ecs.components.tiles.layer_cells import LayerCells
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.components.tiles.terrain_corners import REACH, shifted
from mainframe_ecs.components.tiles.terrain_rules import KNOWN, LINK_SHIFT, ON_PATH, TERRAIN, TerrainRules
from mainframe_ecs.components.tiles.terrain_set import Terrain, TerrainSet, rules_of, terrain_index

_PATCH = 64  # cells: a scattered stroke is painted in squares of this size


def paint(
    cells: LayerCells, x: Array, y: Array, terrain_set: TerrainSet, terrain: Terrain, seed: int, *, as_path: bool
) -> Array:
    """Paint some cells, and return those in and around the stroke that do not match a neighbour."""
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
        cells.load(widened(extent, 2 * rules.reach))
    misfits = [_paint_patch(cells, rules, x[some], y[some], extent, marks[some], seed) for some, extent in patches]
    if not (any(misfits) or rules.has_fallen_short):
        return np.zeros((0, 2), np.int64)
    found = [_mismatches(cells, rules, x[some], y[some], extent) for some, extent in patches]
    keys = np.unique(np.concatenate([np.zeros(0, np.int64), *found]))
    return np.column_stack(coords_of(keys))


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
) -> bool:
    """Paint part of a stroke. Return whether a tile near it was left that does not fit its surroundings."""
    pool = cells.pool
    table = cells.table
    area = overlap(widened(extent, rules.reach), cells.bounds)
    window = as_rect(widened(area, rules.reach))
    inner = (slice(rules.reach, -rules.reach),) * 2
    bits = pool.get_block(*window)
    used = np.flatnonzero(bits != EMPTY_BITS)
    had = np.zeros(bits.shape, np.int16)
    painted = np.zeros(bits.shape, np.uint8)
    had.reshape(-1)[used] = kinds = rules.kind_of_row.take(table.rows(bits.take(used)))
    painted.reshape(-1)[used] = np.append(rules.kinds[:, 0], np.uint8(0)).take(kinds)
    remembers = "terrain" in pool.planes or rules.corners_only or bool(marks[0] & ON_PATH)
    at = (y - window[1]) * window[2] + (x - window[0])
    state = _remembered(cells, rules, window, had, painted, at, marks) if remembers else None
    painted.reshape(-1)[at] = marks[0] & TERRAIN
    stroke = np.zeros(bits.shape, bool)
    stroke.reshape(-1)[at] = True

    kinds = rules.patterns(painted, state, area)
    # A neighbour keeps its tile if that still fits, or if it is no tile of this terrain set.
    retiled = stroke[inner]
    unfit = (kinds != had[inner]) & (had[inner] >= 0) & ~stroke[inner]
    if unfit.any():
        retiled = retiled | unfit & _within_rings(cells.grid, stroke, rules.rings, area)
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
            np.where(kept & KNOWN, kept, kept | painted[inner][retiled] | np.uint32(KNOWN)),
        )
    return bool((unfit & ~retiled).any())


def _mismatches(cells: LayerCells, rules: TerrainRules, x: Array, y: Array, extent: CellRange) -> Array:
    """Return the keys of the cells that a stroke could change and that do not match a neighbour."""
    area = overlap(widened(extent, rules.reach), cells.bounds)
    left, top, width, height = as_rect(area)
    bits = cells.pool.get_block(left, top, width, height)
    found = rules.mismatches(rules.kind_of_row.take(cells.table.rows(bits)) * (bits != EMPTY_BITS), area)
    if found.any():
        stroke = np.zeros((height, width), bool)
        stroke[y - top, x - left] = True
        found &= _within_rings(cells.grid, np.pad(stroke, rules.reach), rules.rings, area)
    rows, columns = found.nonzero()
    return np.asarray(key_of(columns + left, rows + top))


def _remembered(
    cells: LayerCells, rules: TerrainRules, window: CellRange, had: Array, painted: Array, at: Array, marks: Array
) -> Array:
    """Return the layer's terrain plane with a stroke added, and correct `painted` by what the plane held."""
    state = np.zeros(had.shape, np.uint32)
    if "terrain" in cells.pool.planes:
        state = cells.pool.get_block(*window, plane="terrain")
        state *= (had >= 0) & rules.are_current(state)
        np.copyto(painted, state & TERRAIN, casting="unsafe", where=state != 0)
    if rules.corners_only:
        np.copyto(state, rules.drawn_marks(had), where=state == 0)
    flat = state.reshape(-1)
    # Strokes of one terrain add up in any order: links gather, and a filled cell stays filled.
    same = painted.take(at) == marks & TERRAIN
    filled = same & (flat[at] & ON_PATH == 0)
    flat[at] *= same
    np.bitwise_or.at(flat, at, marks)
    flat[at[filled | (marks & ON_PATH == 0)]] &= TERRAIN | KNOWN
    return state


def _within_rings(grid: TileGrid, stroke: Array, rings: int, area: CellRange) -> Array:
    """Return which cells are within some steps of a stroke, whose mask covers `rings * REACH` more all round."""
    for ring in reversed(range(rings)):
        cells = widened(area, ring * REACH)
        stroke = np.logical_or.reduce([shifted(grid, stroke, way, cells) for way in (None, *grid.neighbors)])
    return stroke
