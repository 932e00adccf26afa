"""From a scene to entities, a table at a time."""

from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.storage.bundle import Bundle, Kinds, check_compatible, sort_components
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.state.copying import Copier, Foreign
from mainframe_ecs.state.scene import ROW_BITS, Scene


class Spawner:
    """`prepare` checks and copies everything, so that `spawn` cannot fail. Places number entities in tree order."""

    def __init__(self, roots: list[Scene], *, keeps_ids: bool = True) -> None:
        self._keeps_ids = keeps_ids  # of entities that are not in the scene
        self.nodes: list[Scene] = []
        self._starts, parents, self.count = list[int](), list[int](), 0
        place_of: dict[Scene | None, int] = {None: -1}
        for node, parent in (pair for root in roots for pair in root._walk()):
            self.nodes.append(node)
            self._starts.append(self.count)
            parents.append(place_of[parent])
            place_of[node], self.count = self.count, self.count + node._count
        self._parents = np.repeat(np.array(parents, np.intp), [node._count for node in self.nodes])
        self._start_of = dict(zip((node._number for node in self.nodes), self._starts, strict=True))

    def prepare(self, entities: Array, ranks: Array | None = None) -> None:
        """`entities` are the ids that the store will hand out next. Tables and rows come in order of `ranks`."""
        self._entities, self.copy = entities, Copier(self._renumbered)
        self._objects: list[tuple[int, object]] = []
        self._layers: set[TileMapLayer] = set()
        tables: dict[Kinds, list[tuple[int, int, dict[type[Component], Component]]]] = {}
        for node, start in zip(self.nodes, self._starts, strict=True):
            if not isinstance(node.name, str):
                raise TypeError(f"a scene's name is {node.name!r}; give a str")
            arrays, objects, kinds = sort_components(node.components)
            tables.setdefault(kinds, []).append((start, node._count, arrays))
            for each in map(self.copy, objects.values()):
                for row in range(node._count):
                    self._objects.append((entities.item(start + row), self._share(each, row, node._count)))
        self._bundles: list[tuple[Array, Bundle]] = []
        for kinds, members in tables.items():
            check_compatible(kinds)
            places = np.concatenate([np.arange(start, start + count) for start, count, _ in members])
            order = np.arange(len(places)) if ranks is None else ranks[places].argsort(kind="stable")
            counts = [count for _, count, _ in members]
            stacked = [self._stacked(kind, [own.get(kind) for *_, own in members], counts, order) for kind in kinds]
            self._bundles.append((places[order], Bundle(stacked, len(places))))
        if ranks is not None:
            self._bundles.sort(key=lambda pair: ranks[pair[0][0]])

    def spawn(self, store: Store, parent: int = 0) -> Array:
        with store.held():
            entities = store.spawn(self.count, Bundle((), self.count))
            parents = np.where(self._parents < 0, parent, entities[self._parents])
            if parents.any():
                store.tree.link(entities[parents != 0] & INDEX, parents[parents != 0] & INDEX)
            for node, start in zip(self.nodes, self._starts, strict=True):
                if node.name:
                    store.tree.names[entities.item(start) & INDEX] = node.name
            for places, bundle in self._bundles:
                store.add(entities[places], bundle)
            store.add_objects(self._objects)
        return entities

    def _share(self, component: object, row: int, count: int) -> object:
        """What one entity gets of a node's object."""
        if isinstance(component, TileMapLayer):
            component = component.copy() if component in self._layers else component
            self._layers.add(component)
        return component.row(row, count) if isinstance(component, Foreign) and count > 1 else component

    def _stacked(self, kind: type[Component], given: list[Any], counts: list[int], order: Array) -> Component:
        default: Any = None if all(each is not None for each in given) else kind()
        rows, values = [(default if each is None else each)._row_values() for each in given], {}
        for name, spec in kind._fields.items():
            column = _column(spec, [row[name] for row in rows], counts).take(order, axis=0)
            if spec.holds is not None:
                copies = {key: self.copy(each) for key, each in {id(each): each for each in column}.items()}
                column = np.fromiter(map(copies.__getitem__, map(id, column)), object, len(column))
            elif spec.is_entity and (links := column < 0 if self._keeps_ids else column != 0).any():
                column[links] = [self._renumbered(link) for link in column[links].tolist()]
            values[name] = column
        return kind._holding(values)

    def _renumbered(self, entity: int) -> int:
        if entity >= 0:
            return entity * self._keeps_ids
        number, row = divmod(-entity, 1 << ROW_BITS)
        return int(self._entities[self._start_of[number] + row]) if number in self._start_of else 0


def _column(spec: Field, values: list[Any], counts: list[int]) -> Array:
    """Each value is one for all of its count, or has a row for each."""
    dtype = spec.dtype if spec.holds is None else np.dtype(object)
    if all(spec.rows_in(value) is None for value in values):
        singles = np.array(values, dtype) if spec.holds is None else np.fromiter(values, dtype, len(values))
        return singles.repeat(counts, axis=0)
    parts = []
    for value, count in zip(values, counts, strict=True):
        spec.require_rows(value, count)
        parts.append(_column(spec, [value], [count]) if spec.rows_in(value) is None else value)
    return np.concatenate(parts).astype(dtype, copy=False)


def instantiate(store: Store, scene: Scene, parent: int) -> int:
    checks.instance(scene, "scene", Scene)
    spawner = Spawner([scene], keeps_ids=scene._state is None)  # a snapshot's are of entities that had gone
    spawner.prepare(store.ids.upcoming(spawner.count))
    return int(spawner.spawn(store, parent)[0])
