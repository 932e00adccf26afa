"""Keyframe animations and their libraries: resources that many players share."""

import weakref
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, TypeVar

from mainframe_ecs.components.animation.segments import Interpolation
from mainframe_ecs.components.animation.timer import SHORTEST
from mainframe_ecs.components.animation.tracks import (
    LONGEST,
    Easing,
    EventTrack,
    SoundTrack,
    Track,
    ValueTrack,
    key_field_of,
    move_to,
    numbers_of,
)
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.origins import Reloadable, note_holder
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.settings import Setting, Strict, settings_of
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sprites.sprite_frames import Loop, Watcher

SomeTrack = TypeVar("SomeTrack", bound=Track)


def _optional_length(length: Any, name: str) -> float | None:
    return None if length is None else checks.number(length, name, SHORTEST, LONGEST)


class Animation(Resource, Strict, Reloadable):
    """Tracks that play together for `length` seconds or, with no length, up to the last key.

    A track's path leads from the player by names, as "Arm/Hand" does. "." is the player itself, and ".." a parent.
    """

    length = Setting(_optional_length, unit="seconds")
    loop = Setting(checks.choice, Loop)

    def __init__(self, length: float | None = None, *, loop: Loop = Loop.NONE) -> None:
        self._tracks: list[Track] = []
        self._libraries: weakref.WeakSet[AnimationLibrary] = weakref.WeakSet()
        self._hashed: dict[str, Any] | None = None
        self.length = length
        self.loop = loop

    @property
    def tracks(self) -> tuple[Track, ...]:
        return tuple(self._tracks)

    @property
    def duration(self) -> float:
        """The seconds that it plays for. Keys after them are kept, but not played."""
        if self.length is not None:
            return self.length
        return max([SHORTEST, *[track.times.item(-1) for track in self._tracks if len(track.times)]])

    def add_track(
        self,
        path: str,
        component: type,
        field: str,
        times: Iterable[float] = (),
        values: Iterable[Any] = (),
        *,
        interpolation: Interpolation | None = None,
        ease: Easing | Iterable[Easing] = Ease.LINEAR,
        short_way: bool = False,
        wrap: bool = True,
    ) -> ValueTrack:
        """Animate a field, or one number of it such as "modulate.a".

        `ease` leads from a key to the next. With `short_way`, angles turn by half a turn at most. With `wrap`,
        a loop's last key leads on to its first.
        """
        track = ValueTrack(self, path, component, field)
        track.short_way = short_way
        track.wrap = wrap
        track.set_keys(times, values, ease=ease)
        if interpolation is not None:
            track.interpolation = interpolation
        return self._added(track)

    def add_event_track(
        self, times: Iterable[float] = (), events: Iterable[Any] = (), *, path: str = "."
    ) -> EventTrack:
        """A name, or a tuple of a name and its arguments, comes as an `AnimationEvent`.

        A game's own `Event` is emitted as it is, with the id at `path` in its `entity` if it has such a field.
        """
        track = EventTrack(self, path)
        track.set_keys(times, events)
        return self._added(track)

    def add_sound_track(
        self,
        times: Iterable[float] = (),
        sounds: Sound | Iterable[Sound] = (),
        *,
        volume: float = 1,
        pitch: float = 1,
        group: str = "effects",
        at: str | None = None,
    ) -> SoundTrack:
        """Play one sound at every time, or one for each. With a path in `at`, they are heard from that entity."""
        track = SoundTrack(self, "." if at is None else at)
        track.positional = at is not None
        track.volume = volume
        track.pitch = pitch
        track.group = group
        if isinstance(sounds, Sound) and isinstance(times, Iterable):
            times = list(times)
            sounds = [sounds] * len(times)
        track.set_keys(times, sounds)
        return self._added(track)

    def move_track(self, track: Track, index: int) -> None:
        """Give a track another place. One that was removed from this animation comes back."""
        if checks.instance(track, "track", Track)._owner is not self:
            raise ValueError(f"{track} is another animation's; add a track with the same keys to this one")
        others = [each for each in self._tracks if each is not track]
        others.insert(checks.integer(index, "index", 0, len(others)), track)
        self._tracks = others
        self._edited()

    def remove_track(self, track: Track) -> None:
        if track not in self._tracks:
            raise ValueError(f"{checks.show(track)} is not in this animation; give one of its tracks")
        self._tracks.remove(track)
        self._edited()

    def _added(self, track: SomeTrack) -> SomeTrack:
        self._tracks.append(track)
        self._edited()
        return track

    def _edited(self) -> None:
        self._file_stamp = None
        self._hashed = None
        for library in list(self._libraries):
            library._edited()

    def __hashed_state__(self) -> dict[str, Any]:
        if self._hashed is None:  # a recording asks in every tick
            self._hashed = {"pace": (self.duration, self.loop), "tracks": tuple(map(_hashed_parts, self._tracks))}
        return self._hashed

    def __getstate__(self) -> dict[str, Any]:
        """A copy is in no library and has no file."""
        return vars(self) | {"_libraries": weakref.WeakSet(), "_hashed": None, "_path": None, "_file_stamp": None}

    def __repr__(self) -> str:
        return f"<Animation of {self.duration:g} s with {len(self._tracks)} tracks>"


