"""A track as one world plays it: its value at a time, and the writing of that into entities.

Plain numbers go straight into their columns. Whatever may run a game's code is left in the outbox, for later.
"""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.segments import BY_POWER

cimport cython
cimport numpy as cnp
from libc.math cimport M_PI, isfinite, pow, remainder, rint
from libc.stdint cimport int8_t, int64_t

from mainframe_ecs.components.math.curves cimport eased
from mainframe_ecs.components.schema.values cimport FLOAT32, FLOAT64, Accessor, Layout
from mainframe_ecs.components.storage.ids cimport IdList, Ids, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table

cnp.import_array()

cdef double ROUNDING = timing.ROUNDING
cdef int POWER = BY_POWER


@cython.final
cdef class Sampler:
    def __cinit__(self, segments, double duration):
        """It keeps only the segments that the animation reaches, which shortens every search."""
        first, last = segments.starts.searchsorted([ROUNDING, duration + ROUNDING], "right")
        types = (np.float64, np.float64, np.int8, np.float64, np.float64)
        self.arrays = [np.array(each[first - 1:last], kind, order="C") for each, kind in zip(segments, types)]
        starts, rates, eases, powers, coefficients = self.arrays
        self.count = len(starts)
        self.items = coefficients.shape[1]
        self.has_eases = eases.any()
        self.starts = <double*>cnp.PyArray_DATA(starts)
        self.rates = <double*>cnp.PyArray_DATA(rates)
        self.eases = <int8_t*>cnp.PyArray_DATA(eases)
        self.powers = <double*>cnp.PyArray_DATA(powers)
        self.coefficients = <double*>cnp.PyArray_DATA(coefficients)

    cdef void sample(self, double time, double* values) noexcept:
        cdef Py_ssize_t segment = segment_at(self, time), item
        cdef double way = way_through(self, segment, time)
        for item in range(self.items):
            values[item] = cubic(self.coefficients + 4 * (segment * self.items + item), way)

    def at(self, double time):
        cdef double[::1] values = np.empty(self.items)
        self.sample(time, &values[0])
        return list(values)


cdef inline Py_ssize_t segment_at(Sampler sampler, double time) noexcept:
    return count_up_to(sampler.starts + 1, sampler.count - 1, time + ROUNDING)


cdef inline double way_through(Sampler sampler, Py_ssize_t segment, double time) noexcept:
    cdef double share = max((time - sampler.starts[segment]) * sampler.rates[segment], 0.0)
    if not sampler.has_eases or share == 0:
        return share
    if sampler.eases[segment] == POWER:
        return powered(share, sampler.powers[segment])
    return eased(sampler.eases[segment], share)


cdef double powered(double share, double power) noexcept nogil:
    """Above 1 it starts gently, below 1 it ends gently, a negative power does both, and 0 does not move."""
    if power >= 1:
        return pow(share, power)
    if power > 0:
        return 1 - pow(1 - share, 1 / power)
    if power < 0:
        return pow(2 * share, -power) / 2 if share < 0.5 else 1 - pow(2 - 2 * share, -power) / 2
    return 0


cdef inline double cubic(const double* coefficients, double way) noexcept nogil:
    return coefficients[0] + way * (coefficients[1] + way * (coefficients[2] + way * coefficients[3]))


