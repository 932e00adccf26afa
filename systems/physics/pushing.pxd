cimport cython
from libc.stdint cimport int64_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport Body, Colliders, Motion
from mainframe_ecs.systems.physics.sliding cimport Character
from mainframe_ecs.systems.physics.sweeps cimport Contact, Sweeper


@cython.final
cdef class Pusher:
    cdef Colliders colliders
    cdef Sweeper sweeper
    cdef Matches in_the_way
    cdef double dt
    cdef int ignoring
    cdef int64_t ignored_family
    cdef bint keeps_pace
    cdef int64_t attempt
    cdef Py_ssize_t shoves_left

    cdef bint carry(self, Character character, Vec2 motion, int ignoring) except -1
    cdef int push_all(self, Body body, double carried) except -1

    cdef void begin(self, int ignoring, int64_t ignored_family, bint keeps_pace) noexcept
    cdef bint shove(self, Character character, Vec2 motion, int depth) except -1
    cdef bint can_shove(self, Character other, int depth) noexcept
    cdef int shove_ahead(
        self, Character character, Character other, Vec2 motion, const Contact* met, int depth
    ) except -1
    cdef int push(self, Character character, Vec2 motion, Contact* contact, int depth) except -1
    cdef bint run_over(self, Body body, Character character, Vec2* end, Contact* contact) except -1


cdef Vec2 to_end(const Motion* motion, Vec2 point, double share) noexcept
