"""Copying a game's objects into and out of scenes: resources stay shared, and entities are renumbered."""

import copy
import dataclasses
import sys
from collections import deque
from collections.abc import Callable
from enum import Enum
from functools import cache
from types import MemberDescriptorType, MethodType
from typing import Any

import numpy as np

from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.schema.resource import PlainData
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.state.id_places import Places, id_places, of_item, of_values

_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes})


@dataclasses.dataclass(eq=False, repr=False)
class Foreign(PlainData):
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
        name = self.data.get("class") or self.data.get("function") or self.data.get("type")
        return f"<{name}, which was not given to load in using=>"


def is_engine_class(kind: type) -> bool:
    return kind.__module__.startswith("mainframe_ecs.") and not kind.__module__.startswith("mainframe_ecs.demos")


@cache
def is_data_class(kind: type) -> bool:
    """Whether its instances are wholly their attributes, and are a game's to keep."""
    own = [base.__module__.partition(".")[0] for base in kind.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
    return PlainData in kind.__mro__ or (
        bool(own)
        and not any(name == "numpy" or (name in sys.stdlib_module_names and name != "__main__") for name in own)
        and not any(map(is_engine_class, kind.__mro__))
        and kind.__basicsize__ <= object.__basicsize__ + 8 * (len(slots_of(kind)) + 2)  # no fields in C
    )


@cache
def _is_shared(kind: type) -> bool:
    """Whether it is one of the engine's resources or values, which a copy goes on sharing."""
    copied = (ObjectComponent, PlainData, tuple, frozenset, list, set, deque, dict, np.ndarray, int)
    return any(map(is_engine_class, kind.__mro__)) and not issubclass(kind, copied)


@cache
def slots_of(kind: type) -> dict[str, MemberDescriptorType]:
    members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
    return {name: each for name, each in members.items() if isinstance(each, MemberDescriptorType)}


def attributes_of(value: object) -> dict[str, Any]:
    kind: type = type(value)
    slots = {name: getattr(value, name) for name in slots_of(kind) if hasattr(value, name)}
    attributes = slots | getattr(value, "__dict__", {})
    attributes.pop("__orig_class__", None)  # typing's note on an instance of a generic class
    return attributes


def put_attributes(value: object, attributes: dict[str, Any]) -> None:
    """None of the class's own code runs."""
    kind: type = type(value)
    slots = slots_of(kind)
    for name, each in attributes.items():
        if name in slots:
            slots[name].__set__(value, each)
        else:
            vars(value)[name] = each


def can_wait(kind: type) -> bool:
    """Whether an instance can go into a set or a dict before it has its attributes. Long chains are made in a loop."""
    hashing: Any = kind.__hash__
    return hashing in (None, object.__hash__) and not _is_frozen(kind)


def _is_frozen(kind: type) -> bool:
    return bool(getattr(vars(kind).get("__dataclass_params__"), "frozen", False))


class Copier:
    """One copy of many values, in which what was shared is shared still."""

    def __init__(self, renumber: Callable[[int], int]) -> None:
        self._renumber = renumber
        self._copies: dict[int, tuple[Any, Any]] = {}  # each beside its original, so that no id is reused
        self._unfilled: list[Any] = []

    def __call__(self, value: Any, ids: Places = False) -> Any:
        twin = self._copy(value, ids)
        while self._unfilled:
            self._fill(self._unfilled.pop())
        return twin

    def _copy(self, value: Any, ids: Places) -> Any:
        kind: Any = type(value)
        if kind is Entity or (ids is True and (kind is int or isinstance(value, np.integer))):
            return Entity(self._renumber(int(value)))
        if kind in _PLAIN or _is_shared(kind) or isinstance(value, Enum | np.generic):
            return value
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        if isinstance(value, ObjectComponent):
            return self._noted(value, value._copy())
        if is_data_class(kind):
            return self._object(value)
        if isinstance(value, tuple | frozenset):
            return self._tuple(value, ids)
        if isinstance(value, list | set | deque | dict):
            return self._container(value, ids)
        if ids and isinstance(value, np.ndarray) and value.dtype.kind == "i":
            renumbered = np.array([self._renumber(each) for each in value.ravel().tolist()], np.int64)
            return self._noted(value, renumbered.reshape(value.shape))
        owner: type = type(getattr(value, "__self__", None))
        if kind is MethodType and is_data_class(owner):
            return MethodType(value.__func__, self._copy(value.__self__, False))
        if callable(value) or any(map(is_engine_class, kind.__mro__)):
            return value
        try:
            return self._noted(value, copy.deepcopy(value))
        except TypeError:  # a file or a lock, which only saving needs to refuse
            return value

    def _noted(self, value: Any, twin: Any) -> Any:
        self._copies[id(value)] = value, twin
        return twin

    def _items(self, value: Any, ids: Places) -> list[Any]:
        return [self._copy(each, of_item(ids, at)) for at, each in enumerate(value)]

    def _tuple(self, value: Any, ids: Places) -> Any:
        kind: Any = type(value)
        is_named = hasattr(kind, "_make")
        items = self._items(value, tuple(id_places(kind, n) for n in kind._fields) if is_named else ids)
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return kind._make(items) if is_named else kind(items)

    def _container(self, value: Any, ids: Places) -> Any:
        twin = self._noted(value, copy.copy(value))
        twin.clear()
        if isinstance(value, dict):
            for key, each in value.items():
                twin[self._copy(key, of_item(ids, 0))] = self._copy(each, of_values(ids))
        else:
            (twin.update if isinstance(value, set) else twin.extend)(self._items(value, ids))
        return twin

    def _object(self, value: Any) -> Any:
        kind: Any = type(value)
        twin = self._noted(value, object.__new__(kind))
        if can_wait(kind):
            self._unfilled.append(value)
            return twin
        put_attributes(twin, attributes_of(value))  # for its hash, if a set that it holds holds it
        return self._noted(value, value) if not self._fill(value) and _is_frozen(kind) else twin

    def _fill(self, value: Any) -> bool:
        """Give a copy its attributes, and say whether any is not the original's own."""
        before = attributes_of(value)
        after = {name: self._copy(each, id_places(type(value), name)) for name, each in before.items()}
        put_attributes(self._copies[id(value)][1], after)
        return any(after[name] is not each for name, each in before.items())
