"""A snapshot's `world`: the fields of each `StatePart`, written as their annotations say."""

import dataclasses
import math
from enum import Enum
from typing import Any, get_args, get_origin

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.annotations import bare
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.record import fields_of, record_of, values_of
from mainframe_ecs.components.schema.schema import is_engine_class, schema_of
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.definitions import home_of, name_of
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.props import Props, as_json, member, pascal
from mainframe_ecs.formats.native.records import read_record, write_record
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter, about
from mainframe_ecs.formats.reading import LIMITS
from mainframe_ecs.state.snapshots import Arrangement, Snapshot
from mainframe_ecs.world.event_state import EventBatch
from mainframe_ecs.world.own_state import ResourcesState
from mainframe_ecs.world.parts import PARTS

_MOST_EVENTS = 1 << 24


def write_state(snapshot: Snapshot, out: ValueWriter) -> dict[str, Any]:
    for part in snapshot.parts:
        with about("the world"):
            part.check()  # or the file could not be read back
    records = (*snapshot.parts, snapshot.arrangement)
    return {key: value for each in records for key, value in _write_fields(each, out).items()}


def read_state(world: Node, file: ValueReader) -> Snapshot:
    with world.blamed():
        parts = [_read_fields(kind, world, file) for kind in PARTS]
        for part in parts:
            part.check()
            if isinstance(part, ResourcesState):  # a key may be a protocol, which its resource's class does not lead to
                listed = file.library.definitions.named
                part.keys = {name: listed[name] for name in part.resources if isinstance(listed.get(name), type)}
        arrangement = _read_fields(Arrangement, world, file)
    for name in ("order", "free", "named"):
        setattr(arrangement, name, checked_ids(world[pascal(name)]["rows"]))
    return Snapshot(parts, arrangement=arrangement)


def checked_ids(rows: Node, count: int | None = None) -> Array:
    with rows.blamed():
        ids = checks.numbers(rows.sequence(), "it", "i").astype(np.int64)
    if ids.ndim != 1 or count not in (None, len(ids)) or ((ids < 1) | ((ids - 1) & INDEX >= LIMITS["entities"])).any():
        raise rows.refusal("an id for each entity")
    return ids


def checked_id(node: Node) -> Array:
    """Return one id as an array."""
    is_plain = type(node.value) is int and 0 < node.value < 2**63 and (node.value - 1) & INDEX < LIMITS["entities"]
    return np.array([node.value], np.int64) if is_plain else checked_ids(node.holding([node.value]), 1)


def _saved_fields(kind: type) -> list[Field]:
    return [spec for spec in schema_of(kind).fields.values() if not spec.is_derived]


def _optional_fields(kind: Any) -> set[str]:
    fields = dataclasses.fields(kind)
    return {each.name for each in fields if (each.default, each.default_factory) != (dataclasses.MISSING,) * 2}


def _write_fields(record: Any, out: ValueWriter) -> dict[str, Any]:
    """What is empty is left out, if it may be."""
    optional = _optional_fields(record)
    written = {}
    for spec in _saved_fields(type(record)):
        value = getattr(record, spec.name)
        is_empty = value is None or (isinstance(value, list | np.ndarray) and not len(value))
        if not (is_empty and spec.name in optional):
            written[pascal(spec.name)] = _write(bare(spec.hint), value, out)
    return written


def _write(hint: Any, value: Any, out: ValueWriter) -> Any:
    if hint is object:
        return out.value(value)
    if isinstance(value, EventBatch):
        return _write_events(value, out)
    if isinstance(value, np.ndarray):
        return OneLine(rows=value.tolist())
    if dataclasses.is_dataclass(value):
        fields = _write_fields(value, out)
        return fields if any(isinstance(each, dict) for each in fields.values()) else OneLine(fields)
    if isinstance(value, list):
        return [written for each in value if (written := _write(get_args(hint)[0], each, out)) is not None]
    if hint == dict[str, object]:  # a game's own
        return {name: _write_resource(name, each, out) for name, each in sorted(value.items())}
    return OneLine(value) if isinstance(value, dict) else as_json(value)


