"""Progress bars. In a fight hundreds change in every frame, so their values are read as arrays, and not into nodes."""

from functools import lru_cache
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.figures import OPAQUE_WHITE, Part, Rgba
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.table import Column
from mainframe_ecs.components.textures.texture import RESIZES
from mainframe_ecs.components.ui.theme import restyled
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.node import Box, Node
from mainframe_ecs.systems.ui.shapes import ControlFigure, styled_box
from mainframe_ecs.systems.ui.skin import Skin

_MOST_LENGTHS = 1024  # that one kind of bar keeps figures for


class Bar(dict[float, ControlFigure]):
    """The figures of all the bars that look alike, by the length that is filled. Each is made when it is asked for."""

    def __init__(self, skin: Skin, size: tuple[float, ...], box: Box, is_vertical: bool, color: Rgba) -> None:
        self._size = size
        self._box = box
        self._is_vertical = is_vertical
        self._back, self._fill = skin.bar_styles(box[3 - is_vertical])
        if color != OPAQUE_WHITE:
            self._fill = restyled(self._fill, fill=metrics.own_or(color, self._fill.fill), tint=color)
        self.room = max(box[2 + is_vertical] - metrics.padding_along(self._back, is_vertical), 0)

    def patches(self, length: float) -> list[Part]:
        filled = filled_part(metrics.padded(self._box, self._back), self._is_vertical, length)
        return [*styled_box(self._box, self._back), *styled_box(filled, self._fill)]

    def __missing__(self, length: float) -> ControlFigure:
        if len(self) == _MOST_LENGTHS:
            self.clear()
        figure = self[length] = ControlFigure(self.patches(length), *self._size)
        figure.is_shared = True
        return figure


def bar_of(node: Node) -> Bar:
    bar = node.widget
    return _bar(RESIZES.count, node.skin, tuple(node.size), node.inner_box(), bar.vertical, tuple(bar.color))


@lru_cache(256)
def _bar(resizes: int, skin: Skin, size: tuple[float, ...], box: Box, is_vertical: bool, color: Rgba) -> Bar:
    return Bar(skin, size, box, is_vertical, color)


def shares_in(column: Column) -> Array:
    """Return how full each bar of a table is, from 0 to 1."""
    low = column.read("low")
    span = column.read("high") - low
    filled = np.clip(column.read("value") - low, 0, span)
    shares: Array = np.divide(filled, span, out=np.zeros(len(span)), where=span > 0)
    return shares


def filled_length(share: Any, room: Any) -> Any:
    """Take one bar or many. They fill by whole pixels, but only an empty bar looks empty."""
    return np.where(share < 1, np.minimum(np.maximum(np.rint(share * room), share > 0), room), room).tolist()


def filled_part(box: Box, is_vertical: bool, length: float) -> Box:
    """Return the start of a box: its left, or its bottom."""
    x, y, width, height = box
    return (x, y + height - length, width, length) if is_vertical else (x, y, length, height)
