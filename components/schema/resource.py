"""What many entities share: resources, which may have files of their own, and plain data."""

from pathlib import Path


class PlainData:
    """A dataclass of the engine's that is copied and saved as a game's own would be."""


class Resource:
    """A scene refers to a resource by its file while the two agree, and otherwise holds it whole."""

    _path: Path | None = None
    _file_stamp: object = None  # an edit sets it to None

    @property
    def path(self) -> Path | None:
        """The file that it was last loaded from or saved to."""
        return self._path


def note_file(resource: Resource, path: Path) -> None:
    """Remember that a resource has just been loaded from a file or saved to it."""
    _set(resource, path.absolute(), stamp_of(path))


def set_file(resource: Resource, path: Path | None) -> None:
    """Give a resource a file that it has yet to be saved to, or no file."""
    _set(resource, path, None)


def _set(resource: Resource, path: Path | None, stamp: object) -> None:
    """A resource may be a frozen dataclass, as a theme is."""
    object.__setattr__(resource, "_path", path)
    object.__setattr__(resource, "_file_stamp", stamp)


def is_edited(resource: Resource) -> bool:
    """Return whether a resource has changed since `note_file`, or never had a file."""
    return not isinstance(resource._file_stamp, tuple)


def matches_file(resource: Resource) -> bool:
    """Return whether neither a resource nor its file has changed since `note_file`."""
    return resource.path is not None and resource.path.is_file() and resource._file_stamp == stamp_of(resource.path)


def restore_edition(resource: Resource, edition: object) -> None:
    """Say that a resource with no file is again as it was when `edition_of_resource` returned something."""
    if resource.path is None and not isinstance(edition, tuple):
        _set(resource, None, edition)


def edition_of_resource(resource: Resource) -> object:
    """Return something that is equal until a resource is edited or saved."""
    if resource._file_stamp is None:
        _set(resource, resource.path, object())
    return resource._file_stamp


def stamp_of(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
