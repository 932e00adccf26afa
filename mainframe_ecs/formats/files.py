"""Finding, reading and replacing files."""

import codecs
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mainframe_ecs.components.schema.errors import FormatError

MAX_FILE_BYTES = 1 << 30


def read_bytes(path: Path) -> bytes:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise FormatError(
            f"{path} has {size} bytes, and {MAX_FILE_BYTES} can be read; split it, or compress its layers"
        )
    return path.read_bytes()


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)


def decoded(data: bytes, path: Path, encoding: str = "utf-8") -> str:
    """A byte-order mark overrides `encoding`."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FormatError(f"in {path}, at line {line}: it is not {encoding} text; save it as UTF-8") from None
    if not text or text.isspace():
        raise FormatError(f"{path} is empty; save it again")
    return text


def find_file(link: str, folders: Iterable[Path], beside: Path) -> Path | None:
    """A file as another machine spelt its path: from one of `folders`, or else by its name alone `beside`."""
    parts = PurePosixPath(link.replace("\\", "/")).parts
    for folder, steps in (*((folder, parts) for folder in folders), (beside, parts[-1:])):
        with suppress(OSError, ValueError):  # a name that this system cannot have
            if (found := _followed(folder, steps)).is_file():
                return Path(os.path.abspath(found)) if _same_without_dots(found) else found.resolve()
    return None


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
    """It is not, where `..` follows a symbolic link."""
    return os.path.realpath(os.path.abspath(path)) == os.path.realpath(path)


def link_to(target: Path, folder: Path) -> str:
    """The path that a file in `folder` should hold."""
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
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, f"{path} was not saved, and is as it was ({error.strerror or error})") from error
    finally:
        with suppress(OSError):
            draft.unlink()
