"""Tiled's tile numbers: 0 is empty, and the top four bits say which way a tile faces."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, ORIENTATION_SHIFT

GID = 0x0FFF_FFFF
FLIPPED_H = 1 << 31
FLIPPED_V = 1 << 30
FLIPPED_DIAGONALLY = 1 << 29
TURNED_60, TURNED_120 = FLIPPED_DIAGONALLY, 1 << 28  # on hexagonal maps
_REVERSED = np.array([0, 4, 2, 6, 1, 5, 3, 7], np.uint64)  # a cell has the same three flags in the other order


def atlas_bits(source: int, columns: int, tiles: Array) -> Array:
    """The cells of an atlas's tiles, which count from 0 in reading order."""
    y, x = np.divmod(tiles.astype(np.uint64), np.uint64(max(columns, 1)))
    return np.asarray(np.uint64(source) | x << np.uint64(16) | np.minimum(y, 0xFFFF) << np.uint64(32))


def with_cell_flags(bits: Array, gids: Array) -> Array:
    if gids.max(initial=0) <= GID:
        return bits
    return np.asarray(bits | (_REVERSED << np.uint64(ORIENTATION_SHIFT)).take(gids >> 29) * (bits != EMPTY_BITS))


def with_gid_flags(gids: Array, bits: Array) -> Array:
    flags = _REVERSED.take((bits >> np.uint64(ORIENTATION_SHIFT)).astype(np.intp))
    return np.asarray(gids.astype(np.uint32) | flags.astype(np.uint32) << 29)
