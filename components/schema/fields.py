"""Fields: how one annotation on a component or an event becomes a numpy type, and what it accepts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from types import UnionType
from typing import Annotated, Any, TypeAlias, Union, get_args, get_origin

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.annotations import Entity as Entity, evaluated, is_class_variable, own_annotations
from mainframe_ecs.components.schema.values import REQUIRED as REQUIRED, Accessor, Values

# A field reads as one value or as a whole column, so to a type checker these are Any.
Vec2: TypeAlias = Annotated[Any, np.float64, 2]
Color: TypeAlias = Annotated[Any, np.float32, 4, "color"]
Id: TypeAlias = Annotated[Any, Entity]
Int32: TypeAlias = Annotated[Any, np.int32]

_PLAIN_NUMBERS = {bool: np.bool_, int: np.int64, float: np.float64, Entity: np.int64}
DECLARED = "__declared_fields__"  # on a plain class, the options that `field` gave its attributes


@dataclass(frozen=True, eq=False)
class Field:
    """One named part of a type's state. In a record, one that is not numeric holds any object of type `holds`."""

    name: str = ""
    label: str = ""  # "Position.xy", for messages
    dtype: np.dtype[Any] = np.dtype(np.int32)  # noqa: RUF009
    shape: tuple[int, ...] = ()
    default: Any = None
    holds: Any = None
    enum: type[IntEnum] | None = None
    is_entity: bool = False
    is_color: bool = False
    low: float = -math.inf
    high: float = math.inf
    unit: str = ""
    description: str = ""
    is_derived: bool = False
    hint: Any = None  # the annotation of a plain class's attribute
    convert: Callable[[Any, str], Any] | None = None
    on_set: Callable[..., None] | None = None

    def __set_name__(self, owner: type, name: str) -> None:
        """On a plain class, leave the bare default in this field's place, for `dataclass` and for instances."""
        if not issubclass(owner, Values):
            setattr(owner, DECLARED, vars(owner).get(DECLARED, {}) | {name: self})
            if self.default is ...:
                delattr(owner, name)
            else:
                setattr(owner, name, self.default)

    def with_changes(self, **changes: Any) -> "Field":
        """Return a copy with some changes. `dataclasses.replace` would add a tenth to the engine's start-up."""
        twin = object.__new__(Field)
        vars(twin).update(vars(self), **changes)
        vars(twin).pop("_accessor", None)
        return twin

    def hooked(
        self, *, convert: Callable[[Any, str], Any] | None = None, on_set: Callable[..., None] | None = None
    ) -> Any:
        """Add the engine's hooks: `convert(value, label)` before the check, and `on_set(store, entities, value)`."""
        return self.with_changes(convert=convert, on_set=on_set)

    @cached_property
    def _accessor(self) -> Any:
        return Accessor(self)

    def checked(self, value: Any) -> Any:
        """Return a private copy of one value, or of an array with a value for each row."""
        return self._accessor.check(value)

    def checked_rows(self, value: Any, count: int) -> Any:
        """Check a value that is for `count` rows."""
        checked = self._accessor.check(value)
        if isinstance(checked, np.ndarray):
            self.require_rows(checked, count)
        return checked

    def decoded(self, number: Any) -> Any:
        return number if self.enum is None else self.enum(number)

    def rows_in(self, checked: Any) -> int | None:
        """How many rows a checked value is for, or None if it serves any number."""
        per_row = isinstance(checked, np.ndarray) and checked.ndim > len(self.shape)
        return len(checked) if per_row else None

    def require_rows(self, checked: Any, count: int) -> None:
        if (rows := self.rows_in(checked)) not in (None, count):
            raise ValueError(f"{self.label} has {rows} rows for {count} entities; give one value, or one each")

    def checked_numbers(self, value: Any) -> Any:
        """The whole check of a numeric field's converted value. An accessor passes the common forms by itself."""
        array = checks.numbers(value, self.label)
        if self.is_color and array.shape[-1:] == (3,):
            array = np.concatenate([array, np.ones((*array.shape[:-1], 1))], axis=-1)
        if self.shape not in (array.shape, array.shape[1:]):
            one = f"shape {self.shape}" if self.shape else "one number"
            many = ", ".join(["n", *map(str, self.shape)])
            raise ValueError(
                f"{self.label} is {checks.show(value)}; give {one}, or an array of shape ({many}) for n rows"
            )
        if self.dtype.kind != "f" and array.dtype.kind == "f" and (array != np.floor(array)).any():
            raise ValueError(f"{self.label} is {checks.show(value)}; give whole numbers")
        if array.size and self.dtype.kind != "b" and (self.dtype != np.float64 or self.low > -1e308):
            for extreme in (array.min().item(), array.max().item()):
                if not self.low <= extreme <= self.high:
                    span = f"from {self.low:g} to {self.high:g}"
                    raise ValueError(f"{self.label} is {extreme}; give a value {span}")
        if self.enum is not None:
            for member in set(array.ravel().tolist()):
                checks.choice(member, self.label, self.enum)
        array = array.astype(self.dtype)
        return array if array.ndim else self.decoded(array.item())

    def checked_objects(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) or (isinstance(value, list) and not isinstance(value, self.holds)):
            items = value.tolist() if isinstance(value, np.ndarray) else value
            for item in {type(item): item for item in items}.values():
                self._check_type(item, value)
            return np.fromiter(items, object, len(items))
        self._check_type(value)
        return value

    def _check_type(self, value: Any, among: Any = None) -> None:
        if not isinstance(value, self.holds) and not (value is None and self.default is None):
            given = checks.show(value) + ("" if among is None else f", in the list {checks.show(among)}")
            raise TypeError(f"{self.label} is {given}; give {checks.one_of(self.holds[0])}")


