"""Godot's themes. They have items for each class of control, and ours have a style for each part.

A `Theme` becomes one of ours as far as it can. Whatever else applies to a control, by its class, its variation or its
overrides, is looked up as Godot does it, and goes on that control.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from mainframe_ecs.components.ui.theme import Style, Theme, inherited, overlaid
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.styles import Styles
from mainframe_ecs.formats.godot.syntax import Section

FONT_SIZE = 16
_BASES = {
    **dict.fromkeys(("CheckBox", "CheckButton", "OptionButton", "MenuButton"), "Button"),
    **dict.fromkeys(("HBoxContainer", "VBoxContainer"), "BoxContainer"),
    **dict.fromkeys(("HSlider", "VSlider"), "Slider"),
    **dict.fromkeys(("HSeparator", "VSeparator"), "Separator"),
    "ConfirmationDialog": "AcceptDialog",
}


def _text_colors(part: str) -> dict[str, str]:
    states = ("hover", "pressed", "focus", "disabled")
    colors = {f"{part}:{state}": f"colors/font_{state}_color" for state in states}
    return {part: "colors/font_color", f"{part}:checked": "colors/font_pressed_color"} | colors


# For each class, our styles and the items that they come from. Of two classes with one style, a theme takes the later.
_SLIDER = [{"slider": "styles/slider", "slider_fill": "styles/grabber_area"}]
_PARTS: dict[str, list[dict[str, str]]] = {
    "Label": [{"label": "colors/font_color"}],
    "Panel": [{"panel": "styles/panel"}],
    "PanelContainer": [{"panel": "styles/panel"}],
    "LineEdit": [
        {"field": "styles/normal", "field:disabled": "styles/read_only", "focus": "styles/focus"},
        {"field": "colors/font_color", "field:disabled": "colors/font_uneditable_color"},
    ],
    "CheckBox": [_text_colors("check_box")],
    "Button": [
        {f"button:{state}": f"styles/{state}" for state in ("hover", "pressed", "disabled")},
        {"button": "styles/normal", "button:checked": "styles/pressed", "focus": "styles/focus"},
        _text_colors("button"),
    ],
    "VSlider": _SLIDER,
    "HSlider": _SLIDER,
    "ProgressBar": [
        {"progress": "styles/background", "progress_fill": "styles/fill"},
        {"progress": "colors/font_color"},
    ],
    "TabContainer": [
        {"tab_page": "styles/panel", "tab": "styles/tab_unselected"},
        {"tab:checked": "styles/tab_selected", "tab:hover": "styles/tab_hovered"},
        {"tab": "colors/font_unselected_color", "tab:checked": "colors/font_selected_color"},
        {"tab:hover": "colors/font_hovered_color"},
    ],
    "VScrollBar": [
        {"scroll_bar": "styles/scroll", "scroll_handle": "styles/grabber"},
        {"scroll_handle:hover": "styles/grabber_highlight", "scroll_handle:pressed": "styles/grabber_pressed"},
    ],
    "PopupMenu": [
        {"popup": "styles/panel", "item:hover": "styles/hover"},
        {"item": "colors/font_color", "item:hover": "colors/font_hover_color"},
    ],
    "TooltipPanel": [{"tooltip": "styles/panel"}],
    "TooltipLabel": [{"tooltip": "colors/font_color"}],
}
# Godot's own paddings, so that rectangles come out as there. Its font's lines are four pixels higher than ours.
_PADDINGS = {"button": (4, 6), "field": (4, 6), "panel": 0, "tab_page": 0}


class Scope(NamedTuple):
    """The themes that a control inherits."""

    files: tuple[Section, ...]  # Godot's, the nearest first
    theme: Theme  # what ours add up to


class Items:
    """The theme items of one class, or of one control. `asked` holds those that have been looked up."""

    def __init__(self, files: tuple[Section, ...], kind: str, node: Blueprint | None = None) -> None:
        self._files = files
        self._node = node
        self.own_types = [*self._variations(node["theme_type_variation"].string("") if node else "", kind), kind]
        self._types = [*self.own_types, *filter(None, [_BASES.get(kind)])]
        self.asked: set[str] = set()

    def __getitem__(self, item: str) -> Node:
        """Look up an item such as "colors/font_color"."""
        self.asked.add(item)
        if self._node and (override := self._node[f"theme_override_{item}"]):
            return override
        default = {"fonts": "default_font", "font_sizes": "default_font_size"}.get(item.partition("/")[0], "")
        for file in self._files:
            for key in (*(f"{kind}/{item}" for kind in self._types), default):
                if (found := file.props[key]) and not (item.startswith("font_sizes") and found.number() <= 0):
                    return found
        return (self._node.place if self._node else self._files[0].props).holding(None)

    def _variations(self, name: str, kind: str) -> list[str]:
        found: list[str] = []
        while name and name != kind and name not in found:
            found.append(name)
            bases = (file.props[f"{name}/base_type"].string("") for file in self._files)
            name = next(filter(None, bases), "")
        return found


class Themes:
    def __init__(self, project: Project, styles: Styles) -> None:
        self._project = project
        self._styles = styles
        self._themes: dict[Section, Theme] = {}
        self._carried: dict[Section, set[str]] = {}  # the keys of each that our theme has
        self._outermost: Scope | None = None

    def outermost(self) -> Scope:
        """Return what a control with no other above it has: Godot's sizes, and the project's theme and font."""
        if self._outermost is None:
            scale = min(max(self._project.settings.get("theme/default_theme_scale", 1), 0.5), 8)
            paddings = {part: Style(padding=padding) for part, padding in _PADDINGS.items()}
            font = self._styles.font(self._project.linked_setting("theme/custom_font"))
            scope = Scope((), Theme(font=font, font_size=FONT_SIZE * scale, styles=paddings))
            self._outermost = self.within(scope, self._project.linked_setting("theme/custom"))[0]
        return self._outermost

    def within(self, outer: Scope, link: Node) -> tuple[Scope, Theme | None]:
        """Return the scope of a control that may have a theme, and that theme as ours."""
        if (section := self._project.optional_resource(link)) is None:
            return outer, None
        theme = self.theme(section)
        return Scope((section, *outer.files), inherited(outer.theme, theme)), theme

    def theme(self, section: Section) -> Theme:
        if section not in self._themes:
            styles: dict[str, Style] = {}
            carried = self._carried[section] = {"default_font", "default_font_size"}
            for kind in _PARTS:
                items = Items((section,), kind)
                for key, style in self.styles_of(kind, items).items():
                    styles[key] = overlaid(styles.get(key, Style()), style)
                carried.update(f"{name}/{item}" for name in (kind, _BASES.get(kind)) for item in items.asked)
            size = section.props["default_font_size"].number(0)
            font = self._styles.font(section.props["default_font"])
            with section.props.blamed():
                self._themes[section] = Theme(font=font, font_size=size if size > 0 else None, styles=styles)
        return self._themes[section]

    def styles_of(self, kind: str, items: Items) -> dict[str, Style]:
        """Return our styles for the parts of a class, as far as the items give them."""
        found: dict[str, Style] = {}
        for table in _PARTS.get(kind, ()):
            for key, item in table.items():
                if item.startswith("styles/") and (box := self._styles.box(items[item])):
                    found[key] = box
                elif item.startswith("colors/") and (color := items[item]):
                    with color.blamed():
                        found[key] = replace(found.get(key, Style()), text_color=color.numbers(4))
        return found

    def own_theme(self, kind: str, items: Items, scope: Scope, *, has_text: bool = True) -> Theme | None:
        """Return what a control needs besides what it inherits, to look as its items say."""
        above = dict(scope.theme.styles)
        styles = {
            key: style
            for key, style in self.styles_of(kind, items).items()
            if overlaid(above.get(key, Style()), style) != above.get(key)
        }
        fields = self.own_font(items, scope) if has_text else {}
        return Theme(styles=styles, **fields) if styles or fields else None

    def own_font(self, items: Items, scope: Scope, prefix: str = "") -> dict[str, Any]:
        """Return a control's `font` and `font_size`, where they differ from those that it inherits."""
        font = self._styles.font(items[f"fonts/{prefix}font"])
        size = items[f"font_sizes/{prefix}font_size"].number(0)
        found = {"font": font, "font_size": size if size > 0 else None}
        return {name: each for name, each in found.items() if each not in (None, getattr(scope.theme, name))}

    def report_unused(self, items: Items, scope: Scope) -> None:
        """Warn of the items that are meant for a control's class, and that it could not use."""
        for file in scope.files:
            keys = (key for key in file.props.mapping() if key.partition("/")[0] in items.own_types)
            self._report(file, (key for key in keys if key.partition("/")[2] not in {"base_type", *items.asked}))

    def standalone(self, section: Section) -> Theme:
        """Return the theme of a file that is loaded by itself, and warn of all that it lacks."""
        theme = self.theme(section)
        keys = section.props.mapping().keys() - self._carried[section]
        self._report(section, (key for key in sorted(keys) if not key.startswith(("resource_", "metadata/"))))
        return theme

    def _report(self, file: Section, keys: Iterable[str]) -> None:
        for key in keys:
            if file.props[key]:
                self._project.reading.omissions[f"{key!r} of Theme"] = 1
