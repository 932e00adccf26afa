"""The three views of a stored component. Each is a generated subclass of the component's own class."""

from collections.abc import Callable
from functools import partial, partialmethod
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array, frozen
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.table import Column

if TYPE_CHECKING:
    from mainframe_ecs.components.storage.store import Store


class View(Component, view=True):
    __slots__ = ()

    _store: "Store"

    @staticmethod
    def _getter(spec: Field) -> Callable[[Any], Any]:
        raise NotImplementedError

    @classmethod
    def of(cls, kind: type[Component]) -> Any:
        """This kind of view's class for one component."""
        attribute = f"_as_{cls.__name__}"
        if attribute not in kind.__dict__:
            members: dict[str, Any] = {name: property(cls._getter(s)) for name, s in kind._fields.items()}
            members |= {"_kind": kind, "__module__": kind.__module__}
            setattr(kind, attribute, type(kind.__name__, (cls, kind), members, view=True))
        return getattr(kind, attribute)

    def __setattr__(self, name: str, value: Any) -> None:
        if spec := self._fields.get(name):
            self._assign(spec, value)
        elif hasattr(getattr(type(self), name, None), "__set__"):
            object.__setattr__(self, name, value)
        else:
            raise AttributeError(f"{self._kind.__name__} has no field {name!r}; {checks.nearest(name, self._public)}")

    def _assign(self, spec: Field, value: Any) -> None:
        self._selection().assign_all({spec.name: value})

    def _row_values(self) -> dict[str, Any]:
        public = {name: self._fields[name].checked(getattr(self, name)) for name in self._public}
        return {name: public.get(name, spec.default) for name, spec in self._fields.items()}

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        """A copy of the rows as records of the component's `dtype`."""
        selection = self._selection(writes=False)
        records = np.empty(len(selection), self.dtype)
        for name in self._fields:
            records[name] = selection.get(name)
        return records


class Linked(np.ndarray[Any, Any]):
    """A copy of one entity's vector that writes edits back, wherever the row has moved to since."""

    _link: "tuple[EntityView, str] | None" = None

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._link is not None:
            current = np.array(getattr(*self._link))
            current[key] = value
            setattr(self._link[0], self._link[1], current)
        super().__setitem__(key, value)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return result[()] if return_scalar else result if result is self else result.view(np.ndarray)

    def _in_place(self, operate: Any, other: Any) -> Any:
        result = operate(np.asarray(self if self._link is None else getattr(*self._link)), other)
        if self._link is not None:
            setattr(*self._link, result)
        super().__setitem__(..., result)
        return self

    __iadd__, __isub__, __imul__, __itruediv__ = map(
        partialmethod, [_in_place] * 4, (np.add, np.subtract, np.multiply, np.divide)
    )

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


class EntityView(View, view=True):
    """One entity's component: live, and still valid when rows move."""

    __slots__ = ()

    _entity: int

    def __init__(self, store: "Store", entity: int) -> None:
        state = self.__dict__
        state["_store"], state["_entity"] = store, entity

    @staticmethod
    def _getter(spec: Field) -> Callable[[Any], Any]:
        name = spec.name

        def number(view: EntityView) -> Any:
            column, row = view._store.locate(view._entity, view._kind)
            return column.arrays[name].item(row)

        def vector(view: EntityView) -> Any:
            column, row = view._store.locate(view._entity, view._kind)
            copy = column.arrays[name][row].copy().view(Linked)
            copy._link = view, name
            return copy

        if spec.holds is not None:
            return lambda view: view._store.handles.objects[number(view)]
        return vector if spec.shape else number if spec.enum is None else lambda view: spec.decoded(number(view))

    def _assign(self, spec: Field, value: Any) -> None:
        if spec.on_set is not None or spec.holds is not None or spec.name in self._cross_checked:
            return super()._assign(spec, value)
        checked = spec.checked(value)
        if spec.rows_in(checked) is not None:
            raise ValueError(f"{spec.label} is {checks.show(value)}; one entity takes one value")
        column, row = self._store.locate(self._entity, self._kind)
        column.arrays[spec.name][row] = checked
        column.touch(spec.name)

    def _selection(self, *, writes: bool = True) -> Selection:
        column, row = self._store.locate(self._entity, self._kind)
        return Selection.of_rows(self._store, column, slice(row, row + 1))

    def _per_entity(self, results: Array) -> Any:
        return results.item(0) if results.ndim == 1 else tuple(results[0].tolist())


class ColumnView(View, view=True):
    """One table's column, as a query yields it. Numeric fields are the table's own memory."""

    __slots__ = ()

    _column: Column
    _readonly: bool
    _borrowed: set[str]

    def __init__(self, store: "Store", column: Column, readonly: bool) -> None:
        self.__dict__.update(_store=store, _column=column, _readonly=readonly, _borrowed=set())

    def __len__(self) -> int:
        return self._column.table.count

    def __getitem__(self, rows: Any) -> Any:
        """The view that `world.get` would give for these rows' entities."""
        return self._store.get(self._column.table.entities[rows], self._kind)

    @staticmethod
    def _getter(spec: Field) -> Callable[[Any], Any]:
        return partial(ColumnView._read, spec=spec)

    def _read(self, spec: Field) -> Array:
        values = self._column.read(spec.name)
        if spec.holds is not None:
            return frozen(self._store.handles.decode(values))
        if self._readonly:
            values.flags.writeable = False
        else:
            self._borrowed.add(spec.name)
            self._mark(spec.name)
        return values

    def _mark(self, name: str) -> None:
        self._column.touch(name)
        self._column.lent.add(name)

    def _give_back(self) -> None:
        # A system that ran inside the loop body may have seen the arrays before the game finished with them.
        for name in self._borrowed:
            self._mark(name)

    def _assign(self, spec: Field, value: Any) -> None:
        if self._readonly or spec.on_set is not None or spec.holds is not None or spec.is_color:
            return super()._assign(spec, value)
        values = self._read(spec)
        try:
            values[...] = value  # free after `+=`: numpy skips a copy onto itself
        except ValueError:
            raise ValueError(
                f"{spec.label} is {checks.show(value)}; give one value, or an array of shape {values.shape}"
            ) from None

    def _selection(self, *, writes: bool = True) -> Selection:
        if self._readonly and writes:
            raise ValueError(f"{self._kind.__name__} is read-only in this query; leave it out of readonly=")
        return Selection.of_rows(self._store, self._column, slice(0, len(self)))


class CopyView(View, view=True):
    """Many entities' component: fields are read-only copies, and methods act on the entities."""

    __slots__ = ()

    _entities: Array
    _copies: dict[str, Array]

    def __init__(self, selection: Selection) -> None:
        store, copies = selection.store, {}
        for name in self._public:
            values = selection.get(name)
            copies[name] = frozen(values if self._fields[name].holds is None else store.handles.decode(values))
        self.__dict__.update(_store=store, _entities=selection.entities, _copies=copies)

    def __len__(self) -> int:
        return len(self._entities)

    def __getitem__(self, rows: Any) -> Any:
        return self._store.get(self._entities[rows], self._kind)

    @staticmethod
    def _getter(spec: Field) -> Callable[[Any], Any]:
        return lambda view: view._copies[spec.name]

    def _assign(self, spec: Field, value: Any) -> NoReturn:
        raise ValueError(
            f"{spec.label} of many entities is a read-only copy; "
            f"write it with world.set(entities, {self._kind.__name__}, {spec.name}=...)"
        )

    def _selection(self, *, writes: bool = True) -> Selection:
        return self._store.select(self._entities, self._kind)
