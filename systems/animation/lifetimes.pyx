"""Counting `Lifetime` components down."""

import numpy as np

from mainframe_ecs.components.animation import timer
from mainframe_ecs.components.animation.lifetime import Lifetime

from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column


def end_lifetimes(Store store not None, double dt):
    if store.paused:
        return
    cdef double rounding = timer.ROUNDING
    cdef list ended = []
    cdef Column column
    cdef double* seconds
    cdef Py_ssize_t row
    for column in store.columns(Lifetime):
        if column.exposed:
            store.require_valid(column, "seconds")
            column.exposed.clear()
        seconds = <double*>column.pointer("seconds")
        for row in range(column.table.count):
            seconds[row] -= dt
            if seconds[row] <= rounding:
                ended.append(column.table.ids[row])
        column.touch("seconds")
    if ended:
        store.despawn(np.array(ended))
