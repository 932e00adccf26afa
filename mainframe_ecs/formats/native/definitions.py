"""A game's classes, functions and resources, by the names that a file gives. Nothing of a game's is ever imported."""

import dataclasses
import sys
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from functools import cached_property
from typing import Any, TypeAlias

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.recipes import maker_named
from mainframe_ecs.components.schema.record import Record, layout_of
from mainframe_ecs.components.schema.resource import PlainData
from mainframe_ecs.components.schema.schema import Nature, is_engine_class, is_standard, per_class, schema_of
from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.state.foreign import Foreign

ENGINE_PREFIX = "mf."
_UI_PREFIX = "ui."
_UI_MODULES = "mainframe_ecs.components.ui."
Using: TypeAlias = Iterable[Any] | Mapping[str, Any]


def name_of(thing: Any) -> str:
    return _class_name(thing) if isinstance(thing, type) else getattr(thing, "__name__", type(thing).__name__)


@per_class
def _class_name(kind: type) -> str:
    name = kind.__qualname__.rpartition("<locals>.")[2]  # so that Player.State is not Enemy.State
    if kind.__module__.startswith(_UI_MODULES):
        name = _UI_PREFIX + name
    return ENGINE_PREFIX + name if is_engine_class(kind) else name


@per_class
def part_name(kind: type) -> str:
    """Return the name of one of the engine's components among a node's parts, such as "Timer" or "ui.Button"."""
    return name_of(kind).removeprefix(ENGINE_PREFIX) if is_engine_class(kind) else kind.__name__


def home_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_make") and (kind is Cell or not is_engine_class(kind))


def is_engine_component(kind: type) -> bool:
    return is_engine_class(kind) and issubclass(kind, Component | ObjectComponent)


def engine_component(name: str) -> type | None:
    """Return one of the engine's components. Being public is all that it needs to be read from a file."""
    kind = _public(name)
    return kind if isinstance(kind, type) and is_engine_component(kind) and kind is not Component else None


def _public(name: str) -> Any:
    engine = sys.modules["mainframe_ecs"]
    module = engine.ui if name.startswith(_UI_PREFIX) else engine
    name = name.removeprefix(_UI_PREFIX)
    return getattr(module, name) if name in module.__all__ else None


class Definitions:
    """What `using` lists comes first. Components, dataclasses, named tuples and enums are found without it."""

    def __init__(self, using: Using) -> None:
        self._usable: dict[tuple[str, bool], list[type]] = {}
        if isinstance(using, Mapping):
            pairs = [(checks.instance(name, "a name in using", str), each) for name, each in using.items()]
        else:
            listed = (
                using if isinstance(using, Iterable) and not (callable(using) or isinstance(using, str)) else [using]
            )
            pairs = [(name_of(each) if callable(each) else "", each) for each in listed]
        for _, each in pairs:
            if not callable(each) and schema_of(type(each)).nature not in (Nature.SHARED, Nature.RECIPE):
                raise TypeError(f"using holds {checks.show(each)}; give classes, functions and resources")
        self.named = {name: each for name, each in pairs if name}
        self.things = [each for _, each in pairs]
        self.using: Using = using if isinstance(using, Mapping) else self.things

    def function(self, name: str) -> Any:
        return self.named.get(name)

    def kind(self, name: str, home: object, fields: Collection[str], *, records: bool = False) -> Any:
        """Of several with one name, return the one from `home`, or else that with most of `fields`, or else the latest.

        With `records`, it may also be an event or one of the engine's components.
        """
        if isinstance(given := self.named.get(name), type):
            return given
        if isinstance(home, str) and isinstance(standard := maker_named(home), type):
            return standard
        if (name, records) not in self._usable:
            if name.startswith(ENGINE_PREFIX):  # it may not have been loaded yet
                _public(name.removeprefix(ENGINE_PREFIX))
                vars(self).pop("_defined", None)
            alike = [
                each for each in reversed(self._defined.get(name.rpartition(".")[2], [])) if _is_module_named(each)
            ]
            usable = [each for each in alike if _is_plain_data(each) or (records and _is_record(each))]
            self._usable[name, records] = [each for each in usable if name_of(each) == name]
        usable = self._usable[name, records]
        if len(usable) == 1:
            return usable[0]

        def likeness(kind: type) -> tuple[bool, int]:
            own = vars(kind) if issubclass(kind, Enum) else getattr(kind, "_fields", None) or schema_of(kind).fields
            return home_of(kind) == home, sum(each in own for each in fields)

        return max(usable, key=likeness, default=None)

    @cached_property
    def _defined(self) -> dict[str, list[type]]:
        found: dict[str, list[type]] = {}
        kinds: list[type] = [object]
        seen: set[int] = set()
        for kind in kinds:
            below: list[type] = type.__subclasses__(kind)
            if below:
                kinds += [each for each in below if id(each) not in seen]
                seen.update(map(id, below))
            found.setdefault(kind.__name__, []).append(kind)
        return found


def _is_module_named(kind: type) -> bool:
    return isinstance(getattr(kind, "__module__", None), str)


def _is_record(kind: type) -> bool:
    """A view's class is not, though it has the name of its component."""
    return is_engine_component(kind) if not issubclass(kind, Record) else layout_of(kind).kind is kind


def _is_plain_data(kind: type) -> bool:
    if is_standard(kind):
        return False
    if issubclass(kind, Record):
        return issubclass(kind, Component) and _is_record(kind) and not is_engine_class(kind)
    if is_engine_class(kind):
        is_declared = issubclass(kind, Enum | PlainData) or hasattr(kind, "__from_recipe__")
        return kind is Cell or schema_of(kind).is_engine_value or (is_declared and kind is not Foreign)
    if dataclasses.is_dataclass(kind):
        return schema_of(kind).nature is Nature.OBJECT and not hasattr(kind, "__del__")
    return issubclass(kind, Enum) or is_named_tuple(kind)
