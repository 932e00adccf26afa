"""What each kind of joint is in Box2D. Settings and results are in pixels, and Box2D's own numbers in metres."""

import cmath
import math
from typing import Any, ClassVar, NamedTuple

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.physics.joints import (
    UNLIMITED,
    DistanceJoint,
    MouseJoint,
    PinJoint,
    SliderJoint,
    SpringJoint,
    WeldJoint,
    WheelJoint,
)
from mainframe_ecs.systems.physics.box2d import b2, pair, point

Settings = dict[str, Any]  # a joint's fields by name, with each pair of numbers as a complex one

_NO_LIMITS = complex(-UNLIMITED, UNLIMITED)
_SOFTEST_SPRING = 1e-4  # hertz: a swing takes hours
_LONGEST_TRAVEL = 1e3  # metres, of a wheel that has one limit
_SOFTEST_MOUSE = 1e-6  # Box2D asserts that a mouse joint's mass * omega**2 * dt is over float32's epsilon


class End(NamedTuple):
    """One of the two things that a joint holds."""

    entity: int
    body: Any  # Box2D's
    stretch: Affine  # from the entity's own space to that body's, in metres


class Constraint:
    """One joint. A change to a field in `built_from` makes a new one, and to one in `tuned_by` only tunes it."""

    built_from: ClassVar[tuple[str, ...]] = ()
    tuned_by: ClassVar[tuple[str, ...]] = ()
    result: ClassVar[str] = ""  # the field that `measure` is for

    def __init__(self, world: Any, body: End, base: End, settings: Settings, pixels_per_metre: float) -> None:
        self.body = body
        self.base = base
        self.settings = settings
        self.moving = body.body if body.body.type == b2.b2_dynamicBody else base.body
        self._world = world
        self._scale = pixels_per_metre
        self._parts: list[Any] = []
        self._build()
        self.tune()

    def _build(self) -> None:
        raise NotImplementedError

    def tune(self) -> None:
        """Take the fields in `tuned_by` from `settings`."""
        raise NotImplementedError

    def measure(self) -> float:
        return 0.0

    def load(self, dt: float) -> tuple[float, float]:
        """Return the force and the torque that it bore in the last step."""
        force = 0j
        for part in self._parts:
            reaction = part.GetReactionForce(1 / dt)
            force += complex(reaction.x, reaction.y)
        # Until Box2D has solved a joint, its directions are whatever was in memory.
        size = abs(force) if cmath.isfinite(force) else 0.0
        return size * self._scale, abs(self._parts[0].GetReactionTorque(1 / dt)) * self._scale**2

    def anchor(self) -> complex:
        """Return where the body's anchor is in the world."""
        return point(self._parts[0].anchorB) * self._scale

    def wake(self) -> None:
        self.body.body.awake = True
        self.base.body.awake = True

    def destroy(self) -> None:
        for part in self._parts:
            self._world.DestroyJoint(part)
        if not self.settings["collide"]:  # or two that lie against each other would not meet until one had moved off
            for fixture in self.body.body.fixtures:
                fixture.Refilter()

    def _add(self, definition: Any, on_base: complex | None = None) -> Any:
        """Make a Box2D joint from the body's anchor to a point of the base's body, by default where that anchor was."""
        if on_base is None:
            on_base = self.base.stretch(self.settings["_rest_point"])
        definition.localAnchorA = pair(on_base)
        definition.localAnchorB = pair(self.body.stretch(self.settings["anchor"]))
        return self._create(definition)

    def _create(self, definition: Any) -> Any:
        definition.bodyA = self.base.body
        definition.bodyB = self.body.body
        definition.collideConnected = self.settings["collide"]
        self._parts.append(self._world.CreateJoint(definition))
        return self._parts[-1]

    def _reference_angle(self, turned: float = 0.0) -> float:
        """Box2D's angles count whole turns, and a new body's start again. The joint was last `turned` from rest."""
        rest: float = self.settings["_rest_angle"]
        laps: int = round((self.body.body.angle - self.base.body.angle - rest - turned) / math.tau)
        return rest + laps * math.tau

    def _axis(self) -> complex:
        """Return the direction of `axis` in the base's body."""
        return cmath.exp(1j * cmath.phase(self.base.stretch(self.settings["axis"])))

    def _tune_limits(self, unit: float) -> None:
        limits = self.settings["limits"]
        self._parts[0].limitEnabled = limits != _NO_LIMITS
        self._parts[0].SetLimits(*pair(limits / unit))

    def _tune_turning_motor(self) -> None:
        joint = self._parts[0]
        joint.motorEnabled = self.settings["motor_torque"] > 0
        joint.motorSpeed = self.settings["motor_speed"]
        joint.maxMotorTorque = self.settings["motor_torque"] / self._scale**2


class Pin(Constraint):
    tuned_by = ("limits", "motor_speed", "motor_torque")
    result = "angle"

    def _build(self) -> None:
        self._add(b2.b2RevoluteJointDef(referenceAngle=self._reference_angle(self.settings["angle"])))

    def tune(self) -> None:
        self._tune_limits(1)
        self._tune_turning_motor()

    def measure(self) -> float:
        return float(self._parts[0].angle)


