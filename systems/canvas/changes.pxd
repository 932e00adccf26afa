cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Versions
from mainframe_ecs.systems.canvas.items cimport Items


cdef enum:
    MOST_ARRAYS = 6
    SAMPLES = 64


# One of the arrays by entity index that extraction reads, with an earlier copy of it.
cdef struct Watched:
    const char* now
    char* before
    size_t size  # of one value
    char samples[SAMPLES][16]


@cython.final
cdef class Changes:
    cdef Items items
    cdef Watched watched[MOST_ARRAYS]
    cdef Py_ssize_t watched_count
    cdef Py_ssize_t sample_step, sampled_end
    cdef list copies  # owns the memory of each `before`; empty while there are none
    cdef object mark_array, index_array
    cdef uint8_t* marks  # by index
    cdef int32_t* indices  # those that are marked
    cdef Py_ssize_t count, most
    cdef Py_ssize_t end, capacity  # of the copies
    cdef bint are_many

    cdef void watch(self, const void* origins, const void* x_axes, const void* y_axes) noexcept
    cdef bint sample(self) noexcept
    cdef int copy_all(self) except -1
    cdef int drop_copies(self) except -1
    cdef int make_room(self) except -1
    cdef int start(self) except -1
    cdef void compare(self) noexcept
    cdef object catch_up(self)
    cpdef void add(self, Py_ssize_t index) noexcept
    cdef void add_branch(self, Py_ssize_t top) noexcept


@cython.final
cdef class RowEdits:
    cdef Store store
    cdef object kind
    cdef Versions versions
    cdef int64_t notes_read, version_read

    cdef int add_to(self, Changes changes) except -1
    cdef void catch_up(self) noexcept