def _hashed_parts(track: Track) -> tuple[Any, ...]:
    settings = [getattr(track, name) for name in settings_of(type(track))]
    values: Any = track.values
    if isinstance(track, ValueTrack):
        settings += [track.component.__name__, track.field, track.interpolation]
        if values and key_field_of(track).is_numeric(values):
            values = (numbers_of(track) + 0.0).tobytes()
    return repr((settings, track.times.tolist(), track.eases)), values


class AnimationLibrary(Resource, Reloadable):
    """Animations by name. Players follow any edit, and one whose animation has gone stops."""

    def __init__(self, animations: Mapping[str, Animation] | None = None) -> None:
        self._animations: dict[str, Animation] = {}
        self._watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()
        if animations is not None and not isinstance(animations, Mapping):
            raise TypeError(f"animations is {checks.show(animations)}; give a dict, such as {{'open': animation}}")
        for name, animation in (animations or {}).items():
            self.add_animation(name, animation)
        note_holder(self)

    @property
    def animations(self) -> Mapping[str, Animation]:
        return MappingProxyType(self._animations)

    def add_animation(self, name: str, animation: Animation) -> None:
        self._require_free(name)
        self._animations[name] = checks.instance(animation, "animation", Animation)
        animation._libraries.add(self)
        self._edited()

    def has_animation(self, name: str) -> bool:
        return name in self._animations

    def get_animation(self, name: str) -> Animation:
        if name not in self._animations:
            raise KeyError(f"no animation is named {name!r}; {checks.nearest(name, self._animations)}")
        return self._animations[name]

    def remove_animation(self, name: str) -> None:
        self.get_animation(name)
        del self._animations[name]
        self._edited()

    def rename_animation(self, name: str, new_name: str) -> None:
        self.get_animation(name)
        self._require_free(new_name)
        self._animations = {new_name if key == name else key: each for key, each in self._animations.items()}
        self._edited()

    def _require_free(self, name: str) -> None:
        if not checks.instance(name, "name", str) or name in self._animations:
            raise ValueError(f"the animation name {name!r} is {'taken' if name else 'empty'}; choose another")

    def _edited(self) -> None:
        self._file_stamp = None
        for watcher in list(self._watchers):
            watcher.clear()

    def __hashed_state__(self) -> dict[str, Any]:
        return dict(self._animations)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has no players and no file."""
        return AnimationLibrary, (self._animations,)

    def __repr__(self) -> str:
        return f"<AnimationLibrary {', '.join(self._animations)}>"


def watch_library(library: AnimationLibrary, watcher: Watcher) -> None:
    library._watchers.add(watcher)


def take_tracks(animation: Animation, other: Animation) -> None:
    """Give an animation all that another has, which is of no use afterwards."""
    for track in other._tracks:
        move_to(track, animation)
    animation._tracks = other._tracks
    animation.length = other.length
    animation.loop = other.loop
    animation._edited()


def take_animations(library: AnimationLibrary, other: AnimationLibrary) -> None:
    library._animations = dict(other._animations)
    for animation in library._animations.values():
        animation._libraries.add(library)
    library._edited()
