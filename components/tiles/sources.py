"""Where a tile set's pictures come from. A cell may name only a tile that was created."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.components.tiles.cell import ALTERNATIVE_ID, Cell
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData

if TYPE_CHECKING:
    from mainframe_ecs.components.tiles.tile_set import TileSet

ALIGNMENTS = ("center", "bottom_left")


@dataclass(slots=True)
class _Tile:
    span: Pair
    animation: TileAnimation | None
    alternatives: dict[int, TileData] = field(default_factory=dict)

    def frames(self, coords: Pair) -> tuple[Pair, ...]:
        frames: tuple[Pair, ...] = self.animation.frames if self.animation else (coords,)
        return frames


def _alignment(value: Any, name: str) -> str:
    if value not in ALIGNMENTS:
        raise ValueError(f"{name} is {checks.show(value)}; {checks.nearest(value, ALIGNMENTS)}")
    return str(value)


def _size_or_none(value: Any, name: str) -> Pair | None:
    return None if value is None else checks.size(value, name)


class TileSource(Strict):
    """`align` puts each picture's "center" on its cell's, or its "bottom_left" corner on its cell's, as Tiled
    does. `offset` then moves it, whichever way the cell faces. `display_size` scales the art.
    """

    align = Setting(_alignment)
    offset = Setting(checks.pair)
    display_size = Setting(_size_or_none)

    def __init__(self, tile_set: "TileSet", id: int, display_size: Any, align: str, offset: Any) -> None:
        self._tile_set = tile_set
        self._id = id
        self._tiles: dict[Pair, _Tile] = {}
        self.display_size = display_size
        self.align = align
        self.offset = offset

    @property
    def id(self) -> int:
        return self._id

    @property
    def tiles(self) -> list[Cell]:
        """Every tile and alternative, in the order of creation."""
        return [data.cell for tile in self._tiles.values() for data in tile.alternatives.values()]

    def has_tile(self, atlas_coords: Pair, alternative: int = 0) -> bool:
        tile = self._tiles.get(checks.int_pair(atlas_coords, "atlas_coords"))
        return tile is not None and alternative & ALTERNATIVE_ID in tile.alternatives

    def get_tile_data(self, atlas_coords: Pair, alternative: int = 0) -> TileData:
        data = self._tile(atlas_coords).alternatives.get(alternative & ALTERNATIVE_ID)
        if data is None:
            raise KeyError(f"tile {atlas_coords} has no alternative {alternative}; see create_alternative")
        return data

    def create_alternative(self, atlas_coords: Pair, *, id: int | None = None, **settings: Any) -> Cell:
        """The same picture with its own `TileData`, which inherits nothing from the tile's."""
        tile = self._tile(atlas_coords)
        id = checks.integer(max(tile.alternatives) + 1 if id is None else id, "id", 1, ALTERNATIVE_ID)
        if id in tile.alternatives:
            raise ValueError(f"tile {atlas_coords} already has alternative {id}; choose another id")
        cell = tile.alternatives[0].cell._replace(alternative=id)
        tile.alternatives[id] = TileData(self._tile_set, cell, settings)
        self._edited()
        return cell

    def remove_tile(self, atlas_coords: Pair, alternative: int = 0) -> None:
        """Remove one alternative or, with 0, the tile and all its alternatives. Cells that name it are kept."""
        cell = self.get_tile_data(atlas_coords, alternative).cell
        if cell.alternative:
            del self._tiles[cell.atlas_coords].alternatives[cell.alternative]
        else:
            self._release(cell.atlas_coords, self._tiles.pop(cell.atlas_coords))
        self._edited()

    def get_animation(self, atlas_coords: Pair) -> TileAnimation | None:
        return self._tile(atlas_coords).animation

    def set_animation(self, atlas_coords: Pair, animation: TileAnimation | None) -> None:
        """Animate a tile and its alternatives. Only the picture changes."""
        tile = self._tile(atlas_coords)
        self._check_pictures(tile.alternatives[0].atlas_coords, replace(tile, animation=animation))
        tile.animation = animation
        self._edited()

    def _create(self, coords: Pair, tile: _Tile, settings: dict[str, Any]) -> Cell:
        self._check_pictures(coords, tile)
        cell = Cell(self._id, *coords)
        tile.alternatives[0] = TileData(self._tile_set, cell, settings)
        self._tiles[coords] = tile
        self._edited()
        return cell

    def _check_pictures(self, coords: Pair, tile: _Tile) -> None:
        if tile.animation is not None:
            checks.instance(tile.animation, "animation", TileAnimation)
        for frame in (coords, *tile.frames(coords)):
            self._cutout(frame, tile.span)

    def _tile(self, atlas_coords: Pair) -> _Tile:
        tile = self._tiles.get(checks.int_pair(atlas_coords, "atlas_coords"))
        if tile is None:
            raise KeyError(f"source {self._id} has no tile {atlas_coords}; create it first")
        return tile

    def _cutout(self, coords: Pair, span: Pair) -> Cutout:
        raise NotImplementedError

    def _drawn_size(self, cutout: Cutout) -> tuple[float, float]:
        raise NotImplementedError

    def _release(self, coords: Pair, tile: _Tile) -> None:
        pass

    def _edited(self) -> None:
        self._tile_set._edited()


