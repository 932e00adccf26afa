"""The Select Frames dialog."""

from collections.abc import Callable

from imgui_bundle import imgui

from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.editor.sheet_grids import remember, remembered_slicer
from mainframe_ecs.editor.slicer import Slicer, Slicing
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import ACCENT, button, field, hint, panel

_SETTINGS = {
    Slicing.COUNT: {"Columns, rows": "counts", "Separation": "separation", "Offset": "offset"},
    Slicing.SIZE: {"Size": "size", "Separation": "separation", "Offset": "offset"},
    Slicing.OPAQUE: {},
}


class SlicerDialog:
    title = "Select Frames"
    size: tuple[float, float] = (960, 600)

    def __init__(self, context: Context, slicer: Slicer, then: Callable[[Slicer], object], by_rows: bool) -> None:
        self._context = context
        self.slicer = slicer
        self._then = then
        self._by_rows = by_rows
        self.board = Board("Sheet")
        self._selects: bool | None = None  # the first cell of a drag decides

    @classmethod
    def open(cls, context: Context, then: Callable[[Slicer], object], *, by_rows: bool = False) -> None:
        def show(texture: Texture) -> None:
            context.dialogs.show(cls(context, remembered_slicer(texture) or Slicer(texture), then, by_rows))

        context.pick_texture("Choose a sprite sheet", show)

    def draw(self) -> bool:
        slicer = self.slicer
        try:
            rows = slicer.rows()
            selected = slicer.selected
            problem = ""
        except ValueError as error:
            rows = []
            selected = []
            problem = str(error)
        with panel("sheet", (-270, 0), padded=False):
            self._sheet([rect for row in rows for rect in row], selected)
        imgui.same_line()
        with panel("settings"):
            for mode in Slicing:
                slicer.mode = mode if widgets.choice(mode.value, slicer.mode is mode) else slicer.mode
            for title, name in _SETTINGS[slicer.mode].items():
                setattr(slicer, name, field(title, getattr(slicer, name)) or getattr(slicer, name))
            if button("Select all", enabled=not problem):
                self._context.editor.do(slicer.select_all)
            imgui.same_line()
            if button("Clear"):
                slicer.clear()
            hint(
                problem or "Click or drag over cells, in the order in which they play.",
                widgets.WARNING if problem else None,
            )
            imgui.set_cursor_pos_y(imgui.get_window_height() - 60)
            count = sum(not set(row).isdisjoint(selected) for row in rows) if self._by_rows else len(selected)
            action = f"Create {count} Animation" if self._by_rows else f"Add {count} Frame"
            if accepted := button(action + "s" * (count != 1), enabled=count > 0, wide=True):
                remember(slicer)
                self._context.editor.do(self._then, slicer)
            return button("Cancel", wide=True) or accepted

    def _sheet(self, rects: list[tuple[int, int, int, int]], selected: list[tuple[int, int, int, int]]) -> None:
        board = self.board
        slicer = self.slicer
        whole = (0, 0, *self.slicer.texture.size)
        board.begin()
        board.fit(whole, most=12, unless=slicer.texture)
        if board.clicked():
            self._selects = None
        for rect in slicer.rects_along(trail) if rects and (trail := board.trail()) else ():
            if self._selects is None:
                self._selects = rect not in selected
            slicer.select(rect, self._selects)
        board.clip()
        widgets.outline(board.box(whole), (0.3, 0.31, 0.35, 1), 0, fill=1)
        widgets.picture(self._context.backend, Cutout(slicer.texture, whole), board.box(whole), fit=False)
        for rect in rects:
            widgets.outline(board.box(rect), (1, 1, 1, 0.45))
        for number, rect in enumerate(selected):
            widgets.outline(board.box(rect), ACCENT, 2, fill=0.2)
            imgui.get_window_draw_list().add_text(
                widgets.vec(board.box(rect)[0] + 4 + 2j), widgets.packed(widgets.WHITE), str(number)
            )
        board.unclip()
