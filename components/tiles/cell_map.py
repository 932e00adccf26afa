"""The cells of a layer: reading them, writing them, and where they lie."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import CellCoords, ColorLike, Flags, Point
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.tiles.cell import (
    CELL,
    EMPTY,
    EMPTY_BITS,
    FLIP_H,
    FLIP_V,
    KNOWN_BITS,
    TRANSPOSE,
    Cell,
    array_to_bits,
    from_bits,
    remembered_bits,
    to_bits,
)
from mainframe_ecs.components.tiles.chunk_loader import ChunkLoader
from mainframe_ecs.components.tiles.coords import MAX_BLOCK, Coords, Rect, checked_block, xs_and_ys
from mainframe_ecs.components.tiles.grid import CellNeighbor, CellRange, as_range, as_rect
from mainframe_ecs.components.tiles.layer_cells import Anchor, LayerCells
from mainframe_ecs.components.tiles.pool import ChunkPool
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.components.tiles.tile_table import Trait

_LOW, _HIGH = 1 - (1 << 30), (1 << 30) - 1  # Python compares integers between these fastest


class CellMap(Strict):
    """Coordinates are `(x, y)`, lists of them have shape `(n, 2)`, and blocks are indexed `[y, x]`."""

    tile_set: Setting[TileSet] = Setting(checks.instance, TileSet)

    def __init__(
        self, tile_set: TileSet, chunk_size: int, bounds: Rect | None, anchor: Anchor | None, loader: ChunkLoader | None
    ) -> None:
        self.tile_set = tile_set
        limits, anchor = _checked_edges(bounds, anchor, is_streamed=loader is not None)
        self._cells = LayerCells(catalog_of(tile_set), _checked_chunk_size(chunk_size), limits, anchor, loader)

    @property
    def bounds(self) -> Rect | None:
        """`(x, y, width, height)`, or None for an endless layer."""
        return self._cells.bounds and as_rect(self._cells.bounds)

    @property
    def anchor(self) -> Anchor | None:
        return self._cells.anchor

    @property
    def chunk_size(self) -> int:
        """The edge of a chunk in cells, for drawing and physics alike. It never shows in the picture."""
        return self._cells.pool.edge

    @chunk_size.setter
    def chunk_size(self, size: int) -> None:
        if self._cells.loader:
            raise ValueError(f"chunk_size cannot become {size} on a layer with a provider; make a new layer")
        set_layout(self, size, self.bounds, self.anchor)

    # Writing

    def set_cell(self, coords: Coords, cell: Cell = EMPTY) -> None:
        try:  # games call this in loops, so plain numbers and cells seen before skip the checks
            x, y = coords
            bits = KNOWN_BITS[cell]
            is_plain = type(x) is type(y) is int and _LOW < x < _HIGH and _LOW < y < _HIGH
        except (KeyError, TypeError, ValueError):
            is_plain = False
        if not is_plain:
            x, y = checks.int_pair(coords, "coords")
            bits = remembered_bits(cell)
        cells = self._cells
        if cells.bounds or cells.loader:
            cells.prepare_write((x, y, x, y))
        cells.pool.set_one(x, y, bits)

    def erase_cell(self, coords: Coords) -> None:
        self.set_cell(coords, EMPTY)

    def set_cells(self, coords: CellCoords, cells: Any) -> None:
        """Write one cell to many places, or a cell to each."""
        x, y = xs_and_ys(coords)
        bits = array_to_bits(cells, "cells")
        if bits.shape not in ((), x.shape):
            raise ValueError(f"cells has shape {bits.shape} for {len(x)} places; give one cell, or one each")
        self._cells.write(x, y, bits)

    def set_block(self, origin: Coords, cells: Any) -> None:
        """Write a `[y, x]` array with its top-left corner at `origin`. Its empty cells erase."""
        bits = array_to_bits(cells, "cells")
        if bits.ndim != 2:
            raise ValueError(f"cells has shape {bits.shape}; give (rows, columns), as made by cells((h, w))")
        self._cells.write_block(checked_block((*checks.int_pair(origin, "origin"), *bits.shape[::-1])), bits)

    def fill_rect(self, rect: Rect, cell: Cell) -> None:
        block = checked_block(rect)
        self._cells.write_block(block, np.broadcast_to(np.uint64(to_bits(cell)), (block[3], block[2])))

    def clear(self) -> None:
        """Erase everything. A layer with a provider forgets its edits, and loads afresh."""
        self._cells.loader = self._cells.loader and self._cells.loader.restarted()
        self._cells.restart(self.chunk_size)

    def fix_invalid_tiles(self) -> None:
        """Erase the cells that name a tile which the tile set lacks."""
        table = self._cells.table
        self.set_cells(self._cells.where(lambda bits: table.codes(bits) & Trait.MISSING != 0), EMPTY)

    # Colour and visibility. They belong to a used cell: repainting keeps them, and erasing resets them.

    def set_cell_color(self, coords: CellCoords, color: ColorLike) -> None:
        """Tint one cell or many, with one colour or a colour each. It is kept as 8 bits a channel."""
        colors = checks.numbers(color, "color")
        if colors.shape[-1:] not in ((3,), (4,)) or colors.min(initial=0) < 0 or colors.max(initial=0) > 1:
            raise ValueError(f"color is {checks.show(color)}; give (red, green, blue, alpha), each from 0 to 1")
        channels = np.full((*colors.shape[:-1], 4), 255, np.uint8)
        channels[..., : colors.shape[-1]] = np.round(colors * 255)
        self._set_extra("color", coords, channels.view(np.uint32)[..., 0])

    def get_cell_color(self, coords: CellCoords) -> Array:
        return np.asarray(self._get_extra("color", coords)[..., None].view(np.uint8) / 255)

    def set_cell_visible(self, coords: CellCoords, visible: Flags) -> None:
        """Show or hide one cell or many. A hidden cell still collides, and counts as used."""
        self._set_extra("hidden", coords, checks.numbers(visible, "visible", "biu") == 0)

    def is_cell_visible(self, coords: CellCoords) -> Flags:
        visible = ~self._get_extra("hidden", coords)
        return visible if visible.ndim else bool(visible)

    # Reading

    def get_cell(self, coords: Coords) -> Cell:
        return from_bits(self._cells.pool.get_one(*checks.int_pair(coords, "coords")))

    def get_cells(self, coords: CellCoords) -> Array:
        """A new `CELL` array, with an item for each place."""
        places = checks.coords(coords, "coords")
        return self._cells.pool.get_many(*places.reshape(-1, 2).T).reshape(places.shape[:-1]).view(CELL)

    def get_block(self, rect: Rect) -> Array:
        """A new `CELL` array for `(x, y, width, height)`."""
        return self._cells.pool.get_block(*checked_block(rect)).view(CELL)

    def get_cell_source_id(self, coords: Coords) -> int:
        return self.get_cell(coords).source

    def get_cell_atlas_coords(self, coords: Coords) -> Coords:
        cell = self.get_cell(coords)
        return (-1, -1) if cell is EMPTY else cell.atlas_coords

    def get_cell_alternative_tile(self, coords: Coords) -> int:
        """The cell's alternative id, with its flip and transpose flags."""
        return self.get_cell(coords).alternative

    def get_cell_tile_data(self, coords: Coords) -> TileData | None:
        return self.tile_set.get_tile_data(self.get_cell(coords))

    def is_cell_flipped_h(self, coords: Coords) -> bool:
        return bool(self.get_cell(coords).alternative & FLIP_H)

    def is_cell_flipped_v(self, coords: Coords) -> bool:
        return bool(self.get_cell(coords).alternative & FLIP_V)

    def is_cell_transposed(self, coords: Coords) -> bool:
        return bool(self.get_cell(coords).alternative & TRANSPOSE)

    def get_custom_data(self, coords: CellCoords, name: str) -> Any:
        """One custom value for one cell or many. A cell with no tile gives the default."""
        table = self._cells.table
        column = table.custom(self._cells.catalog.layers.custom_layer(name))
        return column[table.rows(self.get_cells(coords).view(np.uint64))]

    def get_used_cells(self) -> Array:
        """The coordinates of the cells that are not empty, row by row."""
        return self._cells.where(lambda bits: bits != EMPTY_BITS)

    def get_used_cells_by_id(
        self, source_id: int = -1, atlas_coords: Coords = (-1, -1), alternative: int = -1
    ) -> Array:
        """The used cells that match. -1 matches anything, and the alternative is compared with its flags."""
        wanted = dict(zip(CELL.names or (), (source_id, *atlas_coords, alternative), strict=True))

        def matches(bits: Array) -> Array:
            tests = [bits.view(CELL)[name] == value for name, value in wanted.items() if value != -1]
            return np.asarray(np.logical_and.reduce([bits != EMPTY_BITS, *tests]))

        return self._cells.where(matches)

    def get_used_rect(self) -> Rect:
        """The smallest `(x, y, width, height)` around the used cells, or all zeros."""
        return self._cells.used_rect()

    # Places

    def local_to_map(self, local_position: Point) -> Array:
        """The cell under one point of the layer's own space, or under each of many."""
        points = checks.points(local_position, "local_position")
        if np.abs(points).max(initial=0) > 1e15:
            raise ValueError(f"local_position reaches {np.abs(points).max():g}; keep it within 1e15 pixels")
        return np.stack(self._cells.grid.cells_at(as_complex(points)), axis=-1)

    def map_to_local(self, coords: CellCoords) -> Array:
        """The centre of one cell, or of each of many."""
        places = checks.coords(coords, "coords")
        return as_pairs(self._cells.grid.centres(places[..., 0], places[..., 1]))

    def get_neighbor_cell(self, coords: CellCoords, neighbor: CellNeighbor) -> Array:
        places = checks.coords(coords, "coords")
        way = checks.choice(neighbor, "neighbor", CellNeighbor)
        return np.stack(self._cells.grid.step(places[..., 0], places[..., 1], way), axis=-1)

    def get_surrounding_cells(self, coords: CellCoords) -> Array:
        """The cells that share a side, clockwise from the right: shape `(..., sides, 2)`."""
        return np.stack([self.get_neighbor_cell(coords, side) for side in self._cells.grid.sides], axis=-2)

    def _set_extra(self, name: str, coords: Any, values: Array) -> None:
        x, y = xs_and_ys(coords)
        if values.shape not in ((), x.shape):
            raise ValueError(f"there are values of shape {values.shape} for {len(x)} places; give one, or one each")
        self._cells.prepare_writes(x, y)
        self._cells.pool.set_extra(name, x, y, values)

    def _get_extra(self, name: str, coords: Any) -> Array:
        return self._cells.pool.get_extra(name, *xs_and_ys(coords)).reshape(np.shape(coords)[:-1] if len(coords) else 0)

    def _edited(self) -> None:
        self._cells.catalog = catalog_of(self.tile_set)
        self._cells.settings_changed()


