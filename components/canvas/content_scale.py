"""Stretching a game's base size over a window of another size."""

import math
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from typing import NamedTuple

from mainframe_ecs.components.schema import checks

Size = tuple[int, int]


class ScaleMode(IntEnum):
    DISABLED = 0
    CANVAS_ITEMS = 1  # drawn at the window's resolution, so text stays sharp
    VIEWPORT = 2  # drawn at the base size, and stretched without smoothing


class ScaleAspect(IntEnum):
    IGNORE = 0
    KEEP = 1
    KEEP_WIDTH = 2
    KEEP_HEIGHT = 3
    EXPAND = 4


class Layout(NamedTuple):
    content: tuple[float, float]  # in the viewport's coordinates
    screen: Size  # its size in the target
    margin: Size
    render: Size  # the size that it is drawn at


@dataclass(frozen=True, slots=True)
class ContentScale:
    """With `integer`, it stretches by whole times only. `factor` enlarges it besides, in any mode."""

    size: Size = (0, 0)
    _: KW_ONLY
    mode: ScaleMode = ScaleMode.CANVAS_ITEMS
    aspect: ScaleAspect = ScaleAspect.KEEP
    integer: bool = False
    factor: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", checks.int_pair(self.size, "size", 0))
        object.__setattr__(self, "mode", checks.choice(self.mode, "mode", ScaleMode))
        object.__setattr__(self, "aspect", checks.choice(self.aspect, "aspect", ScaleAspect))
        checks.flag(self.integer, "integer")
        checks.number(self.factor, "factor", 0.01, 100)


def unscaled(size: Size) -> Layout:
    """Return the layout of content that fills its target, pixel for pixel."""
    return Layout(size, size, (0, 0), size)


def layout_of(scale: ContentScale, target: Size, pixel_ratio: float) -> Layout:
    """Return how content lies in a target of some size, which is in real pixels."""
    if scale.size == (0, 0) and scale.factor == pixel_ratio == 1:
        return unscaled(target)
    factor = max(1, math.floor(scale.factor)) if scale.integer else scale.factor
    width, height = target
    base_width, base_height = scale.size
    aspect = scale.aspect
    if scale.mode is ScaleMode.DISABLED or not base_width or not base_height:
        return Layout((width / factor / pixel_ratio, height / factor / pixel_ratio), target, (0, 0), target)
    logical = scale.size
    screen = target
    if aspect is not ScaleAspect.IGNORE and width * base_height > height * base_width:
        if aspect in (ScaleAspect.KEEP, ScaleAspect.KEEP_WIDTH):
            screen = max(height * base_width // base_height, 1), height
        else:
            logical = base_height * width // height, base_height
    elif aspect in (ScaleAspect.KEEP, ScaleAspect.KEEP_HEIGHT):
        screen = width, max(width * base_height // base_width, 1)
    elif aspect is not ScaleAspect.IGNORE:
        logical = base_width, base_width * height // width
    if scale.integer:
        times = max(1, min(screen[0] // logical[0], screen[1] // logical[1]))
        screen = logical[0] * times, logical[1] * times
    margin = max((width - screen[0] + 1) // 2, 0), max((height - screen[1] + 1) // 2, 0)
    content = logical[0] / factor, logical[1] / factor
    if scale.mode is ScaleMode.CANVAS_ITEMS:
        return Layout(content, screen, margin, screen)
    render = max(int(content[0]), 1), max(int(content[1]), 1)
    return Layout(render, screen, margin, render)
