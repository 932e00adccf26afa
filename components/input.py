"""Named actions over keys and pointer buttons, sampled once a tick."""

import math
import string
from typing import Any

from mainframe_ecs.components import checks
from mainframe_ecs.components.canvas.viewport import PointerMode, Viewport
from mainframe_ecs.components.storage.store import Store

DEBUG_KEY = "F3"  # unless the game binds it
KEYS = frozenset(
    [
        *string.ascii_lowercase + string.digits + "`-=[]\\;',./",
        *(f"F{number}" for number in range(1, 13)),
        *(f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")),
        *("Space", "Enter", "Escape", "Tab", "Backspace", "Delete", "Insert", "Home", "End", "PageUp"),
        *("PageDown", "Shift", "Control", "Alt", "Meta", "CapsLock", "NumLock", "ScrollLock", "Pause"),
        *("PrintScreen", "MouseLeft", "MouseRight", "MouseMiddle", "WheelUp", "WheelDown"),
    ]
)


def key_name(key: str) -> str:
    """The one spelling of a key: a letter is the same key with or without Shift."""
    return "Space" if key == " " else key.lower() if len(key) == 1 else key


class Input:
    """A window and a test feed it through the same calls. What they feed shows from the next tick on."""

    def __init__(self, store: Store) -> None:
        self._viewport = store.service(Viewport)
        self._keys: dict[str, set[str]] = {}
        self._held_keys: set[str] = set()
        self._held_actions: set[str] = set()
        self._down: set[str] = set()  # actions, as of the last change
        self._changes: list[tuple[str, bool]] = []
        self._pressed: set[str] = set()
        self._just_pressed: set[str] = set()
        self._just_released: set[str] = set()
        self._pointer = self._next_pointer = self._sampled_pointer = self._motion = (0.0, 0.0)

    def bind(self, action: str, *keys: str) -> None:
        """Define an action, or add keys to it."""
        checks.instance(action, "action", str)
        names = {self._key(key) for key in keys}
        self._keys.setdefault(action, set()).update(names)

    def pressed(self, action: str) -> bool:
        """Whether it is held, or was tapped since the tick before."""
        return self._action(action) in self._pressed

    def just_pressed(self, action: str) -> bool:
        return self._action(action) in self._just_pressed

    def just_released(self, action: str) -> bool:
        return self._action(action) in self._just_released

    def axis(self, negative: str, positive: str) -> float:
        return float(self.pressed(positive) - self.pressed(negative))

    def vector(self, left: str, right: str, up: str, down: str) -> tuple[float, float]:
        """A direction no longer than 1."""
        x, y = self.axis(left, right), self.axis(up, down)
        length = max(1.0, math.hypot(x, y))
        return x / length, y / length

    @property
    def target_pointer(self) -> tuple[float, float]:
        """The pointer in the window's real pixels."""
        return self._pointer

    @property
    def viewport_pointer(self) -> tuple[float, float]:
        """The pointer in the viewport's coordinates, which picking and a HUD use."""
        x, y = self._viewport.target_to_viewport(self._pointer).tolist()
        return x, y

    @property
    def pointer(self) -> tuple[float, float]:
        """The pointer in world coordinates."""
        x, y = self._viewport.target_to_canvas(self._pointer).tolist()
        return x, y

    @property
    def pointer_motion(self) -> tuple[float, float]:
        """How far it moved since the tick before, in the window's real pixels, even while it is captured."""
        return self._motion

    def press(self, action: str) -> None:
        """Hold an action until `release`."""
        self._held_actions.add(self._action(action))
        self._note_changes()

    def release(self, action: str) -> None:
        self._held_actions.discard(self._action(action))
        self._note_changes()

    def press_key(self, key: str) -> None:
        if key == DEBUG_KEY and not any(key in keys for keys in self._keys.values()):
            self._viewport.show_debug = not self._viewport.show_debug
        self._held_keys.add(self._key(key))
        self._note_changes()

    def release_key(self, key: str) -> None:
        self._held_keys.discard(self._key(key))
        self._note_changes()

    def move_pointer(self, target_position: Any) -> None:
        x, y = checks.pair(target_position, "target_position")
        if self._viewport.pointer_mode is PointerMode.CONFINED:
            x, y = (min(max(at, 0), side - 1) for at, side in zip((x, y), self._viewport.target_size, strict=True))
        self._next_pointer = x, y

    def _sample(self, dt: float) -> None:
        now, before = self._next_pointer, self._sampled_pointer
        self._motion, self._sampled_pointer = (now[0] - before[0], now[1] - before[1]), now
        if now != self._pointer and self._viewport.pointer_mode is not PointerMode.CAPTURED:
            self._pointer = now
        if self._changes or self._just_pressed or self._just_released:
            self._just_pressed = {action for action, down in self._changes if down}
            self._just_released = {action for action, down in self._changes if not down}
            self._pressed = self._down | self._just_pressed
            self._changes = []

    def _note_changes(self) -> None:
        down = self._held_actions | {action for action, keys in self._keys.items() if keys & self._held_keys}
        self._changes += [(action, action in down) for action in down ^ self._down]
        self._down = down

    def _action(self, action: str) -> str:
        if action not in self._keys:
            raise KeyError(
                f"no action is named {action!r}, so bind it with world.input.bind; "
                + checks.nearest(action, self._keys)
            )
        return action

    @staticmethod
    def _key(key: str) -> str:
        if (name := key_name(checks.instance(key, "key", str))) not in KEYS:
            raise KeyError(f"no key is named {key!r}; {checks.nearest(key.capitalize(), sorted(KEYS))}")
        return name
