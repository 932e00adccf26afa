"""The event log: batches of records, kept until every reader has had its turn."""

import warnings
from collections import deque
from copy import copy
from operator import itemgetter

import numpy as np

from mainframe_ecs.components.storage.events import Records

cimport cython
cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memcpy

from mainframe_ecs.components.math.ndarrays cimport new_vector
from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values

cnp.import_array()

MAX_KEPT = 2_000_000  # events of one type that a long `step` keeps for the code outside
cdef int MAX_CHAIN = 1000  # handlers that emit events whose handlers emit events...


@cython.final
cdef class Queue:
    """The kept batches of one type of event, each after its serial number."""

    cdef object batches
    cdef Py_ssize_t count
    cdef int64_t overflowed_at

    def __cinit__(self):
        self.batches = deque()
        self.overflowed_at = -1


@cython.final
cdef class EventLog:
    def __cinit__(self):
        self.window_stop = INT64_MAX
        self.handlers = {}
        self.queues = {}
        self.unhandled = deque()

    def emit(self, kind, **fields):
        """Emit unchecked values. The first field is an array, and gives the count."""
        count = len(next(iter(fields.values())))
        if count:
            records = np.empty(count, kind.dtype)
            for name, values in fields.items():
                records[name] = values
            self.emit_records(kind, records)

    cdef int emit_event(self, Values event) except -1:
        """Emit an event that a game made, which may have a row for each of many."""
        cdef Accessor accessor
        for accessor in event.layout.accessors:
            if accessor.is_per_row(event.values[accessor.number]):
                count = len(event.values[accessor.number])
                event.require_rows(count)
                return self.emit_records(event.layout.kind, as_records(event, count)) if count else 0
        # A single event is kept as it is, since most are never read as an array.
        return self.emit_records(event.layout.kind, event.detached())

    cdef int emit_bytes(self, kind, const void* data, Py_ssize_t count) except -1:
        """Emit records that lie packed in memory as the event's dtype has them. They hold no objects."""
        if not count:
            return 0
        records = new_records(kind.dtype, count)
        memcpy(cnp.PyArray_DATA(records), data, cnp.PyArray_NBYTES(records))
        return self.emit_records(kind, records)

    cpdef int emit_records(self, kind, records) except -1:
        cdef Queue queue = <Queue>self.queues.get(kind)
        if queue is None:
            queue = self.queues[kind] = Queue()
        queue.batches.append((self.serial, records))
        queue.count += count_of(records)
        self.serial += 1
        if self.handlers.get(kind):
            self.unhandled.append((kind, iter(as_array(records).tolist()), self.chain + 1))
            self.has_unhandled = True
        return 0

    def read(self, kind):
        cdef Queue queue = <Queue>self.queues.get(kind)
        cdef int64_t serial
        found = []
        if queue is not None:
            if queue.overflowed_at >= self.window_start:
                warnings.warn(
                    f"that step emitted more {kind.__name__} events than are kept, so these are the latest; "
                    "take shorter steps, or read them in a system",
                    stacklevel=2,
                )
            for serial, records in reversed(queue.batches):
                if serial < self.window_start:
                    break
                if serial < self.window_stop:
                    found.append(as_array(records))
        if len(found) > 1:
            found.reverse()
            return Records.of(kind, np.concatenate(found, dtype=kind.dtype))
        return Records.of(kind, found[0] if found else new_records(kind.dtype, 0))

    def kept(self, int64_t start):
        """Return the batches from a serial on, each as its serial, its class and its records."""
        found = []
        for kind, queue in self.queues.items():
            for serial, records in reversed((<Queue>queue).batches):
                if serial < start:
                    break
                found.append((serial, kind, as_array(records)))
        found.sort(key=itemgetter(0))
        return found

    def batches_since(self, kind, int64_t start):
        """Return the batches of one class from a serial on, each as its serial and its records."""
        cdef Queue queue = <Queue>self.queues.get(kind)
        found = []
        for serial, records in reversed(queue.batches) if queue is not None else ():
            if serial < start:
                break
            found.append((serial, as_array(records)))
        found.reverse()
        return found

    def waiting(self):
        """Return the events that handlers have yet to hear of, each batch as its class and its records."""
        return [(kind, np.array(list(copy(rows)), kind.dtype)) for kind, rows, _ in self.unhandled]

    def restart(self, list turns not None, Py_ssize_t outside, list waiting not None):
        """Replace all events with lists of batches, and return the serial at which each list starts, and the end.

        Code outside the tick reads from the list `outside` on, and handlers hear only of those in `waiting`.
        """
        cdef Queue queue
        self.queues.clear()
        starts = [self.serial]
        for batches in turns:
            for kind, records in batches:
                queue = self.queues.setdefault(kind, Queue())
                queue.batches.append((self.serial, records))
                queue.count += len(records)
                self.serial += 1
            starts.append(self.serial)
        self.window_start = starts[outside]
        # `dispatch` may be in the middle of the first batch, and will remove that itself.
        current = [self.unhandled[0]] if self.chain and self.unhandled else []
        for _, rows, _ in current:
            deque(rows, 0)
        self.unhandled.clear()
        self.unhandled += current + [(kind, iter(records.tolist()), 1) for kind, records in waiting]
        self.has_unhandled = len(self.unhandled) > 0
        return starts

    cdef int forget(self, int64_t read_by_systems, int64_t step_start) except -1:
        """Drop what no reader can ask for. Both arguments are serials."""
        cdef Queue queue
        cdef int64_t serial
        for queue in self.queues.values():
            while queue.count:
                serial, records = queue.batches[0]
                if serial >= read_by_systems:
                    break
                if serial >= step_start:
                    if queue.count <= MAX_KEPT and len(queue.batches) <= MAX_KEPT // 20:
                        break
                    queue.overflowed_at = serial
                queue.batches.popleft()
                queue.count -= count_of(records)
        return 0

    cpdef int dispatch(self) except -1:
        """Call the handlers, in emission order. After an error, the next call resumes at the next event."""
        cdef Layout layout
        if self.chain:
            return 0
        try:
            while self.unhandled:
                kind, rows, self.chain = self.unhandled[0]
                if self.chain > MAX_CHAIN:
                    self.unhandled.clear()
                    raise RecursionError(f"handlers keep emitting {kind.__name__}; give that chain an end")
                layout = <Layout>kind._layout
                for row in rows:
                    event = layout.holding(list(row))
                    for handler in self.handlers.get(kind, ()):
                        call(handler, event)
                self.unhandled.popleft()
            self.has_unhandled = False
        finally:
            self.chain = 0
        return 0


