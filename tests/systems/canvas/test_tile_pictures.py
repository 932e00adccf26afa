"""Sources, cell colours and animated tiles, on each of the three ways that a layer is drawn."""

import imageio.v3 as imageio
import numpy as np
import pytest
from kit import BLUE, CLEAR, GREEN, RED, WHITE, block, noise, pixel, plain

import mainframe_ecs as mf


@pytest.fixture(params=["flat", "rows", "loose"])
def show(request, world):
    """Spawns a layer so that it is drawn in one way, and returns a function that gives each cell's colour."""

    def show(layer, size):
        for source in layer.tile_set.sources:
            source.offset = (0, request.param == "rows")
        world.spawn(layer, mf.CanvasItem(y_sort=request.param == "loose"))
        renderer = show.renderer = mf.Renderer((16 * size, 16 * size))

        def colors():
            picture = renderer.render(world)[8::16, 8::16]
            assert (renderer.stats.tiles_drawn > 0) == (request.param == "loose")
            return picture

        return colors

    return show


def test_images_as_an_array_and_as_files_of_any_size(world, tmp_path):
    stack = np.stack([noise(n, 8, 8).pixels for n in range(3)])
    tall = noise(5, 4, 16)
    tiles = mf.TileSet((8, 8))
    imageio.imwrite(tmp_path / "tall.png", tall.pixels)
    layer = mf.TileMapLayer(tiles)
    layer.set_block(
        (0, 1),
        [[*tiles.add_images(stack).tiles, *tiles.add_images([tmp_path / "tall.png"], align="bottom_left").tiles]],
    )
    world.spawn(layer)
    picture = mf.render(world, rect=(0, 0, 28, 16))
    assert np.array_equal(picture[8:, :24], np.hstack(stack))
    assert np.array_equal(picture[:, 24:], tall.pixels)


def test_a_tile_over_several_atlas_cells_includes_the_gaps(world):
    texture = noise(1, 100, 50)
    tiles = mf.TileSet()
    layer = mf.TileMapLayer(tiles)
    layer.set_cell(
        (0, 0),
        tiles.add_atlas(texture, margins=(2, 2), separation=(1, 1), align="bottom_left").create_tile(
            (2, 1), span=(2, 1)
        ),
    )
    world.spawn(layer)
    assert np.array_equal(mf.render(world, rect=(0, 0, 33, 16)), texture.pixels[19:35, 36:69])


def test_a_display_size_scales_the_art_and_stays_on_the_flat_path(world):
    texture = noise(2, 8, 8)
    tiles = mf.TileSet((32, 16))
    renderer = mf.Renderer((64, 16))
    layer = mf.TileMapLayer(tiles)
    layer.fill_rect(
        (0, 0, 2, 1), tiles.add_atlas(texture, region_size=(8, 8), display_size=(32, 16)).create_tile((0, 0))
    )
    world.spawn(layer)
    assert np.array_equal(renderer.render(world), np.hstack([texture.pixels.repeat(2, 0).repeat(4, 1)] * 2))
    assert renderer.stats.chunks_drawn == 1
    assert renderer.stats.tiles_drawn == 0


def white_layer(size):
    tiles = mf.TileSet()
    tiles.add_physics_layer()
    layer = mf.TileMapLayer(tiles, chunk_size=4)
    layer.fill_rect((0, 0, size, size), tiles.add_atlas(plain(WHITE)).create_tile((0, 0), collision="full"))
    return layer


def test_cell_colours_and_visibility(world, show):
    layer = white_layer(8)
    tints = np.random.default_rng(0).integers(0, 256, (8, 8, 3))
    colors = show(layer, 8)
    cells = layer.get_rectangle((0, 0, 8, 8))
    assert (colors() == 255).all()
    layer.set_cell_color(cells, tints.reshape(-1, 3) / 255)
    assert np.array_equal(colors()[..., :3], tints)
    layer.set_cell_color((1, 0), (1, 0, 0, 0.2))
    layer.set_cell_visible([(2, 0), (3, 0)], [False, True])
    assert colors()[0, 1:4].tolist() == [[255, 0, 0, 51], [*CLEAR], [*tints[0, 3], 255]]
    assert not layer.is_cell_visible((2, 0))
    assert len(world.physics.intersect_point((40, 8))) == 1


