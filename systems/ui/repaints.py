"""Which controls look different. Each renderer and picker reads this at its own pace."""

from collections.abc import Iterable

from mainframe_ecs.components.storage.store import Store

_LONGEST = 4096


class Repaints:
    """A journal of entities. `count` is that of all the notes so far."""

    def __init__(self, store: Store) -> None:
        self._latest: list[int] = []
        self.count = 0

    def add(self, entities: Iterable[int]) -> None:
        before = len(self._latest)
        self._latest += entities
        self.count += len(self._latest) - before
        if len(self._latest) > 2 * _LONGEST:
            del self._latest[:-_LONGEST]

    def since(self, count: int) -> set[int] | None:
        """Return the entities that were noted after a `count`, or None if that is too long ago."""
        unread = self.count - count
        return set(self._latest[len(self._latest) - unread :]) if 0 <= unread <= len(self._latest) else None
