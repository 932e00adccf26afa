"""One cell of a map, and the eight ways it can face.

A cell is 8 bytes. Bulk code sees it as one uint64, its "bits", which numpy moves many times faster.
"""

from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks

CELL = np.dtype([("source", "<i2"), ("atlas_x", "<u2"), ("atlas_y", "<u2"), ("alternative", "<u2")])

# Flags in `alternative`. About the cell's centre, the transpose applies first and then the flips.
FLIP_H = 4096
FLIP_V = 8192
TRANSPOSE = 16384
ALTERNATIVE_ID = FLIP_H - 1
ORIENTATION_SHIFT = 60  # from a cell's bits to its three flags


class Cell(NamedTuple):
    source: int
    atlas_x: int
    atlas_y: int
    alternative: int = 0

    @property
    def atlas_coords(self) -> tuple[int, int]:
        return self.atlas_x, self.atlas_y

    def flipped(self, *, h: bool = False, v: bool = False) -> "Cell":
        """Mirrored as it now appears: left to right, top to bottom, or both."""
        return self._with(self.alternative ^ FLIP_H * bool(h) ^ FLIP_V * bool(v))

    def transposed(self) -> "Cell":
        """Mirrored as it now appears, across the diagonal from its top-left corner."""
        return self._with(transposed(self.alternative))

    def rotated(self, turns: int = 1) -> "Cell":
        """Turned clockwise by quarter turns."""
        cell = self
        for _ in range(checks.integer(turns, "turns") % 4):
            cell = cell.transposed().flipped(h=True)
        return cell

    def _with(self, alternative: int) -> "Cell":
        return self if self.source < 0 else self._replace(alternative=alternative)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        """Lets `block == GRASS` and `np.where(mask, STONE, GRASS)` treat a cell as one item."""
        return np.array(tuple(self), CELL if dtype is None else dtype)


EMPTY = Cell(-1, 0xFFFF, 0xFFFF, 0)
EMPTY_BITS = 0xFFFF_FFFF_FFFF
_SIGNS = np.uint64(1 << 63 | 1 << 15)  # the top bits of the alternative and the source


def cells(shape: int | tuple[int, ...], cell: Cell = EMPTY) -> Array:
    """A new array of dtype `CELL`. A block of a map is indexed `[y, x]`."""
    return np.full(shape, to_bits(cell), np.uint64).view(CELL)


def transposed(alternative: Any) -> Any:
    swapped = (alternative & FLIP_H) << 1 | (alternative & FLIP_V) >> 1
    return (alternative & (ALTERNATIVE_ID | TRANSPOSE) | swapped) ^ TRANSPOSE


def oriented(points: Any, orientation: Any) -> Any:
    """Return complex points after the flags `orientation * FLIP_H`. Both arguments may be arrays."""
    x, y = np.real(points), np.imag(points)
    x, y = np.where(orientation & 4, y, x), np.where(orientation & 4, x, y)
    return np.where(orientation & 1, -x, x) + 1j * np.where(orientation & 2, -y, y)


def to_bits(cell: Any) -> int:
    try:
        source, x, y, alternative = map(checks.whole, cell if len(cell) == 4 else Cell(*cell))
    except TypeError:
        raise TypeError(f"the cell is {checks.show(cell)}; give Cell(source, atlas_x, atlas_y)") from None
    if source == -1:
        return EMPTY_BITS
    if (source | alternative) >> 15 or (x | y) >> 16:
        raise ValueError(
            f"the cell is {checks.show(tuple(cell))}; keep source and alternative from 0 to 32767, "
            "and atlas coordinates from 0 to 65535"
        )
    return source | x << 16 | y << 32 | alternative << 48


KNOWN_BITS: dict[Cell, int] = {}


def remembered_bits(cell: Any) -> int:
    bits = to_bits(cell)
    if len(KNOWN_BITS) >= 4096:
        KNOWN_BITS.clear()
    KNOWN_BITS[from_bits(bits)] = bits
    return bits


def from_bits(bits: int) -> Cell:
    if bits == EMPTY_BITS:
        return EMPTY
    return Cell(bits & 0xFFFF, bits >> 16 & 0xFFFF, bits >> 32 & 0xFFFF, bits >> 48)


def array_to_bits(value: Any, name: str) -> Array:
    """Return the bits of one cell, a `CELL` array or nested lists of cells. Every empty cell becomes `EMPTY_BITS`."""
    if isinstance(value, list):
        rows = [array_to_bits(item, name) for item in value]
        if len({row.shape for row in rows}) > 1:
            raise ValueError(f"the rows of {name} differ in length; pad them with EMPTY")
        return np.array(rows, np.uint64)
    if not isinstance(value, np.ndarray):
        return np.array(to_bits(value), np.uint64)
    if value.dtype != CELL:
        raise TypeError(f"{name} has dtype {value.dtype}; give an array of dtype CELL, as made by cells(shape)")
    bits: Array = value.view(np.uint64)
    if np.bitwise_or.reduce(bits, axis=None) & _SIGNS and (odd := (bits & _SIGNS != 0) & (bits != EMPTY_BITS)).any():
        for cell in np.unique(value[odd]).tolist():
            to_bits(cell)  # refuses all but those with source -1
        bits = np.where(odd, np.uint64(EMPTY_BITS), bits)
    return bits
