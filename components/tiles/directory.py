"""From many chunks' coordinates to their slots in one array look-up."""

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.tiles.grid import range_around

_SPARSEST = 8  # places in the grid for each chunk


class Directory:
    """A grid of slots over a pool's chunks, with a border of -1."""

    def __init__(self, coords: Array) -> None:
        x, y = coords.T.astype(np.int64)
        left, top, right, bottom = range_around(x, y)
        self._left, self._top, self._width, self._height = left - 1, top - 1, right - left + 3, bottom - top + 3
        self.is_usable = self._width * self._height <= _SPARSEST * len(x) + 1024
        if self.is_usable:
            self._grid = np.full(self._width * self._height, -1, np.intp)
            self._grid[self._places(x, y)] = np.arange(len(x))

    def slots(self, x: Array, y: Array) -> Array:
        return self._grid.take(self._places(x, y), mode="clip")

    def _places(self, x: Array, y: Array) -> Array:
        """Rows past the top or the bottom are left for `take` to clip to the border."""
        across = np.minimum(np.maximum(x - self._left, 0), self._width - 1)
        places: Array = (y - self._top) * self._width + across
        return places
