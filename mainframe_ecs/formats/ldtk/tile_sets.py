"""LDtk's tile sets, and its IntGrid values as tiles. A tile set's image is read only if something uses it."""

import numpy as np

from mainframe_ecs.components.textures.texture import Texture, require_drawable
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading


class Definitions:
    """A project's `defs`, by their uids."""

    def __init__(self, project: Node, reading: Reading) -> None:
        self.project = project
        self.reading = reading
        self._by_uid = {
            kind: {each["uid"].integer(): each for each in project["defs"][kind].items()}
            for kind in ("layers", "entities", "tilesets")
        }
        self._atlases: dict[tuple[int, int], TileSet] = {}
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

    def atlas(self, uid: Node, grid: int) -> TileSet | None:
        """In a tile set of its own, for layers whose cells are `grid` pixels."""
        if (key := (uid.integer(), grid)) not in self._atlases:
            if (texture := self.texture(uid)) is None:
                return None
            with (sheet := self.get("tilesets", uid)).blamed():
                self._atlases[key] = self._atlas(sheet, texture, grid)
        return self._atlases[key]

    def value_tiles(self, layer: Node, used: list[int]) -> TileSet:
        """A square of its colour for each value, at atlas coordinates `(value, 0)`."""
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

    def _atlas(self, sheet: Node, texture: Texture, grid: int) -> TileSet:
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
            texture = Texture(np.pad(texture.pixels, ((0, spare[1]), (0, spare[0]), (0, 0))))
        tiles = TileSet((grid, grid))
        gaps = {"margins": (padding, padding), "separation": (spacing, spacing)}
        atlas = tiles.add_atlas(texture, region_size=(size, size), offset=((size - grid) / 2,) * 2, **gaps)  # type: ignore[arg-type]
        self.reading.spend("tiles", columns * rows, sheet)
        data = [
            atlas.get_tile_data(atlas.create_tile((x, y)).atlas_coords) for y in range(rows) for x in range(columns)
        ]
        for tag in sheet["enumTags"].items():
            tiles.add_custom_data(name := tag["enumValueId"].string(), bool)
            for number in filter(len(data).__gt__, tag["tileIds"].unsigned().tolist()):
                data[number].custom[name] = True
        if sheet["customData"].items():
            tiles.add_custom_data("data", str)
        for each in sheet["customData"].items():
            if (number := each["tileId"].integer()) < len(data):
                data[number].custom["data"] = each["data"].string("")
        return tiles
