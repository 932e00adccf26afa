"""The codes of a layer's chunks, looked up once for a rebuild and the upload after it."""

import numpy as np

from mainframe_ecs.components.arrays import Array, ascending_as_slice, pick
from mainframe_ecs.components.tiles.pool import ChunkPool
from mainframe_ecs.components.tiles.tile_table import TileTable

_MOST_KEPT = 1 << 18  # cells: 1 MiB of codes


class ChunkCodes:
    """A small layer keeps all its codes, and looks up only the cells written since. A large one keeps the last few."""

    def __init__(self, pool: ChunkPool) -> None:
        self._pool = pool
        self._key: object = None
        self._clock, self._versions = -1, np.zeros(0, np.int64)
        self._codes = np.zeros((0, pool.edge, pool.edge), np.uint32)

    def of(self, slots: Array, table: TileTable) -> Array:
        """For ascending slots. Not to be written, and good until the layer is."""
        pool = self._pool
        if pool.count * pool.edge**2 <= _MOST_KEPT:
            if self._clock != pool.clock or self._key is not table:
                self._catch_up(table)
            return pick(self._codes, ascending_as_slice(slots))
        if (key := (table, pool.versions[slots].tobytes())) != self._key:
            self._key, self._codes, pool.scattered = key, table.codes(pool.chunks(slots)), None
        return self._codes

    def _catch_up(self, table: TileTable) -> None:
        pool = self._pool
        versions, written = pool.versions[: pool.count], pool.scattered
        if self._key is not table:
            self._codes = table.codes(pool.cells[: pool.count])
        elif written is not None:
            at = np.frombuffer(written, np.int64)
            self._codes.reshape(-1)[at] = table.codes(pool.cells.take(at))
        else:
            if len(self._codes) != pool.count:
                self._codes = np.resize(self._codes, (pool.count, pool.edge, pool.edge))
                self._versions = np.resize(self._versions, pool.count)
            stale = (self._versions != versions).nonzero()[0]
            if len(stale) == pool.count:
                self._codes = table.codes(pool.cells[: pool.count])
            else:
                self._codes[stale] = table.codes(pool.chunks(stale))
        self._key, self._clock = table, pool.clock
        self._versions = versions.copy()
        pool.start_noting()
