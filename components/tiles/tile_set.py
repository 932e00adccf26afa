"""The tiles that layers are painted with: a resource that many layers share."""

from collections.abc import Iterable
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import ALTERNATIVE_ID, Cell, from_bits, to_bits
from mainframe_ecs.components.tiles.changes import TILE_SET_EDITS
from mainframe_ecs.components.tiles.data_layers import CustomDataLayer, TilePhysicsLayer
from mainframe_ecs.components.tiles.grid import TileGrid, TileLayout, TileOffsetAxis, TileShape
from mainframe_ecs.components.tiles.sources import AtlasSource, ImageSource, TileSource
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_table import TileTable


def _length_or_none(value: Any, name: str) -> float | None:
    return None if value is None else checks.number(value, name, 0)


class TileSet(Strict, Resource):
    """Any change to a tile set, its sources or its tiles reaches the layers that use it."""

    tile_size = Setting(checks.size)
    tile_shape = Setting(checks.choice, TileShape)
    tile_layout = Setting(checks.choice, TileLayout)
    tile_offset_axis = Setting(checks.choice, TileOffsetAxis)
    hex_side_length = Setting(_length_or_none)

    def __init__(
        self,
        tile_size: Pair = (16, 16),
        *,
        tile_shape: TileShape = TileShape.SQUARE,
        tile_layout: TileLayout = TileLayout.STACKED,
        tile_offset_axis: TileOffsetAxis = TileOffsetAxis.HORIZONTAL,
        hex_side_length: float | None = None,
    ) -> None:
        self._sources: dict[int, TileSource] = {}
        self._physics_layers: list[TilePhysicsLayer] = []
        self._custom_layers: dict[str, CustomDataLayer] = {}
        self._terrain_sets: list[TerrainSet] = []
        self._compiled: TileTable | None = None
        self._cached_grid: TileGrid | None = None
        self.tile_size = tile_size
        self.tile_shape = tile_shape
        self.tile_layout = tile_layout
        self.tile_offset_axis = tile_offset_axis
        self.hex_side_length = hex_side_length

    @property
    def sources(self) -> tuple[TileSource, ...]:
        return tuple(self._sources.values())

    @property
    def physics_layers(self) -> tuple[TilePhysicsLayer, ...]:
        return tuple(self._physics_layers)

    @property
    def custom_data_layers(self) -> tuple[CustomDataLayer, ...]:
        return tuple(self._custom_layers.values())

    @property
    def terrain_sets(self) -> tuple[TerrainSet, ...]:
        return tuple(self._terrain_sets)

    def add_atlas(
        self,
        texture: Texture,
        *,
        id: int | None = None,
        region_size: Pair | None = None,
        margins: Pair = (0, 0),
        separation: Pair = (0, 0),
        display_size: Pair | None = None,
        align: str = "center",
        offset: tuple[float, float] = (0, 0),
    ) -> AtlasSource:
        """Add a texture that is cut into cells of `region_size`, by default the tile size."""
        cell_size = self.tile_size if region_size is None else checks.size(region_size, "region_size")
        grid = SpriteSheetGrid(cell_size, margins=margins, separation=separation)
        look = {"display_size": display_size, "align": align, "offset": offset}
        source = AtlasSource(self, self._free_id(id), texture, grid, **look)
        self._add_source(source)
        return source

    def add_images(
        self,
        images: Iterable[Any] = (),
        *,
        id: int | None = None,
        display_size: Pair | None = None,
        align: str = "center",
        offset: tuple[float, float] = (0, 0),
    ) -> ImageSource:
        """Add a tile for each texture, array or file. One array of shape `(n, height, width, 4)` gives n."""
        source = ImageSource(self, self._free_id(id), display_size=display_size, align=align, offset=offset)
        for image in images:
            source.create_tile(image)
        self._add_source(source)
        return source

    def get_source(self, id: int) -> TileSource:
        if id not in self._sources:
            raise KeyError(f"the tile set has no source {id!r}; its ids are {list(self._sources)}")
        return self._sources[id]

    def remove_source(self, id: int) -> None:
        """Cells that name the source are kept."""
        del self._sources[self.get_source(id).id]
        self._edited()

    def get_tile_data(self, cell: Cell) -> TileData | None:
        """None if the cell is empty or names no tile of this set. Its flags do not matter."""
        cell = from_bits(to_bits(cell))
        source = self._sources.get(cell.source)
        tile = source._tiles.get(cell.atlas_coords) if source else None
        return tile.alternatives.get(cell.alternative & ALTERNATIVE_ID) if tile else None

    def add_physics_layer(self, *, layer: int = 1, mask: int = 1, friction: float = 1, bounce: float = 0) -> int:
        """Returns the index that a `TilePolygon` names it by."""
        self._physics_layers.append(TilePhysicsLayer(self, layer, mask, friction, bounce))
        self._edited()
        return len(self._physics_layers) - 1

    def add_custom_data(self, name: str, type: Any, *, default: Any = None) -> None:
        """Give every tile a value of type bool, int, float, str, Vec2 or Color."""
        if name in self._custom_layers:
            raise ValueError(f"custom data {name!r} already exists; choose another name")
        self._custom_layers[name] = CustomDataLayer(name, type, default)
        self._edited()

    def add_terrain_set(self, mode: TerrainMode, terrains: Iterable[str] = ()) -> TerrainSet:
        """Add some terrains that can meet, by name. List a background before what lies on it."""
        terrain_set = TerrainSet(self, len(self._terrain_sets), checks.choice(mode, "mode", TerrainMode))
        for name in terrains:
            terrain_set.add_terrain(name)
        self._terrain_sets.append(terrain_set)
        self._edited()
        return terrain_set

    def _terrain_set(self, which: TerrainSet | int) -> TerrainSet:
        if which not in (*self._terrain_sets, *range(len(self._terrain_sets))):
            raise KeyError(f"the tile set has no terrain set {which!r}; add one with tile_set.add_terrain_set")
        return which if isinstance(which, TerrainSet) else self._terrain_sets[which]

    def _custom_layer(self, name: str) -> CustomDataLayer:
        if name not in self._custom_layers:
            raise KeyError(
                f"no custom data is named {name!r}, so add it with tile_set.add_custom_data; "
                + checks.nearest(name, self._custom_layers)
            )
        return self._custom_layers[name]

    @property
    def _grid(self) -> TileGrid:
        if self._cached_grid is None:
            shape = self.tile_shape, self.tile_layout, self.tile_offset_axis, self.hex_side_length
            self._cached_grid = TileGrid(self.tile_size, *shape)
        return self._cached_grid

    @property
    def _table(self) -> TileTable:
        """The tile set as arrays. It is a new object after each edit, which is how users of it tell."""
        if self._compiled is None:
            self._compiled = TileTable(self._grid, self.sources)
        return self._compiled

    def _free_id(self, id: int | None) -> int:
        id = checks.integer(max(self._sources, default=-1) + 1 if id is None else id, "id", 0, 0x7FFF)
        if id in self._sources:
            raise ValueError(f"the tile set already has a source {id}; choose another id, or leave it out")
        return id

    def _add_source(self, source: TileSource) -> None:
        self._sources[source.id] = source
        self._edited()

    def _edited(self) -> None:
        self._compiled = self._cached_grid = None
        self._file_stamp = None
        TILE_SET_EDITS.count += 1

    def __repr__(self) -> str:
        return f"<TileSet of {self.tile_size[0]}x{self.tile_size[1]} tiles from {len(self._sources)} sources>"
