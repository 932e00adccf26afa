"""The interface in a window, or offscreen."""

import signal
from time import perf_counter, sleep
from typing import Any

from mainframe_ecs.components.input.layout import key_in_layout
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.display.keyboard import glfw_name
from mainframe_ecs.display.surface import Surface
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui.backend import Backend
from mainframe_ecs.editor.ui.shell import Shell
from mainframe_ecs.systems.gpu.offscreen import Offscreen

SIZE = (1400, 860)
_EVENTS = ("pointer_move", "pointer_down", "pointer_up", "wheel", "key_down", "key_up", "char")
_IDLE_AFTER = 1.0  # seconds without input
_IDLE_NAP = 0.04  # seconds of sleep in each idle frame


class App:
    def __init__(self, editor: Editor, target_format: str, *, recovers: bool = True) -> None:
        self.editor = editor
        self.backend = Backend(target_format)
        self.shell = Shell(editor, self.backend)
        for leftover in reversed(editor.autosaver.leftovers()) if recovers else ():
            self.shell.files.offer(leftover)

    def frame(self, target: Any, pixel_ratio: float, seconds: float) -> None:
        self.backend.draw(target, pixel_ratio, seconds, self.shell.draw)
        if self.editor.painter.stroke is None:
            self.editor.do(self.editor.autosaver.poll, self.editor.document)

    def close(self) -> None:
        """Release the interface. Work that was neither saved nor discarded is kept for the next start."""
        try:
            if self.editor.document.history.is_dirty and not self.shell.files.has_quit:
                self.editor.autosaver.write(self.editor.document)
        finally:
            self.editor.autosaver.release()
            self.backend.close()


def screenshot(editor: Editor) -> Array:
    app = App(editor, "rgba8unorm", recovers=False)
    target = Offscreen(app.backend.device, SIZE)
    for _ in range(4):  # imgui takes a few frames to settle its layout
        app.frame(target.texture, 1, 1 / 60)
    app.close()
    return target.pixels()[..., :3]


def run_in_window(editor: Editor) -> None:
    surface = Surface("mainframe_ecs", SIZE)
    app = App(editor, surface.format)
    times = {"frame": perf_counter(), "event": perf_counter()}

    def on_event(event: dict[str, Any]) -> None:
        if "key" in event:
            event = event | {"key": key_in_layout(event["key"], glfw_name)}
        app.backend.handle(event)
        times["event"] = perf_counter()

    def frame() -> bool:
        preview = app.shell.frames_tab.preview
        if perf_counter() - times["event"] > _IDLE_AFTER and not (preview and preview.sprite.playing):
            sleep(_IDLE_NAP)
        seconds = perf_counter() - times["frame"]
        times["frame"] = perf_counter()
        surface.set_title(app.shell.title)
        if (texture := surface.texture()) is not None:
            app.frame(texture, surface.canvas.get_pixel_ratio(), seconds)
        return not app.shell.files.has_quit

    surface.canvas.add_event_handler(on_event, *_EVENTS)
    surface.ask_before_closing(app.shell.files.quit)
    # The loop stops cleanly at SIGTERM only if that has a handler, and then the work is kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        surface.run(frame)
    finally:
        app.close()
