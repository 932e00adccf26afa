"""Moving, turning and scaling entities. Points are complex, in the world's pixels."""

import cmath
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.follower import PathFollower
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.transforms.reader import canvas_root, global_transform, local_transform
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.control import Control, Rect, share_of
from mainframe_ecs.editor.controls import is_in_container, lay_out
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.mementos import Components, Rows
from mainframe_ecs.world.world import store_of

_DIGITS = 9  # a result is rounded to these decimals, so that a file has 16 where a sum gave 15.999999999999998


def to_world(document: Document, entity: int | None) -> Affine:
    """Return the transform from an entity's own space to the world. The editor lays canvas layers in the world too."""
    if not entity:
        return IDENTITY
    store = store_of(document.world)
    placed = global_transform(store, entity)
    if (canvas := document.component(canvas_root(store, entity), CanvasLayer)) is None:
        return placed
    return Affine.of(complex(*canvas.offset), canvas.rotation, complex(*canvas.scale)) @ placed


def outermost(document: Document, entities: Sequence[int]) -> Array:
    """Return those of some entities that are under none of the others."""
    chosen = np.array(entities, np.int64)
    if len(chosen) < 2:
        return chosen
    below = store_of(document.world).tree.with_descendants(chosen & INDEX)
    return chosen[~np.isin(document.world.parent(chosen) & INDEX, below)]


def move(document: Document, entities: Sequence[int], by: complex, *, merge: object = None) -> None:
    """Move entities along the world's axes. An entity whose ancestor moves too is left to follow it."""
    world = document.world
    if not len(chosen := _movable(document, entities)):
        return
    parents = world.parent(chosen)
    steps = np.full(len(chosen), by, complex)
    for parent in filter(None, set(parents.tolist())):
        outer = to_world(document, parent)
        steps[parents == parent] = outer.inverse().turn(by) if outer.determinant else 0
    with document.history.edit("Move", *_places_of(document, chosen), merge=merge):
        shift(document, chosen, steps)


def set_position(document: Document, entity: int, xy: Any, *, merge: object = None) -> None:
    """Put an entity at a point of its parent's space."""
    step = complex(*xy) - complex(*document.world.get(entity, Position).xy)
    with document.history.edit("Set Position.xy", *_places_of(document, np.array([entity])), merge=merge):
        shift(document, np.array([entity]), np.array([step]))


def _places_of(document: Document, entities: Array) -> list[Memento]:
    kinds = Position, Control, Rect, PathFollower
    having = {kind: entities[document.world.has(entities, kind)] for kind in kinds}
    return [Rows(store_of(document.world), some, kind) for kind, some in having.items() if len(some)]


def anchors_for(point: Anchor | None) -> list[float]:
    """Return the anchors that pin a control to one of nine points of its parent or, with None, to all its sides."""
    return [0, 0, 1, 1] if point is None else [share_of(point, 0), share_of(point, 1)] * 2


def anchor(document: Document, entity: int, point: Anchor | None) -> None:
    """Pin a control to a point of its parent, and move it there. With None, it fills its parent."""
    world = document.world
    lay_out(store_of(world))
    size = np.tile(world.get(entity, Rect).size, 2) * (point is not None)
    offsets = size * (np.array([0, 0, 1, 1]) - anchors_for(point)) + 0.0
    with document.history.edit("Anchor", Rows(store_of(world), entity, Control)):
        world.set(entity, Control, anchors=anchors_for(point), offsets=offsets, grow=point or Anchor.TOP_LEFT)


def shift(document: Document, entities: Array, steps: Array) -> None:
    """Move entities in their parents' spaces, with no undo. A control moves by its offsets, and a path moves along."""
    world = document.world
    is_control = world.has(entities, Control)
    places = as_complex(world.get(entities, Position).xy) + steps * ~is_control
    world.set(entities, Position(as_pairs(places).round(_DIGITS) + 0.0))
    for entity, step in zip(entities[is_control].tolist(), as_pairs(steps[is_control]), strict=True):
        control = world.get(entity, Control)
        control.offsets = (control.offsets + np.tile(step, 2)).round(_DIGITS)
    follows = world.has(entities, PathFollower)
    for entity, step in zip(entities[follows].tolist(), as_pairs(steps[follows]), strict=True):
        follower = world.get(entity, PathFollower)
        follower.curve = with_points(follower.curve, follower.curve.points + step)


