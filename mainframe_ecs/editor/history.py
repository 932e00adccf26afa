"""Undo and redo."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

READ_AGAIN = object()  # the edition of a resource that has been read from its file since its last edit


class Memento(Protocol):
    """Some state as it was. `swap` exchanges that with the state as it is, so it both undoes and redoes.

    One that is about some entities' components or parents lists those entities in `touches`. One that is about a
    resource, which other documents may edit too, has it in `resource`.
    """

    def swap(self) -> None: ...


@dataclass(eq=False)
class Entry:
    name: str
    mementos: list[Memento]
    # For each resource that it changes: the edition that it must be at for a swap, and the one that it is at after.
    editions: dict[Any, tuple[object, object]] = field(default_factory=dict)

    def swap(self) -> None:
        self.mementos.reverse()
        for memento in self.mementos:
            memento.swap()


class History:
    """Histories that may edit the same resources share `editions`, so that none undoes another's work."""

    def __init__(self, editions: MutableMapping[Any, object] | None = None) -> None:
        self._editions = {} if editions is None else editions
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
        self._claim(entry.mementos)
        self.undone = []
        self._merge = merge

    def retract(self, merge: object) -> None:
        """Take back the open entry of a drag, so that its next step starts from where the drag did."""
        if merge is not None and merge == self._merge:
            self.undo()
            self.undone = []

    def mark(self) -> tuple[Entry | None, int]:
        """Return the present end of the history, for `has_grown` and `surround`."""
        return self._top, len(self._top.mementos) if self._top else 0

    def has_grown(self, mark: tuple[Entry | None, int]) -> bool:
        return self.mark() != mark and not self.undone

    def surround(self, mark: tuple[Entry | None, int], before: Memento, after: Memento) -> None:
        """Put mementos before and after those of the one edit that was made since a mark."""
        entry = self.done[-1]
        entry.mementos.insert(mark[1] if entry is mark[0] else 0, before)
        entry.mementos.append(after)

    @contextmanager
    def amending(self) -> Iterator[list[Memento]]:
        """Make what the block changes part of the last entry. An error takes back that whole entry."""
        try:
            yield self.done[-1].mementos
        except BaseException:
            self.undo()
            self.undone = []
            raise
        self._claim(self.done[-1].mementos)

    def seal(self) -> None:
        self._merge = None

    def undo(self) -> None:
        self._move(self.done, self.undone)

    def redo(self) -> None:
        self._move(self.undone, self.done)

    def go_to_saved(self) -> None:
        """Undo or redo up to the state that was saved, as far as that can be done."""
        with suppress(ValueError):
            while self.is_dirty and (self._saved is None or self._saved in self.done):
                self.undo()
            while self.is_dirty and self._saved in self.undone:
                self.redo()

    def _claim(self, mementos: list[Memento]) -> None:
        editions = self.done[-1].editions
        for resource in {getattr(each, "resource", None) for each in mementos} - {None, *editions}:
            editions[resource] = object(), self._editions.get(resource)
            self._editions[resource] = editions[resource][0]

    @property
    def _top(self) -> Entry | None:
        return self.done[-1] if self.done else None

    def _move(self, source: list[Entry], target: list[Entry]) -> None:
        if source:
            entry = source[-1]
            for resource, (needed, _) in entry.editions.items():
                if self._editions.get(resource) is not needed:
                    name = resource.path.name if resource.path else f"its {type(resource).__name__}"
                    if self._editions.get(resource) is READ_AGAIN:
                        raise ValueError(f"{entry.name} would lose a later change to {name}; edit that by hand")
                    raise ValueError(f"{entry.name} would lose what another tab has done to {name}; undo that first")
            entry.swap()
            for resource, (old, new) in entry.editions.items():
                entry.editions[resource] = new, old
                self._editions[resource] = new
            self._note(entry)
            target.append(source.pop())
            self._merge = None

    def _note(self, entry: Entry) -> None:
        self.version += 1
        for memento in entry.mementos:
            self.touched.update(getattr(memento, "touches", ()))
