"""The collision shapes that Tiled's tiles have."""

import cmath
import math
from typing import NamedTuple

from mainframe_ecs.components.levels.map_object import corners_of
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import Array, as_pairs
from mainframe_ecs.components.tiles.tile_data import TilePolygon
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.tiled.outlines import FORMS, isometric, read_outline
from mainframe_ecs.formats.tiled.properties import PropertyReader, class_of

_HARMLESS = frozenset({"id", "name", "visible", "opacity", "x", "y", "width", "height", "rotation", *FORMS})
_HARMLESS_IN_A_GROUP = frozenset({"id", "name", "type", "draworder", "color", "visible", "opacity", "width", "height"})
_AT_ORIGIN = dict.fromkeys(("x", "y", "offsetx", "offsety"), 0)


class TileImage(NamedTuple):
    """Where a tile's image is drawn."""

    pixels: complex  # its own size
    middle: complex  # from the middle of its cell
    size: complex  # as drawn


class CollisionShape(NamedTuple):
    corners: Array  # complex, in the image's own pixels from its top-left corner
    polygon: TilePolygon


class ShapeReader:
    """Reads the shapes of one tile set. Many tiles have the same shapes, which are worked out once."""

    def __init__(self, grid: Node, properties: PropertyReader, reading: Reading) -> None:
        self._grid = grid
        self._properties = properties
        self._reading = reading
        self._known: dict[tuple[str, TileImage], list[CollisionShape]] = {}

    def read(self, group: Node, image: TileImage) -> list[CollisionShape]:
        shapes = self._reading.watch(group, "a tile's collision shapes", _HARMLESS_IN_A_GROUP, _AT_ORIGIN)["objects"]
        if (key := (repr(shapes.value), image)) not in self._known:
            self._known[key] = self._read_all(shapes, image)
        return self._known[key]

    def _read_all(self, shapes: Node, image: TileImage) -> list[CollisionShape]:
        found = []
        for listed in shapes.items():
            shape = self._reading.watch(listed, "a tile's collision shape", _HARMLESS)
            class_name = class_of(shape)
            own = self._properties.read(shape)
            one_way = self._properties.with_defaults(own, class_name, "object").get("one_way") is True
            if shape["point"].value or shape["text"]:
                self._reading.omissions.add("a point or a text among a tile's collision shapes")
                continue
            if own.keys() - {"one_way"} or (class_name and not one_way):
                self._reading.omissions.add("the class and properties of a tile's collision shape")
            if made := self._shape(shape, one_way, image):
                found.append(made)
            else:
                self._reading.omissions.add("a tile's collision shape that has no inside, or crosses itself")
        return found

    def _shape(self, shape: Node, one_way: bool, image: TileImage) -> CollisionShape | None:
        to_image = self._to_image(image)
        outline = read_outline(shape, to_image)
        turn = cmath.exp(1j * math.radians(shape["rotation"].number(0)))
        corners = corners_of(outline) * turn + to_image(complex(shape["x"].number(0), shape["y"].number(0)))
        if outline.form == "polyline" and outline.points[:1] != outline.points[-1:]:
            return None
        shares = as_pairs(corners) / (image.pixels.real, image.pixels.imag) - 0.5
        points = shares * (image.size.real, image.size.imag) + (image.middle.real, image.middle.imag)
        try:
            return CollisionShape(corners, TilePolygon(points.round(9).tolist(), one_way=one_way))
        except ValueError:  # Tiled allows such shapes, and they need not stop the map from loading
            return None

    def _to_image(self, image: TileImage) -> Affine:
        if self._grid["orientation"].value != "isometric":
            return IDENTITY
        width, height = self._grid["width"].integer(low=1), self._grid["height"].integer(low=1)
        return isometric(width, height, 0)._replace(origin=complex(width / 2, image.pixels.imag - height))
