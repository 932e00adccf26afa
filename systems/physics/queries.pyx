"""Rays, casts and overlaps. They see the world as it is now, and change nothing.

The methods take a game's arguments as they come. Common forms are read directly, and the rest go through `checks`.
"""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject_GenericSetAttr
from libc.math cimport INFINITY, fabs, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, dot, length, scale, sub, turned, vec
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport COLLIDER_BIT, Body, Colliders, search_bits
from mainframe_ecs.systems.physics.geometry cimport (
    Aabb, Convex, Proximity, boxes_meet, greatest, least, make_circle, padded, ray_entry, read_piece, shifted, support,
    unit
)
from mainframe_ecs.systems.physics.sweeps cimport Contact, Mover, PairVisitor

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.physics.collider import layer_bits
from mainframe_ecs.components.physics.shapes import Shape, as_shapes
from mainframe_ecs.components.physics.signals import Hit, RayHits

cnp.import_array()

# A point on a border is inside, so that a ray cannot slip between two tiles. Shapes that only touch are apart, so that
# one resting on a floor can be cast along it. These are the depths from which each overlaps.
cdef double POINT_DEPTH = -1e-9
cdef double SHAPE_DEPTH = 1e-7
cdef double ROUNDING = 1e-6  # pixels
cdef double LONGEST = 1e100  # pixels of a motion that are looked at, so that its square does not overflow

# Of things that are met at once, a body comes before a tile, and a side before a corner. These are in pixels.
cdef double TILE_DELAY = 1e-9
cdef double CORNER_DELAY = 1e-8


# Arguments and results


cdef inline bint is_plain_number(value) noexcept:
    return isinstance(value, float) or type(value) is int and -(1 << 53) < value < 1 << 53


cdef Vec2 point_of(value, str name) except *:
    cdef Vec2 point = vec(INFINITY, 0)
    cdef cnp.ndarray array
    if type(value) is tuple and len(<tuple>value) == 2:
        if is_plain_number((<tuple>value)[0]) and is_plain_number((<tuple>value)[1]):
            point = vec((<tuple>value)[0], (<tuple>value)[1])
    elif cnp.PyArray_Check(value):
        array = <cnp.ndarray>value
        if array.ndim == 1 and array.shape[0] == 2 and cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT64:
            if cnp.PyArray_ISCARRAY_RO(array):
                point = (<Vec2*>cnp.PyArray_DATA(array))[0]
    if not (isfinite(point.x) and isfinite(point.y)):
        point.x, point.y = checks.pair(value, name)
    return point


cdef int mask_of(value) except -1:
    return value if type(value) is int and 0 <= value <= 0xFFFF else layer_bits(value, "mask")


cdef bint flag_of(value, str name) except -1:
    return value if value is True or value is False else checks.flag(value, name)


cdef object excluded_of(Store store, value):
    """Return a container of ids, or None for none."""
    if type(value) is tuple and not value:
        return None
    if type(value) is int and 0 <= value < 1 << 62:
        return (value,)
    return frozenset(store.ids.as_array(list(value) if isinstance(value, (set, frozenset)) else value).tolist())


cdef object hit_of(const Contact* contact):
    hit = Hit.__new__(Hit)  # a frozen dataclass's own constructor takes longer than a ray
    PyObject_GenericSetAttr(hit, "entity", contact.entity)
    PyObject_GenericSetAttr(hit, "point", (contact.point.x + 0.0, contact.point.y + 0.0))  # never -0.0
    PyObject_GenericSetAttr(hit, "normal", (contact.normal.x + 0.0, contact.normal.y + 0.0))
    PyObject_GenericSetAttr(hit, "cell", (contact.cell_x, contact.cell_y) if contact.is_on_tile else None)
    PyObject_GenericSetAttr(hit, "fraction", contact.fraction + 0.0)
    return hit


cdef object id_array(list entities):
    cdef cnp.npy_intp count = len(entities)
    cdef cnp.ndarray array = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INT64, 0)
    cdef Py_ssize_t i
    for i in range(count):
        (<int64_t*>cnp.PyArray_DATA(array))[i] = entities[i]
    return array


def by_entity_and_cell(hit):
    return hit.entity, () if hit.cell is None else (hit.cell[1], hit.cell[0])


