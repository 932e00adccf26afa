"""Rays, casts and overlaps. They read the arrays and the cells as they are now, and change nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mainframe_ecs.components.affine import Bounds
from mainframe_ecs.components.arrays import Array, dot
from mainframe_ecs.components.physics.signals import Hit
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.colliders import AREA, current_colliders
from mainframe_ecs.systems.physics.convex import Convex
from mainframe_ecs.systems.physics.tile_fields import TileField, current_fields
from mainframe_ecs.systems.physics.tile_geometry import CELL, cell_pieces, merged_pieces

# A point on a border is inside, so that a ray cannot slip between two tiles. Shapes that only touch are apart,
# so that one resting on a floor can be cast along it.
POINT_SLACK, SHAPE_SLACK = -1e-9, 1e-7
_REFINEMENTS = 12


@dataclass(frozen=True, slots=True)
class Probe:
    """What a query looks with, and what it may meet."""

    shape: Convex
    mask: int
    exclude: frozenset[int]
    areas: bool

    @property
    def slack(self) -> float:
        return POINT_SLACK if self.shape.points.size == 1 and not self.shape.radius[0] else SHAPE_SLACK


def overlapping_entities(store: Store, probe: Probe) -> Array:
    low, high = probe.shape.boxes()
    own, pieces, entities = _bodies_near(store, probe, low, high)
    found = set(entities[convex.separation(own, pieces)[0] + probe.slack < 0].tolist())
    for field in _fields(store, probe):
        which, rows = field.near(merged_pieces, low, high)
        if (convex.separation(probe.shape.take(which), field.pieces(rows))[0] + probe.slack < 0).any():
            found.add(field.entity)
    return np.array(sorted(found), np.int64)


def overlaps(store: Store, probe: Probe) -> list[Hit]:
    """A hit for each body and each cell that the probe overlaps, with the shortest way out of it."""
    low, high = probe.shape.boxes()
    own, pieces, entities = _bodies_near(store, probe, low, high)
    groups: list[tuple[Convex, Convex, list[int], list[Any]]] = [
        (own, pieces, entities.tolist(), [None] * len(entities))
    ]
    for field in _fields(store, probe):
        which, rows = field.near(cell_pieces, low, high)
        cells = [(int(cell.real), int(cell.imag)) for cell in rows[:, CELL].tolist()]
        groups.append((probe.shape.take(which), field.pieces(rows), [field.entity] * len(rows), cells))
    hits: dict[object, Hit] = {}
    for own, pieces, owners, places in groups:
        gaps, normals = convex.separation(own, pieces)
        points = convex.contact_points(own, pieces, normals)
        for at in gaps.argsort(kind="stable")[: (gaps + probe.slack < 0).sum()].tolist():
            hits.setdefault((owners[at], places[at]), hit(owners[at], points[at], normals[at], places[at], 0))
    return sorted(hits.values(), key=lambda each: (each.entity, each.cell and each.cell[::-1]))


def cast(store: Store, probe: Probe, motion: complex, *, from_inside: bool) -> Hit | None:
    """The first thing that the probe meets along a motion. A body that it starts in counts if `from_inside`."""
    own, pieces, entities = _bodies_near(store, probe, *_swept(probe.shape, np.array([0, motion])))
    if len(entities) and not from_inside:
        outside = ~np.isin(entities, entities[convex.separation(own, pieces)[0] + abs(probe.slack) < 0])
        own, pieces, entities = (own.take(outside.nonzero()[0]), pieces.take(outside.nonzero()[0]), entities[outside])
    best = None
    if found := _first_contact(own, pieces, motion, probe.slack):
        best = hit(entities[found[0]], *found[1:3], None, found[3])
    for field in _fields(store, probe):
        for stops in _sections(field, probe.shape, motion, best.fraction if best else 1):
            which, rows = field.near(merged_pieces, *_swept(probe.shape, stops * motion))
            found = _first_contact(
                probe.shape.take(which % len(probe.shape.radius)), field.pieces(rows), motion, probe.slack
            )
            if found and (best is None or found[3] < best.fraction):
                best = hit(field.entity, *found[1:3], field.cell_at(*found[1:3]), found[3])
            if best and best.fraction <= stops[-1]:
                break
    return best


def hit(entity: int, point: complex, normal: complex, cell: tuple[int, int] | None, fraction: float) -> Hit:
    x, y, across, down = (float(value) + 0.0 for value in (point.real, point.imag, normal.real, normal.imag))
    return Hit(int(entity), (x, y), (across, down), cell, float(fraction))


def _first_contact(a: Convex, b: Convex, motion: complex, slack: float) -> tuple[int, complex, complex, float] | None:
    """The pair that meets first, with the point, the normal and the share of the motion."""
    if not len(a.radius):
        return None
    directions = convex.separating_directions(a, b)
    gaps = convex.gaps_along(directions, a, b)
    inside = gaps.max(axis=0) + abs(slack) < 0
    if inside.any():
        at = int(inside.argmax())
        if slack == POINT_SLACK:
            return at, complex(a.points[0, at]), 0j, 0.0
        normals = convex.best_of(directions, gaps)
        return at, complex(convex.contact_points(a, b, normals)[at]), complex(normals[at]), 0.0
    for _ in range(_REFINEMENTS):
        rates = dot(directions, motion)
        entries, met = convex.clip_motion(gaps + np.where(rates < 0, abs(slack), slack), rates)
        if not met.any():
            return None
        shares = np.where(met, entries.max(axis=0), 0)
        if not (a.radius.any() or b.radius.any()):
            break
        # Planes only bound a round corner. Add the one that faces the pair where it stopped, and go on.
        closer = convex.corner_direction(a.moved(shares * motion), b)[None]
        gap = convex.gaps_along(closer, a, b)
        if (gap + dot(closer, shares * motion))[0, met].max() < 1e-7:
            break
        directions, gaps = np.concatenate([directions, closer]), np.concatenate([gaps, gap])
    at = int(np.where(met, shares, np.inf).argmin())
    plane, pair = entries[:, at].argmax(), np.array([at])
    share, normal = max(0.0, -gaps[plane, at] / rates[plane, at]), directions[plane, pair]
    point = convex.contact_points(a.take(pair).moved(share * motion), b.take(pair), normal)
    return at, complex(point[0]), complex(normal[0]), share


def _swept(shape: Convex, stops: Array) -> tuple[Array, Array]:
    """A box for each piece over each stretch between stops."""
    low, high = shape.boxes()
    start, end = stops[:-1, None], stops[1:, None]
    half = (np.abs((end - start).real) + 1j * np.abs((end - start).imag)) / 2 + 1e-6 * (1 + 1j)
    return (low + (start + end) / 2 - half).ravel(), (high + (start + end) / 2 + half).ravel()


def _sections(field: TileField, shape: Convex, motion: complex, limit: float) -> Iterator[Array]:
    """Shares of the motion about a chunk apart, in growing batches, over the part that crosses the layer."""
    size = abs(field.transform.turn(field.grid.size)) * max(field.pool.edge, 16)
    start, end = 0.0, limit
    if abs(motion) > 2 * size:
        start, end = _crossing(field.extent(), shape, motion, limit)
    count, batch = max(1, int(abs(motion) * (end - start) / size) + 1), 2
    done = 0
    while done < count and start <= end:
        yield start + (end - start) * np.arange(done, min(done + batch, count) + 1) / count
        done, batch = done + batch, min(2 * batch, 1024)


def _crossing(box: Bounds, shape: Convex, motion: complex, limit: float) -> tuple[float, float]:
    low, high = shape.boxes()
    start, end = 0.0, limit
    for speed, near, far in (
        (motion.real, box.left - high.real.max(), box.right - low.real.min()),
        (motion.imag, box.top - high.imag.max(), box.bottom - low.imag.min()),
    ):
        if speed:
            start, end = max(start, min(near / speed, far / speed)), min(end, max(near / speed, far / speed))
        elif not near <= 0 <= far:
            return 1, 0
    return start, end


def _fields(store: Store, probe: Probe) -> list[TileField]:
    return [field for field in current_fields(store) if field.bits & probe.mask and field.entity not in probe.exclude]


def _bodies_near(store: Store, probe: Probe, low: Array, high: Array) -> tuple[Convex, Convex, Array]:
    colliders = current_colliders(store)
    which, pieces = convex.meeting_boxes(low, high, *colliders.boxes())
    rows = colliders.owner[pieces]
    wanted = (colliders.layer[rows] & probe.mask != 0) & (probe.areas | (colliders.kind[rows] != AREA))
    if probe.exclude:
        wanted &= ~np.isin(colliders.entities[rows], list(probe.exclude))
    return probe.shape.take(which[wanted]), colliders.placed(pieces[wanted]), colliders.entities[rows[wanted]]
