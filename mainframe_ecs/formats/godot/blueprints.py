"""A scene's tree of nodes, with its instanced scenes in place and their properties overridden."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section


@dataclass(eq=False)
class Blueprint:
    """A property remembers the file that set it. `file` is the scene that this is an instance of."""

    name: str
    type: str
    place: Node
    props: dict[str, Node] = field(default_factory=dict)
    groups: tuple[str, ...] = ()
    children: dict[str, "Blueprint"] = field(default_factory=dict)
    file: Path | None = None

    def __getitem__(self, key: str) -> Node:
        return self.props[key] if key in self.props else self.place[key].holding(None)

    def values(self) -> Node:
        return self.place.holding({key: each.value for key, each in self.props.items()})

    def transform(self) -> Affine:
        return Affine.of(self["position"].point(0j), self["rotation"].number(0), self["scale"].point(1 + 1j))

    def copy(self) -> "Blueprint":
        return replace(
            self, props=dict(self.props), children={name: each.copy() for name, each in self.children.items()}
        )

    def measure(self, depth: int = 0) -> int:
        check_depth(depth, self.place)
        return 1 + sum(each.measure(depth + 1) for each in self.children.values())


class Blueprints:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._reading = project.reading
        self._read: dict[Path, tuple[Blueprint, int]] = {}

    def of_file(self, path: Path, link: Node) -> Blueprint:
        """It is not to be changed."""
        if path not in self._read:
            with self._reading.inside(path, link):
                root = self._tree(self._project.sections(path))
            self._read[path] = root, root.measure()
        return self._read[path][0]

    def instance(self, link: Node) -> Blueprint:
        if not isinstance(link.value, Section):
            raise link.refusal("an ExtResource")
        if not link.value.header["path"].string("").lower().endswith(".tscn"):
            self._reading.omissions.add("instances of scenes that are not .tscn")
            return Blueprint("Instance", "Node2D", link.holding({}), file=link.path)
        root = self.of_file(path := self._project.file(link.value), link)
        self._reading.spend("nodes", self._read[path][1], link)
        return replace(root.copy(), file=path)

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
            parent = self._find(root, section.header["parent"])
            node = parent and self._node(section, parent.children.get(header["name"].string()))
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
            node.props |= section.props.entries()
            node.groups += tuple(each.string() for each in header["groups"].items())
        return node

    @staticmethod
    def _find(root: Blueprint, path: Node) -> Blueprint | None:
        node = root
        in_instance = bool(root.file)
        for step in (step for step in path.string().split("/") if step != "."):
            if step not in node.children:
                if in_instance:
                    return None
                raise path.error(f"there is no node {path.value!r} above it; list parents before children")
            node = node.children[step]
            in_instance |= bool(node.file)
        return node
