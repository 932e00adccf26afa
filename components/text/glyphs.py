"""Pictures of glyphs: outlines through FreeType, coloured ones through HarfBuzz, icons, and a missing one's box."""

import ctypes
import io
import math
import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import freetype
import numpy as np
import uharfbuzz as hb

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.origins import ORIGINS
from mainframe_ecs.components.textures.texture import Cutout, Region, Texture

SLANT = 0.2  # how far italics lean, across for each unit up
BOX_ADVANCE = 0.625  # ems

_MIDDLE = 0.36  # ems above the baseline: half way up a capital
_LARGEST = 4096  # pixels a side: only a damaged font has a larger glyph
_FREETYPE = threading.Lock()  # it is called without the GIL, and its faces share one library


@dataclass(frozen=True, eq=False)
class Glyph:
    """`corner` is from the pen on the baseline. It and `size` are in pixels of the size that it was drawn for."""

    texture: Texture
    region: Region
    corner: complex
    size: complex
    is_colored: bool = False  # so it does not take the text's colour
    is_icon: bool = False  # so it is filtered as a sprite is


class Outlines:
    """Draws one face's glyphs. `axes` has a value for each axis of a variable font, or none. The rest are in ems."""

    def __init__(self, data: bytes, name: str, axes: list[float], slant: float, thickening: float) -> None:
        self._data = data
        self._name = name
        self._axes = axes
        self._slant = slant
        self._thickening = thickening
        self._face: Any = None

    def glyph(self, number: int, pixels: int, border: float, shift: float) -> Glyph | None:
        try:
            with _FREETYPE:
                layers = self._draw(number, pixels, border, shift)
        except (freetype.FT_Exception, OverflowError) as error:
            message = f"{self._name} is damaged ({error}), so a box stands for its glyph {number}; get a new copy"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
            return missing_box(pixels, border)
        return _white([layer for layer in layers if layer[0].size])

    def _draw(self, number: int, pixels: int, border: float, shift: float) -> list[tuple[Array, int, int]]:
        """Return the coverage of the glyph and of its border, each with its left and top. FreeType counts in 64ths."""
        if self._face is None:
            self._face = freetype.Face(io.BytesIO(self._data))
            if self._axes:
                self._face.set_var_design_coords(self._axes)
        face = self._face
        face.set_pixel_sizes(0, pixels)
        leaning = freetype.Matrix(1 << 16, round(self._slant * (1 << 16)), 0, 1 << 16)
        face.set_transform(leaning, freetype.Vector(round(shift * 64), 0))
        face.load_glyph(number, freetype.FT_LOAD_NO_BITMAP)
        outline = face.glyph.outline
        if not outline.n_points:
            return []
        box = outline.get_cbox()
        if max(box.xMax - box.xMin, box.yMax - box.yMin) > 64 * _LARGEST:
            raise OverflowError("a glyph is far larger than its size")
        if self._thickening:
            wider = freetype.FT_Pos(round(self._thickening * pixels * 64))
            freetype.FT_Outline_EmboldenXY(ctypes.byref(outline._FT_Outline), wider, freetype.FT_Pos(0))
        layers = []
        if border:
            stroker = freetype.Stroker()
            stroker.set(round(border * 64), freetype.FT_STROKER_LINECAP_ROUND, freetype.FT_STROKER_LINEJOIN_ROUND, 0)
            shape = face.glyph.get_glyph()
            shape.stroke(stroker, True)
            drawn = shape.to_bitmap(freetype.FT_RENDER_MODE_NORMAL, freetype.Vector(0, 0), True)
            layers.append((_coverage(drawn.bitmap), drawn.left, -drawn.top))
        face.glyph.render(freetype.FT_RENDER_MODE_NORMAL)
        layers.append((_coverage(face.glyph.bitmap), face.glyph.bitmap_left, -face.glyph.bitmap_top))
        return layers


def can_be_drawn(data: bytes) -> bool:
    """Return whether FreeType can open a font's file."""
    try:
        with _FREETYPE:
            freetype.Face(io.BytesIO(data))
    except freetype.FT_Exception:
        return False
    return True


def _coverage(bitmap: Any) -> Array:
    # The binding's own `buffer` makes a list, at about 60 ms for a large glyph.
    rows = ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)
    return np.frombuffer(rows, np.uint8).reshape(bitmap.rows, bitmap.pitch)[:, : bitmap.width]


