"""The paths that only large or busy scenes take, against plain painting of the same picture."""

import numpy as np
import pytest
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.components.tiles import pool

COLORS = noise(3, 8, 1)


@pytest.mark.parametrize("seed", range(6))
def test_mixed_edits_are_drawn_as_a_plain_array_has_them(monkeypatch, seed):
    """Chunks come and go, and the list of written cells overflows."""
    monkeypatch.setattr(pool, "_MOST_LISTED", 50)
    world = mf.World(seed=seed)
    tiles = mf.TileSet((1, 1))
    renderer = mf.Renderer((32, 24))
    palette = np.array(
        [np.asarray(each) for each in (*tiles.add_atlas(COLORS).create_tiles_from_opaque_regions(), mf.EMPTY)]
    )
    colors = np.vstack([COLORS.pixels[0], [0, 0, 0, 0]])
    rng = world.rng
    model = np.full((24, 32), 8)
    world.spawn(layer := mf.TileMapLayer(tiles, chunk_size=4))
    world.spawn(mf.Camera(), mf.Position((4, 4)))
    for _ in range(120):
        x = rng.integers(32)
        y = rng.integers(24)
        count = rng.integers(1, 40)
        match rng.integers(6):
            case 0 | 1:
                places = rng.integers((32, 24), size=(count, 2))
                values = rng.integers(9, size=count)
                layer.set_cells(places - (12, 8), palette[values])
                model[places[:, 1], places[:, 0]] = values
            case 2 | 3:
                model[y, x] = rng.integers(9)
                layer.set_cell((int(x) - 12, int(y) - 8), mf.Cell(*palette[model[y, x]].item()))
            case kind:
                part = model[y : y + count, x : x + count]
                part[:] = rng.integers(9, size=part.shape) if kind == 4 else 8
                layer.set_block((x - 12, y - 8), palette[part])
        if rng.random() < 0.5:
            world.step()
        if rng.random() < 0.6:
            assert np.array_equal(renderer.render(world), colors[model])
    assert np.array_equal(layer.get_block((-12, -8, 32, 24)), palette[model])


def test_many_cells_are_found_in_and_around_a_layer(world):
    layer = mf.TileMapLayer(mf.TileSet())
    far = 2**31 - 1
    layer.fill_rect((-40, -40, 80, 80), mf.Cell(0, 1, 1))
    places = np.vstack([world.rng.integers(-200, 200, (3000, 2)), [(far, 0), (0, far), (-far, -far), (far, -1)]])
    inside = ((places >= -40) & (places < 40)).all(axis=1)
    assert np.array_equal(layer.get_cells(places) != mf.EMPTY, inside)
    layer.set_cell((far, 0), mf.Cell(0, 1, 1))  # too far away for a grid of chunks
    assert (layer.get_cells(places) != mf.EMPTY).sum() == inside.sum() + 1


@pytest.mark.parametrize("coords", [(1.0, 2), (1, 2, 3), (2**31, 0), None])
def test_a_cell_seen_before_still_has_its_place_checked(coords):
    layer = mf.TileMapLayer(mf.TileSet())
    layer.set_cell((1, 2), mf.Cell(0, 1, 1))
    with pytest.raises(ValueError, match="coords is"):
        layer.set_cell(coords, mf.Cell(0, 1, 1))


@pytest.mark.parametrize("spread", [0, 30])
def test_a_crowd_of_like_sprites_sorts_and_culls_as_it_comes_to_differ(world, spread):
    count = 40_000
    size = 64
    renderer = mf.Renderer((64, 64))
    places = world.rng.integers(-spread, size + spread, (count, 2)) + world.rng.uniform(0.2, 0.8, (count, 2))
    frames = world.rng.integers(8, size=count)
    z = np.zeros(count, int)
    shown = np.ones(count, bool)
    parent = world.spawn(mf.CanvasItem(y_sort=True), mf.Position())
    crowd = world.spawn_batch(count, mf.Sprite(COLORS, hframes=8, frame=frames), mf.Position(places), parent=parent)

    def check():
        expected = np.zeros((size, size, 4), np.uint8)
        x, y = np.floor(places).astype(int).T
        order = np.lexsort([np.rint(places[:, 1] * 4096), z])
        order = order[(shown & (x >= 0) & (x < size) & (y >= 0) & (y < size))[order]]
        expected[y[order], x[order]] = COLORS.pixels[0, frames[order]]
        assert np.array_equal(renderer.render(world), expected)

    check()
    places[:] = places[::-1].copy()
    world.set(crowd, mf.Position(places))
    check()
    places += (3, 0)
    world.get(parent, mf.Position).xy += (3, 0)
    check()
    z[::3] = 1
    shown[::5] = False
    world.set(crowd, mf.CanvasItem, z_index=z, visible=shown)
    check()
    world.add(crowd[::2], mf.Rotation(np.pi))
    check()


@pytest.mark.parametrize("turn", [0, 0.3])
def test_thousands_of_chunks_look_as_a_few_do(turn):
    """With holes, and with a tall tile that comes into view and leaves, which changes the way of drawing."""
    rng = np.random.default_rng(0)
    tiles = mf.TileSet((2, 2))
    palette = np.array(
        [*map(np.asarray, (*tiles.add_atlas(noise(1, 8, 2)).create_tiles_from_opaque_regions(), mf.EMPTY))]
    )
    (tall,) = tiles.add_images([noise(2, 2, 4)]).tiles
    cells = rng.choice(palette, (90, 100))
    pictures = {1: [], 64: []}
    for chunk_size, shown in pictures.items():
        world = mf.World()
        layer = mf.TileMapLayer(tiles, chunk_size=chunk_size)
        renderer = mf.Renderer((220, 200))
        layer.set_block((-45, -50), cells)
        world.spawn(layer, mf.Rotation(turn))
        world.spawn(mf.Camera())
        for cell in (mf.EMPTY, tall, mf.EMPTY, tall):
            layer.set_cell((0, 0), cell)
            shown.append(renderer.render(world))
    differing = (np.array(pictures[1]) != pictures[64]).any(axis=3)
    assert differing.mean() <= (0.005 if turn else 0)
    assert pictures[1][0][..., 3].mean() > 100
