"""Giving a scene's entities other ids: those of a world, or the references of a copy of the scene."""

from typing import Any

import numpy as np

from mainframe_ecs.components.storage.bundle import remapped
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.state.copying import Copier, is_never_copied
from mainframe_ecs.state.scene import ROW_BITS, Instance, NodeDetails, Scene, details_of, node_with, walk


class Renumbering:
    """Places number a scene's entities in drawing order. Its user sets `entities`, by place, and `copy`."""

    entities: list[int]
    copy: Copier

    def __init__(self, roots: list[Scene], *, keeps_ids: bool = True) -> None:
        self._keeps_ids = keeps_ids  # of entities that are not in the scene
        self.nodes: list[Scene] = []
        self.count = 0
        self.starts: list[int] = []  # the place of each node's first entity
        self.parents: list[int] = []  # the place of each node's parent, or -1
        self.start_of: dict[int, int] = {}  # by the node's number
        self._components: set[int] | None = None
        start_of_node: dict[Scene | None, int] = {None: -1}
        for root in roots:
            for node, parent in walk(root):
                details = details_of(node)
                self.nodes.append(node)
                self.starts.append(self.count)
                self.parents.append(start_of_node[parent])
                start_of_node[node] = self.count
                self.start_of[details.number] = self.count
                self.count += details.count

    def __contains__(self, identity: object) -> bool:
        """Whether an object is one of the scene's components."""
        if self._components is None:
            self._components = {id(each) for node in self.nodes for each in node.components}
        return identity in self._components

    def renumbered(self, entity: int) -> int:
        if entity >= 0:
            return entity * self._keeps_ids
        number, row = divmod(-entity, 1 << ROW_BITS)
        return self.entities[self.start_of[number] + row] if number in self.start_of else self.outsider(entity)

    def outsider(self, reference: int) -> int:
        """Return what becomes of a reference to a node of another scene."""
        return 0

    def renumbered_field(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return self.renumbered(value)
        ids = value.copy()
        references = ids < 0 if self._keeps_ids else ids != 0
        ids[references] = [self.renumbered(each) for each in ids[references].tolist()]
        return ids

    def copied_field(self, value: Any) -> Any:
        """Copy a field's object, or an array with one for each row."""
        if is_never_copied(type(value)):
            return value
        if not isinstance(value, np.ndarray):
            return self.copy(value)
        copies = {key: self.copy(each) for key, each in {id(each): each for each in value}.items()}
        return np.fromiter(map(copies.__getitem__, map(id, value)), object, len(value))

    def renumbered_instances(self, instances: tuple[Instance, ...]) -> tuple[Instance, ...]:
        return tuple(
            [
                Instance(each.prefab, np.array(list(map(self.renumbered, each.members.tolist())), np.int64))
                for each in instances
            ]
        )


class SceneCopy(Renumbering):
    """`root` is a scene like another, with nodes and objects of its own. It may be a node that exists already."""

    def __init__(self, scene: Scene, root: Scene | None = None) -> None:
        super().__init__([scene])
        self.twins = [node_with(NodeDetails(count=details_of(node).count), node.name) for node in self.nodes]
        self.root = self.twins[0] = root or self.twins[0]
        self.entities = []
        for details in map(details_of, self.twins):
            first = -(details.number << ROW_BITS)
            self.entities += range(first, first - details.count, -1)
        self.copy = Copier(self.renumbered, members=self)
        copied = self.copied_field
        renumbered = self.renumbered_field
        twin_at = dict(zip(self.starts, self.twins, strict=True))
        for node, twin, parent in zip(self.nodes, self.twins, self.parents, strict=True):
            twin.components = [
                remapped(each, copied, renumbered) if isinstance(each, Component) else self.copy(each)
                for each in node.components
            ]
            if parent >= 0:
                twin_at[parent].children.append(twin)
            if (details := details_of(node)).instances:
                details_of(twin).instances = self.renumbered_instances(details.instances)
                details_of(twin).unlinked = details.unlinked

    def outsider(self, reference: int) -> int:
        return reference
