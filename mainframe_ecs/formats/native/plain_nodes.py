"""Reading the commonest node quickly: one entity that has only array components, with no field that is in doubt.

Nothing here reports a fault or changes the file's state. What it cannot take, `ComponentsReader` reads and explains.
"""

from typing import Any, NamedTuple

from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.schema.values import Layout
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.formats.native.definitions import engine_component
from mainframe_ecs.formats.native.node_types import BARE_TYPE, COMMON, TYPES
from mainframe_ecs.formats.native.plain_values import plain_record
from mainframe_ecs.formats.native.props import pascal
from mainframe_ecs.formats.native.records import keyed_fields, required_keys
from mainframe_ecs.formats.native.values_in import ValueReader

_KEYS = frozenset({"name", "parent", "type", "id", "props", "parts", "components"})
_GROUPS = ("parts", "components")
_MAIN_KINDS = {name: kind for kind, name in TYPES.items() if issubclass(kind, Component)}
_NO_FIELDS: dict[str, Any] = {}


class RecordPlan(NamedTuple):
    """How one component is made from a node."""

    layout: Layout
    fields: list[tuple[str, str, dict[str, Any] | None]]  # as `plain_record` takes them


class Plan(NamedTuple):
    """How the nodes that have the same keys are read."""

    props: list[RecordPlan]
    listed: list[tuple[str, str, RecordPlan]]  # each with its group and its name there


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
        loaded = self._file.loaded
        components = []
        try:
            for layout, fields in plan.props:
                components.append(plain_record(layout, fields, props, loaded))
            for group, name, (layout, fields) in plan.listed:
                components.append(plain_record(layout, fields, entry[group][name], loaded))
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
                props.append(self._record_plan(kind, sorted(own)))
        others = [(group, name, self._record_plan(self._kind(group, name, own), own)) for group, name, *own in listed]
        if unread or not all(props) or not all(plan for _, _, plan in others):
            return None
        return Plan(props, others)  # type: ignore[arg-type]

    def _kind(self, group: str, name: str, keys: list[str]) -> Any:
        kind = engine_component(name) if group == "parts" else self._file.known_kind(name, keys)
        return None if kind in COMMON else kind

    def _record_plan(self, kind: Any, keys: list[str]) -> RecordPlan | None:
        if kind is None or not issubclass(kind, Component):
            return None
        keyed = keyed_fields(kind)
        if not set(required_keys(kind)) <= set(keys) <= keyed.keys():
            return None
        specs = [keyed[key] for key in keys]
        if any(spec.is_entity or (spec.enum and spec.shape) or spec.dtype.char in "LQ" for spec in specs):
            return None
        return RecordPlan(layout_of(kind), [(key, keyed[key].name, _members(keyed[key])) for key in keys])


def _members(spec: Field) -> dict[str, Any] | None:
    return {pascal(name): each for name, each in spec.enum.__members__.items()} if spec.enum else None
