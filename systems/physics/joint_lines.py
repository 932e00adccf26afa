"""Joints and rays as lines, to draw with the shapes. They come from the components, so Box2D need not have run."""

import cmath
import math
from typing import Any

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.physics.joints import JOINT_KINDS, UNLIMITED, SpringJoint, holder_of, space_of
from mainframe_ecs.components.physics.ray_cast import RayCast
from mainframe_ecs.components.storage.store import Store

_MARK = (2, 2j, -2, -2j, 2)  # pixels: a diamond around each anchor
_COILS = 8
_COIL_WIDTH = 3  # pixels to each side
_RAIL = 32  # pixels: how much is drawn of an axis that has no limit


def joint_paths(store: Store, view: Bounds) -> list[list[complex]]:
    """Return the points of each line of the enabled joints that are in view."""
    paths = []
    for kind in JOINT_KINDS:
        for column in store.columns(kind):
            for row, entity in enumerate(column.table.entities.tolist()):
                joint = column.row_values(row)
                body = joint["body"] or entity
                if joint["enabled"] and all(map(store.ids.is_alive, (body, joint["base"] or body))):
                    base = space_of(store, holder_of(store, kind, body, joint["base"]))
                    paths += _paths(kind, joint, space_of(store, body), base)
    return [path for path in paths if _is_in(view, path)]


def ray_paths(store: Store, view: Bounds) -> list[list[complex]]:
    """Return a line for each enabled ray in view, as far as it got, and a mark where it hit."""
    paths = []
    for column in store.columns(RayCast):
        for row, entity in enumerate(column.table.entities.tolist()):
            if (ray := column.row_values(row))["enabled"]:
                own = space_of(store, entity)
                end = own(complex(*ray["target"]) * ray["fraction"])
                paths.append([own.origin, end])
                if ray["hit"]:
                    paths.append([end + corner for corner in _MARK])
    return [path for path in paths if _is_in(view, path)]


def _paths(kind: type, joint: dict[str, Any], body: Affine, base: Affine) -> list[list[complex]]:
    near = body(complex(*joint["anchor"]))
    given = joint.get("base_anchor") or joint.get("target")
    far = base(complex(*(given or joint["_rest_point"]))) if given or joint["_is_joined"] else near
    paths = [[body.origin, near], _coil(near, far) if kind is SpringJoint else [near, far]]
    paths += [[end + corner for corner in _MARK] for end in (near, far)]
    if "axis" in joint:
        along = cmath.exp(1j * cmath.phase(base.turn(complex(*joint["axis"]))))
        stops = [limit if abs(limit) < UNLIMITED else math.copysign(_RAIL, limit) for limit in joint["limits"]]
        paths.append([far + along * stop for stop in stops])
    return paths


def _coil(start: complex, end: complex) -> list[complex]:
    side = 1j * _COIL_WIDTH * cmath.exp(1j * cmath.phase(end - start))
    turns = [start + (end - start) * (step + 0.5) / _COILS + side * (-1) ** step for step in range(_COILS)]
    return [start, *turns, end]


def _is_in(view: Bounds, path: list[complex]) -> bool:
    if not all(map(cmath.isfinite, path)):
        return False
    xs = [each.real for each in path]
    ys = [each.imag for each in path]
    return min(xs) <= view.right and max(xs) >= view.left and min(ys) <= view.bottom and max(ys) >= view.top
