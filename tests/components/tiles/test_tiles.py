import numpy as np
import pytest
from kit import CLEAR, GRASS, HALF, RED, STONE, block, level, plain, tile_set

import mainframe_ecs as mf


def chunk_counts(world):
    return {
        tuple(at): used for (c,) in world.query(mf.Chunk) for at, used in zip(c.coords.tolist(), c.used, strict=True)
    }


def test_one_cells_getters(world):
    _, layer = level(world)
    layer.set_cell((-1, 40000), STONE.flipped(h=True).transposed())
    at = (-1, 40000)
    assert layer.get_cell_source_id(at) == 0
    assert layer.get_cell_atlas_coords(at) == (1, 0)
    assert layer.get_cell_alternative_tile(at) == mf.FLIP_V | mf.TRANSPOSE
    assert not layer.is_cell_flipped_h(at)
    assert layer.is_cell_flipped_v(at)
    assert layer.is_cell_transposed(at)
    assert layer.get_cell_tile_data(at).custom["surface"] == "stone"
    layer.set_cell(at, mf.Cell(-1, 3, 3, 7))
    assert layer.get_cell(at) == mf.EMPTY
    assert layer.get_cell_atlas_coords(at) == (-1, -1)
    assert layer.get_cell_tile_data(at) is None
    assert layer.get_used_rect() == (0, 0, 0, 0)


def test_turning_a_cell_goes_through_godots_values():
    assert [GRASS.rotated(turns).alternative for turns in range(5)] == [0, 20480, 12288, 24576, 0]
    assert [GRASS.flipped(h=True).rotated(turns).alternative for turns in (1, 2, -1)] == [28672, 8192, 16384]
    assert mf.EMPTY.rotated() == mf.EMPTY


def test_each_dirty_chunk_is_rebuilt_once_and_empty_ones_are_freed(world):
    entity, layer = level(world)
    for x in range(-3, 20):
        layer.set_cell((x, 0), GRASS)
    world.step(2)
    assert world.stats.chunks_rebuilt == 3
    assert chunk_counts(world) == {(-1, 0): 3, (0, 0): 16, (1, 0): 4}
    assert world.events(mf.TileMapChanged).entity.tolist() == [entity]
    layer.set_cell((0, 0), GRASS)
    layer.set_cells([(1, 0)], GRASS)
    layer.fill_rect((100, 100, 50, 50), mf.EMPTY)
    world.step()
    assert world.stats.chunks_rebuilt == 0
    layer.fill_rect((-3, 0, 3, 1), mf.EMPTY)
    world.update_internals()
    assert world.stats.chunks == 2
    assert chunk_counts(world) == {(0, 0): 16, (1, 0): 4}


def test_erasing_one_cell_of_a_large_map_is_one_chunks_work(world):
    _, layer = level(world)
    layer.fill_rect((0, 0, 2100, 600), GRASS)
    world.step()
    layer.erase_cell((1000, 300))
    world.step()
    assert world.stats.chunks_rebuilt == 1


