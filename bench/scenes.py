"""Seeded art and maps that both sides of a comparison use."""

import os

import numpy as np

import mainframe_ecs as mf

TILES = 8
SCREEN = (1920, 1080)


def sheet(*, opaque=True):
    """A row of 16 px tiles. Those that are not opaque are clear in about half their pixels."""
    pixels = np.random.default_rng(0).integers(0, 256, (16, 16 * TILES, 4), np.uint8)
    pixels[..., 3] = 255 if opaque else 255 * (pixels[..., 3] > 127)
    return pixels


def numbers(size, seed=0):
    return np.random.default_rng(seed).integers(TILES, size=(size, size), dtype=np.uint8)


def as_cells(numbers):
    cells = mf.cells(numbers.shape, mf.Cell(0, 0, 0))
    cells["atlas_x"] = numbers
    return cells


def add_layer(world, size, *, seed=0, opaque=True, **shape):
    tiles = mf.TileSet((16, 16), **shape)
    tiles.add_atlas(mf.Texture.from_array(sheet(opaque=opaque))).create_tiles_from_opaque_regions()
    layer = mf.TileMapLayer(tiles)
    layer.set_block((0, 0), as_cells(numbers(size, seed)))
    world.spawn(layer)
    return layer


def layered_world(size, layers, zoom=1):
    """And its camera's position. The upper layers are half transparent."""
    world = mf.World()
    for number in range(layers):
        add_layer(world, size, seed=number, opaque=number == 0)
    return world, world.get(world.spawn(mf.Camera(zoom=zoom)), mf.Position)


def scroll_path(frames=120):
    """Out and back at a few pixels a frame, inside a 256x256 map."""
    out = [(1000 + 7 * frame, 600 + 3 * frame) for frame in range(frames // 2)]
    return out + out[::-1]


def arcade_textures(*, opaque=True):
    import arcade
    from PIL import Image

    images = [Image.fromarray(tile) for tile in np.hsplit(sheet(opaque=opaque), TILES)]
    return [arcade.Texture(image, hit_box_algorithm=arcade.hitbox.algo_bounding_box) for image in images]


def arcade_layer(size, textures, seed=0):
    import arcade

    layer = arcade.SpriteList(capacity=size * size)
    for (y, x), number in np.ndenumerate(numbers(size, seed)):
        layer.append(arcade.BasicSprite(textures[number], center_x=16 * x + 8, center_y=-16 * y - 8))
    return layer


def cave(size, seed=0):
    """Half solid: noise, smoothed by majority until it has rooms and passages."""
    solid = np.random.default_rng(seed).random((size, size)) < 0.5
    for _ in range(3):
        rows = sum(np.roll(solid, shift, 0).view(np.uint8) for shift in (-1, 0, 1))
        solid = sum(np.roll(rows, shift, 1) for shift in (-1, 0, 1)) >= 5
    return solid


def add_solid_layer(world, solid):
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    stone = tiles.add_atlas(mf.Texture.from_array(sheet())).create_tile((0, 0), collision="full")
    layer = mf.TileMapLayer(tiles)
    layer.set_block((0, 0), np.where(solid, stone, mf.EMPTY))
    world.spawn(layer)
    return layer, stone


def wall_space(solid, category=1):
    """A pymunk space with the same walls, merged into as few boxes as our own tool finds."""
    import pymunk

    space = pymunk.Space()
    layer, _ = add_solid_layer(mf.World(), solid)
    for x, y, width, height in (16 * layer.merged_rects()).tolist():
        box = pymunk.Poly.create_box_bb(space.static_body, pymunk.BB(x, y, x + width, y + height))
        box.filter = pymunk.ShapeFilter(categories=category)
        space.add(box)
    return space


def walk_cycle(texture):
    frames = mf.SpriteFrames()
    frames.add_animation("walk", texture, [(0, 0, 16, 16), (16, 0, 16, 16)], speed=10)
    return frames


def resident_mib():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
