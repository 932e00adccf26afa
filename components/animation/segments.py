"""A track's keys as a cubic in each stretch of time, which is the one form that playing has to understand."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.sprites.sprite_frames import Loop

BY_POWER = -1  # in place of an `Ease`
_MARGIN = 2  # keys beyond each end of a loop: one to head for, and one for that one's tangent


class Interpolation(IntEnum):
    """NEAREST holds the field at the last key's value. DISCRETE sets it only as each key is passed."""

    NEAREST = 0
    LINEAR = 1
    CUBIC = 2
    DISCRETE = 3


class Keys(NamedTuple):
    times: Array
    numbers: Array  # a row for each key
    eases: tuple[Ease | float, ...]

    def take(self, places: Array, times: Array) -> "Keys":
        return Keys(times, self.numbers[places], tuple([self.eases[at] for at in places.tolist()]))


class Segments(NamedTuple):
    """The first segment holds the first key's value, and the last one the last key's."""

    starts: Array
    rates: Array  # one over the length, or 0 where the value is held
    eases: Array
    powers: Array
    coefficients: Array  # (segments, numbers, 4), from the constant up


def repeated(keys: Keys, length: float, loop: Loop) -> Keys:
    """Add the keys that the loops before and after this one would have nearest to it."""
    count = len(keys.times)
    turns, places = np.divmod(np.arange(-_MARGIN, count + _MARGIN), count)
    if loop is Loop.FORWARD:
        return keys.take(places, keys.times[places] + turns * length)
    is_mirrored = turns % 2 == 1
    places = np.where(is_mirrored, count - 1 - places, places)
    return keys.take(places, np.where(is_mirrored, length - keys.times[places], keys.times[places]) + turns * length)


def segments_of(keys: Keys, interpolation: Interpolation, *, is_angle: bool) -> Segments:
    numbers = np.unwrap(keys.numbers, axis=0) if is_angle else keys.numbers
    spans = np.diff(keys.times)[:, None]
    coefficients = np.zeros((len(numbers) + 1, numbers.shape[1], 4))
    coefficients[0, :, 0] = numbers[0]
    coefficients[1:, :, 0] = numbers
    between = coefficients[1:-1]
    with np.errstate(all="ignore"):  # whatever overflows is brought within the field's limits as it is written
        rises = np.diff(numbers, axis=0)
        if interpolation is Interpolation.LINEAR:
            between[..., 1] = rises
        elif interpolation is Interpolation.CUBIC:
            tangents = _tangents(spans, rises)
            leaving = tangents[:-1] * spans
            arriving = tangents[1:] * spans
            between[..., 1] = leaving
            between[..., 2] = 3 * rises - 2 * leaving - arriving
            between[..., 3] = leaving + arriving - 2 * rises
        rates = _ratio(np.ones_like(spans), spans)[:, 0]
    eases = (Ease.LINEAR, *keys.eases)
    return Segments(
        np.concatenate([[min(keys.times[0], 0) - 1], keys.times]),
        np.pad(rates, 1),
        np.array([each if isinstance(each, Ease) else BY_POWER for each in eases], np.int8),
        np.array(eases, np.float64),
        coefficients,
    )


def _tangents(spans: Array, rises: Array) -> Array:
    """Return the slope at each key of the parabola through it and its neighbours, as a Catmull-Rom spline has it.

    A key at an end, or at a jump, is level.
    """
    slopes = np.pad(_ratio(rises, spans), ((1, 1), (0, 0)))
    spans = np.pad(spans, ((1, 1), (0, 0)))
    return _ratio(slopes[:-1] * spans[1:] + slopes[1:] * spans[:-1], spans[:-1] + spans[1:])


def _ratio(numbers: Array, spans: Array) -> Array:
    return np.where(spans > 0, numbers / spans, 0)
