"""Live particles. Each emitter that has had any owns a pool, in which they lie from the oldest to the newest.

A pool holds only what moves. How a particle looks follows from its age and its seed, and the GPU works that out.
"""

import numpy as np

from mainframe_ecs.components.particles.points import EmissionPoints, starts_of
from mainframe_ecs.components.particles.ramps import Gradient, Ramp, table_of
from mainframe_ecs.components.schema import checks

cimport cython
cimport numpy as cnp
from libc.math cimport M_PI, atan2, ceil, cos, fabs, floor, isfinite, sin, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from mainframe_ecs.components.math.vectors cimport (
    Transform,
    Vec2,
    add,
    as_vec,
    determinant,
    inverse,
    length,
    scale,
    sub,
    transform_point,
    transform_vector,
    translation,
    vec,
)
from mainframe_ecs.components.schema.values cimport Accessor
from mainframe_ecs.components.storage.ids cimport IdList, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, stamp
from mainframe_ecs.components.transforms.reader cimport TransformReader

cnp.import_array()

cdef Py_ssize_t CAPACITY = 1 << 22  # of one pool
cdef double SHORTEST = 1e-3
cdef double ROUNDING = 1e-9  # of a cycle: sixty ticks of 1/60 must complete one of a second
cdef float AGE_ROUNDING = 1 - 2e-5  # ages add up in float32
cdef double LONGEST_STEP = 1 / 29.0  # seconds; a longer tick is cut into steps, but never more than `MOST_STEPS`
cdef int MOST_STEPS = 256
cdef double ORIGIN_RANGE = 1 << 18  # pixels: within these of the origin, float32 places a source to 1/64

MOST_PARTICLES = CAPACITY
SHORTEST_LIFE = SHORTEST
PARTICLE = np.dtype([("place", "f4", 2), ("velocity", "f4", 2), ("age", "f4"), ("seed", "u4"), ("source", "f4", 2)])
cdef object NO_PARTICLES = np.zeros(0, PARTICLE)


# Reading an emitter


cdef int check_exposed(Store store, Column column) except -1:
    """Report values that a game wrote into raw arrays, and that the fields would have refused."""
    cdef Accessor accessor
    if column.exposed:
        for accessor in column.layout.accessors:
            if accessor.holds is None and accessor.name in column.exposed:
                store.require_valid(column, accessor.name)
        column.exposed.clear()
    return 0


cdef int read_emitter(Column column, Py_ssize_t row, Emitter* emitter) except -1:
    """Copy a row. A game may hold a raw array for long, so what bounds a loop or an index is brought within limits."""
    cdef Py_ssize_t offset = 0, alignment
    cdef Accessor accessor
    for accessor in column.layout.accessors:
        alignment = cnp.PyDataType_ELSIZE(<cnp.dtype>accessor.dtype)
        offset = (offset + alignment - 1) & -alignment
        if offset + accessor.size > <Py_ssize_t>sizeof(Emitter):
            raise TypeError(f"{accessor.field.label} is not in the struct Emitter; add it there")
        memcpy(<char*>emitter + offset, column.place(accessor, row), accessor.size)
        offset += accessor.size
    emitter.amount = <int32_t>within(emitter.amount, 1, CAPACITY)
    emitter.lifetime = within(emitter.lifetime, SHORTEST, 1e6)
    emitter.lifetime_randomness = within(emitter.lifetime_randomness, 0, 1)
    emitter.explosiveness = within(emitter.explosiveness, 0, 1)
    emitter.randomness = within(emitter.randomness, 0, 1)
    emitter.preprocess = within(emitter.preprocess, 0, 1e6)
    emitter.speed_scale = within(emitter.speed_scale, 0, 1e6)
    emitter.hframes = <int32_t>within(emitter.hframes, 1, 4096)
    emitter.vframes = <int32_t>within(emitter.vframes, 1, 4096)
    return 0


def emitter_at(Column column not None, Py_ssize_t row):
    """Return a row as kernels see it, as a dict, so that a test can hold the struct to the component."""
    cdef Emitter emitter
    read_emitter(column, range(column.table.count)[row], &emitter)
    return emitter


cdef inline double within(double value, double low, double high) noexcept nogil:
    """NaN becomes `low`."""
    return min(value, high) if value > low else low


cdef const float* table_at(Store store, int32_t handle) except? NULL:
    """Return the table of a ramp or a gradient, or NULL. It lasts as long as the handle does."""
    ramp = store.handles.object_at(handle)
    if ramp is None or not isinstance(ramp, (Ramp, Gradient)):
        return NULL
    return <const float*>cnp.PyArray_DATA(table_of(ramp))


