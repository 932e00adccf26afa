"""The fixed order of a tick. Each system is an esper processor whose priority comes from its stage."""

from enum import IntEnum
from time import perf_counter

from mainframe_ecs.components.storage.esper_bridge import run_processors

cimport cython
from libc.stdint cimport INT64_MAX, int64_t

from mainframe_ecs.components.storage.event_log cimport EventLog
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport stamp


class Stage(IntEnum):
    """A game's systems usually go in UPDATE or LATE_UPDATE. In any stage they run after the engine's."""

    INPUT = 0
    UPDATE = 1
    CHUNKS = 2
    PHYSICS = 3
    LATE_UPDATE = 4
    ANIMATE = 5
    TRANSFORM = 6


@cython.final
cdef class System:
    """Runs one function, and then the handlers that waited for it."""

    cdef readonly str name
    cdef readonly object stage
    cdef readonly object source  # a game's function or processor; None for the engine's
    cdef readonly double seconds
    cdef public object priority  # esper's
    cdef Store store
    cdef object run
    cdef bint when_paused
    cdef bint is_running
    cdef bint skips  # its next turn, which it had taken before a snapshot in the middle of a tick
    cdef public int64_t read_to  # a game's system has had the events before this serial; the engine's read none
    cdef public int64_t ran_at

    def __cinit__(self, Store store not None, str name, stage, run, bint when_paused, source):
        self.store = store
        self.name = name
        self.stage = stage
        self.run = run
        self.when_paused = when_paused
        self.source = source
        self.read_to = INT64_MAX if source is None else store.events.serial

    def place(self):
        """In a stage the engine's systems come first. A game's esper processors keep their own priorities."""
        return self.stage, self.source is not None, -getattr(self.source, "priority", 0)

    def process(self, dt):
        if self.skips:
            self.skips = False
            return
        cdef double started = perf_counter()
        self.is_running = True
        try:
            self.run_noted(dt)
            if self.store.events.has_unhandled:
                self.store.events.dispatch()
        finally:
            self.is_running = False
        self.seconds += <double>perf_counter() - started

    cdef int run_noted(self, dt) except -1:
        try:
            if self.source is None:
                self.run(dt)
            else:
                self.run_games_own(dt)
        except Exception as error:
            error.add_note(f"Raised in the system {self.name!r}, in stage {self.stage.name}.")
            raise
        return 0

    cdef int run_games_own(self, dt) except -1:
        """A game's system has its own view of events and changes, and may leave structural changes waiting."""
        cdef EventLog events = self.store.events
        events.window_start = self.read_to
        events.window_stop = self.read_to = events.serial
        self.store.last_run = self.ran_at
        try:
            self.run(dt)
        finally:
            self.ran_at = stamp()
            if self.store.loops or self.store.objects.entities.deleted:
                self.store.finish_system()
        return 0


