"""Collision shapes, in pixels from their entity's origin.

Each is checked when it is made, and reduces to `_pieces`: convex cores (a point, a segment or a polygon),
each with a radius around it.
"""

import cmath
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

from mainframe_ecs.components.math.polygons import Outline, convex_pieces, simple_polygon
from mainframe_ecs.components.schema import checks

Piece = tuple[Outline, float]

SMALLEST = 1e-3
LARGEST = 1e6


@dataclass(frozen=True)
class Shape:
    _: KW_ONLY
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    _outline: Piece = field(init=False, repr=False, compare=False)  # which may be concave

    def __post_init__(self) -> None:
        offset = complex(*self._keep("offset", checks.pair))
        turn = cmath.exp(1j * self._keep("rotation", checks.number))
        core, radius = self._core()
        core = tuple(offset + turn * point for point in core)
        if max(map(abs, core)) > LARGEST:
            raise ValueError(f"{self} reaches more than {LARGEST:g} pixels from its entity; move the entity instead")
        object.__setattr__(self, "_outline", (core, radius))

    @property
    def _pieces(self) -> tuple[Piece, ...]:
        return (self._outline,)

    def _core(self) -> Piece:
        raise TypeError("Shape is only the base class; make a Box, Circle, Capsule, Polygon or Segment")

    def _keep(self, name: str, check: Any, *limits: float) -> Any:
        value = check(getattr(self, name), f"{type(self).__name__}.{name}", *limits)
        object.__setattr__(self, name, value)
        return value


@dataclass(frozen=True)
class Box(Shape):
    size: tuple[float, float]

    def _core(self) -> Piece:
        width, height = self._keep("size", checks.pair)
        if min(width, height) < SMALLEST:
            raise ValueError(f"Box.size is {self.size}; give a width and a height above zero")
        half = complex(width, height) / 2
        return (-half, half.conjugate(), half, -half.conjugate()), 0.0


@dataclass(frozen=True)
class Circle(Shape):
    radius: float

    def _core(self) -> Piece:
        return (0j,), self._keep("radius", checks.number, SMALLEST, LARGEST)


@dataclass(frozen=True)
class Capsule(Shape):
    """Upright, and `height` from tip to tip."""

    radius: float
    height: float

    def _core(self) -> Piece:
        radius = self._keep("radius", checks.number, SMALLEST, LARGEST)
        half = self._keep("height", checks.number, 2 * radius) / 2 - radius
        return (-1j * half, 1j * half) if half else (0j,), radius


@dataclass(frozen=True)
class Polygon(Shape):
    """Any outline that does not cross itself, concave or not, in either winding."""

    points: Any

    def _core(self) -> Piece:
        outline = simple_polygon(self.points, "Polygon.points")
        object.__setattr__(self, "points", tuple((point.real, point.imag) for point in outline))
        return outline, 0.0

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        return tuple((piece, 0.0) for piece in convex_pieces(self._outline[0]))


@dataclass(frozen=True)
class Segment(Shape):
    start: tuple[float, float]
    end: tuple[float, float]

    def _core(self) -> Piece:
        start = complex(*self._keep("start", checks.pair))
        end = complex(*self._keep("end", checks.pair))
        if abs(end - start) < SMALLEST:
            raise ValueError(f"the Segment starts and ends at {self.start}; give two different points")
        return (start, end), 0.0


def as_shapes(value: Any, name: str) -> Shape | tuple[Shape, ...]:
    """One shape as it is, or several as a tuple."""
    if isinstance(value, list | tuple):
        return tuple(checks.instance(shape, f"an item of {name}", Shape) for shape in value)
    return checks.instance(value, name, Shape)


def pieces_of(shapes: Shape | tuple[Shape, ...]) -> tuple[Piece, ...]:
    return shapes._pieces if isinstance(shapes, Shape) else tuple(p for shape in shapes for p in shape._pieces)
