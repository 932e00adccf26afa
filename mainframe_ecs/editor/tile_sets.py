"""Edits of a tile set."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.source_tiles import cells_in
from mainframe_ecs.components.tiles.sources import AtlasSource, ImageSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_data import TileData, rename_custom_value
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.editor.areas import Area
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.mementos import Attributes, Cells
from mainframe_ecs.editor.tile_properties import Collision, TileProperty


class TileSetTools:
    """Undoable edits of a tile set. Each keeps only the objects that it may change, as there can be many thousands."""

    def __init__(self, document: Document, tiles: TileSet) -> None:
        self._document = document
        self.tiles = tiles

    def layers(self) -> list[TileMapLayer]:
        """Return the document's layers that use the tile set."""
        return [layer for _, layer in self._document.world.objects(TileMapLayer) if layer.tile_set is self.tiles]

    def set(self, owner: Any, name: str, value: Any, *, merge: object = None) -> None:
        """Change a setting of the tile set, a source, a physics layer or a tile."""
        with self.edit(
            f"Set {name}",
            owner,
            *(self._all_data() if owner is self.tiles and self.tiles.terrain_sets else ()),
            merge=merge,
        ):
            setattr(owner, name, value)
            if owner is self.tiles:
                self._refit_terrain_bits()

    # Sources

    def add_atlas(
        self, texture: Texture, *, create_tiles: bool, grid: SpriteSheetGrid | None = None, sets_tile_size: bool = False
    ) -> AtlasSource:
        grid = grid or SpriteSheetGrid(self.tiles.tile_size)
        with self.edit("Add Atlas", self.tiles):
            if sets_tile_size:
                self.tiles.tile_size = grid.cell_size
            atlas = self.tiles.add_atlas(
                texture, region_size=grid.cell_size, margins=grid.margins, separation=grid.separation
            )
            if create_tiles:
                atlas.create_tiles_from_opaque_regions()
        return atlas

    def add_image(self, images: ImageSource | None, texture: Texture, *, merge: object = None) -> ImageSource:
        """Add a picture as a tile of an image collection or, with None, of a new one."""
        with self.edit("Add Images", images or self.tiles, merge=merge):
            images = images or self.tiles.add_images(align="bottom_left")
            images.create_tile(texture)
        return images

    def remove_source(self, source: TileSource) -> None:
        with self.edit("Remove Source", self.tiles):
            self.tiles.remove_source(source.id)

    def set_source_id(self, source: TileSource, id: int) -> None:
        """Change a source's id, also in the cells of the scene's layers."""
        if (old := source.id) == id:
            return
        own = [source.get_tile_data(cell.atlas_coords, cell.alternative) for cell in source.tiles]
        with self.edit("Set Source Id", self.tiles, source, *own) as mementos:
            catalog_of(self.tiles).renumber_source(source, id)
            for layer in self.layers():
                if len(places := layer.get_used_cells_by_id(old)):
                    mementos.append(before := Cells(layer))
                    pool = cells_of(layer).pool
                    before.cover(Area.of_cells(places).chunks(pool))
                    painted = pool.get_extra("terrain", *places.T)
                    cells = layer.get_cells(places)
                    cells["source"] = id
                    layer.set_cells(places, cells)
                    pool.set_extra("terrain", places[:, 0], places[:, 1], painted)

    def set_grid(self, atlas: AtlasSource, *, merge: object = None, **changes: Any) -> int:
        """Change an atlas's grid, and return how many tiles were removed as they no longer fit.

        Going back in the same drag brings them back.
        """
        grid: SpriteSheetGrid = replace(atlas.grid, **changes)
        self._document.history.retract(merge)
        return self._recut("Set Atlas Grid", atlas, atlas.texture, grid, merge)

    def set_texture(self, atlas: AtlasSource, texture: Texture) -> int:
        """Replace an atlas's picture, and return how many tiles were removed as they no longer fit."""
        return 0 if texture is atlas.texture else self._recut("Replace Picture", atlas, texture, atlas.grid, None)

    def _recut(self, name: str, atlas: AtlasSource, texture: Texture, grid: SpriteSheetGrid, merge: object) -> int:
        outside = tiles_outside(atlas, texture, grid)
        with self.edit(name, atlas, merge=merge):
            for coords in outside:
                atlas.remove_tile(coords)
            tiles_of(atlas).recut(texture, grid)
        return len(outside)

    # Tiles

    def create_opaque_tiles(self, atlas: AtlasSource) -> None:
        with self.edit("Create Tiles", atlas):
            atlas.create_tiles_from_opaque_regions()

    def create_tile(self, atlas: AtlasSource, coords: Pair, *, merge: object = None) -> None:
        if coords not in tiles_of(atlas).covered:
            with self.edit("Create Tiles", atlas, merge=merge):
                atlas.create_tile(coords)

    def remove_tiles(self, source: TileSource, tiles: Iterable[Pair], *, merge: object = None) -> None:
        if tiles := list(dict.fromkeys(tiles)):
            with self.edit("Remove Tiles", source, merge=merge):
                for coords in tiles:
                    source.remove_tile(coords)

    def make_big_tile(self, atlas: AtlasSource, coords: Pair, span: Pair, *, merge: object = None) -> int:
        """Make one tile of a block of cells, and return how many others were removed from under it.

        A tile at the block's corner keeps its data, and its bottom row stays on its cell of the map. Going back in the
        same drag brings the others back.
        """
        self._document.history.retract(merge)
        own = tiles_of(atlas)
        tile = own.by_coords.get(coords)
        check_fits(atlas, [coords, *(tile.frames(coords) if tile else ())], checks.size(span, "the size in the atlas"))
        if tile and tile.span == span:
            return 0
        others = {own.covered[each] for each in cells_in(coords, span) if each in own.covered} - {coords}
        kept = [tile, *tile.alternatives.values()] if tile else []
        shift = _standing_origin(atlas, span) - _standing_origin(atlas, tile.span if tile else (1, 1))
        with self.edit("Make Big Tile", atlas, *kept, merge=merge):
            for each in others:
                atlas.remove_tile(each)
            if tile:
                own.resize(coords, span)
            else:
                atlas.create_tile(coords, span=span)
            for data in own.get(coords).alternatives.values():
                data.texture_origin = data.texture_origin[0] + shift.real, data.texture_origin[1] + shift.imag
        return len(others)

    def set_property(self, tiles: Iterable[TileData], which: TileProperty, value: Any, *, merge: object = None) -> None:
        """Give some tiles one value."""
        self.set_values(dict.fromkeys(tiles, value), which, merge=merge)

    def set_values(self, values: Mapping[TileData, Any], which: TileProperty, *, merge: object = None) -> None:
        """Give each tile a value of its own. A tile set that needs a physics layer for that gets one."""
        if changed := [data for data, value in values.items() if which.get(data) != value]:
            needs_layer = isinstance(which, Collision) and not self.tiles.physics_layers
            with self.edit(f"Set {which.name}", *[self.tiles] * needs_layer, *changed, merge=merge):
                if needs_layer:
                    self.tiles.add_physics_layer()
                for data in changed:
                    which.set(data, values[data])

    def add_alternative(self, data: TileData) -> Cell:
        source = self.tiles.get_source(data.cell.source)
        with self.edit("Add Alternative", tiles_of(source).get(data.atlas_coords)):
            return source.create_alternative(data.atlas_coords)

    def remove_alternative(self, data: TileData) -> None:
        source = self.tiles.get_source(data.cell.source)
        with self.edit("Remove Alternative", source, tiles_of(source).get(data.atlas_coords)):
            source.remove_tile(data.atlas_coords, data.alternative_id)

    # Layers of data

    def add_physics_layer(self) -> None:
        with self.edit("Add Physics Layer", self.tiles):
            self.tiles.add_physics_layer()

    def remove_physics_layer(self, index: int) -> None:
        solid = [data for data in self._all_data() if data.collision]
        with self.edit("Remove Physics Layer", self.tiles, *solid):
            for data in solid:
                kept = [each for each in data.collision if each.physics_layer != index]
                data.collision = [
                    replace(each, physics_layer=each.physics_layer - (each.physics_layer > index)) for each in kept
                ]
            del catalog_of(self.tiles).layers.physics[index]
            catalog_of(self.tiles).edited()

    def add_custom_data(self, name: str, kind: Any) -> None:
        if not name:
            raise ValueError("the custom data has no name; type one first")
        with self.edit("Add Custom Data", self.tiles):
            self.tiles.add_custom_data(name, kind)

    def rename_custom_data(self, old: str, new: str) -> None:
        if not new:
            raise ValueError(f"the new name of {old!r} is empty; type one")
        holders = list(self._all_data())
        with self.edit("Rename Custom Data", self.tiles, *holders):
            catalog_of(self.tiles).layers.rename_custom(old, new)
            for data in holders:
                rename_custom_value(data, old, new)

    def remove_custom_data(self, name: str) -> None:
        catalog_of(self.tiles).layers.custom_layer(name)
        holders = list(self._all_data())
        with self.edit("Remove Custom Data", self.tiles, *holders):
            for data in holders:
                del data.custom[name]
            del catalog_of(self.tiles).layers.custom[name]
            catalog_of(self.tiles).edited()

    def _refit_terrain_bits(self) -> None:
        """Drop the peering bits that the tile set's new shape lacks."""
        for data in self._all_data() if self.tiles.terrain_sets else ():
            if data.terrain:
                terrains = self.tiles.terrain_sets[data.terrain.terrain_set]
                kept = {bit: each for bit, each in data.terrain.peering_bits.items() if bit in terrains.peering_bits}
                terrains.assign(data.cell, data.terrain.terrain, kept)

    def _all_data(self) -> Iterator[TileData]:
        return catalog_of(self.tiles).all_data()

    def edit(self, name: str, *objects: object, merge: object = None) -> AbstractContextManager[list[Memento]]:
        """Make one undoable edit, which may change some of the tile set's objects."""
        self._document.edited_resources[self.tiles] = None
        return self._document.history.edit(name, Attributes(self.tiles, _with_internals(objects)), merge=merge)


