"""The coordinates and rectangles of cells, as games give them."""

from typing import Any

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks

Coords = tuple[int, int]
Rect = tuple[int, int, int, int]  # x, y, width and height

MAX_BLOCK = 1 << 29  # cells in one call: 4 GiB


def xs_and_ys(coords: Any) -> tuple[Array, Array]:
    places = checks.coords(coords, "coords").reshape(-1, 2)
    return places[:, 0], places[:, 1]


def checked_block(rect: Any, name: str = "rect", most: int | None = MAX_BLOCK) -> Rect:
    left, top, width, height = checks.rect(rect, name, checks.integer)
    checks.int_pair((left, top), f"the corner of {name}")
    checks.int_pair((left + max(width - 1, 0), top + max(height - 1, 0)), f"the far corner of {name}")
    if most and width * height > most:
        raise ValueError(f"{name} is {width} by {height} cells; split it into parts of at most {most}")
    return left, top, width, height
