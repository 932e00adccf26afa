"""Writing values: a game's own data, references to nodes, and the file's table of resources."""

import base64
import hashlib
import json
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path, PurePath
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.schema import checks, recipes
from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.schema.schema import Nature, is_engine_class, is_standard, schema_of
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.tiles.cell import CELL
from mainframe_ecs.formats.document import MAX_NESTING
from mainframe_ecs.formats.files import link_to
from mainframe_ecs.formats.native.definitions import Definitions, home_of, is_named_tuple, name_of
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.node_types import FORMAT, LINKED_FORMAT
from mainframe_ecs.formats.native.props import present
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.scene import ROW_BITS

# A dict with one of these keys is written as pairs, so that it cannot be taken for something else.
TAGS = ("res", "node", "of", "enum", "array", "rows", "path", "float", "complex", "bytes", "rng", "function")
COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque, "dict": dict}
COLLECTIONS |= {"defaultdict": defaultdict, "ordereddict": OrderedDict, "counter": Counter}
FACTORIES = {kind.__name__: kind for kind in (list, dict, set, deque, int, float, bool, str)}  # of a defaultdict
# The classes that any file may name without `using`.
STANDARD_CLASSES: dict[str, type] = {
    kind.__name__: kind for kind in (*FACTORIES.values(), *COLLECTIONS.values(), bytes, complex, object)
}
STANDARD_CLASSES |= {f"numpy.{np.dtype(code).name}": np.dtype(code).type for code in "?bBhHiIlLefdFD"}
_STANDARD_NAMES = {kind: name for name, kind in STANDARD_CLASSES.items()}
_PLAIN_COLLECTIONS = {list, *COLLECTIONS.values()}
_PLAIN_SCALARS = (np.bool_, np.int64, np.float64, np.complex128, np.str_, np.bytes_)  # these act as Python's own do
ResourceWriter = Callable[[Any, "ValueWriter"], dict[str, Any]]


def uid_for(prefix: str, name: str) -> str:
    return f"{prefix}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"


def unknown_of(owner: object) -> dict[str, Any]:
    """Return, by type of resource, the properties that an object was read with and has no use for."""
    kept: dict[str, Any] = vars(owner).setdefault("_unknown", {})
    return kept


