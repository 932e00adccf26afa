"""Batches of convex shapes, and the one test that every query and character is built on.

Along any direction, two convex shapes have a gap. They overlap exactly when the gap is negative along every
side normal of both. Moving one shape changes each gap linearly, so a sweep is a ray clipped by those planes.
Arrays put the pair last, because numpy reduces over a short first axis much faster than over a short last one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, dot, spread
from mainframe_ecs.components.physics.shapes import Piece

_DENSE_PAIRS = 30_000
_COMPASS = np.array([1, 1j, -1, -1j])[:, None]


class Convex(NamedTuple):
    """`points` has shape (corners, n), padded by repeats. Each shape is its points' hull grown by `radius`."""

    points: Array
    radius: Array

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "Convex":
        width = max((len(core) for core, _ in pieces), default=1)
        points = np.array([core + core[-1:] * (width - len(core)) for core, _ in pieces], np.complex128)
        return cls(points.reshape(-1, width).T.copy(), np.array([radius for _, radius in pieces], np.float64))

    def take(self, which: Array) -> "Convex":
        return Convex(self.points.take(which, axis=1), self.radius.take(which))

    def moved(self, by: Array | complex) -> "Convex":
        return Convex(self.points + by, self.radius)

    def transformed(self, transform: Affine) -> "Convex":
        """A round shape stays round under an uneven scale, and keeps its area."""
        return Convex(transform(self.points), self.radius * np.sqrt(np.abs(transform.determinant)))

    def boxes(self) -> tuple[Array, Array]:
        x, y, grow = self.points.real, self.points.imag, self.radius * (1 + 1j)
        return x.min(axis=0) + 1j * y.min(axis=0) - grow, x.max(axis=0) + 1j * y.max(axis=0) + grow

    def normals(self) -> Array:
        """Unit directions among which are all the sides' outward normals, and a segment's two ends."""
        points = self.points
        if len(points) == 1:
            return np.broadcast_to(_COMPASS, (4, points.shape[1]))
        sides = np.concatenate([points[1:], points[:1]]) - points
        lengths = np.abs(sides)
        along = np.divide(sides, lengths, out=np.ones_like(sides), where=lengths > 0)
        if len(points) > 2:
            turn = (sides.conjugate() * (points.mean(axis=0) - points)).imag.sum(axis=0)
            if (np.abs(turn) > 1e-9).all():
                return np.asarray(along * np.where(turn > 0, -1j, 1j))  # a mirror reverses the winding
            return np.concatenate([along * np.where(turn > 0, -1j, 1j), along[0] * _COMPASS])
        return np.asarray(along[0] * _COMPASS)


def gaps_along(directions: Array, a: Convex, b: Convex) -> Array:
    """How far `a` is beyond `b` along each direction: shape (directions, n)."""
    turned = directions.conjugate()
    near = (a.points[:, None] * turned).real.min(axis=0)
    far = (b.points[:, None] * turned).real.max(axis=0)
    return np.asarray(near - far - (a.radius + b.radius))


def separating_directions(a: Convex, b: Convex) -> Array:
    """Directions, out of `b`, among which is the best one for the pair as it lies now."""
    directions = [b.normals(), -a.normals()]
    if a.radius.any() or b.radius.any():
        directions.append(corner_direction(a, b)[None])
    return np.concatenate(directions)


def corner_direction(a: Convex, b: Convex) -> Array:
    """From the corner of `b` to the corner of `a` that are closest: where round shapes meet, if not on a side."""
    between = (a.points[:, None] - b.points).reshape(-1, len(a.radius))
    closest = best_of(between, -np.abs(between))
    return np.asarray(np.divide(closest, np.abs(closest), out=np.ones_like(closest), where=closest != 0))


def separation(a: Convex, b: Convex) -> tuple[Array, Array]:
    """Each pair's widest gap, which is negative when they overlap, and its direction."""
    if not len(a.radius):
        return np.zeros(0), np.zeros(0, np.complex128)
    directions = separating_directions(a, b)
    gaps = gaps_along(directions, a, b)
    return gaps.max(axis=0), best_of(directions, gaps)


def best_of(values: Array, scores: Array) -> Array:
    """For each pair, the value whose score is highest."""
    return np.asarray(values[scores.argmax(axis=0), np.arange(values.shape[1])])


def clip_motion(gaps: Array, rates: Array) -> tuple[Array, Array]:
    """Sweep pairs whose gaps change by `rates` over the motion.

    Returns the share of the motion at which each plane is crossed inwards, and whether the pair is hit.
    It is hit at the last of those crossings. A pair that starts overlapping is not hit.
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossings = -gaps / (rates + 0.0)  # adding zero makes -0.0 positive
    closing = rates < 0
    entries = np.where(closing, crossings, -np.inf)
    entry = entries.max(axis=0)
    return entries, (entry >= 0) & (entry <= 1) & (entry <= np.where(closing, np.inf, crossings).min(axis=0))


def contact_points(a: Convex, b: Convex, normals: Array) -> Array:
    """For touching pairs, the middle of what they share, on the surface of `b`."""
    turned = normals.conjugate()
    own, other = a.points * turned, b.points * turned  # real along the normal, imaginary across it
    surface = other.real.max(axis=0)
    own_side, other_side = own.real <= own.real.min(axis=0) + 1e-6, other.real >= surface - 1e-6
    start = np.where(other_side, other.imag, np.inf).min(axis=0)
    end = np.where(other_side, other.imag, -np.inf).max(axis=0)
    low = np.clip(np.where(own_side, own.imag, np.inf).min(axis=0), start, end)
    high = np.clip(np.where(own_side, own.imag, -np.inf).max(axis=0), start, end)
    return np.asarray((surface + b.radius + 0.5j * (low + high)) * normals)


def slide(vectors: Array, normals: Array) -> Array:
    """What is left of vectors along surfaces."""
    return np.asarray(vectors - normals * dot(vectors, normals))


def boxes_meet(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    ahead, behind = other_high - low, high - other_low
    return np.asarray(np.minimum(np.minimum(ahead.real, ahead.imag), np.minimum(behind.real, behind.imag)) >= 0)


def meeting_boxes(low: Array, high: Array, other_low: Array, other_high: Array) -> tuple[Array, Array]:
    """The indices of every pair of boxes that touch, ordered by the first and then the second."""
    if len(low) * len(other_low) <= _DENSE_PAIRS or min(len(low), len(other_low)) < 4:
        first, second = boxes_meet(low[:, None], high[:, None], other_low, other_high).nonzero()
        return first, second
    # Along x, one of two overlapping spans starts inside the other.
    a, b = _starting_inside(low.real, high.real, other_low.real, "left")
    d, c = _starting_inside(other_low.real, other_high.real, low.real, "right")
    first, second = np.concatenate([a, c]), np.concatenate([b, d])
    met = boxes_meet(low[first], high[first], other_low[second], other_high[second])
    first, second = np.divmod(np.sort(first[met] * len(other_low) + second[met]), len(other_low))
    return first, second


def _starting_inside(low: Array, high: Array, starts: Array, side: str) -> tuple[Array, Array]:
    order = starts.argsort()
    first = starts[order].searchsorted(low, "left" if side == "left" else "right")
    span, found = spread(first, starts[order].searchsorted(high, "right") - first)
    return span, order[found]
