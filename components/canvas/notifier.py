"""Hearing when an entity is shown or hidden, and when it comes on the screen or leaves it."""

from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.schema.fields import Id, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.transforms.transform import Position


class VisibilityNotifier(Component):
    """Has its entity emit `VisibilityChanged`, `ScreenEntered` and `ScreenExited` at the end of a tick.

    `rect` is `(x, y, width, height)` in its own space. `shown` and `on_screen` are results.
    """

    requires = (Position,)
    _positional = 1
    _afresh = ("shown", "on_screen", "_has_looked")  # or a copy would report how it differs from its original

    rect: Annotated[Any, np.float64, 4] = field((-10, -10, 20, 20), unit="pixels")

    shown: bool = True  # neither it nor anything above it is hidden
    on_screen: bool  # it is shown, and some of `rect` is in view

    _has_looked: bool


class VisibilityChanged(Event):
    """The entity, or something above it, was shown or hidden."""

    entity: Id
    shown: bool


class ScreenEntered(Event):
    """It also comes in the first tick of an entity that starts in view."""

    entity: Id


class ScreenExited(Event):
    """It also comes when an entity in view is hidden, but not when it is despawned."""

    entity: Id
