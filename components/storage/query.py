"""Queries: a loop over the tables that have some components."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import frozen
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Records
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Table
from mainframe_ecs.components.storage.views import ColumnView

Filter: TypeAlias = type | Iterable[type]


def as_kinds(kinds: Filter) -> tuple[type, ...]:
    return (kinds,) if isinstance(kinds, type) else tuple(kinds)


class Query:
    """Iterate to get a tuple of views for each matching table. A query can be kept and run again."""

    def __init__(
        self,
        store: Store,
        kinds: tuple[type, ...],
        optional: tuple[type, ...] = (),
        without: tuple[type, ...] = (),
        readonly: tuple[type, ...] = (),
        changed: tuple[type, ...] = (),
    ) -> None:
        self._store = store
        self._yielded: tuple[Any, ...] = (*kinds, *(kind for kind in optional if kind not in kinds))
        self._required: set[Any] = set(kinds) - {Entity, *optional}
        self._without, self._readonly, self._changed = without, readonly, changed
        for kind in (*self._yielded, *without, *readonly, *changed):
            if kind is not Entity and not (isinstance(kind, type) and issubclass(kind, Component)):
                name = kind.__name__ if isinstance(kind, type) else checks.show(kind)
                raise TypeError(f"{name} is not an array component class; for objects use world.objects(Class)")
        if stray := [kind for kind in (*readonly, *changed) if kind not in self._yielded]:
            raise ValueError(f"{stray[0].__name__} is not in this query; list it among the components too")
        self._tables: list[Table] = []
        self._tables_seen = 0

    def count(self) -> int:
        if (pools := self._pools()) is not None:
            return sum(len(records) for _, records in pools)
        return sum(table.count for table in self._matching())

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        if (pools := self._pools()) is not None:
            for owner, records in pools:
                owners = frozen(np.full(len(records), owner))
                yield tuple(owners if kind is Entity else Records.of(kind, records) for kind in self._yielded)
            return
        store, loop = self._store, object()
        store.loops.add(loop)
        try:
            for table in self._matching():
                if table.count and (not self._changed or self._has_changed(table)):
                    views = tuple([self._view(table, kind) for kind in self._yielded])
                    try:
                        yield views
                    finally:
                        for view in views:
                            if isinstance(view, ColumnView):
                                view._give_back()
        finally:
            store.loops.discard(loop)
            store.settle()

    def _matching(self) -> list[Table]:
        for table in self._store.tables[self._tables_seen :]:
            if self._required <= table.columns.keys() and table.columns.keys().isdisjoint(self._without):
                self._tables.append(table)
        self._tables_seen = len(self._store.tables)
        return self._tables

    def _has_changed(self, table: Table) -> bool:
        columns = (column for kind, column in table.columns.items() if kind in self._changed)
        return any(column.versions.latest > self._store.last_run for column in columns)

    def _view(self, table: Table, kind: Any) -> Any:
        if kind is Entity:
            return frozen(table.entities.copy())  # games keep these, and the rows may move
        column = table.columns.get(kind)
        return None if column is None else ColumnView.of(kind)(self._store, column, kind in self._readonly)

    def _pools(self) -> list[tuple[int, Any]] | None:
        for kind in self._required:
            pools: list[tuple[int, Any]] | None = kind._pooled(self._store)
            if pools is not None:
                if set(self._yielded) - {kind, Entity} or self._without or self._changed:
                    raise ValueError(f"{kind.__name__} records are not entities; query them alone or with Entity")
                return pools
        return None
