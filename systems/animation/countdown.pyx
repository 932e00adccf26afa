"""Counting `Timer` components down."""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.timer import Timeout, Timer

from libc.math cimport floor
from libc.stdint cimport uint8_t

from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column

cdef double ROUNDING = timing.ROUNDING
cdef double MAX_TIMEOUTS = timing.MAX_TIMEOUTS


def count_down(Store store not None, double dt):
    cdef Column column
    for column in store.columns(Timer):
        if column.exposed:
            for name in column.exposed & {"seconds", "elapsed"}:
                store.require_valid(column, name)
            column.exposed.clear()
        count_column(store, column, dt)


cdef int count_column(Store store, Column column, double dt) except -1:
    cdef const double* seconds = <double*>column.pointer("seconds")
    cdef const uint8_t* repeats = <uint8_t*>column.pointer("repeat")
    cdef uint8_t* running = <uint8_t*>column.pointer("running")
    cdef double* elapsed = <double*>column.pointer("elapsed")
    cdef IdList expired = IdList.empty(column.table.count)  # its rows say how many times each timed out
    cdef Py_ssize_t row, count = 0, timeouts = 0
    cdef bint any_runs = False
    cdef double laps
    for row in range(column.table.count):
        if not running[row]:
            continue
        any_runs = True
        elapsed[row] += dt
        if not elapsed[row] >= seconds[row] - ROUNDING:
            continue
        laps = floor((elapsed[row] + ROUNDING) / seconds[row]) if repeats[row] else 1
        laps = laps if laps > 1 else 1
        elapsed[row] = elapsed[row] - laps * seconds[row] if repeats[row] else 0
        running[row] = repeats[row] != 0
        expired.ids[count] = column.table.ids[row]
        expired.rows[count] = <int>min(laps, MAX_TIMEOUTS)
        timeouts += expired.rows[count]
        count += 1
    expired.count = count
    if any_runs:
        column.touch("elapsed")
    if count:
        column.touch("running")
    if timeouts == count:
        return store.events.emit_bytes(Timeout, expired.ids, count)
    store.events.emit(Timeout, entity=np.repeat(expired.array(), [expired.rows[row] for row in range(count)]))
    return 0