@cython.final
cdef class Channel:
    def __cinit__(self, Store store not None, outbox, track, Py_ssize_t slot, field=None, numbers=None, sampler=None):
        """A track of values has its `KeyField` and, if they are numbers, a row of `numbers` for each key."""
        self.store = store
        self.outbox = outbox
        self.track = track
        self.slot = slot
        self.sampler = sampler
        if field is None or numbers is None:
            return
        self.kind = field.kind
        self.key = track.path, field.kind, field.name, field.element, numbers.shape[1]
        self.first_item = field.element or 0
        self.is_gradual = field.is_gradual(track.values)
        self.is_angle = track.short_way or field.spec.unit == "radians"
        self.key_numbers = numbers
        self.values, self.mixed = np.zeros((2, numbers.shape[1]))
        if field.is_array and field.spec.on_set is None:
            self.accessor = (<Layout?>field.kind._layout).public_field(field.name)

    cdef int write_all(self, const Posed* players, Py_ssize_t count) except -1:
        """Write each player's value. Targets that follow each other in one table are done in one run."""
        cdef IdList written = IdList.empty(count)
        cdef Py_ssize_t done = 0, run
        cdef Column column
        if self.accessor is None:
            return post_all(self, players, count)
        while done < count:
            column = column_for(self, players[done].targets)
            if column is None:
                done += 1
                continue
            run = write_run(self, column, players + done, count - done, written.ids)
            column.mark_entities(self.accessor.number, written.ids, run)
            done += run
        return 0

    cdef int write_one(self, const int64_t* targets, const double* values, double share) except -1:
        """Move one target's field by a share of the way to some values."""
        cdef int64_t target = targets[self.slot]
        cdef Py_ssize_t item, items = len(self.values)
        cdef double value, before
        if self.accessor is None:
            row = [values[item] for item in range(items)]
            self.outbox.set_numbers(self.track, np.array([targets[0]]), np.array([target]), np.array([row]), share)
            return 0
        cdef Column column = column_for(self, targets)
        if column is None:
            return 0
        cdef char* place = column.place(self.accessor, self.store.ids.row_at[index_of(target)])
        for item in range(items):
            value = values[item]
            before = self.accessor.get_item(place, self.first_item + item)
            if share < 1 and isfinite(before):
                value = towards(before, value, share, self.is_angle)
            value = limited(value, self.accessor.low, self.accessor.high)
            self.accessor.put_item(place, self.first_item + item, value if self.accessor.is_float else rint(value))
        column.mark_entities(self.accessor.number, &target, 1)
        return 0

    cdef int write_key(self, const int64_t* targets, Py_ssize_t key) except -1:
        """Do what one key of a discrete, event or sound track does."""
        if self.accessor is not None:
            return self.write_one(targets, &self.key_numbers[key, 0], 1)
        self.outbox.pass_key(self.track, key, targets[0], targets[self.slot])
        return 0

    cdef void mix_in(self, const double* values, double share) noexcept:
        cdef Py_ssize_t item
        for item in range(self.mixed.shape[0]):
            if share < 1:
                self.mixed[item] = towards(self.mixed[item], values[item], share, self.is_angle)
            else:
                self.mixed[item] = values[item]


cdef Column column_for(Channel channel, const int64_t* targets):
    """Return the column that has a player's target, or report that it is missing."""
    cdef int64_t target = targets[channel.slot]
    cdef Table table = channel.store.table_of(target) if channel.store.ids.alive(target) else None
    column = None if table is None else table.columns.get(channel.kind)
    if column is None:
        channel.outbox.missing(channel.track, targets[0], target)
    return <Column>column


cdef Py_ssize_t write_run(
    Channel channel, Column column, const Posed* players, Py_ssize_t count, int64_t* written
) except -1:
    """Write up to the first target that is in another table, and return how many were written."""
    cdef Sampler sampler = channel.sampler
    cdef Accessor accessor = channel.accessor
    cdef Ids ids = channel.store.ids
    cdef Py_ssize_t done, item, segment, items = sampler.items, first = channel.first_item, slot = channel.slot
    cdef Py_ssize_t table = column.table.number
    cdef double way, value, low = accessor.low, high = accessor.high
    cdef const double* coefficients
    cdef int64_t target
    cdef char* place
    for done in range(count):
        target = players[done].targets[slot]
        if not ids.alive(target) or ids.table_at[index_of(target)] != table:
            return done
        written[done] = target
        place = column.place(accessor, ids.row_at[index_of(target)])
        segment = segment_at(sampler, players[done].time)
        way = way_through(sampler, segment, players[done].time)
        coefficients = sampler.coefficients + 4 * segment * items
        for item in range(items):
            value = limited(cubic(coefficients + 4 * item, way), low, high)
            if accessor.type == FLOAT64:
                (<double*>place)[first + item] = value
            elif accessor.type == FLOAT32:
                (<float*>place)[first + item] = <float>value
            else:
                accessor.put_item(place, first + item, value if accessor.is_float else rint(value))
    return count


cdef int post_all(Channel channel, const Posed* players, Py_ssize_t count) except -1:
    ids = np.empty((2, count), np.int64)
    numbers = np.empty((count, channel.sampler.items))
    cdef int64_t[:, ::1] id_view = ids
    cdef double[:, ::1] number_view = numbers
    cdef Py_ssize_t place
    for place in range(count):
        id_view[0, place] = players[place].targets[0]
        id_view[1, place] = players[place].targets[channel.slot]
        channel.sampler.sample(players[place].time, &number_view[place, 0])
    channel.outbox.set_numbers(channel.track, ids[0], ids[1], numbers, 1.0)
    return 0


cdef inline double limited(double value, double low, double high) noexcept nogil:
    """An ease or a cubic may overshoot. NaN becomes `low`."""
    value = value if value > low else low
    return value if value < high else high


cdef inline double towards(double start, double end, double share, bint is_angle) noexcept nogil:
    return start + share * (remainder(end - start, 2 * M_PI) if is_angle else end - start)
