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
from mainframe_ecs.components.schema.settings import Setting
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles import shape_tools, solids, terrain_painting
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, Cell, array_to_bits, from_bits, to_bits
from mainframe_ecs.components.tiles.cell_map import Anchor, CellMap, Coords, Rect, checked_block, xs_and_ys
from mainframe_ecs.components.tiles.chunk_loader import Provider, Supply
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.merging import merge_cells
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.tiles.shape_tools import TilePattern
from mainframe_ecs.components.tiles.terrain_set import Terrain, TerrainSet
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.tiles.tile_table import PICTURE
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
        if fill is not None and (bounds is None or provider is not None):
            raise ValueError(
                f"fill is {checks.show(fill)}, which only a dense layer takes; give bounds and no provider"
            )
        limits = checks.integer(load_budget, "load_budget", 1), checks.integer(load_margin, "load_margin", 0, 64)
        super().__init__(tile_set, chunk_size, bounds, anchor, None if provider is None else Supply(provider, *limits))
        self._home: tuple[weakref.ref[Store], int] | None = None
        self.enabled = enabled
        self.y_sort_origin = y_sort_origin
        self.x_draw_order_reversed, self.y_draw_order_reversed = x_draw_order_reversed, y_draw_order_reversed
        self.collision_enabled = collision_enabled
        self.all_solid = all_solid
        self.collision_visibility_mode = collision_visibility_mode
        if fill is not None and bounds is not None:
            self.fill_rect(bounds, fill)

    def copy(self) -> Self:
        """The same cells and settings, sharing the tile set, and on no entity."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _pool=self._pool.copy(), _home=None)
        twin._watchers = twin._pool.watchers
        twin._supply = self._supply and self._supply.copy()
        return twin

    # Streaming

    def is_loaded(self, coords: Coords) -> bool:
        """A cell that is not loaded reads as empty. Without a provider, every cell is loaded."""
        x, y = checks.int_pair(coords, "coords")
        return not self._supply or key_of(x // self.chunk_size, y // self.chunk_size) in self._supply.loaded

    def load_rect(self, rect: Rect) -> None:
        """Load some cells now, whatever the budget. They stay while a camera or a body is near."""
        pool = self._pool
        block = checked_block(rect)
        if self._supply and block[2] and block[3]:
            self._supply.load(pool, pool.keys_in(pool.chunk_range(as_range(block))).tolist(), self._bounds)

    # Terrains

    def set_cells_terrain_connect(
        self, coords: Any, terrain_set: TerrainSet | int, terrain: Terrain, *, seed: int = 0
    ) -> None:
        """Paint a terrain, or with None erase it, and fit those cells and their neighbours to each other."""
        self._paint(coords, terrain_set, terrain, seed, as_path=False)

    def set_cells_terrain_path(
        self, coords: Any, terrain_set: TerrainSet | int, terrain: Terrain, *, seed: int = 0
    ) -> None:
        """Paint cells that join in the given order, and not to other cells of paths that they only touch."""
        self._paint(coords, terrain_set, terrain, seed, as_path=True)

    # Shapes

    def get_line(self, start: Coords, end: Coords, *, connected: bool = False) -> Array:
        """The cells of a straight line, in order. If `connected`, each shares a side with the next."""
        ends = checks.int_pair(start, "start"), checks.int_pair(end, "end")
        return shape_tools.line(self._grid, *ends, connected=connected)

    def get_rectangle(self, rect: Rect, *, filled: bool = True) -> Array:
        """The cells of a rectangle, or of its border."""
        return shape_tools.rectangle(rect, filled=checks.flag(filled, "filled"))

    def get_flood(self, start: Coords, *, within: Rect | None = None) -> Array:
        """The cells equal to `start` that join it by sides. Empty ones end a chunk beyond the used cells."""
        start = checks.int_pair(start, "start")
        return shape_tools.flood(self, start, shape_tools.flood_limits(self, start, within))

    def flood_fill(self, start: Coords, cell: Cell, *, within: Rect | None = None) -> None:
        self.set_cells(self.get_flood(start, within=within), cell)

    def replace(self, old: Cell, new: Cell, *, within: Rect | None = None) -> None:
        """Change every cell that equals `old`, flags and all. Empty cells are replaced inside the used rect."""
        wanted = to_bits(old)
        if within is None and wanted != EMPTY_BITS:
            return self.set_cells(self._cells_where(lambda bits: bits == wanted), new)
        rect = checked_block(self.bounds or self.get_used_rect() if within is None else within, "within")
        self.set_cells(np.argwhere(self._pool.get_block(*rect) == wanted)[:, ::-1] + rect[:2], new)

    def scatter(self, coords: Any, tiles: Any, *, rng: Any, weights: Any = None, scattering: float = 0) -> None:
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

    def get_pattern(self, coords: Any) -> TilePattern:
        """Copy some cells."""
        return shape_tools.copy_pattern(self, *xs_and_ys(coords))

    def set_pattern(self, origin: Coords, pattern: TilePattern) -> None:
        """Paste with the pattern's top-left corner at `origin`. Its empty cells leave the layer as it is."""
        shape_tools.paste_pattern(
            self, checks.int_pair(origin, "origin"), checks.instance(pattern, "pattern", TilePattern)
        )

    # Collision

    def merged_rects(self, *, by: str = "solidity", physics_layer: int = 0) -> Array:
        """Cells merged into rectangles, as `(n, 4)`.

        By "solidity" they cover the cells that are solid all over, and by "tile" each holds equal cells.
        """
        if by not in ("solidity", "tile"):
            raise ValueError(f'by is {by!r}; give "solidity" or "tile"')
        x, y = xs_and_ys(self.get_used_cells())
        bits = self._pool.get_many(x, y)
        if by == "solidity":
            shapes = solids.solids_of(self).get(physics_layer)
            full = shapes.full[self.tile_set._table.codes(bits) & PICTURE] if shapes else np.zeros(len(x), bool)
            x = x[full]
            y = y[full]
            bits = full[full]
        return merge_cells(x, y, bits)[0]

    def get_coords_for_collision(self, global_position: Any, normal: Any) -> Coords | None:
        """The solid cell that a contact point lies on, or None if there is none within a pixel."""
        point = checks.point(global_position, "global_position")
        way = checks.point(normal, "normal")
        transform = global_transform(*home) if (home := self._live_home()) else IDENTITY
        if not transform.determinant:
            return None
        return solids.cell_touched(self, transform.inverse()(point - way * solids.INTO_SURFACE))

    def _paint(self, coords: Any, terrain_set: TerrainSet | int, terrain: Terrain, seed: int, *, as_path: bool) -> None:
        terrains = self.tile_set._terrain_set(terrain_set)
        seed = checks.integer(seed, "seed", 0)
        terrain_painting.paint(self, *xs_and_ys(coords), terrains, terrain, seed, as_path=as_path)

    def _live_home(self) -> tuple[Store, int] | None:
        store = self._home[0]() if self._home else None
        if self._home and store and store.objects.get(self._home[1], TileMapLayer) is self:
            return store, self._home[1]
        return None

    def _copy(self) -> Self:
        return self.copy()

    def _check_free(self, store: Store, entities: list[int] | None, count: int) -> None:
        home = self._live_home()
        if count > 1 or (home and (home[0] is not store or [home[1]] != entities)):
            raise ValueError("a TileMapLayer can be on one entity only; give each entity its own layer.copy()")

    def _attached(self, store: Store, entity: int) -> None:
        self._home = weakref.ref(store), entity

    def __repr__(self) -> str:
        return f"<TileMapLayer of {self._pool.count} chunks>"
