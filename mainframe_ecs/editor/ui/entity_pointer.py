"""The pointer in the 2D view while it works on entities: picking, dragging, boxes and the context menu."""

from imgui_bundle import imgui

from mainframe_ecs.editor import selecting
from mainframe_ecs.editor.drags import Drag, MoveDrag
from mainframe_ecs.editor.outline_index import OutlineIndex
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.entity_menus import EntityMenus
from mainframe_ecs.editor.ui.gizmos import Gizmos, Part
from mainframe_ecs.editor.ui.widgets import ACCENT, point

_LEAST_DRAG = 4  # pixels that a press must move


class EntityPointer:
    """A click picks, a drag from a gizmo or from an entity changes that, and any other drag selects a box."""

    def __init__(self, context: Context, board: Board) -> None:
        self._editor = context.editor
        self._board = board
        self._menus = EntityMenus(context)
        self._gizmos = Gizmos(context.editor, board)
        self._press: complex | None = None  # in the world
        self._drag: Drag | None = None
        self._has_moved = False
        self._clicked: list[int] | None = None  # what a release with no drag selects
        self._part: Part | None = None  # that is hovered, or being dragged
        self._menu_at = 0j

    def take(self, outlines: OutlineIndex) -> None:
        timeline = self._editor.timeline
        if timeline.is_previewing and self._press is not None and self._drag:
            self._drag.take_back()  # the pose must come from the keys as they were before the drag
        with timeline.posed():
            self._take(outlines)

    def _take(self, outlines: OutlineIndex) -> None:
        board = self._board
        if self._press is None:
            self._part = self._gizmos.part_at(point(imgui.get_mouse_pos())) if board.is_hovered else None
        if board.clicked():
            self._start(outlines)
        elif board.clicked(1) and self._press is None:
            self._right_click(outlines)
        if self._press is not None:
            self._go_on(self._press)

    def draw(self) -> None:
        self._gizmos.draw(self._part.name if self._part else None)
        if self._press is not None and self._drag is None and self._has_moved:
            widgets.outline((self._board.to_screen(self._press), point(imgui.get_mouse_pos())), ACCENT, fill=0.15)

    def draw_menu(self) -> None:
        self._menus.context_menu("view menu", self._menu_at)

    def _start(self, outlines: OutlineIndex) -> None:
        editor = self._editor
        document = editor.document
        at = self._board.pointer
        self._has_moved = False
        self._drag = self._clicked = None
        if self._part and not editor.tools.picking:
            self._press = at
            self._drag = self._part.start(at)
            return
        under = selecting.entities_at(editor, outlines, at)
        # A double click goes inside a body or an instance, and a click on what is selected stays there.
        is_exact = imgui.is_mouse_double_clicked(0) or not set(under[:1]).isdisjoint(editor.selection)
        top = [each if is_exact else selecting.owner_of(document, each) for each in under[:1]]
        if editor.tools.picking:
            if top:
                editor.pick(top[0])
            return
        self._press = at
        io = imgui.get_io()
        if io.key_shift or io.key_ctrl:
            self._clicked = [each for each in editor.selection if each not in top]
            self._clicked += [each for each in top if each not in editor.selection]
        else:
            self._clicked = top
        if selecting.holds_selection(editor, under):
            self._drag = MoveDrag(editor, at)
        elif top and selecting.is_draggable(document, top[0]) and not (io.key_shift or io.key_ctrl):
            editor.select(top)
            self._drag = MoveDrag(editor, at)

    def _go_on(self, press: complex) -> None:
        editor = self._editor
        board = self._board
        io = imgui.get_io()
        if widgets.pressed("escape"):
            editor.document.history.retract(self._drag)
            self._press = None
            return
        self._has_moved |= abs(board.pointer - press) * board.zoom > (1 if self._part else _LEAST_DRAG)
        if not imgui.is_mouse_down(0):
            self._press = None
        if self._drag and self._has_moved:
            self._drag.to(board.pointer, shift=io.key_shift, alt=io.key_alt)
        elif self._press is None and self._has_moved:
            kept = editor.selection if io.key_shift or io.key_ctrl else []
            editor.select(list(dict.fromkeys(kept + selecting.entities_in(editor, press, board.pointer))))
        elif self._press is None and self._clicked is not None:
            editor.select(self._clicked)

    def _right_click(self, outlines: OutlineIndex) -> None:
        editor = self._editor
        handle = self._part.handle if self._part else None
        if handle and handle.grip.removed:
            handle.store(editor.document, handle.grip.removed())
            return
        self._menu_at = self._board.pointer
        under = selecting.entities_at(editor, outlines, self._menu_at)
        if under and selecting.is_draggable(editor.document, under[0]) and not selecting.holds_selection(editor, under):
            editor.select([selecting.owner_of(editor.document, under[0])])
        imgui.open_popup("view menu")
