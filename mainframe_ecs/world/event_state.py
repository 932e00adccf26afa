"""What each system has yet to see: its unread events, the columns that changed since it ran, and the rest of a tick."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.image import backdate_columns, column_changes
from mainframe_ecs.components.storage.state_part import StatePart
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.world.schedule import Scheduler

_MOST_TURNS = 1 << 16  # far more than a schedule has systems


@dataclass
class EventBatch:
    kind: type[Event]
    turn: int  # its place in time: a reader whose `turn` is this or less has yet to read it
    records: Array

    def copied(self, copy: Callable[[Any], Any]) -> "EventBatch":
        if not self.records.dtype.hasobject:
            return self
        records = self.records.copy()
        for name in records.dtype.names or ():
            if records.dtype[name].hasobject:
                records[name] = np.fromiter(map(copy, records[name]), object, len(records))
        return replace(self, records=records)


@dataclass
class Reader:
    """One of a game's systems."""

    name: str
    turn: int
    ran: int  # it has seen the changes whose numbers in `TableChanges.changed` are this or less


@dataclass
class TableChanges:
    entity: int  # any that is in the table
    changed: list[int]  # by column


@dataclass
class UnseenState(StatePart):
    """None of it is hashed, as it depends on the systems and on how ticks were grouped into steps.

    Serials and versions mean nothing in another process, so only their order is kept.
    """

    events: list[EventBatch] = field(default_factory=list)
    unhandled: list[EventBatch] = field(default_factory=list)
    readers: list[Reader] = field(default_factory=list)
    outside_turn: int = 0  # the turn from which `world.events` reads outside a tick
    changes: list[TableChanges] = field(default_factory=list)
    done: list[str] = field(default_factory=list)  # in the middle of a tick, the systems that have begun
    tick_is_paused: bool = False

    @classmethod
    def capture(cls, store: Store) -> Self:
        scheduler = store.service(Scheduler)
        done = scheduler.progress()
        systems = [each for each in scheduler.systems if each.source is not None]
        starts = sorted({scheduler.step_start, *[each.read_to for each in systems]})
        ran_at = [stamp() if done and each.name == done[-1] else each.ran_at for each in systems]
        runs = sorted({0, *ran_at})
        readers = [
            Reader(each.name, starts.index(each.read_to), runs.index(ran))
            for each, ran in zip(systems, ran_at, strict=True)
        ]
        return cls(
            _batches(store, starts),
            [EventBatch(kind, 0, records) for kind, records in store.events.waiting() if len(records)],
            readers,
            starts.index(scheduler.step_start),
            _changes(store, runs) if len(runs) > 1 else [],
            done,
            bool(done) and store.paused,
        )

    def copied(self, copy: Callable[[Any], Any]) -> Self:
        if not any(each.records.dtype.hasobject for each in (*self.events, *self.unhandled)):
            return self
        events = [each.copied(copy) for each in self.events]
        return replace(self, events=events, unhandled=[each.copied(copy) for each in self.unhandled])

    def restore(self, store: Store) -> None:
        scheduler = store.service(Scheduler)
        turns: list[list[tuple[type[Event], Array]]] = [[] for _ in range(max(self._turns()) + 1)]
        for batch in self.events:
            turns[batch.turn].append((batch.kind, batch.records))
        waiting = [(each.kind, each.records) for each in self.unhandled]
        starts = store.events.restart(turns, self.outside_turn, waiting)
        scheduler.step_start = starts[self.outside_turn]

        # Any small numbers will do for versions, as long as every later one is larger.
        latest = max([each.ran for each in self.readers], default=0)
        while stamp() <= latest + 1:
            pass
        for table in self.changes:
            backdate_columns(store, table.entity, table.changed)
        readers = {each.name: (starts[each.turn], each.ran) for each in self.readers}
        scheduler.resume(readers, self.done, self.tick_is_paused)

    def check(self) -> None:
        runs = [*(each.ran for each in self.readers), *(each for table in self.changes for each in table.changed)]
        for number in (*self._turns(), *runs):
            checks.integer(number, "a turn", 0, _MOST_TURNS)

    def _turns(self) -> list[int]:
        return [self.outside_turn, *[each.turn for each in self.events], *[each.turn for each in self.readers]]


def _batches(store: Store, starts: list[int]) -> list[EventBatch]:
    """Join the events of one class that lie between the same two readers."""
    parts: dict[tuple[int, type[Event]], list[Array]] = {}
    for serial, kind, records in store.events.kept(starts[0]):
        parts.setdefault((bisect_right(starts, serial) - 1, kind), []).append(records)
    return [
        EventBatch(kind, turn, own[0] if len(own) == 1 else np.concatenate(own, dtype=kind.dtype))
        for (turn, kind), own in parts.items()
    ]


def _changes(store: Store, runs: list[int]) -> list[TableChanges]:
    tables = column_changes(store)
    return [TableChanges(entity, [bisect_left(runs, each) for each in versions]) for entity, versions in tables]
