"""Tables: the rows of all the entities that have one set of array components.

A column is one component's part of a table: a numpy structured array that is laid out field by field, so
that each field is contiguous. Rows `0 : table.count` are live, and removing a row moves a later one into it.
"""

from itertools import count
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array, Rows, as_slice, grown
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX

stamp = count(1).__next__  # a version later than every version so far


class Versions:
    """When things last changed: anything, the set and order of the rows, and each field's values."""

    __slots__ = ("fields", "latest", "layout")

    def __init__(self, kind: type[Component]) -> None:
        self.latest = self.layout = 0
        self.fields = dict.fromkeys(kind._fields, 0)

    def of(self, *names: str) -> int:
        return max(self.layout, *map(self.fields.__getitem__, names))


class Column:
    __slots__ = ("_complex", "arrays", "kind", "kind_versions", "lent", "table", "versions")

    def __init__(self, table: "Table", kind: type[Component], kind_versions: Versions) -> None:
        self.table, self.kind = table, kind
        self.versions, self.kind_versions = Versions(kind), kind_versions
        self.lent: set[str] = set()  # the fields whose raw arrays a query gave out; a system may clear it
        self.arrays: dict[str, Array] = {}
        self._complex: dict[str, Array] = {}

    def row_values(self, row: int) -> dict[str, Any]:
        """One row as plain Python values, which are far quicker to compute with."""
        return {name: each.item(row) if each.ndim == 1 else each[row].tolist() for name, each in self.arrays.items()}

    def complex(self, name: str) -> Array:
        """The whole array of a `Vec2` field, as complex numbers."""
        if (view := self._complex.get(name)) is None:
            view = self._complex[name] = self.arrays[name].view(np.complex128)[:, 0]
        return view

    def read(self, name: str) -> Array:
        return self.arrays[name][: self.table.count]

    def write(self, name: str) -> Array:
        """The same view as `read`, marked as changed."""
        self.touch(name)
        return self.arrays[name][: self.table.count]

    def touch(self, name: str) -> None:
        own, shared = self.versions, self.kind_versions
        own.fields[name] = own.latest = shared.fields[name] = shared.latest = stamp()

    def resize(self, capacity: int) -> None:
        layout = [(name, spec.dtype, (capacity, *spec.shape)) for name, spec in self.kind._fields.items()]
        block = np.zeros((), np.dtype(layout, align=True))
        for name in self.arrays:
            block[name][: self.table.count] = self.read(name)
        self.arrays = {name: block[name] for name in self.kind._fields}
        self._complex = {}


class Table:
    def __init__(self, number: int, kinds: dict[type[Component], Versions]) -> None:
        self.number = number
        self.count = 0
        self.columns = {kind: Column(self, kind, versions) for kind, versions in kinds.items()}
        self._entities = np.zeros(0, np.int64)
        self._indices: Rows | None = None
        self._resize(8)

    @property
    def entities(self) -> Array:
        return self._entities[: self.count]

    @property
    def indices(self) -> Rows:
        """Each row's place in the arrays that go by entity index."""
        if self._indices is None:
            self._indices = as_slice(self.entities & INDEX)
        return self._indices

    def append(self, entities: Array) -> slice:
        """Add rows, whose values the caller must fill."""
        rows = slice(self.count, self.count + len(entities))
        if rows.stop > len(self._entities):
            self._resize(max(rows.stop, len(self._entities) * 3 // 2))
        self._entities[rows] = entities
        self._set_count(rows.stop)
        return rows

    def remove(self, rows: Array) -> Array:
        """Remove distinct rows, and return the rows that other entities moved into."""
        end = self.count - len(rows)
        holes = rows[rows < end]
        if len(holes):
            stays = np.ones(len(rows), bool)
            stays[rows[rows >= end] - end] = False
            movers = stays.nonzero()[0] + end
            # Plain indices are several times faster for the common case of one row.
            to, source = (int(holes[0]), int(movers[0])) if len(holes) == 1 else (holes, movers)
            self._fill_holes(to, source)
        self._set_count(end)
        return holes

    def _fill_holes(self, to: Any, source: Any) -> None:
        self._entities[to] = self._entities[source]
        for column in self.columns.values():
            for array in column.arrays.values():
                array[to] = array[source]

    def _set_count(self, count: int) -> None:
        self.count, self._indices = count, None
        now = stamp()
        for column in self.columns.values():
            own, shared = column.versions, column.kind_versions
            own.layout = own.latest = shared.layout = shared.latest = now

    def _resize(self, capacity: int) -> None:
        self._entities = grown(self._entities, capacity)
        for column in self.columns.values():
            column.resize(capacity)