cdef inline bint is_zero(const Varying* varying) noexcept nogil:
    return varying.range.least == 0 and varying.range.most == 0


cdef Forces forces_of(Store store, const Emitter* emitter) except *:
    cdef Forces forces
    forces.gravity = emitter.gravity
    forces.lifetime = emitter.lifetime
    forces.lifetime_randomness = emitter.lifetime_randomness
    forces.linear = Varying(emitter.linear_accel, table_at(store, emitter.linear_accel_curve))
    forces.radial = Varying(emitter.radial_accel, table_at(store, emitter.radial_accel_curve))
    forces.tangential = Varying(emitter.tangential_accel, table_at(store, emitter.tangential_accel_curve))
    forces.damping = Varying(emitter.damping, table_at(store, emitter.damping_curve))
    forces.orbit = Varying(emitter.orbit_velocity, table_at(store, emitter.orbit_velocity_curve))
    forces.surely_alive = <float>(forces.lifetime * (1 - forces.lifetime_randomness)) * AGE_ROUNDING
    forces.has_linear = not is_zero(&forces.linear)
    forces.has_radial = not (is_zero(&forces.radial) and is_zero(&forces.tangential))
    forces.has_orbit = not is_zero(&forces.orbit)
    forces.has_curves = forces.linear.curve != NULL or forces.damping.curve != NULL or forces.orbit.curve != NULL
    forces.has_curves |= forces.radial.curve != NULL or forces.tangential.curve != NULL
    forces.only_gravity = is_zero(&forces.damping) and not (forces.has_linear or forces.has_radial or forces.has_orbit)
    return forces


# Moving


cdef inline Vec2 turned_by(Vec2 vector, double angle) noexcept nogil:
    cdef double c = cos(angle), s = sin(angle)
    return vec(vector.x * c - vector.y * s, vector.x * s + vector.y * c)


cdef inline Vec2 unit(Vec2 vector) noexcept nogil:
    cdef double size = length(vector)
    return scale(vector, 1 / size) if size > 0 else vec(0, 0)


cdef inline void push(Particle* particle, const Forces* forces, double dt) noexcept nogil:
    """Move a particle by all its forces. It goes at the mean of its two velocities, which is exact for a steady one."""
    cdef uint32_t seed = particle.seed
    cdef double life = (particle.age + dt / 2) / lifetime_of(forces, seed) if forces.has_curves else 0
    cdef Vec2 before = vec(particle.velocity_x, particle.velocity_y)
    cdef Vec2 away = vec(particle.x, particle.y)
    cdef Vec2 outwards, force = forces.gravity
    if forces.has_linear:
        force = add(force, scale(unit(before), value_of(&forces.linear, seed, LINEAR_ACCEL, life)))
    if forces.has_radial:
        outwards = unit(add(away, scale(before, dt / 2)))
        force = add(force, scale(outwards, value_of(&forces.radial, seed, RADIAL_ACCEL, life)))
        outwards = vec(-outwards.y, outwards.x)
        force = add(force, scale(outwards, value_of(&forces.tangential, seed, TANGENTIAL_ACCEL, life)))
    cdef Vec2 after = add(before, scale(force, dt))
    cdef double speed, loss = value_of(&forces.damping, seed, DAMPING, life) * dt, moving = dt
    if loss > 0:
        speed = length(after)
        after = scale(after, 1 - loss / speed) if speed > loss else vec(0, 0)
        moving = dt if speed > loss else dt * speed / loss
    if forces.has_orbit:
        away = turned_by(away, value_of(&forces.orbit, seed, ORBIT, life) * dt)
    away = add(away, scale(add(before, after), moving / 2))
    particle.x = <float>away.x
    particle.y = <float>away.y
    particle.velocity_x = <float>after.x
    particle.velocity_y = <float>after.y
    particle.age += <float>dt


cdef inline bint is_alive(const Particle* particle, const Forces* forces) noexcept nogil:
    return particle.age < forces.surely_alive or particle.age < lifetime_of(forces, particle.seed) * AGE_ROUNDING


