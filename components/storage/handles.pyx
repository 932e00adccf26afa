"""Strings and resources, stored in tables as integer handles. Handle 0 is None."""

import numpy as np

from mainframe_ecs.components.math.arrays import grown

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint8_t

cnp.import_array()

cdef Py_ssize_t LEAST_CREDIT = 256  # new objects between sweeps; a large one counts once for each 64 KiB


@cython.final
cdef class Handles:
    def __cinit__(self):
        self.objects = np.full(16, None, object)
        self.by_value = {}
        self.by_identity = {}  # of the objects that are stored, so that using one again needs no hash of its value
        self.free = list(range(15, 0, -1))
        self.credit = LEAST_CREDIT

    def __len__(self):
        return len(self.by_value)

    def __contains__(self, value):
        return <size_t><PyObject*>value in self.by_identity

    def encode(self, value):
        """Return the handle of one object, or the handles of an object array."""
        if not cnp.PyArray_Check(value):
            return self.handle_of(value)
        cdef list items = value.tolist()
        result = np.empty(len(items), np.int32)
        cdef int32_t[::1] handles = result
        cdef Py_ssize_t place
        cdef bint is_repeat
        for place in range(len(items)):
            is_repeat = place > 0 and items[place] is items[place - 1]
            handles[place] = handles[place - 1] if is_repeat else self.handle_of(items[place])
        return result

    def decode(self, handles):
        return self.objects.take(handles)

    cdef object object_at(self, Py_ssize_t handle):
        if not 0 <= handle < cnp.PyArray_DIM(self.objects, 0):
            return None
        return <object>(<PyObject**>cnp.PyArray_DATA(self.objects))[handle]

    cdef Py_ssize_t handle_of(self, value) except -1:
        if value is None:
            return 0
        identity = <size_t><PyObject*>value
        handle = self.by_identity.get(identity)
        if handle is not None:
            return handle
        try:
            key = (type(value), value)
            handle = self.by_value.get(key)
        except TypeError:
            key = identity
        if handle is None:
            if not self.free:
                size = len(self.objects)
                self.objects = grown(self.objects, 2 * size)
                self.free = list(range(2 * size - 1, size - 1, -1))
            handle = self.free.pop()
            self.objects[handle] = value
            self.by_value[key] = self.by_identity[identity] = handle
            self.credit -= 1 + (getattr(value, "_nbytes", 0) >> 16)
            self.crowded = self.credit <= 0
        return handle

    def review(self, in_use):
        """Ask for a sweep if an object that may be large has its handle in none of the given arrays.

        Values that compare by content, such as names and shapes, are small and keep coming back, so they wait.
        """
        for value in self.objects[~marked(in_use, len(self.objects))]:
            if value is not None and (type(value).__eq__ is object.__eq__ or cnp.PyArray_Check(value)):
                self.crowded = True

    def sweep(self, in_use):
        """Let go of every object whose handle is in none of the given arrays."""
        used = marked(in_use, len(self.objects))
        unused = [handle for handle in self.by_value.values() if not used[handle]]
        self.by_value = {key: handle for key, handle in self.by_value.items() if used[handle]}
        self.by_identity = {key: handle for key, handle in self.by_identity.items() if used[handle]}
        self.free += unused
        self.sweeps += len(unused) > 0
        self.credit = max(LEAST_CREDIT, len(self.by_value))
        self.crowded = False
        self.objects[unused] = None


cdef object marked(in_use, Py_ssize_t count):
    """Return whether each handle below `count` is in any of some arrays."""
    result = np.zeros(count, np.uint8)
    cdef uint8_t[::1] used = result
    cdef const int32_t[:] handles
    cdef Py_ssize_t row
    for handles in in_use:
        for row in range(handles.shape[0]):
            if 0 <= handles[row] < count:
                used[handles[row]] = True
    return result.view(bool)
