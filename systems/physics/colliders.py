"""Every collider in the world as flat arrays, for queries, characters, areas and Box2D to share."""

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, spread
from mainframe_ecs.components.physics.bodies import Area, CharacterBody, KinematicBody, RigidBody
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.physics.shapes import pieces_of
from mainframe_ecs.components.placement.placement import Placement
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics.convex import Convex
from mainframe_ecs.systems.transforms import current_transforms

STATIC, KINEMATIC, DYNAMIC, CHARACTER, AREA = range(5)
_KINDS = {KinematicBody: KINEMATIC, RigidBody: DYNAMIC, CharacterBody: CHARACTER, Area: AREA}


class Colliders:
    """Arrays by collider follow `store.select_all(Collider)`. A collider's shapes are its "pieces"."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._versions = store.versions(Collider)
        self._previews = store.versions(Placement)
        self._seen: object = None
        self._boxes_at = (-1, -1)
        self.version = 0

    def update(self) -> None:
        """Follow the components, and where the entities are now."""
        self.transforms = current_transforms(self._store)
        if self._seen != (seen := (self._versions.latest, self._store.tree.version, self._previews.layout)):
            self._gather()
            self._seen, self.version = seen, stamp()

    def rows_of(self, entities: Array) -> Array:
        """Where entities are in these arrays. An entity with no collider gives -1."""
        if not len(self.entities):
            return np.full(len(entities), -1)
        rows = self._row_by_index.take(entities & INDEX, mode="clip")
        return np.where(self.entities.take(rows) == entities, rows, -1)

    def holders(self, kind: type[Component]) -> Array:
        """For each collider, the nearest entity on or above it that has a component, or 0."""
        store, version = self._store, self._store.versions(kind).layout
        if self._holders.get(kind, (None,))[0] != version:
            found, asking, at = np.zeros(len(self.entities), np.int64), np.arange(len(self.entities)), self.indices
            while len(asking) and version:
                has = store.has(at, kind)
                found[asking[has]] = store.ids.live[at[has]]
                asking, at = asking[~has], store.tree.parent[at[~has]].astype(np.int64)
                asking, at = asking[at != 0], at[at != 0]
            self._holders[kind] = version, found
        return self._holders[kind][1]

    def placement(self, rows: Array) -> Affine:
        return self.transforms.of(self.indices.take(rows))

    def placed(self, pieces: Array) -> Convex:
        """Some pieces, in the world."""
        return self.local.take(pieces).transformed(self.placement(self.owner.take(pieces)))

    def boxes(self) -> tuple[Array, Array]:
        """The corners of a box around each piece, in the world."""
        if self._boxes_at != (self.version, self.transforms.version):
            transform = self.transforms.of(self._piece_indices)
            centres, halves = transform.origin + self._centres, self._halves
            if self.transforms.axes is not None:
                radius = self.local.radius * np.sqrt(np.abs(transform.determinant))
                centres, halves = (transform(self._centres), transform.reach(self._core_halves) + radius * (1 + 1j))
            self._boxes = centres - halves, centres + halves
            self._boxes_at = self.version, self.transforms.version
        return self._boxes

    def _gather(self) -> None:
        store = self._store
        self.selection = colliders = store.select_all(Collider)
        colliders.require_valid("friction", "bounce", "one_way_margin")
        self.entities, self.indices = colliders.entities, colliders.entities & INDEX
        self._row_by_index = np.zeros(int(self.indices.max(initial=0)) + 1, np.intp)
        self._row_by_index[self.indices] = np.arange(len(colliders))
        self.kind = np.full(len(colliders), STATIC)
        for column, _, places in colliders.parts:
            self.kind[places] = next((n for kind, n in _KINDS.items() if kind in column.table.columns), STATIC)
        self.of_kind = [(self.kind == kind).nonzero()[0] for kind in range(AREA + 1)]
        self.layer, self.mask = colliders.get("layer"), colliders.get("mask")
        self.margin = np.where(colliders.get("one_way"), colliders.get("one_way_margin"), SOLID)
        self.is_enabled = colliders.get("enabled").copy()
        self._holders: dict[type, tuple[int, Array]] = {}
        self.family = self._families()

        handles, self.shape_number = np.unique(colliders.get("shape"), return_inverse=True)
        self.shapes = store.handles.decode(handles)
        library = [pieces_of(shape) for shape in self.shapes]
        counts = np.array([len(pieces) for pieces in library], np.intp)
        self.piece_count = counts[self.shape_number] * self.is_enabled
        if self._previews.layout:
            self.piece_count *= self.holders(Placement) == 0
        self.owner, which = spread((np.cumsum(counts) - counts)[self.shape_number], self.piece_count)
        self.local = Convex.of([piece for pieces in library for piece in pieces]).take(which)
        self.piece_kind, self._piece_indices = self.kind[self.owner], self.indices[self.owner]
        low, high = self.local.boxes()
        self._centres, self._halves = (low + high) / 2, (high - low) / 2
        self._core_halves = self._halves - self.local.radius * (1 + 1j)

    def _families(self) -> Array:
        """For a static collider under a moving body, that body's row: the two do not collide."""
        family = np.arange(len(self.entities))
        asking = self.of_kind[STATIC]
        ancestors = self._store.tree.parent[self.indices[asking]]
        while ancestors.any():
            asking, ancestors = asking[ancestors != 0], ancestors[ancestors != 0]
            rows = self.rows_of(self._store.ids.live[ancestors])
            found = (rows >= 0) & (self.kind[rows] != STATIC) & (self.kind[rows] != AREA)
            family[asking[found]] = rows[found]
            asking, ancestors = asking[~found], self._store.tree.parent[ancestors[~found]]
        return family


def current_colliders(store: Store) -> Colliders:
    colliders = store.service(Colliders)
    colliders.update()
    return colliders
