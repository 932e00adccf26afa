"""What the state of a type is. Copying, packing, hashing, saving, undo, tweens and the inspector all ask here."""

import dataclasses
import sys
from collections import deque
from collections.abc import Callable
from datetime import date, time, timedelta, tzinfo
from enum import Enum
from functools import cache, cached_property
from numbers import Number
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, ModuleType, NoneType, SimpleNamespace
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np

from mainframe_ecs.components.schema.annotations import Entity, IdPlaces, hints_of, id_places
from mainframe_ecs.components.schema.fields import DECLARED, Field
from mainframe_ecs.components.schema.record import Record, fields_of
from mainframe_ecs.components.schema.resource import PlainData
from mainframe_ecs.components.schema.settings import Configurable, settings_of

Result = TypeVar("Result")
ATOMS = frozenset({NoneType, bool, int, float, complex, str, bytes})
# Objects of these modules belong to the process, and mean nothing in another.
_OF_THE_PROCESS = frozenset(
    {"asyncio", "concurrent", "logging", "multiprocessing", "socket", "subprocess", "tempfile", "threading"}
)


class Nature(Enum):
    """How the values of a type are copied, hashed and saved."""

    ATOM = 0  # it never changes, and holds nothing that does
    ENTITY = 1
    ARRAY = 2
    COLLECTION = 3
    OBJECT = 4  # it is wholly its attributes
    CONFIGURABLE = 5  # one of the engine's object components, which is its settings and what it has been filled with
    RECIPE = 6  # it is made by a call: see recipes.py
    SHARED = 7  # a resource, or something outside the game such as a function: a copy shares it


