"""Turns images into flipbooks."""

from collections.abc import Mapping, Sequence

import mainframe_ecs as mf
from mainframe_ecs.demos.paint import Image, blank, ellipse, fill, sheet


def flipbooks(animations: Mapping[str, Sequence[Image]], *, speed: float = 8) -> mf.SpriteFrames:
    """Put each animation on a row of one sheet."""
    texture = sheet(list(animations.values()))
    frames = mf.SpriteFrames()
    top = 0
    for name, images in animations.items():
        height, width = images[0].shape[:2]
        regions = [(index * width, top, width, height) for index in range(len(images))]
        frames.add_animation(name, texture, regions, speed=speed)
        top += height
    return frames


def disc(width: int, height: int, color: int, alpha: int = 255) -> list[Image]:
    """Return one frame of a plain ellipse."""
    image = blank(width, height)
    fill(image, ellipse(image, width / 2, height / 2, width / 2, height / 2), color, alpha)
    return [image]
