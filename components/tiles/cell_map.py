"""The cells of a layer: reading them, writing them, and where they lie."""

from dataclasses import replace
from enum import IntEnum
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.table import stamp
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
from mainframe_ecs.components.tiles.changes import Watchers
from mainframe_ecs.components.tiles.chunk_loader import Supply
from mainframe_ecs.components.tiles.grid import (
    CellNeighbor,
    CellRange,
    TileGrid,
    as_range,
    as_rect,
    overlap,
    range_around,
)
from mainframe_ecs.components.tiles.pool import ChunkPool, key_of
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.tiles.tile_table import Trait

Coords = tuple[int, int]
Rect = tuple[int, int, int, int]

MAX_BLOCK = 1 << 29  # cells in one call: 4 GiB
_LOW, _HIGH = 1 - (1 << 30), (1 << 30) - 1  # Python compares integers between these fastest


class Anchor(IntEnum):
    """The point of a bounded layer that lies at its entity's position."""

    TOP_LEFT = 0
    TOP_CENTER = 1
    TOP_RIGHT = 2
    CENTER_LEFT = 3
    CENTER = 4
    CENTER_RIGHT = 5
    BOTTOM_LEFT = 6
    BOTTOM_CENTER = 7
    BOTTOM_RIGHT = 8


class CellMap(Strict):
    """Coordinates are `(x, y)`, lists of them have shape `(n, 2)`, and blocks are indexed `[y, x]`."""

    tile_set: Setting[TileSet] = Setting(checks.instance, TileSet)

    def __init__(
        self, tile_set: TileSet, chunk_size: int, bounds: Rect | None, anchor: Anchor | None, supply: Supply | None
    ) -> None:
        if anchor is not None and bounds is None:
            raise ValueError(f"anchor is {anchor!r}, but an endless layer has no edges; give bounds too")
        self._watchers = Watchers()
        self.tile_set = tile_set
        self._supply = supply
        self._bounds = (
            None if bounds is None else as_range(checked_block(bounds, "bounds", most=None if supply else MAX_BLOCK))
        )
        if self._bounds and min(self._bounds[2] - self._bounds[0], self._bounds[3] - self._bounds[1]) < 0:
            raise ValueError(f"bounds is {bounds}; give a width and a height above zero")
        self._anchor = None if anchor is None else checks.choice(anchor, "anchor", Anchor)
        self._anchored: tuple[TileGrid, TileGrid] | None = None
        self._start(chunk_size)

    @property
    def bounds(self) -> Rect | None:
        """`(x, y, width, height)`, or None for an endless layer."""
        return self._bounds and as_rect(self._bounds)

    @property
    def anchor(self) -> Anchor | None:
        return self._anchor

    @property
    def chunk_size(self) -> int:
        """The edge of a chunk in cells, for drawing and physics alike. It never shows in the picture."""
        return self._pool.edge

    @chunk_size.setter
    def chunk_size(self, size: int) -> None:
        if self._supply:
            raise ValueError(f"chunk_size cannot become {size} on a layer with a provider; make a new layer")
        old = self._pool
        x, y = self.get_used_cells().astype(np.int64).T
        self._start(size)
        self._pool.set_many(x, y, old.get_many(x, y))
        for name in old.planes:
            self._pool.set_extra(name, x, y, old.get_extra(name, x, y))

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
        if self._bounds or self._supply:
            self._admit((x, y, x, y))
        self._pool.set_one(x, y, bits)

    def erase_cell(self, coords: Coords) -> None:
        self.set_cell(coords, EMPTY)

    def set_cells(self, coords: Any, cells: Any) -> None:
        """Write one cell to many places, or a cell to each."""
        x, y = xs_and_ys(coords)
        bits = array_to_bits(cells, "cells")
        if bits.shape not in ((), x.shape):
            raise ValueError(f"cells has shape {bits.shape} for {len(x)} places; give one cell, or one each")
        self._admit_each(x, y)
        self._pool.set_many(x, y, bits)

    def set_block(self, origin: Coords, cells: Any) -> None:
        """Write a `[y, x]` array with its top-left corner at `origin`. Its empty cells erase."""
        bits = array_to_bits(cells, "cells")
        if bits.ndim != 2:
            raise ValueError(f"cells has shape {bits.shape}; give (rows, columns), as made by cells((h, w))")
        self._write_block(checked_block((*checks.int_pair(origin, "origin"), *bits.shape[::-1])), bits)

    def fill_rect(self, rect: Rect, cell: Cell) -> None:
        block = checked_block(rect)
        self._write_block(block, np.broadcast_to(np.uint64(to_bits(cell)), (block[3], block[2])))

    def clear(self) -> None:
        """Erase everything. A layer with a provider forgets its edits, and loads afresh."""
        self._supply = self._supply and self._supply.restarted()
        self._start(self.chunk_size)

    def fix_invalid_tiles(self) -> None:
        """Erase the cells that name a tile which the tile set lacks."""
        table = self.tile_set._table
        self.set_cells(self._cells_where(lambda bits: table.codes(bits) & Trait.MISSING != 0), EMPTY)

    # Colour and visibility. They belong to a used cell: repainting keeps them, and erasing resets them.

    def set_cell_color(self, coords: Any, color: Any) -> None:
        """Tint one cell or many, with one colour or a colour each. It is kept as 8 bits a channel."""
        colors = checks.numbers(color, "color")
        if colors.shape[-1:] not in ((3,), (4,)) or colors.min(initial=0) < 0 or colors.max(initial=0) > 1:
            raise ValueError(f"color is {checks.show(color)}; give (red, green, blue, alpha), each from 0 to 1")
        channels = np.full((*colors.shape[:-1], 4), 255, np.uint8)
        channels[..., : colors.shape[-1]] = np.round(colors * 255)
        self._set_extra("color", coords, channels.view(np.uint32)[..., 0])

    def get_cell_color(self, coords: Any) -> Array:
        return np.asarray(self._get_extra("color", coords)[..., None].view(np.uint8) / 255)

    def set_cell_visible(self, coords: Any, visible: Any) -> None:
        """A hidden cell still collides, and counts as used."""
        self._set_extra("hidden", coords, checks.numbers(visible, "visible", "biu") == 0)

    def is_cell_visible(self, coords: Any) -> Any:
        visible = ~self._get_extra("hidden", coords)
        return visible if visible.ndim else bool(visible)

    # Reading

    def get_cell(self, coords: Coords) -> Cell:
        return from_bits(self._pool.get_one(*checks.int_pair(coords, "coords")))

    def get_cells(self, coords: Any) -> Array:
        """A new `CELL` array, with an item for each place."""
        places = checks.coords(coords, "coords")
        return self._pool.get_many(*places.reshape(-1, 2).T).reshape(places.shape[:-1]).view(CELL)

    def get_block(self, rect: Rect) -> Array:
        """A new `CELL` array for `(x, y, width, height)`."""
        return self._pool.get_block(*checked_block(rect)).view(CELL)

    def get_cell_source_id(self, coords: Coords) -> int:
        return self.get_cell(coords).source

    def get_cell_atlas_coords(self, coords: Coords) -> Coords:
        cell = self.get_cell(coords)
        return (-1, -1) if cell is EMPTY else cell.atlas_coords

    def get_cell_alternative_tile(self, coords: Coords) -> int:
        """With its flags."""
        return self.get_cell(coords).alternative

    def get_cell_tile_data(self, coords: Coords) -> TileData | None:
        return self.tile_set.get_tile_data(self.get_cell(coords))

    def is_cell_flipped_h(self, coords: Coords) -> bool:
        return bool(self.get_cell(coords).alternative & FLIP_H)

    def is_cell_flipped_v(self, coords: Coords) -> bool:
        return bool(self.get_cell(coords).alternative & FLIP_V)

    def is_cell_transposed(self, coords: Coords) -> bool:
        return bool(self.get_cell(coords).alternative & TRANSPOSE)

    def get_custom_data(self, coords: Any, name: str) -> Any:
        """One custom value for one cell or many. A cell with no tile gives the default."""
        table = self.tile_set._table
        column = table.custom(self.tile_set._custom_layer(name))
        return column[table.rows(self.get_cells(coords).view(np.uint64))]

    def get_used_cells(self) -> Array:
        """The coordinates of the cells that are not empty, row by row."""
        return self._cells_where(lambda bits: bits != EMPTY_BITS)

    def get_used_cells_by_id(
        self, source_id: int = -1, atlas_coords: Coords = (-1, -1), alternative: int = -1
    ) -> Array:
        """-1 matches anything. The alternative is compared with its flags."""
        wanted = dict(zip(CELL.names or (), (source_id, *atlas_coords, alternative), strict=True))

        def matches(bits: Array) -> Array:
            tests = [bits.view(CELL)[name] == value for name, value in wanted.items() if value != -1]
            return np.asarray(np.logical_and.reduce([bits != EMPTY_BITS, *tests]))

        return self._cells_where(matches)

    def get_used_rect(self) -> Rect:
        """The smallest `(x, y, width, height)` around the used cells, or all zeros."""
        pool = self._pool
        used = pool.live_records["used"] > 0
        for batch in pool.batches(pool.dirty_slots()):
            used[batch] = (pool.chunks(batch) != EMPTY_BITS).any(axis=(1, 2))
        slots = used.nonzero()[0]
        if not len(slots):
            return 0, 0, 0, 0
        coords = pool.records["coords"][slots]
        outermost = slots[((coords == coords.min(axis=0)) | (coords == coords.max(axis=0))).any(axis=1)]
        cells = self._cells_where(lambda bits: bits != EMPTY_BITS, outermost)
        left, top = cells.min(axis=0).tolist()
        right, bottom = cells.max(axis=0).tolist()
        return left, top, right - left + 1, bottom - top + 1

    # Places

    def local_to_map(self, local_position: Any) -> Array:
        """The cell under one point of the layer's own space, or under each of many."""
        points = checks.points(local_position, "local_position")
        if np.abs(points).max(initial=0) > 1e15:
            raise ValueError(f"local_position reaches {np.abs(points).max():g}; keep it within 1e15 pixels")
        return np.stack(self._grid.cells_at(as_complex(points)), axis=-1)

    def map_to_local(self, coords: Any) -> Array:
        """The centre of one cell, or of each of many."""
        places = checks.coords(coords, "coords")
        return as_pairs(self._grid.centres(places[..., 0], places[..., 1]))

    def get_neighbor_cell(self, coords: Any, neighbor: CellNeighbor) -> Array:
        places = checks.coords(coords, "coords")
        way = checks.choice(neighbor, "neighbor", CellNeighbor)
        return np.stack(self._grid.step(places[..., 0], places[..., 1], way), axis=-1)

    def get_surrounding_cells(self, coords: Any) -> Array:
        """The cells that share a side, clockwise from the right: shape `(..., sides, 2)`."""
        return np.stack([self.get_neighbor_cell(coords, side) for side in self._grid.sides], axis=-2)

    @property
    def _grid(self) -> TileGrid:
        grid = self.tile_set._grid
        if self._anchor is None or self._bounds is None:
            return grid
        if self._anchored is None or self._anchored[0] is not grid:
            box = grid.bounds(self._bounds)
            down, across = divmod(self._anchor, 3)
            point = complex(box.left + (box.right - box.left) * across / 2, box.top + (box.bottom - box.top) * down / 2)
            self._anchored = grid, replace(grid, origin=-point)
        return self._anchored[1]

    def _start(self, chunk_size: int) -> None:
        self._pool = pool = ChunkPool(checks.integer(chunk_size, "chunk_size", 1, 64), self._watchers)
        if self._bounds and not self._supply:
            pool.is_dense = True
            pool.create(pool.keys_in(pool.chunk_range(self._bounds)))
        self._edited()

    def _admit(self, cells: CellRange, keys: Array | None = None) -> None:
        """Before a write: refuse cells past the bounds, and have the provider's chunks loaded and kept."""
        if self._bounds and overlap(cells, self._bounds) != cells:
            corner = cells[:2] if overlap(cells, self._bounds)[:2] != cells[:2] else cells[2:]
            raise ValueError(f"the write reaches {corner}, outside the layer's bounds {self.bounds}; keep it inside")
        if self._supply:
            pool = self._pool
            chunks = (pool.keys_in(pool.chunk_range(cells)) if keys is None else keys).tolist()
            self._supply.load(pool, chunks, self._bounds)
            self._supply.edited.update(chunks)

    def _admit_each(self, x: Array, y: Array) -> None:
        if len(x) and (self._bounds or self._supply):
            keys = np.unique(key_of(x // self._pool.edge, y // self._pool.edge)) if self._supply else None
            self._admit(range_around(x, y), keys)

    def _write_block(self, block: Rect, bits: Array) -> None:
        if bits.size:
            self._admit(as_range(block))
            self._pool.set_block(block[0], block[1], bits)

    def _set_extra(self, name: str, coords: Any, values: Array) -> None:
        x, y = xs_and_ys(coords)
        if values.shape not in ((), x.shape):
            raise ValueError(f"there are values of shape {values.shape} for {len(x)} places; give one, or one each")
        self._admit_each(x, y)
        self._pool.set_extra(name, x, y, values)

    def _get_extra(self, name: str, coords: Any) -> Array:
        return self._pool.get_extra(name, *xs_and_ys(coords)).reshape(np.shape(coords)[:-1] if len(coords) else 0)

    def _cells_where(self, test: Any, slots: Array | None = None) -> Array:
        pool = self._pool
        found = [np.zeros((0, 2), np.int32)]
        for batch in pool.batches(np.arange(pool.count) if slots is None else slots):
            which, y, x = test(pool.chunks(batch)).nonzero()
            found.append((pool.records["coords"][batch[which]] * pool.edge + np.column_stack([x, y])).astype(np.int32))
        cells = np.concatenate(found)
        return cells[np.lexsort(cells.T)]

    def _edited(self) -> None:
        self._version = stamp()  # of the settings
        self._watchers.tell()


def xs_and_ys(coords: Any) -> tuple[Array, Array]:
    places = checks.coords(coords, "coords").reshape(-1, 2)
    return places[:, 0], places[:, 1]


def checked_block(rect: Any, name: str = "rect", most: int | None = MAX_BLOCK) -> Rect:
    left, top, width, height = checks.rect(rect, name, checks.integer)
    checks.int_pair((left, top), f"the corner of {name}")
    checks.int_pair((left + max(width - 1, 0), top + max(height - 1, 0)), f"the far corner of {name}")
    if most and width * height > most:
        raise ValueError(f"{name} is {width} by {height} cells; split it into parts of at most {most}")
    return left, top, width, height
