"""How much of each cell a polygon covers, exactly, on every tile shape.

A grid is cut into upright strips: columns of squares, or half tiles of the other shapes. Within a strip, the borders
between cells are straight lines. The area of the polygon below such a line is a sum over its edges, and a cell's
share is the area below its top border less that below its bottom one.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import Array, spread
from mainframe_ecs.components.tiles.grid import TileGrid, TileLayout

_BATCH = 1 << 16  # pairs of a piece of edge and a line


def coverage(grid: TileGrid, corners: Array) -> tuple[Array, Array, Array]:
    """Return the x and y of the cells near a polygon, and the share of each that it covers.

    Corners may wind either way.
    """
    corners = corners - grid.origin
    along, down = grid.swapped(corners.real / grid.tile_size[0], corners.imag / grid.tile_size[1])
    strips, step = (along, 1.0) if grid.is_square else (2 * along, grid.row_step)
    first_strip = int(np.floor(strips.min()))
    first_row = int(np.floor((down.min() - (1 - step)) / step))
    strips = strips - first_strip
    down = down - first_row * step
    width, height = int(strips.max()) + 1, int(down.max() / step) + 1

    strip, left, right, left_depth, right_depth, sign = _pieces(strips, down)
    lines = np.arange(height + 1)
    parity = first_strip + first_row + (grid.layout is TileLayout.STACKED_OFFSET)
    below = np.zeros(width * len(lines))
    for start in range(0, len(strip), size := _BATCH // len(lines) + 1):
        part = slice(start, start + size), None
        before, after = left_depth[part] - lines * step, right_depth[part] - lines * step
        if step != 1:  # a border zigzags: it falls across one strip, and rises across the next
            falls = strip[part] + lines + parity & 1
            before -= (1 - step) * np.where(falls, left[part], 1 - left[part])
            after -= (1 - step) * np.where(falls, right[part], 1 - right[part])
        depth = np.maximum(before, 0) + np.maximum(after, 0)
        areas = depth * depth / (np.abs(before) + np.abs(after) + 1e-300) * (sign * (right - left) / 2)[part]
        below += np.bincount((strip[part] * len(lines) + lines).ravel(), areas.ravel(), len(below))
    shares = np.abs(np.diff(below.reshape(width, -1))).T

    if grid.is_square:
        y, x = shares.nonzero()
        return x + first_strip, y + first_row, shares[y, x]
    shares = np.pad(shares, ((0, 0), (1, 1)))
    row, half = ((lines[:-1, None] + np.arange(-1, width) + parity) & 1 == 0).nonzero()
    x, y = grid.from_lattice(half - 1 + first_strip, row + first_row)
    return x, y, (shares[row, half] + shares[row, half + 1]) / (2 * step)


def _pieces(across: Array, down: Array) -> tuple[Array, ...]:
    """Cut the edges at each strip. Return each piece's strip, its two ends and their depths, and its direction."""
    next_across = np.concatenate([across[1:], across[:1]])
    next_down = np.concatenate([down[1:], down[:1]])
    low = np.minimum(across, next_across)
    high = np.maximum(across, next_across)
    run = next_across - across
    first = low.astype(np.int64)
    edge, strip = spread(first, (high.astype(np.int64) - first + 1) * (run != 0))
    left, right = np.maximum(low[edge], strip), np.minimum(high[edge], strip + 1)
    start = across[edge]
    depth = down[edge]
    run = run[edge]
    drop = (next_down - down)[edge]
    depths = (depth + drop * ((end - start) / run) for end in (left, right))
    return strip, left - strip, right - strip, *depths, np.sign(run)
