"""Choosing where a paragraph's lines end. Widths are in ems, and indices are the paragraph's own."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from mainframe_ecs.components.text.layout import Run
from mainframe_ecs.components.text.paragraph import Paragraph
from mainframe_ecs.components.text.segments import line_breaks

_SPACES = " \t\u3000"  # these vanish where a line breaks
_LEEWAY = 0.25  # a little more than seems to fit is tried, since a word may be narrower at the end of a line
ROUNDING = 1e-9  # so that a text fits in the width that it measures


class Ruler:
    """Measures any part of a paragraph, from its `runs` as one line."""

    def __init__(self, paragraph: Paragraph, runs: list[Run]) -> None:
        self._paragraph = paragraph
        self._text = paragraph.text
        advances = [0.0] * len(self._text)
        for run in runs:
            for index, advance in run.advances().items():
                advances[index - paragraph.offset] = advance
        self._pens = list(accumulate(advances, initial=0.0))
        self._breaks = sorted(set(line_breaks(self._text)) & set(paragraph.edges))

    def widest_piece(self) -> float:
        return max((self._shaped_width(start, end) for start, end in pairwise([0, *self._breaks])), default=0)

    def lines(self, width: float) -> Iterator[tuple[int, int, list[Run]]]:
        """Yield each line's start, end and runs. It breaks within a word only if that is too long alone."""
        start = 0
        while start < len(self._text):
            for stop in self._stops(start, width + ROUNDING):
                end = self._trimmed(start, stop)
                # Kerning, ligatures and hyphens depend on where it ends, so only shaping tells whether it fits.
                runs = self._paragraph.runs(start, end)
                if sum(run.width for run in runs) <= width + ROUNDING:
                    break
            if end < stop == len(self._text):  # spaces at the very end stay, so that a caret can follow them
                end = stop
                runs = self._paragraph.runs(start, end)
            yield start, end, runs
            start = stop

    def _stops(self, start: int, width: float) -> Iterator[int]:
        """Yield where the next line might start, the best first. The last leaves this line one character."""
        reach = bisect_right(self._pens, self._pens[start] + width + _LEEWAY) - 1
        reach = self._past_spaces(reach)
        breaks = self._breaks
        for at in reversed(range(bisect_right(breaks, start), bisect_right(breaks, reach))):
            if self._trimmed(start, breaks[at]) > start or breaks[at] == len(self._text):
                yield breaks[at]
        edges = self._paragraph.edges
        first = bisect_right(edges, start)
        for at in reversed(range(first, max(bisect_right(edges, reach), first + 1))):
            yield self._past_spaces(edges[at])

    def _shaped_width(self, start: int, stop: int) -> float:
        return sum(run.width for run in self._paragraph.runs(start, self._trimmed(start, stop)))

    def _trimmed(self, start: int, end: int) -> int:
        while end > start and self._text[end - 1] in _SPACES:
            end -= 1
        return end

    def _past_spaces(self, at: int) -> int:
        edges = self._paragraph.edges
        while at < len(self._text) and self._text[at] in _SPACES and edges[bisect_right(edges, at)] == at + 1:
            at += 1
        return at
