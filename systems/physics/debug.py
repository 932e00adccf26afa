"""Collision shapes, joints and rays as coloured lines."""

from collections.abc import Callable

import numpy as np

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import DebugVisibility, TileMapLayer
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics.colliders import BodyKind, Colliders
from mainframe_ecs.systems.physics.outlines import trace
from mainframe_ecs.systems.physics.queries import Queries
from mainframe_ecs.systems.physics.space import Space

# Static, kinematic, dynamic, character and area, and then one-way, and joints and rays.
COLORS = np.array(
    [(0, 230, 255), (90, 140, 255), (255, 150, 40), (255, 80, 220), (110, 255, 110), (255, 240, 60), (255, 255, 255)]
)
_ONE_WAY = len(BodyKind)
_JOINT = _ONE_WAY + 1
_FORCED = {DebugVisibility.FORCE_SHOW}
_NOT_HIDDEN = {DebugVisibility.FORCE_SHOW, DebugVisibility.DEFAULT}
_ROUND = np.exp(2j * np.pi * (np.arange(33) + 0.5) / 32)


def collision_lines(store: Store, view: Bounds, *, everything: bool = False) -> tuple[Array, Array] | None:
    """The ends of the lines in view, with shape (n, 2), and their RGB colours. None if none are shown."""
    everything = everything or store.service(Space).shows_shapes
    shown = _NOT_HIDDEN if everything else _FORCED
    if not everything and not any(
        layer.collision_visibility_mode in shown for _, layer in store.objects.all(TileMapLayer)
    ):
        return None
    paths = _tile_paths(store, view, lambda layer: layer.collision_visibility_mode in shown)
    if everything:
        from mainframe_ecs.systems.physics.joint_lines import joint_paths, ray_paths  # most games never load these

        for _, kind, _, is_one_way, corners, radius in store.service(Queries).pieces_in(view):
            paths.append((_border(corners, radius), _ONE_WAY if is_one_way else kind))
        paths += [(path, _JOINT) for path in joint_paths(store, view) + ray_paths(store, view)]
    return _as_lines(paths)


def layer_lines(store: Store, layer: TileMapLayer, view: Bounds) -> tuple[Array, Array]:
    """As `collision_lines`, of one layer, whatever its settings say of showing them."""
    return _as_lines(_tile_paths(store, view, lambda each: each is layer))


def _as_lines(paths: list[tuple[list[complex], int]]) -> tuple[Array, Array]:
    starts = [point for points, _ in paths for point in points[:-1]]
    ends = [point for points, _ in paths for point in points[1:]]
    kinds = np.array([kind for points, kind in paths for _ in points[1:]], np.intp)
    return np.array([starts, ends], np.complex128).T.copy(), COLORS[kinds]


def _tile_paths(store: Store, view: Bounds, shows: Callable[[TileMapLayer], bool]) -> list[tuple[list[complex], int]]:
    colliders = store.service(Colliders)
    colliders.update()
    paths = []
    for body in colliders.tile_bodies():
        if shows(body.field.layer):
            transform = Affine(*body.axes_and_origin)
            for key in sorted(body.field.chunks_near(np.array([view], np.float64))):
                placed = transform._replace(origin=transform(body.field.anchor_of(key)))
                for _, points, _, margin, _ in trace(body.field, key, placed):
                    kind = BodyKind.STATIC if margin == SOLID else _ONE_WAY
                    paths.append((np.frombuffer(points, np.complex128).tolist(), int(kind)))
    return paths


def _border(corners: list[complex], radius: float) -> list[complex]:
    """Return the points around a piece, with the first again at the end."""
    if not radius:
        return [*corners, corners[0]]
    core = np.array(corners)
    border: list[complex] = (core[(core[:, None] * _ROUND.conjugate()).real.argmax(axis=0)] + _ROUND * radius).tolist()
    return border
