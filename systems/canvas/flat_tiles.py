"""The fastest way to draw a layer: a quad for each chunk, whose pixels look their cells up.

It serves while every tile in view exactly fills a square cell.
"""

import numpy as np

from mainframe_ecs.components.affine import Bounds
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.frame import INSTANCE, Frame
from mainframe_ecs.systems.canvas.resident import ResidentChunks


class FlatTiles:
    """Its instances are placed in chunks, measured from `corner`."""

    kind, vertices = "chunk", 4

    def __init__(self, layer: TileMapLayer, resident: ResidentChunks) -> None:
        self._pool, self._grid, self._resident = layer._pool, layer._grid, resident
        self._key: object = None
        self._slots_key: object = None
        self._moves, self.fills_view = -1, False
        self.instances, self.corner, self.traits = np.zeros(0, INSTANCE), 0j, 0

    @property
    def chunks(self) -> int:
        return len(self.instances)

    def update(self, centres: Bounds, frame: Frame) -> bool:
        """`centres` holds those of the cells that can show. Returns whether it can draw them."""
        pool, resident = self._pool, self._resident
        chunks = pool.chunk_range(self._grid.cell_range(centres))
        if (chunks, pool.clock, resident.moves) != self._key:
            if self._slots_key != (chunks, pool.layout):
                self._slots, self._slots_key = pool.slots_in(chunks), (chunks, pool.layout)
                self._moves = -1
                self.fills_view = len(self._slots) == (chunks[2] - chunks[0] + 1) * (chunks[3] - chunks[1] + 1)
            self.traits = resident.upload(self._slots, frame)
            if self._moves != resident.moves:
                self._place()
            self._key, self._moves = (chunks, pool.clock, resident.moves), resident.moves
        return not self.traits & Trait.LOOSE

    def _place(self) -> None:
        coords = self._pool.records["coords"][self._slots].astype(np.float64).view(np.complex128)[:, 0]
        self.instances, self.corner = (
            np.zeros(len(coords), INSTANCE),
            complex(coords[len(coords) // 2] if len(coords) else 0),
        )
        self.instances["place"], self.instances["picture"] = coords - self.corner, self._resident.rows(self._slots)
