"""The keyboard, the mouse and gamepads, fed to a world's input."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.input.controls import Controls, gamepad_mappings_of
from mainframe_ecs.display.gamepads import Gamepads, add_mappings, connected_gamepads
from mainframe_ecs.display.keyboard import Keyboard
from mainframe_ecs.display.surface import Surface

_BUTTONS = {1: "MouseLeft", 2: "MouseRight", 3: "MouseMiddle"}
_NOTCH = 100  # in rendercanvas's wheel events, whose x is positive to the left and y downwards


class Devices:
    """`controls` returns the input of the world that is playing."""

    def __init__(self, surface: Surface, controls: Callable[[], Controls]) -> None:
        import glfw

        self._surface = surface
        self._controls = controls
        self._gamepads = Gamepads()
        self._mappings: tuple[str, ...] | None = None
        self._keyboard = Keyboard()
        self._has_focus: bool | None = None  # with no window manager it may never have it, and still get keys
        # The canvas's own key events garble the numpad, and do not tell left from right.
        self._canvas_on_key = glfw.set_key_callback(surface.handle, self._on_key)
        surface.canvas.add_event_handler(self._on_pointer, "pointer_move", "pointer_down", "pointer_up", "wheel")

    def poll(self) -> None:
        import glfw

        if glfw.get_window_attrib(self._surface.handle, glfw.FOCUSED):
            self._has_focus = True
        elif self._has_focus:
            self._has_focus = False
            self._keyboard.release_all(self._controls())
        if (mappings := gamepad_mappings_of(self._controls())) is not self._mappings:
            self._mappings = mappings
            add_mappings(mappings)
        self._gamepads.feed(self._controls(), connected_gamepads(), listens=self._has_focus is not False)

    def _on_key(self, window: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
        import glfw

        if action != glfw.REPEAT:
            self._keyboard.feed(self._controls(), code, down=action == glfw.PRESS)
        if self._canvas_on_key:
            self._canvas_on_key(window, code, scancode, action, modifiers)

    def _on_pointer(self, event: dict[str, Any]) -> None:
        controls = self._controls()
        kind = event["event_type"]
        controls.move_pointer(np.multiply((event["x"], event["y"]), self._surface.canvas.get_pixel_ratio()))
        if kind == "wheel":
            controls.turn_wheel((-event["dx"] / _NOTCH, -event["dy"] / _NOTCH))
        elif kind != "pointer_move" and (key := _BUTTONS.get(event["button"])):
            controls.press_key(key, kind == "pointer_down")
