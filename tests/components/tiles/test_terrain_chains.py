"""Corner sets in which some terrains have no tiles together, checked by what each tile shows at its corners."""

import itertools

import numpy as np
import pytest
from kit import RED, plain

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.cell_map import cells_of

GRIDS = [
    {},
    {"tile_shape": mf.TileShape.ISOMETRIC},
    {"tile_shape": mf.TileShape.ISOMETRIC, "tile_layout": mf.TileLayout.DIAMOND_DOWN},
    {"tile_shape": mf.TileShape.HEXAGON, "tile_layout": mf.TileLayout.STACKED_OFFSET, "tile_offset_axis": 1},
]
RECT = (-14, -14, 28, 28)
STAR = [(0, 1), (2, 1), (3, 1)]  # everything meets terrain 1 alone
CHAIN = [(0, 1), (1, 2), (2, 3)]


def layer_with(pairs, grid=None, **options):
    tiles = mf.TileSet((16, 16), **grid or {})
    terrains = tiles.add_terrain_set(mf.TerrainMode.MATCH_CORNERS, "abcd")
    images = tiles.add_images()
    texture = plain(RED)
    bits = terrains.peering_bits
    for corners in sorted({each for pair in pairs for each in itertools.product(pair, repeat=len(bits))}):
        terrains.assign(images.create_tile(texture), min(corners), dict(zip(bits, corners, strict=True)))
    layer = mf.TileMapLayer(tiles, bounds=RECT, **options)
    layer.set_cells_terrain_connect(layer.get_rectangle(RECT), 0, 0)
    return layer


def corners_by_point(layer):
    """Return, for each point where cells meet, the terrain that each of those cells shows there."""
    outline = np.array(cells_of(layer).grid.outline)
    headings = {bit: np.exp(1j * np.pi / 4 * (bit // 2)) for bit in layer.tile_set.terrain_sets[0].peering_bits}
    offsets = {bit: outline[np.abs(np.angle(outline / way)).argmin()] for bit, way in headings.items()}
    points = {}
    places = layer.get_used_cells()
    for place, centre in zip(map(tuple, places.tolist()), layer.map_to_local(places).tolist(), strict=True):
        for bit, terrain in layer.get_cell_tile_data(place).terrain.peering_bits.items():
            points.setdefault(np.round(complex(*centre) + offsets[bit], 3), {})[place] = terrain
    return points


def cut_cells(layer):
    return {cell for shown in corners_by_point(layer).values() if len(set(shown.values())) > 1 for cell in shown}


def row_of_corners(layer, y):
    bit = mf.CellNeighbor.TOP_LEFT_CORNER
    return [layer.get_cell_tile_data((x, y)).terrain.peering_bits[bit] for x in range(-4, 6)]


@pytest.mark.parametrize(
    ("pairs", "expected"), [(STAR, [0, 0, 0, 1, 3, 3, 1, 0, 0, 0]), (CHAIN, [0, 0, 1, 2, 3, 3, 2, 1, 0, 0])]
)
def test_the_terrains_between_two_surround_the_later(pairs, expected):
    layer = layer_with(pairs)
    assert layer.set_cells_terrain_connect([(0, 0)], 0, 3).shape == (0, 2)
    assert row_of_corners(layer, 0) == expected


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("pairs", [STAR, CHAIN])
def test_edges_match_whatever_the_order_of_strokes(grid, pairs):
    rng = np.random.default_rng(len(grid))
    places = np.unique(rng.integers(-7, 7, (25, 2)), axis=0)
    terrains = rng.choice([2, 3] if pairs is STAR else [3], len(places))
    blocks = []
    for _ in range(2):
        layer = layer_with(pairs, grid)
        for at in rng.permutation(len(places)):
            layer.set_cells_terrain_connect(places[at : at + 1], 0, int(terrains[at]))
        blocks.append(layer.get_block(RECT))
    field = np.zeros((28, 28), int)
    field[places[:, 1] + 14, places[:, 0] + 14] = terrains
    whole = layer.tile_set.terrain_sets[0].autotile(np.pad(field, 2), (-16, -16))[2:-2, 2:-2]
    assert np.array_equal(*blocks)
    assert np.array_equal(blocks[0], whole)
    if pairs is CHAIN:
        assert not cut_cells(layer)


def test_painting_the_background_again_removes_the_terrain_between():
    layer = layer_with(CHAIN)
    before = layer.get_block(RECT)
    layer.set_cells_terrain_connect([(0, 0), (1, 0)], 0, 3)
    layer.set_cells_terrain_connect([(0, 0), (1, 0)], 0, 0)
    assert np.array_equal(layer.get_block(RECT), before)


def test_the_caller_is_told_which_cells_do_not_match():
    layer = layer_with([(0, 1), (2, 3)])  # nothing leads from 0 to 3
    told = set(map(tuple, layer.set_cells_terrain_connect([(0, 0)], 0, 3).tolist()))
    assert (0, 0) in told
    assert told <= cut_cells(layer)
    assert len(layer.set_cells_terrain_connect([(8, 8)], 0, 1)) == 0


@pytest.mark.parametrize("seed", range(3))
def test_edge_tiles_that_came_with_a_map_stay_matched_in_any_order(seed):
    rng = np.random.default_rng(seed)
    field = rng.integers(2, size=(29, 29))  # by corner, as Tiled paints
    base = layer_with([(0, 1), (1, 3)])
    bits = base.tile_set.terrain_sets[0].peering_bits
    tiles = base.tile_set.sources[0].tiles
    by_corners = {tuple(base.tile_set.get_tile_data(e).terrain.peering_bits[bit] for bit in bits): e for e in tiles}
    drawn = [
        [by_corners[field[y + 1, x + 1], field[y + 1, x], field[y, x], field[y, x + 1]] for x in range(28)]
        for y in range(28)
    ]
    places = np.unique(rng.integers(-6, 6, (8, 2)), axis=0)
    blocks = []
    for _ in range(2):
        layer = mf.TileMapLayer(base.tile_set)
        layer.set_block(RECT[:2], drawn)
        for place in rng.permutation(places):
            assert len(layer.set_cells_terrain_connect([place], 0, 3)) == 0
        blocks.append(layer.get_block(RECT))
    assert not cut_cells(layer)
    assert np.array_equal(*blocks)


def test_no_tile_is_called_missing_for_terrains_that_are_kept_apart():
    missing = layer_with(STAR).tile_set.terrain_sets[0].missing_tiles()
    assert missing
    assert not [each for each in missing if {0, 3} <= set(each.peering_bits.values())]


def test_a_set_that_matches_sides_reports_its_cut_edges():
    tiles = mf.TileSet((2, 2))
    terrains = tiles.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["road"])
    atlas = tiles.add_atlas(plain(RED, 8, 8))
    terrains.assign_sheet(atlas, "road")
    layer = mf.TileMapLayer(tiles)
    assert len(layer.set_cells_terrain_connect([(0, 0), (1, 0)], 0, "road")) == 0
    atlas.remove_tile((0, 3))  # the road that joins nothing
    assert layer.set_cells_terrain_connect([(9, 9)], 0, "road").tolist() == [[9, 9]]