@cython.final
cdef class Scheduler:
    """A world's systems and its count of ticks."""

    cdef readonly list systems
    cdef readonly list observers  # called after each tick
    cdef public object tick_rate
    cdef public object ticks
    cdef public double time_scale
    cdef readonly bint paused
    cdef Store store
    cdef bint has_changed
    cdef public int64_t step_start  # the serial of the first event of the latest `step`
    cdef list running  # the systems that esper has
    cdef dict restored  # until the next tick, by name: a game's system's `read_to` and `ran_at`
    cdef set done  # until the next tick: the systems that a restored tick has run already
    cdef bint resumes_paused

    def __cinit__(self, Store store not None):
        self.store = store
        self.tick_rate = 60.0
        self.time_scale = 1.0
        self.ticks = 0
        self.systems = []
        self.observers = []
        self.running = []
        store.objects.processors.on_remove = self.remove

    def add(self, name, stage, run, when_paused, source=None):
        taken = {each.name for each in self.systems}
        unique = str(name)
        number = 1
        while unique in taken:
            number += 1
            unique = f"{name} ({number})"
        system = System(self.store, unique, stage, run, when_paused, source)
        if self.restored and unique in self.restored:
            system.read_to, system.ran_at = self.restored[unique]
        self.systems = sorted([*self.systems, system], key=System.place)
        self.has_changed = True
        return system

    def remove(self, source):
        kept = [each for each in self.systems if each.source is None or each.source != source]
        if len(kept) == len(self.systems):
            raise ValueError(f"{source!r} is not in the schedule; print(world.schedule) lists what is")
        self.systems = kept
        self.has_changed = True

    def pause(self, bint paused):
        self.has_changed |= paused != self.paused
        self.paused = paused

    def forget(self, observer):
        self.observers[:] = [each for each in self.observers if each != observer]

    def progress(self):
        """Return the names of the systems that have begun in the tick that is under way, if one is."""
        cdef Py_ssize_t place
        for place in range(len(self.running) if self.store.in_tick else 0):
            if (<System>self.running[place]).is_running:
                return [each.name for each in self.running[:place + 1]]
        return []

    def resume(self, dict readers not None, list done not None, bint was_paused):
        """Go on from a snapshot. `readers` has its systems' `read_to` and `ran_at`, and `done` its `progress`."""
        cdef System system
        cdef Py_ssize_t passed = len(self.progress())
        self.restored = readers
        for system in self.systems:
            system.skips = False
            if system.source is not None:
                system.read_to, system.ran_at = readers.get(system.name) or (self.store.events.serial, 0)
        # Input is no part of a snapshot, so it is always sampled.
        self.done = set(done) - {"input"} if done and not passed else None
        self.resumes_paused = was_paused
        self.has_changed |= self.done is not None
        if passed:
            self.store.events.window_start = self.store.events.serial
            for system in self.running[passed:]:
                system.skips = system.name in done

    def step(self, ticks, dt):
        """The fixed cost of a tick is here, and `bench/test_loop_speed.py` measures it."""
        cdef Store store = self.store
        cdef EventLog events = store.events
        if store.in_tick:
            raise RuntimeError("world.step was called from a system or a handler; step from outside the tick")
        if store.loops or store.holds:
            raise RuntimeError("world.step was called inside a query loop or a handler; finish that first")
        for system in self.systems:
            (<System>system).seconds = 0
        store.objects.enter()
        store.in_tick = True
        if not self.done:  # or this step finishes one that a snapshot was taken in
            self.step_start = events.serial
        events.window_start = events.serial
        events.window_stop = INT64_MAX
        try:
            while ticks:
                ticks -= 1
                self.tick(dt)
        finally:
            store.objects.leave()
            store.in_tick = False
            store.last_run = 0
            store.forget_despawned()
            events.window_start = self.step_start
            events.window_stop = INT64_MAX

    cdef int tick(self, dt) except -1:
        cdef Store store = self.store
        cdef int64_t read_by_all = INT64_MAX
        if self.has_changed:  # never during a tick, while esper walks the list
            self.install()
        self.restored = None
        objects = store.objects
        if objects.entities.deleted or objects.doomed:
            store.reap()
        run_processors(dt)
        if objects.entities.deleted or objects.doomed or store.loops:
            store.loops.clear()  # a handler or an alarm may have left one open
            store.reap()
        store.forget_despawned()
        self.ticks += 1
        if not store.paused:
            store.advance_time(dt)
        store.settle()
        for system in self.systems:
            read_by_all = min(read_by_all, (<System>system).read_to)
        store.events.forget(read_by_all, self.step_start)
        for observer in tuple(self.observers):
            observer()
        return 0

    cdef int install(self) except -1:
        cdef System system
        cdef bint is_paused = self.paused if self.done is None else self.resumes_paused
        self.running = [system for system in self.systems if system.when_paused or not is_paused]
        self.store.objects.set_processors([(system, -system.stage, system.source) for system in self.running])
        for system in self.running if self.done else ():
            system.skips = system.name in self.done
        self.done = None
        self.store.paused = is_paused
        self.has_changed = is_paused != self.paused
        return 0


class Schedule:
    """Print it to see the order."""

    def __init__(self, scheduler):
        self._scheduler = scheduler

    def __str__(self):
        names = {stage: [each.name for each in self._scheduler.systems if each.stage is stage] for stage in Stage}
        return "\n".join([f"{stage.name:<12} {', '.join(names[stage]) or '-'}" for stage in Stage])
