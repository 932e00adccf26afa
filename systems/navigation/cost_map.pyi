from collections.abc import Sequence
from typing import Self, final

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid
from mainframe_ecs.components.tiles.pool import ChunkPool

STEPS: tuple[tuple[int, int], ...]

@final
class Lattice:
    def __new__(cls, grid: TileGrid, open_beside: int) -> Self: ...

@final
class CostMap:
    def __new__(
        cls,
        lattice: Lattice,
        layers: Sequence[tuple[ChunkPool, TileCosts]],
        buildings: Array,
        set_solid: ChunkPool,
        set_weight: ChunkPool,
        limits: CellRange,
        box: CellRange,
        lightest: float,
    ) -> Self: ...
    def weights_at(self, x: Array, y: Array) -> Array: ...
    def weights_in(self, left: int, top: int, width: int, height: int) -> Array: ...

@final
class TileCosts:
    def __new__(cls, tiles: Array, blocks: Array, weights: Array) -> Self: ...

@final
class ChunkReader:
    def __new__(cls, pool: ChunkPool) -> Self: ...
