cimport cython
from libc.stdint cimport int64_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.colliders cimport Body
from mainframe_ecs.systems.physics.depenetration cimport Depenetrator
from mainframe_ecs.systems.physics.sweeps cimport Contact, Mover, Sweeper


cdef enum Surface:
    FLOOR
    WALL
    CEILING


# The fields of `CharacterBody` that `Mover` does not have.
cdef struct Settings:
    bint is_floating
    double snap_length
    double steepest  # the most that snapping follows a slope down, in pixels for each pixel along
    double head_on_cosine
    bint stops_on_slope
    bint keeps_speed
    bint blocks_on_wall
    bint slides_on_ceiling
    int max_slides
    int floor_layers
    int wall_layers
    int on_leave


@cython.final
cdef class Character:
    cdef Body body
    cdef Mover mover
    cdef Settings settings
    cdef Vec2 velocity
    cdef Vec2 motion  # its own, in this tick
    cdef Vec2 last_floor_normal
    cdef bint is_rising

    # What the move found.
    cdef bint on_floor
    cdef bint on_wall
    cdef bint on_ceiling
    cdef bint is_buried
    cdef Vec2 floor_normal
    cdef Vec2 wall_normal
    cdef Body floor
    cdef Body wall
    cdef Contact* contacts
    cdef Py_ssize_t contact_count
    cdef Py_ssize_t contact_capacity

    # How other bodies move it.
    cdef Body platform
    cdef Vec2 anchor  # where it stands, in the platform's own space
    cdef Vec2 anchor_seen  # where that was in the world when it last followed
    cdef Vec2 position_seen  # and where it was itself
    cdef Vec2 carry  # how far its platform has gone in this tick
    cdef Vec2 inherited  # the part of that which its parents share
    cdef Vec2 owed  # motion of its parents that it has yet to be swept along
    cdef bint moves_with_parent  # whether its platform's motion includes its parents'
    cdef bint is_carried  # all the way
    cdef Vec2 start  # where it began the tick
    cdef Vec2 travel_start  # where `real_velocity` is measured from
    cdef Vec2 stored  # where its entity was when it last looked
    cdef object columns  # those of its table
    cdef Py_ssize_t row
    cdef bint is_shoving
    cdef int64_t jammed_in
    cdef bint is_ordered
    cdef bint has_moved

    cdef void begin(self, bint was_on_floor, double dt) noexcept
    cdef int move_and_slide(self, Sweeper sweeper, Depenetrator depenetrator) except -1
    cdef int touch(self, const Contact* contact, bint is_collision) except -1

    cdef int gather(self, Sweeper sweeper, double extra) except -1
    cdef int leave_overlaps(self, Sweeper sweeper, Depenetrator depenetrator) except -1
    cdef int regain_margin(self, Sweeper sweeper) except -1
    cdef int slide(self, Sweeper sweeper) except -1
    cdef Vec2 deflect(self, Vec2 left, Vec2 normal, int surface, bint is_first) noexcept
    cdef int snap(self, Sweeper sweeper, Vec2 travel) except -1
    cdef void settle_velocity(self) noexcept


cdef bint leave_fixed_solids(Mover* mover, Depenetrator depenetrator) except -1
