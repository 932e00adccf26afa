"""Tile layers as drawables. Each is drawn in the cheapest of the three ways that the view allows."""

from collections.abc import Callable, Iterator

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, from_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.boxes import Boxes, Use
from mainframe_ecs.systems.canvas.changes import Changes
from mainframe_ecs.systems.canvas.draw_list import DrawList
from mainframe_ecs.systems.canvas.drawable import Drawable, Hit
from mainframe_ecs.systems.canvas.flat_tiles import FlatTiles
from mainframe_ecs.systems.canvas.frame import EDGE_SHIFT, NO_INSTANCES, Draw, Frame, RenderStats, Style
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.loose_tiles import LooseTiles
from mainframe_ecs.systems.canvas.quad_table import QuadTable
from mainframe_ecs.systems.canvas.resident import ResidentChunks
from mainframe_ecs.systems.canvas.row_tiles import RowTiles
from mainframe_ecs.systems.tiles.chunks import Chunks
from mainframe_ecs.systems.transforms.propagation import Transforms


class TileLayers(Drawable):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = store.service(Items)
        self._transforms = store.service(Transforms)
        self._version = 0
        self._layers: list[tuple[int, TileMapLayer]] = []
        self._drawings: dict[int, LayerDrawing] = {}
        self._changed: list[int] = []  # the entities whose instances differ from the last frame's

    def refresh(self) -> None:
        if self._version != (version := self._store.objects.version_of(TileMapLayer)):
            self._version = version
            self._layers = self._store.objects.all(TileMapLayer)

    def prepare(self, draw_list: DrawList, quad_table: QuadTable, frame_view: FrameView, frame: Frame) -> bool:
        if not (self._layers or self._drawings):
            return False
        drawings = {}
        changed = self._changed = []
        for entity, layer in self._layers:
            drawing = self._drawings.get(entity)
            if drawing is None or not drawing.is_for(layer):
                drawing = LayerDrawing(self._store, entity, layer)
                changed.append(entity)
            index = entity & INDEX
            is_visible, sorts, drawing.color = self._items.of(index)
            view = frame_view.views.get(self._items.canvas_of(index)) if is_visible else None
            transform = self._transforms.placed_at(index, frame_view.origins)
            if drawing.update(transform, view.bounds if view else None, frame, y_sorted=sorts):
                changed.append(entity)
            drawings[entity] = drawing
        changed += self._drawings.keys() - drawings.keys()
        self._drawings = drawings
        if changed:
            quad_table.tables = list(dict.fromkeys([drawing.table for drawing in drawings.values()]))
        return bool(changed)

    def add_changes(self, changes: Changes) -> None:
        for entity in self._changed:
            changes.add(entity & INDEX)

    def extract(self, draw_list: DrawList, quad_table: QuadTable) -> None:
        for entity, drawing in self._drawings.items():
            if len(drawing.instances):
                drawing.extract(draw_list, entity & INDEX, quad_table.first_of[drawing.table])

    def count(self, stats: RenderStats) -> None:
        for drawing in self._drawings.values():
            if drawing.loose:
                stats.tiles_drawn += len(drawing.instances)

    def shape_version(self) -> object:
        layers = [cells_of(layer) for _, layer in self._layers]
        return self._version, [(each.version, each.pool.clock, each.table) for each in layers]

    def measure(self, boxes: Boxes) -> None:
        for entity, layer in self._layers:
            boxes.add(entity & INDEX, _box_of(layer, boxes.use))

    def hits(self, point_in: Callable[[int], complex | None]) -> Iterator[Hit]:
        for entity, layer in self._layers:
            point = point_in(entity & INDEX) if layer.enabled else None
            if point is None or not abs(point) < 2**31:
                continue
            x, y = map(int, cells_of(layer).grid.cells_at(point))
            if (bits := cells_of(layer).pool.get_one(x, y)) == EMPTY_BITS or not layer.is_cell_visible((x, y)):
                continue
            if data := layer.tile_set.get_tile_data(from_bits(bits)):
                height = cells_of(layer).grid.centres(x, y).imag + data.y_sort_origin + layer.y_sort_origin
                yield entity & INDEX, data.z_index, height
            else:
                yield entity & INDEX, 0, 0


def _box_of(layer: TileMapLayer, use: Use) -> Bounds | None:
    """A point picks a layer by its cells, a rectangle by the box around them, and an extent takes in their art."""
    if use is Use.POINT or (use is Use.RECT and not layer.enabled) or not (used := layer.get_used_rect())[2]:
        return None
    cells = cells_of(layer)
    box = cells.grid.bounds(as_range(used))
    return box if use is Use.RECT else box.padded(-cells.grid.size / 2).grown(*cells.table.reach)


