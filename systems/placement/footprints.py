"""The cells that shapes cover enough to count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.shapes import Box, Polygon, Shape
from mainframe_ecs.components.placement.rules import Thresholds
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.systems.placement.coverage import coverage

MAX_SPAN = 512  # tiles along each axis
_SLACK = 1e-9  # of a cell's area
_HALF_TURN = np.exp(1j * np.pi * (np.arange(49) / 48 - 0.5))  # 96 sides fall short of a circle's area by 0.07%

Placed = tuple[Shape, Affine]


@dataclass(frozen=True, eq=False)
class Footprint:
    """`cells` are `(x, y)`, row by row. `coverage[cell, shape]` is the share of that cell that that shape covers.

    `offsets` are the cells less `pivot`, the owner's cell; for a cell of polygons alone, less the positioner's.
    """

    cells: Array
    coverage: Array
    offsets: Array
    pivot: tuple[int, int]
    _counts: Array

    @cached_property
    def contributors(self) -> list[tuple[int, ...]]:
        """For each cell, the indices of the shapes that put it in the footprint."""
        return [tuple(np.flatnonzero(row).tolist()) for row in self._counts]

    def __len__(self) -> int:
        return len(self.cells)


def contributions_of(footprint: Footprint) -> Array:
    """Return a mask by cell and shape: whether that shape puts that cell in the footprint."""
    return footprint._counts


def find_footprint(
    grid: TileGrid,
    shapes: Sequence[Placed],
    thresholds: Thresholds,
    *,
    exact: bool,
    owner: complex,
    positioner: complex,
) -> Footprint:
    found = [_cells_of(grid, shape, transform, thresholds, exact) for shape, transform in shapes]
    keys = (
        found[0][0]
        if len(found) == 1
        else np.unique(np.concatenate([np.zeros(0, np.int64), *(each[0] for each in found)]))
    )
    shares = np.zeros((len(keys), len(found)))
    counts = np.zeros((len(keys), len(found)), bool)
    for at, (own, near, own_shares) in enumerate(found):
        counts[keys.searchsorted(own), at] = True
        if len(near):
            places = np.minimum(near.searchsorted(keys), len(near) - 1)
            shares[:, at] = np.minimum(own_shares[places], 1) * (near[places] == keys)
    cells = np.column_stack(coords_of(keys))
    pivots = np.column_stack(grid.cells_at(np.array([owner, positioner])))
    of_primitives = counts[:, [not isinstance(shape, Polygon) for shape, _ in shapes]].any(axis=1, keepdims=True)
    x, y = pivots[0].tolist()
    return Footprint(cells, shares, cells - np.where(of_primitives, *pivots), (x, y), counts)


def _cells_of(
    grid: TileGrid, shape: Shape, transform: Affine, thresholds: Thresholds, exact: bool
) -> tuple[Array, ...]:
    """Return the keys of the cells that count, and the keys and shares of all that the shape touches. Keys ascend."""
    core, radius = shape._outline
    corners = transform(_rounded(core, radius) if radius else np.array(core))
    _check_size(grid, shape, corners)
    x, y, shares = coverage(grid, corners)
    keys = key_of(x, y)
    if not grid.is_square:
        order = keys.argsort()
        keys = keys[order]
        shares = shares[order]
    if radius:
        return _round_cells(grid, keys, shares, corners, thresholds, exact), keys, shares
    if isinstance(shape, Box) and grid.is_square and not exact and _is_upright(corners):
        return _odd_span(grid, corners, thresholds.box), keys, shares
    return keys[_reaches(shares, thresholds.polygon if isinstance(shape, Polygon) else thresholds.box)], keys, shares


def _rounded(core: Sequence[complex], radius: float) -> Array:
    way = (core[-1] - core[0]) / abs(core[-1] - core[0]) if len(core) > 1 else 1j
    return np.concatenate([core[-1] + radius * way * _HALF_TURN, core[0] - radius * way * _HALF_TURN])


def _check_size(grid: TileGrid, shape: Shape, corners: Array) -> None:
    tiles = corners.view(np.float64).reshape(-1, 2) / grid.tile_size
    low, high = tiles.min(axis=0).tolist(), tiles.max(axis=0).tolist()
    across, down = high[0] - low[0], high[1] - low[1]
    if not max(across, down) <= MAX_SPAN:
        raise ValueError(
            f"the {type(shape).__name__} spans {across:.0f} by {down:.0f} tiles, and a footprint may span {MAX_SPAN}; "
            "check its size and its scale, which are in pixels"
        )
    if max(map(abs, low)) > 2**29:
        raise ValueError(f"the {type(shape).__name__} is {math.hypot(*low):g} tiles out; keep it within {2**29}")


def _reaches(shares: Array, threshold: float) -> Array:
    return shares > max(threshold - _SLACK, _SLACK)


def _is_upright(corners: Array) -> bool:
    sides = (corners[1] - corners[0], corners[2] - corners[1])
    return all(min(abs(side.real), abs(side.imag)) <= 1e-6 * abs(side) for side in sides)


def _odd_span(grid: TileGrid, corners: Array, threshold: float) -> Array:
    """Return the keys of the block that a box covers once it is centred on the cell that holds its centre."""
    centre = corners.mean()
    x, y, shares = coverage(grid, corners - centre + grid.centres(0, 0))
    if not (counts := _reaches(shares, threshold)).any():
        return x[:0]
    middle_x, middle_y = grid.cells_at(centre)
    across = np.abs(x[counts]).max()
    down = np.abs(y[counts]).max()
    return np.ravel(key_of(middle_x + np.arange(-across, across + 1), middle_y + np.arange(-down, down + 1)[:, None]))


def _round_cells(
    grid: TileGrid, keys: Array, shares: Array, corners: Array, thresholds: Thresholds, exact: bool
) -> Array:
    keys, shares = (each[_reaches(shares, thresholds.round)] for each in (keys, shares))
    if len(keys) < 2:
        return keys
    across, down = grid.to_screen_steps(*coords_of(keys))
    at_corner = np.ones(len(keys), bool)
    for steps in (across, down):
        at_corner &= (np.ptp(steps) > 0) & ((steps == steps.min()) | (steps == steps.max()))
    if (kept := ~at_corner | _reaches(shares, thresholds.round_corner)).any():  # a small one may have only corners
        keys = keys[kept]
        across = across[kept]
        down = down[kept]
    relative = corners - (centre := corners.mean())
    if exact or abs((relative.real * relative.imag).mean()) > 1e-6 * (abs(relative) ** 2).mean():  # it leans
        return keys
    # Rows mirror about the upright line of the grid's own symmetry that is nearest to the centre.
    start, further = grid.centres(*grid.from_screen_steps(across[0] + np.array([0, 2]), down[0])).real
    place = across[0] + 2 * (centre.real - start) / (further - start)
    doubled = math.floor(2 * place + 0.5) if grid.is_square else 2 * math.floor(place + 0.5)
    return np.union1d(keys, key_of(*grid.from_screen_steps(doubled - across, down)))
