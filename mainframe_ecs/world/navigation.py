"""`NavGrid`: paths over tile layers."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.collider import ALL_LAYERS, layer_bits
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import CellCoords, Flags, Numbers
from mainframe_ecs.components.schema.settings import Strict
from mainframe_ecs.components.tiles.coords import Coords, Rect, checked_block, xs_and_ys
from mainframe_ecs.components.tiles.grid import as_range, as_rect
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.systems.navigation.flow import FlowField
from mainframe_ecs.systems.navigation.search import Graph
from mainframe_ecs.systems.navigation.sight import can_see, can_see_each
from mainframe_ecs.systems.navigation.terrain import OPEN_BESIDE, DiagonalMode, Terrain

_MAX_SIGHT = 1 << 16  # cells


class NavGrid(Strict):
    """The cells of one or more layers as places to walk. Every call sees the layers and the buildings as they are now.

    A cell is solid if a tile or a `Building` on a collision layer in `mask` is there, or a tile whose custom data
    `solid` is true, or with `needs_ground`, no tile of the first layer. A step costs its length, 1 across a side,
    times the `weight` of the cell that it enters. `rect` is by default the one around the layers' bounds or cells.
    """

    def __init__(
        self,
        layers: TileMapLayer | Sequence[TileMapLayer],
        *,
        mask: int = ALL_LAYERS,
        solid: str | None = None,
        weight: str | None = None,
        needs_ground: bool = False,
        diagonal_mode: DiagonalMode = DiagonalMode.ONLY_IF_NO_OBSTACLES,
        rect: Rect | None = None,
    ) -> None:
        listed = layers if isinstance(layers, list | tuple) and layers else [layers]
        if ids := [each for each in listed if isinstance(each, int | np.integer)]:
            raise TypeError(f"layers has the id {ids[0]}; give its TileMapLayer, world.get({ids[0]}, mf.TileMapLayer)")
        maps = [checks.instance(each, "layers", TileMapLayer) for each in listed]
        limits = None if rect is None else as_range(checked_block(rect, most=None))
        ground = checks.flag(needs_ground, "needs_ground")
        mode = checks.choice(diagonal_mode, "diagonal_mode", DiagonalMode)
        self._terrain = Terrain(maps, limits, layer_bits(mask, "mask"), solid, weight, ground, mode)
        self._graph = Graph(self._terrain.current())

    @property
    def diagonal_mode(self) -> DiagonalMode:
        return self._terrain.diagonal_mode

    @property
    def rect(self) -> Rect:
        """Every cell outside it is solid."""
        self._terrain.current()
        return as_rect(self._terrain.limits)

    # Cells

    def get_weight(self, cells: CellCoords) -> Numbers:
        """Return the weight of one cell or many. That of a solid one is infinity."""
        coords = checks.coords(cells, "cells")
        return self._terrain.current().weights_at(*coords.reshape(-1, 2).T).reshape(coords.shape[:-1])[()]

    def is_solid(self, cells: CellCoords) -> Flags:
        solid = np.isinf(self.get_weight(cells))
        return solid if solid.ndim else bool(solid)

    def set_solid(self, cells: CellCoords, solid: Flags = True) -> None:
        """Overrule the layers and the buildings, for one cell or many. None goes back to them."""
        x, y = xs_and_ys(cells)
        self._terrain.set_solid(x, y, None if solid is None else _one_or_each(solid, "solid", len(x)))

    def set_weight(self, cells: CellCoords, weight: Numbers) -> None:
        """Overrule the layers, for one cell or many. None goes back to them."""
        x, y = xs_and_ys(cells)
        weights = None if weight is None else _one_or_each(weight, "weight", len(x))
        if weights is not None and (weights < 1e-9).any():
            raise ValueError(f"weight is {checks.show(weight)}; give numbers above zero")
        self._terrain.set_weight(x, y, weights)

    # Searches

    def find_path(self, start: Coords, goal: Coords, *, closest: bool = False) -> Array | None:
        """The cells of a cheapest path, with both ends, or None.

        With `closest`, a goal that is out of reach gives the cheapest path to any of the nearest cells that are not.
        """
        start_x, start_y = checks.int_pair(start, "start")
        goal_x, goal_y = checks.int_pair(goal, "goal")
        graph = self._current_graph()
        grid = self._terrain.grid
        return graph.find_path(*grid.to_axial(start_x, start_y), *grid.to_axial(goal_x, goal_y), closest)

    def path_cost(self, path: CellCoords) -> float:
        """Return the cost of a path of neighbouring cells: infinity if one of them, or a diagonal step, is blocked."""
        if path is None:
            raise TypeError("path is None, as find_path gives when there is no way; check for that first")
        cells = checks.coords(path, "path").reshape(-1, 2)
        cost_map = self._terrain.current()
        grid = self._terrain.grid
        weights = cost_map.weights_at(*cells.T)
        a, b = grid.to_axial(*cells.T)
        across, down = np.diff(a), np.diff(b)
        is_hex = len(grid.sides) == 6
        if (jumps := np.abs([across, down, (across + down) * is_hex]).max(axis=0) != 1).any():
            start, end = map(tuple, cells[jumps.argmax() :][:2].tolist())
            raise ValueError(
                f"path goes from {start} to {end}, which is no neighbor; give each cell, as find_path does"
            )
        if np.isinf(weights).any():
            return math.inf
        if not is_hex and len(at := (across * down).nonzero()[0]):
            beside = grid.from_axial(a[at + 1], b[at]), grid.from_axial(a[at], b[at + 1])
            open_beside = np.isfinite([cost_map.weights_at(*each) for each in beside]).sum(axis=0)
            if (open_beside < OPEN_BESIDE[self.diagonal_mode]).any():
                return math.inf
        return float((weights[1:] * (1 if is_hex else np.hypot(across, down))).sum())

    def is_reachable(self, start: Coords, goals: CellCoords) -> Flags:
        """Return whether a path leads to one goal, or to each of many."""
        first = checks.int_pair(start, "start")
        cells = checks.coords(goals, "goals")
        graph = self._current_graph()
        grid = self._terrain.grid
        if cells.ndim == 1:
            return graph.is_reachable(*grid.to_axial(*first), *grid.to_axial(*cells.tolist()))
        found = graph.are_reachable(*grid.to_axial(*first), *grid.to_axial(*cells.reshape(-1, 2).T))
        return found.reshape(cells.shape[:-1])

    def reachable_cells(self, start: Coords, *, max_cost: float | None = None) -> Array:
        """The cells that a path from `start` can end in, row by row."""
        first = checks.int_pair(start, "start")
        limit = math.inf if max_cost is None else checks.number(max_cost, "max_cost", 0) * (1 + 1e-12)
        graph = self._current_graph()
        cells = graph.reachable_cells(*self._terrain.grid.to_axial(*first), limit)
        return cells[np.lexsort(cells.T)]

    def has_line_of_sight(self, starts: CellCoords, ends: CellCoords) -> Flags:
        """Whether no solid cell lies between the centres of two cells. Either may be many."""
        first = checks.coords(starts, "starts")
        last = checks.coords(ends, "ends")
        cost_map = self._terrain.current()
        grid = self._terrain.grid
        if first.ndim == last.ndim == 1:
            start_x, start_y = first.tolist()
            end_x, end_y = last.tolist()
            _check_sight(max(abs(end_x - start_x), abs(end_y - start_y)))
            return can_see(cost_map, *grid.to_axial(start_x, start_y), *grid.to_axial(end_x, end_y))
        try:
            first, last = np.broadcast_arrays(first, last)
        except ValueError:
            raise ValueError(f"there are {len(first)} starts for {len(last)} ends; give one, or one each") from None
        _check_sight(np.abs(last - first).max(initial=0))
        lines = np.array([*grid.to_axial(*first.reshape(-1, 2).T), *grid.to_axial(*last.reshape(-1, 2).T)])
        return can_see_each(cost_map, lines).reshape(first.shape[:-1])

    def flow_field(self, goals: CellCoords, *, rect: Rect | None = None) -> FlowField:
        """Return the field that leads to the cheapest of some cells. On a large map, `rect` keeps it to a part."""
        cells = None if rect is None else as_range(checked_block(rect))
        return FlowField(self, self._terrain, checks.coords(goals, "goals").reshape(-1, 2).copy(), cells)

    # How it is copied, saved and hashed: see components/schema/recipes.py.

    def __recipe__(self) -> tuple[tuple[Any, ...], dict[str, Any] | None]:
        terrain = self._terrain
        added = {name: each for name, each in vars(self).items() if name not in ("_terrain", "_graph")}
        return (list(terrain.layers), terrain.options(), *terrain.overrides()), added or None

    @classmethod
    def __from_recipe__(cls, layers: Any, options: dict[str, Any], solids: Any, weights: Any) -> Self:
        grid = cls.__new__(cls)
        NavGrid.__init__(grid, layers, **options)
        for cells, values in solids:
            NavGrid.set_solid(grid, cells, np.isinf(values))
        for cells, values in weights:
            NavGrid.set_weight(grid, cells, values)
        return grid

    def __built_on__(self) -> Sequence[TileMapLayer]:
        return self._terrain.layers

    def __hashed_state__(self) -> dict[str, Any]:
        return self._terrain.state()

    def _current_graph(self) -> Graph:
        cost_map = self._terrain.current()
        if cost_map is not self._graph.cost_map:
            self._graph = Graph(cost_map)
        return self._graph


def _check_sight(cells: int) -> None:
    if cells > _MAX_SIGHT:
        raise ValueError(f"a line of sight is {cells} cells long; keep it within {_MAX_SIGHT}")


def _one_or_each(value: Any, name: str, count: int) -> Array:
    if (values := checks.numbers(value, name)).shape not in ((), (count,)):
        raise ValueError(f"{name} has shape {values.shape} for {count} cells; give one value, or one each")
    return values.astype(np.float64)
