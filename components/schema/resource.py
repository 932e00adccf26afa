"""What many entities share: resources, which may have files of their own, and plain data."""

from pathlib import Path


class PlainData:
    """A dataclass of the engine's that is copied and saved as a game's own would be."""


class Resource:
    """A scene refers to a resource by its file while the two agree, and otherwise holds it whole."""

    _path: Path | None = None
    _file_stamp: tuple[int, ...] | None = None  # until the resource is edited

    @property
    def path(self) -> Path | None:
        """The file that it was last loaded from or saved to."""
        return self._path

    @property
    def _matches_file(self) -> bool:
        return self._path is not None and self._path.is_file() and self._file_stamp == _stamp_of(self._path)

    def _filed(self, path: Path) -> None:
        self._path = path.absolute()
        self._file_stamp = _stamp_of(path)


def _stamp_of(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