class LayerDrawing:
    """How one layer is drawn, until its settings or its tile set change. `loose` is set while tiles are sorted."""

    def __init__(self, store: Store, entity: int, layer: TileMapLayer) -> None:
        self._store = store
        self._entity = entity
        self.layer = layer
        self.table = cells_of(layer).table
        self._cells = cells_of(layer)
        self._version = self._cells.version
        self._pool = cells_of(layer).pool
        self._grid = cells_of(layer).grid
        self._resident = ResidentChunks(layer)
        self._flat = FlatTiles(layer, self._resident)
        self._rows = RowTiles(layer, self._resident)
        self._loose = LooseTiles(layer)
        size = self._grid.size * self._pool.edge
        self._from_chunks = Affine(complex(size.real), 1j * size.imag, self._grid.origin)
        self._method: FlatTiles | RowTiles = self._flat
        self._reported: object = None
        self._inputs: object = None  # of the last `update`
        self._last_draw: tuple[object, Draw] | None = None
        self.color = (1.0, 1.0, 1.0, 1.0)
        self.instances = NO_INSTANCES
        self.loose: LooseTiles | None = None

    def is_for(self, layer: TileMapLayer) -> bool:
        return layer is self.layer and self._cells.version == self._version and self._cells.table is self.table

    def update(self, transform: Affine, view: Bounds | None, frame: Frame, *, y_sorted: bool) -> bool:
        """`view` is None while it is hidden. Returns whether the instances changed."""
        inputs = transform, view, y_sorted, self.color, self._pool.clock
        if inputs == self._inputs:
            return False
        self._inputs = inputs
        self._last_draw = None
        self.transform = transform
        before = self.instances
        self.loose = None
        if not (view and self.layer.enabled and self._pool.count and abs(transform.determinant) > 1e-12):
            self.instances = NO_INSTANCES
            return before is not NO_INSTANCES
        left, top, right, bottom = self.table.reach
        centres = transform.bounds_before(view).grown(right, bottom, left, top)
        if not y_sorted and not self.table.all_loose and self._flat.update(centres, frame):
            self._method = self._flat
            if self._flat.kind == "overview":
                self._rows.forget()
        elif not y_sorted and self._rows.update(centres, frame):
            self._method = self._rows
        else:
            self.loose = self._loose
            self.loose.update(centres, y_sorted)
        self.instances = (self.loose or self._method).instances
        if (self.loose or self._method).traits & Trait.MISSING:
            self._report_missing(centres)
        return self.instances is not before

    def extract(self, draw_list: DrawList, index: int, first_quad: int) -> None:
        method = self.loose or self._method
        transform = self.transform
        flags = 0
        if method is self._flat:
            transform @= self._from_chunks
            flags = self._pool.edge << EDGE_SHIFT
        placed = transform.x, transform.y, transform(method.corner)
        own_draw = None if self.loose else self._draw
        draw_list.add_tiles(index, self.instances, placed, self.table.art_size, first_quad, flags, self.loose, own_draw)

    def _draw(self, first: int, linear: bool, to_screen: Affine) -> Draw:
        """Return its own draw, when it is not loose. `to_screen` is from its canvas."""
        arguments = first, linear, to_screen
        if self._last_draw is None or self._last_draw[0] != arguments:
            self._last_draw = arguments, self._new_draw(first, linear, to_screen)
        return self._last_draw[1]

    def _new_draw(self, first: int, linear: bool, to_screen: Affine) -> Draw:
        method = self._method
        sheet = self._resident.sheet
        opaque = not (method.traits & Trait.SEE_THROUGH or sheet.colored or self.color[3] != 1)
        style = Style(linear, bool(method.traits & Trait.STYLED), sheet.colored, opaque)
        count = len(self.instances)
        if method is not self._flat:
            return Draw(method.kind, method.vertices, first, count, style, sheet, chunks=method.chunks)
        fills = self._flat.fills_view
        placed = None
        if fills and opaque and self.color == (1, 1, 1, 1):
            chunks = self._from_chunks
            placed = to_screen @ self.transform @ Affine(chunks.x, chunks.y, chunks(method.corner))
        return Draw(
            method.kind,
            method.vertices,
            first,
            count,
            style,
            sheet,
            self.instances,
            fills,
            placed,
            chunks=method.chunks,
        )

    def _report_missing(self, centres: Bounds) -> None:
        """Report the missing tiles in view, since a world may be drawn before a tick has done so."""
        pool = self._pool
        if self._reported != (key := (pool.chunk_range(self._grid.cell_range(centres)), pool.clock)):
            self._reported = key
            bits = pool.chunks(pool.slots_in(key[0]))
            missing = bits[self.table.codes(bits) & Trait.MISSING != 0]
            self._store.service(Chunks).report_missing(self._entity, self.layer, missing)
