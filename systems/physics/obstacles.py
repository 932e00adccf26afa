"""What characters can run into this tick: a pair for each of their pieces and each edge or piece near it.

A pair is a set of planes around the places that the character's origin may not enter; see `convex`.
"""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.arrays import Array, dot
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.colliders import AREA, CHARACTER, Colliders
from mainframe_ecs.systems.physics.convex import Convex
from mainframe_ecs.systems.physics.tile_fields import TileField
from mainframe_ecs.systems.physics.tile_geometry import AFTER, BEFORE, MARGIN, outlines

# Round shapes meet sides exactly, and corners as a 32-sided polygon: at most 0.5% of the radius early.
_FAN = np.exp(2j * np.pi * np.arange(32) / 32).round(15)[:, None]
_GRID = 32  # pixels: search boxes snap outwards to this, so that one tick's tile pairs often serve the next
_LEVEL = 1e-9


class Pairs(NamedTuple):
    normals: Array  # (planes, n), out of the obstacle
    gaps: Array  # (planes, n), with the character's origin at zero
    solid: Array  # (planes, n): whether the plane is a real surface, not a seam or the back of an edge
    owner: Array  # which character
    entity: Array
    body: Array  # the obstacle's collider row, or -1 for tiles
    margin: Array  # one-way, or SOLID


class Group(NamedTuple):
    """Pairs of one origin, with their shapes: the characters' about zero, and the obstacles' in the world."""

    pairs: Pairs
    own: Convex
    other: Convex
    field: TileField | None


