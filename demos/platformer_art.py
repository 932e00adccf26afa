"""The platformer's tiles and props."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art
from mainframe_ecs.demos.paint import INK, Image, around, blank, ellipse, fill, sheet, speckle

_SOIL = 0x7A5540
_ROPE = 0x6B4A2B
_WOOD = 0xC08A4E
_WOOD_DARK = 0x7E5433
_WOOD_LIGHT = 0xE0B070


def tile_set() -> tuple[mf.TileSet, dict[str, mf.Cell]]:
    """The tiles by their letter in the level, and two more for the ground's surface."""
    depth = np.indices((16, 16))
    flat = depth[0]
    rising = depth[0] + depth[1] - 15
    pictures = [_earth(flat + 32), _earth(flat), _earth(rising), _earth(rising + 16), _sand(), _plank(), art.stone()]
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    tiles.add_custom_data("diggable", bool)
    atlas = tiles.add_atlas(sheet([pictures]))
    slope = atlas.create_tile((2, 0), collision=[(-8, 8), (8, -8), (8, 8)])
    return tiles, {
        "#": atlas.create_tile((0, 0), collision="full"),
        "top": atlas.create_tile((1, 0), collision="full"),
        "/": slope,
        "\\": slope.flipped(h=True),
        "under slope": atlas.create_tile((3, 0), collision="full"),
        "%": atlas.create_tile((4, 0), collision="full", custom={"diggable": True}),
        "-": atlas.create_tile((5, 0), collision=mf.TilePolygon("full", one_way=True)),
        "=": atlas.create_tile((6, 0), collision="full"),
    }


def crate() -> mf.Texture:
    image = blank(14, 14, _WOOD)
    y, x = np.indices((14, 14))
    fill(image, (np.abs(x - y) < 1) | (np.abs(x + y - 13) < 1), _WOOD_DARK)
    rim = np.minimum(np.minimum(x, y), np.minimum(13 - x, 13 - y))
    for ring, color in enumerate((INK, _WOOD_LIGHT, _WOOD_DARK)):
        fill(image, rim == ring, color)
    return mf.Texture.from_array(image)


def lift() -> mf.Texture:
    image = blank(40, 6, 0x8D93A8)
    for where, color in ((0, 0xD5DAE6), (5, 0x4C5068), ((slice(2, 4), slice(3, None, 11)), 0xFFD34E)):
        fill(image, where, color)
    return mf.Texture.from_array(image)


def bridge_plank() -> mf.Texture:
    """Two boards under their piece of the hand rope. A pixel more covers the gap at a bend."""
    image = blank(8, 12)
    for where, color in (
        (0, _ROPE),
        ((slice(0, 8), 4), _ROPE),
        (slice(8, 12), _WOOD),
        (8, _WOOD_LIGHT),
        (11, _WOOD_DARK),
    ):
        fill(image, where, color)
    fill(image, (slice(8, 12), 7), _WOOD_DARK)
    return mf.Texture.from_array(np.hstack([image, image, image[:, :1]]))


def post() -> mf.Texture:
    image = blank(4, 12, _WOOD_DARK)
    for where, color in (((slice(None), 1), _WOOD), (slice(3, 5), _ROPE)):
        fill(image, where, color)
    return mf.Texture.from_array(image)


def coin_frames() -> mf.SpriteFrames:
    faces = []
    for across in (4.5, 3.2, 1.4):
        image = blank(12, 12)
        disc = ellipse(image, 6, 6, across, 4.5)
        fill(image, around(disc), 0x9A6420)
        fill(image, disc, 0xFFD34E)
        fill(image, ellipse(image, 6, 6, across / 3, 2.4), 0xFFF2B0)
        faces.append(mf.Texture.from_array(image))
    frames = mf.SpriteFrames()
    frames.add_animation("spin", faces, speed=8, loop=mf.Loop.PING_PONG)
    return frames


def flag() -> mf.Texture:
    image = blank(20, 32)
    y, x = np.indices((32, 20))
    fill(image, (x > 3) & (np.abs(y - 7) < (20 - x) / 2.6), 0xE8586A)
    fill(image, (x == 2) | (x == 3), 0xF2EDE4)
    return mf.Texture.from_array(image)


def scenery(width: int, height: int) -> mf.Texture:
    """Sky, clouds and two ranges of hills."""
    image = blank(width, height)
    y, x = np.indices((height, width))
    for band, color in enumerate((0x8CCBEF, 0x9BD3F1, 0xABDBF3, 0xBDE4F5)):
        fill(image, y >= band * height // 7, color)
    for left, top in np.random.default_rng(4).integers((0, 30), (width, height // 2), (width // 70, 2)):
        puffs = (
            ellipse(image, left, top, 16, 6)
            | ellipse(image, left - 5, top - 4, 8, 6)
            | ellipse(image, left + 6, top - 3, 6, 4)
        )
        fill(image, puffs & (y < top + 4), 0xF7FBFF)
    fill(image, y > height * 0.52 + 14 * np.sin(x / 47) + 6 * np.sin(x / 19), 0x9CCBC4)
    fill(image, y > height * 0.64 + 10 * np.sin(x / 33 + 2) + 3 * np.sin(x / 13), 0x7DB8A2)
    return mf.Texture.from_array(image)


def _earth(depth: np.ndarray) -> Image:
    """Soil under grass. `depth` is each pixel's distance below the surface."""
    image = blank(color=_SOIL)
    speckle(image, 2, [0x6A4838, 0x8B644A], 0.07)
    fringe = depth + np.arange(16) % 3 // 2
    for limit, color in ((6, 0x573B30), (5, art.GRASS_DARK), (3, art.GRASS)):
        fill(image, fringe < limit, color)
    fill(image, depth == 0, art.GRASS_LIGHT)
    image[depth < 0] = 0
    return image


def _sand() -> Image:
    image = art.dirt(7)
    for where, color in ((0, art.DIRT_LIGHT), (15, 0x9C7849), ((slice(None), 15), 0x9C7849)):
        fill(image, where, color)
    return image


def _plank() -> Image:
    image = blank()
    for where, color in ((slice(0, 5), _WOOD), (0, _WOOD_LIGHT), (4, _WOOD_DARK), ((slice(0, 5), 15), _WOOD_DARK)):
        fill(image, where, color)
    return image
