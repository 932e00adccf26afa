"""Reading files into scenes. It needs no GPU, and never runs code from a file."""

import os
from pathlib import Path

from mainframe_ecs.components.errors import FormatError
from mainframe_ecs.scene import Scene


def load(path: str | os.PathLike[str]) -> Scene:
    """Read a Tiled map (.tmx) as a scene for `world.instantiate`."""
    path = Path(path)
    if not path.is_file():
        raise FileNotFoundError(f"there is no file at {path}; check the path, which starts from {Path.cwd()}")
    if path.suffix.lower() != ".tmx":
        raise FormatError(f"{path} is of a kind that cannot be loaded; give a Tiled map that is saved as .tmx")
    from mainframe_ecs.formats.tiled.maps import read_map

    return read_map(path)
