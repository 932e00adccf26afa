"""From a world's entities to a scene."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.state.id_places import id_places
from mainframe_ecs.state.scene import NodeDetails, Scene, details_of, node_with, reference_to

ROOT_NAME = "Root"
_LEAST_BATCH = 16  # plain siblings in a row


class Packer:
    """`nodes` are the packed entities at the top. Ids of entities left out become 0, unless `keeps_ids`."""

    def __init__(self, store: Store, entity: int | None = None, *, keeps_ids: bool = False) -> None:
        if store.is_held:
            raise RuntimeError("a world cannot be packed inside a query loop, on_add or on_remove; finish that first")
        self._store = store
        self._keeps_ids = keeps_ids
        self._links = np.zeros(store.ids.end, np.int64)
        self._columns: dict[Column, dict[str, Array]] = {}
        self.copy = Copier(lambda entity: self._linked(np.array([entity])).item() if abs(entity) < 2**63 else 0)
        self.nodes: list[Scene] = []
        runs = self._runs(self._in_drawing_order(entity))
        node_at = dict[int, Scene]()
        for run in runs:
            index = run.item(0)
            node = node_at[index] = node_with(NodeDetails(count=len(run)), store.tree.names.get(index, ""))
            details_of(node).ids = store.ids.live[run] if keeps_ids else None
            self._links[run] = reference_to(node) - np.arange(len(run))
            parent = node_at.get(store.tree.parent.item(index))
            (self.nodes if parent is None else parent.children).append(node)
        for run in runs:
            node_at[run.item(0)].components = self._components(run)

    def _in_drawing_order(self, entity: int | None) -> Array:
        ids = self._store.ids
        tree = self._store.tree
        if entity is None:
            indices = (ids.live[: ids.end] > 0).nonzero()[0]
        else:
            indices = tree.with_descendants(np.array([ids.index(entity)]))
        return np.asarray(indices[tree.ranks()[indices].argsort()]) if len(indices) else indices

    def _runs(self, indices: Array) -> list[Array]:
        """The indices of each node: one entity, or a batch of them."""
        store = self._store
        if not len(indices):
            return []
        alone = np.zeros(store.ids.end, bool)
        alone[[*store.tree.names, *(entity & INDEX for entity in store.objects.entities)]] = True
        alone[store.tree.parent[indices]] = True
        alone = alone[indices]
        tables = store.ids.table[indices]
        parents = store.tree.parent[indices]
        starts = np.append(True, alone[1:] | alone[:-1] | (tables[1:] != tables[:-1]) | (parents[1:] != parents[:-1]))
        run = np.cumsum(starts)
        starts |= np.bincount(run)[run] < _LEAST_BATCH
        return np.split(indices, starts.nonzero()[0][1:])

    def _components(self, run: Array) -> list[object]:
        store = self._store
        index = run.item(0)
        rows = store.ids.row[run] if len(run) > 1 else store.ids.row.item(index)
        columns = store.tables[store.ids.table.item(index)].columns.values()
        objects = store.objects.entities.get(store.ids.live.item(index), {}).values()
        return [*(_rows_of(column.kind, self._values(column), rows) for column in columns), *map(self.copy, objects)]

    def _values(self, column: Column) -> dict[str, Array]:
        if column not in self._columns:
            store = self._store
            kind = column.kind
            values = {}
            selection = Selection.of_rows(store, column, slice(0, column.table.count))
            for name, spec in kind._fields.items():
                if spec.holds is not None:
                    handles, which = np.unique(column.read(name), return_inverse=True)
                    ids = id_places(kind, name)
                    copies = [self.copy(each, ids) for each in store.handles.decode(handles)]
                    values[name] = np.fromiter(copies, object, len(handles))[which]
                elif spec.is_entity:
                    values[name] = self._linked(column.read(name))
                else:
                    store.require_valid(column, name)
                    values[name] = selection.get(name)
            kind._packing(values)
            self._columns[column] = values
        return self._columns[column]

    def _linked(self, entities: Array) -> Array:
        links = self._links.take(entities & INDEX, mode="clip")
        return np.where(self._store.ids.are_alive(entities), links, np.maximum(entities, 0) * self._keeps_ids)


def pack(store: Store, entity: int | None) -> Scene:
    nodes = Packer(store, entity).nodes
    return nodes[0] if len(nodes) == 1 and details_of(nodes[0]).count == 1 else Scene(ROOT_NAME, children=nodes)


def _rows_of(kind: type[Component], columns: dict[str, Array], rows: Array | int) -> Component:
    values: dict[str, Any] = {}
    for name, spec in kind._fields.items():
        single = isinstance(rows, int) and not spec.shape
        values[name] = spec.decoded(columns[name].item(rows)) if single else columns[name][rows]
    return kind._holding(values)
