"""Copying a game's objects into and out of scenes: resources stay shared, and entities are renumbered."""

import copy
import dataclasses
import re
import sys
from collections import deque
from collections.abc import Callable
from enum import Enum
from functools import cache
from types import MemberDescriptorType
from typing import Any

import numpy as np

from mainframe_ecs.components.map_object import MapObject
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.fields import Entity

_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes})


@dataclasses.dataclass(eq=False, repr=False)
class Foreign:
    """Part of a file that this program has no class for, kept to be saved again.

    It is JSON in which references have become resources and entities. On an entity, it is the rest of its node.
    """

    data: dict[str, Any]

    def row(self, row: int, count: int) -> "Foreign":
        """One entity's share of a batch's."""

        def share(data: Any) -> Any:
            if not isinstance(data, dict):
                return data
            if list(data) == ["rows"] and isinstance(data["rows"], list) and len(data["rows"]) == count:
                return data["rows"][row]
            return {key: share(each) for key, each in data.items()}

        return Foreign(share(self.data))

    def __repr__(self) -> str:
        return f"<{self.data.get('class') or self.data.get('type')}, whose class was not given to load in using=>"


def is_engine_class(kind: type) -> bool:
    return kind.__module__.startswith("mainframe_ecs.") and not kind.__module__.startswith("mainframe_ecs.demos")


@cache
def is_data_class(kind: type) -> bool:
    """Whether its instances are wholly their attributes, and are a game's to keep."""
    own = [base.__module__.partition(".")[0] for base in kind.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
    return kind in (MapObject, Foreign) or (
        bool(own)
        and not any(name == "numpy" or (name in sys.stdlib_module_names and name != "__main__") for name in own)
        and not any(map(is_engine_class, kind.__mro__))
        and kind.__basicsize__ <= object.__basicsize__ + 8 * (len(slots_of(kind)) + 2)  # no fields in C
    )


@cache
def slots_of(kind: type) -> dict[str, MemberDescriptorType]:
    members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
    return {name: each for name, each in members.items() if isinstance(each, MemberDescriptorType)}


def attributes_of(value: object) -> dict[str, Any]:
    kind: type = type(value)
    slots = {name: getattr(value, name) for name in slots_of(kind) if hasattr(value, name)}
    return slots | getattr(value, "__dict__", {})


def put_attributes(value: object, attributes: dict[str, Any]) -> None:
    """None of the class's own code runs."""
    kind: type = type(value)
    slots = slots_of(kind)
    for name, each in attributes.items():
        if name in slots:
            slots[name].__set__(value, each)
        else:
            vars(value)[name] = each


@cache
def entity_attributes(kind: type) -> frozenset[str]:
    """Those whose annotations mention `Entity`. Every whole number in them is an id."""
    notes = {name: note for base in reversed(kind.__mro__) for name, note in _annotations(base).items()}
    return frozenset(name for name, note in notes.items() if re.search(r"\bEntity\b", str(note)))


def _annotations(kind: type) -> dict[str, Any]:
    try:
        return dict(getattr(kind, "__annotations__", {}))
    except NameError:  # they are worked out on demand from Python 3.14 on
        return {}


class Copier:
    """One copy of many values, in which what was shared is shared still."""

    def __init__(self, renumber: Callable[[int], int]) -> None:
        self._renumber = renumber
        self._copies: dict[int, tuple[Any, Any]] = {}  # each beside its original, so that no id is reused

    def __call__(self, value: Any, *, holds_ids: bool = False) -> Any:
        kind: Any = type(value)
        if kind is Entity or (holds_ids and (kind is int or isinstance(value, np.integer))):
            return Entity(self._renumber(int(value)))
        if kind in _PLAIN or isinstance(value, Enum | np.generic):
            return value
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        if isinstance(value, ObjectComponent):
            return self._noted(value, value._copy())
        if is_data_class(kind):
            return self._object(value)
        if isinstance(value, tuple | frozenset):
            items = [self(each, holds_ids=holds_ids) for each in value]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return kind._make(items) if hasattr(kind, "_make") else kind(items)
        if isinstance(value, list | set | deque | dict):
            return self._container(value, holds_ids)
        if holds_ids and isinstance(value, np.ndarray) and value.dtype.kind == "i":
            ids = np.array([self._renumber(each) for each in value.ravel().tolist()], np.int64)
            return self._noted(value, ids.reshape(value.shape))
        if callable(value) or any(map(is_engine_class, kind.__mro__)):
            return value
        try:
            return self._noted(value, copy.deepcopy(value))
        except TypeError:  # a file or a lock, which only saving needs to refuse
            return value

    def _noted(self, value: Any, twin: Any) -> Any:
        self._copies[id(value)] = value, twin
        return twin

    def _container(self, value: Any, holds_ids: bool) -> Any:
        twin = self._noted(value, copy.copy(value))
        twin.clear()
        if isinstance(value, dict):
            for key, each in value.items():
                twin[self(key, holds_ids=holds_ids)] = self(each, holds_ids=holds_ids)
        else:
            (twin.update if isinstance(value, set) else twin.extend)([self(v, holds_ids=holds_ids) for v in value])
        return twin

    def _object(self, value: Any) -> Any:
        kind: Any = type(value)
        twin, before = self._noted(value, object.__new__(kind)), attributes_of(value)
        after = {name: self(each, holds_ids=name in entity_attributes(kind)) for name, each in before.items()}
        put_attributes(twin, after)
        frozen = dataclasses.is_dataclass(kind) and vars(kind).get("__dataclass_params__", None)
        if getattr(frozen, "frozen", False) and all(after[name] is each for name, each in before.items()):
            return self._noted(value, value)
        return twin
