"""Scrolling at another pace than the world, without leaving its draw order."""

from mainframe_ecs.components.canvas.layer import both_axes
from mainframe_ecs.components.schema.fields import Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position


class Parallax(Component):
    """The entity and its descendants are drawn scrolling `scroll_scale` times as far as their canvas.

    They show where they really are while the middle of the view is at `origin`, a point of the entity's own
    space. Only the picture and picking move.
    """

    requires = (Position,)

    scroll_scale: Vec2 = field((1, 1)).hooked(convert=both_axes)
    origin: Vec2 = field(unit="pixels")
