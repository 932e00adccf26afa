"""A text field's line as it shows: scrolled to its caret, and as dots if it is secret."""

from bisect import bisect_right
from itertools import accumulate

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.text import carets
from mainframe_ecs.systems.ui.metrics import clamped, padded
from mainframe_ecs.systems.ui.node import Node

_DOT = "\N{BULLET}"
_ON_ONE_LINE = dict.fromkeys([*range(0x20), 0x85, 0x2028, 0x2029], " ")


class FieldView:
    """`caret` and `mark`, the selection's other end, are indices into the text, whatever a game has written."""

    def __init__(self, node: Node) -> None:
        field = node.widget
        self.text: str = field.text
        self.caret = min(field.caret, len(self.text))
        self.mark = int(clamped(self.caret + field.selection, 0, len(self.text)))
        self.box = padded(node.inner_box(), node.skin.style("field"))
        self._edges = [0, *accumulate(map(len, carets.characters(self.text)))] if field.secret else None
        shown = on_one_line(self.text) if self._edges is None else _DOT * (len(self._edges) - 1)
        words = node.skin.words(shown)._replace(align=field.align, vertical_align=Align.CENTER)

        x, y, room, height = self.box
        room = max(room - node.skin.length(1), 0)  # the caret needs a place after the last letter
        width = max(words.extent()[0], room)
        caret_x = carets.caret_box(words.placed_in(0, 0, width, height), self.shown(self.caret)).left
        self.scroll = round(clamped(clamped(field.scroll, caret_x - room, caret_x), 0, width - room))
        self.words = words.placed_in(x - self.scroll, y, width, height)

    def shown(self, index: int) -> int:
        """Return the index in `words` for one in the text."""
        return index if self._edges is None else bisect_right(self._edges, index) - 1

    def index_at(self, point: complex) -> int:
        return self._in_text(carets.index_at(self.words, point))

    def beside_caret(self, step: int) -> int:
        """Return the index one character to the left (-1) or the right (1) on the screen."""
        return self._in_text(carets.step_sideways(self.words, self.shown(self.caret), step))

    def _in_text(self, shown: int) -> int:
        return shown if self._edges is None else self._edges[shown]


def on_one_line(text: str) -> str:
    """Return a text of the same length, with a space for each line break or other control character."""
    return text.translate(_ON_ONE_LINE)
