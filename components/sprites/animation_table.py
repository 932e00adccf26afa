"""Every animation in use in one world, flattened to arrays so that playing is table look-ups.

A clip is one animation, and a cel is one frame of one clip. Clip 0 and cel 0 stand for "nothing".
A state is `2 * cel + backwards`; `following` and `outcome` say what one frame step from it does.
"""

import math
from collections.abc import Callable, Container
from enum import IntEnum

import numpy as np

from mainframe_ecs.components.sprites.sprite_frames import Loop, SpriteAnimation, SpriteFrame, SpriteFrames, watchers_of
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.storage.tables import Tables


class Outcome(IntEnum):
    STEP = 0
    LOOP = 1
    TURN = 2
    FINISH = 3


class AnimationTable:
    def __init__(self, store: Tables) -> None:
        self.on_cleared: Callable[[], None] | None = None
        self._reset()

    def _reset(self) -> None:
        self.version = stamp()
        self.cels: list[SpriteFrame | None] = [None]
        self._clips: dict[SpriteFrames, dict[str, int]] = {}
        # By clip:
        self.first = np.zeros(1, np.int32)
        self.length = np.zeros(1, np.int32)
        self.cycle_seconds = np.full(1, math.inf)
        self.cycle_steps = np.ones(1, np.int32)
        self.largest = np.zeros(1, np.complex128)  # the size that holds any frame of the clip's resource
        # By cel:
        self.frame = np.zeros(1, np.int32)
        self.rate = np.zeros(1)
        # By state:
        self.following = np.zeros(2, np.int32)
        self.outcome = np.zeros(2, np.int8)

    def clips_of(self, frames: SpriteFrames) -> dict[str, int]:
        """Return a resource's clips by name, and add them if they are new."""
        if frames not in self._clips:
            watchers_of(frames).add(self)
            sizes = [frame.size for each in frames.animations for frame in each.frames]
            largest = complex(*np.max([(0, 0), *sizes], axis=0))
            self._clips[frames] = {each.name: self._add(each, largest) for each in frames.animations}
            self.version = stamp()
        return self._clips[frames]

    def keep_only(self, in_use: Container[SpriteFrames]) -> None:
        """Start afresh if some resource is no longer in use, so that its sheets can be freed."""
        if not all(frames in in_use for frames in self._clips):
            self.clear()

    def clear(self) -> None:
        for frames in self._clips:
            watchers_of(frames).discard(self)
        self._reset()
        if self.on_cleared is not None:
            self.on_cleared()

    def _add(self, animation: SpriteAnimation, largest: complex) -> int:
        first = len(self.cels)
        length = len(animation.frames)
        loop = animation.loop
        durations = [frame.duration for frame in animation.frames]
        cycle = durations + durations[-2:0:-1] if loop is Loop.PING_PONG else durations
        repeats = loop is not Loop.NONE and length and animation.speed
        steps = [_step(index, way, length, loop) for index in range(length) for way in (1, -1)]
        self.cels += animation.frames
        for name, values in {
            "first": [first],
            "length": [length],
            "cycle_seconds": [sum(cycle) / animation.speed if repeats else math.inf],
            "cycle_steps": [max(len(cycle), 1)],
            "largest": [largest],
            "frame": range(length),
            "rate": [animation.speed / duration for duration in durations],
            "following": [first + index for index, _ in steps],
            "outcome": [outcome for _, outcome in steps],
        }.items():
            array = getattr(self, name)
            setattr(self, name, np.concatenate([array, np.array(values, array.dtype)]))
        return len(self.first) - 1


def _step(index: int, way: int, length: int, loop: Loop) -> tuple[int, Outcome]:
    if 0 <= index + way < length:
        return index + way, Outcome.STEP
    if loop is Loop.NONE:
        return index, Outcome.FINISH
    if loop is Loop.PING_PONG and length > 1:
        return index - way, Outcome.TURN
    return (index + way) % length, Outcome.LOOP
