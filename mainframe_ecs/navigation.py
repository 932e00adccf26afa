"""`NavGrid`: paths over tile layers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.physics.collider import ALL_LAYERS, layer_bits
from mainframe_ecs.components.settings import Strict
from mainframe_ecs.components.tiles.cell_map import Coords, Rect, checked_block, xs_and_ys
from mainframe_ecs.components.tiles.grid import as_range, as_rect, widened
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.systems.navigation.flow import FlowField
from mainframe_ecs.systems.navigation.regions import DiagonalMode
from mainframe_ecs.systems.navigation.search import Searcher
from mainframe_ecs.systems.navigation.sight import can_see
from mainframe_ecs.systems.navigation.terrain import EVERYWHERE, Terrain

_MAX_SIGHT = 1 << 16  # cells
# How many of the two cells beside a diagonal step must be open.
_OPEN_BESIDE = {
    DiagonalMode.ALWAYS: 0,
    DiagonalMode.AT_LEAST_ONE_WALKABLE: 1,
    DiagonalMode.ONLY_IF_NO_OBSTACLES: 2,
    DiagonalMode.NEVER: 3,
}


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
        self._terrain = Terrain(maps, limits, layer_bits(mask, "mask"), solid, weight, ground)
        self._searcher = Searcher(self._terrain, checks.choice(diagonal_mode, "diagonal_mode", DiagonalMode))

    @property
    def diagonal_mode(self) -> DiagonalMode:
        return self._searcher.mode

    @property
    def rect(self) -> Rect:
        """Every cell outside it is solid."""
        self._searcher.update()
        return as_rect(self._terrain.limits)

    # Cells

    def get_weight(self, cells: Any) -> Any:
        """Of one cell or many. That of a solid one is infinity."""
        self._searcher.update()
        return self._terrain.at(*xs_and_ys(cells)).reshape(checks.coords(cells, "cells").shape[:-1])[()]

    def is_solid(self, cells: Any) -> Any:
        solid = np.isinf(self.get_weight(cells))
        return solid if solid.ndim else bool(solid)

    def set_solid(self, cells: Any, solid: Any = True) -> None:
        """Overrule the layers and the buildings, for one cell or many. None goes back to them."""
        x, y = xs_and_ys(cells)
        self._terrain.set_solid(x, y, None if solid is None else _one_or_each(solid, "solid", len(x)))

    def set_weight(self, cells: Any, weight: Any) -> None:
        """Overrule the layers, for one cell or many. None goes back to them."""
        x, y = xs_and_ys(cells)
        weights = None if weight is None else _one_or_each(weight, "weight", len(x))
        if weights is not None and (weights < 1e-9).any():
            raise ValueError(f"weight is {checks.show(weight)}; give numbers above zero")
        self._terrain.set_weight(x, y, weights)

    # Searches

    def find_path(self, start: Coords, goal: Coords, *, closest: bool = False) -> Array | None:
        """The cells of a cheapest path, with both ends, or None.

        With `closest`, a goal that is out of reach gives the path to the nearest cell that is not.
        """
        searcher, ends = self._searcher, (checks.int_pair(start, "start"), checks.int_pair(goal, "goal"))
        searcher.update()
        grid = self._terrain.grid
        found = searcher.path(grid.to_axial(*ends[0]), grid.to_axial(*ends[1]))
        if found is None and closest and len(cells := self.reachable_cells(start)):
            nearest = cells[np.abs(grid.centres(*cells.T) - grid.centres(*ends[1])).argmin()]
            return self.find_path(start, nearest)
        return None if found is None else np.column_stack(found)

    def path_cost(self, path: Any) -> float:
        """Of cells that are each next to the last. It is infinity if one of them, or a diagonal step, is blocked."""
        if path is None:
            raise TypeError("path is None, as find_path gives when there is no way; check for that first")
        cells, grid = checks.coords(path, "path").reshape(-1, 2), self._terrain.grid
        weights, (a, b) = self.get_weight(cells), grid.to_axial(*cells.T)
        across, down, is_hex = np.diff(a), np.diff(b), len(grid.sides) == 6
        if (jumps := np.abs([across, down, (across + down) * is_hex]).max(axis=0) != 1).any():
            start, end = map(tuple, cells[jumps.argmax() :][:2].tolist())
            raise ValueError(
                f"path goes from {start} to {end}, which is no neighbor; give each cell, as find_path does"
            )
        if np.isinf(weights).any():
            return math.inf
        if not is_hex and len(at := (across * down).nonzero()[0]):
            beside = grid.from_axial(a[at + 1], b[at]), grid.from_axial(a[at], b[at + 1])
            if (
                np.isfinite([self._terrain.at(*each) for each in beside]).sum(axis=0) < _OPEN_BESIDE[self.diagonal_mode]
            ).any():
                return math.inf
        return float((weights[1:] * (1 if is_hex else np.hypot(across, down))).sum())

    def is_reachable(self, start: Coords, goals: Any) -> Any:
        """For one goal or many."""
        searcher, first, cells = self._searcher, checks.int_pair(start, "start"), checks.coords(goals, "goals")
        searcher.update()
        if cells.ndim == 1:
            grid = self._terrain.grid
            return searcher.joining(grid.to_axial(*first), grid.to_axial(*cells.tolist())) is not None
        region = searcher.region(EVERYWHERE)
        own = region.labels[region.nodes(*np.array(first))]
        return (region.labels[region.nodes(cells[..., 0], cells[..., 1])] == own) & (own != 0)

    def reachable_cells(self, start: Coords, *, max_cost: float | None = None) -> Array:
        """The cells that a path from `start` can end in, row by row."""
        from scipy.sparse import csgraph

        searcher, first = self._searcher, checks.int_pair(start, "start")
        searcher.update()
        limit = None if max_cost is None else checks.number(max_cost, "max_cost", 0) * (1 + 1e-12)
        place = self._terrain.grid.to_axial(*first)
        region = searcher.region(
            EVERYWHERE if limit is None else widened((*place, *place), int(limit / self._terrain.lightest))
        )
        node = int(region.nodes(*np.array(first)))
        if not region.labels[node]:
            return np.zeros((0, 2), np.int64)
        found = (
            region.labels == region.labels[node]
            if limit is None
            else csgraph.dijkstra(region.forwards, indices=node, limit=limit) <= limit
        )
        x, y = region.cells(found.nonzero()[0])
        return np.column_stack([x, y])[np.lexsort((x, y))]

    def has_line_of_sight(self, starts: Any, ends: Any) -> Any:
        """Whether no solid cell lies between the centres of two cells. Either may be many."""
        try:
            first, last = np.broadcast_arrays(checks.coords(starts, "starts"), checks.coords(ends, "ends"))
        except ValueError as error:
            raise (
                error
                if ";" in str(error)
                else ValueError(f"there are {len(starts)} starts for {len(ends)} ends; give one, or one each")
            ) from None
        if (longest := np.abs(last - first).max(initial=0)) > _MAX_SIGHT:
            raise ValueError(f"a line of sight is {longest} cells long; keep it within {_MAX_SIGHT}")
        self._searcher.update()
        clear = can_see(self._terrain, first.reshape(-1, 2), last.reshape(-1, 2)).reshape(first.shape[:-1])
        return clear if clear.ndim else bool(clear)

    def flow_field(self, goals: Any, *, rect: Rect | None = None) -> FlowField:
        """Towards the cheapest of one or more cells. On a large map, `rect` keeps the search to a part."""
        cells = None if rect is None else as_range(checked_block(rect))
        return FlowField(self._searcher, checks.coords(goals, "goals").reshape(-1, 2).copy(), cells)

    def _hashed_state(self) -> dict[str, Any]:
        return self._searcher.state()


def _one_or_each(value: Any, name: str, count: int) -> Array:
    if (values := checks.numbers(value, name)).shape not in ((), (count,)):
        raise ValueError(f"{name} has shape {values.shape} for {count} cells; give one value, or one each")
    return values.astype(np.float64)
