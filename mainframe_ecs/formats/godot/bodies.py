"""Godot's bodies. Their shapes are child nodes there, and one `Collider` here."""

import cmath
from typing import Any

from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.physics.bodies import Area, CharacterBody, KinematicBody, RigidBody, StaticBody
from mainframe_ecs.components.physics.collider import ALL_LAYERS, Collider
from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.transforms.transform import Rotation
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.shapes import SHAPES, read_shapes
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.scene import Scene

BODIES = ("StaticBody2D", "AnimatableBody2D", "RigidBody2D", "CharacterBody2D", "Area2D")
_DOWN = 1j
_SAME_ANGLE = 1e-4  # radians
_DEFAULT_DAMPING = {"linear": 0.1, "angular": 1.0}
_DEFAULT_GRAVITY = 980
_CHARACTER = (
    *("motion_mode", "up_direction", "floor_max_angle", "floor_snap_length", "floor_stop_on_slope"),
    *("floor_constant_speed", "floor_block_on_wall", "slide_on_ceiling", "wall_min_slide_angle", "safe_margin"),
    *("platform_on_leave", "velocity"),
)
_RIGID = ("mass", "gravity_scale", "lock_rotation", "can_sleep", "sleeping", "angular_velocity")


def collision_bits(owner: Node, omissions: Omissions) -> dict[str, Any]:
    bits = {name: owner[f"collision_{name}"].integer(1) for name in ("layer", "mask")}
    if max(bits.values()) > ALL_LAYERS:
        omissions.add("collision layers past the 16th")
    return {name: value & ALL_LAYERS for name, value in bits.items()}


def surface(link: Node, project: Project) -> dict[str, Any]:
    section = project.optional_resource(link)
    material = link.holding(None) if section is None else project.properties(section)
    return {"friction": material["friction"].number(1), "bounce": min(material["bounce"].number(0), 1)}


def add_body(node: Blueprint, scene: Scene, project: Project) -> None:
    """Add a body and its collider to `scene`, which has its children already.

    A collider is one-way or disabled as a whole, and one-way along its entity's own axis. So a shape that differs
    from the first in those ways stays on its own node.
    """
    omissions = project.reading.omissions
    body = _body(node, project)
    common = collision_bits(node.values(), omissions) | surface(node["physics_material_override"], project)
    if isinstance(body, Area):
        common["mask"] *= node["monitoring"].flag(True)
        common["layer"] *= node["monitorable"].flag(True)
    parts = [pair for pair in zip(node.children.values(), scene.children, strict=True) if pair[0].type in SHAPES]
    parts.sort(key=lambda pair: pair[0]["disabled"].flag())
    turned = [part for part, _ in parts if _is_turned(part)]
    if not isinstance(body, StaticBody | KinematicBody):  # a collider on its child would be in its way
        omissions.update(f"the direction of the one-way shape {part.name!r}" for part in turned)
        turned = []
    main = next((_behaviour(part) for part, _ in parts if part not in turned), {})
    merged = list[Shape]()
    for part, child in parts:
        with part.place.blamed():
            if part not in turned and _behaviour(part) == main:
                merged += read_shapes(part, part.transform(), project)
            elif not isinstance(body, Area):
                _add_own_collider(part, child, common, project, is_carried=isinstance(body, KinematicBody))
            elif not part["disabled"].flag():
                merged += read_shapes(part, part.transform(), project)
    scene.components += [body, Collider(merged[0] if len(merged) == 1 else merged, **common, **main)]


def _add_own_collider(
    part: Blueprint, scene: Scene, common: dict[str, Any], project: Project, *, is_carried: bool
) -> None:
    """Where the node names a one-way direction, the collider goes on a new child that is turned that way."""
    placed = IDENTITY
    angle = _angle_from_down(_direction(part)) if part["one_way_collision"].flag() else 0
    if abs(angle) > _SAME_ANGLE:
        placed = Affine.of(0j, -angle, 1 + 1j)
        scene.children.append(Scene("One way", [Rotation(angle)]))
        scene = scene.children[-1]
    scene.components.append(Collider(read_shapes(part, placed, project), **common, **_behaviour(part)))
    if is_carried:
        scene.components.append(KinematicBody())


def _direction(part: Blueprint) -> complex:
    """Return the way in which a one-way shape stops things, in its own space."""
    return part["one_way_collision_direction"].point(_DOWN) or _DOWN


def _angle_from_down(direction: complex) -> float:
    return cmath.phase(direction / _DOWN)


def _is_turned(part: Blueprint) -> bool:
    """Return whether a shape is one-way along another axis than its body's."""
    if not part["one_way_collision"].flag():
        return False
    return abs(_angle_from_down(part.transform().turn(_direction(part)))) > _SAME_ANGLE


def _behaviour(part: Blueprint) -> dict[str, Any]:
    flags = {"enabled": not part["disabled"].flag(), "one_way": part["one_way_collision"].flag()}
    return flags | part.given(one_way_margin="one_way_collision_margin")


def _body(node: Blueprint, project: Project) -> object:
    if node.type == "CharacterBody2D":
        masks = node.given("platform_floor_layers", "platform_wall_layers")
        layers = {key: node[key].integer() & ALL_LAYERS for key in masks}
        slides = min(node["max_slides"].integer(4, 1), int(fields_of(CharacterBody)["max_slides"].high))
        return CharacterBody(**node.given(*_CHARACTER), **layers, max_slides=slides)
    if node.type == "RigidBody2D":
        return _rigid_body(node, project)
    if node.type == "Area2D":
        node.used.add("priority")  # it only orders overrides of gravity and damping, which are warned of
        return Area(detects_areas=True)
    return KinematicBody() if node.type == "AnimatableBody2D" else StaticBody()


def _rigid_body(node: Blueprint, project: Project) -> object:
    settings = node.given(*_RIGID, velocity="linear_velocity", report_contacts="contact_monitor")
    settings["bullet"] = node["continuous_cd"].integer(0) > 0
    for kind, default in _DEFAULT_DAMPING.items():
        replaces = node[f"{kind}_damp_mode"].flag()
        shared = 0 if replaces else project.settings.get(f"2d/default_{kind}_damp", default)
        settings[f"{kind}_damping"] = max(node[f"{kind}_damp"].number(0) + shared, 0)
    is_kinematic = node["freeze_mode"].flag()
    if node["freeze"].flag():
        return KinematicBody() if is_kinematic else StaticBody()
    if (gravity := project.settings.get("2d/default_gravity", _DEFAULT_GRAVITY)) != _DEFAULT_GRAVITY:
        project.reading.omissions[f"the project's gravity of {gravity:g}, which is world.physics.gravity here"] = 1
    return RigidBody(**settings)
