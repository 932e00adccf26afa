"""What the tick clock drives at the start of the update: tweens, then timers, then alarms."""

import heapq
import itertools
from collections.abc import Callable

from mainframe_ecs.components.animation.timer import MAX_TIMEOUTS, ROUNDING, Timer
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.countdown import count_down
from mainframe_ecs.systems.animation.tweens import Tweens

_FEW_ALARMS = 1024


class Alarm:
    """A call that `world.after` or `world.every` has set."""

    def __init__(self, clock: "_Clock", callback: Callable[[], object], seconds: float, repeats: bool) -> None:
        self._clock = clock
        self._seconds = seconds
        self._repeats = repeats
        self._callback: Callable[[], object] | None = callback
        self._due = clock.now + seconds

    @property
    def running(self) -> bool:
        return self._callback is not None

    @property
    def time_left(self) -> float:
        return max(self._due - self._clock.now, 0.0) * self.running

    def cancel(self) -> None:
        self._callback = None


class _Clock:
    def __init__(self) -> None:
        self.now = 0.0  # from when it last had nothing to wait for
        self.alarms: list[tuple[float, int, Alarm]] = []
        self._order = itertools.count()
        self._crowded = _FEW_ALARMS

    def add(self, alarm: Alarm) -> Alarm:
        if len(self.alarms) >= self._crowded:  # a cancelled one would otherwise stay until it is due
            self.alarms = [each for each in self.alarms if each[2].running]
            heapq.heapify(self.alarms)
            self._crowded = max(2 * len(self.alarms), _FEW_ALARMS)
        heapq.heappush(self.alarms, (alarm._due, next(self._order), alarm))
        return alarm

    def advance(self, dt: float) -> None:
        self.now += dt
        newest = next(self._order)  # an alarm that a callback sets waits for the next tick
        while self.alarms and self.alarms[0][0] <= self.now + ROUNDING and self.alarms[0][1] < newest:
            _, order, alarm = heapq.heappop(self.alarms)
            if (callback := alarm._callback) is None:
                continue
            if alarm._repeats:
                alarm._due = max(alarm._due, self.now - (MAX_TIMEOUTS - 1) * alarm._seconds) + alarm._seconds
                heapq.heappush(self.alarms, (alarm._due, order, alarm))
            else:
                alarm.cancel()
            callback()
        if not self.alarms:
            self.now = 0.0


class Timers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tweens = store.service(Tweens)
        self._timers = store.versions(Timer)
        self._game_clock = _Clock()
        self._pause_clock = _Clock()

    def alarm(self, callback: Callable[[], object], seconds: float, *, repeats: bool, when_paused: bool) -> Alarm:
        clock = self._pause_clock if when_paused else self._game_clock
        return clock.add(Alarm(clock, callback, seconds, repeats))

    def step(self, dt: float) -> None:
        store = self._store
        if self._tweens.tracks:
            self._tweens.advance(dt)
        if self._timers.latest and not store.paused:
            count_down(store, dt)
        if self._game_clock.alarms and not store.paused:
            self._game_clock.advance(dt)
        if self._pause_clock.alarms:
            self._pause_clock.advance(dt)
