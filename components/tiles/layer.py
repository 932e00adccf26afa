"""A layer of tiles."""

import weakref
from enum import IntEnum
from typing import Any

import numpy as np
from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import IDENTITY, Affine
from mainframe_ecs.components.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.canvas_item import CanvasItem
from mainframe_ecs.components.settings import Setting
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.fields import Id
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.tiles import solids
from mainframe_ecs.components.tiles.cell import (
    CELL,
    EMPTY,
    EMPTY_BITS,
    FLIP_H,
    FLIP_V,
    TRANSPOSE,
    Cell,
    array_to_bits,
    from_bits,
    to_bits,
)
from mainframe_ecs.components.tiles.grid import CellNeighbor, TileGrid
from mainframe_ecs.components.tiles.merging import merge_cells
from mainframe_ecs.components.tiles.pool import ChunkPool
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.tiles.tile_table import PICTURE, TileTable, Trait
from mainframe_ecs.components.transform import global_transform

Coords = tuple[int, int]
Rect = tuple[int, int, int, int]

MAX_BLOCK = 1 << 29  # cells in one call: 4 GiB


class DebugVisibility(IntEnum):
    """Whether a layer's collision outlines are drawn: as the world says, always, or never."""

    DEFAULT = 0
    FORCE_SHOW = 1
    FORCE_HIDE = 2


class TileMapChanged(Event):
    """A layer's cells, settings or tile set changed. It comes at most once a tick for each layer."""

    entity: Id


