"""Whatever moves in a straight line until something turns it, and the vector sums that the systems share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import mainframe_ecs as mf

Array = NDArray[Any]


class Velocity(mf.Component):
    requires = (mf.Position,)
    xy: mf.Vec2


def move(world: mf.World, dt: float) -> None:
    for position, velocity in world.query(mf.Position, Velocity, readonly=Velocity):
        position.xy += velocity.xy * dt


def lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2))


def unit(vectors: Array) -> Array:
    """Return one vector or many at a length of 1. A zero stays zero."""
    return np.asarray(vectors / (lengths(vectors) + 1e-9)[..., None])


def sideways(vectors: Array) -> Array:
    return np.asarray(vectors[..., ::-1] * (-1, 1))


def headings(angles: ArrayLike) -> Array:
    return np.array([np.cos(angles), np.sin(angles)]).T


def angles_of(vectors: Array) -> Array:
    return np.asarray(np.arctan2(vectors[..., 1], vectors[..., 0]))


def around(count: int, start: float = 0) -> Array:
    """Return angles that are evenly spaced round a circle."""
    return start + np.arange(count) * (2 * np.pi / count)
