"""The chunk rebuild: once a tick, recount what was written, free what is empty, and report missing tiles."""

import warnings
import weakref
from dataclasses import dataclass, field

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import MissingTileWarning
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import ORIENTATION_SHIFT, from_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.chunk_codes import ChunkCodes
from mainframe_ecs.components.tiles.edits import LayerEdits
from mainframe_ecs.components.tiles.layer import TileMapChanged, TileMapLayer
from mainframe_ecs.components.tiles.pool import ChunkPool
from mainframe_ecs.components.tiles.tile_table import TileTable, Trait


@dataclass(slots=True)
class _Seen:
    layer: TileMapLayer
    table: TileTable | None = None
    version: int = 0
    reported: object = None  # after a restore, the edition of the layer that has had its event already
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
            seen = self._state(entity, layer)
            table = cells_of(layer).table
            if seen.table is not table or seen.version != cells_of(layer).version or cells_of(layer).pool.is_dirty:
                self._rebuild_layer(entity, seen, table)

    def reported(self) -> list[int]:
        """Return the entities whose layers have had an event for every change so far."""
        layers = self._store.objects.all(TileMapLayer)
        return [entity for entity, layer in layers if _is_reported(self._seen.get(entity), layer)]

    def take_as_reported(self, entities: list[int]) -> None:
        """Have some restored layers rebuilt with no event, unless they are edited first."""
        for entity in entities:
            if (layer := self._store.objects.get(entity, TileMapLayer)) is not None:
                self._state(entity, layer).reported = _edition(layer)

    def rebuild(self) -> None:
        self.step(0)

    def report_missing(self, entity: int, layer: TileMapLayer, bits: Array) -> None:
        """Warn of the missing tiles in some cells, once for each tile and layer."""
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
        layer = seen.layer
        pool = cells_of(seen.layer).pool
        cells_of(layer).home = weakref.ref(self._store), entity  # the layer may have come through esper
        is_news = seen.reported is None or seen.reported != _edition(layer)
        seen.reported = None
        slots = pool.take_dirty()
        if seen.table is not table:
            slots = np.arange(pool.count)
        empty, lacking = _codes_for(pool, table).count_used(slots)
        missing = (
            [_missing_tiles(pool.chunks(batch), table) for batch in pool.batches(np.array(lacking))] if lacking else []
        )
        if empty and not pool.is_dense:
            pool.free(np.array(empty))
        seen.table = table
        seen.version = cells_of(layer).version
        self.rebuilt += len(slots)
        if is_news:
            self._store.events.emit(TileMapChanged, entity=[entity])
        if missing:
            self.report_missing(entity, layer, np.concatenate(missing))


def _edition(layer: TileMapLayer) -> object:
    cells = cells_of(layer)
    return cells.table, cells.version, cells.pool.clock


def _is_reported(seen: _Seen | None, layer: TileMapLayer) -> bool:
    if seen is None or seen.layer is not layer:
        return False
    cells = cells_of(layer)
    if seen.reported is not None:
        return seen.reported == _edition(layer)
    return seen.table is cells.table and seen.version == cells.version and not cells.pool.is_dirty


def _codes_for(pool: ChunkPool, table: TileTable) -> ChunkCodes:
    """Use the codes that a renderer keeps, if one does, so that no cell is looked up twice."""
    drawn: ChunkCodes | None = pool.drawn_codes() if pool.drawn_codes else None
    return drawn if drawn is not None and drawn.table is table else ChunkCodes(pool, table, 0)


def _missing_tiles(bits: Array, table: TileTable) -> Array:
    return np.unique(bits[table.codes(bits) & Trait.MISSING != 0])
