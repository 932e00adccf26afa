"""The size of each game's screen. It is no part of a scene, and stays in the user's folder."""

import json
from contextlib import suppress
from pathlib import Path

from mainframe_ecs.editor.user_folder import user_folder, write_preference

USUAL_SIZE = (1280, 720)  # of a game's window, unless it asks for another
LONGEST_SIDE = 8192


def screen_size_for(folder: Path) -> tuple[int, int]:
    """Return the size that was last set for a folder, or else for the nearest above it."""
    sizes = _read()
    folder = folder.resolve()
    return next((sizes[str(each)] for each in (folder, *folder.parents) if str(each) in sizes), USUAL_SIZE)


def remember_screen_size(folder: Path, size: tuple[int, int]) -> None:
    write_preference(_file(), _read() | {str(folder.resolve()): size})


def within_range(width: int, height: int) -> tuple[int, int]:
    return min(max(width, 1), LONGEST_SIDE), min(max(height, 1), LONGEST_SIDE)


def _file() -> Path:
    return user_folder() / "screens" / "sizes.json"


def _read() -> dict[str, tuple[int, int]]:
    with suppress(OSError, ValueError, TypeError, AttributeError):  # a lost size is not worth a complaint
        return {folder: within_range(*size) for folder, size in json.loads(_file().read_bytes()).items()}
    return {}
