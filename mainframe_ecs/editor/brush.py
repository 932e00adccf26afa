"""What a stroke paints: a tile, a pattern, random tiles or a terrain."""

from dataclasses import dataclass, field

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import ALTERNATIVE_ID, EMPTY_BITS, FLIP_H, FLIP_V, TRANSPOSE, Cell, to_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.coords import Coords
from mainframe_ecs.components.tiles.grid import scrambled
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.shape_tools import TilePattern
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.editor.areas import Area

_UPRIGHT = Cell(0, 0, 0)


@dataclass
class Brush:
    """The chosen tiles, pattern or terrain. Every painted tile takes the flags of the cell `facing`."""

    tiles: list[Cell] = field(default_factory=list)
    pattern: TilePattern | None = None  # in place of the tiles as they lie in their atlas
    terrain: tuple[int, int] | None = None  # a terrain set's index, and the terrain's
    random: bool = False
    scattering: float = 0.0
    facing: Cell = _UPRIGHT

    def choose(self, tiles: list[Cell]) -> None:
        self.tiles = tiles
        self.pattern = None
        self.terrain = None

    def toggle(self, tile: Cell) -> None:
        self.choose([each for each in self.tiles if each != tile] if tile in self.tiles else [*self.tiles, tile])

    def pick(self, cell: Cell) -> None:
        self.choose([cell._replace(alternative=cell.alternative & ALTERNATIVE_ID)])
        self.facing = _UPRIGHT._replace(alternative=cell.alternative & ~ALTERNATIVE_ID)

    def flip(self, *, h: bool = False, v: bool = False) -> None:
        self.facing = self.facing.flipped(h=h, v=v)

    def turn(self, turns: int) -> None:
        self.facing = self.facing.rotated(turns)

    @property
    def is_empty(self) -> bool:
        return not (self.tiles or self.pattern or self.terrain)

    def stamp(self, tile_set: TileSet, anchor: Coords) -> tuple[Coords, Array]:
        """Return one stamp that starts at `anchor`: the top-left cell of its block, and the block's bits."""
        if self.pattern is None and len(self.tiles) == 1:
            return anchor, np.full((1, 1), to_bits(self._faced(self.tiles[0])), np.uint64)
        scratch = TileMapLayer(tile_set)
        flags = self.facing.alternative
        pattern = self.pattern or self._as_in_the_atlas(tile_set)
        pattern = pattern.transposed() if flags & TRANSPOSE else pattern
        scratch.set_pattern(anchor, pattern.flipped(h=bool(flags & FLIP_H), v=bool(flags & FLIP_V)))
        left, top, width, height = scratch.get_used_rect()
        return (left, top), cells_of(scratch).pool.get_block(left, top, max(width, 1), max(height, 1))

    def random_bits(self, tile_set: TileSet, area: Area, seed: int) -> tuple[Array, Array]:
        """Return random tiles for an area, and where to paint them.

        They depend only on the place and the seed, so that a preview shows what will be painted.
        """
        odds = np.array([getattr(tile_set.get_tile_data(each), "probability", 1) for each in self.tiles], float)
        odds = np.cumsum(odds if odds.any() else odds + 1)
        first, second = ((scrambled(area.x, area.y, 2 * seed + n) >> np.uint64(11)) / 2**53 for n in (0, 1))
        choices = np.array([to_bits(self._faced(each)) for each in self.tiles], np.uint64)
        return choices.take(odds.searchsorted(first * odds[-1], "right"), mode="clip"), second >= self.scattering

    def _faced(self, tile: Cell) -> Cell:
        return tile._replace(alternative=tile.alternative | self.facing.alternative)

    def _as_in_the_atlas(self, tile_set: TileSet) -> TilePattern:
        scratch = TileMapLayer(tile_set)
        places = np.array([each.atlas_coords for each in self.tiles]).reshape(-1, 2)
        scratch.set_cells(places, self.tiles)
        return scratch.get_pattern(scratch.get_used_cells())


class Stamp:
    """A brush's block of cells, repeated over the map from where a stroke began."""

    def __init__(self, brush: Brush, tile_set: TileSet, anchor: Coords) -> None:
        is_single = brush.terrain is not None or (brush.random and brush.pattern is None)
        self.bits: Array
        self.corner, self.bits = (anchor, np.zeros((1, 1), np.uint64)) if is_single else brush.stamp(tile_set, anchor)

    def repeats_at(self, cells: Array) -> Area:
        """Return the cells of each whole repeat that one of `cells` is in."""
        if self.bits.size == 1:
            return Area.of_cells(cells)
        size = np.array(self.bits.shape[::-1])
        corners = np.unique((cells - self.corner) // size, axis=0) * size + self.corner
        return Area.of_cells(corners[:, None] + np.argwhere(self.bits != EMPTY_BITS)[:, ::-1])

    def over(self, area: Area) -> tuple[Array, Array | None]:
        """Return the bits for an area, and a mask of those that are not empty."""
        height, width = self.bits.shape
        bits: Array = (
            self.bits[0, 0, ...]
            if self.bits.size == 1
            else self.bits[(area.y - self.corner[1]) % height, (area.x - self.corner[0]) % width]
        )
        return bits, bits != EMPTY_BITS if (self.bits == EMPTY_BITS).any() else None
