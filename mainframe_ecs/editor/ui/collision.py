"""A tile, enlarged, with handles on its collision polygons."""

from imgui_bundle import imgui

from mainframe_ecs.components.tiles.sources import TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.editor.polygons import SNAPS, PolygonTool
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import tile_picture
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import ACCENT, WARNING, WHITE, packed, tool, vec

_REACH = 7  # pixels


class CollisionPanel:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.board = Board("Collision")
        self.tool: PolygonTool | None = None
        self._physics_layer = 0
        self._snap = "Pixel"

    def draw(self, tools: TileSetTools, source: TileSource, data: TileData) -> None:
        index = self._physics_layer = min(self._physics_layer, max(len(tools.tiles.physics_layers) - 1, 0))
        if self.tool is None or (self.tool.data, self.tool.physics_layer) != (data, index):
            self.tool = PolygonTool(tools, data, index)
        self.tool.divisions = SNAPS[self._snap]
        self._toolbar(tools, self.tool)
        board = self.board
        cutout = tile_picture(source, data.atlas_coords)
        grid = catalog_of(tools.tiles).grid
        size = complex(*tiles_of(source).drawn_size(cutout, source.display_size))
        corner = complex(*source.offset) - complex(*data.texture_origin) - size / 2
        corner += (size - grid.size).conjugate() / 2 * (source.align == "bottom_left")
        room = max(grid.size.real, grid.size.imag) * 0.6
        board.begin()
        board.fit((-room, -room, 2 * room, 2 * room), unless=(data, grid))
        with self._editor.attempt():
            self._edit(self.tool)
        board.clip()
        widgets.outline((board.corner, board.corner + board.size), (0.1, 0.105, 0.12, 1), 0, fill=1)
        widgets.picture(
            self._context.backend, cutout, board.box((corner.real, corner.imag, size.real, size.imag)), fit=False
        )
        self._path(list(grid.outline), (1, 1, 1, 0.4))
        self._polygons(self.tool)
        board.unclip()

    def _toolbar(self, tools: TileSetTools, polygons: PolygonTool) -> None:
        editor = self._editor
        names = list(SNAPS)
        if tool("square-full", "Full tile", "make the whole cell solid"):
            editor.do(polygons.fill)
        does = "click its corners, then the first again. Drag a point to move it, double-click an edge to add one"
        if tool("draw-polygon", "Add polygon", does, on=polygons.draft is not None):
            polygons.draft = [] if polygons.draft is None else None
        if tool(
            "trash",
            "Clear collision",
            "remove its polygons. Delete removes the selected point",
            enabled=bool(polygons.polygons),
        ):
            editor.do(polygons.clear)
        one_way = any(each.one_way for each in polygons.polygons)
        if tool("angles-up", "One way", "stop only what comes from above", on=one_way, enabled=bool(polygons.polygons)):
            editor.do(polygons.set_one_way, not one_way)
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
            draw.add_concave_poly_filled([vec(self.board.to_screen(each)) for each in outline], packed(ACCENT, 0.35))
            self._path(outline, ACCENT)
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