cdef inline object new_records(dtype, cnp.npy_intp count):
    return np.empty(count, dtype) if (<cnp.dtype?>dtype).hasobject else new_vector(cnp.ndarray, dtype, count)


cdef inline Py_ssize_t count_of(batch) except -1:
    return 1 if isinstance(batch, Values) else len(batch)


cdef inline object as_array(batch):
    return as_records(<Values>batch, 1) if isinstance(batch, Values) else batch


cdef object as_records(Values event, Py_ssize_t count):
    cdef Accessor accessor
    records = new_records(event.layout.kind.dtype, count)
    for accessor in event.layout.accessors:
        if accessor.holds is not None or accessor.is_per_row(event.values[accessor.number]):
            break
    else:
        pack(cnp.PyArray_BYTES(records), event)
        return records
    for accessor in event.layout.accessors:
        value = event.values[accessor.number]
        if accessor.holds is not None and not accessor.is_per_row(value):
            records[accessor.name].fill(value)
        else:
            records[accessor.name] = value
    return records


cdef int pack(char* record, Values event) except -1:
    """Write an event's numbers one after another, where they may be unaligned."""
    cdef Accessor accessor
    cdef int64_t aligned
    for accessor in event.layout.accessors:
        if accessor.ndim or accessor.size > <Py_ssize_t>sizeof(aligned):
            accessor.write(record, event.values[accessor.number])
        else:
            accessor.write(<char*>&aligned, event.values[accessor.number])
            memcpy(record, &aligned, accessor.size)
        record += accessor.size
    return 0


cdef int call(handler, event) except -1:
    try:
        handler(event)
    except Exception as error:
        error.add_note(f"Raised in the handler {getattr(handler, '__name__', handler)!r} of {event}.")
        raise
    return 0
