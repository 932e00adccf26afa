"""The keyboard, the mouse and gamepads, fed to a world's input."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.input.keys import GAMEPAD_BUTTONS, GAMEPADS, STICKS, TRIGGERS
from mainframe_ecs.display.keyboard import Keyboard
from mainframe_ecs.display.surface import Surface

GamepadState = tuple[Sequence[int], Sequence[float]]  # GLFW's buttons and axes; a trigger rests at -1
_BUTTONS = {1: "MouseLeft", 2: "MouseRight", 3: "MouseMiddle"}
_AT_REST: GamepadState = [0] * len(GAMEPAD_BUTTONS), [0, 0, 0, 0, -1, -1]


class Devices:
    """`controls` gives those of the world that is playing."""

    def __init__(self, surface: Surface, controls: Callable[[], Controls]) -> None:
        import glfw

        self._surface = surface
        self._controls = controls
        self._gamepads = Gamepads()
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
        key = _BUTTONS.get(event.get("button", 0))
        if kind == "wheel" and event["dy"]:
            key = "WheelUp" if event["dy"] < 0 else "WheelDown"
        if key and kind != "pointer_up":
            controls.press_key(key)
        if key and kind != "pointer_down":
            controls.release_key(key)


class Gamepads:
    """Each takes the lowest free number when it is plugged in, and keeps it."""

    def __init__(self) -> None:
        self._joysticks: list[int | None] = [None] * GAMEPADS
        self._states = [_AT_REST] * GAMEPADS

    def feed(self, controls: Controls, states: Mapping[int, GamepadState], *, listens: bool = True) -> None:
        self._joysticks = [each if each in states else None for each in self._joysticks]
        for joystick in states:
            if joystick not in self._joysticks and None in self._joysticks:
                self._joysticks[self._joysticks.index(None)] = joystick
        for slot, held in enumerate(self._joysticks):
            state = states[held] if held is not None and listens else _AT_REST
            if state != self._states[slot]:
                _feed_changes(controls, f"Gamepad{slot + 1}", self._states[slot], state)
                self._states[slot] = state


def _feed_changes(controls: Controls, name: str, before: GamepadState, now: GamepadState) -> None:
    for button, was, down in zip(GAMEPAD_BUTTONS, before[0], now[0], strict=True):
        if was != down:
            controls.press_key(name + button, down)
    for at, stick in enumerate(STICKS):
        controls.move_stick(name + stick, now[1][2 * at : 2 * at + 2])
    for trigger, pull in zip(TRIGGERS, now[1][4:], strict=True):
        controls.press_key(name + trigger, min(max((pull + 1) / 2, 0), 1))


def connected_gamepads() -> dict[int, GamepadState]:
    """By GLFW's number. GLFW must have been started."""
    import glfw

    states = {
        each: glfw.get_gamepad_state(each) for each in range(glfw.JOYSTICK_LAST + 1) if glfw.joystick_is_gamepad(each)
    }
    return {each: (list(state.buttons), list(state.axes)) for each, state in states.items() if state}
