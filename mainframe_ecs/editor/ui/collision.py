"""A tile, enlarged, with handles on its collision polygons."""

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.components.tiles.tile_data import TileData, TilePolygon
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.editor.polygons import SNAPS, SOLID, PolygonTool, picture_place, set_one_way
from mainframe_ecs.editor.tile_properties import Collision
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import draw_polygon, tile_picture
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import WARNING, WHITE, packed, tool, vec

_REACH = 7  # pixels


class CollisionPanel:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.board = Board("Collision")
        self.tool: PolygonTool | None = None
        self.clipboard: tuple[TilePolygon, ...] = ()
        self._physics_layer = 0
        self._snap = "Pixel"

    def draw(self, tools: TileSetTools, source: TileSource, selected: list[TileData], *, takes_keys: bool) -> None:
        """Show the last of the selected tiles. The bar's buttons act on all of them."""
        data = selected[-1]
        index = self._physics_layer = min(self._physics_layer, max(len(tools.tiles.physics_layers) - 1, 0))
        if self.tool is None or (self.tool.data, self.tool.physics_layer) != (data, index):
            self.tool = PolygonTool(tools, data, index)
        self.tool.divisions = SNAPS[self._snap]
        self._whole_shapes(tools, selected, takes_keys)
        self._drawing_options(tools, self.tool)
        board = self.board
        grid = catalog_of(tools.tiles).grid
        corner, size = picture_place(source, data, grid)
        ends = np.array([corner, corner + size, grid.size / 2, -grid.size / 2]) * 1.15
        board.begin()
        rect = ends.real.min(), ends.imag.min(), np.ptp(ends.real), np.ptp(ends.imag)
        board.fit(tuple(map(float, rect)), unless=(data, grid, size))
        with self._editor.attempt():
            self._edit(self.tool)
        board.clip()
        widgets.outline((board.corner, board.corner + board.size), (0.1, 0.105, 0.12, 1), 0, fill=1)
        box = board.to_screen(corner), board.to_screen(corner + size)
        widgets.picture(self._context.backend, tile_picture(source, data.atlas_coords), box, fit=False)
        self._path(list(grid.outline), (1, 1, 1, 0.4))
        self._polygons(self.tool)
        board.unclip()

    def _whole_shapes(self, tools: TileSetTools, selected: list[TileData], takes_keys: bool) -> None:
        editor = self._editor
        collision = Collision(self._physics_layer)
        shown = collision.get(selected[-1])
        any_solid = any(data.collision for data in selected)
        if tool("square-full", "Full tile", "make the whole cell of each selected tile solid"):
            editor.do(tools.set_property, selected, collision, SOLID)
        if tool("trash", "Clear collision", "remove the selected tiles' polygons", enabled=any_solid):
            editor.do(tools.set_property, selected, collision, ())
        one_way = any(each.one_way for each in shown)
        if tool("angles-up", "One way", "stop only what comes from above", on=one_way, enabled=any_solid):
            editor.do(set_one_way, tools, selected, collision, not one_way)
        copies = tool("copy", "Copy polygons", "copy those that are shown here", key="Ctrl+C", enabled=bool(shown))
        if shown and (copies or (takes_keys and widgets.pressed("c", ctrl=True))):
            self.clipboard = shown
        does = "put the copied ones on every selected tile, in place of their own"
        pastes = tool("paste", "Paste polygons", does, key="Ctrl+V", enabled=bool(self.clipboard))
        if self.clipboard and (pastes or (takes_keys and widgets.pressed("v", ctrl=True))):
            editor.do(tools.set_property, selected, collision, self.clipboard)

    def _drawing_options(self, tools: TileSetTools, polygons: PolygonTool) -> None:
        names = list(SNAPS)
        does = "click its corners, then the first again. Drag a point to move it, double-click an edge to add one"
        if tool("draw-polygon", "Add polygon", does, on=polygons.draft is not None):
            polygons.draft = [] if polygons.draft is None else None
        if tool("magnet", "Snap", "to whole pixels, half tiles or quarter tiles", on=self._snap != names[0]):
            self._snap = names[(names.index(self._snap) + 1) % len(names)]
        imgui.text_disabled(self._snap)
        if (count := len(tools.tiles.physics_layers)) > 1:
            imgui.set_next_item_width(-1)
            self._physics_layer = imgui.combo(
                "##layer", self._physics_layer, [f"Physics layer {n}" for n in range(count)]
            )[1]

    def _edit(self, polygons: PolygonTool) -> None:
        board = self.board
        reach = _REACH / self.board.zoom
        if polygons.draft is not None:
            if board.clicked():
                polygons.add_point(board.pointer, reach)
            if widgets.pressed("enter") or board.clicked(1):
                polygons.finish()
            if widgets.pressed("escape"):
                polygons.draft = None
        elif board.clicked():
            if not polygons.grab(board.pointer, reach) and imgui.is_mouse_double_clicked(0):
                polygons.insert(board.pointer, reach)
        elif board.dragged() and imgui.get_mouse_drag_delta(0, 2) != imgui.ImVec2(0, 0):
            polygons.drag(board.pointer, merge="point")
        elif widgets.has_focus() and (widgets.pressed("delete") or widgets.pressed("backspace")):
            polygons.delete_point()

    def _polygons(self, polygons: PolygonTool) -> None:
        draw = imgui.get_window_draw_list()
        for which, outline in enumerate(polygons.outlines):
            draw_polygon(list(map(self.board.to_screen, outline)), is_one_way=polygons.polygons[which].one_way)
            for at, each in enumerate(outline):
                draw.add_circle_filled(
                    vec(self.board.to_screen(each)), 4, packed(WARNING if polygons.point == (which, at) else WHITE)
                )
        if polygons.draft is not None and self.board.is_hovered:
            self._path(points := [*polygons.draft, polygons.snapped(self.board.pointer)], WARNING)
            for each in points:
                draw.add_circle_filled(vec(self.board.to_screen(each)), 3, packed(WARNING))

    def _path(self, points: list[complex], color: tuple[float, ...]) -> None:
        on_screen = [vec(self.board.to_screen(each)) for each in points]
        imgui.get_window_draw_list().add_polyline(on_screen, packed(color), 1.5, imgui.ImDrawFlags_.closed)
