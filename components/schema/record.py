"""The base of array components and events: a class whose annotations are its fields."""

import inspect
from typing import Any, ClassVar, TypeVar

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Field, declared_fields
from mainframe_ecs.components.schema.values import Accessor, Layout, Values

Kind = TypeVar("Kind", bound="Record")


class Record(Values):
    """Checked values for the fields of one row, or of many rows when they are arrays."""

    __slots__ = ()

    dtype: ClassVar[np.dtype[Any]]
    _fields: ClassVar[dict[str, Field]] = {}
    _layout: ClassVar[Layout]
    _public: ClassVar[tuple[str, ...]] = ()
    _positional: ClassVar[int | None] = None  # how many fields may be given without their names
    _cross_checked: ClassVar[tuple[str, ...]] = ()  # the fields that must agree with others, unless at their defaults

    # `_validate(record)` refuses values that do not fit together, before anything is stored.
    _validate: ClassVar[Any] = None
    # `_stored(store, column, start, stop)` finishes rows that were just written whole.
    _stored: ClassVar[Any] = None

    def __init_subclass__(cls) -> None:
        own = declared_fields(cls)
        if "dtype" in own:
            raise TypeError(f"{cls.__name__}.dtype is the record's numpy type; give the field another name")
        cls._fields = {**cls._fields, **own}
        cls._public = tuple(name for name in cls._fields if not name.startswith("_"))
        cls._layout = Layout(cls, cls._validate, cls._stored)
        for name, accessor in cls._layout.by_name.items():
            if name in own or isinstance(inspect.getattr_static(cls, name), Accessor):
                setattr(cls, name, accessor)
        cls.dtype = np.dtype([(name, spec.dtype, spec.shape) for name, spec in cls._fields.items()])

    def __reduce__(self) -> tuple[Any, ...]:
        return record_of, (self._layout.kind, self._values), getattr(self, "__dict__", None) or None

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={checks.show(getattr(self, name))}" for name in self._public)
        return f"{type(self).__name__}({values})"


Record._layout = Layout(Record)


def fields_of(kind: type[Record]) -> dict[str, Field]:
    """Return all of a class's fields, the engine's private ones too."""
    return kind._fields


def public_fields(kind: type[Record]) -> dict[str, Field]:
    return {name: kind._fields[name] for name in kind._public}


def layout_of(kind: type[Record]) -> Layout:
    return kind._layout


def values_of(record: Record) -> dict[str, Any]:
    """Return a new dict of a record's values, by field. A view gives a copy of what it shows."""
    return record._values


def record_of(kind: type[Kind], values: dict[str, Any]) -> Kind:
    """Return a record of values that are checked already, one for each field."""
    record: Kind = kind._layout.record([values[name] for name in kind._fields])
    return record
