"""Tile sets for a TMX file. A tile that Tiled cannot draw as we do is drawn into a picture of its own."""

import hashlib
import math
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array, as_complex
from mainframe_ecs.components.schema.fields import Vec2
from mainframe_ecs.components.textures.images import MAX_PIXELS, encode_png
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.components.tiles.cell import ORIENTATION_SHIFT, TRANSPOSE, from_bits, oriented
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_data import TILE_DEFAULTS, TileData
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE
from mainframe_ecs.formats.files import link_to
from mainframe_ecs.formats.gids import with_gid_flags
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.formats.tiled.export_values import PropertyWriter, add, points_text
from mainframe_ecs.formats.tiled.terrains import MODES, wang_bits
from mainframe_ecs.formats.tiled.tile_sets import CLASS

WHITE = 0xFFFF_FFFF
BAKED = 1 << 27  # a baked tile's number, until the others have theirs
_DRAWING_SETTINGS = ("texture_origin", "modulate", "flip_h", "flip_v", "transpose", "rotation")


class _Baked(NamedTuple):
    tiles: TileSet
    data: TileData
    orientation: int
    frames: list[Array]
    corner: complex  # of the pictures, from the cell's top-left


class TileWriter:
    """Writes a map's tile sets. `images` are the files to write beside it, and `textures` has each link's image."""

    def __init__(self, path: Path, omissions: Omissions, *, hexagonal: bool) -> None:
        self._path = path
        self._omissions = omissions
        self._hexagonal = hexagonal
        self.root = Element("tilesets")
        self.images: dict[Path, bytes] = {}
        self.textures: dict[str, Texture] = {}
        self._properties = PropertyWriter(path.parent, {}, omissions)
        self._next_gid = 1
        self._gids: dict[TileSource, dict[tuple[int, int], int]] = {}
        self._object_gids: dict[tuple[Cutout, tuple[str, ...]], int] = {}
        self._baked: list[_Baked] = []
        self._known: dict[tuple[TileSet, int, int], int] = {}
        self._numbers: list[int] = []

    def cell_gid(self, tiles: TileSet, bits: int, color: int) -> int:
        if (tiles, bits, color) not in self._known:
            self._known[tiles, bits, color] = self._gid(tiles, bits, color)
        return self._known[tiles, bits, color]

    def object_gid(self, cutout: Cutout, polygons: list[Array]) -> int:
        """Return a tile for an object, which stands on its position. `polygons` are in the image's own pixels."""
        outlines = tuple(map(points_text, polygons))
        if (key := (cutout, outlines)) not in self._object_gids:
            x, y, width, height = map(round, cutout.region)
            whole = (x, y, width, height) == (0, 0, *cutout.texture.size)
            rows, columns = np.ogrid[y : y + max(height, 1), x : x + max(width, 1)]
            pixels = cutout.texture.pixels[rows % cutout.texture.size[1], columns % cutout.texture.size[0]]
            element, self._object_gids[key] = self._tile_set(pixels.shape[1::-1], 1, 0j)
            tile = add(element, "tile", id=0)
            self.add_image(tile, cutout.texture if whole else Texture(pixels))
            shapes = add(tile, "objectgroup", draworder="index") if outlines else tile
            for id, points in enumerate(outlines, 1):
                add(add(shapes, "object", id=id, x=0, y=0), "polygon", points=points)
        return self._object_gids[key]

    def add_image(self, parent: Element, texture: Texture) -> None:
        path = texture.path
        if not (path and path.is_file() and path.suffix.lower() in (".png", ".jpg", ".jpeg", ".bmp", ".gif")):
            # Named for its pixels, so that it never replaces a picture that an older save needs.
            digest = hashlib.sha256(texture.pixels.tobytes() + repr(texture.size).encode()).hexdigest()[:10]
            path = self._path.with_name(f"{self._path.stem}-{digest}.png")
            self.images[path] = encode_png(texture.pixels)
        link = link_to(path, self._path.parent)
        self.textures[link] = texture
        add(parent, "image", source=link, width=texture.size[0], height=texture.size[1])

    def final_gids(self, gids: Array) -> Array:
        """Replace the numbers of baked tiles with their final ones. Call it after `finish`."""
        baked = gids & BAKED != 0
        gids[baked] = np.array(self._numbers, np.uint32)[gids[baked] ^ BAKED]
        return gids

    def finish(self, cell: complex) -> None:
        if not self._baked:
            return
        corners = np.array([each.corner for each in self._baked])
        ends = corners + [complex(*each.frames[0].shape[1::-1]) for each in self._baked]
        low = complex(corners.real.min(), corners.imag.min())
        width, height = int(ends.real.max() - low.real), int(ends.imag.max() - low.imag)
        count = sum(len(each.frames) for each in self._baked)
        columns = math.ceil(math.sqrt(count))
        if columns**2 * width * height > MAX_PIXELS // 2:
            raise ValueError(f"{count} tiles of {width} by {height} need pictures of their own; tint fewer cells")
        sheet = np.zeros((-(-count // columns) * height, columns * width, 4), np.uint8)
        number = 0
        element, first = self._tile_set(
            (width, height), sheet.size // 4 // width // height, low + 1j * (height - cell.imag)
        )
        for tiles, data, orientation, frames, corner in self._baked:
            self._numbers.append(first + number)
            self._describe(
                element, tiles, number, data, range(number, number + len(frames)), -low + cell / 2, orientation
            )
            for pixels in frames:
                x, y = (
                    number % columns * width + int((corner - low).real),
                    number // columns * height + int((corner - low).imag),
                )
                sheet[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
                number += 1
        self.add_image(element, Texture(sheet))

    def _gid(self, tiles: TileSet, bits: int, color: int) -> int:
        cell = from_bits(bits)
        if (data := tiles.get_tile_data(cell)) is None:
            self._omissions.add("cells that name a missing tile")
            return 0
        source = tiles.get_source(cell.source)
        if source not in self._gids:
            self._gids[source] = self._add_source(tiles, source)
        if data.z_index:
            self._omissions.add("a tile's z_index")
        gid = self._gids[source].get(cell.atlas_coords)
        base = source.get_tile_data(cell.atlas_coords)
        if gid and color == WHITE and all(getattr(base, name) == TILE_DEFAULTS[name] for name in _DRAWING_SETTINGS):
            *_, width, height = tiles_of(source).cutout(cell.atlas_coords, (1, 1)).region
            flags = tiles_of(source).gid_flags.get(data)
            if flags and cell.alternative >> 12 == _orientation(flags, self._hexagonal):
                return int(gid | flags)
            transposes = not self._hexagonal and (width == height or source.align == "bottom_left")
            if data is base and (transposes or not cell.alternative & TRANSPOSE):
                return int(with_gid_flags(np.array(gid), np.array(bits, np.uint64)))
        self._baked.append(_bake(tiles, bits, color))
        return BAKED | len(self._baked) - 1

    def _tile_set(self, size: tuple[int, ...], count: int, offset: complex, **more: Any) -> tuple[Element, int]:
        first = self._next_gid
        self._next_gid = self._next_gid + count
        sizes = {"tilewidth": size[0], "tileheight": size[1], "tilecount": count}
        name = f"Tiles {len(self.root) + 1}"
        element = add(self.root, "tileset", firstgid=first, name=name, **sizes, objectalignment="bottomleft", **more)
        if offset:
            add(element, "tileoffset", x=offset.real, y=offset.imag)
        return element, first

    def _add_source(self, tiles: TileSet, source: TileSource) -> dict[tuple[int, int], int]:
        """Write a source as a tile set. Return its tiles' numbers, or none if Tiled cannot cut or place them so."""
        spans = {tile.span for tile in tiles_of(source).by_coords.values()}
        cutouts = {
            at: tiles_of(source).cutout(at, (1, 1))
            for key, tile in tiles_of(source).by_coords.items()
            for at in (key, *tile.frames(key))
        }
        sizes = {complex(*each.region[2:]) for each in cutouts.values()}
        cell = catalog_of(tiles).grid.size
        if source.display_size or spans != {(1, 1)} or (len(sizes) > 1 and source.align == "center"):
            return {}
        size = complex(max(each.real for each in sizes), max(each.imag for each in sizes))
        offset = _on_a_pixel(complex(*source.offset) + (cell - size).conjugate() / 2 * (source.align == "center"))
        if isinstance(source, AtlasSource):
            margin, other_margin = source.grid.margins
            spacing, other_spacing = source.grid.separation
            if (margin, spacing) != (other_margin, other_spacing):
                return {}
            columns, rows = source.grid.grid_size(source.texture.size)
            cut = {"margin": margin or None, "spacing": spacing or None, "columns": columns}
            element, first = self._tile_set(source.grid.cell_size, columns * rows, offset, **cut)
            self.add_image(element, source.texture)
        else:
            columns = max(cutouts)[0] + 1
            element, first = self._tile_set((int(size.real), int(size.imag)), columns, offset, columns=0)
        numbers = {(x, y): y * columns + x for x, y in sorted(cutouts, key=lambda at: at[::-1])}
        for at, number in numbers.items():
            tile = tiles_of(source).by_coords.get(at)
            texture, (x, y, width, height) = cutouts[at]
            frames = [numbers[each] for each in tile.frames(at)] if tile else []
            middle = complex(cell.real / 2, height - cell.imag / 2)
            own = self._describe(
                element, tiles, number, tile.alternatives[0] if tile else None, frames, middle - offset
            )
            if not isinstance(source, AtlasSource):
                whole = (width, height) == texture.size
                self.add_image(
                    own,
                    texture if whole else Texture(texture.pixels[int(y) : int(y + height), int(x) : int(x + width)]),
                )
            elif len(own) == 0 and len(own.attrib) == 1:
                element.remove(own)
        _add_wang_sets(
            element, tiles, {numbers[at]: tile.alternatives[0] for at, tile in tiles_of(source).by_coords.items()}
        )
        return {at: first + number for at, number in numbers.items()}

    def _describe(
        self,
        parent: Element,
        tiles: TileSet,
        number: int,
        data: TileData | None,
        frames: Any,
        middle: complex,
        orientation: int = 0,
    ) -> Element:
        """Write a tile's data. `middle` is the cell's middle, from the image's top-left corner."""
        if data is None:
            return add(parent, "tile", id=number)
        unset = {layer.name: layer.default for layer in tiles.custom_data_layers if not layer.default}
        custom = {name: value for name, value in data.custom.items() if name not in unset or value}
        probability = None if data.probability == 1 else data.probability
        tile = add(parent, "tile", id=number, type=custom.pop(CLASS, None), probability=probability)
        for name in (layer.name for layer in tiles.custom_data_layers if layer.type is Vec2 and layer.name in custom):
            custom[name] = str(custom[name])
            self._omissions.add("the type of custom data that is a Vec2, which is written as text")
        self._properties.write(tile, custom)
        shapes = add(tile, "objectgroup", draworder="index") if data.collision else tile
        for id, polygon in enumerate(data.collision, 1):
            points = (
                np.array(catalog_of(tiles).grid.outline)
                if polygon.points == "full"
                else as_complex(np.array(polygon.points))
            )
            shape = add(shapes, "object", id=id, x=0, y=0)
            self._properties.write(shape, {"one_way": True} if polygon.one_way else {})
            if polygon.physics_layer:
                self._omissions.add("which physics layer a tile's polygon is on")
            add(shape, "polygon", points=points_text(oriented(points, orientation) + middle))
        if animation := tiles.get_source(data.cell.source).get_animation(data.atlas_coords):
            if animation.random_start:
                self._omissions.add("the random start of a tile's animation")
            listed = add(tile, "animation")
            for frame, length in zip(frames, animation.durations, strict=True):
                add(listed, "frame", tileid=frame, duration=max(round(length / animation.speed * 1000), 1))
        return tile


def _orientation(gid_flags: int, hexagonal: bool) -> int:
    return (gid_flags >> 31 & 1) | (gid_flags >> 30 & 1) << 1 | (gid_flags >> 29 & (not hexagonal)) << 2


def _on_a_pixel(point: complex) -> complex:
    """Return where an image that starts between pixels is drawn."""
    return complex(math.ceil(round(point.real, 6) - 0.5), math.ceil(round(point.imag, 6) - 0.5))


def _bake(tiles: TileSet, bits: int, color: int) -> _Baked:
    table = catalog_of(tiles).table
    tile = int(table.codes(np.array([bits], np.uint64))[0] & ORIENTED_TILE)
    art = table.tiles[tile // 8 - 1]
    placed = Affine(table.across[tile], table.down[tile], table.centre[tile] + catalog_of(tiles).grid.size / 2)
    reach = placed.reach(0.5 + 0.5j)
    low, high = _on_a_pixel(placed.origin - reach), _on_a_pixel(placed.origin + reach)
    y, x = np.ogrid[low.imag : max(high.imag, low.imag + 1), low.real : max(high.real, low.real + 1)]
    inside = placed.inverse()(x + 1j * y + (0.5 + 1 / 128) * (1 + 1j)) + (0.5 + 0.5j)
    covered = (np.minimum(inside.real, inside.imag) >= 0) & (np.maximum(inside.real, inside.imag) < 1)
    tint = np.array([color], np.uint32).view(np.uint8) / 255 * art.data.modulate
    frames = []
    for texture, (left, top, width, height) in art.frames:
        rows, columns = (
            np.clip(inside.imag * height, 0, height - 1) + top,
            np.clip(inside.real * width, 0, width - 1) + left,
        )
        seen = texture.pixels[rows.astype(int), columns.astype(int)] * covered[..., None] * tint
        frames.append(np.clip(seen.round(), 0, 255).astype(np.uint8))
    return _Baked(tiles, art.data, bits >> ORIENTATION_SHIFT, frames, low)


def _add_wang_sets(element: Element, tiles: TileSet, by_number: dict[int, TileData]) -> None:
    group = Element("wangsets")
    for terrains in tiles.terrain_sets if len(catalog_of(tiles).grid.sides) == 4 else ():
        members = {
            n: data.terrain for n, data in by_number.items() if data.terrain and data.terrain[0] == terrains.index
        }
        if members:
            kind = next(name for name, mode in MODES.items() if mode is terrains.mode)
            wang = add(group, "wangset", name=f"Terrain set {terrains.index}", type=kind, tile=-1)
            for at, name in enumerate(terrains.terrains):
                add(
                    wang, "wangcolor", name=name, color=f"#{(at + 1) * 0x9E3779 & 0xFFFFFF:06x}", tile=-1, probability=1
                )
            for number, terrain in members.items():
                colors = [terrain.peering_bits.get(bit, -1) + 1 for bit in wang_bits(catalog_of(tiles).grid)]
                add(wang, "wangtile", tileid=number, wangid=",".join(map(str, colors)))
    element.extend([group] * bool(len(group)))
