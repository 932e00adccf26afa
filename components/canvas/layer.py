"""Canvases besides the world's own."""

from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Int32, Vec2, field
from mainframe_ecs.components.storage.component import Component


def both_axes(value: Any, label: str) -> Any:
    if type(value) is tuple:
        return value
    return (value, value) if isinstance(value, int | float) or checks.numbers(value, label).ndim == 0 else value


class CanvasLayer(Component):
    """Its descendants draw on a canvas of their own, and inherit nothing from above it.

    Canvases draw by `layer`; the world's is 0. Without `follow_viewport` it stays put as the camera moves, as
    a HUD does. With it, it scrolls `scroll_scale` times as far as the world, and is scaled by `follow_scale`
    about the middle of the viewport. `repeat_size` tiles it along each axis that is not zero. With `ignore_zoom`,
    it follows the middle of the view but keeps its size.
    """

    _positional = 0

    layer: Int32 = 1
    visible: bool = True
    offset: Vec2 = field(unit="pixels")
    rotation: float = field(0.0, unit="radians")
    scale: Vec2 = field((1, 1)).hooked(convert=both_axes)
    follow_viewport: bool = False
    follow_scale: float = field(1.0, low=1e-6, high=1e6)
    scroll_scale: Vec2 = field((1, 1)).hooked(convert=both_axes)
    repeat_size: Vec2 = field(low=0, unit="pixels")
    ignore_zoom: bool = False
