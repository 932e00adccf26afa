"""Reading the commonest node quickly: one entity that has only array components, with no field that is in doubt.

Nothing here reports a fault or changes the file's state. What it cannot take, `ComponentsReader` reads and explains.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.formats.native.definitions import engine_component
from mainframe_ecs.formats.native.node_types import BARE_TYPE, COMMON, TYPES
from mainframe_ecs.formats.native.props import pascal
from mainframe_ecs.formats.native.records import keyed_fields, required_keys
from mainframe_ecs.formats.native.values_in import ValueReader

_KEYS = frozenset({"name", "parent", "type", "id", "props", "parts", "components"})
_GROUPS = ("parts", "components")
_MAIN_KINDS = {name: kind for kind, name in TYPES.items() if issubclass(kind, Component)}
_NO_FIELDS: dict[str, Any] = {}


class Reading(NamedTuple):
    """How one component is made from a node."""

    make: Callable[[dict[str, Any]], Any]
    fields: list[tuple[str, str, Callable[[Any], Any]]]  # each one's key, name and reader


class Plan(NamedTuple):
    """How the nodes that have the same keys are read."""

    props: list[Reading]
    listed: list[tuple[str, str, Reading]]  # each with its group and its name there


class PlainNodes:
    def __init__(self, file: ValueReader) -> None:
        self._file = file
        self._plans: dict[tuple[Any, ...], Plan | None] = {}

    def plan_for(self, entry: Any) -> Plan | None:
        """Return None if a node's entry is not plain."""
        try:
            if not entry.keys() <= _KEYS:
                return None
            listed = [
                (group, name, *fields.keys())
                for group in _GROUPS
                if group in entry
                for name, fields in entry[group].items()
            ]
            keys: Any = entry.get("type", BARE_TYPE), tuple(entry.get("props", _NO_FIELDS).keys()), *listed
            if keys not in self._plans:
                self._plans[keys] = self._new_plan(*keys)
            return self._plans[keys]
        except (AttributeError, TypeError):  # a value is of the wrong type
            return None

    def components(self, entry: dict[str, Any], plan: Plan) -> list[object] | None:
        """Return None if a value is in doubt."""
        props = entry.get("props", _NO_FIELDS)
        components = []
        try:
            for make, fields in plan.props:
                values = {}
                for key, name, read in fields:
                    values[name] = read(props[key])
                components.append(make(values))
            for group, title, (make, fields) in plan.listed:
                own = entry[group][title]
                values = {}
                for key, name, read in fields:
                    values[name] = read(own[key])
                components.append(make(values))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            return None
        return components

    def _new_plan(self, node_type: str, keys: tuple[str, ...], *listed: tuple[str, ...]) -> Plan | None:
        main = _MAIN_KINDS.get(node_type)
        if main is None and node_type != BARE_TYPE:
            return None
        unread = set(keys)
        props = []
        for kind in dict.fromkeys(filter(None, (main, *COMMON))):
            own = unread & keyed_fields(kind).keys()
            unread -= own
            if own or kind is main:
                props.append(self._reading(kind, sorted(own)))
        others = [(group, name, self._reading(self._kind(group, name, own), own)) for group, name, *own in listed]
        if unread or not all(props) or not all(reading for _, _, reading in others):
            return None
        return Plan(props, others)  # type: ignore[arg-type]

    def _kind(self, group: str, name: str, keys: list[str]) -> Any:
        kind = engine_component(name) if group == "parts" else self._file.known_kind(name, keys)
        return None if kind in COMMON else kind

    def _reading(self, kind: Any, keys: list[str]) -> Reading | None:
        if kind is None or not issubclass(kind, Component):
            return None
        keyed = keyed_fields(kind)
        if not set(required_keys(kind)) <= set(keys) <= keyed.keys():
            return None
        return Reading(layout_of(kind).record_with, [(key, keyed[key].name, self._reader(keyed[key])) for key in keys])

    def _reader(self, spec: Field) -> Callable[[Any], Any]:
        check = spec.checker()
        if spec.holds:
            return partial(_held, check, self._file.loaded)
        if spec.enum and not spec.shape:
            return {pascal(name): check(each) for name, each in spec.enum.__members__.items()}.__getitem__
        return (
            _refuse if spec.is_entity or spec.enum or spec.dtype.char in "LQ" else partial(_number, check, spec.shape)
        )


def _held(check: Callable[[Any], Any], loaded: dict[tuple[str, bool], Any], value: Any) -> Any:
    """Return a text, or a resource that an earlier node has had read."""
    if type(value) is not str:
        value = loaded[value["res"], False] if len(value) == 1 else _refuse(value)
    return _refuse(value) if isinstance(value, list | np.ndarray) else check(value)


def _number(check: Callable[[Any], Any], shape: tuple[int, ...], value: Any) -> Any:
    checked = check(value)
    return checked if getattr(checked, "shape", ()) == shape else _refuse(value)


def _refuse(value: Any) -> Any:
    raise LookupError(value)
