"""Small numpy idioms that every floor uses.

Inside the engine a point is a complex number, `x + yj`: numpy runs one contiguous complex array several
times faster than an `(n, 2)` array that must broadcast. The public API always speaks in pairs.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = Array | slice

# glibc hands big freed blocks back to the kernel, so that every large temporary would fault its pages in
# again, at several times the cost of the arithmetic. Freeing one untouched block raises that threshold.
np.empty(30 << 20, np.uint8)


def as_complex(pairs: Array) -> Array:
    """Float64 pairs of shape `(..., 2)` as complex numbers: a view when they are contiguous."""
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128)[..., 0]


def as_pairs(points: Array | complex) -> Array:
    """Complex numbers as float64 pairs of shape `(..., 2)`: a view when they are contiguous."""
    return np.asarray(points, np.complex128, order="C")[..., None].view(np.float64)


def dot(a: Any, b: Any) -> Any:
    return (a * b.conjugate()).real


def cross(a: Any, b: Any) -> Any:
    return (a.conjugate() * b).imag


def frozen(array: Array) -> Array:
    """A read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def grown(array: Array, length: int, fill: Any = 0) -> Array:
    """A copy with `length` rows; the new ones hold `fill`."""
    bigger = np.zeros((length, *array.shape[1:]), array.dtype)
    bigger[: len(array)] = array
    if fill:
        bigger[len(array) :] = fill
    return bigger


def compact(array: Array) -> Array:
    """The array or, if it is long and all alike, a read-only stand-in that takes no memory."""
    if len(array) > 4096 and array[0] == array[-1] and (array == array[0]).all():
        return np.broadcast_to(array[0], array.shape)
    return array


def as_slice(rows: Array) -> Rows:
    """A slice in place of consecutive indices, because it selects without copying."""
    span = ascending_as_slice(rows)
    return rows if isinstance(span, slice) and len(rows) > 1 and np.count_nonzero(rows[1:] <= rows[:-1]) else span


def ascending_as_slice(rows: Array) -> Rows:
    """The same for indices that are known to ascend, which need no look at those between the ends."""
    if len(rows) and (last := rows.item(-1)) - (first := rows.item(0)) == len(rows) - 1:
        return slice(first, last + 1)
    return rows


def pick(array: Array, rows: Rows) -> Array:
    """`array[rows]`, by the faster `take` when the rows are indices."""
    return array[rows] if isinstance(rows, slice) else array.take(rows, axis=0)


def spread(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Every index in the ranges `starts[i] : starts[i] + counts[i]`, after the `i` that each came from."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]


class Scratch:
    """Named arrays that are reused from frame to frame, so that a steady scene allocates little."""

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}
        self._ramp = np.arange(0)

    def __call__(self, name: str, length: int, dtype: DTypeLike) -> Array:
        """`length` items of undefined content, valid until the name is asked for again."""
        array = self._arrays.get(name)
        if array is None or len(array) < length:
            array = self._arrays[name] = np.empty(self.roomy(length), dtype)
        return array[:length]

    def ramp(self, length: int) -> Array:
        """`np.arange(length)`, shared."""
        if len(self._ramp) < length:
            self._ramp = np.arange(self.roomy(length))
        return self._ramp[:length]

    @staticmethod
    def roomy(length: int) -> int:
        return length + max(min(length, 1 << 15), length // 32) + 64
