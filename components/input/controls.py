"""Named actions over keys, buttons and sticks, sampled once a tick."""

import math
from typing import Any, NamedTuple

from mainframe_ecs.components.canvas.viewport import PointerMode, Viewport
from mainframe_ecs.components.input.keys import DIRECTIONS, KEYS, checked_key, real_keys
from mainframe_ecs.components.input.mappings import mapping_lines
from mainframe_ecs.components.input.wheel import Wheel
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Point
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.store import Store

DEBUG_KEY = "F3"  # unless the game binds it
PRESSED = 0.5  # the strength from which an action counts as pressed
_STILL = (0.0, 0.0)


class Sample(NamedTuple):
    """All that one tick sees."""

    strengths: dict[str, float]
    just_pressed: frozenset[str] = frozenset()
    just_released: frozenset[str] = frozenset()
    pointer: tuple[float, float] = _STILL
    motion: tuple[float, float] = _STILL
    wheel: tuple[float, float] = _STILL


class Controls(Strict):
    """A window and a test feed it through the same calls. What they feed shows from the next tick on."""

    deadzone = Setting(checks.number, 0, 0.99)

    def __init__(self, store: Store) -> None:
        self.deadzone = 0.2
        self._viewport = store.service(Viewport)
        self._bindings: dict[str, list[str]] = {}
        self._real_keys: dict[str, set[str]] = {}
        self._held_keys: dict[str, float] = {}
        self._held_actions: dict[str, float] = {}
        self._strengths: dict[str, float] = {}  # as of the last change
        self._presses: dict[str, float] = {}  # since the last tick
        self._releases: set[str] = set()
        self._next_pointer = _STILL
        self._sampled_pointer = _STILL
        self._wheel = Wheel()
        self._gamepad_mappings: tuple[str, ...] = ()
        self._now = Sample({})
        self._is_settled = True

    # Bindings

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy: each action with its keys."""
        return {action: tuple(keys) for action, keys in self._bindings.items()}

    def bind(self, action: str, *keys: str) -> None:
        """Define an action, or add keys to it. A key that is down already holds the action, but is no new press."""
        checks.instance(action, "action", str)
        self._rebind(action, [*self._bindings.get(action, ()), *map(checked_key, keys)])

    def unbind(self, action: str, *keys: str) -> None:
        """Take some keys from an action, by default all. The action stays defined."""
        bound = self._bindings[self._action(action)]
        dropped = set(map(checked_key, keys or bound))
        self._rebind(action, [key for key in bound if key not in dropped])

    def add_gamepad_mappings(self, mappings: str) -> None:
        """Teach the window about gamepads that it does not know, with lines as in SDL's gamecontrollerdb.txt."""
        self._gamepad_mappings += tuple(mapping_lines(mappings))

    # Reading

    def pressed(self, action: str) -> bool:
        """Whether it is held, or was tapped since the tick before."""
        return self._now.strengths.get(self._action(action), 0.0) >= PRESSED

    def just_pressed(self, action: str) -> bool:
        return self._action(action) in self._now.just_pressed

    def just_released(self, action: str) -> bool:
        return self._action(action) in self._now.just_released

    def strength(self, action: str) -> float:
        """Return how hard it is held, from 0 to 1. Only sticks and triggers give anything between."""
        return self._now.strengths.get(self._action(action), 0.0)

    def axis(self, negative: str, positive: str) -> float:
        return self.strength(positive) - self.strength(negative)

    def vector(self, left: str, right: str, up: str, down: str) -> tuple[float, float]:
        """A direction no longer than 1."""
        x = self.axis(left, right)
        y = self.axis(up, down)
        length = max(1.0, math.hypot(x, y))
        return x / length, y / length

    @property
    def target_pointer(self) -> tuple[float, float]:
        """The pointer in the window's real pixels."""
        return self._now.pointer

    @property
    def viewport_pointer(self) -> tuple[float, float]:
        """The pointer in the viewport's coordinates, which picking and a HUD use."""
        x, y = self._viewport.target_to_viewport(self._now.pointer).tolist()
        return x, y

    @property
    def pointer(self) -> tuple[float, float]:
        """The pointer in world coordinates."""
        x, y = self._viewport.target_to_canvas(self._now.pointer).tolist()
        return x, y

    @property
    def pointer_motion(self) -> tuple[float, float]:
        """How far it moved since the tick before, in the window's real pixels, even while it is captured."""
        return self._now.motion

    @property
    def wheel(self) -> tuple[float, float]:
        """How many notches it turned since the tick before, to the right and up. A trackpad gives fractions."""
        return self._now.wheel

    # Feeding

    def press(self, action: str, strength: float = 1) -> None:
        """Hold an action until `release`."""
        self._hold(self._held_actions, {self._action(action): checks.number(strength, "strength", 0, 1)})

    def release(self, action: str) -> None:
        self.press(action, 0)

    def tap(self, action: str) -> None:
        self.press(action)
        self.release(action)

    def press_key(self, key: str, strength: float = 1) -> None:
        """A gamepad's key with no number is the first gamepad's."""
        name = real_keys(checked_key(key))[0]
        strength = checks.number(strength, "strength", 0, 1)
        if name == DEBUG_KEY and strength and not any(name in keys for keys in self._real_keys.values()):
            self._viewport.show_debug = not self._viewport.show_debug
        self._hold(self._held_keys, {name: strength})

    def release_key(self, key: str) -> None:
        self.press_key(key, 0)

    def release_all_keys(self) -> None:
        """A window does this when it loses the focus."""
        self._hold(self._held_keys, dict.fromkeys(self._held_keys, 0.0))

    def move_stick(self, stick: str, position: Point) -> None:
        """Tilt a stick, such as "GamepadLeftStick". Its reach beyond `deadzone` becomes its directions' strengths."""
        if not str(stick).endswith("Stick") or f"{stick}Up" not in KEYS:
            sticks = sorted(key.removesuffix("Up") for key in KEYS if key.endswith("StickUp"))
            raise KeyError(f"no stick is named {stick!r}; {checks.nearest(stick, sticks)}")
        x, y = checks.pair(position, "position")
        reach = math.hypot(x, y)
        share = reach and max(min(reach, 1) - self.deadzone, 0) / (1 - self.deadzone) / reach
        ways = zip(DIRECTIONS, (-x, x, -y, y), strict=True)
        self._hold(self._held_keys, {real_keys(stick + way)[0]: min(max(tilt * share, 0), 1) for way, tilt in ways})

    def move_pointer(self, target_position: Point) -> None:
        """Move it to a place in the window's real pixels."""
        x, y = checks.pair(target_position, "target_position")
        if self._viewport.pointer_mode is PointerMode.CONFINED:
            x, y = (min(max(at, 0), side - 1) for at, side in zip((x, y), self._viewport.target_size, strict=True))
        self._next_pointer = (x, y)
        self._is_settled = False

    def point_at(self, position: Point) -> None:
        """Move the pointer to where a point of the world shows now."""
        self.move_pointer(self._viewport.canvas_to_target(checks.pair(position, "position")))

    def turn_wheel(self, notches: Any) -> None:
        """Turn it to the right and up. Each whole notch up or down taps "WheelUp" or "WheelDown", one tap a tick."""
        self._wheel.turn(checks.point(notches, "notches"))
        self._is_settled = False

    def _sample(self, dt: float) -> None:
        if self._is_settled:
            return
        wheel, wheel_key = self._wheel.take()
        if wheel_key:
            self.press_key(wheel_key)
            self.release_key(wheel_key)
        at = self._next_pointer
        before = self._sampled_pointer
        motion = (at[0] - before[0], at[1] - before[1])
        self._sampled_pointer = at
        taps = {action: peak for action, peak in self._presses.items() if self._strengths.get(action, 0) < PRESSED}
        pointer = self._now.pointer if self._viewport.pointer_mode is PointerMode.CAPTURED else at
        strengths = self._strengths | taps
        self._now = Sample(strengths, frozenset(self._presses), frozenset(self._releases), pointer, motion, wheel)
        is_moving = any(motion) or pointer != at or any(wheel) or wheel_key
        self._is_settled = not (self._presses or self._releases or is_moving)
        self._presses = {}
        self._releases = set()

    def _take_over(self, other: "Controls") -> None:
        """Keys that are down stay down, but are not pressed anew: the key that left a menu must not open it again."""
        self._held_keys = dict(other._held_keys)
        self._next_pointer = other._next_pointer
        self._note_changes()
        self._presses = {}
        self._sampled_pointer = other._next_pointer

    def _rebind(self, action: str, keys: list[str]) -> None:
        self._bindings[action] = list(dict.fromkeys(keys))
        self._real_keys[action] = {each for key in keys for each in real_keys(key)}
        presses = dict(self._presses)
        self._note_changes()
        self._presses = presses  # or the key that a player chose for an action would set it off

    def _hold(self, held: dict[str, float], strengths: dict[str, float]) -> None:
        for name, strength in strengths.items():
            held.pop(name, None)
            if strength:
                held[name] = strength
        self._note_changes()

    def _note_changes(self) -> None:
        before = self._strengths
        now = dict(self._held_actions)
        for key, strength in self._held_keys.items():
            now |= {name: max(strength, now.get(name, 0)) for name, keys in self._real_keys.items() if key in keys}
        self._note_edges(before, now)
        self._strengths = now

    def _note_edges(self, before: dict[str, float], now: dict[str, float]) -> None:
        self._presses |= {name: each for name, each in now.items() if each >= PRESSED > before.get(name, 0)}
        self._releases |= {name for name, each in before.items() if each >= PRESSED > now.get(name, 0)}
        self._is_settled = False

    def _action(self, action: str) -> str:
        if action not in self._bindings:
            cure = checks.nearest(action, self._bindings)
            raise KeyError(f"no action is named {action!r}, so bind it with world.input.bind; {cure}")
        return action

    def _edited(self) -> None:
        pass


def gamepad_mappings_of(controls: Controls) -> tuple[str, ...]:
    return controls._gamepad_mappings
