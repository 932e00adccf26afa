cimport cython

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport Body, Colliders
from mainframe_ecs.systems.physics.geometry cimport Visitor
from mainframe_ecs.systems.physics.sweeps cimport Mover, PairVisitor


cdef enum:
    MAX_DIRECTIONS = 24


# What a mover is freed from.
cdef enum:
    FIXED = 1  # static bodies and the tile layers that stand still
    TILES = 2  # every tile layer


cdef enum Outcome:
    FREED
    WEDGED  # its centre is in the open, but it fits nowhere near
    BURIED  # too deep to come out


@cython.final
cdef class Overlap(PairVisitor):
    cdef double depth
    cdef Vec2 normal
    cdef Vec2 direction
    cdef double exit
    cdef bint collects_directions
    cdef Vec2 directions[MAX_DIRECTIONS]
    cdef int direction_count
    cdef Py_ssize_t pairs_met

    cdef void add_direction(self, Vec2 direction) noexcept


@cython.final
cdef class Line(Visitor):
    cdef Vec2 start
    cdef Vec2 motion
    cdef bint is_blocked


@cython.final
cdef class Depenetrator:
    cdef Colliders colliders
    cdef int kinds
    cdef Mover* mover
    cdef Body only
    cdef Matches solids
    cdef Overlap overlap
    cdef Line line
    cdef Vec2 centre
    cdef bint is_buried
    cdef double reach
    cdef Vec2 best
    cdef double best_length

    cdef int way_out(self, Mover* mover, Body only, Vec2* push) except -1
    cdef double burial_limit(self, Mover* mover, Body only, bint tiles_only) except -1
    cdef int gather(self, double reach) except -1
    cdef bint is_blocked(self, Body body, Vec2 start, Vec2 motion) except -1
    cdef bint overlaps_at(self, Vec2 push, Vec2 direction) except -1
    cdef bint settle(self, Vec2 push) except -1
    cdef bint offer(self, Vec2 push) except -1
    cdef int march(self, Vec2 direction, double limit) except -1
    cdef bint any_blocks(self, Vec2 start, Vec2 motion) except -1