def field(
    default: Any = ...,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    unit: str = "",
    description: str = "",
    derived: bool = False,
) -> Any:
    """A field's default with its options, in an array component, an event or a dataclass.

    Array components refuse values outside `low` and `high`; tweens and the editor keep any field within them.
    A `derived` field is one that a game works out again, so it is neither hashed nor saved.
    """
    for name, limit in (("low", low), ("high", high)):
        if limit not in (-math.inf, math.inf):
            checks.number(limit, name)
    if low > high:
        raise ValueError(f"low is {low} and high is {high}; give a low that is no greater")
    return Field(
        default=default,
        low=low,
        high=high,
        unit=checks.instance(unit, "unit", str),
        description=checks.instance(description, "description", str),
        is_derived=checks.flag(derived, "derived"),
    )


def declared_fields(kind: type) -> dict[str, Field]:
    """Return the fields that a record class's own annotations declare."""
    fields = {}
    for name, annotation in own_annotations(kind).items():
        if is_class_variable(annotation):
            continue
        label = f"{kind.__name__}.{name}"
        hint = _evaluated(annotation, kind, label)
        options = vars(kind).get(name)
        if not isinstance(options, Field):
            notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
            noted = next((each for each in notes if isinstance(each, Field)), Field())
            options = noted.with_changes(default=vars(kind).get(name, noted.default))
        default = None if options.default is ... else options.default
        fields[name] = _with_default(_typed(options.with_changes(name=name, label=label, default=default), hint))
    return fields


def _evaluated(annotation: Any, kind: type, label: str) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    if not isinstance(text, str):
        return annotation
    hint, undefined = evaluated(text, kind)
    if undefined and "." in text:
        raise TypeError(f"{label} is annotated {text}; import {undefined[0]} at module level")
    return object if undefined else hint  # a class that is defined later, or inside a function


def _typed(spec: Field, annotation: Any) -> Field:
    if get_origin(annotation) is Annotated:
        annotation, *notes = get_args(annotation)
        for note in notes:
            if isinstance(note, int | tuple):
                spec = spec.with_changes(shape=note if isinstance(note, tuple) else (note,))
            elif note == "color":
                spec = spec.with_changes(is_color=True)
            elif annotation is Any and not isinstance(note, Field):
                annotation = note
    if annotation == Entity | None:
        annotation = Entity
        spec = spec.with_changes(convert=lambda value, label: 0 if value is None else value)
    number = _PLAIN_NUMBERS.get(annotation, annotation) if isinstance(annotation, type) else None
    if number is not None and issubclass(number, IntEnum):
        spec = spec.with_changes(enum=number)
        number = np.int32
    if number is not None and issubclass(number, np.bool_ | np.integer | np.floating):
        dtype = np.dtype(number)
        low, high = _limits(dtype)
        spec = spec.with_changes(low=max(spec.low, low), high=min(spec.high, high))
        return spec.with_changes(dtype=dtype, is_entity=annotation is Entity)
    if (spec.low, spec.high) != (-math.inf, math.inf):
        raise TypeError(f"{spec.label} has a range, but holds no numbers; annotate it as int, float or Vec2")
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    classes = [get_origin(option) or option for option in options]
    if np.ndarray in classes:
        raise TypeError(f"{spec.label} is an array of no fixed shape; write Annotated[np.float32, 3] for 3 floats")
    return spec.with_changes(holds=tuple(c if isinstance(c, type) and c is not Any else object for c in classes))


def _limits(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.kind == "b":
        return 0, 1
    if dtype.kind == "f":
        return float(np.finfo(dtype).min), float(np.finfo(dtype).max)
    return np.iinfo(dtype).min, np.iinfo(dtype).max


def _with_default(spec: Field) -> Field:
    default = spec.default
    if default is REQUIRED:
        return spec
    if spec.holds is not None and isinstance(default, list | dict | set):
        raise TypeError(
            f"{spec.label} defaults to {default!r}, which every entity would share; pass one when you spawn"
        )
    if default is None:
        if spec.holds is not None:
            return spec.with_changes(default="") if spec.holds == (str,) else spec
        default = next(iter(spec.enum)) if spec.enum else np.full(spec.shape, _nearest(spec, int(spec.is_color)))
    return spec.with_changes(default=spec.with_changes(default=None).checked(default))


def _nearest(spec: Field, number: float) -> float:
    """A field with no default starts as near to zero as its range allows."""
    return min(max(number, spec.low), spec.high)
