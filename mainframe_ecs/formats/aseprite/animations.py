"""Tags and slices as animations, whether they come from an .aseprite file or from an exported sheet.

Until a frame is put in an animation, its `duration` is in milliseconds.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from mainframe_ecs.components.sprites.sprite_frames import Loop, Slice, SpriteFrame, SpriteFrames

SliceKeys = dict[int, Slice]  # each holds from the frame of that number on


class Direction(NamedTuple):
    starts_backwards: bool
    turns_round: bool


DIRECTIONS = {
    "forward": Direction(False, False),
    "reverse": Direction(True, False),
    "pingpong": Direction(False, True),
    "pingpong_reverse": Direction(True, True),
}


class Tag(NamedTuple):
    """`first` and `last` count the sprite's own frames. A `repeat` of 0 means for ever."""

    name: str
    first: int
    last: int
    direction: Direction = DIRECTIONS["forward"]
    repeat: int = 0


def add_animation(sheet: SpriteFrames, name: str, frames: Sequence[SpriteFrame], tag: Tag | None = None) -> None:
    """Add `frames`, which are in the sprite's order, to be played as `tag` says or else forwards for ever."""
    tag = tag or Tag(name, 0, len(frames) - 1)
    shortest = min(each.duration for each in frames)
    order = [replace(each, duration=each.duration / shortest) for each in frames]
    if tag.direction.starts_backwards:
        order.reverse()
    turns_round = tag.direction.turns_round
    passes = (order[1:], order[-2::-1]) if turns_round else (order, order)
    unrolled = order + [each for done in range(1, tag.repeat) for each in passes[done % 2]]
    loop = Loop.NONE if tag.repeat else Loop.PING_PONG if turns_round else Loop.FORWARD
    sheet.add_animation(free_name(sheet, name), speed=1000 / shortest, loop=loop).frames = unrolled


def free_name(sheet: SpriteFrames, name: str) -> str:
    """Add a number to a name that is empty or taken."""
    if name and not sheet.has_animation(name):
        return name
    number = len(sheet.animations) + 1
    while sheet.has_animation(numbered := f"{name} {number}".strip()):
        number += 1
    return numbered


def slices_at(slices: Iterable[SliceKeys], number: int) -> tuple[Slice, ...]:
    """Return the slices of one frame. A key with no area hides its slice."""
    latest = (keys.get(max((at for at in keys if at <= number), default=-1)) for keys in slices)
    return tuple(each for each in latest if each is not None and each.rect[2] and each.rect[3])
