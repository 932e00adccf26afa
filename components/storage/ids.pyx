"""Entity ids, and where each entity's row is.

An id is `generation << 32 | index`. Indices are reused, so arrays by index stay as small as the largest
crowd so far; the generation tells a stale id from its successor. Index 0 is never used: it means "none".
"""

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.schema.errors import DeadEntityError

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memcpy

cnp.import_array()

INDEX = 0xFFFF_FFFF

cdef object numpy_integer = np.integer


cpdef bint is_one(entities) noexcept:
    return isinstance(entities, int) or isinstance(entities, numpy_integer)


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class IdList:
    """A private copy of some ids. The store works on these, so that one entity and a million take the same path."""

    def __dealloc__(self):
        if self.ids != &self.only_id:
            PyMem_Free(self.ids)

    def __len__(self):
        return self.count

    @staticmethod
    cdef IdList empty(Py_ssize_t count):
        """Return a list whose ids the caller must fill in."""
        cdef IdList result = IdList.__new__(IdList)
        if count <= 1:
            result.ids = &result.only_id
            result.rows = &result.only_row
        else:
            result.ids = <int64_t*>PyMem_Malloc(count * (sizeof(int64_t) + sizeof(int32_t)))
            if result.ids == NULL:
                raise MemoryError(f"there is no memory for {count} ids")
            result.rows = <int32_t*>(result.ids + count)
        result.count = count
        return result

    @staticmethod
    cdef IdList single(int64_t entity):
        cdef IdList result = IdList.empty(1)
        result.ids[0] = entity
        return result

    cpdef object array(self):
        """Return the ids as a new array."""
        cdef cnp.npy_intp count = self.count
        result = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INT64, 0)
        if count:
            memcpy(cnp.PyArray_DATA(result), self.ids, count * sizeof(int64_t))
        return result

    cdef object row_index(self):
        """Return the rows as numpy takes them: a slice if they are consecutive, and otherwise an array."""
        cdef cnp.npy_intp count = self.count, place = 1
        while place < count and self.rows[place] == self.rows[0] + place:
            place += 1
        if place == count:
            return slice(self.rows[0], self.rows[0] + count)
        result = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
        for place in range(count):
            (<cnp.npy_intp*>cnp.PyArray_DATA(result))[place] = self.rows[place]
        return result

    cdef IdList take(self, places):
        """Return the part of this list that is at some places in it."""
        cdef IdList part = id_list(self.array().take(places))
        part.places = places if self.places is None else self.places.take(places)
        return part

    cdef IdList distinct(self):
        """Return the ids in ascending order, once each."""
        cdef Py_ssize_t place
        for place in range(1, self.count):
            if self.ids[place - 1] >= self.ids[place]:
                ids = np.sort(self.array())
                return id_list(ids[np.append(True, ids[1:] != ids[:self.count - 1])])
        return self

    cdef bint holds(self, int64_t entity) noexcept:
        """Search a list that ascends."""
        cdef Py_ssize_t low = 0, high = self.count, middle
        while low < high:
            middle = (low + high) // 2
            if self.ids[middle] < entity:
                low = middle + 1
            else:
                high = middle
        return low < self.count and self.ids[low] == entity


cpdef IdList id_list(entities):
    """Copy one id or many, alive or not."""
    if type(entities) is IdList:
        entities = (<IdList>entities).array()
    if not (
        cnp.PyArray_Check(entities)
        and cnp.PyArray_NDIM(entities) == 1
        and cnp.PyArray_TYPE(entities) == cnp.NPY_INT64
        and cnp.PyArray_ISCARRAY_RO(entities)
    ):
        entities = Ids.as_array(entities)
    cdef IdList result = IdList.empty(cnp.PyArray_DIM(entities, 0))
    memcpy(result.ids, cnp.PyArray_DATA(entities), result.count * sizeof(int64_t))
    return result


