"""Laying text out in lines. All measures are in ems, so one layout serves for every size and zoom."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from mainframe_ecs.components.text import markup
from mainframe_ecs.components.text.faces import FontFile
from mainframe_ecs.components.text.family import Family
from mainframe_ecs.components.text.glyphs import Icon
from mainframe_ecs.components.text.segments import character_edges, paragraphs, well_formed
from mainframe_ecs.components.text.shaping import LATIN, Paragraph, Run, shape
from mainframe_ecs.components.text.wrapping import ROUNDING, Ruler
from mainframe_ecs.components.textures.texture import Cutout

_CACHED_CODE_POINTS = 60_000  # about 10 MB of layouts
_OVERHEAD = 8  # what a layout takes besides its glyphs, counted in code points


class Line(NamedTuple):
    """`runs` go from left to right. A newline, and the spaces where it wraps, come after `end`."""

    runs: list[Run]
    width: float
    start: int
    end: int
    is_right_to_left: bool  # of its paragraph


class Layout:
    """`text` is what shows, with no tags. `styles` has one for each of its code points, or none if it had no tags."""

    def __init__(self, file: FontFile, text: str, styles: list[markup.Style], lines: list[Line], width: float) -> None:
        self.ascent = file.ascent
        self.line_height = file.height
        self.text = text
        self.styles = styles
        self.lines = lines
        self.width = width
        self.has_right_to_left = False  # whether any paragraph runs that way
        self.widest_piece: float | None = None  # once it has been asked for

    @cached_property
    def edges(self) -> list[int]:
        """Where each character starts, and then where the text ends."""
        return character_edges(self.text)

    def character_numbers(self) -> list[int] | None:
        """Return the number of each code point's character, or None if each is a character of its own."""
        if self.text.isascii() and "\r" not in self.text:
            return None
        return [number for number, (start, end) in enumerate(pairwise(self.edges)) for _ in range(start, end)]


class Typeface:
    """A family and the layouts that were lately made in it. Every line has the height of its main file."""

    def __init__(self, family: Family) -> None:
        self.family = family
        self._layouts: dict[object, Layout] = {}
        self._room = _CACHED_CODE_POINTS

    @classmethod
    def of_file(cls, data: bytes, name: str) -> Self:
        file = FontFile(data, name)
        return cls(Family([(file, file)], {}))

    @classmethod
    def combined(cls, main: Self, bold: Self | None, fallbacks: list[Self], icons: dict[str, Cutout]) -> Self:
        """A fallback brings its own bold, fallbacks and icons."""
        files = [(main.family.main, (bold or main).family.main)]
        files += [pair for each in fallbacks for pair in each.family.files]
        inherited = {name: icon for each in reversed(fallbacks) for name, icon in each.family.icons.items()}
        return cls(Family(list(dict.fromkeys(files)), inherited | {name: Icon(each) for name, each in icons.items()}))

    def layout(
        self, text: str, width: float | None, weight: float | None, has_markup: bool, right_to_left: bool | None
    ) -> Layout:
        key = text, width, weight, has_markup, right_to_left
        layout = self._layouts.get(key)
        if layout is not None:
            return layout
        if width is None:
            shown, styles = markup.parse(text, self.family.icons) if has_markup and "[" in text else (text, [])
            layout = self._lay_out(shown, styles, None, self._weight(weight), right_to_left)
        else:
            layout = self.layout(text, None, weight, has_markup, right_to_left)
            if layout.width > width + ROUNDING:
                layout = self._lay_out(layout.text, layout.styles, width, self._weight(weight), right_to_left)
        if self._room < 0:
            self._layouts = {}
            self._room = _CACHED_CODE_POINTS
        self._room -= len(text) + _OVERHEAD
        self._layouts[key] = layout
        return layout

    def widest_piece(self, text: str, weight: float | None, has_markup: bool, right_to_left: bool | None) -> float:
        """Return the least width that a text wraps to with no word broken."""
        layout = self.layout(text, None, weight, has_markup, right_to_left)
        if layout.widest_piece is None:
            whole = self._paragraphs(layout.text, layout.styles, self._weight(weight), right_to_left)
            layout.widest_piece = max(Ruler(each, []).widest_piece() for each in whole)
        return layout.widest_piece

    def _weight(self, weight: float | None) -> int:
        return self.family.main.weight if weight is None else round(weight)

    def _lay_out(
        self, text: str, styles: list[markup.Style], width: float | None, weight: int, right_to_left: bool | None
    ) -> Layout:
        file = self.family.first_file(weight)
        # Most labels are one run, which is found here at a fifth of the cost. See the damage numbers in bench.
        is_one_run = text.isascii() and text.isprintable() and file.has_ascii and not (styles or right_to_left)
        if is_one_run and text and width is None:
            run = shape(file.face(weight, False), text, 0, len(text), LATIN, 0)
            return Layout(self.family.main, text, styles, [Line([run], run.width, 0, len(text), False)], run.width)
        lines = []
        for paragraph in self._paragraphs(text, styles, weight, right_to_left):
            whole = paragraph.runs(0, len(paragraph.text))
            fits = width is None or _width_of(whole) <= width + ROUNDING
            pieces = [(0, len(paragraph.text), whole)] if fits else Ruler(paragraph, whole).lines(width or 0)
            offset = paragraph.offset
            for start, end, runs in pieces:
                lines.append(Line(runs, _width_of(runs), offset + start, offset + end, paragraph.is_right_to_left))
        layout = Layout(self.family.main, text, styles, lines, max(line.width for line in lines))
        layout.has_right_to_left = any(line.is_right_to_left for line in lines)
        return layout

    def _paragraphs(
        self, text: str, styles: list[markup.Style], weight: int, right_to_left: bool | None
    ) -> Iterator[Paragraph]:
        for start, end in paragraphs(text):
            yield Paragraph(self.family, well_formed(text[start:end]), start, styles[start:end], weight, right_to_left)


def _width_of(runs: list[Run]) -> float:
    return sum(run.width for run in runs)
