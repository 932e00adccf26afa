"""New, open, save and quit, with the questions that keep work from being lost."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from mainframe_ecs.editor.autosave import Autosave
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.formats.loading import EDITABLE


class Files:
    def __init__(self, context: Context) -> None:
        self._editor = context.editor
        self._dialogs = context.dialogs
        self.has_quit = False
        self._waiting: Callable[[], None] | None = None
        self._is_committing = False

    @contextmanager
    def committing(self) -> Iterator[None]:
        """Surround the drawing of the panels. A field commits its text only when it is drawn without the caret."""
        action = self._waiting
        self._waiting = None
        if action:
            imgui.internal.clear_active_id()
        yield
        if action:
            self._is_committing = True
            self._editor.do(action)
            self._is_committing = False

    def new(self, content: object = None) -> None:
        self._if_saved(lambda: self._editor.new(content))

    def open(self) -> None:
        self._if_saved(lambda: self._dialogs.pick_file("Open", EDITABLE, self._editor.open))

    def open_path(self, path: Path) -> None:
        self._if_saved(lambda: self._editor.open(path))

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if self._waits(partial(self.save, then)):
            return
        if (path := self._editor.document.path) is None:
            return self.save_as(then)
        self._editor.problem = None
        self._editor.do(self._editor.save, path)
        if self._editor.problem:
            self._dialogs.ask(
                "Not saved", self._editor.problem, {"Save as": lambda: self.save_as(then), "Cancel": None}
            )
        else:
            then()

    def save_as(self, then: Callable[[], None] = lambda: None) -> None:
        def saved(path: Path) -> None:
            self._editor.save(path)
            then()

        if self._waits(partial(self.save_as, then)):
            return
        document = self._editor.document
        self._dialogs.pick_file("Save as", (document.suffix,), saved, saving=document.suggested_path, own=document.path)

    def quit(self) -> None:
        def leave() -> None:
            self._editor.autosaver.clear()
            self.has_quit = True

        if not any(each.title == "Unsaved changes" for each in self._dialogs.stack):
            self._if_saved(leave)

    def offer(self, leftover: Autosave) -> None:
        name = (leftover.path or leftover.source or Path("an untitled scene")).name
        text = f"The editor stopped with unsaved changes to {name}. It kept a copy at {time.ctime(leftover.written)}."
        for file in (Path(link.file).name for link in leftover.links if not link.is_current):
            text += f" {file} has changed or gone since, so the scene will hold its own copy of that."
        recover = partial(self._if_saved, partial(self._editor.recover, leftover))
        self._dialogs.ask(
            "Recover", text, {"Recover it": recover, "Discard it": leftover.discard, "Ask next time": None}
        )

    def _waits(self, action: Callable[[], None]) -> bool:
        """Put an action off for a frame if a field has the caret, so that the action sees what was typed."""
        if self._is_committing or self._dialogs.stack or not imgui.get_io().want_text_input:
            return False
        self._waiting = action
        return True

    def _if_saved(self, then: Callable[[], None]) -> None:
        if self._waits(partial(self._if_saved, then)):
            return
        self._editor.painter.release()
        if not self._editor.document.history.is_dirty:
            return then()
        text = f"{self._editor.document.name} has changes that are not saved."
        self._dialogs.ask(
            "Unsaved changes", text, {"Save them": lambda: self.save(then), "Discard them": then, "Cancel": None}
        )
