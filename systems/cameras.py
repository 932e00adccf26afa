"""Cameras: following, drag margins and smoothing. There are few, so each is worked out in plain Python."""

import cmath
import math
from typing import Any

from mainframe_ecs.components.affine import IDENTITY
from mainframe_ecs.components.canvas.camera import Camera, limited
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column
from mainframe_ecs.components.transform import Position
from mainframe_ecs.components.transform_reader import global_transform, parent_transform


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
    at, angle, extent = own.origin, cmath.phase(own.x), complex(*store.service(Viewport).size) / camera["zoom"]
    started, (left, top, right, bottom) = camera["_started"], camera["drag_margins"]
    x, y = camera["_dragged"] if started else (at.real, at.imag)
    dragged = complex(
        min(max(x, at.real - right * extent.real / 2), at.real + left * extent.real / 2),
        min(max(y, at.imag - bottom * extent.imag / 2), at.imag + top * extent.imag / 2),
    )
    if camera["limit_smoothed"] and camera["smoothing"]:
        dragged = limited(dragged, camera, extent)
    x, y, shown_angle = camera["_shown"] if started else (dragged.real, dragged.imag, angle)
    behind = (complex(x, y) - dragged) * _share_left(camera["smoothing"], dt)
    shown = dragged + behind * (abs(behind) > 1e-3)
    turn = math.remainder(shown_angle - angle, math.tau) * _share_left(camera["rotation_smoothing"], dt)
    lag = [(shown - at).real, (shown - at).imag, turn]
    results = {"_dragged": [dragged.real, dragged.imag], "_shown": [shown.real, shown.imag, angle + turn], "_lag": lag}
    for name, value in (results | {"_earlier_lag": camera["_lag"] if started else lag, "_started": True}).items():
        if value != camera[name]:
            column.arrays[name][row] = value
            column.touch(name)


def _share_left(speed: float, dt: float) -> float:
    return max(1 - speed * dt, 0) if speed else 0
