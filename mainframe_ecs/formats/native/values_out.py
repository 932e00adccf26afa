"""Writing values: a game's own data, references to nodes, and the file's table of resources."""

import base64
import hashlib
import json
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path, PurePath
from types import FunctionType
from typing import Any

import numpy as np

from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.tiles.cell import CELL
from mainframe_ecs.formats.document import MAX_NESTING
from mainframe_ecs.formats.files import link_to
from mainframe_ecs.formats.native.definitions import home_of, is_named_tuple, name_of
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.copying import Foreign, attributes_of, can_wait, is_data_class, is_engine_class
from mainframe_ecs.state.scene import ROW_BITS

# A dict with one of these keys is written as pairs, so that it cannot be taken for something else.
TAGS = ("res", "node", "of", "enum", "array", "rows", "path", "float", "complex", "bytes", "rng", "function")
COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque, "dict": dict}
COLLECTIONS |= {"defaultdict": defaultdict, "ordereddict": OrderedDict, "counter": Counter}
FACTORIES = {kind.__name__: kind for kind in (list, dict, set, deque, int, float, bool, str)}  # of a defaultdict
ResourceWriter = Callable[[Any, "ValueWriter"], dict[str, Any]]


def uid_for(prefix: str, name: str) -> str:
    return f"{prefix}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"


def unknown_of(owner: object) -> dict[str, Any]:
    """By type of resource, the properties that an object was read with and has no use for."""
    kept: dict[str, Any] = vars(owner).setdefault("_unknown", {})
    return kept