class Obstacles:
    """Finds the pairs. `rows` are the characters' rows in `colliders`."""

    def __init__(self) -> None:
        self._shapes_key: object = None
        self._tiles_key: object = None
        self._tile_groups: list[Group] = []

    def find(
        self, colliders: Colliders, rows: Array, fields: list[TileField], reach: Array, travel: Array | None
    ) -> list[Group]:
        """`reach` is how far each character may go, and `travel` how far each collider has just come."""
        self._follow_shapes(colliders, rows)
        if not len(self._pieces):
            return []
        low, high = colliders.boxes()
        if travel is not None:  # what ran into a character may be past it by now, and will push it that far
            reach = reach + np.abs(travel).max()
        grow = reach.take(self._owner) * (1 + 1j)
        boxes = np.array([low.take(self._pieces) - grow, high.take(self._pieces) + grow])
        cells = np.floor(boxes.view(np.float64) / _GRID)
        key = self._shapes_key, [field.version for field in fields], cells.tobytes()
        if key != self._tiles_key:
            corners = (cells * _GRID).view(np.complex128)
            found = (self._tiles(field, corners[0], corners[1] + _GRID * (1 + 1j)) for field in fields)
            self._tiles_key, self._tile_groups = key, [group for group in found if group]
        bodies = (
            self._bodies(colliders, boxes, reach)
            if len(self._others) > 1 or self._others[0] != self._pieces[0]
            else None
        )
        return [*self._tile_groups, bodies] if bodies else self._tile_groups

    def _follow_shapes(self, colliders: Colliders, rows: Array) -> None:
        is_turned = colliders.transforms.axes is not None
        key = colliders.version, is_turned and np.asarray(colliders.placement(rows)[:2]).tobytes()
        if key == self._shapes_key:
            return
        self._shapes_key, self._pieces = key, (colliders.piece_kind == CHARACTER).nonzero()[0]
        self._rows = colliders.owner[self._pieces]
        self._number = np.full(len(colliders.entities), -1)
        self._number[rows] = np.arange(len(rows))
        self._owner, self._mask = self._number[self._rows], colliders.mask[self._rows]
        self._others = (colliders.piece_kind != AREA).nonzero()[0]
        self.shapes = _trimmed(
            colliders.local.take(self._pieces).transformed(colliders.placement(self._rows)._replace(origin=0))
        )
        self._normals = -self.shapes.normals()

    def _tiles(self, field: TileField, low: Array, high: Array) -> Group | None:
        asking = (self._mask & field.bits).nonzero()[0]
        which, edges = field.near(outlines, low[asking], high[asking])
        if not len(which):
            return None
        which = asking[which]
        before, start, end, after = points = field.transform(edges[:, BEFORE : AFTER + 1].T)
        along = (end - start) / np.abs(end - start)
        outward = along * (-1j if field.transform.determinant > 0 else 1j)
        own, other = self.shapes.take(which), Convex(points[1:3], np.zeros(len(which)))
        normals = self._directions(which, np.array([outward, -outward]), own, other)
        # A plane that leans past an end of the edge is a surface only if the outline falls away there.
        lean = dot(normals, along)
        solid = dot(normals, outward) > -_LEVEL
        solid &= (lean < _LEVEL) | (dot(normals, after - end) < _LEVEL)
        solid &= (lean > -_LEVEL) | (dot(normals, before - start) < _LEVEL)
        margin, everywhere = edges[:, MARGIN].real, np.ones(len(which), np.int64)
        solid &= _stops(normals, margin, field.transform.y)
        gaps = convex.gaps_along(normals, own, other)
        pairs = Pairs(normals, gaps, solid, self._owner[which], everywhere * field.entity, -everywhere, margin)
        return Group(pairs, own, other, field)

    def _bodies(self, colliders: Colliders, boxes: Array, reach: Array) -> Group | None:
        low, high = (corner.take(self._others) for corner in colliders.boxes())
        # Another character may come this way in the same move.
        grow = np.append(reach, 0).take(self._number.take(colliders.owner.take(self._others))) * (1 + 1j)
        which, pieces = convex.meeting_boxes(boxes[0], boxes[1], low - grow, high + grow)
        pieces = self._others[pieces]
        rows = colliders.owner[pieces]
        wanted = (self._mask[which] & colliders.layer[rows] != 0) & (colliders.family[rows] != self._rows[which])
        if not wanted.any():
            return None
        which, pieces, rows = which[wanted], pieces[wanted], rows[wanted]
        own, other = self.shapes.take(which), _trimmed(colliders.placed(pieces))
        normals, margin = self._directions(which, other.normals(), own, other), colliders.margin[rows]
        solid = _stops(normals, margin, colliders.placement(rows).y)
        gaps = convex.gaps_along(normals, own, other)
        return Group(
            Pairs(normals, gaps, solid, self._owner[which], colliders.entities[rows], rows, margin), own, other, None
        )

    def _directions(self, which: Array, normals: Array, own: Convex, other: Convex) -> Array:
        directions = [normals, self._normals.take(which, axis=1)]
        if own.radius.any() or other.radius.any():
            directions.append(np.broadcast_to(_FAN, (len(_FAN), len(which))))
        return np.concatenate(directions)


def joined(groups: list[Group]) -> Pairs:
    """All the groups' pairs in order, with repeats of a plane filling out the shorter sets."""
    if len(groups) == 1:
        return groups[0].pairs
    planes = np.arange(max(len(group.pairs.gaps) for group in groups))
    padded = [[a.take(planes, axis=0, mode="clip") if a.ndim == 2 else a for a in group.pairs] for group in groups]
    return Pairs(*(np.concatenate(arrays, axis=-1) for arrays in zip(*padded, strict=True)))


def _stops(normals: Array, margin: Array, down: Array | complex) -> Array:
    """A one-way obstacle has surfaces only where they face its own top."""
    return np.asarray((margin == SOLID) | (dot(normals, down) < -0.01 * np.abs(down)))


def _trimmed(shapes: Convex) -> Convex:
    """Without the padding that only other shapes of the world needed."""
    used = (shapes.points[1:] != shapes.points[:-1]).any(axis=1).nonzero()[0]
    return Convex(shapes.points[: used[-1] + 2 if len(used) else 1], shapes.radius)