cdef Py_ssize_t push_all(Particle* particles, Py_ssize_t count, Forces forces, double dt) noexcept nogil:
    """Move particles, close the gaps that the dead leave, and return how many live."""
    cdef Py_ssize_t place, kept = 0
    cdef Particle particle
    # Damping brings dust and debris to rest early in their lives, and only these forces can move them again.
    cdef bint can_rest = not (forces.gravity.x or forces.gravity.y or forces.has_radial or forces.has_orbit)
    for place in range(count):
        particle = particles[place]
        if can_rest and particle.velocity_x == 0 and particle.velocity_y == 0:
            particle.age += <float>dt
        else:
            push(&particle, &forces, dt)
        particles[kept] = particle
        kept += is_alive(&particle, &forces)
    return kept


cdef Py_ssize_t drop_all(Particle* particles, Py_ssize_t count, Forces forces, float dt) noexcept nogil:
    """`push_all` for particles that only fall, which most do. `bench/test_particle_speed.py` times both."""
    cdef float gain_x = <float>forces.gravity.x * dt, gain_y = <float>forces.gravity.y * dt
    cdef float drop_x = gain_x * dt / 2, drop_y = gain_y * dt / 2
    cdef Particle* kept = particles
    cdef Particle particle
    cdef Py_ssize_t place
    for place in range(count):
        particle = particles[place]
        particle.x += particle.velocity_x * dt + drop_x
        particle.y += particle.velocity_y * dt + drop_y
        particle.velocity_x += gain_x
        particle.velocity_y += gain_y
        particle.age += dt
        kept[0] = particle
        if is_alive(&particle, &forces):
            kept += 1
    return kept - particles


# Being born


# What making particles needs of an emitter.
cdef struct Source:
    const Emitter* emitter
    uint32_t key  # of its stream of seeds
    Transform to_pool  # from the emitter's space
    double heading  # in the emitter's space
    const double* points  # each an x, a y and the angle of its normal
    Py_ssize_t point_count


cdef Source source_of(Store store, int64_t entity, const Emitter* emitter) except *:
    """The caller fills in `to_pool`."""
    cdef Source source
    source.emitter = emitter
    source.key = scrambled(emitter.seed or ~(<uint32_t>entity ^ scrambled(<uint32_t>(entity >> 32))))
    source.heading = atan2(emitter.direction.y, emitter.direction.x)
    source.point_count = 0
    points = store.handles.object_at(emitter.emission_points)
    if points is not None and isinstance(points, EmissionPoints):
        starts = starts_of(points)
        source.points = <const double*>cnp.PyArray_DATA(starts)
        source.point_count = len(starts)
    return source


cdef inline Py_ssize_t pick(uint32_t seed, Py_ssize_t count) noexcept nogil:
    return scrambled(seed + POINT * 0x9E3779B9U) % count


cdef Particle newborn(const Source* source, uint32_t number) noexcept nogil:
    cdef const Emitter* emitter = source.emitter
    cdef uint32_t seed = scrambled(scrambled(number) ^ source.key) & SEED_MASK
    cdef double heading = source.heading + emitter.spread * (2 * chance(seed, SPREAD) - 1)
    cdef double outer = emitter.emission_radius, inner = min(emitter.emission_inner_radius, outer), radius
    cdef Vec2 place = emitter.emission_offset
    cdef const double* point
    place.x += emitter.emission_extents.x * (2 * chance(seed, ACROSS) - 1)
    place.y += emitter.emission_extents.y * (2 * chance(seed, DOWN) - 1)
    if outer > 0:  # the square root spreads them evenly over the area
        radius = sqrt(inner * inner + (outer * outer - inner * inner) * chance(seed, OUTWARDS))
        place = add(place, turned_by(vec(radius, 0), 2 * M_PI * chance(seed, AROUND)))
    if source.point_count:
        point = source.points + 3 * pick(seed, source.point_count)
        place = add(place, vec(point[0], point[1]))
        heading += point[2]
    cdef Vec2 velocity = turned_by(vec(drawn_from(emitter.initial_velocity, seed, SPEED), 0), heading)
    cdef Vec2 centre = source.to_pool.origin
    place = transform_vector(&source.to_pool, place)
    velocity = transform_vector(&source.to_pool, velocity)
    return Particle(
        <float>place.x, <float>place.y, <float>velocity.x, <float>velocity.y, 0, seed, <float>centre.x, <float>centre.y
    )


