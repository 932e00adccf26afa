"""The whole interface: the menu, the panels in their places, and the status line."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.editor.frames import FramesTools
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.recent import recent_files
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.backend import Backend
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.dialogs import Dialogs
from mainframe_ecs.editor.ui.entity_bar import draw_entity_bar
from mainframe_ecs.editor.ui.entity_menus import EntityMenus
from mainframe_ecs.editor.ui.file_system import FileSystem
from mainframe_ecs.editor.ui.files import Files
from mainframe_ecs.editor.ui.frames_tab import FramesTab
from mainframe_ecs.editor.ui.inspector import Inspector
from mainframe_ecs.editor.ui.notices import draw_losses, draw_output
from mainframe_ecs.editor.ui.paint_bar import draw_paint_bar, take_selection_keys
from mainframe_ecs.editor.ui.palette import Palette
from mainframe_ecs.editor.ui.scene_list import SceneList
from mainframe_ecs.editor.ui.slicer_dialog import SlicerDialog
from mainframe_ecs.editor.ui.tab_bar import TabBar
from mainframe_ecs.editor.ui.tile_inspector import TileInspector
from mainframe_ecs.editor.ui.tile_set_tab import TileSetTab
from mainframe_ecs.editor.ui.timeline_tab import TimelineTab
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
_LEAST_FOR_TOOLS = 660  # pixels: in a narrower window, the FileSystem makes way for the wide tabs
_PROBLEM_SECONDS = 10


class Shell:
    def __init__(self, editor: Editor, backend: Backend) -> None:
        self.editor = editor
        self.dialogs = Dialogs(editor)
        self.context = context = Context(editor, backend, self.dialogs)
        self.files = Files(context)
        context.open_file = self.files.open_path
        self.file_system = FileSystem(context, self.files)
        self._tab_bar = TabBar(editor, self.files)
        self._entity_menus = EntityMenus(context)
        self.view = SceneView(context)
        self._list = SceneList(context)
        self.palette = Palette(context)
        self.tile_set_tab = TileSetTab(context)
        self.frames_tab = FramesTab(context)
        self.timeline_tab = TimelineTab(context)
        self._inspector = Inspector(context)
        self._tile_inspector = TileInspector(context)
        self._sizes = {"left": 232.0, "right": 290.0, "bottom": 300.0, "tile set": 540.0}
        self._tabs: list[str] = []
        self._shown = editor.tab
        self._shows_files = True
        self._has_new_player = False
        self.always_animates = False
        self._bottom_has_focus = False
        self._bar_height = 39.0
        self._problem: tuple[str, float] = "", 0.0
        self.dialogs.folder = editor.document.suggested_path.parent

    @property
    def title(self) -> str:
        document = self.editor.document
        return f"{document.name}{' *' * document.history.is_dirty} - mainframe_ecs"

    @property
    def is_playing(self) -> bool:
        """Whether a preview that the designer has started is in view."""
        preview = self.frames_tab.preview
        plays_frames = self.context.tab == "SpriteFrames" and preview is not None and bool(preview.sprite.playing)
        return plays_frames or self.editor.timeline.is_playing or self.tile_set_tab.is_playing

    @property
    def is_alive(self) -> bool:
        """Whether the view has tiles or particles that move by themselves."""
        return self.editor.document.resource is None and self.view.picture.is_alive

    @property
    def problem_seconds(self) -> float:
        """How much longer the status line will show a problem."""
        return float(self._problem[1] - imgui.get_time())

    def draw(self) -> None:
        editor = self.editor
        widgets.spots.clear()
        self.file_system.thumbnails.start_frame()
        if editor.follow_playtest():
            self.context.wanted_tab = "Output"
        editor.prune_selection()
        self._follow_timeline()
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

    def _follow_timeline(self) -> None:
        """The Animation tab opens when a player is selected, and its preview lasts only while it is open."""
        editor = self.editor
        timeline = editor.timeline
        before = timeline.player
        timeline.follow(editor.entity)
        if timeline.player not in (before, None) and timeline.player == editor.entity and not editor.layer:
            self._has_new_player = True
        if self.context.tab != "Animation":
            timeline.stop()
        timeline.advance(imgui.get_io().delta_time)

    def _work_area(self) -> None:
        editor = self.editor
        widgets.outline(
            (0j, widgets.point(imgui.get_io().display_size)),
            tuple(imgui.get_style_color_vec4(imgui.Col_.window_bg)),
            0,
            fill=1,
        )
        draw_losses(editor)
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
                self._bottom_has_focus and self.context.tab in ("TileSet", "SpriteFrames", "Animation")
            ):
                take_keys = (
                    self._entity_menus.take_keys
                    if editor.painter.tool is Tool.NODES
                    else partial(take_selection_keys, editor)
                )
                take_keys(in_list=in_list, in_view=in_view)
        room = imgui.get_content_region_avail().x - self._sizes["left"]
        if self._shows_files and (room >= _LEAST_FOR_TOOLS or self.context.tab in ("Output", "TileMap")):
            with panel("files", (self._sizes["left"], 0), flags=_STILL):
                self.file_system.draw()
            imgui.same_line(0, _BAR)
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
            *["Animation"] * (editor.document.resource is None),
        ]
        if self._shown is not editor.tab:
            self._shown = editor.tab
            self._tabs = []
        is_animating = context.tab == "Animation" and editor.timeline.tools is not None
        if self._has_new_player:
            self._has_new_player = False
            context.wanted_tab = "Animation"
        elif not is_animating and (new := [tab for tab in tabs if tab not in ("Output", "Animation", *self._tabs)]):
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
        elif tab == "Animation":
            self.timeline_tab.draw(has_focus=self._bottom_has_focus)
        else:
            draw_output(editor)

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
                ("Save all", "", files.save_all, True),
                ("Read the file again", "", files.revert, editor.tab.file is not None),
                ("Close the tab", "Ctrl+W", lambda: files.close(editor.tab), True),
                (
                    "New SpriteFrames from sheet",
                    "",
                    lambda: SlicerDialog.open(self.context, files.new_frames, by_rows=True),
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
                (f"{'Hide' if self._shows_files else 'Show'} the FileSystem", "", self._toggle_files, True),
                (
                    "Rest tiles and particles when idle" if self.always_animates else "Keep tiles and particles moving",
                    "",
                    self._toggle_animating,
                    True,
                ),
                ("Next tab", "Ctrl+Tab", partial(files.next_tab, 1), len(editor.tabs) > 1),
                ("Previous tab", "Ctrl+Shift+Tab", partial(files.next_tab, -1), len(editor.tabs) > 1),
            ],
            "Play": [
                ("Play the scene", "F5", files.play, True),
                ("Stop the game", "F8", editor.stop_playing, editor.playtest is not None),
            ],
        }

    def _toggle_files(self) -> None:
        self._shows_files = not self._shows_files

    def _toggle_animating(self) -> None:
        self.always_animates = not self.always_animates

    def _menu(self) -> None:
        commands = self._commands()
        if imgui.begin_menu_bar():
            for name in ("File", "Edit", "View"):
                self._menu_of(name, commands[name])
            self._entity_menus.draw_in_bar()
            self._menu_of("Play", commands["Play"])
            imgui.dummy((20, 0))
            self._tab_bar.draw()
            imgui.end_menu_bar()
        if not self.dialogs.stack:
            self._take_keys([*commands["File"], *commands["Play"]], while_typing=True)
            self._take_keys([*commands["Edit"], *commands["View"], ("", "Ctrl+Y", self.editor.redo, True)])

    def _menu_of(self, name: str, commands: list[Command]) -> None:
        with widgets.menu(name) as is_open:
            for label, shortcut, action, enabled in commands if is_open else ():
                if widgets.menu_item(label, shortcut=shortcut, enabled=enabled):
                    self.editor.do(action)
                if label == "Open":
                    self._recent_menu()

    def _recent_menu(self) -> None:
        paths = recent_files()
        with widgets.menu("Open recent", enabled=bool(paths)) as is_open:
            for path in paths if is_open else ():
                with widgets.scope(path):
                    if widgets.menu_item(
                        path.name, shortcut=path.parent.name, does=str(path), spot=f"Recent {path.name}"
                    ):
                        self.files.open_path(path)

    def _take_keys(self, commands: list[Command], *, while_typing: bool = False) -> None:
        for _, shortcut, action, enabled in commands:
            *held, key = shortcut.lower().split("+")
            if key and enabled and pressed(key, ctrl="ctrl" in held, shift="shift" in held, while_typing=while_typing):
                self.editor.do(action)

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
        facts += ["Playing; F8 stops"] * bool(editor.playtest)
        imgui.text_disabled("      ".join(facts))
        if imgui.get_time() < self._problem[1]:
            imgui.same_line(0, 30)
            widgets.hint(self._problem[0], widgets.WARNING)
