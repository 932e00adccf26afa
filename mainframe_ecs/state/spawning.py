"""From a scene to entities, a node at a time."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.bundle import Bundle, bundle_of
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.state.copying import Copier, Foreign
from mainframe_ecs.state.scene import ROW_BITS, Scene, details_of, walk


class Spawner:
    """`prepare` checks and copies everything, so that `spawn` cannot fail. Places number entities in tree order."""

    def __init__(self, store: Store, roots: list[Scene], *, keeps_ids: bool = True) -> None:
        self._store = store
        self._keeps_ids = keeps_ids  # of entities that are not in the scene
        self.nodes: list[Scene] = []
        self.count = 0
        self._starts: list[int] = []  # the place of each node's first entity
        self._parents: list[int] = []  # the place of each node's parent, or -1
        self._start_of: dict[int, int] = {}  # by the node's number
        for root in roots:
            for node, parent in walk(root):
                self.nodes.append(node)
                self._starts.append(self.count)
                self._parents.append(-1 if parent is None else self._start_of[details_of(parent).number])
                self._start_of[details_of(node).number] = self.count
                self.count += details_of(node).count

    def prepare(self, entities: Array) -> None:
        """`entities` are the ids that the store will hand out next."""
        self._entities: list[int] = entities.tolist()
        self.copy = Copier(self._renumbered)
        self._layers: set[TileMapLayer] = set()
        self._bundles: list[Bundle] = []
        self._shares: list[tuple[int, Bundle]] = []  # the objects that a batch's entities get one by one
        for node, start in zip(self.nodes, self._starts, strict=True):
            if not isinstance(node.name, str):
                raise TypeError(f"a scene's name is {node.name!r}; give a str")
            bundle = bundle_of(node.components, details_of(node).count)
            self._store.signature(bundle)
            bundle.remap(self._copied, self._renumbered_field)
            if bundle.objects:
                self._share_objects(bundle, start, details_of(node).count)
            self._bundles.append(bundle)

    def spawn(self, parent: int = 0) -> int:
        """Return the id of the first entity."""
        store = self._store
        store.hold()
        try:
            for node, bundle, place in zip(self.nodes, self._bundles, self._parents, strict=True):
                store.spawn(
                    details_of(node).count, bundle, parent if place < 0 else self._entities[place], node.name or None
                )
            for entity, bundle in self._shares:
                store.add(entity, bundle)
        finally:
            store.release()
        return self._entities[0] if self._entities else 0

    def spawn_in_order(self, ranks: Array) -> None:
        """Spawn into an empty world, so that tables and their rows come in order of `ranks`, which go by index."""
        store = self._store
        if self.nodes:
            firsts = np.minimum.reduceat(ranks[np.array(self._entities) & INDEX], self._starts)
            for number in firsts.argsort(kind="stable").tolist():
                store.table_for(store.signature(self._bundles[number]))
        self.spawn()
        for table in store.tables:
            table.reorder(ranks.take(table.entities & INDEX, mode="clip").argsort(kind="stable"), store.ids)

    def _share_objects(self, bundle: Bundle, start: int, count: int) -> None:
        copies = [self.copy(each) for each in bundle.objects]
        bundle.objects[:] = [self._share(each, 0, 1) for each in copies] if count == 1 else []
        for row in range(count) if count > 1 else ():
            own = bundle_of([self._share(each, row, count) for each in copies], 1)
            self._shares.append((self._entities[start + row], own))

    def _share(self, component: object, row: int, count: int) -> object:
        """Return what one entity gets of a node's object."""
        if isinstance(component, TileMapLayer):
            component = component.copy() if component in self._layers else component
            self._layers.add(component)
        return component.row(row, count) if isinstance(component, Foreign) and count > 1 else component

    def _copied(self, value: Any) -> Any:
        """Copy a field's object, or an array with one for each row."""
        if not isinstance(value, np.ndarray):
            return self.copy(value)
        copies = {key: self.copy(each) for key, each in {id(each): each for each in value}.items()}
        return np.fromiter(map(copies.__getitem__, map(id, value)), object, len(value))

    def _renumbered_field(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return self._renumbered(value)
        ids = value.copy()
        links = ids < 0 if self._keeps_ids else ids != 0
        ids[links] = [self._renumbered(link) for link in ids[links].tolist()]
        return ids

    def _renumbered(self, entity: int) -> int:
        if entity >= 0:
            return entity * self._keeps_ids
        number, row = divmod(-entity, 1 << ROW_BITS)
        return self._entities[self._start_of[number] + row] if number in self._start_of else 0


def instantiate(store: Store, scene: Scene, parent: int) -> int:
    checks.instance(scene, "scene", Scene)
    spawner = Spawner(store, [scene], keeps_ids=scene._state is None)  # a snapshot's are of entities that had gone
    spawner.prepare(store.ids.upcoming(spawner.count))
    return spawner.spawn(parent)
