"""What a camera shows, at a tick or between two."""

from mainframe_ecs.components.canvas import camera
from mainframe_ecs.components.canvas.camera import Camera, CameraShake
from mainframe_ecs.components.math.affine import Affine

from libc.math cimport atan2, cos, fabs, floor, fmod, isfinite, sin
from libc.stdint cimport uint32_t

from mainframe_ecs.components.math.tuples cimport Edges, affine_items, as_complex, named
from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, as_vec, scale, sub, translation, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.transforms.reader cimport TransformReader

cdef double FAR = camera.UNLIMITED[2]
cdef double NOISE_PERIOD = 65536


def view_from(Store store not None, entity, double complex size, at=None, double blend=1, *, bint shakes=False):
    """Return the transform from the world to a viewport.

    `at` overrides where the camera is, `blend` of the way through a tick. Only a picture `shakes`.
    """
    cdef Py_ssize_t row = 0
    cdef Column cameras = store.column_of(store.ids.living(entity), Camera, &row)
    cdef bint turns = not flag_of(cameras, "ignore_rotation", row)
    cdef Transform own = translation(vec(0, 0))
    if at is None or turns:
        own = (<TransformReader>store.service(TransformReader)).global_at(index_of(entity))
    cdef Vec2 point = own.origin if at is None else as_vec(at)
    cdef double zoom = number_of(cameras, "zoom", row)
    if not (zoom > 0 and isfinite(point.x + zoom) and isfinite(point.y)):
        raise ValueError(
            f"the Camera of {store.describe(entity)} has zoom {zoom} at {as_complex(point)}; "
            "give it a zoom above zero and a finite position"
        )

    cdef bint trails = flag_of(cameras, "_started", row)
    cdef Pose lag = lag_at(cameras, row, blend) if trails else Pose(vec(0, 0), 0)
    cdef double angle = atan2(own.x.y, own.x.x) + lag.angle
    cdef Vec2 heading = vec(cos(angle), sin(angle)) if turns else vec(1, 0)
    point = add(point, lag.point)
    if not (trails and flag_of(cameras, "limit_smoothed", row) and number_of(cameras, "smoothing", row)):
        point = limited(cameras, row, point, vec(size.real / zoom, size.imag / zoom), heading)
    point = add(point, (<Vec2*>cameras.pointer("offset"))[row])

    cdef Pose shake
    if shakes and CameraShake in cameras.table.columns:
        shake = shake_at(store, cameras.table.columns[CameraShake], row, blend)
        point = add(point, times(shake.point, heading))
        heading = times(heading, vec(cos(shake.angle), sin(shake.angle)))

    cdef Vec2 pivot = scale(as_vec(size), 0.5 * flag_of(cameras, "centered", row))
    if flag_of(cameras, "pixel_snap", row):
        point = snapped(point)
        pivot = snapped(pivot)
    cdef Vec2 turn = vec(zoom * heading.x, 0 - zoom * heading.y)
    return named(Affine, affine_items(Transform(turn, times(turn, vec(0, 1)), sub(pivot, times(point, turn)))))


cdef Pose lag_at(Column cameras, Py_ssize_t row, double blend) except *:
    cdef Pose old = (<Pose*>cameras.pointer("_earlier_lag"))[row]
    cdef Pose new = (<Pose*>cameras.pointer("_lag"))[row]
    return Pose(add(old.point, scale(sub(new.point, old.point), blend)), old.angle + (new.angle - old.angle) * blend)


cdef Vec2 limited(Column cameras, Py_ssize_t row, Vec2 point, Vec2 extent, Vec2 heading) except *:
    """Return the nearest place for the camera that keeps the view in its limits, or centres it if they are too small.

    `heading` is the view's x axis in the world, of length 1. A turned view is kept inside by its upright box.
    """
    cdef Edges limits = (<Edges*>cameras.pointer("limits"))[row]
    if limits.left == limits.top == -FAR and limits.right == limits.bottom == FAR:
        return point
    cdef Vec2 box = vec(
        fabs(heading.x) * extent.x + fabs(heading.y) * extent.y, fabs(heading.y) * extent.x + fabs(heading.x) * extent.y
    )
    cdef Vec2 diagonal = vec(0, 0) if flag_of(cameras, "centered", row) else times(extent, heading)
    cdef Vec2 corner = add(point, scale(sub(diagonal, box), 0.5))
    cdef Vec2 kept = vec(
        near_edge(corner.x, box.x, limits.left, limits.right), near_edge(corner.y, box.y, limits.top, limits.bottom)
    )
    return add(point, sub(kept, corner))


cdef double near_edge(double edge, double extent, double low, double high) noexcept:
    return (low + high - extent) / 2 if high - low < extent else min(max(edge, low), high - extent)


cdef Vec2 snapped(Vec2 point) noexcept:
    return vec(floor(point.x + 0.5), floor(point.y + 0.5))


cdef Pose shake_at(Store store, Column shakes, Py_ssize_t row, double blend) except *:
    for name in shakes.exposed:
        store.require_valid(shakes, name)
    cdef double trauma = number_of(shakes, "trauma", row)
    cdef double phase = number_of(shakes, "_phase", row) - number_of(shakes, "_stride", row) * (1 - blend)
    cdef Vec2 reach = scale((<Vec2*>shakes.pointer("max_offset"))[row], trauma * trauma)
    cdef double swing = number_of(shakes, "max_angle", row) * trauma * trauma
    return Pose(vec(reach.x * noise(phase, 0), reach.y * noise(phase, 1)), swing * noise(phase, 2))


cdef double noise(double phase, uint32_t channel) noexcept:
    """Return a number from -1 to 1 that eases from one random value to the next as `phase` goes up by one."""
    if not isfinite(phase):
        return 0
    phase = fmod(fabs(phase) + channel / 3.0, NOISE_PERIOD)  # the channels turn round at different times
    cdef uint32_t before = <uint32_t>phase
    cdef double share = phase - before
    cdef double start = scrambled(3 * before + channel)
    return start + (scrambled(3 * (before + 1) + channel) - start) * share * share * (3 - 2 * share)


cdef double scrambled(uint32_t number) noexcept:
    number += 1
    for _ in range(3):
        number = (number ^ number >> 16) * <uint32_t>0x45D9F3B
    return number / 2147483648.0 - 1
