"""A layer of tiles: the component that draws a map of cells and makes it solid, and the tools that paint it."""

import weakref
from enum import IntEnum
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.affine import IDENTITY
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Id
from mainframe_ecs.components.schema.loose_types import CellCoords, Point
from mainframe_ecs.components.schema.settings import Setting
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles import shape_tools, solids, terrain_painting
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, Cell, array_to_bits, from_bits, to_bits
from mainframe_ecs.components.tiles.cell_map import CellMap, cells_of
from mainframe_ecs.components.tiles.chunk_loader import ChunkLoader, Provider
from mainframe_ecs.components.tiles.coords import Coords, Rect, checked_block, xs_and_ys
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.tiles.merging import merge_cells
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.tiles.shape_tools import TilePattern
from mainframe_ecs.components.tiles.terrain_set import Terrain, TerrainSet
from mainframe_ecs.components.tiles.tile_set import TileSet, find_terrain_set
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE
from mainframe_ecs.components.transforms.reader import global_transform


class DebugVisibility(IntEnum):
    """Whether a layer's collision outlines are drawn: as the world says, always, or never."""

    DEFAULT = 0
    FORCE_SHOW = 1
    FORCE_HIDE = 2


class TileMapChanged(Event):
    """A layer's cells, settings or tile set changed. It comes at most once a tick for each layer."""

    entity: Id


