"""The chunks of one layer that the GPU holds.

They stay there until the room is needed, so a still or scrolling map costs nothing for each tile.
"""

import weakref

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.components.textures.texture import MAX_TEXTURE
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.chunk_codes import ChunkCodes
from mainframe_ecs.components.tiles.grid import scrambled
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE, ORIENTED_TILE_BITS, Trait
from mainframe_ecs.systems.canvas.frame import CellSheet, CellUpload, Frame

_LEAST_CELLS = 1 << 18  # resident for each layer: 1 MiB, or about thirty screens of 16 px tiles


def drawn_codes(layer: TileMapLayer, slots: Array) -> Array:
    """Return some chunks' codes, with hidden cells empty."""
    codes = cells_of(layer).table.codes(cells_of(layer).pool.chunks(slots))
    if (hidden := cells_of(layer).pool.planes.get("hidden")) is not None:
        codes = np.where(hidden[slots], np.uint32(Trait.SEE_THROUGH), codes)
    return codes


def with_phases(codes: Array, x: Array, y: Array) -> Array:
    """Return codes with an animation phase in place of their traits. It is random, but fixed for each cell."""
    return np.asarray(
        codes & ORIENTED_TILE | (scrambled(x, y) >> np.uint64(56)).astype(np.uint32) << ORIENTED_TILE_BITS
    )


class ResidentChunks:
    """A chunk's row is its place on the GPU. The chunks that were out of view the longest give theirs up first."""

    _codes: ChunkCodes
    _last_used: Array  # by row, a frame number
    _frame_number: int
    _in_use: Array | None  # the slots of the last upload

    def __init__(self, layer: TileMapLayer) -> None:
        self._pool = cells_of(layer).pool
        self._table = cells_of(layer).table
        self.moves = 0  # counts the times that chunks were given rows
        self._start(0)

    def upload(self, slots: Array, frame: Frame) -> int:
        """Make the chunks of some ascending slots resident. Returns their traits."""
        if len(slots) > self.sheet.capacity or self.sheet.colored != ("color" in self._pool.planes):
            self._start(len(slots))
        if slots is not self._in_use:
            self._use(slots)
        traits, count, runs = self._codes.take_unsent(slots)
        frame.stats.chunks_uploaded += count
        for start, stop in runs:
            while start < stop:
                # Rows past the texture's height go on in the next column.
                end = min(stop, (start // MAX_TEXTURE + 1) * MAX_TEXTURE)
                frame.cells.append(self._upload_of(slice(start, end)))
                start = end
        return traits

    def rows(self, slots: Array) -> Array:
        self._codes.cover_pool()
        return self._codes.rows.take(slots)

    def tiles_in(self, slots: Array) -> int:
        """Return how many cells of some resident chunks draw a tile."""
        return int(self._codes.summaries["drawn"][self.rows(slots)].sum())

    def _start(self, needed: int) -> None:
        pool = self._pool
        cells = pool.edge**2
        most = MAX_TEXTURE // cells * MAX_TEXTURE
        if needed > most:
            raise AdapterError(f"{needed * cells} cells are in view, and {most * cells} can be; zoom in")
        capacity = min(max(needed + needed // 2, _LEAST_CELLS // cells), most)
        self.sheet = CellSheet(pool.edge, capacity, "color" in pool.planes, self._table.art_size)
        self._codes = ChunkCodes(pool, self._table, capacity)
        self._last_used = np.zeros(capacity, np.int64)
        self._frame_number = 0
        self._in_use = None
        self.moves += 1

    def _use(self, slots: Array) -> None:
        rows = self.rows(slots)
        self._in_use = slots
        self._frame_number += 1
        self._last_used[rows[rows >= 0]] = self._frame_number
        if len(new_slots := slots[rows < 0]):
            free = np.sort(self._last_used.argsort(kind="stable")[: len(new_slots)])
            self._codes.give_rows(new_slots, free)
            self._last_used[free] = self._frame_number
            self._pool.drawn_codes = weakref.ref(self._codes)
            self.moves += 1

    def _upload_of(self, rows: slice) -> CellUpload:
        """Return the upload of a run of rows. Some may be out of view, or belong to chunks that have gone."""
        pool = self._pool
        codes = self._codes.codes[rows]
        slots = self._codes.slots[rows]
        if self._table.has_random_starts and (self._codes.summaries["traits"][rows] & Trait.RANDOM_START).any():
            corners = pool.records["coords"].take(slots, axis=0, mode="clip").astype(np.int64) * pool.edge
            y, x = np.divmod(np.arange(pool.edge**2), pool.edge)
            codes = with_phases(codes, corners[:, :1] + x, corners[:, 1:] + y)
        colors = (
            pool.planes["color"].take(slots, axis=0, mode="clip").reshape(codes.shape) if self.sheet.colored else None
        )
        return CellUpload(self.sheet, rows.start, codes, colors)
