"""`world.physics`: queries, and what the last tick found."""

import cmath
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, as_complex
from mainframe_ecs.components.physics.bodies import Area, CharacterBody
from mainframe_ecs.components.physics.collider import ALL_LAYERS, layer_bits
from mainframe_ecs.components.physics.shapes import Shape, as_shapes, pieces_of
from mainframe_ecs.components.physics.signals import Hit
from mainframe_ecs.components.settings import Strict
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics import crowds, queries
from mainframe_ecs.systems.physics.colliders import current_colliders
from mainframe_ecs.systems.physics.convex import Convex
from mainframe_ecs.systems.physics.space import Space, checked_gravity
from mainframe_ecs.systems.physics.tile_fields import current_fields
from mainframe_ecs.systems.transforms import current_transforms


class Physics(Strict):
    """Queries see the world as it is now, in world coordinates, and change nothing.

    Each meets what is in `mask` but not in `exclude` (an id or several), and areas only if `areas` is true.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._space = store, store.service(Space)

    @property
    def gravity(self) -> tuple[float, float]:
        """For rigid bodies, in pixels a second, each second."""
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
        start: Any,
        end: Any,
        *,
        mask: int = ALL_LAYERS,
        exclude: Any = (),
        areas: bool = False,
        hit_from_inside: bool = False,
    ) -> Hit | None:
        """The first thing between two points.

        A ray that starts inside a tile hits it there, with a zero normal. It passes out of a body that it
        starts in, unless `hit_from_inside`.
        """
        origin = checks.point(start, "start")
        probe = self._probe(_dot(origin), mask, exclude, areas)
        return queries.cast(self._store, probe, checks.point(end, "end") - origin, from_inside=hit_from_inside)

    def shape_cast(
        self,
        shape: Shape | list[Shape],
        start: Any,
        end: Any,
        *,
        rotation: float = 0,
        mask: int = ALL_LAYERS,
        exclude: Any = (),
        areas: bool = False,
    ) -> Hit | None:
        """The first thing that a shape meets on its way. What it overlaps at the start is hit at fraction 0."""
        origin = checks.point(start, "start")
        probe = self._probe(_placed(shape, origin, rotation), mask, exclude, areas)
        return queries.cast(self._store, probe, checks.point(end, "end") - origin, from_inside=True)

    def intersect_point(self, point: Any, *, mask: int = ALL_LAYERS, exclude: Any = (), areas: bool = False) -> Array:
        """The ids of the bodies and tile layers that are solid at a point, ascending."""
        probe = self._probe(_dot(checks.point(point, "point")), mask, exclude, areas)
        return queries.overlapping_entities(self._store, probe)

    def intersect_shape(
        self,
        shape: Shape | list[Shape],
        position: Any,
        *,
        rotation: float = 0,
        mask: int = ALL_LAYERS,
        exclude: Any = (),
        areas: bool = False,
    ) -> Array:
        """The ids of the bodies and tile layers that a shape overlaps, ascending. Touching is not enough."""
        probe = self._probe(_placed(shape, checks.point(position, "position"), rotation), mask, exclude, areas)
        return queries.overlapping_entities(self._store, probe)

    def overlaps(
        self,
        shape: Shape | list[Shape] | None,
        position: Any,
        *,
        rotation: float = 0,
        mask: int = ALL_LAYERS,
        exclude: Any = (),
        areas: bool = False,
    ) -> list[Hit]:
        """A hit for each body and each cell that a shape overlaps or, with None, that a point is in."""
        at = checks.point(position, "position")
        body = _dot(at) if shape is None else _placed(shape, at, rotation)
        return queries.overlaps(self._store, self._probe(body, mask, exclude, areas))

    def points_in_tiles(self, points: Any, *, mask: int = ALL_LAYERS) -> Any:
        """For one point or many, whether a tile is solid there."""
        at = as_complex(checks.points(points, "points"))
        inside = crowds.in_tiles(self._store, at.reshape(-1), layer_bits(mask, "mask")).reshape(at.shape)
        return inside if inside.ndim else bool(inside)

    def pairs_within(self, entities: Any, others: Any, radius: Any, *, other_radius: Any = 0) -> tuple[Array, Array]:
        """Two arrays of ids: each entity beside each other one that is within `radius + other_radius` of it.

        A set is an array of ids, or a component's class for all that have it. A radius is one number or one for each
        id. Only positions count, so they need no colliders. No entity is paired with itself.
        """
        origins = current_transforms(self._store).origins
        (first, own), (second, other) = (
            self._crowd(entities, radius, "radius"),
            self._crowd(others, other_radius, "other_radius"),
        )
        left, right = crowds.near_pairs(origins.take(first & INDEX), origins.take(second & INDEX), own, other)
        first, second = first[left], second[right]
        return first[first != second], second[first != second]

    def slide_collisions(self, character: int) -> list[Hit]:
        """What a character ran into in the last tick, in order."""
        self._store.get(character, CharacterBody)
        return self._space.characters.collisions(int(character))

    def entities_in_area(self, area: int) -> Array:
        """The ids of what an area overlapped at the end of the last tick."""
        self._store.get(area, Area)
        pairs = self._space.areas.pairs
        inside = pairs[pairs[:, 0] == area, 1]
        return np.asarray(inside[self._store.ids.are_alive(inside)])

    def build_tile_bodies(self) -> None:
        """Give every chunk its Box2D bodies now, and keep them. By default they come as rigid bodies near."""
        rigid = self._space.rigid_world()
        rigid.keeps_all_tiles = True
        rigid.follow_tiles(current_colliders(self._store), current_fields(self._store))

    def _crowd(self, entities: Any, radius: Any, name: str) -> tuple[Array, Array]:
        is_class = isinstance(entities, type) and issubclass(entities, Component)
        ids = np.sort(self._store.select_all(entities).entities) if is_class else self._store.ids.checked(entities)
        radii = checks.numbers(radius, name)
        if radii.shape not in ((), () if is_class else ids.shape) or (radii < 0).any():
            raise ValueError(
                f"{name} is {checks.show(radius)}; give one distance or, with an array of ids, one for each"
            )
        return ids, radii

    def _probe(self, shape: Convex, mask: int, exclude: Any, areas: bool) -> queries.Probe:
        excluded = frozenset(
            self._store.ids.as_array(list(exclude) if isinstance(exclude, set | frozenset) else exclude).tolist()
        )
        return queries.Probe(shape, layer_bits(mask, "mask"), excluded, checks.flag(areas, "areas"))


def _dot(point: complex) -> Convex:
    return Convex(np.array([[point]]), np.zeros(1))


def _placed(shape: Any, position: complex, rotation: float) -> Convex:
    pieces = pieces_of(as_shapes(shape, "shape"))
    if not pieces:
        raise ValueError("shape is an empty list; give at least one shape")
    turn = cmath.exp(1j * checks.number(rotation, "rotation"))
    return Convex.of(pieces).transformed(Affine(turn, turn * 1j, position))
