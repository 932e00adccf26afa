"""One of Tiled's tile sets, as sources of a `TileSet`."""

import cmath
import math
from pathlib import Path
from typing import Any

from mainframe_ecs.components.levels.map_object import corners_of
from mainframe_ecs.components.math.affine import IDENTITY
from mainframe_ecs.components.math.arrays import as_pairs
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import Color
from mainframe_ecs.components.textures.texture import Cutout, Texture, checked_region
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.sources import ImageSource, tiles_of
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.tiled.outlines import isometric, read_outline
from mainframe_ecs.formats.tiled.properties import class_of, read_image, read_properties
from mainframe_ecs.formats.tiled.terrains import add_terrains

CLASS = "class"  # the custom data that holds a tile's class
_CUSTOM_TYPES = {bool: bool, int: int, float: float, tuple: Color}


class Sheet:
    """Tiles go by Tiled's numbers. `broken` has the error of each tile whose image cannot be read."""

    def __init__(self, node: Node, reading: Reading, *, absence: FormatError | None = None) -> None:
        self.node = node
        self._reading = reading
        self.absence = absence
        self.tiles = _tiles_by_number(node)
        self.properties = {number: read_properties(tile) for number, tile in self.tiles.items()}
        self.offset = complex(node["tileoffset"]["x"].number(0), node["tileoffset"]["y"].number(0))
        self.keeps_aspect = node["fillmode"].value == "preserve-aspect-fit"
        self.cells: dict[int, Cell] = {}
        self.broken: dict[int, FormatError] = {}

    def custom_data(self, number: int) -> dict[str, Any]:
        """The members of a class are named as "stats.speed"."""
        name = class_of(self.tiles[number])
        return dict(_flattened(self.properties[number], "")) | ({CLASS: name} if name else {})

    def add_to(self, tile_set: TileSet) -> None:
        self._tile_set = tile_set
        texture = read_image(self.node, self._reading)
        self._add_images() if texture is None else self._add_atlas(texture)
        for number, tile in self.tiles.items():
            if number in self.cells:
                with tile.blamed():
                    self._describe(number, tile)
        add_terrains(self.node, self.tiles, self.cells, tile_set, self._reading.omissions)

    def cutout(self, number: int) -> Cutout:
        cell = self.cells[number]
        return tiles_of(self._tile_set.get_source(cell.source)).cutout(cell.atlas_coords, (1, 1))

    def animation(self, number: int) -> list[tuple[int, float]]:
        """Each frame's tile and seconds."""
        listed = self.tiles[number]["animation"].items() if number in self.tiles else []
        frames = [(each["tileid"].integer(), max(each["duration"].number(), 1) / 1000) for each in listed]
        return [frame for frame in frames if frame[0] in self.cells]

    def box(self, number: int) -> tuple[complex, complex]:
        """The middle of a tile's picture from its cell's, and its size."""
        source = self._tile_set.get_source(self.cells[number].source)
        size = complex(*tiles_of(source).drawn_size(self.cutout(number), source.display_size))
        standing = (size - catalog_of(self._tile_set).grid.size).conjugate() / 2 * (source.align == "bottom_left")
        return standing + complex(*source.offset), size

    def _look(self, width: float, height: float) -> dict[str, Any]:
        """How pictures of one size are drawn."""
        offset = self.offset
        shown = None
        if self.node["tilerendersize"].value == "grid":
            cell = self._tile_set.tile_size
            fit = min(cell[0] / width, cell[1] / height)
            shown = (max(round(width * fit), 1), max(round(height * fit), 1)) if self.keeps_aspect else cell
            offset = complex(offset.real * shown[0] / width, offset.imag * shown[1] / height)

        return {
            "align": "center" if shown else "bottom_left",
            "offset": (offset.real, offset.imag),
            "display_size": shown,
        }

    def _add_atlas(self, texture: Texture) -> None:
        node = self.node
        size = node["tilewidth"].integer(low=1), node["tileheight"].integer(low=1)
        gaps: dict[str, Any] = {
            "margins": (node["margin"].integer(0),) * 2,
            "separation": (node["spacing"].integer(0),) * 2,
        }
        atlas = self._tile_set.add_atlas(texture, region_size=size, **gaps | self._look(*size))
        columns, rows = atlas.grid.grid_size(texture.size)
        self._reading.spend("tiles", columns * rows, node)
        self.cells = {number: atlas.create_tile(divmod(number, columns)[::-1]) for number in range(columns * rows)}

    def _add_images(self) -> None:
        sources: dict[tuple[Any, ...], ImageSource] = {}
        self._reading.spend("tiles", len(self.tiles), self.node)
        fits = max(self.tiles, default=0) < 0xFFFF
        for place, (number, tile) in enumerate(self.tiles.items()):
            try:
                texture = read_image(tile, self._reading)
            except FormatError as error:  # it matters only if the map uses this tile
                self.broken[number] = error
                self._reading.omissions.add(f"the unused tile {tile['image'].value!r}, whose image cannot be read")
                continue
            if texture is not None:
                with tile.blamed():
                    region = checked_region(
                        texture, [tile[key].integer(0) for key in ("x", "y", "width", "height")], "its area"
                    )
                    look = self._look(*region[2:])
                    if (key := tuple(look.values())) not in sources:
                        sources[key] = self._tile_set.add_images(**look)
                    self.cells[number] = sources[key].create_tile(
                        texture, index=number if fits else place, region=region
                    )

    def _describe(self, number: int, tile: Node) -> None:
        cell = self.cells[number]
        tile_set = self._tile_set
        source = tile_set.get_source(cell.source)
        data = source.get_tile_data(cell.atlas_coords)
        data.probability = tile["probability"].number(1)
        for name, value in self.custom_data(number).items():
            data.custom[name] = _as_text(value) if catalog_of(tile_set).layers.custom_layer(name).type is str else value
        frames = [frame for frame in self.animation(number) if self.cells[frame[0]].source == cell.source]
        if len(frames) < len(tile["animation"].items()):
            self._reading.omissions.add("frames of a tile's animation that are missing, or scaled otherwise")
        if frames:
            places = [self.cells[each].atlas_coords for each, _ in frames]
            seconds = [length for _, length in frames]
            source.set_animation(cell.atlas_coords, TileAnimation(places, durations=seconds))
        if polygons := self._polygons(number, tile["objectgroup"]["objects"].items()):
            if not tile_set.physics_layers:
                tile_set.add_physics_layer()
            data.collision = polygons

    def _polygons(self, number: int, shapes: list[Node]) -> list[TilePolygon]:
        """Shapes are measured from the picture's top-left corner."""
        *_, width, height = self.cutout(number).region
        middle, size = self.box(number)
        grid = self.node["grid"]
        to_picture = IDENTITY
        polygons = []
        if grid["orientation"].value == "isometric":
            across, down = grid["width"].integer(low=1), grid["height"].integer(low=1)
            to_picture = isometric(across, down, 0)._replace(origin=complex(across / 2, height - down))
        for shape in shapes:
            outline = read_outline(shape, to_picture)
            turn = cmath.exp(1j * math.radians(shape["rotation"].number(0)))
            if outline.form in ("point", "text"):
                continue
            corners = corners_of(outline) * turn + to_picture(complex(shape["x"].number(0), shape["y"].number(0)))
            points = (as_pairs(corners) / (width, height) - 0.5) * (size.real, size.imag) + (middle.real, middle.imag)
            try:
                if outline.form == "polyline" and outline.points[:1] != outline.points[-1:]:
                    raise ValueError("open")
                one_way = read_properties(shape).get("one_way") is True
                polygons.append(TilePolygon(points.round(9).tolist(), one_way=one_way))
            except ValueError:  # Tiled allows such shapes, and they need not stop the map from loading
                self._reading.omissions.add("a tile's collision shape that has no inside, or crosses itself")
        return polygons