def tiles_outside(atlas: AtlasSource, texture: Texture, grid: SpriteSheetGrid) -> list[Pair]:
    """Return the tiles of an atlas that would not fit, with all their frames, on another texture or grid."""
    columns, rows = grid.grid_size(texture.size)
    return [
        coords
        for coords, tile in tiles_of(atlas).by_coords.items()
        if any(x + tile.span[0] > columns or y + tile.span[1] > rows for x, y in (coords, *tile.frames(coords)))
    ]


def check_fits(atlas: AtlasSource, corners: Iterable[Pair], span: Pair) -> None:
    """Refuse blocks of cells that reach outside an atlas."""
    columns, rows = atlas.grid.grid_size(atlas.texture.size)
    for x, y in corners:
        if x + span[0] > columns or y + span[1] > rows:
            raise ValueError(f"{span[0]} by {span[1]} cells from {x, y} reach outside the atlas; take fewer")


def _standing_origin(atlas: AtlasSource, span: Pair) -> complex:
    """Return the texture origin that puts the middle cell of a big tile's bottom row on its cell of the map."""
    if atlas.align != "center":
        return 0j
    own = tiles_of(atlas)
    width, height = own.drawn_size(own.cutout((0, 0), span), atlas.display_size)
    across, down = atlas.display_size or atlas.grid.cell_size
    return complex(0 if span[0] % 2 else (across - width) / (span[0] - 1) / 2, (height - down) / 2)


def _with_internals(objects: Iterable[object]) -> Iterator[object]:
    """Yield each object, and then the internal objects that hold the rest of its state."""
    for each in objects:
        yield each
        if isinstance(each, TileSet):
            yield catalog_of(each)
            yield catalog_of(each).layers
        elif isinstance(each, TileSource):
            tiles_of(each).all_data()  # gives every tile its objects, so that an undo cannot drop any
            yield tiles_of(each)
