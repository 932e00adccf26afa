"""The chunks of one layer that the GPU holds.

They stay there until the room is needed, so a still or scrolling map costs nothing for each tile.
"""

from itertools import pairwise

import numpy as np

from mainframe_ecs.components.arrays import Array, ascending_as_slice, grown
from mainframe_ecs.components.errors import AdapterError
from mainframe_ecs.components.texture import MAX_TEXTURE
from mainframe_ecs.components.tiles.grid import scrambled
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import PICTURE, PICTURE_BITS, Trait
from mainframe_ecs.systems.canvas.frame import CellSheet, CellUpload, Frame

_LEAST_CELLS = 1 << 18  # resident for each layer: 1 MiB, or about thirty screens of 16 px tiles
_CELLS_A_CALL = 2048  # that can be looked up and copied in well under the time that one more upload takes


def drawn_codes(layer: TileMapLayer, slots: Array) -> Array:
    """Some chunks' codes, with hidden cells empty."""
    codes = layer._codes(slots)
    if (hidden := layer._pool.planes.get("hidden")) is not None:
        codes = np.where(hidden[slots], np.uint32(Trait.SEE_THROUGH), codes)
    return codes


def with_phases(codes: Array, x: Array, y: Array) -> Array:
    """Codes whose traits give way to a number that is random, but always the same for a cell."""
    return np.asarray(codes & PICTURE | (scrambled(x, y) >> np.uint64(56)).astype(np.uint32) << PICTURE_BITS)


class ResidentChunks:
    """Arrays by the pool's slot say what the GPU has of each chunk. A chunk's row is its place there."""

    _row: Array
    _version: Array
    _traits: Array
    _filled: Array
    _last_used: Array  # by row, a frame number
    _frame_number: int
    _in_use: Array | None  # the slots of the last upload

    def __init__(self, layer: TileMapLayer) -> None:
        self._layer, self._pool = layer, layer._pool
        self.moves = 0  # counts the times that chunks were given rows
        self._start(0)

    def upload(self, slots: Array, frame: Frame) -> int:
        """Make the chunks of some ascending slots resident. Returns their traits."""
        pool = self._pool
        if len(slots) > self.sheet.capacity or self.sheet.colored != ("color" in pool.planes):
            self._start(len(slots))
        if len(self._version) < pool.count:
            self._version, self._traits, self._filled = (
                grown(array, len(pool.cells)) for array in (self._version, self._traits, self._filled)
            )
            self._row = grown(self._row, len(pool.cells), -1)
        span, moves = ascending_as_slice(slots), self.moves
        stale = slots[self._version[span] != pool.versions[span]]
        frame.stats.chunks_uploaded += len(stale)
        if slots is not self._in_use:
            self._use(slots)
        if moves == self.moves and len(stale) > 4 and len(stale) * _CELLS_A_CALL > len(slots) * pool.edge**2:
            stale = slots  # one long upload costs less than many short ones
        for batch in pool.batches(stale):
            self._send(batch, frame)
        return int(np.bitwise_or.reduce(self._traits[span]))

    def rows(self, slots: Array) -> Array:
        return self._row.take(slots)

    def tiles_in(self, slots: Array) -> int:
        """How many cells of some resident chunks have a picture."""
        return int(self._filled.take(slots).sum())

    def _start(self, needed: int) -> None:
        cells = self._pool.edge**2
        most = MAX_TEXTURE // cells * MAX_TEXTURE
        if needed > most:
            raise AdapterError(f"{needed * cells} cells are in view, and {most * cells} can be; zoom in")
        capacity = min(max(needed + needed // 2, _LEAST_CELLS // cells), most)
        self.sheet = CellSheet(
            self._pool.edge, capacity, "color" in self._pool.planes, self._layer.tile_set._table.art_size
        )
        self._row, self._version, self._traits = (np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.uint32))
        self._filled = np.zeros(0, np.int16)
        self._tenant, self._last_used = np.full(capacity, -1, np.int32), np.zeros(capacity, np.int64)
        self._frame_number, self._in_use, self.moves = 0, None, self.moves + 1

    def _use(self, slots: Array) -> None:
        rows, self._in_use = self._row.take(slots), slots
        self._frame_number += 1
        self._last_used[rows[rows >= 0]] = self._frame_number
        if len(homeless := slots[rows < 0]):
            self._find_rows(homeless)

    def _find_rows(self, slots: Array) -> None:
        self.moves += 1
        rows = np.sort(self._last_used.argsort(kind="stable")[: len(slots)])
        evicted = self._tenant[rows]
        self._row[evicted[evicted >= 0]], self._version[evicted[evicted >= 0]] = -1, 0
        self._tenant[rows], self._row[slots], self._last_used[rows] = slots, rows, self._frame_number

    def _send(self, slots: Array, frame: Frame) -> None:
        pool, rows = self._pool, self._row[span := ascending_as_slice(slots)]
        codes = drawn_codes(self._layer, slots).reshape(len(slots), -1)
        self._traits[span] = traits = np.bitwise_or.reduce(codes, axis=1)
        self._version[span] = pool.versions[span]
        any_traits = int(np.bitwise_or.reduce(traits))
        self._filled[span] = (codes & PICTURE != 0).sum(axis=1) if any_traits & Trait.SEE_THROUGH else pool.edge**2
        if any_traits & Trait.RANDOM_START:
            corners, (y, x) = (
                pool.records["coords"][slots].astype(np.int64) * pool.edge,
                np.divmod(np.arange(pool.edge**2), pool.edge),
            )
            codes = with_phases(codes, corners[:, :1] + x, corners[:, 1:] + y)
        colors = pool.planes["color"][slots].reshape(codes.shape) if self.sheet.colored else None
        # One upload for each run of rows. Rows past the texture's height go on in the next column.
        steps = rows + rows // MAX_TEXTURE if self.sheet.capacity > MAX_TEXTURE else rows
        breaks = [at + 1 for at in (steps[1:] - steps[:-1] != 1).nonzero()[0].tolist()]
        for start, stop in pairwise([0, *breaks, len(rows)]):
            run = slice(start, stop)
            frame.cells.append(
                CellUpload(self.sheet, int(rows[start]), codes[run], None if colors is None else colors[run])
            )
