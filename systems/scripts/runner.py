"""Runs scripts. One that waits is known only to what will wake it, so it costs nothing in a tick."""

import heapq
import inspect
import itertools
from collections import deque
from collections.abc import Callable, Coroutine, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.timers import Timers
from mainframe_ecs.systems.animation.tweens import Tween, follow_tween
from mainframe_ecs.systems.scripts.listeners import Delivery, Listeners

Result = TypeVar("Result")
Done = Callable[[Any], None]  # is given the result of a wait
Stop = Callable[[], object]  # gives a wait up; it may be called again, or after the wait has ended

MAX_SPINS = 100_000  # awaits in a row that were over at once


def nothing() -> None:
    """The `Stop` of a wait that was over at once."""


def is_unstarted(coroutine: Coroutine[Any, Any, Any]) -> bool:
    return not inspect.iscoroutine(coroutine) or inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED


class Wait(Generic[Result]):
    """Something to await. It does nothing until then, and may be awaited any number of times."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def __await__(self) -> Generator[Any, Any, Result]:
        result: Result = yield self
        return result

    def begin(self, task: "Task", done: Done) -> Stop:
        raise NotImplementedError

    def discard(self) -> None:
        """Close the coroutines that it holds and has not started, or Python would warn of them."""


class Script(Generic[Result]):
    """What `world.start` returns. Awaiting it gives its `result`."""

    def __init__(self, task: "Task") -> None:
        self._task = task

    @property
    def done(self) -> bool:
        """Whether it has returned, failed, been cancelled or lost its owner."""
        return self._task.is_done or self._task.is_orphan()

    @property
    def result(self) -> Result | None:
        """What it returned, and otherwise None."""
        result: Result | None = self._task.result
        return result

    def cancel(self) -> None:
        """End it at its `await`, and run its `finally` blocks."""
        self._task.cancel()

    def __await__(self) -> Generator[Any, Any, Result | None]:
        result: Result | None = yield self
        return result

    def __repr__(self) -> str:
        return f"<Script {self._task.name!r}, {'done' if self.done else 'waiting'}>"


class Task:
    """One script's coroutine, and what it waits for."""

    def __init__(self, runner: "Runner", coroutine: Coroutine[Any, Any, Any], owner: int, when_paused: bool) -> None:
        self.runner = runner
        self.owner = owner  # 0 for none
        self.when_paused = when_paused
        self.name: str = getattr(coroutine, "__name__", type(coroutine).__name__)
        self.number = next(runner.numbers)
        self.parent: Task | None = None  # the script whose `wait_any` or `wait_all` started it, and takes its error
        self.is_done = False
        self.result: Any = None
        self.followers: dict[Callable[[], object], None] = {}  # they are called when it ends
        self.conditions: dict[Callable[[], None], None] = {}  # they are called in each of its turns
        self.events_heard = 0
        self.is_queued = False
        self._coroutine = coroutine
        self._stop: Stop = nothing
        self._is_running = False
        self._is_cancelled = False
        self._is_woken = False
        self._value: Any = None
        self._error: Exception | None = None

    @property
    def has_failed(self) -> bool:
        """Whether its `await` is about to raise an error."""
        return self._error is not None

    def is_orphan(self) -> bool:
        return bool(self.owner) and not self.runner.store.ids.is_alive(self.owner)

    def begin(self, awaited: Any, done: Done) -> Stop:
        """Have `done` called when something that the script awaits is over, which may be at once."""
        if isinstance(awaited, Wait):
            if awaited.store is not self.runner.store:
                awaited.discard()
                raise ValueError("that wait is another world's; start the script in the world whose methods it awaits")
            return awaited.begin(self, done)
        if isinstance(awaited, Script):
            return self.follow(awaited._task, done)
        if isinstance(awaited, Tween):
            return self._follow_tween(awaited, done)
        raise TypeError(
            f"a script cannot await {'asyncio' if awaited is None else checks.show(awaited)}; "
            "await world.wait, wait_for, wait_until, wait_any, wait_all, a tween or another script"
        )

    def follow(self, other: "Task", done: Done) -> Stop:
        if other is self:
            raise RuntimeError(f"the script {self.name!r} awaits itself, which would never end; return instead")
        if other.runner is not self.runner:
            raise ValueError(f"the script {other.name!r} is another world's; use wait_until(lambda: script.done)")
        if other.is_done:
            done(other.result)
            return nothing

        def follower() -> None:
            done(other.result)

        other.followers[follower] = None
        return partial(other.followers.pop, follower, None)

    def _follow_tween(self, tween: Tween, done: Done) -> Stop:
        pending = Pending(self.runner, done)
        stop = follow_tween(tween, self.runner.store, pending.ring, self.when_paused)
        if isinstance(stop, bool):  # it is over, and this is its result
            done(stop)
            return nothing
        pending.stop = stop
        return pending.cancel

    def wake(self, value: Any) -> None:
        if not self._is_woken:
            self._is_woken = True
            self._value = value
            if not self._is_running:
                self.runner.queue(self)

    def fail(self, error: Exception) -> None:
        """Give the wait up, and have its `await` raise an error."""
        self._error = error
        self.wake(None)
        self._stop()

    def take_turn(self) -> None:
        if self.is_orphan():
            self.cancel()
        for check in list(self.conditions):
            if check in self.conditions and not self._is_woken:
                try:
                    check()
                except Exception as error:
                    self.fail(error)
        self.is_queued = False  # only now, or a condition that is met would give it a second turn
        if self._is_woken and not self.is_done:
            self.run()

    def run(self) -> None:
        """Go on until the script has to wait, or ends."""
        self._is_running = True
        try:
            self._advance()
        except StopIteration as returned:
            self.result = returned.value
            self._end()
        except BaseException as error:
            self._note(error)
            if self.parent is None or self.parent.is_done or not isinstance(error, Exception):
                self._end()
                raise
            self.followers.clear()
            self._end()
            self.parent.fail(error)
        finally:
            self._is_running = False
        if self._is_cancelled or self.is_orphan():
            self.cancel()

    def _advance(self) -> None:
        loops = self.runner.store.loops
        open_before = len(loops)
        spins = 0
        while True:
            self._stop_waiting()
            error = self._error
            self._error = None
            awaited = self._coroutine.send(self._value) if error is None else self._coroutine.throw(error)
            self._is_woken = False
            self._value = None
            if self._is_cancelled or self.is_orphan():
                if isinstance(awaited, Wait):
                    awaited.discard()
                return
            heard = self.events_heard
            try:
                if len(loops) > open_before:
                    raise RuntimeError("a script cannot await inside a query loop; loop over world.entities instead")
                self._stop = self.begin(awaited, self.wake)
            except Exception as refusal:
                self.fail(refusal)
            if not self._is_woken:
                return
            spins += heard == self.events_heard  # going through a tick's events comes to an end by itself
            if spins > MAX_SPINS:
                self._coroutine.close()
                raise RuntimeError("a script keeps awaiting what is over already; add await world.wait() to its loop")

    def cancel(self) -> None:
        self._is_cancelled = True
        if self.is_done or self._is_running:  # one that is running ends at its next `await`
            return
        self._is_running = True
        try:
            try:
                self._stop_waiting()
            finally:
                self._coroutine.close()
            if self._error is not None:  # it had yet to see this, and now nothing can catch it
                raise self._error
        except Exception as error:
            self._note(error)
            raise
        finally:
            self._is_running = False
            self._end()

    def _stop_waiting(self) -> None:
        stop = self._stop
        self._stop = nothing
        stop()

    def _end(self) -> None:
        self.is_done = True
        self._value = self._error = None
        self.runner.forget(self)
        for follower in list(self.followers):
            if self.followers.pop(follower, False) is None:  # an earlier one may have taken it away
                follower()

    def _note(self, error: BaseException) -> None:
        owner = f" of {self.runner.store.describe(self.owner)}" if self.owner else ""
        error.add_note(f"Raised in the script {self.name!r}{owner}.")


