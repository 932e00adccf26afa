"""Edits of a tile set's terrains, and how the panels show them."""

import colorsys
from dataclasses import replace

import numpy as np

from mainframe_ecs.components.sprites.sheet_grid import Pair
from mainframe_ecs.components.tiles import terrain_set
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, Cell
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import COMPASS, CellNeighbor, TileShape
from mainframe_ecs.components.tiles.sources import AtlasSource, tiles_of
from mainframe_ecs.components.tiles.terrain_rules import TERRAIN
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet, rules_of
from mainframe_ecs.components.tiles.tile_data import TileData, set_terrain
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of, remove_terrain_set
from mainframe_ecs.editor.areas import Area
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.mementos import Cells
from mainframe_ecs.editor.tile_sets import TileSetTools


class TerrainTools:
    def __init__(self, tools: TileSetTools) -> None:
        self._tools = tools
        self.tiles = tools.tiles

    def add_set(self, mode: TerrainMode) -> None:
        with self._tools.edit("Add Terrain Set", self.tiles):
            self.tiles.add_terrain_set(mode, ["Terrain 0"])

    def remove_set(self, terrains: TerrainSet) -> None:
        """Remove a terrain set. Its tiles stay, on the map too, and belong to no terrain."""
        with self._tools.edit("Remove Terrain Set", self.tiles, *self.tiles.terrain_sets, *self._members()) as mementos:
            self._renumber_painted(terrains, None, mementos)
            remove_terrain_set(self.tiles, terrains)

    def add(self, terrains: TerrainSet) -> None:
        with self._tools.edit("Add Terrain", terrains):
            names = (f"Terrain {number}" for number in range(len(terrains.terrains), 999))
            terrains.add_terrain(next(name for name in names if name not in terrains.terrains))

    def rename(self, terrains: TerrainSet, index: int, name: str) -> None:
        if not name or name in terrains.terrains:
            raise ValueError(f"the terrain name {name!r} is {'taken' if name else 'empty'}; choose another")
        with self._tools.edit("Rename Terrain", terrains):
            terrain_set.rename_terrain(terrains, index, name)

    def remove(self, terrains: TerrainSet, index: int) -> None:
        """Remove a terrain, and clear its bits on every tile."""
        with self._tools.edit("Remove Terrain", terrains, *self._members()) as mementos:
            self._renumber_painted(terrains, index, mementos)
            terrain_set.remove_terrain(terrains, index)

    def set_bit(
        self, data: TileData, terrains: TerrainSet, bit: CellNeighbor | None, terrain: int, *, merge: object = None
    ) -> None:
        """Set one peering bit of a tile or, with no `bit`, its middle. A terrain of -1 clears it."""
        known = data.terrain if data.terrain and data.terrain.terrain_set == terrains.index else None
        middle, bits = (known.terrain, dict(known.peering_bits)) if known else (-1, {})
        if terrain == (middle if bit is None else bits.get(bit, -1)):
            return
        if bit is not None:
            bits[bit] = terrain
        if bit is None or (middle < 0 and terrains.mode is not TerrainMode.MATCH_CORNERS):
            middle = terrain
        with self._tools.edit("Paint Terrain Bits", data, merge=merge):
            terrains.assign(data.cell, middle, bits)
            if max([middle, *bits.values()]) < 0:
                set_terrain(data, None)

    def assign_sheet(
        self, terrains: TerrainSet, atlas: AtlasSource, origin: Pair, terrain: int, background: int
    ) -> None:
        """Set all the bits of a block of tiles that is laid out as `TerrainMode.sheet`."""
        rows, columns = terrains.mode.sheet.shape
        across, down = atlas.grid.grid_size(atlas.texture.size)
        if origin[0] + columns > across or origin[1] + rows > down:
            raise ValueError(f"a sheet of {columns} by {rows} tiles does not fit there; click its top-left tile")
        with self._tools.edit("Assign Terrain Sheet", atlas, *tiles_of(atlas).all_data()):
            terrains.assign_sheet(atlas, terrain, origin=origin, background=background)

    def _members(self) -> list[TileData]:
        return [data for data in catalog_of(self.tiles).all_data() if data.terrain]

    def _renumber_painted(self, terrains: TerrainSet, removed: int | None, mementos: list[Memento]) -> None:
        """Correct the terrains that the scene's cells remember being painted with. None removes them all."""
        rules = rules_of(terrains)
        for layer in self._tools.layers():
            cells = cells_of(layer)
            if "terrain" not in cells.pool.planes:
                continue
            places = cells.where(lambda bits: bits != EMPTY_BITS).astype(np.int64)
            kinds = rules.kind_of_row.take(cells.table.rows(cells.pool.get_many(*places.T)))
            places = places[(kinds >= 0) & (cells.pool.get_extra("terrain", *places.T) != 0)]
            if len(places):
                mementos.append(before := Cells(layer))
                before.cover(Area.of_cells(places).chunks(cells.pool))
                marks = cells.pool.get_extra("terrain", *places.T)
                painted = (marks & TERRAIN).astype(int) - 1
                if removed is None or rules.corners_only:  # corners are then read from the tiles again
                    marks[:] = 0
                else:
                    marks[painted > removed] -= 1
                    marks[painted == removed] = 0
                cells.pool.set_extra("terrain", places[:, 0], places[:, 1], marks)


def bit_places(tiles: TileSet, terrains: TerrainSet) -> dict[CellNeighbor | None, complex]:
    """Return where each bit is drawn and clicked, in shares of a tile from its middle."""
    grid = catalog_of(tiles).grid
    grid = replace(grid, shape=TileShape.HEXAGON, side_length=None) if len(grid.sides) == 6 else grid
    corners = np.array([complex(each.real / grid.size.real, each.imag / grid.size.imag) for each in grid.outline])
    places: dict[CellNeighbor | None, complex] = {None: 0j}
    for bit in terrains.peering_bits:
        points = (corners if bit % 2 else (corners + np.roll(corners, 1)) / 2).round(6)
        across, down = COMPASS[bit // 2]
        places[bit] = complex(points[(np.sign(points.real) == across) & (np.sign(points.imag) == down)][0]) * 2 / 3
    return places


def terrain_color(terrains: int, terrain: int) -> tuple[float, ...]:
    return *colorsys.hsv_to_rgb((0.9 + 0.382 * terrain + 0.17 * terrains) % 1, 0.75, 1), 1


def swatch_tiles(tiles: TileSet) -> dict[tuple[int, int], Cell]:
    """Return the tile that shows the most of each terrain, by the indices of its set and of itself."""
    table = catalog_of(tiles).table
    if swatch_tiles not in table.derived:
        best: dict[tuple[int, int], tuple[int, Cell]] = {}
        for data in (art.data for art in table.described):
            if data.terrain:
                shown = [data.terrain.terrain, *data.terrain.peering_bits.values()]
                for terrain in set(shown) - {-1}:
                    key = data.terrain.terrain_set, terrain
                    if key not in best or shown.count(terrain) > best[key][0]:
                        best[key] = shown.count(terrain), data.cell
        table.derived[swatch_tiles] = {key: cell for key, (_, cell) in best.items()}
    found: dict[tuple[int, int], Cell] = table.derived[swatch_tiles]
    return found
