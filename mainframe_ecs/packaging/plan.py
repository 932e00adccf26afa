"""What goes into a package: the game's script, its name and its assets."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

from mainframe_ecs.packaging.startup import MARK

INTERNAL = "_internal"  # the folder beside the program, with the libraries and the assets
LICENSES = "licenses"
_SCRIPTS = ("game.py", "main.py", "__main__.py")
_NEVER = (".*", "__pycache__", "*.py", "*.py[ci]", "*.spec", "*.egg-info", "*~", "Thumbs.db")
_NOT_AT_THE_TOP = ("build", "dist", "tests", "failures")
_NAME = re.compile(r'[^<>:"/\\|?*\x00-\x1f. ]([^<>:"/\\|?*\x00-\x1f]*[^<>:"/\\|?*\x00-\x1f. ])?')


@dataclass
class Plan:
    """`folder` is absolute, and the other paths start from it."""

    folder: str
    script: str
    name: str
    assets: list[str]

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), "utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text("utf-8")))


def plan_for(folder: Path, *, script: str | None = None, name: str | None = None, exclude: Sequence[str] = ()) -> Plan:
    if folder.is_file():
        raise NotADirectoryError(f"{folder} is a file; give the game's folder, and --script {folder.name}")
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no folder {folder}; check the path, which starts from {Path.cwd()}")
    folder = folder.resolve()
    name = folder.name if name is None else name
    if not _NAME.fullmatch(name) or name.casefold() in (INTERNAL, LICENSES):
        raise ValueError(f"a program cannot be named {name!r} on every system; give another with --name")
    assets = [each.relative_to(folder).as_posix() for each in _assets(folder, folder, exclude)]
    return Plan(str(folder), _script(folder, script), name, assets)


def is_package(folder: Path) -> bool:
    return (folder / INTERNAL / MARK).is_file()


def _script(folder: Path, given: str | None) -> str:
    names = _SCRIPTS if given is None else (given,)
    if (found := next((each for each in names if (folder / each).is_file()), None)) is None:
        raise FileNotFoundError(f"{folder} has no {' or '.join(names)}; name the file that starts the game in --script")
    if Path(os.path.abspath(folder / found)).parent != folder:
        raise ValueError(f"--script is {found}; give a file that lies directly in {folder}")
    try:
        compile((folder / found).read_bytes(), found, "exec")
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno} of {found} is not Python ({error.msg}); correct it") from None
    return found


def _assets(top: Path, folder: Path, exclude: Sequence[str], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, so that the package has what they lead to."""
    for path in sorted(folder.iterdir()):
        names = path.name, path.relative_to(top).as_posix()
        if any(fnmatch(name, pattern.rstrip("/")) for pattern in exclude for name in names):
            continue
        if any(fnmatch(path.name, pattern) for pattern in _NEVER):
            continue
        if path.is_file():
            yield path
        elif not path.exists():
            raise FileNotFoundError(f"{path} is a link to nothing; mend it, or give --exclude {path.name}")
        elif path.is_dir() and not _is_left_out(path, top) and path.resolve() not in (*above, folder.resolve()):
            yield from _assets(top, path, exclude, (*above, folder.resolve()))


def _is_left_out(folder: Path, top: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return is_environment or is_package(folder) or (folder.parent == top and folder.name in _NOT_AT_THE_TOP)
