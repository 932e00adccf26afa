"""What happens at Box2D's contacts: one-way surfaces, and contact events."""

from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array, dot
from mainframe_ecs.components.physics.signals import ContactBegan, ContactEnded
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.box2d import SKIN, b2, pair, point
from mainframe_ecs.systems.physics.tile_fields import TileField


class OneWayListener(b2.b2ContactListener):  # type: ignore[misc]
    """A one-way fixture's `userData` is its margin and its up direction, in its body's space.

    A listener is called for every contact in the world, so it is installed only while such fixtures exist.
    """

    def PreSolve(self, contact: Any, old_manifold: Any) -> None:
        first, second = contact.fixtureA, contact.fixtureB
        for floor, other, sign in ((first, second, 1), (second, first, -1)):
            if (one_way := floor.userData) is not None and not _rests_on(contact, floor, other, sign, *one_way):
                contact.enabled = False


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
    """Compares what reporting bodies touch after each step. A tile layer counts once, however many edges."""

    def __init__(self, store: Store, pixels_per_metre: float) -> None:
        self._store, self._scale = store, pixels_per_metre
        self.touching: dict[int, list[int]] = {}

    def update(self, entities: Array, bodies: Array, fields: list[TileField]) -> None:
        before, self.touching = self.touching, {}
        began, ended = [], []
        for entity, body in zip(entities.tolist(), bodies.tolist(), strict=True):
            now = {
                edge.other.userData: edge for edge in body.contacts if edge.contact.touching and edge.contact.enabled
            }
            known = before.pop(entity, [])
            self.touching[entity] = sorted(now)
            began += [
                self._describe(entity, other, now[other].contact, fields) for other in sorted(now) if other not in known
            ]
            ended += [(entity, other) for other in known if other not in now]
        for signal, rows in ((ContactEnded, ended), (ContactBegan, began)):
            if rows:
                self._store.events.emit_records(signal, np.array(rows, signal.dtype))

    def _describe(self, entity: int, other: int, contact: Any, fields: list[TileField]) -> tuple[Any, ...]:
        manifold = contact.worldManifold
        points = [point(each) for each in manifold.points[: contact.manifold.pointCount]]
        middle = sum(points) / len(points) * self._scale
        normal = point(manifold.normal) * (1 if contact.fixtureA.body.userData == other else -1)
        on_surface = middle - normal * SKIN / 2 * self._scale
        cells = (field.cell_at(on_surface, normal) for field in fields if field.entity == other)
        return entity, other, pair(middle), pair(normal), next((cell for cell in cells if cell), None)
