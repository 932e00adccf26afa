"""The files that were opened or saved last. All of a user's editors share the list."""

import json
from contextlib import suppress
from pathlib import Path

from mainframe_ecs.editor.user_folder import user_folder
from mainframe_ecs.formats.files import write_atomically

_KEPT = 12


def recent_files() -> list[Path]:
    """Return those that are still there, the latest first."""
    with suppress(OSError, ValueError, TypeError):  # a damaged list starts afresh
        return [path for path in map(Path, json.loads(_list_file().read_bytes())) if path.is_file()]
    return []


def note_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path.absolute(), *recent_files()]))[:_KEPT]
    with suppress(OSError):  # the list is only a convenience
        _list_file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_list_file(), json.dumps(list(map(str, paths))).encode())


def _list_file() -> Path:
    return user_folder() / "recent" / "files.json"
