"""A RichTextLabel's BBCode as our markup."""

import re

from mainframe_ecs.formats.reading import Omissions

_TAG = re.compile(r"\[(/?)(\w+)((?:[= ][^\[\]]*)?)\]|\[")
_HEX = re.compile(r"[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8}")
_PICTURE = re.compile(r"\[img\b[^\]]*\][^\[]*\[/img\]")
_ALIGNING = ("left", "center", "right")  # the label takes one of these that starts its text
_LACKED = frozenset({
    "u", "s", "code", "char", "p", "fill", "indent", "url", "hint", "img", "font", "font_size", "dropcap", "lang", "hr",
    "opentype_features", "bgcolor", "fgcolor", "outline_size", "outline_color", "table", "cell", "ul", "ol", "color",
    "pulse", "wave", "tornado", "shake", "fade", "rainbow", *_ALIGNING,
})  # fmt: skip


def markup_of(bbcode: str, omissions: Omissions) -> tuple[str, int | None]:
    """Return markup, and 0, 1 or 2 if a tag aligns it all. As in Godot, a tag that is unknown shows as text."""
    from PIL import ImageColor

    first = _TAG.match(bbcode)
    align = _ALIGNING.index(first[2]) if first and first[2] in _ALIGNING else None
    opened: list[tuple[str, bool]] = []  # each with whether it is kept

    def converted(tag: re.Match[str]) -> str:
        closes, name, value = tag.groups("")
        if closes and opened and opened[-1][0] == name:
            return tag[0] if opened.pop()[1] else ""
        if not closes and name in ("lb", "rb", "br"):
            return "\n" if name == "br" else f"[{name}]"
        if closes or name not in ("b", "i", *_LACKED):
            return "[lb]" + tag[0][1:]
        kept = f"[{name}]" if name in ("b", "i") else ""
        color = value[1:].strip("\"'# ").replace("_", "").lower()
        if name == "color" and _HEX.fullmatch(color):
            kept = f"[color=#{color}]"
        elif name == "color" and color in ImageColor.colormap:
            kept = f"[color={color}]"
        if not kept and not (tag.start() == 0 and align is not None):
            omissions.add(f"the BBCode tag [{name}]")
        if name not in ("img", "hr", "char"):
            opened.append((name, bool(kept)))
        return kept

    markup = _TAG.sub(converted, _PICTURE.sub("[img]", bbcode))
    return markup + "".join(f"[/{name}]" for name, is_kept in reversed(opened) if is_kept), align
