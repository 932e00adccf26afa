"""What a level editor says about a thing that it placed."""

import itertools
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_pairs
from mainframe_ecs.components.physics.shapes import SMALLEST, Box, Circle, Polygon, Segment, Shape
from mainframe_ecs.components.schema.resource import PlainData

_ELLIPSE_SIDES = 16


@dataclass
class MapObject(PlainData):
    """An object's class, its typed properties and its outline, in the entity's own space.

    `form` is "rectangle", "ellipse", "point", "polygon", "polyline", "tile" or "text" and, for what has no outline,
    "layer", "map" or "node". `rect` is `(x, y, width, height)`, and `id` is the editor's own.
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
        if min(width, height) < SMALLEST:
            return []
        if self.form != "ellipse":
            return [Box((width, height), offset=centre)]
        return [Circle(width / 2, offset=centre) if width == height else Polygon(as_pairs(corners_of(self)))]


def corners_of(about: MapObject) -> Array:
    """Return the outline as complex points. An ellipse becomes a polygon inside it."""
    if about.points:
        return np.array([complex(*point) for point in about.points])
    corner = complex(*about.rect[:2])
    size = complex(*about.rect[2:])
    if about.form != "ellipse":
        return np.asarray(np.array([0, size.real, size, 1j * size.imag]) + corner)
    circle = np.exp(2j * np.pi * np.arange(_ELLIPSE_SIDES) / _ELLIPSE_SIDES)
    return np.asarray(corner + (size + circle.real * size.real + 1j * circle.imag * size.imag) / 2)
