"""Cameras in a tick: following, drag margins, smoothing, and the fading of a shake."""

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera, CameraShake
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.transforms.transform import Position

from libc.math cimport M_PI, atan2, cos, hypot, remainder, sin
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from mainframe_ecs.components.canvas.camera_view cimport Pose, flag_of, limited, number_of, times
from mainframe_ecs.components.math.tuples cimport Edges, as_complex
from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, as_vec, determinant, inverse, scale, sub, transform_point, vec
)
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.transforms.reader cimport TransformReader

cdef double SETTLED = 1e-3  # pixels: a smoothed view that is this near its goal is there


def move_cameras(Store store not None, double dt):
    cdef list columns = store.columns_by_kind.get(Camera)
    if columns is None:
        return
    cdef TransformReader transforms = store.service(TransformReader)
    cdef Column cameras
    cdef Py_ssize_t row
    for cameras in columns:
        for row in range(cameras.table.count):
            follow(transforms, cameras, row)
            if smooths(cameras, row) or drags(cameras, row):
                trail(transforms, cameras, row, dt)
            elif flag_of(cameras, "_started", row):
                end_lag(cameras, row)
        if CameraShake in cameras.table.columns:
            fade_shakes(store, cameras.table.columns[CameraShake], dt)


def snap_cameras(Store store not None, entities):
    """End the lag of the cameras that are among some entities or follow one of them, and return those cameras."""
    cameras = store.select_all(Camera)
    snapping = cameras.entities[np.isin(cameras.entities, entities) | np.isin(cameras.get("follow"), entities)]
    for camera in snapping.tolist():
        column, row = store.locate(camera, Camera)
        end_lag(column, row)
    return snapping


cdef int end_lag(Column cameras, Py_ssize_t row) except -1:
    for name in ("_started", "_lag", "_earlier_lag"):
        cameras.write(name)[row] = 0
    return 0


cdef int follow(TransformReader transforms, Column cameras, Py_ssize_t row) except -1:
    cdef int64_t target = (<int64_t*>cameras.pointer("follow"))[row]
    if not transforms.store.ids.alive(target):  # one whose target is gone stays where it is
        return 0
    cdef Transform outer = transforms.parent_at(index_of(cameras.table.ids[row]))
    if not determinant(&outer):
        return 0
    outer = inverse(&outer)
    cdef Vec2 goal = transform_point(&outer, transforms.global_at(index_of(target)).origin)
    return put(cameras.table.columns[Position], "xy", row, &goal.x, 2)


cdef bint smooths(Column cameras, Py_ssize_t row) except -1:
    return number_of(cameras, "smoothing", row) != 0 or number_of(cameras, "rotation_smoothing", row) != 0


cdef bint drags(Column cameras, Py_ssize_t row) except -1:
    cdef Edges margins = (<Edges*>cameras.pointer("drag_margins"))[row]
    return margins.left != 0 or margins.top != 0 or margins.right != 0 or margins.bottom != 0


