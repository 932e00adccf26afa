"""Finding, reading and replacing files."""

import json
import os
import re
import shutil
import sys
import time
import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.git_lfs import refuse_lfs_pointer
from mainframe_ecs.components.schema.origins import note_read, note_written

if sys.platform != "win32":
    import fcntl

MAX_FILE_BYTES = 1 << 30
_DRAFT = re.compile(r"\.mainframe-[0-9a-f]{12}\.part")
_ABANDONED_AFTER = 60  # seconds, for a draft on Windows
# Windows cannot replace a file that is open, and virus scanners and indexers briefly open each new one.
_RETRY_DELAYS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5) if sys.platform == "win32" else ()  # seconds


def read_bytes(path: Path) -> bytes:
    note_read(path)
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise FormatError(
            f"{path} has {size} bytes, and {MAX_FILE_BYTES} can be read; split it, or compress its layers"
        )
    data = path.read_bytes()
    if not data or data.isspace():
        raise FormatError(f"{path} is empty; save it again")
    refuse_lfs_pointer(data, path)
    return data


def read_text(path: Path) -> str:
    """Read a format that has no parser to take bytes. It is decoded as JSON would be."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise encoding_error(path, error) from None


def encoding_error(path: Path, error: UnicodeDecodeError) -> FormatError:
    line = error.object.count(b"\n", 0, error.start) + 1
    return FormatError(f"in {path}, at line {line}: it is not {error.encoding} text; save it as UTF-8")


def find_file(link: str, folders: Iterable[Path]) -> Path | None:
    """Find a file from one of `folders`, whatever slashes, letter case and accents another machine wrote."""
    steps = PurePosixPath(link.replace("\\", "/")).parts
    for folder in folders:
        with suppress(OSError, ValueError):  # a name that this system cannot have
            if (found := _followed(folder, steps)).is_file():
                return Path(os.path.abspath(found)) if _same_without_dots(found) else found.resolve()
    return None


def file_name(link: str) -> str:
    """Return the last part of a path that has either kind of slash."""
    return PurePosixPath(link.replace("\\", "/")).name


def _followed(path: Path, steps: tuple[str, ...]) -> Path:
    if (exact := path.joinpath(*steps)).is_file():
        return exact
    for step in steps:
        alike = [] if (path / step).exists() else [each for each in os.listdir(path) if _folded(each) == _folded(step)]
        path /= alike[0] if len(alike) == 1 else step
    return path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _same_without_dots(path: Path) -> bool:
    """Return whether dropping each `..` leads to the same file. It does not after a symbolic link."""
    return os.path.realpath(os.path.abspath(path)) == os.path.realpath(path)


def link_to(target: Path, folder: Path) -> str:
    """Return the path to `target` that a file in `folder` should hold."""
    try:
        return Path(os.path.relpath(target.parent.resolve() / target.name, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return target.as_posix()


def check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to save {path.name} in; make it first")


def write_atomically(path: Path, data: bytes) -> None:
    """Whatever happens, `path` holds all of its old content or all of the new."""
    check_folder(path)
    target = path.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{path} is read-only; allow writing to it, or save under another name")
    _remove_abandoned_drafts(target.parent)
    try:
        with _new_draft(target.parent) as (draft, file):
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            if sys.platform == "win32":
                file.close()  # an open file cannot be renamed there
            _replace(draft, target)
        note_written(target)
    except OSError as error:
        raise OSError(error.errno, f"{path} was not saved, and is as it was ({error.strerror or error})") from error


@contextmanager
def _new_draft(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Open a hidden file, locked so that other saves can tell it from the draft of a process that was killed."""
    while True:
        draft = folder / f".mainframe-{uuid.uuid4().hex[:12]}.part"
        try:
            with draft.open("xb") as file:
                if sys.platform != "win32":
                    with suppress(OSError):  # where a file system has no locks, no draft is ever removed
                        fcntl.flock(file, fcntl.LOCK_EX)
                if draft.exists():  # another save may have removed it just before it was locked
                    yield draft, file
                    return
        finally:
            with suppress(OSError):
                draft.unlink()


def _remove_abandoned_drafts(folder: Path) -> None:
    try:
        names = os.listdir(folder)
    except OSError:  # a folder that can be written to but not listed
        return
    for name in filter(_DRAFT.fullmatch, names):
        draft = folder / name
        with suppress(OSError):  # its save is still under way, or has just ended
            if sys.platform != "win32":
                with draft.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    draft.unlink()
            elif time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:  # Windows refuses to remove an open one
                draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    for delay in _RETRY_DELAYS:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(delay)
    os.replace(draft, target)
