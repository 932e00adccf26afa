cimport cython
from libc.stdint cimport int64_t

from mainframe_ecs.components.schema.values cimport Accessor, Values
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.storage.tables cimport Tables


cdef class View(Values):
    cdef Tables store

    cdef IdList members(self, bint writes)
    cdef int assign(self, Accessor accessor, value) except -1


cdef class EntityView(View):
    cdef int64_t entity


cdef class ColumnView(View):
    cdef Column column
    cdef bint is_readonly
    cdef list borrowed  # the fields whose raw arrays it gave out


cdef class CopyView(View):
    cdef IdList entities
    cdef dict copies


@cython.final
cdef class Query:
    cdef Tables store
    cdef tuple yielded
    cdef frozenset required
    cdef tuple without
    cdef tuple readonly
    cdef tuple changed
    cdef object pooled  # a component whose records live outside the tables, or None
    cdef list tables
    cdef Py_ssize_t tables_seen

    cdef list matching(self)
    cdef object entities(self)


cdef object get(Tables store, entities, kind)
cpdef tuple as_kinds(kinds)
