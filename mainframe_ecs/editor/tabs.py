"""An open document, with what the editor keeps for it while another is shown."""

from pathlib import Path

from mainframe_ecs.components.schema.origins import current_stamp
from mainframe_ecs.components.schema.resource import is_edited, matches_file
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.editor.autosave import Autosaver
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.folders import is_same_file
from mainframe_ecs.editor.painting import Painter
from mainframe_ecs.editor.timeline import Timeline


class Tab:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.painter = Painter(document.history)
        self.timeline = Timeline(document)
        self.autosaver = Autosaver()
        self.selection: list[int] = []
        self.source: TileSource | None = None
        self.tiles: list[Cell] = []
        self.losses: dict[str, list[str]] = {}  # what reading each file left out, until the designer dismisses it
        self.note_file()

    @property
    def file(self) -> Path | None:
        return self.document.path or self.document.source

    @property
    def is_blank(self) -> bool:
        """Whether it is a new scene that nothing has been done to, which the next file may replace."""
        document = self.document
        return self.file is None and document.resource is None and not document.history.version

    @property
    def is_file_changed(self) -> bool:
        """Whether its file has been written from elsewhere since it was read or saved here."""
        document = self.document
        if self.file is None or self._stamp_now() in (None, self._stamp):
            return False
        return not (document.resource and document.resources.is_in_step(document.resource, self.file))

    @property
    def is_stale(self) -> bool:
        """Whether its file has changed, or a file that it uses."""
        used = (each for each in self.document.used_resources() if each.path and not is_edited(each))
        return self.is_file_changed or not all(map(matches_file, used))

    def holds(self, path: Path) -> bool:
        return self.file == path or is_same_file(self.file, path)

    def note_file(self) -> None:
        """Remember that the file has just been read or written."""
        self._stamp: object = self._stamp_now()

    def distrust_file(self) -> None:
        """Remember that the file has something that the document lacks."""
        self._stamp = object()

    def _stamp_now(self) -> object:
        return current_stamp(self.file) if self.file else None
