"""Where a tile set's images come from. A cell may name only a tile that was created."""

from dataclasses import replace
from typing import Any, overload

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import RectLike
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout, Texture, alpha_in, checked_region, require_drawable
from mainframe_ecs.components.tiles.cell import ALTERNATIVE_ID, Cell
from mainframe_ecs.components.tiles.data_layers import DataLayers
from mainframe_ecs.components.tiles.source_tiles import AtlasTiles, ImageTiles, SourceTiles, Tile, cells_in
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData

ALIGNMENTS = ("center", "bottom_left")


def _alignment(value: Any, name: str) -> str:
    if value not in ALIGNMENTS:
        raise ValueError(f"{name} is {checks.show(value)}; {checks.nearest(value, ALIGNMENTS)}")
    return str(value)


def _size_or_none(value: Any, name: str) -> Pair | None:
    return None if value is None else checks.size(value, name)


class TileSource(Strict):
    """Some tiles of a tile set, and how their images are placed.

    `align` puts each image's "center" on its cell's, or its "bottom_left" corner on its cell's, as Tiled does. `offset`
    then moves it, whichever way the cell faces. `display_size` scales the art.
    """

    align = Setting(_alignment)
    offset = Setting(checks.pair, unit="pixels")
    display_size = Setting(_size_or_none)

    def __init__(self, tiles: SourceTiles, display_size: Any, align: str, offset: Any) -> None:
        self._tiles = tiles
        self.display_size = display_size
        self.align = align
        self.offset = offset

    @property
    def id(self) -> int:
        return self._tiles.id

    @property
    def tiles(self) -> list[Cell]:
        """Every tile and alternative, in the order of creation."""
        return [data.cell for data in self._tiles.all_data()]

    def has_tile(self, atlas_coords: Pair, alternative: int = 0) -> bool:
        tile = self._tiles.find(checks.int_pair(atlas_coords, "atlas_coords"))
        return tile is not None and alternative & ALTERNATIVE_ID in tile.alternatives

    def get_tile_data(self, atlas_coords: Pair, alternative: int = 0) -> TileData:
        data = self._tiles.get(atlas_coords).alternatives.get(alternative & ALTERNATIVE_ID)
        if data is None:
            raise KeyError(f"tile {atlas_coords} has no alternative {alternative}; see create_alternative")
        return data

    def create_alternative(self, atlas_coords: Pair, *, id: int | None = None, **settings: Any) -> Cell:
        """Add a variant of a tile: the same image with its own `TileData`, which inherits nothing from the tile's."""
        tile = self._tiles.get(atlas_coords)
        id = checks.integer(max(tile.alternatives) + 1 if id is None else id, "id", 1, ALTERNATIVE_ID)
        if id in tile.alternatives:
            raise ValueError(f"tile {atlas_coords} already has alternative {id}; choose another id")
        cell = tile.alternatives[0].cell._replace(alternative=id)
        tile.alternatives[id] = TileData(self._tiles.layers, cell, settings)
        self._edited()
        return cell

    def remove_tile(self, atlas_coords: Pair, alternative: int = 0) -> None:
        """Remove one alternative or, with 0, the tile and all its alternatives. Cells that name it are kept."""
        cell = self.get_tile_data(atlas_coords, alternative).cell
        if cell.alternative:
            del self._tiles.get(cell.atlas_coords).alternatives[cell.alternative]
        else:
            self._tiles.remove(cell.atlas_coords)
        self._edited()

    def get_animation(self, atlas_coords: Pair) -> TileAnimation | None:
        return self._tiles.get(atlas_coords).animation

    def set_animation(self, atlas_coords: Pair, animation: TileAnimation | None) -> None:
        """Animate a tile and its alternatives. Only the picture changes."""
        tile = self._tiles.get(atlas_coords)
        self._tiles.check_frames(tile.alternatives[0].atlas_coords, replace(tile, animation=animation))
        tile.animation = animation
        self._edited()

    def _edited(self) -> None:
        self._tiles.layers.edited()


