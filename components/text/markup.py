"""Tags in square brackets, which give spans of a text a colour, a weight or a slant, and put icons in it."""

import re
import warnings
from collections.abc import Collection
from typing import NamedTuple

from mainframe_ecs.components.schema import checks

BOLD = 700
ICON = "\ufffc"  # stands in the text for an icon

_TAG = re.compile(r"\[([^\[\]]*)\]|\[")
_BRACKETS = {"lb": "[", "rb": "]"}
_PAIRED = ("b", "i", "color", "weight")


class Style(NamedTuple):
    """None leaves a setting as the whole text has it."""

    color: tuple[float, float, float, float] | None = None
    weight: int | None = None
    is_slanted: bool = False
    icon: str | None = None


PLAIN = Style()


class _Piece(NamedTuple):
    shown: str = ""
    opens: Style | None = None  # what it changes, until a later piece `closes` it
    closes: bool = False
    icon: str | None = None


def parse(source: str, icons: Collection[str]) -> tuple[str, tuple[Style, ...]]:
    """Return the text that shows, and a style for each of its code points. A broken tag shows as it is written."""
    pieces, faults = _pieces(source, icons)
    if faults:
        message = f"the markup {checks.show(source)} shows partly as text, since {'; and '.join(faults[:3])}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    nested = [PLAIN]
    styles: list[Style] = []
    for piece in pieces:
        outer = nested[-1]
        if piece.opens is not None:
            color, weight, is_slanted, _ = piece.opens
            nested.append(Style(color or outer.color, weight or outer.weight, is_slanted or outer.is_slanted))
        elif piece.closes:
            nested.pop()
        styles += [outer if piece.icon is None else outer._replace(icon=piece.icon)] * len(piece.shown)
    return "".join(piece.shown for piece in pieces), tuple(styles)


def _pieces(source: str, icons: Collection[str]) -> tuple[list[_Piece], list[str]]:
    """Cut markup into text and tags that pair up. Also return what is wrong with it."""
    pieces: list[_Piece] = []
    faults = []
    unclosed: list[tuple[str, str, int]] = []  # the name of a tag, all of it, and its place among the pieces
    done = 0
    for tag in _TAG.finditer(source):
        pieces.append(_Piece(source[done : tag.start()]))
        done = tag.end()
        name, _, value = (tag[1] or "").partition("=")
        try:
            piece = _read_tag(name, value, icons, unclosed[-1][0] if unclosed else None)
        except ValueError as error:
            piece = _Piece(tag[0])
            faults.append(f"{tag[0]} {error}")
        if piece.opens is not None:
            unclosed.append((name, tag[0], len(pieces)))
        elif piece.closes:
            unclosed.pop()
        pieces.append(piece)
    for name, written, place in unclosed:
        pieces[place] = _Piece(written)
        faults.append(f"{written} is never closed: add [/{name}]")
    return [*pieces, _Piece(source[done:])], faults


def _read_tag(name: str, value: str, icons: Collection[str], innermost: str | None) -> _Piece:
    if name in _BRACKETS and not value:
        return _Piece(_BRACKETS[name])
    if name in ("b", "i") and not value:
        return _Piece(opens=Style(weight=BOLD) if name == "b" else Style(is_slanted=True))
    if name == "color":
        return _Piece(opens=Style(color=_color(value)))
    if name == "weight":
        if not (re.fullmatch("[0-9]{1,4}", value) and 1 <= int(value) <= 1000):
            raise ValueError("has no weight: give a whole number from 1 to 1000")
        return _Piece(opens=Style(weight=int(value)))
    if name == "icon":
        if value not in icons:
            cure = checks.nearest(value, icons) if icons else "give some in Font(icons=...)"
            raise ValueError(f"is none of the font's icons: {cure}")
        return _Piece(ICON, icon=value)
    if name.startswith("/") and name[1:] in _PAIRED and not value:
        if name[1:] != innermost:
            raise ValueError(f"comes before [/{innermost}]: close that first" if innermost else "closes nothing")
        return _Piece(closes=True)
    raise ValueError("is no tag: write [lb] for a bracket")


def _color(value: str) -> tuple[float, float, float, float]:
    from PIL import ImageColor

    try:
        red, green, blue, alpha = (*ImageColor.getrgb(value), 255)[:4]
    except ValueError:
        raise ValueError("has no colour: give a name such as gold, or #rrggbb") from None
    return red / 255, green / 255, blue / 255, alpha / 255