def with_points(curve: PathCurve, points: Array) -> PathCurve:
    """Return a curve like another, through other points. Handles that were set by hand stay while their points do."""
    if is_smooth(curve) or len(points) != len(curve.points):
        return PathCurve(points, closed=curve.closed, smooth=bool(curve.handles_out.any()))
    return PathCurve(points, handles_in=curve.handles_in, handles_out=curve.handles_out, closed=curve.closed)


def is_smooth(curve: PathCurve) -> bool:
    smooth = PathCurve(curve.points, closed=curve.closed, smooth=True)
    return bool(curve.handles_out.any()) and np.allclose(smooth.handles_out, curve.handles_out)


def rotate(document: Document, entities: Sequence[int], angle: float, about: complex, *, merge: object = None) -> None:
    turn = cmath.exp(1j * angle)
    with document.history.edit("Rotate", merge=merge) as mementos:
        for entity in _placed(document, entities, mementos):
            mirror = math.copysign(1, to_world(document, document.world.parent(entity)).determinant)
            _put_at(document, entity, about + (to_world(document, entity).origin - about) * turn)
            document.world.add(entity, Rotation(_angle_of(document, entity) + angle * mirror))


def scale(
    document: Document, entities: Sequence[int], factors: complex, about: complex, *, merge: object = None
) -> None:
    """Stretch each entity along its own axes. Several also spread from a point."""
    stretch = Affine.of(0j, 0, factors)
    with document.history.edit("Scale", merge=merge) as mementos:
        for entity in _placed(document, entities, mementos):
            _put_at(document, entity, about + stretch(to_world(document, entity).origin - about))
            document.world.add(entity, Scale(as_pairs(stretch(_scale_of(document, entity))).round(_DIGITS)))


def put_back(document: Document, entity: int, placed: Affine) -> None:
    """Give an entity that has a new parent its old place in the world, with no undo. Only a skew is lost."""
    world = document.world
    store = store_of(world)
    outer = to_world(document, world.parent(entity))
    if not outer.determinant or world.has(entity, CanvasLayer) or is_in_container(store, entity):
        return
    wanted = outer.inverse() @ placed
    if not np.allclose(wanted[:2], local_transform(store, entity)[:2], 0, 10**-_DIGITS):
        mirror = math.copysign(1, _scale_of(document, entity).real)  # what was flipped across stays so
        angle, size = wanted._replace(x=wanted.x * mirror).angle_and_scale()
        factors = round(size.real * mirror, _DIGITS), round(size.imag, _DIGITS)
        if not math.isclose(angle, _angle_of(document, entity), abs_tol=10**-_DIGITS):
            world.add(entity, Rotation(angle))
        if complex(*factors) != _scale_of(document, entity):
            world.add(entity, Scale(factors))
        lay_out(store)
    _put_at(document, entity, placed.origin)


def _put_at(document: Document, entity: int, point: complex) -> None:
    outer = to_world(document, document.world.parent(entity))
    travel = point - to_world(document, entity).origin
    if outer.determinant and abs(travel) > 10**-_DIGITS:
        if not document.world.has(entity, Position):
            document.world.add(entity, Position())
        shift(document, np.array([entity]), np.array([outer.inverse().turn(travel)]))


def _movable(document: Document, entities: Sequence[int]) -> Array:
    world = document.world
    chosen = np.array(entities, np.int64)
    chosen = outermost(document, chosen[world.has(chosen, Position)].tolist())
    for entity in chosen[world.has(chosen, Control)].tolist():
        if is_in_container(store_of(world), entity):
            raise ValueError(f"{world.name(entity) or 'This control'} is placed by its container; move the container")
    return chosen


def _placed(document: Document, entities: Sequence[int], mementos: list[Memento]) -> list[int]:
    """Return the entities that a turn or a stretch changes, and remember them as they are."""
    chosen: list[int] = _movable(document, entities).tolist()
    mementos += [Components(store_of(document.world), each) for each in chosen]
    return chosen


def _angle_of(document: Document, entity: int) -> float:
    rotation = document.component(entity, Rotation)
    return 0.0 if rotation is None else float(rotation.angle)


def _scale_of(document: Document, entity: int) -> complex:
    factors = document.component(entity, Scale)
    return 1 + 1j if factors is None else complex(*factors.xy)
