"""Anti-aliased shapes. Each is one patch, of which a pixel shows the share that the shape's outline encloses.

The outline's points follow the patch as patches of no size, so that they reach the GPU as any other does, and
`outlines.wgsl` reads them there. As nothing is cut into triangles, a shape has no seams.
"""

import itertools
import math

import numpy as np

from mainframe_ecs.components.canvas.figures import Form, Patch, Rgba
from mainframe_ecs.components.math.arrays import Array, cross, dot
from mainframe_ecs.components.math.polygons import Outline

MITRE_LIMIT = 4  # widths: a sharper corner is cut off
_SHORTEST_RUN = 4  # edges; the shader has the same number


def filled(outline: Outline, color: Rgba) -> list[Patch]:
    """Return the patches of a plain shape. It is drawn in the smaller of its upright box and its longest edge's."""
    if len(outline) < 3:
        return []
    longest = max((point - outline[at - 1] for at, point in enumerate(outline)), key=abs) or 1
    boxes = [_box_along(direction, outline, color) for direction in (1, longest / abs(longest))]
    return cut_to(outline, min(boxes, key=lambda box: abs(box.across * box.down)))


def cut_to(outline: Outline, patch: Patch) -> list[Patch]:
    """Return a patch that shows only inside an outline, and then the outline's points.

    The size of a point's region carries two numbers. The first point has the count of points and the patch's inner
    sides. Each other has how far the run of edges that it halves strays from a straight line.
    """
    if not cross(patch.across, patch.down):
        return []
    sizes = [(len(outline), _inner_sides(patch, outline)), *((stray, 0) for stray in _strays(outline)[1:].tolist())]
    points = [
        Patch(point, 0j, 0j, patch.color, Form.POINT, region=(0, 0, *size))
        for point, size in zip(outline, sizes, strict=True)
    ]
    return [patch._replace(form=Form.OUTLINED, outline=outline), *points]


def of_rect(x: float, y: float, width: float, height: float) -> Outline:
    return complex(x, y), complex(x + width, y), complex(x + width, y + height), complex(x, y + height)


def ring(outer: Outline, inner: Outline) -> Outline:
    """Return the outline of what lies between two that run the same way. The bridge there and back encloses nothing."""
    return *outer, outer[0], inner[0], *reversed(inner)


def of_line(path: list[complex], half_width: float, closed: bool) -> Outline:
    """Return the outline of a line through points, none of which repeats the one before."""
    steps = [end - start for start, end in itertools.pairwise(path + path[:1] * closed)]
    if not steps:
        return ()
    left, right = (_edge_of_line(path, steps, offset, closed) for offset in (half_width, -half_width))
    return ring(left, right) if closed else (*left, *reversed(right))


def _edge_of_line(path: list[complex], steps: list[complex], offset: float, closed: bool) -> Outline:
    points = []
    for at, point in enumerate(path):
        arriving = steps[at - 1] if at or closed else steps[0]
        leaving = steps[min(at, len(steps) - 1)]
        before, after = (1j * offset * step / abs(step) for step in (arriving, leaving))
        bisector = (before + after) / (2 * abs(offset))
        if abs(bisector) * MITRE_LIMIT >= 1:
            mitre = abs(offset) * bisector / abs(bisector) ** 2
            is_inside = cross(arriving, leaving) * offset > 0
            if not is_inside or 2 * abs(mitre - before) <= min(abs(arriving), abs(leaving)):
                points.append(point + mitre)
                continue
        # Without room for a mitre, each step ends square, so that it cannot fold over and leave a hole.
        points += [point + before, point, point + after]
    return tuple(points)


def _box_along(direction: complex, outline: Outline, color: Rgba) -> Patch:
    turned = [point / direction for point in outline]
    xs = [point.real for point in turned]
    ys = [point.imag for point in turned]
    corner = complex(min(xs), min(ys))
    return Patch(
        corner * direction, complex((max(xs) - min(xs)) * direction), 1j * (max(ys) - min(ys)) * direction, color
    )


def _inner_sides(patch: Patch, outline: Outline) -> int:
    """Return a bit for each of the left, top, right and bottom that the outline passes, as other patches lie there."""
    area = cross(patch.across, patch.down)
    us = [cross(point - patch.corner, patch.down) / area for point in outline]
    vs = [cross(patch.across, point - patch.corner) / area for point in outline]
    overhangs = -min(us), -min(vs), max(us) - 1, max(vs) - 1
    return sum(1 << side for side, overhang in enumerate(overhangs) if overhang > 1e-6)


def _strays(outline: Outline) -> Array:
    """Measure each aligned run of 4, 8, 16 or more edges, so that a pixel far from one can take it for one edge."""
    count = len(outline)
    strays = np.zeros(count)
    run = _SHORTEST_RUN
    while run < count:
        runs = math.ceil(count / run)
        points = np.array(outline + outline[:1] * (runs * run + 1 - count))
        starts = points[:-1:run, None]
        chords = points[run::run, None] - starts
        away = points[:-1].reshape(runs, run) - starts
        along = (dot(away, chords) / np.maximum(dot(chords, chords), 1e-30)).clip(0, 1)
        middles = strays[run // 2 :: run]
        middles[:] = np.abs(away - along * chords).max(axis=1)[: len(middles)]
        run *= 2
    return strays
