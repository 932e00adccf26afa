"""Every collider as a row of flat arrays, for the code that works on them in numpy: Box2D's mirror, and placement."""

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics.colliders import Colliders
from mainframe_ecs.systems.transforms.propagation import current_transforms


class ColliderArrays:
    """The rows follow `store.select_all(Collider)`. `family` is the row of the moving body that each is fixed to."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.bodies = store.service(Colliders)
        self.version = -1

    def update(self) -> None:
        """Follow the components, and where the entities are now."""
        self.transforms = current_transforms(self.store)
        self.bodies.update()
        if self.version != self.bodies.version:
            self.gather()
            self.version = self.bodies.version

    def rows_of(self, entities: Array) -> Array:
        """Return where entities are in these arrays. An entity with no collider gives -1."""
        if not len(self.entities):
            return np.full(len(entities), -1)
        rows = self.row_by_index.take(entities & INDEX, mode="clip")
        return np.where(self.entities.take(rows) == entities, rows, -1)

    def placement(self, rows: Array) -> Affine:
        return self.transforms.of(self.indices.take(rows))

    def gather(self) -> None:
        self.selection = colliders = self.store.select_all(Collider)
        self.entities = colliders.entities
        self.indices = colliders.entities & INDEX
        self.row_by_index = np.zeros(int(self.indices.max(initial=0)) + 1, np.intp)
        self.row_by_index[self.indices] = np.arange(len(colliders))
        self.kind, families, self.family_kind, self.piece_count = self.bodies.describe(self.entities)
        self.family = self.rows_of(families)
        self.layer = colliders.get("layer")
        self.mask = colliders.get("mask")
        self.margin = np.where(colliders.get("one_way"), colliders.get("one_way_margin"), SOLID)
        self.is_enabled = colliders.get("enabled")
        handles, self.shape_number = np.unique(colliders.get("shape"), return_inverse=True)
        self.shapes = self.store.handles.decode(handles)


def current_colliders(store: Store) -> ColliderArrays:
    colliders = store.service(ColliderArrays)
    colliders.update()
    return colliders
