"""Cutting a block of cells along the borders of chunks, without copying it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array


class Part(NamedTuple):
    """Chunks of which a block covers the same rows and columns."""

    coords: tuple[Array, Array]  # their x and y, which broadcast
    inside: tuple[slice, slice]  # the rows and columns of each that it covers
    cells: Array  # a view of the block, of shape (chunks down, chunks across, y, x)


class _Span(NamedTuple):
    """A `Part` along one axis."""

    chunks: Array
    inside: slice
    of_block: slice


def parts_of(block: Array, left: int, top: int, edge: int) -> Iterator[Part]:
    """Yield up to nine parts of a block: the corners, the sides and the middle."""
    for down in _spans(top, block.shape[0], edge):
        for across in _spans(left, block.shape[1], edge):
            cells = block[down.of_block, across.of_block]
            cells = cells.reshape(len(down.chunks), len(cells) // len(down.chunks), len(across.chunks), -1)
            yield Part((across.chunks, down.chunks[:, None]), (down.inside, across.inside), cells.swapaxes(1, 2))


def _spans(start: int, length: int, edge: int) -> Iterator[_Span]:
    done = 0
    while done < length:
        chunk, offset = divmod(start + done, edge)
        cells = min(edge - offset, length - done)
        count = (length - done) // edge if cells == edge else 1
        yield _Span(np.arange(chunk, chunk + count), slice(offset, offset + cells), slice(done, done + cells * count))
        done += cells * count
