"""The order of mixed left-to-right and right-to-left text, by Unicode's annex 9. An odd level runs right to left."""

import re
import unicodedata
from itertools import accumulate

_REORDERING = frozenset({"R", "AL", "AN", "RLE", "RLO", "RLI"})
_BLANK = frozenset({"WS", "BN", "LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"})


def levels_of(paragraph: str, right_to_left: bool | None) -> tuple[int, list[int]]:
    """Return the level of a paragraph and of each of its code points. With None, its first letter decides."""
    is_one_way = paragraph.isascii() or _REORDERING.isdisjoint(map(unicodedata.bidirectional, paragraph))
    if not paragraph or (is_one_way and not right_to_left):
        return int(bool(right_to_left)), [0] * len(paragraph)
    import bidi

    base = bidi.get_base_level(paragraph) if right_to_left is None else int(right_to_left)
    # The library gives out its levels only in this report, which has one for each byte of UTF-8.
    report = str(bidi.get_display(paragraph, base_dir="LR"[base], debug=True))
    by_byte = re.findall(r"\d+", report[report.rindex("levels: [") : report.rindex("paragraphs: [")])
    starts = accumulate((len(each.encode()) for each in paragraph[:-1]), initial=0)
    levels = [int(by_byte[start]) for start in starts]
    # Rule L1: a tab, and the blanks before one or before the end, go the paragraph's way.
    is_trailing = True
    for at in reversed(range(len(paragraph))):
        kind = unicodedata.bidirectional(paragraph[at])
        is_trailing = kind in ("S", "B") or (is_trailing and kind in _BLANK)
        if is_trailing:
            levels[at] = base
    return base, levels


def visual_order(levels: list[int]) -> list[int]:
    """Return the numbers of a line's runs from left to right, given their levels. This is rule L2."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        start = 0
        for at in range(len(order) + 1):
            if at == len(order) or levels[order[at]] < level:
                order[start:at] = reversed(order[start:at])
                start = at + 1
    return order
