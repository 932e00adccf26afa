"""GLFW's key codes, which are places on a US keyboard, fed to a world's input by name."""

from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.input.keys import KEYS, NUMPAD

# GLFW numbers each of these runs upwards from its first code.
_RUNS = {
    32: ["Space"],
    256: ["Escape", "Enter", "Tab", "Backspace", "Insert", "Delete"],
    262: ["ArrowRight", "ArrowLeft", "ArrowDown", "ArrowUp", "PageUp", "PageDown", "Home", "End"],
    280: ["CapsLock", "ScrollLock", "NumLock", "PrintScreen", "Pause"],
    290: [f"F{number}" for number in range(1, 13)],
    320: list(NUMPAD),
    340: ["Shift", "Control", "Alt", "Meta"] * 2,  # left, then right
}
NAMES = {ord(key.upper()): key for key in KEYS if len(key) == 1} | {
    code: name for first, names in _RUNS.items() for code, name in enumerate(names, first)
}


class Keyboard:
    """A name that two keys share, such as Shift, is down while either is."""

    def __init__(self) -> None:
        self._down: set[int] = set()

    def feed(self, controls: Controls, code: int, *, down: bool) -> None:
        if name := NAMES.get(code):
            (self._down.add if down else self._down.discard)(code)
            controls.press_key(name, any(NAMES[each] == name for each in self._down))

    def release_all(self, controls: Controls) -> None:
        self._down.clear()
        controls.release_all_keys()


def glfw_name(code: int) -> str | None:
    """Return the character that a key types on the player's layout."""
    import glfw

    name: str | None = glfw.get_key_name(code, 0)
    return name


def current_layout() -> tuple[tuple[str, str], ...]:
    """Return each key that types another character than on a US keyboard, with that character."""
    names = ((key, glfw_name(code)) for code, key in sorted(NAMES.items()) if len(key) == 1)
    return tuple([(key, name) for key, name in names if name and name != key and name.isprintable()])
