"""The base of array components and events: a class whose annotations are its fields."""

from typing import Any, ClassVar, Self

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.schema.fields import REQUIRED, Field, declared_fields


class Record:
    """Checked values for the fields of one row, or of many rows when they are arrays."""

    __slots__ = ("_values",)

    dtype: ClassVar[np.dtype[Any]]
    _fields: ClassVar[dict[str, Field]] = {}
    _public: ClassVar[tuple[str, ...]] = ()
    _positional: ClassVar[int | None] = None  # how many fields may be given without their names

    def __init_subclass__(cls) -> None:
        own = declared_fields(cls)
        if "dtype" in own:
            raise TypeError(f"{cls.__name__}.dtype is the record's numpy type; give the field another name")
        cls._fields = {**cls._fields, **own}
        cls._public = tuple(name for name in cls._fields if not name.startswith("_"))
        for name, spec in own.items():
            setattr(cls, name, spec)
        cls.dtype = np.dtype([(name, spec.dtype, spec.shape) for name, spec in cls._fields.items()])

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kind, positional = type(self).__name__, self._public[: self._positional]
        if len(args) > len(positional):
            raise TypeError(
                f"{kind} got {checks.show(args)} but takes ({', '.join(positional)}); "
                "give a vector as one tuple, and options by name"
            )
        given = dict(zip(positional, args, strict=False))
        for name, value in kwargs.items():
            if name in given:
                raise TypeError(f"{kind} got {name} twice; give it by position or by name")
            given[self._field(name).name] = value
        self._values: dict[str, Any] = {}
        for name, spec in self._fields.items():
            if name in given:
                self._values[name] = spec.checked(given[name])
            elif spec.default is REQUIRED:
                raise TypeError(f"{kind} needs a {name}; write {kind}({name})")
            else:
                self._values[name] = spec.default.copy() if spec.shape else spec.default

    @classmethod
    def _holding(cls, values: dict[str, Any]) -> Self:
        """A record of values that are checked already, one for each field."""
        record = object.__new__(cls)
        record._values = values
        return record

    @classmethod
    def _field(cls, name: str) -> Field:
        if name not in cls._public:
            raise TypeError(f"{cls.__name__} has no field {name!r}; {checks.nearest(name, cls._public)}")
        return cls._fields[name]

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={checks.show(getattr(self, name))}" for name in self._public)
        return f"{type(self).__name__}({values})"
