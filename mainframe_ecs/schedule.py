"""The fixed order of a tick. Each system is an esper processor whose priority comes from its stage."""

from collections.abc import Callable
from enum import IntEnum
from time import perf_counter

from mainframe_ecs.components.storage.esper_bridge import Processor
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
    """Runs a function, then the changes and the handlers that waited for it."""

    def __init__(self, store: Store, name: str, stage: Stage, run: Callable[[float], object], source: object) -> None:
        self._store, self._run = store, run
        self.name, self.stage, self.source = name, stage, source
        self.seconds = 0.0
        self.read_to = store.events.serial  # it has had the events before this one
        self._ran_at = 0

    def place(self) -> tuple[Stage, bool, float]:
        """In a stage the engine's systems come first. A game's esper processors keep their own priorities."""
        return self.stage, self.source is not None, -getattr(self.source, "priority", 0)

    def process(self, dt: float) -> None:
        store, events, started = self._store, self._store.events, perf_counter()
        events.window = self.read_to, events.serial
        self.read_to, store.last_run = events.serial, self._ran_at
        try:
            self._run(dt)
        except Exception as error:
            error.add_note(f"Raised in the system {self.name!r}, in stage {self.stage.name}.")
            raise
        finally:
            self._ran_at = stamp()
            if store.loops or store.objects.entities.deleted:
                store.finish_system()
        if events.unhandled:
            events.dispatch()
        self.seconds += perf_counter() - started


class Schedule:
    """Print it to see the order."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._systems: list[System] = []
        self._changed = False
        self._ticks = 0
        store.objects.processors.on_remove = self._remove

    def __str__(self) -> str:
        names = {stage: [each.name for each in self._systems if each.stage is stage] for stage in Stage}
        return "\n".join(f"{stage.name:<12} {', '.join(names[stage]) or '-'}" for stage in Stage)

    def _add(self, name: str, stage: Stage, run: Callable[[float], object], source: object = None) -> None:
        taken = {each.name for each in self._systems}
        unique = next(n for n in (name, *(f"{name} ({i})" for i in range(2, len(taken) + 2))) if n not in taken)
        self._systems = sorted([*self._systems, System(self._store, unique, stage, run, source)], key=System.place)
        self._changed = True

    def _remove(self, source: object) -> None:
        kept = [each for each in self._systems if each.source is None or each.source != source]
        if len(kept) == len(self._systems):
            raise ValueError(f"{source!r} is not in the schedule; print(world.schedule) lists what is")
        self._systems, self._changed = kept, True

    def _step(self, ticks: int, dt: float) -> None:
        store, events, objects = self._store, self._store.events, self._store.objects
        if store.in_tick:
            raise RuntimeError("world.step was called from a system or a handler; step from outside the tick")
        if store.loops:
            raise RuntimeError("world.step was called inside a query loop; finish the loop first")
        for system in self._systems:
            system.seconds = 0.0
        start = events.serial
        try:
            store.in_tick = True
            with objects:
                for _ in range(ticks):
                    self._tick(dt, start)
        finally:
            store.in_tick, store.last_run, events.window = False, 0, (start, _OPEN)

    def _tick(self, dt: float, step_start: int) -> None:
        store, objects = self._store, self._store.objects
        if self._changed:  # never during a tick, while esper walks the list
            objects.set_processors([(each, -each.stage, each.source) for each in self._systems])
            self._changed = False
        if objects.has_deleted:
            store.reap()
        objects.run_processors(dt)
        if objects.has_deleted:
            store.reap()
        self._ticks += 1
        store.advance_time(dt)
        if store.handles.crowded:
            store.settle()
        if store.events.queues:
            store.events.forget(min(each.read_to for each in self._systems), step_start)
