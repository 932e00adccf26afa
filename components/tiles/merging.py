"""Merging cells into rectangles."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array


def merge_cells(x: Array, y: Array, kinds: Array) -> tuple[Array, Array]:
    """Return rectangles `(x, y, width, height)` that cover each cell once, and the one kind of cell in each.

    Runs are stacked where they match. Along rows or along columns: whichever gives fewer is kept.
    """
    rects, rect_kinds = _stacked_runs(x, y, kinds)
    turned, turned_kinds = _stacked_runs(y, x, kinds)
    if len(turned) < len(rects):
        rects = turned[:, [1, 0, 3, 2]]
        rect_kinds = turned_kinds
    order = np.lexsort((rects[:, 0], rects[:, 1]))
    return rects[order], rect_kinds[order]


def _stacked_runs(x: Array, y: Array, kinds: Array) -> tuple[Array, Array]:
    first, widths = _runs(x, y, kinds)
    x = x[first]
    y = y[first]
    kinds = kinds[first]
    first, heights = _runs(y, x, widths, kinds)
    return np.column_stack([x[first], y[first], widths[first], heights]), kinds[first]


def _runs(along: Array, *same: Array) -> tuple[Array, Array]:
    """Return the first item and the length of each run in which `along` counts up and the rest stay the same."""
    order = np.lexsort((along, *same))
    starts = np.ones(len(order), bool)
    starts[1:] = np.diff(along[order]) != 1
    for values in same:
        starts[1:] |= values[order[1:]] != values[order[:-1]]
    at = starts.nonzero()[0]
    return order[at], np.diff(at, append=len(order))
