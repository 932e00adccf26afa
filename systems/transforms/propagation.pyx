"""Global transforms, as arrays by entity index. They are derived data: updating them changes no state.

An update redoes the tables that have changed, and then the branches under those of their entities that have moved.
A few entities that were spawned, reparented or written one by one are redone alone, with their branches.
"""

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import grown, pick
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, transform_point, transform_vector, translation, vec
)
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Journal, Table, stamp
from mainframe_ecs.components.storage.tree cimport Tree
from mainframe_ecs.components.transforms.reader cimport TransformColumns, TransformReader

cnp.import_array()

cdef int64_t ROWS_A_NOTE = 32  # that a pass over a table redoes in the time that one noted entity takes


cdef enum Mark:
    MOVED = 1  # it is a parent, and its branch may be out of date
    READ = 2  # a child has been worked out from it


# What a pass over one table found.
cdef struct Tally:
    Py_ssize_t children
    Py_ssize_t parents  # that have moved
    bint is_late  # whether one of those moved after a child had read it


@cython.final
cdef class Transforms:
    """Call `update` before reading. `axes` is None while nothing in the world is turned or scaled."""

    def __cinit__(self, Store store not None):
        self.store = store
        self.tree = store.tree
        self.reader = store.service(TransformReader)
        self.positions = store.versions(Position)
        self.rotations = store.versions(Rotation)
        self.scales = store.versions(Scale)
        self.canvases = store.versions(CanvasLayer)
        self.edits = self.positions.journal = self.rotations.journal = self.scales.journal = Journal()
        self.edits_read = -1
        self.origins = self.all_origins = np.zeros(0, np.complex128)
        self.seen_layout = -1

    cpdef int update(self, double dt=0) except -1:
        cdef bint is_reshaped = self.store.layout != self.seen_layout or self.end != self.store.ids.end
        self.has_turned = is_reshaped or max(self.rotations.latest, self.scales.latest) > self.version
        if not self.has_turned and self.positions.latest <= self.version:
            return 0
        cdef bint follows_notes = self.can_follow_notes()
        cdef list tables = self.changed_tables(follows_notes)
        cdef bint needs_all = is_reshaped and self.follow_layout()
        if needs_all:
            self.refresh_branch(0)
        else:
            self.refresh_tables(tables)
            if follows_notes or self.tree.reparented > self.version:
                self.refresh_noted(self.tree.journal, self.notes_read)
            if follows_notes:
                self.refresh_noted(self.edits, self.edits_read)
        self.edits_read = self.edits.count
        self.notes_read = self.tree.journal.count
        self.seen_layout = self.store.layout
        self.version = stamp()
        if self.has_turned and self.x_at != NULL:
            self.axes_version = self.version
        return 0

    cdef bint can_follow_notes(self) except -1:
        """Return whether the journals name all that came, was reparented or was written singly, and it is little."""
        cdef int64_t note, notes = self.edits.count - self.edits_read + self.tree.journal.count - self.notes_read
        cdef Py_ssize_t index, row
        cdef TransformColumns columns
        if not self.edits.reaches_back_to(self.edits_read) & self.tree.journal.reaches_back_to(self.notes_read):
            return False
        if notes * ROWS_A_NOTE > self.store.ids.end or self.canvases.layout > self.version:
            return False
        for note in range(self.edits_read, self.edits.count):
            index = self.edits.index_at(note)
            if index < self.store.ids.end and self.store.ids.id_at[index] > 0:
                columns = self.reader.columns_in(self.store.ids.table_at[index])
                row = self.store.ids.row_at[index]
                if not (is_finite(columns.positions, row, 2) and is_finite(columns.rotations, row, 1)):
                    return False  # the pass over its table raises the error
                if not is_finite(columns.scales, row, 2):
                    return False
        return True

    cdef list changed_tables(self, bint follows_notes):
        """Return the tables in which something may have moved, once their values have been found finite."""
        cdef list changed = []
        cdef TransformColumns columns
        cdef Table table
        cdef bint has_changed
        for table in self.store.tables:
            if table.count:
                columns = self.reader.columns_in(table.number)
                has_changed = table.version > self.version and not follows_notes
                has_changed |= self.check(columns.positions, "xy", 2, follows_notes)
                has_changed |= self.check(columns.rotations, "angle", 1, follows_notes)
                has_changed |= self.check(columns.scales, "xy", 2, follows_notes)
                if has_changed:
                    changed.append(table)
        return changed

    cdef bint check(self, Column column, str name, Py_ssize_t width, bint follows_notes) except -1:
        """Return whether a column has changed. Only an array that a game was given can hold NaN."""
        if column is None or (column.versions.unlisted if follows_notes else column.versions.latest) <= self.version:
            return False
        if not all_finite(<double*>column.data[0], width * column.table.count):
            self.store.require_valid(column, name)
        return True

    cdef bint follow_layout(self) except -1:
        """Make the arrays fit the world, and return whether every transform has to be worked out again."""
        # While changes are waiting, some entities may be in no table.
        cdef bint needs_all = self.store.has_plans
        needs_all |= not self.tree.journal.reaches_back_to(self.notes_read) and self.tree.reparented > self.version
        cdef bint has_axes = bool(self.store.columns(Rotation) or self.store.columns(Scale))
        if self.capacity < self.store.ids.capacity or has_axes != (self.x_at != NULL):
            needs_all |= has_axes or self.x_at != NULL
            self.allocate(self.store.ids.capacity, has_axes)
        self.end = self.store.ids.end
        self.origins = self.all_origins[:self.end]
        self.axes = (self.all_axes[0, :self.end], self.all_axes[1, :self.end]) if has_axes else None
        return needs_all

    cdef int allocate(self, Py_ssize_t capacity, bint has_axes) except -1:
        origins = grown(self.all_origins, capacity)
        marks = np.zeros(capacity, np.uint8)
        self.all_axes = np.array([[1], [1j]]).repeat(capacity, axis=1) if has_axes else None
        self.all_origins = origins
        self.all_marks = marks
        self.capacity = capacity
        self.origin_at = <Vec2*>cnp.PyArray_DATA(origins)
        self.marks = <uint8_t*>cnp.PyArray_DATA(marks)
        self.x_at = <Vec2*>cnp.PyArray_DATA(self.all_axes) if has_axes else NULL
        self.y_at = self.x_at + capacity if has_axes else NULL
        return 0

    cdef int refresh_tables(self, list tables) except -1:
        """Most often parents come before their children and all have changed, and then one pass is enough."""
        cdef Table table
        cdef Py_ssize_t row, index
        self.children_refreshed = self.parents_moved = 0
        self.was_in_order = True
        for table in tables:
            self.refresh_rows(table, self.reader.columns_in(table.number))
        if self.parents_moved and not (self.was_in_order and self.children_refreshed == self.tree.child_count):
            for table in tables:
                for row in range(table.count):
                    index = index_of(table.ids[row])
                    if self.marks[index] & MOVED:
                        self.refresh_branch(self.highest_moved(index))
        if self.parents_moved or self.children_refreshed:
            memset(self.marks, 0, self.end)
        return 0

    cdef void refresh_rows(self, Table table, TransformColumns columns) noexcept:
        cdef Rows rows = self.rows_in(columns)
        cdef Tally tally
        if rows.x_at == NULL and rows.positions != NULL and rows.inherits:
            tally = translate_rows(table, self.tree, rows.positions, rows.origin_at, self.marks)
        elif rows.positions != NULL and rows.inherits and columns.rotations is None and columns.scales is None:
            tally = carry_rows(table, self.tree, &rows, columns, self.marks)
        else:
            tally = transform_rows(table, self.tree, &rows, columns, self.marks)
        self.rows_refreshed += table.count
        self.children_refreshed += tally.children
        self.parents_moved += tally.parents
        self.was_in_order &= not tally.is_late

    cdef inline Rows rows_in(self, TransformColumns columns) noexcept:
        cdef Rows rows
        rows.positions = NULL if columns.positions is None else <Vec2*>columns.positions.data[0]
        rows.inherits = not columns.starts_canvas
        rows.origin_at = self.origin_at
        rows.x_at = self.x_at
        rows.y_at = self.y_at
        rows.has_turned = self.has_turned
        return rows

    cdef int refresh_noted(self, Journal journal, int64_t first) except -1:
        cdef int64_t note
        cdef Py_ssize_t index
        cdef TransformColumns columns
        cdef Rows rows
        for note in range(first, journal.count):
            index = journal.index_at(note)
            if index < self.end and self.store.ids.id_at[index] > 0:
                self.marks[index] = MOVED
        for note in range(first, journal.count):
            index = journal.index_at(note)
            if index < self.end and self.marks[index]:
                index = self.highest_moved(index)
                columns = self.reader.columns_in(self.store.ids.table_at[index])
                rows = self.rows_in(columns)
                refresh(&rows, columns, index, self.tree.parent_at[index], self.store.ids.row_at[index])
                self.refresh_branch(index)
        return 0

    cdef Py_ssize_t highest_moved(self, Py_ssize_t index) noexcept:
        cdef Py_ssize_t highest = index
        while index:
            if self.marks[index] & MOVED:
                highest = index
            index = self.tree.parent_at[index]
        return highest

    cdef int refresh_branch(self, Py_ssize_t top) except -1:
        """Work out everything under an entity whose own transform is right."""
        cdef Py_ssize_t index = self.tree.first_child_at[top], table = -2
        cdef TransformColumns columns = None
        cdef Rows rows
        self.marks[top] = 0
        while index:
            if self.store.ids.table_at[index] != table:
                table = self.store.ids.table_at[index]
                columns = self.reader.columns_in(table)
                rows = self.rows_in(columns)
            refresh(&rows, columns, index, self.tree.parent_at[index], self.store.ids.row_at[index])
            self.marks[index] = 0
            index = self.tree.following(index, top, True)
        return 0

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


