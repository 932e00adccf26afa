"""The chunks of an .aseprite file, read into plain records. Pixels stay compressed until a frame is drawn."""

import struct
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.sprites.sprite_frames import Slice
from mainframe_ecs.formats.aseprite.animations import DIRECTIONS, SliceKeys, Tag
from mainframe_ecs.formats.files import read_bytes

_FILE_MAGIC = 0xA5E0
_FRAME_MAGIC = 0xF1FA
_HEADER_BYTES = 128
_LAYERS_HAVE_OPACITY = 1  # the header's flags
_GROUPS_HAVE_OPACITY = 2
_VISIBLE = 1  # a layer's flags
_BACKGROUND = 8
_REFERENCE = 64
_GROUP = 1  # a layer's types
_TILE_MAP = 2
_RAW = 0  # a cel's types
_LINKED = 1
_COMPRESSED = 2
_TILES = 3


class Layer(NamedTuple):
    parent: int  # the index of its group, or -1
    is_visible: bool
    is_background: bool
    is_group: bool
    blend_mode: int
    opacity: float
    tile_set: int | None


class TileBits(NamedTuple):
    """How a tile map's numbers are laid out: their size, and a mask for each part."""

    size: int
    id: int
    flip_x: int
    flip_y: int
    transpose: int


@dataclass(frozen=True)
class Cel:
    """What one layer holds in one frame. The size is in pixels or, with `tile_bits`, in tiles."""

    x: int
    y: int
    opacity: float
    z_index: int
    width: int
    height: int
    data: memoryview
    is_compressed: bool
    tile_bits: TileBits | None = None


class Tiles(NamedTuple):
    tile_count: int
    width: int
    height: int
    data: memoryview  # compressed, one tile under another


@dataclass
class Frame:
    milliseconds: int
    palette: Array  # (256, 4)
    cels: dict[int, Cel] = field(default_factory=dict)  # by layer


@dataclass
class Document:
    path: Path
    width: int
    height: int
    pixel_bytes: int  # 4 for RGBA, 2 for grey and alpha, 1 for an index into the palette
    transparent_index: int
    isolates_groups: bool  # whether a group is drawn alone first, and then blended as one layer
    layers: list[Layer] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    slices: list[SliceKeys] = field(default_factory=list)
    tile_sets: dict[int, Tiles] = field(default_factory=dict)
    has_user_data: bool = False
    skipped: list[str] = field(default_factory=list)  # what would change the picture


def damaged(path: Path, problem: str) -> FormatError:
    return FormatError(f"{path} cannot be read as an Aseprite file ({problem}); save it again from Aseprite")


def read_document(path: Path) -> Document:
    return _Parser(_Cursor(memoryview(read_bytes(path)), path)).document


class _Cursor:
    """Little-endian values, read in order from a stretch of the file."""

    def __init__(self, data: memoryview, path: Path) -> None:
        self.path = path
        self.rest = data

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.rest):
            raise damaged(self.path, "it is cut short")
        taken = self.rest[:count]
        self.rest = self.rest[count:]
        return taken

    def part(self, count: int) -> "_Cursor":
        return _Cursor(self.take(count), self.path)

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def string(self) -> str:
        return str(self.take(*self.read("H")), "utf-8", "replace")


