# The easing curves, by the values of `Ease`: `ease // 3` is the family, and `ease % 3` is IN, OUT or IN_OUT.

from libc.math cimport M_PI, cos, pow


cdef inline double exponential(double t) noexcept nogil:
    return (pow(2, 10 * t) - 1) / 1023


cdef inline double parabola(double t, double peak, double height) noexcept nogil:
    return height - 121.0 / 16 * ((t - peak / 11) * (t - peak / 11))


cdef inline double eased_in(int family, double t) noexcept nogil:
    cdef double pull = 1.70158  # overshoots by a tenth
    if family == 1:
        return 1 - cos(t * M_PI / 2)
    if family == 2:
        return t * t
    if family == 3:
        return pow(t, 3)
    if family == 4:
        return exponential(t)
    if family == 5:
        return t * t * ((pull + 1) * t - pull)
    if family == 6:
        return exponential(t) * cos((1 - t) * 2 * M_PI / 0.3)
    if family == 7:  # bounces of one curvature, each a quarter of the height of the next
        return max(parabola(t, 0.5, 1.0 / 64), parabola(t, 2, 1.0 / 16), parabola(t, 5, 0.25), parabola(t, 11, 1))
    return t


cdef inline double eased(int ease, double t) noexcept nogil:
    """Return a share of the time as a share of the way."""
    cdef int family = ease // 3
    if ease % 3 == 1:
        return 1 - eased_in(family, 1 - t)
    if ease % 3 == 2:
        return eased_in(family, 2 * t) / 2 if t < 0.5 else 1 - eased_in(family, 2 - 2 * t) / 2
    return eased_in(family, t)
