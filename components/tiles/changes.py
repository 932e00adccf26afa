"""Which chunks of a pool were written: since the last rebuild, and in the few rebuilds before it."""

from collections import deque

import numpy as np

from mainframe_ecs.components.math.arrays import Array


def distinct(slots: Array, count: int) -> Array:
    """Return slots that are below `count`, once each and ascending, in a new array."""
    if len(slots) < 2:
        return slots.copy()
    if count > 4096 + 16 * len(slots):
        return np.unique(slots)
    marked = np.zeros(count, bool)
    marked[slots] = True
    return marked.nonzero()[0]


class DirtySlots:
    def __init__(self) -> None:
        self._arrays: list[Array] = []

    def add(self, slots: Array, count: int) -> None:
        """Add some ascending slots. The array is kept, so the caller must not change it."""
        self._arrays.append(slots)
        if len(self._arrays) > 256:
            self.merged(count)

    def merged(self, count: int) -> Array:
        if len(self._arrays) > 1:
            self._arrays = [distinct(np.concatenate(self._arrays), count)]
        return self._arrays[0] if self._arrays else np.zeros(0, np.intp)


class Journal:
    """The chunk keys of recent rebuilds, each with the pool's clock at the time."""

    def __init__(self) -> None:
        self._entries: deque[tuple[int, Array]] = deque()
        self._start = 0

    def record(self, clock: int, keys: Array) -> None:
        if len(keys) > 1024:
            self._entries.clear()
            self._start = clock
            return
        self._entries.append((clock, keys))
        if len(self._entries) > 16:
            self._start = self._entries.popleft()[0]

    def since(self, clock: int) -> set[int] | None:
        """Return the keys rebuilt after a clock value, or None if the journal does not reach back that far."""
        if clock < self._start:
            return None
        return {key for at, keys in self._entries if at > clock for key in keys.tolist()}


class Watchers:
    """The sets that a layer's entity is added to when the layer is edited. See `LayerEdits`."""

    def __init__(self) -> None:
        self._entries: list[tuple[set[int], int]] = []

    def add(self, edited: set[int], entity: int) -> None:
        self._entries.append((edited, entity))

    def remove(self, edited: set[int], entity: int) -> None:
        self._entries = [entry for entry in self._entries if entry[0] is not edited or entry[1] != entity]

    def notify(self) -> None:
        for edited, entity in self._entries:
            edited.add(entity)
