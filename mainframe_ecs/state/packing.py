"""Packing a world's entities into a scene."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.record import fields_of, layout_of, record_of
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.state.scene import ROW_BITS, Instance, NodeDetails, Scene, details_of, node_with, walk

ROOT_NAME = "Root"
_LEAST_BATCH = 16  # the fewest unnamed, childless siblings of one table that are packed as one node


class Packer:
    """`nodes` are the packed entities at the top. Ids of entities left out become 0, unless it `keeps_ids`."""

    def __init__(
        self, store: Store, entity: int | None = None, *, keeps_ids: bool = False, keeps_links: bool = False
    ) -> None:
        require_settled(store)
        self._store = store
        self._keeps_ids = keeps_ids
        self._instances = store.service(Instances).by_root if keeps_links else {}
        indices = self._in_drawing_order(entity)
        starts = self._starts(indices)
        counts = np.diff(starts, append=len(indices))
        nodes = self._make_tree(indices, starts, counts)

        numbers = np.array([details_of(node).number for node in nodes], np.int64)
        self._references = np.zeros(store.ids.end, np.int64)
        self._references[indices] = -((numbers << ROW_BITS) - starts).repeat(counts) - np.arange(len(indices))
        entities = store.ids.live[indices[starts]].tolist()
        objects = [store.objects.entities.get(each, {}).values() for each in entities]
        members = {id(each) for own in objects for each in own}
        self.copy = Copier(self._reference_to, out_of=store, members=None if keeps_ids else members)

        self._add_records(nodes, indices, starts, counts)
        for node, entity, own in zip(nodes, entities, objects, strict=True):
            node.components += map(self.copy, own)
            if entity in self._instances:
                details_of(node).instances = tuple(map(self._packed_instance, self._instances[entity]))

    def _in_drawing_order(self, entity: int | None) -> Array:
        ids = self._store.ids
        tree = self._store.tree
        if entity is None:
            indices = (ids.live[: ids.end] > 0).nonzero()[0]
        else:
            indices = tree.with_descendants(np.array([ids.index(entity)]))
        return np.asarray(indices[tree.ranks()[indices].argsort()]) if len(indices) > 1 else indices

    def _starts(self, indices: Array) -> Array:
        """Return the places at which nodes start. A node is one entity, or a batch of siblings in one table."""
        store = self._store
        alone = np.zeros(store.ids.end, bool)
        alone[[*store.tree.names, *(entity & INDEX for entity in store.objects.entities)]] = True
        alone[store.tree.parent[indices]] = True
        alone = alone[indices]
        prefab_nodes = self._prefab_nodes()[indices]
        starts = np.ones(len(indices), bool)
        starts[1:] = alone[1:] | alone[:-1]
        for keys in (store.ids.table[indices], store.tree.parent[indices], prefab_nodes):
            starts[1:] |= keys[1:] != keys[:-1]
        run = np.cumsum(starts)
        starts |= (np.bincount(run)[run] < _LEAST_BATCH) & (prefab_nodes == 0)
        return starts.nonzero()[0]

    def _prefab_nodes(self) -> Array:
        """Return, by index, a number that only the entities from one node of one instance share, or 0."""
        ids = self._store.ids
        numbers = np.zeros(ids.end, np.int64)
        taken = 0
        for instance in (each for own in self._instances.values() for each in own):
            counts = [details_of(node).count for node, _ in walk(instance.prefab.scene)]
            alive = ids.are_alive(instance.members)
            numbers[instance.members[alive] & INDEX] = taken + 1 + np.arange(len(counts)).repeat(counts)[alive]
            taken += len(counts)
        return numbers

    def _make_tree(self, indices: Array, starts: Array, counts: Array) -> list[Scene]:
        """Return every node, still without components, and put those at the top in `nodes`."""
        tree = self._store.tree
        entities = self._store.ids.live[indices]
        firsts = indices[starts]
        self.nodes: list[Scene] = []
        node_at: dict[int, Scene] = {}
        for index, parent, start, count in zip(
            firsts.tolist(), tree.parent[firsts].tolist(), starts.tolist(), counts.tolist(), strict=True
        ):
            details = NodeDetails(count=count, ids=entities[start : start + count] if self._keeps_ids else None)
            node = node_at[index] = node_with(details, tree.names.get(index, ""))
            (node_at[parent].children if parent in node_at else self.nodes).append(node)
        return list(node_at.values())

    def _add_records(self, nodes: list[Scene], indices: Array, starts: Array, counts: Array) -> None:
        store = self._store
        tables = store.ids.table[indices[starts]]
        rows = store.ids.row[indices]
        for number in np.unique(tables[counts == 1]).tolist():
            places = ((tables == number) & (counts == 1)).nonzero()[0]
            own = [nodes[place].components for place in places.tolist()]
            for column in store.tables[number].columns.values():
                values = list(self._values(column, rows[starts[places]]).values())
                for components, record in zip(own, layout_of(column.kind).records(values, len(own)), strict=True):
                    components.append(record)
        for place in (counts > 1).nonzero()[0].tolist():
            batch = rows[starts[place] : starts[place] + counts[place]]
            for column in store.tables[tables[place]].columns.values():
                nodes[place].components.append(record_of(column.kind, self._values(column, batch)))

    def _values(self, column: Column, rows: Array) -> dict[str, Array]:
        store = self._store
        kind: type[Component] = column.kind
        values = {}
        for name, spec in fields_of(kind).items():
            own = column.read(name).take(rows, axis=0)
            if spec.holds is not None:
                handles, which = np.unique(own, return_inverse=True)
                ids = schema_of(kind).id_places.get(name, False)
                copies = [self.copy(each, ids) for each in store.handles.decode(handles)]
                own = np.fromiter(copies, object, len(handles))[which]
            elif spec.is_entity:
                own = self._references_to(own)
            elif spec.is_derived or (name in kind._afresh and not self._keeps_ids):
                own[...] = spec.default
            elif not ((own >= spec.low) & (own <= spec.high)).all():
                store.require_valid(column, name)
            values[name] = own
        kind._packing(values)
        return values

    def _packed_instance(self, instance: Instance) -> Instance:
        return Instance(instance.prefab, self._references_to(instance.members))

    def _reference_to(self, entity: Any) -> int:
        return int(self._references_to(np.array([entity])).item()) if abs(entity) < 2**63 else 0

    def _references_to(self, entities: Array) -> Array:
        references = self._references.take(entities & INDEX, mode="clip")
        return np.where(self._store.ids.are_alive(entities), references, np.maximum(entities, 0) * self._keeps_ids)


def require_settled(store: Store) -> None:
    if store.is_held:
        raise RuntimeError("a world cannot be packed inside a query loop, on_add or on_remove; finish that first")


def pack(store: Store, entity: int | None, *, keeps_links: bool = False) -> Scene:
    packer = Packer(store, entity, keeps_links=keeps_links)
    del packer.copy  # which refers back to it, and would keep the nodes until the cycle collector runs
    nodes = packer.nodes
    return nodes[0] if len(nodes) == 1 and details_of(nodes[0]).count == 1 else Scene(ROOT_NAME, children=nodes)
