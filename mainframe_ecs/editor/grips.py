"""The points by which a shape is resized, and what dragging each makes of it. Points are complex."""

import cmath
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.shapes import Box, Capsule, Circle, Polygon, Segment, Shape

Rect = tuple[float, float, float, float]
_LEAST = 1.0  # pixels: nothing is dragged smaller
_SIDES = {
    "top left": (-1, -1),
    "top right": (1, -1),
    "bottom right": (1, 1),
    "bottom left": (-1, 1),
    "top": (0, -1),
    "right": (1, 0),
    "bottom": (0, 1),
    "left": (-1, 0),
}
_ROUND = np.exp(2j * np.pi * np.arange(33) / 32)
_ROUNDER = np.exp(2j * np.pi * np.arange(97) / 96)
_SMALL = 8  # a radius in pixels: a level has hundreds of such circles, and each side costs the GPU a line
_LARGE = 32  # pixels: from this radius on, a circle has more sides


class Grip(NamedTuple):
    """`dragged(point, mirrors)` returns the new value. With `mirrors`, the opposite side moves as much."""

    name: str
    at: complex
    dragged: Callable[[complex, bool], Any]
    removed: Callable[[], Any] | None = None  # the value without this point
    adds: bool = False  # whether dragging it adds a point


def pair(point: complex) -> tuple[float, float]:
    return round(point.real, 6) + 0.0, round(point.imag, 6) + 0.0


def mapped(grips: list[Grip], make: Callable[[Any], Any]) -> list[Grip]:
    """Return grips whose values go through a function."""

    def through(function: Callable[..., Any], *arguments: Any) -> Any:
        return make(function(*arguments))

    return [
        each._replace(dragged=partial(through, each.dragged), removed=each.removed and partial(through, each.removed))
        for each in grips
    ]


def rect_path(rect: Sequence[float]) -> Array:
    x, y, width, height = rect
    return np.array([complex(x, y) + each for each in (0, width, complex(width, height), 1j * height, 0)])


def circle_path(centre: complex, radius: float) -> Array:
    unit = _ROUND[::2] if radius < _SMALL else _ROUND if radius < _LARGE else _ROUNDER
    return np.asarray(centre + radius * unit)


def rect_grips(rect: Sequence[float]) -> list[Grip]:
    x, y, width, height = rect

    def dragged(sides: tuple[int, int], point: complex, mirrors: bool) -> Rect:
        left, across = _stretched(x, width, sides[0], point.real, mirrors)
        top, down = _stretched(y, height, sides[1], point.imag, mirrors)
        return (*pair(complex(left, top)), *pair(complex(across, down)))

    return [
        Grip(name, complex(x + width * (sides[0] + 1) / 2, y + height * (sides[1] + 1) / 2), partial(dragged, sides))
        for name, sides in _SIDES.items()
    ]


def _stretched(start: float, length: float, side: int, to: float, mirrors: bool) -> tuple[float, float]:
    """Return the start and the length of a span, one of whose ends is dragged."""
    if not side:
        return start, length
    fixed = start + length / 2 if mirrors else start + length * (side < 0)
    new = max((to - fixed) * side * (1 + mirrors), _LEAST)
    return fixed - (new / 2 if mirrors else new * (side < 0)), new


def radius_grips(centre: complex, radius: float) -> list[Grip]:
    def dragged(point: complex, mirrors: bool) -> float:
        return max(round(abs(point - centre), 1), _LEAST)

    ways = {name: complex(*sides) for name, sides in _SIDES.items() if not all(sides)}
    return [Grip(name, centre + radius * way, dragged) for name, way in ways.items()]


def point_grip(name: str, at: complex) -> Grip:
    return Grip(name, at, lambda point, mirrors: pair(point))


def points_grips(pairs: Any, *, is_closed: bool, fewest: int) -> list[Grip]:
    """Return a grip for each point, and one between each two that adds a point."""
    points = [(float(x), float(y)) for x, y in pairs]

    def spliced(start: int, stop: int, point: complex, mirrors: bool) -> tuple[tuple[float, float], ...]:
        return *points[:start], pair(point), *points[stop:]

    def removed(at: int) -> tuple[tuple[float, float], ...]:
        if len(points) <= fewest:
            raise ValueError(f"it needs at least {fewest} points; move this one instead")
        return *points[:at], *points[at + 1 :]

    grips = [
        Grip(f"point {at}", complex(*each), partial(spliced, at, at + 1), partial(removed, at))
        for at, each in enumerate(points)
    ]
    for at in range(len(points) - (not is_closed)):
        middle = (complex(*points[at]) + complex(*points[(at + 1) % len(points)])) / 2
        grips.append(Grip(f"after {at}", middle, partial(spliced, at + 1, at + 1), adds=True))
    return grips


def frame_of(shape: Shape) -> Affine:
    """Return the transform from a shape's own space to its entity's."""
    return Affine.of(complex(*shape.offset), shape.rotation, 1 + 1j)


def shape_path(shape: Shape) -> Array:
    """Return a shape's border in its entity's space. It ends where it starts, unless it is a segment."""
    if isinstance(shape, Box):
        path = rect_path((-shape.size[0] / 2, -shape.size[1] / 2, *shape.size))
    elif isinstance(shape, Circle):
        path = circle_path(0j, shape.radius)
    elif isinstance(shape, Capsule):
        cap = shape.radius * _ROUND[:17] + 1j * (shape.height / 2 - shape.radius)
        path = np.concatenate([cap, -cap, cap[:1]])
    elif isinstance(shape, Polygon):
        path = np.array([complex(*each) for each in (*shape.points, shape.points[0])])
    else:
        assert isinstance(shape, Segment)
        path = np.array([complex(*shape.start), complex(*shape.end)])
    return np.asarray(path * cmath.exp(1j * shape.rotation) + complex(*shape.offset))


def shape_grips(shape: Shape) -> list[Grip]:
    """Return a shape's grips in its entity's space. Their values are shapes."""
    frame = frame_of(shape)

    def dragged(grip: Grip, point: complex, mirrors: bool) -> Any:
        return grip.dragged(frame.inverse()(point), mirrors)

    return [each._replace(at=frame(each.at), dragged=partial(dragged, each)) for each in _own_grips(shape)]


def _own_grips(shape: Shape) -> list[Grip]:
    if isinstance(shape, Circle):
        return mapped(radius_grips(0j, shape.radius), lambda radius: replace(shape, radius=radius))
    if isinstance(shape, Polygon):
        return mapped(points_grips(shape.points, is_closed=True, fewest=3), lambda new: replace(shape, points=new))
    if isinstance(shape, Segment):
        start = mapped([point_grip("start", complex(*shape.start))], lambda new: replace(shape, start=new))
        return start + mapped([point_grip("end", complex(*shape.end))], lambda new: replace(shape, end=new))
    assert isinstance(shape, Box | Capsule)
    width, height = shape.size if isinstance(shape, Box) else (2 * shape.radius, shape.height)
    return mapped(rect_grips((-width / 2, -height / 2, width, height)), partial(_filling, shape))


def _filling(shape: Box | Capsule, rect: Rect) -> Shape:
    x, y, width, height = rect
    offset = pair(frame_of(shape)(complex(x + width / 2, y + height / 2)))
    if isinstance(shape, Box):
        return replace(shape, size=(width, height), offset=offset)
    return replace(shape, radius=width / 2, height=max(height, width), offset=offset)
