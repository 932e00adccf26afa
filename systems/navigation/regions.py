"""A box of the map as a graph.

A region is in axial places `(a, b)`, in which every tile shape has the same steps everywhere. Its arrays are indexed
`[b, a]`, with a solid ring around them, and a node is an index into one of those, flattened.
"""

import math
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid, as_rect, range_around
from mainframe_ecs.systems.navigation.terrain import Terrain

MAX_CELLS = 1 << 24
_SIDES, _CORNERS, _HEX_SIDES = (
    [(1, 0), (0, 1), (-1, 0), (0, -1)],
    [(1, 1), (-1, 1), (-1, -1), (1, -1)],
    [(1, -1), (-1, 1)],
)


class DiagonalMode(IntEnum):
    """When a step may cross a corner, by the two cells that it passes between. Six-sided cells have no such steps."""

    ALWAYS = 0
    NEVER = 1
    AT_LEAST_ONE_WALKABLE = 2
    ONLY_IF_NO_OBSTACLES = 3


def axial_box(grid: TileGrid, cells: CellRange) -> CellRange:
    """The smallest box of axial places that holds a range of cells."""
    if grid.is_square or cells[2] < cells[0] or cells[3] < cells[1]:
        return cells
    xs, ys = ([low, min(low + 1, high), max(high - 1, low), high] for low, high in (cells[::2], cells[1::2]))
    return range_around(*grid.to_axial(*np.meshgrid(xs, ys)))


class Region:
    def __init__(self, terrain: Terrain, box: CellRange, mode: DiagonalMode) -> None:
        left, top, width, height = as_rect(box)
        if width * height > MAX_CELLS:
            raise ValueError(
                f"the search needs {width} by {height} cells, and can hold {MAX_CELLS}; give a smaller rect"
            )
        self.box, self.grid, self._stride = box, terrain.grid, width + 2
        self._is_hexagonal = len(self.grid.sides) == 6
        self._mode = DiagonalMode.NEVER if self._is_hexagonal else mode
        self.weights = np.full((height + 2, width + 2), np.inf)
        if self.grid.is_square and width and height:
            self.weights[1:-1, 1:-1] = terrain.block(box)
        elif width and height:
            b, a = np.indices((height, width))
            self.weights[1:-1, 1:-1] = terrain.at(*self.grid.from_axial(a + left, b + top))
        self.is_open = self.weights != np.inf

    def node(self, a: Any, b: Any) -> Any:
        """Of places inside the box."""
        return (b - self.box[1] + 1) * self._stride + (a - self.box[0] + 1)

    def nodes(self, x: Array, y: Array) -> Array:
        """Of any cells. Those outside the box give a solid node."""
        (a, b), (left, top, right, bottom) = self.grid.to_axial(x, y), self.box
        return np.asarray(
            self.node(np.clip(a, left - 1, max(right, left - 1) + 1), np.clip(b, top - 1, max(bottom, top - 1) + 1))
        )

    def cells(self, nodes: Array) -> tuple[Array, Array]:
        b, a = np.divmod(nodes, self._stride)
        return self.grid.from_axial(a + (self.box[0] - 1), b + (self.box[1] - 1))

    @cached_property
    def labels(self) -> Array:
        """By node, a number that the cells which can reach each other share, or 0 if it is solid."""
        from scipy import ndimage

        joins = np.zeros((3, 3), bool)
        for a, b in [
            (0, 0),
            *_SIDES,
            *_HEX_SIDES * self._is_hexagonal,
            *_CORNERS * (self._mode is DiagonalMode.ALWAYS),
        ]:
            joins[b + 1, a + 1] = True
        return np.asarray(ndimage.label(self.is_open, joins)[0].ravel())

    def is_shut_in(self, node: int, limits: CellRange) -> bool:
        """Whether all that a node can reach is in this box."""
        labels = self.labels.reshape(self.weights.shape)
        rims = labels[:, 1], labels[1], labels[:, -2], labels[-2]
        return not any(
            self.labels[node] in rim for rim, own, limit in zip(rims, self.box, limits, strict=True) if own != limit
        )

    @cached_property
    def backwards(self) -> Any:
        """The graph from a cell to each that may step onto it. A search from a goal then finds next steps."""
        from scipy.sparse import csr_array

        steps = _SIDES + _HEX_SIDES * self._is_hexagonal + _CORNERS * (self._mode is not DiagonalMode.NEVER)
        offsets, is_open = np.array([b * self._stride + a for a, b in steps], np.int32), self.is_open.ravel()
        nodes = is_open.nonzero()[0].astype(np.int32)
        targets = nodes[:, None] + offsets
        allowed = is_open.take(targets)
        if self._mode in (DiagonalMode.AT_LEAST_ONE_WALKABLE, DiagonalMode.ONLY_IF_NO_OBSTACLES):
            both = np.logical_and if self._mode is DiagonalMode.ONLY_IF_NO_OBSTACLES else np.logical_or
            allowed[:, 4:] &= both(allowed[:, :4], allowed[:, [1, 2, 3, 0]])
        lengths = np.array([1.0 if self._is_hexagonal else math.hypot(*step) for step in steps])
        kept = allowed.ravel().nonzero()[0]
        rows, ways = np.divmod(kept, len(steps))
        costs = self.weights.take(nodes.take(rows)) * lengths.take(ways)
        starts = np.zeros(len(is_open) + 1, np.int32)
        starts[nodes + 1] = np.bincount(rows, minlength=len(nodes))
        return csr_array((costs, targets.take(kept), starts.cumsum(dtype=np.int32)), shape=(len(is_open),) * 2)

    @cached_property
    def forwards(self) -> Any:
        return self.backwards.T.tocsr()

    @cached_property
    def _even_cost(self) -> float:
        """What each step costs if they all cost the same, or else 0."""
        costs = self.backwards.data
        return float(costs[0]) if len(costs) and costs.min() == costs.max() else 0.0

    def route(self, start: int, goal: int, *, limit: float = math.inf) -> tuple[Array, float]:
        """The nodes of the cheapest way between two that are joined, and its cost, which is at most `limit`."""
        from scipy.sparse import csgraph

        if self._even_cost:  # as in most mazes; it needs no priority queue
            costs, onward = None, csgraph.breadth_first_order(self.backwards, goal)[1]
        else:
            costs, onward = csgraph.dijkstra(self.backwards, indices=goal, return_predecessors=True, limit=limit)
        following, nodes, node = onward.data, [start], start
        while node != goal:
            nodes.append(node := following[node])
        return np.array(nodes), (len(nodes) - 1) * self._even_cost if costs is None else float(costs[start])
