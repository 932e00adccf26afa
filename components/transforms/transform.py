"""Where an entity is, relative to its parent. A missing part is the identity."""

from mainframe_ecs.components.canvas.layer import both_axes
from mainframe_ecs.components.schema.fields import Vec2, field
from mainframe_ecs.components.storage.component import Component


class Position(Component):
    """In pixels, with +Y down."""

    xy: Vec2 = field(unit="pixels")


class Rotation(Component):
    """In radians, clockwise on screen."""

    requires = (Position,)

    angle: float = field(unit="radians")


class Scale(Component):
    """A factor for each axis, or one number for both. A negative factor mirrors."""

    requires = (Position,)

    xy: Vec2 = field((1, 1)).hooked(convert=both_axes)