cdef int emit_between(Pool pool, const Source* source, const Forces* forces, double start, double now) except -1:
    """Add the particles of the pool's cycle that are due after the phase `start`, aged as they are at `now`."""
    cdef const Emitter* emitter = source.emitter
    cdef double due, spacing = (1 - emitter.explosiveness) / emitter.amount
    cdef Py_ssize_t number, first = 0, stop = emitter.amount if start < 0 else 0
    cdef uint32_t key = scrambled(source.key + pool.cycle)
    cdef Particle* particle
    if spacing > 0:
        first = <Py_ssize_t>within(start / spacing - 2, 0, emitter.amount)
        stop = <Py_ssize_t>within((now + ROUNDING) / spacing + 2, 0, emitter.amount)
    stop = min(stop, first + CAPACITY - pool.count)
    pool.reserve(max(stop - first, 0))
    for number in range(first, stop):
        due = (number + emitter.randomness * chance(key, <uint32_t>number)) * spacing
        if start + ROUNDING < due <= now + ROUNDING:
            particle = pool.particles + pool.count
            particle[0] = newborn(source, pool.born)
            push(particle, forces, max(now - due, 0) * emitter.lifetime)
            pool.born += 1
            pool.count += is_alive(particle, forces)
    return 0


cdef int emit(Pool pool, const Source* source, const Forces* forces, double dt) except -1:
    """Run the emitter's clock on. A one-shot stops at the end of its cycle."""
    cdef double skipped, now = max(pool.phase, 0) + dt / forces.lifetime
    if now >= 3 and not source.emitter.one_shot:  # those of all but the last two cycles would be dead already
        skipped = floor(now) - 1
        now -= skipped
        pool.phase = -1
    while True:
        emit_between(pool, source, forces, pool.phase, now)
        pool.phase = now
        if now + ROUNDING < 1:
            return 0
        now = max(now - 1, 0)
        pool.phase = -1
        pool.cycle += 1
        if source.emitter.one_shot:
            pool.is_running = False
            return 0


cdef int run(Pool pool, const Source* source, const Forces* forces, double seconds) except -1:
    """Move and emit for some seconds, in bounded time however many they are."""
    cdef double unseen = min(seconds, 1e12) - forces.lifetime
    if unseen > 0:  # nothing that is born or alive in this time lasts to the end
        if pool.is_running:
            emit(pool, source, forces, unseen)
        pool.count = 0
        seconds = forces.lifetime
    cdef int steps = 1 if forces.only_gravity else <int>within(ceil(seconds / LONGEST_STEP), 1, MOST_STEPS)
    for _ in range(steps):
        if forces.only_gravity:
            pool.count = drop_all(pool.particles, pool.count, forces[0], <float>seconds)
        else:
            pool.count = push_all(pool.particles, pool.count, forces[0], seconds / steps)
        if pool.is_running:
            emit(pool, source, forces, seconds / steps)
    return 0


