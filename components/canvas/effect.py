"""A material that processes all that has been drawn."""

from typing import Any

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.schema.fields import REQUIRED, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.features import Features


def _effect_material(value: Any, label: str) -> Any:
    if isinstance(value, Material) and not value.shader:
        raise ValueError(f"{label} has no shader, so it would do nothing; give a Material with a fragment function")
    return value


class ScreenEffect(Component):
    """Replaces all that has been drawn before it with what its material's shader makes of that.

    `pixel.color` is the picture so far, `sample(uv)` reads it elsewhere, and `pixel.uv` runs across the whole of it.
    """

    requires = (CanvasItem,)
    _positional = 1

    material: Material = field(REQUIRED).hooked(convert=_effect_material)

    @staticmethod
    def _stored(store: Any, column: Any, start: int, stop: int) -> None:
        store.service(Features).use("screen effects")
