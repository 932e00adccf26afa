"""One component of some entities, read and written as if their rows were in one table."""

from typing import Any, Protocol

import numpy as np

from mainframe_ecs.components.math.arrays import Array, Rows, as_pairs, pick
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.handles import Handles
from mainframe_ecs.components.storage.table import Column

Part = tuple[Column, Rows, Rows]  # a column, its rows, and their places in the selection


class SelectionStore(Protocol):
    """What a selection and its users need of the store that made it."""

    @property
    def handles(self) -> Handles: ...
    def service(self, make: Any) -> Any: ...
    def require_valid(self, column: Column, name: str) -> None: ...


class Selection:
    """Valid until the next structural change. Values are raw: a string or a resource is its handle."""

    __slots__ = ("entities", "kind", "parts", "store")

    def __init__(self, store: SelectionStore, kind: type[Component], entities: Array, parts: list[Part]) -> None:
        self.store = store
        self.kind = kind
        self.entities = entities
        self.parts = parts

    def __len__(self) -> int:
        return len(self.entities)

    def beside(self, kind: type[Component]) -> "Selection":
        """Another component of the same entities, which they must all have."""
        parts = [(column.table.columns[kind], rows, places) for column, rows, places in self.parts]
        return Selection(self.store, kind, self.entities, parts)

    def get(self, name: str) -> Array:
        """A copy of one field."""
        if len(self.parts) == 1:
            column, rows, _ = self.parts[0]
            return column.arrays[name][rows].copy() if isinstance(rows, slice) else column.arrays[name].take(rows, 0)
        spec = self.kind._fields[name]
        values = np.empty((len(self), *spec.shape), spec.dtype)
        for column, rows, places in self.parts:
            values[places] = pick(column.read(name), rows)
        return values

    def put(self, name: str, values: Any) -> None:
        if len(self.parts) == 1:
            column, rows, _ = self.parts[0]
            column.arrays[name][rows] = values
            column.touch(name)
            return
        per_row = self.kind._fields[name].rows_in(values) is not None
        for column, rows, places in self.parts:
            column.write(name)[rows] = values[places] if per_row else values

    def vectors(self, name: str) -> Array:
        """A copy of a `Vec2` field, as complex numbers."""
        if len(self.parts) == 1:
            column, rows, _ = self.parts[0]
            return column.complex(name)[rows].copy() if isinstance(rows, slice) else column.complex(name).take(rows)
        return self.get(name).view(np.complex128)[:, 0]

    def put_vectors(self, name: str, vectors: Array) -> None:
        if len(self.parts) > 1:
            return self.put(name, as_pairs(vectors))
        for column, rows, _ in self.parts:
            column.complex(name)[rows] = vectors
            column.touch(name)

    def require_valid(self, *names: str) -> None:
        """Report values that a game wrote into raw arrays, and that the fields would have refused."""
        for column, _, _ in self.parts:
            for name in column.exposed.intersection(names):
                self.store.require_valid(column, name)
                column.exposed.discard(name)
