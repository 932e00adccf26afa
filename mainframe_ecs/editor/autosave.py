"""Copies of unsaved work. An editor holds a lock on its own, so one that is not locked was left by a crash."""

import json
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import filelock

from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.links import Link, links_of
from mainframe_ecs.editor.resources import OpenResources, Report
from mainframe_ecs.editor.user_folder import user_folder
from mainframe_ecs.formats.files import write_atomically

INTERVAL = 20  # seconds


class Autosave(NamedTuple):
    copy: Path
    path: Path | None
    source: Path | None
    written: float
    links: tuple[Link, ...] = ()

    @property
    def is_overtaken(self) -> bool:
        """Whether its file has been saved since it was written."""
        return self.path is not None and self.path.is_file() and self.path.stat().st_mtime > self.written

    def recover(self, report: Report, resources: OpenResources) -> Document:
        document = Document.open(self.copy, resources)
        document.path = self.path
        document.source = self.source
        for link in self.links:
            if not link.restore(document):
                report(f"{link.file} has changed or gone, so the scene now holds its own copy of that {link.kind}")
        document.history.mark_saved(False)
        return document

    def discard(self) -> None:
        for suffix in (".json", ".mscene", ".mres", ".lock"):
            with suppress(OSError):
                self.copy.with_suffix(suffix).unlink()


class Autosaver:
    def __init__(self) -> None:
        self._folder = user_folder()
        self._stem = self._folder / uuid.uuid4().hex
        self._lock = filelock.FileLock(self._stem.with_suffix(".lock"))
        self._kept: object = None
        self._due: float | None = None

    def leftovers(self) -> list[Autosave]:
        """Return the autosaves that crashed editors left, the latest first."""
        found = []
        for note in self._folder.glob("*.json"):
            with (
                suppress(OSError, ValueError, KeyError, TypeError),
                filelock.FileLock(note.with_suffix(".lock"), timeout=0),
            ):
                facts = json.loads(note.read_text("utf-8"))
                path, source = (facts[key] and Path(facts[key]) for key in ("path", "source"))
                copy = note.with_suffix(facts["suffix"])
                links = tuple(Link(*each) for each in facts.get("links", ()))
                found.append(Autosave(copy, path, source, copy.stat().st_mtime, links))
        return sorted(found, key=lambda each: -each.written)

    def poll(self, document: Document, now: float | None = None) -> None:
        """Write an autosave `INTERVAL` after the first change that the last one lacks.

        Delete it once nothing is unsaved.
        """
        now = time.monotonic() if now is None else now
        if not document.history.is_dirty:
            self.clear()
        elif self._kept != (document, document.history.version):
            self._due = self._due or now + INTERVAL
            if now >= self._due:
                self._due = None
                self.write(document)

    @property
    def due(self) -> float | None:
        """The `time.monotonic` at which `poll` will next write, if it has anything to."""
        return self._due

    def write(self, document: Document) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire()
        copy = self._stem.with_suffix(document.suffix)
        write_atomically(copy, document.as_bytes(copy))
        facts = {
            "path": document.path,
            "source": document.source,
            "suffix": document.suffix,
            "links": links_of(document),
        }
        write_atomically(copy.with_suffix(".json"), json.dumps(facts, default=str).encode())
        self._kept = document, document.history.version
        self._due = None

    def clear(self) -> None:
        if self._lock.is_locked:
            self.release()
            Autosave(self._stem, None, None, 0).discard()
        self._kept = self._due = None

    def release(self) -> None:
        self._lock.release()
