"""A paragraph, cut into the parts that are shaped as one: those of one face, script and direction."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import uharfbuzz as hb

from mainframe_ecs.components.text.directions import levels_of, visual_order
from mainframe_ecs.components.text.faces import Face
from mainframe_ecs.components.text.family import Family
from mainframe_ecs.components.text.glyphs import Icon
from mainframe_ecs.components.text.layout import LATIN, Run, icon_run, shape
from mainframe_ecs.components.text.markup import PLAIN, Style
from mainframe_ecs.components.text.segments import character_edges

_SOFT_HYPHEN = "\xad"
_TAB_STOP = 4  # characters


class _Item(NamedTuple):
    start: int
    face: Face | Icon
    script: str
    level: int


class Paragraph:
    """Text with no newline, which starts at `offset` in the whole. Its methods take indices of its own."""

    def __init__(
        self, family: Family, text: str, offset: int, styles: tuple[Style, ...], weight: int, right_to_left: bool | None
    ) -> None:
        self.text = text
        self.offset = offset
        self.edges = character_edges(text)
        base, levels = levels_of(text, right_to_left)
        self.is_right_to_left = bool(base)
        self._spaced = text.replace("\t", " ")
        self._tabs = _tab_widths(text, offset)
        is_latin = text.isascii() and text.isprintable() and not (styles or base)
        face = family.latin_face(weight) if is_latin else None
        self._items = self._itemize(family, styles, weight, levels) if face is None else [_Item(0, face, LATIN, 0)]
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

    def _itemize(self, family: Family, styles: tuple[Style, ...], weight: int, levels: list[int]) -> list[_Item]:
        items: list[_Item] = []
        # Spaces, digits and punctuation belong to the script before them, or else to the first.
        script = next(filter(None, map(_script_of, self.text)), LATIN)
        for start, end in pairwise(self.edges):
            style = styles[start] if styles else PLAIN
            script = _script_of(self.text[start]) or script
            face: Face | Icon
            if style.icon is None:
                face = family.face_for(self._spaced[start:end], style.weight or weight, style.is_slanted)
            else:
                face = family.icons[style.icon]
            if not items or style.icon is not None or items[-1][1:] != (face, script, levels[start]):
                items.append(_Item(start, face, script, levels[start]))
        return items

    def _run(self, text: str, number: int, start: int, end: int) -> Run:
        _, face, script, level = self._items[number]
        if isinstance(face, Icon):
            return icon_run(face, start + self.offset, end + self.offset, level)
        return shape(face, text, start, end, script, level, self.offset, self._tabs)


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
