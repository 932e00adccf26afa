"""The components of Godot's nodes that draw, or that frame the view."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.item import CanvasItem, TextureFilter
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.math.arrays import as_pairs
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.textures.texture import Texture, Wrap
from mainframe_ecs.formats.godot.art import Art, cut
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.bodies import points_of, same_named
from mainframe_ecs.formats.godot.project import Project

_ITEM = (
    "visible",
    "z_index",
    "z_as_relative",
    "show_behind_parent",
    "modulate",
    "self_modulate",
    "use_parent_material",
)
_SIDES = ("left", "top", "right", "bottom")
_NO_LIMIT = 10_000_000
_WRAPS = {2: Wrap.REPEAT, 3: Wrap.MIRROR}


def texture_filter(number: int) -> TextureFilter:
    """Godot's come in pairs, nearest and linear, with and without mipmaps."""
    return TextureFilter(number and 2 - number % 2)


class Looks:
    """Each builder takes a node and its parent."""

    def __init__(self, project: Project, art: Art) -> None:
        self._project = project
        self._art = art
        self._omissions = project.reading.omissions
        self._wrapping: dict[tuple[Texture, Wrap], Texture] = {}
        self.builders: dict[str, Callable[[Blueprint, Blueprint], list[object]]] = {
            "Sprite2D": self._sprite,
            "AnimatedSprite2D": self._flipbook,
            "Camera2D": self._camera,
            "PointLight2D": self._light,
            "Polygon2D": self._polygon,
            "Line2D": self._line,
            "CanvasLayer": self._canvas_layer,
            "ParallaxLayer": self._parallax_layer,
            "Parallax2D": self._parallax,
            "ParallaxBackground": lambda node, parent: [CanvasLayer(layer=node["layer"].signed(-100))],
        }

    def item(self, node: Blueprint) -> CanvasItem:
        item = CanvasItem(**same_named(node, *_ITEM, y_sort="y_sort_enabled"))
        item.texture_filter = texture_filter(node["texture_filter"].integer(0))
        item.light_mask = node["light_mask"].integer(1) & 0xFFFF
        item.material = self._art.material(node["material"]) if node["material"] else None
        return item

    def _sprite(self, node: Blueprint, parent: Blueprint) -> list[object]:
        if (picture := self._art.picture(node["texture"])) is None:
            return []
        texture = picture.texture
        region = tuple[float, ...](picture.region or ())
        if node["region_enabled"].flag():
            x, y, width, height = region = node["region_rect"].numbers(4, (0, 0, 0, 0))
            if (wrap := _WRAPS.get(node["texture_repeat"].integer(0))) and picture.size == texture.size:
                texture = self._wrapped(texture, wrap)
                region = (x, y, width, height)
            else:
                picture = cut(picture, region)
                texture = picture.texture
                region = picture.region or ()
        settings = same_named(node, "hframes", "vframes", "centered", "flip_h", "flip_v")
        last = node["hframes"].integer(1, 1) * node["vframes"].integer(1, 1) - 1
        before, after = np.reshape(picture.margins, (2, 2))
        flips = np.array([node["flip_h"].flag(), node["flip_v"].flag()])
        shift = np.where(flips, after, before) - (before + after) / 2 * node["centered"].flag(True)
        offset = np.add(node["offset"].numbers(2, (0, 0)), shift)
        return [
            Sprite(
                texture._drawable(), region=region, frame=min(node["frame"].integer(0), last), offset=offset, **settings
            )
        ]

    def _wrapped(self, texture: Texture, wrap: Wrap) -> Texture:
        if (texture, wrap) not in self._wrapping:
            self._wrapping[texture, wrap] = texture._with_wrap(wrap)
        return self._wrapping[texture, wrap]

    def _flipbook(self, node: Blueprint, parent: Blueprint) -> list[object]:
        if not self._project.has_text(link := node["sprite_frames"] | node["frames"]):
            return []
        frames = self._art.frames(self._project.resource(link))
        names = {key: name for key in ("animation", "autoplay") if frames.has_animation(name := node[key].string(""))}
        settings = same_named(node, "speed_scale", "centered", "offset", "flip_h", "flip_v")
        if names.get("autoplay") in (None, node["animation"].string("default")):
            settings |= same_named(node, "frame", "frame_progress")
        return [AnimatedSprite(frames, **names, **settings)]

    def _camera(self, node: Blueprint, parent: Blueprint) -> list[object]:
        zoom = node["zoom"].point(1 + 1j)
        settings = same_named(node, "offset", "ignore_rotation", "enabled", "limit_smoothed")
        self._omissions.update(["a camera's unequal zoom"] * (zoom.real != zoom.imag))
        limits = [node[f"limit_{side}"].number(_NO_LIMIT * (-1 if at < 2 else 1)) for at, side in enumerate(_SIDES)]
        if node["limit_enabled"].flag(True) and any(node[f"limit_{side}"] for side in _SIDES):
            settings["limits"] = limits
        drags = [node[f"drag_{axis}_enabled"].flag() for axis in ("horizontal", "vertical")] * 2
        settings["drag_margins"] = [
            node[f"drag_{side}_margin"].number(0.2) * on for side, on in zip(_SIDES, drags, strict=True)
        ]
        for name, prefix in (("smoothing", "position_smoothing"), ("rotation_smoothing", "rotation_smoothing")):
            settings[name] = node[f"{prefix}_speed"].number(5) * node[f"{prefix}_enabled"].flag()
        return [Camera(zoom=abs(zoom.real), centered=node["anchor_mode"].flag(True), **settings)]

    def _light(self, node: Blueprint, parent: Blueprint) -> list[object]:
        texture = self._art.texture(node["texture"])
        self._omissions.update(["lights' shadows"] * node["shadow_enabled"].flag())
        settings = same_named(node, "color", "energy", "texture_scale", "offset", mode="blend_mode")
        shines = texture is not None and node["enabled"].flag(True) and not node["editor_only"].flag()
        return [
            PointLight(
                texture=texture, enabled=shines, mask=node["range_item_cull_mask"].integer(1) & 0xFFFF, **settings
            )
        ]

    def _polygon(self, node: Blueprint, parent: Blueprint) -> list[object]:
        if node["texture"] or node["vertex_colors"].sequence() or node["invert_enabled"].flag():
            self._omissions.add("Polygon2D with a texture or vertex colours")
            return []
        drawing = Drawing()
        corners = points_of(node["polygon"]) + node["offset"].point(0j)
        color = node["color"].numbers(4, (1, 1, 1, 1))
        try:
            drawing.polygon(as_pairs(corners), color)
        except ValueError:
            self._omissions.add("a Polygon2D that has no inside, or crosses itself")
        return [drawing]

    def _line(self, node: Blueprint, parent: Blueprint) -> list[object]:
        drawing = Drawing()
        color = node["default_color"].numbers(4, (1, 1, 1, 1))
        if (width := node["width"].number(10)) > 0:
            drawing.polyline(as_pairs(points_of(node["points"])), color, width=width, closed=node["closed"].flag())
        return [drawing]

    def _canvas_layer(self, node: Blueprint, parent: Blueprint) -> list[object]:
        follows = same_named(node, follow_viewport="follow_viewport_enabled", follow_scale="follow_viewport_scale")
        return [CanvasLayer(**same_named(node, "layer", "visible", "offset", "rotation", "scale"), **follows)]

    def _parallax_layer(self, node: Blueprint, parent: Blueprint) -> list[object]:
        pace = np.array(node["motion_scale"].numbers(2, (1, 1)))
        offset = node["motion_offset"].numbers(2, (0, 0)) + pace * parent["scroll_base_offset"].numbers(2, (0, 0))
        settings = {"scroll_scale": pace * parent["scroll_base_scale"].numbers(2, (1, 1)), "offset": offset}
        settings |= same_named(node, repeat_size="motion_mirroring")
        return [
            CanvasLayer(
                layer=parent["layer"].signed(-100),
                visible=parent["visible"].flag(True),
                follow_viewport=True,
                **settings,
            )
        ]

    def _parallax(self, node: Blueprint, parent: Blueprint) -> list[object]:
        pace = node["scroll_scale"].numbers(2, (1, 1))
        if node["repeat_size"].point(0j):  # only a canvas of its own can repeat
            settings: dict[str, Any] = same_named(node, "repeat_size", offset="scroll_offset")
            return [CanvasLayer(layer=1 if max(pace) > 1 else -1, follow_viewport=True, scroll_scale=pace, **settings)]
        width, height = (
            self._project.setting(f"window/size/viewport_{side}", size)
            for side, size in (("width", 1152), ("height", 648))
        )
        origin = complex(width, height) / 2 - node["position"].point(0j)
        return [Parallax(pace, (origin.real, origin.imag))]
