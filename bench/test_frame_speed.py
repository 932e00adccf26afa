"""Whole frames of a scrolling map. Each side returns its work and a way to read the last picture."""

import itertools

import numpy as np
import pytest
from scenes import SCREEN, TILES, arcade_layer, arcade_textures, layered_world, numbers, scroll_path, sheet

import mainframe_ecs as mf


def our_frames(layers, size):
    (world, camera), renderer, path = layered_world(256, layers), mf.Renderer(size), itertools.cycle(scroll_path())

    def work():
        camera.xy = next(path)
        world.step()
        renderer.draw(world)

    return work, lambda: renderer.render(world)[..., :3]


def arcade_frames(layers, window):
    import arcade

    lists = [arcade_layer(256, arcade_textures(opaque=number == 0), number) for number in range(layers)]
    camera, path = arcade.Camera2D(), itertools.cycle(scroll_path())

    def work():
        x, y = next(path)
        camera.position = x, -y
        camera.use()
        window.clear()
        for sprites in lists:
            sprites.draw(pixelated=True)
        window.ctx.finish()

    return work, lambda: np.asarray(arcade.get_image())[..., :3]


def pygame_frames(layers):
    """A blit for each tile in view, in one call a layer."""
    import pygame

    screen, path, maps = pygame.Surface(SCREEN), itertools.cycle(scroll_path()), []
    for number in range(layers):
        images = [
            pygame.image.frombytes(t.tobytes(), (16, 16), "RGBA") for t in np.hsplit(sheet(opaque=not number), TILES)
        ]
        images = [image.convert(pygame.Surface((1, 1), pygame.SRCALPHA) if number else screen) for image in images]
        maps.append([[images[n] for n in row] for row in numbers(256, number).tolist()])

    def work():
        x, y = next(path)
        left, top = x - SCREEN[0] // 2, y - SCREEN[1] // 2
        across, down = range(left // 16, (left + SCREEN[0]) // 16 + 1), range(top // 16, (top + SCREEN[1]) // 16 + 1)
        for tiles in maps:
            screen.fblits([(tiles[y][x], (16 * x - left, 16 * y - top)) for y in down for x in across])

    return work, lambda: pygame.surfarray.array3d(screen).swapaxes(0, 1)


@pytest.mark.parametrize("layers", [1, 3])
def test_1080p(race, arcade_window, layers):
    name = f"frame 1080 {layers}"
    sides = {
        name: our_frames(layers, SCREEN),
        f"{name} arcade": arcade_frames(layers, arcade_window),
        f"{name} pygame": pygame_frames(layers),
    }
    race({name: (work, 8) for name, (work, _) in sides.items()}, rounds=10)
    ours, *theirs = (picture() for _, picture in sides.values())
    assert all(np.array_equal(ours, picture) for picture in theirs)


def test_720p(measure):
    work, picture = our_frames(1, (1280, 720))
    measure("frame 720", work, rounds=120)
    assert len(np.unique(picture()[::7, ::7, 0])) == 256