cdef Tally transform_rows(Table table, Tree tree, const Rows* rows, TransformColumns columns, uint8_t* marks) noexcept:
    cdef Tally tally = Tally(0, 0, False)
    cdef Py_ssize_t row, index, parent
    for row in range(table.count):
        index = index_of(table.ids[row])
        parent = tree.parent_at[index]
        if parent:
            marks[parent] |= READ
            tally.children += 1
        if refresh(rows, columns, index, parent, row) and tree.first_child_at[index]:
            mark_moved(&marks[index], &tally)
    return tally


cdef Tally translate_rows(Table table, Tree tree, const Vec2* positions, Vec2* origin_at, uint8_t* marks) noexcept:
    """Do what `transform_rows` does, while nothing is turned or scaled. `test_hierarchy` in bench/ times it."""
    cdef const int64_t* ids = table.ids
    cdef const int32_t* parent_at = tree.parent_at
    cdef const int32_t* first_child_at = tree.first_child_at
    cdef Tally tally = Tally(0, 0, False)
    cdef Py_ssize_t row, index, parent = 0, count = table.count
    cdef Vec2 outer = vec(0, 0)
    if not tree.child_count:
        for row in range(count):
            origin_at[index_of(ids[row])] = add(positions[row], outer)
        return tally
    for row in range(count):
        index = index_of(ids[row])
        if parent_at[index] != parent:
            parent = parent_at[index]
            outer = origin_at[parent]  # index 0 holds the identity
            marks[parent] |= READ
        tally.children += parent != 0
        if not first_child_at[index]:
            origin_at[index] = add(positions[row], outer)
        elif replace(&origin_at[index], add(positions[row], outer)):
            mark_moved(&marks[index], &tally)
    return tally


