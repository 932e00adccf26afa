"""What a level editor says about a thing that it placed."""

import itertools
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_pairs
from mainframe_ecs.components.physics.shapes import SMALLEST, Box, Capsule, Circle, Polygon, Segment, Shape
from mainframe_ecs.components.schema.resource import PlainData

_ELLIPSE_SIDES = 16


@dataclass
class MapObject(PlainData):
    """An object's class, its typed properties and its outline, in the entity's own space.

    `form` is "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "tile" or "text" and, for what has
    no outline, "layer", "map" or "node". `rect` is `(x, y, width, height)`, and `id` is the editor's own. The
    `points` of a tile are its collision polygons, each closed by repeating its first point.
    """

    class_name: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    form: str = "point"
    rect: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    points: tuple[tuple[float, float], ...] = ()
    id: int | str = 0

    @property
    def shapes(self) -> list[Shape]:
        """The outline as a `Collider` takes it. A point has none."""
        x, y, width, height = self.rect
        centre = x + width / 2, y + height / 2
        if self.form == "polyline":
            return [Segment(a, b) for a, b in itertools.pairwise(self.points) if a != b]
        if self.form == "polygon":
            return [Polygon(self.points)]
        if self.form == "tile" and self.points:
            return [Polygon(each) for each in polygons_of(self)]
        if min(width, height) < SMALLEST:
            return []
        if self.form == "capsule":
            radius = max(min(width, height) / 2, SMALLEST)
            return [
                Capsule(radius, max(width, height, 2 * radius), offset=centre, rotation=(width > height) * np.pi / 2)
            ]
        if self.form != "ellipse":
            return [Box((width, height), offset=centre)]
        return [Circle(width / 2, offset=centre) if width == height else Polygon(as_pairs(corners_of(self)))]


def polygons_of(about: MapObject) -> list[tuple[tuple[float, float], ...]]:
    """Return the collision polygons of a tile object."""
    polygons = []
    rest = tuple((x, y) for x, y in about.points)
    while rest:
        end = (*rest, rest[0]).index(rest[0], 1)
        polygons.append(rest[:end])
        rest = rest[end + 1 :]
    return polygons


def corners_of(about: MapObject) -> Array:
    """Return the outline as complex points. An ellipse or a capsule becomes a polygon inside it."""
    if about.points:
        return np.array([complex(*point) for point in about.points])
    corner = complex(*about.rect[:2])
    size = complex(*about.rect[2:])
    if about.form == "capsule":
        radius = min(size.real, size.imag) / 2
        way = 1 if size.real > size.imag else 1j
        half_turn = np.exp(1j * np.pi * np.linspace(-0.5, 0.5, _ELLIPSE_SIDES // 2 + 1))
        cap = way * (max(size.real, size.imag) / 2 - radius + radius * half_turn)
        return np.asarray(corner + size / 2 + np.concatenate([cap, -cap]))
    if about.form != "ellipse":
        return np.asarray(np.array([0, size.real, size, 1j * size.imag]) + corner)
    circle = np.exp(2j * np.pi * np.arange(_ELLIPSE_SIDES) / _ELLIPSE_SIDES)
    return np.asarray(corner + (size + circle.real * size.real + 1j * circle.imag * size.imag) / 2)
