"""A piece of text on an entity."""

from typing import Any, Self

from mainframe_ecs.components.canvas.figures import OPAQUE_WHITE, Align, Figure, Part, Rgba, Words
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import ColorLike
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.table import stamp


def _width(value: Any, name: str) -> float | None:
    return None if value is None else checks.positive(value, name)


def _font(value: Any, name: str) -> Font | None:
    return None if value is None else checks.instance(value, name, Font)


class TextFigure(Figure):
    """A text's words are white, and its colour is the tint, so that fading needs no new layout."""

    def __init__(self, words: Words, tint: Rgba) -> None:
        self.words = words
        self.tint = tint

    def parts(self) -> list[Part]:
        return [self.words] if self.words.text else []

    def show(self, words: Words, tint: Rgba) -> None:
        self.tint = tint
        self.version = stamp()
        if words != self.words:
            self.words = words
            self.mark_reshaped()


class Text(Strict, ObjectComponent):
    """It wraps at `width`, and is sharp at any zoom. `size` is the font's, in the entity's own pixels."""

    requires = (CanvasItem,)

    text: Setting[str] = Setting(checks.instance, str)
    font = Setting(_font)
    size = Setting(checks.positive, unit="pixels")
    color = Setting(checks.color)
    width = Setting(_width)
    align = Setting(checks.choice, Align)
    vertical_align = Setting(checks.choice, Align)
    line_spacing = Setting(checks.positive)
    _figure: TextFigure

    def __init__(
        self,
        text: str = "",
        *,
        font: Font | None = None,
        size: float = 16,
        color: ColorLike = (1, 1, 1),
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
        self.__dict__["_figure"] = TextFigure(words_of(self, 0j, OPAQUE_WHITE), self.color)

    def get_rect(self) -> tuple[float, float, float, float]:
        """Return its lines' box in the entity's own space, as `(x, y, width, height)`."""
        left, top, right, bottom = self._figure.words.bounds()
        return left, top, right - left, bottom - top

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _figure=TextFigure(self._figure.words, self._figure.tint))
        return twin

    def __repr__(self) -> str:
        return f"Text({self.text!r})"

    def _edited(self) -> None:
        self._figure.show(words_of(self, 0j, OPAQUE_WHITE), self.color)


def figure_of_text(text: Text) -> TextFigure:
    return text._figure


def words_of(text: Text, at: complex, color: Rgba) -> Words:
    """Return a text's settings as one part of a figure."""
    return Words(
        text.text, at, text.font, text.size, color, text.width, text.align, text.vertical_align, text.line_spacing
    )
