"""What happens at Box2D's contacts: one-way surfaces, and contact events."""

import cmath
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.arrays import Array, dot
from mainframe_ecs.components.physics.signals import ContactBegan, ContactEnded
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.box2d import SKIN, b2, pair, point
from mainframe_ecs.systems.physics.tile_fields import TileField


class Touch(NamedTuple):
    """A contact as one of its two entities sees it, in metres."""

    other: int
    point: complex
    normal: complex


class Listener(b2.b2ContactListener):  # type: ignore[misc]
    """Box2D calls it for every contact in the world, so it is installed only while something needs it.

    A one-way fixture's `userData` is its margin and its up direction, in its body's space.
    """

    def __init__(self, reports: "ContactReports") -> None:
        super().__init__()
        self._reports, self.one_way = reports, False

    def BeginContact(self, contact: Any) -> None:
        if self._reports.entities and (not self.one_way or _holds(contact)):
            self._reports.note(contact)

    def PreSolve(self, contact: Any, old_manifold: Any) -> None:
        if self.one_way and not _holds(contact):
            contact.enabled = False


def _holds(contact: Any) -> bool:
    first, second = contact.fixtureA, contact.fixtureB
    return all(
        (one_way := floor.userData) is None or _rests_on(contact, floor, other, sign, *one_way)
        for floor, other, sign in ((first, second, 1), (second, first, -1))
    )


def _rests_on(contact: Any, floor: Any, other: Any, sign: int, margin: float, up: complex) -> bool:
    manifold = contact.worldManifold  # held, or its memory is freed while it is read
    normal = point(manifold.normal) * sign
    if dot(normal, point(floor.body.GetWorldVector(pair(up)))) < 0.01 * abs(up):
        return False
    shape, body = other.shape, other.body
    corners = [shape.pos] if isinstance(shape, b2.b2CircleShape) else shape.vertices
    lowest = min(dot(point(body.GetWorldPoint(corner)), normal) for corner in corners) - shape.radius
    # A contact point is half way between the two surfaces.
    middle = min(dot(point(each), normal) for each in manifold.points[: contact.manifold.pointCount])
    return bool(2 * (middle - lowest) <= margin + SKIN)


class ContactReports:
    """Compares what reporting bodies touch after each step with the step before.

    A tile layer counts once for each way that its surface faces: a new wall is news, the next floor tile is not.
    """

    def __init__(self, store: Store, pixels_per_metre: float) -> None:
        self._store, self._scale = store, pixels_per_metre
        self.entities: set[int] = set()
        self.touching: dict[int, list[tuple[int, int]]] = {}
        self._begun: dict[int, list[Touch]] = {}  # during this step; a bounce may have ended them already

    def note(self, contact: Any) -> None:
        for entity in self.entities.intersection((contact.fixtureA.body.userData, contact.fixtureB.body.userData)):
            self._begun.setdefault(entity, []).append(_touch(contact, entity))

    def update(self, entities: Array, bodies: Array, fields: list[TileField]) -> None:
        layers = {field.entity for field in fields}

        def by_surface(touches: Iterable[Touch]) -> dict[tuple[int, int], Touch]:
            return {
                (t.other, round(cmath.phase(t.normal) * 4 / cmath.pi) % 8 * (t.other in layers)): t for t in touches
            }

        before, self.touching = self.touching, {}
        began, ended = [], []
        for entity, body in zip(entities.tolist(), bodies.tolist(), strict=True):
            contacts = (edge.contact for edge in body.contacts)
            now = by_surface(_touch(each, entity) for each in contacts if each.touching and each.enabled)
            known, seen = before.get(entity, []), by_surface(self._begun.get(entity, ())) | now
            self.touching[entity] = list(now)
            began += [self._describe(entity, touch, fields) for surface, touch in seen.items() if surface not in known]
            ended += [(entity, surface[0]) for surface in dict.fromkeys([*known, *seen]) if surface not in now]
        self._begun.clear()
        for signal, rows in ((ContactBegan, began), (ContactEnded, ended)):
            if rows:
                self._store.events.emit_records(signal, np.array(rows, signal.dtype))

    def _describe(self, entity: int, touch: Touch, fields: list[TileField]) -> tuple[Any, ...]:
        on_surface = (touch.point - touch.normal * SKIN / 2) * self._scale
        cells = (field.cell_at(on_surface, touch.normal) for field in fields if field.entity == touch.other)
        return entity, touch.other, pair(touch.point * self._scale), pair(touch.normal), next(filter(None, cells), None)


def _touch(contact: Any, entity: int) -> Touch:
    manifold, first, second = contact.worldManifold, contact.fixtureA.body.userData, contact.fixtureB.body.userData
    points = [point(each) for each in manifold.points[: contact.manifold.pointCount]]
    other, sign = (second, -1) if first == entity else (first, 1)
    return Touch(other, sum(points) / len(points), point(manifold.normal) * sign)
