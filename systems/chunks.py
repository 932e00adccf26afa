"""The chunk rebuild: once a tick, recount what was written, free what is empty, and report missing tiles."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.errors import MissingTileWarning
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, ORIENTATION_SHIFT, from_bits
from mainframe_ecs.components.tiles.edits import LayerEdits
from mainframe_ecs.components.tiles.layer import TileMapChanged, TileMapLayer
from mainframe_ecs.components.tiles.tile_table import TileTable, Trait


@dataclass(slots=True)
class _Seen:
    layer: TileMapLayer
    table: TileTable | None = None
    version: int = 0
    warned: set[int] = field(default_factory=set)


class Chunks:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._edits = LayerEdits(store)
        self._seen: dict[int, _Seen] = {}
        self.rebuilt = 0  # ever

    def step(self, dt: float) -> None:
        for entity, layer in self._edits.take():
            if layer is None:
                self._seen.pop(entity, None)
                continue
            seen, table = self._state(entity, layer), layer.tile_set._table
            if seen.table is not table or seen.version != layer._version or layer._pool.is_dirty:
                self._rebuild_layer(entity, seen, table)

    def rebuild(self) -> None:
        self.step(0)

    def report_missing(self, entity: int, layer: TileMapLayer, bits: Array) -> None:
        """Warn of those of some cells' tiles that this layer has not been warned of."""
        seen = self._state(entity, layer)
        new = set(np.unique(bits & np.uint64((1 << ORIENTATION_SHIFT) - 1)).tolist()) - seen.warned
        if new:
            seen.warned |= new
            others = f" and {len(new) - 1} more tiles" if len(new) > 1 else ""
            warnings.warn(
                f"the layer of {self._store.describe(entity)} uses {from_bits(min(new))}{others}, which its tile "
                "set lacks; those cells are kept but not drawn. Create the tile, or call fix_invalid_tiles()",
                MissingTileWarning,
                stacklevel=2,
            )

    def _state(self, entity: int, layer: TileMapLayer) -> _Seen:
        seen = self._seen.get(entity)
        if seen is None or seen.layer is not layer:
            seen = self._seen[entity] = _Seen(layer)
        return seen

    def _rebuild_layer(self, entity: int, seen: _Seen, table: TileTable) -> None:
        layer, pool = seen.layer, seen.layer._pool
        layer._attached(self._store, entity)  # it may have come through esper
        slots = pool.take_dirty()
        if seen.table is not table:
            slots = np.arange(pool.count)
        missing, any_gaps = [], False
        # Consecutive chunks need no gathering, which makes it quicker to take them all than nearly all.
        for batch in pool.batches(np.arange(pool.count) if 4 * len(slots) > 3 * pool.count else slots):
            codes = layer._codes(batch)
            traits = int(np.bitwise_or.reduce(codes, axis=None))
            if traits & Trait.SEE_THROUGH:
                pool.records["used"][batch], any_gaps = (pool.chunks(batch) != EMPTY_BITS).sum(axis=(1, 2)), True
            else:
                pool.records["used"][batch] = pool.edge**2
            if traits & Trait.MISSING:
                missing.append(np.unique(pool.chunks(batch)[codes & Trait.MISSING != 0]))
        if any_gaps and not pool.is_dense and len(empty := slots[pool.records["used"][slots] == 0]):
            pool.free(empty)
        seen.table, seen.version = table, layer._version
        self.rebuilt += len(slots)
        self._store.events.emit(TileMapChanged, entity=[entity])
        if missing:
            self.report_missing(entity, layer, np.concatenate(missing))
