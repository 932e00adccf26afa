"""The way to draw isometric, hexagonal and overlapping tiles with no CPU work for each.

The vertex shader walks a window of cells in drawing order, and finds each among the resident chunks. Every cell
of the window costs it a quad, so this serves while enough of them have a tile, and none has a z of its own.
"""

import math

import numpy as np

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import CellRange, as_rect
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.frame import INSTANCE, LATTICE, Frame
from mainframe_ecs.systems.canvas.resident import ResidentChunks

_MARGIN = 4  # tiles around the view, so that one window serves for several frames of scrolling
_CELLS_PER_TILE = 4
_CORNER_RANGE = 4096  # pixels: the window may drift this far from `corner`


class RowTiles:
    """A layer drawn in rows. Its one instance marks its place in the draw order. Centres are from `corner`."""

    kind = "row"

    def __init__(self, layer: TileMapLayer, resident: ResidentChunks) -> None:
        self._pool = cells_of(layer).pool
        self._grid = cells_of(layer).grid
        self._resident = resident
        self._ways = -1 if layer.x_draw_order_reversed else 1, -1 if layer.y_draw_order_reversed else 1
        self._zero = self._centre(0, 0)
        self._pitch = (self._centre(1, 0) - self._zero).real, (self._centre(0, 2) - self._zero).imag / 2
        self._window = self._extent = Bounds(0, 0, 0, 0)
        self._key: object = None
        self._table_key: object = None
        self._layout = -1
        self._serves = False
        self.instances = np.zeros(1, INSTANCE)
        self.corner = 0j
        self.traits = self.vertices = self.chunks = 0

    def update(self, centres: Bounds, frame: Frame) -> bool:
        """`centres` holds those of the cells that can show. Returns whether it can draw them."""
        if not self._window.serves(centres, margin := _MARGIN * self._grid.size):
            self._window = centres.padded(margin)
            self._key = None
        if (self._pool.clock, self._resident.moves) != self._key:
            self._serves = self._lay_out(frame)
            self._key = self._pool.clock, self._resident.moves
        return self._serves

    def forget(self) -> None:
        """Upload the lattice again at the next update, since the GPU's copy has been written over."""
        self._key = None

    def _lay_out(self, frame: Frame) -> bool:
        places, rows = self._spans()
        count = len(places) * len(rows)
        if not 0 < count <= _CELLS_PER_TILE * self._pool.count * self._pool.edge**2:
            return False
        corners = [
            self._grid.in_screen_row(place, row) for place in (places[0], places[-1]) for row in (*rows[:2], *rows[-2:])
        ]
        xs, ys = zip(*corners, strict=True)
        chunks = self._pool.chunk_range((min(xs), min(ys), max(xs), max(ys)))
        self._find_chunks(chunks, frame)
        if self.traits & Trait.RAISED or count > _CELLS_PER_TILE * self._tiles:
            return False
        self.vertices = 6 * count
        lattice = self._describe(places, rows, chunks)
        frame.lattices.append((self._resident.sheet, np.concatenate([lattice.view(np.int32), self._table])))
        return True

    def _spans(self) -> tuple[range, range]:
        """Return the places in a row and the rows that the window covers, each in drawing order."""
        if self._layout != self._pool.layout:
            self._extent = self._grid.bounds(self._pool.extent())
            self._layout = self._pool.layout
        spans = []
        for axis, zero in enumerate((self._zero.real, self._zero.imag)):
            low, high = max(self._window[axis], self._extent[axis]), min(self._window[axis + 2], self._extent[axis + 2])
            first, last = (math.floor((edge - zero) / self._pitch[axis]) for edge in (low, high))
            spans.append(range(first, last + 2 if low <= high else first)[:: self._ways[axis]])
        return spans[0], spans[1]

    def _find_chunks(self, chunks: CellRange, frame: Frame) -> None:
        pool = self._pool
        resident = self._resident
        if (chunks, pool.clock, resident.moves) != self._table_key:
            slots = pool.slots(pool.keys_in(chunks))
            present = np.sort(slots[slots >= 0])
            self.traits = resident.upload(present, frame)
            self._tiles = resident.tiles_in(present)
            self.chunks = len(present)
            self._table = np.where(slots >= 0, resident.rows(slots), np.int32(-1))
            self._table_key = chunks, pool.clock, resident.moves

    def _describe(self, places: range, rows: range, chunks: CellRange) -> np.ndarray:
        edge = self._pool.edge
        place = places[0]
        row = rows[0]
        steps = (place, row), (place, row + rows.step), (place + places.step, row), (place, row + 2 * rows.step)
        first, second, beside, below = np.subtract(
            [self._grid.in_screen_row(*step) for step in steps], (chunks[0] * edge, chunks[1] * edge)
        )
        centres = [self._centre(*step) for step in steps[:2]]
        if abs(centres[0] - self.corner) > _CORNER_RANGE:
            self.corner = complex(round(centres[0].real), round(centres[0].imag))
            self.instances = self.instances.copy()  # a new array tells the layer to extract again
        pitch = complex(self._pitch[0] * places.step, 2 * self._pitch[1] * rows.step)
        shape = len(places), edge, as_rect(chunks)[2], 0
        return np.array(
            [(*shape, (first, second), beside - first, below - first, [c - self.corner for c in centres], pitch)],
            LATTICE,
        )

    def _centre(self, place: int, row: int) -> complex:
        return complex(self._grid.centres(*self._grid.in_screen_row(place, row)))