class ValueWriter:
    def __init__(self, folder: Path, resource_writers: Mapping[type, ResourceWriter]) -> None:
        self.folder = folder
        self._resource_writers = resource_writers
        self.table: dict[str, Any] = {}
        self.classes: dict[str, type] = {}
        self.paths: dict[int, str] = {}  # of the nodes, by number
        self.owners: dict[int, OneLine] = {}  # by identity, how to refer to each object component
        self.written: set[int] = set()  # those of them that have been written out
        self.omissions = Omissions()
        self.in_full = False  # whether a game's fields are written even at their defaults
        self._ids: dict[object, tuple[str, object]] = {}
        self._counts: Counter[str] = Counter()
        self._depth = 0
        self._unwritten: deque[tuple[str, Any]] = deque()  # objects wait here, so that a chain of them is not nesting

    def value(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value)):
            return value
        if self._depth >= MAX_NESTING:
            raise ValueError(f"its values are nested over {MAX_NESTING} deep; flatten them, or link entities by id")
        self._depth += 1
        try:
            written = self.owners.get(id(value)) or self._tagged(value)
            while self._depth == 1 and self._unwritten:
                name, each = self._unwritten.popleft()
                self.table[name] = self._object(each)
            return written
        finally:
            self._depth -= 1

    def link(self, entity: int) -> Any:
        if entity >= 0:
            return int(entity)
        number, row = divmod(-entity, 1 << ROW_BITS)
        return OneLine(node=self.paths[number], **({"row": row} if row else {})) if number in self.paths else 0

    def fields(self, value: Any) -> dict[str, Any]:
        attributes = value._asdict() if is_named_tuple(type(value)) else attributes_of(value)
        return {name: self.value(each) for name, each in attributes.items()}

    def class_name(self, kind: type) -> str:
        name = name_of(kind)
        if not is_engine_class(kind) and (first := self.classes.setdefault(name, kind)) is not kind:
            raise ValueError(f"{home_of(first)} and {home_of(kind)} have the same name; rename one")
        return name

    def entry(self, kind: str, props: dict[str, Any], owner: object) -> dict[str, Any]:
        props = props | self.raw(unknown_of(owner).get(kind, {}))
        return {"type": kind, "props": props} if props else {"type": kind}

    def part(self, kind: str, props: dict[str, Any], owner: object) -> OneLine:
        """A reference to a resource that only one other has."""
        entry = self.entry(kind, props, owner)
        self.table[name := self._new_id(kind)] = entry
        return OneLine(res=name)

    def raw(self, data: Any) -> Any:
        """What was kept from a file."""
        if isinstance(data, dict):
            written = {key: self.raw(each) for key, each in data.items()}
            return (
                OneLine(written)
                if any(tag in data for tag in (*TAGS, *COLLECTIONS)) and "class" not in data
                else written
            )
        if isinstance(data, Path):
            return link_to(data, self.folder)
        return [self.raw(each) for each in data] if isinstance(data, list) else self.value(data)

    def _tagged(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind is Entity:
            link = self.link(value)
            return link if isinstance(link, dict) else OneLine(node=link)
        if isinstance(value, Enum):
            member = value.name if value.name in kind.__members__ else value.value
            return OneLine(enum=self.class_name(kind), name=member)
        if kind is list:
            return [self.value(each) for each in value]
        if kind is dict and all(type(key) is str and key not in TAGS and key not in COLLECTIONS for key in value):
            return {key: self.value(each) for key, each in value.items()}
        if kind in COLLECTIONS.values():
            return self._collection(value)
        if isinstance(value, Foreign) and value.data.keys() & {"enum", "of", "function"}:
            return self.raw(value.data)
        if kind in self._resource_writers or is_data_class(kind) or is_named_tuple(kind):
            return self._resource(value)
        return self._leaf(value)

    def _collection(self, value: Any) -> OneLine:
        kind = type(value)
        items = (
            [list(map(self.value, each)) for each in value.items()]
            if isinstance(value, dict)
            else list(map(self.value, value))
        )
        written = OneLine({kind.__name__.lower(): sorted(items, key=json.dumps) if kind in (set, frozenset) else items})
        if kind is deque and value.maxlen:
            written["most"] = value.maxlen
        if kind is defaultdict and (factory := value.default_factory):
            if factory not in FACTORIES.values():
                raise TypeError(f"it holds a defaultdict of {factory!r}; make it one of {', '.join(FACTORIES)}")
            written["default"] = factory.__name__
        return written

    def _object(self, value: Any) -> dict[str, Any]:
        if isinstance(value, Foreign):
            return (OneLine if "path" in value.data else dict[str, Any])(self.raw(value.data))
        return {"class": self.class_name(type(value)), "fields": self.fields(value)}

    def _leaf(self, value: Any) -> Any:
        if isinstance(value, np.generic) and not isinstance(value, np.void):
            return self.value(value.item())
        if isinstance(value, np.ndarray) and (value.dtype.kind in "biufc" or value.dtype == CELL):
            data = base64.b64encode(value.astype(value.dtype.newbyteorder("<")).tobytes()).decode()
            return OneLine(array="cell" if value.dtype == CELL else value.dtype.name, shape=value.shape, data=data)
        if isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64:
            return OneLine(rng=value.bit_generator.state)
        if isinstance(value, PurePath):
            if value.is_absolute():
                return OneLine(path=link_to(Path(value), self.folder))
            return OneLine(path=value.as_posix(), relative=True)
        if type(value) in (float, complex):
            return OneLine({type(value).__name__: repr(value)})
        if isinstance(value, FunctionType) and value.__name__.isidentifier():
            return OneLine(function=value.__name__)
        if type(value) is bytes:
            return OneLine(bytes=base64.b64encode(value).decode())
        raise TypeError(
            f"it holds {checks.show(value)[:80]}, and a {type(value).__name__} cannot be saved; "
            "keep plain data, resources and entities there"
        )

    def _resource(self, value: Any) -> OneLine:
        write = self._resource_writers.get(type(value))
        by_value = isinstance(value, Shape)
        if (key := (value if by_value else id(value))) not in self._ids:
            if isinstance(value, Foreign):
                label = value.data.get("class") or value.data.get("type") or "File"
            else:
                label = type(value).__name__
            self._ids[key] = (name := self._new_id(str(label))), value
            self.table[name] = None  # it keeps its place, ahead of its parts
            if write is not None:
                self.table[name] = write(value, self)
            elif can_wait(type(value)):
                self._unwritten.append((name, value))
            else:
                self.table[name] = self._object(value)
        return OneLine(res=self._ids[key][0])

    def _new_id(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}_{self._counts[kind]}"
