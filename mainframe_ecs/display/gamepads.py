"""Gamepads, through GLFW, which must have been started."""

import os
import warnings
from collections.abc import Mapping, Sequence

from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.input.keys import GAMEPAD_BUTTONS, GAMEPADS, STICKS, TRIGGERS
from mainframe_ecs.components.input.mappings import mapping_lines

GamepadState = tuple[Sequence[int], Sequence[float]]  # GLFW's buttons and axes; a trigger rests at -1
PLAYERS_MAPPINGS = "SDL_GAMECONTROLLERCONFIG"  # the variable that Steam and mapping tools set
_AT_REST: GamepadState = [0] * len(GAMEPAD_BUTTONS), [0, 0, 0, 0, -1, -1]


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
    """Return each one's state, by GLFW's number for it."""
    import glfw

    states = {
        each: glfw.get_gamepad_state(each) for each in range(glfw.JOYSTICK_LAST + 1) if glfw.joystick_is_gamepad(each)
    }
    return {each: (list(state.buttons), list(state.axes)) for each, state in states.items() if state}


def add_mappings(lines: Sequence[str]) -> None:
    """Teach GLFW a game's mappings, and then the player's own, which override them."""
    import glfw

    try:
        lines = [*lines, *mapping_lines(os.environ.get(PLAYERS_MAPPINGS, ""))]
    except ValueError as error:
        warnings.warn(f"{PLAYERS_MAPPINGS} is ignored, since {error}", stacklevel=1)
    if lines:
        glfw.update_gamepad_mappings("\n".join(lines))


def describe_joysticks() -> list[tuple[str, str, bool]]:
    """Return each one's name and GUID, and whether GLFW has a mapping that makes it a gamepad."""
    import glfw

    return [
        (_text(glfw.get_joystick_name(each)), _text(glfw.get_joystick_guid(each)), bool(glfw.joystick_is_gamepad(each)))
        for each in filter(glfw.joystick_present, range(glfw.JOYSTICK_LAST + 1))
    ]


def _text(value: str | bytes | None) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value or ""