cdef int trail(TransformReader transforms, Column cameras, Py_ssize_t row, double dt) except -1:
    cdef double smoothing = number_of(cameras, "smoothing", row)
    cdef double turn_smoothing = number_of(cameras, "rotation_smoothing", row)
    cdef bint eases_to_limits = smoothing != 0 and flag_of(cameras, "limit_smoothed", row)
    cdef bint started = flag_of(cameras, "_started", row)
    cdef bint needs_extent = eases_to_limits or drags(cameras, row)
    cdef Vec2 extent = extent_of(transforms.store, cameras, row) if needs_extent else vec(0, 0)
    cdef Transform own = transforms.global_at(index_of(cameras.table.ids[row]))
    cdef Pose shown = (<Pose*>cameras.pointer("_shown"))[row]

    cdef double angle = atan2(own.x.y, own.x.x)
    cdef double earlier_turn = remainder(shown.angle - angle, 2 * M_PI) if started and turn_smoothing else 0
    cdef double turn = earlier_turn * share_left(turn_smoothing, dt)
    shown.angle = angle + turn
    cdef bint turns = not flag_of(cameras, "ignore_rotation", row)
    cdef Vec2 heading = vec(cos(shown.angle), sin(shown.angle)) if turns else vec(1, 0)

    cdef Vec2 goal = dragged(cameras, row, own.origin, extent, heading) if started else own.origin
    if eases_to_limits:
        goal = limited(cameras, row, goal, extent, heading)
    cdef Vec2 behind = scale(sub(shown.point, goal), share_left(smoothing, dt)) if started else vec(0, 0)
    shown.point = add(goal, behind) if hypot(behind.x, behind.y) > SETTLED else goal

    cdef Pose lag = Pose(sub(shown.point, own.origin), turn)
    # Between ticks an entity's place is interpolated and its angle is not, so this turn is from the new angle.
    cdef Pose earlier_lag = Pose((<Pose*>cameras.pointer("_lag"))[row].point, earlier_turn) if started else lag
    put(cameras, "_dragged", row, &goal.x, 2)
    put(cameras, "_shown", row, &shown.point.x, 3)
    put(cameras, "_lag", row, &lag.point.x, 3)
    put(cameras, "_earlier_lag", row, &earlier_lag.point.x, 3)
    if not started:
        (<uint8_t*>cameras.pointer("_started"))[row] = True
        cameras.touch("_started")
    return 0


cdef Vec2 extent_of(Store store, Column cameras, Py_ssize_t row) except *:
    """Return the size of the view in the world."""
    if "zoom" in cameras.exposed:
        store.require_valid(cameras, "zoom")
    width, height = projection_of(store.service(Viewport)).size_for(cameras.table.ids[row])
    cdef double zoom = number_of(cameras, "zoom", row)
    return vec(<double>width / zoom, <double>height / zoom)


cdef Vec2 dragged(Column cameras, Py_ssize_t row, Vec2 target, Vec2 extent, Vec2 heading) except *:
    """Move the view's goal as little as keeps the target within the margins, which lie along the view's own axes."""
    cdef Edges margins = (<Edges*>cameras.pointer("drag_margins"))[row]
    cdef Vec2 goal = (<Vec2*>cameras.pointer("_dragged"))[row]
    cdef Vec2 before = along(goal, heading)
    target = along(target, heading)
    cdef Vec2 after = vec(
        min(max(before.x, target.x - margins.right * extent.x / 2), target.x + margins.left * extent.x / 2),
        min(max(before.y, target.y - margins.bottom * extent.y / 2), target.y + margins.top * extent.y / 2),
    )
    return goal if after.x == before.x and after.y == before.y else times(after, heading)


cdef Vec2 along(Vec2 point, Vec2 heading) except *:
    """Return a point in the view's axes. Python divides, since C compilers differ in how they round that."""
    if heading.x == 1 and heading.y == 0:
        return point
    return as_vec(as_complex(point) / as_complex(heading))


cdef double share_left(double speed, double dt) noexcept:
    return max(1 - speed * dt, 0) if speed else 0


cdef int fade_shakes(Store store, Column shakes, double dt) except -1:
    for name in shakes.exposed:
        store.require_valid(shakes, name)
    shakes.exposed.clear()
    cdef Py_ssize_t row
    cdef double trauma, stride, phase
    for row in range(shakes.table.count):
        if trauma := number_of(shakes, "trauma", row):
            trauma = max(trauma - number_of(shakes, "decay", row) * dt, 0)
            stride = number_of(shakes, "frequency", row) * dt
            phase = number_of(shakes, "_phase", row) + stride
            put(shakes, "trauma", row, &trauma, 1)
            put(shakes, "_stride", row, &stride, 1)
            put(shakes, "_phase", row, &phase, 1)
    return 0


cdef int put(Column column, str name, Py_ssize_t row, const double* values, Py_ssize_t count) except -1:
    """Write a field only if it differs, so that a camera at rest leaves the world unchanged."""
    cdef double* stored = <double*>column.pointer(name) + row * count
    cdef Py_ssize_t i
    for i in range(count):
        if stored[i] != values[i]:
            memcpy(stored, values, count * sizeof(double))
            return column.touch(name)
    return 0
