"""The state of tweens and flipbooks that is outside the tables."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.playback import Playback
from mainframe_ecs.components.storage.state_part import ByEntity, Label, StatePart, no_rows, require_columns
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.tween_tracks import tween_rows
from mainframe_ecs.systems.animation.tweens import Tweens

_SCALARS = ("entity", "elapsed", "started", "seconds", "ease", "loops", "ping_pong", "when_paused")
_COLUMNS = (*_SCALARS, "start", "end")


@dataclass
class TweenTrack:
    """The tweens of one field of one component, with a row in each array for each."""

    component: str
    field: str
    entity: Array
    elapsed: Array
    started: Array
    seconds: Array
    ease: Array
    loops: Array
    ping_pong: Array
    when_paused: Array
    start: Array
    end: Array
    subject: object = None  # the resource that they move, in place of entities
    # The order of their calls, counted back from -1. It is empty where it cannot matter.
    order: Array = dataclasses.field(default_factory=no_rows)

    def rows(self) -> Array:
        rows = tween_rows(len(self.end), self.end.shape[1:])
        for name in _COLUMNS:
            rows[name] = getattr(self, name)
        rows["call"] = np.minimum(self.order, -1) if len(self.order) else -1
        return rows


@dataclass
class AnimationState(StatePart):
    tweens: list[TweenTrack] = field(default_factory=list)

    @classmethod
    def capture(cls, store: Store) -> Self:
        saved = store.service(Tweens).saved()
        tracks = [TweenTrack(kind, name, *(rows[each] for each in _COLUMNS)) for kind, name, _, rows in saved]
        # Tweens of a field and of its parts are in different tracks, and the later call wins a tie between them.
        has_parts = any("." in track.field for track in tracks)
        calls = np.unique(np.concatenate([rows["call"] for *_, rows in saved])) if has_parts else None
        for track, (_, _, subject, rows) in zip(tracks, saved, strict=True):
            track.subject = subject
            if calls is not None:
                track.order = calls.searchsorted(rows["call"]) - len(calls)
        return cls(tracks)

    def copied(self, copy: Callable[[Any], Any]) -> Self:
        if all(track.subject is None for track in self.tweens):
            return self
        return replace(self, tweens=[replace(track, subject=copy(track.subject)) for track in self.tweens])

    def restore(self, store: Store) -> None:
        store.service(Tweens).restore([(each.component, each.field, each.subject, each.rows()) for each in self.tweens])
        if AnimatedSprite in store.columns_by_kind:  # its derived fields may number another world's clips
            store.service(Playback).relink_all(AnimatedSprite)

    def check(self) -> None:
        for track in self.tweens:
            shape = track.end.shape[1:]
            require_columns(track, **dict.fromkeys(_SCALARS, ()), start=shape, end=shape)
            if len(track.order):
                require_columns(track, entity=(), order=())
            for ease in set(track.rows()["ease"].tolist()):
                checks.choice(ease, "Ease", Ease)

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Any]]:
        of_subjects = []
        for kind, name, subject, rows in sorted(store.service(Tweens).saved(without), key=lambda each: each[:2]):
            numbers = np.column_stack([rows[each].reshape(len(rows), -1) for each in _COLUMNS])
            if subject is None:
                yield (f"tween of {kind}", name), ByEntity(rows["entity"], numbers)
            else:
                of_subjects.append((kind, name, numbers))
        if of_subjects:
            yield ("World", "tweens of resources"), of_subjects
