"""Where the editor keeps what belongs to no scene: autosaves, locks, recent files and screen sizes."""

import os
from pathlib import Path

import platformdirs

FOLDER = "MAINFRAME_ECS_AUTOSAVES"


def user_folder() -> Path:
    return Path(os.environ.get(FOLDER) or platformdirs.user_state_path("mainframe-ecs") / "autosaves")
