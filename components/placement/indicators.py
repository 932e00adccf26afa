"""The green and red cells under a placement. They are derived, so they are no component, and are never saved."""

import numpy as np

from mainframe_ecs.components.canvas.figures import Figure, Part, Patch, Rgba
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.placement.placement import Placement
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.grid import TileGrid

_SHARE = 0.88  # of a cell's width, which leaves lines between them


class Indicator(Figure):
    """The coloured cells of one placement. Its patches are made only if something draws it."""

    def __init__(self) -> None:
        self._patches: list[Part] | None = []

    def show(self, grid: TileGrid, to_own: Affine, cells: Array, colors: list[Rgba]) -> None:
        self._shown = (grid, to_own, cells, colors)
        self._patches = None
        self.mark_reshaped()

    def parts(self) -> list[Part]:
        if self._patches is None:
            grid, to_own, cells, colors = self._shown
            corners = to_own.turn(np.array(grid.outline) * _SHARE).tolist()
            tiling = [(corners[0], corners[1] - corners[0], corners[3] - corners[0])]
            if len(corners) == 6:  # three parallelograms, which meet at one inner point
                inner = corners[0] + corners[2] - corners[1]
                tiling = [(inner, corners[at] - inner, corners[at - 2] - inner) for at in (0, 2, 4)]
            centres = to_own(grid.centres(*cells.T)).tolist()
            self._patches = [
                Patch(centre + corner, across, down, color)
                for centre, color in zip(centres, colors, strict=True)
                for corner, across, down in tiling
            ]
        return self._patches


class Indicators(dict[int, Indicator]):
    """A world's indicators, by the entity that is being placed."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def live(self) -> list[tuple[int, Indicator]]:
        owners = set(self._store.select_all(Placement).entities.tolist()) if self else set()
        return [(entity, indicator) for entity, indicator in self.items() if entity in owners]
