"""The 2D view: pan and zoom, the lines over the scene, and the pointer for the paint tools."""

from weakref import WeakKeyDictionary

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.viewport import projection_of
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.display.extent import extent_of
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.outline_index import OutlineIndex
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.placing import place_file
from mainframe_ecs.editor.prefabs import update_instances
from mainframe_ecs.editor.transforms import to_world
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.entity_pointer import EntityPointer
from mainframe_ecs.editor.ui.notices import draw_over_view
from mainframe_ecs.editor.ui.scene_picture import Lines, ScenePicture, reported
from mainframe_ecs.editor.ui.widgets import ACCENT, packed, point, vec
from mainframe_ecs.systems.physics.debug import layer_lines
from mainframe_ecs.world.world import store_of

_LEAST_TILE = 4  # pixels of the view: smaller tiles show no collision
_LEAST_GRID = 8


class SceneView:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.board = Board("View")
        self.picture = ScenePicture(context.backend)
        self.cell: tuple[int, int] | None = None  # under the pointer
        self._cameras: WeakKeyDictionary[Document, tuple[float, complex]] = WeakKeyDictionary()  # zooms and offsets
        self._pointer = EntityPointer(context, self.board)
        self._outlines = OutlineIndex(self._editor.document)
        self._collision: tuple[object, Lines | None] = None, None

    def fit(self) -> None:
        self._cameras.pop(self._editor.document, None)

    def show_selection(self) -> None:
        """Bring the selection to the middle of the view, or fit the screen of a HUD."""
        document = self._editor.document
        if document.world.has(self._editor.entity, CanvasLayer):
            self.board.fit((0, 0, *document.screen.size))
            return
        places = np.array([to_world(document, each).origin for each in self._editor.selection])
        middle = complex(places.real.min() + places.real.max(), places.imag.min() + places.imag.max()) / 2
        offset = self.board.size / 2 - middle * self.board.zoom
        self.board.offset = complex(round(offset.real), round(offset.imag))

    def draw(self) -> None:
        editor = self._editor
        board = self.board
        viewport = self._editor.document.world.viewport
        top = board.corner.imag
        if self._outlines.document is not editor.document:
            self._outlines = OutlineIndex(editor.document)
            board.zoom, board.offset = self._cameras.get(editor.document, (1.0, 0j))
        board.begin()
        board.offset += 1j * (top - board.corner.imag)  # the scene stays under the pointer when the bar gains a row
        if editor.document not in self._cameras:
            rect = extent_of(editor.document.world, editor.document.root)
            board.fit(
                rect if rect[2:] != (1, 1) else (-16, -16, board.size.real / 2 - 4, board.size.imag / 2 - 4), most=4
            )
        self._cameras[editor.document] = board.zoom, board.offset
        if file := self._context.dropped_file():
            editor.do(place_file, editor, file, board.pointer)
        ratio = imgui.get_io().display_framebuffer_scale.x
        viewport.window_size = round(board.size.real), round(board.size.imag)
        viewport.canvas_scale = board.zoom
        viewport.canvas_offset = (board.offset.real, board.offset.imag)
        self._context.view_middle = (board.size / 2 - board.offset) / board.zoom
        low, high = (-board.offset / board.zoom, (board.size - board.offset) / board.zoom)
        self._context.view_rect = shown = Bounds(low.real, low.imag, high.real, high.imag)
        if not (imgui.is_any_item_active() or editor.painter.stroke):
            editor.do(self._follow_prefabs)
        layer = editor.layer
        to_view = self.layer_to_view()
        with reported(editor):
            if layer and to_view:
                self._paint(layer, to_view)
            if editor.painter.tool is Tool.NODES:
                self._pointer.take(self._outlines)
        with reported(editor), editor.timeline.posed():
            self._show(ratio, shown)
        self._pointer.draw_menu()

    def _show(self, ratio: float, shown: Bounds) -> None:
        editor = self._editor
        board = self.board
        timeline = editor.timeline
        size = round(board.size.real * ratio), round(board.size.imag * ratio)
        reference = self.picture.draw(editor, size, ratio, self.layer_to_view(), self._lines(shown))
        imgui.get_window_draw_list().add_image(reference, vec(board.corner), vec(board.corner + board.size))
        board.clip()
        try:
            self._guides()
        finally:
            board.unclip()
        if self.picture.failure:
            draw_over_view(board.corner, board.size.real, self.picture.failure, widgets.WARNING, "Drawing failure")
        elif timeline.is_previewing:
            text = f"Previewing “{timeline.name}” at {timeline.time:.2f} s. Changing what has a track sets a key."
            draw_over_view(board.corner, board.size.real, text, ACCENT, "Previewing")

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

    def _follow_prefabs(self) -> None:
        with reported(self._editor):
            for path in update_instances(self._editor.document):
                self._editor.report(f"The instances of {path.name} now follow its new version")

    def _lines(self, view: Bounds) -> Lines | None:
        """Return what the renderer draws over the scene: entities' outlines, and the selected layer's collision."""
        editor = self._editor
        document = editor.document
        if not editor.tools.shows_outlines:
            return None
        pose = editor.timeline.pose_key
        parts = [self._outlines.lines(view, pose) if editor.painter.tool is Tool.NODES else None]
        if (layer := editor.layer) and min(layer.tile_set.tile_size) * self.board.zoom >= _LEAST_TILE:
            if self._collision[0] != (key := (layer, view, pose, document.history.version, editor.resources.imports)):
                self._collision = key, None
                with editor.attempt():
                    ends, colors = layer_lines(store_of(document.world), layer, view)
                    self._collision = key, (ends, np.column_stack([colors, np.full(len(colors), 255)]))
            parts.append(self._collision[1])
        if not (found := [each for each in parts if each and len(each[0])]):
            return None
        return np.concatenate([ends for ends, _ in found]), np.concatenate([colors for _, colors in found])

    def _snap_grid(self) -> None:
        board = self.board
        step = self._editor.tools.grid_step * board.zoom
        if step < _LEAST_GRID:
            return
        draw = imgui.get_window_draw_list()
        color = packed((1, 1, 1, 0.07))
        far = board.corner + board.size
        for x in np.arange(board.corner.real + board.offset.real % step, far.real, step).tolist():
            draw.add_line((x, board.corner.imag), (x, far.imag), color)
        for y in np.arange(board.corner.imag + board.offset.imag % step, far.imag, step).tolist():
            draw.add_line((board.corner.real, y), (far.real, y), color)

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
        if editor.tools.snaps:
            self._snap_grid()
        world = editor.document.world
        if editor.entity and (world.has(editor.entity, Control) or world.has(editor.entity, CanvasLayer)):
            screen = (0, 0, *editor.document.screen.size)  # the game's window, which anchors refer to
            widgets.outline(board.box(screen), ACCENT)
        self._pointer.draw()
