"""What many entities share, and what may have a file of its own."""

from pathlib import Path


class Resource:
    """A scene refers to a resource by its file while the two agree, and otherwise holds it whole."""

    _path: Path | None = None
    _matches_file = False

    @property
    def path(self) -> Path | None:
        """The file that it was last loaded from or saved to."""
        return self._path

    def _filed(self, path: Path) -> None:
        self._path, self._matches_file = path.absolute(), True
