"""Crowds that have no colliders: their positions against each other, and against the tiles."""

cimport cython
cimport numpy as cnp
from libc.math cimport isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from mainframe_ecs.components.math.vectors cimport Vec2, length, sub, vec
from mainframe_ecs.components.storage.ids cimport IdList, id_list, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport TILE_SHIFT, Body, Colliders
from mainframe_ecs.systems.physics.depenetration cimport TILES, Depenetrator
from mainframe_ecs.systems.physics.geometry cimport Convex, along_surface, box_at, make_circle, padded
from mainframe_ecs.systems.physics.queries cimport Touching, mask_of
from mainframe_ecs.systems.physics.sliding cimport leave_fixed_solids
from mainframe_ecs.systems.physics.sweeps cimport ALL_BUT_TILES, Contact, Mover, Sweeper, new_mover

import numpy as np

from mainframe_ecs.components.physics import shapes
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.systems.physics import neighbours

cnp.import_array()


cdef enum:
    MAX_SLIDES = 4

cdef double POINT_DEPTH = -1e-9  # a point on a tile's border is inside
cdef double MARGIN = 1e-3  # pixels between a separated circle and a tile


@cython.final
cdef class Crowds:
    """A store's service. See `Physics` for what each call gives."""

    cdef Store store
    cdef Colliders colliders
    cdef Matches nearby
    cdef Touching touching
    cdef Sweeper sweeper
    cdef Depenetrator depenetrator

    def __init__(self, Store store not None):
        self.store = store
        self.colliders = store.service(Colliders)
        self.nearby = Matches()
        self.touching = Touching()
        self.sweeper = Sweeper(self.colliders)
        self.depenetrator = Depenetrator(self.colliders, TILES)

    def points_in_tiles(self, points, mask):
        cdef cnp.ndarray places = points_of(points, "points")
        cdef uint64_t bits = <uint64_t>mask_of(mask) << TILE_SHIFT
        cdef cnp.ndarray inside = cnp.PyArray_ZEROS(places.ndim - 1, places.shape, cnp.NPY_BOOL, 0)
        cdef Convex dot
        cdef Mover probe = circle(&dot, 0, vec(0, 0))
        cdef Py_ssize_t i, j
        self.colliders.update()
        for i in range(cnp.PyArray_SIZE(inside)):
            probe.position = (<Vec2*>cnp.PyArray_DATA(places))[i]
            self.colliders.tree.find(padded(box_at(probe.position), MARGIN), vec(0, 0), bits, self.nearby)
            for j in range(self.nearby.count):
                if self.touching.overlaps(<Body>self.nearby.items[j].item, &probe, POINT_DEPTH):
                    (<uint8_t*>cnp.PyArray_DATA(inside))[i] = True
                    break
        return inside if inside.ndim else bool(inside)

    def pairs_within(self, entities, others, radius, other_radius):
        cdef IdList first = self.members(entities, "entities")
        radii = radii_of(radius, "radius", entities, first.count)
        cdef IdList second = self.members(others, "others")
        other_radii = radii_of(other_radius, "other_radius", others, second.count)
        cdef cnp.ndarray own, other
        own, other = neighbours.near_pairs(self.origins(first), self.origins(second), radii, other_radii)
        cdef const cnp.intp_t* own_at = <cnp.intp_t*>cnp.PyArray_DATA(own)
        cdef const cnp.intp_t* other_at = <cnp.intp_t*>cnp.PyArray_DATA(other)
        cdef IdList left = IdList.empty(len(own))
        cdef IdList right = IdList.empty(len(own))
        cdef Py_ssize_t i
        cdef Py_ssize_t count = 0
        for i in range(left.count):
            left.ids[count] = first.ids[own_at[i]]
            right.ids[count] = second.ids[other_at[i]]
            count += left.ids[count] != right.ids[count]
        left.count = right.count = count
        return left.array(), right.array()

    def nearest(self, entities, others, double within):
        cdef IdList first = self.members(entities, "entities")
        cdef IdList second = self.members(others, "others")
        other_ids = second.array()
        found, distances = neighbours.nearest(
            self.origins(first), first.array(), self.origins(second), other_ids, within
        )
        return np.append(other_ids, 0)[found], distances

    def separate(self, entities, radius, mask):
        cdef IdList ids = self.members(entities, "entities")
        radii = radii_of(radius, "radius", entities, ids.count)
        if (radii.max(initial=0) if cnp.PyArray_Check(radii) else radii) > shapes.LARGEST:
            raise ValueError(f"radius is {checks.show(radius)}; keep it within {shapes.LARGEST:g} pixels")
        cdef int bits = mask_of(mask)
        self.require_movable(ids)
        self.colliders.update()
        cdef cnp.ndarray origins = self.origins(ids)
        cdef cnp.ndarray ends = np.ascontiguousarray(origins + neighbours.separation(origins, ids.array(), radii))
        cdef cnp.ndarray size_array = np.empty(ids.count)
        size_array[:] = radii
        cdef const double* sizes = <double*>cnp.PyArray_DATA(size_array)
        cdef const Vec2* starts = <Vec2*>cnp.PyArray_DATA(origins)
        cdef Vec2* goals = <Vec2*>cnp.PyArray_DATA(ends)
        cdef Py_ssize_t i
        if self.colliders.layers:
            for i in range(ids.count):
                goals[i] = self.slide_among_tiles(starts[i], goals[i], sizes[i], bits)
        self.move_to(ids, goals)

    cdef IdList members(self, entities, str name):
        """Return the ids of a set: those given, or of all that have a component, ascending."""
        if isinstance(entities, type) and issubclass(entities, Component):
            return self.holders_of(entities)
        try:
            return self.store.ids.listed(entities)
        except TypeError:
            raise TypeError(
                f"{name} is {checks.show(entities)}; give an array of ids, such as world.entities gives, "
                "or the class of one Component"
            ) from None

    cdef IdList holders_of(self, kind):
        cdef list columns = self.store.columns(kind)
        cdef Column column
        cdef cnp.npy_intp count = 0
        for column in columns:
            count += column.table.count
        cdef cnp.ndarray ids = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INT64, 0)
        cdef int64_t* end = <int64_t*>cnp.PyArray_DATA(ids)
        for column in columns:
            memcpy(end, column.table.ids, column.table.count * sizeof(int64_t))
            end += column.table.count
        cnp.PyArray_Sort(ids, 0, cnp.NPY_QUICKSORT)
        return id_list(ids)

    cdef cnp.ndarray origins(self, IdList ids):
        cdef cnp.npy_intp[2] shape = [ids.count, 2]
        cdef cnp.ndarray origins = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)
        cdef const int64_t* entities = ids.ids
        cdef Vec2* points = <Vec2*>cnp.PyArray_DATA(origins)
        cdef bint are_finite = True
        cdef Py_ssize_t i
        for i in range(shape[0]):
            points[i] = self.colliders.origin_of(entities[i])
            are_finite &= isfinite(points[i].x) and isfinite(points[i].y)
        if not are_finite:
            self.colliders.report_bad_place()
        return origins

    cdef int require_movable(self, IdList ids) except -1:
        cdef const int64_t* entities = ids.ids
        cdef Py_ssize_t i, row
        cdef bint ascends = True
        for i in range(ids.count):
            if self.colliders.reader.columns_in(self.store.ids.table_at[index_of(entities[i])]).positions is None:
                self.store.column_of(entities[i], Position, &row)  # which says what it lacks
            ascends &= i == 0 or entities[i - 1] < entities[i]
        if not ascends:
            distinct, counts = np.unique(ids.array(), return_counts=True)
            if len(distinct) < ids.count:
                raise ValueError(f"entities has {distinct[counts.argmax()]} more than once; give each id once")
        return 0

    cdef Vec2 slide_among_tiles(self, Vec2 start, Vec2 goal, double radius, int mask) except *:
        """Return where a circle ends that leaves the tiles it is in, and then slides as far as it was pushed."""
        cdef Convex shape
        cdef Mover mover = circle(&shape, radius, start)
        cdef Vec2 motion = sub(goal, start)
        cdef Contact contact
        mover.mask = mask
        mover.margin = MARGIN
        self.sweeper.gather(&mover, length(motion) + MARGIN, ALL_BUT_TILES, 0)
        if not self.sweeper.nearby.count:
            return goal
        if self.sweeper.find_overlap(motion, False, 0) or self.sweeper.survey.overlaps_fixed:
            if not leave_fixed_solids(&mover, self.depenetrator):
                return start
            self.sweeper.gather(&mover, length(motion) + MARGIN, ALL_BUT_TILES, 0)
        for _ in range(MAX_SLIDES):
            if not self.sweeper.advance(&motion, &contact):
                break
            motion = along_surface(motion, contact.normal)
        return mover.position

    cdef int move_to(self, IdList ids, const Vec2* goals) except -1:
        """Put entities at places of the world. One that is under another of them goes after it."""
        cdef const int64_t* entities = ids.ids
        cdef const int32_t* parents = self.store.tree.parent_at
        cdef Py_ssize_t i, index
        cdef cnp.ndarray depths = np.zeros(ids.count, np.int64)
        for i in range(ids.count):
            index = parents[index_of(entities[i])]
            while index:
                (<int64_t*>cnp.PyArray_DATA(depths))[i] += 1
                index = parents[index]
        cdef const cnp.intp_t[::1] order = depths.argsort(kind="stable")
        cdef Vec2 way
        for i in order:
            way = sub(goals[i], self.colliders.origin_of(entities[i]))
            if (way.x or way.y) and isfinite(way.x + way.y):
                self.colliders.shift(entities[i], way)
        return 0


cdef cnp.ndarray points_of(value, str name):
    """Return contiguous points. A column of finite ones is read as it is, and the rest go through `checks`."""
    cdef cnp.ndarray array
    cdef double total = 0
    cdef Py_ssize_t i
    if cnp.PyArray_CheckExact(value):
        array = <cnp.ndarray>value
        if array.ndim == 2 and array.shape[1] == 2 and cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT64:
            if cnp.PyArray_ISCARRAY_RO(array):
                for i in range(2 * array.shape[0]):
                    total += (<double*>cnp.PyArray_DATA(array))[i]
                if isfinite(total):
                    return array
    return np.ascontiguousarray(checks.points(value, name))


cdef Mover circle(Convex* shape, double radius, Vec2 position) noexcept:
    make_circle(shape, radius)
    return new_mover(shape, 1, shape.box, position)


cdef object radii_of(radius, str name, entities, Py_ssize_t count):
    if (type(radius) is int or type(radius) is float) and 0 <= radius < 1e300:
        return radius
    radii = checks.numbers(radius, name)
    if radii.shape not in ((), () if isinstance(entities, type) else (count,)) or (radii < 0).any():
        raise ValueError(f"{name} is {checks.show(radius)}; give one distance or, with an array of ids, one for each")
    return radii
