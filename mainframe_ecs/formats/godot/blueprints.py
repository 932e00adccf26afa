"""A scene's tree of nodes, with its instanced scenes in place and their properties overridden."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.formats.document import Node, WatchedValues, check_depth
from mainframe_ecs.formats.godot.project import Project, path_of
from mainframe_ecs.formats.godot.syntax import Section

STAND_IN = "a stand-in"  # the type of an instance whose scene cannot be read


@dataclass(eq=False)
class Blueprint:
    """A node as its files describe it. Each property remembers the file that set it."""

    name: str
    type: str
    place: Node
    props: dict[str, Node] = field(default_factory=dict)
    groups: tuple[str, ...] = ()
    children: dict[str, "Blueprint"] = field(default_factory=dict)
    file: Path | None = None  # the scene that this is an instance of
    variables: dict[str, Node] = field(default_factory=dict)  # exported by its script
    maybe_variables: frozenset[str] = frozenset()  # keys of `props` that may be either Godot's or the script's
    used: set[str] = field(default_factory=set)  # keys of `props` that have been read

    def __getitem__(self, key: str) -> Node:
        if key not in self.props:
            return Node(None, self.place.path, key, self.place)
        self.used.add(key)
        return self.props[key]

    def given(self, *names: str, **renamed: str) -> dict[str, Any]:
        """Return the values of those properties that are set. Each of `renamed` is our name for one of Godot's."""
        keys = dict(zip(names, names, strict=True)) | renamed
        return {name: self[key].value for name, key in keys.items() if key in self.props and self[key]}

    def values(self) -> Node:
        values = WatchedValues({key: each.value for key, each in self.props.items()})
        values.used = self.used
        return self.place.holding(values)

    def transform(self) -> Affine:
        return Affine.of(self["position"].point(0j), self["rotation"].number(0), self["scale"].point(1 + 1j))

    def override(self, props: dict[str, Node]) -> None:
        """Take the properties of one section. Godot writes its own first, then the script, then the script's."""
        is_unsure = "script" not in props and ("script" in self.props or self.type == STAND_IN)
        is_past_script = False
        for key, value in props.items():
            if "/" not in key and (is_past_script or (is_unsure and key in self.variables)):
                self.variables[key] = value
                continue
            if is_unsure and "/" not in key and key not in self.props:
                self.maybe_variables |= {key}
            self.props[key] = value
            is_past_script |= key == "script" and bool(value)

    def copy(self) -> "Blueprint":
        children = {name: each.copy() for name, each in self.children.items()}
        return replace(self, props=dict(self.props), variables=dict(self.variables), children=children, used=set())

    def measure(self, depth: int = 0) -> int:
        check_depth(depth, self.place)
        return 1 + sum(each.measure(depth + 1) for each in self.children.values())


class Inherited(NamedTuple):
    """What a node gets from those above it."""

    parent: Blueprint
    transform: Affine  # within its canvas
    texture_repeat: int
    depth: int
    is_top_level: bool = False  # whether it ignores `transform`


class Blueprints:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._reading = project.reading
        self._read: dict[Path, tuple[Blueprint, int]] = {}

    def of_file(self, path: Path, link: Node) -> Blueprint:
        """Return a scene's root, which all its instances are copied from."""
        if path not in self._read:
            with self._reading.inside(path, link):
                root = self._tree(self._project.sections(path))
            self._read[path] = root, root.measure()
        return self._read[path][0]

    def instance(self, link: Node) -> Blueprint:
        if not isinstance(link.value, Section):
            raise link.refusal("an ExtResource")
        name = path_of(link.value)
        with self._reading.optional(f"the scene {name!r}"):
            if not name.lower().endswith(".tscn"):
                raise link.error("it is not a text scene; in Godot, save it as .tscn")
            path = self._project.file(link.value)
            root = self.of_file(path, link)
            self._reading.spend("nodes", self._read[path][1], link)
            return replace(root.copy(), file=path)
        return Blueprint("Instance", STAND_IN, link.holding({}), file=link.path)

    def _tree(self, sections: list[Section]) -> Blueprint:
        nodes = [each for each in sections if each.tag == "node"]
        if not nodes:
            raise sections[0].header.error("the scene has no nodes; add one in Godot")
        self._reading.omissions.update("signal connections" for each in sections if each.tag == "connection")
        root = self._node(nodes[0], None)
        if root is None:
            raise nodes[0].header.error("the root has neither a type nor an instance; save the scene again")
        for section in nodes[1:]:
            header = section.header
            parent = self._find(root, header["parent"])
            node = parent and self._node(section, _child(parent, header["name"].string()))
            if parent is None or node is None:
                self._reading.omissions.add("changes to nodes that an instanced scene no longer has")
                continue
            parent.children[node.name] = node
            if header["index"]:
                others = [each for each in parent.children.values() if each is not node]
                others.insert(header["index"].integer(), node)
                parent.children = {each.name: each for each in others}
        return root

    def _node(self, section: Section, existing: Blueprint | None) -> Blueprint | None:
        header = section.header
        node = existing
        self._reading.spend("nodes", 1, header)
        if header["instance"]:
            node = self.instance(header["instance"])
        elif header["type"] or header["instance_placeholder"]:
            node = Blueprint("", section.type or "InstancePlaceholder", section.props)
        if node is not None:
            node.name = header["name"].string()
            node.override(section.props.entries())
            node.groups += tuple(each.string() for each in header["groups"].items())
        return node

    @staticmethod
    def _find(root: Blueprint, path: Node) -> Blueprint | None:
        node = root
        in_instance = bool(root.file)
        steps = [step for step in path.string().split("/") if step != "."]
        check_depth(len(steps), path)
        for step in steps:
            if (child := _child(node, step)) is None:
                if in_instance:
                    return None
                raise path.error(f"there is no node {path.value!r} above it; list parents before children")
            node = child
            in_instance |= bool(node.file)
        return node


def _child(parent: Blueprint, name: str) -> Blueprint | None:
    """A stand-in has every child that is asked for, so that the nodes that were added under it are kept."""
    if parent.type == STAND_IN and name not in parent.children:
        parent.children[name] = Blueprint(name, STAND_IN, parent.place)
    return parent.children.get(name)
