cimport cython

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport Body, Colliders
from mainframe_ecs.systems.physics.geometry cimport Convex
from mainframe_ecs.systems.physics.sweeps cimport Contact, Mover, PairVisitor


@cython.final
cdef class Touching(PairVisitor):
    cdef double depth
    cdef dict hits
    cdef bint is_found

    cdef bint overlaps(self, Body body, Mover* mover, double depth) except -1


@cython.final
cdef class FirstHit(PairVisitor):
    cdef double distance
    cdef bint is_ray
    cdef bint starts_on_tile
    cdef Vec2 start_surface


@cython.final
cdef class Queries:
    cdef Colliders colliders
    cdef Matches nearby
    cdef Touching touching
    cdef FirstHit first_hit
    cdef Body shape
    cdef Convex dot
    cdef Mover probe
    cdef bint is_point

    cdef void probe_with_point(self, Vec2 point) noexcept
    cdef int probe_with_shape(self, shape, Vec2 position, rotation) except -1
    cdef int search(self, Vec2 motion, mask, exclude, areas) except -1
    cdef int gather(self, Vec2 motion, int mask, excluded, bint areas) except -1
    cdef bint cast(self, Vec2 motion, bint from_inside) except -1
    cdef bint is_deep_in_tiles(self) except -1
    cdef Vec2 surface_along(self, Vec2 direction) except *
    cdef bint has_tile_at(self, Vec2 offset) except -1
    cdef list overlapping(self)


cdef object hit_of(const Contact* contact)
cdef int mask_of(value) except -1
cdef object id_array(list entities)
