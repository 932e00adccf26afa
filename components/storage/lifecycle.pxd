cimport cython

from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.tables cimport Tables


@cython.final
cdef class Lifecycle:
    cdef Tables store
    cdef readonly dict on_add  # lists of handlers, by component
    cdef readonly dict on_remove
    cdef list added  # what `on_add` has yet to hear of
    cdef int depth  # how many handlers led to the change that is being made
    cdef object failure

    cdef list lacking(self, IdList entities)
    cdef int note_added(self, list lacking) except -1
    cdef int announce_added(self) except -1
    cdef int announce_removal(self, IdList entities, tuple kinds) except -1
    cdef int announce_despawn(self, IdList entities) except -1
    cdef int announce(self, dict handlers, kind, IdList entities) except -1
    cdef int note_failure(self, error) except -1


cdef bint is_among(kind, tuple kinds) except -1
