"""The files that were opened or saved last. All of a user's editors share the list."""

import json
from contextlib import suppress
from pathlib import Path

from mainframe_ecs.editor.user_folder import user_folder, write_preference

_KEPT = 12


def recent_files() -> list[Path]:
    """Return those that are still there, the latest first."""
    with suppress(OSError, ValueError, TypeError):  # a damaged list starts afresh
        return [path for path in map(Path, json.loads(_list_file().read_bytes())) if path.is_file()]
    return []


def note_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path.absolute(), *recent_files()]))[:_KEPT]
    write_preference(_list_file(), list(map(str, paths)))


def _list_file() -> Path:
    return user_folder() / "recent" / "files.json"
