"""Aseprite's blend modes. Colours are floats from 0 to 1, with straight alpha in the last channel."""

from collections.abc import Callable

import numpy as np

from mainframe_ecs.components.math.arrays import Array

_TINY = 1e-9
_LUMA = np.array([0.3, 0.59, 0.11], np.float32)


def _screen(under: Array, over: Array) -> Array:
    return np.asarray(under + over - under * over)


def _hard_light(under: Array, over: Array) -> Array:
    return np.where(over < 0.5, 2 * under * over, _screen(under, 2 * over - 1))


def _soft_light(under: Array, over: Array) -> Array:
    lifted = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    return np.asarray(under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), lifted - under))


def _divided(above: Array, below: Array) -> Array:
    return np.asarray(np.minimum(above / np.maximum(below, _TINY), 1))


def _luminosity(color: Array) -> Array:
    return np.asarray((color @ _LUMA)[..., None])


def _with_luminosity_of(color: Array, other: Array) -> Array:
    """A colour that this pushes out of range is drawn towards its grey until it fits."""
    grey = _luminosity(other)
    chroma = color - _luminosity(color)
    room_below = _divided(grey, -chroma.min(axis=-1, keepdims=True))
    room_above = _divided(1 - grey, chroma.max(axis=-1, keepdims=True))
    return np.asarray(grey + chroma * np.minimum(room_below, room_above))


def _with_saturation_of(color: Array, other: Array) -> Array:
    hue = _divided(color - color.min(axis=-1, keepdims=True), np.ptp(color, axis=-1, keepdims=True))
    return np.asarray(hue * np.ptp(other, axis=-1, keepdims=True))


NORMAL = 0
# By their numbers in a file.
MODES: dict[int, Callable[[Array, Array], Array]] = {
    NORMAL: lambda under, over: over,
    1: np.multiply,
    2: _screen,
    3: lambda under, over: _hard_light(over, under),  # overlay
    4: np.minimum,  # darken
    5: np.maximum,  # lighten
    6: lambda under, over: _divided(under, 1 - over),  # colour dodge
    7: lambda under, over: 1 - _divided(1 - under, over),  # colour burn
    8: _hard_light,
    9: _soft_light,
    10: lambda under, over: np.abs(under - over),  # difference
    11: lambda under, over: under + over - 2 * under * over,  # exclusion
    12: lambda under, over: _with_luminosity_of(_with_saturation_of(over, under), under),  # hue
    13: lambda under, over: _with_luminosity_of(_with_saturation_of(under, over), under),  # saturation
    14: lambda under, over: _with_luminosity_of(over, under),  # colour
    15: _with_luminosity_of,  # luminosity
    16: lambda under, over: np.minimum(under + over, 1),  # addition
    17: lambda under, over: np.maximum(under - over, 0),  # subtract
    18: _divided,
}


def blend_onto(target: Array, source: Array, opacity: float, mode: int) -> None:
    """Draw uint8 RGBA pixels onto others of the same shape."""
    if mode == NORMAL and opacity == 1:  # most pixel art is opaque wherever it is not clear, and needs no arithmetic
        is_opaque = source[..., 3] == 255
        target[is_opaque] = source[is_opaque]
        shown = (source[..., 3] > 0) & ~is_opaque
    else:
        shown = source[..., 3] > 0
    under, under_alpha = np.split(target[shown] / np.float32(255), [3], axis=1)
    over, over_alpha = np.split(source[shown] / np.float32(255), [3], axis=1)
    over_alpha *= opacity
    # Over a backdrop that is partly clear, Aseprite applies this share of the mode.
    share = under_alpha * (1 + (1 - under_alpha) * over_alpha)
    over += (MODES[mode](under, over) - over) * share
    alpha = over_alpha + under_alpha * (1 - over_alpha)
    color = under + (over - under) * _divided(over_alpha, alpha)
    target[shown] = (np.hstack([color, alpha]).clip(0, 1) * 255).round()
