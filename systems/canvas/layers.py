"""One tile layer on the canvas: which of its two ways of drawing the view needs, and its looks."""

import numpy as np
from mainframe_ecs.components.affine import Affine, Bounds
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.flat_tiles import FlatTiles
from mainframe_ecs.systems.canvas.frame import EDGE_SHIFT, FIT, INSTANCE, LINEAR, TILES, Frame, Style
from mainframe_ecs.systems.canvas.loose_tiles import LooseTiles
from mainframe_ecs.systems.chunks import Chunks

_NOTHING = np.zeros(0, INSTANCE)


class LayerDrawing:
    """It serves until the layer's settings or its tile set change. `loose` is None while it draws flat."""

    def __init__(self, store: Store, entity: int, layer: TileMapLayer) -> None:
        self._store, self._entity, self.layer = store, entity, layer
        self.table, self._version = layer.tile_set._table, layer._version
        self._pool, self._grid = layer._pool, layer._grid
        self.flat, self._loose = FlatTiles(layer), LooseTiles(layer)
        self._key: object = None
        self._slots_key: object = None
        self._traits = 0
        self.instances = self._quads = _NOTHING
        self._corner = 0j
        self.loose: LooseTiles | None = None

    def is_for(self, layer: TileMapLayer) -> bool:
        return layer is self.layer and layer._version == self._version and layer.tile_set._table is self.table

    def update(self, transform: Affine, view: Bounds, frame: Frame, *, visible: bool, y_sorted: bool) -> bool:
        """Returns whether the instances changed."""
        self.transform, before = transform, self.instances
        if not (visible and self.layer.enabled and self._pool.count and abs(transform.determinant) > 1e-12):
            self.instances, self.loose, self._key, self._slots_key = _NOTHING, None, None, None
            return before is not _NOTHING
        left, top, right, bottom = self.table.reach
        centres = transform.inverse().bounds(view).grown(right, bottom, left, top)
        if y_sorted or self.table.all_loose or not self._draws_flat(centres, frame):
            if self._loose.update(centres, y_sorted):
                self._report_missing(self._loose.traits, centres)
            self.instances, self.loose = self._loose.instances, self._loose
        else:
            self.instances, self.loose = self._quads, None
        return self.instances is not before

    def style(self, linear: bool, color: Array) -> Style:
        """For drawing flat."""
        colored = self.flat.sheet.colored
        opaque = not (self._traits & Trait.SEE_THROUGH or colored or color[3] != 1)
        return Style(linear, bool(self._traits & Trait.STYLED), colored, opaque)

    def looks(self, first_picture: int, linear: bool, color: Array, anchor: complex) -> tuple[Array, Array, Array]:
        """The axes, colours and fits that its instances use: one of each, or one for each cell colour."""
        transform, flags, colors = self.transform, TILES | LINEAR * linear, color[None]
        if self.loose is None:
            size = self._grid.size * self._pool.edge
            transform @= Affine(complex(size.real), 1j * size.imag, self._grid.origin)
            corner, flags = self._corner, flags | self._pool.edge << EDGE_SHIFT
        else:
            corner = self.loose.corner
            if self.loose.colors is not None:
                colors = self.loose.colors.view(np.uint8).reshape(-1, 4) / np.float32(255) * color
        fit = transform(corner) - anchor, complex(*self.table.art_size), first_picture, flags
        axes = np.array([transform[:2]], np.complex64).repeat(len(colors), axis=0)
        return axes, colors, np.array([fit], FIT).repeat(len(colors))

    def _draws_flat(self, centres: Bounds, frame: Frame) -> bool:
        pool = self._pool
        chunks = pool.chunk_range(self._grid.cell_range(centres))
        if (key := (chunks, pool.clock)) != self._key:
            moved = (slots_key := (chunks, pool.layout)) != self._slots_key
            if moved:
                self._slots = pool.slots_in(chunks)
            sheet = self.flat.sheet
            self._traits = self.flat.upload(self._slots, frame)
            if moved or sheet is not self.flat.sheet:
                self._quads, self._corner = self.flat.instances(self._slots) if len(self._slots) else (_NOTHING, 0j)
            self._key, self._slots_key = key, slots_key
            self._report_missing(self._traits, centres)
        return not self._traits & Trait.LOOSE

    def _report_missing(self, traits: int, centres: Bounds) -> None:
        """A tick would have reported these already, but the world may be drawn before it has had one."""
        if traits & Trait.MISSING:
            bits = self._pool.chunks(self._pool.slots_in(self._pool.chunk_range(self._grid.cell_range(centres))))
            missing = bits[self.table.codes(bits) & Trait.MISSING != 0]
            self._store.service(Chunks).report_missing(self._entity, self.layer, missing)