class Distance(Constraint):
    built_from = ("base_anchor", "slack")
    tuned_by = ("length",)

    def _build(self) -> None:
        definition = b2.b2RopeJointDef() if self.settings["slack"] else b2.b2DistanceJointDef()
        self._add(definition, self.base.stretch(self.settings["base_anchor"]))

    def tune(self) -> None:
        length = self.settings["length"] / self._scale
        if self.settings["slack"]:
            self._parts[0].SetMaxLength(length)
        else:
            self._parts[0].length = length


class Spring(Constraint):
    """Box2D's spring has no limit, so a rope runs beside it."""

    built_from = ("base_anchor",)
    tuned_by = ("length", "max_length", "frequency", "damping")

    def _build(self) -> None:
        for definition in (b2.b2DistanceJointDef(), b2.b2RopeJointDef()):
            self._add(definition, self.base.stretch(self.settings["base_anchor"]))

    def tune(self) -> None:
        spring, rope = self._parts
        spring.length = self.settings["length"] / self._scale
        spring.frequency = self.settings["frequency"]
        spring.dampingRatio = self.settings["damping"]
        rope.SetMaxLength(self.settings["max_length"] / self._scale)


class Slider(Constraint):
    built_from = ("axis",)
    tuned_by = ("limits", "motor_speed", "motor_force")
    result = "travel"

    def _build(self) -> None:
        self._add(b2.b2PrismaticJointDef(localAxisA=pair(self._axis()), referenceAngle=self._reference_angle()))

    def tune(self) -> None:
        self._tune_limits(self._scale)
        joint = self._parts[0]
        joint.motorEnabled = self.settings["motor_force"] > 0
        joint.motorSpeed = self.settings["motor_speed"] / self._scale
        joint.maxMotorForce = self.settings["motor_force"] / self._scale

    def measure(self) -> float:
        return float(self._parts[0].translation) * self._scale


class Weld(Constraint):
    tuned_by = ("frequency", "damping")

    def _build(self) -> None:
        self._add(b2.b2WeldJointDef(referenceAngle=self._reference_angle()))

    def tune(self) -> None:
        self._parts[0].SetFrequency(self.settings["frequency"])
        self._parts[0].SetDampingRatio(self.settings["damping"])


class Wheel(Constraint):
    """Box2D's wheel has no limits. A rope from the middle of its travel, and half as long, stops it at both ends."""

    built_from = ("axis", "limits")
    tuned_by = ("frequency", "damping", "motor_speed", "motor_torque")
    result = "travel"

    def _build(self) -> None:
        self._add(b2.b2WheelJointDef(localAxisA=pair(self._axis())))
        if self.settings["limits"] != _NO_LIMITS:
            low, high = pair(self.settings["limits"] / self._scale)
            # A rope that reached to an unlimited end would be too long for float32 to tell where the other is.
            low = max(low, min(high, 0) - _LONGEST_TRAVEL)
            high = min(high, max(low, 0) + _LONGEST_TRAVEL)
            middle = self.base.stretch(self.settings["_rest_point"]) + self._axis() * (low + high) / 2
            self._add(b2.b2RopeJointDef(), middle).SetMaxLength((high - low) / 2)

    def tune(self) -> None:
        # With no spring at all, Box2D's wheel computes with memory that it never set, and now and then gives NaN.
        frequency = self.settings["frequency"]
        self._parts[0].springFrequencyHz = max(frequency, _SOFTEST_SPRING)
        self._parts[0].springDampingRatio = self.settings["damping"] if frequency else 0
        self._tune_turning_motor()

    def measure(self) -> float:
        return float(self._parts[0].translation) * self._scale


class Mouse(Constraint):
    tuned_by = ("target", "frequency", "damping", "max_acceleration")

    def _build(self) -> None:
        # Box2D takes hold of the body at the first target.
        held = self.body.body.GetWorldPoint(pair(self.body.stretch(self.settings["anchor"])))
        self._create(b2.b2MouseJointDef(target=held))

    def tune(self) -> None:
        self._parts[0].dampingRatio = self.settings["damping"]
        self._parts[0].maxForce = self.settings["max_acceleration"] * self.body.body.mass / self._scale

    def aim(self, dt: float) -> None:
        """Call it before each step, since the base may have moved."""
        joint = self._parts[0]
        least = math.sqrt(_SOFTEST_MOUSE / (self.body.body.mass * dt)) / math.tau
        joint.frequency = max(self.settings["frequency"], least)
        target = self.base.body.GetWorldPoint(pair(self.base.stretch(self.settings["target"])))
        if point(target) != point(joint.target):
            joint.target = target


CONSTRAINTS: dict[Any, type[Constraint]] = {
    PinJoint: Pin,
    DistanceJoint: Distance,
    SpringJoint: Spring,
    SliderJoint: Slider,
    WeldJoint: Weld,
    WheelJoint: Wheel,
    MouseJoint: Mouse,
}
