"""The camera."""

import cmath
import math
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.schema.fields import Id, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.transforms.transform import Position

MIN_ZOOM = 1e-6
MAX_ZOOM = 1e6
_UNLIMITED = (-1e15, -1e15, 1e15, 1e15)


class Camera(Component):
    """Centres the view on its entity. Of the enabled cameras, the one whose `priority` is highest shows.

    To follow something, make the camera its child, or name it in `follow`. Then, in this order: the view stays
    put while the entity is within `drag_margins` (shares of half the view); it closes `smoothing * dt` of the gap
    in a tick, or all at once if that is 0; it stays inside `limits`; and `offset` is added.
    Margins and limits are `(left, top, right, bottom)`.
    """

    requires = (Position,)
    _positional = 0

    zoom: float = field(1.0, low=MIN_ZOOM, high=MAX_ZOOM)
    offset: Vec2 = field(unit="pixels")
    follow: Id
    centered: bool = True  # or the entity is the view's top-left corner
    drag_margins: Annotated[Any, np.float64, 4] = field(low=0, high=1)
    smoothing: float = field(0.0, low=0, unit="per second")
    limits: Annotated[Any, np.float64, 4] = field(_UNLIMITED, unit="pixels")
    limit_smoothed: bool = False
    ignore_rotation: bool = True
    rotation_smoothing: float = field(0.0, low=0, unit="per second")
    pixel_snap: bool = False
    enabled: bool = True
    priority: int = 0

    _started: bool
    _dragged: Vec2  # the point that the view is heading for
    _shown: Annotated[Any, np.float64, 3]  # x, y and angle
    _lag: Annotated[Any, np.float64, 3]  # from the entity to what is shown
    _earlier_lag: Annotated[Any, np.float64, 3]  # a tick before, for interpolation


def limited(point: complex, camera: dict[str, Any], extent: complex, heading: complex) -> complex:
    """Return the nearest place for the camera that keeps the view in its limits, or centres it if they are too small.

    `heading` is the view's x axis in the world, of length 1. A turned view is kept inside by its upright box.
    """
    left, top, right, bottom = camera["limits"]
    if (left, top, right, bottom) == _UNLIMITED:
        return point
    box = Affine(heading, heading * 1j, 0).reach(extent)
    corner: complex = point + (extent * heading * (not camera["centered"]) - box) / 2
    kept = complex(_near_edge(corner.real, box.real, left, right), _near_edge(corner.imag, box.imag, top, bottom))
    return point + (kept - corner)


def view_from(store: Store, entity: int, size: complex, at: complex | None = None, blend: float = 1) -> Affine:
    """Return the transform from the world to a viewport.

    `at` overrides where the camera is, `blend` of the way through a tick.
    """
    column, row = store.locate(entity, Camera)
    camera = column.row_values(row)
    own = global_transform(store, entity) if at is None or not camera["ignore_rotation"] else None
    at = own.origin if at is None and own else at
    zoom = camera["zoom"]
    if at is None or not zoom > 0 or not cmath.isfinite(at + zoom):
        raise ValueError(
            f"the Camera of {store.describe(entity)} has zoom {zoom} at {at}; "
            "give it a zoom above zero and a finite position"
        )
    point = at
    angle = 0.0
    if camera["_started"]:
        lags = zip(camera["_earlier_lag"], camera["_lag"], strict=True)
        x, y, angle = (old + (new - old) * blend for old, new in lags)
        point += complex(x, y)
    heading = cmath.exp(1j * (cmath.phase(own.x) + angle)) if own and not camera["ignore_rotation"] else 1 + 0j
    if not (camera["limit_smoothed"] and camera["smoothing"] and camera["_started"]):
        point = limited(point, camera, size / zoom, heading)
    point += complex(*camera["offset"])
    turn = zoom * heading.conjugate()
    pivot = size / 2 * camera["centered"]
    if camera["pixel_snap"]:
        point = _snapped(point)
        pivot = _snapped(pivot)
    return Affine(turn, turn * 1j, pivot - point * turn)


def _snapped(point: complex) -> complex:
    return complex(math.floor(point.real + 0.5), math.floor(point.imag + 0.5))


def _near_edge(edge: float, extent: float, low: float, high: float) -> float:
    return (low + high - extent) / 2 if high - low < extent else min(max(edge, low), high - extent)
