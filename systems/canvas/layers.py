"""Tile layers as drawables."""

from collections.abc import Callable, Iterator

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, from_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.systems.canvas.boxes import Boxes, Use
from mainframe_ecs.systems.canvas.changes import Changes
from mainframe_ecs.systems.canvas.draw_list import DrawList
from mainframe_ecs.systems.canvas.drawable import Drawable, Hit
from mainframe_ecs.systems.canvas.frame import Frame, RenderStats
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.layer_drawing import LayerDrawing
from mainframe_ecs.systems.canvas.quad_table import QuadTable


class TileLayers(Drawable):
    def __init__(self, store: Store) -> None:
        self._store = store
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
            if drawing.update(draw_list, frame_view.views, frame):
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
        for drawing in self._drawings.values():
            if len(drawing.instances):
                drawing.extract(draw_list, quad_table.first_of[drawing.table])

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
