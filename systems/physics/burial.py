"""Bodies inside solid tiles. They feel only the outline, so one that is wholly inside needs a way out."""

import numpy as np

from mainframe_ecs.components.arrays import Array, dot
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.colliders import Colliders
from mainframe_ecs.systems.physics.convex import Convex
from mainframe_ecs.systems.physics.tile_fields import TileField
from mainframe_ecs.systems.physics.tile_geometry import END, MARGIN, START, merged_pieces, outlines

_SEARCH = 2  # cells


def unbury(colliders: Colliders, rows: Array, fields: list[TileField]) -> Array:
    """For each collider, the push that brings it out by the nearest surface: 0 if free, NaN if too deep."""
    pushes = np.zeros(len(rows), np.complex128)
    solid = (colliders.piece_count[rows] > 0).nonzero()[0]
    low, high = colliders.placed(colliders.owner.searchsorted(rows[solid])).boxes()
    middles, halves = (low + high) / 2, (high - low) / 2
    for field in fields:
        asking = (colliders.mask[rows[solid]] & field.bits).nonzero()[0]
        which, pieces = field.near(merged_pieces, middles[asking], middles[asking])
        points = Convex(middles[asking[which]][None], np.zeros(len(which)))
        inside = (convex.separation(points, field.pieces(pieces))[0] <= 0) & (pieces[:, MARGIN] == SOLID)
        if inside.any():
            buried = np.unique(asking[which[inside]])
            ways, half = _way_out(field, middles[buried]), halves[buried]
            heading = np.exp(1j * np.angle(ways)) * (ways != 0)
            pushes[solid[buried]] = ways + heading * (
                np.abs(heading.real) * half.real + np.abs(heading.imag) * half.imag
            )
    return pushes


def _way_out(field: TileField, points: Array) -> Array:
    reach = field.transform.reach(field.grid.size * _SEARCH)
    which, edges = field.near(outlines, points - reach, points + reach)
    which, edges = which[edges[:, MARGIN] == SOLID], edges[edges[:, MARGIN] == SOLID]
    start, end = field.transform(edges[:, START]), field.transform(edges[:, END])
    along = np.clip(dot(points[which] - start, end - start) / np.abs(end - start) ** 2, 0, 1)
    ways = start + (end - start) * along - points[which]
    pushes = np.full(len(points), complex(np.nan))
    farthest_first = np.lexsort((-ways.imag, -np.abs(ways).round(6)))  # the last write wins: nearest, then upwards
    pushes[which[farthest_first]] = ways[farthest_first]
    return pushes
