"""Named flipbook animations: a resource that many sprites share."""

import weakref
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from typing import Any, Protocol

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.origins import Reloadable, note_holder
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.textures.texture import Region, Texture, checked_region


class Loop(IntEnum):
    NONE = 0
    FORWARD = 1
    PING_PONG = 2


@dataclass(frozen=True, slots=True)
class Slice:
    """A named rectangle of a frame, such as a hitbox, from the frame's top-left corner with its margins.

    `pivot`, and the `center` of a nine-patch, are measured from the slice's own corner.
    """

    name: str
    rect: Region
    _: KW_ONLY
    pivot: tuple[float, float] | None = None
    center: Region | None = None

    def __post_init__(self) -> None:
        checks.instance(self.name, "name", str)
        object.__setattr__(self, "rect", checks.rect(self.rect, "rect"))
        if self.pivot is not None:
            object.__setattr__(self, "pivot", checks.pair(self.pivot, "pivot"))
        if self.center is not None:
            object.__setattr__(self, "center", checks.rect(self.center, "center"))


@dataclass(frozen=True, slots=True)
class SpriteFrame:
    """A region of a texture (None: all of it), shown for `duration` times the animation's frame time.

    `margins` are the empty pixels that were trimmed off its left, top, right and bottom.
    """

    texture: Texture
    region: Region | None = None
    duration: float = 1.0
    _: KW_ONLY
    margins: tuple[float, float, float, float] = (0, 0, 0, 0)
    slices: tuple[Slice, ...] = ()

    def __post_init__(self) -> None:
        checks.instance(self.texture, "texture", Texture)
        object.__setattr__(self, "region", checked_region(self.texture, self.region, "region"))
        object.__setattr__(self, "duration", checks.number(self.duration, "duration", 0.01))
        object.__setattr__(self, "margins", checks.margins(self.margins, "margins"))
        if self.slices != ():
            slices = tuple(checks.instance(each, "an item of slices", Slice) for each in self.slices)
            object.__setattr__(self, "slices", slices)

    def get_slice(self, name: str) -> Slice | None:
        """Return the slice of that name, or None if this frame has none."""
        return next((each for each in self.slices if each.name == name), None)

    @property
    def size(self) -> tuple[float, float]:
        """The width and height, with the margins."""
        *_, width, height = self.region or (0, 0)
        left, top, right, bottom = self.margins
        return left + width + right, top + height + bottom


def _frames(value: Iterable[Any], name: str) -> tuple[SpriteFrame, ...]:
    return tuple(checks.instance(frame, f"an item of {name}", SpriteFrame) for frame in value)


class SpriteAnimation(Strict):
    """`speed` is in frames a second. Assign to any setting, and the sprites that use it follow."""

    speed = Setting(checks.number, 0, unit="frames a second")
    loop = Setting(checks.choice, Loop)
    frames = Setting(_frames)

    def __init__(self, owner: "SpriteFrames", name: str, frames: Any, speed: float, loop: Loop) -> None:
        self._owner = owner
        self._name = name
        self.frames = frames
        self.speed = speed
        self.loop = loop

    @property
    def name(self) -> str:
        return self._name

    def _edited(self) -> None:
        self._owner._edited()

    def __repr__(self) -> str:
        return f"<SpriteAnimation {self.name!r}: {len(self.frames)} frames at {self.speed:g} a second>"


class Watcher(Protocol):
    def clear(self) -> None:
        """Forget what was worked out from a `SpriteFrames`, which has been edited."""


class SpriteFrames(Resource, Reloadable):
    def __init__(self) -> None:
        self._animations: dict[str, SpriteAnimation] = {}
        self._watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()
        note_holder(self)

    @property
    def animations(self) -> tuple[SpriteAnimation, ...]:
        return tuple(self._animations.values())

    def add_animation(
        self,
        name: str,
        texture: Texture | Sequence[Texture] = (),
        regions: Iterable[Any] | None = None,
        *,
        speed: float = 5.0,
        loop: Loop = Loop.FORWARD,
        durations: Iterable[float] | None = None,
    ) -> SpriteAnimation:
        """Add frames from one sheet and its `regions`, or from a texture for each frame."""
        self._require_free(name)
        rects = None if regions is None else list(regions)
        textures: list[Any] = list(texture) if isinstance(texture, list | tuple) else [texture] * len(rects or [None])
        rects = [None] * len(textures) if rects is None else rects
        lengths = [1.0] * len(rects) if durations is None else list(durations)
        for what, values in (("textures", textures), ("durations", lengths)):
            if len(values) != len(rects):
                raise ValueError(f"{name!r} has {len(rects)} frames but {len(values)} {what}; give one for each")
        frames = [SpriteFrame(*parts) for parts in zip(textures, rects, lengths, strict=True)]
        animation = self._animations[name] = SpriteAnimation(self, name, frames, speed, loop)
        self._edited()
        return animation

    def has_animation(self, name: str) -> bool:
        return name in self._animations

    def get_animation(self, name: str) -> SpriteAnimation:
        if name not in self._animations:
            raise KeyError(f"no animation is named {name!r}; {checks.nearest(name, self._animations)}")
        return self._animations[name]

    def remove_animation(self, name: str) -> None:
        """Sprites that were showing it stop, and draw nothing until they are given another."""
        del self._animations[self.get_animation(name).name]
        self._edited()

    def rename_animation(self, name: str, new_name: str) -> None:
        animation = self.get_animation(name)
        self._require_free(new_name)
        animation._name = new_name
        self._animations = {each.name: each for each in self._animations.values()}
        self._edited()

    @property
    def _nbytes(self) -> int:
        sheets = {frame.texture for each in self._animations.values() for frame in each.frames}
        return sum(sheet.pixels.nbytes for sheet in sheets)

    def _require_free(self, name: str) -> None:
        if not checks.instance(name, "name", str) or name in self._animations:
            raise ValueError(f"the animation name {name!r} is {'taken' if name else 'empty'}; choose another")

    def _edited(self) -> None:
        self._file_stamp = None
        for watcher in list(self._watchers):
            watcher.clear()

    def __repr__(self) -> str:
        return f"<SpriteFrames {', '.join(self._animations)}>"


def watchers_of(frames: SpriteFrames) -> weakref.WeakSet[Watcher]:
    return frames._watchers
