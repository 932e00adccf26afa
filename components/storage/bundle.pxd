cimport cython

from mainframe_ecs.components.schema.values cimport Layout, Values
from mainframe_ecs.components.storage.table cimport Table


@cython.final
cdef class Bundle:
    cdef readonly list records  # the array components
    cdef readonly list objects
    cdef tuple brought  # the array components that the objects require
    cdef dict stand_ins  # what the classes' own constructors gave for components that were only brought along

    cdef int take(self, component) except -1
    cdef Values find(self, Layout layout)
    cdef Values default_for(self, Layout layout)
    cdef int detach(self) except -1


@cython.final
cdef class Signature:
    cdef readonly frozenset kinds
    cdef Py_ssize_t number
    cdef Table table  # None until an entity has these components
    cdef list family  # all the signatures of a store, by number
    cdef dict known  # the same by their kinds
    cdef dict with_kind
    cdef dict without_kind
    cdef dict needed_by  # for a kind, another one here that requires it
    cdef bint is_possible  # once it is known that none of its kinds excludes another
    cdef tuple constructed  # the kinds whose defaults only their constructors can give

    cdef Signature of(self, frozenset kinds)
    cdef Signature adding(self, kind)
    cdef Signature removing(self, kind)
    cpdef Signature joined(self, Bundle bundle)


cpdef Bundle bundle_of(components, Py_ssize_t count)
