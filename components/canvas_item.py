"""How an entity and its children are drawn."""

from enum import IntEnum

from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.fields import Color, Int32, field
from mainframe_ecs.components.transform import Position

MAX_Z = 4096


class TextureFilter(IntEnum):
    INHERIT = 0
    NEAREST = 1
    LINEAR = 2


class CanvasItem(Component):
    """Visibility, `z_index`, `modulate` and `texture_filter` pass down to children.

    With `y_sort`, the entity's children and tiles draw from the top of the screen down.
    """

    requires = (Position,)
    _positional = 0

    visible: bool = True
    z_index: Int32 = field(0, low=-MAX_Z, high=MAX_Z)
    y_sort: bool = False
    modulate: Color = (1, 1, 1, 1)
    texture_filter: TextureFilter = TextureFilter.INHERIT
