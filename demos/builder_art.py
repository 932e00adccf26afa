"""The builder's roofs and workers, seen from above."""

from functools import cache

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.paint import INK, Image, around, blank, fill, sheet

_ROOFS = {"Smithy": 0xB5552F, "Wall": 0x8D93A8, "Tower": 0x5C6FB0, "Manor": 0x8E4A78, "Mill": 0xD9A441}
_SIDE = 128


@cache
def roof(kind: str, shape: mf.Box | mf.Circle | mf.Polygon) -> mf.Texture:
    """The shape's own pixels, as a footprint on a grid of single pixels finds them, in courses of tiles."""
    inside = np.zeros((_SIDE, _SIDE), bool)
    image = blank(_SIDE, _SIDE)
    x, y = mf.footprint(shape, position=(_SIDE / 2, _SIDE / 2), tile_size=(1, 1), exact=True).cells.T
    inside[y, x] = True
    depth = np.zeros(inside.shape, int)
    while inside.any():
        depth += inside
        inside = inside & ~around(~inside)
    down, across = np.gradient(depth)
    fill(image, depth > 0, _ROOFS.get(kind, 0xE8DCC0))
    shade = (1 + 0.16 * down + 0.08 * across) * np.where(depth % 5 == 0, 0.85, 1)
    image[..., :3] = np.clip(image[..., :3] * shade[..., None], 0, 255)
    fill(image, depth == 1, INK)
    return mf.Texture.from_array(image)


def store() -> mf.Texture:
    return roof("Store", mf.Box((46, 46)))


def worker_frames() -> mf.SpriteFrames:
    texture = sheet([[_worker(laden, step) for step in (0, 1)] for laden in (False, True)])
    frames = mf.SpriteFrames()
    for row, name in enumerate(("empty", "laden")):
        frames.add_animation(name, texture, [(5 * step, 7 * row, 5, 7) for step in (0, 1)], speed=6)
    return frames


def _worker(laden: bool, step: int) -> Image:
    image = blank(5, 7)
    fill(image, (slice(0, 6), slice(0, 5)), INK)
    fill(image, (slice(1, 3), slice(1, 4)), 0xFFD34E if laden else 0xFFD1A8)
    fill(image, (slice(3, 5), slice(1, 4)), 0xE8694A if laden else 0x4A7FD1)
    image[0, [0, 4]] = 0
    fill(image, (6, 1 + 2 * step), INK)
    return image