cdef Tally carry_rows(Table table, Tree tree, const Rows* rows, TransformColumns columns, uint8_t* marks) noexcept:
    """Do what `transform_rows` does, for a table that only has positions, in a world where other things turn.

    That is a game's crowd. `test_the_busiest_minute` in bench/ times it.
    """
    cdef const int64_t* ids = table.ids
    cdef const int32_t* parent_at = tree.parent_at
    cdef const int32_t* first_child_at = tree.first_child_at
    cdef Rows own = rows[0]  # a local copy, which the compiler knows that no write changes
    cdef Tally tally = Tally(0, 0, False)
    cdef Py_ssize_t row, index, parent = 0, count = table.count
    cdef Transform outer = translation(vec(0, 0))
    for row in range(count):
        index = index_of(ids[row])
        if parent_at[index] != parent:
            parent = parent_at[index]
            outer.x = own.x_at[parent]
            outer.y = own.y_at[parent]
            outer.origin = own.origin_at[parent]
            marks[parent] |= READ
        tally.children += parent != 0
        if not first_child_at[index]:
            own.origin_at[index] = transform_point(&outer, own.positions[row])
            if own.has_turned:
                own.x_at[index] = outer.x
                own.y_at[index] = outer.y
        elif refresh_turned(rows, columns, index, parent, row, own.positions[row]):
            mark_moved(&marks[index], &tally)
    return tally


