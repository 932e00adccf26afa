"""The part of a world that makes things happen later, or gradually."""

from collections.abc import Callable
from typing import Any

from mainframe_ecs.components.animation.timer import SHORTEST
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import EntityIds, Flags, Numbers
from mainframe_ecs.components.storage.ids import is_one
from mainframe_ecs.systems.animation.timers import Alarm, Timers
from mainframe_ecs.systems.animation.tweens import Tweens
from mainframe_ecs.world.arguments import a_class, a_function
from mainframe_ecs.world.entities import Entities


class Timing(Entities):
    def after(self, seconds: float, callback: Callable[[], object], *, when_paused: bool = False) -> Alarm:
        """Call a function once, in the tick that completes `seconds`."""
        wait = checks.number(seconds, "seconds", 0)
        return self._store.service(Timers).alarm(a_function(callback), wait, repeats=False, when_paused=when_paused)

    def every(self, seconds: float, callback: Callable[[], object], *, when_paused: bool = False) -> Alarm:
        wait = checks.number(seconds, "seconds", SHORTEST)
        return self._store.service(Timers).alarm(a_function(callback), wait, repeats=True, when_paused=when_paused)

    def tween(
        self,
        entities: EntityIds,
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
    ) -> None:
        """Move a field from the value that it has after `delay` to `to`, in place of any tween that is moving it then.

        `to`, `seconds` and `delay` are one value or one each. With `loops=None` it never ends. With `ping_pong`,
        a loop is there and back, and each way takes `seconds`.
        """
        tweens = self._store.service(Tweens)
        tweens.add(entities, a_class(kind), field, to, seconds, ease, delay, loops, ping_pong, when_paused)

    def stop_tweens(self, entities: EntityIds, kind: type | None = None) -> None:
        """Leave their fields, or those of one component, as they are now."""
        self._store.service(Tweens).stop(entities, kind and a_class(kind))

    def is_tweening(self, entities: EntityIds, kind: type | None = None) -> Flags:
        found = self._store.service(Tweens).moving(entities, kind and a_class(kind))
        return bool(found[0]) if is_one(entities) else found
