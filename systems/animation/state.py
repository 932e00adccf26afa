"""The state of tweens and flipbooks that is outside the tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.playback import Playback
from mainframe_ecs.components.storage.state_part import ByEntity, Label, StatePart, require_columns
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.tweens import Tweens, tween_rows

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

    def rows(self) -> Array:
        rows = tween_rows(len(self.end), self.end.shape[1:])
        for name in _COLUMNS:
            rows[name] = getattr(self, name)
        return rows


@dataclass
class AnimationState(StatePart):
    tweens: list[TweenTrack] = field(default_factory=list)

    @classmethod
    def capture(cls, store: Store) -> Self:
        tracks = store.service(Tweens).saved()
        return cls([TweenTrack(kind, name, *(rows[each] for each in _COLUMNS)) for kind, name, rows in tracks])

    def restore(self, store: Store) -> None:
        store.service(Tweens).restore([(each.component, each.field, each.rows()) for each in self.tweens])
        if AnimatedSprite in store.columns_by_kind:  # its derived fields may number another world's clips
            store.service(Playback).relink_all(AnimatedSprite)

    def check(self) -> None:
        for track in self.tweens:
            shape = track.end.shape[1:]
            require_columns(track, **dict.fromkeys(_SCALARS, ()), start=shape, end=shape)
            for ease in set(track.rows()["ease"].tolist()):
                checks.choice(ease, "Ease", Ease)

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Any]]:
        for kind, name, rows in sorted(store.service(Tweens).saved(without), key=lambda each: each[:2]):
            numbers = np.column_stack([rows[each].reshape(len(rows), -1) for each in _COLUMNS])
            yield (f"tween of {kind}", name), ByEntity(rows["entity"], numbers)
