"""The components of Godot's controls that show something, or that a player operates."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.ui.containers import Panel
from mainframe_ecs.components.ui.control import Control, PointerFilter
from mainframe_ecs.components.ui.theme import STATES, Style, Theme, inherited
from mainframe_ecs.components.ui.widgets import (
    Button,
    CheckBox,
    ColorRect,
    Label,
    OptionList,
    ProgressBar,
    Slider,
    Stretch,
    TextDirection,
    TextField,
    TextureRect,
)
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.bbcode import markup_of
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project, declaration, path_of
from mainframe_ecs.formats.godot.styles import CLEAR, NO_BOX, SIDES, WHITE, Styles
from mainframe_ecs.formats.godot.themes import FONT_SIZE, Items, Scope, Themes
from mainframe_ecs.state.scene import Scene

_STRETCHES = dict(
    enumerate(Stretch[name] for name in ["FILL", "TILE", "KEEP", "CENTER", "CONTAIN", "CONTAIN", "COVER"])
)
_DIRECTIONS = {1: TextDirection.LEFT_TO_RIGHT, 2: TextDirection.RIGHT_TO_LEFT}
_OUTLINE_REACH = 0.25  # pixels outwards, for each of Godot's
_NEARLY_WHITE = (0.999, 0.999, 0.999)  # a white label would take the theme's colour
_HEADERS = {"HeaderSmall": 4, "HeaderMedium": 8, "HeaderLarge": 12}  # built-in variations, and the pixels that they add
_BOTTOM_TO_TOP = 3
_BUTTON_MARGINS = (4, 4, 4, 4)  # in Godot's default theme
_MOST_ITEMS = 10_000


@dataclass
class Draft:
    """A control that is being read. A builder returns its components, and may add to the fields of its `Control`."""

    node: Blueprint
    items: Items
    scope: Scope
    instance: int  # the number of the instanced scene that it is in
    control: dict[str, Any]
    neighbors: dict[str, str] = field(default_factory=dict)  # a node's path, by the field that is to hold its id
    children: list[Scene] = field(default_factory=list)  # that stand for what Godot's class has built in

    def needs(self, width: float, height: float) -> None:
        across, down = self.control["min_size"]
        self.control["min_size"] = max(across, width), max(down, height)


Builder = Callable[[Draft], list[object]]


class Widgets:
    def __init__(self, project: Project, art: Art, styles: Styles, themes: Themes) -> None:
        self._project = project
        self._omissions = project.reading.omissions
        self._art = art
        self._styles = styles
        self._themes = themes
        self.builders: dict[str, Builder] = {
            "Label": self._label,
            "RichTextLabel": self._rich_label,
            "ColorRect": lambda draft: [ColorRect(draft.node["color"].numbers(4, WHITE))],
            "TextureRect": self._texture_rect,
            "NinePatchRect": self._nine_patch,
            **dict.fromkeys(("Button", "LinkButton"), self._button),
            "TextureButton": self._texture_button,
            **dict.fromkeys(("CheckBox", "CheckButton"), self._check_box),
            "OptionButton": self._option_list,
            **dict.fromkeys(("HSlider", "VSlider"), self._slider),
            "ProgressBar": self._progress_bar,
            "TextureProgressBar": self._texture_progress_bar,
            "LineEdit": self._text_field,
        }

    def _theme(self, draft: Draft, kind: str) -> None:
        draft.control["theme"] = self._themes.own_theme(kind, draft.items, draft.scope)

    def _align(self, value: Node, default: int = 0) -> Align:
        if (number := value.integer(default)) > Align.END:
            self._omissions.add("justified text")
        return Align(number if number <= Align.END else 0)

    def _label(self, draft: Draft) -> list[object]:
        node = draft.node
        text = node["text"].string("")
        fields = self._lettering(draft, "colors/font_color", "")
        if section := self._project.optional_resource(node["label_settings"]):
            fields = self._label_settings(self._project.properties(section), draft)
        fields["text"] = text.upper() if node["uppercase"].flag() else text
        return self._labelled(draft, fields, wraps=node["autowrap_mode"].integer(0) > 0)

    def _rich_label(self, draft: Draft) -> list[object]:
        node = draft.node
        fields = self._lettering(draft, "colors/default_color", "normal_") | {"text": node["text"].string("")}
        if node["bbcode_enabled"].flag():
            fields["text"], align = markup_of(fields["text"], self._omissions)
            fields |= {"markup": True} | ({} if align is None else {"align": align})
        scrolls = node["scroll_active"].flag(True)
        if not node["fit_content"].flag() and scrolls:
            self._omissions.add("a RichTextLabel's scrolling")
        return self._labelled(draft, fields, wraps=node["autowrap_mode"].integer(3) > 0)

    def _labelled(self, draft: Draft, fields: dict[str, Any], *, wraps: bool) -> list[object]:
        node = draft.node
        node.used.update(("visible_ratio", "visible_characters_behavior"))  # Godot writes the count too
        if fields.get("color", CLEAR)[:3] == WHITE[:3]:
            fields["color"] = (*_NEARLY_WHITE, fields["color"][3])
        settings: dict[str, Any] = {
            "wrap": wraps,
            "align": self._align(node["horizontal_alignment"]),
            "vertical_align": self._align(node["vertical_alignment"]),
            "visible_characters": max(node["visible_characters"].signed(-1), -1),
            "direction": _DIRECTIONS.get(node["text_direction"].integer(0), TextDirection.AUTO),
        }
        if (box := self._styles.box(draft.items["styles/normal"])) is None:
            return [Label(**settings | fields)]
        if "tooltip" not in draft.control:
            draft.control.setdefault("pointer", PointerFilter.IGNORE)
        above = dict(draft.scope.theme.styles).get("label", Style())
        return [Label(**settings | fields), Panel(replace(box, text_color=above.text_color))]

    def _lettering(self, draft: Draft, color_item: str, prefix: str) -> dict[str, Any]:
        """Return those of a label's fields that its theme items decide."""
        items = draft.items
        own = self._themes.own_font(items, draft.scope, prefix)
        fields = {"font": own.get("font"), "size": own.get("font_size", 0)}
        if extra := next(filter(None, map(_HEADERS.get, items.own_types)), 0):
            fields["weight"] = 700
            fields["size"] = items[f"font_sizes/{prefix}font_size"].number(FONT_SIZE + extra)
        above = dict(draft.scope.theme.styles).get("label", Style()).text_color
        if (color := items[color_item]) and color.numbers(4) != above:
            fields["color"] = color.numbers(4)
        fields["outline_size"] = _OUTLINE_REACH * max(items["constants/outline_size"].number(0), 0)
        fields["outline_color"] = items["colors/font_outline_color"].numbers(4, (0, 0, 0, 1))
        offset = [items[f"constants/shadow_offset_{axis}"].number(1) for axis in "xy"]
        if (shadow := items["colors/font_shadow_color"].numbers(4, CLEAR))[3]:
            fields |= {"shadow_color": shadow, "shadow_offset": offset}
        return fields | _spacing(
            items["constants/line_separation" if prefix else "constants/line_spacing"], fields, draft
        )

    def _label_settings(self, props: Node, draft: Draft) -> dict[str, Any]:
        fields = {
            "font": self._styles.font(props["font"]) or self._styles.font(draft.items["fonts/font"]),
            "size": props["font_size"].number(FONT_SIZE),
            "color": props["font_color"].numbers(4, WHITE),
            "outline_size": _OUTLINE_REACH * props["outline_size"].number(0),
            "outline_color": props["outline_color"].numbers(4, WHITE),
        }
        offset = props["shadow_offset"].numbers(2, (1, 1))
        if (shadow := props["shadow_color"].numbers(4, CLEAR))[3]:
            fields |= {"shadow_color": shadow, "shadow_offset": offset}
        return fields | _spacing(props["line_spacing"], fields, draft)

    def _texture_rect(self, draft: Draft) -> list[object]:
        node = draft.node
        if (expand_mode := node["expand_mode"].integer(0)) > 1:
            self._omissions.add("a TextureRect's minimum size that follows its other side")
        fields = node.given("flip_h", "flip_v")
        if image := self._art.image(node["texture"]):
            style = self._styles.pictured(image, node["texture"])
            fields |= {"texture": style.texture, "region": style.region or CLEAR}
        return [TextureRect(stretch=node["stretch_mode"].choice(_STRETCHES, 0), shrink=expand_mode > 0, **fields)]

    def _nine_patch(self, draft: Draft) -> list[object]:
        node = draft.node
        margins = [node[f"patch_margin_{side}"].number(0) for side in SIDES]
        draft.needs(margins[0] + margins[2], margins[1] + margins[3])
        draft.control.setdefault("pointer", PointerFilter.IGNORE)
        style = self._styles.nine_slice(node["texture"], node["region_rect"], margins, tint=WHITE)
        return [Panel(style or NO_BOX, arranges=False)]

    def _pressable(self, draft: Draft) -> dict[str, Any]:
        """Return the fields that buttons and check boxes share."""
        node = draft.node
        fields = {"text": node["text"].string(""), **node.given("disabled", checked="button_pressed")}
        if link := node["button_group"]:
            declared = declaration(link)
            fields["group"] = path_of(declared) or f"{link.path.stem}/{draft.instance}/{declared.header['id'].value}"
        return fields

    def _button(self, draft: Draft) -> list[object]:
        node = draft.node
        is_link = node.type == "LinkButton"
        self._theme(draft, "Button")
        fields = self._pressable(draft) | node.given(toggle="toggle_mode")
        align = self._align(node["alignment"], Align.START if is_link else Align.CENTER)
        is_flat = node["flat"].flag(is_link)
        icon = self._art.texture(node["icon"])
        if icon is None:
            node.used.update(("icon_alignment", "vertical_icon_alignment", "expand_icon"))
        elif is_flat or not fields["text"]:  # else its box would hide a picture under its text
            expands = node["expand_icon"].flag()
            alignment = node["icon_alignment"].integer(0)
            if alignment == Align.CENTER or (expands and not fields["text"]):
                self._center_icon(draft, icon, expands=expands, has_text=bool(fields["text"]))
                icon = None
            elif alignment or expands:
                self._omissions.add("the place and size of an icon beside a Button's text")
        return [Button(icon=icon, align=align, flat=is_flat, **fields)]

    def _center_icon(self, draft: Draft, icon: Texture, *, expands: bool, has_text: bool) -> None:
        """Our buttons have an icon only beside their text and at its own size, so this one becomes a child."""
        box = self._styles.box(draft.items["styles/normal"])
        left, top, right, bottom = box.padding if box else _BUTTON_MARGINS
        if not expands:
            draft.needs(left + icon.size[0] + right, top + icon.size[1] + bottom)
        if has_text:
            clear = Style(fill=CLEAR, border=CLEAR)
            boxless = Theme(styles={f"button:{state}": clear for state in STATES})
            draft.control["theme"] = inherited(draft.control["theme"] or Theme(), boxless)
        picture = TextureRect(icon, stretch=Stretch.CONTAIN if expands else Stretch.CENTER, shrink=True)
        inside = Control(anchors=(0, 0, 1, 1), offsets=(left, top, -right, -bottom))
        draft.children.append(Scene("Icon", [picture, inside, CanvasItem(show_behind_parent=has_text)]))

    def _texture_button(self, draft: Draft) -> list[object]:
        node = draft.node
        names = {"button": "normal", "button:checked": "pressed", "focus": "focused"}
        names |= {f"button:{state}": state for state in ("hover", "pressed", "disabled")}
        styles = {"button": NO_BOX} | self._pictures(draft, names, needs_room=not node["ignore_texture_size"].flag())
        node.used.add("stretch_mode")
        draft.control["theme"] = Theme(font_size=1, styles=styles)  # it has no text to leave room for
        return [Button(**self._pressable(draft), **node.given(toggle="toggle_mode"))]

    def _pictures(self, draft: Draft, names: dict[str, str], *, needs_room: bool) -> dict[str, Style]:
        """Return a style for each of a control's textures. Its minimum size is that of the first."""
        images = {
            key: image for key, name in names.items() if (image := self._art.image(draft.node[f"texture_{name}"]))
        }
        if images and needs_room:
            draft.needs(*next(iter(images.values())).size)
        fields = {"margins": 0, "padding": 0, "tint": WHITE}
        return {key: self._styles.pictured(image, draft.node.place, **fields) for key, image in images.items()}

    def _check_box(self, draft: Draft) -> list[object]:
        draft.node.used.add("toggle_mode")
        self._theme(draft, "CheckBox")
        return [CheckBox(**self._pressable(draft))]

    def _option_list(self, draft: Draft) -> list[object]:
        node = draft.node
        self._theme(draft, "Button")
        count = node["item_count"].integer(0, high=_MOST_ITEMS)
        if [node[f"popup/item_{at}/id"].signed(at) for at in range(count)] != list(range(count)):
            self._omissions.add("the ids of an OptionButton's items")
        items = [node[f"popup/item_{at}/text"].string("") for at in range(count)]
        return [OptionList(items, selected=max(node["selected"].signed(-1), -1), **node.given("disabled"))]

    def _slider(self, draft: Draft) -> list[object]:
        node = draft.node
        draft.control["theme"] = self._themes.own_theme(node.type, draft.items, draft.scope, has_text=False)
        step = max(node["step"].number(1), node["rounded"].flag())
        is_vertical = node.type == "VSlider"
        return [Slider(**_range(node), step=step, vertical=is_vertical, disabled=not node["editable"].flag(True))]

    def _progress_bar(self, draft: Draft) -> list[object]:
        self._theme(draft, "ProgressBar")
        return [self._bar(draft.node, show_percent=draft.node["show_percentage"].flag(True))]

    def _texture_progress_bar(self, draft: Draft) -> list[object]:
        pictures = self._pictures(draft, {"progress": "under", "progress_fill": "progress"}, needs_room=True)
        draft.control["theme"] = Theme(styles=dict.fromkeys(("progress", "progress_fill"), NO_BOX) | pictures)
        return [self._bar(draft.node, color=draft.node["tint_progress"].numbers(4, WHITE))]

    def _bar(self, node: Blueprint, **fields: Any) -> ProgressBar:
        node.used.update(("step", "rounded"))
        if (mode := node["fill_mode"].integer(0)) not in (0, _BOTTOM_TO_TOP):
            self._omissions.add("progress bars that fill otherwise than rightwards or upwards")
        return ProgressBar(**_range(node), vertical=mode in (2, _BOTTOM_TO_TOP), **fields)

    def _text_field(self, draft: Draft) -> list[object]:
        node = draft.node
        node.used.update(("caret_blink", "caret_blink_interval", "context_menu_enabled", "virtual_keyboard_enabled"))
        self._theme(draft, "LineEdit")
        fields = node.given("text", "max_length", "secret", placeholder="placeholder_text")
        return [TextField(align=self._align(node["alignment"]), read_only=not node["editable"].flag(True), **fields)]


def _range(node: Blueprint) -> dict[str, Any]:
    low = node["min_value"].number(0)
    high = max(node["max_value"].number(100), low)
    return {"value": min(max(node["value"].number(0), low), high), "low": low, "high": high}


def _spacing(extra: Node, fields: dict[str, Any], draft: Draft) -> dict[str, Any]:
    """Godot adds pixels between lines, and we multiply their height."""
    if not extra:
        return {}
    theme = draft.scope.theme
    _, height = (fields["font"] or theme.font or Font()).measure("", fields["size"] or theme.font_size or FONT_SIZE)
    return {"line_spacing": max(1 + extra.number() / height, 0.01)}