def declare_custom_data(sheets: list[Sheet], tile_set: TileSet) -> None:
    """A property that has several types is kept as text."""
    kinds: dict[str, set[Any]] = {}
    for sheet in sheets:
        for name, value in (pair for number in sheet.tiles for pair in sheet.custom_data(number).items()):
            kinds.setdefault(name, set()).add(_CUSTOM_TYPES.get(type(value), str))
    for name, types in kinds.items():
        tile_set.add_custom_data(name, types.pop() if len(types) == 1 else float if types == {int, float} else str)


def _tiles_by_number(node: Node) -> dict[int, Node]:
    if not isinstance(node["tiles"].value, dict) and not node["tileproperties"]:
        return {tile["id"].integer(): tile for tile in node["tiles"].items()}
    tiles = {}  # JSON before Tiled 1.2
    for key in {**node["tiles"].mapping(), **node["tileproperties"].mapping()}:
        tile = node["tiles"][key]
        extra = {"properties": "tileproperties", "propertytypes": "tilepropertytypes"}
        tiles[tile.holding(key).integer()] = tile.holding(
            tile.mapping() | {k: node[v][key].value for k, v in extra.items()}
        )
    return tiles


def _flattened(properties: dict[str, Any], prefix: str) -> list[tuple[str, Any]]:
    return [
        pair
        for name, value in properties.items()
        for pair in (_flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)])
    ]


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else value.as_posix() if isinstance(value, Path) else str(value)