def cells_of(layer: CellMap) -> LayerCells:
    return layer._cells


def set_layout(
    layer: CellMap, chunk_size: int, bounds: Rect | None, anchor: Anchor | None, source: ChunkPool | None = None
) -> int:
    """Give a layer a new pool, with its own cells or those of `source`. Return how many are out of bounds, and lost."""
    cells = cells_of(layer)
    if cells.loader:
        raise ValueError("the layer's cells come from a provider, so its chunks and bounds are fixed; make a new layer")
    limits, anchor = _checked_edges(bounds, anchor, is_streamed=False)
    return cells.rebuild(_checked_chunk_size(chunk_size), limits, anchor, cells.pool if source is None else source)


def _checked_edges(
    bounds: Rect | None, anchor: Anchor | None, *, is_streamed: bool
) -> tuple[CellRange | None, Anchor | None]:
    if bounds is None:
        if anchor is not None:
            raise ValueError(f"anchor is {anchor!r}, but an endless layer has no edges; give bounds too")
        return None, None
    block = checked_block(bounds, "bounds", most=None if is_streamed else MAX_BLOCK)
    if min(block[2:]) < 1:
        raise ValueError(f"bounds is {bounds}; give a width and a height above zero")
    return as_range(block), None if anchor is None else checks.choice(anchor, "anchor", Anchor)


def _checked_chunk_size(size: int) -> int:
    return checks.integer(size, "chunk_size", 1, 64)
