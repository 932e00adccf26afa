"""The camera, and its shake."""

import math
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Id, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.members import selection_of
from mainframe_ecs.components.transforms.transform import Position

MIN_ZOOM = 1e-6
MAX_ZOOM = 1e6
UNLIMITED = (-1e15, -1e15, 1e15, 1e15)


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
    limits: Annotated[Any, np.float64, 4] = field(UNLIMITED, unit="pixels")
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


class CameraShake(Component):
    """Shakes the picture of the camera beside it by `trauma` squared, while that falls by `decay` a second.

    Nothing else sees it: not the pointer, picking, sound or what counts as on screen.
    """

    requires = (Camera,)
    _positional = 1

    trauma: float = field(0.0, low=0, high=1)
    decay: float = field(1.5, low=0, unit="per second")
    max_offset: Vec2 = field((16, 16), low=0, high=1e6, unit="pixels")
    max_angle: float = field(0.0, low=0, high=math.pi, unit="radians")
    frequency: float = field(20.0, low=0, high=1e3, description="Changes of direction in a second")

    _phase: float  # how far along its noise it is
    _stride: float  # how far it went in the last tick

    def add(self, trauma: float) -> None:
        """Raise `trauma`, up to 1."""
        shakes = selection_of(self)
        shakes.put("trauma", np.minimum(shakes.get("trauma") + checks.number(trauma, "trauma", 0), 1))
