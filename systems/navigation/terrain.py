"""Keeps a `CostMap` up with the layers, the buildings and what a game has overruled."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.data_layers import DataLayers
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid, as_range, as_rect, range_around
from mainframe_ecs.components.tiles.layer import TileMapLayer, home_of
from mainframe_ecs.components.tiles.pool import ChunkPool, coords_of
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE
from mainframe_ecs.systems.navigation.cost_map import CostMap, Lattice, TileCosts
from mainframe_ecs.systems.placement.sites import Occupancy, OccupiedCells

_NOWHERE: CellRange = (0, 0, -1, -1)


class DiagonalMode(IntEnum):
    """When a step may cross a corner, by the two cells that it passes between. Six-sided cells have no such steps."""

    ALWAYS = 0
    NEVER = 1
    AT_LEAST_ONE_WALKABLE = 2
    ONLY_IF_NO_OBSTACLES = 3


# How many of the two cells beside a diagonal step must be open.
OPEN_BESIDE = {
    DiagonalMode.ALWAYS: 0,
    DiagonalMode.AT_LEAST_ONE_WALKABLE: 1,
    DiagonalMode.ONLY_IF_NO_OBSTACLES: 2,
    DiagonalMode.NEVER: 3,
}


def axial_box(grid: TileGrid, cells: CellRange) -> CellRange:
    """Return the smallest box of axial places that holds a range of cells."""
    if grid.is_square or cells[2] < cells[0] or cells[3] < cells[1]:
        return cells
    xs, ys = ([low, min(low + 1, high), max(high - 1, low), high] for low, high in (cells[::2], cells[1::2]))
    return range_around(*grid.to_axial(*np.meshgrid(xs, ys)))


class Terrain:
    """`grid`, `limits` and `box`, which holds the limits' axial places, are as of the last call of `current`."""

    def __init__(
        self,
        layers: Sequence[TileMapLayer],
        limits: CellRange | None,
        mask: int,
        solid: str | None,
        weight: str | None,
        needs_ground: bool,
        diagonal_mode: DiagonalMode,
    ) -> None:
        self.layers = layers
        self.diagonal_mode = diagonal_mode
        self.limits = _NOWHERE
        self.box = _NOWHERE
        self._given_limits = limits
        self._mask = mask
        self._solid = solid
        self._weight = weight
        self._needs_ground = needs_ground
        self._set_weight = ChunkPool(16)  # the bits of weights
        self._set_solid = ChunkPool(16)  # the bits of infinity for solid, and of 1 for open
        self._lightest_set = 1.0
        self._setup: object = None
        self._clocks: list[int] = []
        self._taken: OccupiedCells | None = None
        self._buildings = np.zeros(0, np.int64)
        self._cost_map: CostMap | None = None
        self.current()

    def current(self) -> CostMap:
        """Return the map as it is now. It is the same object until something changes."""
        setup = []
        clocks = []
        for layer in self.layers:
            cells = cells_of(layer)
            setup.append((cells.pool, cells.version, cells.table))
            clocks.append(cells.pool.clock)
        if setup != self._setup or clocks != self._clocks:
            self._cost_map = None
            if setup != self._setup:
                self._read_tile_sets()
            if setup != self._setup or self._may_have_moved_limits():
                self.limits = self._given_limits or self._limits_of_layers()
                self.box = axial_box(self.grid, self.limits)
            self._setup = setup
            self._clocks = clocks

        home = home_of(self.layers[0])
        taken = home[0].service(Occupancy).on(home[1]) if home else None
        if taken is not self._taken:
            self._cost_map = None
            self._buildings = taken.keys[taken.layers & self._mask != 0] if taken else self._buildings[:0]
            self._taken = taken

        if self._cost_map is None:
            overrides = self._set_solid, self._set_weight
            lightest = min(self._lightest_tile, self._lightest_set)
            self._cost_map = CostMap(
                self._lattice, self._costs, self._buildings, *overrides, self.limits, self.box, lightest
            )
        return self._cost_map

    def state(self) -> dict[str, object]:
        """Return what it was given, without what it works out."""
        return {
            "layers": self.layers,
            "options": (self._given_limits, self._mask, self._solid, self._weight, self._needs_ground),
            "set_solid": self._set_solid,
            "set_weight": self._set_weight,
            "diagonal_mode": self.diagonal_mode,
        }

    def options(self) -> dict[str, Any]:
        """Return the keywords of the `NavGrid` that made it."""
        return {
            "mask": self._mask,
            "solid": self._solid,
            "weight": self._weight,
            "needs_ground": self._needs_ground,
            "diagonal_mode": self.diagonal_mode,
            "rect": self._given_limits and as_rect(self._given_limits),
        }

    def overrides(self) -> list[list[tuple[Array, Array]]]:
        """Return the cells and values that were set, for solids and then for weights. An unused kind has no pair."""
        return [[_filled_cells(pool)] if pool.count else [] for pool in (self._set_solid, self._set_weight)]

    def set_solid(self, x: Array, y: Array, solid: Array | None) -> None:
        self._override(self._set_solid, x, y, None if solid is None else np.where(solid, np.inf, 1.0))

    def set_weight(self, x: Array, y: Array, weights: Array | None) -> None:
        # A* breaks ties by the lightest weight, so that must be exact, whatever was set and then taken back.
        pool = self._set_weight
        replaces_lightest = self._lightest_set < 1 and _lightest(pool.get_many(x, y)) == self._lightest_set
        self._override(pool, x, y, weights)
        if replaces_lightest:
            self._lightest_set = _lightest(pool.cells[: pool.count])
        elif weights is not None and weights.min(initial=1) < self._lightest_set:
            self._lightest_set = min(self._lightest_set, _lightest(pool.get_many(x, y)))

    def _override(self, pool: ChunkPool, x: Array, y: Array, values: Array | None) -> None:
        if len(x):
            self._cost_map = None
            pool.set_many(x, y, np.array(EMPTY_BITS, np.uint64) if values is None else values.view(np.uint64))

    def _read_tile_sets(self) -> None:
        self.grid = cells_of(self.layers[0]).grid
        if odd := [each for each in self.layers if cells_of(each).grid != self.grid]:
            raise ValueError(
                f"{odd[0]} has cells of another size or shape than the first layer's; give it a grid of its own"
            )
        for name in filter(None, (self._solid, self._weight)):
            if not any(name in _data_layers(each).custom for each in self.layers):
                _data_layers(self.layers[0]).custom_layer(name)  # It raises the error that names the nearest match.
        self._lattice = Lattice(self.grid, OPEN_BESIDE[self.diagonal_mode])
        self._lightest_tile = 1.0
        self._costs = []
        for layer in self.layers:
            if layer.enabled:
                table = cells_of(layer).table
                blocks = self._blocks(layer)
                weights = self._weights(layer, blocks)
                pictures = np.append(table.known_codes & ORIENTED_TILE, 0)
                costs = TileCosts(table.known_bits, blocks[pictures].view(np.uint8), weights[pictures])
                self._costs.append((cells_of(layer).pool, costs))
                self._lightest_tile = float(weights[weights > 0].min(initial=self._lightest_tile))

    def _blocks(self, layer: TileMapLayer) -> Array:
        """Return whether each picture is solid."""
        tiles = layer.tile_set
        blocks = np.zeros(len(cells_of(layer).table.z), bool)
        for index, solids in cells_of(layer).solids.items() if layer.collision_enabled else ():
            if self._mask & (tiles.physics_layers[index].layer if tiles.physics_layers else 1):
                blocks |= solids.pieces.counts > 0
        if self._solid in _data_layers(layer).custom:
            blocks |= _custom_data(layer, self._solid, (bool, int)) != 0
        blocks[:8] = self._needs_ground and layer is self.layers[0]
        return blocks

    def _weights(self, layer: TileMapLayer, blocks: Array) -> Array:
        """Return the weight of each picture. One that is not above zero leaves a cell's weight to the other layers."""
        if self._weight not in _data_layers(layer).custom:
            return np.zeros(len(blocks))
        weights = _custom_data(layer, self._weight, (int, float)).astype(np.float64)
        is_free = ~(weights > 0) & ~blocks
        is_free[:8] = False
        if is_free.any():
            tile = cells_of(layer).table.tiles[is_free.argmax() // 8 - 1].data.cell
            raise ValueError(
                f"the {self._weight!r} of {tile} is {weights[is_free.argmax()]:g}; give each open tile a weight above "
                "zero, as add_custom_data(..., default=1) does"
            )
        weights[:8] = 0
        return weights

    def _may_have_moved_limits(self) -> bool:
        """Measuring a large layer takes a while, and edits that are well inside the limits cannot move them."""
        left, top, right, bottom = self.limits
        for layer, clock in zip(self.layers, self._clocks, strict=True):
            pool = cells_of(layer).pool
            if self._given_limits or layer.bounds or pool.clock == clock:
                continue
            keys = pool.changed_since(clock)
            if keys is None:
                return True
            edge = pool.edge
            for x, y in map(coords_of, keys):
                if not (left < x * edge <= right - edge and top < y * edge <= bottom - edge):
                    return True
        return False

    def _limits_of_layers(self) -> CellRange:
        rects = [each.bounds or each.get_used_rect() for each in self.layers]
        corners = np.array([as_range(rect) for rect in rects if rect[2]]).reshape(-1, 2)
        return range_around(*corners.T) if len(corners) else _NOWHERE


def _data_layers(layer: TileMapLayer) -> DataLayers:
    return cells_of(layer).catalog.layers


def _custom_data(layer: TileMapLayer, name: Any, types: tuple[type, ...]) -> Array:
    """Return a custom data layer's value for each picture."""
    column = _data_layers(layer).custom_layer(name)
    if column.type not in types:
        raise TypeError(
            f"the custom data {name!r} is of the wrong type; make it {types[0].__name__} or {types[1].__name__}"
        )
    return cells_of(layer).table.custom(column).repeat(8)


def _filled_cells(pool: ChunkPool) -> tuple[Array, Array]:
    slots, rows, columns = (pool.cells[: pool.count] != EMPTY_BITS).nonzero()
    chunk_x, chunk_y = coords_of(pool.keys(slots))
    cells = np.stack([chunk_x * pool.edge + columns, chunk_y * pool.edge + rows], axis=1)
    return cells, pool.cells[slots, rows, columns].view(np.float64)


def _lightest(bits: Array) -> float:
    """Return the least of 1 and the weights that some cells were set to."""
    return float(bits[bits != EMPTY_BITS].view(np.float64).min(initial=1))
