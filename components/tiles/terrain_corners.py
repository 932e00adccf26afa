"""The terrain at each corner of the grid, for a terrain set that matches corners only.

Terrains are numbered from 1, and 0 is none. A corner takes the latest terrain of the cells that share it. Where two
terrains then lie on one cell and no tile has both, the earlier gives way to the next terrain on the shortest chain
of tiles that leads to it from the later.

The arrays here are lists with an item for each corner of a cell, clockwise. Each step reads a cell's neighbours, so
its result is `REACH` cells smaller all round.
"""

import itertools
from functools import reduce

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.grid import CellNeighbor, CellRange, TileGrid, widened

REACH = 2  # no neighbour is further than this in either coordinate
MOST_BETWEEN = 3  # terrains that are put between two others


class CornerSolver:
    def __init__(self, grid: TileGrid, tiles: Array, values: int) -> None:
        """`tiles` has the corners of each kind of tile, which are all below `values`."""
        self._grid = grid
        self._next_on_the_way, self.rounds = _chains(tiles, values)
        count = len(grid.corners)
        # For each corner: the neighbours that share it, and which of their own corners it is.
        turns = (count // 2 - 1, 1 - count // 2, 2)
        self._sharers = [
            [(way, (at + turn) % count) for way, turn in zip(grid.sharing(corner), turns, strict=False)]
            for at, corner in enumerate(grid.corners)
        ]

    def corners(self, painted: Array, drawn: list[Array] | None, cells: CellRange) -> list[Array]:
        """Return the corners of some cells, from arrays that cover `REACH * (rounds + 1)` more all round.

        `drawn` has the corners of the edge tiles that came with a map, and elsewhere all ones. A corner that only
        such tiles touch stays as they show it.
        """
        area = widened(cells, REACH * self.rounds)
        corners = self._highest([painted] * len(self._sharers), area)
        if drawn is not None:
            kept = self._highest(drawn, area)
            corners = [np.where(old == 0xFF, new, old) for old, new in zip(kept, corners, strict=True)]
        ranks = corners
        for done in range(self.rounds):
            wishes = self._changes(corners, ranks)
            if wishes is None:
                margin = REACH * (self.rounds - done)
                return [each[margin:-margin, margin:-margin] for each in corners]
            area = widened(area, -REACH)
            changes = self._highest(wishes, area)
            corners = [_changed(old, new, new.astype(np.uint8)) for old, new in zip(corners, changes, strict=True)]
            if done + 1 < self.rounds:
                ranks = [_changed(old, new, new >> 8) for old, new in zip(ranks, changes, strict=True)]
        return corners

    def keeps_apart(self, patterns: Array) -> Array:
        """Return which rows of corners have two terrains that another is put between."""
        return np.asarray(self._next_on_the_way[patterns[:, :, None], patterns[:, None, :]].any(axis=(1, 2)))

    def _changes(self, corners: list[Array], ranks: list[Array]) -> list[Array] | None:
        """Return what each corner must become to suit its own cell, with 0 for no change, or None if none must.

        The high byte is the rank of the cause. A corner's rank is its terrain, or that of the corner it gave way to.
        """
        mixed = np.flatnonzero(reduce(np.maximum, corners) != reduce(np.minimum, corners))
        values = np.array([each.take(mixed) for each in corners], np.uint16)
        between = self._next_on_the_way.take(values[:, None] * len(self._next_on_the_way) + values)  # by cause first
        clash = between.any(axis=(0, 1))
        if not clash.any():
            return None
        mixed = mixed[clash]
        between = between[..., clash]
        own = np.array([each.take(mixed) for each in ranks], np.uint16)
        changes = np.zeros((len(corners), corners[0].size), np.uint16)
        changes[:, mixed] = ((own[:, None] << 8 | between) * ((between != 0) & (own[:, None] > own))).max(axis=0)
        return list(changes.reshape(-1, *corners[0].shape))

    def _highest(self, values: list[Array], cells: CellRange) -> list[Array]:
        """Return, for each corner of some cells, the highest value that any cell which shares it has there."""
        highest = []
        for own, sharers in zip(values, self._sharers, strict=True):
            found = shifted(self._grid, own, None, cells).copy()
            for way, corner in sharers:
                np.maximum(found, shifted(self._grid, values[corner], way, cells), out=found)
            highest.append(found)
        return highest


def _changed(old: Array, where: Array, new: Array) -> Array:
    """Return `old` without its margin, and with new values in some places."""
    return np.where(where != 0, new, old[REACH:-REACH, REACH:-REACH])


def shifted(grid: TileGrid, values: Array, way: CellNeighbor | None, cells: CellRange) -> Array:
    """Return the value of each cell's neighbour in one direction. `values` covers `REACH` more cells all round."""
    height, width = values.shape[0] - 2 * REACH, values.shape[1] - 2 * REACH
    if way is None or grid.is_square:
        left, top = (REACH, REACH) if way is None else grid.step(REACH, REACH, way)
        return values[top : top + height, left : left + width]
    result = np.empty((height, width), values.dtype)
    for down, across in itertools.product((0, 1), repeat=2):  # in a stacked layout the step depends on the parity
        x, y = cells[0] + across, cells[1] + down
        to_x, to_y = grid.step(x, y, way)
        top, left = REACH + to_y - y, REACH + to_x - x
        result[down::2, across::2] = values[top + down : top + height : 2, left + across : left + width : 2]
    return result


def _chains(tiles: Array, values: int) -> tuple[Array, int]:
    """Return the first terrain between each two, or 0 if they need none, and the most that any two need."""
    meets = np.zeros((values, values), bool)
    meets[tiles[:, :, None], tiles[:, None, :]] = True
    meets[0] = meets[:, 0] = False  # an empty cell calls for no other terrain
    # Where several chains are as short, the earliest terrain is taken, since a set lists its background first.
    first_step = np.zeros((values, values), np.uint8)
    reached = meets | np.eye(values, dtype=bool)
    for rounds in range(MOST_BETWEEN):
        ways = meets[:, :, None] & reached[None] & ~reached[:, None]  # by start, first step and end
        if not (is_new := ways.any(axis=1)).any():
            return first_step, rounds
        first_step[is_new] = ways.argmax(axis=1)[is_new]
        reached |= is_new
    return first_step, MOST_BETWEEN
