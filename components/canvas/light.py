"""Ambient light, and point lights, which cast no shadows."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema.fields import Color, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.textures.texture import Texture


class LightMode(IntEnum):
    ADD = 0
    SUBTRACT = 1
    MIX = 2


class AmbientLight(Component):
    """While it is visible, it multiplies the colours of its canvas as `viewport.ambient` does the world's."""

    requires = (CanvasItem,)
    _positional = 1

    color: Color = (1, 1, 1, 1)


class PointLight(Component):
    """Lights the items of its own canvas whose `light_mask` shares a bit with `mask`.

    The light is its `texture`, centred and scaled by `texture_scale`. Without one, it fades out over `radius`.
    """

    requires = (CanvasItem,)
    _positional = 0

    color: Color = (1, 1, 1, 1)
    energy: float = field(1.0, low=0, high=1e6)
    radius: float = field(64.0, low=1e-3, high=1e9, unit="pixels")
    texture: Texture | None = None
    texture_scale: float = field(1.0, low=1e-6, high=1e6)
    offset: Vec2 = field(unit="pixels")
    mode: LightMode = LightMode.ADD
    mask: Annotated[Any, np.uint16] = 1
    enabled: bool = True