@contextmanager
def about(what: str) -> Iterator[None]:
    """Say what could not be saved."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise type(error)(f"{what} cannot be saved: {error}") from None


class ValueWriter:
    def __init__(
        self, folder: Path, resource_writers: Mapping[type, ResourceWriter], definitions: Definitions | None = None
    ) -> None:
        self.folder = folder
        self.definitions = definitions or Definitions(())
        self.format = FORMAT  # the oldest that can hold what has been written
        self.table: dict[str, Any] = {}
        self.classes: dict[str, type] = {}
        self.paths: dict[int, str] = {}  # of the nodes, by number
        self.owners: dict[int, OneLine] = {}  # by identity, how to refer to each object component
        self.omissions = Omissions()
        self.in_full = False  # in a snapshot: a game's fields are written even at their defaults, and lists stay shared
        self.met_twice: dict[int, Any] = {}  # by identity, the lists and the like that two things hold
        self.shared: dict[int, Any] = {}  # those that an earlier pass met twice, and that go in the table
        self.kinds_of_nodes: dict[tuple[type, ...], Any] = {}  # for `write_node`, by the types of their components
        self._met: dict[int, Any] = {}
        self._resource_writers = resource_writers
        self._names = {id(each): name for name, each in self.definitions.named.items()}
        self._functions: dict[str, Any] = {}  # the first that was written under each name
        self._claimed: set[int] = set()
        self._references: dict[object, tuple[OneLine, object]] = {}
        self._counts: Counter[str] = Counter()
        self._depth = 0
        self._waiting: deque[Callable[[], None]] = deque()

    def value(self, value: Any, *, as_component: bool = False) -> Any:
        """A component of a node is written as a reference to that, unless this is the node's own, `as_component`."""
        kind = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if (known := self._references.get(id(value))) and not as_component:
            return known[0]
        if self._depth >= MAX_NESTING:
            raise ValueError(f"its values are nested over {MAX_NESTING} deep; flatten them, or link entities by id")
        self._depth += 1
        try:
            if as_component:
                self.require_format(LINKED_FORMAT)
            is_owned = id(value) in self.owners and schema_of(kind).nature in (Nature.OBJECT, Nature.CONFIGURABLE)
            written = self.owners[id(value)] if is_owned and not as_component else self._by_nature(value)
            while self._depth == 1 and self._waiting:
                self._waiting.popleft()()
            return written
        finally:
            self._depth -= 1

    def entity(self, entity: int) -> Any:
        if entity >= 0:
            return int(entity)
        number, row = divmod(-entity, 1 << ROW_BITS)
        return OneLine(node=self.paths[number], **({"row": row} if row else {})) if number in self.paths else 0

    def fields(self, value: Any, names: Collection[str] | None = None) -> dict[str, Any]:
        state = value._asdict() if is_named_tuple(type(value)) else schema_of(type(value)).state_of(value)
        return {name: self.value(each) for name, each in state.items() if names is None or name in names}

    def class_name(self, kind: type) -> Any:
        name = name_of(kind)
        if not is_engine_class(kind) and (first := self.classes.setdefault(name, kind)) is not kind:
            raise ValueError(f"{home_of(first)} and {home_of(kind)} have the same name; rename one")
        return name

    def function_name(self, function: Any) -> str:
        name = self._names.get(id(function)) or name_of(function)
        if not _act_alike(self._functions.setdefault(name, function), function):
            cure = "give each a name in the using= of both save and load"
            self.omissions[f"a way to tell apart the functions that are named {name}; {cure}"] = 1
        return name

    def claim(self, component: object) -> bool:
        """Return whether an object component has yet to be written. Two entities may have the same one."""
        is_first = id(component) not in self._claimed
        self._claimed.add(id(component))
        return is_first

    def require_format(self, version: int) -> None:
        self.format = max(self.format, version)

    def rehearse(self, write: Callable[["ValueWriter"], object]) -> None:
        """Raise what writing something would, and leave no trace of it."""
        trial = ValueWriter(self.folder, self._resource_writers, self.definitions)
        trial.paths = self.paths
        trial.owners = self.owners
        trial.classes = dict(self.classes)
        trial._references = dict(self._references)
        write(trial)

    def entry(self, kind: str, props: dict[str, Any], owner: object) -> dict[str, Any]:
        props = props | self.raw(unknown_of(owner).get(kind, {}))
        return {"type": kind, "props": props} if props else {"type": kind}

    def part(self, kind: str, props: dict[str, Any], owner: object) -> OneLine:
        """Return a reference to a resource that only one other has."""
        entry = self.entry(kind, props, owner)
        self.table[name := self._new_id(kind)] = entry
        return OneLine(res=name)

    def raw(self, data: Any) -> Any:
        """Write what was kept from a file."""
        if isinstance(data, dict):
            written = {key: self.raw(each) for key, each in data.items()}
            is_tagged = any(tag in data for tag in (*TAGS, *COLLECTIONS)) and "class" not in data
            return OneLine(written) if is_tagged else written
        if isinstance(data, Path):
            return link_to(data, self.folder)
        return [self.raw(each) for each in data] if isinstance(data, list) else self.value(data)

    def in_table(self, value: Any, write: Callable[[Any], Any], label: str = "", *, can_wait: bool = False) -> Any:
        """Return a reference to a value's entry in the table, which `write` makes the first time."""
        key = value if isinstance(value, Shape) else id(value)
        if key not in self._references:
            name = self._new_id(label or type(value).__name__)
            self._references[key] = OneLine(res=name), value
            self.table[name] = None  # it keeps its place, ahead of its parts
            if can_wait:
                self.later(lambda: self.table.update({name: write(value)}))
            else:
                self.table[name] = write(value)
        self._references.setdefault(id(value), (self._references[key][0], value))
        return self._references[key][0]

    def later(self, write: Callable[[], None]) -> None:
        """Objects wait their turn, so that a chain of them is not nesting."""
        self._waiting.append(write)

    def _by_nature(self, value: Any) -> Any:
        kind: Any = type(value)
        schema = schema_of(kind)
        if _written_as(kind) in self._resource_writers:
            return self.in_table(value, self._resource)
        if id(value) in self._names and not isinstance(value, type):
            return OneLine(function=self._names[id(value)])
        match schema.nature:
            case Nature.ENTITY:
                written = self.entity(value)
                return written if isinstance(written, dict) else OneLine(node=written)
            case Nature.ATOM:
                return self._atom(value)
            case Nature.OBJECT if isinstance(value, Foreign):
                return self._foreign(value)
            case Nature.OBJECT if not is_standard(kind):
                self.require_format(LINKED_FORMAT if schema.is_engine_value else FORMAT)
                return self.in_table(value, self._object, can_wait=schema.can_wait)
            case Nature.COLLECTION if is_named_tuple(kind):
                return self.in_table(value, self._object)
            case Nature.SHARED if isinstance(value, FunctionType) and value.__name__.isidentifier():
                return OneLine(function=self.function_name(value))
            case Nature.SHARED if isinstance(value, type):
                return self.in_table(value, self._class, "Class")
            case Nature.SHARED:
                raise _refusal(value)
        return self._mutable(value) if _is_plain(value) else self.in_table(value, self._recipe)

    def _atom(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, Enum):
            member = value.name if value.name in type(value).__members__ else value.value
            return OneLine(enum=self.class_name(kind), name=member)
        if isinstance(value, np.generic) and (
            kind in _PLAIN_SCALARS or (not self.in_full and value.dtype.kind in "iufc")
        ):
            return self.value(value.item())
        if isinstance(value, PurePath):
            if value.is_absolute():
                return OneLine(path=link_to(Path(value), self.folder))
            return OneLine(path=value.as_posix(), relative=True)
        if kind in (float, complex):
            return OneLine({kind.__name__: repr(value)})
        if kind is bytes:
            return OneLine(bytes=base64.b64encode(value).decode())
        return self.in_table(value, self._recipe)

    def _mutable(self, value: Any) -> Any:
        """Write a collection, an array or a generator in place, unless a snapshot has it in several places."""
        if self.in_full and not isinstance(value, tuple | frozenset):
            if id(value) in self.shared:
                self.require_format(LINKED_FORMAT)
                return self.in_table(value, lambda each: {"type": "Shared", "props": {"Value": self._inline(each)}})
            if id(value) in self._met:
                self.met_twice[id(value)] = value
                return None  # the writer will start again, with this value in `shared`
            self._met[id(value)] = value
        return self._inline(value)

    def _inline(self, value: Any) -> Any:
        kind = type(value)
        if kind is list:
            return [self.value(each) for each in value]
        if kind is dict and all(type(key) is str and key not in TAGS and key not in COLLECTIONS for key in value):
            return {key: self.value(each) for key, each in value.items()}
        if isinstance(value, np.ndarray):
            data = base64.b64encode(value.astype(value.dtype.newbyteorder("<")).tobytes()).decode()
            return OneLine(array="cell" if value.dtype == CELL else value.dtype.name, shape=value.shape, data=data)
        if isinstance(value, np.random.Generator):
            return OneLine(rng=value.bit_generator.state)
        items = [list(map(self.value, pair)) for pair in value.items()] if isinstance(value, dict) else None
        items = list(map(self.value, value)) if items is None else items
        written = OneLine({kind.__name__.lower(): sorted(items, key=_sort_key) if kind in (set, frozenset) else items})
        if kind is deque and value.maxlen is not None:
            written["most"] = value.maxlen
        if kind is defaultdict and value.default_factory:
            written["default"] = value.default_factory.__name__
        return written

    def _resource(self, value: Any) -> dict[str, Any]:
        entry = self._resource_writers[_written_as(type(value))](value, self)
        if id(value) in self._names:
            entry["name"] = self._names[id(value)]
        return entry

    def _object(self, value: Any) -> dict[str, Any]:
        return {"class": self.class_name(type(value)), "fields": self.fields(value)}

    def _foreign(self, value: Foreign) -> Any:
        data = value.data
        if data.keys() & {"enum", "of", "function"}:
            return self.raw(data)
        kind = OneLine if "path" in data else dict[str, Any]
        label = str(data.get("class") or data.get("type") or "File")
        return self.in_table(value, lambda _: kind(self.raw(data)), label, can_wait=True)

    def _class(self, kind: type) -> dict[str, Any]:
        self.require_format(LINKED_FORMAT)
        name = _STANDARD_NAMES.get(kind) or self.class_name(kind)
        return {"type": "Class", "props": {"Name": name}}

    def _recipe(self, value: Any) -> dict[str, Any]:
        self.require_format(LINKED_FORMAT)
        if (recipe := recipes.recipe_of(value)) is None:
            raise _refusal(value)
        arguments = recipe.arguments
        if recipe.make is recipes.NEW:
            kind, *arguments = recipe.arguments  # type: ignore[assignment]
            maker = {"New": recipes.maker_name(kind) or self._own_class(kind, value)}
        elif name := recipes.maker_name(recipe.make):
            maker = {"Make": name}
        else:
            maker = {"Make": self._own_class(getattr(recipe.make, "__self__", recipe.make), value)}
        rest = {"State": recipe.state, "Items": recipe.items, "Pairs": recipe.pairs}
        props = maker | present(Arguments=list(map(self.value, arguments)))
        return {
            "type": "Recipe",
            "props": props | {key: self.value(each) for key, each in rest.items() if each is not None},
        }

    def _own_class(self, maker: Any, value: Any) -> Any:
        """Return the name of a class that a game can list in `using`, or of one of the engine's."""
        if maker is not type(value) or is_standard(maker) or isinstance(value, Record):
            raise _refusal(value)
        return self.class_name(maker)

    def _new_id(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}_{self._counts[kind]}"


