import itertools

import numpy as np
import pytest
from kit import RED, plain

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.cell_map import cells_of

BLOB, CORNERS, SIDES = mf.TerrainMode
N = mf.CellNeighbor
AROUND = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]
GRIDS = [
    {},
    {"tile_shape": mf.TileShape.ISOMETRIC, "tile_layout": mf.TileLayout.DIAMOND_DOWN},
    {"tile_shape": mf.TileShape.ISOMETRIC, "tile_offset_axis": 1},
    {"tile_shape": mf.TileShape.HEXAGON, "tile_layout": mf.TileLayout.STACKED_OFFSET},
    {"tile_shape": mf.TileShape.HEXAGON, "tile_layout": mf.TileLayout.STAIRS_DOWN, "tile_offset_axis": 1},
]


def sheet_layer(mode, **options):
    tiles = mf.TileSet((2, 2))
    terrains = tiles.add_terrain_set(mode, ["grass"])
    terrains.assign_sheet(tiles.add_atlas(plain(RED, 24, 10)), "grass")
    return mf.TileMapLayer(tiles, **options), terrains


def complete_layer(mode, grid):
    """Two terrains, and a tile for everything that the set says it lacks."""
    tiles = mf.TileSet((16, 16), **grid)
    images = tiles.add_images()
    terrains = tiles.add_terrain_set(mode, ["dirt", "grass"])
    texture = plain(RED)
    terrains.assign(images.create_tile(texture), "dirt", {terrains.peering_bits[0]: "dirt"})
    terrains.assign(images.create_tile(texture), "grass", {terrains.peering_bits[0]: "dirt"})
    for wanted in terrains.missing_tiles():
        terrains.assign(images.create_tile(texture), wanted.terrain, wanted.peering_bits)
    assert terrains.missing_tiles() == []
    return mf.TileMapLayer(tiles, chunk_size=4), terrains


def masks(layer, mode, rect):
    block = layer.get_block(rect)
    return np.where(block["source"] < 0, -1, mode.sheet[block["atlas_y"] % 4, block["atlas_x"] % mode.sheet.shape[1]])


def plain_mask(mode, painted, x, y):
    near = [(x + dx, y + dy) in painted for dx, dy in AROUND]
    corners = [[near[n - 1], near[n], near[(n + 1) % 8]] for n in (1, 3, 5, 7)]
    if mode is CORNERS:
        return sum(2 << 2 * n for n, cells in enumerate(corners) if any(cells) or (x, y) in painted) or -1
    sides = sum(1 << n for n in (0, 2, 4, 6) if near[n])
    return (
        sides + sum(2 << 2 * n for n, cells in enumerate(corners) if all(cells) and mode is BLOB)
        if (x, y) in painted
        else -1
    )


@pytest.mark.parametrize("mode", mf.TerrainMode)
def test_the_usual_sheets_are_complete(mode):
    layer, terrains = sheet_layer(mode)
    assert (
        len(layer.tile_set.get_source(0).tiles) == len(set(mode.sheet.ravel()) - {-1}) == (47 if mode is BLOB else 16)
    )
    assert terrains.missing_tiles() == []


@pytest.mark.parametrize("mode", mf.TerrainMode)
@pytest.mark.parametrize("seed", range(3))
def test_random_strokes_match_a_plain_neighbour_mask(mode, seed):
    layer, terrains = sheet_layer(mode, chunk_size=5)
    rng = np.random.default_rng(seed)
    painted = set()
    for _ in range(30):
        cells = [*map(tuple, rng.integers(-6, 6, (rng.integers(25), 2)).tolist()), (9000, seed)]
        erases = rng.random() < 0.3
        layer.set_cells_terrain_connect(cells, terrains, None if erases else "grass")
        painted = painted - set(cells) if erases else painted | set(cells)
        expected = [[plain_mask(mode, painted, x, y) for x in range(-8, 8)] for y in range(-8, 8)]
        assert masks(layer, mode, (-8, -8, 16, 16)).tolist() == expected
    numbers = [[0 if (x, y) in painted else -1 for x in range(-8, 8)] for y in range(-8, 8)]
    assert np.array_equal(terrains.autotile(numbers, (-8, -8)), layer.get_block((-8, -8, 16, 16)))


