"""Turns images into flipbooks."""

from collections.abc import Mapping, Sequence

import mainframe_ecs as mf
from mainframe_ecs.demos.paint import Image, sheet


def flipbooks(animations: Mapping[str, Sequence[Image]], **speeds: float) -> mf.SpriteFrames:
    """Put each animation on a row of one sheet. It plays 8 frames a second, unless `speeds` names it."""
    texture = sheet(list(animations.values()))
    frames = mf.SpriteFrames()
    top = 0
    for name, images in animations.items():
        height, width = images[0].shape[:2]
        regions = [(index * width, top, width, height) for index in range(len(images))]
        frames.add_animation(name, texture, regions, speed=speeds.get(name, 8))
        top += height
    return frames


def phases(count: int) -> list[float]:
    """Return how far each frame of a loop is through it, from 0 to 1."""
    return [index / count for index in range(count)]
