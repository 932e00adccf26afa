"""`world.physics`: queries, and what the last tick found."""

import math
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.bodies import Area, CharacterBody
from mainframe_ecs.components.physics.collider import ALL_LAYERS
from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.physics.signals import Hit, RayHits
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import EntityIds, Flags, Numbers, Point, Points
from mainframe_ecs.components.schema.settings import Strict
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.crowds import Crowds
from mainframe_ecs.systems.physics.queries import Queries
from mainframe_ecs.systems.physics.space import Space, checked_gravity


class Physics(Strict):
    """Queries see the world as it is now, in world coordinates. Only `separate` changes it.

    Each meets what is in `mask` but not in `exclude` (an id or several), and areas only if `areas` is true.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._space = store.service(Space)
        self._queries = store.service(Queries)
        self._crowds = store.service(Crowds)

    @property
    def gravity(self) -> tuple[float, float]:
        """The gravity of rigid bodies, in pixels a second, each second."""
        return self._space.gravity.real, self._space.gravity.imag

    @gravity.setter
    def gravity(self, value: Any) -> None:
        self._space.gravity = checked_gravity(value)

    @property
    def show_shapes(self) -> bool:
        """Whether pictures have every collider and tile outline drawn over them."""
        return self._space.shows_shapes

    @show_shapes.setter
    def show_shapes(self, value: bool) -> None:
        self._space.shows_shapes = checks.flag(value, "show_shapes")

    def raycast(
        self,
        start: Point,
        end: Point,
        *,
        mask: int = ALL_LAYERS,
        exclude: EntityIds = (),
        areas: bool = False,
        hit_from_inside: bool = False,
    ) -> Hit | None:
        """The first thing between two points.

        A ray that starts inside a tile hits it there, with a zero normal. It passes out of a body that it
        starts in, unless `hit_from_inside`.
        """
        return self._queries.raycast(start, end, mask, exclude, areas, hit_from_inside)

    def raycast_many(
        self,
        starts: Points,
        ends: Points,
        *,
        mask: int = ALL_LAYERS,
        exclude: EntityIds = (),
        areas: bool = False,
        hit_from_inside: bool = False,
    ) -> RayHits:
        """`raycast` for many rays, with one point or many on each side.

        The result has the arrays `entity`, `point`, `normal`, `fraction` and `cell`, and `on_tile` to say where `cell`
        counts. A ray that hits nothing has entity 0 and fraction 1, and its point is its end.
        """
        first = np.atleast_2d(checks.points(starts, "starts"))
        last = np.atleast_2d(checks.points(ends, "ends"))
        if max(first.ndim, last.ndim) > 2 or len({len(first), len(last)} - {1}) > 1:
            raise ValueError(
                f"starts has shape {first.shape} and ends {last.shape}; give each as one point, or one for each ray"
            )
        shape = np.broadcast_shapes(first.shape, last.shape)
        first = np.broadcast_to(first, shape)
        last = np.broadcast_to(last, shape)
        return self._queries.raycast_many(first, last, mask, exclude, areas, hit_from_inside)

    def shape_cast(
        self,
        shape: Shape | list[Shape],
        start: Point,
        end: Point,
        *,
        rotation: float = 0,
        mask: int = ALL_LAYERS,
        exclude: EntityIds = (),
        areas: bool = False,
    ) -> Hit | None:
        """The first thing that a shape meets on its way. What it overlaps at the start is hit at fraction 0."""
        return self._queries.shape_cast(shape, start, end, rotation, mask, exclude, areas)

    def intersect_point(
        self, point: Point, *, mask: int = ALL_LAYERS, exclude: EntityIds = (), areas: bool = False
    ) -> Array:
        """The ids of the bodies and tile layers that are solid at a point, ascending."""
        return self._queries.intersect_point(point, mask, exclude, areas)

    def intersect_shape(
        self,
        shape: Shape | list[Shape],
        position: Point,
        *,
        rotation: float = 0,
        mask: int = ALL_LAYERS,
        exclude: EntityIds = (),
        areas: bool = False,
    ) -> Array:
        """The ids of the bodies and tile layers that a shape overlaps, ascending. Touching is not enough."""
        return self._queries.intersect_shape(shape, position, rotation, mask, exclude, areas)

    def overlaps(
        self,
        shape: Shape | list[Shape] | None,
        position: Point,
        *,
        rotation: float = 0,
        mask: int = ALL_LAYERS,
        exclude: EntityIds = (),
        areas: bool = False,
    ) -> list[Hit]:
        """A hit for each body and each cell that a shape overlaps or, with None, that a point is in."""
        return self._queries.overlaps(shape, position, rotation, mask, exclude, areas)

    def points_in_tiles(self, points: Points, *, mask: int = ALL_LAYERS) -> Flags:
        """Return whether a tile is solid at one point, or at each of many."""
        return self._crowds.points_in_tiles(points, mask)

    def pairs_within(
        self, entities: EntityIds, others: EntityIds, radius: Numbers, *, other_radius: Numbers = 0
    ) -> tuple[Array, Array]:
        """Two arrays of ids: each entity beside each other one that is within `radius + other_radius` of it.

        A set is an array of ids, or a component's class for all that have it. A radius is one number or one for each
        id. Only positions count, so they need no colliders. No entity is paired with itself.
        """
        return self._crowds.pairs_within(entities, others, radius, other_radius)

    def nearest(self, entities: EntityIds, others: EntityIds, *, within: float = math.inf) -> tuple[Array, Array]:
        """For each entity, the id of the nearest of `others` and its distance, or 0 and infinity if none is `within`.

        The sets are as in `pairs_within`; a class stands for its entities in ascending order. An entity is never its
        own nearest, and a tie goes to the lower id.
        """
        reach = math.inf if isinstance(within, float) and within == math.inf else checks.number(within, "within", 0)
        return self._crowds.nearest(entities, others, reach)

    def separate(self, entities: EntityIds, radius: Numbers, *, mask: int = ALL_LAYERS) -> None:
        """Push apart entities that overlap as circles, and keep them out of the solid tiles in `mask`.

        The set and the radius are as in `pairs_within`. It changes their positions now, and never takes one through
        a wall. Two alone end touching; a packed crowd loosens over several calls.
        """
        self._crowds.separate(entities, radius, mask)

    def slide_collisions(self, character: int) -> list[Hit]:
        """What a character ran into in the last tick, in order."""
        self._store.get(character, CharacterBody)
        return self._space.collisions(int(character))

    def entities_in_area(self, area: int) -> Array:
        """The ids of what an area overlapped at the end of the last tick."""
        self._store.get(area, Area)
        return self._space.stepper.areas.entities_in(int(area))

    def build_tile_bodies(self) -> None:
        """Give every chunk its Box2D bodies now, and keep them. By default they come as rigid bodies near."""
        rigid = self._space.rigid_world()
        rigid.keeps_all_tiles = True
        rigid.follow_tiles(0)
