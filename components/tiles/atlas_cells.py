"""Every cell of a texture's grid, for an atlas that has a tile in each."""

from functools import cached_property

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout, Texture


class AtlasCells:
    """It never changes, so the atlases of many tile sets can share it. Cells are numbered in reading order."""

    def __init__(self, texture: Texture, grid: SpriteSheetGrid) -> None:
        self.texture = texture
        self.grid = grid
        self.columns, self.rows = grid.grid_size(texture.size)
        self.count = self.columns * self.rows

    def holds(self, coords: Pair) -> bool:
        return 0 <= coords[0] < self.columns and 0 <= coords[1] < self.rows

    def number_at(self, coords: Pair) -> int:
        return coords[1] * self.columns + coords[0]

    def coords_of(self, number: int) -> Pair:
        return number % self.columns, number // self.columns

    @cached_property
    def cutouts(self) -> list[Cutout]:
        xs, ys = self._starts(0).tolist(), self._starts(1).tolist()
        return [Cutout(self.texture, (x, y, *self.grid.cell_size)) for y in ys for x in xs]

    @cached_property
    def is_opaque(self) -> Array:
        """Whether each cell has no pixel that is at all transparent."""
        width, height = self.grid.cell_size
        alpha = self.texture.pixels[..., 3]
        by_row = alpha[self._starts(1)[:, None] + np.arange(height)].min(axis=1)
        return np.ravel(by_row[:, self._starts(0)[:, None] + np.arange(width)].min(axis=2) == 255)

    def _starts(self, axis: int) -> Array:
        grid = self.grid
        count = (self.columns, self.rows)[axis]
        return np.asarray(grid.margins[axis] + np.arange(count) * (grid.cell_size[axis] + grid.separation[axis]))
