# The named tuples of affine.py as C structs, and back. It is all inline, so this file has no module of its own.

from libc.math cimport fabs

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, as_vec, inverse, transform_point, vec


cdef struct Edges:
    double left
    double top
    double right
    double bottom


cdef inline object named(kind, tuple items):
    """Return a named tuple. Its own constructor is Python, and takes several times as long."""
    return tuple.__new__(kind, items)


cdef inline object as_complex(Vec2 vector):
    cdef double complex point
    point.real = vector.x
    point.imag = vector.y
    return point


cdef inline Transform as_transform(affine) except *:
    return Transform(as_vec(affine[0]), as_vec(affine[1]), as_vec(affine[2]))


cdef inline tuple affine_items(Transform transform):
    return as_complex(transform.x), as_complex(transform.y), as_complex(transform.origin)


cdef inline Edges as_edges(bounds) except *:
    return Edges(bounds[0], bounds[1], bounds[2], bounds[3])


cdef inline tuple bounds_items(Edges box):
    return box.left, box.top, box.right, box.bottom


cdef inline Edges edges_before(const Transform* transform, Edges box) noexcept nogil:
    """Return the upright box around what lands in a box. It is exact if the transform is upright."""
    cdef Vec2 x = transform.x, y = transform.y, origin = transform.origin
    if x.y == 0 and y.x == 0 and x.x >= 0 and y.y >= 0:
        return Edges(
            (box.left - origin.x) / x.x,
            (box.top - origin.y) / y.y,
            (box.right - origin.x) / x.x,
            (box.bottom - origin.y) / y.y,
        )
    cdef Transform back = inverse(transform)
    cdef Vec2 half = vec((box.right - box.left) / 2, (box.bottom - box.top) / 2)
    cdef Vec2 centre = transform_point(&back, vec(box.left + half.x, box.top + half.y))
    cdef double across = fabs(back.x.x) * half.x + fabs(back.y.x) * half.y
    cdef double down = fabs(back.x.y) * half.x + fabs(back.y.y) * half.y
    return Edges(centre.x - across, centre.y - down, centre.x + across, centre.y + down)
