"""The outlines of Godot's `CollisionShape2D` and `CollisionPolygon2D`."""

import cmath
import math
from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.physics.shapes import Box, Capsule, Circle, Polygon, Segment, Shape
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.polygons import simple_parts

_COMMON = ("disabled", "one_way_collision", "one_way_collision_margin", "one_way_collision_direction")
# Each type of node, with the properties that its body reads.
SHAPES = {"CollisionShape2D": (*_COMMON, "shape"), "CollisionPolygon2D": (*_COMMON, "polygon", "build_mode")}
_BOUNDARY = 1e5  # pixels: the box that stands for a WorldBoundaryShape2D


def read_shapes(node: Blueprint, placed: Affine, project: Project) -> list[Shape]:
    """Return a shape node's outline, moved by `placed`."""
    omissions = project.reading.omissions
    if node.type == "CollisionPolygon2D":
        kind = "edges" if node["build_mode"].flag() else "ConvexPolygonShape2D"
        props = node["polygon"]
    elif (section := project.optional_resource(node["shape"])) is not None:
        kind = section.type
        props = project.properties(section, "custom_solver_bias")
        props = props["points"] | props["segments"] if "Polygon" in kind else props
    else:
        return []
    try:
        if (shapes := _built(kind, props, placed)) is not None:
            return shapes
        props.entries()  # the one warning stands for its properties too
        omissions.add(kind)
    except FormatError:
        raise
    except ValueError:
        omissions.add(f"the collision shape {node.name!r}, which has no inside or crosses itself")
    return []


def _built(kind: str, props: Node, placed: Affine) -> list[Shape] | None:
    """Return None for a kind of shape that we lack."""
    angle, scale = placed.angle_and_scale()
    at: dict[str, Any] = {"offset": (placed.origin.real, placed.origin.imag), "rotation": angle}
    across = abs(scale.real)
    down = abs(scale.imag)
    match kind:
        case "RectangleShape2D":
            size = props["size"].point(20 + 20j)
            return [Box((size.real * across, size.imag * down), **at)]
        case "CircleShape2D":
            return [Circle(props["radius"].number(10) * math.sqrt(across * down), **at)]
        case "CapsuleShape2D":
            radius = props["radius"].number(10) * across
            return [Capsule(radius, max(props["height"].number(30) * down, 2 * radius), **at)]
        case "SegmentShape2D":
            return _segments(placed(np.array([props["a"].point(0j), props["b"].point(10j)])))
        case "ConvexPolygonShape2D":
            corners = as_pairs(placed(points_of(props)))
            return [Polygon(each) for each in simple_parts(corners) or [corners]]
        case "ConcavePolygonShape2D":
            return _segments(placed(points_of(props)))
        case "edges":
            return _segments(np.roll(placed(points_of(props)).repeat(2), -1))
        case "WorldBoundaryShape2D":
            normal = cmath.exp(1j * cmath.phase(props["normal"].point(-1j)))
            corners = np.array([1j, -1j, -1j - 1, 1j - 1]) * _BOUNDARY + props["distance"].number(0)
            return [Polygon(as_pairs(placed(corners * normal)))]
    return None


def points_of(node: Node) -> Array:
    with node.blamed():
        return as_complex(np.reshape(node.numbers(None, ()), (-1, 2)))


def _segments(ends: Array) -> list[Shape]:
    return [Segment(tuple(a), tuple(b)) for a, b in as_pairs(ends).reshape(-1, 2, 2).tolist() if a != b]
