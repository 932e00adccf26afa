"""A skin is a theme with nothing left to inherit. Its default styles are made from its colours and font size."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from mainframe_ecs.components.canvas.figures import Rgba, Words
from mainframe_ecs.components.ui.theme import STATES, Style, Theme, inherited, overlaid, restyled

CLEAR = (0.0, 0.0, 0.0, 0.0)
_BLACK = (0.0, 0.0, 0.0, 1.0)
_WHITE = (1.0, 1.0, 1.0, 1.0)
_FULL_SIZE = 16  # the font size that the lengths below are for
_DEFAULT = Theme(
    font_size=_FULL_SIZE,
    text=(0.93, 0.94, 0.97),
    accent=(0.29, 0.56, 0.96),
    surface=(0.22, 0.25, 0.33),
    background=(0.11, 0.125, 0.17),
)
_PLAIN = Style(fill=CLEAR, border=CLEAR, border_width=0, radius=0, padding=0, margins=0, tint=_WHITE)
_THINNEST_ROUND_BAR = 8  # pixels
_TINTS = {"hover": 1.15, "pressed": 0.8}  # of a nine-slice that has no style for the state


def default_theme(base_height: int) -> Theme:
    """Return the theme under all others. A game whose content scale has few lines gets smaller controls."""
    return _SMALL if 0 < base_height <= 270 else _MEDIUM if 0 < base_height <= 400 else _DEFAULT


_SMALL = replace(_DEFAULT, font_size=9)
_MEDIUM = replace(_DEFAULT, font_size=12)


def mixed(color: Any, other: Any, share: float) -> Rgba:
    red, green, blue, alpha = (own + (others - own) * share for own, others in zip(color, other, strict=True))
    return red, green, blue, alpha


def faded(color: Any, share: float) -> Rgba:
    return color[0], color[1], color[2], color[3] * share


class Skin:
    """The styles that it gives are typed Any, since none of their fields is None but the texture and its region."""

    def __init__(self, theme: Any) -> None:
        self.theme = theme
        self.font_size: float = theme.font_size
        self._own: dict[str, Style] = dict(theme.styles)
        self._defaults = self._default_styles()
        self._styles: dict[tuple[Any, ...], Style] = {}
        self.line_height = round(self.words("").extent()[1])

    def under(self, theme: Theme | None) -> "Skin":
        """Return the skin of a control that has a theme of its own, and inherits this one."""
        return self if theme is None else skin_of(inherited(self.theme, theme))

    def length(self, pixels: float) -> int:
        """Scale a length from the full font size to this one, in whole pixels."""
        return max(round(pixels * self.font_size / _FULL_SIZE), 1)

    def words(self, text: str, color: Rgba = _WHITE) -> Words:
        return Words(text, font=self.theme.font, size=self.font_size, color=color)

    def style(self, part: str, states: tuple[str, ...] = (), own: Style | None = None) -> Any:
        """Return a part's style in some states. `own` is a control's, which wins over the theme's."""
        if own is not None:
            return overlaid(self.style(part, states), own)
        if (part, states) not in self._styles:
            style = overlaid(self._defaults[part], self._own.get(part))
            for state in STATES:
                if state in states:
                    style = overlaid(self._in_state(style, part, state), self._own.get(f"{part}:{state}"))
            self._styles[part, states] = style
        return self._styles[part, states]

    def bar_styles(self, thickness: float) -> tuple[Any, Any]:
        """Return a progress bar's back and fill. A thin one has square corners, unless the theme gives it others."""
        back, fill = self.style("progress"), self.style("progress_fill")
        is_themed = self.theme.radius is not None or "progress" in self._own or "progress_fill" in self._own
        if is_themed or thickness >= _THINNEST_ROUND_BAR:
            return back, fill
        return restyled(back, radius=0), restyled(fill, radius=0)

    def _default_styles(self) -> dict[str, Style]:
        theme = self.theme
        length = self.length
        line = length(1)
        radius = length(5) - (self.font_size < 12) if theme.radius is None else theme.radius
        round_ends = 1000 if radius else 0
        edge = mixed(theme.surface, theme.text, 0.12)
        well = mixed(theme.background, _BLACK if sum(theme.text[:3]) > 1.5 else _WHITE, 0.4)
        outlined = {"border": edge, "border_width": line, "radius": radius}
        panel = outlined | {"fill": theme.background, "border": theme.surface}
        padding = length(12), length(6)
        parts: dict[str, dict[str, Any]] = {
            "label": {},
            "panel": panel | {"radius": round(1.5 * radius), "padding": length(12)},
            "popup": outlined | {"fill": theme.background, "padding": length(4)},
            "shade": {"fill": faded(_BLACK, 0.55)},
            "tooltip": outlined | {"fill": well, "padding": (length(8), length(4))},
            "focus": {"border": mixed(theme.accent, theme.text, 0.45), "border_width": length(2), "radius": radius},
            "button": outlined | {"fill": theme.surface, "padding": padding},
            "item": {"radius": radius, "padding": (length(8), length(4))},
            "check_box": outlined | {"fill": well, "radius": min(radius, length(4)), "padding": length(5)},
            "field": outlined | {"fill": well, "padding": (length(8), length(6))},
            "selection": {"fill": faded(theme.accent, 0.55)},
            "slider": {"fill": edge, "radius": round_ends, "padding": length(3)},
            "slider_fill": {"fill": theme.accent, "radius": round_ends},
            "slider_handle": {"fill": theme.text, "radius": round_ends, "padding": length(8)},
            "progress": outlined | {"fill": well, "border": theme.surface, "padding": line},
            "progress_fill": {"fill": theme.accent, "radius": max(radius - line, 0)},
            "tab": panel | {"padding": padding, "text_color": faded(theme.text, 0.65)},
            "tab_page": panel | {"padding": length(10)},
            "scroll_bar": {"fill": faded(theme.surface, 0.45), "radius": round_ends, "padding": length(3)},
            "scroll_handle": {"fill": mixed(theme.surface, theme.text, 0.3), "radius": round_ends},
        }
        plain = replace(_PLAIN, text_color=theme.text)
        return {part: replace(plain, **values) for part, values in parts.items()}

    def _in_state(self, style: Any, part: str, state: str) -> Style:
        """Work a state's style out from the usual one, so that a theme needs to give only that."""
        theme = self.theme
        changes: dict[str, Any] = {}
        if state == "checked" and part == "tab":
            changes = {
                "fill": theme.surface,
                "border": mixed(theme.surface, theme.text, 0.12),
                "text_color": theme.text,
            }
        elif state == "checked":
            fill = theme.accent if part == "check_box" else mixed(theme.accent, theme.background, 0.3)
            changes = {"fill": fill, "border": theme.accent}
        elif state == "disabled" and part == "slider_handle" and style.texture is None:
            changes = {"fill": mixed(style.fill, theme.background, 0.6)}  # the groove must not show through it
        elif state == "disabled":
            changes = {name: faded(getattr(style, name), 0.4) for name in ("fill", "border", "text_color", "tint")}
        elif state in _TINTS and part == "field":
            changes = {"border": mixed(style.border, theme.text, 0.2)}
        elif state in _TINTS:
            fill = style.fill if style.fill[3] else theme.surface
            changes = {
                "fill": mixed(fill, _WHITE, 0.1) if state == "hover" else mixed(fill, _BLACK, 0.3),
                "border": mixed(style.border, _WHITE, 0.12),
                "tint": (*[channel * _TINTS[state] for channel in style.tint[:3]], style.tint[3]),
            }
        return restyled(style, **changes)


skin_of = lru_cache(64)(Skin)
