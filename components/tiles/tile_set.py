"""The tiles that layers are painted with: a resource that many layers share."""

from collections.abc import Iterable
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.origins import Reloadable, note_holder
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.settings import Setting, Strict, settings_of
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.catalog import TileCatalog
from mainframe_ecs.components.tiles.cell import Cell, from_bits, to_bits
from mainframe_ecs.components.tiles.data_layers import CustomDataLayer, TilePhysicsLayer
from mainframe_ecs.components.tiles.grid import TileGrid, TileLayout, TileOffsetAxis, TileShape
from mainframe_ecs.components.tiles.sources import AtlasSource, ImageSource, TileSource
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet, move_terrain_set, renumber_terrain_set
from mainframe_ecs.components.tiles.tile_data import TileData


def _length_or_none(value: Any, name: str) -> float | None:
    return None if value is None else checks.number(value, name, 0)


class TileSet(Strict, Resource, Reloadable):
    """The tiles that layers are painted with. Any change to it, its sources or its tiles reaches those layers."""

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
        self._terrain_sets: list[TerrainSet] = []
        self.tile_size = tile_size
        self.tile_shape = tile_shape
        self.tile_layout = tile_layout
        self.tile_offset_axis = tile_offset_axis
        self.hex_side_length = hex_side_length
        self._catalog = TileCatalog(self._make_grid(), self._forget_file)
        note_holder(self)

    @property
    def sources(self) -> tuple[TileSource, ...]:
        return tuple(self._catalog.sources.values())

    @property
    def physics_layers(self) -> tuple[TilePhysicsLayer, ...]:
        return tuple(self._catalog.layers.physics)

    @property
    def custom_data_layers(self) -> tuple[CustomDataLayer, ...]:
        return tuple(self._catalog.layers.custom.values())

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
        placement = {"display_size": display_size, "align": align, "offset": offset}
        source = AtlasSource(self._catalog.layers, self._catalog.free_id(id), texture, grid, **placement)
        self._catalog.add_source(source)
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
        source = ImageSource(
            self._catalog.layers, self._catalog.free_id(id), display_size=display_size, align=align, offset=offset
        )
        for image in images:
            source.create_tile(image)
        self._catalog.add_source(source)
        return source

    def get_source(self, id: int) -> TileSource:
        if id not in self._catalog.sources:
            raise KeyError(f"the tile set has no source {id!r}; its ids are {list(self._catalog.sources)}")
        return self._catalog.sources[id]

    def remove_source(self, id: int) -> None:
        """Remove a source. Cells that name it are kept."""
        del self._catalog.sources[self.get_source(id).id]
        self._catalog.edited()

    def get_tile_data(self, cell: Cell) -> TileData | None:
        """The data of a cell's tile, whatever its flags. None if the cell is empty or names no tile of this set."""
        return self._catalog.find(from_bits(to_bits(cell)))

    def add_physics_layer(self, *, layer: int = 1, mask: int = 1, friction: float = 1, bounce: float = 0) -> int:
        """Add a physics layer, and return the index that a `TilePolygon` names it by."""
        self._catalog.layers.physics.append(TilePhysicsLayer(self._catalog.edited, layer, mask, friction, bounce))
        self._catalog.edited()
        return len(self._catalog.layers.physics) - 1

    def add_custom_data(self, name: str, type: Any, *, default: Any = None) -> None:
        """Give every tile a value of type bool, int, float, str, Vec2 or Color."""
        if name in self._catalog.layers.custom:
            raise ValueError(f"custom data {name!r} already exists; choose another name")
        self._catalog.layers.custom[name] = CustomDataLayer(name, type, default)
        self._catalog.edited()

    def get_custom_data_layer_by_name(self, name: str) -> int:
        """The index of a layer in `custom_data_layers`, or -1 if none has that name."""
        names = list(self._catalog.layers.custom)
        return names.index(name) if checks.instance(name, "name", str) in names else -1

    def add_terrain_set(self, mode: TerrainMode, terrains: Iterable[str] = ()) -> TerrainSet:
        """Add some terrains that can meet, by name. List a background before what lies on it."""
        terrain_set = TerrainSet(self._catalog, len(self._terrain_sets), checks.choice(mode, "mode", TerrainMode))
        for name in terrains:
            terrain_set.add_terrain(name)
        self._terrain_sets.append(terrain_set)
        self._catalog.edited()
        return terrain_set

    def _make_grid(self) -> TileGrid:
        return TileGrid(self.tile_size, self.tile_shape, self.tile_layout, self.tile_offset_axis, self.hex_side_length)

    def _edited(self) -> None:
        self._catalog.grid = self._make_grid()
        self._catalog.edited()

    def _forget_file(self) -> None:
        self._file_stamp = None

    def __repr__(self) -> str:
        return f"<TileSet of {self.tile_size[0]}x{self.tile_size[1]} tiles from {len(self._catalog.sources)} sources>"


def catalog_of(tile_set: TileSet) -> TileCatalog:
    return tile_set._catalog


def remove_terrain_set(tile_set: TileSet, terrain_set: TerrainSet) -> None:
    renumber_terrain_set(terrain_set, None)
    tile_set._terrain_sets.remove(terrain_set)
    for later in tile_set._terrain_sets[terrain_set.index :]:
        renumber_terrain_set(later, later.index - 1)
    tile_set._catalog.edited()


def take_tiles(tile_set: TileSet, other: TileSet) -> None:
    """Give a tile set all that another has, which is of no use afterwards. The catalog stays, as layers hold it."""
    catalog = tile_set._catalog
    vars(tile_set).update({name: getattr(other, name) for name in settings_of(TileSet)})
    catalog.sources = other._catalog.sources
    catalog.layers = other._catalog.layers
    catalog.layers.report_to(catalog.edited)
    tile_set._terrain_sets = other._terrain_sets
    for terrain_set in tile_set._terrain_sets:
        move_terrain_set(terrain_set, catalog)
    tile_set._edited()


def find_terrain_set(tile_set: TileSet, which: TerrainSet | int) -> TerrainSet:
    """Return the terrain set that a caller gave as itself or by index, if it is one of the tile set's."""
    known = tile_set.terrain_sets
    if which not in (*known, *range(len(known))):
        raise KeyError(f"the tile set has no terrain set {which!r}; add one with tile_set.add_terrain_set")
    return which if isinstance(which, TerrainSet) else known[which]