@pytest.mark.parametrize("mode", mf.TerrainMode)
def test_a_block_painted_in_all_24_orders(mode):
    layer, terrains = sheet_layer(mode)
    results = set()
    for order in itertools.permutations([(0, 0), (1, 0), (0, 1), (1, 1)]):
        layer.clear()
        for cell in order:
            layer.set_cells_terrain_connect([cell], terrains, 0)
        results.add(layer.get_block((-2, -2, 6, 6)).tobytes())
    assert len(results) == 1
    assert len(layer.get_used_cells()) == (16 if mode is CORNERS else 4)


def edge_values(layer):
    """What the tiles say about each side and corner, by its place. Places come from the cells' geometry."""
    grid = cells_of(layer).grid
    said = {}
    corners = sorted(grid.outline, key=lambda point: np.angle(point * np.exp(1e-6j)) % (2 * np.pi))
    sides = sorted(
        ((a + b) / 2 for a, b in zip(corners, corners[1:] + corners[:1], strict=True)),
        key=lambda p: np.angle(p * np.exp(1e-6j)) % (2 * np.pi),
    )
    places = dict(zip(grid.corners, corners, strict=True)) | dict(zip(grid.sides, sides, strict=True))
    for cell in layer.get_used_cells():
        for bit, value in layer.get_cell_tile_data(cell).terrain.peering_bits.items():
            said.setdefault(complex(*layer.map_to_local(cell)) + places[bit], []).append(value)
    return said


@pytest.mark.parametrize("mode", mf.TerrainMode)
@pytest.mark.parametrize("grid", GRIDS)
def test_a_complete_set_always_matches_whatever_the_order(mode, grid):
    layer, terrains = complete_layer(mode, grid)
    rng = np.random.default_rng(0)
    cells = layer.get_rectangle((-4, -4, 9, 9))
    kinds = rng.choice([-1, 0, 1, 1], 81)
    twin = layer.copy()
    for kind in (0, 1):
        layer.set_cells_terrain_connect(cells[kinds == kind], terrains, kind)
    twin.set_cells_terrain_connect(cells, terrains, "grass")
    for at in rng.permutation(81):
        twin.set_cells_terrain_connect(cells[at], terrains.index, int(kinds[at]))
    assert np.array_equal(layer.get_block((-8, -8, 17, 17)), twin.get_block((-8, -8, 17, 17)))
    shared = [values for values in edge_values(layer).values() if len(values) > 1]
    assert all(len(set(values)) == 1 for values in shared)
    assert {values[0] for values in shared} >= {0, 1}


def test_a_terrain_over_a_background():
    tiles = mf.TileSet((2, 2))
    atlas = tiles.add_atlas(plain(RED, 24, 10))
    terrains = tiles.add_terrain_set(BLOB, ["water", "land"])
    terrains.assign(water := atlas.create_tile((0, 4)), "water")
    terrains.assign_sheet(atlas, "land", background="water")
    layer = mf.TileMapLayer(tiles)
    layer.set_cells_terrain_connect(layer.get_rectangle((0, 0, 5, 3)), terrains, "water")
    layer.set_cells_terrain_connect([(1, 1), (2, 1)], terrains, "land")
    assert masks(layer, BLOB, (1, 1, 2, 1)).tolist() == [[4, 64]]
    assert (layer.get_block((0, 0, 5, 3)) == water).sum() == 13


@pytest.mark.parametrize("mode", [BLOB, SIDES])
def test_paths_join_only_in_sequence_whatever_the_order(mode):
    layer, terrains = sheet_layer(mode)
    strokes = [
        lambda: layer.set_cells_terrain_path([(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)], terrains, 0),
        lambda: layer.set_cells_terrain_path([(1, 1), (1, 2)], terrains, 0),
        lambda: layer.set_cells_terrain_connect([(3, 0)], terrains, 0),
    ]
    for order in itertools.permutations(strokes):
        layer.clear()
        for stroke in order:
            stroke()
        assert masks(layer, mode, (0, 0, 4, 3)).tolist() == [[4, 68, 84, 64], [4, 84, 65, -1], [-1, 1, -1, -1]]


