"""Whether straight lines between the centres of cells pass through solid ones. The arithmetic is exact."""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t

from mainframe_ecs.systems.navigation.cost_map cimport CostMap, Place

# The steps across a cell's sides, in turn around it, with the first again at the end.
cdef Place[5] SQUARE_SIDES = [Place(1, 0), Place(0, 1), Place(-1, 0), Place(0, -1), Place(1, 0)]
cdef Place[7] HEXAGON_SIDES = [
    Place(1, 0), Place(0, 1), Place(-1, 1), Place(-1, 0), Place(0, -1), Place(1, -1), Place(1, 0)
]


def can_see(CostMap cost_map not None, int64_t start_a, int64_t start_b, int64_t end_a, int64_t end_b):
    """The two end cells themselves never block."""
    return is_visible(cost_map, Place(start_a, start_b), Place(end_a, end_b))


def can_see_each(CostMap cost_map not None, const int64_t[:, :] lines not None):
    """Each column of `lines` has the four numbers that `can_see` takes."""
    cdef Py_ssize_t i
    if lines.shape[0] != 4:
        raise ValueError(f"lines has {lines.shape[0]} rows; give four")
    result = np.empty(lines.shape[1], bool)
    cdef uint8_t[::1] visible = result.view(np.uint8)
    for i in range(lines.shape[1]):
        PyErr_CheckSignals()
        visible[i] = is_visible(cost_map, Place(lines[0, i], lines[1, i]), Place(lines[2, i], lines[3, i]))
    return result


cdef bint is_visible(CostMap cost_map, Place start, Place end) except -1:
    # A line through a corner or along a border may pass it on either side.
    return is_clear(cost_map, start, end, 1) or is_clear(cost_map, start, end, -1)


cdef bint is_clear(CostMap cost_map, Place start, Place end, int bias) except -1:
    """Walk the cells on a line. `bias` is the sign given to a corner that lies exactly on it."""
    cdef bint is_hexagonal = cost_map.lattice.is_hexagonal
    cdef const Place* sides = &HEXAGON_SIDES[0] if is_hexagonal else &SQUARE_SIDES[0]
    cdef int count = 6 if is_hexagonal else 4
    cdef Place way = Place(end.a - start.a, end.b - start.b)
    cdef Place here = Place(0, 0)
    cdef int64_t corners[6]
    cdef int64_t centre
    cdef int side
    # A corner is the sum of the steps on either side of it, over `count / 2`, from its cell's centre.
    for side in range(count):
        corners[side] = 2 * (cross(way, sides[side]) + cross(way, sides[side + 1])) + bias
    while here.a != way.a or here.b != way.b:
        if (here.a or here.b) and cost_map.weight(Place(start.a + here.a, start.b + here.b)) == INFINITY:
            return False
        # The line leaves by the side at which the corners change from one side of it to the other.
        centre = count * cross(way, here)
        side = 0
        while not centre + corners[side - 1 if side else count - 1] < 0 < centre + corners[side]:
            side += 1
        here = Place(here.a + sides[side].a, here.b + sides[side].b)
    return True


cdef inline int64_t cross(Place first, Place second) noexcept:
    return first.a * second.b - first.b * second.a
