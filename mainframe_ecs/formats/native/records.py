"""Array components as properties. In a batch, a field whose rows differ is `{"rows": [...]}`."""

from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.placement.placement import Placement
from mainframe_ecs.components.placement.rules import Thresholds
from mainframe_ecs.components.schema.fields import REQUIRED, Field
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.props import Props, key_of, member, spelt
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter
from mainframe_ecs.state.copying import is_engine_class

_KEYS: dict[tuple[type, str], str] = {
    (Position, "xy"): "Position",
    (Rotation, "angle"): "Rotation",
    (Scale, "xy"): "Scale",
    (CanvasLayer, "layer"): "Layer",
    (Placement, "layer"): "Layer",
    (PointLight, "mask"): "Mask",
}
_KEYED: dict[type, dict[str, Field]] = {}


def keyed_fields(kind: type[Component]) -> dict[str, Field]:
    """A game's fields keep their own names."""
    if not is_engine_class(kind):
        return kind._fields
    if kind not in _KEYED:
        saved = {name: spec for name, spec in kind._fields.items() if name not in kind._derived}
        _KEYED[kind] = {_KEYS.get((kind, name)) or key_of(name): spec for name, spec in saved.items()}
    return _KEYED[kind]


def write_record(component: Component, out: ValueWriter) -> dict[str, Any]:
    values = component._values
    props = {}
    for key, spec in keyed_fields(component._kind).items():
        value = values[spec.name]
        if spec.rows_in(value) is not None:
            if not _all_alike(spec, value):
                plain = spec.holds is None and spec.enum is None and not spec.is_entity
                props[key] = OneLine(rows=spelt(value) if plain else [_written(spec, v, out) for v in value.tolist()])
                continue
            value = value[0] if spec.shape else value.item(0)
        if not _is_default(spec, value) or (out.in_full and not is_engine_class(component._kind)):
            props[key] = _written(spec, value, out)
    return props


def read_record(kind: type[Component], props: Props, count: int, file: ValueReader) -> Component:
    values = {name: spec.default for name, spec in kind._fields.items()}
    for key, spec in keyed_fields(kind).items():
        if key not in props.node.mapping():
            if spec.default is REQUIRED:
                raise props[key].refusal("one")
            continue
        node = props[key]
        with node.blamed():
            if isinstance(node.value, dict) and "rows" in node.value:
                values[spec.name] = spec.checked(_rows(spec, node["rows"], file))
            else:
                values[spec.name] = spec.checked(_read(spec, node, file))
            spec.require_rows(values[spec.name], count)
    with props.node.blamed():
        record = kind._holding(values)
        bundle_of([record], count)
    return record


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
        return [out.link(int(each)) for each in np.ravel(value)] if spec.shape else out.link(value)
    return spelt(spec.enum(value) if spec.enum and not spec.shape else np.asarray(value, spec.dtype))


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