class Pending:
    """A wait that ends inside an alarm or a tween's loop, where no script may run. The runner passes its end on."""

    __slots__ = ("_done", "_runner", "stop")

    def __init__(self, runner: "Runner", done: Done) -> None:
        self.stop: Stop = nothing
        self._runner = runner
        self._done: Done | None = done

    def ring(self, value: Any = None) -> None:
        self._runner.rung.append(partial(self._finish, value))

    def cancel(self) -> None:
        self._done = None
        self.stop()

    def _finish(self, value: Any) -> None:
        if self._done is not None:
            self._done(value)


class Runner:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.timers = store.service(Timers)
        self.listeners = Listeners(store.events)
        self.numbers = itertools.count()
        self.tasks: dict[Task, None] = {}
        self.polling: dict[Task, None] = {}  # those that have conditions
        self.rung: deque[Callable[[], None]] = deque()
        # In this tick, the last event of each class that a script has heard.
        self.heard: dict[tuple[Task, type], tuple[Delivery, int]] = {}
        self._queue: list[tuple[int, Task]] = []
        self._held: list[Task] = []  # their turn came during a pause
        self._owned: dict[int, dict[Task, None]] = {}
        self._owners = np.zeros(8, np.int64)  # it begins with the keys of `_owned`
        self._layout_seen = store.layout

    def start(self, coroutine: Coroutine[Any, Any, Any], owner: int, when_paused: bool, parent: Task | None) -> Task:
        if not is_unstarted(coroutine):
            raise ValueError(f"{coroutine} has been started already; call its function again for a new one")
        task = Task(self, coroutine, owner, when_paused)
        task.parent = parent
        self.tasks[task] = None
        if owner:
            self._tasks_of(owner)[task] = None
        task.run()
        return task

    def queue(self, task: Task) -> None:
        if not task.is_queued:
            task.is_queued = True
            heapq.heappush(self._queue, (task.number, task))

    def note_heard(self, task: Task, kind: type, delivery: Delivery, row: int) -> None:
        self.heard[task, kind] = delivery, row
        task.events_heard += 1

    def forget(self, task: Task) -> None:
        self.tasks.pop(task, None)
        self._owned.get(task.owner, {}).pop(task, None)

    def step(self) -> None:
        """Give a turn to each script that is due, from the oldest on. After an error, the next call goes on."""
        store = self.store
        if self._owned and self._layout_seen != store.layout:
            self._end_orphans()
        if self.listeners.read_to != store.events.serial:
            self.rung.extendleft(reversed(self.listeners.take_deliveries()))  # they came before this tick's alarms
        while self.rung:
            self.rung.popleft()()
        if self._held and not store.paused:
            for task in self._held:
                heapq.heappush(self._queue, (task.number, task))
            self._held.clear()
        for task in self.polling:
            self.queue(task)
        if self._queue:
            self._take_turns()
        self.heard.clear()

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Scripts hear the events that came before a restore, and none of those that it brings back."""
        self.rung.extend(self.listeners.take_deliveries())
        yield
        self.listeners.skip()

    def _take_turns(self) -> None:
        while self._queue:
            _, task = heapq.heappop(self._queue)
            if self.store.paused and not task.when_paused:
                self._held.append(task)
                continue
            task.take_turn()

    def _end_orphans(self) -> None:
        layout = self.store.layout
        owners = self._owners[: len(self._owned)]
        if not self.store.ids.are_all_alive(owners):
            dead = owners[~self.store.ids.are_alive(owners)].tolist()
            for task in sorted([task for owner in dead for task in self._owned[owner]], key=lambda task: task.number):
                task.cancel()
            owners = self._owners[: len(self._owned)]  # a `finally` block may have added some
            kept = owners[~np.isin(owners, dead)]
            self._owners[: len(kept)] = kept
            for owner in dead:
                del self._owned[owner]
        self._layout_seen = layout

    def _tasks_of(self, owner: int) -> dict[Task, None]:
        if owner not in self._owned:
            if len(self._owned) == len(self._owners):
                self._owners = grown(self._owners, 2 * len(self._owners))
            self._owners[len(self._owned)] = owner
            self._owned[owner] = {}
        return self._owned[owner]
