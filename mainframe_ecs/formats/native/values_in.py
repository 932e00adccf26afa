"""Reading values: a game's own data, references to nodes, and the file's table of resources."""

import dataclasses
import dis
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeVar

import numpy as np

from mainframe_ecs.components.schema import checks, recipes
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.schema.schema import Nature, is_engine_class, is_standard, per_class, schema_of
from mainframe_ecs.components.tiles.cell import CELL
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.native.definitions import Definitions, is_named_tuple
from mainframe_ecs.formats.native.node_types import LINKED_FORMAT
from mainframe_ecs.formats.native.props import Props
from mainframe_ecs.formats.native.values_out import COLLECTIONS, FACTORIES, STANDARD_CLASSES, TAGS, unknown_of
from mainframe_ecs.formats.reading import Reading, linked_path
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.scene import Prefab, Scene, details_of, reference_to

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
    prefabs: dict[Path, Prefab] = dataclasses.field(default_factory=dict)
    editions: dict[int, object] = dataclasses.field(default_factory=dict)  # as in `Prefab`


class ValueReader:
    def __init__(self, document: Node, library: Library) -> None:
        self.library = library
        self.reading = library.reading
        self.format = document["format"].integer()
        self.table = document["resources"]
        self.nodes: dict[str, Scene] = {}  # by path
        self.instances: list[str] = []  # the paths of those whose descendants come from another file
        self.objects: dict[tuple[Scene, str], Any] = {}  # the object components, by node and name
        self.loaded: dict[tuple[str, bool], Any] = {}  # by name, and by whether it is a file that was not opened
        self.lacks_a_class = False
        self._homes = document["classes"].mapping()
        self._unfilled: list[Callable[[], None]] = []  # objects wait here, so that a chain of them is not nesting
        self.depth = 0

    def value(self, node: Node) -> Any:
        value = node.value
        if not isinstance(value, list | dict):
            return value
        if len(value) == 1 and type(value) is dict and type(value.get("res")) is str:
            return self.from_table(node["res"])
        with self._deeper(node), node.blamed():
            if isinstance(value, list):
                return [self.value(each) for each in node.items()]
            tag = _tag_of(value)
            if tag is None:
                return {key: self.value(each) for key, each in node.entries().items()}
            return self._collection(node, tag) if tag in COLLECTIONS else self._tagged(node, tag)

    def resource(self, node: Node, kind: type[Kind]) -> Kind:
        found = self._built(node) if node["type"] or node["path"] else self.from_table(node["res"])
        if not isinstance(found, kind):
            raise node.error(f"it is {checks.show(found)}; give a {kind.__name__}")
        return found

    def part(self, node: Node, *kinds: str) -> tuple[str, Props]:
        """Return the type and the properties of a resource that only one other has."""
        entry = node if node["type"] else self._entry(node["res"])
        return entry["type"].choice({kind: kind for kind in kinds}), Props(entry["props"])

    def keep(self, props: Props, kind: str, owner: Kind) -> Kind:
        if rest := self.rest(props):
            unknown_of(owner)[kind] = rest
        return owner

    def rest(self, props: Props) -> dict[str, Any]:
        return {key: self.raw(each) for key, each in props.rest().items()}

    def raw(self, node: Node) -> Any:
        """Read what has no meaning here, with its references followed so that they stay right."""
        value = node.value
        if not isinstance(value, list | dict):
            return value
        with self._deeper(node):
            if isinstance(value, list):
                return [self.raw(each) for each in node.items()]
            if list(value) == ["res"] and isinstance(value["res"], str) and value["res"] in self.table.mapping():
                return self.from_table(node["res"], unopened=True)
            if value.keys() <= {"node", "row"} and isinstance(value.get("node"), str) and value["node"] in self.nodes:
                return self.entity(node)
            return {key: self.raw(each) for key, each in node.entries().items()}

    def entity(self, node: Node) -> Entity:
        path = node["node"] if isinstance(node.value, dict) else node
        if not isinstance(path.value, str):
            return Entity(path.integer(0, high=2**63 - 1))
        if (target := self._node(path)) is None:
            return Entity(0)
        return reference_to(target, 0 if path is node else node["row"].integer(0, high=details_of(target).count - 1))

    def kind(self, name: str, fields: Node, *, records: bool = False) -> Any:
        """Return a game's class, or None."""
        found = self.known_kind(name, fields.mapping(), records=records)
        if found is None:
            self.note_unknown(f"the class {name}")
            self.lacks_a_class = True
        return found

    def known_kind(self, name: str, keys: Collection[str], *, records: bool = False) -> Any:
        """As `kind`, with no warning."""
        return self.library.definitions.kind(name, self._homes.get(name), keys, records=records)

    def unknown_homes(self) -> dict[str, str]:
        """Return what must be saved again of `classes`. Any of them may be inside what is kept unread."""
        return {name: home for name, home in self._homes.items() if self.lacks_a_class and isinstance(home, str)}

    def later(self, fill: Callable[[], None]) -> None:
        """Have something filled once every node has its objects."""
        self._unfilled.append(fill)

    def finish(self) -> None:
        while self._unfilled:
            self._unfilled.pop()()

    def note_unknown(self, what: str) -> None:
        self.reading.omissions[f"{what}, which is kept for saving but not used, as it is not in using="] = 1

    def note_unused(self, kind: type, names: Iterable[str]) -> None:
        """Warn of saved fields that a class does not take, as it may have renamed them."""
        for name in names:
            close = checks.closest(name, schema_of(kind).fields)
            guess = f" (is it now {close}?)" if close and close != name else ""
            self.reading.omissions[f"the field {kind.__name__}.{name}, which the class does not have{guess}"] = 1

    def blank(self, kind: type, place: Node) -> Any:
        schema = schema_of(kind)
        if schema.nature is not Nature.OBJECT:
            raise place.error(f"{kind.__name__} cannot be made from fields; give a plain class or a dataclass")
        with place.blamed():
            return schema.blank()

    def fill(self, target: Any, fields: Node) -> None:
        """Set an object's attributes. Fields that its class has gained since it was saved get their defaults."""
        kind: Any = type(target)
        schema = schema_of(kind)
        values = {name: self.value(each) for name, each in fields.entries().items()}
        for name in [name for name in values if name.startswith("__")]:
            raise fields[name].error("that name is Python's own; remove it")
        if (known := _attribute_names(kind)) is not None and not values.keys() <= known and _is_missed(kind, values):
            self.note_unused(kind, sorted(values.keys() - known))
        if not hasattr(target, "__dict__"):
            values = {name: each for name, each in values.items() if name in schema.slots}
        present = schema.attributes_of(target)
        for spec in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
            if spec.name in values or spec.name in present:
                continue
            if spec.default is not dataclasses.MISSING:
                if not spec.init and spec.name not in schema.slots:
                    continue  # as in a new instance, the class's attribute stands for it
                values[spec.name] = spec.default
            elif spec.default_factory is not dataclasses.MISSING:
                values[spec.name] = spec.default_factory()
            elif spec.init:
                raise fields.error(f"it has no {spec.name}; add one, or give {kind.__name__}.{spec.name} a default")
        schema.fill(target, values)
        if schema.is_engine_value and hasattr(target, "__post_init__"):  # the engine trusts its own values
            with fields.blamed():
                target.__post_init__()

    def from_table(self, name: Node, *, unopened: bool = False) -> Any:
        """With `unopened`, another file is not opened."""
        if (
            type(name.value) is str
            and not unopened
            and self.loaded.get((name.value, False), _UNFINISHED) is not _UNFINISHED
        ):
            return self.loaded[name.value, False]
        entry = self._entry(name)
        key = name.value, unopened and bool(entry["path"])
        if self.loaded.get(key) is _UNFINISHED:
            raise name.error(f"the resource {name.value!r} holds itself; remove that reference")
        if key not in self.loaded:
            self.loaded[key] = _UNFINISHED
            try:
                with self._deeper(entry):
                    self.loaded[key] = self._foreign(entry, key) if key[1] else self._built(entry, key)
            except BaseException:
                del self.loaded[key]
                raise
        return self.loaded[key]

    @contextmanager
    def _deeper(self, node: Node) -> Iterator[None]:
        check_depth(self.depth // 2, node)  # a resource counts twice here, and once as it is written
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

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
                return self.from_table(node[tag])
            case "node":
                return self.entity(node)
            case "of":
                # Its entity may have been deleted by a program that kept this unread, or have left its prefab.
                if node[tag]["node"].value == 0 or (owner := self._node(node[tag]["node"])) is None:
                    return None
                key = owner, node["component"].string()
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
                return Foreign(self.raw(node)) if function is None else function
            case "rng":
                return _generator(node[tag])
        raise node.error("only a component's field can have rows; give one value")

    def _member(self, node: Node) -> Any:
        kind = self.kind(node["enum"].string(), node["fields"])
        name = node["name"]
        if kind is None:
            return Foreign(self.raw(node))
        if not issubclass(kind, Enum):
            raise node.error(f"{kind.__name__} is no enum; give the enum of that name in using=")
        return kind(name.value) if type(name.value) is int else name.choice(kind.__members__)

    def _node(self, path: Node) -> Scene | None:
        """Return None for a node that a prefab no longer has."""
        if path.string() in self.nodes:
            return self.nodes[path.value]
        if not any(each == "." or path.value.startswith(f"{each}/") for each in self.instances):
            raise path.error(f"there is no node {path.value!r}; {checks.nearest(path.value, list(self.nodes)[:999])}")
        self.reading.omissions[f"a reference to {path.value!r}, which its prefab no longer has"] = 1
        return None

    def _entry(self, name: Node) -> Node:
        if not (entry := self.table[name.string()]):
            raise name.error(f"there is no resource {name.value!r}; add it to the file's resources")
        return entry

    def _built(self, entry: Node, key: tuple[str, bool] = ("", True)) -> Any:
        with entry.blamed():
            if entry["path"]:
                return self.library.read_external(entry, self)
            if entry["class"]:
                return self._object(entry, key)
            name = entry["type"].string()
            general = {"Shared": self._shared, "Class": self._class, "Recipe": self._made}
            if name in general and self.format >= LINKED_FORMAT:
                return general[name](entry, key)
            if name not in self.library.readers or (name in ("Part", "Scene") and self.format < LINKED_FORMAT):
                return self._foreign(entry, key)
            props = Props(entry["props"])
            return self.keep(props, name, self.library.readers[name](props, self))

    def _object(self, entry: Node, key: tuple[str, bool]) -> Any:
        if (kind := self.kind(entry["class"].string(), entry["fields"])) is None:
            return self._foreign(entry, key)
        if is_named_tuple(kind):
            names = kind._fields
            given = kind._field_defaults | {name: self.value(each) for name, each in entry["fields"].entries().items()}
            self.note_unused(kind, sorted(given.keys() - set(names)))
            if missing := [name for name in names if name not in given]:
                raise entry.error(f"it has no {missing[0]}; add one, or give that field a default")
            return tuple.__new__(kind, [given[name] for name in names])
        self.loaded[key] = target = self.blank(kind, entry)
        fill = partial(self.fill, target, entry["fields"])
        self._unfilled.append(fill) if schema_of(kind).can_wait else fill()
        return target

    def _shared(self, entry: Node, key: tuple[str, bool]) -> Any:
        """A collection is made empty first, since it may hold itself."""
        node = entry["props"]["Value"]
        tag = _tag_of(node.value) if isinstance(node.value, dict) else None
        if not isinstance(node.value, list | dict) or tag in (*TAGS, "tuple", "frozenset"):
            return self.value(node)
        empty = node.mapping() | {tag: []} if tag else type(node.value)()
        self.loaded[key] = shared = self.value(node.holding(empty))
        content = self.value(node)
        if isinstance(shared, dict):
            for name, each in content.items():
                shared[name] = each
        else:
            (shared.update if isinstance(shared, set) else shared.extend)(content)
        return shared

    def _class(self, entry: Node, key: tuple[str, bool]) -> Any:
        name = entry["props"]["Name"].string()
        if name in STANDARD_CLASSES and name not in self._homes:  # a game's own class may have such a name
            return STANDARD_CLASSES[name]
        return self.kind(name, entry.holding({}), records=True) or self._foreign(entry, key)

    def _made(self, entry: Node, key: tuple[str, bool]) -> Any:
        props = entry["props"]
        name = (props["New"] | props["Make"]).string()
        if (make := recipes.maker_named(name) or self._maker_class(name, entry)) is None:
            return self._foreign(entry, key)
        arguments = tuple(self.value(each) for each in props["Arguments"].items())
        if any(isinstance(each, Foreign) for each in arguments):
            return self._foreign(entry, key)
        recipe = recipes.Recipe(make, arguments)
        recipes.require_harmless(recipe)
        try:
            made = recipes.NEW(checks.instance(make, "New", type), *arguments) if props["New"] else make(*arguments)
            self.loaded[key] = made
            state, items, pairs = (self.value(props[part]) for part in ("State", "Items", "Pairs"))
            for each in (items, pairs):
                checks.instance(each or [], "its content", list)
            return recipes.Recipe(make, arguments, state, items, pairs).finish(made)
        except (AttributeError, IndexError, ImportError, OSError, RuntimeError, MemoryError) as error:
            raise ValueError(f"a {name} cannot be made of that ({error}); restore the file") from None

    def _maker_class(self, name: str, entry: Node) -> Any:
        """A file may call no class but those that the game has listed, and the engine's that have recipes."""
        kind = self.library.definitions.function(name) or self.library.definitions.kind(name, None, ())
        if isinstance(kind, type) and hasattr(kind, "__from_recipe__"):
            return kind.__from_recipe__
        is_listed = isinstance(kind, type) and kind is self.library.definitions.function(name)
        if is_listed and schema_of(kind).nature in (Nature.RECIPE, Nature.COLLECTION):
            return kind
        self.note_unknown(f"the class {name}")
        self.lacks_a_class = True
        return None

    def _foreign(self, entry: Node, key: tuple[str, bool]) -> Foreign:
        self.loaded[key] = kept = Foreign({})

        def fill() -> None:
            kept.data |= {name: self.raw(each) for name, each in entry.entries().items()}
            if entry["path"]:
                kept.data["path"] = linked_path(entry["path"])

        self._unfilled.append(fill) if entry["class"] else fill()
        return kept


def _tag_of(value: dict[str, Any]) -> str | None:
    return next((key for key in value if key in TAGS or key in COLLECTIONS), None)


def _generator(state: Node) -> np.random.Generator:
    rng = np.random.default_rng(0)
    try:
        rng.bit_generator.state = state.mapping()
    except (KeyError, TypeError, ValueError, OverflowError, IndexError):
        raise state.refusal("the state of a PCG64 generator") from None
    return rng


def _is_missed(kind: type, values: dict[str, Any]) -> bool:
    """Whether a saved attribute that a class never mentions is worth a warning.

    Any code may add attributes to a plain object. One is taken for renamed only if the object lacks another.
    """
    schema = schema_of(kind)
    if dataclasses.is_dataclass(kind) or schema.slots:
        return True
    return not _set_by_init(kind).union(schema.fields) <= values.keys()


@per_class
def _set_by_init(kind: type) -> frozenset[str]:
    constructors = [vars(base).get("__init__") for base in kind.__mro__]
    steps = [step for each in constructors if isinstance(each, FunctionType) for step in dis.get_instructions(each)]
    return frozenset(step.argval for step in steps if step.opname == "STORE_ATTR")


@per_class
def _attribute_names(kind: type) -> frozenset[str] | None:
    """Return the names that a class declares or that its methods use, or None if it says nothing of its attributes."""
    schema = schema_of(kind)
    names = {*schema.fields, *schema.slots}
    members = [each for base in kind.__mro__[:-1] for each in vars(base).items()]
    functions = [getattr(each, "fset", None) or getattr(each, "func", each) for _, each in members]
    codes = [each.__code__ for each in functions if isinstance(getattr(each, "__code__", None), CodeType)]
    if is_standard(kind) or (not names and "__init__" not in dict(members)):
        return None
    if is_engine_class(kind):
        return frozenset(names)
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return frozenset(names.union(dict(members), *(code.co_names for code in codes)))
