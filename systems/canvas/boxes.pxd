cimport cython

from mainframe_ecs.components.math.vectors cimport Vec2


cdef struct Box:
    Vec2 low
    Vec2 high


@cython.final
cdef class Boxes:
    cdef readonly object use
    cdef readonly object corners
    cdef object reaches
    cdef Box* box_at
    cdef float* reach_at  # no part of the box is further from the entity's origin than this, along either axis
    cdef Py_ssize_t end

    cdef void widen(self, Py_ssize_t index, Vec2 low, Vec2 high) noexcept
