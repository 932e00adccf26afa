"""A whole world as a scene: besides its entities, their ids and their order, and the state that is outside the tables.

A new snapshot is an image of the store's memory. It gets its nodes when they are first asked for, to be saved or looked
at. From then on the nodes are what it holds, since a game may edit them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.image import Image, put_image, take_image
from mainframe_ecs.components.storage.state_part import StatePart, no_rows
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.copying import Copier, is_never_copied
from mainframe_ecs.state.packing import ROOT_NAME, Packer, require_settled
from mainframe_ecs.state.scene import NodeDetails, Scene, details_of, node_with
from mainframe_ecs.state.spawning import Spawner


@dataclass
class Arrangement:
    """The orders that a game can observe in a store, and that a tree of nodes does not record."""

    order: Array = field(default_factory=no_rows)  # the ids, by table and row
    free: Array = field(default_factory=no_rows)  # the ids that come next
    tables: list[str] = field(default_factory=list)  # by their components' names, in the order of queries
    named: Array = field(default_factory=no_rows)  # the ids in the order in which `find` meets them, if that matters

    @classmethod
    def of(cls, store: Store) -> "Arrangement":
        ids = store.ids
        names = store.tree.names
        order = np.concatenate([no_rows(), *(table.entities for table in store.order)])
        is_ambiguous = len(set(names.values())) < len(names) or any("/" in name for name in names.values())
        named = ids.live.take(list(names)) if is_ambiguous else no_rows()
        return cls(order, ids.upcoming(ids.end - 1 - len(ids)), list(store.ranks), named)


class Snapshot:
    """What a snapshot's root holds. It has either an `image` or an `arrangement`."""

    def __init__(self, parts: list[StatePart], image: Image | None = None, arrangement: Arrangement | None = None):
        self.parts = parts
        self.image = image
        self.arrangement = arrangement or Arrangement()
        self._nodes: list[Scene] = []

    def nodes(self) -> list[Scene]:
        """Return the nodes at the top, and make them if the entities are still an image."""
        if self.image is not None:
            put_image(store := Store(), self.image)
            packer = Packer(store, keeps_ids=True)
            self.parts = [part.copied(packer.copy) for part in self.parts]
            self.arrangement = Arrangement.of(store)
            self._nodes = packer.nodes
            self.image = None
        return self._nodes


def take_snapshot(store: Store, parts: Iterable[StatePart], left_out: Any) -> Scene:
    """Return a snapshot without the entities in `left_out` and their descendants."""
    require_settled(store)
    copy = Copier(out_of=store)
    image = _copied(take_image(store), copy)
    if deleted := store.objects.entities.deleted:  # by esper, and the store has yet to hear of it
        left_out = np.array([*left_out, *filter(store.ids.is_alive, deleted)], np.int64)
    if len(left_out):
        put_image(rest := Store(), image)
        rest.despawn(left_out)
        image = take_image(rest)
    root = node_with(NodeDetails(snapshot=Snapshot([part.copied(copy) for part in parts], image)), ROOT_NAME)
    del root.children  # until they are asked for
    return root


def restore_snapshot(store: Store, scene: Scene) -> None:
    snapshot: Snapshot | None = details_of(checks.instance(scene, "snapshot", Scene)).snapshot
    if snapshot is None:
        raise ValueError(f"{scene} is no snapshot; spawn it with world.instantiate, or save world.snapshot() instead")
    if store.is_held:
        raise RuntimeError("world.restore was called inside a query loop, on_add or on_remove; finish that first")
    if "children" in vars(scene):
        snapshot.nodes()
    for part in snapshot.parts:
        part.require_usable()
    if snapshot.image is not None:
        copy = Copier(into=store)
        image = _copied(snapshot.image, copy)
        parts = [part.copied(copy) for part in snapshot.parts]
        put_image(store, image)
    else:
        parts = _restore_nodes(store, scene.children, snapshot)
    for part in parts:
        part.restore(store)


def _copied(image: Image, copy: Copier) -> Image:
    objects = [(entity, list(map(copy, own))) for entity, own in image.objects]
    held = {handle: each if is_never_copied(type(each)) else copy(each) for handle, each in image.held.items()}
    return Image(*image[:-2], held, objects)


def _restore_nodes(store: Store, nodes: list[Scene], snapshot: Snapshot) -> list[StatePart]:
    """Return the snapshot's parts, with the ids and the objects that the world now has."""
    arrangement = snapshot.arrangement
    spawner = Spawner(store, nodes)
    entities, free = _ids_for(spawner.nodes, arrangement.free)
    ranks = np.zeros(len(entities) + len(free) + 1, np.int64)
    ranks.put(arrangement.order & INDEX, np.arange(len(arrangement.order)), mode="clip")
    spawner.prepare(entities, is_whole_world=True)
    parts = [part.copied(spawner.copy) for part in snapshot.parts]

    # Going back in time neither adds nor removes anything, so no handler hears of it.
    with store.lifecycle.muted():
        store.clear(np.concatenate([entities, free]))
        store.arrange(arrangement.tables)
        spawner.spawn_in_order(ranks)
    names = store.tree.names
    for index in (arrangement.named & INDEX).tolist():
        if index in names:
            names[index] = names.pop(index)
    return parts


def _ids_for(nodes: list[Scene], free: Array) -> tuple[Array, Array]:
    """Return the nodes' ids, and the free ones. A node that was added gets new ids, and one taken out frees its own."""
    details = map(details_of, nodes)
    entities = np.concatenate([no_rows(), *(np.zeros(n.count, np.int64) if n.ids is None else n.ids for n in details)])
    indices = np.concatenate([entities[entities != 0], free]) & INDEX
    uses = np.bincount(np.append(indices, 0))
    if uses.max() > 1:
        raise ValueError(f"the snapshot has the id {uses.argmax()} twice; remove the id from any node that was copied")
    entities[entities == 0] = len(uses) + np.arange(np.count_nonzero(entities == 0))
    return entities, np.concatenate([free, (uses == 0).nonzero()[0] + INDEX + 1])
