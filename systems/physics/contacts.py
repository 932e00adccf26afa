"""What happens at Box2D's contacts: one-way surfaces, and contact events."""

import cmath
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array, cross, dot
from mainframe_ecs.components.physics.signals import ContactBegan, ContactEnded
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.box2d import SKIN, b2, pair, point

CellFinder = Callable[[complex, complex], tuple[int, int] | None]  # from a point of the world and its normal

_LEVEL = 0.7  # the cosine of the steepest top that holds a body which comes from the side
_SQUARELY = 0.98  # the cosine within which a contact lies on a top, and not on its corner
_AT_REST = 0.05  # metres a second


class Touch(NamedTuple):
    """A contact as one of its two entities sees it, in metres."""

    other: int
    point: complex
    normal: complex


class OneWay:
    """A one-way fixture's `userData`, in its body's space. `tops` are its level surfaces, as normals and offsets."""

    def __init__(self, margin: float, up: complex, tops: list[tuple[complex, float]]) -> None:
        self.margin = margin
        self.up = up
        self.tops = tops

    @classmethod
    def of(cls, shape: Any, margin: float, up: complex) -> "OneWay":
        up /= abs(up)
        corners = _corners(shape)
        sides = [corner - corners[at - 1] for at, corner in enumerate(corners)]
        normals = [up, *(side * -1j / abs(side) for side in sides if side)]
        level = [normal for normal in normals if dot(normal, up) >= _LEVEL]
        return cls(margin, up, [(n, max(dot(corner, n) for corner in corners) + shape.radius) for n in level])


class Listener(b2.b2ContactListener):  # type: ignore[misc]
    """Box2D calls it for every contact in the world, so it is installed only while something needs it."""

    def __init__(self, reports: "ContactReports") -> None:
        super().__init__()
        self.reports = reports
        self.has_one_way = False
        self.resting: set[tuple[OneWay, int]] = set()  # the entities that one-way fixtures held in this step
        self.rested: set[tuple[OneWay, int]] = set()  # and in the one before

    def begin_step(self) -> None:
        self.rested = self.resting
        self.resting = set()

    def BeginContact(self, contact: Any) -> None:
        if self.reports.entities and (not self.has_one_way or self.holds(contact)):
            self.reports.note(contact)

    def PreSolve(self, contact: Any, old_manifold: Any) -> None:
        if self.has_one_way and not self.holds(contact):
            contact.enabled = False

    def holds(self, contact: Any) -> bool:
        first, second = contact.fixtureA, contact.fixtureB
        return all(
            floor.userData is None or self.rests_on(contact, floor, other, sign)
            for floor, other, sign in ((first, second, 1), (second, first, -1))
        )

    def rests_on(self, contact: Any, floor: Any, other: Any, sign: int) -> bool:
        """A body is held if it meets a level top from above, falls on any part that faces up, or was held before."""
        one_way: OneWay = floor.userData
        manifold = contact.worldManifold  # held, or its memory is freed while it is read
        ground = floor.body
        body = other.body
        normal = point(ground.GetLocalVector(manifold.normal)) * sign
        if dot(normal, one_way.up) < 0.01:
            return False
        was_held = (one_way, body.userData) in self.rested
        # Until it is held all of a body counts, or one that is half way through would hang by its upper part.
        shapes = [other.shape] if was_held else [fixture.shape for fixture in body.fixtures]
        corners = [
            (point(ground.GetLocalPoint(body.GetWorldPoint(pair(corner)))), shape.radius)
            for shape in shapes
            for corner in _corners(shape)
        ]

        def is_above(direction: complex, level: float) -> bool:
            lowest = min(dot(corner, direction) - radius for corner, radius in corners)
            return bool(level - lowest <= one_way.margin + SKIN)

        floor_shape = floor.shape
        if not is_above(normal, max(dot(corner, normal) for corner in _corners(floor_shape)) + floor_shape.radius):
            return False
        if not was_held and not any(dot(normal, top) > _SQUARELY and is_above(top, at) for top, at in one_way.tops):
            way = point(ground.GetLocalVector(body.linearVelocity - ground.linearVelocity))
            if -dot(way, one_way.up) <= abs(cross(way, one_way.up)) + _AT_REST:
                return False
        self.resting.add((one_way, body.userData))
        return True


def _corners(shape: Any) -> list[complex]:
    return [point(corner) for corner in ([shape.pos] if isinstance(shape, b2.b2CircleShape) else shape.vertices)]


class ContactReports:
    """Compares what reporting bodies touch after each step with the step before.

    A tile layer counts once for each way that its surface faces: a new wall is news, the next floor tile is not.
    """

    def __init__(self, store: Store, pixels_per_metre: float) -> None:
        self._store = store
        self._scale = pixels_per_metre
        self.entities: set[int] = set()
        self.touching: dict[int, list[tuple[int, int]]] = {}
        self._begun: dict[int, list[Touch]] = {}  # during this step; a bounce may have ended them already

    def note(self, contact: Any) -> None:
        for entity in self.entities.intersection((contact.fixtureA.body.userData, contact.fixtureB.body.userData)):
            self._begun.setdefault(entity, []).append(_touch(contact, entity))

    def update(self, entities: Array, bodies: Array, layers: dict[int, list[CellFinder]]) -> None:
        """`layers` has a finder for each field of each tile layer."""

        def by_surface(touches: Iterable[Touch]) -> dict[tuple[int, int], Touch]:
            return {
                (t.other, round(cmath.phase(t.normal) * 4 / cmath.pi) % 8 * (t.other in layers)): t for t in touches
            }

        before = self.touching
        self.touching = {}
        began = []
        ended = []
        for entity, body in zip(entities.tolist(), bodies.tolist(), strict=True):
            contacts = (edge.contact for edge in body.contacts)
            now = by_surface(_touch(each, entity) for each in contacts if each.touching and each.enabled)
            known = before.get(entity, [])
            seen = by_surface(self._begun.get(entity, ())) | now
            self.touching[entity] = list(now)
            began += [self._describe(entity, touch, layers) for surface, touch in seen.items() if surface not in known]
            ended += [(entity, surface[0]) for surface in dict.fromkeys([*known, *seen]) if surface not in now]
        self._begun.clear()
        for signal, rows in ((ContactBegan, began), (ContactEnded, ended)):
            if rows:
                self._store.events.emit_records(signal, np.array(rows, signal.dtype))

    def _describe(self, entity: int, touch: Touch, layers: dict[int, list[CellFinder]]) -> tuple[Any, ...]:
        on_surface = (touch.point - touch.normal * SKIN / 2) * self._scale
        cells = (cell_at(on_surface, touch.normal) for cell_at in layers.get(touch.other, ()))
        return entity, touch.other, pair(touch.point * self._scale), pair(touch.normal), next(filter(None, cells), None)


def _touch(contact: Any, entity: int) -> Touch:
    manifold = contact.worldManifold
    first = contact.fixtureA.body.userData
    second = contact.fixtureB.body.userData
    points = [point(each) for each in manifold.points[: contact.manifold.pointCount]]
    other, sign = (second, -1) if first == entity else (first, 1)
    return Touch(other, sum(points) / len(points), point(manifold.normal) * sign)
