"""Small worlds and pictures that many tests share."""

import numpy as np

import mainframe_ecs as mf

RED = (255, 0, 0, 255)
GREEN = (0, 255, 0, 255)
BLUE = (0, 0, 255, 255)
WHITE = (255, 255, 255, 255)
CLEAR = (0, 0, 0, 0)
GRASS, STONE, SLOPE, PLANK, HALF, ELL = (mf.Cell(0, x, 0) for x in range(6))
ELL_POINTS = [(-8, -8), (-4, -8), (-4, 4), (4, 4), (4, 8), (-8, 8)]
LETTERS = {
    ".": mf.EMPTY,
    "g": GRASS,
    "#": STONE,
    "/": SLOPE,
    "\\": SLOPE.flipped(h=True),
    "-": PLANK,
    "_": HALF,
    "L": ELL,
}


def block(color, width=16, height=16):
    return np.full((height, width, 4), color, np.uint8)


def plain(color, width=16, height=16):
    return mf.Texture.from_array(block(color, width, height))


def noise(seed, width, height):
    """Opaque pixels that all differ, so that any misplaced texel shows."""
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return mf.Texture.from_array(pixels)


def tile_set(**options):
    """Green grass, blue stone, and four white shapes."""
    ell = block(WHITE)
    ell[:12, 4:] = ell[12:, 12:] = CLEAR
    tiles = mf.TileSet((16, 16), **options)
    tiles.add_physics_layer()
    tiles.add_custom_data("surface", str)
    atlas = tiles.add_atlas(mf.Texture.from_array(np.hstack([block(GREEN), block(BLUE), *[block(WHITE)] * 3, ell])))
    atlas.create_tile((0, 0), custom={"surface": "grass"})
    atlas.create_tile((1, 0), collision="full", custom={"surface": "stone"})
    atlas.create_tile((2, 0), collision=[(-8, 8), (8, -8), (8, 8)])
    atlas.create_tile((3, 0), collision=mf.TilePolygon("full", one_way=True))
    atlas.create_tile((4, 0), collision=[(-8, 0), (8, 0), (8, 8), (-8, 8)])
    atlas.create_tile((5, 0), collision=ELL_POINTS)
    return tiles


def level(world, *rows, origin=(0, 0), **options):
    layer = mf.TileMapLayer(tile_set(), **options)
    if rows:
        layer.set_block(origin, [[LETTERS[letter] for letter in row] for row in rows])
    return world.spawn(layer), layer


def floor(world, length=100, **options):
    """Stone whose top is at y = 0."""
    return level(world, "#" * length, **options)


def flipbook(durations=(1, 1, 1), loop=mf.Loop.FORWARD, speed=4, name="a", frames=None):
    frames = frames or mf.SpriteFrames()
    regions = [(index, 0, 1, 1) for index in range(len(durations))]
    frames.add_animation(name, noise(0, len(durations), 1), regions, speed=speed, loop=loop, durations=durations)
    return frames


def xy(world, entity):
    return tuple(world.get(entity, mf.Position).xy.tolist())


def pixel(picture, x, y):
    return tuple(picture[y, x].tolist())


def difference(ours, theirs):
    """For each pixel, the most that a channel differs by once both are premultiplied."""
    ours, theirs = (np.dstack([each[..., :3] * (each[..., 3:] / 255), each[..., 3]]) for each in (ours, theirs))
    return np.abs(ours - theirs).max(axis=2)


SHEET = noise(0, 32, 16).pixels  # the picture that the projects in files/ use


def opened(path, **options):
    world = mf.World()
    world.instantiate(mf.load(path, **options))
    return world
