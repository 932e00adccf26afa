"""Tests for crowds that have no colliders: many points against the tiles, and against each other."""

import numpy as np

from mainframe_ecs.components.arrays import Array, as_pairs
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.tile_table import PICTURE
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.queries import POINT_SLACK
from mainframe_ecs.systems.physics.tile_fields import TileField, current_fields
from mainframe_ecs.systems.physics.tile_geometry import merged_pieces


def in_tiles(store: Store, points: Array, mask: int) -> Array:
    inside = np.zeros(len(points), bool)
    for field in current_fields(store):
        if field.bits & mask and len(points):
            inside |= _in_field(field, points)
    return inside


def _in_field(field: TileField, points: Array) -> Array:
    """A look at its cell settles a point, unless a shape covers only part of that cell or may reach into it."""
    grid, solids = field.grid, field.solids
    x, y = (np.clip(each, -(2**31), 2**31 - 1) for each in grid.cells_at(field.inverse(points)))
    pictures = field.layer.tile_set._table.codes(field.pool.get_many(x, y)) & PICTURE
    inside, is_partial = solids.full.take(pictures), ~solids.full & (solids.pieces.counts > 0)
    if not is_partial.any():
        return np.asarray(inside)
    stays_in = grid.is_square and solids.reach.real <= grid.size.real / 2 and solids.reach.imag <= grid.size.imag / 2
    if len(unsure := (is_partial.take(pictures) if stays_in else ~inside).nonzero()[0]):
        which, rows = field.near(merged_pieces, points[unsure], points[unsure])
        dots = convex.Convex(points[unsure[which]][None], np.zeros(len(which)))
        inside[unsure[which[convex.separation(dots, field.pieces(rows))[0] + POINT_SLACK < 0]]] = True
    return np.asarray(inside)


def near_pairs(first: Array, second: Array, radius: Array, other_radius: Array) -> tuple[Array, Array]:
    """The indices of each pair of complex points that are no further apart than their two radii, in order."""
    from scipy.spatial import cKDTree

    if not (len(first) and len(second)):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    trees = [cKDTree(as_pairs(each), leafsize=32, balanced_tree=False, compact_nodes=False) for each in (first, second)]
    found = trees[0].sparse_distance_matrix(trees[1], radius.max() + other_radius.max(), output_type="ndarray")
    reach = np.broadcast_to(radius, len(first))[found["i"]] + np.broadcast_to(other_radius, len(second))[found["j"]]
    own, other = np.divmod(np.sort((found["i"] * len(second) + found["j"])[found["v"] <= reach]), len(second))
    return own, other