@cython.final
cdef class Ids:
    """The arrays go by index. `live` has each index's id or, while the index is free, the complement of its next id."""

    def __cinit__(self):
        self.live = np.zeros(0, np.int64)
        self.table = np.zeros(0, np.int32)
        self.row = np.zeros(0, np.int32)
        self.free = np.zeros(0, np.int32)
        self.reach(1)

    def __len__(self):
        return self.end - 1 - self.free_count

    def upcoming(self, Py_ssize_t count):
        """Return the ids that the next `count` entities will get."""
        cdef IdList result = IdList.empty(max(count, 0))
        write_upcoming(self, result)
        return result.array()

    cdef IdList allocate(self, Py_ssize_t count):
        cdef Py_ssize_t reused = min(count, self.free_count), place, index
        if self.end + count - reused > INT32_MAX:
            raise ValueError(f"count is {count}, and a world holds at most {INT32_MAX - 1} entities; spawn fewer")
        cdef IdList result = IdList.empty(count)
        write_upcoming(self, result)
        self.reach(self.end + count - reused)
        self.free_count -= reused
        for place in range(count):
            index = index_of(result.ids[place])
            self.id_at[index] = result.ids[place]
            self.table_at[index] = NO_TABLE
        return result

    cdef int release(self, IdList entities) except -1:
        """Free the indices of distinct live entities. The first of them is the first to be used again."""
        cdef Py_ssize_t place, index, needed = self.free_count + entities.count
        if needed > cnp.PyArray_DIM(self.free, 0):
            self.free = grown(self.free, min(2 * needed, self.capacity))
            self.free_at = <int32_t*>cnp.PyArray_DATA(self.free)
        for place in range(entities.count - 1, -1, -1):
            index = index_of(entities.ids[place])
            self.id_at[index] = ~<int64_t>((<uint64_t>entities.ids[place] + (<uint64_t>1 << 32)) & INT64_MAX)
            self.table_at[index] = NO_TABLE
            self.free_at[self.free_count] = <int32_t>index
            self.free_count += 1
        return 0

    def restart(self, upcoming):
        """With none alive, choose the ids that come next. Their indices are 1 and up, in any order."""
        self.require_complete(upcoming)
        self.reach(len(upcoming) + 1)
        self.live[:] = -1
        self.live[upcoming & INDEX] = ~upcoming
        self.free = (np.flip(upcoming) & INDEX).astype(np.int32)
        self.free_at = <int32_t*>cnp.PyArray_DATA(self.free)
        self.free_count = len(upcoming)

    @staticmethod
    def require_complete(upcoming):
        if (upcoming <= 0).any() or not np.array_equal(np.sort(upcoming & INDEX), np.arange(1, len(upcoming) + 1)):
            raise ValueError(f"the ids {checks.show(upcoming)} are not those of a world; give each index once")

    cdef int reach(self, Py_ssize_t end) except -1:
        if end > self.capacity:
            capacity = max(end, self.capacity * 3 // 2, 64)
            self.live, self.table, self.row = (
                grown(self.live, capacity, -1), grown(self.table, capacity, NO_TABLE), grown(self.row, capacity)
            )
            self.id_at = <int64_t*>cnp.PyArray_DATA(self.live)
            self.table_at = <int32_t*>cnp.PyArray_DATA(self.table)
            self.row_at = <int32_t*>cnp.PyArray_DATA(self.row)
            self.capacity = capacity
        self.end = end
        return 0

    def is_alive(self, entity):
        cdef int overflow = 0
        return is_one(entity) and self.alive(PyLong_AsLongLongAndOverflow(entity, &overflow))

    def are_alive(self, entities):
        return (self.live.take(entities & INDEX, mode="clip") == entities) & (entities > 0)

    def are_all_alive(self, const int64_t[::1] entities not None):
        cdef Py_ssize_t place
        for place in range(entities.shape[0]):
            if not self.alive(entities[place]):
                return False
        return True

    cdef int64_t living(self, entity) except -1:
        """Check that an argument is the id of one live entity."""
        cdef int overflow = 0
        if not is_one(entity):
            raise TypeError(f"entity is {checks.show(entity)}; give one id that world.spawn returned")
        cdef int64_t number = PyLong_AsLongLongAndOverflow(entity, &overflow)  # an overflow gives -1
        if not self.alive(number):
            raise self.dead(entity)
        return number

    def index(self, entity):
        """Return the index of one live entity."""
        return index_of(self.living(entity))

    cpdef IdList listed(self, entities):
        """Check that an argument is the id of a live entity, or many such."""
        if is_one(entities):
            return IdList.single(self.living(entities))
        cdef IdList result = id_list(entities)
        cdef Py_ssize_t place
        for place in range(result.count):
            if not self.alive(result.ids[place]):
                raise self.dead(result.ids[place])
        return result

    def checked(self, entities):
        """Return one id or many as a new flat array, all alive."""
        return self.listed(entities).array()

    cdef IdList survivors(self, IdList entities):
        """Return those that are still alive."""
        cdef Py_ssize_t place
        for place in range(entities.count):
            if not self.alive(entities.ids[place]):
                return entities.take(self.are_alive(entities.array()).nonzero()[0])
        return entities

    @staticmethod
    def as_array(entities):
        array = checks.numbers(entities, "entities", "iu").astype(np.int64)
        if array.ndim > 1:
            raise ValueError(f"entities has shape {array.shape}; give one id or a flat array of ids")
        return array.reshape(-1)

    @staticmethod
    def dead(entity):
        return DeadEntityError(
            f"entity {entity} was despawned, or never existed in this world; ask world.is_alive(entity) first"
        )


cdef void write_upcoming(Ids ids, IdList result) noexcept:
    cdef Py_ssize_t reused = min(result.count, ids.free_count), place
    for place in range(reused):
        result.ids[place] = ~ids.id_at[ids.free_at[ids.free_count - 1 - place]]
    for place in range(reused, result.count):
        result.ids[place] = ids.end + place - reused