def _act_alike(first: Any, second: Any) -> bool:
    """Whether either of two functions can stand for the other."""
    if not (isinstance(first, FunctionType) and isinstance(second, FunctionType)):
        return first is second or (isinstance(first, MethodType) and first == second)
    holds_nothing = not (first.__closure__ or first.__defaults__ or first.__kwdefaults__)
    return first is second or (first.__code__ is second.__code__ and holds_nothing)


def _written_as(kind: type) -> type:
    return ObjectComponent if issubclass(kind, ObjectComponent) else kind


def _is_plain(value: Any) -> bool:
    """Whether the format has a form of its own for a collection, an array or a generator."""
    kind = type(value)
    if isinstance(value, np.ndarray):
        return (value.dtype.kind in "biufc" or value.dtype == CELL) and not recipes.is_masked(value)
    if kind is defaultdict:
        return value.default_factory in (None, *FACTORIES.values())
    return kind in _PLAIN_COLLECTIONS or (kind is np.random.Generator and type(value.bit_generator) is np.random.PCG64)


def _sort_key(written: Any) -> str:
    return json.dumps(written, default=repr)


def _refusal(value: Any) -> TypeError:
    return TypeError(
        f"it holds {checks.show(value)[:80]}, and a {type(value).__name__} is no part of a game's state; "
        "give it a name in the using= of both save and load, or keep it elsewhere"
    )
