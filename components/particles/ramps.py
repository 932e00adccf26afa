"""Numbers and colours that change over a particle's life. Kernels and the GPU read them as tables of even samples."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks

INTERVALS = 128  # between the samples of a table; pool.pxd and particles.wgsl have this number too
LARGEST = 1e6


@dataclass(frozen=True)
class Ramp:
    """A number that goes in straight lines through `values`, as a particle's life goes from 0 to 1.

    They are evenly spaced, unless `times` says when each is reached. Two at one time make a step.
    """

    values: Any
    _: KW_ONLY
    times: Any = None
    _table: Array = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        values = checks.numbers(self.values, "Ramp.values")
        if values.ndim != 1:
            raise ValueError(f"Ramp.values is {checks.show(self.values)}; give a list of numbers, or use a Gradient")
        object.__setattr__(self, "values", tuple(values.astype(float).tolist()))
        _tabulate(self, np.repeat(values[:, None], 4, axis=1))


@dataclass(frozen=True)
class Gradient:
    """A colour that blends through `colors`, as a `Ramp` goes through its values."""

    colors: Any
    _: KW_ONLY
    times: Any = None
    _table: Array = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "colors", checked_colors(self.colors, "Gradient.colors"))
        _tabulate(self, np.array(self.colors))


def checked_colors(colors: Any, name: str) -> tuple[tuple[float, ...], ...]:
    if not np.iterable(colors):
        raise TypeError(f"{name} is {checks.show(colors)}; give a list of colours")
    return tuple(checks.color(each, f"an item of {name}") for each in colors)


def table_of(ramp: Ramp | Gradient) -> Array:
    """Return `INTERVALS + 1` rows of four float32. A ramp's number fills its row."""
    return ramp._table


def _tabulate(ramp: Ramp | Gradient, rows: Array) -> None:
    name = type(ramp).__name__
    if not len(rows):
        raise ValueError(f"the {name} is empty; give it at least one value")
    if np.abs(rows).max() > LARGEST:
        raise ValueError(f"the {name} reaches {np.abs(rows).max():g}; keep its values within {LARGEST:g} of zero")
    times = np.linspace(0, 1, len(rows))
    if ramp.times is not None:
        times = checks.numbers(ramp.times, f"{name}.times").astype(float)
        if times.shape != (len(rows),) or (np.diff(times, prepend=0, append=1) < 0).any():
            raise ValueError(
                f"{name}.times is {checks.show(ramp.times)}; give {len(rows)} numbers from 0 to 1, the earliest first"
            )
        object.__setattr__(ramp, "times", tuple(times.tolist()))
    samples = np.linspace(0, 1, INTERVALS + 1)
    table = np.column_stack([np.interp(samples, times, channel) for channel in rows.T])
    object.__setattr__(ramp, "_table", table.astype(np.float32))