@cython.final
cdef class Touching(PairVisitor):
    """Finds whether a shape overlaps a body. If `hits` is a dict, it collects the deepest for each entity and cell."""

    cdef bint overlaps(self, Body body, Mover* mover, double depth) except -1:
        self.mover = mover
        self.position = mover.position
        self.body = <void*>body
        self.depth = depth
        self.limit = 1
        self.is_found = False
        body.sweep(padded(shifted(mover.bounds, mover.position), ROUNDING), vec(0, 0), self)
        return self.is_found

    cdef int meet(self, Vec2 point, Proximity near) except -1:
        if not near.distance < -self.depth:
            return 0
        self.is_found = True
        self.rank = INFINITY
        self.offer(0, self.position, near.normal, near.distance)
        if self.hits is None:
            self.limit = -1
            return 0
        key = self.contact.entity, self.contact.is_on_tile, self.contact.cell_x, self.contact.cell_y
        if key not in self.hits or near.distance < self.hits[key][0]:
            self.hits[key] = near.distance, hit_of(&self.contact)
        return 0


@cython.final
cdef class FirstHit(PairVisitor):
    """Finds the first thing that a point or a shape meets along a motion."""

    cdef int meet(self, Vec2 point, Proximity near) except -1:
        cdef const Convex* shape = &self.difference
        cdef double depth = POINT_DEPTH if self.is_ray else SHAPE_DEPTH
        cdef bint is_tile = (<Body>self.body).field is not None
        cdef Proximity entry, exact
        if near.distance < -fabs(depth):
            if self.offer(near.distance - 1, self.position, near.normal, near.distance):
                self.limit = 0
                if self.is_ray:
                    self.contact.point = self.position
                    self.contact.normal = vec(0, 0)
            return 0
        if self.is_ray and is_tile:
            if near.distance <= -depth:
                self.starts_on_tile = True
                if fabs(dot(near.normal, self.motion)) <= -depth and not near.at_corner:
                    self.start_surface = near.normal
            if self.start_surface.x or self.start_surface.y:  # the surface that it runs along goes on in this tile
                if support(shape, self.start_surface) - dot(point, self.start_surface) <= -depth:
                    return 0
        if not ray_entry(shape, -depth, point, self.motion, &entry):
            return 0
        cdef double closing = -dot(self.motion, entry.normal)
        if shape.radius and ray_entry(shape, 0, point, self.motion, &exact):
            entry = exact
        elif closing > 0:
            entry.distance = (dot(point, entry.normal) - support(shape, entry.normal)) / closing
        if not 0 <= entry.distance + (fabs(depth) / closing if closing > 0 else 0) <= 1:
            return 0
        cdef double fraction = greatest(entry.distance, 0)
        cdef double rank = fraction * self.distance + CORNER_DELAY * entry.at_corner + TILE_DELAY * is_tile
        if self.offer(rank, add(self.position, scale(self.motion, fraction)), entry.normal, near.distance):
            self.contact.fraction = fraction
            self.limit = least(1, fraction + ROUNDING / self.distance)
        return 0


