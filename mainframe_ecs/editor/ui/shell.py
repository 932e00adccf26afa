"""The whole interface: the menu, the panels in their places, and the status line."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.frames import FramesTools
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.slicer import Slicer
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.backend import Backend
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.dialogs import Dialogs
from mainframe_ecs.editor.ui.entity_bar import draw_entity_bar
from mainframe_ecs.editor.ui.entity_menus import EntityMenus
from mainframe_ecs.editor.ui.files import Files
from mainframe_ecs.editor.ui.frames_tab import FramesTab
from mainframe_ecs.editor.ui.inspector import Inspector
from mainframe_ecs.editor.ui.paint_bar import draw_paint_bar, take_selection_keys
from mainframe_ecs.editor.ui.palette import Palette
from mainframe_ecs.editor.ui.scene_list import SceneList
from mainframe_ecs.editor.ui.slicer_dialog import SlicerDialog
from mainframe_ecs.editor.ui.tile_inspector import TileInspector
from mainframe_ecs.editor.ui.tile_set_tab import TileSetTab
from mainframe_ecs.editor.ui.view import SceneView
from mainframe_ecs.editor.ui.widgets import panel, pressed

Command = tuple[str, str, Callable[[], object], bool]  # a label, a shortcut, the action, and whether it is enabled
_WHOLE = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.menu_bar
    | imgui.WindowFlags_.no_scroll_with_mouse
)
_STILL = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
_BAR = 5
_STATUS = 24
_PROBLEM_SECONDS = 10


class Shell:
    def __init__(self, editor: Editor, backend: Backend) -> None:
        self.editor = editor
        self.dialogs = Dialogs(editor)
        self.context = context = Context(editor, backend, self.dialogs)
        self.files = Files(context)
        context.open_file = self.files.open_path
        self._entity_menus = EntityMenus(context)
        self.view = SceneView(context)
        self._list = SceneList(context)
        self.palette = Palette(context)
        self.tile_set_tab = TileSetTab(context)
        self.frames_tab = FramesTab(context)
        self._inspector = Inspector(context)
        self._tile_inspector = TileInspector(context)
        self._sizes = {"left": 232.0, "right": 290.0, "bottom": 300.0, "tile set": 540.0}
        self._tabs: list[str] = []
        self._bottom_has_focus = False
        self._bar_height = 39.0
        self._problem: tuple[str, float] = "", 0.0
        self.dialogs.folder = editor.document.suggested_path.parent

    @property
    def title(self) -> str:
        document = self.editor.document
        return f"{document.name}{' *' * document.history.is_dirty} - mainframe_ecs"

    def draw(self) -> None:
        editor = self.editor
        widgets.spots.clear()
        editor.prune_selection()
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(imgui.get_io().display_size)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (_BAR, _BAR))
        imgui.push_style_var(imgui.StyleVar_.window_border_size, 0)
        imgui.begin("editor", None, _WHOLE)
        imgui.pop_style_var(2)
        self._menu()
        with self.files.committing():
            with panel("work", (-self._sizes["right"] - _BAR, -_STATUS), flags=_STILL, padded=False):
                self._work_area()
            self._splitter("right", -1)
            with panel("inspector", (0, -_STATUS)):
                tiles = editor.tile_set if self.context.tab == "TileSet" else None
                self._tile_inspector.draw(TileSetTools(editor.document, tiles)) if tiles else self._inspector.draw()
            self._status()
        self.dialogs.draw()
        imgui.end()
        if not imgui.is_any_item_active():
            editor.document.history.seal()

    def _work_area(self) -> None:
        editor = self.editor
        widgets.outline(
            (0j, widgets.point(imgui.get_io().display_size)),
            tuple(imgui.get_style_color_vec4(imgui.Col_.window_bg)),
            0,
            fill=1,
        )
        if editor.document.resource is None:
            bottom = "tile set" if self.context.tab == "TileSet" else "bottom"  # an atlas needs the room
            height = max(imgui.get_content_region_avail().y - self._sizes[bottom] - _BAR, 140)
            with panel("scene", (self._sizes["left"], height)):
                self._list.draw()
                in_list = widgets.has_focus()
            self._splitter("left", 1)
            with panel("view", (0, height), flags=_STILL, padded=False):
                with panel("paint bar", (0, self._bar_height), flags=_STILL):
                    if editor.layer is not None:
                        draw_paint_bar(editor, takes_keys=not self.dialogs.stack)
                    if editor.painter.tool is Tool.NODES:
                        draw_entity_bar(editor, takes_keys=not self.dialogs.stack)
                    self._bar_height = imgui.get_cursor_pos_y() + 3
                imgui.set_cursor_pos_y(self._bar_height)
                self.view.draw()
                in_view = widgets.has_focus()
            self._splitter(bottom, -1)
            if not self.dialogs.stack and not (
                self._bottom_has_focus and self.context.tab in ("TileSet", "SpriteFrames")
            ):
                take_keys = (
                    self._entity_menus.take_keys
                    if editor.painter.tool is Tool.NODES
                    else partial(take_selection_keys, editor)
                )
                take_keys(in_list=in_list, in_view=in_view)
        with panel("bottom", flags=_STILL, padded=False):
            self._bottom_has_focus = widgets.has_focus() and not self.dialogs.stack
            self._bottom()

    def _bottom(self) -> None:
        editor = self.editor
        context = self.context
        tabs = [
            "Output",
            *["TileMap"] * bool(editor.layer),
            *["TileSet"] * bool(editor.tile_set),
            *["SpriteFrames"] * bool(editor.frames),
        ]
        if new := [tab for tab in tabs[1:] if tab not in self._tabs]:
            context.wanted_tab = "TileSet" if new[0] == "TileMap" and editor.source is None else new[0]
        self._tabs = tabs
        if imgui.begin_tab_bar("tabs"):
            for tab in tabs:
                is_open = imgui.begin_tab_item(
                    tab, None, imgui.TabItemFlags_.set_selected if tab == context.wanted_tab else 0
                )[0]
                widgets.note(f"Tab {tab}")
                if is_open:
                    context.tab = tab
                    context.wanted_tab = None if tab == context.wanted_tab else context.wanted_tab
                    self._tab(tab)
                    imgui.end_tab_item()
            imgui.end_tab_bar()

    def _tab(self, tab: str) -> None:
        editor = self.editor
        tiles = self.editor.tile_set
        frames = self.editor.frames
        if tab == "TileMap" and tiles:
            self.palette.draw(tiles)
        elif tab == "TileSet" and tiles:
            self.tile_set_tab.draw(TileSetTools(editor.document, tiles))
        elif tab == "SpriteFrames" and frames:
            self.frames_tab.draw(FramesTools(editor.document, frames), has_focus=self._bottom_has_focus)
        else:
            with panel("messages"):
                for message in editor.messages:
                    widgets.hint(message, widgets.WHITE)
                if imgui.get_scroll_y() >= imgui.get_scroll_max_y():
                    imgui.set_scroll_here_y(1)

    def _commands(self) -> dict[str, list[Command]]:
        editor = self.editor
        files = self.files
        history = self.editor.document.history
        undone, done = (f" {entries[-1].name}" if entries else "" for entries in (history.undone, history.done))
        return {
            "File": [
                ("New scene", "Ctrl+N", files.new, True),
                ("New TileSet", "", lambda: files.new(TileSet()), True),
                ("Open", "Ctrl+O", files.open, True),
                ("Save", "Ctrl+S", files.save, True),
                ("Save as", "Ctrl+Shift+S", files.save_as, True),
                (
                    "New SpriteFrames from sheet",
                    "",
                    lambda: SlicerDialog.open(self.context, self._new_frames, by_rows=True),
                    True,
                ),
                ("Quit", "Ctrl+Q", files.quit, True),
            ],
            "Edit": [
                (f"Undo{done}", "Ctrl+Z", editor.undo, bool(done or editor.painter.stroke)),
                (f"Redo{undone}", "Ctrl+Shift+Z", editor.redo, bool(undone)),
                ("Rename", "F2", self._list.rename, bool(editor.entity)),
            ],
            "View": [
                ("Fit the scene", "F", self.view.fit, True),
                ("Show the selection", "Shift+F", self.view.show_selection, bool(editor.entity)),
                (
                    f"{'Hide' if editor.tools.shows_outlines else 'Show'} outlines",
                    "O",
                    editor.tools.toggle_outlines,
                    True,
                ),
            ],
        }

    def _menu(self) -> None:
        commands = self._commands()
        if imgui.begin_menu_bar():
            for menu, items in commands.items():
                is_open = imgui.begin_menu(menu)
                if not is_open:
                    widgets.note(f"Menu {menu}")
                for label, shortcut, action, enabled in items if is_open else ():
                    if imgui.menu_item(label, shortcut, False, enabled)[0]:
                        self.editor.do(action)
                    widgets.note(label)
                if is_open:
                    imgui.end_menu()
            self._entity_menus.draw_in_bar()
            imgui.end_menu_bar()
        for command in [
            *commands["File"],
            *commands["Edit"],
            *commands["View"],
            ("", "Ctrl+Y", self.editor.redo, True),
        ]:
            _, shortcut, action, enabled = command
            keys = shortcut.lower().split("+")
            if (
                shortcut
                and enabled
                and not self.dialogs.stack
                and pressed(
                    keys[-1], ctrl="ctrl" in keys, shift="shift" in keys, while_typing=command in commands["File"]
                )
            ):
                self.editor.do(action)

    def _new_frames(self, slicer: Slicer) -> None:
        """Save sliced frames to a file of their own and, in a scene, add a sprite that plays them."""

        def saved(path: Path) -> None:
            self.editor.resources.save(frames := slicer.by_rows(), path)
            middle = self.context.view_middle
            if self.editor.document.resource is None:
                sprite = AnimatedSprite(frames, autoplay=frames.animations[0].name)
                self.editor.add(path.stem, sprite, Position((round(middle.real), round(middle.imag))))
            elif not self.editor.document.history.is_dirty:
                self.editor.show(Document(frames, path, self.editor.resources))
            self.editor.report(f"Saved {path}")

        self.dialogs.pick_file(
            "Save the SpriteFrames",
            (".mres",),
            saved,
            saving=(slicer.texture.path or Path("frames")).with_suffix(".mres"),
            check=self.editor.document.check_unused,
        )

    def _splitter(self, name: str, sign: int) -> None:
        is_upright = name in ("left", "right")
        io = imgui.get_io()
        if is_upright:
            height = imgui.get_item_rect_size().y
            imgui.same_line(0, 0)
        else:
            imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() - _BAR)
        imgui.invisible_button(f"splitter {name}", (_BAR, max(height, 1)) if is_upright else (-1, _BAR))
        box = widgets.note(f"Splitter {name}")
        if imgui.is_item_hovered() or imgui.is_item_active():
            widgets.outline(box, widgets.ACCENT, 0, fill=0.6)
        if imgui.is_item_active():
            moved, most = (
                (io.mouse_delta.x, io.display_size.x * 0.4)
                if is_upright
                else (io.mouse_delta.y, io.display_size.y - 160)
            )
            self._sizes[name] = max(min(self._sizes[name] + sign * moved, most), 120)
        imgui.same_line(0, 0) if is_upright else imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() - _BAR)

    def _status(self) -> None:
        editor = self.editor
        view = self.view
        if editor.problem:
            self._problem = (editor.problem, imgui.get_time() + _PROBLEM_SECONDS)
            editor.problem = None
        facts = [self.title.rpartition(" - ")[0]]
        if editor.document.resource is None:
            facts += [f"Zoom {view.board.zoom:.0%}", *[f"Cell {view.cell}"] * bool(editor.layer and view.cell)]
        imgui.text_disabled("      ".join(facts))
        if imgui.get_time() < self._problem[1]:
            imgui.same_line(0, 30)
            widgets.hint(self._problem[0], widgets.WARNING)
