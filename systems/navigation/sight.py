"""Whether straight lines between the centres of cells pass through solid ones."""

import numpy as np

from mainframe_ecs.components.arrays import Array, spread
from mainframe_ecs.systems.navigation.terrain import Terrain

_ASIDE = 1e-7  # cells: a line along a border or through a corner is tried on either side of it
_BATCH = 1 << 18  # crossings
# In axial places, the borders between cells lie where these sums of a and b, less an offset, are whole.
_SQUARE_BORDERS, _HEX_BORDERS = ((1, 0, 0.5), (0, 1, 0.5)), ((1, -1, 0), (2, 1, 0), (1, 2, 0))


def can_see(terrain: Terrain, starts: Array, ends: Array) -> Array:
    """Both are cells of shape `(n, 2)`. The two end cells themselves never block."""
    first, last = (np.array(terrain.grid.to_axial(*each.T)) for each in (starts, ends))
    lengths = np.abs(last - first).sum(axis=0)
    borders = np.searchsorted(np.cumsum(lengths), np.arange(_BATCH, lengths.sum(), _BATCH))
    clear = np.zeros(len(starts), bool)
    for rows in np.split(np.arange(len(starts)), borders):
        for side in (_ASIDE, -_ASIDE):
            rows = rows[~clear[rows]]
            clear[rows] = _is_clear(terrain, first[:, rows], last[:, rows], side)
    return clear


def _is_clear(terrain: Terrain, first: Array, last: Array, side: float) -> Array:
    way, is_hexagonal = last - first, len(terrain.grid.sides) == 6
    length = np.maximum(np.hypot(*way), 1)
    origin, clear = np.array([-way[1], way[0]]) * side / length, np.ones(way.shape[1], bool)
    for a, b, offset in _HEX_BORDERS if is_hexagonal else _SQUARE_BORDERS:
        span, start = a * way[0] + b * way[1], a * origin[0] + b * origin[1]
        line, count = spread(np.zeros(len(span), np.int64), np.abs(span))
        crossing = ((count + offset) * np.sign(span)[line] - start[line]) / span[line]
        # Just past each border, the line is in the next cell.
        places = origin[:, line] + way[:, line] * (crossing + _ASIDE / 16 / length[line] ** 2)
        steps = _nearest_hexagon(places) if is_hexagonal else np.round(places).astype(np.int64)
        between = steps.any(axis=0) & (steps != way[:, line]).any(axis=0)
        line, steps = line[between], steps[:, between]
        clear[line[np.isinf(terrain.at(*terrain.grid.from_axial(*(first[:, line] + steps))))]] = False
    return clear


def _nearest_hexagon(places: Array) -> Array:
    cubic = np.array([*places, -places.sum(axis=0)])
    rounded = np.round(cubic)
    rounded[np.abs(rounded - cubic).argmax(axis=0), np.arange(places.shape[1])] -= rounded.sum(axis=0)
    return np.asarray(rounded[:2].astype(np.int64))
