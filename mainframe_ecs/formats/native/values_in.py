"""Reading values: a game's own data, references to nodes, and the file's table of resources."""

import dataclasses
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.tiles.cell import CELL
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.native.definitions import Definitions, is_named_tuple
from mainframe_ecs.formats.native.props import Props
from mainframe_ecs.formats.native.values_out import COLLECTIONS, FACTORIES, TAGS, unknown_of
from mainframe_ecs.formats.reading import Reading, linked_path
from mainframe_ecs.state.copying import Foreign, can_wait, is_data_class, put_attributes, slots_of
from mainframe_ecs.state.scene import Scene, details_of, reference_to

Kind = TypeVar("Kind")
ResourceReader = Callable[[Props, "ValueReader"], Any]
_DTYPES = {np.dtype(code).name: np.dtype(code).newbyteorder("<") for code in "?bBhHiIqQefdFD"} | {"cell": CELL}
_UNFINISHED = object()


@dataclasses.dataclass
class Library:
    """What the files of one `load` share."""

    reading: Reading
    definitions: Definitions
    readers: Mapping[str, ResourceReader]
    read_external: Callable[[Node, "ValueReader"], Any]
    files: dict[Path, Any] = dataclasses.field(default_factory=dict)


class ValueReader:
    def __init__(self, document: Node, library: Library) -> None:
        self.library = library
        self.reading = library.reading
        self._table = document["resources"]
        self._homes = document["classes"].mapping()
        self.nodes: dict[str, Scene] = {}  # by path
        self.objects: dict[tuple[Scene, str], Any] = {}  # the object components, by node and name
        self._lacks_a_class = False
        self._unfilled: list[Callable[[], None]] = []  # objects wait here, so that a chain of them is not nesting
        self._loaded: dict[tuple[str, bool], Any] = {}
        self._depth = 0

    def value(self, node: Node) -> Any:
        if not isinstance(node.value, list | dict):
            return node.value
        with self._deeper(node), node.blamed():
            if isinstance(node.value, list):
                return [self.value(each) for each in node.items()]
            tag = next((key for key in node.value if key in TAGS or key in COLLECTIONS), None)
            if tag is None:
                return {key: self.value(each) for key, each in node.entries().items()}
            return self._collection(node, tag) if tag in COLLECTIONS else self._tagged(node, tag)

    def resource(self, node: Node, kind: type[Kind]) -> Kind:
        found = self._built(node) if node["type"] or node["path"] else self._from_table(node["res"])
        if not isinstance(found, kind):
            raise node.error(f"it is {checks.show(found)}; give a {kind.__name__}")
        return found

    def part(self, node: Node, *kinds: str) -> tuple[str, Props]:
        """The type and the properties of a resource that only one other has."""
        entry = node if node["type"] else self._entry(node["res"])
        return entry["type"].choice({kind: kind for kind in kinds}), Props(entry["props"])

    def keep(self, props: Props, kind: str, owner: Kind) -> Kind:
        if rest := self.rest(props):
            unknown_of(owner)[kind] = rest
        return owner

    def rest(self, props: Props) -> dict[str, Any]:
        return {key: self.raw(each) for key, each in props.rest().items()}

    def raw(self, node: Node) -> Any:
        """What has no meaning here, with its references followed so that they stay right."""
        value = node.value
        if not isinstance(value, list | dict):
            return value
        with self._deeper(node):
            if isinstance(value, list):
                return [self.raw(each) for each in node.items()]
            if list(value) == ["res"] and isinstance(value["res"], str) and value["res"] in self._table.mapping():
                return self._from_table(node["res"], opaque=True)
            if value.keys() <= {"node", "row"} and isinstance(value.get("node"), str) and value["node"] in self.nodes:
                return self.entity(node)
            return {key: self.raw(each) for key, each in node.entries().items()}

    def entity(self, node: Node) -> Entity:
        path = node["node"] if isinstance(node.value, dict) else node
        if not isinstance(path.value, str):
            return Entity(path.integer(0, high=2**63 - 1))
        target = self._node(path)
        return reference_to(
            target, node["row"].integer(0, high=details_of(target).count - 1) if path is not node else 0
        )

    def kind(self, name: str, fields: Node) -> Any:
        """A game's class, or None."""
        found = self.library.definitions.kind(name, self._homes.get(name), fields.mapping())
        if found is None:
            self.note_unknown(f"the class {name}")
            self._lacks_a_class = True
        return found

    def unknown_homes(self) -> dict[str, str]:
        """What must be saved again of `classes`. Any of them may be inside what is kept unread."""
        return {name: home for name, home in self._homes.items() if self._lacks_a_class and isinstance(home, str)}

    def finish(self) -> None:
        while self._unfilled:
            self._unfilled.pop()()

    def note_unknown(self, what: str) -> None:
        self.reading.omissions[f"{what}, which is kept for saving but not used, as it is not in using="] = 1

    def blank(self, kind: type, place: Node) -> Any:
        if not is_data_class(kind):
            raise place.error(f"{kind.__name__} cannot be made from fields; give a plain class or a dataclass")
        with place.blamed():
            return object.__new__(kind)

    def fill(self, target: Any, fields: Node) -> None:
        """Fields that the class has gained since get their defaults."""
        kind: Any = type(target)
        values = {name: self.value(each) for name, each in fields.entries().items()}
        for name in [name for name in values if name.startswith("__")]:
            raise fields[name].error("that name is Python's own; remove it")
        if not hasattr(target, "__dict__"):
            for name in sorted(values.keys() - slots_of(kind).keys()):
                self.reading.omissions.add(f"{kind.__name__}.{name}, which the class has no slot for")
                del values[name]
        for spec in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
            if spec.name in values:
                continue
            if spec.default is not dataclasses.MISSING:
                values[spec.name] = spec.default
            elif spec.default_factory is not dataclasses.MISSING:
                values[spec.name] = spec.default_factory()
            elif spec.init:
                raise fields.error(f"it has no {spec.name}; add one, or give {kind.__name__}.{spec.name} a default")
        put_attributes(target, values)

    @contextmanager
    def _deeper(self, node: Node) -> Iterator[None]:
        check_depth(self._depth // 2, node)  # a resource counts twice here, and once as it is written
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def _collection(self, node: Node, tag: str) -> Any:
        items = [self.value(each) for each in node[tag].items()]
        if tag == "defaultdict":
            return defaultdict(node["default"].choice(FACTORIES) if node["default"] else None, items)
        if tag == "deque":
            return deque(items, node["most"].value)
        return COLLECTIONS[tag](dict(items) if issubclass(COLLECTIONS[tag], dict) else items)

    def _tagged(self, node: Node, tag: str) -> Any:
        match tag:
            case "res":
                return self._from_table(node[tag])
            case "node":
                return self.entity(node)
            case "of" if node[tag]["node"].value == 0:  # its entity was deleted by a program that kept it unread
                return None
            case "of":
                key = self._node(node[tag]["node"]), node["component"].string()
                return self.objects[key] if key in self.objects else Foreign(self.raw(node))
            case "enum":
                return self._member(node)
            case "array":
                array = np.frombuffer(node["data"].base64(), node[tag].choice(_DTYPES))
                return array.reshape([each.integer() for each in node["shape"].items()]).copy()
            case "path":
                return Path(node[tag].string()) if node["relative"].flag() else linked_path(node[tag])
            case "float" | "complex":
                return (float if tag == "float" else complex)(node[tag].string())
            case "bytes":
                return node[tag].base64()
            case "function":
                if (function := self.library.definitions.function(node[tag].string())) is None:
                    self.note_unknown(f"the function {node[tag].value}")
                return function or Foreign(self.raw(node))
            case "rng":
                return generator(node[tag])
        raise node.error("only a component's field can have rows; give one value")

    def _member(self, node: Node) -> Any:
        kind = self.kind(node["enum"].string(), node["fields"])
        name = node["name"]
        if kind is None:
            return Foreign(self.raw(node))
        if not issubclass(kind, Enum):
            raise node.error(f"{kind.__name__} is no enum; give the enum of that name in using=")
        return kind(name.value) if type(name.value) is int else name.choice(kind.__members__)

    def _node(self, path: Node) -> Scene:
        if path.string() not in self.nodes:
            raise path.error(f"there is no node {path.value!r}; {checks.nearest(path.value, list(self.nodes)[:999])}")
        return self.nodes[path.value]

    def _entry(self, name: Node) -> Node:
        if not (entry := self._table[name.string()]):
            raise name.error(f"there is no resource {name.value!r}; add it to the file's resources")
        return entry

    def _from_table(self, name: Node, *, opaque: bool = False) -> Any:
        """With `opaque`, another file is not opened."""
        entry = self._entry(name)
        key = name.value, opaque and bool(entry["path"])
        if self._loaded.get(key) is _UNFINISHED:
            raise name.error(f"the resource {name.value!r} holds itself; remove that reference")
        if key not in self._loaded:
            self._loaded[key] = _UNFINISHED
            with self._deeper(entry):
                self._loaded[key] = self._foreign(entry, key) if key[1] else self._built(entry, key)
        return self._loaded[key]

    def _built(self, entry: Node, key: tuple[str, bool] = ("", True)) -> Any:
        with entry.blamed():
            if entry["path"]:
                return self.library.read_external(entry, self)
            if not entry["class"]:
                if (name := entry["type"].string()) not in self.library.readers:
                    return self._foreign(entry, key)
                props = Props(entry["props"])
                return self.keep(props, name, self.library.readers[name](props, self))
            if (kind := self.kind(entry["class"].string(), entry["fields"])) is None:
                return self._foreign(entry, key)
            if is_named_tuple(kind):
                given = {name: self.value(each) for name, each in entry["fields"].entries().items()}
                if missing := [name for name in kind._fields if name not in kind._field_defaults | given]:
                    raise entry.error(f"it has no {missing[0]}; add one, or give that field a default")
                return tuple.__new__(kind, [(kind._field_defaults | given)[name] for name in kind._fields])
            self._loaded[key] = target = self.blank(kind, entry)
            fill = partial(self.fill, target, entry["fields"])
            self._unfilled.append(fill) if can_wait(kind) else fill()
            return target

    def _foreign(self, entry: Node, key: tuple[str, bool]) -> Foreign:
        self._loaded[key] = kept = Foreign({})

        def fill() -> None:
            kept.data |= {name: self.raw(each) for name, each in entry.entries().items()}
            if entry["path"]:
                kept.data["path"] = linked_path(entry["path"])

        self._unfilled.append(fill) if entry["class"] else fill()
        return kept


def generator(state: Node) -> np.random.Generator:
    rng = np.random.default_rng(0)
    try:
        rng.bit_generator.state = state.mapping()
    except (KeyError, TypeError, ValueError, OverflowError, IndexError):
        raise state.refusal("the state of a PCG64 generator") from None
    return rng
