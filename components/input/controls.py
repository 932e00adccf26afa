"""Named actions over keys, buttons and sticks, sampled once a tick."""

import math
import re
from collections.abc import Iterable
from typing import Any

from mainframe_ecs.components.canvas.viewport import PointerMode, Viewport
from mainframe_ecs.components.input.current import CurrentInput
from mainframe_ecs.components.input.events import PRESSED, EventKind, Source
from mainframe_ecs.components.input.feed import Feed
from mainframe_ecs.components.input.keys import DIRECTIONS, EDITING_KEYS, KEYS, checked_key, real_keys
from mainframe_ecs.components.input.layout import label_of
from mainframe_ecs.components.input.mappings import mapping_lines
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Point
from mainframe_ecs.components.schema.packaged import is_packaged
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.store import Store

DEBUG_KEY = "F3"  # unless the game binds it, or is packaged
UNTYPABLE = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]"  # control characters, and halves of a surrogate pair
_TYPED_KEYS = {"\n": "Enter", "\t": "Tab", "\b": "Backspace"}


class Controls(Strict):
    """A window and a test feed it through the same calls. What they feed shows from the next tick on."""

    deadzone = Setting(checks.number, 0, 0.99)

    def __init__(self, store: Store) -> None:
        self.deadzone = 0.2
        self._viewport = store.service(Viewport)
        self._feed = Feed()
        self._current = CurrentInput(self._feed)
        self._action = self._feed.bindings.known
        self._gamepad_mappings: tuple[str, ...] = ()

    # Bindings

    @property
    def bindings(self) -> dict[str, tuple[str, ...]]:
        """A copy: each action with its keys."""
        return dict(self._feed.bindings.keys)

    def bind(self, action: str, *keys: str) -> None:
        """Define an action, or add keys to it. A key that is down already holds the action, but is no new press."""
        checks.instance(action, "action", str)
        self._feed.bindings.add(action, map(checked_key, keys))
        self._feed.note_rebinding()

    def unbind(self, action: str, *keys: str) -> None:
        """Take some keys from an action, by default all. The action stays defined."""
        self._feed.bindings.remove(action, map(checked_key, keys))
        self._feed.note_rebinding()

    def rebind(self, action: str, key: str, *, swap_with: Iterable[str] = ()) -> None:
        """Put a key first in an action's list, in place of its keys on that device: a gamepad, or keyboard and mouse.

        An action in `swap_with` loses the key. If it then has none on that device, it gets one of the old keys.
        """
        if isinstance(swap_with, str):
            raise TypeError(f"swap_with is {swap_with!r}; give a list of actions, such as [{swap_with!r}]")
        self._feed.bindings.rebind(action, checked_key(key), swap_with)
        self._feed.note_rebinding()

    def add_gamepad_mappings(self, mappings: str) -> None:
        """Teach the window about gamepads that it does not know, with lines as in SDL's gamecontrollerdb.txt."""
        self._gamepad_mappings += tuple(mapping_lines(mappings))

    # Reading

    def pressed(self, action: str) -> bool:
        """Whether it is held, or was tapped since the tick before."""
        return self._current.seen.strengths.get(self._action(action), 0.0) >= PRESSED

    def just_pressed(self, action: str) -> bool:
        return self._action(action) in self._current.seen.just_pressed

    def just_released(self, action: str) -> bool:
        return self._action(action) in self._current.seen.just_released

    def strength(self, action: str) -> float:
        """Return how hard it is held, from 0 to 1. Only sticks and triggers give anything between."""
        return self._current.seen.strengths.get(self._action(action), 0.0)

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
        return self._current.seen.pointer

    @property
    def viewport_pointer(self) -> tuple[float, float]:
        """The pointer in the viewport's coordinates, which picking and a HUD use."""
        x, y = self._viewport.target_to_viewport(self._current.seen.pointer).tolist()
        return x, y

    @property
    def pointer(self) -> tuple[float, float]:
        """The pointer in world coordinates."""
        x, y = self._viewport.target_to_canvas(self._current.seen.pointer).tolist()
        return x, y

    @property
    def pointer_motion(self) -> tuple[float, float]:
        """How far it moved since the tick before, in the window's real pixels, even while it is captured."""
        return self._current.seen.motion

    @property
    def wheel(self) -> tuple[float, float]:
        """How many notches it turned since the tick before, to the right and up. A trackpad gives fractions."""
        return self._current.seen.wheel

    # Keys and text

    @property
    def just_pressed_keys(self) -> tuple[str, ...]:
        """The keys and buttons that went down since the tick before, in order, whether or not they are bound."""
        return tuple([event.key for event in self._current.detail().untaken(EventKind.PRESS) if event.key])

    @property
    def text(self) -> str:
        """What was typed since the tick before, on any layout."""
        return "".join([event.text for event in self._current.detail().untaken(EventKind.TEXT)])

    @property
    def keystrokes(self) -> tuple[str, ...]:
        """Each character of `text`, in order with the names of editing keys such as "Backspace", which repeat."""
        strokes: list[str] = []
        for event in self._current.detail().untaken(EventKind.TEXT, EventKind.PRESS, EventKind.REPEAT):
            strokes += [event.key] if event.key in EDITING_KEYS else event.text
        return tuple(strokes)

    @property
    def clipboard(self) -> str:
        """The system's text in a window, and otherwise the world's own. What a tick reads of it is recorded."""
        return self._current.paste()

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        if found := re.search(r"[\x00\ud800-\udfff]", checks.instance(text, "clipboard", str)):
            raise ValueError(f"the text has {found[0]!r}, which a clipboard cannot hold; leave it out")
        self._current.copy(text)

    def capture_key(self) -> str | None:
        """Wait for a key to bind: call it in each tick until it returns one.

        Meanwhile no press reaches an action or the interface, so the player can choose Enter or an arrow too.
        """
        if key := self._current.detail().captured:
            return key
        self._feed.is_capturing = True
        self._feed.is_settled = False
        return None

    def key_label(self, key: str) -> str:
        """Return a key's name for the player: "w" is "Z" on a French layout, and "ArrowUp" is "Up Arrow"."""
        return label_of(checked_key(key), dict(self._current.detail().layout))

    # Feeding

    def press(self, action: str, strength: float = 1) -> None:
        """Hold an action until `release`."""
        self._feed.hold({Source(action=self._action(action)): checks.number(strength, "strength", 0, 1)})

    def release(self, action: str) -> None:
        self.press(action, 0)

    def tap(self, action: str) -> None:
        self.press(action)
        self.release(action)

    def press_key(self, key: str, strength: float = 1) -> None:
        """A gamepad's key with no number is the first gamepad's."""
        name = real_keys(checked_key(key))[0]
        strength = checks.number(strength, "strength", 0, 1)
        if name == DEBUG_KEY and strength and not is_packaged() and not self._feed.bindings.actions_of(name):
            self._viewport.show_debug = not self._viewport.show_debug
        self._feed.hold({Source(name): strength})

    def release_key(self, key: str) -> None:
        self.press_key(key, 0)

    def release_all_keys(self) -> None:
        """A window does this when it loses the focus."""
        self._feed.release_keys()

    def type_text(self, text: str) -> None:
        """Type characters. A newline, a tab and a backspace tap their keys."""
        pieces = re.split("([\n\t\b])", checks.instance(text, "text", str))
        if found := re.search(UNTYPABLE, "".join(pieces[::2])):
            raise ValueError(f"the text has {found[0]!r}, which no key types; leave it out, or use press_key")
        self._current.detail()
        for piece in filter(None, pieces):
            if key := _TYPED_KEYS.get(piece):
                self.press_key(key)
                self.release_key(key)
            else:
                self._feed.type(piece)

    def move_stick(self, stick: str, position: Point) -> None:
        """Tilt a stick, such as "GamepadLeftStick". Its reach beyond `deadzone` becomes its directions' strengths."""
        if not str(stick).endswith("Stick") or f"{stick}Up" not in KEYS:
            sticks = sorted(key.removesuffix("Up") for key in KEYS if key.endswith("StickUp"))
            raise KeyError(f"no stick is named {stick!r}; {checks.nearest(stick, sticks)}")
        x, y = checks.pair(position, "position")
        reach = math.hypot(x, y)
        share = reach and max(min(reach, 1) - self.deadzone, 0) / (1 - self.deadzone) / reach
        ways = zip(DIRECTIONS, (-x, x, -y, y), strict=True)
        self._feed.hold({Source(real_keys(stick + way)[0]): min(max(tilt * share, 0), 1) for way, tilt in ways})

    def move_pointer(self, target_position: Point) -> None:
        """Move it to a place in the window's real pixels."""
        x, y = checks.pair(target_position, "target_position")
        if self._viewport.pointer_mode is PointerMode.CONFINED:
            x, y = (min(max(at, 0), side - 1) for at, side in zip((x, y), self._viewport.target_size, strict=True))
        self._follow_pointer_mode()
        self._feed.pointer = (x, y)
        self._feed.is_settled = False

    def point_at(self, position: Point) -> None:
        """Move the pointer to where a point of the world shows now."""
        self.move_pointer(self._viewport.canvas_to_target(checks.pair(position, "position")))

    def turn_wheel(self, notches: Any) -> None:
        """Turn it to the right and up. Each whole notch up or down taps "WheelUp" or "WheelDown", one tap a tick."""
        self._feed.wheel.turn(checks.point(notches, "notches"))
        self._feed.is_settled = False

    def _sample(self, dt: float) -> None:
        if not self._feed.is_settled:
            self._follow_pointer_mode()
            self._current.begin(self._feed.sample(dt))

    def _follow_pointer_mode(self) -> None:
        is_captured = self._viewport.pointer_mode is PointerMode.CAPTURED
        self._feed.frozen_pointer = self._current.sample.pointer if is_captured else None

    def _edited(self) -> None:
        pass


def current_of(controls: Controls) -> CurrentInput:
    return controls._current


def gamepad_mappings_of(controls: Controls) -> tuple[str, ...]:
    return controls._gamepad_mappings
