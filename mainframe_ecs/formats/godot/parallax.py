"""Godot's two kinds of parallax: a `Parallax2D`, and the layers of a `ParallaxBackground`."""

from collections.abc import Callable

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.project import Project

_BACKGROUND_LAYER = -100
# A background passes these on to its layers. Godot sets the last two from the camera on every frame.
_BACKGROUND = (
    *("offset", "scale", "scroll_base_offset", "scroll_base_scale", "scroll_ignore_camera_zoom"),
    *("scroll_offset", "follow_viewport_enabled"),
)


class ParallaxNodes:
    def __init__(self, project: Project) -> None:
        settings = project.settings
        self._half_window = (
            complex(settings.get("window/size/viewport_width", 1152), settings.get("window/size/viewport_height", 648))
            / 2
        )
        self.builders: dict[str, Callable[[Blueprint, Inherited], list[object]]] = {
            "ParallaxBackground": _background,
            "ParallaxLayer": _layer,
            "Parallax2D": self._parallax,
        }

    def _parallax(self, node: Blueprint, above: Inherited) -> list[object]:
        pace = np.array(node["scroll_scale"].numbers(2, (1, 1))) + (not node["follow_viewport"].flag(True))
        if node["ignore_camera_scroll"].flag():
            pace = np.ones(2)
        outer = IDENTITY if above.is_top_level else above.transform
        if node["repeat_size"].point(0j):  # only a canvas of its own can repeat
            z_index = node["z_index"].signed(0)
            is_in_front = z_index > 0 or (z_index == 0 and pace.max() > 1)
            angle, scale = outer.angle_and_scale()
            offset = outer(_rest_position(node))
            return [
                CanvasLayer(
                    layer=1 if is_in_front else -1,
                    follow_viewport=True,
                    scroll_scale=pace,
                    offset=(offset.real, offset.imag),
                    rotation=angle,
                    scale=(scale.real, scale.imag),
                    repeat_size=_repeat_size(node, "repeat_size"),
                )
            ]
        placed = outer @ parallax_transform(node)
        origin = placed.inverse()(self._half_window) if placed.determinant else 0j
        return [Parallax(pace, (origin.real, origin.imag))]


def parallax_transform(node: Blueprint) -> Affine:
    """Return a `Parallax2D`'s transform. Godot ignores its position, and one that repeats is placed by its canvas."""
    return node.transform()._replace(origin=0j if node["repeat_size"].point(0j) else _rest_position(node))


def _rest_position(node: Blueprint) -> complex:
    """Return where a `Parallax2D` is while the view's corner is at the origin."""
    position = node["scroll_offset"].point(0j)
    fixed = node["screen_offset"].point(0j)
    if node["ignore_camera_scroll"].flag():
        across, down = node["follow_viewport"].flag(True) - np.array(node["scroll_scale"].numbers(2, (1, 1)))
        position += complex(fixed.real * across, fixed.imag * down)
    return position


def _background(node: Blueprint, above: Inherited) -> list[object]:
    node.used.update(_BACKGROUND)
    offset = node["offset"].numbers(2, (0, 0))
    scale = node["scale"].numbers(2, (1, 1))
    layer = node["layer"].signed(_BACKGROUND_LAYER)
    return [CanvasLayer(layer=layer, visible=node["visible"].flag(True), offset=offset, scale=scale)]


def _layer(node: Blueprint, above: Inherited) -> list[object]:
    """Each layer is a canvas, so it takes over the settings of its background."""
    background = above.parent
    pace = np.array(node["motion_scale"].numbers(2, (1, 1)))
    scale = np.array(background["scale"].numbers(2, (1, 1)))
    offset = node["motion_offset"].numbers(2, (0, 0)) + pace * background["scroll_base_offset"].numbers(2, (0, 0))
    return [
        CanvasLayer(
            layer=background["layer"].signed(_BACKGROUND_LAYER),
            visible=background["visible"].flag(True),
            follow_viewport=True,
            ignore_zoom=background["scroll_ignore_camera_zoom"].flag(),
            scroll_scale=pace * scale * background["scroll_base_scale"].numbers(2, (1, 1)),
            offset=offset * scale + background["offset"].numbers(2, (0, 0)),
            scale=scale,
            repeat_size=_repeat_size(node, "motion_mirroring"),
        )
    ]


def _repeat_size(node: Blueprint, key: str) -> list[float]:
    """Godot measures it in the node's own space, and we in the canvas's."""
    return list(np.abs(np.multiply(node[key].numbers(2, (0, 0)), node["scale"].numbers(2, (1, 1)))))
