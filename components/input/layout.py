"""What keys are called on the player's keyboard layout. A shortcut is known by its letter, wherever that key is."""

import re
import unicodedata
from collections.abc import Callable, Mapping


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


def label_of(key: str, layout: Mapping[str, str]) -> str:
    """Return what to call a key in front of the player. `layout` has the keys that differ from a US keyboard's."""
    if len(key) == 1:
        character = key if key.isdigit() else layout.get(key, key)
        return character.upper() if len(character.upper()) == len(character) else character  # the capital of ß is SS
    if re.fullmatch(r"F\d+", key):
        return key
    words = re.findall(r"[A-Z][a-z]*|\d", key)
    if words[0] in ("Arrow", "Mouse"):
        words.reverse()
    return " ".join(words)
