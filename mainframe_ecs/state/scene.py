"""A tree of entities to be made, as a file describes it.

Its nodes have no ids yet, so they refer to each other by links: negative numbers that stand wherever an id would.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import MissingComponentError
from mainframe_ecs.components.schema.fields import Entity

Kind = TypeVar("Kind")
ROW_BITS = 28  # a link is the negative of a node's number above these bits, plus a row of that node
_next_number = count(1).__next__


@dataclass(slots=True, kw_only=True)
class Origin:
    """What only its importer knows about a node, for `info` to list it as its editor does."""

    cells: int | None = None  # of a layer, as its editor counts them
    inner: bool = False  # part of the layer above it
    reverses: bool = False  # its editor lists its children from the top down
    file: Path | None = None  # of an instance


@dataclass(eq=False, repr=False)
class Scene:
    """One entity's name and components, and the scenes under it. `world.instantiate` makes any number of it."""

    name: str = ""
    components: list[object] = field(default_factory=list)
    children: list["Scene"] = field(default_factory=list)
    _: KW_ONLY
    _count: int = 1  # above 1, it is a batch of siblings, whose fields may have a row for each
    _number: int = field(default_factory=_next_number)
    _ids: Array | None = None  # in a snapshot
    _state: Any = None  # on the root of a snapshot, its `WorldState`
    _origin: Origin = field(default_factory=Origin)

    def find(self, path: str) -> "Scene":
        """The first node with a name, or at the end of a path of names such as "Objects/Hero"."""
        *above, last = checks.instance(path, "path", str).split("/")
        lines: dict[Scene | None, list[str]] = {None: []}
        for node, parent in self._walk():
            lines[node] = [*lines[parent], node.name][-len(above) - 1 :]
            if node.name == path or lines[node] == [*above, last]:
                return node
        names = dict.fromkeys(node.name for node, _ in self._walk() if node.name)
        raise KeyError(f"no node is named {path!r}; {checks.nearest(path, names)}")

    def get(self, kind: type[Kind]) -> Kind:
        """This node's own component of a class."""
        if (found := self._find(kind)) is None:
            raise MissingComponentError(f"{self} has no {kind.__name__}; use scene.find(name) for the node that has")
        return found

    def _find(self, kind: type[Kind]) -> Kind | None:
        return next((each for each in self.components if isinstance(each, kind)), None)

    def _link(self, row: int = 0) -> Entity:
        return Entity(-(self._number << ROW_BITS | row))

    def _walk(self) -> Iterator[tuple["Scene", "Scene | None"]]:
        """Each node with its parent, in drawing order."""
        waiting: list[tuple[Scene, Scene | None, int]] = [(self, None, 0)]
        line: dict[Scene, None] = {}
        while waiting:
            node, parent, depth = waiting.pop()
            while len(line) > depth:
                line.popitem()
            if checks.instance(node, "a child", Scene) in line:
                raise ValueError(f"{node} is under itself; take it out of its descendants' children")
            line[node] = None
            yield node, parent
            waiting += [(child, node, depth + 1) for child in reversed(node.children)]

    def __repr__(self) -> str:
        return f"<Scene {self.name!r} with {len(self.children)} children>"
