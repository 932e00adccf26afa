cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from mainframe_ecs.components.schema.values cimport Accessor
from mainframe_ecs.components.storage.store cimport Store


# A player whose pose is to be written.
cdef struct Posed:
    double time
    const int64_t* targets  # the player's id, and then the entity at each of its clip's paths, or 0


# The entities at one path of some players, found once for all the tracks that have that path.
cdef struct Found:
    Py_ssize_t slot
    int64_t* entities
    int32_t* rows
    int32_t* run_ends  # a run is those that follow each other in one table, or that are all missing


@cython.final
cdef class Sampler:
    cdef object arrays  # owns the memory of the rest
    cdef Py_ssize_t items
    cdef bint has_eases
    cdef const double* starts  # and then NaN, which no time reaches
    cdef double cells_a_second
    cdef const int32_t* guesses  # for each cell of time, the segment at its start
    cdef const double* rates
    cdef const int8_t* eases
    cdef const double* powers
    cdef const double* coefficients

    cdef void sample(self, double time, double* values) noexcept


@cython.final
cdef class Channel:
    cdef Store store
    cdef object outbox
    cdef readonly object track
    cdef readonly Py_ssize_t slot  # its path's place among a player's targets
    cdef readonly object key  # equal for the channels that set the same thing
    cdef Sampler sampler  # None unless it is written in every tick
    cdef object kind
    cdef Accessor accessor  # None unless it is written straight into a column
    cdef Py_ssize_t first_item
    cdef bint is_gradual
    cdef bint is_angle
    cdef double[:, ::1] key_numbers
    cdef double[::1] values  # room for one value
    cdef double[::1] mixed  # and for a cross-fade's

    cdef int write_all(self, const Posed* players, Py_ssize_t count, Found* found) except -1
    cdef int write_one(self, const int64_t* targets, const double* values, double share) except -1
    cdef int write_key(self, const int64_t* targets, Py_ssize_t key) except -1
    cdef void mix_in(self, const double* values, double share) noexcept


cdef inline Py_ssize_t count_up_to(const double* times, Py_ssize_t count, double time) noexcept nogil:
    """Return how many of some sorted times are no later than one. Players are out of step, so it does not branch."""
    cdef Py_ssize_t low = 0, half
    if not count:
        return 0
    while count > 1:
        half = count >> 1
        low += half * (times[low + half] <= time)
        count -= half
    return low + (times[low] <= time)
