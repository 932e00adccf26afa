cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t, uint64_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.components.tiles.hash_table cimport HashTable


cdef struct Place:
    int64_t a
    int64_t b


# All four edges are inclusive.
cdef struct Box:
    int64_t left
    int64_t top
    int64_t right
    int64_t bottom


# One coordinate of a place's cell: `(per_a * a + per_b * b + offset) >> 1`.
cdef struct CellAxis:
    int64_t per_a
    int64_t per_b
    int64_t offset


@cython.final
cdef class ChunkReader:
    cdef HashTable slots
    cdef const uint64_t[:, :, ::1] chunks
    cdef int64_t edge
    cdef int64_t left
    cdef int64_t top
    cdef const uint64_t* chunk

    cdef inline uint64_t bits_at(self, int64_t x, int64_t y) except? 1
    cdef int move_to(self, int64_t x, int64_t y) except -1


@cython.final
cdef class TileCosts:
    cdef const uint64_t[::1] tiles
    cdef const uint8_t[::1] blocks
    cdef const double[::1] weights
    cdef uint64_t recent_tiles[256]
    cdef Py_ssize_t recent_rows[256]

    cdef inline Py_ssize_t row_of(self, uint64_t tile) noexcept


@cython.final
cdef class Lattice:
    cdef bint is_hexagonal
    cdef CellAxis x
    cdef CellAxis y
    cdef Vec2 origin
    cdef Vec2 a_step
    cdef Vec2 b_step
    cdef Place steps[8]
    cdef double lengths[8]
    cdef uint8_t allowed[256]
    cdef uint8_t first_step[256]
    cdef double diagonal_extra

    cdef Vec2 span(self, double a, double b) noexcept


@cython.final
cdef class CostMap:
    cdef Lattice lattice
    cdef list readers
    cdef list costs
    cdef const int64_t[::1] buildings
    cdef ChunkReader set_solid
    cdef ChunkReader set_weight
    cdef Box limits
    cdef Box box
    cdef double lightest

    cdef double cell_weight(self, int64_t x, int64_t y) except -1
    cdef int read(self, Box box, double* weights) except -1
    cdef double weight(self, Place place) except -1


cdef inline int64_t cell_coordinate(CellAxis axis, Place place) noexcept:
    return (axis.per_a * place.a + axis.per_b * place.b + axis.offset) >> 1


cdef inline bint contains(Box box, int64_t a, int64_t b) noexcept:
    return box.left <= a <= box.right and box.top <= b <= box.bottom


cdef inline int64_t key_of(int64_t x, int64_t y) noexcept:
    return <int64_t>((<uint64_t>y << 32) + <uint64_t>x)


cdef inline uint8_t steps_from(Lattice lattice, const double* weight, Py_ssize_t stride) noexcept:
    """Return the steps that may be taken from an open cell in a block of weights. It must not be on the border."""
    return lattice.allowed[
        (weight[1] < INFINITY)
        | (weight[stride] < INFINITY) << 1
        | ((weight - 1)[0] < INFINITY) << 2
        | (weight[-stride] < INFINITY) << 3
        | (weight[stride + 1] < INFINITY) << 4
        | (weight[stride - 1] < INFINITY) << 5
        | (weight[-stride - 1] < INFINITY) << 6
        | (weight[-stride + 1] < INFINITY) << 7
    ]


cdef inline int reverse(int step) noexcept:
    return step ^ 2
