"""The letters of the user's keyboard layout. A shortcut is known by its letter, wherever that key is."""

import unicodedata
from collections.abc import Callable


def key_in_layout(key: str, name_of: Callable[[int], str | None]) -> str:
    """Return what a key is in the user's layout, given what it is on a US keyboard.

    `name_of` gives the character of one of GLFW's key codes. Digits stay as they are, and so do the keys of a layout
    in another script, whose keycaps show the US letters too.
    """
    if len(key) != 1 or not "!" <= key <= "~" or key.isdigit():
        return key
    name = name_of(ord(key.upper()))
    if not name or not (name.isascii() or unicodedata.name(name[0], "").startswith("LATIN")):
        return key
    return name


def glfw_name(code: int) -> str | None:
    import glfw

    name: str | None = glfw.get_key_name(code, 0)
    return name