def test_an_incomplete_set_gives_the_nearest_tile_and_lists_what_it_lacks():
    layer, terrains = sheet_layer(BLOB)
    layer.tile_set.get_source(0).remove_tile((6, 2))  # 247: all but the bottom-right corner
    (lacking,) = terrains.missing_tiles()
    assert lacking.terrain == 0
    assert [bit for bit, value in lacking.peering_bits.items() if value < 0] == [N.BOTTOM_RIGHT_CORNER]
    layer.set_cells_terrain_connect(layer.get_rectangle((0, 0, 3, 3))[:-1], terrains, 0)
    assert (int(masks(layer, BLOB, (1, 1, 1, 1))[0, 0]) ^ 247) in (2, 8, 32, 128)


def test_variants_follow_their_probabilities_and_neighbours_keep_theirs():
    layer, terrains = sheet_layer(BLOB)
    atlas = layer.tile_set.get_source(0)
    common = atlas.create_tile((0, 4), probability=3)
    never = atlas.create_tile((1, 4), probability=0)
    for tile in (common, never):
        terrains.assign(tile, "grass")
    layer.set_cells_terrain_connect(layer.get_rectangle((-1, -1, 102, 102)), terrains, 0)
    first = layer.get_block((0, 0, 100, 100))
    assert (first == common).mean() == pytest.approx(0.75, abs=0.015)
    assert (first == never).sum() == 0
    layer.set_cell((5, 5), never)
    layer.set_cells_terrain_connect([(5, 6)], terrains, 0)
    assert (layer.get_block((0, 0, 100, 100)) != first).sum() == 1
    layer.set_cells_terrain_connect(layer.get_rectangle((0, 0, 100, 100)), terrains, 0, seed=1)
    assert (layer.get_block((0, 0, 100, 100)) != first).mean() > 0.3


@pytest.mark.parametrize("mode", mf.TerrainMode)
def test_other_tiles_and_the_bounds_are_respected(mode):
    layer, terrains = sheet_layer(mode, bounds=(0, 0, 3, 3))
    layer.set_cell((1, 0), sign := layer.tile_set.get_source(0).create_tile((0, 4)))
    layer.set_cells_terrain_connect([(0, 0)], terrains, 0)
    assert layer.get_cell((1, 0)) == sign
    assert layer.get_used_rect()[:2] == (0, 0)
    assert layer.get_cell_tile_data((0, 0)).terrain.terrain == 0


def test_many_terrains():
    tiles = mf.TileSet((2, 2))
    terrains = tiles.add_terrain_set(BLOB, [str(number) for number in range(62)])
    for name in ("3", "61"):
        terrains.assign_sheet(tiles.add_atlas(plain(RED, 24, 8)), name)
    layer = mf.TileMapLayer(tiles)
    layer.set_cells_terrain_connect([(0, 0), (1, 0)], terrains, "3")
    layer.set_cells_terrain_path([(2, 0), (3, 0)], terrains, "61")
    assert masks(layer, BLOB, (0, 0, 4, 1)).tolist() == [[4, 64, 4, 64]]
    assert {lacking.terrain for lacking in terrains.missing_tiles()} == set(range(62)) - {3, 61}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, t: m.set_cells_terrain_path([(0, 0), (2, 0)], t, 0), r"jumps from \(0, 0\) to \(2, 0\)"),
        (lambda m, t: m.set_cells_terrain_connect([(0, 0)], t, "gras"), "did you mean 'grass'"),
        (lambda m, t: m.set_cells_terrain_connect([(0, 0)], 3, 0), "no terrain set 3"),
        (lambda m, t: m.set_cells_terrain_connect([(0, 0)], t, t.add_terrain("lava")), "no tile has the terrain 1"),
        (lambda m, t: t.assign(mf.Cell(0, 0, 0), 0, {N.TOP_LEFT_CORNER: 0}), "TOP_LEFT_CORNER is no peering bit"),
        (lambda m, t: t.assign_sheet(m.tile_set.get_source(0), 0, origin=(10, 0)), "is outside"),
    ],
)
def test_bad_input(call, message):
    layer, terrains = sheet_layer(SIDES)
    with pytest.raises((ValueError, KeyError), match=message):
        call(layer, terrains)
    assert len(layer.get_used_cells()) == 0
    assert len(layer.tile_set.get_source(0).tiles) == 16
