"""Godot's bodies. Their shapes are child nodes there, and one `Collider` here."""

import cmath
import math
from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.physics.bodies import Area, CharacterBody, KinematicBody, RigidBody, StaticBody
from mainframe_ecs.components.physics.collider import ALL_LAYERS, Collider
from mainframe_ecs.components.physics.shapes import Box, Capsule, Circle, Polygon, Segment, Shape
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.scene import Scene

BODIES = ("StaticBody2D", "AnimatableBody2D", "RigidBody2D", "CharacterBody2D", "Area2D")
SHAPES = ("CollisionShape2D", "CollisionPolygon2D")
_BOUNDARY = 1e5  # pixels: the box that stands for a WorldBoundaryShape2D
_DEFAULT_DAMPING = {"linear": 0.1, "angular": 1.0}
_CHARACTER = (
    *("motion_mode", "up_direction", "floor_max_angle", "floor_snap_length", "floor_stop_on_slope"),
    *("floor_constant_speed", "floor_block_on_wall", "slide_on_ceiling", "wall_min_slide_angle", "safe_margin"),
    *("platform_on_leave", "velocity"),
)


def same_named(node: Blueprint, *names: str, **renamed: str) -> dict[str, Any]:
    """Those of some properties that a node sets, by our names for them."""
    keys = dict(zip(names, names, strict=True)) | renamed
    return {name: node[key].value for name, key in keys.items() if node[key]}


def collision_bits(owner: Node, omissions: Omissions) -> dict[str, Any]:
    bits = {name: owner[f"collision_{name}"].integer(1) for name in ("layer", "mask")}
    omissions.update(["collision layers past the 16th"] * (max(bits.values()) > ALL_LAYERS))
    return {name: value & ALL_LAYERS for name, value in bits.items()}


def surface(link: Node, project: Project) -> dict[str, Any]:
    material = project.resource(link).props if project.has_text(link) else link.holding(None)
    return {"friction": material["friction"].number(1), "bounce": min(material["bounce"].number(0), 1)}


def add_body(node: Blueprint, scene: Scene, project: Project) -> None:
    """`scene` has its children already. Shapes that differ from the first in being one-way or off stay on those."""
    omissions = project.reading.omissions
    merged = list[Shape]()
    common = collision_bits(node.values(), omissions) | surface(node["physics_material_override"], project)
    for flag, bits in (("monitoring", "mask"), ("monitorable", "layer")) if node.type == "Area2D" else ():
        common[bits] *= node[flag].flag(True)
    parts = [
        (each, child) for each, child in zip(node.children.values(), scene.children, strict=True) if each.type in SHAPES
    ]
    parts.sort(key=lambda part: part[0]["disabled"].flag())
    main = _behaviour(parts[0][0]) if parts else {}
    for part, child in parts:
        with part.place.blamed():
            if _behaviour(part) == main:
                merged += _shapes(part, part.transform(), project)
            elif node.type != "Area2D":
                own = _shapes(part, Affine.of(0j, 0, 1 + 1j), project)
                child.components.append(Collider(own, **common, **_behaviour(part)))
            elif not part["disabled"].flag():
                merged += _shapes(part, part.transform(), project)
    scene.components += [_body(node), Collider(merged[0] if len(merged) == 1 else merged, **common, **main)]


def _behaviour(part: Blueprint) -> dict[str, Any]:
    return {"enabled": not part["disabled"].flag(), "one_way": part["one_way_collision"].flag()} | same_named(
        part, one_way_margin="one_way_collision_margin"
    )


def _body(node: Blueprint) -> object:
    if node.type == "CharacterBody2D":
        layers = {
            name: node[name].integer() & ALL_LAYERS
            for name in same_named(node, "platform_floor_layers", "platform_wall_layers")
        }
        slides = min(node["max_slides"].integer(4, 1), int(CharacterBody._fields["max_slides"].high))
        return CharacterBody(**same_named(node, *_CHARACTER), **layers, max_slides=slides)
    if node.type == "RigidBody2D" and not node["freeze"].flag():
        settings = same_named(
            node, "mass", "gravity_scale", "lock_rotation", "can_sleep", "sleeping", "angular_velocity"
        )
        settings |= same_named(node, velocity="linear_velocity", report_contacts="contact_monitor")
        for kind, default in _DEFAULT_DAMPING.items():
            settings[f"{kind}_damping"] = max(
                node[f"{kind}_damp"].number(0) + default * (not node[f"{kind}_damp_mode"].flag()), 0
            )
        return RigidBody(**settings, bullet=node["continuous_cd"].integer(0) > 0)
    if node.type == "Area2D":
        return Area(detects_areas=True)
    return KinematicBody() if node.type == "AnimatableBody2D" or node["freeze_mode"].flag() else StaticBody()


def _shapes(part: Blueprint, placed: Affine, project: Project) -> list[Shape]:
    if part.type == "CollisionPolygon2D":
        kind = "edges" if part["build_mode"].flag() else "ConvexPolygonShape2D"
        props = part["polygon"]
    elif project.has_text(part["shape"]):
        section = project.resource(part["shape"])
        kind = section.type
        props = section.props
        props = props["points"] | props["segments"] if "Polygon" in kind else props
    else:
        return []
    try:
        if (shapes := _built(kind, props, placed)) is not None:
            return shapes
        project.reading.omissions.add(kind)
    except ValueError as error:
        if type(error) is not ValueError:
            raise
        project.reading.omissions.add("a collision shape that has no inside, or crosses itself")
    return []


def _built(kind: str, props: Node, placed: Affine) -> list[Shape] | None:
    """None for a kind of shape that we lack."""
    angle, scale = placed.angle_and_scale()
    at: dict[str, Any] = {"offset": (placed.origin.real, placed.origin.imag), "rotation": angle}
    across, down = abs(scale.real), abs(scale.imag)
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
            return [Polygon(as_pairs(placed(points_of(props))))]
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