class TileMapLayer(ObjectComponent):
    """Cells on an endless grid. Reads see a write at once, and the work it causes is done once a tick.

    Coordinates are `(x, y)`, lists of them have shape `(n, 2)`, and blocks are indexed `[y, x]`.
    A layer that is not `enabled` neither draws nor collides. With `all_solid`, every tile collides over its
    whole cell, on the tile set's first physics layer if it has one.
    """

    requires = (CanvasItem,)

    tile_set: Setting[TileSet] = Setting(checks.instance, TileSet)
    enabled = Setting(checks.flag)
    y_sort_origin = Setting(checks.number)
    x_draw_order_reversed = Setting(checks.flag)
    y_draw_order_reversed = Setting(checks.flag)
    collision_enabled = Setting(checks.flag)
    all_solid = Setting(checks.flag)
    collision_visibility_mode = Setting(checks.choice, DebugVisibility)

    def __init__(
        self,
        tile_set: TileSet,
        *,
        chunk_size: int = 16,
        enabled: bool = True,
        y_sort_origin: float = 0,
        x_draw_order_reversed: bool = False,
        y_draw_order_reversed: bool = False,
        collision_enabled: bool = True,
        all_solid: bool = False,
        collision_visibility_mode: DebugVisibility = DebugVisibility.DEFAULT,
    ) -> None:
        self._pool = ChunkPool(checks.integer(chunk_size, "chunk_size", 1, 64))
        self._version = stamp()  # of the settings
        self._home: tuple[weakref.ref[Store], int] | None = None
        self._recent_codes: tuple[TileTable, bytes, Array] | None = None
        self.tile_set, self.enabled, self.y_sort_origin = tile_set, enabled, y_sort_origin
        self.x_draw_order_reversed, self.y_draw_order_reversed = x_draw_order_reversed, y_draw_order_reversed
        self.collision_enabled, self.all_solid = collision_enabled, all_solid
        self.collision_visibility_mode = collision_visibility_mode

    @property
    def chunk_size(self) -> int:
        """The edge of a chunk in cells, for drawing and physics alike. It never shows in the picture."""
        return self._pool.edge

    @chunk_size.setter
    def chunk_size(self, size: int) -> None:
        pool = ChunkPool(checks.integer(size, "chunk_size", 1, 64))
        x, y = self.get_used_cells().astype(np.int64).T
        pool.set_many(x, y, self._pool.get_many(x, y))
        self._pool, self._recent_codes = pool, None
        self._edited()

    # Writing

    def set_cell(self, coords: Coords, cell: Cell = EMPTY) -> None:
        x, y = checks.int_pair(coords, "coords")
        self._pool.set_one(x, y, to_bits(cell))

    def erase_cell(self, coords: Coords) -> None:
        self.set_cell(coords, EMPTY)

    def set_cells(self, coords: Any, cells: Any) -> None:
        """Write one cell to many places, or a cell to each."""
        places, bits = checks.coords(coords, "coords").reshape(-1, 2), array_to_bits(cells, "cells")
        if bits.shape not in ((), (len(places),)):
            raise ValueError(f"cells has shape {bits.shape} for {len(places)} places; give one cell, or one each")
        self._pool.set_many(places[:, 0], places[:, 1], bits)

    def set_block(self, origin: Coords, cells: Any) -> None:
        """Write a `[y, x]` array with its top-left corner at `origin`. Its empty cells erase."""
        bits = array_to_bits(cells, "cells")
        if bits.ndim != 2:
            raise ValueError(f"cells has shape {bits.shape}; give (rows, columns), as made by cells((h, w))")
        left, top, _, _ = _block((*checks.int_pair(origin, "origin"), *bits.shape[::-1]))
        self._pool.set_block(left, top, bits)

    def fill_rect(self, rect: Rect, cell: Cell) -> None:
        left, top, width, height = _block(rect)
        self._pool.set_block(left, top, np.broadcast_to(np.uint64(to_bits(cell)), (height, width)))

    def clear(self) -> None:
        self._pool.clear()
        self._edited()

    def fix_invalid_tiles(self) -> None:
        """Erase the cells that name a tile which the tile set lacks."""
        table = self.tile_set._table
        self.set_cells(self._cells_where(lambda bits: table.codes(bits) & Trait.MISSING != 0), EMPTY)

    # Reading

    def get_cell(self, coords: Coords) -> Cell:
        return from_bits(self._pool.get_one(*checks.int_pair(coords, "coords")))

    def get_cells(self, coords: Any) -> Array:
        """A new `CELL` array, with an item for each place."""
        places = checks.coords(coords, "coords")
        return self._pool.get_many(*places.reshape(-1, 2).T).reshape(places.shape[:-1]).view(CELL)

    def get_block(self, rect: Rect) -> Array:
        """A new `CELL` array for `(x, y, width, height)`."""
        return self._pool.get_block(*_block(rect)).view(CELL)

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
        slots = np.arange(pool.count)
        dirty = np.fromiter(pool.dirty, np.intp, len(pool.dirty))
        slots = np.delete(slots, dirty[(pool.cells[dirty] == EMPTY_BITS).all(axis=(1, 2))])
        if not len(slots):
            return 0, 0, 0, 0
        coords = pool.records["coords"][slots]
        outermost = slots[((coords == coords.min(axis=0)) | (coords == coords.max(axis=0))).any(axis=1)]
        cells = self._cells_where(lambda bits: bits != EMPTY_BITS, outermost)
        (left, top), (right, bottom) = cells.min(axis=0).tolist(), cells.max(axis=0).tolist()
        return left, top, right - left + 1, bottom - top + 1

    def merged_rects(self, *, by: str = "solidity", physics_layer: int = 0) -> Array:
        """Cells merged into rectangles, as `(n, 4)`.

        By "solidity" they cover the cells that are solid all over, and by "tile" each holds equal cells.
        """
        if by not in ("solidity", "tile"):
            raise ValueError(f'by is {by!r}; give "solidity" or "tile"')
        x, y = self.get_used_cells().astype(np.int64).T
        bits = self._pool.get_many(x, y)
        if by == "solidity":
            shapes = solids.solids_of(self).get(physics_layer)
            full = shapes.full[self.tile_set._table.codes(bits) & PICTURE] if shapes else np.zeros(len(x), bool)
            x, y, bits = x[full], y[full], full[full]
        return merge_cells(x, y, bits)[0]

    # Places

    def local_to_map(self, local_position: Any) -> Array:
        """The cell under one point of the layer's own space, or under each of many."""
        return np.stack(self._grid.cells_at(as_complex(checks.points(local_position, "local_position"))), axis=-1)

    def map_to_local(self, coords: Any) -> Array:
        """The centre of one cell, or of each of many."""
        places = checks.coords(coords, "coords")
        return as_pairs(self._grid.centres(places[..., 0], places[..., 1]))

    def get_neighbor_cell(self, coords: Any, neighbor: CellNeighbor) -> Array:
        places, way = checks.coords(coords, "coords"), checks.choice(neighbor, "neighbor", CellNeighbor)
        return np.stack(self._grid.step(places[..., 0], places[..., 1], way), axis=-1)

    def get_surrounding_cells(self, coords: Any) -> Array:
        """The cells that share a side, clockwise from the right: shape `(..., sides, 2)`."""
        return np.stack([self.get_neighbor_cell(coords, side) for side in self._grid.sides], axis=-2)

    def get_coords_for_collision(self, global_position: Any, normal: Any) -> Coords | None:
        """The solid cell that a contact point lies on, or None if there is none within a pixel."""
        point, way = checks.point(global_position, "global_position"), checks.point(normal, "normal")
        return solids.cell_touched(self, self._transform().inverse()(point - way * solids.INTO_SURFACE))

    @property
    def _grid(self) -> TileGrid:
        return self.tile_set._grid

    def _transform(self) -> Affine:
        home = self._live_home()
        return global_transform(*home) if home else IDENTITY

    def _cells_where(self, test: Any, slots: Array | None = None) -> Array:
        pool, found = self._pool, [np.zeros((0, 2), np.int32)]
        for batch in pool.batches(np.arange(pool.count) if slots is None else slots):
            which, y, x = test(pool.chunks(batch)).nonzero()
            found.append((pool.records["coords"][batch[which]] * pool.edge + np.column_stack([x, y])).astype(np.int32))
        cells = np.concatenate(found)
        return cells[np.lexsort(cells.T)]

    def _codes(self, slots: Array) -> Array:
        """Some chunks' codes, not to be written. A rebuild and the upload after it share one look-up."""
        table, versions = self.tile_set._table, self._pool.versions[slots].tobytes()
        if self._recent_codes is None or self._recent_codes[:2] != (table, versions):
            self._recent_codes = table, versions, table.codes(self._pool.chunks(slots))
        return self._recent_codes[2]

    def _edited(self) -> None:
        self._version = stamp()

    def _live_home(self) -> tuple[Store, int] | None:
        store = self._home[0]() if self._home else None
        if self._home and store and store.objects.get(self._home[1], TileMapLayer) is self:
            return store, self._home[1]
        return None

    def _check_free(self, store: Store, entities: list[int] | None, count: int) -> None:
        home = self._live_home()
        if count > 1 or (home and (home[0] is not store or [home[1]] != entities)):
            raise ValueError("a TileMapLayer can be on one entity only; give each entity its own layer.copy()")

    def _attached(self, store: Store, entity: int) -> None:
        self._home = weakref.ref(store), entity

    def copy(self) -> "TileMapLayer":
        """The same cells and settings, sharing the tile set, and on no entity."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _pool=self._pool.copy(), _home=None, _recent_codes=None)
        return twin

    def __repr__(self) -> str:
        return f"<TileMapLayer of {self._pool.count} chunks>"


def _block(rect: Any) -> Rect:
    left, top, width, height = checks.rect(rect, "rect", checks.integer)
    checks.coords([(left, top), (left + width - 1, top + height - 1)], "the block")
    if width * height > MAX_BLOCK:
        raise ValueError(f"the block is {width} by {height} cells; split it into parts of at most {MAX_BLOCK}")
    return left, top, width, height
