"""Undo and redo."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol


class Memento(Protocol):
    """Some state as it was. `swap` exchanges that with the state as it is, so it both undoes and redoes.

    One that is about some entities' components or parents lists those entities in `touches`.
    """

    def swap(self) -> None: ...


@dataclass(eq=False)
class Entry:
    name: str
    mementos: list[Memento]

    def swap(self) -> None:
        self.mementos.reverse()
        for memento in self.mementos:
            memento.swap()


class History:
    def __init__(self) -> None:
        self.done: list[Entry] = []
        self.undone: list[Entry] = []
        self.version = 0  # counts every change, undoing included
        self.touched: set[int] = set()  # entities that have changed, other than by moving; their reader clears it
        self._saved: object = None
        self._merge: object = None

    @property
    def is_dirty(self) -> bool:
        return self._top is not self._saved

    def mark_saved(self, saved: bool = True) -> None:
        self._saved = self._top if saved else object()
        self._merge = None

    @contextmanager
    def edit(self, name: str, *mementos: Memento, merge: object = None) -> Iterator[list[Memento]]:
        """Record what the block changes as one entry; the block may add mementos first. An error undoes all of it.

        Until `seal`, edits with the same `merge` key are one entry, as the steps of a drag are.
        """
        entry = Entry(name, list(mementos))
        try:
            yield entry.mementos
        except BaseException:
            entry.swap()
            raise
        finally:
            self._note(entry)
        if merge is not None and merge == self._merge:
            self.done[-1].mementos += entry.mementos
        else:
            self.done.append(entry)
        self.undone = []
        self._merge = merge

    def retract(self, merge: object) -> None:
        """Take back the open entry of a drag, so that its next step starts from where the drag did."""
        if merge is not None and merge == self._merge:
            self.undo()
            self.undone = []

    def seal(self) -> None:
        self._merge = None

    def undo(self) -> None:
        self._move(self.done, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.done)

    @property
    def _top(self) -> Entry | None:
        return self.done[-1] if self.done else None

    def _move(self, source: list[Entry], target: list[Entry]) -> None:
        if source:
            source[-1].swap()
            self._note(source[-1])
            target.append(source.pop())
            self._merge = None

    def _note(self, entry: Entry) -> None:
        self.version += 1
        for memento in entry.mementos:
            self.touched.update(getattr(memento, "touches", ()))
