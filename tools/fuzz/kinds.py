"""A game's own classes, with a field of every type, and the engine's classes that the calls choose among."""

import enum
from dataclasses import dataclass
from typing import Annotated

import numpy as np

import mainframe_ecs as mf


class Mood(enum.IntEnum):
    CALM = 0
    CROSS = 1


@dataclass
class Purse:
    coins: int = 0
    weight: float = 0.0


class Dial:
    """Reading its angle calls `on_read`, once."""

    def __init__(self):
        self.value = 0.0
        self.on_read = None

    def __reduce__(self):
        return Dial, ()

    @property
    def angle(self):
        on_read, self.on_read = self.on_read, None
        if on_read:
            on_read()
        return self.value

    @angle.setter
    def angle(self, value):
        self.value = value


@dataclass
class Panel:
    dial: Dial
    speed: float = 0.0


class Enemy(mf.Component):
    requires = (mf.Position,)
    health: int = 10
    speed: float = 1
    prey: mf.Entity
    heading: mf.Vec2


class Assorted(mf.Component):
    flag: bool
    tiny: np.int8
    small: np.uint16
    large: np.uint64
    half: np.float16
    single: np.float32
    tint: mf.Color
    trail: Annotated[np.int16, 3]
    mood: Mood
    title: str
    purse: Purse | None = None
    _hidden: int


class Tag(mf.Component):
    pass


class Struck(mf.Event):
    entity: mf.Entity
    damage: np.float32
    heading: mf.Vec2
    title: str


class HandlerError(Exception):
    """What a handler raises on purpose."""


BODIES = (mf.CharacterBody, mf.CharacterBody, mf.RigidBody, mf.KinematicBody, mf.StaticBody, mf.Area)
COMMON = (mf.Position, mf.Rotation, mf.Scale, Enemy, Assorted, Tag, mf.Timer, mf.AnimatedSprite, mf.Collider)
RARE = (mf.Sprite, mf.Camera, mf.CanvasItem, mf.CanvasLayer, mf.Parallax, mf.Clip, mf.PointLight, mf.Building)
RARE += (mf.CameraShake, mf.Lifetime, mf.RayCast, mf.VisibilityNotifier, mf.SoundPlayer, mf.SoundListener)
RARE += (mf.Particles,)
JOINTS = (mf.PinJoint, mf.DistanceJoint, mf.SpringJoint, mf.SliderJoint, mf.WeldJoint, mf.WheelJoint, mf.MouseJoint)
COMPONENTS = (*COMMON, *COMMON, *COMMON, *BODIES, *RARE, *JOINTS)
EVENTS = (Struck, Struck, mf.Timeout, mf.TweenFinished, mf.FrameChanged, mf.AnimationFinished, mf.AnimationLooped)
EVENTS += (mf.AnimationChanged, mf.AreaEntered, mf.AreaExited, mf.ContactBegan, mf.ContactEnded, mf.TileMapChanged)
EVENTS += (mf.JointBroke, mf.SoundFinished, mf.VisibilityChanged, mf.ScreenEntered, mf.ScreenExited)


def public_fields(kind):
    return [name for name in kind.dtype.names if not name.startswith("_")]
