"""Objects as shapes on a layer's grid, and the cells that buildings take up."""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.placement.placement import Building
from mainframe_ecs.components.placement.rules import Thresholds
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.systems.physics.collider_arrays import ColliderArrays, current_colliders
from mainframe_ecs.systems.physics.colliders import BodyKind
from mainframe_ecs.systems.placement.footprints import Footprint, contributions_of, find_footprint


class ColliderShape(NamedTuple):
    """One shape of one collider, in a layer's own space."""

    shape: Shape
    transform: Affine
    entity: int
    layers: int


class ObjectShapes(NamedTuple):
    """All that an object's footprint depends on, so that equal ones have equal footprints."""

    grid: TileGrid
    sources: tuple[ColliderShape, ...]
    thresholds: Thresholds
    exact: bool

    def footprint(self, thresholds: Thresholds | None = None) -> Footprint:
        shapes = [(each.shape, each.transform) for each in self.sources]
        return find_footprint(self.grid, shapes, thresholds or self.thresholds, exact=self.exact, owner=0, positioner=0)

    def layers(self, found: Footprint) -> Array:
        """Return, for each cell, the collision layers of the shapes that count there."""
        bits = np.array([each.layers for each in self.sources], np.int64)
        return np.asarray(np.bitwise_or.reduce(contributions_of(found) * bits, axis=1))


class ColliderOwners:
    """Finds, for each collider, the nearest entity on or above it that has a component, or 0."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[type, tuple[object, Array]] = {}

    def of(self, kind: type[Component]) -> Array:
        store = self._store
        colliders = current_colliders(store)
        version = colliders.version, store.versions(kind).layout
        if kind not in self._known or self._known[kind][0] != version:
            found = np.zeros(len(colliders.entities), np.int64)
            asking = np.arange(len(found))
            at = colliders.indices
            while len(asking):
                has = store.has(store.ids.live[at], kind)
                found[asking[has]] = store.ids.live[at[has]]
                asking = asking[~has]
                at = store.tree.parent[at[~has]].astype(np.int64)
                asking = asking[at != 0]
                at = at[at != 0]
            self._known[kind] = version, found
        return self._known[kind][1]


def to_layer(colliders: ColliderArrays, entity: int) -> Affine:
    """Return the transform from the world to a layer's own space."""
    if not (transform := colliders.transforms.of(entity & INDEX)).determinant:
        raise ValueError(f"the layer of entity {entity} has a scale of zero; give it a size")
    return transform.inverse()


def outline_of(
    store: Store, colliders: ColliderArrays, rows: list[int], entity: int, kind: type[Component], layer: int
) -> ObjectShapes:
    """Return an object's shapes on a layer. `rows` are its colliders, and `kind` is its component with the settings."""
    inverse = to_layer(colliders, layer)
    sources = []
    for row in rows:
        shapes = colliders.shapes[colliders.shape_number[row]]
        owner = colliders.entities.item(row)
        transform = inverse @ colliders.transforms.of(owner & INDEX)
        sources += [
            ColliderShape(shape, transform, owner, colliders.layer.item(row))
            for shape in (shapes if isinstance(shapes, tuple) else [shapes])
        ]
    settings = store.get(entity, kind)
    return ObjectShapes(
        cells_of(store.get(layer, TileMapLayer)).grid, tuple(sources), settings.thresholds, settings.exact
    )


class OccupiedCells(NamedTuple):
    """A row for each cell of each building, in ascending order of the cells' keys."""

    keys: Array
    entities: Array
    layers: Array

    def owners(self, x: Array, y: Array) -> Array:
        keys = key_of(x, y)
        at = self.keys.searchsorted(keys)
        return np.asarray(np.append(self.entities, 0)[at] * (np.append(self.keys, 0)[at] == keys))

    def holds(self, keys: Array, layers: int, unless: int = 0) -> Array:
        own = self.keys[(self.layers & layers != 0) & (self.entities != unless)]
        return np.asarray(own.searchsorted(keys, "right") > own.searchsorted(keys))


_NOTHING = OccupiedCells(*np.zeros((3, 0), np.int64))


class Occupancy:
    """The cells that buildings take up. A footprint is found again only for a building that has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._versions = store.versions(Building)
        self._layers: dict[int, tuple[object, OccupiedCells, dict[int, tuple[ObjectShapes, Array]]]] = {}
        self._seen: object = None

    def on(self, layer: int) -> OccupiedCells:
        store = self._store
        if not self._versions.latest:
            return _NOTHING
        colliders = current_colliders(store)
        if self._seen != (seen := (colliders.version, self._versions.latest)):
            self._seen = seen
            self._owners = store.service(ColliderOwners).of(Building)
            self._rows = ((self._owners != 0) & colliders.is_enabled & (colliders.kind != BodyKind.AREA)).nonzero()[0]
            self._layers = {each: known for each, known in self._layers.items() if store.ids.is_alive(each)}
        places = np.array(np.broadcast_arrays(*colliders.placement(self._rows))).tobytes()
        key = seen, places, to_layer(colliders, layer), cells_of(store.get(layer, TileMapLayer)).grid
        old_key, taken, known = self._layers.get(layer, (None, _NOTHING, {}))
        if key != old_key:
            found = self._footprints(colliders, layer, known)
            if found.keys() != known.keys() or any(found[each] is not known[each] for each in found):
                rows = np.concatenate([np.zeros((3, 0), np.int64), *(cells for _, cells in found.values())], axis=1)
                taken = OccupiedCells(*rows[:, rows[0].argsort(kind="stable")])
            self._layers[layer] = key, taken, found
        return taken

    def _footprints(
        self, colliders: ColliderArrays, layer: int, known: dict[int, tuple[ObjectShapes, Array]]
    ) -> dict[int, tuple[ObjectShapes, Array]]:
        groups: dict[int, list[int]] = {}
        for row, owner in zip(self._rows.tolist(), self._owners[self._rows].tolist(), strict=True):
            groups.setdefault(owner, []).append(row)
        found = {}
        for owner, rows in sorted(groups.items()):
            outline = outline_of(self._store, colliders, rows, owner, Building, layer)
            if owner in known and known[owner][0] == outline:
                found[owner] = known[owner]
            else:
                cells = outline.footprint()
                found[owner] = (
                    outline,
                    np.array(np.broadcast_arrays(key_of(*cells.cells.T), owner, outline.layers(cells))),
                )
        return found
