cimport cython
from libc.stdint cimport int32_t, int64_t


cdef enum:
    NO_TABLE = -1  # of an entity that was spawned in a query loop which has not ended


cdef inline Py_ssize_t index_of(int64_t entity) noexcept nogil:
    return <Py_ssize_t><unsigned int>entity


@cython.final
@cython.no_gc
cdef class IdList:
    cdef int64_t* ids
    cdef int32_t* rows  # each entity's row in its table, once `Tables.by_table` has looked
    cdef Py_ssize_t count
    cdef object places  # in a part of a longer list, where its entities were in that; otherwise None
    cdef int64_t only_id  # a list of one needs no allocation
    cdef int32_t only_row

    @staticmethod
    cdef IdList empty(Py_ssize_t count)

    @staticmethod
    cdef IdList single(int64_t entity)

    cpdef object array(self)
    cdef object row_index(self)
    cdef IdList take(self, places)
    cdef IdList distinct(self)
    cdef bint holds(self, int64_t entity) noexcept


@cython.final
cdef class Ids:
    cdef readonly object live
    cdef readonly object table
    cdef readonly object row
    cdef readonly Py_ssize_t end  # one past the highest index so far
    cdef int64_t* id_at
    cdef int32_t* table_at
    cdef int32_t* row_at
    cdef Py_ssize_t capacity
    cdef object free
    cdef int32_t* free_at
    cdef Py_ssize_t free_count

    cdef inline bint alive(self, int64_t entity) noexcept nogil:
        return entity > 0 and index_of(entity) < self.end and self.id_at[index_of(entity)] == entity

    cdef int64_t living(self, entity) except -1
    cpdef IdList listed(self, entities)
    cdef IdList survivors(self, IdList entities)
    cdef IdList allocate(self, Py_ssize_t count)
    cdef int release(self, IdList entities) except -1
    cdef int reach(self, Py_ssize_t end) except -1


cpdef bint is_one(entities) noexcept
cpdef IdList id_list(entities)
