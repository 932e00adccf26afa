"""What a script can wait for, besides a tween and another script."""

from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.tweens import Tween
from mainframe_ecs.systems.scripts.listeners import Delivery, Listener, Pattern
from mainframe_ecs.systems.scripts.runner import Done, Pending, Script, Stop, Task, Wait, is_unstarted, nothing


class Time(Wait[None]):
    def __init__(self, store: Store, seconds: float) -> None:
        super().__init__(store)
        self._seconds = seconds

    def begin(self, task: Task, done: Done) -> Stop:
        pending = Pending(task.runner, done)
        alarm = task.runner.timers.alarm(pending.ring, self._seconds, repeats=False, when_paused=task.when_paused)
        pending.stop = alarm.cancel
        return pending.cancel


class NextEvent(Wait[Any]):
    def __init__(self, store: Store, kind: type[Event], fields: dict[str, Any]) -> None:
        super().__init__(store)
        self._pattern = Pattern.of(kind, fields)

    def begin(self, task: Task, done: Done) -> Stop:
        kind = self._pattern.kind
        runner = task.runner

        def hear(delivery: Delivery, row: int) -> None:
            runner.note_heard(task, kind, delivery, row)
            done(delivery.event(row))

        since = self.store.events.serial
        # A script that such an event has just woken goes on from that one, so a loop misses none.
        if last := runner.heard.get((task, kind)):
            delivery, row = last
            if (following := delivery.first_match(self._pattern, row + 1)) is not None:
                hear(delivery, following)
                return nothing
            since = delivery.end
        listener = Listener(self._pattern, since, hear)
        runner.listeners.add(listener)
        return partial(runner.listeners.remove, listener)


class Condition(Wait[Any]):
    def __init__(self, store: Store, condition: Callable[[], Any]) -> None:
        super().__init__(store)
        self._condition = condition

    def begin(self, task: Task, done: Done) -> Stop:
        polling = task.runner.polling

        def check() -> None:
            if value := self._condition():
                stop()
                done(value)

        def stop() -> None:
            task.conditions.pop(check, None)
            if not task.conditions:
                polling.pop(task, None)

        task.conditions[check] = None
        polling[task] = None
        return stop


class Several(Wait[Any]):
    """The first of some waits, or all of them. A coroutine among them runs as a script that ends with the wait."""

    def __init__(self, store: Store, parts: tuple[Any, ...], *, needs_all: bool) -> None:
        super().__init__(store)
        self._parts = parts
        self._needs_all = needs_all
        for part in parts:
            if not isinstance(part, Wait | Script | Tween | Coroutine):
                self.discard()
                raise TypeError(
                    f"{checks.show(part)} cannot be awaited; give waits, tweens, scripts or calls of async "
                    "functions, each as an argument of its own"
                )
        if not parts and not needs_all:
            raise ValueError("wait_any was given nothing, and so would never end; give it something to wait for")

    def begin(self, task: Task, done: Done) -> Stop:
        results: dict[int, Any] = {}
        needed = len(self._parts) if self._needs_all else 1
        stops = ExitStack()  # it calls each once, even if another raises an error

        def finish(place: int, result: Any) -> None:
            if len(results) < needed:
                results[place] = result
                if len(results) == needed:
                    done([results[each] for each in range(needed)] if self._needs_all else (place, result))
                    stops.close()

        if not self._parts:
            done([])
        try:
            for place, part in enumerate(self._parts):
                if len(results) < needed and not task.has_failed:
                    stops.callback(_begin_part(task, part, partial(finish, place)))
        except BaseException:
            stops.close()
            raise
        finally:
            self.discard()
        if len(results) == needed:
            stops.close()
        return stops.close

    def discard(self) -> None:
        for part in self._parts:
            if isinstance(part, Wait):
                part.discard()
            elif isinstance(part, Coroutine) and is_unstarted(part):
                part.close()


def _begin_part(task: Task, part: Any, done: Done) -> Stop:
    if not isinstance(part, Coroutine):
        return task.begin(part, done)
    child = task.runner.start(part, task.owner, task.when_paused, task)
    if task.has_failed:
        return nothing
    unfollow = task.follow(child, done)

    def stop() -> None:
        unfollow()
        child.cancel()

    return stop
