"""New, open, save and quit, with the questions that keep work from being lost."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mainframe_ecs.editor.autosave import Leftover
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.formats.loading import EDITABLE


class Files:
    def __init__(self, context: Context) -> None:
        self._editor, self._dialogs = context.editor, context.dialogs
        self.has_quit = False

    def new(self) -> None:
        self._if_saved(lambda: self._editor.show(Document()))

    def open(self) -> None:
        self._if_saved(lambda: self._dialogs.pick_file("Open", EDITABLE, self._editor.open))

    def save(self, then: Callable[[], None] = lambda: None) -> None:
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

        document = self._editor.document
        self._dialogs.pick_file("Save as", (document.suffix,), saved, saving=document.suggested_path)

    def quit(self) -> None:
        def leave() -> None:
            self._editor.autosaver.clear()
            self.has_quit = True

        if not any(each.title == "Unsaved changes" for each in self._dialogs.stack):
            self._if_saved(leave)

    def offer(self, leftover: Leftover) -> None:
        name = (leftover.path or leftover.source or Path("an untitled scene")).name
        text = f"The editor stopped with unsaved changes to {name}. It kept a copy at {time.ctime(leftover.written)}."
        recover = partial(self._if_saved, partial(self._editor.recover, leftover))
        self._dialogs.ask(
            "Recover", text, {"Recover it": recover, "Discard it": leftover.discard, "Ask next time": None}
        )

    def _if_saved(self, then: Callable[[], None]) -> None:
        self._editor.painter.release()
        if not self._editor.document.history.is_dirty:
            return then()
        text = f"{self._editor.document.name} has changes that are not saved."
        self._dialogs.ask(
            "Unsaved changes", text, {"Save them": lambda: self.save(then), "Discard them": then, "Cancel": None}
        )
