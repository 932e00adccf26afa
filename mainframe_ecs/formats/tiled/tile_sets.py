"""A map's tile sets, as the sources of one `TileSet`."""

import cmath
import math
import warnings
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array, as_pairs
from mainframe_ecs.components.texture import Cutout
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, FLIP_H, FLIP_V, TRANSPOSE, Cell, from_bits, to_bits
from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.tiled.document import Node

GID = 0x0FFF_FFFF
FLIPPED_H, FLIPPED_V, FLIPPED_DIAGONALLY = 1 << 31, 1 << 30, 1 << 29
MAX_GID = 1 << 24

# From a gid's top three bits to a cell's flags.
_FLAGS = np.array(
    [(n >> 2) * FLIP_H | (n >> 1 & 1) * FLIP_V | (n & 1) * TRANSPOSE for n in range(8)], np.uint64
) << np.uint64(48)
_PROPERTY_TYPES: dict[str, Any] = {"bool": bool, "int": int, "object": int, "float": float}
_ELLIPSE_SIDES = 16


class Palette:
    """Turns Tiled's global tile numbers into cells."""

    def __init__(self, tile_set: TileSet, references: list[Node]) -> None:
        self.tile_set = tile_set
        cells = {0: EMPTY_BITS}
        nodes = [Node.root_of(each.linked_file(), "tileset") if each.has("source") else each for each in references]
        self._declare_properties(nodes)
        for reference, node in zip(references, nodes, strict=True):
            first = reference.integer("firstgid", low=1)
            with node.blamed():
                cells |= {first + number: to_bits(cell) for number, cell in self._add_source(node).items()}
            if max(cells) > MAX_GID:
                raise reference.error(f"its tiles are numbered past {MAX_GID}; save the map again from Tiled")
        self._bits = np.full(max(cells) + 2, ~np.uint64(0))  # the last stands for every number beyond
        self._bits[list(cells)] = list(cells.values())

    def cells(self, gids: Array, holder: Node) -> Array:
        bits = self._bits.take(gids & GID, mode="clip")
        if bits.max(initial=0) == self._bits[-1]:
            number = (gids & GID)[bits == self._bits[-1]][0]
            raise holder.error(f"it uses tile {number}, which no tile set has; restore that tile, or erase it in Tiled")
        if gids.max(initial=0) > GID:
            bits |= _FLAGS.take(gids >> 29) * (bits != EMPTY_BITS)
        return bits.view(CELL)

    def cutout(self, gid: int, holder: Node) -> tuple[Cutout, TileSource]:
        cell = from_bits(self.cells(np.array([gid & GID]), holder).view(np.uint64).item())
        source = self.tile_set.get_source(cell.source)
        return source._cutout(cell.atlas_coords, (1, 1)), source

    def _declare_properties(self, nodes: list[Node]) -> None:
        """Tile properties become custom data. One that has several types is kept as text."""
        kinds: dict[str, set[Any]] = {}
        for tile in (tile for node in nodes for tile in node.children("tile")):
            for each in _properties(tile):
                kinds.setdefault(each.string("name"), set()).add(_PROPERTY_TYPES.get(each.string("type", ""), str))
        for name, types in kinds.items():
            self.tile_set.add_custom_data(
                name, types.pop() if len(types) == 1 else float if types == {int, float} else str
            )

    def _add_source(self, node: Node) -> dict[int, Cell]:
        shift, image = node.child("tileoffset"), node.child("image")
        offset = (shift.number("x", 0), shift.number("y", 0)) if shift else (0, 0)
        source: TileSource
        if image is None:
            source = images = self.tile_set.add_images(align="bottom_left", offset=offset)
            cells = {
                tile.integer("id"): images.create_tile(
                    own.image(), index=tile.integer("id"), region=_sub_rectangle(tile)
                )
                for tile in node.children("tile")
                if (own := tile.child("image"))
            }
        else:
            source = atlas = self.tile_set.add_atlas(
                image.image(),
                region_size=(node.integer("tilewidth", low=1), node.integer("tileheight", low=1)),
                margins=(node.integer("margin", 0),) * 2,
                separation=(node.integer("spacing", 0),) * 2,
                align="bottom_left",
                offset=offset,
            )
            columns, rows = atlas.grid.grid_size(atlas.texture.size)
            cells = {
                number: atlas.create_tile((number % columns, number // columns)) for number in range(columns * rows)
            }
        for tile in node.children("tile"):
            if tile.integer("id") in cells:
                with tile.blamed():
                    self._describe(tile, source, cells)
        return cells

    def _describe(self, tile: Node, source: TileSource, cells: dict[int, Cell]) -> None:
        coords = cells[tile.integer("id")].atlas_coords
        data = source.get_tile_data(coords)
        data.probability = tile.number("probability", 1)
        for each in _properties(tile):
            kind, text = (self.tile_set._custom_layer(each.string("name")).type, each.string("value", each.text))
            data.custom[each.string("name")] = text == "true" if kind is bool else kind(text)
        if frames := [frame for animation in tile.children("animation") for frame in animation.children("frame")]:
            if unknown := [frame.integer("tileid") for frame in frames if frame.integer("tileid") not in cells]:
                raise tile.error(f"its animation shows tile {unknown[0]}, which the tile set lacks; remove that frame")
            seconds = [max(frame.number("duration"), 1) / 1000 for frame in frames]
            source.set_animation(
                coords, TileAnimation([cells[f.integer("tileid")].atlas_coords for f in frames], durations=seconds)
            )
        # Shapes are measured from the picture's top-left corner, and the picture stands on the cell's bottom-left.
        (width, height), picture_height = self.tile_set.tile_size, source._cutout(coords, (1, 1)).region[3]
        corner = complex(-width / 2, height / 2 - picture_height) + complex(*source.offset)
        shapes = [shape for group in tile.children("objectgroup") for shape in group.children("object")]
        for outline in filter(len, map(_outline, shapes)):
            try:
                polygon = TilePolygon(as_pairs(outline + corner).tolist())
            except ValueError as error:  # Tiled allows such shapes, and they need not stop the map from loading
                warnings.warn(str(tile.error(f"a collision shape is left out: {error}")), stacklevel=2)
                continue
            if not self.tile_set.physics_layers:
                self.tile_set.add_physics_layer()
            data.collision = [*data.collision, polygon]


def _properties(tile: Node) -> list[Node]:
    return [each for group in tile.children("properties") for each in group.children("property")]


def _sub_rectangle(tile: Node) -> tuple[int, ...]:
    return tuple(tile.integer(name, 0) for name in ("x", "y", "width", "height"))


def _outline(shape: Node) -> Array:
    """A collision object's corners. Points and lines have no inside, and give none."""
    size = complex(shape.number("width", 0), shape.number("height", 0))
    if polygon := shape.child("polygon"):
        points = np.array([complex(*map(float, pair.split(","))) for pair in polygon.string("points").split()])
    elif not (size.real and size.imag):
        points = np.zeros(0, complex)
    elif shape.child("ellipse"):
        circle = np.exp(2j * np.pi * np.arange(_ELLIPSE_SIDES) / _ELLIPSE_SIDES)
        points = (size + circle.real * size.real + 1j * circle.imag * size.imag) / 2
    else:
        points = np.array([0, size.real, size, 1j * size.imag])
    turn = cmath.exp(1j * math.radians(shape.number("rotation", 0)))
    return np.asarray(points * turn + complex(shape.number("x", 0), shape.number("y", 0)))
