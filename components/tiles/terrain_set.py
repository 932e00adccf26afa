"""Terrains: which tiles show which ground, and what they show along each side and at each corner."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from types import MappingProxyType
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.tiles.catalog import TileCatalog
from mainframe_ecs.components.tiles.cell import CELL, Cell, from_bits, to_bits
from mainframe_ecs.components.tiles.grid import CellNeighbor, TileGrid, as_range
from mainframe_ecs.components.tiles.sources import AtlasSource, tiles_of
from mainframe_ecs.components.tiles.terrain_rules import TerrainRules
from mainframe_ecs.components.tiles.tile_data import TileTerrain, set_terrain

MAX_TERRAINS = 62  # with "none", they fit the bits of one integer

Terrain = str | int | None  # a name or an index; None and -1 are no terrain


class TerrainMode(IntEnum):
    MATCH_CORNERS_AND_SIDES = 0
    MATCH_CORNERS = 1
    MATCH_SIDES = 2

    @property
    def sheet(self) -> Array:
        """The usual sheet: for each tile, where it has the terrain. -1 is a gap.

        The bits go clockwise: top 1, top right 2, right 4, and so on to top left 128.
        """
        return np.array(_SHEETS[self])


_SHEETS = (
    (
        (16, 20, 84, 80, 213, 92, 116, 87, 28, 125, 124, 112),
        (17, 21, 85, 81, 29, 127, 253, 113, 31, 119, -1, 245),
        (1, 5, 69, 65, 23, 223, 247, 209, 95, 255, 221, 241),
        (0, 4, 68, 64, 117, 71, 197, 93, 7, 199, 215, 193),
    ),
    ((32, 10, 168, 40), (136, 42, 170, 162), (2, 130, 138, 160), (0, 8, 34, 128)),
    ((16, 20, 84, 80), (17, 21, 85, 81), (1, 5, 69, 65), (0, 4, 68, 64)),
)


class TerrainSet:
    def __init__(self, catalog: TileCatalog, index: int, mode: TerrainMode) -> None:
        self._catalog = catalog
        self._index = index
        self._mode = mode
        self._names: list[str] = []

    @property
    def index(self) -> int:
        return self._index

    @property
    def mode(self) -> TerrainMode:
        return self._mode

    @property
    def terrains(self) -> tuple[str, ...]:
        return tuple(self._names)

    @property
    def peering_bits(self) -> tuple[CellNeighbor, ...]:
        """The sides and corners that this mode matches, on the tile set's shape."""
        return peering_bits_of(self._mode, self._catalog.grid)

    def add_terrain(self, name: str) -> int:
        if checks.instance(name, "name", str) in self._names or len(self._names) == MAX_TERRAINS:
            raise ValueError(
                f"the terrain {name!r} cannot be added; a set holds {MAX_TERRAINS}, each with its own name"
            )
        self._names.append(name)
        self._catalog.edited()
        return len(self._names) - 1

    def assign(self, tile: Cell, terrain: Terrain, peering_bits: Mapping[CellNeighbor, Terrain] | None = None) -> None:
        """Say what a tile shows in its middle and at its edges. Bits that are left out are no terrain.

        With no `peering_bits` at all, it is that terrain all over.
        """
        if (data := self._catalog.find(from_bits(to_bits(tile)))) is None:
            raise KeyError(f"the tile set has no tile {tile}; create it first")
        given = dict.fromkeys(self.peering_bits, terrain) if peering_bits is None else peering_bits
        if stray := [
            checks.choice(bit, "a peering bit", CellNeighbor) for bit in given if bit not in self.peering_bits
        ]:
            known = ", ".join(bit.name for bit in self.peering_bits)
            raise ValueError(f"{stray[0].name} is no peering bit of this terrain set; give some of {known}")
        bits = MappingProxyType({bit: terrain_index(given.get(bit), self._names) for bit in self.peering_bits})
        set_terrain(data, TileTerrain(self._index, terrain_index(terrain, self._names), bits))

    def assign_sheet(
        self,
        atlas: AtlasSource,
        terrain: Terrain,
        *,
        origin: tuple[int, int] = (0, 0),
        background: Terrain = None,
        layout: Any = None,
        **settings: Any,
    ) -> list[Cell]:
        """Assign a whole sheet of one terrain over a background, and return its tiles.

        `layout` is like `mode.sheet`, which is the default. Tiles that are missing are created with `settings`.
        """
        grid = self._catalog.grid
        left, top = checks.int_pair(origin, "origin", 0)
        masks = checks.numbers(self._mode.sheet if layout is None else layout, "layout", "iu")
        if len(grid.sides) != 4 or masks.ndim != 2:
            raise ValueError(
                f"a sheet of shape {masks.shape} does not fit {grid.shape.name} tiles; "
                "give rows of square or isometric tiles, or use assign"
            )
        inside = terrain_index(terrain, self._names)
        outside = terrain_index(background, self._names)
        places = {(left + x, top + y): mask for (y, x), mask in np.ndenumerate(masks) if mask >= 0}
        for coords in places:
            tiles_of(checks.instance(atlas, "atlas", AtlasSource)).cutout(coords, (1, 1))
        first = CellNeighbor.TOP_SIDE if grid.is_square else CellNeighbor.TOP_RIGHT_SIDE
        tiles = []
        for coords, mask in places.items():
            tiles.append(
                atlas.get_tile_data(coords).cell if atlas.has_tile(coords) else atlas.create_tile(coords, **settings)
            )
            bits = {bit: inside if mask >> (bit // 2 - first // 2) % 8 & 1 else outside for bit in self.peering_bits}
            self.assign(tiles[-1], min(bits.values()) if self._mode is TerrainMode.MATCH_CORNERS else inside, bits)
        return tiles

    def missing_tiles(self) -> list[TileTerrain]:
        """The tiles that painting can call for and that the set lacks. With none, edges always match."""
        patterns = rules_of(self).missing().tolist()
        return [
            TileTerrain(self._index, centre, dict(zip(self.peering_bits, bits, strict=True)))
            for centre, *bits in patterns
        ]

    def autotile(self, terrains: Any, origin: tuple[int, int], *, seed: int = 0) -> Array:
        """The cells for a `[y, x]` array of terrain indices whose top-left is at `origin`, as for a provider.

        Beyond the array there is no terrain, so make it two cells larger all round, and cut the result. Each
        terrain that is put between two others may need two cells more.
        """
        numbers = checks.numbers(terrains, "terrains", "iu")
        if numbers.ndim != 2 or numbers.min(initial=0) < -1 or numbers.max(initial=-1) >= len(self._names):
            raise ValueError(
                f"terrains is {checks.show(terrains)}; give rows of indices from -1 to {len(self._names) - 1}"
            )
        cells = as_range((*checks.int_pair(origin, "origin"), numbers.shape[1], numbers.shape[0]))
        rules = rules_of(self)
        painted = np.pad((numbers + 1).astype(np.uint8), rules.reach)
        return rules.tiles(rules.patterns(painted, None, cells), cells, checks.integer(seed, "seed", 0)).view(CELL)

    def __repr__(self) -> str:
        return f"<TerrainSet {self._index}: {', '.join(self._names)}>"


def peering_bits_of(mode: TerrainMode, grid: TileGrid) -> tuple[CellNeighbor, ...]:
    sides = grid.sides if mode is not TerrainMode.MATCH_CORNERS else ()
    corners = grid.corners if mode is not TerrainMode.MATCH_SIDES else ()
    return tuple(sorted(sides + corners))


def rules_of(terrain_set: TerrainSet) -> TerrainRules:
    """Return a terrain set as arrays. They are worked out again after any edit of its tile set."""
    table = terrain_set._catalog.table
    if terrain_set not in table.derived:
        table.derived[terrain_set] = TerrainRules(
            table,
            terrain_set.index,
            len(terrain_set.terrains),
            terrain_set.peering_bits,
            terrain_set.mode is TerrainMode.MATCH_CORNERS,
        )
    rules: TerrainRules = table.derived[terrain_set]
    return rules


def move_terrain_set(terrain_set: TerrainSet, catalog: TileCatalog) -> None:
    terrain_set._catalog = catalog


def rename_terrain(terrain_set: TerrainSet, index: int, name: str) -> None:
    terrain_set._names[index] = name
    terrain_set._catalog.edited()


def remove_terrain(terrain_set: TerrainSet, index: int) -> None:
    """Remove a terrain, and renumber the later ones on every tile. A tile that showed no other leaves the set."""

    def renumbered(terrain: int) -> int:
        return -1 if terrain == index else terrain - (terrain > index)

    del terrain_set._names[index]
    for data in terrain_set._catalog.all_data():
        if (old := data.terrain) and old.terrain_set == terrain_set.index:
            bits = MappingProxyType({bit: renumbered(each) for bit, each in old.peering_bits.items()})
            shown = {old.terrain, *old.peering_bits.values()} - {-1}
            set_terrain(data, None if shown == {index} else TileTerrain(old.terrain_set, renumbered(old.terrain), bits))
    terrain_set._catalog.edited()


def renumber_terrain_set(terrain_set: TerrainSet, index: int | None) -> None:
    """Give a set another index, on its tiles too. With None, its tiles leave it."""
    for data in terrain_set._catalog.all_data():
        if data.terrain and data.terrain.terrain_set == terrain_set.index:
            set_terrain(data, None if index is None else data.terrain._replace(terrain_set=index))
    if index is not None:
        terrain_set._index = index


def terrain_index(terrain: Terrain, names: Sequence[str]) -> int:
    """Return the index of a terrain that is given by name or by index, or -1 for no terrain."""
    if not isinstance(terrain, str):
        return -1 if terrain is None else checks.integer(terrain, "terrain", -1, len(names) - 1)
    if terrain not in names:
        raise KeyError(f"no terrain is named {terrain!r}; {checks.nearest(terrain, names)}")
    return names.index(terrain)
