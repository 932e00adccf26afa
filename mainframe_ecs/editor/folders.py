"""What the FileSystem panel lists: folders, and the files that the editor can open or use."""

import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mainframe_ecs.components.sound.sound import SUFFIXES as SOUNDS
from mainframe_ecs.formats.loading import EDITABLE

FONTS = (".ttf", ".otf")
_LISTED = {*EDITABLE, *SOUNDS, *FONTS}
_SKIPPED = ("__pycache__", "node_modules", "site-packages")
_MOST_SEARCHED = 500  # folders


class Entry(NamedTuple):
    path: Path
    is_folder: bool


def entries_in(folder: Path) -> list[Entry]:
    """Return a folder's own folders, and then its files, each by name."""
    _, folders, files = next(os.walk(folder), ("", [], []))
    found = [Entry(folder / name, True) for name in folders if _is_shown(name)]
    found += [Entry(folder / name, False) for name in files if _is_listed(name)]
    return sorted(found, key=lambda each: (not each.is_folder, each.path.name.casefold()))


def search(folder: Path, text: str) -> list[Entry]:
    """Return the files in and under a folder that have some text in their names."""
    found = []
    for parent, folders, files in islice(os.walk(folder), _MOST_SEARCHED):
        folders[:] = sorted(filter(_is_shown, folders))
        found += [Path(parent, name) for name in files if _is_listed(name) and text.casefold() in name.casefold()]
    return [Entry(path, False) for path in sorted(found, key=lambda each: each.name.casefold())]


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name not in _SKIPPED


def _is_listed(name: str) -> bool:
    return _is_shown(name) and Path(name).suffix.lower() in _LISTED


def is_same_file(first: Path | None, second: Path) -> bool:
    """Return whether two names are of one file, which is there."""
    return first is not None and first.exists() and second.exists() and first.samefile(second)
