import itertools
import tracemalloc

import numpy as np
import pytest
from scenes import SCREEN, add_layer, arcade_layer, arcade_textures, as_cells, numbers, scroll_path

import mainframe_ecs as mf

# Every cell differs from the map before, so neither side can skip any.
MAPS = [(numbers(256) + shift) % 8 for shift in (1, 2)]


def test_replace(measure):
    world, renderer = mf.World(), mf.Renderer(SCREEN)
    layer, blocks = add_layer(world, 256), itertools.cycle([as_cells(each) for each in MAPS])
    world.spawn(mf.Camera(zoom=0.25), mf.Position((2048, 2048)))

    def work():
        layer.set_block((0, 0), next(blocks))
        world.step()
        renderer.prepare(world)

    measure("replace", work, rounds=300)
    assert world.stats.chunks_rebuilt == renderer.stats.chunks_uploaded == 256


def test_replace_arcade(measure, arcade_window):
    textures = arcade_textures()
    layer = arcade_layer(256, textures)
    blocks = itertools.cycle([[textures[number] for number in each.ravel()] for each in MAPS])

    def work():
        for sprite, texture in zip(layer, next(blocks), strict=True):
            sprite.texture = texture
        layer.write_sprite_buffers_to_gpu()

    measure("replace arcade", work, rounds=10)
    assert layer[777].texture is textures[MAPS[1].ravel()[777]]


@pytest.mark.parametrize("size", [64, 4096])
def test_edit_one_cell(measure, size):
    world, renderer = mf.World(), mf.Renderer((1024, 1024))
    layer, cells = add_layer(world, size), itertools.cycle([mf.Cell(0, 1, 0), mf.Cell(0, 2, 0)])

    def work():
        layer.set_cell((20, 20), next(cells))
        world.step()
        renderer.prepare(world)

    measure(f"edit {size}", work, rounds=2000)
    assert world.stats.chunks_rebuilt == renderer.stats.chunks_uploaded == 1


def layered_world(size, layers):
    world = mf.World()
    for number in range(layers):
        add_layer(world, size, seed=number, opaque=number == 0)
    return world, world.get(world.spawn(mf.Camera()), mf.Position)


@pytest.mark.parametrize("size", [256, 4096])
def test_scroll(measure, size):
    (world, camera), renderer, path, uploads = layered_world(size, 3), mf.Renderer(SCREEN), scroll_path(), []

    def work():
        for camera.xy in path:
            world.step()
            renderer.prepare(world)
            uploads.append(renderer.stats.chunks_uploaded)

    measure(f"scroll {size}", work, rounds=15, per=len(path))
    chunks_seen = {
        (x, y)
        for px, py in path
        for x in range((px - 960) // 256, (px + 960) // 256 + 1)
        for y in range((py - 540) // 256, (py + 540) // 256 + 1)
    }
    assert sum(uploads) == 3 * len(chunks_seen)


@pytest.mark.parametrize("layers", [1, 3])
def test_whole_frame(measure, layers):
    (world, camera), renderer, path = layered_world(256, layers), mf.Renderer(SCREEN), itertools.cycle(scroll_path())

    def work():
        camera.xy = next(path)
        world.step()
        renderer.draw(world)

    measure(f"frame {layers}", work, rounds=40)
    assert renderer.stats.draw_calls == layers


@pytest.mark.parametrize("layers", [1, 3])
def test_whole_frame_arcade(measure, arcade_window, layers):
    import arcade

    lists = [arcade_layer(256, arcade_textures(opaque=number == 0), number) for number in range(layers)]
    camera, path = arcade.Camera2D(), itertools.cycle(scroll_path())

    def work():
        x, y = next(path)
        camera.position = x, -y
        camera.use()
        arcade_window.clear()
        for sprites in lists:
            sprites.draw(pixelated=True)
        arcade_window.ctx.finish()

    measure(f"frame {layers} arcade", work, rounds=40)
    world, our_camera = layered_world(256, layers)
    our_camera.xy = camera.position.x, -camera.position.y
    assert np.array_equal(np.asarray(arcade.get_image())[..., :3], mf.Renderer(SCREEN).render(world)[..., :3])


def test_memory(record):
    world = mf.World()
    tracemalloc.start()
    layer = add_layer(world, 4096)
    world.step()
    record("bytes a cell", tracemalloc.get_traced_memory()[0] / 4096**2)
    tracemalloc.stop()
    assert layer.get_used_rect() == (0, 0, 4096, 4096)
