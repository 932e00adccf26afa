cimport cython
from libc.stdint cimport int64_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport Body, Colliders
from mainframe_ecs.systems.physics.geometry cimport Aabb, Convex, Obstacle, Proximity, Visitor


# Distances in pixels. Cython has no other way to share a constant that is not whole.
cdef extern from *:
    const double TOUCH "1e-6"  # shapes that overlap by less only touch
    const double UNDERFOOT "0.5"  # how near a one-way floor must be to be dropped through


cdef enum:
    MAX_PUSHES = 4  # out of overlaps, in one go


# What `Sweeper.gather` leaves out.
cdef enum Ignoring:
    NOTHING = 0
    RIGID_BODIES = 1
    MOVING_KINEMATIC_BODIES = 2
    ALL_BUT_TILES = 4


# A shape that is being moved.
cdef struct Mover:
    const Convex* pieces
    Py_ssize_t piece_count
    Aabb bounds
    Vec2 position
    int64_t entity
    int layer
    int mask
    double margin
    Vec2 up
    double floor_cosine  # above 1 if nothing is a floor
    bint is_grounded  # it was on a floor, and is not leaving it
    bint is_dropping
    bint is_crowded  # it may have come nearer to something than its margin
    double wedge_depth  # if it is too large for the gap that it is in, by how much, and along which axis
    Vec2 wedge_normal


cdef struct Contact:
    void* body  # good until the colliders are next updated
    int64_t entity
    Vec2 point
    Vec2 normal
    double fraction  # of the motion
    double gap  # between the shapes, before any motion
    bint is_one_way
    bint is_on_tile
    bint is_on_corner
    int64_t cell_x
    int64_t cell_y
    Vec2 sidestep  # a step within the margin that would clear the obstacle, or zero


cdef class PairVisitor(Visitor):
    cdef Mover* mover
    cdef void* body
    cdef const Obstacle* obstacle
    cdef const Convex* piece
    cdef Convex difference
    cdef Vec2 position
    cdef Vec2 motion
    cdef double clearance  # solid pieces that stay this far off along an axis are of no interest
    cdef Contact contact
    cdef double rank  # of the contact; the least wins
    cdef double off_centre

    cdef inline bint stays_clear(self, Aabb own, Aabb other) noexcept:
        return (
            ((other.low.x - own.high.x >= self.clearance) & (self.motion.x <= 0))
            | ((own.low.x - other.high.x >= self.clearance) & (self.motion.x >= 0))
            | ((other.low.y - own.high.y >= self.clearance) & (self.motion.y <= 0))
            | ((own.low.y - other.high.y >= self.clearance) & (self.motion.y >= 0))
        )

    cdef int search(self, Matches nearby, Vec2 motion, double room) except -1
    cdef int meet(self, Vec2 point, Proximity near) except -1
    cdef bint offer(self, double rank, Vec2 position, Vec2 normal, double gap) noexcept
    cdef Vec2 one_way_top(self, Vec2 point, Vec2 normal, bint steep_too, double* depth) noexcept
    cdef double depth_below(self, Vec2 point, Vec2 normal) noexcept


@cython.final
cdef class Cast(PairVisitor):
    cdef double distance
    cdef double margin
    cdef bint leaves_overlaps

    cdef bint meet_solid(self, Vec2 point, Proximity near, Proximity* entry, double* delay) noexcept
    cdef bint meet_one_way(self, Vec2 point, Proximity near, Proximity* entry) noexcept
    cdef double room_for_other(self, Proximity near) noexcept
    cdef Vec2 sidestep(self, Vec2 point) noexcept


@cython.final
cdef class Survey(PairVisitor):
    cdef Vec2 velocity
    cdef bint for_margins
    cdef Contact handled[MAX_PUSHES]
    cdef int handled_count
    cdef bint overlaps_fixed
    cdef bint is_on_one_way
    cdef bint is_entering_gap


@cython.final
cdef class Sweeper:
    cdef Colliders colliders
    cdef Mover* mover
    cdef Matches nearby
    cdef Visitor finder
    cdef Cast caster
    cdef Survey survey

    cdef int gather(self, Mover* mover, double reach, int ignoring, int64_t ignored_family) except -1
    cdef int gather_one(self, Mover* mover, Body body) except -1
    cdef bint cast(self, Vec2 motion, Contact* contact) except -1
    cdef bint cast_with(self, Vec2 motion, double margin, bint leaves_overlaps, Contact* contact) except -1
    cdef bint advance(self, Vec2* motion, Contact* contact) except -1
    cdef bint should_sidestep(self, const Contact* contact, Vec2 motion) except -1
    cdef bint find_overlap(self, Vec2 velocity, bint for_margins, int handled_count) except -1


cdef Mover mover_of(Body body) noexcept
cdef Mover new_mover(const Convex* pieces, Py_ssize_t piece_count, Aabb bounds, Vec2 position) noexcept
