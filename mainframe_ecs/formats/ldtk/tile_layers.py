"""LDtk's placed tiles as layers. A cell holds one tile, so tiles that stack go on further layers."""

from collections import defaultdict
from typing import cast

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import CELL, FLIP_H, Cell, to_bits
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.tiles.sources import AtlasSource, tiles_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

_MOST_STACKED = 256


def read_tiles(listed: Node, tile_set: TileSet, reading: Reading) -> tuple[list[TileMapLayer], int]:
    """Return the layers from the bottom up, and how many cells have a tile on any."""
    atlas = cast(AtlasSource, tile_set.get_source(0))
    grid = tile_set.tile_size[0]
    table = _table(listed)
    places = table[:, :2].astype(np.int64)
    sources = table[:, 2:4].astype(np.int64)
    flips = table[:, 4]
    alphas = table[:, 5]
    cells, shifts = np.divmod(places, grid)
    kinds, which = np.unique(
        np.column_stack([sources, shifts, flips.astype(np.int64) & 3]), axis=0, return_inverse=True
    )
    made: dict[tuple[float, ...], Cell] = {}
    bits = np.array([to_bits(_cell(atlas, made, *kind)) for kind in kinds.tolist()], np.uint64)[which.ravel()]
    overhangs = shifts.any() or atlas.grid.cell_size[0] > grid
    depths = _depths_by_overlap(places, grid, atlas.grid.cell_size[0]) if overhangs else _depths_by_cell(cells)
    if depths.max(initial=0) >= _MOST_STACKED:
        raise listed.error(f"its tiles lie over {_MOST_STACKED} deep; erase some in LDtk")
    layers = [TileMapLayer(tile_set) for _ in range(depths.max(initial=0) + 1)]
    for depth, layer in enumerate(layers):
        own = depths == depth
        reading.paint(layer, cells[own, 0], cells[own, 1], bits[own], listed)
        layer.set_cell_color(cells[own], np.column_stack([np.ones((own.sum(), 3)), alphas[own].clip(0, 1)]))
    return layers, len(np.unique(key_of(*cells.T)))


def int_grid_cells(values: Array) -> Array:
    return np.where(values == 0, np.uint64(to_bits((-1, 0, 0, 0))), values.astype(np.uint64) << np.uint64(16)).view(
        CELL
    )


def _table(listed: Node) -> Array:
    """Return a row for each tile: its place, its place in the image, its flips and its alpha."""
    try:
        table = np.array([(*t["px"], *t["src"], t.get("f", 0), t.get("a", 1)) for t in listed.sequence()], float)
        if (np.abs(table) < 2**31).all():
            return table.reshape(len(table), 6)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        pass
    for tile in listed.items():  # slowly, to say where the fault is
        for number in (*tile["px"].numbers(2), *tile["src"].numbers(2), tile["f"].number(0), tile["a"].number(1)):
            tile.holding(int(number)).signed()
    raise listed.refusal("tiles that each have a px and a src")


def _cell(
    atlas: AtlasSource, made: dict[tuple[float, ...], Cell], x: int, y: int, dx: int, dy: int, flips: int
) -> Cell:
    """Return a placed tile's cell. One that is off the grid is an alternative with an origin, which flips turn too."""
    coords = atlas.grid.cell_at((x, y))
    if not atlas.has_tile(coords):
        return Cell(atlas.id, 0xFFFF, 0xFFFF)
    # A tile that is not its cell's size is mirrored about the cell, and an atlas's offset never is.
    origin = dx - 2 * atlas.offset[0] if flips & 1 else -dx, dy - 2 * atlas.offset[1] if flips & 2 else -dy
    if (key := (*coords, *origin)) not in made:
        base = atlas.get_tile_data(coords)
        like = (
            data.cell for data in tiles_of(atlas).get(coords).alternatives.values() if data.texture_origin == origin
        )
        made[key] = next(like, None) or atlas.create_alternative(coords, texture_origin=origin, custom=base.custom)
    return made[key]._replace(alternative=made[key].alternative | flips * FLIP_H)


def _depths_by_cell(cells: Array) -> Array:
    keys = key_of(*cells.T)
    order = keys.argsort(kind="stable")
    depths = np.empty(len(keys), np.int64)
    depths[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return depths


def _depths_by_overlap(places: Array, grid: int, size: int) -> Array:
    """Return the lowest layer on which each tile is drawn after the earlier ones that it covers."""
    reach = max(size, grid)
    depths = []
    near: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
    for x, y in places.tolist():
        cell = (y // grid, x // grid)
        depth = 0
        for block in ((x // reach + across, y // reach + down) for across in (-1, 0, 1) for down in (-1, 0, 1)):
            for other_x, other_y, other_depth in near.get(block, ()):
                other = other_y // grid, other_x // grid
                if other == cell or (abs(other_x - x) < size and abs(other_y - y) < size):
                    depth = max(depth, other_depth + (other >= cell))
        near[x // reach, y // reach].append((x, y, depth))
        depths.append(depth)
        if depth >= _MOST_STACKED:
            break
    return np.array(depths, np.int64)
