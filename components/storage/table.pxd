cimport cython
from libc.stdint cimport int32_t, int64_t

from mainframe_ecs.components.schema.values cimport Accessor, Layout
from mainframe_ecs.components.storage.handles cimport Handles
from mainframe_ecs.components.storage.ids cimport IdList, Ids


cpdef int64_t stamp() noexcept


cdef enum:
    JOURNAL_LENGTH = 4096


@cython.final
cdef class Journal:
    cdef int32_t indices[JOURNAL_LENGTH]
    cdef int64_t count  # of all the notes so far
    cdef int64_t read_up_to

    cdef inline Py_ssize_t index_at(self, int64_t note) noexcept:
        return self.indices[note % JOURNAL_LENGTH]

    cdef void note(self, const int64_t* entities, Py_ssize_t count) noexcept
    cdef bint reaches_back_to(self, int64_t note) noexcept


@cython.final
cdef class Versions:
    cdef readonly int64_t latest
    cdef readonly int64_t layout
    cdef int64_t unlisted  # of a column: when it was last written without a note of the rows
    cdef Journal journal  # of a component in the whole world; None unless something follows it
    cdef Layout fields
    cdef int64_t* by_field

    cpdef int64_t field(self, str name) except -1


@cython.final
cdef class Column:
    cdef readonly Table table
    cdef readonly object kind
    cdef readonly Versions versions
    cdef readonly Versions kind_versions
    cdef readonly dict arrays
    cdef readonly set exposed  # the fields whose raw arrays a query gave out; a system may clear it
    cdef int64_t restored_at  # its version just after a restore
    cdef int64_t restored_as  # what that version counts as, for a game's `changed=`
    cdef Layout layout
    cdef char** data  # by field number

    cdef inline char* place(self, Accessor accessor, Py_ssize_t row) noexcept:
        return self.data[accessor.number] + row * accessor.size

    cdef inline int64_t changed_at(self) noexcept:
        return self.restored_as if self.versions.latest == self.restored_at else self.versions.latest

    cdef void* pointer(self, str name) except NULL
    cpdef int touch(self, str name) except -1
    cdef void mark(self, Py_ssize_t number) noexcept
    cdef void mark_entities(self, Py_ssize_t number, const int64_t* entities, Py_ssize_t count) noexcept
    cdef object view(self, Accessor accessor, bint writable)
    cdef int fill(self, IdList entities, Accessor accessor, checked, Handles handles) except -1
    cdef int resize(self, Py_ssize_t capacity) except -1


@cython.final
cdef class Table:
    cdef readonly Py_ssize_t number
    cdef readonly Py_ssize_t rank  # its place in the order of the tables, or -1 while it has none
    cdef readonly Py_ssize_t count
    cdef readonly int64_t version  # when its rows last changed
    cdef readonly dict columns
    cdef int64_t* ids
    cdef Py_ssize_t capacity
    cdef object id_array
    cdef object known_indices
    cdef tuple column_list

    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef int append(self, IdList entities, Table source, Ids ids) except -1
    cdef int remove(self, IdList entities, Ids ids) except -1
    cdef void set_count(self, Py_ssize_t count) noexcept
