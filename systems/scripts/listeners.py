"""Those who wait for events. They are filed by the values that they ask for, so an event finds its own at once."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.storage.event_log import EventLog
from mainframe_ecs.components.storage.events import Event, Records

Names = tuple[str, ...]
Values = tuple[Any, ...]


class Pattern(NamedTuple):
    """The events of one class whose named fields have some values."""

    kind: type[Event]
    names: Names
    values: Values

    @classmethod
    def of(cls, kind: type[Event], fields: dict[str, Any]) -> "Pattern":
        names = tuple(sorted(fields))
        return cls(kind, names, tuple([_as_stored(kind, name, fields[name]) for name in names]))


def _as_stored(kind: type[Event], name: str, value: Any) -> Any:
    spec = layout_of(kind).public_field(name).field
    stored = spec.checked(value)
    if not _is_hashable(stored):
        raise ValueError(
            f"{spec.label} is {checks.show(value)}; give one id, number or name, or test the event that comes"
        )
    return stored if spec.holds else spec.dtype.type(stored).item()


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


class Delivery:
    """The events of one class that came since the last turn."""

    def __init__(self, kind: type[Event], batches: list[tuple[int, Array]], end: int) -> None:
        self.end = end  # the serial of the first batch that it lacks
        self.serials = np.repeat([serial for serial, _ in batches], [len(records) for _, records in batches])
        self._records = np.concatenate([records for _, records in batches], dtype=kind.dtype)
        self._kind = kind
        self._rows: dict[Names, dict[Hashable, list[int]]] = {}

    def event(self, row: int) -> Any:
        return Records.of(self._kind, self._records[row : row + 1])[0]

    def rows_by(self, names: Names) -> dict[Hashable, list[int]]:
        """Return the rows, by their values in some fields."""
        if names not in self._rows:
            found = self._rows[names] = {}
            columns = [self._records[name].tolist() for name in names]
            for row, values in enumerate(zip(*columns, strict=True) if names else [()] * len(self._records)):
                if _is_hashable(values):  # or it equals nothing that a pattern can hold
                    found.setdefault(values, []).append(row)
        return self._rows[names]

    def first_match(self, pattern: Pattern, start: int) -> int | None:
        rows = self.rows_by(pattern.names).get(pattern.values, [])
        place = bisect_left(rows, start)
        return rows[place] if place < len(rows) else None


@dataclass(eq=False, slots=True)
class Listener:
    pattern: Pattern
    since: int  # the serial of the first batch that it may hear
    hear: Callable[[Delivery, int], None]
    is_active: bool = True


class Listeners:
    def __init__(self, log: EventLog) -> None:
        self.read_to = log.serial
        self._log = log
        self._filed: dict[tuple[type[Event], Names], dict[Hashable, dict[Listener, None]]] = {}

    def add(self, listener: Listener) -> None:
        kind, names, values = listener.pattern
        self._filed.setdefault((kind, names), {}).setdefault(values, {})[listener] = None

    def remove(self, listener: Listener) -> None:
        if not listener.is_active:
            return
        listener.is_active = False
        kind, names, values = listener.pattern
        by_values = self._filed[kind, names]
        del by_values[values][listener]
        if not by_values[values]:
            del by_values[values]
        if not by_values:
            del self._filed[kind, names]

    def take_deliveries(self) -> list[Callable[[], None]]:
        """Return calls that give each listener its first new event, in the order in which those were emitted."""
        start = self.read_to
        self.read_to = self._log.serial
        if not self._filed:
            return []
        deliveries: dict[type[Event], Delivery] = {}
        for kind in {kind for kind, _ in self._filed}:
            if batches := self._log.batches_since(kind, start):
                deliveries[kind] = Delivery(kind, batches, self.read_to)
        matches = []
        for (kind, names), by_values in self._filed.items():
            if delivery := deliveries.get(kind):
                for values in delivery.rows_by(names):
                    for listener in by_values.get(values, ()):
                        row = delivery.first_match(listener.pattern, int(delivery.serials.searchsorted(listener.since)))
                        if row is not None:
                            matches.append((int(delivery.serials[row]), row, listener, delivery))
        matches.sort(key=lambda match: match[:2])
        return [partial(self._deliver, listener, delivery, row) for _, row, listener, delivery in matches]

    def _deliver(self, listener: Listener, delivery: Delivery, row: int) -> None:
        if listener.is_active:
            self.remove(listener)
            listener.hear(delivery, row)

    def skip(self) -> None:
        """Pass over the events so far."""
        self.read_to = self._log.serial
