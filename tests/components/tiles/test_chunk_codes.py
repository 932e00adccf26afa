"""The chunk rebuild and its hash table, against plain arrays and a dict."""

import tracemalloc

import numpy as np
import pytest
from kit import GRASS, STONE, level, noise

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.hash_table import HashTable
from mainframe_ecs.systems.canvas import resident


def test_a_hash_table_agrees_with_a_dict():
    rng = np.random.default_rng(0)
    keys = np.append(rng.integers(2**64, size=500, dtype=np.uint64), np.array([0, 2**64 - 1], np.uint64))
    table = HashTable(-1, 2)
    model = {}
    for _ in range(60):
        some = rng.choice(keys, 30)
        values = rng.integers(-1, 2, 30, np.int32)
        table.set(some, values)
        model.update(zip(some.tolist(), values.tolist(), strict=True))
        assert table.get(keys).tolist() == [model.get(key, -1) for key in keys.tolist()]


@pytest.mark.parametrize("chunk_size", [1, 3, 8])
@pytest.mark.parametrize("extras", [False, True])
def test_renderers_and_counts_follow_random_edits(monkeypatch, chunk_size, extras):
    """The view wanders over more chunks than have rows, and two renderers draw at different times."""
    monkeypatch.setattr(resident, "_LEAST_CELLS", 64)
    world = mf.World(seed=chunk_size)
    tiles = mf.TileSet((1, 1))
    rng = world.rng
    pixels = noise(3, 4, 1).pixels.copy()
    pixels[0, 3] = 255, 255, 255, 128
    cells = tiles.add_atlas(mf.Texture.from_array(pixels)).create_tiles_from_opaque_regions()
    palette = np.array([np.asarray(each) for each in (*cells, mf.EMPTY)])
    colors = np.vstack([pixels[0], [0, 0, 0, 0]])
    model = np.full((48, 48), 4)
    hidden = np.zeros((48, 48), bool)
    black = np.zeros((48, 48), bool)
    world.spawn(layer := mf.TileMapLayer(tiles, chunk_size=chunk_size), mf.Position((20, 20)))
    camera = world.spawn(mf.Camera(centered=False))
    renderers = mf.Renderer((16, 16)), mf.Renderer((16, 16))
    left = top = 0
    for _ in range(100):
        places = rng.integers(48, size=(rng.integers(1, 200), 2))
        x, y = places.T
        match rng.integers(7 if extras else 5):
            case 0 | 1 | 2:
                model[y, x] = rng.integers(5, size=len(x))
                layer.set_cells(places - 20, palette[model[y, x]])
            case 3:
                part = model[y[0] :, x[0] :]
                part[:] = rng.integers(5)
                layer.set_block(places[0] - 20, palette[part].T.copy().T)
            case 4:
                left, top = rng.integers(33, size=2)
                world.set(camera, mf.Position((left, top)))
            case 5:
                layer.set_cell_visible(places - 20, visible=False)
                hidden[y, x] = True
            case 6:
                layer.set_cell_color(places - 20, (0, 0, 0))
                black[y, x] = True
        hidden &= model != 4
        black &= model != 4
        if rng.random() < 0.5:
            world.step()
            assert sum(chunks.used.sum() for (chunks,) in world.query(mf.Chunk)) == (model != 4).sum()
        expected = colors[np.where(hidden, 4, model)]
        expected[black, :3] = 0
        assert np.array_equal(rng.choice(renderers).render(world), expected[top : top + 16, left : left + 16])


def test_a_missing_tile_is_reported_from_a_chunk_that_is_drawn(world):
    layer = level(world)[1]
    layer.fill_rect((0, 0, 16, 16), GRASS)
    renderer = mf.Renderer((64, 64))
    renderer.prepare(world)
    layer.set_cell((3, 3), mf.Cell(9, 9, 9))
    with pytest.warns(mf.MissingTileWarning):
        world.step()


def test_only_the_written_chunks_are_uploaded_after_far_edits(world):
    layer = level(world)[1]
    layer.fill_rect((0, 0, 1024, 1024), GRASS)
    renderer = mf.Renderer((1024, 1024))
    renderer.prepare(world)
    layer.set_cells([(0, 0), (1, 0), (60, 60), (900, 900)], STONE)
    renderer.prepare(world)
    assert renderer.stats.chunks_uploaded == 2


def test_the_used_rect_of_fresh_writes_takes_little_memory(world):
    layer = level(world)[1]
    layer.fill_rect((-5, 3, 2048, 2048), GRASS)
    tracemalloc.start()
    try:
        assert layer.get_used_rect() == (-5, 3, 2048, 2048)
        assert tracemalloc.get_traced_memory()[1] < 2 * 2048**2
    finally:
        tracemalloc.stop()
