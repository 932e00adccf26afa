"""New, open, save, close and quit, with the questions that keep work from being lost."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor.autosave import Autosave
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.slicer import Slicer
from mainframe_ecs.editor.tabs import Tab
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.formats.loading import EDITABLE


class Files:
    def __init__(self, context: Context) -> None:
        self._context = context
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
        self._once_committed(partial(self._editor.new, content))

    def open(self) -> None:
        self._once_committed(lambda: self._dialogs.pick_file("Open", EDITABLE, self._editor.open))

    def open_path(self, path: Path) -> None:
        self._after_panels(partial(self._editor.open, path))

    def switch_to(self, tab: Tab) -> None:
        def switch() -> None:
            self._editor.switch_to(tab)
            if tab.is_file_changed and not tab.document.history.is_dirty:
                self._editor.revert()

        self._after_panels(switch)

    def next_tab(self, step: int) -> None:
        tabs = self._editor.tabs
        self.switch_to(tabs[(tabs.index(self._editor.tab) + step) % len(tabs)])

    def close(self, tab: Tab) -> None:
        self._after_panels(partial(self._if_saved, [tab], partial(self._editor.close, tab)))

    def revert(self) -> None:
        self._once_committed(partial(self._if_saved, [self._editor.tab], self._editor.revert))

    def play(self) -> None:
        self._once_committed(self._editor.play)

    def new_frames(self, slicer: Slicer) -> None:
        """Save sliced frames to a file of their own. A scene gets a sprite that plays them."""
        editor = self._editor

        def check(path: Path) -> None:
            editor.check_not_open(path)
            for tab in editor.tabs:
                tab.document.check_unused(path)

        def saved(path: Path) -> None:
            editor.resources.save(frames := slicer.by_rows(), path)
            middle = self._context.view_middle
            if editor.document.resource is None:
                sprite = AnimatedSprite(frames, autoplay=frames.animations[0].name)
                editor.add(path.stem, sprite, Position((round(middle.real), round(middle.imag))))
            else:
                editor.show(Document(frames, path, editor.resources), replacing=editor.tab_of(path))
            editor.report(f"Saved {path}")

        suggested = (slicer.texture.path or self._dialogs.folder / "frames").with_suffix(".mres")
        self._dialogs.pick_file("Save the SpriteFrames", (".mres",), saved, saving=suggested, check=check)

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if self._waits(partial(self.save, then)):
            return
        if (path := self._editor.document.path) is None:
            return self.save_as(then)
        self._editor.follow_files()
        if not self._editor.tab.is_file_changed:
            return self._settle_resources(partial(self._write, path, then))
        write = partial(self._settle_resources, partial(self._write, path, then))
        return self._ask_to_overwrite([path], {"Save over it": write, "Save as": partial(self.save_as, then)})

    def _settle_resources(self, then: Callable[[], None]) -> None:
        """Ask about the resources that have been changed both here and elsewhere."""
        editor = self._editor
        document = editor.document

        def keep_ours() -> None:
            document.prefer_own_resources()
            then()

        def take_theirs() -> None:
            for each in document.unsaved_resources():
                if each.path and editor.resources.is_overtaken(each):
                    editor.resources.read_again(each, each.path)
            editor.prune_selection()
            then()

        if paths := document.overtaken_files():
            self._ask_to_overwrite(paths, {"Save over it": keep_ours, "Drop my changes to it": take_theirs})
        else:
            then()

    def _ask_to_overwrite(self, paths: list[Path], answers: dict[str, Callable[[], None]]) -> None:
        lines = [f"{each.name} has been changed from elsewhere since it was opened here." for each in paths]
        text = " ".join([*lines, "Saving would lose that change."])
        self._dialogs.ask("The file has changed", text, {**answers, "Cancel": None})

    def _write(self, path: Path, then: Callable[[], None]) -> None:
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
        self._editor.follow_files()
        if document.overtaken_files():
            return self._settle_resources(partial(self.save_as, then))
        self._dialogs.pick_file(
            "Save as",
            (document.suffix,),
            saved,
            saving=document.suggested_path,
            own=document.path,
            check=self._editor.check_not_open,
        )

    def save_all(self) -> None:
        shown = self._editor.tab

        def save_the_next() -> None:
            unsaved = next((tab for tab in self._editor.tabs if tab.document.history.is_dirty), None)
            self._editor.switch_to(unsaved or shown)
            if unsaved:
                self.save(save_the_next)

        self._once_committed(save_the_next)

    def quit(self) -> None:
        def leave() -> None:
            for tab in self._editor.tabs:
                tab.autosaver.clear()
            self.has_quit = True

        if not any(each.title == "Unsaved changes" for each in self._dialogs.stack):
            self._once_committed(partial(self._if_saved, self._editor.tabs, leave))

    def offer(self, leftover: Autosave) -> None:
        name = (leftover.path or leftover.source or Path("an untitled scene")).name
        text = f"The editor stopped with unsaved changes to {name}. It kept a copy at {time.ctime(leftover.written)}."
        if leftover.is_overtaken:
            text += f" {name} has been saved since then, so the copy lacks that work."
        for file in (Path(link.file).name for link in leftover.links if not link.is_current):
            text += f" {file} has changed or gone since, so the scene will hold its own copy of that."
        recover = partial(self._editor.recover, leftover)
        self._dialogs.ask(
            "Recover", text, {"Recover it": recover, "Discard it": leftover.discard, "Ask next time": None}
        )

    def _waits(self, action: Callable[[], None]) -> bool:
        """Put an action off for a frame if a field has the caret, so that the action sees what was typed."""
        if self._is_committing or self._dialogs.stack or not imgui.get_io().want_text_input:
            return False
        self._waiting = action
        return True

    def _once_committed(self, action: Callable[[], None]) -> None:
        if not self._waits(action):
            action()

    def _after_panels(self, action: Callable[[], None]) -> None:
        """A panel asks for this while it is being drawn, and the rest of it must still find the same document."""
        self._waiting = action

    def _if_saved(self, tabs: list[Tab], then: Callable[[], None]) -> None:
        """Ask about each tab that has unsaved changes, in turn. Nothing is discarded before the last answer."""
        self._editor.painter.release()
        if not (unsaved := [tab for tab in tabs if tab.document.history.is_dirty]):
            return then()
        self._editor.switch_to(unsaved[0])
        go_on = partial(self._if_saved, unsaved[1:], then)
        text = f"{self._editor.document.name} has changes that are not saved."
        return self._dialogs.ask(
            "Unsaved changes", text, {"Save them": lambda: self.save(go_on), "Discard them": go_on, "Cancel": None}
        )
