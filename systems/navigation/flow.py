"""The way to the nearest goal from every cell, for any number of agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Numbers, Points
from mainframe_ecs.components.tiles.grid import CellRange, as_rect, overlap
from mainframe_ecs.components.tiles.layer import TileMapLayer, home_of
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.systems.navigation.cost_map import CostMap
from mainframe_ecs.systems.navigation.flow_search import Flow
from mainframe_ecs.systems.navigation.terrain import Terrain, axial_box

MAX_CELLS = 1 << 24
_FAR = 1e15  # pixels: beyond any map, yet near enough for its cell to fit in an integer


class FlowField:
    """`NavGrid.flow_field` makes one. It searches again when it is next read after a change to its part of the map.

    Points are in world coordinates, one or many.
    """

    def __init__(self, nav_grid: Any, terrain: Terrain, goals: Array, cells: CellRange | None) -> None:
        self._nav_grid = nav_grid
        self._terrain = terrain
        self._goals = goals
        self._cells = cells
        self._cost_map: CostMap | None = None
        self._layout: object = None
        self._weights = np.zeros(0)
        self._flow: Flow

    def directions(self, points: Points) -> Array:
        """Unit vectors towards each point's next cell. They are zero in a goal, and where none is in reach.

        From inside a solid cell, they lead to the nearest open one.
        """
        at, to_world = self._in_layer(points)
        flow = self._current_flow()
        return flow.directions_from(*self._places(at), as_pairs(at.reshape(-1)), to_world).reshape(*at.shape, 2)

    def costs(self, points: Points) -> Numbers:
        """Return the cost of the path from each point's cell: 0 in a goal, and infinity if there is none."""
        at, _ = self._in_layer(points)
        flow = self._current_flow()
        return flow.costs_at(*self._places(at)).reshape(at.shape)[()]

    # How it is copied, saved and hashed: see components/schema/recipes.py.

    def __recipe__(self) -> tuple[tuple[Any, ...], None]:
        return (self._nav_grid, self._goals, self._cells and as_rect(self._cells)), None

    @classmethod
    def __from_recipe__(cls, nav_grid: Any, goals: Array, rect: Any) -> Any:
        return nav_grid.flow_field(goals, rect=rect)

    def __built_on__(self) -> Sequence[TileMapLayer]:
        return self._terrain.layers

    def __hashed_state__(self) -> dict[str, Any]:
        return self._terrain.state() | {"goals": self._goals, "rect": self._cells}

    def _in_layer(self, points: Any) -> tuple[Array, Affine]:
        """Return the points in the first layer's own space, and the transform back to the world."""
        at = as_complex(np.clip(checks.points(points, "points"), -_FAR, _FAR))
        home = home_of(self._terrain.layers[0])
        to_world = global_transform(*home) if home else IDENTITY
        return np.asarray(at if to_world == IDENTITY else to_world.inverse()(at)), to_world

    def _places(self, points: Array) -> tuple[Array, Array]:
        grid = self._terrain.grid
        return grid.to_axial(*grid.cells_at(points.reshape(-1)))

    def _current_flow(self) -> Flow:
        terrain = self._terrain
        cost_map = terrain.current()
        if cost_map is self._cost_map:
            return self._flow
        rect = as_rect(overlap(terrain.box, self._cells and axial_box(terrain.grid, self._cells)))
        left, top, width, height = rect
        if width * height > MAX_CELLS:
            raise ValueError(
                f"the search needs {width} by {height} cells, and can hold {MAX_CELLS}; give a smaller rect"
            )
        weights = cost_map.weights_in(*rect) if width and height else cost_map.weights_in(left, top, 0, 0)
        layout = rect, terrain.grid
        if layout != self._layout or not np.array_equal(weights, self._weights):
            self._flow = Flow(cost_map, weights, left, top, *terrain.grid.to_axial(*self._goals.T))
            self._layout = layout
            self._weights = weights
        self._cost_map = cost_map
        return self._flow
