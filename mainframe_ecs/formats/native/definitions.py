"""A game's classes and functions, by the names that a file gives. Nothing is ever imported."""

import dataclasses
import sys
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from functools import cached_property
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.resource import PlainData
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.state.copying import Foreign, is_data_class, is_engine_class

_ENGINE_PREFIX = "mf."


def name_of(thing: Any) -> str:
    name = getattr(thing, "__name__", type(thing).__name__)
    if isinstance(thing, type):
        name = thing.__qualname__.rpartition("<locals>.")[2]  # so that Player.State is not Enemy.State
    return _ENGINE_PREFIX + name if isinstance(thing, type) and is_engine_class(thing) else name


def home_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_make") and (kind is Cell or not is_engine_class(kind))


class Definitions:
    """What `using` lists comes first. Components, dataclasses, named tuples and enums are found without it."""

    def __init__(self, using: Iterable[Any] | Mapping[str, Any]) -> None:
        self._usable: dict[str, list[type]] = {}
        listed = [using] if callable(using) else using
        self._given = dict(listed) if isinstance(listed, Mapping) else {name_of(each): each for each in listed}
        for each in self._given.values():
            if not callable(each):
                raise TypeError(f"using holds {checks.show(each)}; give classes and functions")

    def function(self, name: str) -> Any:
        return self._given.get(name)

    def kind(self, name: str, home: object, fields: Collection[str]) -> Any:
        """Of several with one name: the one from `home`, or else the one with most of `fields`, or else the latest."""
        if isinstance(given := self._given.get(name), type):
            return given

        def fit(kind: type) -> tuple[bool, int]:
            own = getattr(kind, "_fields", None) or getattr(kind, "__dataclass_fields__", None) or vars(kind)
            return home_of(kind) == home, sum(each in own for each in fields)

        if name not in self._usable:
            if name.startswith(_ENGINE_PREFIX):  # it may not have been loaded yet
                getattr(sys.modules["mainframe_ecs"], name.removeprefix(_ENGINE_PREFIX), None)
                vars(self).pop("_defined", None)
            alike = self._defined.get(name.rpartition(".")[2], [])
            self._usable[name] = [each for each in reversed(alike) if _is_plain_data(each) and name_of(each) == name]
        return max(self._usable[name], key=fit, default=None)

    @cached_property
    def _defined(self) -> dict[str, list[type]]:
        found: dict[str, list[type]] = {}
        kinds = list[type]([object])
        seen = set[int]()
        for kind in kinds:
            below: list[type] = type.__subclasses__(kind)
            kinds += [each for each in below if id(each) not in seen]
            seen.update(map(id, below))
            found.setdefault(kind.__name__, []).append(kind)
        return found


def _is_plain_data(kind: type) -> bool:
    module = getattr(kind, "__module__", None)
    if not isinstance(module, str) or (module.partition(".")[0] in sys.stdlib_module_names and module != "__main__"):
        return False
    if issubclass(kind, Component):
        return vars(kind).get("_kind") is kind and not is_engine_class(kind)
    if is_engine_class(kind):
        return kind is Cell or (kind is not Foreign and issubclass(kind, Enum | PlainData))
    is_record = dataclasses.is_dataclass(kind) and is_data_class(kind) and not hasattr(kind, "__del__")
    return is_record or issubclass(kind, Enum) or is_named_tuple(kind)
