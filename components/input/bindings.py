"""Which keys each action has, and the keys that the interface's actions have by default."""

from collections.abc import Iterable

from mainframe_ecs.components.input.keys import DIRECTIONS, real_keys, same_device
from mainframe_ecs.components.schema import checks

INTERFACE_DEFAULTS = {
    "ui_accept": ("Enter", "NumpadEnter", "Space", "GamepadA"),
    "ui_cancel": ("Escape", "GamepadB"),
    **{f"ui_{way.lower()}": (f"Arrow{way}", f"Gamepad{way}", f"GamepadLeftStick{way}") for way in DIRECTIONS},
    "ui_focus_next": ("Tab",),
    "ui_page_up": ("PageUp",),
    "ui_page_down": ("PageDown",),
    "ui_home": ("Home",),
    "ui_end": ("End",),
    "ui_previous_tab": ("GamepadLeftBumper",),
    "ui_next_tab": ("GamepadRightBumper",),
}


class Bindings:
    """The interface's actions appear when they are first needed, so a game with no controls never has them."""

    def __init__(self) -> None:
        self.keys: dict[str, tuple[str, ...]] = {}  # by action
        self._actions: dict[str, tuple[str, ...]] = {}  # by real key
        self._declined: dict[str, set[str]] = {}  # keys that the game has unbound, which the defaults do not bring back

    def actions_of(self, key: str) -> tuple[str, ...]:
        return self._actions.get(key, ())

    def known(self, action: str) -> str:
        """Return an action's name, or raise `KeyError` if there is no such action."""
        if action not in self.keys:
            if action not in INTERFACE_DEFAULTS:
                known = [*self.keys, *INTERFACE_DEFAULTS] if str(action).startswith("ui_") else self.keys
                cure = checks.nearest(action, known)
                raise KeyError(f"no action is named {action!r}, so bind it with world.input.bind; {cure}")
            self.add(action, INTERFACE_DEFAULTS[action])
        return action

    def add(self, action: str, keys: Iterable[str]) -> None:
        self._set(action, [*self.keys.get(action, ()), *keys])

    def remove(self, action: str, keys: Iterable[str]) -> None:
        """Take some keys from an action, or all if none are given."""
        bound = self.keys[self.known(action)]
        dropped = set(keys) or {*bound, *INTERFACE_DEFAULTS.get(action, ())}
        self._declined.setdefault(action, set()).update(dropped)
        self._set(action, [key for key in bound if key not in dropped])

    def replace(self, action: str, keys: Iterable[str]) -> None:
        """Define an action as exactly these keys."""
        self._declined[action] = set(INTERFACE_DEFAULTS.get(action, ()))
        self._set(action, list(keys))

    def rebind(self, action: str, key: str, rivals: Iterable[str]) -> None:
        """Make a key an action's first, and its only one on that device. A rival that had the key loses it.

        If that leaves the rival with nothing on the device, it gets a key that the action gave up.
        """
        rivals = [self.known(each) for each in rivals if each != action]
        before = self.keys[self.known(action)]
        kept = [each for each in before if not same_device(each, key)]
        freed = [each for each in before if each not in kept and not _is_same_key(each, key)]
        self.replace(action, [key, *kept])
        for rival in rivals:
            left = [each for each in self.keys[rival] if not _is_same_key(each, key)]
            if len(left) < len(self.keys[rival]):
                is_stranded = not any(same_device(each, key) for each in left)
                self.replace(rival, [freed.pop(0), *left] if is_stranded and freed else left)

    def with_defaults(self, action: str) -> tuple[str, ...]:
        """Return the keys that an action has once the world has a control."""
        due = [key for key in INTERFACE_DEFAULTS.get(action, ()) if key not in self._declined.get(action, ())]
        return tuple(dict.fromkeys([*self.keys.get(action, ()), *due]))

    def add_interface_defaults(self) -> None:
        for action in INTERFACE_DEFAULTS:
            self.add(action, self.with_defaults(action))

    def _set(self, action: str, keys: list[str]) -> None:
        for key in _real(self.keys.get(action, ())):
            self._actions[key] = tuple(each for each in self._actions[key] if each != action)
        self.keys[action] = tuple(dict.fromkeys(keys))
        for key in _real(keys):
            self._actions[key] = tuple(sorted([*self.actions_of(key), action]))


def _is_same_key(key: str, other: str) -> bool:
    return not _real([key]).isdisjoint(real_keys(other))


def _real(keys: Iterable[str]) -> set[str]:
    return {each for key in keys for each in real_keys(key)}
