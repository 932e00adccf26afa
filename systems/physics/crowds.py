"""Tests for crowds that have no colliders: many points against the tiles, and against each other."""

from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array, as_pairs
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.tile_table import PICTURE
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.queries import POINT_SLACK
from mainframe_ecs.systems.physics.tile_fields import TileField, current_fields
from mainframe_ecs.systems.physics.tile_geometry import merged_pieces

_BUCKET_STEPS = 4.0 ** np.arange(10)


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
    if not (len(first) and len(second)):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    usual = float(np.median(radius) + np.median(other_radius))
    radii, other_radii = np.broadcast_to(radius, len(first)), np.broadcast_to(other_radius, len(second))
    keys, other_buckets = [], _buckets(second, other_radius, usual)
    for own, tree, most in _buckets(first, radius, usual):
        for other, other_tree, other_most in other_buckets:
            found = tree.sparse_distance_matrix(other_tree, most + other_most, output_type="ndarray")
            i, j = own[found["i"]], other[found["j"]]
            keys.append((i * len(second) + j)[found["v"] <= radii[i] + other_radii[j]])
    own, other = np.divmod(np.sort(np.concatenate(keys)), len(second))
    return own, other


def _buckets(points: Array, radius: Array, usual: float) -> list[tuple[Array, Any, float]]:
    """Indices, a tree and the largest radius for each class of size, so that a giant widens only its own search."""
    from scipy.spatial import cKDTree

    def tree(chosen: Array) -> Any:
        return cKDTree(as_pairs(chosen), leafsize=32, balanced_tree=False, compact_nodes=False)

    if (most := float(radius.max())) <= 2 * usual:
        return [(np.arange(len(points)), tree(points), most)]
    limits = 2 * (usual or float(radius[radius > 0].min()) / 4) * _BUCKET_STEPS
    levels = limits.searchsorted(np.broadcast_to(radius, len(points)))
    groups = [(levels == level).nonzero()[0] for level in np.unique(levels)]
    return [(each, tree(points[each]), float(radius[each].max())) for each in groups]
