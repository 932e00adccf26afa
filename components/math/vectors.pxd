# Vectors and affine transforms for kernels. They are all inline, so this file has no module of its own.

from libc.math cimport cos, sin, sqrt


cdef struct Vec2:
    double x
    double y


# The images of the two unit vectors and of the origin.
cdef struct Transform:
    Vec2 x
    Vec2 y
    Vec2 origin


cdef inline Vec2 vec(double x, double y) noexcept nogil:
    cdef Vec2 result
    result.x = x
    result.y = y
    return result


cdef inline Vec2 as_vec(double complex point) noexcept:
    return vec(point.real, point.imag)


cdef inline Vec2 add(Vec2 a, Vec2 b) noexcept nogil:
    return vec(a.x + b.x, a.y + b.y)


cdef inline Vec2 sub(Vec2 a, Vec2 b) noexcept nogil:
    return vec(a.x - b.x, a.y - b.y)


cdef inline Vec2 scale(Vec2 a, double factor) noexcept nogil:
    return vec(a.x * factor, a.y * factor)


cdef inline double dot(Vec2 a, Vec2 b) noexcept nogil:
    return a.x * b.x + a.y * b.y


cdef inline double cross(Vec2 a, Vec2 b) noexcept nogil:
    return a.x * b.y - a.y * b.x


cdef inline double length(Vec2 a) noexcept nogil:
    return sqrt(dot(a, a))


cdef inline Transform translation(Vec2 origin) noexcept nogil:
    cdef Transform result
    result.x = vec(1, 0)
    result.y = vec(0, 1)
    result.origin = origin
    return result


cdef inline Transform turned(Vec2 origin, double angle) noexcept nogil:
    cdef Transform result
    result.x = vec(cos(angle), sin(angle))
    result.y = vec(-result.x.y, result.x.x)
    result.origin = origin
    return result


cdef inline Vec2 transform_vector(const Transform* transform, Vec2 vector) noexcept nogil:
    return add(scale(transform.x, vector.x), scale(transform.y, vector.y))


cdef inline Vec2 transform_point(const Transform* transform, Vec2 point) noexcept nogil:
    return add(transform_vector(transform, point), transform.origin)


cdef inline Transform compose(const Transform* outer, const Transform* inner) noexcept nogil:
    """Return the transform that applies `inner` and then `outer`."""
    cdef Transform result
    result.x = transform_vector(outer, inner.x)
    result.y = transform_vector(outer, inner.y)
    result.origin = transform_point(outer, inner.origin)
    return result


cdef inline double determinant(const Transform* transform) noexcept nogil:
    return cross(transform.x, transform.y)


cdef inline Transform inverse(const Transform* transform) noexcept nogil:
    """The caller has checked that the determinant is not zero."""
    cdef double area = determinant(transform)
    cdef Transform result
    result.x = vec(transform.y.y / area, -transform.x.y / area)
    result.y = vec(-transform.y.x / area, transform.x.x / area)
    result.origin = scale(transform_vector(&result, transform.origin), -1)
    return result