class AtlasSource(TileSource):
    """Tiles cut from one texture by a grid. `display_size` is the drawn size of one atlas cell."""

    _tiles: AtlasTiles

    def __init__(self, layers: DataLayers, id: int, texture: Texture, grid: SpriteSheetGrid, **placement: Any) -> None:
        texture = require_drawable(checks.instance(texture, "texture", Texture))
        super().__init__(AtlasTiles(layers, id, texture, grid), **placement)

    @property
    def texture(self) -> Texture:
        return self._tiles.texture

    @texture.setter
    def texture(self, texture: Texture) -> None:
        self._tiles.recut(require_drawable(checks.instance(texture, "texture", Texture)), self._tiles.grid)

    @property
    def grid(self) -> SpriteSheetGrid:
        return self._tiles.grid

    @grid.setter
    def grid(self, grid: SpriteSheetGrid) -> None:
        self._tiles.recut(self._tiles.texture, checks.instance(grid, "grid", SpriteSheetGrid))

    def create_tile(
        self, atlas_coords: Pair, *, span: Pair = (1, 1), animation: TileAnimation | None = None, **settings: Any
    ) -> Cell:
        """Create a tile over `span` atlas cells; it still fills one map cell. `settings` are `TileData`'s."""
        coords = checks.int_pair(atlas_coords, "atlas_coords", 0)
        return self._tiles.create(coords, Tile(checks.size(span, "span"), animation), settings)

    def create_tiles_from_opaque_regions(self, **settings: Any) -> list[Cell]:
        """Create a tile in each free atlas cell that has a visible pixel, in reading order."""
        columns, rows = self._tiles.grid.grid_size(self._tiles.texture.size)
        frames = {
            covered
            for coords, tile in self._tiles.by_coords.items()
            for frame in tile.frames(coords)
            for covered in cells_in(frame, tile.span)
        }
        return [
            self.create_tile(coords, **settings)
            for coords in cells_in((0, 0), (columns, rows))
            if coords not in self._tiles.covered
            and coords not in frames
            and alpha_in(self._tiles.texture, self._tiles.grid.cell_rect(coords)).any()
        ]


class ImageSource(TileSource):
    """A whole image for each tile, in any size. Tile n is at atlas coordinates `(n, 0)`.

    `display_size` is the drawn size of every image.
    """

    _tiles: ImageTiles

    def __init__(self, layers: DataLayers, id: int, **placement: Any) -> None:
        super().__init__(ImageTiles(layers, id), **placement)

    def create_tile(self, image: Any, *, index: int | None = None, region: RectLike = None, **settings: Any) -> Cell:
        """Create a tile from a texture, an array of pixels or a file, or from a `region` of one."""
        if not isinstance(image, Texture):
            image = Texture(image) if isinstance(image, np.ndarray) else Texture.load(image)
        coords = checks.integer(self._tiles.next_index if index is None else index, "index", 0, 0xFFFF), 0
        if coords in self._tiles.by_coords:
            raise ValueError(f"source {self._tiles.id} already has tile {coords[0]}; choose another index")
        cutout = Cutout(require_drawable(image), checked_region(image, region, "region"))
        TileData(self._tiles.layers, Cell(self._tiles.id, *coords), settings)  # refuse bad settings before any change
        self._tiles.images[coords] = cutout
        self._tiles.next_index = max(self._tiles.next_index, coords[0] + 1)
        return self._tiles.create(coords, Tile((1, 1), None), settings)


@overload
def tiles_of(source: AtlasSource) -> AtlasTiles: ...
@overload
def tiles_of(source: ImageSource) -> ImageTiles: ...
@overload
def tiles_of(source: TileSource) -> SourceTiles: ...
def tiles_of(source: TileSource) -> SourceTiles:
    return source._tiles
