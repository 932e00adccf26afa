"""Kernels for 2D masks, which are boolean arrays indexed `[y, x]`: floods, islands and the nearest set element."""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport uint8_t
from libc.string cimport memchr, memset


# Part of a row, from `left` up to but not including `right`.
cdef struct Span:
    Py_ssize_t y
    Py_ssize_t left
    Py_ssize_t right


cdef struct Spans:
    Span* items
    Py_ssize_t count
    Py_ssize_t capacity


def flood(mask, Py_ssize_t x, Py_ssize_t y, int neighbours):
    """Return a mask of the set elements that join one.

    Each has 4 or 8 `neighbours`, or 6 as axial hexagons do: the four sides, the top right and the bottom left.
    """
    remaining = np.not_equal(mask, False, order="C")
    cdef uint8_t[:, ::1] pending = remaining.view(np.uint8)
    cdef Spans spans = Spans(NULL, 0, 0)
    try:
        if 0 <= x < pending.shape[1] and 0 <= y < pending.shape[0]:
            take_island(pending, x, y, neighbours, &spans)
    finally:
        PyMem_Free(spans.items)
    return np.logical_xor(mask, remaining, out=remaining)


def island_boxes(mask):
    """Return `(x, y, width, height)` around each group of set elements that join by sides or corners."""
    cdef uint8_t[:, ::1] pending = np.not_equal(mask, False, order="C").view(np.uint8)
    cdef Spans spans = Spans(NULL, 0, 0)
    cdef Py_ssize_t x, y, i, left, right, bottom
    boxes = []
    try:
        for y in range(pending.shape[0]):
            for x in range(pending.shape[1]):
                if not pending[y, x]:
                    continue
                take_island(pending, x, y, 8, &spans)
                left = right = x
                bottom = y
                for i in range(spans.count):
                    left = min(left, spans.items[i].left)
                    right = max(right, spans.items[i].right)
                    bottom = max(bottom, spans.items[i].y)
                boxes.append((left, y, right - left, bottom + 1 - y))
    finally:
        PyMem_Free(spans.items)
    return boxes


cdef int take_island(uint8_t[:, ::1] pending, Py_ssize_t x, Py_ssize_t y, int neighbours, Spans* spans) except -1:
    """Clear the set elements that join one, a span at a time, and leave those spans in `spans`."""
    cdef uint8_t* rows = &pending[0, 0]
    cdef Py_ssize_t width = pending.shape[1]
    cdef bint top_left = neighbours == 8  # and with it the opposite corner
    cdef bint top_right = neighbours > 4
    cdef Py_ssize_t done = 0
    cdef Span span
    spans.count = 0
    take_spans(rows, width, Span(y, x, x + 1), spans)
    while done < spans.count:
        span = spans.items[done]
        done += 1
        if done % 4096 == 0:
            PyErr_CheckSignals()
        if span.y > 0:
            take_spans(rows, width, Span(span.y - 1, span.left - top_left, span.right + top_right), spans)
        if span.y + 1 < pending.shape[0]:
            take_spans(rows, width, Span(span.y + 1, span.left - top_right, span.right + top_left), spans)
    return 0


cdef inline int take_spans(uint8_t* rows, Py_ssize_t width, Span within, Spans* spans) except -1:
    """Clear each whole run of set elements that reaches into part of a row, and add it to `spans`."""
    cdef uint8_t* row = rows + within.y * width
    cdef Py_ssize_t stop = min(within.right, width)
    cdef Py_ssize_t left = find(row, max(within.left, 0), stop, 1)
    cdef Py_ssize_t right
    while left < stop:
        right = find(row, left + 1, width, 0)
        while left and row[left - 1]:
            left -= 1
        memset(row + left, 0, right - left)
        append(spans, Span(within.y, left, right))
        left = find(row, right + 1, stop, 1)
    return 0


cdef inline Py_ssize_t find(const uint8_t* row, Py_ssize_t start, Py_ssize_t stop, uint8_t value) noexcept:
    cdef const uint8_t* found = <const uint8_t*>memchr(row + start, value, stop - start) if start < stop else NULL
    return stop if found == NULL else found - row


cdef inline int append(Spans* spans, Span span) except -1:
    cdef Span* items
    if spans.count == spans.capacity:
        items = <Span*>PyMem_Realloc(spans.items, (2 * spans.capacity + 64) * sizeof(Span))
        if items == NULL:
            raise MemoryError("there is no memory left for the flood; keep it within a smaller rectangle")
        spans.items = items
        spans.capacity = 2 * spans.capacity + 64
    spans.items[spans.count] = span
    spans.count += 1
    return 0
