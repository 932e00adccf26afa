from libc.stdint cimport uint8_t

from mainframe_ecs.components.math.vectors cimport Vec2, vec
from mainframe_ecs.components.storage.table cimport Column


# From a camera's entity to what it shows, or what it shows itself.
cdef struct Pose:
    Vec2 point
    double angle


cdef inline double number_of(Column column, str name, Py_ssize_t row) except? -1:
    return (<double*>column.pointer(name))[row]


cdef inline bint flag_of(Column column, str name, Py_ssize_t row) except -1:
    return (<uint8_t*>column.pointer(name))[row] != 0


cdef inline Vec2 times(Vec2 a, Vec2 b) noexcept nogil:
    """Multiply them as complex numbers, which turns one by the other."""
    return vec(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)


cdef Vec2 limited(Column cameras, Py_ssize_t row, Vec2 point, Vec2 extent, Vec2 heading) except *
