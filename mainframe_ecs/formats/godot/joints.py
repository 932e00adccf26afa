"""Godot's joints. Each lies at its anchor and names its bodies by paths, so they are read once the whole tree is."""

import math
from typing import Any, NamedTuple

from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import as_pairs
from mainframe_ecs.components.physics.bodies import RigidBody
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.physics.joints import PinJoint, SpringJoint, WheelJoint
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.node_paths import NodePaths
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.scene import Scene, component_of, reference_to

_SHARED = ("node_a", "node_b", "disable_collision")
_LIMITS = ("angular_limit_enabled", "angular_limit_lower", "angular_limit_upper")
JOINTS = {  # each with the properties that are read
    "PinJoint2D": (*_SHARED, *_LIMITS, "motor_enabled", "motor_target_velocity"),
    "GrooveJoint2D": (*_SHARED, "length", "initial_offset"),
    "DampedSpringJoint2D": (*_SHARED, "length", "rest_length", "stiffness", "damping"),
}
_MOTOR_TORQUE = 1e7  # for each kilogram; Godot's motors have no limit
_LENGTH = 50  # Godot's default, along the joint's y axis


class _Ends(NamedTuple):
    """From a joint's own space to its body's and to its base's."""

    to_body: Affine = IDENTITY
    to_base: Affine = IDENTITY
    masses: tuple[float, ...] = ()  # of those that are rigid


class Joints:
    def __init__(self, omissions: Omissions, paths: NodePaths) -> None:
        self._omissions = omissions
        self._paths = paths
        self._joints: list[tuple[Blueprint, Scene]] = []
        self._transforms: dict[Scene, Affine] = {}

    def note(self, node: Blueprint, scene: Scene, transform: Affine) -> None:
        """Take any node, once it has its children. `transform` is to its canvas."""
        self._transforms[scene] = transform
        if node.type in JOINTS:
            node.used.update(JOINTS[node.type])
            self._joints.append((node, scene))

    def finish(self) -> None:
        for node, scene in self._joints:
            with node.place.blamed():
                try:
                    scene.components.append(self._joint(node, scene))
                except FormatError:
                    raise
                except ValueError as error:  # Godot allows values that are past our limits
                    self._omissions.add(f"the {node.type} {node.name!r} ({str(error).partition('; ')[0]})")

    def _joint(self, node: Blueprint, scene: Scene) -> object:
        base, body = (self._body_at(scene, node[key].string("")) for key in ("node_a", "node_b"))
        common: dict[str, Any] = {"collide": not node["disable_collision"].flag(True)}
        if base is None or body is None or base is body:
            self._omissions.add("joints that do not name two bodies in the scene, which are disabled")
            common["enabled"] = False
            ends = _Ends()
        else:
            common |= {"body": reference_to(body), "base": reference_to(base)}
            to_body, to_base = (self._transforms[each].inverse() @ self._transforms[scene] for each in (body, base))
            rigid = [component_of(each, RigidBody) for each in (body, base)]
            ends = _Ends(to_body, to_base, tuple(each.mass for each in rigid if each is not None))
        if node.type == "PinJoint2D":
            return _pin(node, ends, common)
        scale = abs(self._transforms[scene].y)
        return _groove(node, ends, scale, common) if node.type == "GrooveJoint2D" else _spring(node, ends, common)

    def _body_at(self, start: Scene, path: str) -> Scene | None:
        found = self._paths.find(start, path) if path else None
        is_body = found is not None and component_of(found, Collider) is not None
        return found if is_body and found and self._transforms[found].determinant else None


def _pin(node: Blueprint, ends: _Ends, common: dict[str, Any]) -> object:
    joint = PinJoint(anchor=as_pairs(ends.to_body(0j)), motor_speed=node["motor_target_velocity"].number(0), **common)
    if node["angular_limit_enabled"].flag():
        joint.limits = sorted(node[f"angular_limit_{end}"].number(0) for end in ("lower", "upper"))
    if node["motor_enabled"].flag():
        joint.motor_torque = min(_MOTOR_TORQUE * max(ends.masses, default=1), fields_of(PinJoint)["motor_torque"].high)
    return joint


def _groove(node: Blueprint, ends: _Ends, scale: float, common: dict[str, Any]) -> object:
    length = node["length"].number(_LENGTH)
    offset = node["initial_offset"].number(_LENGTH / 2)
    limits = sorted((-offset * scale, (length - offset) * scale))
    anchor = ends.to_body(offset * 1j)
    return WheelJoint(anchor=as_pairs(anchor), axis=as_pairs(ends.to_base.y), limits=limits, frequency=0, **common)


def _spring(node: Blueprint, ends: _Ends, common: dict[str, Any]) -> object:
    """Godot gives a force for each pixel of stretch and for each of speed, which the masses make into a frequency."""
    inverse_mass = sum(1 / mass for mass in ends.masses) or 1
    omega = math.sqrt(max(node["stiffness"].number(20), 0) * inverse_mass)
    omega = max(omega, 2 * math.tau * fields_of(SpringJoint)["frequency"].low)
    return SpringJoint(
        anchor=as_pairs(ends.to_body(node["length"].number(_LENGTH) * 1j)),
        base_anchor=as_pairs(ends.to_base(0j)),
        length=node["rest_length"].number(0),
        frequency=omega / math.tau,
        damping=node["damping"].number(1) * inverse_mass / (2 * omega),
        **common,
    )
