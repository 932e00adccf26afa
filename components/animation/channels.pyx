"""A track as one world plays it: its value at a time, and the writing of that into entities.

Plain numbers go straight into their columns. Whatever may run a game's code is left in the outbox, for later.
"""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.segments import BY_POWER

cimport cython
cimport numpy as cnp
from libc.math cimport M_PI, isfinite, pow, remainder, rint
from libc.stdint cimport int8_t, int32_t, int64_t

from mainframe_ecs.components.math.curves cimport eased
from mainframe_ecs.components.schema.values cimport FLOAT32, FLOAT64, Accessor, Layout
from mainframe_ecs.components.storage.ids cimport NO_TABLE, Ids, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table

cnp.import_array()

cdef double ROUNDING = timing.ROUNDING
cdef int POWER = BY_POWER

cdef enum:
    BLOCK = 256  # players
    CELLS = 256  # equal parts of an animation, so that finding a time among the keys seldom takes a step


@cython.final
cdef class Sampler:
    def __cinit__(self, segments, double duration):
        """It keeps only the segments that the animation reaches, which shortens every search."""
        first, last = segments.starts.searchsorted([ROUNDING, duration + ROUNDING], "right")
        types = (np.float64, np.float64, np.int8, np.float64, np.float64)
        self.arrays = [np.array(each[first - 1:last], kind, order="C") for each, kind in zip(segments, types)]
        starts, rates, eases, powers, coefficients = self.arrays
        self.cells_a_second = CELLS / duration
        guesses = starts[1:].searchsorted(np.arange(CELLS + 1) / self.cells_a_second * (1 - 1e-9)).astype(np.int32)
        starts = np.append(starts, np.nan)
        self.arrays += [starts, guesses]
        self.guesses = <int32_t*>cnp.PyArray_DATA(guesses)
        self.items = coefficients.shape[1]
        self.has_eases = eases.any()
        self.starts = <double*>cnp.PyArray_DATA(starts)
        self.rates = <double*>cnp.PyArray_DATA(rates)
        self.eases = <int8_t*>cnp.PyArray_DATA(eases)
        self.powers = <double*>cnp.PyArray_DATA(powers)
        self.coefficients = <double*>cnp.PyArray_DATA(coefficients)

    cdef void sample(self, double time, double* values) noexcept:
        cdef Posed player = Posed(time, NULL)
        cdef Py_ssize_t item
        cdef int32_t segment
        cdef double way
        locate(self, &player, 1, &segment, &way)
        for item in range(self.items):
            values[item] = cubic(self.coefficients + 4 * (segment * self.items + item), way)

    def at(self, double time):
        cdef double[::1] values = np.empty(self.items)
        self.sample(time, &values[0])
        return list(values)


cdef void locate(Sampler sampler, const Posed* players, Py_ssize_t count, int32_t* segments, double* ways) noexcept:
    """Find the segment that each player's time is in, and how far through it the value has got."""
    cdef const double* starts = sampler.starts
    cdef const double* rates = sampler.rates
    cdef const int32_t* guesses = sampler.guesses
    cdef Py_ssize_t place, segment
    cdef double margin = ROUNDING, cells_a_second = sampler.cells_a_second, time, way
    for place in range(count):
        time = players[place].time
        segment = guesses[<Py_ssize_t>limited(time * cells_a_second, 0, CELLS)]
        while starts[segment + 1] <= time + margin:
            segment += 1
        segments[place] = <int32_t>segment
        way = (time - starts[segment]) * rates[segment]
        ways[place] = way if way > 0 else 0
    for place in range(count if sampler.has_eases else 0):
        segment = segments[place]
        if ways[place] and sampler.eases[segment] == POWER:
            ways[place] = powered(ways[place], sampler.powers[segment])
        elif ways[place]:
            ways[place] = eased(sampler.eases[segment], ways[place])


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

    cdef int write_all(self, const Posed* players, Py_ssize_t count, Found* found) except -1:
        """Write each player's value. `found` has room for them all, and may hold an earlier track's targets."""
        cdef Py_ssize_t start = 0, stop, run = 0
        cdef Column column
        if self.accessor is None:
            return post_all(self, players, count)
        if found.slot != self.slot:
            find_targets(self.store.ids, players, count, self.slot, found)
        while start < count:
            stop = found.run_ends[run]
            column = column_for(self, players[start].targets)
            if column is not None:
                write_run(self, column, players + start, found.rows + start, stop - start)
                column.mark_entities(self.accessor.number, found.entities + start, stop - start)
            start = stop
            run += 1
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


cdef void find_targets(Ids ids, const Posed* players, Py_ssize_t count, Py_ssize_t slot, Found* found) noexcept:
    cdef Py_ssize_t place, runs = 0
    cdef int32_t table, last_table = NO_TABLE
    cdef int64_t target
    for place in range(count):
        target = found.entities[place] = players[place].targets[slot]
        table = NO_TABLE
        if ids.alive(target):
            table = ids.table_at[index_of(target)]
            found.rows[place] = ids.row_at[index_of(target)]
        if table != last_table and place:
            found.run_ends[runs] = <int32_t>place
            runs += 1
        last_table = table
    found.run_ends[runs] = <int32_t>count
    found.slot = slot


cdef int write_run(
    Channel channel, Column column, const Posed* players, const int32_t* rows, Py_ssize_t count
) except -1:
    """It goes a block at a time, in short loops whose turns the processor can overlap."""
    cdef Sampler sampler = channel.sampler
    cdef Accessor accessor = channel.accessor
    cdef Py_ssize_t start, size, place, item, field_item, stride = accessor.size, items = sampler.items
    cdef char* cells = column.place(accessor, 0)
    cdef double low = accessor.low, high = accessor.high, value
    cdef const double* coefficients
    cdef int32_t[BLOCK] segments
    cdef double[BLOCK] ways
    for start in range(0, count, BLOCK):
        size = min(count - start, BLOCK)
        locate(sampler, players + start, size, segments, ways)
        for item in range(items):
            field_item = channel.first_item + item
            coefficients = sampler.coefficients + 4 * item
            if accessor.type == FLOAT64:
                for place in range(size):
                    value = limited(cubic(coefficients + 4 * items * segments[place], ways[place]), low, high)
                    (<double*>(cells + rows[start + place] * stride))[field_item] = value
            elif accessor.type == FLOAT32:
                for place in range(size):
                    value = limited(cubic(coefficients + 4 * items * segments[place], ways[place]), low, high)
                    (<float*>(cells + rows[start + place] * stride))[field_item] = <float>value
            else:
                for place in range(size):
                    value = limited(cubic(coefficients + 4 * items * segments[place], ways[place]), low, high)
                    value = value if accessor.is_float else rint(value)
                    accessor.put_item(cells + rows[start + place] * stride, field_item, value)
    return 0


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
