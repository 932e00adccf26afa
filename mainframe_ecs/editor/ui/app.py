"""The interface in a window, or offscreen."""

import math
import signal
from contextlib import ExitStack
from pathlib import Path
from time import monotonic
from typing import Any

from mainframe_ecs.components.input.layout import key_in_layout
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.display.keyboard import glfw_name
from mainframe_ecs.display.surface import Surface
from mainframe_ecs.editor.recent import note_recent
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui.backend import Backend
from mainframe_ecs.editor.ui.shell import Shell
from mainframe_ecs.systems.gpu.offscreen import Offscreen

SIZE = (1400, 860)
_EVENTS = ("pointer_move", "pointer_down", "pointer_up", "wheel", "key_down", "key_up", "char")
_SETTLING_SECONDS = 0.7  # after input, in which a tooltip may appear
_SETTLING_FRAMES = 4  # that imgui takes to settle its layout
_ALIVE_SECONDS = 5  # after input, for which animated tiles and particles go on
_ALIVE_STEP = 1 / 30
_WATCH_SECONDS = 0.5  # between looks at the open files, in frames that are drawn anyway
_THUMBNAIL_STEP = 0.005
_THUMBNAILS_SHOWN = 0.3  # seconds between frames while they are being made


class App:
    """One that `recovers` is a designer's session: it offers autosaves, and keeps the list of recent files."""

    def __init__(self, editor: Editor, target_format: str, *, recovers: bool = True) -> None:
        self.editor = editor
        self.backend = Backend(target_format)
        self.shell = Shell(editor, self.backend)
        self._is_session = recovers
        self._recent: Path | None = None
        self._has_new_thumbnails = False
        self._quiet_seconds = 0.0  # from the last input to the last frame
        self._unwatched_seconds = 0.0
        self._frames_owed = _SETTLING_FRAMES
        for leftover in reversed(editor.autosaver.leftovers()) if recovers else ():
            self.shell.files.offer(leftover)

    def frame(self, target: Any, pixel_ratio: float, seconds: float) -> None:
        editor = self.editor
        self._quiet_seconds += seconds
        self._frames_owed -= 1
        self._has_new_thumbnails = False
        if self.backend.has_events or self.backend.is_held:
            self._quiet_seconds = 0
            self.wake()
        elif editor.playtest and editor.playtest.has_news:
            self.wake()
        self._unwatched_seconds += seconds
        if self._unwatched_seconds >= _WATCH_SECONDS and editor.painter.stroke is None:
            self._unwatched_seconds = 0
            editor.do(editor.follow_files)
        self.backend.draw(target, pixel_ratio, seconds, self.shell.draw)
        for tab in editor.tabs:
            if tab.painter.stroke is None:
                editor.do(tab.autosaver.poll, tab.document)
        if self._is_session and (file := editor.tab.file) and file != self._recent and file.is_file():
            self._recent = file
            note_recent(file)

    def wake(self) -> None:
        self._frames_owed = _SETTLING_FRAMES

    def idle(self, seconds: float) -> float:
        """Do what waits for a quiet moment, `seconds` after the last frame. Return the seconds until the next one."""
        editor = self.editor
        shell = self.shell
        is_settling = self._frames_owed > 0 or self.backend.has_events or self.backend.is_held
        if is_settling or editor.problem or (editor.playtest and editor.playtest.has_news):
            return 0
        thumbnails = shell.file_system.thumbnails
        self._has_new_thumbnails |= thumbnails.work()
        if shell.is_playing:
            return 0
        waits = [tab.autosaver.due - monotonic() for tab in editor.tabs if tab.autosaver.due is not None]
        is_alive = shell.is_alive and (shell.always_animates or self._quiet_seconds < _ALIVE_SECONDS)
        if is_alive or self._quiet_seconds < _SETTLING_SECONDS:
            waits.append(_ALIVE_STEP - seconds)
        if shell.problem_seconds > 0:
            waits.append(shell.problem_seconds - seconds)
        if self._has_new_thumbnails:  # a frame for each would take longer than making them
            waits.append(_THUMBNAILS_SHOWN - seconds if thumbnails.is_busy else 0)
        if thumbnails.is_busy:
            waits.append(_THUMBNAIL_STEP)
        return max(min(waits, default=math.inf), 0)

    def close(self) -> None:
        """Release the interface. Work that was neither saved nor discarded is kept for the next start."""
        with ExitStack() as always:
            always.callback(self.backend.close)
            always.callback(self.shell.file_system.thumbnails.close)
            always.callback(self.editor.stop_playing)
            for tab in self.editor.tabs:
                always.callback(tab.autosaver.release)
                if tab.document.history.is_dirty and not self.shell.files.has_quit:
                    always.callback(tab.autosaver.write, tab.document)


def screenshot(editor: Editor) -> Array:
    app = App(editor, "rgba8unorm", recovers=False)
    target = Offscreen(app.backend.device, SIZE)
    for _ in range(_SETTLING_FRAMES):
        while app.shell.file_system.thumbnails.work(waits=True):
            pass
        app.frame(target.texture, 1, 1 / 60)
    app.close()
    return target.pixels()[..., :3]


def run_in_window(editor: Editor) -> None:
    surface = Surface("mainframe_ecs", SIZE)
    app = App(editor, surface.format)
    drawn_at = monotonic()

    def on_event(event: dict[str, Any]) -> None:
        if "key" in event:
            event = event | {"key": key_in_layout(event["key"], glfw_name)}
        app.backend.handle(event)

    def on_close() -> None:
        app.shell.files.quit()
        app.wake()

    def frame() -> bool:
        nonlocal drawn_at
        seconds = monotonic() - drawn_at
        drawn_at += seconds
        if (texture := surface.texture()) is not None:
            app.frame(texture, surface.canvas.get_pixel_ratio(), seconds)
        surface.set_title(app.shell.title)
        return not app.shell.files.has_quit

    surface.canvas.add_event_handler(on_event, *_EVENTS)
    surface.canvas.add_event_handler(lambda event: app.wake(), "resize")
    surface.ask_before_closing(on_close)
    # The loop stops cleanly at SIGTERM only if that has a handler, and then the work is kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        surface.run_on_demand(frame, lambda: app.idle(monotonic() - drawn_at))
    finally:
        app.close()
