"""pybox2d, and the fixtures that our shapes become. Everything here is in metres."""

import cmath
import ctypes
import warnings
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, cross, dot
from mainframe_ecs.components.math.polygons import Outline, area

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # as an error, SWIG's warning crashes the import
    import Box2D as b2

__all__ = ["b2"]

Pair = tuple[float, float]

SKIN = 0.02  # Box2D's shapes touch when they are this far apart
MAX_TRAVEL = 2.0  # in a step: Box2D's own limit
MAX_DISTANCE = 1e7  # from the origin
SHORTEST_LINK = 0.01  # of a chain; Box2D refuses one of half this
_WELD = 0.051  # Box2D joins a polygon's corners when they are closer than this, and fails if two are left
_THINNEST = 0.002


def pair(point: complex) -> Pair:
    return point.real, point.imag


def point(vector: Any) -> complex:
    return complex(vector[0], vector[1])


def abandon(world: Any) -> None:
    """Give up a world whose step was cut short. It stays locked, and to free it would abort the process."""
    world.thisown = False


def teleport(body: Any, position: Pair, angle: float) -> None:
    """Put a body somewhere else, and wake what touched it or is joined to it."""
    for edge in (*body.contacts, *body.joints):
        edge.other.awake = True
    body.transform = position, angle
    body.awake = True


def set_group(body: Any, group: int) -> None:
    for fixture in body.fixtures:
        if (bits := fixture.filterData).groupIndex != group:
            fixture.filterData = b2.b2Filter(categoryBits=bits.categoryBits, maskBits=bits.maskBits, groupIndex=group)


def chain(before: Pair | None, points: Array, after: Pair | None) -> Any:
    """`points` are complex, and `before` and `after` are its ghost vertices."""
    # The `vertices` property checks and converts each point in Python, which would be most of the cost of a map.
    # A b2Vec2 is two floats, as a complex64 is.
    vertices = b2.Box2D._b2Vec2Array(len(points))
    floats = points.astype(np.complex64).tobytes()
    ctypes.memmove(int(vertices.this), floats, len(floats))
    shape = b2.b2ChainShape()
    shape._b2ChainShape__create(vertices, len(points), False)
    if before:
        shape.SetPrevVertex(before)
    if after:
        shape.SetNextVertex(after)
    return shape


def edges(before: Pair | None, points: Array, after: Pair | None) -> list[Any]:
    """Return a chain's links as separate shapes, which may be of any length."""
    line = before, *map(pair, points.tolist()), after
    shapes = []
    for previous, start, end, following in zip(line, line[1:], line[2:], line[3:], strict=False):
        shape = b2.b2EdgeShape(vertex1=start, vertex2=end, hasVertex0=bool(previous), hasVertex3=bool(following))
        shape.vertex0 = previous or start
        shape.vertex3 = following or end
        shapes.append(shape)
    return shapes


def shapes_of(core: Outline, radius: float, *, moving: bool) -> list[Any]:
    """Return Box2D shapes for one convex piece. Whatever its size, Box2D will accept them."""
    radius = max(radius, _THINNEST) if radius else 0.0
    if len(core) > 2:
        return [_polygon(core)]
    circles = [b2.b2CircleShape(pos=pair(end), radius=radius) for end in core] if radius else []
    if len(core) == 1:
        return circles
    if not radius and not moving and abs(core[1] - core[0]) > _WELD:
        return [b2.b2EdgeShape(vertices=[pair(end) for end in core])]
    return [*circles, _box_along(core, core[1] - core[0], radius)]  # edges cannot collide with edges


def inset(core: Outline, radius: float, by: float) -> tuple[Outline, float]:
    """Return a piece that is about `by` smaller all round."""
    if radius:
        return core, max(radius - by, radius / 2)
    xs = [corner.real for corner in core]
    ys = [corner.imag for corner in core]
    middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
    across, down = (max(1 - 2 * by / max(max(values) - min(values), by), 0.5) for values in (xs, ys))
    return tuple(middle + complex((c - middle).real * across, (c - middle).imag * down) for c in core), 0.0


def mass_data(shapes: list[Any], mass: float) -> Any:
    """Return the mass data of `mass` spread evenly over some shapes."""
    parts = [shape.getMass(1.0) for shape in shapes]
    total = sum(part.mass for part in parts)
    if not total:
        return b2.b2MassData(mass=mass, center=(0, 0), I=mass)
    centre = sum(point(part.center) * part.mass for part in parts) / total
    # Box2D subtracts the centre's part in float32, and the rest must stay positive.
    inertia = max(sum(part.I for part in parts) / total, abs(centre) ** 2 * 1.0001 + 1e-8)
    return b2.b2MassData(mass=mass, center=pair(centre), I=mass * inertia)


def _polygon(core: Outline) -> Any:
    corners: list[complex] = []
    for corner in core:
        if all(abs(corner - kept) > _WELD for kept in corners):
            corners.append(corner)
    sides = [corner - core[at - 1] for at, corner in enumerate(core)]
    longest = max(sides, key=abs)
    is_box = len(core) == 4 and all(
        abs(dot(side, sides[at - 1])) <= 1e-9 * abs(longest) ** 2 for at, side in enumerate(sides)
    )
    far = max(map(abs, core))
    if is_box or len(corners) < 3 or abs(area(corners)) < max(abs(longest) * _THINNEST, far**2 * 1e-5):
        return _box_along(core, longest, 0)
    corners = [
        c
        for at, c in enumerate(corners)
        if abs(cross(c - corners[at - 1], corners[(at + 1) % len(corners)] - c)) > 1e-7
    ]
    if len(corners) < 3:
        return _box_along(core, longest, 0)
    return b2.b2PolygonShape(vertices=[pair(corner) for corner in (corners if area(corners) > 0 else corners[::-1])])


def _box_along(points: Outline, direction: complex, padding: float) -> Any:
    """Return the box around some points that lies along a direction, with `padding` on its two long sides."""
    angle = cmath.phase(direction)
    turn = cmath.exp(1j * angle)
    xs = [(each / turn).real for each in points]
    ys = [(each / turn).imag for each in points]
    middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2 * turn
    least = max(_THINNEST, max(map(abs, points)) * 1e-3)  # float32 loses the area of a small box far out
    shape = b2.b2PolygonShape()
    shape.SetAsBox(
        max((max(xs) - min(xs)) / 2, least), max((max(ys) - min(ys)) / 2 + padding, least), pair(middle), angle
    )
    return shape
