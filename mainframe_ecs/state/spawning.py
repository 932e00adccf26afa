"""From a scene to entities, a node at a time."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.garbage import collection_paused
from mainframe_ecs.components.storage.bundle import Bundle, bundle_of
from mainframe_ecs.components.storage.esper_bridge import filed_under
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.state.renumbering import Renumbering
from mainframe_ecs.state.scene import Scene, details_of

_MANY = 500  # above this many entities, it pays to pause the garbage collector
_COLLECTING = nullcontext()


class Spawner(Renumbering):
    """`prepare` checks and copies everything, so that `spawn` cannot fail."""

    def __init__(self, store: Store, roots: list[Scene], *, keeps_ids: bool = True) -> None:
        super().__init__(roots, keeps_ids=keeps_ids)
        self._store = store

    def prepare(self, entities: Array, overrides: Sequence[object] = (), *, is_whole_world: bool = False) -> None:
        """`entities` are the ids that the store will hand out next. `overrides` are for the first node."""
        self.entities = entities.tolist()
        self.copy = Copier(self.renumbered, into=self._store, members=None if is_whole_world else self)
        self._layers: set[TileMapLayer] = set()
        self._bundles: list[Bundle] = []
        self._shares: list[tuple[int, Bundle]] = []  # the objects that a batch's entities get one by one
        for node, start in zip(self.nodes, self.starts, strict=True):
            if not isinstance(node.name, str):
                raise TypeError(f"a scene's name is {node.name!r}; give a str")
            count = details_of(node).count
            bundle = bundle_of(node.components, count)
            own = self._overriding(bundle, overrides, count) if overrides and not start else None
            bundle.remap(self.copied_field, self.renumbered_field)
            if bundle.objects:
                self._share_objects(bundle, start, count)
            if own is not None:
                bundle.merge(own)
            self._store.signature(bundle)
            self._bundles.append(bundle)

    def spawn(self, parent: int = 0, name: str | None = None) -> int:
        """Return the id of the first entity, which gets `name` if that is given."""
        store = self._store
        entities = self.entities
        store.hold()
        try:
            for node, bundle, place in zip(self.nodes, self._bundles, self.parents, strict=True):
                details = details_of(node)
                store.spawn(details.count, bundle, parent if place < 0 else entities[place], name or node.name or None)
                name = None
                if details.instances:
                    root = entities[self.start_of[details.number]]
                    store.service(Instances).add(root, self.renumbered_instances(details.instances))
            for entity, bundle in self._shares:
                store.add(entity, bundle)
        finally:
            store.release()
        return entities[0] if entities else 0

    def spawn_in_order(self, ranks: Array) -> None:
        """Spawn into an empty world, so that new tables and all rows come in order of `ranks`, which go by index."""
        store = self._store
        if self.nodes:
            firsts = np.minimum.reduceat(ranks[np.array(self.entities) & INDEX], self.starts)
            for number in firsts.argsort(kind="stable").tolist():
                store.table_for(store.signature(self._bundles[number]))
        self.spawn()
        for table in store.order:
            table.reorder(ranks.take(table.entities & INDEX, mode="clip").argsort(kind="stable"), store.ids)

    def _overriding(self, bundle: Bundle, overrides: Sequence[object], count: int) -> Bundle:
        """Check the overrides. Whatever in the scene holds an object that one of them replaces will hold that one."""
        own = bundle_of(overrides, count)
        self._store.require_free(own, count)
        replacing = {filed_under(type(each)): each for each in own.objects}
        for each in bundle.objects:
            if (kind := filed_under(type(each))) in replacing:
                self.copy.substitute(each, replacing[kind])
        return own

    def _share_objects(self, bundle: Bundle, start: int, count: int) -> None:
        copies = [self.copy(each) for each in bundle.objects]
        bundle.objects[:] = [self._share(each, 0, 1) for each in copies] if count == 1 else []
        for row in range(count) if count > 1 else ():
            own = bundle_of([self._share(each, row, count) for each in copies], 1)
            self._shares.append((self.entities[start + row], own))

    def _share(self, component: Any, row: int, count: int) -> object:
        """Return what one entity gets of a node's object."""
        if isinstance(component, TileMapLayer):
            component = component.copy() if component in self._layers else component
            self._layers.add(component)
        return component.row(row, count) if isinstance(component, Foreign) and count > 1 else component


def instantiate(store: Store, scene: Scene, overrides: Sequence[object], parent: int, name: str | None) -> int:
    checks.instance(scene, "scene", Scene)
    # A snapshot's plain ids are of entities that had been despawned, so they become 0.
    spawner = Spawner(store, [scene], keeps_ids=details_of(scene).snapshot is None)
    with collection_paused() if spawner.count > _MANY else _COLLECTING:
        spawner.prepare(store.ids.upcoming(spawner.count), overrides)
        del spawner.copy  # which refers back to it, and would keep its bundles until the cycle collector runs
        root = spawner.spawn(parent, name)
        del spawner
    return root
