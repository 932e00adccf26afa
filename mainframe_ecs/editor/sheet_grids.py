"""The last grid that each picture was sliced by. A project keeps them in `.mainframe/cache/sheet_grids.json`."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.editor.slicer import Slicer, Slicing
from mainframe_ecs.formats.files import write_atomically

_FOLDER = ".mainframe"
_PROJECT_SIGNS = _FOLDER, "pyproject.toml", ".git"
_PAIRS = "counts", "size", "separation", "offset"


def remembered_slicer(texture: Texture) -> Slicer | None:
    """Return a slicer with a picture's last grid, or None if it has none that can be read."""
    if texture.path:
        file, name = _place_of(texture.path)
        with suppress(KeyError, TypeError, ValueError):
            grid = _read(file)[name]
            pairs: dict[str, Any] = {each: checks.int_pair(grid[each], each, 0) for each in _PAIRS}
            return Slicer(texture, Slicing[grid["mode"]], **pairs)
    return None


def remember(slicer: Slicer) -> None:
    """Keep a slicer's grid. It is only a convenience, so a folder that cannot be written to goes without."""
    if slicer.texture.path:
        file, name = _place_of(slicer.texture.path)
        grids = _read(file) | {name: {"mode": slicer.mode.name} | {each: getattr(slicer, each) for each in _PAIRS}}
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            (file.parent / ".gitignore").write_text("*\n", "utf-8")
            write_atomically(file, json.dumps(grids).encode())


def _place_of(picture: Path) -> tuple[Path, str]:
    """Return the file for a picture's grid, and its name there. A picture in no project has its own folder for one."""
    picture = picture.resolve()
    projects = (each for each in picture.parents if any((each / sign).exists() for sign in _PROJECT_SIGNS))
    project = next(projects, picture.parent)
    return project / _FOLDER / "cache" / "sheet_grids.json", picture.relative_to(project).as_posix()


def _read(file: Path) -> dict[str, Any]:
    with suppress(OSError, TypeError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return {}
