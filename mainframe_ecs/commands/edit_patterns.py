"""Edits to time on a layer. Each round changes cells, and the next one puts them back."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.components.math.arrays import Array

PATTERNS = ("cell", "scatter", "block", "all")
MOST_CELLS = 1 << 24

Edit = tuple[int, Callable[[], None]]  # how many cells it changes, and the write


def fits(width: int, height: int, pattern: str, count: int) -> bool:
    """Return whether a pattern can run on a layer. A sparse layer may span more cells than a block can hold."""
    across, down = _block_size(width, height, pattern, count)
    return pattern in ("cell", "scatter") or across * down <= MOST_CELLS


def _block_size(width: int, height: int, pattern: str, count: int) -> tuple[int, int]:
    side = max(width, height) if pattern == "all" else round(count**0.5)
    return min(side, width), min(side, height)


def edits(layer: mf.TileMapLayer, pattern: str, count: int) -> Iterator[Edit]:
    """Yield the rounds of a pattern of edits, which fall on and around used cells at seeded places.

    `count` is the size of a scatter or a block, in cells.
    """
    rng = np.random.default_rng(0)
    used = layer.get_used_cells()
    left, top, width, height = layer.get_used_rect()
    palette = np.unique(layer.get_cells(used).view(np.uint64))
    if len(palette) == 1 or len(used) < width * height:
        palette = np.union1d(palette, np.asarray(mf.EMPTY).view(np.uint64))

    def changed(cells: Array) -> Array:
        return np.asarray(palette.take(palette.searchsorted(cells.view(np.uint64)) + 1, mode="wrap").view(mf.CELL))

    across, down = _block_size(width, height, pattern, count)
    while True:
        if pattern in ("cell", "scatter"):
            places = rng.choice(used, 1 if pattern == "cell" else min(count, len(used)), replace=False)
            write = partial(layer.set_cells, places)
            before = layer.get_cells(places)
        else:
            x, y = np.minimum(rng.choice(used), (left + width - across, top + height - down)).tolist()
            write = partial(layer.set_block, (x, y))
            before = layer.get_block((x, y, across, down))
        for cells in (changed(before), before):
            if pattern == "cell":
                yield 1, partial(layer.set_cell, tuple(places[0].tolist()), mf.Cell(*cells.item(0)))
            else:
                yield cells.size, partial(write, cells)
