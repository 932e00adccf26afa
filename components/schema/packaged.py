"""Telling a game in a player's hands from one that is being made."""

import sys


def is_packaged() -> bool:
    return bool(getattr(sys, "frozen", False))
