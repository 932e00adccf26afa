"""What physics reports."""

from dataclasses import dataclass
from typing import Any

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.fields import Id, Vec2
from mainframe_ecs.components.storage.events import Event


@dataclass(frozen=True, slots=True)
class Hit:
    """Where something met `entity`. `normal` points out of it, and `cell` is None unless it is a tile layer.

    `fraction` is the share of a ray or a motion that was travelled first.
    """

    entity: int
    point: tuple[float, float]
    normal: tuple[float, float]
    cell: tuple[int, int] | None
    fraction: float


@dataclass(frozen=True, slots=True)
class RayHits:
    """A row for each of many rays, as in `Hit`. A miss has entity 0, fraction 1, a zero normal and the ray's end.

    `cell` has shape (n, 2), and means something only where `on_tile` is true.
    """

    entity: Array
    point: Array
    normal: Array
    cell: Array
    on_tile: Array
    fraction: Array


class AreaEntered(Event):
    area: Id
    entity: Id


class AreaExited(Event):
    """It also comes when either was despawned or disabled, so the ids may be stale."""

    area: Id
    entity: Id


class ContactBegan(Event):
    """A rigid body with `report_contacts` began to touch `other`. `normal` points out of `other`."""

    entity: Id
    other: Id
    point: Vec2
    normal: Vec2
    cell: Any  # (x, y) on a tile layer, else None


class ContactEnded(Event):
    """`other` may have been despawned."""

    entity: Id
    other: Id
