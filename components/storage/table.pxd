cimport cython
from libc.stdint cimport int32_t, int64_t

from mainframe_ecs.components.schema.values cimport Accessor, Layout
from mainframe_ecs.components.storage.handles cimport Handles
from mainframe_ecs.components.storage.ids cimport IdList, Ids


cpdef int64_t stamp() noexcept


@cython.final
cdef class Versions:
    cdef readonly int64_t latest
    cdef readonly int64_t layout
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
    cdef readonly set lent  # the fields whose raw arrays a query gave out; a system may clear it
    cdef Layout layout
    cdef char** data  # by field number

    cdef inline char* place(self, Accessor accessor, Py_ssize_t row) noexcept:
        return self.data[accessor.number] + row * accessor.size

    cdef void* pointer(self, str name) except NULL
    cpdef int touch(self, str name) except -1
    cdef void mark(self, Py_ssize_t number) noexcept
    cdef object view(self, Accessor accessor, bint writable)
    cdef int fill(self, IdList entities, Accessor accessor, checked, Handles handles) except -1
    cdef int resize(self, Py_ssize_t capacity) except -1


@cython.final
cdef class Table:
    cdef readonly Py_ssize_t number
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
