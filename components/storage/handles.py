"""Strings and resources, stored in tables as integer handles. Handle 0 is None."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array, grown

_LEAST_CREDIT = 256  # new objects between sweeps; a large one counts once for each 64 KiB


class Handles:
    def __init__(self) -> None:
        self.objects: Array = np.full(16, None, object)
        self.sweeps = 0
        self._handles: dict[Any, int] = {}
        self._free: list[int] = list(range(15, 0, -1))
        self._credit = _LEAST_CREDIT
        self.crowded = False  # whether enough has been added for a sweep to be worth its cost

    def __len__(self) -> int:
        return len(self._handles)

    def encode(self, value: Any) -> Any:
        """The handle of one object, or the handles of an object array."""
        if not isinstance(value, np.ndarray):
            return self._handle(value)
        items = value.tolist()
        by_identity = {key: self._handle(item) for key, item in {id(item): item for item in items}.items()}
        return np.fromiter(map(by_identity.__getitem__, map(id, items)), np.int32, len(items))

    def decode(self, handles: Array) -> Array:
        return self.objects.take(handles)

    def sweep(self, in_use: Iterable[Array]) -> None:
        """Let go of every object whose handle is in none of the given arrays."""
        used = np.zeros(len(self.objects), bool)
        for handles in in_use:
            used[handles] = True
        for key, handle in list(self._handles.items()):
            if not used[handle]:
                del self._handles[key]
                self.objects[handle] = None
                self._free.append(handle)
        self.sweeps += 1
        self._credit, self.crowded = max(_LEAST_CREDIT, len(self._handles)), False

    def _handle(self, value: Any) -> int:
        if value is None:
            return 0
        try:
            key: Any = (type(value), value)
            handle = self._handles.get(key)
        except TypeError:
            key = id(value)
            handle = self._handles.get(key)
        if handle is None:
            if not self._free:
                size = len(self.objects)
                self.objects = grown(self.objects, 2 * size)
                self._free = list(range(2 * size - 1, size - 1, -1))
            handle = self._handles[key] = self._free.pop()
            self.objects[handle] = value
            self._credit -= 1 + (getattr(value, "_nbytes", 0) >> 16)
            self.crowded = self._credit <= 0
        return handle
