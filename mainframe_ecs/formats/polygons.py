"""Outlines as editors allow them, which may touch themselves, as the simple polygons that the engine takes."""

import math
from contextlib import suppress

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.math.polygons import area, convex_pieces, simple_polygon, triangles

_MAX_CUT_POINTS = 20_000


def simple_parts(points: Array) -> list[Array]:
    """Return the outline itself if it is simple, and otherwise convex parts that cover the same area.

    That serves for a keyhole, a pinch or a spike. An outline that crosses itself or has no inside gives no parts.
    """
    with suppress(ValueError):
        simple_polygon(points, "points")
        return [points]
    if not 3 <= len(points) <= _MAX_CUT_POINTS or not math.isfinite(whole := area(as_complex(points))):
        return []
    outline = tuple(as_complex(points if whole > 0 else points[::-1]).tolist())
    covered = sum(abs(area([outline[corner] for corner in each])) for each in triangles(outline))
    if not whole or not math.isclose(covered, abs(whole), rel_tol=1e-6):
        return []
    parts = []
    for piece in convex_pieces(outline):
        with suppress(ValueError):  # a sliver
            parts.append(as_pairs(np.array(simple_polygon(as_pairs(np.array(piece)), "points"))))
    return parts
