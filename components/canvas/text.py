"""A piece of text on an entity."""

from typing import Any

from mainframe_ecs.components.canvas.figures import OPAQUE_WHITE, Align, Figure, Part, Rgba, Words
from mainframe_ecs.components.canvas.font import Font, default_font
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.table import stamp


def _width(value: Any, name: str) -> float | None:
    return None if value is None else checks.positive(value, name)


def _font(value: Any, name: str) -> Font | None:
    return None if value is None else checks.instance(value, name, Font)


class _Tint(Setting[Rgba]):
    """A colour whose change needs no new layout."""

    def __set__(self, owner: Any, value: Any) -> None:
        members = owner.__dict__
        color = checks.color(value, self._name)
        if color != members.get(self._name):
            members[self._name] = color
            members["_version"] = stamp()


class Text(Figure, Strict, ObjectComponent):
    """It wraps at `width`, and is sharp at any zoom. `size` is the font's, in the entity's own pixels."""

    requires = (CanvasItem,)

    text: Setting[str] = Setting(checks.instance, str)
    font = Setting(_font)
    size = Setting(checks.positive)
    color = _Tint(checks.color)
    width = Setting(_width)
    align = Setting(checks.choice, Align)
    vertical_align = Setting(checks.choice, Align)
    line_spacing = Setting(checks.positive)

    def __init__(
        self,
        text: str = "",
        *,
        font: Font | None = None,
        size: float = 16,
        color: Any = (1, 1, 1),
        width: float | None = None,
        align: Align = Align.START,
        vertical_align: Align = Align.START,
        line_spacing: float = 1,
    ) -> None:
        # These are the settings' own checks. Going through the settings would take four times as long.
        self.__dict__.update(
            text=checks.instance(text, "text", str),
            font=_font(font, "font"),
            size=checks.positive(size, "size"),
            color=checks.color(color, "color"),
            width=_width(width, "width"),
            align=checks.choice(align, "align", Align),
            vertical_align=checks.choice(vertical_align, "vertical_align", Align),
            line_spacing=checks.positive(line_spacing, "line_spacing"),
        )

    def get_rect(self) -> tuple[float, float, float, float]:
        """Its lines' box in the entity's own space, as `(x, y, width, height)`."""
        left, top, right, bottom = self._words(0j).bounds()
        return left, top, right - left, bottom - top

    def _words(self, at: complex, color: Rgba | None = None) -> Words:
        layout = self.width, self.align, self.vertical_align, self.line_spacing
        return Words(self.text, at, self.font or default_font(), self.size, color or self.color, *layout)

    def _parts(self) -> list[Part]:
        return [self._words(0j, OPAQUE_WHITE)] if self.text else []

    def _tint(self) -> Rgba:
        return self.color

    def __repr__(self) -> str:
        return f"Text({self.text!r})"
