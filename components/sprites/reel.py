"""The reel: every animation in use in one world, flattened to arrays so that playing is table look-ups.

A clip is one animation, and a cel is one frame of one clip. Clip 0 and cel 0 stand for "nothing".
A state is `2 * cel + backwards`; `following` and `outcome` say what one frame step from it does.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.sprites.sprite_frames import Loop, SpriteAnimation, SpriteFrame, SpriteFrames
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp


class Outcome(IntEnum):
    STEP = 0
    LOOP = 1
    TURN = 2
    FINISH = 3


class Reel:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kind: type[Component] | None = None
        self._clear()

    def _clear(self) -> None:
        self.version = stamp()
        self.cels: list[SpriteFrame | None] = [None]
        self._clips: dict[SpriteFrames, dict[str, int]] = {}
        self._sweeps = self._store.handles.sweeps
        # By clip:
        self.first, self.length = np.zeros(1, np.int32), np.zeros(1, np.int32)
        self.cycle_seconds, self.cycle_steps = np.full(1, math.inf), np.ones(1, np.int32)
        self.largest = np.zeros(1, np.complex128)  # the size that holds any frame of the clip's resource
        # By cel:
        self.frame, self.rate = np.zeros(1, np.int32), np.zeros(1)
        # By state:
        self.following, self.outcome = np.zeros(2, np.int32), np.zeros(2, np.int8)

    def clips(self, sprites: Selection, names: Any = None, *, strict: bool = False) -> Array:
        """Each sprite's clip for `names` (one, or one each), by default for its own animation.

        An unknown name is an error if `strict`, and otherwise clip 0.
        """
        self._kind, handles = sprites.kind, self._store.handles
        if self._sweeps != handles.sweeps:  # some resources may be gone, and must not be kept alive here
            self._edited()
        name_handles = sprites.get("animation") if names is None else handles.encode(names)
        pairs = sprites.get("frames").astype(np.int64) << 32 | name_handles
        alike = len(pairs) < 2 or (pairs == pairs[0]).all()
        distinct, which = (pairs[:1], np.zeros(len(pairs), np.intp)) if alike else _distinct(pairs)
        found = []
        for pair in distinct.tolist():
            frames, name = handles.objects[pair >> 32], handles.objects[pair & 0xFFFF_FFFF]
            if strict:
                frames.get_animation(name)
            found.append(self._clips_of(frames).get(name, 0))
        return np.array(found, np.int32)[which]

    def derive(self, sprites: Selection) -> None:
        """Bring the cel and the rate in line with the fields that a game sets."""
        clip = sprites.get("_clip")
        length = self.length[clip]
        cel = np.where(length > 0, self.first[clip] + np.clip(sprites.get("frame"), 0, length - 1), 0)
        sprites.put("_cel", cel)
        sprites.put("_rate", self.rate[cel] * playing_speeds(sprites))

    def relink(self, sprites: Selection) -> None:
        """Find each sprite's clip by name again. One whose clip is gone or empty stops."""
        clip = self.clips(sprites)
        length = self.length[clip]
        sprites.put("_clip", clip)
        sprites.put("frame", np.clip(sprites.get("frame"), 0, np.maximum(length - 1, 0)))
        sprites.put("playing", sprites.get("playing") & (length > 0))
        self.derive(sprites)

    def _edited(self) -> None:
        for frames in self._clips:
            frames._users.discard(self)
        self._clear()
        if self._kind is not None:
            self.relink(self._store.select_all(self._kind))

    def _clips_of(self, frames: SpriteFrames) -> dict[str, int]:
        if frames not in self._clips:
            frames._users.add(self)
            sizes = [frame.size for each in frames.animations for frame in each.frames]
            largest = complex(*np.max([(0, 0), *sizes], axis=0))
            self._clips[frames] = {each.name: self._add(each, largest) for each in frames.animations}
            self.version = stamp()
        return self._clips[frames]

    def _add(self, animation: SpriteAnimation, largest: complex) -> int:
        first, length, loop = len(self.cels), len(animation.frames), animation.loop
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


def playing_speeds(sprites: Selection) -> Array:
    speeds: Array = sprites.get("speed_scale") * sprites.get("_custom_speed")
    speeds *= sprites.get("_direction") * sprites.get("playing")
    return speeds


def _distinct(values: Array) -> tuple[Array, Array]:
    distinct, which = np.unique(values, return_inverse=True)
    return distinct, which


def _step(index: int, way: int, length: int, loop: Loop) -> tuple[int, Outcome]:
    if 0 <= index + way < length:
        return index + way, Outcome.STEP
    if loop is Loop.NONE:
        return index, Outcome.FINISH
    if loop is Loop.PING_PONG and length > 1:
        return index - way, Outcome.TURN
    return (index + way) % length, Outcome.LOOP