class Schema:
    """The fields of one type, and how to read and write them on an instance. Get one from `schema_of`."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.is_engines = any(map(is_engine_class, kind.__mro__))
        self.is_frozen = bool(getattr(vars(kind).get("__dataclass_params__"), "frozen", False))
        # Such as a shape or a `Hit`: it holds nothing of a game's, so a copy shares it.
        self.is_engine_value = self.is_frozen and is_engine_class(kind) and not issubclass(kind, PlainData)
        members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
        members.pop("__dict__", None)
        self.slots = {name: each for name, each in members.items() if isinstance(each, MemberDescriptorType)}
        self.nature = self._nature()
        # An instance whose hash ignores its attributes can be filled in later, so a long chain needs no recursion.
        hashing: Any = kind.__hash__
        self.can_wait = hashing in (None, object.__hash__) and not self.is_frozen

    @cached_property
    def fields(self) -> dict[str, Field]:
        """What the class declares. A plain object may have other attributes too."""
        kind = self.kind
        if issubclass(kind, Record):
            return fields_of(kind)
        is_annotated = self.nature is Nature.OBJECT or issubclass(kind, tuple) or dataclasses.is_dataclass(kind)
        if self.is_engines and not is_annotated:
            return {name: setting.field() for name, setting in settings_of(kind).items()}
        return {name: _attribute(kind, name, hint) for name, hint in hints_of(kind).items()}

    @cached_property
    def derived(self) -> frozenset[str]:
        """The fields that are worked out from the rest, and so are neither hashed nor saved."""
        return frozenset(name for name, spec in self.fields.items() if spec.is_derived)

    @cached_property
    def id_places(self) -> dict[str, IdPlaces]:
        """By field, where it holds ids. Fields that hold none are left out."""
        return {name: places for name, hint in hints_of(self.kind).items() if (places := id_places(hint))}

    def state_of(self, value: Any) -> dict[str, Any]:
        """Return a new dict of an instance's state, by name."""
        if self.is_engine_value:  # any other attribute is a cache
            return {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.compare}
        if self.is_engines and self.nature is not Nature.OBJECT:
            return {name: getattr(value, name) for name in self.fields} | self.added_by_subclass(value)
        state = self.attributes_of(value)
        for name in self.derived:
            state.pop(name, None)
        return state

    def attributes_of(self, value: Any) -> dict[str, Any]:
        attributes = {name: getattr(value, name) for name in self.slots if hasattr(value, name)} if self.slots else {}
        attributes.update(getattr(value, "__dict__", ()))
        attributes.pop("__orig_class__", None)  # typing's note on an instance of a generic class
        return attributes

    def added_by_subclass(self, value: Any) -> dict[str, Any]:
        """Return the public attributes that a game's subclass adds to one of the engine's object components."""
        if self.nature is not Nature.CONFIGURABLE or is_engine_class(self.kind):
            return {}
        return {name: each for name, each in vars(value).items() if name[0] != "_" and name not in self.fields}

    def blank(self) -> Any:
        """Return an instance that has only its derived fields, at their defaults. None of the class's code runs."""
        value: Any = SimpleNamespace() if self.kind is SimpleNamespace else object.__new__(self.kind)
        if self.derived:
            self.fill(value, {name: self.fields[name].default for name in self.derived})
        return value

    def fill(self, value: Any, state: dict[str, Any]) -> None:
        """Set attributes. None of the class's code runs."""
        for name, each in state.items():
            if name in self.slots:
                self.slots[name].__set__(value, each)
            else:
                vars(value)[name] = each

    def _nature(self) -> Nature:
        kind = self.kind
        if issubclass(kind, Entity):
            return Nature.ENTITY
        if kind in ATOMS or issubclass(kind, Enum | PurePath) or _is_numpy_scalar(kind) or _is_library_atom(kind):
            return Nature.ATOM
        if issubclass(kind, np.ndarray):
            return Nature.ARRAY
        if issubclass(kind, tuple | frozenset | list | set | deque | dict):
            return Nature.COLLECTION
        if issubclass(kind, Record) or hasattr(kind, "__recipe__"):
            return Nature.RECIPE
        if issubclass(kind, Configurable):
            return Nature.CONFIGURABLE
        if issubclass(kind, PlainData) or self.is_engine_value or kind is SimpleNamespace or self._is_plain_class():
            return Nature.OBJECT
        is_code = issubclass(kind, type | FunctionType | BuiltinFunctionType | ModuleType)
        if self.is_engines or is_code or any(_package(base) in _OF_THE_PROCESS for base in kind.__mro__):
            return Nature.SHARED
        return Nature.RECIPE

    def _is_plain_class(self) -> bool:
        """Whether it is a game's or a library's class that is written wholly in Python."""
        bases = [base for base in self.kind.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
        if not bases or self.is_engines or any(is_standard(base) or _package(base) == "numpy" for base in bases):
            return False
        return self.kind.__basicsize__ <= object.__basicsize__ + 8 * (len(self.slots) + 2)  # it has no fields in C


def per_class(function: Callable[[Any], Result]) -> Callable[[Any], Result]:
    """Remember a function's result for each class. Unlike `cache` itself, type checkers let it be given a class."""
    return cache(function)


schema_of = per_class(Schema)


@per_class
def is_engine_class(kind: type) -> bool:
    return kind.__module__.startswith("mainframe_ecs.") and not kind.__module__.startswith("mainframe_ecs.demos")


@per_class
def is_standard(kind: type) -> bool:
    """Whether a class is from Python's standard library."""
    return _package(kind) in sys.stdlib_module_names and _package(kind) != "__main__"


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _is_numpy_scalar(kind: type) -> bool:
    return issubclass(kind, np.generic) and not issubclass(kind, np.void)


def _is_library_atom(kind: type) -> bool:
    return is_standard(kind) and issubclass(kind, Number | date | time | timedelta | tzinfo | range)


def _attribute(kind: type, name: str, hint: Any) -> Field:
    """Return the field for an annotated attribute, with the options that `field` gave as its default or as a note."""
    declared = [vars(base)[DECLARED][name] for base in kind.__mro__ if name in vars(base).get(DECLARED, ())]
    notes = [each for each in get_args(hint) if isinstance(each, Field)] if get_origin(hint) is Annotated else []
    options = next(iter(declared + notes), Field())
    default = options.default if declared else getattr(kind, name, None)
    if default is ... or isinstance(default, MemberDescriptorType):
        default = None
    return options.with_changes(name=name, label=f"{kind.__name__}.{name}", hint=hint, default=default)
