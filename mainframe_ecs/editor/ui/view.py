"""The 2D view: pan and zoom, picking and moving entities, and the pointer for the paint tools."""

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.canvas.viewport import projection_of
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.display.extent import drawn_boxes, extent_of
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.scene_picture import ScenePicture
from mainframe_ecs.editor.ui.widgets import ACCENT, WARNING, packed, point, vec
from mainframe_ecs.world.world import store_of

_GRAB = 7  # pixels within which a click picks
_DRAG = 4  # pixels that a press must move to be a drag
_MOST_BOXES = 500


class SceneView:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.board = Board("View")
        self.picture = ScenePicture(context.backend)
        self.cell: tuple[int, int] | None = None  # under the pointer
        self._fitted: object = None
        self._press: complex | None = None  # in the world
        self._is_moving = False
        self._moved = 0j
        self._under = list[int]()
        self._boxes: tuple[object, list[list[float]]] = None, []

    def fit(self) -> None:
        self._fitted = None

    def draw(self) -> None:
        editor = self._editor
        board = self.board
        viewport = self._editor.document.world.viewport
        top = board.corner.imag
        board.begin()
        board.offset += 1j * (top - board.corner.imag)  # the scene stays under the pointer when the bar gains a row
        if self._fitted is not editor.document:
            rect = extent_of(editor.document.world, editor.document.root)
            self._fitted = editor.document
            board.fit(
                rect if rect[2:] != (1, 1) else (-16, -16, board.size.real / 2 - 4, board.size.imag / 2 - 4), most=4
            )
        ratio = imgui.get_io().display_framebuffer_scale.x
        viewport.window_size = round(board.size.real), round(board.size.imag)
        viewport.canvas_scale = board.zoom
        viewport.canvas_offset = (board.offset.real, board.offset.imag)
        self._context.view_middle = (board.size / 2 - board.offset) / board.zoom
        layer = editor.layer
        to_view = self.layer_to_view()
        with editor.attempt():
            if layer and to_view:
                self._paint(layer, to_view)
            if editor.painter.tool is Tool.NODES:
                self._pick()
        size = round(board.size.real * ratio), round(board.size.imag * ratio)
        reference = self.picture.draw(editor, size, ratio, self.layer_to_view())
        imgui.get_window_draw_list().add_image(reference, vec(board.corner), vec(board.corner + board.size))
        board.clip()
        self._guides()
        board.unclip()

    def layer_to_view(self) -> Affine | None:
        if not (self._editor.layer and (entity := self._editor.entity)):
            return None
        world = self._editor.document.world
        transform = projection_of(world.viewport).canvas_transform(entity) @ global_transform(store_of(world), entity)
        return transform if abs(transform.determinant) > 1e-12 else None

    def _paint(self, layer: TileMapLayer, to_view: Affine) -> None:
        board = self.board
        painter = self._editor.painter
        io = imgui.get_io()
        self.cell = None
        stroke = None
        if board.is_hovered or board.is_active:
            x, y = (
                int(np.clip(each, -(2**30), 2**30))
                for each in cells_of(layer).grid.cells_at(to_view.inverse()(point(io.mouse_pos) - board.corner))
            )
            self.cell = x, y
        if painter.tool is not Tool.NODES and self.cell:
            keys = {"shift": io.key_shift, "ctrl": io.key_ctrl}
            if not painter.stroke and (board.clicked(0) or board.clicked(1)):
                painter.press(layer, self.cell, right=board.clicked(1), **keys)
                if painter.stroke and painter.stroke.lacks_tiles:
                    self._editor.problem = "There is nothing to paint with; choose a tile in the TileMap tab"
            painter.drag(self.cell)
        if painter.stroke and not (imgui.is_mouse_down(0) or imgui.is_mouse_down(1)):
            before = painter.brush.tiles
            painter.release()
            if painter.brush.tiles != before:  # the palette turns to what was picked
                self._editor.source = catalog_of(layer.tile_set).sources.get(
                    next((each.source for each in painter.brush.tiles), -1), self._editor.source
                )
        if painter.tool is not Tool.NODES and self.cell and not board.is_panning:
            stroke = painter.stroke or painter.plan(layer, self.cell, shift=io.key_shift, ctrl=io.key_ctrl)
        self.picture.preview.show(layer, stroke, painter.selection)

    def _pick(self) -> None:
        """A click picks, a drag from what is selected moves it, and any other drag selects a box."""
        editor = self._editor
        board = self.board
        world = self._editor.document.world
        at = point(imgui.get_mouse_pos()) - board.corner
        adds = imgui.get_io().key_shift or imgui.get_io().key_ctrl
        if board.clicked():
            self._under = [
                each
                for each in world.items_at((at.real, at.imag), grab_distance=_GRAB).tolist()
                if self._can_pick(each)
            ]
            self._under.sort(key=lambda each: each == editor.document.root)
            top = self._under[0] if self._under else None
            # A layer fills the view, so a drag over one selects a box. The inspector moves it.
            grabs = top is not None and not world.has(top, TileMapLayer) and top != editor.document.root
            if grabs and top and top not in editor.selection and not adds:
                editor.select([top])
            self._press = board.pointer
            self._moved = 0j
            self._is_moving = grabs and top in editor.selection
        if self._press is not None and widgets.pressed("escape"):
            editor.document.history.retract("move")
            self._press = None
        if self._press is None:
            return
        travel = board.pointer - self._press
        is_drag = abs(travel) * board.zoom > _DRAG or bool(self._moved)
        if imgui.is_mouse_down(0):
            whole = complex(round(travel.real), round(travel.imag))
            if self._is_moving and is_drag and whole != self._moved:
                nodes.move(editor.document, editor.selection, whole - self._moved, merge="move")
                self._moved = whole
            return
        start = board.to_screen(self._press) - board.corner
        self._press = None
        if not (self._is_moving and is_drag):
            box = (
                min(start.real, at.real),
                min(start.imag, at.imag),
                abs(start.real - at.real),
                abs(start.imag - at.imag),
            )
            found = world.items_in_rect(box, origins=True).tolist() if is_drag else self._under[:1]
            found = [each for each in found if each != editor.document.root and self._can_pick(each)]
            kept = [each for each in editor.selection if is_drag or each not in found] if adds else []
            editor.select(
                list(dict.fromkeys(kept + [each for each in found if not adds or each not in editor.selection]))
            )

    def _can_pick(self, entity: int) -> bool:
        return self._editor.document.is_in_scene(entity) and not self._editor.is_hidden(entity)

    def _guides(self) -> None:
        board = self.board
        editor = self._editor
        draw = imgui.get_window_draw_list()
        origin = board.to_screen(0j)
        far = board.corner + board.size
        draw.add_line((board.corner.real, origin.imag), (far.real, origin.imag), packed((1, 0.35, 0.35, 0.6)))
        draw.add_line((origin.real, board.corner.imag), (origin.real, far.imag), packed((0.45, 0.9, 0.35, 0.6)))
        if editor.painter.tool is not Tool.NODES:
            return
        world = editor.document.world
        chosen = editor.selection[-_MOST_BOXES:]
        if self._boxes[0] != (key := (editor.document, editor.document.history.version, tuple(chosen))):
            entities, boxes = drawn_boxes(world)
            self._boxes = key, boxes[np.isin(entities, chosen)].tolist()
        for left, top, right, bottom in self._boxes[1]:
            widgets.outline(board.box((left, top, right - left, bottom - top)), WARNING, 1.5)
        for x, y in world.global_position(np.array(chosen, np.int64)).tolist():
            draw.add_circle(vec(board.to_screen(complex(x, y))), 4, packed(WARNING), thickness=2)
        if self._press is not None and not self._is_moving:
            widgets.outline((board.to_screen(self._press), point(imgui.get_mouse_pos())), ACCENT, fill=0.15)
