cimport cython
from libc.stdint cimport int64_t

from mainframe_ecs.components.schema.values cimport Values


@cython.final
cdef class EventLog:
    cdef readonly int64_t serial  # how many batches have been emitted
    cdef int64_t window_start  # `read` gives the batches with serials from this one
    cdef int64_t window_stop  # up to this one
    cdef readonly dict handlers
    cdef readonly dict queues
    cdef object unhandled
    cdef readonly bint has_unhandled
    cdef int chain  # while handlers run, how many handlers led to these

    cpdef int emit_records(self, kind, records) except -1
    cdef int emit_event(self, Values event) except -1
    cdef int emit_bytes(self, kind, const void* data, Py_ssize_t count) except -1
    cdef int forget(self, int64_t read_by_systems, int64_t step_start) except -1
    cpdef int dispatch(self) except -1
