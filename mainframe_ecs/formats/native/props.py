"""Properties: how settings are named and written in a file, and keeping those that this version does not know."""

import inspect
from collections.abc import Callable, Collection, Container, Mapping
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from mainframe_ecs.formats.document import Node

NO_DEFAULT = inspect.Parameter.empty
# Every other key is its setting's name in PascalCase.
_KEYS = {
    "y_sort": "YSortEnabled",
    "chunk_size": "RenderingQuadrantSize",
    "frames": "SpriteFrames",
    "region": "RegionRect",
    "region_size": "TextureRegionSize",
    "layer": "CollisionLayer",
    "mask": "CollisionMask",
}


@cache
def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def key_of(name: str) -> str:
    return _KEYS.get(name) or pascal(name)


def as_json(value: Any) -> Any:
    """A setting as JSON: enums by name, vectors as lists, and whole numbers without a point."""
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, Enum):
        return pascal(value.name) if value.name in type(value).__members__ else value.value
    if isinstance(value, np.ndarray | np.generic):
        narrow = value.dtype.kind == "f" and value.dtype.itemsize < 8  # as the shortest digits that give it back
        value = (value.astype(str).astype(np.float64) if narrow else value).tolist()
    if isinstance(value, complex):
        value = value.real, value.imag
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def member(node: Node, kind: type[Enum]) -> Any:
    return node.value if type(node.value) is int else node.choice({pascal(n): m for n, m in kind.__members__.items()})


def defaults_of(function: Callable[..., Any], *skipped: str) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    return {name: each.default for name, each in parameters.items() if name not in ("self", *skipped)}


def changed(source: Any, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The properties for those of an object's attributes, or a dict's values, that are not their defaults."""
    values = {name: source[name] if isinstance(source, dict) else getattr(source, name) for name in defaults}
    return {key_of(name): as_json(each) for name, each in values.items() if as_json(each) != as_json(defaults[name])}


def present(**props: Any) -> dict[str, Any]:
    return {key: value for key, value in props.items() if value}


class Props:
    """A file's named values, remembering which were asked for."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._unread = dict(node.mapping())

    def __getitem__(self, key: str) -> Node:
        self._unread.pop(key, None)
        return self.node[key]

    def take(self, keys: Container[str]) -> list[tuple[str, Any]]:
        """Return those of the keys that the file has and nothing has asked for, each with its value."""
        return [(key, self._unread.pop(key)) for key in list(self._unread) if key in keys]

    def has_any(self, keys: Collection[str]) -> bool:
        return not self._unread.keys().isdisjoint(keys)

    def settings(self, defaults: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that the file gives, for the engine to check."""
        found = {}
        for name, default in defaults.items():
            if node := self[key_of(name)]:
                found[name] = member(node, type(default)) if isinstance(default, Enum) else node.value
            elif default is NO_DEFAULT:
                raise node.refusal("a value")
        return found

    def rest(self) -> dict[str, Node]:
        return {key: self.node[key] for key in self._unread}
