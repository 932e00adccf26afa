"""Shortest paths at a cost that follows their length: search a window, and widen it until none could be shorter."""

import math

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.tiles.grid import CellRange, as_rect, overlap, widened
from mainframe_ecs.systems.navigation.regions import DiagonalMode, Region, axial_box
from mainframe_ecs.systems.navigation.terrain import EVERYWHERE, Terrain

Place = tuple[int, int]

_SNAP = 8  # windows lie on multiples of this or more, so that nearby searches share one
_LARGE, _LOOK = 1 << 17, 20
_KEPT_WINDOWS, _KEPT_CELLS = 64, 1 << 22


class Searcher:
    def __init__(self, terrain: Terrain, mode: DiagonalMode) -> None:
        self.terrain, self.mode = terrain, mode
        self.limits = axial_box(terrain.grid, terrain.limits)
        self._regions: dict[CellRange, Region] = {}  # the most recently used last

    def state(self) -> dict[str, object]:
        """What decides its answers, without what it has cached."""
        return self.terrain.state() | {"diagonal_mode": self.mode}

    def update(self) -> None:
        for cells in self.terrain.update():
            if cells is EVERYWHERE:
                self._regions, self.limits = {}, axial_box(self.terrain.grid, self.terrain.limits)
            else:
                edited = axial_box(self.terrain.grid, cells)
                self._regions = {box: each for box, each in self._regions.items() if not _area(overlap(box, edited))}

    def region(self, box: CellRange) -> Region:
        """The same object until a cell in it changes or, among many, until it has long gone unused."""
        box = overlap(box, self.limits)
        region = self._regions.pop(box) if box in self._regions else Region(self.terrain, box, self.mode)
        self._regions[box] = region
        while len(self._regions) > 2 and (
            len(self._regions) > _KEPT_WINDOWS or sum(map(_area, self._regions)) > _KEPT_CELLS
        ):
            del self._regions[next(iter(self._regions))]
        return region

    def joining(self, start: Place, goal: Place) -> Region | None:
        """A region in which there is a way between two places, or None if the map has none."""
        ends = min(start[0], goal[0]), min(start[1], goal[1]), max(start[0], goal[0]), max(start[1], goal[1])
        if overlap(ends, self.limits) != ends:
            return None
        margin = 4 + max(as_rect(ends)[2:]) // 8
        if _area(ends) > _LARGE and (self._is_walled_in(goal, start) or self._is_walled_in(start, goal)):
            return None
        while True:
            region = self._window(widened(ends, margin))
            first, last = region.node(*start), region.node(*goal)
            if not (region.labels[first] and region.labels[last]):
                return None
            if region.labels[first] == region.labels[last]:
                return region
            if region.is_shut_in(first, self.limits) or region.is_shut_in(last, self.limits):
                return None
            margin *= 3

    def path(self, start: Place, goal: Place) -> tuple[Array, Array] | None:
        if (region := self.joining(start, goal)) is None:
            return None
        nodes, cost = region.route(region.node(*start), region.node(*goal))
        needed = overlap(self._within_reach(start, goal, cost / self.terrain.lightest), self.limits)
        if overlap(needed, region.box) != needed:
            region = self._window(needed)
            nodes, _ = region.route(region.node(*start), region.node(*goal), limit=cost * (1 + 1e-9))
        return region.cells(nodes)

    def _is_walled_in(self, place: Place, other: Place) -> bool:
        """A look around one end, which may save reading all that lies between the two."""
        region = self._window(widened((*place, *place), _LOOK))
        is_apart = overlap((*other, *other), region.box) != (*other, *other)
        return is_apart and (not region.labels[node := region.node(*place)] or region.is_shut_in(node, self.limits))

    def _window(self, box: CellRange) -> Region:
        snap = _SNAP << (max(as_rect(box)[2:]) >> 6).bit_length()
        snapped = overlap((box[0] & -snap, box[1] & -snap, box[2] | snap - 1, box[3] | snap - 1), self.limits)
        return self.region(self.limits if 2 * _area(snapped) > _area(self.limits) else snapped)

    def _within_reach(self, start: Place, goal: Place, length: float) -> CellRange:
        """A box that holds every path that is shorter than `length`.

        One that goes A places along one axis and B along the other is at least `A + extra * B` long, either way round.
        """
        extra = 0 if len(self.terrain.grid.sides) == 6 else 1 if self.mode is DiagonalMode.NEVER else math.sqrt(2) - 1
        gaps, margins = (abs(goal[0] - start[0]), abs(goal[1] - start[1])), []
        for own, other in (gaps, gaps[::-1]):
            most = min(length - extra * other, (length - other) / extra if extra else math.inf)
            margins.append(max(math.floor((most - own) / 2 - 1e-9), 0))
        (left, right), (top, bottom) = sorted((start[0], goal[0])), sorted((start[1], goal[1]))
        return left - margins[0], top - margins[1], right + margins[0], bottom + margins[1]


def _area(box: CellRange) -> int:
    return max(box[2] - box[0] + 1, 0) * max(box[3] - box[1] + 1, 0)
