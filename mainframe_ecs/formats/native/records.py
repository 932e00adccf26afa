"""Array components and events as properties. In a batch, a field whose rows differ is `{"rows": [...]}`."""

from collections.abc import Collection
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.placement.placement import Placement
from mainframe_ecs.components.placement.rules import Thresholds
from mainframe_ecs.components.schema.fields import REQUIRED, Field
from mainframe_ecs.components.schema.record import Record, fields_of, layout_of
from mainframe_ecs.components.schema.schema import is_engine_class, per_class, schema_of
from mainframe_ecs.components.schema.values import given_values
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.plain_values import plain_props
from mainframe_ecs.formats.native.props import Props, as_json, key_of, member
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter
from mainframe_ecs.state.copying import SHARED_KINDS

_KEYS: dict[tuple[type, str], str] = {
    (Position, "xy"): "Position",
    (Rotation, "angle"): "Rotation",
    (Scale, "xy"): "Scale",
    (CanvasLayer, "layer"): "Layer",
    (Placement, "layer"): "Layer",
    (PointLight, "mask"): "Mask",
}


@per_class
def keyed_fields(kind: type) -> dict[str, Field]:
    """Return the saved fields by their keys in a file. A game's keep their own names."""
    saved = {name: spec for name, spec in schema_of(kind).fields.items() if not spec.is_derived}
    if not is_engine_class(kind):
        return saved
    return {_KEYS.get((kind, name)) or key_of(name): spec for name, spec in saved.items()}


@per_class
def _plain_keys(kind: type) -> list[tuple[str, Any] | None]:
    """Return the `keys` that `plain_props` takes."""
    keys = {spec: key for key, spec in keyed_fields(kind).items()}
    return [
        (keys[spec], None if spec.holds else as_json(spec.default)) if spec in keys and _is_plain(spec) else None
        for spec in fields_of(kind).values()
    ]


def _is_plain(spec: Field) -> bool:
    is_exact = spec.dtype.kind != "f" or spec.dtype == np.float64  # as Python holds it
    is_special = spec.enum or spec.is_entity or spec.shape[1:] or spec.default is REQUIRED
    return bool(spec.holds) or (is_exact and not is_special)


@per_class
def required_keys(kind: type) -> tuple[str, ...]:
    return tuple(key for key, spec in keyed_fields(kind).items() if spec.default is REQUIRED)


def write_record(record: Record, out: ValueWriter, keys: Collection[str] | None = None) -> dict[str, Any]:
    """Write the fields that are not at their defaults or, whatever they hold, those with some `keys`."""
    kind = layout_of(type(record)).kind
    if keys is None and out.in_full and not is_engine_class(kind):
        keys = keyed_fields(kind)
    if keys is None and (simple := plain_props(record, _plain_keys(kind), SHARED_KINDS, out.value)) is not None:
        return simple
    values = given_values(record)
    props = {}
    for key, spec in keyed_fields(kind).items():
        if not (spec.name in values if keys is None else key in keys):
            continue
        value = values.get(spec.name, spec.default)
        if isinstance(value, np.ndarray) and spec.rows_in(value) is not None:
            if not _all_alike(spec, value):
                plain = spec.holds is None and spec.enum is None and not spec.is_entity
                props[key] = OneLine(rows=as_json(value) if plain else [_written(spec, v, out) for v in value.tolist()])
                continue
            value = value[0] if spec.shape else value.item(0)
        if keys is not None or not _is_default(spec, value):
            props[key] = _written(spec, value, out)
    return props


def read_record(kind: type[Record], props: Props, count: int, file: ValueReader) -> Any:
    """Return a record for `count` rows. Whether its fields agree with each other is for the caller to check."""
    for key in required_keys(kind):
        if not props.has_any([key]):
            raise props[key].refusal("one")
    return layout_of(kind).record_with(read_fields(kind, props, count, file))


def read_fields(kind: type[Record], props: Props, count: int, file: ValueReader) -> dict[str, Any]:
    """Return the checked values of those fields that the file gives."""
    keyed = keyed_fields(kind)
    values = {}
    for key, value in props.take(keyed):
        spec = keyed[key]
        try:
            if type(value) is dict and "rows" in value:
                value = _rows(spec, props.node[key]["rows"], file)
            elif spec.holds or spec.is_entity or spec.enum or spec.dtype.char in "LQ":
                value = _read(spec, props.node[key], file)
            values[spec.name] = spec.checked_rows(value, count)
        except Exception:
            with props.node[key].blamed():
                raise
    return values


def _all_alike(spec: Field, rows: np.ndarray) -> bool:
    return len(set(map(id, rows))) == 1 if spec.holds else bool((rows == rows[0]).all())


def _is_default(spec: Field, value: Any) -> bool:
    if spec.holds:
        return value is spec.default or (
            type(value) is type(spec.default) in (str, Thresholds) and value == spec.default
        )
    if spec.shape:
        return spec.default is not REQUIRED and bool(value.tolist() == spec.default.tolist())
    return bool(value == spec.default or (type(spec.default) is float and value == spec.dtype.type(spec.default)))


def _written(spec: Field, value: Any, out: ValueWriter) -> Any:
    if spec.holds:
        return out.value(value)
    if spec.is_entity:
        return [out.entity(int(each)) for each in np.ravel(value)] if spec.shape else out.entity(value)
    if spec.enum and not spec.shape:
        return as_json(spec.enum(value))
    return as_json(value if spec.dtype.char in "?d" else np.asarray(value, spec.dtype))


def _read(spec: Field, node: Node, file: ValueReader) -> Any:
    if spec.holds:
        is_inline = isinstance(node.value, dict) and "type" in node.value and is_engine_class(spec.holds[0])
        return file.resource(node, object) if is_inline else file.value(node)
    if spec.is_entity:
        return np.reshape([file.entity(each) for each in node.items()], spec.shape) if spec.shape else file.entity(node)
    if spec.enum and not spec.shape:
        return member(node, spec.enum)
    return np.array(node.value, np.uint64) if spec.dtype == np.uint64 else node.value


def _rows(spec: Field, rows: Node, file: ValueReader) -> Any:
    if spec.holds:
        return np.fromiter((file.value(each) for each in rows.items()), object)
    if spec.is_entity or spec.enum or spec.dtype == np.uint64:
        return np.array([_read(spec, each, file) for each in rows.items()])
    return rows.sequence()
