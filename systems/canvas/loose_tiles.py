"""The general way to draw a layer: an instance for each tile, in one order with the sprites.

Y-sorted layers need it, and tiles with a z of their own. For thinly scattered tiles it is also the cheapest.

The instances cover a window somewhat larger than the view, and serve until the view leaves it or a chunk in it
changes. They are gathered a few chunks at a time into reused arrays, so that scrolling allocates little.
"""

import numpy as np

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.math.arrays import Array, Scratch
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE, Trait
from mainframe_ecs.systems.canvas.frame import INSTANCE
from mainframe_ecs.systems.canvas.ordering import gather, sort_by
from mainframe_ecs.systems.canvas.resident import drawn_codes, with_phases

_MARGIN_TILES = 6
_BATCH_CELLS = 1024


class LooseTiles:
    """`instances` are in the layer's own draw order, with places measured from `corner`.

    Until the canvas numbers their appearances, `appearance` holds each tile's colour.
    """

    def __init__(self, layer: TileMapLayer) -> None:
        self._layer = layer
        self._pool = cells_of(layer).pool
        self._table = cells_of(layer).table
        self._scratch = Scratch()
        self._window = Bounds(0, 0, 0, 0)
        self._key: object = None
        self._clock = -1
        self._y_sorted = False

    def update(self, centres: Bounds, y_sorted: bool) -> None:
        """`centres` holds those of the cells that can show. `instances` is a new object if they changed."""
        pool = self._pool
        grid = cells_of(self._layer).grid
        if not self._window.serves(centres, margin := _MARGIN_TILES * grid.size):
            self._window = centres.padded(margin)
            self._clock = -1
        if self._clock != pool.clock or y_sorted != self._y_sorted:
            self._clock = pool.clock
            self._y_sorted = y_sorted
            slots = pool.slots_in(pool.chunk_range(grid.cell_range(self._window)))
            if (key := (self._window, y_sorted, pool.versions[slots].tobytes())) != self._key:
                self._key = key
                self._sort(*self._collect(slots))

    def _collect(self, slots: Array) -> tuple[Array, Array, Array]:
        """Return the window's tiles in any order, and the two keys to order them by."""
        layer = self._layer
        pool = self._pool
        window = self._window
        scratch = self._scratch
        self.corner = complex(round((window.left + window.right) / 2), round((window.top + window.bottom) / 2))
        room = len(slots) * pool.edge**2
        colors = pool.planes.get("color")
        found = scratch("found", room, INSTANCE)
        major = scratch("major", room, np.int64)
        minor = scratch("minor", room, np.int64)
        count = self.traits = 0
        for batch in pool.batches(slots, max(_BATCH_CELLS, room // 32)):
            codes = drawn_codes(layer, batch)
            self.traits |= int(np.bitwise_or.reduce(codes, axis=None))
            cells = np.flatnonzero(codes & ORIENTED_TILE)
            chunk, y, x = np.unravel_index(cells, codes.shape)
            x, y = (
                inside + pool.records["coords"][batch, axis].astype(np.int64).take(chunk) * pool.edge
                for axis, inside in enumerate((x, y))
            )
            centres = cells_of(layer).grid.centres(x, y)
            near = (centres.real >= window.left) & (centres.real <= window.right)
            near &= (centres.imag >= window.top) & (centres.imag <= window.bottom)
            cells = cells[near]
            x = x[near]
            y = y[near]
            centres = centres[near] - self.corner
            rows = slice(count, count := count + len(cells))
            found["place"][rows] = centres
            codes = codes.take(cells)
            found["quad"][rows] = with_phases(codes, x, y) if self.traits & Trait.RANDOM_START else codes
            found["appearance"][rows] = 0 if colors is None else colors[batch].take(cells)
            if self._y_sorted:  # the y-sort comes later, and keeps this order among ties
                major[rows] = -x if layer.x_draw_order_reversed else x
                minor[rows] = y
            else:
                major[rows] = np.round(centres.imag * (-16 if layer.y_draw_order_reversed else 16))
                minor[rows] = np.round(centres.real * (-16 if layer.x_draw_order_reversed else 16))
        return found[:count], major[:count], minor[:count]

    def _sort(self, found: Array, major: Array, minor: Array) -> None:
        scratch = self._scratch
        count = len(found)
        order = sort_by([major, minor], scratch)
        self.instances = gather(
            found, scratch.ramp(count) if order is None else order, scratch("sorted", count, INSTANCE)
        )
        quads = scratch("quads", count, np.intp)
        quads[:] = self.instances["quad"]
        quads &= ORIENTED_TILE
        self.z = gather(self._table.z, quads, scratch("z", count, np.int64))
        self.y = gather(self._table.y_sort_origin, quads, scratch("y", count, np.float64))
        self.y += self.instances["place"].imag
        self.y += self.corner.imag + self._layer.y_sort_origin
        self.colors = None
        if "color" in self._pool.planes:
            self.colors, self.instances["appearance"] = np.unique(self.instances["appearance"], return_inverse=True)