@cython.final
cdef class Pool:
    def __cinit__(self):
        self.array = NO_PARTICLES
        self.phase = -1

    cdef int reserve(self, Py_ssize_t extra) except -1:
        if self.count + extra > len(self.array):
            array = np.empty(self.count + extra + self.count // 2 + 8, PARTICLE)
            if self.count:
                memcpy(cnp.PyArray_DATA(array), self.particles, self.count * sizeof(Particle))
            self.array = array
            self.particles = <Particle*>cnp.PyArray_DATA(array)
        return 0

    cdef void follow(self, Vec2 place) noexcept:
        """Keep the origin near where particles are born, so that float32 serves however far out that is."""
        cdef Vec2 shift = sub(self.origin, place)
        cdef Transform moved = translation(shift)
        if (not self.count or fabs(shift.x) + fabs(shift.y) > ORIGIN_RANGE) and isfinite(place.x + place.y):
            transform_all(self.particles, self.count, &moved)
            self.origin = place

    cdef void enter_space(self, bint is_local, const Transform* placed) noexcept:
        """Change to the emitter's space or to the canvas's, and leave the particles where they are."""
        cdef Transform change = placed[0]
        if is_local == self.is_local:
            return
        if is_local and determinant(placed) == 0:
            self.count = 0
        elif is_local:
            change = inverse(placed)
        self.origin = transform_point(&change, self.origin)
        self.is_local = is_local
        change.origin = vec(0, 0)
        transform_all(self.particles, self.count, &change)

    def saved(self):
        """Return the origin, the length of the last step, and a copy of the particles."""
        return (self.origin.x, self.origin.y), self.last_step, self.array[:self.count].copy()


cdef void transform_all(Particle* particles, Py_ssize_t count, const Transform* change) noexcept nogil:
    cdef Particle* particle
    cdef Vec2 place, velocity, source
    cdef Py_ssize_t number
    for number in range(count):
        particle = particles + number
        place = transform_vector(change, vec(particle.x, particle.y))
        velocity = transform_vector(change, vec(particle.velocity_x, particle.velocity_y))
        source = transform_point(change, vec(particle.source_x, particle.source_y))
        particle.x, particle.y = <float>place.x, <float>place.y
        particle.velocity_x, particle.velocity_y = <float>velocity.x, <float>velocity.y
        particle.source_x, particle.source_y = <float>source.x, <float>source.y


cdef void aim(Source* source, Pool pool, const Transform* placed, Vec2 place) noexcept:
    """Have particles start from a place in the pool's space. `placed` takes the emitter's space to the canvas."""
    source.to_pool = translation(vec(0, 0)) if pool.is_local else placed[0]
    source.to_pool.origin = sub(place, pool.origin)


@cython.final
cdef class Pairs:
    """An argument that is None, one point or many. A plain (x, y) needs no array, since games burst one at a time."""

    def __cinit__(self, value, str name):
        self.is_given = value is not None
        self.count = 1
        if value is None:
            return
        if type(value) is tuple and len(<tuple>value) == 2:
            x, y = <tuple>value
            if is_plain_number(x) and is_plain_number(y):
                self.only = vec(x, y)
                return
        self.rows = checks.points(value, name).reshape(-1, 2).copy()
        self.count = len(self.rows)

    cdef int require_rows(self, Py_ssize_t bursts, str name) except -1:
        if self.count != 1 and self.count != bursts:
            raise ValueError(f"{name} has {self.count} rows for {bursts} bursts; give one, or one for each")
        return 0

    cdef Vec2 row(self, Py_ssize_t row) noexcept:
        return self.only if self.rows is None else (<Vec2*>cnp.PyArray_DATA(self.rows))[row if self.count > 1 else 0]


cdef inline bint is_plain_number(value) except -1:
    return (isinstance(value, float) or type(value) is int) and -1e30 < value < 1e30


@cython.final
cdef class Pools:
    """A world's pools. `kind` is always the class `Particles`, whose module imports this one."""

    def __cinit__(self, Store store not None):
        self.store = store
        self.by_entity = {}

    cdef Pool pool_for(self, int64_t entity):
        pool = self.by_entity.get(entity)
        if pool is None:
            pool = self.by_entity[entity] = Pool()
        return <Pool>pool

    cdef Transform placed(self, int64_t entity) except *:
        return (<TransformReader>self.store.service(TransformReader)).global_at(index_of(entity))

    def advance(self, Column column not None, double dt, bint repeats):
        """Run a table's emitters, and return the one-shots that have ended, and the emitters that have finished.

        With `repeats`, a one-shot starts again once its particles are gone.
        """
        cdef const uint8_t* emitting = <uint8_t*>column.pointer("emitting")
        cdef list ended = [], finished = []
        cdef Emitter emitter
        cdef Transform placed
        cdef Vec2 place
        cdef Forces forces
        cdef Source source
        cdef Py_ssize_t row
        cdef double seconds
        cdef Pool pool
        check_exposed(self.store, column)
        for row in range(column.table.count):
            entity = column.table.ids[row]
            pool = self.pool_for(entity) if emitting[row] else self.by_entity.get(entity)
            if pool is None or not (emitting[row] or pool.is_running or pool.count):
                continue
            read_emitter(column, row, &emitter)
            forces = forces_of(self.store, &emitter)
            source = source_of(self.store, entity, &emitter)
            placed = self.placed(entity)
            pool.enter_space(emitter.local_coords, &placed)
            seconds = pool.last_step = dt * emitter.speed_scale
            if emitter.emitting and not pool.is_running and not (repeats and emitter.one_shot and pool.count):
                pool.is_running = True
                pool.phase = -1
                seconds += 0 if pool.count else emitter.preprocess
            pool.is_running &= emitter.emitting != 0
            if pool.is_running:
                place = vec(0, 0) if pool.is_local else placed.origin
                pool.follow(place)
                aim(&source, pool, &placed, place)
            if seconds > 0:
                run(pool, &source, &forces, seconds)
            if emitter.emitting and not pool.is_running:
                ended.append(entity)
            if not (pool.is_running or pool.count):
                finished.append(entity)
                pool.array = NO_PARTICLES
            self.version = stamp()
        return ended, finished

    def burst(self, IdList emitters not None, bint is_one, kind, count, at, direction):
        """`Particles.burst`. One emitter takes all the places, and each of several takes one."""
        cdef Py_ssize_t each = -1 if count is None else checks.integer(count, "count", 0, CAPACITY)
        cdef Pairs places = Pairs(at, "at"), directions = Pairs(direction, "direction")
        cdef Py_ssize_t row, bursts = places.count if is_one and at is not None else emitters.count
        places.require_rows(bursts, "at")
        directions.require_rows(bursts, "direction")
        if is_one:
            self.burst_one(emitters.ids[0], kind, each, places, directions, 0, bursts)
        else:
            for row in range(bursts):
                self.burst_one(emitters.ids[row], kind, each, places, directions, row, 1)

    cdef int burst_one(
        self, int64_t entity, kind, Py_ssize_t count, Pairs at, Pairs directions, Py_ssize_t first, Py_ssize_t bursts
    ) except -1:
        """A negative `count` stands for `amount`."""
        cdef Py_ssize_t burst, row = 0
        cdef Column column = self.store.column_of(entity, kind, &row)
        cdef Emitter emitter
        check_exposed(self.store, column)
        read_emitter(column, row, &emitter)
        count = emitter.amount if count < 0 else count
        cdef Pool pool = self.pool_for(entity)
        if pool.count + count * bursts > CAPACITY:
            raise ValueError(
                f"{self.store.describe(entity)} would have {pool.count + count * bursts} particles, and an emitter "
                f"holds {CAPACITY}; burst fewer"
            )
        cdef Source source = source_of(self.store, entity, &emitter)
        cdef Transform placed = self.placed(entity)
        cdef Transform to_emitter = inverse(&placed) if determinant(&placed) else translation(vec(0, 0))
        cdef Vec2 place, direction
        pool.enter_space(emitter.local_coords, &placed)
        pool.reserve(count * bursts)
        for burst in range(first, first + bursts):
            place = at.row(burst) if at.is_given else placed.origin
            if pool.is_local:
                place = transform_point(&to_emitter, place) if at.is_given else vec(0, 0)
            if burst == first:
                pool.follow(place)
            aim(&source, pool, &placed, place)
            if directions.is_given:
                direction = transform_vector(&to_emitter, directions.row(burst))
                source.heading = atan2(direction.y, direction.x)
            for _ in range(count):
                pool.particles[pool.count] = newborn(&source, pool.born)
                pool.count += 1
                pool.born += 1
        self.version = stamp()
        return 0

    def count_of(self, entity):
        pool = self.by_entity.get(entity)
        return 0 if pool is None else (<Pool>pool).count

    def places_of(self, int64_t entity):
        """Return where an emitter's particles are on its canvas."""
        cdef Pool pool = self.by_entity.get(entity) or Pool()
        cdef Transform placed = self.placed(entity) if pool.is_local else translation(vec(0, 0))
        places = np.empty((pool.count, 2))
        cdef Vec2* place_at = <Vec2*>cnp.PyArray_DATA(places)
        cdef Py_ssize_t number
        for number in range(pool.count):
            place_at[number] = transform_point(&placed, place_of(pool.particles + number, pool.origin))
        return places

    def clear(self, entities):
        """Remove some emitters' particles and stop their clocks. Their streams of random numbers go on."""
        cdef Pool pool
        for pool in filter(None, map(self.by_entity.get, entities)):
            pool.count = 0
            pool.is_running = False
        self.version = stamp()

    def forget(self, entities):
        for entity in entities:
            self.by_entity.pop(entity, None)
        self.version = stamp()

    def keep_only(self, kind):
        """Forget the pools of entities that are gone, or are emitters no more."""
        cdef Store store = self.store
        gone = [each for each in self.by_entity if not (store.ids.alive(each) and store.holds_one(each, kind))]
        if gone:
            self.forget(gone)

    def restore(self, entity, is_local, is_running, phase, cycle, born, origin, last_step, particles):
        """Give an emitter a pool as one was. `particles` is an array of `PARTICLE`."""
        cdef Pool pool = Pool()
        pool.is_local = is_local
        pool.is_running = is_running
        pool.phase = within(phase, -1, 1)
        pool.cycle = cycle
        pool.born = born
        pool.origin = as_vec(complex(*origin))
        pool.last_step = last_step
        pool.array = np.array(particles[:CAPACITY], PARTICLE)
        pool.particles = <Particle*>cnp.PyArray_DATA(pool.array)
        pool.count = len(pool.array)
        self.by_entity[entity] = pool
        self.version = stamp()
