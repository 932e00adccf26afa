"""Cameras: following, drag margins and smoothing. There are few, so each is worked out in plain Python."""

import cmath
import math
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera, limited
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.math.affine import IDENTITY
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column
from mainframe_ecs.components.transforms.reader import global_transform, parent_transform
from mainframe_ecs.components.transforms.transform import Position


def move_cameras(store: Store, dt: float) -> None:
    for column in store.columns(Camera) if Camera in store.columns_by_kind else ():
        arrays = column.arrays
        for row, entity in enumerate(column.table.entities.tolist()):
            if store.ids.is_alive(target := arrays["follow"].item(row)):  # one whose target is gone stays where it is
                _follow(store, entity, target)
            if (
                arrays["smoothing"].item(row)
                or arrays["rotation_smoothing"].item(row)
                or any(arrays["drag_margins"][row].tolist())
            ):
                _trail(store, column, row, column.row_values(row), dt)
            elif arrays["_started"].item(row):
                for name in ("_started", "_lag", "_earlier_lag"):
                    column.write(name)[row] = 0


def snap_cameras(store: Store, entities: Array) -> Array:
    """End the lag of the cameras that are among some entities or follow one of them, and return those cameras."""
    cameras = store.select_all(Camera)
    snapping = cameras.entities[np.isin(cameras.entities, entities) | np.isin(cameras.get("follow"), entities)]
    for camera in snapping.tolist():
        column, row = store.locate(camera, Camera)
        for name in ("_started", "_lag", "_earlier_lag"):
            column.write(name)[row] = 0
    return np.asarray(snapping)


def _follow(store: Store, entity: int, target: int) -> None:
    outer = parent_transform(store, entity)
    goal = global_transform(store, target).origin
    if outer != IDENTITY:
        if not outer.determinant:
            return
        goal = outer.inverse()(goal)
    positions, row = store.locate(entity, Position)
    xy = positions.arrays["xy"]
    if complex(xy.item(row, 0), xy.item(row, 1)) != goal:
        xy[row] = goal.real, goal.imag
        positions.touch("xy")


def _trail(store: Store, column: Column, row: int, camera: dict[str, Any], dt: float) -> None:
    own = global_transform(store, column.table.entities.item(row))
    at = own.origin
    angle = cmath.phase(own.x)
    extent = complex(*store.service(Viewport).size) / camera["zoom"]
    started = camera["_started"]
    earlier_turn = (
        math.remainder(camera["_shown"][2] - angle, math.tau) if started and camera["rotation_smoothing"] else 0
    )
    turn = earlier_turn * _share_left(camera["rotation_smoothing"], dt)
    heading = 1 + 0j if camera["ignore_rotation"] else cmath.exp(1j * (angle + turn))
    dragged = _dragged(complex(*camera["_dragged"]), at, camera["drag_margins"], extent, heading) if started else at
    if camera["limit_smoothed"] and camera["smoothing"]:
        dragged = limited(dragged, camera, extent, heading)
    behind = (complex(*camera["_shown"][:2]) - dragged) * _share_left(camera["smoothing"], dt) if started else 0j
    shown = dragged + behind * (abs(behind) > 1e-3)
    lag = [(shown - at).real, (shown - at).imag, turn]
    results = {
        "_dragged": [dragged.real, dragged.imag],
        "_shown": [shown.real, shown.imag, angle + turn],
        "_lag": lag,
        # Between ticks an entity's place is interpolated and its angle is not, so this turn is from the new angle.
        "_earlier_lag": [*camera["_lag"][:2], earlier_turn] if started else lag,
        "_started": True,
    }
    for name, value in results.items():
        if value != camera[name]:
            column.arrays[name][row] = value
            column.touch(name)


def _dragged(point: complex, target: complex, margins: list[float], extent: complex, heading: complex) -> complex:
    """Move a point as little as keeps the target within the margins, which lie along the view's own axes."""
    left, top, right, bottom = margins
    before = point / heading
    target /= heading
    after = complex(
        min(max(before.real, target.real - right * extent.real / 2), target.real + left * extent.real / 2),
        min(max(before.imag, target.imag - bottom * extent.imag / 2), target.imag + top * extent.imag / 2),
    )
    return point if after == before else after * heading


def _share_left(speed: float, dt: float) -> float:
    return max(1 - speed * dt, 0) if speed else 0