cdef inline void mark_moved(uint8_t* mark, Tally* tally) noexcept:
    tally.is_late |= mark[0] != 0
    tally.parents += 1
    mark[0] |= MOVED


cdef inline bint refresh(
    const Rows* rows, TransformColumns columns, Py_ssize_t index, Py_ssize_t parent, Py_ssize_t row
) noexcept:
    """Work out one transform from its parent's, and return whether it differs from before."""
    cdef Vec2 position = vec(0, 0) if rows.positions == NULL else rows.positions[row]
    if not rows.inherits:
        parent = 0  # index 0 holds the identity
    if rows.x_at == NULL:
        return replace(&rows.origin_at[index], add(position, rows.origin_at[parent]))
    return refresh_turned(rows, columns, index, parent, row, position)


cdef bint refresh_turned(
    const Rows* rows, TransformColumns columns, Py_ssize_t index, Py_ssize_t parent, Py_ssize_t row, Vec2 position
) noexcept:
    cdef Transform own, outer
    cdef bint differs = False
    outer.x = rows.x_at[parent]
    outer.y = rows.y_at[parent]
    outer.origin = rows.origin_at[parent]
    if rows.has_turned:
        own = columns.local(row)
        differs = replace(&rows.x_at[index], transform_vector(&outer, own.x))
        differs |= replace(&rows.y_at[index], transform_vector(&outer, own.y))
    return replace(&rows.origin_at[index], transform_point(&outer, position)) | differs


cdef inline bint replace(Vec2* old, Vec2 new) noexcept nogil:
    """Store a vector, and return whether it differs from what was there."""
    cdef bint differs = (old.x != new.x) | (old.y != new.y)
    old[0] = new
    return differs


cdef inline bint is_finite(Column column, Py_ssize_t row, Py_ssize_t width) noexcept:
    return column is None or all_finite(<double*>column.data[0] + row * width, width)


cdef bint all_finite(const double* values, Py_ssize_t count) noexcept nogil:
    # Only NaN and infinity have every bit of the exponent set, so only they carry into the sign.
    # Two at a time lets the compiler use vector instructions. `count` is at least 1.
    cdef const uint64_t* bits = <const uint64_t*>values
    cdef uint64_t lowest = <uint64_t>1 << 52
    cdef uint64_t exponent = 0x7FF * lowest
    cdef uint64_t[2] carries = [0, 0]
    cdef Py_ssize_t place
    for place in range(0, count - 1, 2):
        carries[0] |= (bits[place] & exponent) + lowest
        carries[1] |= (bits[place + 1] & exponent) + lowest
    carries[0] |= (bits[count - 1] & exponent) + lowest
    return not (carries[0] | carries[1]) >> 63


def shift(Store store not None, positions, by):
    """Move entities by complex vectors along the world's axes, whatever their parents' transforms."""
    transforms = store.service(Transforms)
    if transforms.axes is not None:
        outer = transforms.of(store.tree.parent[positions.entities & INDEX])
        with np.errstate(all="ignore"):  # under a parent of zero scale, nothing can move
            by = np.where(outer.determinant != 0, outer.inverse().turn(by), 0)
    positions.put_vectors("xy", positions.vectors("xy") + by)


def current_transforms(Store store not None):
    cdef Transforms transforms = <Transforms>store.service(Transforms)
    transforms.update()
    return transforms
