"""One of Tiled's tile sets. It is read once, and then becomes sources of the `TileSet` of each map that uses it."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import Color, Entity
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout, Texture, checked_region, require_drawable
from mainframe_ecs.components.tiles.atlas_cells import AtlasCells
from mainframe_ecs.components.tiles.cell import Cell, to_bits
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.sources import tiles_of
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import set_checked
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.formats.document import LimitError, Node
from mainframe_ecs.formats.gids import atlas_bits
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.tiled.images import IMAGE_KEYS, read_image
from mainframe_ecs.formats.tiled.properties import PropertyReader, class_of
from mainframe_ecs.formats.tiled.terrains import add_terrain_sets, read_terrain_sets
from mainframe_ecs.formats.tiled.tile_shapes import CollisionShape, ShapeReader, TileImage

CLASS = "class"  # the custom data that holds a tile's class
_CUSTOM_TYPES = {bool: bool, int: int, Entity: int, float: float, tuple: Color}
_HARMLESS = IMAGE_KEYS | {
    *("type", "version", "tiledversion", "name", "firstgid", "tilecount", "columns", "backgroundcolor"),
    *("editorsettings", "transformations", "propertytypes", "tilepropertytypes", "objectalignment", "tilerendersize"),
    *("tilewidth", "tileheight", "margin", "spacing", "grid"),
}
_HARMLESS_IN_A_TILE = IMAGE_KEYS | {"id", "x", "y", "width", "height", "terrain", "propertytypes"}
_Values = tuple[dict[str, Any], dict[str, Any]]  # a tile's own properties, and its custom data


class _Placement(NamedTuple):
    """The settings of a source. A collection needs a source for each way in which its images are drawn."""

    align: str
    offset: tuple[float, float]
    display_size: Pair | None


class _Image(NamedTuple):
    """One tile of a collection of images."""

    source: int  # counted from the tile set's first
    column: int  # its x in that source
    cutout: Cutout


class TileFacts(NamedTuple):
    """What a tile set says about one tile."""

    class_name: str
    properties: dict[str, Any]  # those set on the tile itself
    custom: dict[str, Any]  # with its class and that class's defaults; a member is named as "stats.speed"
    probability: float
    frames: list[tuple[int, float]]  # each frame's tile and seconds
    animation: TileAnimation | None
    shapes: list[CollisionShape]


NO_FACTS = TileFacts("", {}, {}, 1.0, [], None, [])


class Sheet:
    """A tile set, for maps with one grid. Tiles go by Tiled's numbers.

    `broken` has the error of each tile whose image cannot be read.
    """

    def __init__(self, node: Node, grid: TileGrid, properties: PropertyReader, reading: Reading) -> None:
        self._grid = grid
        self._reading = reading
        self._atlas: AtlasCells | None = None
        self._images: dict[int, _Image] = {}
        self._placements: list[_Placement] = []
        self._values: dict[tuple[str, ...], _Values] = {}  # tiles with other shapes often have the same properties
        self.broken: dict[int, FormatError] = {}
        texture = read_image(node, reading)  # first, so that nothing else is reported of a tile set that is left out
        self.node = node = reading.watch(node, "a tile set", _HARMLESS)
        self.offset = complex(node["tileoffset"]["x"].number(0), node["tileoffset"]["y"].number(0))
        self.keeps_aspect = node["fillmode"].value == "preserve-aspect-fit"
        tiles = _tiles_by_number(node)
        if texture is None:
            self._read_images(tiles)
        else:
            self._read_atlas(texture)
        shapes = ShapeReader(node["grid"], properties, reading)
        self.facts: dict[int, TileFacts] = {}
        self.custom_types: dict[str, set[Any]] = {}
        known: dict[object, TileFacts | None] = {}  # many tiles of an atlas differ only in their numbers
        for number, tile in tiles.items():
            key = repr(tile.mapping() | {"id": None}) if self._atlas and self.has(number) else number
            if key not in known:
                with tile.blamed():
                    known[key] = self._read_facts(number, tile, properties, shapes)
            if facts := known[key]:
                self.facts[number] = facts
        self._terrain_sets = read_terrain_sets(node, tiles, grid, reading)

    @property
    def is_empty(self) -> bool:
        return not (self._atlas.count if self._atlas else self._images or self.broken)

    def has(self, number: int) -> bool:
        return number < self._atlas.count if self._atlas else number in self._images

    def cell(self, number: int, first_source: int = 0) -> Cell:
        if self._atlas:
            return Cell(first_source, *self._atlas.coords_of(number))
        return Cell(first_source + self._images[number].source, self._images[number].column, 0)

    def all_cells(self, first_source: int) -> tuple[Array, Array]:
        """Return the number and the bits of every tile."""
        if self._atlas:
            numbers = np.arange(self._atlas.count)
            return numbers, atlas_bits(first_source, self._atlas.columns, numbers)
        bits = [to_bits(self.cell(number, first_source)) for number in self._images]
        return np.array(list(self._images), np.int64), np.array(bits, np.uint64)

    def cutout(self, number: int) -> Cutout:
        if self._atlas:
            return Cutout(self._atlas.texture, self._atlas.grid.cell_rect(self._atlas.coords_of(number)))
        return self._images[number].cutout

    def image(self, number: int) -> TileImage:
        pixels = complex(*(self._atlas.grid.cell_size if self._atlas else self._images[number].cutout.region[2:]))
        align, offset, display_size = self._placements[0 if self._atlas else self._images[number].source]
        size = complex(*display_size) if display_size else pixels
        standing = (size - self._grid.size).conjugate() / 2 * (align == "bottom_left")
        return TileImage(pixels, standing + complex(*offset), size)

    def add_to(self, tile_set: TileSet) -> int:
        """Add sources to a tile set that has its custom data layers already, and return the id of the first."""
        catalog = catalog_of(tile_set)
        first = catalog.free_id(None)
        self._add_sources(tile_set)
        if not catalog.layers.physics and any(facts.shapes for facts in self.facts.values()):
            tile_set.add_physics_layer()
        by_type: dict[type, Callable[[Any], Any]] = {str: _as_text, float: float}
        casts = {name: by_type.get(layer.type) for name, layer in catalog.layers.custom.items()}
        for facts, places in self._places_by_facts:
            custom = {name: cast(value) if (cast := casts[name]) else value for name, value in facts.custom.items()}
            collision = tuple(each.polygon for each in facts.shapes)
            for source, coords in places:
                tile = tiles_of(catalog.sources[first + source]).find(coords)
                assert tile is not None
                tile.animation = facts.animation
                set_checked(tile.alternatives[0], facts.probability, custom, collision)
        catalog.edited()
        add_terrain_sets(self._terrain_sets, tile_set, lambda n: self.cell(n, first) if self.has(n) else None)
        return first

    @cached_property
    def _places_by_facts(self) -> list[tuple[TileFacts, list[tuple[int, Pair]]]]:
        """Each distinct `TileFacts`, with the source and the coordinates of the tiles that share it."""
        groups: dict[int, tuple[TileFacts, list[tuple[int, Pair]]]] = {}
        for number, facts in self.facts.items():
            cell = self.cell(number)
            groups.setdefault(id(facts), (facts, []))[1].append((cell.source, cell.atlas_coords))
        return list(groups.values())

    def _add_sources(self, tile_set: TileSet) -> None:
        if cells := self._atlas:
            self._reading.spend("tiles", len(self.facts), self.node)
            grid = cells.grid
            atlas = tile_set.add_atlas(
                cells.texture,
                region_size=grid.cell_size,
                margins=grid.margins,
                separation=grid.separation,
                **self._placements[0]._asdict(),
            )
            tiles_of(atlas).fill(cells)
        else:
            self._reading.spend("tiles", len(self._images), self.node)
            sources = [tile_set.add_images(**each._asdict()) for each in self._placements]
            for source, index, (texture, region) in self._images.values():
                sources[source].create_tile(texture, index=index, region=region)

    def _placement(self, width: float, height: float) -> _Placement:
        """Return how images of one size are drawn."""
        offset = self.offset
        if self.node["tilerendersize"].value != "grid":
            return _Placement("bottom_left", (offset.real, offset.imag), None)
        cell = self._grid.tile_size
        fit = min(cell[0] / width, cell[1] / height)
        shown = (max(round(width * fit), 1), max(round(height * fit), 1)) if self.keeps_aspect else cell
        return _Placement("center", (offset.real * shown[0] / width, offset.imag * shown[1] / height), shown)

    def _read_atlas(self, texture: Texture) -> None:
        node = self.node
        size = node["tilewidth"].integer(low=1), node["tileheight"].integer(low=1)
        margin = node["margin"].integer(0)
        spacing = node["spacing"].integer(0)
        grid = SpriteSheetGrid(size, margins=(margin, margin), separation=(spacing, spacing))
        self._atlas = AtlasCells(require_drawable(texture), grid)
        self._placements = [self._placement(*size)]
        self._reading.spend("tiles", self._atlas.count, node)

    def _read_images(self, tiles: dict[int, Node]) -> None:
        fits = max(tiles, default=0) < 0xFFFF
        for place, (number, tile) in enumerate(tiles.items()):
            try:
                with tile.blamed():
                    texture = read_image(tile, self._reading)
                    if texture is None:
                        continue
                    area = [tile[key].integer(0) for key in ("x", "y", "width", "height")]
                    cutout = Cutout(require_drawable(texture), checked_region(texture, area, "its area"))
            except LimitError:
                raise
            except FormatError as error:  # it refuses the map only if a cell uses this tile
                self.broken[number] = error
                with self._reading.optional(f"the unused tile {tile['image'].value!r}"):
                    raise
                continue
            if (placement := self._placement(*cutout.region[2:])) not in self._placements:
                self._placements.append(placement)
            self._images[number] = _Image(self._placements.index(placement), number if fits else place, cutout)

    def _read_facts(self, number: int, tile: Node, properties: PropertyReader, shapes: ShapeReader) -> TileFacts | None:
        """Return what is said about a tile, or None if that is nothing or the tile is gone."""
        if self.has(number):
            tile = self._reading.watch(tile, "a tile", _HARMLESS_IN_A_TILE)
        class_name = class_of(tile)
        if (key := (class_name, repr(tile["properties"].value), repr(tile["propertytypes"].value))) not in self._values:
            self._values[key] = self._read_values(tile, class_name, properties)
        own, custom = self._values[key]
        if not self.has(number):
            return None
        if (probability := tile["probability"].number(1.0)) < 0:
            raise tile["probability"].refusal("a number that is not negative")
        listed = [(e["tileid"].integer(), max(e["duration"].number(), 1) / 1000) for e in tile["animation"].items()]
        frames = [frame for frame in listed if self.has(frame[0])]
        animation = self._animation(number, frames) if frames else None
        if len(animation.frames if animation else ()) < len(listed):
            self._reading.omissions.add("frames of a tile's animation that are missing, or scaled otherwise")
        outlines = shapes.read(tile["objectgroup"], self.image(number)) if tile["objectgroup"] else []
        if custom or probability != 1 or frames or outlines:
            return TileFacts(class_name, own, custom, probability, frames, animation, outlines)
        return None

    def _read_values(self, tile: Node, class_name: str, properties: PropertyReader) -> _Values:
        own = properties.read(tile)
        custom = dict(_flattened(properties.with_defaults(own, class_name, "tile").items(), ""))
        custom |= {CLASS: class_name} if class_name else {}
        for name, value in custom.items():
            is_endless = isinstance(value, float) and not math.isfinite(value)  # which a float layer refuses
            self.custom_types.setdefault(name, set()).add(str if is_endless else _CUSTOM_TYPES.get(type(value), str))
        return own, custom

    def _animation(self, number: int, frames: list[tuple[int, float]]) -> TileAnimation | None:
        """Return the animation of a tile in a cell, which can show only the images of its own source."""
        cells = [(self.cell(each), seconds) for each, seconds in frames]
        usable = [(cell.atlas_coords, seconds) for cell, seconds in cells if cell.source == self.cell(number).source]
        return TileAnimation([at for at, _ in usable], durations=[seconds for _, seconds in usable]) if usable else None


def declare_custom_data(sheets: list[Sheet], tile_set: TileSet) -> None:
    """Add a custom data layer for each property of a map's tiles. One that has several types is kept as text."""
    kinds: dict[str, set[Any]] = {}
    for sheet in sheets:
        for name, types in sheet.custom_types.items():
            kinds.setdefault(name, set()).update(types)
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


def _flattened(properties: Iterable[tuple[Any, Any]], prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield each value with its path, such as "stats.speed" in a class and "drops.0" in a list."""
    for name, value in properties:
        if isinstance(value, dict | list):
            yield from _flattened(value.items() if isinstance(value, dict) else enumerate(value), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else value.as_posix() if isinstance(value, Path) else str(value)
