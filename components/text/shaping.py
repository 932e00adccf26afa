"""Choosing and placing glyphs, through HarfBuzz. A paragraph is cut into runs of one face, script and direction."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import uharfbuzz as hb

from mainframe_ecs.components.text.directions import levels_of, visual_order
from mainframe_ecs.components.text.faces import EM, MISSING, Face
from mainframe_ecs.components.text.family import Family
from mainframe_ecs.components.text.glyphs import BOX_ADVANCE, Icon
from mainframe_ecs.components.text.markup import PLAIN, Style
from mainframe_ecs.components.text.segments import character_edges

LATIN = "Latn"

_SOFT_HYPHEN = "\xad"
_TAB_STOP = 4  # characters
# Their letters stand apart, so each can start on a whole pixel. In other scripts that would part letters that join.
_UNJOINED = frozenset({LATIN, "Grek", "Cyrl", "Hebr", "Hani", "Hira", "Kana", "Hang"})

# A glyph's number in its face, the index of its first code point, its advance, and its offset right and up.
# The last three are in ems.
Placed = tuple[int, int, float, float, float]


class Run(NamedTuple):
    """`glyphs` go from left to right, `start` and `end` are indices of the whole text, and `width` is in ems."""

    face: Face | Icon
    glyphs: list[Placed]
    is_joined: bool
    width: float
    start: int
    end: int
    level: int  # odd if it runs from right to left


class _Item(NamedTuple):
    """A part of a paragraph that is shaped as one."""

    start: int
    face: Face | Icon
    script: str
    level: int


def shape(face: Face, text: str, start: int, end: int, script: str, level: int, offset: int = 0) -> Run:
    """Shape a part of a paragraph, whose letters may join those around it. The paragraph starts at `offset`."""
    buffer = hb.Buffer()
    buffer.add_str(text, start, end - start)
    buffer.direction = "rtl" if level % 2 else "ltr"
    buffer.script = script
    hb.shape(face.font, buffer)
    glyphs = []
    width = 0.0
    for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        number = info.codepoint
        advance = place.x_advance / EM if number != MISSING else BOX_ADVANCE
        glyphs.append((number, info.cluster + offset, advance, place.x_offset / EM, place.y_offset / EM))
        width += advance
    return Run(face, glyphs, script not in _UNJOINED, width, start + offset, end + offset, level)


class Paragraph:
    """Text with no newline, which starts at `offset` in the whole. Its methods take indices of its own."""

    def __init__(
        self, family: Family, text: str, offset: int, styles: list[Style], weight: int, right_to_left: bool | None
    ) -> None:
        self.text = text
        self.offset = offset
        self.edges = character_edges(text)
        base, levels = levels_of(text, right_to_left)
        self.is_right_to_left = bool(base)
        self._spaced = text.replace("\t", " ")
        self._tabs = _tab_widths(text, offset)
        self._items: list[_Item] = []
        # Spaces, digits and punctuation belong to the script before them, or else to the first.
        script = next(filter(None, map(_script_of, text)), LATIN)
        for start, end in pairwise(self.edges):
            style = styles[start] if styles else PLAIN
            script = _script_of(text[start]) or script
            face: Face | Icon
            if style.icon is None:
                face = family.face_for(self._spaced[start:end], style.weight or weight, style.is_slanted)
            else:
                face = family.icons[style.icon]
            if not self._items or style.icon is not None or self._items[-1][1:] != (face, script, levels[start]):
                self._items.append(_Item(start, face, script, levels[start]))
        self._starts = [item.start for item in self._items] + [len(text)]

    def runs(self, start: int, end: int) -> list[Run]:
        """Shape one line, and return its runs from left to right."""
        if start == end:
            return []
        text = self._spaced
        if end < len(text) and text[end - 1] == _SOFT_HYPHEN:
            text = f"{text[: end - 1]}-{text[end:]}"
        numbers = range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))
        runs = [self._run(text, n, max(self._starts[n], start), min(self._starts[n + 1], end)) for n in numbers]
        return [runs[at] for at in visual_order([self._items[number].level for number in numbers])]

    def _run(self, text: str, number: int, start: int, end: int) -> Run:
        _, face, script, level = self._items[number]
        if isinstance(face, Icon):
            glyph = 0, start + self.offset, face.width, 0, 0
            return Run(face, [glyph], False, face.width, start + self.offset, end + self.offset, level)
        run = shape(face, text, start, end, script, level, self.offset)
        if not self._tabs:
            return run
        glyphs = [(glyph, at, advance * self._tabs.get(at, 1), x, y) for glyph, at, advance, x, y in run.glyphs]
        return run._replace(glyphs=glyphs, width=sum(glyph[2] for glyph in glyphs))


@lru_cache(8192)
def _script_of(code_point: str) -> str | None:
    """Return None for what all scripts share."""
    buffer = hb.Buffer()
    buffer.add_str(code_point)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script


def _tab_widths(paragraph: str, offset: int) -> dict[int, int]:
    """Return how many spaces each tab stands for, by its index in the whole text."""
    widths = {}
    for before in paragraph.split("\t")[:-1]:
        offset += len(before)
        widths[offset] = _TAB_STOP - len(before) % _TAB_STOP
        offset += 1
    return widths
