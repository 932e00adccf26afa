"""How an entity and its children are drawn."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.schema.fields import Color, Int32, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position

MAX_Z = 4096


class TextureFilter(IntEnum):
    INHERIT = 0
    NEAREST = 1
    LINEAR = 2


class CanvasItem(Component):
    """Visibility, `z_index`, `modulate` and `texture_filter` pass down to children, and the rest do not.

    With `y_sort`, the entity's children and tiles draw from the top of the screen down.
    """

    requires = (Position,)
    _positional = 0

    visible: bool = True
    z_index: Int32 = field(0, low=-MAX_Z, high=MAX_Z)
    z_as_relative: bool = True
    show_behind_parent: bool = False
    y_sort: bool = False
    modulate: Color = (1, 1, 1, 1)
    self_modulate: Color = (1, 1, 1, 1)
    texture_filter: TextureFilter = TextureFilter.INHERIT
    material: Material | None = None
    use_parent_material: bool = False
    light_mask: Annotated[Any, np.uint16] = 1


class Clip(Component):
    """Shows the entity and its descendants only within the upright screen box around `rect`, in its own space."""

    requires = (CanvasItem,)

    rect: Annotated[Any, np.float64, 4] = field(unit="pixels")
