"""Whether a checkout's kernels were built from the sources that it has now.

The build writes down what it read and what it made, and the package compares that with the folders as it is imported.
Only contents count, never times, which git changes freely. setup.py loads this file alone, so it imports no other.
"""

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES

FOLDERS = ("mainframe_ecs", "components", "systems")  # where a kernel may be
SOURCE_SUFFIXES = (".pyx", ".pxd")
MODULE_SUFFIX = EXTENSION_SUFFIXES[0]  # it names this Python, so that several can share a checkout
RECORD = f"mainframe_ecs/kernels{MODULE_SUFFIX}.built"
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
ROOT = os.path.dirname(PACKAGE)
IS_CHECKOUT = not os.path.isdir(os.path.join(PACKAGE, "components"))


def files(root: str, suffixes: tuple[str, ...], folders: tuple[str, ...] = FOLDERS) -> list[str]:
    """Return the paths from `root` of the engine's files that end in one of `suffixes`."""
    found = []
    for folder in folders:
        with os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                if entry.name.startswith((".", "__pycache__")):
                    continue
                if entry.name.endswith(suffixes):
                    found.append(f"{folder}/{entry.name}")
                elif entry.is_dir():
                    found += files(root, suffixes, (f"{folder}/{entry.name}",))
    return sorted(found)


def state(root: str) -> dict[str, str]:
    """Return, by path, a checksum of each file that the kernels are built from and a mark for each built module."""
    found = {}
    for path in ["setup.py", *files(root, (*SOURCE_SUFFIXES, MODULE_SUFFIX))]:
        if path.endswith(MODULE_SUFFIX):
            found[path] = "built"
        else:
            with open(os.path.join(root, path), "rb") as file:
                found[path] = f"{zlib.crc32(file.read()):08x}"
    return found


def write_record(root: str, before: dict[str, str]) -> None:
    """Note a finished build. `before` is the state at its start, so that an edit made meanwhile is not missed."""
    sources = {path: mark for path, mark in before.items() if not path.endswith(MODULE_SUFFIX)}
    modules = {path: mark for path, mark in state(root).items() if path.endswith(MODULE_SUFFIX)}
    with open(os.path.join(root, RECORD), "w", encoding="utf-8") as file:
        file.writelines(f"{path}\t{mark}\n" for path, mark in (sources | modules).items())


def problem(root: str = ROOT) -> str | None:
    """Return what is wrong with a checkout's build, or None if it is up to date."""
    try:
        with open(os.path.join(root, RECORD), encoding="utf-8") as file:
            recorded = dict(line.partition("\t")[::2] for line in file.read().splitlines())
    except FileNotFoundError:
        return f"not built for Python {sys.version_info.major}.{sys.version_info.minor}"
    now = state(root)
    for path in sorted(recorded.keys() | now.keys()):
        if recorded.get(path) != now.get(path):
            change = "is gone" if path not in now else "is new" if path not in recorded else "has changed"
            return f"out of date, as {path} {change}"
    return None


def cure(root: str = ROOT) -> str:
    """Return the command that builds for the Python that is running. The Makefile builds only for its own."""
    is_makefiles = os.path.realpath(sys.prefix) == os.path.realpath(os.path.join(root, ".venv"))
    if is_makefiles and sys.platform != "win32":
        return f"in {root}, run: make kernels"
    return f"in {root}, run: {sys.executable} -m pip install -e ."


class Barrier:
    """An import hook that keeps a bad build from being loaded. All of the engine imports `components` first."""

    def __init__(self, found: str) -> None:
        self.found = found
        self.message = f"the compiled kernels of mainframe_ecs are {found}; {cure()}"

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "mainframe_ecs.components":
            raise ImportError(self.message, name=name)


def barrier() -> Barrier | None:
    """Return a `Barrier` if this package is in a checkout whose build is bad."""
    found = problem() if IS_CHECKOUT else None
    return Barrier(found) if found else None
