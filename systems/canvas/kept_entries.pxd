cimport cython
from libc.stdint cimport uint32_t

from mainframe_ecs.systems.canvas.records cimport Appearance, Entry
from mainframe_ecs.systems.canvas.sorting cimport Keys


@cython.final
cdef class KeptEntries:
    cdef object room
    cdef Entry* entries
    cdef Py_ssize_t count, capacity
    cdef Py_ssize_t start, stop  # of the entries that the last `splice` changed or shifted
    cdef Py_ssize_t gap  # during a `splice`, how many places just before `stop` are free

    cdef int reserve(self, Py_ssize_t count) except -1
    cdef int fill(self, const Entry* entries, const uint32_t* order, Py_ssize_t count) except -1
    cdef Py_ssize_t splice(
        self, ranks, const Entry* added, Py_ssize_t count, Keys keys, const Appearance* appearances, dict own_draws
    ) except -1
    cdef Py_ssize_t remove(self, ranks, const Appearance* appearances, dict own_draws) except -1
    cdef void move_gap(self, Py_ssize_t stop) noexcept
    cdef void insert(self, const Entry* added, Py_ssize_t count, Keys keys) noexcept
