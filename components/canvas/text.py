"""A piece of text on an entity."""

from operator import itemgetter
from typing import Any, Self

from mainframe_ecs.components.canvas.figures import ALL_CHARACTERS, OPAQUE_WHITE, Align, Figure, Part, Rgba, Words
from mainframe_ecs.components.canvas.font import Font, optional_weight, typeface_of
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import ColorLike, Point
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.table import stamp

_MOST_CHARACTERS = 2**31 - 1
_FIELDS = Words._fields
_LAYOUT_AND_LOOKS = itemgetter(*_FIELDS[_FIELDS.index("width") : -1])
_LOOKS = frozenset(_FIELDS[_FIELDS.index("weight") :])  # the settings that plain text leaves alone


def _width(value: Any, name: str) -> float | None:
    return None if value is None else checks.positive(value, name)


def optional_font(value: Any, name: str) -> Font | None:
    return None if value is None else checks.instance(value, name, Font)


def optional_flag(value: Any, name: str) -> bool | None:
    return None if value is None else checks.flag(value, name)


class TextFigure(Figure):
    """A text's colour is the tint, and its words are white and all visible, so fading or typing changes no glyph."""

    def __init__(self, words: Words, tint: Rgba, visible_characters: int) -> None:
        self.words = words
        self.tint = tint
        self.visible_characters = visible_characters

    def parts(self) -> list[Part]:
        return [self.words] if self.words.text else []

    def show(self, words: Words, tint: Rgba, visible_characters: int) -> None:
        self.tint = tint
        self.visible_characters = visible_characters
        self.version = stamp()
        if words != self.words:
            self.words = words
            self.mark_reshaped()


class Text(Strict, ObjectComponent):
    """It wraps at `width`, and is sharp at any zoom. `size` is the font's, in the entity's own pixels.

    `weight` is 400 for regular and 700 for bold. With `markup`, tags such as `[b]`, `[color=gold]` and `[icon=coin]`
    are obeyed. Only the first `visible_characters` show, each where it lies in the whole text; -1 shows all.
    Each paragraph runs the way of its first letter, unless `right_to_left` says which.
    """

    requires = (CanvasItem,)

    text: Setting[str] = Setting(checks.instance, str)
    font = Setting(optional_font)
    size = Setting(checks.positive, unit="pixels")
    color = Setting(checks.color)
    width = Setting(_width)
    align = Setting(checks.choice, Align)
    vertical_align = Setting(checks.choice, Align)
    line_spacing = Setting(checks.positive)
    weight = Setting(optional_weight)
    outline_size = Setting(checks.number, 0, unit="pixels")
    outline_color = Setting(checks.color)
    shadow_offset = Setting(checks.pair, unit="pixels")
    shadow_color = Setting(checks.color)
    markup = Setting(checks.flag)
    right_to_left = Setting(optional_flag)
    visible_characters = Setting(checks.integer, ALL_CHARACTERS, _MOST_CHARACTERS)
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
        weight: float | None = None,
        outline_size: float = 0,
        outline_color: ColorLike = (0, 0, 0),
        shadow_offset: Point = (0, 0),
        shadow_color: ColorLike = (0, 0, 0, 0.5),
        markup: bool = False,
        right_to_left: bool | None = None,
        visible_characters: int = -1,
    ) -> None:
        # Only what was given is checked. Going through each setting would take six times as long.
        layout = font, size, color, width, align, vertical_align, line_spacing
        looks = weight, outline_size, outline_color, shadow_offset, shadow_color, markup, right_to_left
        state = self.__dict__
        state.update(_DEFAULTS)
        state["text"] = checks.instance(text, "text", str)
        for value, (name, ungiven, checked) in zip((*layout, *looks, visible_characters), _OPTIONS, strict=False):
            if value is not ungiven:
                state[name] = checked(value)
        state["_figure"] = TextFigure(*self._shown())

    @property
    def character_count(self) -> int:
        """What `visible_characters` counts up to. Tags do not count, and a letter with its accents is one."""
        return self._figure.words.character_count()

    def get_rect(self) -> tuple[float, float, float, float]:
        """Return its lines' box in the entity's own space, as `(x, y, width, height)`."""
        words = self._figure.words
        left, top, right, bottom = words.layout().bounds(words)
        return left, top, right - left, bottom - top

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        figure = self._figure
        twin.__dict__.update(self.__dict__, _figure=TextFigure(figure.words, figure.tint, figure.visible_characters))
        return twin

    def __hashed_state__(self) -> dict[str, Any]:
        """Leave out the looks that are at their defaults, as in replays from before there were any."""
        state = schema_of(type(self)).added_by_subclass(self)
        for name, default in _DEFAULTS.items():
            if (value := self.__dict__[name]) != default or name not in _LOOKS:
                state[name] = value
        return state

    def __repr__(self) -> str:
        return f"Text({self.text!r})"

    def _edited(self) -> None:
        self._figure.show(*self._shown())

    def _shown(self) -> tuple[Words, Rgba, int]:
        """Return what its figure holds. Where some parts have colours of their own, only the alpha is in the tint."""
        color = OPAQUE_WHITE
        tint = self.color
        has_colors = self.markup or self.outline_size or self.shadow_offset != (0, 0)
        if has_colors or (self.font is not None and typeface_of(self.font).family.has_color):
            color = *tint[:3], 1.0
            tint = 1.0, 1.0, 1.0, tint[3]
        fields = self.text, 0j, self.font, self.size, color, *_LAYOUT_AND_LOOKS(self.__dict__), ALL_CHARACTERS
        return tuple.__new__(Words, fields), tint, self.visible_characters  # twice as quick as the constructor


# Each option of the constructor, in order, with its default as it is written and its check.
_OPTIONS = [(name, each, vars(Text)[name].checked) for name, each in (Text.__init__.__kwdefaults__ or {}).items()]
_DEFAULTS = {"text": ""} | {name: checked(each) for name, each, checked in _OPTIONS}


def figure_of_text(text: Text) -> TextFigure:
    return text._figure


def has_looks(text: Text) -> bool:
    """Return whether a text has an outline, markup or any such setting."""
    return any(getattr(text, name) != _DEFAULTS[name] for name in _LOOKS)


def words_of(text: Text, at: complex) -> Words:
    """Return a text's settings as one part of a figure."""
    return Words(at=at, **{name: getattr(text, name) for name in _DEFAULTS})
