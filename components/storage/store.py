"""The store: every entity, component and event of one world."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array, Rows, grown, pick
from mainframe_ecs.components.errors import MissingComponentError
from mainframe_ecs.components.storage.bundle import Bundle, Kinds, check_compatible
from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.components.storage.esper_bridge import EsperBridge
from mainframe_ecs.components.storage.events import EventLog
from mainframe_ecs.components.storage.handles import Handles
from mainframe_ecs.components.storage.ids import INDEX, UNPLACED, Ids, is_one
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.table import Column, Table, Versions, stamp
from mainframe_ecs.components.storage.tree import Tree
from mainframe_ecs.components.storage.views import CopyView, EntityView

Service = TypeVar("Service")

_UNCHANGED = -2


class Store:
    """Each change is checked in full first, and then applied at once or, in a query loop, at its end."""

    def __init__(self) -> None:
        self.ids = Ids()
        self.tree = Tree(self.ids)
        self.handles = Handles()
        self.events = EventLog()
        self.objects = EsperBridge(self._new_esper_entity, self.ids.is_alive)
        self.tables: list[Table] = []
        self.layout = 0  # the version of the last structural change
        self.time = self._time_error = 0.0
        self.in_tick = self.paused = False
        self.last_run = 0  # inside a system, the version at which it last ran
        self.loops: set[object] = set()  # the query loops in progress
        self._deferred: list[Callable[[], None]] = []
        self._planned = np.zeros(0, np.int32)  # by index, the table that waiting changes lead to
        self._promised: list[ObjectComponent] = []  # the engine objects that waiting changes will add
        self._table_of: dict[Kinds, Table] = {}
        self._columns: dict[type[Component], list[Column]] = {}
        self._versions: dict[type[Component], Versions] = {}
        self._services: dict[Any, Any] = {}

    def service(self, make: Callable[["Store"], Service]) -> Service:
        """This store's one instance of a class that holds a system's state."""
        found: Service | None = self._services.get(make)
        if found is None:
            found = self._services[make] = make(self)
        return found

    def versions(self, kind: type[Component]) -> Versions:
        """A live record of when a component last changed in any table."""
        return self._versions.get(kind) or self._versions.setdefault(kind, Versions(kind))

    def columns(self, kind: type[Component]) -> list[Column]:
        """The component's column in each table that has rows."""
        return [column for column in self._columns.get(kind, ()) if column.table.count]

    # Reading and writing

    def locate(self, entity: int, kind: type[Component]) -> tuple[Column, int]:
        """One entity's column and row. This is the hot path of `world.get(entity, ...)`."""
        ids, index = self.ids, entity & INDEX
        if index >= ids.end or ids.live.item(index) != entity or entity < 0:
            ids.index(entity)
        table = ids.table.item(index)
        if table == UNPLACED or (column := self.tables[table].columns.get(kind)) is None:
            raise self._lacks(entity, kind)
        return column, ids.row.item(index)

    def select(self, entities: Any, kind: type[Component]) -> Selection:
        entities = self.ids.checked(entities)
        parts = []
        for _, rows, places in self._by_table(entities & INDEX):
            parts.append((self.locate(int(entities[places][0]), kind)[0], rows, places))
        return Selection(self, kind, entities, list(parts))

    def select_all(self, kind: type[Component]) -> Selection:
        parts, start = [], 0
        for column in self.columns(kind):
            parts.append((column, slice(0, column.table.count), slice(start, start + column.table.count)))
            start += column.table.count
        entities = [column.table.entities for column, _, _ in parts]
        return Selection(self, kind, np.concatenate([np.zeros(0, np.int64), *entities]), list(parts))

    def get(self, entities: Any, kind: type) -> Any:
        if type(entities) is int and type(kind) is type and (view := kind.__dict__.get("_as_EntityView")):
            self.locate(entities, kind)  # the hot path, once that view's class has been made
            return view(self, entities)
        if not isinstance(kind, type):
            raise TypeError(f"the component is {checks.show(kind)}; give its class, such as Position")
        if not issubclass(kind, Component):
            found = [self._object(entity, kind) for entity in self.ids.checked(entities).tolist()]
            return found[0] if is_one(entities) else found
        if is_one(entities):
            self.locate(int(entities), kind)
            return EntityView.of(kind)(self, int(entities))
        return CopyView.of(kind)(self.select(entities, kind))

    def has(self, entities: Array, kind: type) -> Array:
        if not issubclass(kind, Component):
            return np.array([self.objects.get(entity, kind) is not None for entity in entities.tolist()], bool)
        in_table = np.array([*(kind in table.columns for table in self.tables), False])  # UNPLACED is last
        return pick(in_table, self.ids.table[entities & INDEX])

    def set(self, entities: Array, bundle: Bundle) -> None:
        """Overwrite components that the entities already have."""
        if self._deferred and (self._plans()[entities & INDEX] != _UNCHANGED).any():
            return self.add(entities, bundle)  # in its turn, after the changes that are waiting
        for kind in bundle.objects:
            self.get(entities, kind)
        selections = [self.select(entities, kind) for kind in bundle.arrays]
        self._check_objects(bundle, entities.tolist() if bundle.objects else None, len(entities))
        for selection in selections:
            self._write(selection, bundle.arrays[selection.kind])
        self._add_objects(entities, bundle)
        self.settle()

    # Structural changes

    def spawn(self, count: int, bundle: Bundle, parents: Array | None = None) -> Array:
        check_compatible(bundle.kinds)
        self._check_objects(bundle, None, count)
        entities = self.ids.allocate(count)
        self.tree.add(entities & INDEX)
        if parents is not None:
            self.tree.link(entities & INDEX, parents & INDEX)
        self._plan(entities, bundle.kinds, bundle)
        self._apply(self._add, entities.copy(), bundle)
        return entities

    def despawn(self, entities: Array) -> None:
        self._apply(self._despawn, entities)

    def add(self, entities: Array, bundle: Bundle) -> None:
        groups = self._future_kinds(entities)
        for kinds, _ in groups:
            check_compatible(kinds | bundle.kinds)
        if len(entities) > 1 and len(np.unique(entities)) < len(entities):
            raise ValueError("entities holds an id twice; pass np.unique(entities)")
        self._check_objects(bundle, entities.tolist() if bundle.objects else None, len(entities))
        for kinds, some in groups:
            self._plan(some, kinds | bundle.kinds, bundle)
        self._apply(self._add, entities, bundle)

    def add_objects(self, objects: list[tuple[int, object]]) -> None:
        """Give each of some entities an object that is on no other. They have what it requires."""
        self._apply(self._add_each, objects)

    def clear(self, upcoming: Array) -> None:
        """Despawn everything and forget all events. `upcoming` are the ids to hand out next."""
        self.reap()
        self.despawn(self.ids.live[self.ids.live > 0])
        self.ids.restart(upcoming)
        self.tree.add(upcoming[:0])
        self.tree.relinked()
        self.events.queues.clear()

    def remove(self, entities: Array, removed: tuple[type, ...]) -> None:
        """Remove components from those of the entities that have them."""
        groups = self._future_kinds(entities)
        holders: list[tuple[int, Any]] = [(int(some[0]), kind) for kinds, some in groups for kind in kinds]
        holders += self.objects.engine_objects(entities)
        for entity, kind in holders:
            if kind not in removed and (needed := set(kind.requires).intersection(removed)):
                raise ValueError(
                    f"{self.describe(entity)} needs its {needed.pop().__name__} for its {kind.__name__}; "
                    "remove both in one call"
                )
        for kinds, some in groups:
            self._plan(some, kinds.difference(removed), None)
        self._apply(self._remove, np.unique(entities), removed)

    def set_parent(self, entities: Array, parents: Array) -> None:
        """Links move no rows, so they apply at once even in a query loop."""
        self.tree.check_link(entities & INDEX, parents & INDEX)
        self.tree.link(entities & INDEX, parents & INDEX)
        self.layout = stamp()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Structural changes and handlers wait until the end, as they do in a query loop."""
        self.loops.add(token := object())
        try:
            yield
        finally:
            self.loops.discard(token)
            self.settle()

    def settle(self) -> None:
        """Apply what waited for a query loop and, outside a tick, run the handlers."""
        if self.loops:
            return
        while self._deferred:
            self._planned, self._promised = self._planned[:0], []
            waiting, self._deferred = self._deferred[::-1], []
            try:
                while waiting:
                    waiting.pop()()
            finally:
                self._deferred[:0] = waiting[::-1]
        if self.handles.crowded:
            self.handles.sweep(self._handles_in_use())
        if self.events.unhandled and not self.in_tick:
            self.events.dispatch()

    def finish_system(self) -> None:
        """End the query loops that a system left open, and despawn what it deleted at once through esper."""
        self.loops.clear()
        self.reap(doomed_too=False)

    def reap(self, *, doomed_too: bool = True) -> None:
        self.despawn(np.array(self.objects.take_deleted(doomed_too=doomed_too), np.int64))

    @contextmanager
    def esper_context(self) -> Iterator[None]:
        with self.objects:
            try:
                yield
            finally:
                self.reap(doomed_too=not self.in_tick)

    def advance_time(self, dt: float) -> None:
        """Compensated addition: sixty ticks of 1/60 come to one second."""
        step = dt - self._time_error
        total = self.time + step
        self._time_error, self.time = total - self.time - step, total

    def describe(self, entity: int) -> str:
        name = self.tree.names.get(entity & INDEX)
        return f"entity {entity}" if name is None else f"entity {entity} ({name!r})"

    def require_valid(self, column: Column, name: str) -> None:
        """Report NaN, or a value past the field's limits, that a game wrote into a raw array."""
        spec, values = column.kind._fields[name], column.read(name)
        valid = (values >= spec.low) & (values <= spec.high)
        if not valid.all():
            row = int(np.argwhere(~valid)[0][0])
            cure = f"from {spec.low:g} to {spec.high:g}"
            if not np.isfinite(values[row]).all():
                cure = "that is finite, and look for a division by zero in the system that wrote it"
            raise ValueError(
                f"{spec.label} of {self.describe(column.table.entities.item(row))} is "
                f"{checks.show(values[row])}; set a value {cure}"
            )

    def _plans(self) -> Array:
        if len(self._planned) < self.ids.end:
            self._planned = grown(self._planned, len(self.ids.live), _UNCHANGED)
        return self._planned

    def _plan(self, entities: Array, kinds: Kinds, bundle: Bundle | None) -> None:
        """Note what a change that has to wait will do, so that later ones are checked against that."""
        if self.loops:
            self._plans()[entities & INDEX] = self._table(kinds).number
            self._promised += [o for o in (bundle.objects.values() if bundle else ()) if isinstance(o, ObjectComponent)]

    def _future_kinds(self, entities: Array) -> list[tuple[Kinds, Array]]:
        """Entities in groups, by the array components that they will have once nothing is waiting."""
        numbers = self.ids.table.take(entities & INDEX)
        if self._deferred:
            planned = self._plans().take(entities & INDEX)
            numbers = np.where(planned == _UNCHANGED, numbers, planned)
        distinct = numbers if len(numbers) == 1 else np.unique(numbers)
        return [(frozenset(self.tables[number].columns), entities[numbers == number]) for number in distinct.tolist()]

    def _apply(self, change: Callable[..., None], *arguments: Any) -> None:
        self._deferred.append(partial(change, *arguments))
        self.settle()

    def _add(self, entities: Array, bundle: Bundle) -> None:
        alive = self.ids.are_alive(entities)
        arrays = bundle.arrays
        if not alive.all():  # despawned earlier in the same query loop
            entities = entities[alive]
            arrays = {kind: _some_rows(kind, values, alive) for kind, values in arrays.items()}
        for table, _, places in list(self._by_table(entities & INDEX)):
            had = frozenset(table.columns if table else ())
            target, rows = self._move(entities[places], table, had | bundle.kinds)
            for kind, column in target.columns.items():
                if kind in arrays:
                    self._write(Selection.of_rows(self, column, rows), _some_rows(kind, arrays[kind], places))
                elif kind not in had:
                    self._write(Selection.of_rows(self, column, rows), kind()._values)
        self._add_objects(entities, bundle)

    def _remove(self, entities: Array, kinds: tuple[type, ...]) -> None:
        entities = entities[self.ids.are_alive(entities)]
        for table, _, places in list(self._by_table(entities & INDEX)):
            self._move(entities[places], table, frozenset(table.columns if table else ()).difference(kinds))
        for kind in kinds:
            if not issubclass(kind, Component):
                self.objects.remove(entities.tolist(), kind)
                self.layout = stamp()

    def _despawn(self, entities: Array) -> None:
        indices = self.tree.with_descendants(entities[self.ids.are_alive(entities)] & INDEX)
        for table, rows, _ in list(self._by_table(indices)):
            if table is not None:
                self._vacate(table, rows)
        if self.objects.entities:
            self.objects.forget(self.ids.live[indices].tolist())
        self.tree.remove(indices)
        self.ids.release(indices)
        self.layout = stamp()

    def _move(self, entities: Array, source: Table | None, kinds: Kinds) -> tuple[Table, Rows]:
        target, indices = self._table(kinds), entities & INDEX
        old_rows = self.ids.row[indices]
        if target is source:
            return target, old_rows
        rows = target.append(entities)
        if source is not None:
            for kind in kinds.intersection(source.columns):
                for name, array in source.columns[kind].arrays.items():
                    target.columns[kind].arrays[name][rows] = array.take(old_rows, axis=0)
                target.columns[kind].lent |= source.columns[kind].lent
            self._vacate(source, old_rows)
        self.ids.table[indices] = target.number
        self.ids.row[indices] = np.arange(rows.start, rows.stop)
        self.layout = stamp()
        return target, rows

    def _vacate(self, table: Table, rows: Array) -> None:
        filled = table.remove(rows)
        self.ids.row[table.entities[filled] & INDEX] = filled

    def _write(self, selection: Selection, values: dict[str, Any]) -> None:
        for name, spec in selection.kind._fields.items():
            selection.put(name, values[name] if spec.holds is None else self.handles.encode(values[name]))
        selection.kind._stored(selection)

    def _check_objects(self, bundle: Bundle, entities: list[int] | None, count: int) -> None:
        for component in bundle.objects.values():
            if isinstance(component, ObjectComponent):
                component._check_free(self, entities, count + (component in self._promised))

    def _add_objects(self, entities: Array, bundle: Bundle) -> None:
        for component in bundle.objects.values():
            self.objects.add(entities.tolist(), component)
            self.layout = stamp()
            if isinstance(component, ObjectComponent) and len(entities):
                component._attached(self, int(entities[0]))

    def _add_each(self, objects: list[tuple[int, object]]) -> None:
        with self.objects:
            for entity, component in objects:
                if self.ids.is_alive(entity):
                    self.objects.add([entity], component)
                    if isinstance(component, ObjectComponent):
                        component._attached(self, entity)
        self.layout = stamp()

    def _table(self, kinds: Kinds) -> Table:
        table = self._table_of.get(kinds)
        if table is None:
            ordered = sorted(kinds, key=lambda kind: (kind.__name__, kind.__module__))
            table = self._table_of[kinds] = Table(len(self.tables), {k: self.versions(k) for k in ordered})
            self.tables.append(table)
            for kind, column in table.columns.items():
                self._columns.setdefault(kind, []).append(column)
        return table

    def _by_table(self, indices: Array) -> Iterator[tuple[Table | None, Array, Rows]]:
        """Each table that holds some of the entities, their rows in it, and their places in `indices`."""
        if not len(indices):
            return
        numbers, rows = self.ids.table.take(indices), self.ids.row.take(indices)
        together = len(indices) == 1 or (numbers == numbers[0]).all()
        for number in [numbers.item(0)] if together else np.unique(numbers).tolist():
            places: Rows = slice(None) if together else (numbers == number).nonzero()[0]
            yield None if number == UNPLACED else self.tables[number], rows[places], places

    def _handles_in_use(self) -> Iterator[Array]:
        for table in self.tables:
            for kind, column in table.columns.items():
                yield from (column.read(name) for name, spec in kind._fields.items() if spec.holds is not None)

    def _new_esper_entity(self) -> int:
        return int(self.spawn(1, Bundle((), 1))[0])

    def _object(self, entity: int, kind: type) -> Any:
        if (found := self.objects.get(entity, kind)) is None:
            raise self._lacks(entity, kind)
        return found

    def _lacks(self, entity: int, kind: type) -> MissingComponentError:
        if self.ids.table[entity & INDEX] == UNPLACED:
            cure = "it was spawned in a query loop, so use it after that loop ends"
        else:
            cure = f"add one with world.add(entity, {kind.__name__}(...)), or ask world.has first"
        return MissingComponentError(f"{self.describe(entity)} has no {kind.__name__}; {cure}")


def _some_rows(kind: type[Component], values: dict[str, Any], rows: Rows) -> dict[str, Any]:
    if isinstance(rows, slice):
        return values
    return {n: v if kind._fields[n].rows_in(v) is None else v[rows] for n, v in values.items()}
