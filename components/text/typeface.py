"""Laying text out in lines. All measures are in ems, so one layout serves for every size and zoom."""

from collections.abc import Iterator
from typing import Self

from mainframe_ecs.components.text import markup
from mainframe_ecs.components.text.faces import FontFile
from mainframe_ecs.components.text.family import Family
from mainframe_ecs.components.text.glyphs import Icon
from mainframe_ecs.components.text.layout import Layout, Layouts, Line
from mainframe_ecs.components.text.paragraph import Paragraph
from mainframe_ecs.components.text.segments import paragraphs, well_formed
from mainframe_ecs.components.text.wrapping import ROUNDING, Ruler
from mainframe_ecs.components.textures.texture import Cutout


class Typeface(Layouts):
    """What lays text out for one `Font`."""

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

    def lay_out(
        self, text: str, width: float | None, weight: float | None, has_markup: bool, right_to_left: bool | None
    ) -> Layout:
        if width is not None:
            whole = self.layout(text, None, weight, has_markup, right_to_left)
            if whole.width <= width + ROUNDING:
                return whole
            return self._lines(whole.text, whole.styles, width, weight, right_to_left)
        if has_markup and "[" in text:
            return self._lines(*markup.parse(text, self.family.icons), None, weight, right_to_left)
        if has_markup:
            return self.layout(text, None, weight, False, right_to_left)
        return self._lines(text, (), None, weight, right_to_left)

    def widest_piece(self, text: str, weight: float | None, has_markup: bool, right_to_left: bool | None) -> float:
        """Return the least width that a text wraps to with no word broken."""
        layout = self.layout(text, None, weight, has_markup, right_to_left)
        if layout.widest_piece is None:
            whole = self._paragraphs(layout.text, layout.styles, weight, right_to_left)
            layout.widest_piece = max(Ruler(each, []).widest_piece() for each in whole)
        return layout.widest_piece

    def _lines(
        self,
        text: str,
        styles: tuple[markup.Style, ...],
        width: float | None,
        weight: float | None,
        right_to_left: bool | None,
    ) -> Layout:
        lines = []
        for paragraph in self._paragraphs(text, styles, weight, right_to_left):
            whole = paragraph.runs(0, len(paragraph.text))
            fits = width is None or sum(run.width for run in whole) <= width + ROUNDING
            pieces = [(0, len(paragraph.text), whole)] if fits else Ruler(paragraph, whole).lines(width or 0)
            offset = paragraph.offset
            for start, end, runs in pieces:
                lines.append(Line(runs, offset + start, offset + end, paragraph.is_right_to_left))
        return Layout(self.family.main, text, styles, lines)

    def _paragraphs(
        self, text: str, styles: tuple[markup.Style, ...], weight: float | None, right_to_left: bool | None
    ) -> Iterator[Paragraph]:
        weight = self.family.whole_weight(weight)
        for start, end in paragraphs(text):
            yield Paragraph(self.family, well_formed(text[start:end]), start, styles[start:end], weight, right_to_left)