class _Parser:
    def __init__(self, file: _Cursor) -> None:
        self._path = file.path
        header = file.part(_HEADER_BYTES)
        magic, frame_count, width, height, depth, self._flags, self._speed = header.read("4x5HIH8x")
        transparent, pixel_width, pixel_height = header.read("B5x2B")
        if magic != _FILE_MAGIC:
            raise damaged(self._path, "it does not start as one")
        if depth not in (8, 16, 32) or not (frame_count and width and height):
            raise damaged(self._path, f"it has {frame_count} frames of {width} by {height}, at {depth} bits")
        isolates_groups = bool(self._flags & _GROUPS_HAVE_OPACITY)
        self.document = Document(self._path, width, height, depth // 8, transparent, isolates_groups)
        if pixel_width and pixel_height and pixel_width != pixel_height:
            self.document.skipped.append(f"the pixel ratio {pixel_width}:{pixel_height}")
        self._open_groups: list[int] = []  # the latest layer at each level
        self._has_new_palette = False
        for _ in range(frame_count):
            self._frame(file.part(file.read("I")[0] - 4))

    def _frame(self, frame: _Cursor) -> None:
        magic, old_count, milliseconds, count = frame.read("3H2xI")
        frames = self.document.frames
        if magic != _FRAME_MAGIC:
            raise damaged(self._path, f"frame {len(frames)} does not start as one")
        palette = frames[-1].palette if frames else np.zeros((256, 4), np.uint8)
        frames.append(Frame(milliseconds or self._speed, palette))
        for _ in range(count or old_count):
            size, kind = frame.read("IH")
            chunk = frame.part(size - 6)
            match kind:
                case 0x0004 | 0x0011 if not self._has_new_palette:
                    self._old_palette(chunk, brightest=255 if kind == 0x0004 else 63)
                case 0x2004:
                    self._layer(chunk)
                case 0x2005:
                    self._cel(chunk)
                case 0x2018:
                    self._tags(chunk)
                case 0x2019:
                    self._palette(chunk)
                case 0x2020:
                    self.document.has_user_data |= bool(chunk.read("I")[0] & ~2)  # 2 is a colour for the editor
                case 0x2022:
                    self._slice(chunk)
                case 0x2023:
                    self._tile_set(chunk)

    def _editable_palette(self) -> Array:
        frame = self.document.frames[-1]
        frame.palette = frame.palette.copy()  # earlier frames share it
        return frame.palette

    def _old_palette(self, chunk: _Cursor, brightest: int) -> None:
        palette = self._editable_palette()
        at = 0
        for _ in range(*chunk.read("H")):
            skipped, count = chunk.read("2B")
            colors = np.frombuffer(chunk.take(3 * (count or 256)), np.uint8).reshape(-1, 3)
            at += skipped
            entries = palette[at : at + len(colors)]
            entries[:, :3] = (colors[: len(entries)] * (255 / brightest)).round().clip(0, 255)
            entries[:, 3] = 255
            at += len(colors)

    def _palette(self, chunk: _Cursor) -> None:
        self._has_new_palette = True
        palette = self._editable_palette()
        first, last = chunk.read("4x2I8x")
        for index in range(first, min(last + 1, len(palette))):
            flags, *color = chunk.read("H4B")
            palette[index] = color
            if flags & 1:
                chunk.string()

    def _layer(self, chunk: _Cursor) -> None:
        flags, kind, level, blend_mode, opacity = chunk.read("3H4xHB3x")
        chunk.string()
        layers = self.document.layers
        del self._open_groups[level:]
        parent = self._open_groups[-1] if self._open_groups else -1
        self._open_groups.append(len(layers))
        is_visible = flags & (_VISIBLE | _REFERENCE) == _VISIBLE and (parent < 0 or layers[parent].is_visible)
        layer = Layer(
            parent,
            is_visible,
            is_background=bool(flags & _BACKGROUND),
            is_group=kind == _GROUP,
            blend_mode=blend_mode,
            opacity=opacity / 255 if self._flags & _LAYERS_HAVE_OPACITY else 1,
            tile_set=chunk.read("I")[0] if kind == _TILE_MAP else None,
        )
        layers.append(layer)

    def _cel(self, chunk: _Cursor) -> None:
        layer, x, y, opacity, kind, z_index = chunk.read("HhhBHh5x")
        frames = self.document.frames
        if layer >= len(self.document.layers):
            raise damaged(self._path, f"a cel is on layer {layer}, which it lacks")
        if kind == _LINKED:
            (number,) = chunk.read("H")
            if number >= len(frames) or layer not in frames[number].cels:
                raise damaged(self._path, f"a cel is linked to frame {number}, which has none")
            linked = frames[number].cels[layer]
            frames[-1].cels[layer] = replace(linked, x=x, y=y, opacity=opacity / 255, z_index=z_index)
        elif kind in (_RAW, _COMPRESSED, _TILES):
            width, height = chunk.read("2H")
            bits = TileBits(*chunk.read("H4I10x")) if kind == _TILES else None
            frames[-1].cels[layer] = Cel(x, y, opacity / 255, z_index, width, height, chunk.rest, kind != _RAW, bits)
        else:
            self.document.skipped.append(f"a cel of the unknown type {kind}")

    def _tags(self, chunk: _Cursor) -> None:
        directions = list(DIRECTIONS.values())
        for _ in range(*chunk.read("H8x")):
            first, last, direction, repeat = chunk.read("2HBH10x")
            if direction >= len(directions) or last < first:
                raise damaged(self._path, f"a tag runs from {first} to {last} in direction {direction}")
            self.document.tags.append(Tag(chunk.string(), first, last, directions[direction], repeat))

    def _slice(self, chunk: _Cursor) -> None:
        count, flags = chunk.read("2I4x")
        name = chunk.string()
        keys: SliceKeys = {}
        for _ in range(count):
            frame, x, y, width, height = chunk.read("I2i2I")
            center = chunk.read("2i2I") if flags & 1 else None
            pivot = chunk.read("2i") if flags & 2 else None
            keys[frame] = Slice(name, (x, y, width, height), pivot=pivot, center=center)
        self.document.slices.append(keys)

    def _tile_set(self, chunk: _Cursor) -> None:
        id, flags, count, width, height = chunk.read("3I2H16x")
        name = chunk.string()
        if flags & 1:
            chunk.take(8)  # a link to another file
        if flags & 2:
            self.document.tile_sets[id] = Tiles(count, width, height, chunk.take(*chunk.read("I")))
        else:
            self.document.skipped.append(f"the tile set {name!r}, which is in another file")
