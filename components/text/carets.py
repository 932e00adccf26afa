"""Carets and selections in laid-out text. Indices are those of the string, and places are in the figure's space."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

from mainframe_ecs.components.canvas.figures import Words
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.text.layout import Layout, Line, Run
from mainframe_ecs.components.text.segments import character_edges, word_edges


class _Cell(NamedTuple):
    """One character's part of a line."""

    start: int
    end: int
    left: float
    right: float
    level: int


def characters(text: str) -> list[str]:
    """Cut a text into what a reader takes for single characters."""
    return [text[start:end] for start, end in pairwise(character_edges(text))]


def previous_character(text: str, index: int) -> int:
    return _before(character_edges(text), index)


def next_character(text: str, index: int) -> int:
    return _after(character_edges(text), index)


def previous_word(text: str, index: int) -> int:
    """Return the last start of a word before an index, or else 0."""
    return _before([0, *(start for start, _ in _words(text))], index)


def next_word(text: str, index: int) -> int:
    """Return the first end of a word after an index, or else the text's."""
    return _after([*(end for _, end in _words(text)), len(text)], index)


def word_around(text: str, index: int) -> tuple[int, int]:
    """Return the start and end of the word, the gap or the mark that an index is in."""
    edges = word_edges(text)
    end = _after(edges, index)
    return _before(edges, end), end


def caret_box(words: Words, index: int) -> Bounds:
    """Return where the caret stands before an index. The box has no width, and is as high as a line."""
    layout = words.layout()
    number = _line_at(layout, index)
    stops = _stops(words, layout, number)
    x = stops[_stop_at(stops, index)]
    top, bottom = words.line_span(layout, number)
    return Bounds(x, top, x, bottom)


def index_at(words: Words, point: complex) -> int:
    """Return the index whose caret is nearest a point."""
    layout = words.layout()
    number = min(range(len(layout.lines)), key=lambda each: abs(sum(words.line_span(layout, each)) / 2 - point.imag))
    stops = _stops(words, layout, number)
    return min(stops, key=lambda index: abs(stops[index] - point.real))


def step_sideways(words: Words, index: int, step: int) -> int:
    """Return the index one character to the left (-1) or the right (1), which may be on the next line or the last."""
    layout = words.layout()
    number = _line_at(layout, index)
    stops = _stops(words, layout, number)
    in_order = list(stops)
    place = in_order.index(_stop_at(stops, index)) + step
    if 0 <= place < len(in_order):
        return in_order[place]
    goes_on = (step > 0) != layout.lines[number].is_right_to_left
    if goes_on and number + 1 < len(layout.lines):
        return layout.lines[number + 1].start
    if not goes_on and number:
        return max(_stops(words, layout, number - 1))
    return in_order[place - step]


def selection_boxes(words: Words, start: int, end: int) -> list[Bounds]:
    """Return boxes that cover the characters between two indices. Where directions mix, a line may need several."""
    layout = words.layout()
    start, end = sorted((start, end))
    boxes: list[Bounds] = []
    for number in range(_line_at(layout, start), _line_at(layout, end) + 1):
        top, bottom = words.line_span(layout, number)
        last_right = math.nan
        for cell in _cells(words, layout, layout.lines[number]):
            if start <= cell.start < end:
                left = boxes.pop().left if cell.left == last_right else cell.left
                boxes.append(Bounds(left, top, cell.right, bottom))
                last_right = cell.right
    return boxes


def _words(text: str) -> list[tuple[int, int]]:
    return [(start, end) for start, end in pairwise(word_edges(text)) if any(map(str.isalnum, text[start:end]))]


def _before(edges: list[int], index: int) -> int:
    return edges[max(bisect_left(edges, index) - 1, 0)]


def _after(edges: list[int], index: int) -> int:
    return edges[min(bisect_right(edges, index), len(edges) - 1)]


def _line_at(layout: Layout, index: int) -> int:
    return max(bisect_right(layout.lines, index, key=lambda line: line.start) - 1, 0)


def _stop_at(stops: dict[int, float], index: int) -> int:
    return max((each for each in stops if each <= index), default=min(stops))


def _stops(words: Words, layout: Layout, number: int) -> dict[int, float]:
    """Return the x of each index where a line's caret may stand, from left to right.

    Where two directions meet, the characters before and after an index lie apart. The caret stands by the one that is
    less deeply embedded, and the ends of the line count as the paragraph's.
    """
    line = layout.lines[number]
    cells = _cells(words, layout, line)
    xs = [layout.line_left(words, line), *(cell.right for cell in cells)]
    base = int(line.is_right_to_left)
    # By index, the level and the place in `xs` of the character that ends there, and of the one that starts there.
    ending = {line.start: (base, len(cells) * base)}
    starting = {line.end: (base, len(cells) * (1 - base))}
    for place, cell in enumerate(cells):
        ending[cell.end] = cell.level, place + 1 - cell.level % 2
        starting[cell.start] = cell.level, place + cell.level % 2
    places = {index: min(ending[index], starting[index], key=lambda side: side[0])[1] for index in ending}
    if number + 1 < len(layout.lines) and layout.lines[number + 1].start == line.end > line.start:
        del places[line.end]  # it is the next line's start
    return {index: xs[places[index]] for index in sorted(places, key=places.__getitem__)}


def _cells(words: Words, layout: Layout, line: Line) -> list[_Cell]:
    """Return a line's characters from left to right."""
    cells = []
    left = layout.line_left(words, line)
    for run in line.runs:
        edges = [run.start, *layout.edges[bisect_right(layout.edges, run.start) : bisect_left(layout.edges, run.end)]]
        spans = list(zip(edges, [*edges[1:], run.end], _widths(run, edges), strict=True))
        for start, end, width in reversed(spans) if run.level % 2 else spans:
            cells.append(_Cell(start, end, left, left + width * words.size, run.level))
            left += width * words.size
    return cells


def _widths(run: Run, starts: list[int]) -> list[float]:
    """Return the width in ems of each of a run's characters. Those of a ligature share it evenly."""
    advances = run.advances()
    widths = [0.0] * len(starts)
    for index, end in pairwise([*sorted(advances), run.end]):
        sharing = range(bisect_right(starts, index) - 1, bisect_left(starts, end))
        for number in sharing:
            widths[number] += advances[index] / len(sharing)
    return widths
