"""The part of a world that tells of parents, children and names."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import EntityIds
from mainframe_ecs.components.storage.ids import INDEX, is_one
from mainframe_ecs.components.storage.renames import Renames
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.world.arguments import a_name
from mainframe_ecs.world.entities import Entities


class Hierarchy(Entities):
    def parent(self, entities: EntityIds) -> EntityIds:
        """Return one entity's parent or None, or for many an array, with 0 for a root."""
        ids = self._store.ids
        parents = self._store.tree.parent
        if is_one(entities):
            parent = parents.item(ids.index(entities))
            return ids.live.item(parent) if parent else None
        return np.maximum(ids.live[parents[ids.checked(entities) & INDEX]], 0)

    def children(self, entity: int) -> Array:
        """Return an entity's children, in draw order."""
        return self._store.tree.children(self._store.ids.index(entity))

    def name(self, entity: int) -> str | None:
        return self._store.tree.names.get(self._store.ids.index(entity))

    def set_name(self, entity: int, name: str | None) -> None:
        names = self._store.tree.names
        index = self._store.ids.index(entity)
        if name is not None:
            a_name(name)
        names.pop(index, None)
        if name is not None:
            names[index] = name
        self._store.service(Renames).version = stamp()

    def find(self, path: str, *, under: int | None = None) -> int:
        """The first entity with a name, or at the end of a path of names such as "Objects/Hero"."""
        tree = self._store.tree
        path = str(checks.instance(path, "path", str))
        index = tree.find(path, 0 if under is None else self._store.ids.index(under))
        if index is None:
            raise KeyError(f"no entity is named {path!r}; {checks.nearest(path, dict.fromkeys(tree.names.values()))}")
        return int(self._store.ids.live[index])