class AtlasSource(TileSource):
    """Tiles cut from one texture by a grid. `display_size` is the drawn size of one atlas cell."""

    def __init__(self, tile_set: "TileSet", id: int, texture: Texture, grid: SpriteSheetGrid, **look: Any) -> None:
        super().__init__(tile_set, id, **look)
        self._texture = checks.instance(texture, "texture", Texture)._drawable()
        self._grid = grid
        self._covered: dict[Pair, Pair] = {}  # each atlas cell that is taken, and the tile that has it

    @property
    def texture(self) -> Texture:
        return self._texture

    @texture.setter
    def texture(self, texture: Texture) -> None:
        self._recut(checks.instance(texture, "texture", Texture)._drawable(), self._grid)

    @property
    def grid(self) -> SpriteSheetGrid:
        return self._grid

    @grid.setter
    def grid(self, grid: SpriteSheetGrid) -> None:
        self._recut(self._texture, checks.instance(grid, "grid", SpriteSheetGrid))

    def create_tile(
        self, atlas_coords: Pair, *, span: Pair = (1, 1), animation: TileAnimation | None = None, **settings: Any
    ) -> Cell:
        """Create a tile over `span` atlas cells; it still fills one map cell. `settings` are `TileData`'s."""
        coords = checks.int_pair(atlas_coords, "atlas_coords", 0)
        tile = _Tile(checks.size(span, "span"), animation)
        self._cutout(coords, tile.span)
        for covered in _cells_of(coords, tile.span):
            if covered in self._covered:
                raise ValueError(f"atlas cell {covered} belongs to tile {self._covered[covered]}; remove that first")
        cell = self._create(coords, tile, settings)
        self._covered |= dict.fromkeys(_cells_of(coords, tile.span), coords)
        return cell

    def create_tiles_from_opaque_regions(self, **settings: Any) -> list[Cell]:
        """Create a tile in each free atlas cell that has a visible pixel, in reading order."""
        columns, rows = self._grid.grid_size(self._texture.size)
        frames = {
            covered
            for coords, tile in self._tiles.items()
            for frame in tile.frames(coords)
            for covered in _cells_of(frame, tile.span)
        }
        return [
            self.create_tile(coords, **settings)
            for coords in _cells_of((0, 0), (columns, rows))
            if coords not in self._covered
            and coords not in frames
            and self._texture._alpha(self._grid.cell_rect(coords)).any()
        ]

    def _recut(self, texture: Texture, grid: SpriteSheetGrid) -> None:
        before = self._texture, self._grid
        self._texture = texture
        self._grid = grid
        try:
            for coords, tile in self._tiles.items():
                self._check_pictures(coords, tile)
        except ValueError:
            self._texture, self._grid = before
            raise
        self._edited()

    def _cutout(self, coords: Pair, span: Pair) -> Cutout:
        x, y, width, height = self._grid.cell_rect(coords, span=span)
        if x + width > self._texture.size[0] or y + height > self._texture.size[1]:
            columns, rows = self._grid.grid_size(self._texture.size)
            raise ValueError(
                f"tile {coords} is outside {self._texture}, which holds {columns} by {rows} cells of "
                f"{self._grid.cell_size}; give coordinates inside it, or a larger image"
            )
        return Cutout(self._texture, (x, y, width, height))

    def _drawn_size(self, cutout: Cutout) -> tuple[float, float]:
        shown = self.display_size or self._grid.cell_size
        cell = self._grid.cell_size
        return cutout.region[2] * shown[0] / cell[0], cutout.region[3] * shown[1] / cell[1]

    def _release(self, coords: Pair, tile: _Tile) -> None:
        for covered in _cells_of(coords, tile.span):
            del self._covered[covered]


class ImageSource(TileSource):
    """A whole image for each tile, in any size. Tile n is at atlas coordinates `(n, 0)`.

    `display_size` is the drawn size of every image.
    """

    def __init__(self, tile_set: "TileSet", id: int, **look: Any) -> None:
        super().__init__(tile_set, id, **look)
        self._images: dict[Pair, Cutout] = {}
        self._next_index = 0

    def create_tile(self, image: Any, *, index: int | None = None, region: Any = None, **settings: Any) -> Cell:
        """Create a tile from a texture, an array of pixels or a file, or from a `region` of one."""
        if not isinstance(image, Texture):
            image = Texture(image) if isinstance(image, np.ndarray) else Texture.load(image)
        coords = checks.integer(self._next_index if index is None else index, "index", 0, 0xFFFF), 0
        if coords in self._tiles:
            raise ValueError(f"source {self._id} already has tile {coords[0]}; choose another index")
        cutout = Cutout(image._drawable(), image._region(region, "region"))
        TileData(self._tile_set, Cell(self._id, *coords), settings)  # refuse bad settings before any change
        self._images[coords] = cutout
        self._next_index = max(self._next_index, coords[0] + 1)
        return self._create(coords, _Tile((1, 1), None), settings)

    def _cutout(self, coords: Pair, span: Pair) -> Cutout:
        if coords not in self._images:
            raise ValueError(f"source {self._id} has no image {coords}; create that tile first")
        return self._images[coords]

    def _drawn_size(self, cutout: Cutout) -> tuple[float, float]:
        return self.display_size or (cutout.region[2], cutout.region[3])


def _cells_of(corner: Pair, span: Pair) -> list[Pair]:
    return [(corner[0] + x, corner[1] + y) for y in range(span[1]) for x in range(span[0])]
