"""A list of places that particles start from."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.particles.ramps import LARGEST, checked_colors
from mainframe_ecs.components.schema import checks


@dataclass(frozen=True, eq=False)
class EmissionPoints:
    """Each particle starts at one of `points`, picked at random.

    A point's normal turns its particles' direction, as if the emitter's +X lay along it, and its colour tints them.
    """

    points: Any
    _: KW_ONLY
    normals: Any = None
    colors: Any = None
    _starts: Array = field(init=False, repr=False, compare=False)
    _tints: Array | None = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        points = self._keep_pairs("points")
        if not len(points):
            raise ValueError("EmissionPoints.points is empty; give at least one point")
        normals = np.tile((1.0, 0.0), (len(points), 1)) if self.normals is None else self._keep_pairs("normals")
        tints = None
        if self.colors is not None:
            object.__setattr__(self, "colors", checked_colors(self.colors, "EmissionPoints.colors"))
            tints = np.array(self.colors, np.float32)
        for name, rows in (("normals", normals), ("colors", tints)):
            if rows is not None and len(rows) != len(points):
                raise ValueError(f"EmissionPoints has {len(rows)} {name} for {len(points)} points; give one for each")
        starts = np.column_stack([points, np.arctan2(normals[:, 1], normals[:, 0])])
        object.__setattr__(self, "_starts", np.ascontiguousarray(starts))  # the kernel reads it row by row
        object.__setattr__(self, "_tints", tints)

    def _keep_pairs(self, name: str) -> Array:
        pairs = checks.points(getattr(self, name), f"EmissionPoints.{name}").reshape(-1, 2)
        if (np.abs(pairs) > LARGEST).any():
            raise ValueError(f"EmissionPoints.{name} reaches past {LARGEST:g} pixels; move the emitter instead")
        object.__setattr__(self, name, tuple(map(tuple, pairs.tolist())))
        return pairs


def starts_of(points: EmissionPoints) -> Array:
    """Return a row of float64 for each point: its x, its y and the angle of its normal."""
    return points._starts


def tints_of(points: EmissionPoints) -> Array | None:
    """Return a row of four float32 for each point, if they have colours."""
    return points._tints
