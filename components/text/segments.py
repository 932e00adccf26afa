"""Where a string divides into characters, words and pieces of a line, by Unicode's annexes 29 and 14.

A character is what a reader takes for one, such as a letter with its accents: a grapheme cluster.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

import unicode_segmentation_rs as segmentation

_LINE_END = re.compile("\r\n|[\n\v\f\r\x85\u2028\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Replace each lone surrogate, which Python allows in a string and the libraries do not."""
    return _SURROGATE.sub("\ufffd", text)


def paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each paragraph, less its newline."""
    start = 0
    for newline in _LINE_END.finditer(text):
        yield start, newline.start()
        start = newline.end()
    yield start, len(text)


def character_edges(text: str) -> list[int]:
    """Return where each character starts, and then where the text ends."""
    if text.isascii() and "\r" not in text:
        return list(range(len(text) + 1))
    return _edges(segmentation.graphemes(well_formed(text), True))


def word_edges(text: str) -> list[int]:
    """Return where each word, gap and mark of punctuation starts, and then where the text ends."""
    return _edges(segmentation.split_word_bounds(well_formed(text)))


def line_breaks(paragraph: str) -> list[int]:
    """Return where a line may end. The last is the end of the paragraph."""
    return _edges(segmentation.line_break_units(paragraph))[1:]


def _edges(pieces: list[str]) -> list[int]:
    return list(accumulate(map(len, pieces), initial=0))
