"""One tile layer on the canvas: the cheapest of the three ways to draw it that the view allows, and its looks."""

import numpy as np

from mainframe_ecs.components.affine import Affine, Bounds
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.flat_tiles import FlatTiles
from mainframe_ecs.systems.canvas.frame import EDGE_SHIFT, FIT, NO_INSTANCES, TILES, Draw, Frame, Style
from mainframe_ecs.systems.canvas.loose_tiles import LooseTiles
from mainframe_ecs.systems.canvas.resident import ResidentChunks
from mainframe_ecs.systems.canvas.row_tiles import RowTiles
from mainframe_ecs.systems.chunks import Chunks


class LayerDrawing:
    """It serves until the layer's settings or its tile set change. `loose` is set while it draws that way."""

    def __init__(self, store: Store, entity: int, layer: TileMapLayer) -> None:
        self._store, self._entity, self.layer = store, entity, layer
        self.table, self._version = layer.tile_set._table, layer._version
        self._pool, self._grid, self._resident = layer._pool, layer._grid, ResidentChunks(layer)
        self._flat, self._rows = FlatTiles(layer, self._resident), RowTiles(layer, self._resident)
        self._loose, size = LooseTiles(layer), self._grid.size * self._pool.edge
        self._from_chunks = Affine(complex(size.real), 1j * size.imag, self._grid.origin)
        self._way: FlatTiles | RowTiles = self._flat
        self._reported: object = None
        self.instances = NO_INSTANCES
        self.loose: LooseTiles | None = None

    @property
    def chunks(self) -> int:
        return self._way.chunks

    def is_for(self, layer: TileMapLayer) -> bool:
        return layer is self.layer and layer._version == self._version and layer.tile_set._table is self.table

    def update(self, transform: Affine, view: Bounds | None, frame: Frame, *, y_sorted: bool) -> bool:
        """`view` is None while it is hidden. Returns whether the instances changed."""
        self.transform, before, self.loose = transform, self.instances, None
        if not (view and self.layer.enabled and self._pool.count and abs(transform.determinant) > 1e-12):
            self.instances = NO_INSTANCES
            return before is not NO_INSTANCES
        left, top, right, bottom = self.table.reach
        centres = transform.bounds_before(view).grown(right, bottom, left, top)
        if not y_sorted and not self.table.all_loose and self._flat.update(centres, frame):
            self._way = self._flat
            if self._flat.kind == "overview":
                self._rows.forget()
        elif not y_sorted and self._rows.update(centres, frame):
            self._way = self._rows
        else:
            self.loose = self._loose
            self.loose.update(centres, y_sorted)
        self.instances = (self.loose or self._way).instances
        if (self.loose or self._way).traits & Trait.MISSING:
            self._report_missing(centres)
        return self.instances is not before

    def draw(self, first: int, linear: bool, color: list[float], to_screen: Affine) -> Draw:
        """Its own draw, when it is not loose. `to_screen` is from its canvas."""
        way, sheet = self._way, self._resident.sheet
        opaque = not (way.traits & Trait.SEE_THROUGH or sheet.colored or color[3] != 1)
        style = Style(linear, bool(way.traits & Trait.STYLED), sheet.colored, opaque)
        if way is not self._flat:
            return Draw(way.kind, way.vertices, first, len(self.instances), style, sheet)
        fills, placed = self._flat.fills_view, None
        if fills and opaque and color == [1, 1, 1, 1]:
            chunks = self._from_chunks
            placed = to_screen @ self.transform @ Affine(chunks.x, chunks.y, chunks(way.corner))
        return Draw(way.kind, way.vertices, first, len(self.instances), style, sheet, self.instances, fills, placed)

    def looks(self, first_picture: int, flags: int, color: Array, anchor: complex) -> tuple[Array, Array, Array]:
        """The axes, colours and fits that its instances use: one of each, or one for each loose tile's colour."""
        way, transform, flags, colors = self.loose or self._way, self.transform, TILES | flags, color[None]
        if way is self._flat:
            transform @= self._from_chunks
            flags |= self._pool.edge << EDGE_SHIFT
        if self.loose and self.loose.colors is not None:
            colors = self.loose.colors.view(np.uint8).reshape(-1, 4) / np.float32(255) * color
        fit = transform(way.corner) - anchor, complex(*self.table.art_size), first_picture, flags
        axes = np.array([transform[:2]], np.complex64).repeat(len(colors), axis=0)
        return axes, colors, np.array([fit], FIT).repeat(len(colors))

    def _report_missing(self, centres: Bounds) -> None:
        """A tick would have reported these already, but the world may be drawn before it has had one."""
        pool = self._pool
        if self._reported != (key := (pool.chunk_range(self._grid.cell_range(centres)), pool.clock)):
            self._reported, bits = key, pool.chunks(pool.slots_in(key[0]))
            missing = bits[self.table.codes(bits) & Trait.MISSING != 0]
            self._store.service(Chunks).report_missing(self._entity, self.layer, missing)
