"""Godot's style boxes and fonts."""

import statistics
from typing import Any

from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame
from mainframe_ecs.components.ui.theme import Style
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.art import Art, cut
from mainframe_ecs.formats.godot.project import Project, declaration, path_of
from mainframe_ecs.formats.godot.syntax import Section

SIDES = ("left", "top", "right", "bottom")
CLEAR = (0, 0, 0, 0)
WHITE = (1, 1, 1, 1)
NO_BOX = Style(fill=CLEAR, border=CLEAR, border_width=0, radius=0, padding=0)
_CORNERS = ("top_left", "top_right", "bottom_right", "bottom_left")
_FINE_POINTS = ("corner_detail", "anti_aliasing", "anti_aliasing_size", "shadow_color", "shadow_offset")


class Styles:
    """Each method returns None if its reference is not set or, with a warning, if it cannot be carried over."""

    def __init__(self, project: Project, art: Art) -> None:
        self._project = project
        self._art = art
        self._reading = project.reading
        self._boxes: dict[Section, Style | None] = {}
        self._fonts: dict[object, Font | None] = {}

    def box(self, link: Node) -> Style | None:
        if (section := self._project.optional_resource(link)) is None:
            return None
        if section not in self._boxes:
            self._boxes[section] = None
            with self._reading.optional(f"a {section.type}"), link.blamed():
                self._boxes[section] = self._read_box(section)
        return self._boxes[section]

    def nine_slice(self, link: Node, region: Node, margins: list[float], **fields: Any) -> Style | None:
        if (image := self._art.image(link)) is None:
            return None
        if any((rect := region.numbers(4, CLEAR))[2:]):
            image = cut(image, rect)
        return self.pictured(image, link, margins=margins, **fields)

    def pictured(self, image: SpriteFrame, place: Node, **fields: Any) -> Style:
        if any(image.margins):
            return Style(texture=self._art.as_texture(image, place), **fields)
        return Style(texture=image.texture, region=image.region, **fields)

    def font(self, link: Node, depth: int = 0) -> Font | None:
        check_depth(depth, link)
        if not link:
            return None
        declared = declaration(link)
        name = path_of(declared)
        if (key := name or declared) not in self._fonts:
            self._fonts[key] = None
            with self._reading.optional(f"the font {name!r}" if name else "a font"), link.blamed():
                is_file = name and not name.lower().endswith((".tres", ".res"))
                self._fonts[key] = Font(self._project.file(declared)) if is_file else self._derived_font(link, depth)
        return self._fonts[key]

    def _derived_font(self, link: Node, depth: int) -> Font | None:
        section = self._project.resource(link)
        if section.type not in ("FontVariation", "FontFile") or section.props["data"]:
            self._reading.omissions.add(f"a {section.type} with no file of its own")
            return None
        props = self._project.properties(section, *(key for key in section.props.mapping() if key.startswith("cache/")))
        links = [props["base_font"], *props["fallbacks"].items()]
        fonts = [font for each in links if (font := self.font(each, depth + 1))]
        if section.type == "FontVariation" and not props["base_font"]:
            fonts.insert(0, Font())
        return Font(fonts[0].path, fallbacks=fonts[1:]) if len(fonts) > 1 else next(iter(fonts), None)

    def _read_box(self, section: Section) -> Style | None:
        if section.type not in ("StyleBoxFlat", "StyleBoxTexture", "StyleBoxEmpty"):
            self._reading.omissions.add(section.type)
            return None
        props = self._project.properties(section, *_FINE_POINTS)
        prefix = "texture_margin" if section.type == "StyleBoxTexture" else "border_width"
        edges = [props[f"{prefix}_{side}"].number(0) for side in SIDES]
        asked = [props[f"content_margin_{side}"].number(-1) for side in SIDES]
        padding = [edge if margin < 0 else margin for edge, margin in zip(edges, asked, strict=True)]
        if section.type == "StyleBoxFlat":
            fill = props["bg_color"].numbers(4, (0.6, 0.6, 0.6, 1))
            return Style(
                fill=fill if props["draw_center"].flag(True) else CLEAR,
                border=props["border_color"].numbers(4, (0.8, 0.8, 0.8, 1)),
                border_width=self._commonest(edges, "borders"),
                radius=self._commonest([props[f"corner_radius_{each}"].number(0) for each in _CORNERS], "corners"),
                padding=padding,
            )
        tint = props["modulate_color"].numbers(4, WHITE)
        sliced = self.nine_slice(props["texture"], props["region_rect"], edges, tint=tint, padding=padding)
        return sliced or Style(fill=CLEAR, border=CLEAR, border_width=0, radius=0, padding=padding)

    def _commonest(self, lengths: list[float], what: str) -> float:
        if len(set(lengths)) > 1:
            self._reading.omissions.add(f"the difference between a StyleBoxFlat's {what}")
        return max(statistics.multimode(lengths))
