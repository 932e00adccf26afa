"""The components of Godot's nodes that draw, or that frame the view."""

from collections.abc import Callable

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import AmbientLight, PointLight
from mainframe_ecs.components.math.arrays import as_pairs
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.textures.texture import Texture, Wrap, require_drawable, with_wrap
from mainframe_ecs.formats.godot.art import Art, cut
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.filters import texture_filter
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.shapes import points_of
from mainframe_ecs.formats.polygons import simple_parts

_ITEM = (
    *("visible", "z_index", "z_as_relative", "show_behind_parent"),
    *("modulate", "self_modulate", "use_parent_material"),
)
_SIDES = ("left", "top", "right", "bottom")
_POLYGON = (
    *("polygon", "polygons", "internal_vertex_count", "offset", "color", "antialiased"),
    *("vertex_colors", "invert_enabled", "skeleton", "bones"),
)
_NO_LIMIT = 10_000_000
_WRAPS = {2: Wrap.REPEAT, 3: Wrap.MIRROR}
_WHITE = (1, 1, 1, 1)


class CanvasNodes:
    """Each builder reads all the properties that it knows before it gives up, so that none is warned of in vain."""

    def __init__(self, project: Project, art: Art) -> None:
        self._project = project
        self._art = art
        self._omissions = project.reading.omissions
        self._wrapping: dict[tuple[Texture, Wrap], Texture] = {}
        self.builders: dict[str, Callable[[Blueprint, Inherited], list[object]]] = {
            "Sprite2D": self._sprite,
            "AnimatedSprite2D": self._flipbook,
            "Camera2D": self._camera,
            "PointLight2D": self._light,
            "CanvasModulate": lambda node, above: [AmbientLight(node["color"].numbers(4, _WHITE))],
            "Polygon2D": self._polygon,
            "Line2D": self._line,
            "CanvasLayer": self._canvas_layer,
        }

    def item(self, node: Blueprint) -> CanvasItem:
        item = CanvasItem(**node.given(*_ITEM, y_sort="y_sort_enabled"))
        item.texture_filter = texture_filter(node["texture_filter"].integer(0))
        item.light_mask = node["light_mask"].integer(1) & 0xFFFF
        item.material = self._art.material(node["material"])
        if node.type == "CanvasGroup" and node["self_modulate"]:  # a group's own picture is that of its children
            item.modulate = item.modulate * item.self_modulate
        return item

    def _sprite(self, node: Blueprint, above: Inherited) -> list[object]:
        settings = node.given("hframes", "vframes", "centered", "flip_h", "flip_v")
        last = node["hframes"].integer(1, 1) * node["vframes"].integer(1, 1) - 1
        settings["frame"] = min(node["frame"].integer(0), last)
        offset = node["offset"].numbers(2, (0, 0))
        has_region = node["region_enabled"].flag()
        region = node["region_rect"].numbers(4, (0, 0, 0, 0))
        if (image := self._art.image(node["texture"])) is None:
            return []
        wrap = _WRAPS.get(above.texture_repeat)
        if has_region and wrap and image.size == image.texture.size:
            texture = self._wrapped(image.texture, wrap)
        else:
            image = cut(image, region) if has_region else image
            texture = image.texture
            region = image.region or ()
        before, after = np.reshape(image.margins, (2, 2))
        flips = np.array([node["flip_h"].flag(), node["flip_v"].flag()])
        shift = np.where(flips, after, before) - (before + after) / 2 * node["centered"].flag(True)
        return [Sprite(require_drawable(texture), region=region, offset=offset + shift, **settings)]

    def _wrapped(self, texture: Texture, wrap: Wrap) -> Texture:
        if (texture, wrap) not in self._wrapping:
            self._wrapping[texture, wrap] = with_wrap(texture, wrap)
        return self._wrapping[texture, wrap]

    def _flipbook(self, node: Blueprint, above: Inherited) -> list[object]:
        settings = node.given("speed_scale", "centered", "offset", "flip_h", "flip_v")
        progress = node.given("frame", "frame_progress")
        names = {key: node[key].string("") for key in ("animation", "autoplay")}
        section = self._project.optional_resource(node["sprite_frames"] or node["frames"])
        if section is None:
            return []
        frames = self._art.frames(section)
        names = {key: name for key, name in names.items() if frames.has_animation(name)}
        if names.get("autoplay") in (None, node["animation"].string("default")):
            settings |= progress
        return [AnimatedSprite(frames, **names, **settings)]

    def _camera(self, node: Blueprint, above: Inherited) -> list[object]:
        zoom = node["zoom"].point(1 + 1j)
        settings = node.given("offset", "ignore_rotation", "enabled", "limit_smoothed")
        if zoom.real != zoom.imag or zoom.real < 0:
            self._omissions.add("a camera's unequal or negative zoom")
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

    def _light(self, node: Blueprint, above: Inherited) -> list[object]:
        texture = self._art.texture(node["texture"])
        if node["shadow_enabled"].flag():
            self._omissions.add("lights' shadows")
        node.used.add("height")  # it only matters to normal maps, which are warned of
        settings = node.given("color", "energy", "texture_scale", "offset", mode="blend_mode")
        shines = all((texture is not None, node["enabled"].flag(True), not node["editor_only"].flag()))
        mask = node["range_item_cull_mask"].integer(1) & 0xFFFF
        return [PointLight(texture=texture, enabled=shines, mask=mask, **settings)]

    def _polygon(self, node: Blueprint, above: Inherited) -> list[object]:
        node.used.update(("uv", "texture_offset", "texture_scale", "texture_rotation", "invert_border"))
        if node["texture"] or node["vertex_colors"].sequence() or node["invert_enabled"].flag():
            self._omissions.add("a Polygon2D that has a texture or vertex colours, or is inverted")
            node.used.update(_POLYGON)
            return []
        drawing = Drawing(antialiased=node["antialiased"].flag())
        corners = as_pairs(points_of(node["polygon"]) + node["offset"].point(0j))
        color = node["color"].numbers(4, _WHITE)
        outer_count = len(corners) - node["internal_vertex_count"].integer(0, high=len(corners))
        faces = [[at.integer(high=len(corners) - 1) for at in each.items()] for each in node["polygons"].items()]
        for outline in [corners[face] for face in faces] or [corners[:outer_count]]:
            parts = simple_parts(outline)
            if len(outline) and not parts:
                self._omissions.add(f"the Polygon2D {node.name!r}, which has no inside or crosses itself")
            for part in parts:
                drawing.polygon(part, color)
        return [drawing]

    def _line(self, node: Blueprint, above: Inherited) -> list[object]:
        node.used.update(("texture_mode", "sharp_limit", "round_precision"))  # these refine what is warned of
        drawing = Drawing(antialiased=node["antialiased"].flag())
        points = as_pairs(points_of(node["points"]))
        color = node["default_color"].numbers(4, _WHITE)
        closed = node["closed"].flag()
        if (width := node["width"].number(10)) > 0:
            drawing.polyline(points, color, width=width, closed=closed)
        return [drawing]

    def _canvas_layer(self, node: Blueprint, above: Inherited) -> list[object]:
        follows = node.given(follow_viewport="follow_viewport_enabled", follow_scale="follow_viewport_scale")
        return [CanvasLayer(**node.given("layer", "visible", "offset", "rotation", "scale"), **follows)]
