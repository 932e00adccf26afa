"""Questions that take over the editor until they are answered. The latest is on top."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from imgui_bundle import imgui

from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import button, hint

IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")


class Dialog(Protocol):
    title: str
    size: tuple[float, float]  # a height of 0 fits the content

    def draw(self) -> bool:
        """Draw the dialog, and return whether it is done."""


class Dialogs:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.folder = Path.cwd()
        self.stack: list[Dialog] = []

    def show(self, dialog: Dialog) -> None:
        self.stack.append(dialog)

    def ask(self, title: str, text: str, answers: Mapping[str, Callable[[], object] | None]) -> None:
        self.show(_Question(self._editor, title, text, answers))

    def pick_file(
        self,
        title: str,
        suffixes: tuple[str, ...],
        then: Callable[[Path], object],
        *,
        saving: Path | None = None,
        many: bool = False,
        own: Path | None = None,
        check: Callable[[Path], object] = lambda path: None,
    ) -> None:
        """Ask for a file.

        Saving asks before it replaces any file but `own`, and `check` may refuse a path before that.
        """
        self.show(_FilePicker(self, self._editor, title, suffixes, then, saving, many, own, check))

    def draw(self) -> None:
        if not self.stack:
            return
        dialog = self.stack[-1]
        screen = imgui.get_io().display_size
        name = f"{dialog.title}###dialog {id(dialog)}"
        if not imgui.is_popup_open(name):
            imgui.open_popup(name)
        imgui.set_next_window_pos((screen.x / 2, screen.y / 2), pivot=(0.5, 0.5))
        imgui.set_next_window_size((min(dialog.size[0], screen.x - 20), min(dialog.size[1], screen.y - 20)))
        if imgui.begin_popup_modal(name, None, imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_move)[0]:
            if dialog.draw() or imgui.is_key_pressed(imgui.Key.escape):
                self.stack.remove(dialog)
                imgui.close_current_popup()
            imgui.end_popup()


class _Question:
    size: tuple[float, float] = (480, 0)

    def __init__(
        self, editor: Editor, title: str, text: str, answers: Mapping[str, Callable[[], object] | None]
    ) -> None:
        self._editor = editor
        self.title = title
        self.text = text
        self._answers = answers

    def draw(self) -> bool:
        hint(self.text, widgets.WHITE)
        imgui.spacing()
        for label, action in self._answers.items():
            if button(label):
                self._editor.do(action or (lambda: None))
                return True
            imgui.same_line()
        return False


class _FilePicker:
    """A file dialog. If the action on the file fails, the dialog stays open and shows why."""

    size: tuple[float, float] = (640, 460)

    def __init__(
        self,
        dialogs: Dialogs,
        editor: Editor,
        title: str,
        suffixes: tuple[str, ...],
        then: Callable[[Path], object],
        saving: Path | None,
        many: bool,
        own: Path | None,
        check: Callable[[Path], object],
    ) -> None:
        self._own = own
        self._check = check
        self._dialogs = dialogs
        self._editor = editor
        self.title = title
        self._suffixes = suffixes
        self._then = then
        self._saving = saving
        self._many = many
        self._name = saving.name if saving else ""
        self.problem = ""
        self._to_replace = Path()
        self._is_new = True
        self._entries: list[tuple[Path, bool]] = []  # each with whether it is a folder
        self._marked: list[Path] = []
        self._enter(saving.parent if saving else dialogs.folder)

    def draw(self) -> bool:
        if widgets.tool("arrow-up", "Parent folder", "go up one folder"):
            self._enter(self._folder.parent)
        imgui.align_text_to_frame_padding()
        imgui.text_unformatted(str(self._folder))
        with widgets.panel("files", (0, -98)):
            accepted = self._list()
        imgui.set_next_item_width(-1)
        if self._is_new:
            imgui.set_keyboard_focus_here()
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        entered, self._name = imgui.input_text_with_hint("##name", "A file's name or path", self._name, flags)
        widgets.note("File name")
        self._is_new = False
        is_replacing = self._to_replace == self._paths()[0]
        accepted |= button(
            "Replace" if is_replacing else "Save here" if self._saving else "Choose",
            enabled=bool(self._name or self._marked),
        )
        imgui.same_line()
        if button("Cancel"):
            return True
        hint(self.problem or "Ctrl+click marks several files." * self._many, widgets.WARNING if self.problem else None)
        return (accepted or entered) and self._accept()

    def _list(self) -> bool:
        for path, is_folder in self._entries:
            text = f"{widgets.icon('folder' if is_folder else 'file')}  {path.name}"
            chosen = path in self._marked or path.name == self._name
            if imgui.selectable(
                text, chosen, imgui.SelectableFlags_.allow_double_click | imgui.SelectableFlags_.no_auto_close_popups
            )[0]:
                if is_folder:
                    self._enter(path)
                elif self._many and imgui.get_io().key_ctrl:
                    self._marked = list(dict.fromkeys([*(self._marked or self._paths() * bool(self._name)), path]))
                else:
                    self._name = path.name
                    self._marked = []
                    return bool(imgui.is_mouse_double_clicked(0))
            widgets.note(path.name)
        return False

    def _paths(self) -> list[Path]:
        path = self._folder / os.path.expanduser(self._name)
        return self._marked or [
            path if path.suffix or not self._saving or os.path.isdir(path) else Path(f"{path}{self._suffixes[0]}")
        ]

    def _accept(self) -> bool:
        paths = self._paths()
        editor = self._editor
        if os.path.isdir(paths[0]):
            self._enter(paths[0])
            self._name = self._saving.name if self._saving else ""
            self._is_new = True
            return False
        editor.problem = None
        editor.do(self._check, paths[0])
        if editor.problem:
            self.problem = editor.problem
            editor.problem = None
            return False
        is_ours = paths[0].suffix.lower() in self._suffixes
        if self._saving and is_ours and os.path.exists(paths[0]) and paths[0] not in (self._to_replace, self._own):
            self._to_replace = paths[0]
            self.problem = f"{paths[0].name} is there already. Replace it, or give another name."
            return False
        for path in paths:
            editor.do(self._then, path)
        self.problem = editor.problem or ""
        editor.problem = None
        self._dialogs.folder = self._folder if self.problem else paths[0].parent
        self._is_new = True
        return not self.problem

    def _enter(self, folder: Path) -> None:
        self._folder = Path(os.path.abspath(folder))
        self._marked = []
        try:
            found = [(each, each.is_dir()) for each in self._folder.iterdir() if not each.name.startswith(".")]
        except OSError as error:
            found = []
            self.problem = str(error)
        wanted = [(each, is_folder) for each, is_folder in found if is_folder or each.suffix.lower() in self._suffixes]
        self._entries = sorted(wanted, key=lambda pair: (not pair[1], pair[0].name.casefold()))
