"""The outlines of Tiled's objects, on a map or on a tile."""

from dataclasses import replace

from mainframe_ecs.components.levels.map_object import MapObject, corners_of
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import as_pairs
from mainframe_ecs.formats.document import Node

FORMS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")


def isometric(width: float, height: float, top_corner: float) -> Affine:
    """Return the transform to the screen from an isometric grid, whose objects are measured in tile heights."""
    across = width / height / 2
    return Affine(complex(across, 0.5), complex(-across, 0.5), complex(top_corner))


def read_outline(node: Node, to_screen: Affine) -> MapObject:
    form = next((each for each in FORMS if node[each].value not in (None, False)), "rectangle")
    outline = MapObject(form=form, rect=(0.0, 0.0, abs(node["width"].number(0)), abs(node["height"].number(0))))
    if form in ("polygon", "polyline"):
        outline.points = tuple((each["x"].number(), each["y"].number()) for each in node[form].items())
    has_area = form in ("rectangle", "ellipse", "capsule") and all(outline.rect[2:])
    if not outline.points and (to_screen[:2] == IDENTITY[:2] or not has_area):
        return outline
    corners = as_pairs(to_screen.turn(corners_of(outline)))
    low, high = corners.min(axis=0), corners.max(axis=0)
    x, y = low.tolist()
    width, height = (high - low).tolist()
    points = tuple(map(tuple, corners.tolist()))
    return replace(
        outline, form="polyline" if form == "polyline" else "polygon", rect=(x, y, width, height), points=points
    )
