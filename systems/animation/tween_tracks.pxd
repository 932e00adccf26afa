cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from mainframe_ecs.components.schema.values cimport Accessor
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store


cdef enum:
    NO_ENTITY = -1  # in the rows of a track that has a subject


# The start of a row. After it come the numbers that it goes from, and those that it goes to.
cdef struct Row:
    int64_t entity  # 0 once it has ended
    int64_t call  # the number of the call that made it
    double elapsed  # negative during a delay
    uint8_t started
    double seconds
    int8_t ease
    int32_t loops  # 0 for ever
    uint8_t ping_pong
    uint8_t when_paused


# A tween whose delay has run out.
cdef struct Due:
    int64_t entity
    int64_t turn  # how many of its entity's tweens begin before it in this tick
    double age
    int64_t call
    int64_t track  # its place in a family
    int64_t row


@cython.final
cdef class Track:
    cdef Store store
    cdef object kind
    cdef object subject  # the one object that it moves, if it moves no entities
    cdef tuple steps
    cdef Accessor accessor  # of what it moves
    cdef Accessor stored  # of the column that holds that, if it is numbers of an array component
    cdef Py_ssize_t first_item  # where it begins among those
    cdef object attribute  # it reads and writes anything else
    cdef bint is_member
    cdef dict handles  # by call
    cdef object rows
    cdef char* data
    cdef Py_ssize_t count
    cdef Py_ssize_t row_size
    cdef bint is_discrete

    cdef inline Row* at(self, Py_ssize_t row) noexcept:
        return <Row*>(self.data + row * self.row_size)

    cdef inline double* start_of(self, Py_ssize_t row) noexcept:
        return <double*>(self.at(row) + 1)

    cdef inline double* end_of(self, Py_ssize_t row) noexcept:
        return self.start_of(row) + self.accessor.items

    cdef inline bint is_live(self, Py_ssize_t row) except -1:
        """Whether a tween has not ended, and its entity still has the field. It may run a game's getter."""
        cdef int64_t entity = self.at(row).entity
        if self.subject is not None:
            return entity != 0 and self.attribute.reaches(entity)
        if not (self.store.ids.alive(entity) and self.store.holds_one(entity, self.kind)):
            return False
        return not self.is_member or self.attribute.reaches(entity)

    cdef Py_ssize_t extend(self, Py_ssize_t count) except -1
    cdef int add(self, IdList entities, Row options, end, seconds, delay) except -1
    cdef int require_reachable(self, IdList entities, end) except -1
    cdef int end(self, Py_ssize_t row, bint has_arrived) except -1
    cdef int end_all(self) except -1
    cdef bint overlaps(self, Track other) except -1
    cdef bint is_idle(self) except -1
    cdef bint advance(self, double dt) except -1
    cdef int begin(self, const Due* due, Py_ssize_t count, list family) except -1
    cdef int read_start(self, Py_ssize_t row) except -1
    cdef int move(self, IdList chosen) except -1
    cdef int compact(self) except -1
    cdef object saved(self)


cdef class Call:
    cdef Store store
    cdef Track track  # None once it is over
    cdef int64_t call
    cdef Py_ssize_t left  # how many of its rows have not ended
    cdef bint has_arrived
    cdef bint is_empty
    cdef dict followers

    cdef int note_end(self, bint has_arrived) except -1


cdef int begin_due(list family) except -1
