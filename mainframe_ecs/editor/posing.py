"""An animation's pose, put on a scene for a moment and then taken off, so that the scene never holds it."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.outbox import Outbox
from mainframe_ecs.components.animation.segments import Interpolation
from mainframe_ecs.components.animation.targets import read_member, write_member
from mainframe_ecs.components.animation.tracks import ValueTrack, key_field_of
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.storage.component import with_required
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.editor.mementos import RawField


class _Member:
    """A memento of something inside an object, such as "material.uniforms.glow"."""

    def __init__(self, store: Store, entity: int, kind: type, path: str) -> None:
        self._store = store
        self._place = entity, kind, path
        self._value = value_in(store, entity, kind, path)

    def swap(self) -> None:
        entity, kind, path = self._place
        if (present := value_in(self._store, entity, kind, path)) is not None and self._value is not None:
            write_member(self._store.get(entity, kind), path, self._value)
            self._value = present


class Pose:
    """Making one poses the tracks' entities, as a player would. It is then a memento of how they were before."""

    def __init__(
        self, store: Store, outbox: Outbox, player: int, targets: Mapping[ValueTrack, int], time: float
    ) -> None:
        self._parts: list[RawField | _Member] = []
        try:
            for track, target in targets.items():
                if (value := track.sample(time)) is not None:
                    self._apply(store, outbox, player, track, target, value)
        except BaseException:
            self.swap()
            raise

    def swap(self) -> None:
        self._parts.reverse()
        for part in self._parts:
            part.swap()

    def twin(self) -> "Pose":
        """Return a memento that holds the same values, and is swapped by itself."""
        twin = copy.copy(self)
        twin._parts = list(map(copy.copy, self._parts))
        return twin

    def _apply(self, store: Store, outbox: Outbox, player: int, track: ValueTrack, target: int, value: Any) -> None:
        field = key_field_of(track)
        others: list[RawField] = []
        if not field.is_array:
            self._parts.append(_Member(store, target, field.kind, field.name))
        else:
            self._parts.append(RawField(store, target, field.kind, field.name, field.element))
            if field.spec.on_set:  # which may change other fields, as a flipbook's animation does its frame
                kinds = [each for each in with_required([field.kind]) if store.has(np.array([target]), each)[0]]
                names = [(kind, name) for kind in kinds for name in fields_of(kind)]
                others = [RawField(store, target, *each) for each in names if each != (field.kind, field.name)]
        if track.interpolation is Interpolation.DISCRETE:
            outbox.pass_key(track, next(at for at, each in enumerate(track.values) if each is value), player, target)
        else:
            numbers: Array = np.array(value, np.float64).reshape(1, -1)
            outbox.set_numbers(track, np.array([player]), np.array([target]), numbers, 1)
        try:
            outbox.deliver()
        finally:
            self._parts += [each for each in others if each.differs]


def value_in(store: Store, entity: int, kind: type, path: str) -> Any:
    """Return what a track of a field would have as its key, or None if the entity has no such thing."""
    if not store.has(np.array([entity]), kind)[0]:
        return None
    try:
        value = read_member(store.get(entity, kind), path)
    except TypeError:
        return None
    return value.copy() if isinstance(value, np.ndarray | list | dict) else value
