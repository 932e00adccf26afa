"""The fields that a tween or a track can move. An object component's are found from its values and its schema."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from typing import Any, get_args, get_origin

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.annotations import bare
from mainframe_ecs.components.schema.fields import Entity, Field
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.storage.store import Store

NEEDS_NUMBERS = "a tween needs numbers, so set it later with world.after"
_ELEMENTS = {"x": 0, "y": 1, "r": 0, "g": 1, "b": 2, "a": 3}


def element_of(step: str) -> int | None:
    """Return the place of the number that ends a path such as "xy.x", "modulate.a" or "region.2", if it names one."""
    return int(step) if step.isdecimal() else _ELEMENTS.get(step)


def read_member(holder: Any, path: str) -> Any:
    """Return what a path of attributes, keys and elements leads to, such as "material.uniforms.glow"."""
    for step in path.split("."):
        try:
            holder = getattr(holder, step) if (key := _key_in(holder, step)) is None else holder[key]
        except (AttributeError, LookupError):
            raise TypeError(f"{checks.show(holder)} has no {step!r}; mend the field {path!r}") from None
    return holder


def write_member(root: Any, path: str, value: Any) -> None:
    """Set what a path leads to. An element is set by assigning its whole tuple or array, so its owner hears of it."""
    read_member(root, path)
    above, _, step = path.rpartition(".")
    holder = read_member(root, above) if above else root
    if (key := _key_in(holder, step)) is None:
        setattr(holder, step, value)
    elif isinstance(key, str) or not above:
        holder[key] = value
    else:
        write_member(root, above, like(holder, [*holder[:key], value, *holder[key + 1 :]]))


def _key_in(holder: Any, step: str) -> int | str | None:
    """Return None if the step is an attribute."""
    if isinstance(holder, Mapping):
        return step
    if step in getattr(holder, "_fields", ()) and isinstance(holder, tuple):
        return list(holder._fields).index(step)  # type: ignore[attr-defined]
    return element_of(step) if isinstance(holder, tuple | list | np.ndarray) else None


def attribute_field(component: object, kind: type, name: str) -> Field:
    """Describe an attribute of an object component as a field."""
    if not hasattr(component, name):
        known = [each for each in dir(component) if each[0] != "_"]
        raise TypeError(f"{kind.__name__} has no field {name!r}; {checks.nearest(name, known)}")
    value = getattr(component, name)
    if (array := np.asarray(value)).dtype.kind not in "biuf" or array.ndim > 1:
        raise TypeError(f"{kind.__name__}.{name} is {checks.show(value)}; {NEEDS_NUMBERS}")
    found = _object_field(kind, name, value)
    declared = schema_of(kind).fields.get(name, found)
    return replace(found, low=max(found.low, declared.low), high=min(found.high, declared.high))


def member_field(root: object, kind: type, path: str) -> Field:
    """Describe what a path leads to as a field."""
    above, _, step = path.rpartition(".")
    if not above:
        return attribute_field(root, kind, path)
    holder = read_member(root, above)
    value = read_member(root, path)
    key = _key_in(holder, step)
    if key is None:
        spec = attribute_field(holder, type(holder), step)
    elif isinstance(key, int):
        spec = member_field(root, kind, above).with_changes(shape=(), is_color=False)
    elif (array := np.asarray(value)).dtype.kind in "biuf" and array.ndim <= 1:
        spec = _object_field(type(holder), step, value)
    else:
        raise TypeError(f"{kind.__name__}.{path} is {checks.show(value)}; {NEEDS_NUMBERS}")
    return spec.with_changes(name=path, label=f"{kind.__name__}.{path}")


class Attribute:
    """Reads and writes one attribute of a class of object component."""

    def __init__(self, store: Store, kind: type, spec: Field) -> None:
        self._store = store
        self._kind = kind
        self._name = spec.name
        # Where a tuple mixes floats and ints, the places of the ints.
        hints = _item_hints(kind, spec.name, spec.shape[0]) if spec.shape else []
        self._whole = [at for at, hint in enumerate(hints) if hint is int and spec.dtype.kind == "f"]

    def read(self, entity: int) -> Any:
        return getattr(self._store.get(entity, self._kind), self._name)

    def write(self, entities: Array, values: Array) -> None:
        for each, value in zip(self._store.get(entities, self._kind), values.tolist(), strict=True):
            for at in self._whole:
                value[at] = round(value[at])
            setattr(each, self._name, like(getattr(each, self._name), value))


def _object_field(kind: type, name: str, value: Any) -> Field:
    """A plain int is whole only if it is annotated so, since `speed = 0` is a common way to write a float."""
    now = np.asarray(value)
    label = f"{kind.__name__}.{name}"
    if isinstance(value, Enum) and isinstance(value, int):
        enum: Any = type(value)
        return Field(name, label, np.dtype(np.int64), enum=enum)
    if now.dtype == bool:
        return Field(name, label, now.dtype, now.shape)
    if isinstance(value, np.ndarray | np.generic) and now.dtype.kind in "iu":
        return Field(name, label, now.dtype, now.shape, low=np.iinfo(now.dtype).min, high=np.iinfo(now.dtype).max)
    hints = _item_hints(kind, name, len(now)) if now.shape else [_hint(kind, name)]
    if hints and all(hint in (int, Entity) for hint in hints):
        return Field(name, label, np.dtype(np.int64), now.shape, is_entity=Entity in hints)
    return Field(name, label, np.dtype(np.float64), now.shape, is_color=now.shape == (4,))


def _hint(kind: type, name: str) -> Any:
    fields = schema_of(kind).fields
    return bare(fields[name].hint) if name in fields else None


def _item_hints(kind: type, name: str, count: int) -> list[Any]:
    """The annotation of each item of a tuple or a list, if it has them."""
    hint = _hint(kind, name)
    hints = [_hint(hint, each) for each in hint._fields] if hasattr(hint, "_fields") else list(get_args(hint))
    if get_origin(hint) is list or hints[1:] == [...]:
        return hints[:1] * count
    return hints if len(hints) == count else []


def like(old: Any, new: Any) -> Any:
    """A number or a list of them, as the type that the field holds."""
    kind: Any = type(old)
    if isinstance(old, np.ndarray):
        return np.array(new, old.dtype)
    if isinstance(new, list):
        return kind._make(new) if hasattr(kind, "_make") else new if kind is list else tuple(new)
    return kind(new) if isinstance(old, Enum | Entity | np.generic) else new
