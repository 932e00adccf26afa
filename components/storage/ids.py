"""Entity ids, and where each entity's row is.

An id is `generation << 32 | index`. Indices are reused, so arrays by index stay as small as the largest
crowd so far; the generation tells a stale id from its successor. Index 0 is never used: it means "none".
"""

from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array, grown
from mainframe_ecs.components.errors import DeadEntityError

INDEX = 0xFFFF_FFFF
UNPLACED = -1  # the table of an entity that was spawned in a query loop which has not ended
_ONE_GENERATION = 1 << 32
_ID_BITS = (1 << 63) - 1


def is_one(entities: Any) -> bool:
    return isinstance(entities, int | np.integer)


class Ids:
    def __init__(self) -> None:
        self.live = np.full(64, -1, np.int64)  # by index: its id, or the complement of its next id
        self.table = np.zeros(64, np.int32)
        self.row = np.zeros(64, np.int32)
        self.end = 1  # one past the highest index so far
        self._free = np.zeros(64, np.int32)
        self._free_count = 0

    def __len__(self) -> int:
        return self.end - 1 - self._free_count

    def upcoming(self, count: int) -> Array:
        """The ids that `allocate` would give."""
        reused = min(count, self._free_count)
        ids = np.arange(self.end - reused, self.end + count - reused)
        if reused:
            ids[:reused] = ~self.live[self._free[self._free_count - reused : self._free_count][::-1]]
        return ids

    def allocate(self, count: int) -> Array:
        ids, reused = self.upcoming(count), min(count, self._free_count)
        self._free_count -= reused
        self._reach(self.end + count - reused)
        indices = ids & INDEX
        self.live[indices] = ids
        self.table[indices] = UNPLACED
        return ids

    def restart(self, upcoming: Array) -> None:
        """With none alive, choose the ids that come next. Their indices are 1 and up, in any order."""
        self._reach(len(upcoming) + 1)
        self.live[:] = -1
        self.live[upcoming & INDEX] = ~upcoming
        self._free, self._free_count = (upcoming[::-1] & INDEX).astype(np.int32), len(upcoming)

    def _reach(self, end: int) -> None:
        if end > len(self.live):
            capacity = max(end, len(self.live) * 3 // 2)
            self.live = grown(self.live, capacity, -1)
            self.table, self.row = grown(self.table, capacity), grown(self.row, capacity)
        self.end = end

    def release(self, indices: Array) -> None:
        self.live[indices] = ~((self.live[indices] + _ONE_GENERATION) & _ID_BITS)
        end = self._free_count + len(indices)
        if end > len(self._free):
            self._free = grown(self._free, min(2 * end, len(self.live)))
        self._free[self._free_count : end], self._free_count = indices[::-1], end

    def is_alive(self, entity: int) -> bool:
        return entity > 0 and entity & INDEX < self.end and self.live.item(entity & INDEX) == entity

    def are_alive(self, entities: Array) -> Array:
        alive: Array = (self.live.take(entities & INDEX, mode="clip") == entities) & (entities > 0)
        return alive

    def index(self, entity: Any) -> int:
        """The index of one live entity."""
        if not is_one(entity):
            raise TypeError(f"entity is {checks.show(entity)}; give one id that world.spawn returned")
        if not self.is_alive(int(entity)):
            raise self._dead(entity)
        return int(entity) & INDEX

    @staticmethod
    def as_array(entities: Any) -> Array:
        array = checks.numbers(entities, "entities", "iu").astype(np.int64)
        if array.ndim > 1:
            raise ValueError(f"entities has shape {array.shape}; give one id or a flat array of ids")
        return array.reshape(-1)

    def checked(self, entities: Any) -> Array:
        """One id or many as a new flat array, all alive."""
        if is_one(entities):
            self.index(entities)
            return np.array([entities], np.int64)
        array = self.as_array(entities)
        alive = self.are_alive(array)
        if not alive.all():
            raise self._dead(array[alive.argmin()])
        return array

    @staticmethod
    def _dead(entity: Any) -> DeadEntityError:
        return DeadEntityError(
            f"entity {entity} was despawned, or never existed in this world; ask world.is_alive(entity) first"
        )
