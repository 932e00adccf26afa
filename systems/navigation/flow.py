"""The way to the nearest goal from every cell, for any number of agents."""

from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import IDENTITY, Affine
from mainframe_ecs.components.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.tiles.grid import CellRange
from mainframe_ecs.components.transform import global_transform
from mainframe_ecs.systems.navigation.regions import Region, axial_box
from mainframe_ecs.systems.navigation.search import Searcher
from mainframe_ecs.systems.navigation.terrain import EVERYWHERE


class FlowField:
    """`NavGrid.flow_field` makes one. It searches again when it is next read after a change to its part of the map.

    Points are in world coordinates, one or many.
    """

    def __init__(self, searcher: Searcher, goals: Array, cells: CellRange | None) -> None:
        self._searcher, self._goals, self._cells = searcher, goals, cells
        self._region: Region | None = None

    def directions(self, points: Any) -> Array:
        """Unit vectors towards each point's next cell. They are zero in a goal, and where none is in reach.

        From inside a solid cell, they lead to the nearest open one.
        """
        at, nodes, to_world = self._located(points)
        way = to_world.turn(self._targets.take(nodes) - at) * self._leads_on.take(nodes)
        return as_pairs(way / np.maximum(np.abs(way), 1e-300))

    def costs(self, points: Any) -> Any:
        """Of the path from each point's cell: 0 in a goal, and infinity if there is none."""
        nodes = self._located(points)[1]
        return self._costs.take(nodes)

    def _hashed_state(self) -> dict[str, Any]:
        return self._searcher.state() | {"goals": self._goals, "rect": self._cells}

    def _located(self, points: Any) -> tuple[Array, Array, Affine]:
        searcher, at = self._searcher, as_complex(checks.points(points, "points"))
        searcher.update()
        region = searcher.region(axial_box(searcher.terrain.grid, self._cells) if self._cells else EVERYWHERE)
        if self._region is None or (region is not self._region and not _same(region, self._region)):
            self._search(region)
        self._region, home = region, searcher.terrain.layers[0]._live_home()
        to_world = global_transform(*home) if home else IDENTITY
        if to_world != IDENTITY:
            at = to_world.inverse()(at)
        return at, region.nodes(*region.grid.cells_at(at)), to_world

    def _search(self, region: Region) -> None:
        from scipy import ndimage
        from scipy.sparse import csgraph

        is_open, goals = region.is_open.ravel(), region.nodes(*self._goals.T)
        self._costs, onward = np.full(len(is_open), np.inf), np.full(len(is_open), -1)
        if len(goals := goals[is_open[goals]]):
            self._costs, onward, _ = csgraph.dijkstra(
                region.backwards, indices=goals, return_predecessors=True, min_only=True
            )
            nearest = ndimage.distance_transform_edt(~region.is_open, return_distances=False, return_indices=True)
            way_out = np.ravel_multi_index(tuple(nearest), region.is_open.shape)
            way_out[[0, -1]] = way_out[:, [0, -1]] = -1  # the ring stands for all that is off the grid
            onward = np.where(is_open, onward, way_out.ravel())
        self._leads_on, self._targets = onward >= 0, region.grid.centres(*region.cells(onward))
        if len(region.grid.sides) == 6:  # a line to the next cell's middle may cut a third; one to their border cannot
            own = region.grid.centres(*region.cells(np.arange(len(onward))))
            self._targets += (own - self._targets) * (0.4999 * is_open)


def _same(first: Region, second: Region) -> bool:
    return (first.box, first.grid, first._mode) == (second.box, second.grid, second._mode) and np.array_equal(
        first.weights, second.weights
    )
