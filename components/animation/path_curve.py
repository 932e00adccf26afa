"""A curve for things to follow."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, frozen
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Numbers, Point, Points
from mainframe_ecs.components.schema.resource import Resource

_FARTHEST = 1e12  # pixels
_STEP = 2  # pixels: a bent stretch is cut into straight pieces of about this length
_FEWEST_PIECES = 32
_MOST_PIECES = 512


class PathCurve(Resource):
    """Bezier curves through some points. It never changes, and places on it are distances from its start.

    A handle is the offset from its point to a control point. With none the lines are straight, unless `smooth`
    chooses handles that round off every corner.
    """

    def __init__(
        self,
        points: Points,
        *,
        handles_in: Points = None,
        handles_out: Points = None,
        closed: bool = False,
        smooth: bool = False,
    ) -> None:
        self._closed = checks.flag(closed, "closed")
        self._points = _checked(points, "points", None)
        rounding = _tangents(self._points, self._closed) / 3 * checks.flag(smooth, "smooth")
        self._handles_in = _checked(-rounding if handles_in is None else handles_in, "handles_in", len(rounding))
        self._handles_out = _checked(rounding if handles_out is None else handles_out, "handles_out", len(rounding))
        self._pieces = self._flattened()

    @property
    def points(self) -> Array:
        return self._points

    @property
    def handles_in(self) -> Array:
        return self._handles_in

    @property
    def handles_out(self) -> Array:
        return self._handles_out

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def length(self) -> float:
        return float(self._pieces[0, -1])

    def point_at(self, distance: Numbers) -> Array:
        """Return the point at one distance, or the points at many. Past an end, it is that end."""
        distances, x, y, _ = self._pieces
        along = checks.numbers(distance, "distance")
        return np.stack([np.interp(along, distances, x), np.interp(along, distances, y)], axis=-1)

    def closest_distance(self, point: Point) -> float:
        """Return how far along the curve it comes nearest to a point."""
        distances, x, y, _ = self._pieces
        place = checks.point(point, "point")
        corners = x + 1j * y
        spans = np.diff(distances)
        ways = np.diff(corners) / np.where(spans > 0, spans, 1)
        along = np.clip(((place - corners[:-1]) * ways.conj()).real, 0, spans)
        if not len(along):
            return 0.0
        nearest = abs(corners[:-1] + along * ways - place).argmin()
        return float(distances[nearest] + along[nearest])

    def _flattened(self) -> Array:
        """Return the distance, x, y and heading of the corners of straight pieces, as four rows.

        Each of the curve's own points is there twice, with the headings on its two sides.
        """
        points, ins, outs = (
            each[:, 0] + 1j * each[:, 1] for each in (self._points, self._handles_in, self._handles_out)
        )
        stretches = []
        for start in range(len(points) - (not self._closed)):
            end = (start + 1) % len(points)
            controls = np.array([points[start], points[start] + outs[start], points[end] + ins[end], points[end]])
            if np.diff(controls).any():
                stretches.append(_stretch(controls))
        corners, ways = np.hstack(stretches) if stretches else (points[:1], np.ones(1))
        distances = np.concatenate([[0], abs(np.diff(corners)).cumsum()])
        return frozen(np.array([distances, corners.real, corners.imag, np.unwrap(np.angle(ways))]))

    def __hashed_state__(self) -> dict[str, Any]:
        return {"points": np.hstack([self._points, self._handles_in, self._handles_out]), "closed": self._closed}

    def __repr__(self) -> str:
        return f"<PathCurve of {len(self._points)} points and {self.length:g} pixels>"


def pieces_of(curve: PathCurve) -> Array:
    return curve._pieces


def _checked(value: Any, name: str, count: int | None) -> Array:
    points = checks.points(value, name)
    if points.ndim != 2 or not len(points) or count not in (None, len(points)):
        raise ValueError(f"{name} has shape {points.shape}; give a list of {count or 'one or more'} (x, y)")
    if abs(points).max() > _FARTHEST:
        raise ValueError(f"{name} reaches {abs(points).max():g}; keep it within {_FARTHEST:g} pixels")
    return frozen(points + 0.0)


def _tangents(points: Array, closed: bool) -> Array:
    """Return half of the way from each point's last neighbour to its next."""
    padded = np.pad(points, ((1, 1), (0, 0)), "wrap" if closed else "edge")
    return np.asarray((padded[2:] - padded[:-2]) / 2)


def _stretch(controls: Array) -> Array:
    """Return places along one Bezier curve, and its direction at each, as two complex rows."""
    a, b, c, d = controls
    if a == b and c == d:
        return np.array([[a, d], [d - a, d - a]])
    pieces = int(np.clip(abs(np.diff(controls)).sum() / _STEP, _FEWEST_PIECES, _MOST_PIECES))
    t = np.linspace(0, 1, pieces + 1)
    places = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
    t = t.clip(1e-9, 1 - 1e-9)  # at an end with no handle, the derivative is zero
    return np.array([places, (1 - t) ** 2 * (b - a) + 2 * (1 - t) * t * (c - b) + t**2 * (d - c)])
