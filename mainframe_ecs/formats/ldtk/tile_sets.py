"""LDtk's tile sets, and its IntGrid values as tiles. A tile set's image is read only if something uses it."""

import numpy as np

from mainframe_ecs.components.textures.texture import Texture, require_drawable, with_pixels
from mainframe_ecs.components.tiles.atlas_cells import AtlasCells
from mainframe_ecs.components.tiles.source_tiles import cells_in
from mainframe_ecs.components.tiles.sources import tiles_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

_HARMLESS_IN_A_TILE_SET = frozenset(
    {
        *("uid", "identifier", "pxWid", "pxHei", "tags", "tagsSourceEnumUid", "embedAtlas", "savedSelections"),
        "cachedPixelData",
    }
)


def unescaped(text: str) -> str:
    """Undo the second round of escapes that LDtk gives a multi-line text that was edited just before the save."""
    return text.replace("\\\\", "\\").replace("\\n", "\n")


class Definitions:
    """A project's `defs`, by their uids."""

    def __init__(self, project: Node, reading: Reading) -> None:
        self.project = project
        self.reading = reading
        self._by_uid = {
            kind: {each["uid"].integer(): each for each in project["defs"][kind].items()}
            for kind in ("layers", "entities", "tilesets")
        }
        self._atlases: dict[tuple[int, int, complex], TileSet] = {}
        fields = [each for entity in self._by_uid["entities"].values() for each in entity["fieldDefs"].items()]
        fields += project["defs"]["levelFields"].items()
        self.multiline_fields = {each["uid"].integer() for each in fields if each["type"].value == "F_Text"}
        self._values: dict[tuple[Node, frozenset[int]], TileSet] = {}

    def get(self, kind: str, uid: Node) -> Node:
        if uid.integer() not in self._by_uid[kind]:
            raise uid.error(f"none of the project's {kind} has the uid {uid.value}; save the project again from LDtk")
        return self._by_uid[kind][uid.integer()]

    def texture(self, uid: Node) -> Texture | None:
        sheet = self.get("tilesets", uid)
        if not sheet["relPath"]:
            self.reading.omissions.add("pictures from LDtk's own icons")
            return None
        return require_drawable(self.reading.texture(sheet["relPath"]))

    def tile_set(self, uid: Node, grid: int, pivot: complex) -> TileSet | None:
        """Return a tile set with one atlas, for layers whose cells are `grid` pixels.

        `pivot` is the point of a tile, in shares of its size, that lies on the same point of its cell.
        """
        if (key := (uid.integer(), grid, pivot)) not in self._atlases:
            if (texture := self.texture(uid)) is None:
                return None
            sheet = self.reading.watch(self.get("tilesets", uid), "a tile set", _HARMLESS_IN_A_TILE_SET | {"relPath"})
            with sheet.blamed():
                self._atlases[key] = self._tile_set(sheet, texture, grid, pivot)
        return self._atlases[key]

    def value_tiles(self, layer: Node, used: list[int]) -> TileSet:
        """Return a square of its colour for each value, at atlas coordinates `(value, 0)`."""
        listed = layer["intGridValues"].items()
        values = {each["value"].integer(at, 1, 0xFFFF): each for at, each in enumerate(listed, 1)}
        if (key := (layer, frozenset(used).difference(values))) not in self._values:
            grid = layer["gridSize"].integer(low=1)
            self._values[key] = tiles = TileSet((grid, grid))
            tiles.add_custom_data("value", int)
            tiles.add_custom_data("name", str)
            squares = tiles.add_images(display_size=(grid, grid))
            white = Texture(np.full((1, 1), 255, np.uint8))
            for value, each in (dict.fromkeys(key[1], layer.holding({})) | values).items():
                custom = {"value": value, "name": each["identifier"].string("")}
                squares.create_tile(white, index=value, modulate=each["color"].color(), custom=custom)
        return self._values[key]

    def _tile_set(self, sheet: Node, texture: Texture, grid: int, pivot: complex) -> TileSet:
        size = sheet["tileGridSize"].integer(low=1)
        padding = sheet["padding"].integer(0)
        spacing = sheet["spacing"].integer(0)
        # LDtk keeps the tiles that the image's edge cuts short.
        columns = sheet["__cWid"].integer(0) or -(-(texture.size[0] - 2 * padding) // (size + spacing))
        rows = sheet["__cHei"].integer(0) or -(-(texture.size[1] - 2 * padding) // (size + spacing))
        spare = [
            max(padding + count * (size + spacing) - spacing - side, 0)
            for count, side in zip((columns, rows), texture.size, strict=True)
        ]
        if any(spare):
            self.reading.spend("pixels", (texture.size[0] + spare[0]) * (texture.size[1] + spare[1]), sheet)
            texture = with_pixels(texture, np.pad(texture.pixels, ((0, spare[1]), (0, spare[0]), (0, 0))))
        tiles = TileSet((grid, grid))
        offset = (size - grid) * (0.5 + 0.5j - pivot)
        atlas = tiles.add_atlas(
            texture,
            region_size=(size, size),
            margins=(padding, padding),
            separation=(spacing, spacing),
            offset=(offset.real, offset.imag),
        )
        self.reading.spend("tiles", columns * rows, sheet)
        cells = AtlasCells(texture, atlas.grid)
        if (cells.columns, cells.rows) == (columns, rows):
            tiles_of(atlas).fill(cells)
        else:  # the image has grown since the project was saved
            for coords in cells_in((0, 0), (columns, rows)):
                atlas.create_tile(coords)

        def describe(number: int, name: str, value: object) -> None:
            if number < columns * rows:
                atlas.get_tile_data((number % columns, number // columns)).custom[name] = value

        for tag in sheet["enumTags"].items():
            tiles.add_custom_data(name := tag["enumValueId"].string(), bool)
            for number in tag["tileIds"].unsigned().tolist():
                describe(number, name, True)
        if sheet["customData"].items():
            tiles.add_custom_data("data", str)
        for each in sheet["customData"].items():
            describe(each["tileId"].integer(), "data", each["data"].string(""))
        return tiles
