"""Events: batches of records, kept until every reader has had its turn."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

import numpy as np

from mainframe_ecs.components.arrays import Array, frozen
from mainframe_ecs.components.schema.record import Record

MAX_KEPT = 2_000_000  # events of one type that a long `step` keeps for the code outside
_MAX_CHAIN = 1000  # handlers that emit events whose handlers emit events...


class Records(np.ndarray[Any, Any]):
    """A read-only structured array whose fields are also attributes. Iterating gives single records."""

    _kind: ClassVar[type[Record]]

    @staticmethod
    def of(kind: type[Record], array: Array) -> Any:
        if "_as_records" not in kind.__dict__:
            members: dict[str, Any] = {name: property(_field_reader(name)) for name in kind._public}
            setattr(kind, "_as_records", type(f"{kind.__name__}s", (Records,), members | {"_kind": kind}))  # noqa: B010
        return frozen(array).view(kind.__dict__["_as_records"])

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            return next(iter(super().__getitem__(np.array([key]))))
        return np.asarray(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __iter__(self) -> Iterator[Any]:
        names = tuple(self._kind._fields)
        for row in np.asarray(self).tolist():
            record = object.__new__(self._kind)
            record._values = dict(zip(names, row, strict=True))
            yield record

    def __repr__(self) -> str:
        return f"{type(self).__name__}({np.asarray(self)})"

    __str__ = __repr__


def _field_reader(name: str) -> Callable[[Records], Any]:
    return lambda records: np.asarray(records)[name]


class Event(Record):
    """Subclass this and annotate fields to make an event. Give arrays to emit many at once."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Events are short-lived, so they hold their objects directly and need no handles.
        cls.dtype = np.dtype([(n, object if s.holds else s.dtype, s.shape) for n, s in cls._fields.items()])

    def _as_array(self) -> Array:
        counts = [spec.rows_in(self._values[name]) for name, spec in self._fields.items()]
        records = np.empty(next((count for count in counts if count is not None), 1), self.dtype)
        for (name, spec), count in zip(self._fields.items(), counts, strict=True):
            spec.require_rows(self._values[name], len(records))
            if spec.holds and count is None:
                records[name].fill(self._values[name])
            else:
                records[name] = self._values[name]
        return records

    @classmethod
    def _empty(cls) -> Self:
        empty: Self = Records.of(cls, np.empty(0, cls.dtype))
        return empty


class _Queue:
    """The kept batches of one type of event, each after its serial number."""

    def __init__(self) -> None:
        self.batches: deque[tuple[int, Array]] = deque()
        self.count = 0
        self.overflowed_at = -1


class EventLog:
    def __init__(self) -> None:
        self.serial = 0  # how many batches have been emitted
        self.window: tuple[float, float] = (0, float("inf"))  # the serials that `read` gives
        self.handlers: dict[type[Event], list[Callable[[Any], object]]] = {}
        self.unhandled: deque[tuple[type[Event], Iterator[Any], int]] = deque()
        self.queues: dict[type[Event], _Queue] = {}
        self._chain = 0

    def emit(self, kind: type[Event], **fields: Any) -> None:
        """Emit unchecked values. The first field is an array, and gives the count."""
        if count := len(next(iter(fields.values()))):
            records = np.empty(count, kind.dtype)
            for name, values in fields.items():
                records[name] = values
            self.emit_records(kind, records)

    def emit_records(self, kind: type[Event], records: Array) -> None:
        queue = self.queues.get(kind) or self.queues.setdefault(kind, _Queue())
        queue.batches.append((self.serial, records))
        queue.count += len(records)
        self.serial += 1
        if self.handlers.get(kind):
            self.unhandled.append((kind, iter(Records.of(kind, records)), self._chain + 1))

    def read(self, kind: type[Event]) -> Any:
        start, stop = self.window
        found = []
        if queue := self.queues.get(kind):
            if queue.overflowed_at >= start:
                warnings.warn(
                    f"that step emitted more {kind.__name__} events than are kept, so these are the latest; "
                    "take shorter steps, or read them in a system",
                    stacklevel=3,
                )
            for serial, records in reversed(queue.batches):
                if serial < start:
                    break
                if serial < stop:
                    found.append(records)
        if not found:
            return kind._empty()
        return Records.of(kind, found[0] if len(found) == 1 else np.concatenate(found[::-1]))

    def forget(self, read_by_systems: float, step_start: int) -> None:
        """Drop what no reader can ask for. Both arguments are serials."""
        for queue in self.queues.values():
            while queue.batches and (serial := queue.batches[0][0]) < read_by_systems:
                if serial >= step_start:
                    if queue.count <= MAX_KEPT and len(queue.batches) <= MAX_KEPT // 20:
                        break
                    queue.overflowed_at = serial
                queue.count -= len(queue.batches.popleft()[1])

    def dispatch(self) -> None:
        """Call the handlers, in emission order. After an error, the next call resumes at the next event."""
        if self._chain:
            return
        try:
            while self.unhandled:
                kind, events, self._chain = self.unhandled[0]
                if self._chain > _MAX_CHAIN:
                    self.unhandled.clear()
                    raise RecursionError(f"handlers keep emitting {kind.__name__}; give that chain an end")
                for event in events:
                    for handler in self.handlers[kind]:
                        _call(handler, event)
                self.unhandled.popleft()
        finally:
            self._chain = 0


def _call(handler: Callable[[Any], object], event: Event) -> None:
    try:
        handler(event)
    except Exception as error:
        error.add_note(f"Raised in the handler {getattr(handler, '__name__', handler)!r} of {event}.")
        raise
