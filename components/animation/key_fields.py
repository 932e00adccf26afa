"""The field that a track sets, as far as its component's class tells, and the values that its keys may have."""

from enum import Enum
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.targets import element_of
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.annotations import bare
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.schema.schema import is_engine_class, schema_of
from mainframe_ecs.components.schema.settings import settings_of
from mainframe_ecs.components.storage.component import Component


class KeyField:
    """`element` is the place of one number in the field, as for "modulate.a", or None for the whole.

    One that `is_inner` lies inside an object that the field holds, as "material.uniforms.glow" does.
    """

    def __init__(self, kind: type, path: str) -> None:
        self.kind = checks.instance(kind, "component", type)
        self.label = f"{kind.__name__}.{checks.instance(path, 'field', str)}"
        self.path = path
        name, _, rest = path.partition(".")
        if any(not step or step.startswith("_") for step in path.split(".")):
            raise ValueError(f"the field is {path!r}; give a public one, such as 'xy' or 'modulate.a'")
        self.spec = _declared(kind, name)
        self.is_array = issubclass(kind, Component) and not (rest and self.spec.holds)
        self.is_inner = bool(rest) and not self.is_array
        self.name = path if self.is_inner else name
        self.element = element_of(rest) if self.is_array else None
        if self.is_inner:
            self.spec = Field()
        elif rest and (self.element is None or not self.spec.shape or self.element >= np.prod(self.spec.shape)):
            raise ValueError(f"{self.label} is no number of {name}; write it as 'xy.x', 'color.a' or 'region.2'")

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyField, (self.kind, self.path)

    def checked(self, value: Any) -> Any:
        """Return a key's value in a form that cannot be changed, if it is made of numbers."""
        if self.element is not None:
            return checks.number(value, self.label, self.spec.low, self.spec.high)
        if self.is_array:
            value = self.spec.checked(value)
            if self.spec.rows_in(value) is not None:
                raise ValueError(f"a key of {self.label} is {checks.show(value)}; give one value for each time")
        elif setting := settings_of(self.kind).get(self.name):
            value = setting.checked(value)
        if not self.is_numeric([value]) or isinstance(value, Enum):
            return value
        numbers = checks.numbers(value, self.label)
        return _as_tuples(numbers.tolist())

    def is_numeric(self, values: Any) -> bool:
        """Whether some values are all numbers, or all as many numbers as each other."""
        if self.is_array:
            return self.spec.holds is None
        shapes = set(map(_shape_if_numbers, values))
        return len(shapes) <= 1 and None not in shapes

    def is_gradual(self, values: Any) -> bool:
        """Whether there is anything between two of some values."""
        if self.is_array:
            spec = self.spec
            return spec.holds is None and spec.enum is None and not spec.is_entity and spec.dtype.kind != "b"
        return self.is_numeric(values) and not any(isinstance(each, bool | Enum) for each in values)

    @property
    def is_whole(self) -> bool:
        return self.spec.dtype.kind != "f" if self.is_array else bare(self.spec.hint) is int


def _declared(kind: type, name: str) -> Field:
    """A game's object may have attributes that its class does not declare."""
    if issubclass(kind, Component):
        spec: Field = layout_of(kind).public_field(name).field
        return spec
    fields = schema_of(kind).fields
    if is_engine_class(kind) and name not in fields and not hasattr(kind, name):
        raise TypeError(f"{kind.__name__} has no field {name!r}; {checks.nearest(name, fields)}")
    return fields.get(name, Field())


def _shape_if_numbers(value: Any) -> tuple[int, ...] | None:
    number = int | float | np.bool_ | np.integer | np.floating
    if isinstance(value, number):
        return ()
    is_flat = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1)
    return (len(value),) if is_flat and len(value) and all(isinstance(each, number) for each in value) else None


def _as_tuples(numbers: Any) -> Any:
    return tuple(map(_as_tuples, numbers)) if isinstance(numbers, list) else numbers
