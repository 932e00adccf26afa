"""A camera that draws into a texture."""

from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import REQUIRED, Color, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.textures.texture import MAX_TEXTURE, Texture


def _target_texture(value: Any, label: str) -> Any:
    if isinstance(value, tuple | list) and not (value and isinstance(value[0], Texture)):
        width, height = checks.int_pair(value, label, 1, MAX_TEXTURE)
        return Texture(np.zeros((height, width, 4), np.uint8))
    if isinstance(value, Texture) and value.mipmaps:
        raise ValueError(f"{label} is {value}, which has mipmaps; give a texture without them, or a size")
    return value


class CameraTarget(Component):
    """The camera beside it draws into `texture` and not into the window. Give a size to get a new texture.

    While the camera is enabled, whatever shows that texture shows the camera's picture, over `background`.
    """

    requires = (Camera,)
    _positional = 1

    texture: Texture = field(REQUIRED).hooked(convert=_target_texture)
    background: Color = (0, 0, 0, 1)
