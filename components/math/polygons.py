"""Checking polygons, and cutting them into convex pieces.

A checked polygon is a tuple of complex points that runs clockwise on screen, so the outward normal of an
edge is its direction times `-1j`.
"""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs, cross, dot
from mainframe_ecs.components.schema import checks

Outline = tuple[complex, ...]

MAX_CORNERS = 8  # Box2D's limit for one convex shape
MAX_POINTS = 2000
_STRAIGHT = 1e-9  # the sine of an angle that is no corner


def simple_polygon(value: Any, name: str) -> Outline:
    """Refuse a polygon that has no area or that meets itself. Repeated and collinear points are dropped."""
    array = checks.points(value, name)
    if array.ndim != 2 or not 3 <= len(array) <= MAX_POINTS:
        raise ValueError(f"{name} is {checks.show(value)}; give from 3 to {MAX_POINTS} points (x, y)")
    points = as_complex(array)
    points = points[np.abs(points - np.roll(points, 1)) > 1e-9]
    before, after = points - np.roll(points, 1), np.roll(points, -1) - points
    straight = np.abs(cross(before, after)) <= _STRAIGHT * np.abs(before * after)
    corners = points[~straight | (dot(before, after) < 0)]
    if straight.all():
        raise ValueError(f"{name} is {checks.show(value)}, whose points lie on one line; give it an area")
    if _meets_itself(corners):
        raise ValueError(f"{name} is {checks.show(value)}, which crosses itself; list the corners in order")
    return tuple((corners if area(corners) > 0 else corners[::-1]).tolist())


def area(points: Any) -> float:
    """Positive for a polygon that runs clockwise on screen."""
    relative = np.asarray(points) - points[0]
    return float(cross(relative, np.roll(relative, -1)).sum() / 2)


def triangles(outline: Outline) -> list[tuple[int, ...]]:
    """Triangles that tile the outline, as indices of its corners, each clockwise on screen."""
    import mapbox_earcut

    corners = mapbox_earcut.triangulate_float64(as_pairs(np.array(outline)), np.array([len(outline)], np.uint32))
    sizes = [(each, area([outline[corner] for corner in each])) for each in corners.reshape(-1, 3).tolist()]
    return [tuple(each if size > 0 else each[::-1]) for each, size in sizes if size]


def convex_pieces(outline: Outline) -> list[Outline]:
    """Convex polygons of at most `MAX_CORNERS` that tile the outline: triangles, merged while they stay so."""
    if len(outline) <= MAX_CORNERS and _is_convex(outline):
        return [outline]
    piece_of: dict[tuple[int, int], tuple[int, ...]] = {}  # by directed edge
    for triangle in triangles(outline):
        piece_of |= dict.fromkeys(_edges(triangle), triangle)
    for start, end in list(piece_of):
        if (start, end) in piece_of and (end, start) in piece_of:
            merged = _from(piece_of[start, end], end)[:-1] + _from(piece_of[end, start], start)[:-1]
            if len(merged) <= MAX_CORNERS and _is_convex([outline[corner] for corner in merged]):
                del piece_of[start, end], piece_of[end, start]
                piece_of |= dict.fromkeys(_edges(merged), merged)
    return [tuple(outline[corner] for corner in piece) for piece in dict.fromkeys(piece_of.values())]


def _edges(piece: tuple[int, ...]) -> list[tuple[int, int]]:
    return list(zip(piece, piece[1:] + piece[:1], strict=True))


def _from(piece: tuple[int, ...], corner: int) -> tuple[int, ...]:
    at = piece.index(corner)
    return piece[at:] + piece[:at]


def _is_convex(points: Any) -> bool:
    sides = [points[index] - points[index - 1] for index in range(len(points))]
    return all(cross(sides[at - 1], side) >= -_STRAIGHT for at, side in enumerate(sides))


def _meets_itself(corners: Array) -> bool:
    sides = np.roll(corners, -1) - corners
    if (cross(sides, np.roll(sides, -1)) == 0).any():  # a spike that doubles back
        return True
    first, second = np.triu_indices(len(corners), 2)
    apart = second - first < len(corners) - 1
    first, second = first[apart], second[apart]
    a = sides[first]
    b = sides[second]
    gap = corners[second] - corners[first]
    straddle = (cross(a, gap) * cross(a, gap + b) <= 0) & (cross(b, -gap) * cross(b, a - gap) <= 0)
    near = dot(a, gap)
    far = dot(a, gap + b)
    reaches = (np.maximum(near, far) >= 0) & (np.minimum(near, far) <= dot(a, a))
    return bool((straddle & (reaches | (cross(a, b) != 0))).any())
