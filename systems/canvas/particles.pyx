"""Emitters as a drawable. Each is one entry in the draw list and one draw, so the list stands while particles move.

The GPU's `particles` buffer has rows of 16 bytes: a `Header` for each emitter in view, then the tables of their ramps,
then a `Speck` for each particle in view. particles.wgsl reads it.
"""

from functools import partial

import numpy as np

from mainframe_ecs.components.particles.particles import Particles
from mainframe_ecs.components.particles.points import EmissionPoints, tints_of
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.systems.canvas.boxes import Use
from mainframe_ecs.systems.canvas.drawable import Drawable
from mainframe_ecs.systems.canvas.frame import INSTANCE, Draw, Style

cimport cython
cimport numpy as cnp
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, atan2, copysignf, fabs, fabsf, hypot
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy, memset

from mainframe_ecs.components.math.vectors cimport (
    Transform,
    Vec2,
    as_vec,
    compose,
    cross,
    determinant,
    inverse,
    scale,
    sub,
    transform_point,
    translation,
    turned,
    vec,
)
from mainframe_ecs.components.particles.pool cimport (
    ANGLE,
    INTERVALS,
    ORBIT,
    SCALE,
    SEED_BITS,
    SPIN,
    Emitter,
    Forces,
    Particle,
    Pool,
    Pools,
    Range,
    Varying,
    check_exposed,
    forces_of,
    lifetime_of,
    place_of,
    read_emitter,
    table_at,
    value_of,
)
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.systems.canvas.draw_list cimport CanvasView, Context, DrawList, no_context, shows, transform_of
from mainframe_ecs.systems.canvas.records cimport Float2, float2

cnp.import_array()

cdef object WHITE = Texture(np.full((1, 1, 4), 255, np.uint8))


cdef enum:
    ROW = 16  # bytes
    HEADER_ROWS = 11
    HEADINGS = 1 << 10  # in a turn
    # Of a header:
    ALIGNS = 1
    LOOPS = 2
    REVERSED = 4


# Each table is the number of its first row, or 0 for none.
cdef struct Header:
    Float2 x_axis, y_axis  # from the pool's space to the canvas
    Float2 origin  # the middle of the window, from the anchor
    float lifetime, lifetime_randomness
    float color[4]
    float frame[4]  # the first one's place in the texture, and its size
    Float2 angle, angular_velocity
    Float2 scale, hue_variation
    Float2 anim_speed, anim_offset
    uint32_t hframes, vframes, flags, first_speck
    uint32_t angle_curve, angular_velocity_curve, scale_curve, hue_variation_curve
    uint32_t scale_x_curve, scale_y_curve, anim_speed_curve, anim_offset_curve
    uint32_t color_ramp, color_initial_ramp, tints, tint_count


cdef struct Speck:
    float x, y  # from the middle of the window
    float age
    uint32_t seed  # with the heading above it, if the emitter aligns its particles


# A box of a pool's space, outside which a particle cannot be seen.
cdef struct Window:
    float x, y
    float half_x, half_y


cdef inline Speck speck_of(const Particle* particle, Window window) noexcept nogil:
    cdef float x = particle.source_x - window.x + particle.x, y = particle.source_y - window.y + particle.y
    return Speck(x, y, particle.age, particle.seed)


cdef inline bint is_inside(Speck speck, Window window) noexcept nogil:
    return (fabsf(speck.x) < window.half_x) & (fabsf(speck.y) < window.half_y)


cdef Py_ssize_t put_specks(const Particle* particles, Py_ssize_t count, Window window, Speck* specks) noexcept nogil:
    """Write the particles that are in view, and return how many they are."""
    cdef Py_ssize_t number, kept = 0
    cdef Speck speck
    for number in range(count):
        speck = speck_of(particles + number, window)
        specks[kept] = speck
        kept += is_inside(speck, window)
    return kept


