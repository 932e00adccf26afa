cimport cython
from libc.stdint cimport int32_t, int64_t

from mainframe_ecs.components.storage.ids cimport IdList, Ids
from mainframe_ecs.components.storage.table cimport Journal


@cython.final
cdef class Tree:
    cdef Ids ids
    cdef readonly object parent
    cdef readonly dict names
    cdef readonly int64_t version  # changes with any link between a parent and a child
    cdef readonly int64_t reparented  # changes only when an entity that exists gets another place
    cdef Journal journal  # the entities that have been given a place
    cdef object links  # owns the memory of the next three
    cdef int32_t* first_child_at
    cdef int32_t* next_at  # 0 after the last sibling
    cdef int32_t* previous_at  # the first sibling's is the last
    cdef int32_t* parent_at
    cdef Py_ssize_t capacity
    cdef Py_ssize_t child_count  # how many entities have a parent

    cdef inline Py_ssize_t following(self, Py_ssize_t index, Py_ssize_t top, bint descends) noexcept:
        """Return the next index in a walk of the branch under `top`, parents first, or 0 at its end."""
        if descends and self.first_child_at[index]:
            return self.first_child_at[index]
        while index != top and not self.next_at[index]:
            index = self.parent_at[index]
        return 0 if index == top else self.next_at[index]

    cdef int reserve(self) except -1
    cdef void attach(self, Py_ssize_t index, Py_ssize_t parent, Py_ssize_t before) noexcept
    cdef void detach(self, Py_ssize_t index) noexcept
    cdef int add(self, IdList entities, IdList parents) except -1
    cdef int remove(self, IdList entities) except -1
    cdef int link(self, IdList entities, IdList parents) except -1
    cdef int refuse_cycles(self, IdList entities, IdList parents) except -1
    cdef IdList branches(self, IdList entities)
