"""Reading one node's components."""

from typing import Any

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.schema import Nature, schema_of
from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.definitions import ENGINE_PREFIX, engine_component, name_of
from mainframe_ecs.formats.native.node_types import BARE_TYPE, COMMON, TYPES
from mainframe_ecs.formats.native.objects import read_object
from mainframe_ecs.formats.native.props import Props
from mainframe_ecs.formats.native.records import keyed_fields, read_record, required_keys
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.state.scene import Scene, details_of

_KINDS = {name: kind for kind, name in TYPES.items()}
_COMMON_KEYS = [(kind, keyed_fields(kind)) for kind in COMMON]


class ComponentsReader:
    """Call `make_objects` of every node before `fill` of any, since any may refer to the objects of any other.

    `kept` is what no class took, laid out as in `Foreign.data`.
    """

    def __init__(self, node: Scene, file: ValueReader) -> None:
        self.node = node
        self.kept: dict[str, Any] = {}
        self._file = file
        self._count = details_of(node).count
        self._props: Props | None = None
        self._listed: list[tuple[str, str, Any, Node]] = []  # each one's group, name, class and fields

    def make_objects(self, entry: Props) -> None:
        self._type = entry["type"].string(BARE_TYPE)
        self._props = props = Props(entry["props"])
        kind = _KINDS.get(self._type)
        if kind is not None and issubclass(kind, ObjectComponent):
            self._own(read_object(kind, props, self._file), name_of(kind), entry.node)
        for group in ("parts", "components"):
            if entry.has_any([group]):
                for name, fields in entry[group].entries().items():
                    self.make_object(group, name, fields)

    def make_object(self, group: str, name: str, fields: Node, *, is_common: bool = False) -> Any:
        """Take one component, and return its class, or None. `is_common` lets it be one that is usually in `props`."""
        file = self._file
        kind: Any = engine_component(name) if group == "parts" else file.kind(name, fields)
        kind = None if kind in COMMON and not is_common else kind
        self._listed.append((group, name, kind, fields))
        if kind is None or issubclass(kind, Component):
            pass
        elif group == "parts":
            props = Props(fields)
            self._own(read_object(kind, props, file), name_of(kind), fields)
            self.keep_fields(group, name, kind, props)
        elif not _is_shared(fields) and not _is_value(kind):
            self._own(file.blank(kind, fields), name, fields)
        return kind

    def fill(self) -> None:
        file = self._file
        components = self.node.components
        if self._props is not None:
            self._add_props(self._props)
        for group, name, kind, fields in self._listed:
            if kind is None:
                self.kept.setdefault(group, {})[name] = file.raw(fields)
                if group == "parts":
                    file.reading.omissions[f"the part {name}, which is kept for saving but does nothing"] = 1
            elif issubclass(kind, Component):
                props = Props(fields)
                components.append(read_record(kind, props, self._count, file))
                self.keep_fields(group, name, kind, props)
            elif group == "parts":
                pass
            elif _is_shared(fields) or _is_value(kind):
                components.append(file.value(fields if _is_shared(fields) else fields["value"]))
            else:
                file.fill(file.objects[self.node, name], fields)

    def keep_fields(self, group: str, name: str, kind: type, props: Props) -> None:
        if rest := self._file.rest(props):
            self.kept.setdefault("fields", {}).setdefault(f"{group}/{name}", {}).update(rest)
            self._file.note_unused(kind, rest)

    def _own(self, component: object, name: str, place: Node) -> None:
        if self._count > 1:
            raise place.error(f"a batch cannot have a {type(component).__name__}; give each of its entities a node")
        self.node.components.append(component)
        self._file.objects[self.node, name] = component

    def _add_props(self, props: Props) -> None:
        file = self._file
        components = self.node.components
        main = _KINDS.get(self._type)
        is_known = main is not None or self._type == BARE_TYPE
        if main is not None and issubclass(main, Component):
            is_known = all(props.node[key] for key in required_keys(main))  # a sprite may be waiting for its texture
            if is_known:
                components.append(read_record(main, props, self._count, file))
        if not is_known:
            self.kept["type"] = self._type
            file.reading.omissions.add(f"a node of type {self._type}, which is kept for saving but does nothing")
        for kind, keys in _COMMON_KEYS:
            if props.has_any(keys) and (is_known or self._fits(kind, props)):
                components.append(read_record(kind, props, self._count, file))
        if rest := file.rest(props):
            self.kept["props"] = rest
            for key in rest if is_known else ():
                file.reading.omissions[f"the property {key} of a {self._type}, which is kept but does nothing"] = 1

    def _fits(self, kind: type[Component], props: Props) -> bool:
        """An unknown type's Position may be another kind of thing."""
        try:
            read_record(kind, Props(props.node), self._count, self._file)
        except FormatError:
            return False
        return True


def group_of(name: str, file: ValueReader) -> tuple[str, str]:
    """Return the group that a component of an override belongs to, and its name there."""
    bare = name.removeprefix(ENGINE_PREFIX)
    is_part = bare != name and (engine_component(bare) or not file.library.definitions.kind(name, None, ()))
    return ("parts", bare) if is_part else ("components", name)


def _is_shared(fields: Node) -> bool:
    return fields.mapping().keys() == {"of", "component"} and isinstance(fields["of"].value, dict)


def _is_value(kind: type) -> bool:
    """Whether a component of a class is written as one value, since it is not made of attributes."""
    schema = schema_of(kind)
    return schema.nature is not Nature.OBJECT or schema.is_engine_value
