cimport cython

from mainframe_ecs.components.storage.tables cimport Tables


@cython.final
cdef class Query:
    cdef Tables store
    cdef tuple yielded
    cdef frozenset required
    cdef tuple without
    cdef tuple readonly
    cdef tuple changed
    cdef object pooled  # a component whose records live outside the tables, or None
    cdef list order  # the store's, of which the first `tables_seen` have been looked at
    cdef list tables
    cdef Py_ssize_t tables_seen
    cdef object __weakref__

    cdef list matching(self)
    cdef object entities(self)


cdef object get(Tables store, entities, kind)
cpdef tuple as_kinds(kinds)