cdef Py_ssize_t put_moving_specks(
    const Particle* particles, Py_ssize_t count, Window window, Forces forces, float lag, bint aligns, Speck* specks
) noexcept nogil:
    """As `put_specks`, with each particle as it was `lag` seconds ago, and with its heading if the emitter `aligns`."""
    cdef Py_ssize_t number, kept = 0
    cdef Float2 velocity
    cdef Speck speck
    for number in range(count):
        velocity = velocity_of(particles + number, &forces)
        speck = speck_of(particles + number, window)
        speck.x -= velocity.x * lag
        speck.y -= velocity.y * lag
        speck.age -= lag
        if aligns:
            speck.seed |= heading_of(velocity) << SEED_BITS
        specks[kept] = speck
        kept += is_inside(speck, window) & (speck.age >= 0)
    return kept


cdef inline Float2 velocity_of(const Particle* particle, const Forces* forces) noexcept nogil:
    """Return how a particle is seen to move, which takes in its orbit."""
    cdef float spin = 0
    if forces.has_orbit:
        spin = <float>value_of(&forces.orbit, particle.seed, ORBIT, particle.age / lifetime_of(forces, particle.seed))
    return Float2(particle.velocity_x - spin * particle.y, particle.velocity_y + spin * particle.x)


cdef inline uint32_t heading_of(Float2 velocity) noexcept nogil:
    """Return how far a vector is from +Y around the diamond |x| + |y| = 1, which is far cheaper than an angle.

    The way round is `HEADINGS` long. A particle at rest is upright.
    """
    cdef float size = fabsf(velocity.x) + fabsf(velocity.y)
    if not 0 < size < FLT_MAX:
        return 0
    cdef float quarters = copysignf(1 - velocity.y / size, velocity.x)
    return <int32_t>((quarters + 4) * (HEADINGS // 4) + <float>0.5) & (HEADINGS - 1)


cdef Window window_of(const CanvasView* view, const Transform* to_canvas, double reach) noexcept nogil:
    cdef Transform back = inverse(to_canvas)
    cdef Vec2 middle = transform_point(&back, view.middle)
    cdef double across = fabs(back.x.x) * view.half.x + fabs(back.y.x) * view.half.y
    cdef double down = fabs(back.x.y) * view.half.x + fabs(back.y.y) * view.half.y
    return Window(<float>middle.x, <float>middle.y, <float>(across + reach), <float>(down + reach))


cdef double peak_of(const float* table) noexcept nogil:
    cdef double peak = table == NULL
    cdef int sample
    for sample in range(0 if table == NULL else INTERVALS + 1):
        peak = max(peak, fabs(table[4 * sample]))
    return peak


cdef double reach_of(Store store, const Emitter* emitter, const Header* header) except? -1:
    """Return how far from its place any part of a particle can be."""
    cdef double width = header.frame[2] * peak_of(table_at(store, emitter.scale_x_curve))
    cdef double height = header.frame[3] * peak_of(table_at(store, emitter.scale_y_curve))
    cdef double largest = max(fabs(emitter.scale.least), fabs(emitter.scale.most))
    return hypot(width, height) / 2 * largest * peak_of(table_at(store, emitter.scale_curve))


cdef object texture_of(Store store, const Emitter* emitter):
    texture = store.handles.object_at(emitter.texture)
    return texture if isinstance(texture, Texture) else WHITE


cdef inline Float2 ends_of(Range range) noexcept nogil:
    return float2(range.least, range.most)


cdef void cut_frame(Header* header, const Emitter* emitter, Vec2 size) noexcept nogil:
    """Find the first frame. A region that leaves the texture is cut to it."""
    cdef const float* region = &emitter.region[0]
    cdef bint is_whole = not (region[0] >= 0 and region[1] >= 0 and region[2] > 0 and region[3] > 0)
    cdef double left = 0 if is_whole else min(region[0], size.x), top = 0 if is_whole else min(region[1], size.y)
    header.frame[0] = <float>left
    header.frame[1] = <float>top
    header.frame[2] = <float>((size.x if is_whole else min(region[2], size.x - left)) / emitter.hframes)
    header.frame[3] = <float>((size.y if is_whole else min(region[3], size.y - top)) / emitter.vframes)


cdef Header header_of(const Emitter* emitter, Vec2 size) noexcept nogil:
    """Return a header without its transform and its rows."""
    cdef Header header
    memset(&header, 0, sizeof(Header))
    header.lifetime = <float>emitter.lifetime
    header.lifetime_randomness = <float>emitter.lifetime_randomness
    memcpy(header.color, emitter.color, sizeof(header.color))
    cut_frame(&header, emitter, size)
    header.angle = ends_of(emitter.angle)
    header.angular_velocity = ends_of(emitter.angular_velocity)
    header.scale = ends_of(emitter.scale)
    header.hue_variation = ends_of(emitter.hue_variation)
    header.anim_speed = ends_of(emitter.anim_speed)
    header.anim_offset = ends_of(emitter.anim_offset)
    header.hframes = emitter.hframes
    header.vframes = emitter.vframes
    header.flags = (ALIGNS if emitter.align_y else 0) | (LOOPS if emitter.anim_loop else 0)
    header.flags |= REVERSED if emitter.oldest_on_top else 0
    return header


@cython.final
@cython.internal
cdef class ParticleBuffer:
    """One frame's rows. `shown` has the index and the texture of each emitter in view, and `counts` its particles."""

    cdef readonly list shown, counts
    cdef Store store
    cdef object array
    cdef char* data
    cdef Py_ssize_t rows
    cdef dict table_rows  # by handle

    def __cinit__(self, Store store not None):
        self.store = store
        self.array = np.empty((0, ROW), np.uint8)
        self.shown = []
        self.counts = []

    def fill(self, DrawList draw_list not None, double blend):
        """Write all that is in view, and return the rows, which last until the next call."""
        cdef dict pools = (<Pools>self.store.service(Pools)).by_entity
        cdef Context context = no_context()
        cdef Py_ssize_t row, index
        cdef Column column
        cdef Pool pool
        self.shown = []
        self.counts = []
        self.table_rows = {}
        self.rows = 0
        self.reserve(HEADER_ROWS * len(pools))
        self.rows = HEADER_ROWS * len(pools)
        for column in self.store.columns(Particles):
            check_exposed(self.store, column)
            for row in range(column.table.count):
                pool = pools.get(column.table.ids[row])
                index = index_of(column.table.ids[row])
                if pool is not None and pool.count and shows(&draw_list.scene, &context, index):
                    self.add(column, row, pool, transform_of(&draw_list.scene, index), context.view, blend)
        return self.array[:self.rows if self.shown else 0]

    def draw(self, Py_ssize_t slot, bint has_options, first, is_linear, to_screen):
        """An emitter's one instance stands for six vertices of each of its particles."""
        return Draw("particle", 6 * self.counts[slot], first, 1, Style(linear=is_linear, fancy=has_options))

    cdef int add(
        self, Column column, Py_ssize_t row, Pool pool, Transform placed, const CanvasView* view, double blend
    ) except -1:
        cdef Transform to_canvas = placed if pool.is_local else translation(vec(0, 0))
        to_canvas.origin = transform_point(&to_canvas, pool.origin)
        if determinant(&to_canvas) == 0:
            return 0
        cdef Emitter emitter
        read_emitter(column, row, &emitter)
        texture = texture_of(self.store, &emitter)
        width, height = texture.size
        cdef Header header = header_of(&emitter, vec(width, height))
        cdef Window window = window_of(view, &to_canvas, reach_of(self.store, &emitter, &header))
        cdef Py_ssize_t count = self.add_specks(pool, &emitter, window, <float>(pool.last_step * (1 - blend)))
        if not count:
            return 0
        header.first_speck = <uint32_t>(self.rows - 1 if emitter.oldest_on_top else self.rows - count)
        header.x_axis = float2(to_canvas.x.x, to_canvas.x.y)
        header.y_axis = float2(to_canvas.y.x, to_canvas.y.y)
        cdef Vec2 origin = sub(transform_point(&to_canvas, vec(window.x, window.y)), view.anchor)
        header.origin = float2(origin.x, origin.y)
        self.add_tables(&header, &emitter)
        (<Header*>self.data)[len(self.shown)] = header
        self.shown.append((index_of(column.table.ids[row]), texture))
        self.counts.append(count)
        return 0

    cdef Py_ssize_t add_specks(self, Pool pool, const Emitter* emitter, Window window, float lag) except -1:
        self.reserve(pool.count)
        cdef Speck* specks = <Speck*>self.data + self.rows
        cdef Py_ssize_t count
        cdef Forces forces
        if lag or emitter.align_y:
            forces = forces_of(self.store, emitter)
            count = put_moving_specks(pool.particles, pool.count, window, forces, lag, emitter.align_y, specks)
        else:
            count = put_specks(pool.particles, pool.count, window, specks)
        self.rows += count
        return count

    cdef int add_tables(self, Header* header, const Emitter* emitter) except -1:
        header.angle_curve = self.table(emitter.angle_curve)
        header.angular_velocity_curve = self.table(emitter.angular_velocity_curve)
        header.scale_curve = self.table(emitter.scale_curve)
        header.hue_variation_curve = self.table(emitter.hue_variation_curve)
        header.scale_x_curve = self.table(emitter.scale_x_curve)
        header.scale_y_curve = self.table(emitter.scale_y_curve)
        header.anim_speed_curve = self.table(emitter.anim_speed_curve)
        header.anim_offset_curve = self.table(emitter.anim_offset_curve)
        header.color_ramp = self.table(emitter.color_ramp)
        header.color_initial_ramp = self.table(emitter.color_initial_ramp)
        points = self.store.handles.object_at(emitter.emission_points)
        tints = tints_of(points) if isinstance(points, EmissionPoints) else None
        if tints is not None:
            header.tints = self.append(cnp.PyArray_DATA(tints), len(tints))
            header.tint_count = <uint32_t>len(tints)
        return 0

    cdef uint32_t table(self, int32_t handle) except? 0:
        """Return the first row of a ramp's table, which emitters share, or 0 if there is no ramp."""
        cdef const float* samples
        if handle and handle not in self.table_rows:
            samples = table_at(self.store, handle)
            self.table_rows[handle] = 0 if samples == NULL else self.append(samples, INTERVALS + 1)
        return self.table_rows[handle] if handle else 0

    cdef uint32_t append(self, const void* rows, Py_ssize_t count) except? 0:
        self.reserve(count)
        memcpy(self.data + self.rows * ROW, rows, count * ROW)
        self.rows += count
        return <uint32_t>(self.rows - count)

    cdef int reserve(self, Py_ssize_t extra) except -1:
        if self.rows + extra > len(self.array):
            array = np.zeros((self.rows + extra + (self.rows + extra) // 4, ROW), np.uint8)
            array[:self.rows] = self.array[:self.rows]
            self.array = array
            self.data = cnp.PyArray_BYTES(array)
        return 0


@cython.final
@cython.internal
cdef class Quads:
    """Where an emitter's particles lie in its own space, as particles.wgsl draws them. It is used at once."""

    cdef Pool pool
    cdef Transform to_emitter  # from the pool's space
    cdef Forces forces
    cdef Varying angle, spin, size, width, height
    cdef bint aligns

    def __cinit__(self, Pools pools not None, int64_t entity, Pool pool not None):
        cdef Store store = pools.store
        cdef Py_ssize_t row = 0
        cdef Column column = store.column_of(entity, Particles, &row)
        cdef Emitter emitter
        read_emitter(column, row, &emitter)
        width, height = texture_of(store, &emitter).size
        cdef Header header = header_of(&emitter, vec(width, height))
        cdef Transform placed = pools.placed(entity)
        self.pool = pool
        self.to_emitter = translation(vec(0, 0)) if pool.is_local else inverse(&placed)
        self.forces = forces_of(store, &emitter)
        self.angle = Varying(emitter.angle, table_at(store, emitter.angle_curve))
        self.spin = Varying(emitter.angular_velocity, table_at(store, emitter.angular_velocity_curve))
        self.size = Varying(emitter.scale, table_at(store, emitter.scale_curve))
        self.width = Varying(Range(header.frame[2], header.frame[2]), table_at(store, emitter.scale_x_curve))
        self.height = Varying(Range(header.frame[3], header.frame[3]), table_at(store, emitter.scale_y_curve))
        self.aligns = emitter.align_y

    cdef Transform quad_of(self, const Particle* particle) noexcept:
        """Return what takes the square from -1 to 1 to a particle's corners."""
        cdef uint32_t seed = particle.seed
        cdef double life = particle.age / lifetime_of(&self.forces, seed), angle = 0
        cdef Float2 velocity = velocity_of(particle, &self.forces)
        if not self.aligns:
            angle = value_of(&self.angle, seed, ANGLE, life) + particle.age * value_of(&self.spin, seed, SPIN, life)
        elif velocity.x or velocity.y:
            angle = atan2(-velocity.x, velocity.y)
        cdef Transform quad = turned(place_of(particle, self.pool.origin), angle)
        cdef double half = value_of(&self.size, seed, SCALE, life) / 2
        quad.x = scale(quad.x, half * value_of(&self.width, seed, SCALE, life))
        quad.y = scale(quad.y, half * value_of(&self.height, seed, SCALE, life))
        return compose(&self.to_emitter, &quad)

    def bounds(self):
        """Return the box around them all, or None if it is not finite."""
        cdef Vec2 low = vec(INFINITY, INFINITY), high = vec(-INFINITY, -INFINITY), half
        cdef Py_ssize_t number
        cdef Transform quad
        for number in range(self.pool.count):
            quad = self.quad_of(self.pool.particles + number)
            half = vec(fabs(quad.x.x) + fabs(quad.y.x), fabs(quad.x.y) + fabs(quad.y.y))
            low = vec(min(low.x, quad.origin.x - half.x), min(low.y, quad.origin.y - half.y))
            high = vec(max(high.x, quad.origin.x + half.x), max(high.y, quad.origin.y + half.y))
        return (low.x, low.y, high.x, high.y) if 0 <= (high.x - low.x) + (high.y - low.y) < INFINITY else None

    def cover(self, double complex point):
        cdef Py_ssize_t number
        cdef Transform quad
        cdef Vec2 away
        cdef double area
        for number in range(self.pool.count):
            quad = self.quad_of(self.pool.particles + number)
            away = sub(as_vec(point), quad.origin)
            area = fabs(determinant(&quad))
            if fabs(cross(away, quad.x)) < area and fabs(cross(away, quad.y)) < area:
                return True
        return False


class ParticleEmitters(Drawable):
    def __init__(self, Store store not None):
        self.pools = store.service(Pools)
        self.versions = store.versions(Particles)
        self.buffer = ParticleBuffer(store)
        self.drawn_key = None
        self.listed = []  # the emitters that are in the draw list, as `buffer.shown` has them

    def prepare(self, draw_list, quad_table, frame_view, frame):
        key = self.pools.version, self.versions.latest, frame_view.blend
        if key != self.drawn_key or draw_list.has_moved:
            rows = self.buffer.fill(draw_list, frame_view.blend)
            if len(rows):
                frame.writes.append(("particles", 0, rows))
            self.drawn_key = key
        if self.buffer.shown == self.listed:
            return False
        quad_table.hold(self.textures())
        return True

    def add_changes(self, changes):
        for index, _ in self.listed + self.buffer.shown:
            changes.add(index)

    def textures(self):
        return [texture for _, texture in self.buffer.shown]

    def extract(self, draw_list, quad_table):
        """The instance has the header's number and the texture's corner, and its appearance the size and the page."""
        self.listed = self.buffer.shown
        for slot, (index, texture) in enumerate(self.listed):
            x, y, width, height, page = quad_table.place_of(texture)
            marker = np.array([(complex(x, y), slot, 0)], INSTANCE)
            draw = partial(self.buffer.draw, slot, texture.mipmaps)
            draw_list.add_tiles(index, marker, (1, 1j, 0), (width, height), page, 0, None, draw)

    def count(self, stats):
        stats.particles_drawn += sum(self.buffer.counts)

    def shape_version(self):
        """Particles that stay on the canvas move in their emitter's space when it does."""
        return self.pools.version, self.versions.latest, [(<Pools>self.pools).placed(each) for each, _ in self.active()]

    def measure(self, boxes):
        """A point finds an emitter by `hits`, or by its origin as it finds an entity that draws nothing."""
        for entity, pool in () if boxes.use is Use.POINT else self.active():
            if box := Quads(self.pools, entity, pool).bounds():
                boxes.add(index_of(entity), box)

    def hits(self, point_in):
        for entity, pool in self.active():
            point = point_in(index_of(entity))
            if point is not None and Quads(self.pools, entity, pool).cover(point):
                yield index_of(entity), 0, 0

    def active(self):
        """Return each emitter that has particles, with its pool."""
        self.pools.keep_only(Particles)
        return [(entity, pool) for entity, pool in self.pools.by_entity.items() if pool.count]
