"""The FileSystem panel: a folder's files with their thumbnails, to open or to drag into the scene."""

import os
from contextlib import suppress
from pathlib import Path

from imgui_bundle import imgui

from mainframe_ecs.components.sound.sound import SUFFIXES as SOUNDS
from mainframe_ecs.components.textures.texture import Texture, require_drawable
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.editor import folders, placing
from mainframe_ecs.editor.folders import FONTS, Entry
from mainframe_ecs.editor.sheet_grids import remembered_slicer
from mainframe_ecs.editor.slicer import Slicer
from mainframe_ecs.editor.thumbnails import SIDE, Thumbnail, Thumbnails
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_dialog import AtlasDialog
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.dialogs import IMAGES
from mainframe_ecs.editor.ui.files import Files
from mainframe_ecs.editor.ui.import_dialog import ImportDialog
from mainframe_ecs.editor.ui.slicer_dialog import SlicerDialog
from mainframe_ecs.editor.ui.widgets import menu_item, vec

_PICTURES = (*IMAGES, ".svg")
_GLYPHS = dict.fromkeys(SOUNDS, "volume-high") | dict.fromkeys(FONTS, "font") | dict.fromkeys(_PICTURES, "image")
_ROW = 28  # pixels high


class FileSystem:
    def __init__(self, context: Context, files: Files) -> None:
        self._context = context
        self._editor = context.editor
        self._files = files
        self.thumbnails = Thumbnails()
        self._chosen_folder: Path | None = None
        self._search = ""
        self._selected: Path | None = None
        self._listed: object = None
        self._entries: list[Entry] = []

    @property
    def folder(self) -> Path:
        """It is that of the first open file, until the designer goes to another."""
        if self._chosen_folder is None:
            self._chosen_folder = next((tab.file.parent for tab in self._editor.tabs if tab.file), None)
        return self._chosen_folder or Path.cwd()

    def draw(self) -> None:
        folder = self.folder
        if widgets.tool("arrow-up", "Folder above", f"leave {folder}", enabled=folder != folder.parent):
            self._enter(folder.parent)
        imgui.set_next_item_width(-1)
        self._search = imgui.input_text_with_hint("##search", f"Search {folder.name or folder}", self._search)[1]
        widgets.note("Search files")
        self._list_again()
        with widgets.panel("entries", padded=False):
            if not self._entries:
                widgets.hint("No file has that in its name." if self._search else "This folder has no game files.")
            clipper = imgui.ListClipper()
            clipper.begin(len(self._entries), _ROW + imgui.get_style().item_spacing.y)
            while clipper.step():
                for entry in self._entries[clipper.display_start : clipper.display_end]:
                    with widgets.scope(entry.path):
                        self._row(entry)

    def _enter(self, folder: Path) -> None:
        self._chosen_folder = self._context.dialogs.folder = folder
        self._search = ""

    def _list_again(self) -> None:
        """A folder's time changes when a file comes or goes."""
        changed = None
        with suppress(OSError):
            changed = self.folder.stat().st_mtime_ns
        if self._listed != (key := (self.folder, self._search, changed)):
            self._listed = key
            self._entries = (
                folders.search(self.folder, self._search) if self._search else folders.entries_in(self.folder)
            )

    def _row(self, entry: Entry) -> None:
        path = entry.path
        has_thumbnail = not entry.is_folder and path.suffix.lower() not in (*SOUNDS, *FONTS)
        thumbnail = self.thumbnails.get(path) if has_thumbnail else None
        flags = imgui.SelectableFlags_.allow_double_click
        if imgui.selectable("##file", path == self._selected, flags, (0, _ROW))[0]:
            self._selected = path
            if imgui.is_mouse_double_clicked(0):
                self._editor.do(self._open, entry)
        low, high = widgets.note(f"File {path.name}")
        if not entry.is_folder:
            self._drag_or_describe(path, thumbnail)
            if imgui.is_item_clicked(1):
                self._selected = path
                imgui.open_popup("file menu")
            with widgets.popup("file menu") as is_open:
                if is_open:
                    self._menu(path)
        corner = complex(low.real + 4, (low.imag + high.imag - _ROW) / 2)
        glyph = widgets.icon("folder" if entry.is_folder else _GLYPHS.get(path.suffix.lower(), "file"))
        draw = imgui.get_window_draw_list()
        down = (_ROW - imgui.get_text_line_height()) / 2 * 1j
        if thumbnail and thumbnail.texture:
            widgets.swatch(self._context.backend, thumbnail.texture, (corner, corner + _ROW * (1 + 1j)))
        else:
            draw.add_text(vec(corner + 6 + down), imgui.get_color_u32(imgui.Col_.text_disabled), glyph)
        name = widgets.shortened(path.name, high.real - low.real - _ROW - 14)
        draw.add_text(vec(corner + _ROW + 6 + down), widgets.packed(widgets.WHITE), name)

    def _drag_or_describe(self, path: Path, thumbnail: Thumbnail | None) -> None:
        if imgui.begin_drag_drop_source():
            self._context.drag_file(path)
            imgui.text_unformatted(path.name)
            imgui.end_drag_drop_source()
        elif imgui.is_item_hovered(imgui.HoveredFlags_.delay_normal) and imgui.begin_tooltip():
            imgui.push_text_wrap_pos(3 * SIDE)
            imgui.text_unformatted(os.path.relpath(path, self.folder))
            if thumbnail:
                imgui.text_disabled(thumbnail.caption)
            if thumbnail and thumbnail.texture:
                imgui.dummy((SIDE, SIDE))
                widgets.swatch(self._context.backend, thumbnail.texture, widgets.note("Large thumbnail"))
            imgui.pop_text_wrap_pos()
            imgui.end_tooltip()

    def _menu(self, path: Path) -> None:
        editor = self._editor
        suffix = path.suffix.lower()
        if suffix not in _GLYPHS and menu_item("Open in a tab"):
            self._files.open_path(path)
        if menu_item("Place in the scene", enabled=editor.document.resource is None and suffix not in FONTS):
            editor.do(placing.place_file, editor, path, self._context.view_middle)
        if suffix in _PICTURES:
            if menu_item("New SpriteFrames from sheet…"):
                editor.do(self._slice, path)
            if menu_item("New TileSet from sheet…"):
                editor.do(self._new_tile_set, path)
            if menu_item("Import settings…"):
                editor.do(self._open, Entry(path, False))

    def _open(self, entry: Entry) -> None:
        path = entry.path
        if entry.is_folder:
            self._enter(path)
        elif path.suffix.lower() in _PICTURES:
            self._context.dialogs.show(ImportDialog(self._context, path))
        elif path.suffix.lower() in _GLYPHS:
            raise ValueError(f"{path.name} has nothing to edit; drag it onto a field in the inspector")
        else:
            self._files.open_path(path)

    def _texture(self, path: Path) -> Texture:
        return require_drawable(self._editor.resources.load_kind(path, Texture))

    def _slice(self, path: Path) -> None:
        texture = self._texture(path)
        slicer = remembered_slicer(texture) or Slicer(texture)
        self._context.dialogs.show(SlicerDialog(self._context, slicer, self._files.new_frames, by_rows=True))

    def _new_tile_set(self, path: Path) -> None:
        editor = self._editor
        texture = self._texture(path)
        editor.new(tiles := TileSet())
        editor.document.named_after = path
        tools = TileSetTools(editor.document, tiles)
        self._context.dialogs.show(AtlasDialog(self._context, tools, texture, lambda atlas: editor.prune_selection()))