class TileMapLayer(CellMap, ObjectComponent):
    """Cells on a grid. Reads see a write at once, and the work it causes is done once a tick.

    It is sparse and endless, or dense within `bounds`. With a `provider`, chunks are loaded around cameras and
    bodies: `provider((x, y, width, height))` returns those cells, or None. `load_budget` is how many chunks a
    tick may load, and `load_margin` how many are kept around each camera's view and each body.

    A layer that is not `enabled` neither draws nor collides. With `all_solid`, every tile collides over its
    whole cell, on the tile set's first physics layer if it has one.
    """

    requires = (CanvasItem,)

    enabled = Setting(checks.flag)
    y_sort_origin = Setting(checks.number, unit="pixels")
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
        bounds: Rect | None = None,
        fill: Cell | None = None,
        anchor: Anchor | None = None,
        provider: Provider | None = None,
        load_budget: int = 8,
        load_margin: int = 1,
        enabled: bool = True,
        y_sort_origin: float = 0,
        x_draw_order_reversed: bool = False,
        y_draw_order_reversed: bool = False,
        collision_enabled: bool = True,
        all_solid: bool = False,
        collision_visibility_mode: DebugVisibility = DebugVisibility.DEFAULT,
    ) -> None:
        if provider is not None and not callable(provider):
            raise TypeError(f"provider is {checks.show(provider)}; give a function from a rect to its cells")
        if provider is not None:
            checks.function(provider)
        if fill is not None and (bounds is None or provider is not None):
            raise ValueError(
                f"fill is {checks.show(fill)}, which only a dense layer takes; give bounds and no provider"
            )
        load_budget = checks.integer(load_budget, "load_budget", 1)
        load_margin = checks.integer(load_margin, "load_margin", 0, 64)
        loader = None if provider is None else ChunkLoader(provider, load_budget, load_margin)
        super().__init__(tile_set, chunk_size, bounds, anchor, loader)
        self.enabled = enabled
        self.y_sort_origin = y_sort_origin
        self.x_draw_order_reversed = x_draw_order_reversed
        self.y_draw_order_reversed = y_draw_order_reversed
        self.collision_enabled = collision_enabled
        self.all_solid = all_solid
        self._cells.all_solid = self.all_solid
        self.collision_visibility_mode = collision_visibility_mode
        if fill is not None and bounds is not None:
            self.fill_rect(bounds, fill)

    def copy(self) -> Self:
        """Return a copy that belongs to no entity. It shares the tile set."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _cells=self._cells.copy())
        return twin

    # Streaming

    def is_loaded(self, coords: Coords) -> bool:
        """Whether a cell is loaded; if not, it reads as empty. Without a provider, every cell is loaded."""
        x, y = checks.int_pair(coords, "coords")
        return not self._cells.loader or key_of(x // self.chunk_size, y // self.chunk_size) in self._cells.loader.loaded

    def load_rect(self, rect: Rect) -> None:
        """Load some cells now, whatever the budget. They stay while a camera or a body is near."""
        block = checked_block(rect)
        if block[2] and block[3]:
            self._cells.load(as_range(block))

    # Terrains

    def set_cells_terrain_connect(
        self, coords: CellCoords, terrain_set: TerrainSet | int, terrain: Terrain, *, seed: int = 0
    ) -> Array:
        """Paint a terrain, or with None erase it, and fit those cells and their neighbours to each other.

        Returns the cells in and around the stroke that still do not match a neighbour, as `(n, 2)`.
        """
        return self._paint(coords, terrain_set, terrain, seed, as_path=False)

    def set_cells_terrain_path(
        self, coords: CellCoords, terrain_set: TerrainSet | int, terrain: Terrain, *, seed: int = 0
    ) -> Array:
        """Paint cells that join in the given order, and not to other cells of paths that they only touch.

        Returns the cells that still do not match a neighbour.
        """
        return self._paint(coords, terrain_set, terrain, seed, as_path=True)

    # Shapes

    def get_line(self, start: Coords, end: Coords, *, connected: bool = False) -> Array:
        """The cells of a straight line, in order. If `connected`, each shares a side with the next."""
        ends = checks.int_pair(start, "start"), checks.int_pair(end, "end")
        return shape_tools.line(self._cells.grid, *ends, connected=connected)

    def get_rectangle(self, rect: Rect, *, filled: bool = True) -> Array:
        """The cells of a rectangle, or of its border."""
        return shape_tools.rectangle(rect, filled=checks.flag(filled, "filled"))

    def get_flood(self, start: Coords, *, within: Rect | None = None) -> Array:
        """The cells equal to `start` that join it by sides. Empty ones end a chunk beyond the used cells."""
        start = checks.int_pair(start, "start")
        return shape_tools.flood(self._cells, start, shape_tools.flood_limits(self._cells, start, within))

    def flood_fill(self, start: Coords, cell: Cell, *, within: Rect | None = None) -> None:
        self.set_cells(self.get_flood(start, within=within), cell)

    def replace(self, old: Cell, new: Cell, *, within: Rect | None = None) -> None:
        """Change every cell that equals `old`, flags and all. Empty cells are replaced inside the used rect."""
        wanted = to_bits(old)
        if within is None and wanted != EMPTY_BITS:
            return self.set_cells(self._cells.where(lambda bits: bits == wanted), new)
        rect = checked_block(self.bounds or self.get_used_rect() if within is None else within, "within")
        self.set_cells(np.argwhere(self._cells.pool.get_block(*rect) == wanted)[:, ::-1] + rect[:2], new)

    def scatter(self, coords: CellCoords, tiles: Any, *, rng: Any, weights: Any = None, scattering: float = 0) -> None:
        """Paint each place with one of `tiles`, but leave the share `scattering` of them as they are.

        `weights` default to the tiles' probabilities. `rng` is a seed or a generator, such as `world.rng`.
        """
        places = np.column_stack(xs_and_ys(coords))
        choices = array_to_bits(tiles, "tiles").reshape(-1)
        if weights is None:
            weights = [
                getattr(self.tile_set.get_tile_data(from_bits(bits)), "probability", 1) for bits in choices.tolist()
            ]
        shares = checks.numbers(weights, "weights")
        if shares.shape != choices.shape or (shares < 0).any() or not shares.any():
            raise ValueError(
                f"weights is {checks.show(weights)}; give {len(choices)} that are not negative, and not all zero"
            )
        share_left = checks.number(scattering, "scattering", 0, 1)
        rng = np.random.default_rng(rng)
        places = places[rng.random(len(places)) >= share_left]
        self.set_cells(places, rng.choice(choices, len(places), p=shares / shares.sum()).view(CELL))

    def get_pattern(self, coords: CellCoords) -> TilePattern:
        """Copy some cells."""
        return shape_tools.copy_pattern(self._cells, *xs_and_ys(coords))

    def set_pattern(self, origin: Coords, pattern: TilePattern) -> None:
        """Paste with the pattern's top-left corner at `origin`. Its empty cells leave the layer as it is."""
        shape_tools.paste_pattern(
            self._cells, checks.int_pair(origin, "origin"), checks.instance(pattern, "pattern", TilePattern)
        )

    # Collision

    def merged_rects(self, *, by: str = "solidity", physics_layer: int = 0) -> Array:
        """Cells merged into rectangles, as `(n, 4)`.

        By "solidity" they cover the cells that are solid all over, and by "tile" each holds equal cells.
        """
        if by not in ("solidity", "tile"):
            raise ValueError(f'by is {by!r}; give "solidity" or "tile"')
        x, y = xs_and_ys(self.get_used_cells())
        bits = self._cells.pool.get_many(x, y)
        if by == "solidity":
            shapes = self._cells.solids.get(physics_layer)
            full = shapes.full[self._cells.table.codes(bits) & ORIENTED_TILE] if shapes else np.zeros(len(x), bool)
            x = x[full]
            y = y[full]
            bits = full[full]
        return merge_cells(x, y, bits)[0]

    def get_coords_for_collision(self, global_position: Point, normal: Point) -> Coords | None:
        """The solid cell that a contact point lies on, or None if there is none within a pixel."""
        point = checks.point(global_position, "global_position")
        way = checks.point(normal, "normal")
        transform = global_transform(*home) if (home := home_of(self)) else IDENTITY
        if not transform.determinant:
            return None
        return self._cells.cell_touched(transform.inverse()(point - way * solids.INTO_SURFACE))

    def _paint(
        self, coords: Any, terrain_set: TerrainSet | int, terrain: Terrain, seed: int, *, as_path: bool
    ) -> Array:
        terrains = find_terrain_set(self.tile_set, terrain_set)
        seed = checks.integer(seed, "seed", 0)
        return terrain_painting.paint(self._cells, *xs_and_ys(coords), terrains, terrain, seed, as_path=as_path)

    def _edited(self) -> None:
        self._cells.all_solid = self.all_solid
        super()._edited()

    def _copy(self) -> Self:
        return self.copy()

    def _check_free(self, store: Store, entities: list[int] | None, count: int) -> None:
        home = home_of(self)
        if count > 1 or (home and (home[0] is not store or [home[1]] != entities)):
            raise ValueError("a TileMapLayer can be on one entity only; give each entity its own layer.copy()")

    def _attached(self, store: Store, entity: int) -> None:
        self._cells.home = weakref.ref(store), entity

    def __repr__(self) -> str:
        return f"<TileMapLayer of {self._cells.pool.count} chunks>"


def home_of(layer: TileMapLayer) -> tuple[Store, int] | None:
    """Return the store and the entity that hold a layer now, or None if it is on no entity."""
    if (home := cells_of(layer).home) is None:
        return None
    store = home[0]()
    return (store, home[1]) if store and store.objects.get(home[1], TileMapLayer) is layer else None
