"""A frame of an .aseprite file as one image: its visible layers, blended as Aseprite shows them."""

import zlib
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.formats.aseprite.binary import Cel, Document, Frame, Layer, TileBits, damaged
from mainframe_ecs.formats.aseprite.blending import MODES, NORMAL, blend_onto
from mainframe_ecs.formats.document import MAX_NESTING

_ROOT = -1


class Flattener:
    """`spend` is told the number of pixels in each image before it is made, and may refuse."""

    def __init__(self, document: Document, spend: Callable[[int], None]) -> None:
        self._document = document
        self._spend = spend
        self._tile_images: dict[int, Array] = {}

    def flatten(self, frame: Frame) -> Array:
        """Return uint8 RGBA pixels of the sprite's size."""
        return self._group(frame, self._members(frame), _ROOT, 0)

    def _members(self, frame: Frame) -> dict[int, list[int]]:
        """Return the layers to draw in each group, from back to front."""
        layers = self._document.layers
        members = defaultdict[int, set[int]](set)
        for index in frame.cels:
            while index != _ROOT and layers[index].is_visible:
                parent = layers[index].parent if self._document.isolates_groups else _ROOT
                if index in members[parent]:
                    break
                members[parent].add(index)
                index = parent

        def order(index: int) -> tuple[int, int]:
            z_index = frame.cels[index].z_index if index in frame.cels else 0
            return index + z_index, z_index

        return {group: sorted(indices, key=order) for group, indices in members.items()}

    def _group(self, frame: Frame, members: dict[int, list[int]], group: int, depth: int) -> Array:
        document = self._document
        if depth > MAX_NESTING:
            raise damaged(document.path, f"its groups are nested over {MAX_NESTING} deep")
        self._spend(document.width * document.height)
        canvas = np.zeros((document.height, document.width, 4), np.uint8)
        for index in members.get(group, ()):
            layer = document.layers[index]
            mode = layer.blend_mode
            if mode not in MODES:
                document.skipped.append(f"the unknown blend mode {mode}")
                mode = NORMAL
            if layer.is_group:
                blend_onto(canvas, self._group(frame, members, index, depth + 1), layer.opacity, mode)
            elif cel := frame.cels.get(index):
                self._draw_cel(canvas, cel, layer, frame.palette, mode)
        return canvas

    def _draw_cel(self, canvas: Array, cel: Cel, layer: Layer, palette: Array, mode: int) -> None:
        if cel.tile_bits is None:
            image = self._image(cel.data, cel.width, cel.height, self._document.pixel_bytes, cel.is_compressed)
        elif layer.tile_set in self._document.tile_sets:
            image = self._tile_map(cel, cel.tile_bits, layer.tile_set)
        else:
            return
        target = canvas[max(cel.y, 0) :, max(cel.x, 0) :]
        source = image[max(-cel.y, 0) :, max(-cel.x, 0) :][: target.shape[0], : target.shape[1]]
        target = target[: source.shape[0], : source.shape[1]]
        blend_onto(target, self._as_rgba(source, layer, palette), cel.opacity * layer.opacity, mode)

    def _as_rgba(self, image: Array, layer: Layer, palette: Array) -> Array:
        if image.shape[2] == 4:
            return image
        if image.shape[2] == 2:
            return image[..., [0, 0, 0, 1]]
        if not layer.is_background:
            palette = palette.copy()
            palette[self._document.transparent_index] = 0
        return np.asarray(palette[image[..., 0]])

    def _image(self, data: memoryview, width: int, height: int, pixel_bytes: int, is_compressed: bool = True) -> Array:
        self._spend(width * height)
        size = width * height * pixel_bytes
        try:
            pixels = zlib.decompressobj().decompress(data, size) if is_compressed and size else data[:size]
        except zlib.error as error:
            raise damaged(self._document.path, f"its pixels are damaged: {error}") from None
        if len(pixels) < size:
            raise damaged(self._document.path, f"an image of {width} by {height} is cut short")
        return np.frombuffer(pixels, np.uint8).reshape(height, width, pixel_bytes)

    def _tile_map(self, cel: Cel, bits: TileBits, tile_set: int) -> Array:
        document = self._document
        count, width, height, data = document.tile_sets[tile_set]
        if bits.size not in (8, 16, 32) or not (count and width and height):
            raise damaged(document.path, f"a tile map of {bits.size} bits has {count} tiles of {width} by {height}")
        if tile_set not in self._tile_images:
            column = self._image(data, width, height * count, document.pixel_bytes)
            self._tile_images[tile_set] = column.reshape(count, height, width, -1)
        numbers = self._image(cel.data, cel.width, cel.height, bits.size // 8).view(f"<u{bits.size // 8}")[..., 0]
        numbers = numbers.astype(np.uint32)
        self._spend(numbers.size * width * height)
        ids = numbers & bits.id
        tiles: Array = self._tile_images[tile_set][np.where(ids < count, ids, 0)]  # tile 0 is the empty one
        if width == height:
            turned = numbers & bits.transpose > 0
            tiles[turned] = tiles[turned].swapaxes(1, 2)
        for mask, axis in ((bits.flip_y, 1), (bits.flip_x, 2)):
            flipped = numbers & mask > 0
            tiles[flipped] = np.flip(tiles[flipped], axis)
        return tiles.swapaxes(1, 2).reshape(cel.height * height, cel.width * width, document.pixel_bytes)
