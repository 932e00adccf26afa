cimport cython


@cython.final
cdef class Handles:
    cdef readonly object objects
    cdef readonly Py_ssize_t sweeps
    cdef readonly bint crowded  # whether enough has been added for a sweep to be worth its cost
    cdef dict by_value
    cdef dict by_identity
    cdef list free
    cdef Py_ssize_t credit

    cdef Py_ssize_t handle_of(self, value) except -1
    cdef object object_at(self, Py_ssize_t handle)
