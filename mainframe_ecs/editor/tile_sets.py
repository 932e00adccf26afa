"""Edits of a tile set."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import numpy as np

from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import COMPASS, CellNeighbor, TileShape
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet, rename_terrain
from mainframe_ecs.components.tiles.tile_data import TileData, set_terrain
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.editor.areas import Area
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.mementos import Attributes, Cells


class TileSetTools:
    """Undoable edits of a tile set. Each keeps only the objects that it may change, as there can be many thousands."""

    def __init__(self, document: Document, tiles: TileSet) -> None:
        self._document = document
        self.tiles = tiles

    def set(self, owner: Any, name: str, value: Any, *, merge: object = None) -> None:
        """Change a setting of the tile set, a source, a physics layer or a tile."""
        with self._edit(
            f"Set {name}",
            owner,
            *(self._all_data() if owner is self.tiles and self.tiles.terrain_sets else ()),
            merge=merge,
        ):
            setattr(owner, name, value)
            if owner is self.tiles:
                self._refit_terrain_bits()

    # Sources

    def add_atlas(self, texture: Texture, *, create_tiles: bool) -> AtlasSource:
        with self._edit("Add Atlas", self.tiles):
            atlas = self.tiles.add_atlas(texture)
            if create_tiles:
                atlas.create_tiles_from_opaque_regions()
        return atlas

    def remove_source(self, source: TileSource) -> None:
        with self._edit("Remove Source", self.tiles):
            self.tiles.remove_source(source.id)

    def set_source_id(self, source: TileSource, id: int) -> None:
        """Change a source's id, also in the cells of the scene's layers."""
        if (old := source.id) == id:
            return
        own = [source.get_tile_data(cell.atlas_coords, cell.alternative) for cell in source.tiles]
        with self._edit("Set Source Id", self.tiles, source, *own) as mementos:
            catalog_of(self.tiles).renumber_source(source, id)
            for _, layer in self._document.world.objects(TileMapLayer):
                if layer.tile_set is self.tiles and len(places := layer.get_used_cells_by_id(old)):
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
        columns, rows = grid.grid_size(atlas.texture.size)
        outside = [
            coords
            for coords, tile in tiles_of(atlas).by_coords.items()
            if any(x + tile.span[0] > columns or y + tile.span[1] > rows for x, y in (coords, *tile.frames(coords)))
        ]
        with self._edit("Set Atlas Grid", atlas, merge=merge):
            for coords in outside:
                atlas.remove_tile(coords)
            atlas.grid = grid
        return len(outside)

    def create_opaque_tiles(self, atlas: AtlasSource) -> None:
        with self._edit("Create Tiles", atlas):
            atlas.create_tiles_from_opaque_regions()

    def set_tile(self, atlas: AtlasSource, coords: Pair, exists: bool, *, merge: object = None) -> None:
        if exists != (coords in tiles_of(atlas).covered):
            with self._edit("Create Tiles" if exists else "Remove Tiles", atlas, merge=merge):
                atlas.create_tile(coords) if exists else atlas.remove_tile(tiles_of(atlas).covered[coords])

    def add_alternative(self, data: TileData) -> Cell:
        source = self.tiles.get_source(data.cell.source)
        with self._edit("Add Alternative", tiles_of(source).get(data.atlas_coords)):
            return source.create_alternative(data.atlas_coords)

    def remove_alternative(self, data: TileData) -> None:
        source = self.tiles.get_source(data.cell.source)
        with self._edit("Remove Alternative", source, tiles_of(source).get(data.atlas_coords)):
            source.remove_tile(data.atlas_coords, data.alternative_id)

    # Layers of data

    def add_physics_layer(self) -> None:
        with self._edit("Add Physics Layer", self.tiles):
            self.tiles.add_physics_layer()

    def remove_physics_layer(self, index: int) -> None:
        solid = [data for data in self._all_data() if data.collision]
        with self._edit("Remove Physics Layer", self.tiles, *solid):
            for data in solid:
                kept = [each for each in data.collision if each.physics_layer != index]
                data.collision = [
                    replace(each, physics_layer=each.physics_layer - (each.physics_layer > index)) for each in kept
                ]
            del catalog_of(self.tiles).layers.physics[index]
            catalog_of(self.tiles).edited()

    def set_collision(self, data: TileData, physics_layer: int, polygons: list[Any], *, merge: object = None) -> None:
        """Replace a tile's polygons on one physics layer. A tile set that has no physics layer gets one."""
        with self._edit("Edit Collision", self.tiles, data, merge=merge):
            if not self.tiles.physics_layers:
                self.tiles.add_physics_layer()
            data.collision = [*(each for each in data.collision if each.physics_layer != physics_layer), *polygons]

    def add_custom_data(self, name: str, kind: Any) -> None:
        if not name:
            raise ValueError("the custom data has no name; type one first")
        with self._edit("Add Custom Data", self.tiles):
            self.tiles.add_custom_data(name, kind)

    def remove_custom_data(self, name: str) -> None:
        catalog_of(self.tiles).layers.custom_layer(name)
        holders = list(self._all_data())
        with self._edit("Remove Custom Data", self.tiles, *holders):
            for data in holders:
                del data.custom[name]
            del catalog_of(self.tiles).layers.custom[name]
            catalog_of(self.tiles).edited()

    def set_custom(self, data: TileData, name: str, value: Any, *, merge: object = None) -> None:
        with self._edit(f"Set {name}", data, merge=merge):
            data.custom[name] = value

    # Terrains

    def add_terrain_set(self, mode: TerrainMode) -> None:
        with self._edit("Add Terrain Set", self.tiles):
            self.tiles.add_terrain_set(mode, ["Terrain 0"])

    def add_terrain(self, terrains: TerrainSet) -> None:
        with self._edit("Add Terrain", terrains):
            names = (f"Terrain {number}" for number in range(len(terrains.terrains), 999))
            terrains.add_terrain(next(name for name in names if name not in terrains.terrains))

    def rename_terrain(self, terrains: TerrainSet, index: int, name: str) -> None:
        if not name or name in terrains.terrains:
            raise ValueError(f"the terrain name {name!r} is {'taken' if name else 'empty'}; choose another")
        with self._edit("Rename Terrain", terrains):
            rename_terrain(terrains, index, name)

    def set_terrain_bit(
        self, data: TileData, terrains: TerrainSet, bit: CellNeighbor | None, terrain: int, *, merge: object = None
    ) -> None:
        """Set one peering bit of a tile or, with no `bit`, its middle. A terrain of -1 clears it."""
        known = data.terrain if data.terrain and data.terrain.terrain_set == terrains.index else None
        middle, bits = (known.terrain, dict(known.peering_bits)) if known else (-1, {})
        if terrain != (middle if bit is None else bits.get(bit, -1)):
            with self._edit("Paint Terrain Bits", data, merge=merge):
                if bit is not None:
                    bits[bit] = terrain
                middle = (
                    terrain
                    if bit is None or (middle < 0 and terrains.mode is not TerrainMode.MATCH_CORNERS)
                    else middle
                )
                terrains.assign(data.cell, middle, bits)
                if max([middle, *bits.values()]) < 0:
                    set_terrain(data, None)

    def bit_places(self, terrains: TerrainSet) -> dict[CellNeighbor | None, complex]:
        """Return where each bit is drawn and clicked, in shares of a tile from its middle."""
        grid = catalog_of(self.tiles).grid
        grid = replace(grid, shape=TileShape.HEXAGON, side_length=None) if len(grid.sides) == 6 else grid
        corners = np.array([complex(each.real / grid.size.real, each.imag / grid.size.imag) for each in grid.outline])
        places: dict[CellNeighbor | None, complex] = {None: 0j}
        for bit in terrains.peering_bits:
            points = (corners if bit % 2 else (corners + np.roll(corners, 1)) / 2).round(6)
            across, down = COMPASS[bit // 2]
            places[bit] = complex(points[(np.sign(points.real) == across) & (np.sign(points.imag) == down)][0]) * 2 / 3
        return places

    def _refit_terrain_bits(self) -> None:
        """Drop the peering bits that the tile set's new shape lacks."""
        for data in self._all_data() if self.tiles.terrain_sets else ():
            if data.terrain:
                terrains = self.tiles.terrain_sets[data.terrain.terrain_set]
                kept = {bit: each for bit, each in data.terrain.peering_bits.items() if bit in terrains.peering_bits}
                terrains.assign(data.cell, data.terrain.terrain, kept)

    def _all_data(self) -> Iterator[TileData]:
        return catalog_of(self.tiles).all_data()

    def _edit(self, name: str, *objects: object, merge: object = None) -> AbstractContextManager[list[Memento]]:
        self._document.edited_resources[self.tiles] = None
        return self._document.history.edit(name, Attributes(self.tiles, _with_internals(objects)), merge=merge)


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
