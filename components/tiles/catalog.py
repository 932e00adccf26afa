"""What the engine keeps of a tile set: its grid, its sources, and the arrays that are compiled from them.

`catalog_of(tile_set)` returns it.
"""

import weakref
from collections.abc import Callable, Iterator

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.tiles.cell import ALTERNATIVE_ID, Cell
from mainframe_ecs.components.tiles.changes import Watchers
from mainframe_ecs.components.tiles.data_layers import DataLayers
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.solids import TileSolids
from mainframe_ecs.components.tiles.sources import TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_table import TileTable


class TileCatalog:
    def __init__(self, grid: TileGrid, on_edit: Callable[[], None]) -> None:
        self.grid = grid
        self.layers = DataLayers(self.edited)
        self.sources: dict[int, TileSource] = {}
        self._on_edit = on_edit
        self._compiled: TileTable | None = None
        self._waiting: weakref.WeakSet[Watchers] | None = None

    @property
    def table(self) -> TileTable:
        """The tile set as arrays. It is a new object after each edit, which is how its users notice one."""
        if self._compiled is None:
            self._compiled = TileTable(self.grid, tuple(self.sources.values()))
        return self._compiled

    def solids(self, all_solid: bool) -> dict[int, TileSolids]:
        """Return the shapes of each physics layer on which some tile is solid, by the physics layer's index."""
        table = self.table
        key = (TileSolids, all_solid)
        if key not in table.derived:
            indices = range(1 if all_solid else len(self.layers.physics))
            everything = {index: TileSolids(table, index, all_solid) for index in indices}
            table.derived[key] = {index: each for index, each in everything.items() if len(each.edges.points)}
        found: dict[int, TileSolids] = table.derived[key]
        return found

    def find(self, cell: Cell) -> TileData | None:
        source = self.sources.get(cell.source)
        tile = tiles_of(source).find(cell.atlas_coords) if source else None
        return tile.alternatives.get(cell.alternative & ALTERNATIVE_ID) if tile else None

    def all_data(self) -> Iterator[TileData]:
        return (data for source in self.sources.values() for data in tiles_of(source).all_data())

    def free_id(self, id: int | None) -> int:
        """Check an id for a new source, or choose one."""
        id = checks.integer(max(self.sources, default=-1) + 1 if id is None else id, "id", 0, 0x7FFF)
        if id in self.sources:
            raise ValueError(f"the tile set already has a source {id}; choose another id, or leave it out")
        return id

    def add_source(self, source: TileSource) -> None:
        self.sources[source.id] = source
        self.edited()

    def renumber_source(self, source: TileSource, id: int) -> None:
        tiles_of(source).renumber(self.free_id(id))
        self.sources = {each.id: each for each in self.sources.values()}
        self.edited()

    def notify_of_next_edit(self, watchers: Watchers) -> None:
        """Notify a layer's watchers of the next edit only. The tile set does not keep them alive."""
        if self._waiting is None:
            self._waiting = weakref.WeakSet()
        self._waiting.add(watchers)

    def edited(self) -> None:
        self._on_edit()
        self.recompile()

    def recompile(self) -> None:
        self._compiled = None
        if self._waiting is not None:
            for watchers in self._waiting:
                watchers.notify()
            self._waiting = None