def _write_resource(name: str, resource: object, out: ValueWriter) -> Any:
    with about(f"the resource {name}, which snapshot(without={name}) would leave out,"):
        return out.value(resource)


def _write_events(batch: EventBatch, out: ValueWriter) -> dict[str, Any] | None:
    """An event may hold anything, and is too slight a thing to stop a save."""
    kind = batch.kind
    record = record_of(kind, {name: batch.records[name] for name in fields_of(kind)})
    try:
        if batch.records.dtype.hasobject:
            out.rehearse(lambda trial: write_record(record, trial))
    except (TypeError, ValueError) as error:
        out.omissions.add(f"the {kind.__name__} events that were yet to be read, since {str(error).partition(';')[0]}")
        return None
    head = {"Kind": name_of(kind)} | ({} if is_engine_class(kind) else {"Home": home_of(kind)})
    return head | {"Turn": batch.turn, "Count": len(batch.records), "Fields": write_record(record, out)}


def _read_fields(kind: Any, node: Node, file: ValueReader) -> Any:
    optional = _optional_fields(kind)
    values = {}
    for spec in _saved_fields(kind):
        if (own := node[pascal(spec.name)]) or spec.name not in optional:
            is_none = not own and type(None) in get_args(spec.hint)
            values[spec.name] = None if is_none else _read(bare(spec.hint), own, spec, file)
    with node.blamed():
        return kind(**values)


def _read(hint: Any, node: Node, spec: Field, file: ValueReader) -> Any:
    origin = get_origin(hint)
    if hint is object:
        return file.value(node)
    if hint is EventBatch:
        return _read_events(node, file)
    if hint == Array:
        with node.blamed():
            return checks.numbers(node["rows"].sequence(), "it")
    if dataclasses.is_dataclass(hint):
        return _read_fields(hint, node, file)
    if origin is list:
        items = (_read(get_args(hint)[0], each, spec, file) for each in node.items())
        return [each for each in items if each is not None]
    if origin is tuple:
        kinds = get_args(hint)
        node.numbers(None if ... in kinds else len(kinds))
        return tuple(_read(kinds[0], each, spec, file) for each in node.items())
    if hint == dict[str, object]:
        return {name: file.value(each) for name, each in node.entries().items()}
    return _read_scalar(hint, node, spec)


def _read_scalar(hint: Any, node: Node, spec: Field) -> Any:
    if hint is int:
        low = -(2**63) if spec.low == -math.inf else int(spec.low)
        return node.integer(low=low, high=2**63 - 1 if spec.high == math.inf else int(spec.high))
    if hint is float:
        with node.blamed():
            return checks.number(node.number(), "it", spec.low, spec.high)
    if isinstance(hint, type) and issubclass(hint, Enum):
        with node.blamed():
            return hint(member(node, hint))
    return node.flag() if hint is bool else node.string() if hint is str else node.mapping()


def _read_events(node: Node, file: ValueReader) -> EventBatch | None:
    name = node["Kind"].string()
    count = node["Count"].integer(low=1, high=_MOST_EVENTS)
    file.reading.spend("entities", count, node)
    kind = file.library.definitions.kind(name, node["Home"].value, node["Fields"].mapping(), records=True)
    if kind is None or not issubclass(kind, Event):
        file.reading.omissions[f"the {name} events that were yet to be read, as there is no such class"] = 1
        return None
    props = Props(node["Fields"])
    values = values_of(read_record(kind, props, count, file))
    file.note_unused(kind, props.rest())
    records = np.empty(count, kind.dtype)
    for field, spec in fields_of(kind).items():
        if spec.holds and spec.rows_in(values[field]) is None:
            records[field].fill(values[field])
        else:
            records[field] = values[field]
    return EventBatch(kind, node["Turn"].integer(), records)
