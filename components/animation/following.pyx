"""Moving followers along their curves, and putting their entities there."""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.path_curve import PathCurve, pieces_of
from mainframe_ecs.components.animation.signals import PathFinished
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.components.transforms.transform import Position, Rotation

from libc.math cimport ceil, cos, fabs, fmod, isfinite, sin
from libc.stdint cimport int32_t, uint8_t

from mainframe_ecs.components.animation.channels cimport count_up_to
from mainframe_ecs.components.math.vectors cimport Vec2, add, vec
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column

cdef double ROUNDING = 1e-7  # pixels
cdef double MAX_ENDS = timing.MAX_TIMEOUTS  # that one follower reports in a tick
cdef int FORWARD = Loop.FORWARD, PING_PONG = Loop.PING_PONG


def follow(Store store not None, kind, double dt):
    """Advance every follower by its speed."""
    cdef Column column
    cdef list arrivals = []
    for column in store.columns(kind):
        for name in sorted(column.exposed & {"progress", "speed", "offset"}):
            store.require_valid(column, name)
        column.exposed.clear()
        move_rows(store, column, 0, column.table.count, dt, arrivals)
    store.events.emit(PathFinished, entity=np.array(arrivals, np.int64))


def place(Store store not None, kind, IdList entities not None):
    """Bring some followers' progress onto their curves, and put them there."""
    cdef Py_ssize_t each, row = 0
    cdef Column column
    for each in range(entities.count):
        column = store.column_of(entities.ids[each], kind, &row)
        move_rows(store, column, row, row + 1, 0, [])


cdef int move_rows(Store store, Column column, Py_ssize_t first, Py_ssize_t stop, double dt, list arrivals) except -1:
    cdef Column positions = column.table.columns[Position], rotations = column.table.columns[Rotation]
    cdef const int32_t* curves = <int32_t*>column.pointer("curve")
    cdef const int32_t* loops = <int32_t*>column.pointer("loop")
    cdef const uint8_t* rotates = <uint8_t*>column.pointer("rotates")
    cdef const Vec2* offsets = <Vec2*>column.pointer("offset")
    cdef double* progress = <double*>column.pointer("progress")
    cdef double* speeds = <double*>column.pointer("speed")
    cdef Vec2* places = <Vec2*>positions.pointer("xy")
    cdef double* angles = <double*>rotations.pointer("angle")
    cdef const double[:, ::1] pieces = None
    cdef IdList moved = IdList.empty(stop - first)
    cdef Py_ssize_t row, count = 0
    cdef double angle = 0, before
    cdef bint has_travelled = False
    cdef Vec2 point, offset
    for row in range(first, stop):
        if row == first or curves[row] != curves[row - 1]:
            curve = store.handles.object_at(curves[row])
            pieces = pieces_of(curve) if isinstance(curve, PathCurve) else None
        if pieces is None:
            continue
        before = progress[row]
        for _ in range(travel(progress + row, speeds + row, loops[row], pieces[0, pieces.shape[1] - 1], dt)):
            arrivals.append(column.table.ids[row])
        has_travelled |= progress[row] != before or speeds[row] != 0
        point = point_at(&pieces[0, 0], pieces.shape[1], progress[row], &angle)
        offset = offsets[row]
        if rotates[row] and (offset.x or offset.y):
            offset = vec(offset.x * cos(angle) - offset.y * sin(angle), offset.x * sin(angle) + offset.y * cos(angle))
        point = add(point, offset)
        if point.x != places[row].x or point.y != places[row].y or (rotates[row] and angle != angles[row]):
            places[row] = point
            angles[row] = angle if rotates[row] else angles[row]
            moved.ids[count] = column.table.ids[row]
            count += 1
    if has_travelled:
        column.touch("progress")
        column.touch("speed")
    if count:
        positions.mark_entities(0, moved.ids, count)
        rotations.mark_entities(0, moved.ids, count)
    return 0


cdef int travel(double* progress, double* speed, int loop, double length, double dt) noexcept:
    """Return how many times the follower comes to an end. A ping-pong turns round by negating its speed."""
    cdef double start = progress[0] if isfinite(progress[0]) else 0, way = speed[0] * dt
    if loop == FORWARD and length > 0 and not 0 <= start <= length:
        start = fmod(fmod(start, length) + length, length)
    start = progress[0] = min(max(start, 0.0), length)
    if not (way and isfinite(way) and length > ROUNDING):
        return 0
    # From here on, distances are measured from the end that it is leaving.
    cdef double gone = start if way > 0 else length - start, reached = gone + fabs(way)
    cdef double ends = 0
    if reached < length - ROUNDING:
        progress[0] = max(start + way, 0.0)
        return 0
    cdef double over = fmod(reached + ROUNDING, length)
    cdef bint was_there = gone >= length - ROUNDING
    if loop != FORWARD and loop != PING_PONG:
        progress[0] = length if way > 0 else 0
        return not was_there
    ends = ceil((reached + ROUNDING - over) / length - 0.5)
    over = max(over - ROUNDING, 0.0)
    if loop == PING_PONG and fmod(ends, 2) == 1:
        speed[0] = -speed[0]
    progress[0] = over if speed[0] * dt > 0 else length - over
    return <int>min(ends - was_there, MAX_ENDS)


cdef Vec2 point_at(const double* pieces, Py_ssize_t count, double distance, double* angle) noexcept:
    """`pieces` has four rows of `count`: distances, x, y and headings."""
    cdef Py_ssize_t after = min(count_up_to(pieces, count, distance), count - 1), before = max(after - 1, 0)
    cdef double span = pieces[after] - pieces[before]
    cdef double share = (distance - pieces[before]) / span if span > 0 else 0
    angle[0] = between(pieces + 3 * count, before, after, share)
    return vec(between(pieces + count, before, after, share), between(pieces + 2 * count, before, after, share))


cdef inline double between(const double* values, Py_ssize_t before, Py_ssize_t after, double share) noexcept:
    return values[after] if share >= 1 else values[before] + (values[after] - values[before]) * share
