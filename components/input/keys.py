"""The names of keys. A mouse button, a gamepad's button and each direction of a stick are keys too."""

import re
import string

from mainframe_ecs.components.schema import checks

GAMEPADS = 4
STICKS = ("LeftStick", "RightStick")
DIRECTIONS = ("Left", "Right", "Up", "Down")
MODIFIERS = ("Alt", "Control", "Meta", "Shift")
EDITING_KEYS = frozenset(
    [
        "Backspace",
        "Delete",
        "Enter",
        "NumpadEnter",
        "Tab",
        "Escape",
        "Home",
        "End",
        *(f"Arrow{way}" for way in DIRECTIONS),
    ]
)
TRIGGERS = ("LeftTrigger", "RightTrigger")
# In the order of GLFW's standard layout.
GAMEPAD_BUTTONS = (
    *("A", "B", "X", "Y", "LeftBumper", "RightBumper", "Back", "Start", "Guide"),
    *("LeftStickClick", "RightStickClick", "Up", "Right", "Down", "Left"),
)
# In the order of GLFW's key codes.
NUMPAD = tuple(
    f"Numpad{key}" for key in (*string.digits, "Decimal", "Divide", "Multiply", "Subtract", "Add", "Enter", "Equal")
)
KEYS = frozenset(
    [
        *string.ascii_lowercase + string.digits + "`-=[]\\;',./",
        *(f"F{number}" for number in range(1, 13)),
        *NUMPAD,
        *(f"Arrow{way}" for way in DIRECTIONS),
        *("Space", "Enter", "Escape", "Tab", "Backspace", "Delete", "Insert", "Home", "End", "PageUp"),
        *("PageDown", "Shift", "Control", "Alt", "Meta", "CapsLock", "NumLock", "ScrollLock", "Pause"),
        *("PrintScreen", "MouseLeft", "MouseRight", "MouseMiddle", "WheelUp", "WheelDown"),
        *(
            f"Gamepad{number}{part}"
            for number in ("", *range(1, GAMEPADS + 1))
            for part in (*GAMEPAD_BUTTONS, *TRIGGERS, *(stick + way for stick in STICKS for way in DIRECTIONS))
        ),
    ]
)
_FOLDED = {key.lower(): key for key in KEYS}


def key_name(key: str) -> str:
    """The one spelling of a key: a letter is the same key with or without Shift."""
    return "Space" if key == " " else key.lower() if len(key) == 1 else key


def checked_key(key: str) -> str:
    if (name := key_name(checks.instance(key, "key", str))) not in KEYS:
        alike = _FOLDED.get(key.lower()) or _FOLDED.get(f"arrow{key.lower()}") or key[:1].upper() + key[1:]
        raise KeyError(f"no key is named {key!r}; {checks.nearest(alike, sorted(KEYS))}")
    return name


def same_device(key: str, other: str) -> bool:
    """Whether two keys can be on one gamepad, or are both on none. The keyboard and the mouse count as one device."""
    first, second = ({re.sub(r"(Gamepad\d)?.*", r"\1", each) for each in real_keys(name)} for name in (key, other))
    return bool(first & second)


def real_keys(key: str) -> list[str]:
    """A gamepad's key with no number stands for that key on each gamepad."""
    if re.match(r"Gamepad\D", key):
        return [key.replace("Gamepad", f"Gamepad{number}") for number in range(1, GAMEPADS + 1)]
    return [key]
