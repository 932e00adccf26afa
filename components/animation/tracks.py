"""The tracks of an animation: keys in order of time, for the entity at the end of a path."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from mainframe_ecs.components.animation.channels import Sampler
from mainframe_ecs.components.animation.key_fields import KeyField
from mainframe_ecs.components.animation.segments import Interpolation, Keys, repeated, segments_of
from mainframe_ecs.components.animation.timer import ROUNDING
from mainframe_ecs.components.math.arrays import Array, frozen
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sound.voice import LOUDEST
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.components.storage.events import Event

LONGEST = 1e9  # seconds
Easing = Ease | float


class TrackOwner(Protocol):
    @property
    def duration(self) -> float: ...
    @property
    def loop(self) -> Any: ...
    def _edited(self) -> None: ...


class Track(Strict):
    """Keys are kept in order of time, and those at one time in the order given. Players follow any edit."""

    path = Setting(checks.instance, str)
    enabled = Setting(checks.flag)

    def __init__(self, owner: TrackOwner, path: str) -> None:
        self._owner = owner
        self._times: Array = frozen(np.zeros(0))
        self._values: tuple[Any, ...] = ()
        self._eases: tuple[Easing, ...] = ()
        self.path = path
        self.enabled = True

    @property
    def times(self) -> Array:
        return self._times

    @property
    def values(self) -> tuple[Any, ...]:
        return self._values

    @property
    def eases(self) -> tuple[Easing, ...]:
        """How each key leads to the next."""
        return self._eases

    def set_keys(
        self, times: Iterable[float], values: Iterable[Any], *, ease: Easing | Iterable[Easing] = Ease.LINEAR
    ) -> None:
        """Replace every key. `ease` is one for all, or one each."""
        seconds = np.array([checks.number(each, "a key's time", 0, LONGEST) for each in _listed(times, "times")])
        checked = self._checked(_listed(values, "values"))
        eases = list(ease) if isinstance(ease, Iterable) and not isinstance(ease, str) else [ease] * len(seconds)
        for what, given in (("values", checked), ("eases", eases)):
            if len(given) != len(seconds):
                raise ValueError(f"the track has {len(seconds)} times but {len(given)} {what}; give one for each")
        order = seconds.argsort(kind="stable").tolist()
        self._eases = tuple([_checked_ease(eases[at]) for at in order])
        self._values = tuple([checked[at] for at in order])
        self._times = frozen(seconds[order])
        self._edited()

    def insert_key(self, time: float, value: Any, *, ease: Easing = Ease.LINEAR) -> int:
        """Add a key, in place of any at that time, and return its index."""
        kept = (abs(self._times - checks.number(time, "time", 0, LONGEST)) > ROUNDING).nonzero()[0].tolist()
        self._keep(kept, [time], [value], [ease])
        return int(self._times.searchsorted(time))

    def move_key(self, index: int, time: float) -> int:
        """Give a key another time, and return its new index."""
        self._keep(self._others(index), [time], [self._values[index]], [self._eases[index]])
        return int(self._times.searchsorted(time, "right")) - 1

    def remove_key(self, index: int) -> None:
        self._keep(self._others(index), [], [], [])

    def _others(self, index: int) -> list[int]:
        checks.integer(index, "index", 0, len(self._times) - 1)
        return [at for at in range(len(self._times)) if at != index]

    def _keep(self, kept: list[int], times: list[float], values: list[Any], eases: list[Easing]) -> None:
        """Replace the keys with some of them and some new ones."""
        self.set_keys(
            [*self._times[kept], *times],
            [self._values[at] for at in kept] + values,
            ease=[self._eases[at] for at in kept] + eases,
        )

    def _checked(self, values: list[Any]) -> list[Any]:
        raise NotImplementedError

    def _edited(self) -> None:
        self._owner._edited()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path!r}: {len(self._times)} keys>"


class ValueTrack(Track):
    """Sets a field. `Animation.add_track` describes its settings."""

    short_way = Setting(checks.flag)
    wrap = Setting(checks.flag)

    def __init__(self, owner: TrackOwner, path: str, component: type, field: str) -> None:
        super().__init__(owner, path)
        self._key_field = KeyField(component, field)
        self._interpolation: Interpolation | None = None
        self.short_way = False
        self.wrap = True

    @property
    def component(self) -> type:
        return self._key_field.kind

    @property
    def field(self) -> str:
        return self._key_field.path

    @property
    def interpolation(self) -> Interpolation:
        """Until it is set, it is LINEAR for floats, and DISCRETE for whole numbers, flags, enums and objects."""
        if self._interpolation is not None:
            return self._interpolation
        is_float = self._key_field.is_gradual(self._values) and not self._key_field.is_whole
        return Interpolation.LINEAR if is_float else Interpolation.DISCRETE

    @interpolation.setter
    def interpolation(self, interpolation: Interpolation) -> None:
        interpolation = checks.choice(interpolation, "interpolation", Interpolation)
        self._require_possible(interpolation, self._values)
        self._interpolation = interpolation
        self._edited()

    def sample(self, time: float) -> Any:
        """Return its value at a time, before the field's limits and rounding, or None if it sets nothing by then."""
        time = min(checks.number(time, "time", 0), self._owner.duration)
        if self.interpolation is Interpolation.DISCRETE:
            passed = int(self._times.searchsorted(time + ROUNDING, "right"))
            return self._values[passed - 1] if passed else None
        if (sampler := sampler_of(self)) is None:
            return None
        numbers = sampler.at(time)
        return tuple(numbers) if isinstance(self._values[0], tuple) else numbers[0]

    def _checked(self, values: list[Any]) -> list[Any]:
        checked = list(map(self._key_field.checked, values))
        self._require_possible(self._interpolation, checked)
        return checked

    def _require_possible(self, interpolation: Interpolation | None, values: Any) -> None:
        field = self._key_field
        if interpolation in (None, Interpolation.DISCRETE) or field.is_gradual(values):
            return
        if interpolation is not Interpolation.NEAREST or not field.is_numeric(values):
            raise ValueError(
                f"{field.label} has keys such as {checks.show(list(values[:2]))}, "
                "which have nothing between them; give Interpolation.DISCRETE"
            )

    def __repr__(self) -> str:
        return f"<ValueTrack {self.path!r} {self._key_field.label}: {len(self._times)} keys>"


