"""The files that the maps of one load have in common. Each is read once."""

from pathlib import Path
from typing import NamedTuple

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading, linked_path
from mainframe_ecs.formats.tiled.documents import open_document
from mainframe_ecs.formats.tiled.palette import Palette
from mainframe_ecs.formats.tiled.properties import PropertyReader
from mainframe_ecs.formats.tiled.tile_sets import Sheet


class Template(NamedTuple):
    object: Node
    palette: Palette


class Library:
    """Maps with the same grid and the same list of tile sets share one `TileSet`.

    Any other map has its own, so that its cells are the same in a world as when it is loaded alone.
    """

    def __init__(self, path: Path, reading: Reading) -> None:
        self.reading = reading
        self.properties = PropertyReader(path, reading)
        self._sheets: dict[tuple[TileGrid, object], Sheet | FormatError] = {}
        self._palettes: dict[object, Palette] = {}
        self._templates: dict[Path, Template | None] = {}

    def palette(self, tile_set: TileSet, references: list[Node], *, hexagonal: bool = False) -> Palette:
        """Return the tiles of a map's tile sets. `tile_set` is empty, and is filled unless another can be shared."""
        grid = catalog_of(tile_set).grid
        references = sorted(references, key=lambda each: each["firstgid"].integer(1, 1))
        sheets = [(each["firstgid"].integer(1), self._sheet(each, grid)) for each in references]
        if (key := (grid, hexagonal, *sheets)) not in self._palettes:
            self._palettes[key] = Palette(tile_set, sheets, hexagonal=hexagonal)
        return self._palettes[key]

    def template(self, link: Node) -> Template | None:
        """Return an object's template, or None if it cannot be read."""
        if (key := linked_path(link)) not in self._templates:
            self._templates[key] = None
            with self.reading.optional(f"the template {link.value!r}"):
                root = open_document(self.reading.file(link), "template")
                references = [root["tileset"]] if root["tileset"] else []
                self._templates[key] = Template(root["object"], self.palette(TileSet(), references))
        return self._templates[key]

    def is_about_a_tile_set(self, error: FormatError) -> bool:
        """Return whether an error is that of a tile set, or of an image of one, which a cell has tried to use."""
        return any(
            error is each or (isinstance(each, Sheet) and error in each.broken.values())
            for each in self._sheets.values()
        )

    def _sheet(self, reference: Node, grid: TileGrid) -> Sheet | FormatError:
        """Return a tile set, or the error that a cell which uses it will raise."""
        link = reference["source"]
        key = grid, linked_path(link) if link.string("") else reference
        if key not in self._sheets:
            with self.reading.optional(f"the tile set {(link | reference['name'] | reference['image']).value!r}"):
                try:
                    with reference.blamed():
                        node = open_document(self.reading.file(link), "tileset") if link.value else reference
                    with node.blamed():
                        self._sheets[key] = Sheet(node, grid, self.properties, self.reading)
                except FormatError as error:
                    self._sheets[key] = error
                    raise
                except OSError as error:
                    self._sheets[key] = reference.error(f"it cannot be opened ({error.strerror}); allow reading it")
                    raise
        return self._sheets[key]
