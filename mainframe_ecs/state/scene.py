"""A scene: a tree of entities that are not in a world.

Inside a scene, a node stands for its entity by a reference, which is a negative `Entity`. Spawning makes it an id.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import MissingComponentError
from mainframe_ecs.components.schema.fields import Entity

Kind = TypeVar("Kind")
ROW_BITS = 28  # a reference is the negative of a node's number above these bits, plus a row of that node
_next_number = itertools.count(1).__next__


@dataclass(eq=False, slots=True)
class Prefab:
    """A scene file as it was when it was read. Nothing edits `scene`."""

    path: Path
    scene: "Scene"
    editions: dict[int, object] = field(default_factory=dict)  # by identity, tells whether a resource is edited since


class Instance(NamedTuple):
    """Says that a node or an entity is the root of a copy of a prefab."""

    prefab: Prefab
    members: Array  # the reference or id of each of the prefab's entities, in drawing order; 0 if it has gone


@dataclass(eq=False, slots=True, kw_only=True)
class NodeDetails:
    """What the engine knows of a node besides its name, components and children."""

    count: int = 1  # above 1, it is a batch of siblings, whose fields may have a row for each
    number: int = field(default_factory=_next_number)
    ids: Array | None = None  # in a snapshot
    instances: tuple[Instance, ...] = ()  # several if its prefab's own root is an instance; the outermost first
    unlinked: int = 0  # how many of those, from the first, saving does not write as links
    snapshot: Any = None  # on the root of one, its `Snapshot`

    # Only importers set these, for `info` to list a node as its own editor does.
    cells: int | None = None  # of a layer, as its editor counts them
    inner: bool = False  # whether it is part of the layer above it
    reverses: bool = False  # whether its editor lists its children from the top down
    file: Path | None = None  # that it was instanced from


@dataclass(eq=False, repr=False)
class Scene:
    """One entity's name and components, and the scenes under it. `world.instantiate` makes any number of it."""

    name: str = ""
    components: list[object] = field(default_factory=list)
    children: list["Scene"] = field(default_factory=list)
    _: KW_ONLY
    _details: NodeDetails = field(default_factory=NodeDetails)
    _if_spawned = "to spawn its entities, write world.instantiate(scene)"

    def __post_init__(self) -> None:
        if isinstance(self.name, list):
            raise TypeError(f"name is {checks.show(self.name)}; give a str, and then the components")
        if type(self.components) is not list or type(self.children) is not list:
            for name, given in (("components", self.components), ("children", self.children)):
                if not isinstance(given, Iterable):
                    raise TypeError(f"{name} is {checks.show(given)}; give a list")

    if not TYPE_CHECKING:  # or a type checker would allow any attribute

        def __getattr__(self, name):
            """A snapshot makes its nodes when they are first asked for."""
            if name != "children" or self._details.snapshot is None:
                raise AttributeError(f"'Scene' object has no attribute {name!r}", name=name, obj=self)
            self.children = self._details.snapshot.nodes()
            return self.children

    def find(self, path: str) -> "Scene":
        """The first node with a name, or at the end of a path of names such as "Objects/Hero"."""
        *above, last = checks.instance(path, "path", str).split("/")
        lines: dict[Scene | None, list[str]] = {None: []}
        for node, parent in walk(self):
            lines[node] = [*lines[parent], node.name][-len(above) - 1 :]
            if node.name == path or lines[node] == [*above, last]:
                return node
        names = dict.fromkeys(node.name for node, _ in walk(self) if node.name)
        raise KeyError(f"no node is named {path!r}; {checks.nearest(path, names)}")

    def get(self, kind: type[Kind]) -> Kind:
        """This node's own component of a class."""
        if (found := component_of(self, kind)) is None:
            raise MissingComponentError(f"{self} has no {kind.__name__}; use scene.find(name) for the node that has")
        return found

    def __hashed_state__(self) -> dict[str, Any]:
        """Snapshots share a scene, so it counts by its outline. Its details differ from one process to the next."""
        nodes = [node for node, _ in walk(self)] if self._details.snapshot is None else []
        return {"nodes": [(node.name, node._details.count, len(node.children)) for node in nodes]}

    def __repr__(self) -> str:
        return f"<Scene {self.name!r} with {len(self.children)} children>"


def details_of(node: Scene) -> NodeDetails:
    return node._details


def node_with(details: NodeDetails, name: str = "", components: list[object] | None = None) -> Scene:
    node = object.__new__(Scene)  # the engine's own arguments need no checks, and a level has thousands of nodes
    node.name = name
    node.components = components or []
    node.children = []
    node._details = details
    return node


def component_of(node: Scene, kind: type[Kind]) -> Kind | None:
    for each in node.components:
        if isinstance(each, kind):
            return each
    return None


def reference_to(node: Scene, row: int = 0) -> Entity:
    return Entity(-(node._details.number << ROW_BITS | row))


def walk(root: Scene) -> Iterator[tuple[Scene, Scene | None]]:
    """Yield each node with its parent, in drawing order."""
    yield checks.instance(root, "a child", Scene), None
    ancestors = {root}
    stack = [(root, iter(root.children))]
    while stack:
        parent, children = stack[-1]
        for node in children:
            if not isinstance(node, Scene):
                checks.instance(node, "a child", Scene)
            if node in ancestors:
                raise ValueError(f"{node} is under itself; take it out of its descendants' children")
            yield node, parent
            if node.children:
                ancestors.add(node)
                stack.append((node, iter(node.children)))
                break
        else:
            ancestors.remove(stack.pop()[0])
