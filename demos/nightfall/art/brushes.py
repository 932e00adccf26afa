"""Brushes that paint in the palette's inks. An ink is one character, and a ramp is several, from dark to light."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Bitmap, ImageDraw

from mainframe_ecs.demos.nightfall.art.palette import INKS, NIGHT
from mainframe_ecs.demos.paint import Image, Mask, around, blank, ellipse, fill, rgba

Field = NDArray[np.float64]  # a number for each pixel
Points = Sequence[tuple[float, float]]

DITHER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16 - 15 / 32


def grids(text: str) -> list[Image]:
    """Read pictures that are typed side by side, with spaces between them. A dot is a clear pixel."""
    pixels = {ink: rgba(rgb) for ink, rgb in INKS.items()} | {".": (0, 0, 0, 0)}
    pictures = zip(*(row.split() for row in text.strip().splitlines()), strict=True)
    return [np.array([[pixels[ink] for ink in row] for row in rows], np.uint8) for rows in pictures]


def grid(text: str) -> Image:
    (image,) = grids(text)
    return image


def paint(image: Image, where: Any, ink: str, alpha: int = 255) -> None:
    fill(image, where, INKS[ink], alpha)


def shade(image: Image, where: Mask, light: Field, ramp: str, dither: float = 0) -> None:
    """Paint with the ink that is as far along a ramp as `light` is from 0 to 1."""
    rows, columns = np.indices(where.shape)
    steps = np.clip(light * len(ramp) + dither * DITHER[rows % 4, columns % 4], 0, len(ramp) - 1).astype(int)
    image[where] = np.array([rgba(INKS[ink]) for ink in ramp], np.uint8)[steps[where]]


def ball(image: Image, x: float, y: float, across: float, down: float, ramp: str) -> None:
    """Paint an ellipse that the moon lights from the upper left."""
    columns, rows = coordinates(image)
    from_highlight = np.hypot((columns - x) / across + 0.35, (rows - y) / down + 0.55)
    shade(image, ellipse(image, x, y, across, down), 1.1 - from_highlight / 1.45, ramp)


def coordinates(image: Image) -> tuple[Field, Field]:
    """Return the x and the y of each pixel's centre."""
    rows, columns = np.indices(image.shape[:2]) + 0.5
    return columns, rows


def polygon(image: Image, points: Points) -> Mask:
    mask = Bitmap.new("1", (image.shape[1], image.shape[0]))
    ImageDraw.Draw(mask).polygon([(round(x), round(y)) for x, y in points], fill=1)
    return np.array(mask)


def line(image: Image, points: Points, width: int = 1) -> Mask:
    mask = Bitmap.new("1", (image.shape[1], image.shape[0]))
    ImageDraw.Draw(mask).line([(round(x), round(y)) for x, y in points], fill=1, width=width)
    return np.array(mask)


def noise(width: int, height: int, across: int, down: int, seed: int) -> Field:
    """Return smooth noise from about 0 to 1, whose bumps are `across` by `down` pixels."""
    coarse = np.random.default_rng(seed).random((height // down + 1, width // across + 1), np.float32)
    return np.array(Bitmap.fromarray(coarse).resize((width, height), Bitmap.Resampling.BICUBIC), np.float64)


def solid(image: Image) -> Mask:
    return np.asarray(image[..., 3] == 255)


def shrunk(mask: Mask, pixels: int = 1) -> Mask:
    for _ in range(pixels):
        mask = mask & ~around(~mask)
    return mask


def stamp(image: Image, top: Image, x: int = 0, y: int = 0) -> None:
    """Lay one picture over another, with its upper left corner at a point. What sticks out is cut off."""
    under = Bitmap.fromarray(image)
    under.alpha_composite(Bitmap.fromarray(np.ascontiguousarray(top)), (x, y))
    image[:] = np.array(under)


def layered(width: int, height: int, *layers: tuple[Image, int, int]) -> Image:
    """Return a new picture made of others, each with its x and y, from the back to the front."""
    image = blank(width, height)
    for layer in layers:
        stamp(image, *layer)
    return image


def mirrored(half: Image) -> Image:
    """Return a whole picture from its left half."""
    return np.hstack([half, half[:, ::-1]])


def recolored(image: Image, old: str, new: str) -> Image:
    result = image.copy()
    for before, after in zip(old, new, strict=True):
        paint(result, (image == rgba(INKS[before])).all(axis=2), after)
    return result


def outlined(image: Image, ink: str = "#") -> Image:
    """Return a picture with a line round it, and so a pixel larger on each side."""
    result = np.pad(image, ((1, 1), (1, 1), (0, 0)))
    paint(result, around(solid(result)), ink)
    return result


def grounded(image: Image, across: float) -> Image:
    """Return a picture that is outlined and stands on its shadow."""
    figure = outlined(image)
    height, width = figure.shape[:2]
    result = blank(width, height + 1)
    fill(result, ellipse(result, width / 2, height - 1.5, across, 2.5), NIGHT, 120)
    stamp(result, figure)
    return result


def flame(width: int, height: int, phase: float, ramp: str = "RoyY") -> Image:
    """Return a tongue of fire. Its flicker repeats as `phase` goes from 0 to 1."""
    image = blank(width, height)
    x, y = coordinates(image)
    up = (1 - y / height) * (1.08 + 0.1 * np.sin(2 * np.pi * phase))
    sway = 0.4 * up * np.sin(2 * np.pi * (1.2 * up - phase))
    girth = 2.5 * np.sqrt(up) * (1 - up)
    heat = girth - np.abs(2 * x / width - 1 - sway)
    shade(image, heat > 0, heat * 1.15, ramp)
    return image
