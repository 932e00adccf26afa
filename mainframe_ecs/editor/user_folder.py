"""Where the editor keeps what belongs to no scene: autosaves, locks, recent files and screen sizes."""

import json
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from mainframe_ecs.formats.files import write_atomically

FOLDER = "MAINFRAME_ECS_AUTOSAVES"


def user_folder() -> Path:
    return Path(os.environ.get(FOLDER) or platformdirs.user_state_path("mainframe-ecs") / "autosaves")


def write_preference(file: Path, value: object) -> None:
    """Write a value as JSON. It is only a convenience, so a folder that cannot be written is not worth a complaint."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, json.dumps(value).encode())
