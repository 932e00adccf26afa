"""Joints, which hold a rigid body to another body or to the world. Units are pixels, seconds, radians and kilograms."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.physics.bodies import MAX_FORCE
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Id, Vec2, field
from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import global_transform

WORLD = 0  # as a base
UNLIMITED = 1e7  # as a length or an angle; and the greatest that Box2D's float32 leaves room for
_FASTEST_MOTOR = 1e6
_FORCE = "kilogram pixels a second, each second"
_TORQUE = "kilogram square pixels a second, each second"


def _point() -> Any:
    return field(low=-UNLIMITED, high=UNLIMITED, unit="pixels")


def _length(default: float = 0.0) -> Any:
    return field(default, low=0, high=UNLIMITED, unit="pixels")


def _frequency(default: float, low: float = 0) -> Any:
    return field(default, low=low, high=1e3, unit="hertz")


def _damping(default: float) -> Any:
    return field(default, low=0, high=1e3, description="0 never settles, and 1 settles without overshooting")


def _motor_speed(unit: str) -> Any:
    return field(0.0, low=-_FASTEST_MOTOR, high=_FASTEST_MOTOR, unit=unit)


def _strength(default: float, unit: str) -> Any:
    return field(default, low=0, high=MAX_FORCE, unit=unit)


def _ordered(value: Any, label: str) -> Any:
    if (np.diff(checks.points(value, label)) < 0).any():
        raise ValueError(f"{label} is {checks.show(value)}; give the lower limit first")
    return value


def _limits(unit: str) -> Any:
    return field((-UNLIMITED, UNLIMITED), low=-UNLIMITED, high=UNLIMITED, unit=unit).hooked(convert=_ordered)


def _nonzero(value: Any, label: str) -> Any:
    if not checks.points(value, label).any(axis=-1).all():
        raise ValueError(f"{label} is zero; give a direction, such as (1, 0)")
    return value


def _axis(default: tuple[float, float]) -> Any:
    return field(default, low=-UNLIMITED, high=UNLIMITED).hooked(convert=_nonzero)


class Joint(Record):
    """What all joints have. `body` and `base` are joined as they lie in the first tick in which it is enabled."""

    __slots__ = ()
    _positional = 2
    _cross_checked = ("body", "base")

    body: Id = field(description="What is held; 0 is the joint's own entity")
    base: Id = field(description="What it is held to; 0 is the world")
    anchor: Vec2 = _point()  # in the body's own space
    collide: bool = False  # whether the two still collide with each other
    enabled: bool = True
    break_force: float = _strength(MAX_FORCE, _FORCE)
    break_torque: float = _strength(MAX_FORCE, _TORQUE)

    force: float = field(unit=_FORCE, description="What it bore in the last tick")
    torque: float = field(unit=_TORQUE, description="What it bore in the last tick")

    # How the two lay when they were joined.
    _is_joined: bool
    _joined_body: Id
    _joined_base: Id  # for the world, the body again; so 0 always means that it was left out of a scene
    _joined_anchor: Vec2
    _rest_point: Vec2  # where the anchor was, in the base's space
    _rest_angle: float  # of the body, from the base's

    def _validate(self) -> None:
        if np.any((self.body == self.base) & (self.base != 0)):
            raise ValueError(
                f"{type(self).__name__} has {checks.show(self.base)} as both its body and its base; "
                "give two entities, or no base to join the body to the world"
            )


class PinJoint(Joint, Component):
    """The body turns about its `anchor`, as on a hinge. `angle` says how far it has since they were joined.

    With a `motor_torque`, a motor turns it at `motor_speed`. At a speed of 0 that is friction.
    """

    limits: Vec2 = _limits("radians")
    motor_speed: float = _motor_speed("radians a second")
    motor_torque: float = _strength(0.0, _TORQUE)

    angle: float = field(unit="radians")


class DistanceJoint(Joint, Component):
    """A rod from the body's `anchor` to the base's `base_anchor` or, with `slack`, a rope.

    A `length` of 0 is replaced by the distance at which they are joined.
    """

    base_anchor: Vec2 = _point()
    length: float = _length()
    slack: bool = False


class SpringJoint(Joint, Component):
    """A spring from the body's `anchor` to the base's `base_anchor`, which stretches no further than `max_length`.

    It rests at `length`; 0 is replaced by the distance at which they are joined. It swings `frequency` times a second,
    whatever the masses.
    """

    base_anchor: Vec2 = _point()
    length: float = _length()
    max_length: float = _length(UNLIMITED)
    frequency: float = _frequency(2.0, low=1e-3)
    damping: float = _damping(0.2)


class SliderJoint(Joint, Component):
    """The body slides along `axis`, which is in the base's space, and does not turn. `travel` says how far it has.

    With a `motor_force`, a motor moves it at `motor_speed`. At a speed of 0 that is friction.
    """

    axis: Vec2 = _axis((1, 0))
    limits: Vec2 = _limits("pixels")
    motor_speed: float = _motor_speed("pixels a second")
    motor_force: float = _strength(0.0, _FORCE)

    travel: float = field(unit="pixels")


class WeldJoint(Joint, Component):
    """The two move as one. With a `frequency`, the body bends at its `anchor` and springs back."""

    frequency: float = _frequency(0.0)
    damping: float = _damping(0.7)


class WheelJoint(Joint, Component):
    """The body turns about its `anchor`, which rides on a spring along `axis`, in the base's space.

    At a `frequency` of 0 there is no spring, and it slides as in a groove. `limits` bound its `travel`. With a
    `motor_torque`, a motor turns it at `motor_speed`. At a speed of 0 that is a brake.
    """

    axis: Vec2 = _axis((0, 1))
    limits: Vec2 = _limits("pixels")
    frequency: float = _frequency(4.0)
    damping: float = _damping(0.7)
    motor_speed: float = _motor_speed("radians a second")
    motor_torque: float = _strength(0.0, _TORQUE)

    travel: float = field(unit="pixels")


class MouseJoint(Joint, Component):
    """Pulls the body's `anchor` to `target`, which is in the base's space, or with no base in the world.

    It pulls no harder than gives the body `max_acceleration`, so that walls still stop it, and does not pull the base.
    """

    target: Vec2 = _point()
    frequency: float = _frequency(5.0, low=1e-3)
    damping: float = _damping(0.7)
    max_acceleration: float = field(3e4, low=0, high=1e9, unit="pixels a second, each second")


class JointBroke(Event):
    """The joint on `entity` bore more than its `break_force` or `break_torque`, and is now disabled."""

    entity: Id
    body: Id
    base: Id
    point: Vec2  # where the body's anchor was
    force: float
    torque: float


JOINT_KINDS = (PinJoint, DistanceJoint, SpringJoint, SliderJoint, WeldJoint, WheelJoint, MouseJoint)


def space_of(store: Store, entity: int) -> Affine:
    return IDENTITY if entity == WORLD else global_transform(store, entity)


def holder_of(store: Store, kind: type, body: int, base: int) -> int:
    """Return what a living body is held to. With no base that is its parent's space, so a prefab works anywhere."""
    if base or kind is MouseJoint:
        return base
    parent = store.tree.parent.item(body & INDEX)
    return int(store.ids.live.item(parent)) if parent else WORLD