def test_colours_cost_memory_only_when_used_and_follow_their_cells(world):
    layer = white_layer(12)
    world.spawn(layer)
    layer.set_cell_color((0, 0), (1, 1, 1))
    layer.set_cell_visible((0, 0), True)
    assert not layer._cells.pool.planes
    layer.set_cell_color([(0, 0), (1, 0), (2, 0), (11, 11), (50, 50)], (1, 0, 0))
    layer.erase_cell((0, 0))
    layer.set_cells([(1, 0)], mf.EMPTY)
    layer.fill_rect((0, 0, 3, 1), mf.Cell(0, 0, 0).rotated())
    layer.fill_rect((4, 0, 8, 8), mf.EMPTY)  # frees chunks, so that others move
    world.step()
    layer.fill_rect((40, 40, 30, 30), mf.Cell(0, 0, 0))
    layer.chunk_size = 5
    assert layer.copy().get_cell_color([(0, 0), (1, 0), (2, 0), (11, 11), (50, 50)])[:, 1].tolist() == [1, 1, 0, 0, 1]


def animated_layer(size, **options):
    tiles = mf.TileSet()
    atlas = tiles.add_atlas(mf.Texture.from_array(np.hstack([block(RED), block(GREEN), block(BLUE)])))
    layer = mf.TileMapLayer(tiles)
    animation = mf.TileAnimation([(2, 0), (0, 0), (1, 0)], durations=[1, 1, 2], speed=2, **options)
    layer.fill_rect((0, 0, size, size), atlas.create_tile((0, 0), animation=animation))
    return layer


def test_animated_tiles_follow_the_clock_and_upload_no_cells(world, show):
    colors = show(animated_layer(16), 16)
    assert (colors() == BLUE).all()
    for ticks, color in ((29, BLUE), (1, RED), (29, RED), (1, GREEN), (59, GREEN), (1, BLUE)):
        world.step(ticks)
        assert (colors() == color).all()
        assert show.renderer.stats.chunks_uploaded == 0
        assert show.renderer.stats.bytes_uploaded == 4
    world.step(dt=10**7 + 0.5)
    assert (colors() == RED).all()


def test_a_random_start_is_spread_evenly_and_fixed_for_each_cell(world, show):
    colors = show(animated_layer(32, random_start=True), 32)
    first = colors()
    assert [(first == color).all(axis=2).mean() for color in (BLUE, RED, GREEN)] == pytest.approx(
        [0.25, 0.25, 0.5], abs=0.05
    )
    world.step(30)
    assert (colors()[(first == BLUE).all(axis=2)] == RED).all()
    other = mf.World()
    other.spawn(animated_layer(32, random_start=True))
    assert np.array_equal(mf.render(other, rect=(0, 0, 512, 512))[8::16, 8::16], first)


def test_an_animation_over_separate_images(world):
    tiles = mf.TileSet()
    images = tiles.add_images([block(RED), block(GREEN)])
    layer = mf.TileMapLayer(tiles)
    images.set_animation((0, 0), mf.TileAnimation([(0, 0), (1, 0)]))
    layer.set_cell((0, 0), images.tiles[0])
    world.spawn(layer)
    world.step(60)
    assert pixel(mf.render(world, rect=(0, 0, 1, 1)), 0, 0) == GREEN


def test_a_layer_zoomed_far_out_shows_the_right_cells(world):
    tiles = mf.TileSet()
    numbers = np.random.default_rng(0).integers(2, size=(200, 200))
    layer = mf.TileMapLayer(tiles, chunk_size=2)  # more chunks than the cell texture has rows
    layer.set_block((0, 0), np.array(tiles.add_images([block(RED), block(GREEN)]).tiles)[numbers])
    world.spawn(layer)
    assert np.array_equal(mf.render(world, rect=(0, 0, 3200, 3200), zoom=1 / 16)[..., 1], 255 * numbers)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda s: s.get_source(0).set_animation((0, 0), mf.TileAnimation([(0, 0), (5, 0)])),
            r"\(5, 0\) is outside <Texture 16x16>",
        ),
        (lambda s: mf.TileAnimation([(0, 0)], durations=[0]), "a duration is 0"),
        (lambda s: s.get_source(0).create_tile((1, 0), span=(2, 2)), "is outside"),
        (lambda s: s.add_images([block(RED), "gone.png"]), "no image at gone.png"),
        (lambda s: s.add_images([block(RED, 9000, 1)]), "<Texture 9000x1> is past the adapter's 8192"),
        (lambda s: s.add_atlas(plain(RED, 1, 9000)), "<Texture 1x9000> is past the adapter's 8192"),
    ],
)
def test_bad_input_leaves_the_layer_as_it_was(world, call, message):
    layer = white_layer(1)
    world.spawn(layer)
    with pytest.raises((ValueError, FileNotFoundError, mf.AdapterError), match=message):
        call(layer.tile_set)
    assert len(layer.tile_set.sources) == 1
    assert pixel(mf.render(world, rect=(0, 0, 1, 1)), 0, 0) == WHITE
