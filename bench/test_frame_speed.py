"""Whole frames of a scrolling map. Each side returns its work and a way to read the last picture."""

import itertools

import numpy as np
import pytest
from scenes import SCREEN, TILES, arcade_layer, arcade_textures, layered_world, numbers, scroll_path, sheet

import mainframe_ecs as mf

ARCADE_CHUNK = 32  # cells; 64 is as quick, and 16 and one list for the layer are slower


def in_view(camera, zoom, pixels):
    """The columns and rows, of squares that are `pixels` wide in the world, that the camera sees."""
    halves = (side // 2 // zoom for side in SCREEN)
    return [
        range((at - half) // pixels, (at + half - 1) // pixels + 1) for at, half in zip(camera, halves, strict=True)
    ]


def our_frames(layers, zoom):
    world, camera = layered_world(256, layers, zoom)
    renderer = mf.Renderer(SCREEN)
    path = itertools.cycle(scroll_path())

    def work():
        camera.xy = next(path)
        world.step()
        renderer.draw(world)

    return work, lambda: renderer.render(world)[..., :3]


def arcade_frames(layers, zoom, window):
    """It draws only the chunks in view, does not blend the opaque layer, and does not clear."""
    import arcade

    maps = [{} for _ in range(layers)]
    camera = arcade.Camera2D(zoom=zoom)
    path = itertools.cycle(scroll_path())
    for number, chunks in enumerate(maps):
        sprites = arcade_layer(256, arcade_textures(opaque=number == 0), number)
        for (y, x), sprite in zip(np.ndindex(256, 256), sprites, strict=True):
            if (key := (x // ARCADE_CHUNK, y // ARCADE_CHUNK)) not in chunks:
                chunks[key] = arcade.SpriteList(capacity=ARCADE_CHUNK**2)
                chunks[key].blend = number > 0
            chunks[key].append(sprite)

    def work():
        x, y = next(path)
        camera.position = x, -y
        camera.use()
        for chunks in maps:
            for key in itertools.product(*in_view((x, y), zoom, 16 * ARCADE_CHUNK)):
                chunks[key].draw(pixelated=True)
        window.ctx.finish()

    return work, lambda: np.asarray(arcade.get_image())[..., :3]


def pygame_frames(layers, zoom):
    """A blit for each tile in view, in one call a layer, of art that was scaled beforehand."""
    import pygame

    screen = pygame.Surface(SCREEN)
    path = itertools.cycle(scroll_path())
    maps = []
    side = 16 * zoom
    for number in range(layers):
        art = np.hsplit(sheet(opaque=not number).repeat(zoom, 0).repeat(zoom, 1), TILES)
        images = [pygame.image.frombytes(tile.tobytes(), (side, side), "RGBA") for tile in art]
        images = [image.convert(pygame.Surface((1, 1), pygame.SRCALPHA) if number else screen) for image in images]
        maps.append([[images[n] for n in row] for row in numbers(256, number).tolist()])

    def work():
        camera = next(path)
        left, top = camera[0] * zoom - SCREEN[0] // 2, camera[1] * zoom - SCREEN[1] // 2
        across, down = in_view(camera, zoom, 16)
        for tiles in maps:
            screen.fblits([(tiles[y][x], (side * x - left, side * y - top)) for y in down for x in across])

    return work, lambda: pygame.surfarray.array3d(screen).swapaxes(0, 1)


@pytest.mark.parametrize(("name", "layers", "zoom"), [("frame", 1, 1), ("frame zoomed", 1, 2), ("frame three", 3, 1)])
def test_1080p(race, arcade_window, as_on_a_gpu, name, layers, zoom):
    sides = {
        name: our_frames(layers, zoom),
        f"{name} arcade": arcade_frames(layers, zoom, arcade_window),
        f"{name} pygame": pygame_frames(layers, zoom),
    }
    race({name: (work, 8) for name, (work, _) in sides.items()}, rounds=6)
    ours, *theirs = (picture() for _, picture in sides.values())
    assert all(np.array_equal(ours, picture) for picture in theirs)


def test_1080p_from_baked_chunks(race):
    sides = {"baked": our_frames(1, 1), "baked pygame": pygame_frames(1, 1)}
    race({name: (work, 8) for name, (work, _) in sides.items()}, rounds=6)
    assert np.array_equal(*(picture() for _, picture in sides.values()))
