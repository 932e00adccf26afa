"""The fastest way to draw a layer: a quad for each chunk, whose pixels look their cells up.

It serves while every tile in view exactly fills a square cell.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import as_complex
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import CellRange
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.frame import INSTANCE, LATTICE, Frame
from mainframe_ecs.systems.canvas.resident import ResidentChunks

_MOST_QUADS = 4096  # past this they are specks, and one quad over them all is quicker


class FlatTiles:
    """The instances of a flat layer. Their places are in chunks, measured from `corner`."""

    vertices = 4

    def __init__(self, layer: TileMapLayer, resident: ResidentChunks) -> None:
        self._pool = cells_of(layer).pool
        self._resident = resident
        self._key: object = None
        self._slots_key: object = None
        self._moves = -1
        self.fills_view = False
        self.instances = np.zeros(0, INSTANCE)
        self.corner = 0j
        self.traits = 0
        self.kind = "chunk"
        self.chunks = 0

    def update(self, chunks: CellRange, frame: Frame) -> bool:
        """Take the range of chunks that can show, and return whether it can draw them."""
        pool = self._pool
        resident = self._resident
        if (chunks, pool.clock, resident.moves) != self._key:
            if self._slots_key != (chunks, pool.layout):
                self._slots = pool.slots_in(chunks)
                self._slots_key = (chunks, pool.layout)
                self._moves = -1
                self.fills_view = len(self._slots) == (chunks[2] - chunks[0] + 1) * (chunks[3] - chunks[1] + 1)
            self.traits = resident.upload(self._slots, frame)
            if self.traits & Trait.LOOSE:
                self._moves = -1  # the rows will write over the lattice
            elif self._moves != resident.moves:
                self._place(frame)
                self._moves = resident.moves
            self._key = chunks, pool.clock, resident.moves
        return not self.traits & Trait.LOOSE

    def _place(self, frame: Frame) -> None:
        coords = self._pool.records["coords"][self._slots].astype(np.int64)
        rows = self._resident.rows(self._slots)
        self.kind = "chunk"
        self.chunks = len(rows)
        if len(rows) > _MOST_QUADS:
            first = coords.min(axis=0)
            width, height = (coords.max(axis=0) - first + 1).tolist()
            if width * height <= 2 * len(rows):
                lattice = np.zeros(1, LATTICE)
                table = np.full((height, width), -1, np.int32)
                lattice["along"] = (width, height)
                table[*(coords - first).T[::-1]] = rows
                frame.lattices.append((self._resident.sheet, np.append(lattice.view(np.int32), table)))
                self.kind = "overview"
                coords = first[None]
                rows = rows[:1]
        places = as_complex(coords)
        self.instances = np.zeros(len(rows), INSTANCE)
        self.corner = complex(places[len(rows) // 2] if len(rows) else 0)
        self.instances["place"] = places - self.corner
        self.instances["quad"] = rows
