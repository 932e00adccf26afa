"""The part of a world that says where things are: transforms, picking and buildings."""

import sys
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.placement.layers import layer_entity
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import CellCoords, EntityIds, Point, Points, RectLike
from mainframe_ecs.components.storage.ids import INDEX, is_one
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transforms.reader import TransformReader, global_transform, local_transform
from mainframe_ecs.systems.transforms.cameras import snap_cameras
from mainframe_ecs.systems.transforms.propagation import current_transforms
from mainframe_ecs.world.entities import Entities
from mainframe_ecs.world.input import Input

if TYPE_CHECKING:  # these load when they are first used, which keeps a world quick to import
    from mainframe_ecs.components.placement.placement import PlacementResult
    from mainframe_ecs.systems.canvas.picking import Picker
    from mainframe_ecs.systems.placement.previews import Previews


class Coordinates(Entities):
    viewport: Viewport
    input: Input

    # Transforms

    def global_position(self, entities: EntityIds) -> Array:
        if is_one(entities):
            return self._store.service(TransformReader).position(entities)
        ids = self._store.ids.checked(entities)
        # Bringing every transform up to date is quicker for each entity, but pays only if many are wanted.
        if 4 * len(ids) < self._store.ids.end:
            return self._store.service(TransformReader).positions(ids)
        return as_pairs(current_transforms(self._store).origins.take(ids & INDEX))

    def to_global(self, entity: int, points: Points) -> Array:
        """One point of an entity's own space, or many, in world coordinates."""
        return as_pairs(global_transform(self._store, entity)(as_complex(checks.points(points, "points"))))

    def to_local(self, entity: int, points: Points) -> Array:
        transform = global_transform(self._store, entity)
        if not transform.determinant:
            raise ValueError(f"{self._store.describe(entity)} has a scale of zero, so no local space; give it a size")
        return as_pairs(transform.inverse()(as_complex(checks.points(points, "points"))))

    def local_transform(self, entity: int) -> Array:
        """Return the 2x3 matrix that takes `(x, y, 1)` to the parent's space."""
        return _matrix(local_transform(self._store, entity))

    def global_transform(self, entity: int) -> Array:
        """Return the matrix to the entity's canvas: the world's, or that of the canvas layer that it is under."""
        return _matrix(global_transform(self._store, entity))

    def canvas_transform(self, entity: int) -> Array:
        """Return the matrix from the entity's canvas to the viewport."""
        return _matrix(projection_of(self.viewport).canvas_transform(entity))

    def global_transform_with_canvas(self, entity: int) -> Array:
        return _matrix(projection_of(self.viewport).canvas_transform(entity) @ global_transform(self._store, entity))

    def reset_interpolation(self, entities: EntityIds) -> None:
        """Have entities and their descendants drawn where they are, not on their way there, until the next tick.

        A smoothed camera that is among them, or that follows one of them, snaps to its place.
        """
        from mainframe_ecs.systems.canvas.interpolation import Interpolation

        store = self._store
        jumping = store.tree.with_descendants(store.ids.checked(entities) & INDEX)
        cameras = snap_cameras(store, store.ids.live[jumping])
        store.service(Interpolation).reset(np.append(jumping, store.tree.with_descendants(cameras & INDEX)))

    # Picking

    def items_at(self, point: Point, *, grab_distance: float = 0) -> Array:
        """The ids of what shows at a point of the viewport, topmost first.

        An entity that draws nothing counts if its origin is within `grab_distance`.
        """
        at = checks.point(point, "point")
        return self._picker.at_point(at, checks.number(grab_distance, "grab_distance", 0))

    def items_in_rect(self, rect: RectLike, *, origins: bool = False) -> Array:
        """The ids of what shows wholly inside a rectangle of the viewport, topmost first.

        With `origins`, an entity that draws nothing counts if its origin is inside.
        """
        x, y, width, height = checks.rect(rect, "rect")
        return self._picker.in_rect(Bounds(x, y, x + width, y + height), checks.flag(origins, "origins"))

    @cached_property
    def _picker(self) -> "Picker":
        from mainframe_ecs.systems.canvas.picking import Picker

        return self._store.service(Picker)

    # Buildings

    def check_placement(self, entity: int, *, afresh: bool = False) -> "PlacementResult":
        """The verdict on a `Placement` as things are now. `afresh` is for a change that only a `CustomRule` sees."""
        return self._previews.check(int(self._store.ids.checked(entity)[0]), afresh=afresh)

    def buildings_at(self, layer: int | TileMapLayer, cells: CellCoords) -> EntityIds:
        """The `Building` whose footprint has a cell of a layer: an id or None, or for many cells, an array with 0s."""
        from mainframe_ecs.systems.placement.sites import Occupancy

        self.get(entity := layer_entity(layer, "layer", self._store), TileMapLayer)
        places = checks.coords(cells, "cells")
        found = self._store.service(Occupancy).on(int(entity)).owners(places[..., 0], places[..., 1])
        return found if places.ndim > 1 else int(found) or None

    @cached_property
    def _previews(self) -> "Previews":
        from mainframe_ecs.systems.placement.previews import Previews

        return self._store.service(Previews)

    def _update_placements(self, dt: float) -> None:
        module = sys.modules.get("mainframe_ecs.components.placement.placement")  # most games never load it
        if module and module.Placement in self._store.columns_by_kind:
            self._previews.step(partial(self.viewport.target_to_canvas, self.input.target_pointer))


def _matrix(transform: Affine) -> Array:
    return as_pairs(np.array(transform)).T.copy()
