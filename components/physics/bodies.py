"""The kinds of body. An entity is at most one of them. Units are pixels, seconds, radians and kilograms."""

import math
from enum import IntEnum
from typing import Any

from mainframe_ecs.components.math.arrays import Array, as_complex, cross
from mainframe_ecs.components.physics.collider import ALL_LAYERS, Collider, Layers, layers
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Id, Int32, Vec2, field
from mainframe_ecs.components.schema.loose_types import Numbers, Points
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.members import selection_of
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.transforms.transform import Rotation

# Box2D works in float32, and stops the process's step with an assertion when it overflows.
MAX_SPEED = 1e9
MAX_FORCE = 1e15


def _speed(unit: str) -> Any:
    return field(low=-MAX_SPEED, high=MAX_SPEED, unit=unit)


class StaticBody(Component):
    """Says outright what a lone `Collider` means. Setting its position teleports it."""

    requires = (Collider,)


class KinematicBody(Component):
    """Moves by its velocity, or as its position is set. It pushes and carries others; nothing stops it."""

    requires = (Collider, Rotation)
    _positional = 0

    velocity: Vec2 = _speed("pixels a second")
    angular_velocity: float = _speed("radians a second")

    _placed: bool  # whether `_origin` is known
    _origin: Vec2  # where it was after the last tick
    _travel: Vec2  # how far it went in that tick
    _axis: Vec2  # its x axis after that tick, or zero if that is not known


class RigidBody(Component):
    """Moved by Box2D. Set its position or velocity at any time. With `report_contacts` it emits contact events."""

    requires = (Collider, Rotation)
    _positional = 0

    velocity: Vec2 = _speed("pixels a second")
    angular_velocity: float = _speed("radians a second")
    mass: float = field(1.0, low=1e-6, high=1e9)
    gravity_scale: float = field(1.0, low=-1e6, high=1e6)
    linear_damping: float = field(0.0, low=0, high=1e6, unit="per second")
    angular_damping: float = field(0.0, low=0, high=1e6, unit="per second")
    lock_rotation: bool = False
    bullet: bool = False
    can_sleep: bool = True
    sleeping: bool = False
    report_contacts: bool = False

    _force: Vec2 = field(low=-MAX_FORCE, high=MAX_FORCE)
    _torque: float = field(low=-MAX_FORCE, high=MAX_FORCE)
    _torque_impulse: float = field(low=-MAX_FORCE, high=MAX_FORCE)

    def apply_force(self, force: Points, *, at: Points = None) -> None:
        """Push during the next tick. `at` is an offset from the centre of mass, along the world's axes."""
        bodies = selection_of(self)
        force = _vectors(bodies, force, "force")
        _accumulate(bodies, _force=force, _torque=_leverage(bodies, at, force))

    def apply_impulse(self, impulse: Points, *, at: Points = None) -> None:
        """Change the velocity now, by `impulse / mass`."""
        bodies = selection_of(self)
        impulse = _vectors(bodies, impulse, "impulse")
        change = impulse / bodies.get("mass")[:, None]
        _accumulate(bodies, velocity=change, _torque_impulse=_leverage(bodies, at, impulse))

    def apply_torque(self, torque: Numbers) -> None:
        _accumulate(selection_of(self), _torque=checks.numbers(torque, "torque"))

    def apply_torque_impulse(self, impulse: Numbers) -> None:
        _accumulate(selection_of(self), _torque_impulse=checks.numbers(impulse, "impulse"))


class MotionMode(IntEnum):
    GROUNDED = 0
    FLOATING = 1


class PlatformOnLeave(IntEnum):
    ADD_VELOCITY = 0
    ADD_UPWARD_VELOCITY = 1
    DO_NOTHING = 2


def _direction(value: Any, label: str) -> Any:
    if not checks.points(value, label).any(axis=-1).all():
        raise ValueError(f"{label} is zero; give a direction, such as (0, -1)")
    return value


class CharacterBody(Component):
    """Each tick it moves by `velocity` and slides along what it meets. It gets no gravity unless you add it.

    The fields from `on_floor` on are results of the last move.
    """

    requires = (Collider,)
    _positional = 0

    velocity: Vec2 = _speed("pixels a second")
    motion_mode: MotionMode = MotionMode.GROUNDED
    up_direction: Vec2 = field((0, -1)).hooked(convert=_direction)
    floor_max_angle: float = field(math.pi / 4, low=0, high=math.pi, unit="radians")
    floor_snap_length: float = field(1.0, low=0, high=1e4, unit="pixels")
    floor_stop_on_slope: bool = True
    floor_constant_speed: bool = False
    floor_block_on_wall: bool = True
    slide_on_ceiling: bool = True
    wall_min_slide_angle: float = field(math.radians(15), low=0, high=math.pi, unit="radians")
    max_slides: Int32 = field(4, low=1, high=64)
    safe_margin: float = field(0.08, low=0.001, high=256, unit="pixels")
    platform_floor_layers: Layers = layers(ALL_LAYERS)
    platform_wall_layers: Layers = layers(0)
    platform_on_leave: PlatformOnLeave = PlatformOnLeave.ADD_VELOCITY

    on_floor: bool
    on_wall: bool
    on_ceiling: bool
    floor_normal: Vec2
    wall_normal: Vec2
    real_velocity: Vec2
    platform_velocity: Vec2

    _dropping: bool
    _settled: Vec2 = (1e300, 0)  # where the last move ended; anywhere else means it was teleported
    _local: Vec2 = (1e300, 0)  # its `Position` then, which tells its own moves from its parents'
    _platform: Id
    _anchor: Vec2  # `_settled` in the platform's own space

    def drop_through(self) -> None:
        """Fall through the one-way floor underfoot. Lower ones still catch it."""
        selection_of(self).put("_dropping", True)


class Area(Component):
    """Stops nothing, and reports what is in its mask as it enters and leaves: bodies, tiles and, if asked, areas."""

    requires = (Collider,)
    _positional = 0

    detects_areas: bool = False


BODY_KINDS = (StaticBody, KinematicBody, RigidBody, CharacterBody, Area)
for _kind in BODY_KINDS:
    _kind._excludes = BODY_KINDS


def _vectors(bodies: Selection, value: Any, name: str) -> Array:
    vectors = checks.points(value, name)
    if vectors.shape[:-1] not in ((), (len(bodies),)):
        raise ValueError(f"{name} has shape {vectors.shape} for {len(bodies)} bodies; give one, or one each")
    return vectors


def _leverage(bodies: Selection, at: Any, push: Array) -> Any:
    return 0.0 if at is None else cross(as_complex(_vectors(bodies, at, "at")), as_complex(push))


def _accumulate(bodies: Selection, **amounts: Any) -> None:
    fields = fields_of(RigidBody)
    totals = {name: fields[name].checked(bodies.get(name) + amount) for name, amount in amounts.items()}
    for name, total in totals.items():
        bodies.put(name, total)
