"""What playing leaves to be done once no kernel is using a table, since it may run a game's code."""

import copy
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.key_fields import KeyField
from mainframe_ecs.components.animation.signals import AnimationEvent
from mainframe_ecs.components.animation.targets import Attribute, attribute_field, like, read_member, write_member
from mainframe_ecs.components.animation.tracks import SoundTrack, Track, ValueTrack, key_field_of
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import fields_of, values_of
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.store import Store

_REFUSALS = (TypeError, ValueError, KeyError)
_ANY_FLOAT = Field(dtype=np.dtype(np.float64))


class Outbox:
    """Things are done in the order in which they were posted. A track that cannot be played warns once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.play_sound: Callable[[SoundTrack, Sound, int], None] | None = None  # the world's, given the track's entity
        self._writes: list[tuple[Any, ...]] = []  # each is a method, a track, the players, and further arguments
        self._events: dict[type[Event], list[tuple[Any, ...]]] = {}
        self._warned: set[tuple[Any, ...]] = set()
        self._warnings: list[str] = []

    def emit(self, kind: type[Event], fields: tuple[Any, ...]) -> None:
        self._events.setdefault(kind, []).append(fields)

    def set_numbers(self, track: ValueTrack, players: Array, targets: Array, numbers: Array, share: float) -> None:
        self._writes.append((self._set_numbers, track, players, targets, numbers, share))

    def pass_key(self, track: Track, key: int, player: int, target: int) -> None:
        value = track.values[key]
        if not self._store.ids.is_alive(target):
            self.missing(track, player, target)
        elif isinstance(track, ValueTrack):
            self._writes.append((self._set_value, track, player, target, value))
        elif isinstance(track, SoundTrack):
            self._writes.append((self._play, track, player, target, value))
        elif isinstance(value, Event):
            fields = values_of(value)
            if "entity" in fields and fields_of(type(value))["entity"].dtype == np.int64:
                fields["entity"] = target
            self.emit(type(value), tuple(fields.values()))
        else:
            name, *arguments = value if isinstance(value, tuple) else (value,)
            self.emit(AnimationEvent, (player, name, target, tuple(arguments)))

    def missing(self, track: Any, player: int, target: int) -> None:
        if _identity(track) in self._warned:
            return
        if self._store.ids.is_alive(target):
            self._warn(track, player, f"{self._store.describe(target)} has no {track.component.__name__}; add one")
        else:
            self._warn(track, player, "no entity is at that path; name one so, or mend the path")

    def deliver(self) -> None:
        """Its caller holds the store, so that what a setter despawns is still there for the next write."""
        events, self._events = self._events, {}
        writes, self._writes = self._writes, []
        for kind, rows in events.items():
            self._store.events.emit_records(kind, np.array(rows, kind.dtype))
        for write, track, players, *arguments in writes:
            try:
                write(track, players, *arguments)
            except _REFUSALS as error:
                self._warn(track, int(np.ravel(players)[0]), str(error.args[0] if error.args else error))
        while self._warnings:
            warnings.warn(self._warnings.pop(0), RuntimeWarning, stacklevel=2)

    def _warn(self, track: Track, player: int, problem: str) -> None:
        if _identity(track) not in self._warned:
            self._warned.add(_identity(track))
            self._warnings.append(f"the player {self._store.describe(player)} plays without {track}: {problem}")

    def _play(self, track: SoundTrack, player: int, target: int, sound: Sound) -> None:
        if self.play_sound is not None:
            self.play_sound(track, sound, target)

    def _set_value(self, track: ValueTrack, player: int, target: int, value: Any) -> None:
        field = key_field_of(track)
        if field.element is not None:
            self._set_numbers(track, np.array([player]), np.array([target]), np.array([[value]]), 1)
        elif not self._store.has(np.array([target]), field.kind)[0]:
            self.missing(track, player, target)
        elif field.is_array:
            self._store.assign_checked(target, field.kind, {field.name: field.spec.checked(value)})
        else:
            component = self._store.get(target, field.kind)
            write_member(component, field.name, _own_copy(read_member(component, field.name), value))

    def _set_numbers(self, track: ValueTrack, players: Array, targets: Array, numbers: Array, share: float) -> None:
        store = self._store
        field = key_field_of(track)
        found = store.has(targets, field.kind)
        if not found.all():
            self.missing(track, players[~found].item(0), targets[~found].item(0))
            targets = targets[found]
            numbers = numbers[found]
        if not len(targets):
            return
        if field.is_array:
            before = store.select(targets, field.kind).get(field.name)
            store.assign_checked(targets, field.kind, {field.name: _moved(before, numbers, share, field, field.spec)})
        elif field.is_inner:
            for target, row in zip(targets.tolist(), numbers, strict=True):
                _move_member(store.get(target, field.kind), row, share, field)
        else:
            spec = attribute_field(store.get(targets.item(0), field.kind), field.kind, field.name)
            attribute = Attribute(store, field.kind, spec)
            before = np.array([attribute.read(each) for each in targets.tolist()])
            attribute.write(targets, _moved(before, numbers, share, field, spec))


def _identity(track: Track) -> tuple[Any, ...]:
    """Several animations usually have a track for the same thing, which deserves one warning."""
    return (track.path, track.component, track.field) if isinstance(track, ValueTrack) else (track.path, type(track))


def _moved(before: Array, numbers: Array, share: float, field: KeyField, spec: Field) -> Array:
    """Return rows of a field, with the track's part of each moved by a share of the way to its numbers."""
    after = before.astype(np.float64).reshape(len(before), -1)
    part = after if field.element is None else after[:, field.element : field.element + 1]
    if part.shape != numbers.shape:
        raise ValueError(f"its keys do not have as many numbers as {field.label}; mend them")
    part[:] = numbers if share >= 1 else part + (numbers - part) * share
    after = np.clip(after, spec.low, spec.high)
    return (after if spec.dtype.kind == "f" else np.rint(after)).astype(spec.dtype).reshape(before.shape)


def _move_member(component: object, numbers: Array, share: float, field: KeyField) -> None:
    before = read_member(component, field.name)
    after = _moved(np.array([before]), numbers[None], share, field, _ANY_FLOAT)[0]
    write_member(component, field.name, like(before, after.tolist()))


def _own_copy(old: Any, value: Any) -> Any:
    """Return a key's value for an object to keep, in the kind of sequence that it had."""
    if isinstance(value, tuple) and isinstance(old, list | tuple | np.ndarray):
        return like(old, list(value))
    return copy.copy(value) if isinstance(value, list | dict | set | np.ndarray) else value
