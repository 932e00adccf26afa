cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, vec
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column


cdef enum:
    INTERVALS = 128  # in the table of a ramp
    SEED_BITS = 22  # the GPU gets a heading in the rest of the word
    SEED_MASK = (1 << 22) - 1


# What a particle draws a random number for. particles.wgsl has the first two and the last three, and more after them.
cdef enum Purpose:
    LIFETIME
    POINT
    SPEED
    SPREAD
    ACROSS
    DOWN
    AROUND
    OUTWARDS
    LINEAR_ACCEL
    RADIAL_ACCEL
    TANGENTIAL_ACCEL
    DAMPING
    ORBIT
    ANGLE = 16
    SPIN
    SCALE


cdef struct Range:
    double least
    double most


# A copy of one row of `Particles`, whose fields these are, in order. An object is its handle.
cdef struct Emitter:
    int32_t texture
    uint8_t emitting
    int32_t amount
    double lifetime
    double lifetime_randomness
    uint8_t one_shot
    double explosiveness
    double randomness
    double preprocess
    double speed_scale
    uint8_t local_coords
    uint32_t seed
    Vec2 emission_offset
    Vec2 emission_extents
    double emission_radius
    double emission_inner_radius
    int32_t emission_points
    Vec2 direction
    double spread
    Range initial_velocity
    Vec2 gravity
    Range linear_accel
    int32_t linear_accel_curve
    Range radial_accel
    int32_t radial_accel_curve
    Range tangential_accel
    int32_t tangential_accel_curve
    Range damping
    int32_t damping_curve
    Range orbit_velocity
    int32_t orbit_velocity_curve
    Range angle
    int32_t angle_curve
    Range angular_velocity
    int32_t angular_velocity_curve
    uint8_t align_y
    Range scale
    int32_t scale_curve
    int32_t scale_x_curve
    int32_t scale_y_curve
    float color[4]
    int32_t color_ramp
    int32_t color_initial_ramp
    Range hue_variation
    int32_t hue_variation_curve
    uint8_t oldest_on_top
    float region[4]
    int32_t hframes
    int32_t vframes
    Range anim_speed
    int32_t anim_speed_curve
    Range anim_offset
    int32_t anim_offset_curve
    uint8_t anim_loop


# All that is random about a particle follows from its seed.
cdef struct Particle:
    float x, y  # from its source, so that small moves add up however far from the origin that is
    float velocity_x, velocity_y
    float age
    uint32_t seed
    float source_x, source_y  # where it was emitted, from the pool's origin


# A range, and the table that multiplies it over life or NULL.
cdef struct Varying:
    Range range
    const float* curve


# What moving particles needs of an emitter.
cdef struct Forces:
    Vec2 gravity
    double lifetime
    double lifetime_randomness
    float surely_alive  # the age that every particle reaches
    bint only_gravity
    bint has_linear, has_radial, has_orbit, has_curves  # `has_radial` covers tangential too
    Varying linear, radial, tangential, damping, orbit


@cython.final
cdef class Pool:
    cdef readonly Py_ssize_t count
    cdef readonly bint is_local  # whether places are in the emitter's space, and not the canvas's
    cdef readonly bint is_running  # whether the emitter was emitting in the last tick
    cdef readonly double phase  # how far through its lifetime-long cycle the emitter is; negative before any birth
    cdef readonly uint32_t cycle
    cdef readonly uint32_t born  # how many particles it has had, which numbers the next one's seed
    cdef Vec2 origin
    cdef double last_step  # in seconds
    cdef object array
    cdef Particle* particles

    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef void follow(self, Vec2 place) noexcept
    cdef void enter_space(self, bint is_local, const Transform* placed) noexcept


@cython.final
cdef class Pairs:
    cdef bint is_given
    cdef Py_ssize_t count
    cdef Vec2 only
    cdef object rows

    cdef int require_rows(self, Py_ssize_t bursts, str name) except -1
    cdef Vec2 row(self, Py_ssize_t row) noexcept


@cython.final
cdef class Pools:
    cdef readonly dict by_entity
    cdef readonly int64_t version
    cdef Store store

    cdef Pool pool_for(self, int64_t entity)
    cdef Transform placed(self, int64_t entity) except *
    cdef int burst_one(
        self, int64_t entity, kind, Py_ssize_t count, Pairs at, Pairs directions, Py_ssize_t first, Py_ssize_t bursts
    ) except -1


cdef int check_exposed(Store store, Column column) except -1
cdef int read_emitter(Column column, Py_ssize_t row, Emitter* emitter) except -1
cdef Forces forces_of(Store store, const Emitter* emitter) except *
cdef const float* table_at(Store store, int32_t handle) except? NULL


cdef inline Vec2 place_of(const Particle* particle, Vec2 origin) noexcept nogil:
    return vec(origin.x + particle.source_x + particle.x, origin.y + particle.source_y + particle.y)


cdef inline uint32_t scrambled(uint32_t bits) noexcept nogil:
    """Return a hash in which each bit depends on every bit given. The constants are MurmurHash3's."""
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U
    return bits ^ bits >> 16


cdef inline float chance(uint32_t seed, uint32_t purpose) noexcept nogil:
    """Return a number from 0 to just below 1. The GPU works out the same one."""
    return <int32_t>(scrambled(seed + purpose * 0x9E3779B9U) >> 8) * <float>(1.0 / 16777216)


cdef inline double drawn_from(Range range, uint32_t seed, Purpose purpose) noexcept nogil:
    if range.least == range.most:
        return range.least
    return range.least + (range.most - range.least) * chance(seed, purpose)


cdef inline float lifetime_of(const Forces* forces, uint32_t seed) noexcept nogil:
    return <float>forces.lifetime * (1 - <float>forces.lifetime_randomness * chance(seed, LIFETIME))


cdef inline double value_of(const Varying* varying, uint32_t seed, Purpose purpose, double life) noexcept nogil:
    """Return a particle's own value when `life` of the way from its birth to its death."""
    cdef double value = drawn_from(varying.range, seed, purpose)
    if varying.curve == NULL:
        return value
    cdef double place = (min(life, 1) if life > 0 else 0) * INTERVALS
    cdef int before = min(<int>place, INTERVALS - 1)
    cdef const float* samples = varying.curve + 4 * before
    return value * (samples[0] + (samples[4] - samples[0]) * (place - before))
