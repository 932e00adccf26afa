"""The fixed order of a tick. Each system is an esper processor whose priority comes from its stage."""

from collections.abc import Callable
from enum import IntEnum
from time import perf_counter

from mainframe_ecs.components.storage.esper_bridge import Processor, run_processors
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp

_OPEN = float("inf")


class Stage(IntEnum):
    """A game's systems usually go in UPDATE or LATE_UPDATE. In any stage they run after the engine's."""

    INPUT = 0
    UPDATE = 1
    CHUNKS = 2
    PHYSICS = 3
    LATE_UPDATE = 4
    ANIMATE = 5
    TRANSFORM = 6


class System(Processor):
    """Runs one of the engine's functions, then the handlers that waited for it. They read no events themselves."""

    source: object = None
    read_to = _OPEN

    def __init__(
        self, store: Store, name: str, stage: Stage, run: Callable[[float], object], when_paused: bool
    ) -> None:
        self._store, self._events, self._run = store, store.events, run
        self.name, self.stage, self.when_paused = name, stage, when_paused
        self.seconds = 0.0

    def place(self) -> tuple[Stage, bool, float]:
        """In a stage the engine's systems come first. A game's esper processors keep their own priorities."""
        return self.stage, self.source is not None, -getattr(self.source, "priority", 0)

    def process(self, dt: float) -> None:
        started = perf_counter()
        try:
            self._run(dt)
        except Exception as error:
            error.add_note(f"Raised in the system {self.name!r}, in stage {self.stage.name}.")
            raise
        if self._events.unhandled:
            self._events.dispatch()
        self.seconds += perf_counter() - started


class GameSystem(System):
    """A game's function also has its own view of events and changes, and may leave structural changes waiting."""

    def __init__(
        self, store: Store, name: str, stage: Stage, run: Callable[[float], object], when_paused: bool, source: object
    ) -> None:
        super().__init__(store, name, stage, self._run_own, when_paused)
        self.source, self._own = source, run
        self.read_to = store.events.serial  # it has had the events before this one
        self._ran_at = 0

    def _run_own(self, dt: float) -> None:
        store, events = self._store, self._events
        events.window = self.read_to, events.serial
        self.read_to, store.last_run = events.serial, self._ran_at
        try:
            self._own(dt)
        finally:
            self._ran_at = stamp()
            if store.loops or store.objects.entities.deleted:
                store.finish_system()


class Schedule:
    """Print it to see the order."""

    def __init__(self, store: Store, tick_rate: float) -> None:
        self._store, self._tick_rate = store, tick_rate
        self._systems: list[System] = []
        self._observers: list[Callable[[], None]] = []  # called after each tick
        self._changed = self._paused = False
        self._ticks = 0
        store.objects.processors.on_remove = self._remove

    def __str__(self) -> str:
        names = {stage: [each.name for each in self._systems if each.stage is stage] for stage in Stage}
        return "\n".join(f"{stage.name:<12} {', '.join(names[stage]) or '-'}" for stage in Stage)

    def _add(
        self, name: str, stage: Stage, run: Callable[[float], object], when_paused: bool, source: object = None
    ) -> None:
        taken = {each.name for each in self._systems}
        unique = next(n for n in (name, *(f"{name} ({i})" for i in range(2, len(taken) + 2))) if n not in taken)
        details = self._store, unique, stage, run, when_paused
        system = System(*details) if source is None else GameSystem(*details, source)
        self._systems, self._changed = sorted([*self._systems, system], key=System.place), True

    def _remove(self, source: object) -> None:
        kept = [each for each in self._systems if each.source is None or each.source != source]
        if len(kept) == len(self._systems):
            raise ValueError(f"{source!r} is not in the schedule; print(world.schedule) lists what is")
        self._systems, self._changed = kept, True

    def _pause(self, paused: bool) -> None:
        self._changed |= paused != self._paused
        self._paused = paused

    def _forget(self, observer: Callable[[], None]) -> None:
        self._observers = [each for each in self._observers if each != observer]

    def _step(self, ticks: int, dt: float) -> None:
        """The fixed cost of a tick is here, and `bench/test_loop_speed.py` measures it."""
        store, events, objects = self._store, self._store.events, self._store.objects
        if store.in_tick:
            raise RuntimeError("world.step was called from a system or a handler; step from outside the tick")
        if store.loops:
            raise RuntimeError("world.step was called inside a query loop; finish the loop first")
        for system in self._systems:
            system.seconds = 0.0
        start, store.in_tick = events.serial, True
        events.window = start, _OPEN
        objects.enter()
        try:
            while ticks:
                ticks -= 1
                if self._changed:  # never during a tick, while esper walks the list
                    self._install()
                if objects.entities.deleted or objects.doomed:
                    store.reap()
                run_processors(dt)
                if objects.entities.deleted or objects.doomed or store.loops:
                    store.loops.clear()  # a handler or an alarm may have left one open
                    store.reap()
                self._ticks += 1
                if not store.paused:
                    store.advance_time(dt)
                if events.queues or self._observers or store.handles.crowded:
                    self._after_tick(start)
        finally:
            objects.leave()
            store.in_tick, store.last_run, events.window = False, 0, (start, _OPEN)

    def _install(self) -> None:
        running = [each for each in self._systems if each.when_paused or not self._paused]
        self._store.objects.set_processors([(each, -each.stage, each.source) for each in running])
        self._store.paused, self._changed = self._paused, False

    def _after_tick(self, step_start: int) -> None:
        store = self._store
        if store.handles.crowded:
            store.settle()
        store.events.forget(min([each.read_to for each in self._systems]), step_start)
        for observer in self._observers:
            observer()
