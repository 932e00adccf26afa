"""Global transforms, as arrays by entity index. They are derived data: updating them changes no state.

An update redoes the tables that have changed, and then the branches under those of their entities that have moved.
"""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.affine import IDENTITY, Affine
from mainframe_ecs.components.arrays import as_slice, grown, pick
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.transform import Position, Rotation, Scale

cimport cython
cimport numpy as cnp
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint8_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, compose, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table, Versions, stamp
from mainframe_ecs.components.storage.tree cimport Tree
from mainframe_ecs.components.transform_reader cimport TransformColumns, TransformReader

cnp.import_array()

# All the entities at one depth. `parents` is one index if they share it, else one for each.
Level = NamedTuple("Level", [("children", object), ("parents", object)])


@cython.final
cdef class Transforms:
    """Call `update` before reading. `axes` is None while nothing in the world is turned or scaled."""

    cdef readonly object origins
    cdef readonly object axes
    cdef readonly int64_t version
    cdef readonly int64_t axes_version
    cdef Store store
    cdef Tree tree
    cdef TransformReader reader
    cdef Versions positions, rotations, scales
    cdef object all_origins, all_axes, all_marks  # these have room for every index
    cdef Vec2* origin_at
    cdef Vec2* x_at  # NULL without axes
    cdef Vec2* y_at
    cdef uint8_t* has_moved  # set, during an update, for parents whose branches are out of date
    cdef Py_ssize_t capacity, end
    cdef int64_t seen_layout
    cdef object known_levels

    def __cinit__(self, Store store not None):
        self.store = store
        self.tree = store.tree
        self.reader = store.service(TransformReader)
        self.positions = store.versions(Position)
        self.rotations = store.versions(Rotation)
        self.scales = store.versions(Scale)
        self.origins = self.all_origins = np.zeros(0, np.complex128)
        self.seen_layout = -1

    cpdef int update(self, double dt=0) except -1:
        cdef bint is_reshaped = self.store.layout != self.seen_layout or self.end != self.store.ids.end
        cdef bint has_turned = is_reshaped or max(self.rotations.latest, self.scales.latest) > self.version
        if not has_turned and self.positions.latest <= self.version:
            return 0
        cdef list tables = self.changed_tables()
        cdef bint needs_all = is_reshaped and self.follow_layout()
        if needs_all:
            self.refresh_branch(0)
        else:
            self.refresh_tables(tables)
        self.seen_layout = self.store.layout
        self.version = stamp()
        if has_turned and self.x_at != NULL:
            self.axes_version = self.version
        return 0

    cdef list changed_tables(self):
        """Return the tables in which something may have moved, once their values have been found finite."""
        cdef list changed = []
        cdef TransformColumns columns
        cdef Table table
        cdef bint has_changed
        for table in self.store.tables:
            if table.count:
                columns = self.reader.columns_in(table.number)
                has_changed = table.version > self.version
                has_changed |= self.check(columns.positions, "xy", 2)
                has_changed |= self.check(columns.rotations, "angle", 1)
                has_changed |= self.check(columns.scales, "xy", 2)
                if has_changed:
                    changed.append(table)
        return changed

    cdef bint check(self, Column column, str name, Py_ssize_t width) except -1:
        """Return whether a column has changed. Only an array that a game was given can hold NaN."""
        if column is None or column.versions.latest <= self.version:
            return False
        if not all_finite(<double*>column.data[0], width * column.table.count):
            self.store.require_valid(column, name)
        return True

    cdef bint follow_layout(self) except -1:
        """Make the arrays fit the world, and return whether every transform has to be worked out again."""
        # While changes are waiting, some entities may be in no table.
        cdef bint needs_all = self.tree.reparented > self.version or self.store.has_plans
        cdef bint has_axes = bool(self.store.columns(Rotation) or self.store.columns(Scale))
        if self.capacity < self.store.ids.capacity or has_axes != (self.x_at != NULL):
            needs_all |= has_axes or self.x_at != NULL
            self.allocate(self.store.ids.capacity, has_axes)
        self.end = self.store.ids.end
        self.origins = self.all_origins[:self.end]
        self.axes = (self.all_axes[0, :self.end], self.all_axes[1, :self.end]) if has_axes else None
        self.known_levels = None
        return needs_all

    cdef int allocate(self, Py_ssize_t capacity, bint has_axes) except -1:
        origins = grown(self.all_origins, capacity)
        marks = np.zeros(capacity, np.uint8)
        self.all_axes = np.array([[1], [1j]]).repeat(capacity, axis=1) if has_axes else None
        self.all_origins = origins
        self.all_marks = marks
        self.capacity = capacity
        self.origin_at = <Vec2*>cnp.PyArray_DATA(origins)
        self.has_moved = <uint8_t*>cnp.PyArray_DATA(marks)
        self.x_at = <Vec2*>cnp.PyArray_DATA(self.all_axes) if has_axes else NULL
        self.y_at = self.x_at + capacity if has_axes else NULL
        return 0

    cdef int refresh_tables(self, list tables) except -1:
        cdef Table table
        cdef TransformColumns columns
        cdef Py_ssize_t row, index, parents = 0
        for table in tables:
            columns = self.reader.columns_in(table.number)
            for row in range(table.count):
                index = index_of(table.ids[row])
                if self.refresh(index, columns, row) and self.tree.first_child_at[index]:
                    self.has_moved[index] = True
                    parents += 1
        for table in tables if parents else ():
            for row in range(table.count):
                index = index_of(table.ids[row])
                if self.has_moved[index]:
                    self.refresh_branch(self.highest_moved(index))
        return 0

    cdef Py_ssize_t highest_moved(self, Py_ssize_t index) noexcept:
        cdef Py_ssize_t highest = index
        while index:
            if self.has_moved[index]:
                highest = index
            index = self.tree.parent_at[index]
        return highest

    cdef int refresh_branch(self, Py_ssize_t top) except -1:
        """Work out everything under an entity whose own transform is right."""
        cdef Py_ssize_t index = self.tree.first_child_at[top], table = -2
        cdef TransformColumns columns = None
        self.has_moved[top] = False
        while index:
            if self.store.ids.table_at[index] != table:
                table = self.store.ids.table_at[index]
                columns = self.reader.columns_in(table)
            self.refresh(index, columns, self.store.ids.row_at[index])
            self.has_moved[index] = False
            index = self.tree.following(index, top, True)
        return 0

    cdef inline bint refresh(self, Py_ssize_t index, TransformColumns columns, Py_ssize_t row) noexcept:
        """Work out one transform from its parent's, and return whether it differs from before."""
        # Index 0 holds the identity, which serves as the parent of roots.
        cdef Py_ssize_t parent = 0 if columns.starts_canvas else self.tree.parent_at[index]
        cdef Transform own, outer
        cdef bint differs = False
        if self.x_at == NULL:
            own.origin = vec(0, 0) if columns.positions is None else (<Vec2*>columns.positions.data[0])[row]
            own.origin = add(own.origin, self.origin_at[parent])
        else:
            own = columns.local(row)
            if parent:
                outer.x = self.x_at[parent]
                outer.y = self.y_at[parent]
                outer.origin = self.origin_at[parent]
                own = compose(&outer, &own)
            differs = replace(&self.x_at[index], own.x) | replace(&self.y_at[index], own.y)
        return replace(&self.origin_at[index], own.origin) | differs

    @property
    def levels(self):
        """Every entity that inherits from a parent, from the top down."""
        if self.known_levels is None:
            depths = self.tree.depths()
            depths[self.store.select_all(CanvasLayer).entities & INDEX] = 0
            children = depths.nonzero()[0]
            children = children[depths[children].argsort(kind="stable")]
            self.known_levels = []
            for level in np.split(children, np.diff(depths[children]).nonzero()[0] + 1) if len(children) else ():
                parents = self.tree.parent[level].astype(np.intp)
                is_shared = (parents == parents[0]).all()
                self.known_levels.append(Level(as_slice(level), int(parents[0]) if is_shared else parents))
        return self.known_levels

    @property
    def turned(self):
        """The indices with a Rotation or a Scale on or above them."""
        turned = np.zeros(self.end, bool)
        for column in (*self.store.columns(Rotation), *self.store.columns(Scale)):
            turned[column.table.indices] = True
        for children, parents in self.levels if self.axes else ():
            turned[children] |= turned[parents]
        return turned.nonzero()[0]

    def placed_at(self, index, origins):
        """Return one entity's transform, with its origin from `origins`, which may be interpolated or snapped."""
        x, y, _ = IDENTITY if self.axes is None else self.of(index)
        return Affine(x, y, origins.item(index))

    def of(self, indices):
        """Return the transforms of some entities. The axes are plain numbers while nothing is turned."""
        if isinstance(indices, int):
            x, y = (1 + 0j, 1j) if self.axes is None else [axis.item(indices) for axis in self.axes]
            return Affine(x, y, self.origins.item(indices))
        x, y = (1 + 0j, 1j) if self.axes is None else [pick(axis, indices) for axis in self.axes]
        return Affine(x, y, pick(self.origins, indices))


cdef inline bint replace(Vec2* old, Vec2 new) noexcept nogil:
    """Store a vector, and return whether it differs from what was there."""
    cdef bint differs = (old.x != new.x) | (old.y != new.y)
    old[0] = new
    return differs


cdef bint all_finite(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t place
    cdef bint is_finite = True
    for place in range(count):
        is_finite &= isfinite(values[place]) != 0
    return is_finite


def shift(Store store not None, positions, by):
    """Move entities by complex vectors along the world's axes, whatever their parents' transforms."""
    transforms = store.service(Transforms)
    if transforms.axes is not None and transforms.levels:
        outer = transforms.of(store.tree.parent[positions.entities & INDEX])
        with np.errstate(all="ignore"):  # under a parent of zero scale, nothing can move
            by = np.where(outer.determinant != 0, outer.inverse().turn(by), 0)
    positions.put_vectors("xy", positions.vectors("xy") + by)


def current_transforms(Store store not None):
    cdef Transforms transforms = <Transforms>store.service(Transforms)
    transforms.update()
    return transforms