@cython.final
cdef class Queries:
    """A store's service. See `Physics` for what each query gives."""

    def __init__(self, Store store not None):
        self.colliders = store.service(Colliders)
        self.nearby = Matches()
        self.touching = Touching()
        self.first_hit = FirstHit()
        self.shape = Body(0, None)

    def raycast(self, start, end, mask, exclude, areas, bint hit_from_inside):
        cdef Vec2 origin = point_of(start, "start")
        cdef Vec2 motion = sub(point_of(end, "end"), origin)
        self.probe_with_point(origin)
        self.search(motion, mask, exclude, areas)
        return hit_of(&self.first_hit.contact) if self.cast(motion, hit_from_inside) else None

    def raycast_many(self, const double[:, :] starts, const double[:, :] ends, mask, exclude, areas, hit_from_inside):
        cdef Py_ssize_t count = starts.shape[0]
        if (starts.shape[1], ends.shape[0], ends.shape[1]) != (2, count, 2):
            raise ValueError("starts and ends must both have shape (n, 2)")
        cdef int bits = mask_of(mask)
        cdef bint with_areas = flag_of(areas, "areas")
        cdef bint from_inside = flag_of(hit_from_inside, "hit_from_inside")
        excluded = excluded_of(self.colliders.store, exclude)
        hits = RayHits(
            entity=np.zeros(count, np.int64),
            point=np.array(ends, order="C"),
            normal=np.zeros((count, 2)),
            cell=np.zeros((count, 2), np.int32),
            on_tile=np.zeros(count, bool),
            fraction=np.ones(count),
        )
        cdef int64_t* entities = <int64_t*>cnp.PyArray_DATA(hits.entity)
        cdef Vec2* points = <Vec2*>cnp.PyArray_DATA(hits.point)
        cdef Vec2* normals = <Vec2*>cnp.PyArray_DATA(hits.normal)
        cdef int32_t* cells = <int32_t*>cnp.PyArray_DATA(hits.cell)
        cdef uint8_t* on_tiles = <uint8_t*>cnp.PyArray_DATA(hits.on_tile)
        cdef double* fractions = <double*>cnp.PyArray_DATA(hits.fraction)
        cdef const Contact* contact = &self.first_hit.contact
        cdef Vec2 motion
        cdef Py_ssize_t i
        for i in range(count):
            if i % 256 == 0:
                PyErr_CheckSignals()
                self.colliders.update()
            self.probe_with_point(vec(starts[i, 0], starts[i, 1]))
            motion = sub(points[i], self.probe.position)
            self.gather(motion, bits, excluded, with_areas)
            if self.cast(motion, from_inside):
                entities[i] = contact.entity
                points[i] = contact.point
                normals[i] = add(contact.normal, vec(0, 0))
                cells[2 * i] = <int32_t>contact.cell_x
                cells[2 * i + 1] = <int32_t>contact.cell_y
                on_tiles[i] = contact.is_on_tile
                fractions[i] = contact.fraction
        return hits

    def shape_cast(self, shape, start, end, rotation, mask, exclude, areas):
        cdef Vec2 origin = point_of(start, "start")
        cdef Vec2 motion = sub(point_of(end, "end"), origin)
        self.probe_with_shape(shape, origin, rotation)
        self.search(motion, mask, exclude, areas)
        return hit_of(&self.first_hit.contact) if self.cast(motion, True) else None

    def intersect_point(self, point, mask, exclude, areas):
        self.probe_with_point(point_of(point, "point"))
        self.search(vec(0, 0), mask, exclude, areas)
        return id_array(self.overlapping())

    def intersect_shape(self, shape, position, rotation, mask, exclude, areas):
        self.probe_with_shape(shape, point_of(position, "position"), rotation)
        self.search(vec(0, 0), mask, exclude, areas)
        return id_array(self.overlapping())

    def overlaps(self, shape, position, rotation, mask, exclude, areas):
        cdef dict hits = {}
        if shape is None:
            self.probe_with_point(point_of(position, "position"))
        else:
            self.probe_with_shape(shape, point_of(position, "position"), rotation)
        self.search(vec(0, 0), mask, exclude, areas)
        self.touching.hits = hits
        try:
            self.overlapping()
        finally:
            self.touching.hits = None
        return sorted([hit for _, hit in hits.values()], key=by_entity_and_cell)

    def polygon_overlaps(self, corners, mask, bint areas):
        """Return `(entity, is_tile, kind)` for each body that a convex polygon of complex corners overlaps."""
        cdef Body body
        cdef Py_ssize_t i
        self.probe_with_point(vec(0, 0))
        read_piece(&self.dot, corners, 0)
        self.probe.bounds = self.dot.box
        self.search(vec(0, 0), mask, (), areas)
        found = []
        for i in range(self.nearby.count):
            body = <Body>self.nearby.items[i].item
            if self.touching.overlaps(body, &self.probe, 0):
                found.append((body.entity, body.field is not None, body.kind))
        return found

    def pieces_in(self, bounds):
        """Return `(entity, kind, layer, is_one_way, corners, radius)` for each piece of a collider near a box."""
        cdef Aabb box = Aabb(vec(bounds.left, bounds.top), vec(bounds.right, bounds.bottom))
        cdef Aabb piece_box
        cdef Convex* piece
        cdef Vec2 origin
        cdef Body body
        cdef Py_ssize_t i, j
        self.colliders.update()
        self.colliders.tree.find(box, vec(0, 0), <uint64_t>1 << COLLIDER_BIT, self.nearby)
        found = []
        for i in range(self.nearby.count):
            body = <Body>self.nearby.items[i].item
            origin = body.transform.origin
            for j in range(body.piece_count):
                piece = &body.pieces[j]
                piece_box = shifted(piece.box, origin)
                if boxes_meet(&box, &piece_box):
                    corners = [complex(point.x + origin.x, point.y + origin.y) for point in piece.points[:piece.count]]
                    found.append((body.entity, body.kind, body.layer, body.one_way_margin >= 0, corners, piece.radius))
        return found

    cdef void probe_with_point(self, Vec2 point) noexcept:
        make_circle(&self.dot, 0)
        self.probe.pieces = &self.dot
        self.probe.piece_count = 1
        self.probe.bounds = self.dot.box
        self.probe.position = point
        self.is_point = True

    cdef int probe_with_shape(self, shape, Vec2 position, rotation) except -1:
        cdef double angle = rotation if is_plain_number(rotation) else INFINITY
        if not isfinite(angle):
            angle = checks.number(rotation, "rotation")
        if not isinstance(shape, Shape):
            shape = as_shapes(shape, "shape")
            if not shape:
                raise ValueError("shape is an empty list; give at least one shape")
        if shape is not self.shape.shapes:
            self.shape.set_shapes(shape)
        cdef Transform axes = turned(position, angle)
        self.shape.orient_pieces(&axes)
        self.probe.pieces = self.shape.pieces
        self.probe.piece_count = self.shape.piece_count
        self.probe.bounds = self.shape.bounds
        self.probe.position = position
        self.is_point = False
        return 0

    cdef int search(self, Vec2 motion, mask, exclude, areas) except -1:
        """Check a game's filters, catch up with the world, and gather what the probe may meet."""
        cdef int bits = mask_of(mask)
        cdef bint with_areas = flag_of(areas, "areas")
        excluded = excluded_of(self.colliders.store, exclude)
        self.colliders.update()
        return self.gather(motion, bits, excluded, with_areas)

    cdef int gather(self, Vec2 motion, int mask, excluded, bint areas) except -1:
        cdef Matches nearby = self.nearby
        cdef Py_ssize_t i
        cdef Py_ssize_t kept = 0
        cdef Aabb box = padded(shifted(self.probe.bounds, self.probe.position), ROUNDING)
        self.colliders.tree.find(box, motion, search_bits(mask, areas), nearby)
        if excluded is not None:
            for i in range(nearby.count):
                if (<Body>nearby.items[i].item).entity not in excluded:
                    nearby.items[kept] = nearby.items[i]
                    kept += 1
            nearby.count = kept
        return 0

    cdef bint cast(self, Vec2 motion, bint from_inside) except -1:
        """Leave the first hit in `first_hit.contact`. A body that the probe starts in counts if `from_inside`."""
        cdef Matches nearby = self.nearby
        cdef FirstHit first = self.first_hit
        cdef Py_ssize_t i
        cdef Py_ssize_t kept = 0
        cdef Body body
        if not from_inside:
            for i in range(nearby.count):
                body = <Body>nearby.items[i].item
                if body.field is not None or not self.touching.overlaps(body, &self.probe, -POINT_DEPTH):
                    nearby.items[kept] = nearby.items[i]
                    kept += 1
            nearby.count = kept
        cdef double share = least(1, LONGEST / greatest(fabs(motion.x), fabs(motion.y)))
        motion = scale(motion, share)
        first.mover = &self.probe
        first.position = self.probe.position
        first.distance = length(motion)
        first.is_ray = self.is_point
        first.starts_on_tile = False
        first.start_surface = vec(0, 0)
        first.search(nearby, motion, 0)
        if first.starts_on_tile and first.rank >= 0 and self.is_deep_in_tiles():
            first.contact = self.touching.contact
            first.contact.point = self.probe.position
            first.contact.normal = vec(0, 0)
            return True
        if first.starts_on_tile and 0 <= first.rank < ROUNDING and first.contact.is_on_tile:
            first.start_surface = self.surface_along(unit(motion))
            if first.start_surface.x or first.start_surface.y:  # it starts at a seam, which is no wall
                first.search(nearby, motion, 0)
        first.contact.fraction *= share
        return first.rank < INFINITY

    cdef bint is_deep_in_tiles(self) except -1:
        """Say whether a point on the border of a tile has tiles all round it. If so, `touching.contact` is one."""
        cdef int corner
        for corner in range(4):
            # Not quite diagonal, so that none of the four lies along a slope. The last is to the bottom right.
            if not self.has_tile_at(vec(1e-5 if corner & 1 else -1e-5, 7e-6 if corner & 2 else -7e-6)):
                return False
        return True

    cdef Vec2 surface_along(self, Vec2 direction) except *:
        """Return the normal of the tiles' surface that a ray starts on and runs along, or zero if there is none."""
        cdef Vec2 ahead = scale(direction, 1e-3)
        cdef Vec2 right = vec(-direction.y, direction.x)
        cdef bint is_solid_on_right = self.has_tile_at(add(ahead, scale(right, 1e-7)))
        cdef bint is_solid_on_left = self.has_tile_at(sub(ahead, scale(right, 1e-7)))
        return scale(right, <int>is_solid_on_left - <int>is_solid_on_right)

    cdef bint has_tile_at(self, Vec2 offset) except -1:
        cdef Mover beside = self.probe
        cdef Py_ssize_t i
        cdef Body body
        beside.position = add(beside.position, offset)
        for i in range(self.nearby.count):
            body = <Body>self.nearby.items[i].item
            if body.field is not None and self.touching.overlaps(body, &beside, 0):
                return True
        return False

    cdef list overlapping(self):
        """Return the entities that the probe overlaps, ascending."""
        cdef list entities = []
        cdef int64_t last = 0
        cdef Py_ssize_t i
        cdef Body body
        for i in range(self.nearby.count):
            body = <Body>self.nearby.items[i].item
            if self.touching.overlaps(body, &self.probe, POINT_DEPTH if self.is_point else SHAPE_DEPTH):
                if body.entity != last:  # the bodies of one entity are side by side
                    entities.append(body.entity)
                last = body.entity
        entities.sort()
        return entities