class EventTrack(Track):
    """Emits events. `Animation.add_event_track` describes its values."""

    def _checked(self, values: list[Any]) -> list[Any]:
        for value in values:
            name = value[0] if isinstance(value, tuple) and value else value
            if not isinstance(name, str) and not isinstance(value, Event):
                cure = "give a name, a tuple of a name and its arguments, or an Event"
                raise TypeError(f"an event key is {checks.show(value)}; {cure}")
        return values


class SoundTrack(Track):
    """Plays sounds, with the settings that `world.audio.play` takes. If `positional`, they are heard from its path."""

    positional = Setting(checks.flag)
    volume = Setting(checks.number, 0, LOUDEST)
    pitch = Setting(checks.positive)
    group = Setting(checks.instance, str)

    def _checked(self, values: list[Any]) -> list[Any]:
        return [checks.instance(each, "a sound key", Sound) for each in values]


def key_field_of(track: ValueTrack) -> KeyField:
    return track._key_field


def numbers_of(track: ValueTrack) -> Array:
    """Return a numeric track's values, with a row for each key."""
    return np.array(track.values, np.float64).reshape(len(track.values), -1)


def keys_within(track: Track) -> int:
    """Return how many of a track's keys are not past the end of its animation."""
    return int(track.times.searchsorted(track._owner.duration + ROUNDING, "right"))


def sampler_of(track: ValueTrack) -> Sampler | None:
    """Return None if the track has no key to play."""
    if not (count := keys_within(track)):
        return None
    animation = track._owner
    keys = Keys(np.minimum(track.times[:count], animation.duration), numbers_of(track)[:count], track.eases[:count])
    if track.wrap and animation.loop is not Loop.NONE:
        keys = repeated(keys, animation.duration, animation.loop)
    return Sampler(segments_of(keys, track.interpolation, is_angle=track.short_way), animation.duration)


def _listed(items: Any, name: str) -> list[Any]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise TypeError(f"{name} is {checks.show(items)}; give a list, with one for each key")
    return list(items)


def _checked_ease(ease: Any) -> Easing:
    if isinstance(ease, Ease):
        return ease
    power = checks.number(ease, "ease (an Ease, or else a power)", -1e6, 1e6)
    return Ease.LINEAR if power == 1 else power


def move_to(track: Track, owner: TrackOwner) -> None:
    track._owner = owner
