"""A few brushes for pixel art. An image is RGBA, indexed `[y, x]`, and a colour is 0xRRGGBB."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mainframe_ecs as mf

Image = NDArray[np.uint8]
Mask = NDArray[np.bool_]

INK = 0x2B2438


def rgba(color: int, alpha: int = 255) -> tuple[int, int, int, int]:
    return color >> 16, color >> 8 & 255, color & 255, alpha


def blank(width: int = 16, height: int = 16, color: int | None = None) -> Image:
    return np.full((height, width, 4), 0 if color is None else rgba(color), np.uint8)


def fill(image: Image, where: Any, color: int, alpha: int = 255) -> None:
    image[where] = rgba(color, alpha)


def ellipse(image: Image, x: float, y: float, across: float, down: float) -> Mask:
    rows, columns = np.indices(image.shape[:2]) + 0.5
    return np.asarray(((columns - x) / across) ** 2 + ((rows - y) / down) ** 2 <= 1)


def around(mask: Mask) -> Mask:
    """The pixels just outside a mask."""
    padded = np.pad(mask, 1)
    return np.asarray((padded[2:, 1:-1] | padded[:-2, 1:-1] | padded[1:-1, 2:] | padded[1:-1, :-2]) & ~mask)


def speckle(image: Image, seed: int, colors: Sequence[int], share: float, within: Mask | None = None) -> None:
    rng = np.random.default_rng(seed)
    inside = image[..., 3] == 255 if within is None else within
    for color in colors:
        fill(image, inside & (rng.random(inside.shape) < share), color)


def sheet(rows: Sequence[Sequence[Image]]) -> mf.Texture:
    """Rows of images as one texture. Short rows end in transparency."""
    strips = [np.hstack(row) for row in rows]
    width = max(strip.shape[1] for strip in strips)
    return mf.Texture.from_array(np.vstack([np.pad(s, ((0, 0), (0, width - s.shape[1]), (0, 0))) for s in strips]))
