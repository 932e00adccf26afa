"""How controls look. Whatever a theme or a style leaves as None is inherited."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import ColorLike, RectLike
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.textures.texture import Texture, checked_region, require_drawable

PARTS = (
    *("label", "panel", "popup", "shade", "tooltip", "focus", "button", "item", "check_box", "field", "selection"),
    *("slider", "slider_fill", "slider_handle", "progress", "progress_fill", "tab", "tab_page"),
    *("scroll_bar", "scroll_handle"),
)
STATES = ("checked", "focus", "hover", "pressed", "disabled")  # a later one wins
_LONGEST = 1e4  # pixels


def _length(value: Any, name: str) -> float:
    return checks.number(value, name, 0, _LONGEST)


def _sides(value: Any, name: str) -> tuple[float, ...]:
    numbers = checks.numbers(value, name)
    if numbers.shape not in ((), (2,), (4,)):
        raise ValueError(f"{name} is {checks.show(value)}; give one number, a pair, or (left, top, right, bottom)")
    return tuple([_length(each, name) for each in np.resize(numbers, 4).tolist()])


def _check(record: Any, check: Callable[..., Any], names: str, *limits: Any) -> None:
    """Replace each of some fields of a frozen dataclass, unless it is None, with its checked value."""
    for name in names.split():
        if (value := getattr(record, name)) is not None:
            object.__setattr__(record, name, check(value, f"{type(record).__name__}.{name}", *limits))


@dataclass(frozen=True, kw_only=True)
class Style:
    """One box, and the colour of the text on it. `padding` and `margins` are one number, a pair or four.

    A flat one has a `fill`, a `border` and round corners. One with a `texture`, or a `region` of it, is cut into nine
    slices at `margins`, and is multiplied by `tint`.
    """

    fill: ColorLike | None = None
    border: ColorLike | None = None
    border_width: float | None = None
    radius: float | None = None
    texture: Texture | None = None
    region: RectLike | None = None
    margins: Any = None
    tint: ColorLike | None = None
    padding: Any = None
    text_color: ColorLike | None = None

    def __post_init__(self) -> None:
        _check(self, checks.color, "fill border tint text_color")
        _check(self, _length, "border_width radius")
        _check(self, _sides, "margins padding")
        _check(self, checks.rect, "region")
        _check(self, checks.instance, "texture", Texture)
        if self.texture is not None:
            _, _, width, height = checked_region(require_drawable(self.texture), self.region, "Style.region")
            left, top, right, bottom = self.margins or (0, 0, 0, 0)
            if left + right > width or top + bottom > height:
                raise ValueError(f"Style.margins is {self.margins}; give margins that fit in {width:g} by {height:g}")


@dataclass(frozen=True, kw_only=True)
class Theme(Resource):
    """Fonts, colours and styles for a control and its descendants. It never changes: assign another.

    The default styles are made from the colours, and their lengths follow `font_size`. `styles` overrides them by part
    or by part and state, as in `{"button": Style(...), "button:hover": Style(...)}`.
    """

    font: Font | None = None
    font_size: float | None = None
    text: ColorLike | None = None
    accent: ColorLike | None = None
    surface: ColorLike | None = None
    background: ColorLike | None = None
    radius: float | None = None
    styles: Mapping[str, Style] | tuple[tuple[str, Style], ...] = ()

    def __post_init__(self) -> None:
        _check(self, checks.instance, "font", Font)
        _check(self, checks.number, "font_size", 1, _LONGEST)
        _check(self, checks.color, "text accent surface background")
        _check(self, _length, "radius")
        if not isinstance(self.styles, Mapping | tuple):
            raise TypeError(f"Theme.styles is {checks.show(self.styles)}; give a dict such as {{'button': Style()}}")
        styles = dict(self.styles)
        for key, style in styles.items():
            _check_key(checks.instance(key, "a key of Theme.styles", str))
            checks.instance(style, f"Theme.styles[{key!r}]", Style)
        object.__setattr__(self, "styles", tuple(sorted(styles.items())))  # so that a theme can be hashed


def _check_key(key: str) -> None:
    part, has_state, state = key.partition(":")
    if part not in PARTS:
        raise KeyError(f"Theme.styles has {key!r}, but no part is named {part!r}; {checks.nearest(part, PARTS)}")
    if has_state and state not in STATES:
        raise KeyError(f"Theme.styles has {key!r}, but no state is named {state!r}; {checks.nearest(state, STATES)}")


def overlaid(under: Style, over: Style | None) -> Style:
    """Return a style that has all that `over` gives, and the rest from `under`. A `fill` makes it flat."""
    if over is None:
        return under
    dropped: dict[str, Any] = {}
    if over.texture not in (None, under.texture):
        dropped = {"region": None, "margins": (0, 0, 0, 0)}  # they were the other texture's
    elif over.fill is not None:
        dropped = {"texture": None}
    return restyled(under, **(dropped | _given(over)))


def restyled(style: Style, **changes: Any) -> Style:
    """Return a copy with some values that are checked already."""
    twin = object.__new__(Style)
    vars(twin).update(vars(style), **changes)
    return twin


def inherited(under: Theme, over: Theme) -> Theme:
    """Return a theme that has all that `over` gives, and the rest from `under`."""
    styles = dict(under.styles)
    for key, style in dict(over.styles).items():
        styles[key] = overlaid(styles[key], style) if key in styles else style
    changes = _given(over)
    changes["styles"] = styles
    return replace(under, **changes)


def _given(record: Style | Theme) -> dict[str, Any]:
    return {each.name: value for each in fields(record) if (value := getattr(record, each.name)) is not None}
