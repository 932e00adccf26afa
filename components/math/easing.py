"""Curves from 0 to 1, for tweens."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from mainframe_ecs.components.arrays import Array


class Ease(IntEnum):
    """IN starts gently, OUT ends gently, and IN_OUT does both. BACK and ELASTIC overshoot."""

    LINEAR = 0
    IN_SINE, OUT_SINE, IN_OUT_SINE = 3, 4, 5
    IN_QUAD, OUT_QUAD, IN_OUT_QUAD = 6, 7, 8
    IN_CUBIC, OUT_CUBIC, IN_OUT_CUBIC = 9, 10, 11
    IN_EXPO, OUT_EXPO, IN_OUT_EXPO = 12, 13, 14
    IN_BACK, OUT_BACK, IN_OUT_BACK = 15, 16, 17
    IN_ELASTIC, OUT_ELASTIC, IN_OUT_ELASTIC = 18, 19, 20
    IN_BOUNCE, OUT_BOUNCE, IN_OUT_BOUNCE = 21, 22, 23


_PULL = 1.70158  # overshoots by a tenth


def _expo(t: Array) -> Array:
    return np.asarray((2 ** (10 * t) - 1) / 1023)


def _bounce(t: Array) -> Array:
    """Parabolas of one curvature, each a quarter of the height of the next."""
    peaks, heights = np.array([0.5, 2, 5, 11]) / 11, np.array([1 / 64, 1 / 16, 1 / 4, 1])
    return np.asarray((heights - 121 / 16 * (t[:, None] - peaks) ** 2).max(axis=1))


# Each family's IN curve, by `ease // 3`.
_CURVES: tuple[Callable[[Array], Array], ...] = (
    lambda t: t,
    lambda t: 1 - np.cos(t * np.pi / 2),
    lambda t: t**2,
    lambda t: t**3,
    _expo,
    lambda t: t**2 * ((_PULL + 1) * t - _PULL),
    lambda t: _expo(t) * np.cos((1 - t) * 2 * np.pi / 0.3),
    _bounce,
)


def eased(eases: Array, shares: Array) -> Array:
    """Each share of the time as a share of the way."""
    result = shares.copy()
    for ease in np.bincount(eases)[1:].nonzero()[0].tolist():
        rows, (family, form) = eases == ease + 1, divmod(ease + 1, 3)
        curve, t = _CURVES[family], shares[rows]
        if form == 2:
            result[rows] = np.where(t < 0.5, curve(2 * t) / 2, 1 - curve(2 - 2 * t) / 2)
        else:
            result[rows] = 1 - curve(1 - t) if form else curve(t)
    return result
