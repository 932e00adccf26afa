import numpy as np
import pytest
from kit import ELL, GRASS, HALF, SLOPE, STONE, level, tile_set
from scipy import ndimage

import mainframe_ecs as mf


def test_a_line_and_a_rectangle(world):
    _, layer = level(world)
    assert layer.get_line((0, 0), (5, -2)).tolist() == [[0, 0], [1, 0], [2, -1], [3, -1], [4, -2], [5, -2]]
    assert layer.get_line((3, 3), (3, 3)).tolist() == [[3, 3]]
    assert layer.get_rectangle((1, 1, 3, 3), filled=False).tolist() == [
        [x, y] for y in (1, 2, 3) for x in (1, 2, 3) if (x, y) != (2, 2)
    ]
    assert len(layer.get_rectangle((1, 1, 4, 3))) == 12


def test_a_flood_of_empty_cells_ends_a_chunk_beyond_the_used_ones(world):
    _, layer = level(world, "###", "#.#", "###", chunk_size=4)
    assert layer.get_flood((1, 1)).tolist() == [[1, 1]]
    assert len(layer.get_flood((-1, 0))) == 11 * 11 - 9
    assert len(layer.get_flood((-1, 0), within=(-2, 0, 4, 2))) == 4
    assert len(layer.get_flood((99, 99))) == 0


def test_replace(world):
    _, layer = level(world, "g#g", "g..")
    layer.set_cell((9000, 0), GRASS)
    layer.replace(GRASS, HALF, within=(0, 0, 1, 2))
    layer.replace(GRASS, SLOPE)
    layer.replace(mf.EMPTY, ELL, within=(0, 0, 2, 2))
    assert layer.get_block((0, 0, 3, 2)).tolist() == [[HALF, STONE, SLOPE], [HALF, ELL, mf.EMPTY]]
    assert layer.get_cell((9000, 0)) == SLOPE


def test_scatter_follows_probabilities_and_its_seed(world):
    _, layer = level(world)
    layer.tile_set.get_tile_data(STONE).probability = 3
    layer.tile_set.get_tile_data(HALF).probability = 0
    twin = layer.copy()
    for each in (layer, twin):
        each.scatter(each.get_rectangle((0, 0, 100, 100)), [GRASS, STONE, HALF], rng=4, scattering=0.2)
    block = layer.get_block((0, 0, 100, 100))
    assert [(block == cell).mean() for cell in (mf.EMPTY, GRASS, STONE, HALF)] == pytest.approx(
        [0.2, 0.2, 0.6, 0], abs=0.015
    )
    assert np.array_equal(block, twin.get_block((0, 0, 100, 100)))
    with pytest.raises(ValueError, match=r"weights is \[1\]; give 2"):
        layer.scatter([(0, 0)], [GRASS, STONE], rng=world.rng, weights=[1])


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("flip", [False, True])
def test_a_turned_pattern_gives_the_turned_picture(world, turns, flip):
    _, layer = level(world, "Lg.", "#.L")
    layer.set_cell((2, 1), ELL.rotated())
    expected = np.rot90(mf.render(world, rect=(0, 0, 48, 32))[:: -1 if flip else 1], -turns)
    layer.set_pattern((10, 10), layer.get_pattern(layer.get_rectangle((0, 0, 3, 2))).flipped(v=flip).rotated(turns))
    assert np.array_equal(mf.render(world, rect=(160, 160, *expected.shape[1::-1])), expected)


def test_a_patterns_empty_cells_do_not_erase(world):
    _, layer = level(world, "g.", "##")
    layer.set_pattern((0, 1), layer.get_pattern([(0, 0), (1, 0)]))
    assert layer.get_block((0, 1, 2, 1)).tolist() == [[GRASS, STONE]]


def test_hexagons_refuse_a_quarter_turn():
    with pytest.raises(ValueError, match="HEXAGON cells do not fit after a quarter turn"):
        mf.TileMapLayer(tile_set(tile_shape=mf.TileShape.HEXAGON)).get_pattern([(0, 0)]).rotated()


@pytest.mark.parametrize("seed", range(4))
def test_a_flood_of_long_runs_matches_scipys_labels(seed):
    rng = np.random.default_rng(seed)
    solid = (rng.random((12, 5)) < 0.65).repeat(rng.integers(1, 9, 12), axis=0).repeat(rng.integers(60, 99, 5), axis=1)
    layer = mf.TileMapLayer(tile_set())
    layer.set_block((-7, 3), np.where(solid, STONE, GRASS))
    labels = ndimage.label(solid)[0]
    for y, x in rng.choice(np.argwhere(solid), 4):
        assert np.array_equal(layer.get_flood((x - 7, y + 3)), np.argwhere(labels == labels[y, x])[:, ::-1] + (-7, 3))
