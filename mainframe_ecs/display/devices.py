"""The keyboard, the mouse and gamepads, fed to a world's input."""

import re
import warnings
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from mainframe_ecs.components.input.controls import UNTYPABLE, Controls, current_of, gamepad_mappings_of
from mainframe_ecs.display.gamepads import Gamepads, add_mappings, connected_gamepads
from mainframe_ecs.display.keyboard import Keyboard, current_layout
from mainframe_ecs.display.surface import Surface

_BUTTONS = {1: "MouseLeft", 2: "MouseRight", 3: "MouseMiddle"}
_NOTCH = 100  # in rendercanvas's wheel events, whose x is positive to the left and y downwards
_LAYOUT_SECONDS = 0.5  # between two looks at the keyboard's layout, since GLFW does not say when it changes


class SystemClipboard:
    @property
    def text(self) -> str:
        import glfw

        with warnings.catch_warnings(action="ignore"):  # GLFW complains of a clipboard that holds no text
            content: Any = glfw.get_clipboard_string(None)  # type: ignore[arg-type]
        return bytes(content or b"").decode(errors="replace")

    @text.setter
    def text(self, text: str) -> None:
        import glfw

        glfw.set_clipboard_string(None, text)  # type: ignore[arg-type]


class Devices:
    """`controls` returns the input of the world that is playing."""

    def __init__(self, surface: Surface, controls: Callable[[], Controls]) -> None:
        import glfw

        self._surface = surface
        self._controls = controls
        self._gamepads = Gamepads()
        self._mappings: tuple[str, ...] | None = None
        self._keyboard = Keyboard()
        self._layout_due = 0.0
        self._has_focus: bool | None = None  # with no window manager it may never have it, and still get keys
        # The canvas's own key events garble the numpad, and do not tell left from right.
        glfw.set_key_callback(surface.handle, self._queue_key)
        surface.canvas.add_event_handler(self._on_key, "key_down", "key_up")
        surface.canvas.add_event_handler(self._on_character, "char")
        surface.canvas.add_event_handler(self._on_pointer, "pointer_move", "pointer_down", "pointer_up", "wheel")

    def poll(self) -> None:
        import glfw

        if glfw.get_window_attrib(self._surface.handle, glfw.FOCUSED):
            self._has_focus = True
        elif self._has_focus:
            self._has_focus = False
            self._keyboard.release_all(self._controls())
        if perf_counter() >= self._layout_due:
            self._layout_due = perf_counter() + _LAYOUT_SECONDS
            current_of(self._controls()).feed.set_layout(current_layout())
        if (mappings := gamepad_mappings_of(self._controls())) is not self._mappings:
            self._mappings = mappings
            add_mappings(mappings)
        self._gamepads.feed(self._controls(), connected_gamepads(), listens=self._has_focus is not False)

    def _queue_key(self, window: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
        """A key waits in the canvas's queue, which keeps it in order with characters and clicks."""
        import glfw

        if action != glfw.REPEAT:
            self._surface.canvas.submit_event({"event_type": "key_down" if action else "key_up", "code": code})

    def _on_key(self, event: dict[str, Any]) -> None:
        self._keyboard.feed(self._controls(), event["code"], down=event["event_type"] == "key_down")

    def _on_character(self, event: dict[str, Any]) -> None:
        if not re.match(UNTYPABLE, event["data"]):
            current_of(self._controls()).feed.type(event["data"])

    def _on_pointer(self, event: dict[str, Any]) -> None:
        controls = self._controls()
        kind = event["event_type"]
        controls.move_pointer(np.multiply((event["x"], event["y"]), self._surface.canvas.get_pixel_ratio()))
        if kind == "wheel":
            controls.turn_wheel((-event["dx"] / _NOTCH, -event["dy"] / _NOTCH))
        elif kind != "pointer_move" and (key := _BUTTONS.get(event["button"])):
            controls.press_key(key, kind == "pointer_down")