def _white(layers: list[tuple[Array, int, int]]) -> Glyph | None:
    """Return a white glyph that covers what any of some layers does, with a clear pixel around it for filtering."""
    if not layers:
        return None
    left = min(x for _, x, _ in layers) - 1
    top = min(y for _, _, y in layers) - 1
    width = max(x + coverage.shape[1] for coverage, x, _ in layers) + 1 - left
    height = max(y + coverage.shape[0] for coverage, _, y in layers) + 1 - top
    pixels = np.full((height, width, 4), (255, 255, 255, 0), np.uint8)
    for coverage, x, y in layers:
        under = pixels[y - top : y - top + coverage.shape[0], x - left : x - left + coverage.shape[1], 3]
        np.maximum(under, coverage, out=under)
    return Glyph(Texture(pixels), (0, 0, width, height), complex(left, top), complex(width, height))


@lru_cache(64)
def missing_box(pixels: int, border: float) -> Glyph | None:
    """A font's own glyph for what it lacks may be blank, so every font gets this one."""
    grown = math.ceil(border)
    line = max(round(pixels / 16), 1) + 2 * grown
    height = max(round(2 * _MIDDLE * pixels), 3)
    width = max(round(pixels * BOX_ADVANCE * 0.75), 3)
    coverage = np.full((height + 2 * grown, width + 2 * grown), 255, np.uint8)
    coverage[line:-line, line:-line] = 0
    return _white([(coverage, round(pixels * BOX_ADVANCE / 8) - grown, -height - grown)])


def color_glyph(font: hb.Font, number: int, scale: float) -> Glyph | None:
    """Return a glyph such as an emoji, or None if it has no colours. `scale` is pixels for each of the font's units."""
    from PIL import Image

    png = font.get_glyph_color_png(number).data
    is_painted = font.face.glyph_has_color_paint(number) or font.face.get_glyph_color_layers(number)
    extents = font.get_glyph_extents(number)
    if extents is None or not (png or is_painted):
        return None
    # Outlines need every pixel that they touch. A picture is stretched to its box, so that takes the nearest.
    down, up = (math.floor, math.ceil) if is_painted else (round, round)
    left = down(extents.x_bearing * scale)
    top = up(extents.y_bearing * scale)
    width = up((extents.x_bearing + extents.width) * scale) - left
    height = top - down((extents.y_bearing + extents.height) * scale)
    if not (0 < width <= _LARGEST and 0 < height <= _LARGEST):
        return None
    if is_painted:
        painter = hb.RasterPaint()
        painter.scale_factor = 1 / scale, 1 / scale
        painter.extents = hb.RasterExtents(left, top - height, width, height, 0)
        painter.paint_glyph(font, number)
        painted = painter.render()
        image = Image.frombytes("RGBA", (width, height), painted.buffer, "raw", "BGRa", painted.extents.stride, -1)
    else:
        try:
            image = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA").resize((width, height))
        except (OSError, ValueError, SyntaxError):
            return None
    texture = Texture(np.pad(np.asarray(image), ((1, 1), (1, 1), (0, 0))), fix_alpha_border=True)
    return Glyph(texture, (0, 0, *texture.size), complex(left - 1, -top - 1), complex(*texture.size), is_colored=True)


class Icon:
    """A picture in a line of text, one em high. It gives out its one glyph as a face does. `width` is in ems."""

    def __init__(self, cutout: Cutout) -> None:
        self.cutout = cutout
        self.width = cutout.region[2] / cutout.region[3]
        self.glyph = lru_cache(128)(self._place)
        ORIGINS.image_users.add(self)

    def follow_resize(self, texture: Texture, whole: Region) -> None:
        """An icon that was all of an image stays so. It keeps its width, so that no line has to be laid out again."""
        if self.cutout == (texture, whole):
            self.cutout = Cutout(texture, (0, 0, *texture.size))
            self.glyph.cache_clear()

    def _place(self, number: int, pixels: int, border: float, shift: float) -> Glyph | None:
        corner = -1j * round((_MIDDLE + 0.5) * pixels)
        return None if border else Glyph(*self.cutout, corner, complex(self.width * pixels, pixels), True, True)