@pytest.mark.parametrize("chunk_size", [1, 5, 16, 64])
def test_random_edits_match_a_dictionary(world, chunk_size):
    rng = np.random.default_rng(chunk_size)
    model = {}
    _, layer = level(world, chunk_size=chunk_size)
    palette = [mf.EMPTY, mf.EMPTY, GRASS, STONE.rotated()]
    for _ in range(120):
        x, y = rng.integers(-30, 30, 2).tolist()
        width, height = rng.integers(0, 25, 2).tolist()
        places = [(x + dx, y + dy) for dy in range(height) for dx in range(width)]
        cells = [palette[n] for n in rng.integers(4, size=len(places))]
        match rng.integers(6):
            case 0:
                places = [(x, y)]
                cells = [palette[width % 4]]
                layer.set_cell(places[0], cells[0])
            case 1:
                places = [tuple(place) for place in rng.integers(-30, 30, (len(cells), 2)).tolist()]
                layer.set_cells(places, cells)
            case 2:
                layer.set_block((x, y), np.array([tuple(c) for c in cells], mf.CELL).reshape(height, width))
            case 3 | 4:
                cells = cells[:1] * len(places)
                layer.fill_rect((x, y, width, height), cells[0] if cells else GRASS)
            case 5:
                expected = [model.get(place, mf.EMPTY) for place in places]
                assert layer.get_block((x, y, width, height)).ravel().tolist() == expected
                assert layer.get_cells(places).tolist() == expected
                world.step()
                assert sum(chunk_counts(world).values()) == len(model)
                assert set(chunk_counts(world)) == {(x // chunk_size, y // chunk_size) for x, y in model}
                continue
        model = {at: cell for at, cell in (model | dict(zip(places, cells, strict=True))).items() if cell != mf.EMPTY}
        used = np.array(sorted(model, key=lambda at: at[::-1])).reshape(-1, 2)
        assert layer.get_used_cells().tolist() == used.tolist()
        if model:
            assert layer.get_used_rect() == (*used.min(axis=0), *np.ptp(used, axis=0) + 1)
    layer.chunk_size = 7
    assert layer.copy().get_cells(list(model)).tolist() == list(model.values())


def test_far_cells_are_exact(world):
    _, layer = level(world)
    corners = [[2**31 - 1, -(2**31)], [40000, -40000], [-(2**31), 2**31 - 1]]
    layer.set_cells(corners, STONE)
    world.step()
    assert layer.get_used_cells().tolist() == corners


def test_searching_by_id(world):
    _, layer = level(world, "g#g")
    layer.set_cell((3, 0), GRASS.flipped(v=True))
    assert layer.get_used_cells_by_id(0, (0, 0))[:, 0].tolist() == [0, 2, 3]
    assert layer.get_used_cells_by_id(alternative=0)[:, 0].tolist() == [0, 1, 2]
    assert len(layer.get_used_cells_by_id(4)) == 0
    assert (layer.get_block((0, 0, 3, 1)) == GRASS).tolist() == [[True, False, True]]


def test_map_and_local_coordinates(world):
    _, layer = level(world)
    assert layer.map_to_local((-1, 2)).tolist() == [-8, 40]
    assert layer.local_to_map([(-0.5, 16), (15.9999, 0)]).tolist() == [[-1, 1], [1, 0]]
    assert layer.get_neighbor_cell((0, 0), mf.CellNeighbor.TOP_RIGHT_CORNER).tolist() == [1, -1]
    assert layer.get_surrounding_cells((5, 5)).tolist() == [[6, 5], [5, 6], [4, 5], [5, 4]]


def test_custom_data_is_typed_and_read_for_many_cells(world):
    _, layer = level(world, "g#.")
    tiles = layer.tile_set
    for name, kind in (("damage", int), ("wind", mf.Vec2), ("glow", mf.Color), ("wet", bool)):
        tiles.add_custom_data(name, kind)
    tiles.add_custom_data("cost", float, default=1)
    tiles.get_tile_data(STONE).custom.update(damage=3, wind=(1, 2), cost=2.5)
    places = [(0, 0), (1, 0), (2, 0)]
    assert layer.get_custom_data(places, "damage").dtype == np.int64
    assert layer.get_custom_data(places, "cost").tolist() == [1, 2.5, 1]
    assert layer.get_custom_data(places, "wind").tolist() == [[0, 0], [1, 2], [0, 0]]
    assert layer.get_custom_data(places, "surface").tolist() == ["grass", "stone", ""]
    assert layer.get_custom_data((1, 0), "damage") == 3


def test_alternatives_inherit_nothing():
    atlas = tile_set().get_source(0)
    ghost = atlas.create_alternative((1, 0), modulate=(1, 1, 1, 0.5))
    assert ghost == mf.Cell(0, 1, 0, 1)
    assert atlas.get_tile_data((1, 0), ghost.flipped(h=True).alternative).collision == ()
    atlas.remove_tile((1, 0), 1)
    assert not atlas.has_tile((1, 0), 1)
    assert atlas.has_tile((1, 0))


def test_tiles_from_opaque_regions():
    pixels = block(CLEAR, 52, 35)
    pixels[1, 1] = pixels[33, 50] = pixels[20, 17] = RED  # the last is in a gap
    atlas = mf.TileSet().add_atlas(mf.Texture.from_array(pixels), margins=(1, 1), separation=(1, 1))
    assert atlas.create_tiles_from_opaque_regions() == [mf.Cell(0, 0, 0), mf.Cell(0, 2, 1)]
    assert atlas.create_tiles_from_opaque_regions() == []


def test_a_missing_tile_is_kept_and_warned_of_once(world):
    _, layer = level(world, "g")
    layer.set_cells([(1, 0), (40, 0)], [mf.Cell(7, 0, 0), mf.Cell(7, 0, 0).rotated()])
    with pytest.warns(mf.MissingTileWarning, match="source=7") as warned:
        world.step()
    layer.set_cell((2, 0), mf.Cell(7, 0, 0))
    world.step()
    assert not mf.render(world, rect=(16, 0, 32, 16)).any()
    assert len(warned) == 1
    assert len(layer.get_used_cells()) == 4
    layer.fix_invalid_tiles()
    assert layer.get_used_cells().tolist() == [[0, 0]]


def test_changing_the_tile_set_rebuilds_its_layers(world):
    _, layer = level(world, "g" * 40)
    world.step()
    layer.tile_set.get_tile_data(GRASS).collision = "full"
    world.step()
    assert world.stats.chunks_rebuilt == 3
    assert len(world.physics.intersect_point((8, 8))) == 1


def test_every_tile_of_a_large_set_is_found(world):
    tiles = mf.TileSet((1, 1))
    tiles.add_custom_data("number", int)
    atlas = tiles.add_atlas(plain(RED, 70, 70), id=30000)
    cells = [atlas.create_tile((n % 70, n // 70), custom={"number": n}).rotated(n) for n in range(4900)]
    layer = mf.TileMapLayer(tiles)
    layer.set_block((0, 0), [cells])
    assert layer.get_custom_data(layer.get_used_cells(), "number").tolist() == list(range(4900))


def test_merged_rects(world):
    _, layer = level(world, "#..#", "####", "#gg#", "#__#", origin=(14, 14))
    assert layer.merged_rects().tolist() == [[14, 14, 1, 4], [17, 14, 1, 4], [15, 15, 2, 1]]
    assert len(layer.merged_rects(by="tile")) == 5
    layer.all_solid = True
    assert layer.merged_rects().tolist() == [[14, 14, 1, 1], [17, 14, 1, 1], [14, 15, 4, 3]]


@pytest.mark.parametrize("seed", range(5))
def test_merged_rects_cover_each_cell_once_with_one_tile(world, seed):
    _, layer = level(world)
    kinds = np.random.default_rng(seed).choice(4, (20, 20), p=(0.1, 0.7, 0.1, 0.1))
    layer.set_block((0, 0), np.array([mf.EMPTY, STONE, GRASS, HALF])[kinds])
    covered = np.zeros((20, 20), int)
    for x, y, width, height in layer.merged_rects(by="tile"):
        assert len(np.unique(kinds[y : y + height, x : x + width])) == 1
        covered[y : y + height, x : x + width] += 1
    assert np.array_equal(covered, kinds > 0)


def test_a_layer_belongs_to_one_entity(world):
    entity, layer = level(world, "g")
    with pytest.raises(ValueError, match=r"layer\.copy\(\)"):
        mf.World().spawn(layer)
    world.despawn(entity)
    assert world.get(world.spawn(layer), mf.TileMapLayer) is layer


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.set_cell((1.5, 0), GRASS), r"\(1.5, 0\); give two whole numbers"),
        (lambda m: m.set_cell((2**31, 0), GRASS), "2147483648"),
        (lambda m: m.set_cell((0, 0), 3), r"3; give Cell\("),
        (lambda m: m.set_cell((0, 0), mf.Cell(0, -2, 0)), r"\(0, -2, 0, 0\); keep"),
        (lambda m: m.set_cells([(0, 0), (1, 1)], [GRASS] * 3), r"shape \(3,\) for 2 places"),
        (lambda m: m.set_cells(np.zeros((2, 3), int), GRASS), r"shape \(2, 3\)"),
        (lambda m: m.set_block((0, 0), np.zeros((2, 2), int)), "int64; give an array of dtype CELL"),
        (lambda m: m.set_block((0, 0), mf.cells(4, GRASS)), r"shape \(4,\); give \(rows, columns\)"),
        (lambda m: m.set_block((0, 0), np.array([[(-5, 0, 0, 0)]], mf.CELL)), r"\(-5, 0, 0, 0\)"),
        (lambda m: m.fill_rect((0, 0, -1, 1), GRASS), "cannot be negative"),
        (lambda m: m.fill_rect((0, 0, 10**6, 10**6), GRASS), "split it"),
        (lambda m: m.local_to_map((np.nan, 0)), "nan"),
        (lambda m: m.get_custom_data((0, 0), "surfase"), "did you mean 'surface'"),
        (lambda m: m.get_neighbor_cell((0, 0), mf.CellNeighbor.TOP_CORNER), "no TOP_CORNER neighbor"),
        (lambda m: setattr(m, "chunk_size", 65), "65; give a whole number from 1 to 64"),
        (lambda m: m.tile_set.get_source(0).create_tile((6, 0)), r"\(6, 0\) is outside <Texture 96x16>"),
        (lambda m: m.tile_set.get_source(0).create_tile((0, 0)), "belongs to tile"),
        (lambda m: setattr(m.tile_set.get_source(0), "texture", plain(RED)), "is outside <Texture 16x16>"),
        (lambda m: m.tile_set.get_source(0).create_alternative((0, 0), z=1), "no setting 'z'"),
        (lambda m: m.tile_set.get_tile_data(STONE).custom.update(surface=1), "'surface' is 1; give a str"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(world, call, message):
    _, layer = level(world, "#")
    with pytest.raises((ValueError, TypeError, KeyError, AttributeError), match=message):
        call(layer)
    world.step()
    assert layer.get_cells(layer.get_used_cells()).tolist() == [STONE]
    assert len(layer.tile_set.get_source(0).tiles) == 6
