"""What each cell costs to enter, read from the layers only where it is asked for. A solid cell costs infinity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.grid import CellRange, as_range, as_rect, range_around
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import ChunkPool, coords_of, key_of
from mainframe_ecs.components.tiles.solids import solids_of
from mainframe_ecs.components.tiles.tile_table import PICTURE
from mainframe_ecs.systems.placement.sites import Occupancy

EVERYWHERE: CellRange = (-(2**31), -(2**31), 2**31 - 1, 2**31 - 1)
_NO_KEYS = np.zeros(0, np.int64)


class Terrain:
    def __init__(
        self,
        layers: Sequence[TileMapLayer],
        limits: CellRange | None,
        mask: int,
        solid: str | None,
        weight: str | None,
        needs_ground: bool,
    ) -> None:
        self.layers, self._given_limits, self._mask = layers, limits, mask
        self._solid, self._weight, self._needs_ground = solid, weight, needs_ground
        self._overrides = ChunkPool(16)  # the bits of weights
        self._states = ChunkPool(16)  # the bits of infinity for solid, and of 1 for open
        self._lightest_override = np.inf
        self.limits: CellRange = (0, 0, -1, -1)
        self._built = _NO_KEYS
        self._taken: object = None
        self._setup: object = None
        self._clocks: list[int] = []
        self._edits: list[CellRange] = []
        self.update()

    def update(self) -> list[CellRange]:
        """Follow the layers and the buildings, and return ranges that hold every cell that may have changed."""
        edits, self._edits = self._edits, []
        setup = [(each._pool, each._version, each.tile_set._table) for each in self.layers]
        if setup != self._setup:
            self._compile()
            self._setup, edits = setup, [EVERYWHERE]
        else:
            for layer, clock in zip(self.layers, self._clocks, strict=True):
                edits += _changed_ranges(layer._pool, clock) if layer._pool.clock != clock else []
        self._clocks = [each._pool.clock for each in self.layers]
        if edits and (edits[0] is EVERYWHERE or not all(map(self._is_inland, edits))):
            limits = self._find_limits()
            edits = [EVERYWHERE] if limits != self.limits else edits
            self.limits = limits
        return edits + self._follow_buildings()

    def state(self) -> dict[str, object]:
        """What it was given, without what it works out."""
        options = self._given_limits, self._mask, self._solid, self._weight, self._needs_ground
        return {"layers": self.layers, "options": options, "set_solid": self._states, "set_weight": self._overrides}

    def set_solid(self, x: Array, y: Array, solid: Array | None) -> None:
        self._override(self._states, x, y, None if solid is None else np.where(solid, np.inf, 1.0))

    def set_weight(self, x: Array, y: Array, weights: Array | None) -> None:
        self._override(self._overrides, x, y, weights)
        if weights is not None:
            self._lightest_override = min(self._lightest_override, float(weights.min(initial=np.inf)))

    @property
    def lightest(self) -> float:
        """No cell costs less."""
        return min(self._lightest_tile, self._lightest_override)

    def at(self, x: Array, y: Array) -> Array:
        left, top, right, bottom = self.limits
        inside = (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
        weights = np.full(x.shape, np.inf)
        if inside.any():
            x, y = x[inside], y[inside]
            left, top, width, height = as_rect(cells := range_around(x, y))
            if width * height <= 8 * len(x) + 1024:
                weights[inside] = self.block(cells)[y - top, x - left]
            else:
                weights[inside] = self._weights(lambda pool: pool.get_many(x, y), np.isin(key_of(x, y), self._built))
        return weights

    def block(self, cells: CellRange) -> Array:
        """For a range inside the limits, indexed `[y, x]`."""
        left, top, width, height = rect = as_rect(cells)
        built, (x, y) = np.zeros((height, width), bool), coords_of(self._built)
        inside = (x >= left) & (x < left + width) & (y >= top) & (y < top + height)
        built[y[inside] - top, x[inside] - left] = True
        return self._weights(lambda pool: pool.get_block(*rect), built)

    def _weights(self, read: Any, solid: Array) -> Array:
        weights = np.ones(solid.shape)
        for at, (layer, blocks, costs) in enumerate(self._tables):
            pictures = layer.tile_set._table.codes(read(layer._pool)) & PICTURE
            solid = solid | blocks.take(pictures)
            if costs is not None:
                weights = np.where(pictures, costs.take(pictures), weights) if at else costs.take(pictures)
        if self._overrides.count:
            weights = np.where((bits := read(self._overrides)) == EMPTY_BITS, weights, bits.view(np.float64))
        if self._states.count:
            solid = np.where((bits := read(self._states)) == EMPTY_BITS, solid, np.isinf(bits.view(np.float64)))
        weights[solid] = np.inf
        return weights

    def _override(self, pool: ChunkPool, x: Array, y: Array, values: Array | None) -> None:
        if len(x):
            pool.set_many(
                x,
                y,
                np.array(EMPTY_BITS, np.uint64) if values is None else np.asarray(values, np.float64).view(np.uint64),
            )
            self._edits.append(range_around(x, y))

    def _compile(self) -> None:
        """For each layer and picture: whether it blocks, and what it costs."""
        self.grid = self.layers[0]._grid
        if odd := [each for each in self.layers if each._grid != self.grid]:
            raise ValueError(
                f"{odd[0]} has cells of another size or shape than the first layer's; give it a grid of its own"
            )
        for name in filter(None, (self._solid, self._weight)):
            if not any(name in each.tile_set._custom_layers for each in self.layers):
                self.layers[0].tile_set._custom_layer(name)
        self._tables = [(layer, self._blocks(layer), self._costs(layer)) for layer in self.layers if layer.enabled]
        cheapest = [costs[~blocks].min(initial=1) for _, blocks, costs in self._tables if costs is not None]
        self._lightest_tile = float(min(cheapest, default=1))

    def _blocks(self, layer: TileMapLayer) -> Array:
        tiles, blocks = layer.tile_set, np.zeros(len(layer.tile_set._table.z), bool)
        for index, solids in solids_of(layer).items() if layer.collision_enabled else ():
            if self._mask & (tiles.physics_layers[index].layer if tiles.physics_layers else 1):
                blocks |= solids.pieces.counts > 0
        if self._solid in tiles._custom_layers:
            blocks[8:] |= self._column(layer, self._solid, (bool, int))[8:] != 0
        blocks[:8] = self._needs_ground and layer is self.layers[0]
        return blocks

    def _costs(self, layer: TileMapLayer) -> Array | None:
        if self._weight not in layer.tile_set._custom_layers:
            return None
        costs = self._column(layer, self._weight, (int, float)).astype(np.float64)
        costs[:8] = 1
        if (free := (costs <= 0) & ~self._blocks(layer)).any():
            tile = layer.tile_set._table.tiles[free.argmax() // 8 - 1].data.cell
            raise ValueError(
                f"the {self._weight!r} of {tile} is {costs[free.argmax()]:g}; give each open tile a weight above zero, "
                "as add_custom_data(..., default=1) does"
            )
        return costs

    @staticmethod
    def _column(layer: TileMapLayer, name: Any, types: tuple[type, ...]) -> Array:
        if (column := layer.tile_set._custom_layer(name)).type not in types:
            raise TypeError(
                f"the custom data {name!r} is of the wrong type; make it {types[0].__name__} or {types[1].__name__}"
            )
        return layer.tile_set._table.custom(column).repeat(8)

    def _is_inland(self, cells: CellRange) -> bool:
        left, top, right, bottom = self.limits
        return self._given_limits is not None or (
            left < cells[0] and top < cells[1] and cells[2] < right and cells[3] < bottom
        )

    def _find_limits(self) -> CellRange:
        rects = [] if self._given_limits else [each.bounds or each.get_used_rect() for each in self.layers]
        corners = np.array([as_range(rect) for rect in rects if rect[2]]).reshape(-1, 2)
        return self._given_limits or (range_around(*corners.T) if len(corners) else (0, 0, -1, -1))

    def _follow_buildings(self) -> list[CellRange]:
        home = self.layers[0]._live_home()
        taken = home and home[0].service(Occupancy).on(home[1])
        if taken is self._taken:
            return []
        built = np.unique(taken.keys[taken.layers & self._mask != 0]) if taken else _NO_KEYS
        changed, self._built, self._taken = np.setxor1d(built, self._built), built, taken
        return [range_around(*coords_of(changed))] if len(changed) else []


def _changed_ranges(pool: ChunkPool, clock: int) -> list[CellRange]:
    if (keys := pool.changed_since(clock)) is None or len(keys) > 256:
        return [EVERYWHERE]
    edge = pool.edge
    return [(x * edge, y * edge, (x + 1) * edge - 1, (y + 1) * edge - 1) for x, y in map(coords_of, keys)]
