"""The part of a world that makes things happen later, or gradually."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.timer import SHORTEST
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import EntityIds, Flags, Numbers
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.storage.ids import is_one
from mainframe_ecs.state.stand_ins import Owner
from mainframe_ecs.systems.animation.timers import Alarm, Timers
from mainframe_ecs.systems.animation.tweens import Tween, Tweens
from mainframe_ecs.world.arguments import a_class
from mainframe_ecs.world.entities import Entities


class Timing(Entities):
    def after(self, seconds: float, callback: Callable[[], object], *, when_paused: bool = False) -> Alarm:
        """Call a function once, in the tick that completes `seconds`."""
        wait = checks.number(seconds, "seconds", 0)
        timers = self._store.service(Timers)
        return timers.alarm(checks.function(callback), wait, repeats=False, when_paused=when_paused)

    def every(self, seconds: float, callback: Callable[[], object], *, when_paused: bool = False) -> Alarm:
        wait = checks.number(seconds, "seconds", SHORTEST)
        timers = self._store.service(Timers)
        return timers.alarm(checks.function(callback), wait, repeats=True, when_paused=when_paused)

    def tween(
        self,
        entities: EntityIds | object,
        kind: type,
        field: str,
        to: Any,
        seconds: Numbers,
        *,
        ease: Ease = Ease.LINEAR,
        delay: Numbers = 0,
        loops: int | None = 1,
        ping_pong: bool = False,
        when_paused: bool = False,
    ) -> Tween:
        """Move a field from the value that it has after `delay` to `to`, in place of any tween that is moving it then.

        `to`, `seconds` and `delay` are one value or one each. With `loops=None` it never ends. With `ping_pong`,
        a loop is there and back, and each way takes `seconds`. `field` may be a path, such as "modulate.a" or
        "material.uniforms.glow". A material, or one of `world.resources`, may stand in place of the entities.
        """
        tweens = self._store.service(Tweens)
        subject = None if type(entities) is int else self._subject(entities, kind)
        kind = a_class(kind) if subject is None else type(subject)
        return tweens.add(entities, kind, field, to, seconds, ease, delay, loops, ping_pong, when_paused, subject)

    def stop_tweens(self, entities: EntityIds | object, kind: type | None = None) -> None:
        """Leave their fields, or those of one component, as they are now."""
        subject = self._subject(entities, kind)
        self._store.service(Tweens).stop(entities, kind and a_class(kind) if subject is None else None, subject)

    def is_tweening(self, entities: EntityIds | object, kind: type | None = None) -> Flags:
        tweens = self._store.service(Tweens)
        if (subject := self._subject(entities, kind)) is not None:
            return bool(tweens.moving(None, None, subject)[0])
        found = tweens.moving(entities, kind and a_class(kind), None)
        return bool(found[0]) if is_one(entities) else found

    def _subject(self, given: object, kind: type | None) -> object:
        """Return what was given in place of entities if it is a resource, and otherwise None."""
        if isinstance(given, int | np.integer | np.ndarray | list | tuple):
            return None
        resources = self._store.service(Owner).world.resources
        if isinstance(given, Resource) or any(given is each for each in resources.values()):
            return given if kind is None else checks.instance(given, "the resource", a_class(kind))
        if isinstance(kind, type) and isinstance(given, kind):
            raise TypeError(
                f"a snapshot could not find that {kind.__name__} again; tween its entity, or put it in world.resources"
            )
        return None
