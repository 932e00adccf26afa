"""Tiled's custom properties as Python values. A class is a dict of its members, and a list is a list."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.formats.document import LimitError, Node, check_depth
from mainframe_ecs.formats.reading import Reading, linked_path
from mainframe_ecs.formats.tiled.project import read_classes

Link = Callable[[int], Any]  # gives the value for an object's id
_PLAIN_TYPES = ("", "string")
_MOST_MEMBERS = 10_000  # in one class, with those of the classes in it


class _Members(dict[str, Any]):
    """The members of a class value that are set. `with_defaults` adds the rest, once every override is known."""

    def __init__(self, values: dict[str, Any], class_name: str) -> None:
        super().__init__(values)
        self.class_name = class_name


class PropertyReader:
    """Reads the properties of one file and of those that it links to. Its project is found only if a class is used."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self._path = path
        self._reading = reading
        self._defaults: dict[tuple[str, str], dict[str, Any]] = {}

    def read(self, owner: Node, link: Link = int, depth: int = 0) -> dict[str, Any]:
        """Return the properties that are set on something. `with_defaults` must complete them."""
        listed = owner["properties"]
        if not listed:
            return {}
        check_depth(depth, listed)
        if isinstance(listed.value, dict):  # before Tiled 1.2
            kinds = owner["propertytypes"]
            return {name: self._value(each, kinds[name], "", link, depth) for name, each in listed.entries().items()}
        return {each["name"].string(): self._item(each, link, depth) for each in listed.items()}

    def with_defaults(self, own: dict[str, Any], class_name: str, use: str, depth: int = 0) -> dict[str, Any]:
        """Add the defaults of a class, and of every class value. `use` is what has the class, such as "layer"."""
        if class_name and (class_name, use) in self._classes:
            own = merged(self._defaults_of(class_name, use, depth), own)
        return {name: self._completed(each, depth + 1) for name, each in own.items()}

    def _completed(self, value: Any, depth: int) -> Any:
        """Return a value with its defaults, in new dicts and lists."""
        if isinstance(value, dict):
            return self.with_defaults(value, value.class_name if isinstance(value, _Members) else "", "property", depth)
        return [self._completed(each, depth + 1) for each in value] if isinstance(value, list) else value

    def _defaults_of(self, class_name: str, use: str, depth: int) -> dict[str, Any]:
        if (key := (class_name, use)) not in self._defaults:
            members = self._classes[key]
            own = {each["name"].string(): self._item(each, _no_object, depth) for each in members}
            defaults = self.with_defaults(own, "", use, depth)
            if _count(defaults) > _MOST_MEMBERS:
                problem = f"the class {class_name!r} comes to over {_MOST_MEMBERS} members; split it up"
                raise members[0].error(problem, LimitError)
            self._defaults[key] = defaults
        return self._defaults[key]

    @cached_property
    def _classes(self) -> dict[tuple[str, str], list[Node]]:
        return read_classes(self._path, self._reading)

    def _item(self, item: Node, link: Link, depth: int) -> Any:
        """Read a property, an item of a list, or a member of a project's class."""
        check_depth(depth, item)
        class_name = _property_type(item)
        if item["properties"]:  # a class in XML, whose members say their own types
            return _Members(self.read(item, link, depth + 1), class_name)
        return self._value(item["value"], item["type"], class_name, link, depth)

    def _value(self, value: Node, kind: Node, class_name: str, link: Link, depth: int) -> Any:
        match kind.string(""):
            case "int":
                return value.integer(0, -(2**63), 2**63 - 1)
            case "float":
                return float(value.value) if value.value in ("inf", "-inf", "nan") else value.number(0.0)
            case "bool":
                return value.flag()
            case "color":
                return value.color("#00000000")
            case "file":
                return linked_path(value) if value.string("") else None
            case "object":
                return link(value.integer(0))
            case "class":
                return _Members(self._members(value, class_name, link, depth), class_name)
            case "list":
                items = value.items() if isinstance(value.value, list) else []
                return [self._item(e, link, depth + 1) if _is_typed(e) else e.plain(depth) for e in items]
        if kind.value and kind.value not in _PLAIN_TYPES:
            self._reading.omissions.add(f"the type {kind.value!r} of a property, which is read as it is written")
        return "" if value.value is None else value.plain()

    def _members(self, value: Node, class_name: str, link: Link, depth: int) -> dict[str, Any]:
        """Read the members of a class in JSON. Only the project says what types they have."""
        if not isinstance(value.value, dict):
            return {}
        check_depth(depth, value)
        declared = self._classes.get((class_name, "property"), []) if class_name else []
        by_name = {each["name"].string(): each for each in declared}
        members = {}
        for name, each in value.entries().items():
            implied = "class" if isinstance(each.value, dict) else "list" if isinstance(each.value, list) else ""
            member = by_name.get(name) or each.holding({"type": implied})
            members[name] = self._value(each, member["type"], _property_type(member), link, depth + 1)
        return members


def class_of(owner: Node) -> str:
    """Return the class of a tile or an object. Tiled 1.9 alone wrote it as "class"."""
    return (owner["class"] | owner["type"]).string("")


def merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Return `base` with `own` laid over it, member by member where both have a class."""
    both = {name for name in base.keys() & own.keys() if isinstance(base[name], dict) and isinstance(own[name], dict)}
    values = base | own | {name: merged(base[name], own[name]) for name in both}
    return _Members(values, own.class_name) if isinstance(own, _Members) else values


def _property_type(item: Node) -> str:
    return (item["propertytype"] | item["propertyType"]).string("")


def _is_typed(item: Node) -> bool:
    return isinstance(item.value, dict) and bool(item.value.keys() & {"type", "value"})


def _no_object(id: int) -> Entity:
    return Entity(0)


def _count(value: Any) -> int:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(_count, parts))
