cimport cython
from libc.stdint cimport int64_t, uint8_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Journal, Table, Versions
from mainframe_ecs.components.storage.tree cimport Tree
from mainframe_ecs.components.transforms.reader cimport TransformColumns, TransformReader


# What working out one table's transforms reads and writes.
cdef struct Rows:
    const Vec2* positions  # NULL if the table has none
    bint inherits
    bint has_turned  # whether the axes may be out of date too
    Vec2* origin_at
    Vec2* x_at
    Vec2* y_at


@cython.final
cdef class Transforms:
    cdef readonly object origins
    cdef readonly object axes
    cdef readonly int64_t version
    cdef readonly int64_t axes_version
    cdef readonly int64_t rows_refreshed  # so far, in passes over whole tables
    cdef Store store
    cdef Tree tree
    cdef TransformReader reader
    cdef Versions positions, rotations, scales, canvases
    cdef Journal edits  # of the first three
    cdef object all_origins, all_axes, all_marks  # these have room for every index
    cdef Vec2* origin_at
    cdef Vec2* x_at  # NULL without axes
    cdef Vec2* y_at
    cdef uint8_t* marks  # these four are for one update
    cdef Py_ssize_t children_refreshed, parents_moved
    cdef bint was_in_order
    cdef bint has_turned
    cdef Py_ssize_t capacity, end
    cdef int64_t seen_layout
    cdef int64_t notes_read  # of the tree's journal
    cdef int64_t edits_read

    cpdef int update(self, double dt=*) except -1
    cdef bint can_follow_notes(self) except -1
    cdef list changed_tables(self, bint follows_notes)
    cdef bint check(self, Column column, str name, Py_ssize_t width, bint follows_notes) except -1
    cdef bint follow_layout(self) except -1
    cdef int allocate(self, Py_ssize_t capacity, bint has_axes) except -1
    cdef int refresh_tables(self, list tables) except -1
    cdef void refresh_rows(self, Table table, TransformColumns columns) noexcept
    cdef Rows rows_in(self, TransformColumns columns) noexcept
    cdef int refresh_noted(self, Journal journal, int64_t first) except -1
    cdef Py_ssize_t highest_moved(self, Py_ssize_t index) noexcept
    cdef int refresh_branch(self, Py_ssize_t top) except -1
