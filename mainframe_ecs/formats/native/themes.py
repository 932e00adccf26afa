"""Themes and styles in a file. What they inherit is left out."""

from dataclasses import fields
from typing import Any

from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.ui.theme import Style, Theme
from mainframe_ecs.formats.native.node_types import LINKED_FORMAT
from mainframe_ecs.formats.native.props import Props, changed, present
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter

_STYLE = {each.name: None for each in fields(Style) if each.name != "texture"}
_THEME = {each.name: None for each in fields(Theme) if each.name not in ("font", "styles")}


def write_style(style: Style, out: ValueWriter) -> dict[str, Any]:
    out.require_format(LINKED_FORMAT)
    return changed(style, _STYLE) | present(Texture=out.value(style.texture))


def read_style(props: Props, file: ValueReader) -> Style:
    texture = file.resource(props["Texture"], Texture) if props["Texture"] else None
    return Style(texture=texture, **props.settings(_STYLE))


def write_theme(theme: Theme, out: ValueWriter) -> dict[str, Any]:
    out.require_format(LINKED_FORMAT)
    styles = {key: out.value(style) for key, style in dict(theme.styles).items()}
    return changed(theme, _THEME) | present(Font=out.value(theme.font), Styles=styles)


def read_theme(props: Props, file: ValueReader) -> Theme:
    font = file.resource(props["Font"], Font) if props["Font"] else None
    styles = {key: file.resource(each, Style) for key, each in props["Styles"].entries().items()}
    return Theme(font=font, styles=styles, **props.settings(_THEME))
