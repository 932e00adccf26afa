"""Comparing a picture with the one that a test has saved."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.textures.images import encode_png
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.display.renderer import render
from mainframe_ecs.formats.files import write_atomically
from mainframe_ecs.world import World

UPDATE = "MAINFRAME_ECS_UPDATE_PICTURES"
_CURE = f"run pytest --update-pictures, or set {UPDATE}=1"


def assert_picture(
    picture: World | Any,
    path: str | os.PathLike[str],
    *,
    tolerance: int = 2,
    max_pixels: int = 0,
    update: bool | None = None,
) -> None:
    """Fail if over `max_pixels` pixels differ from a PNG's by over `tolerance`, of 255, in some channel.

    `picture` is an array from `render`, or a world to render. A failure leaves NAME.actual.png and NAME.diff.png
    beside the file. With `update`, a file that is missing or differs is written instead.
    """
    __tracebackhide__ = True
    path = Path(path)
    pixels = render(picture) if isinstance(picture, World) else Texture(picture).pixels
    if path.suffix.lower() != ".png":
        raise ValueError(f"path is {path}; give a name that ends in .png")
    limits = checks.integer(tolerance, "tolerance", 0, 255), checks.integer(max_pixels, "max_pixels", 0)
    actual, diff = (path.with_suffix(f".{name}.png") for name in ("actual", "diff"))
    for stale in (actual, diff):
        stale.unlink(missing_ok=True)
    problem, marked = _compared(pixels, path, *limits)
    if problem is None:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if os.environ.get(UPDATE, "") not in ("", "0") if update is None else update:
        return write_atomically(path, encode_png(pixels))
    write_atomically(actual, encode_png(pixels))
    if marked is not None:
        write_atomically(diff, encode_png(marked))
    left = f"{actual}" + f" and {diff.name}" * (marked is not None)
    raise AssertionError(f"{problem}. Look at {left}; if the new picture is right, {_CURE}")


def _compared(pixels: Array, path: Path, tolerance: int, max_pixels: int) -> tuple[str | None, Array | None]:
    """Return what is wrong, and the expected picture, paled, with the differences in red."""
    if not path.is_file():
        return f"there is no picture at {path} yet", None
    expected = Texture.load(path).pixels
    if expected.shape != pixels.shape:
        sizes = ["x".join(map(str, each.shape[1::-1])) for each in (pixels, expected)]
        return f"the picture is {sizes[0]}, and {path} is {sizes[1]}", None
    ours, theirs = (np.dstack([each[..., :3] * (each[..., 3:] / 255), each[..., 3]]) for each in (pixels, expected))
    gaps = np.abs(ours - theirs).max(axis=2).round()
    if (count := np.count_nonzero(wrong := gaps > tolerance)) <= max_pixels:
        return None, None
    marked = np.repeat(255 - (theirs[..., 3:] - theirs[..., :3].mean(axis=2, keepdims=True)) / 3, 3, axis=2)
    marked[wrong] = 255, 0, 0
    y, x = np.argwhere(wrong)[0].tolist()
    return f"{count} pixels differ from {path} by up to {gaps.max():g}, the first at ({x}, {y})", marked.astype(
        np.uint8
    )
