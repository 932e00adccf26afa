"""What the engine keeps of a tile source: its tiles, and the part of a texture that each one shows.

`tiles_of(source)` returns it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.components.tiles.atlas_cells import AtlasCells
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.data_layers import DataLayers
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData, set_source_id


@dataclass(slots=True)
class Tile:
    span: Pair
    animation: TileAnimation | None
    alternatives: dict[int, TileData] = field(default_factory=dict)  # 0 is the tile itself

    def frames(self, coords: Pair) -> tuple[Pair, ...]:
        frames: tuple[Pair, ...] = self.animation.frames if self.animation else (coords,)
        return frames


class SourceTiles:
    def __init__(self, layers: DataLayers, id: int) -> None:
        self.layers = layers
        self.id = id
        self._made: dict[Pair, Tile] = {}
        # Tiled's flags for each alternative that stands for one of its flipped or turned tiles.
        self.gid_flags: dict[TileData, int] = {}

    @property
    def by_coords(self) -> dict[Pair, Tile]:
        """Every tile, in the order of creation."""
        return self._made

    def split(self) -> tuple[dict[Pair, Tile], AtlasCells | None]:
        """Return the tiles that have objects, in order, and an atlas whose other cells each hold a plain tile."""
        return self._made, None

    def find(self, coords: Pair) -> Tile | None:
        return self._made.get(coords)

    def get(self, atlas_coords: Pair) -> Tile:
        tile = self.find(checks.int_pair(atlas_coords, "atlas_coords"))
        if tile is None:
            raise KeyError(f"source {self.id} has no tile {atlas_coords}; create it first")
        return tile

    def all_data(self) -> Iterator[TileData]:
        """Return every tile and alternative, in the order of creation."""
        return (data for tile in self.by_coords.values() for data in tile.alternatives.values())

    def create(self, coords: Pair, tile: Tile, settings: Mapping[str, Any]) -> Cell:
        self.check_frames(coords, tile)
        cell = Cell(self.id, *coords)
        tile.alternatives[0] = TileData(self.layers, cell, settings)
        self.by_coords[coords] = tile
        self.layers.edited()
        return cell

    def remove(self, coords: Pair) -> None:
        del self.by_coords[coords]

    def renumber(self, id: int) -> None:
        self.id = id
        for data in self.all_data():
            set_source_id(data, id)

    def check_frames(self, coords: Pair, tile: Tile) -> None:
        """Refuse a tile if the source lacks its own image or that of any frame."""
        self.cutout(coords, tile.span)
        if tile.animation is not None:
            for frame in checks.instance(tile.animation, "animation", TileAnimation).frames:
                self.cutout(frame, tile.span)

    def cutout(self, coords: Pair, span: Pair) -> Cutout:
        raise NotImplementedError

    def drawn_size(self, cutout: Cutout, display_size: Pair | None) -> tuple[float, float]:
        raise NotImplementedError


class AtlasTiles(SourceTiles):
    """After `fill`, a tile gets its objects only when something asks for it. Most tiles of a large sheet never do."""

    def __init__(self, layers: DataLayers, id: int, texture: Texture, grid: SpriteSheetGrid) -> None:
        super().__init__(layers, id)
        self.texture = texture
        self.grid = grid
        self._filled: AtlasCells | None = None  # while some of its tiles may lack their objects
        self._covered: dict[Pair, Pair] = {}

    def fill(self, cells: AtlasCells) -> None:
        """Create a plain tile in every cell of a new atlas. `cells` has this atlas's texture and grid."""
        if cells.count:
            self._filled = cells
            self.layers.edited()

    @property
    def by_coords(self) -> dict[Pair, Tile]:
        self._make_all()
        return self._made

    @property
    def covered(self) -> dict[Pair, Pair]:
        """Each atlas cell that is taken, and the tile that has it."""
        self._make_all()
        return self._covered

    def split(self) -> tuple[dict[Pair, Tile], AtlasCells | None]:
        if self._filled is None:
            return self._made, None
        return {coords: self._made[coords] for coords in sorted(self._made, key=self._filled.number_at)}, self._filled

    def find(self, coords: Pair) -> Tile | None:
        if coords not in self._made and self._filled and self._filled.holds(coords):
            self._made[coords] = self._plain_tile(coords)
        return self._made.get(coords)

    def create(self, coords: Pair, tile: Tile, settings: Mapping[str, Any]) -> Cell:
        self.cutout(coords, tile.span)
        taken = self.covered
        wanted = cells_in(coords, tile.span)
        for each in wanted:
            if each in taken:
                raise ValueError(f"atlas cell {each} belongs to tile {taken[each]}; remove that first")
        cell = super().create(coords, tile, settings)
        taken |= dict.fromkeys(wanted, coords)
        return cell

    def remove(self, coords: Pair) -> None:
        for each in cells_in(coords, self.by_coords.pop(coords).span):
            del self.covered[each]

    def resize(self, coords: Pair, span: Pair) -> None:
        """Change how many atlas cells a tile covers. It keeps its data, and its place in the order."""
        tile = self.get(coords)
        self.check_frames(coords, replace(tile, span=span))
        taken = self.covered
        for each in cells_in(coords, span):
            if taken.get(each, coords) != coords:
                raise ValueError(f"atlas cell {each} belongs to tile {taken[each]}; remove that first")
        for each in cells_in(coords, tile.span):
            del taken[each]
        taken |= dict.fromkeys(cells_in(coords, span), coords)
        tile.span = span
        self.layers.edited()

    def recut(self, texture: Texture, grid: SpriteSheetGrid) -> None:
        """Change the texture or the grid, unless some tile would no longer fit."""
        trial = AtlasTiles(self.layers, self.id, texture, grid)
        for coords, tile in self.by_coords.items():
            trial.check_frames(coords, tile)
        self.texture = texture
        self.grid = grid
        self.layers.edited()

    def cutout(self, coords: Pair, span: Pair) -> Cutout:
        grid = self.grid
        across = grid.cell_size[0] + grid.separation[0]
        down = grid.cell_size[1] + grid.separation[1]
        # This is `grid.cell_rect` without its checks, which take ten times as long.
        x, y = grid.margins[0] + coords[0] * across, grid.margins[1] + coords[1] * down
        width, height = span[0] * across - grid.separation[0], span[1] * down - grid.separation[1]
        if x + width > self.texture.size[0] or y + height > self.texture.size[1]:
            columns, rows = self.grid.grid_size(self.texture.size)
            raise ValueError(
                f"tile {coords} is outside {self.texture}, which holds {columns} by {rows} cells of "
                f"{self.grid.cell_size}; give coordinates inside it, or a larger image"
            )
        return Cutout(self.texture, (x, y, width, height))

    def drawn_size(self, cutout: Cutout, display_size: Pair | None) -> tuple[float, float]:
        cell = self.grid.cell_size
        shown = display_size or cell
        return cutout.region[2] * shown[0] / cell[0], cutout.region[3] * shown[1] / cell[1]

    def _plain_tile(self, coords: Pair) -> Tile:
        return Tile((1, 1), None, {0: TileData(self.layers, Cell(self.id, *coords), {})})

    def _make_all(self) -> None:
        if self._filled is not None:
            every = cells_in((0, 0), (self._filled.columns, self._filled.rows))
            self._made = {coords: self._made.get(coords) or self._plain_tile(coords) for coords in every}
            self._covered = dict(zip(every, every, strict=True))
            self._filled = None


class ImageTiles(SourceTiles):
    def __init__(self, layers: DataLayers, id: int) -> None:
        super().__init__(layers, id)
        self.images: dict[Pair, Cutout] = {}  # of removed tiles too, which an animation may still show
        self.next_index = 0

    def cutout(self, coords: Pair, span: Pair) -> Cutout:
        if coords not in self.images:
            raise ValueError(f"source {self.id} has no image {coords}; create that tile first")
        return self.images[coords]

    def drawn_size(self, cutout: Cutout, display_size: Pair | None) -> tuple[float, float]:
        return display_size or (cutout.region[2], cutout.region[3])


def cells_in(corner: Pair, span: Pair) -> list[Pair]:
    """Return the atlas cells of a block, in reading order."""
    return [(corner[0] + x, corner[1] + y) for y in range(span[1]) for x in range(span[0])]
