"""Collision shapes as coloured lines."""

import numpy as np

from mainframe_ecs.components.affine import Bounds
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import DebugVisibility, TileMapLayer
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.colliders import current_colliders
from mainframe_ecs.systems.physics.space import Space
from mainframe_ecs.systems.physics.tile_fields import current_fields
from mainframe_ecs.systems.physics.tile_geometry import END, MARGIN, START, outlines

# Static, kinematic, dynamic, character and area, and then one-way.
COLORS = np.array([(0, 230, 255), (90, 140, 255), (255, 150, 40), (255, 80, 220), (110, 255, 110), (255, 240, 60)])
_ONE_WAY = len(COLORS) - 1
_FORCED, _NOT_HIDDEN = {DebugVisibility.FORCE_SHOW}, {DebugVisibility.FORCE_SHOW, DebugVisibility.DEFAULT}
_ROUND = np.exp(2j * np.pi * (np.arange(32) + 0.5) / 32)[:, None]


def collision_lines(store: Store, view: Bounds, *, everything: bool = False) -> tuple[Array, Array] | None:
    """The ends of the lines in view, with shape (n, 2), and their RGB colours. None if none are shown."""
    everything = everything or store.service(Space).shows_shapes
    shown = _NOT_HIDDEN if everything else _FORCED
    if not everything and not any(
        layer.collision_visibility_mode in shown for _, layer in store.objects.all(TileMapLayer)
    ):
        return None
    low, high = np.array([complex(view.left, view.top)]), np.array([complex(view.right, view.bottom)])
    lines, kinds = [np.zeros((0, 2), np.complex128)], [np.zeros(0, np.intp)]
    for field in current_fields(store):
        if field.layer.collision_visibility_mode in shown:
            _, edges = field.near(outlines, low, high)
            lines.append(field.transform(edges[:, [START, END]]))
            kinds.append((edges[:, MARGIN] != SOLID) * _ONE_WAY)
    if everything:
        colliders = current_colliders(store)
        pieces = convex.boxes_meet(low, high, *colliders.boxes()).nonzero()[0]
        shapes, rows = colliders.placed(pieces), colliders.owner[pieces]
        kind = np.where(colliders.margin[rows] == SOLID, colliders.kind[rows], _ONE_WAY)
        for which in ((shapes.radius == 0).nonzero()[0], shapes.radius.nonzero()[0]):
            border = _border(shapes.take(which))
            lines.append(np.stack([border, np.roll(border, -1, axis=0)], axis=-1).reshape(-1, 2))
            kinds.append(np.tile(kind[which], len(border)))
    return np.concatenate(lines), COLORS[np.concatenate(kinds)]


def _border(shapes: convex.Convex) -> Array:
    if not shapes.radius.any():
        return shapes.points
    farthest = (shapes.points[:, None] * _ROUND.conjugate()).real.argmax(axis=0)
    return np.asarray(np.take_along_axis(shapes.points, farthest, axis=0) + _ROUND * shapes.radius)
