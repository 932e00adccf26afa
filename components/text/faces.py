"""A font's file, and its faces: one for each weight and slant in use. HarfBuzz reads them."""

import unicodedata
from functools import cached_property, lru_cache

import uharfbuzz as hb

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.git_lfs import refuse_lfs_pointer
from mainframe_ecs.components.text.glyphs import SLANT, Glyph, Outlines, can_be_drawn, color_glyph, missing_box

EM = 1 << 16  # text is shaped at this size with no hinting, so that nothing moves as the zoom changes
HEAVY = 600  # the least weight that counts as bold
MISSING = 0  # the number of the glyph that stands for all that a font lacks
BLANK = 1 << 30  # which no font has: it stands for white space that a font lacks

_CACHED_GLYPHS = 4096
_THICKENING = 1 / 24  # ems that a made-up bold adds to each stem


class FontFile:
    """`ascent` and `height` are in ems, and `weight` is the one that it has unless another is asked for."""

    def __init__(self, data: bytes, name: str) -> None:
        refuse_lfs_pointer(data, name)
        self.data = data
        self.name = name
        self.tables = hb.Face(data)
        if not (self.tables.glyph_count and can_be_drawn(data)):
            raise FormatError(f"{name} cannot be read as a font; give a .ttf or .otf file")
        self._font = hb.Font(self.tables)
        extents = self._font.get_font_extents("ltr")
        self.ascent: float = extents.ascender / self.tables.upem
        self.height: float = (extents.ascender - extents.descender) / self.tables.upem
        self.weight = round(self._font.get_style_value(hb.StyleTag.WEIGHT))
        self.weight_axis = next((axis for axis in self.tables.axis_infos if axis.tag == "wght"), None)
        self.has_color: bool = self.tables.has_color_layers or self.tables.has_color_paint or self.tables.has_color_png
        self.face = lru_cache(32)(self._make_face)

    @cached_property
    def has_ascii(self) -> bool:
        return self._has_all("".join(map(chr, range(32, 127))))

    def has(self, character: str) -> bool:
        """Return whether it can show a character, whole or from parts. Joiners and selectors need no glyph."""
        shown = "".join(each for each in character if not _is_invisible(each))
        return any(map(self._has_all, (shown, *(unicodedata.normalize(form, shown) for form in ("NFC", "NFD")))))

    def _has_all(self, text: str) -> bool:
        return all(self._font.get_nominal_glyph(ord(each)) for each in text)

    def _make_face(self, weight: int, is_slanted: bool) -> "Face":
        return Face(self, weight, is_slanted)


class Face:
    """A variable font takes any weight in its range. Any other is thickened if it is asked to be bold."""

    def __init__(self, file: FontFile, weight: int, is_slanted: bool) -> None:
        self.file = file
        self.font = hb.Font(file.tables)
        self.font.scale = EM, EM
        self.glyph = lru_cache(_CACHED_GLYPHS)(self._rasterize)
        self._slant = SLANT * is_slanted
        self._thickening = _THICKENING * (file.weight_axis is None and weight >= HEAVY > file.weight)
        self._axes: list[float] = []
        if self._thickening:
            self.font.synthetic_bold = self._thickening, 0, False
        if (axis := file.weight_axis) is not None and weight != file.weight:
            held = min(max(weight, axis.min_value), axis.max_value)
            self._axes = [held if each.tag == "wght" else each.default_value for each in file.tables.axis_infos]
            self.font.set_var_coords_design(self._axes)

    @cached_property
    def _outlines(self) -> Outlines:
        return Outlines(self.file.data, self.file.name, self._axes, self._slant, self._thickening)

    def _rasterize(self, number: int, pixels: int, border: float, shift: float) -> Glyph | None:
        """Draw a glyph with `pixels` to the em, grown by `border` pixels and moved right by `shift` of one."""
        if number == BLANK:
            return None
        if number == MISSING:
            return missing_box(pixels, border)
        if self.file.has_color and (picture := color_glyph(self.font, number, pixels / EM)) is not None:
            return None if border else picture
        return self._outlines.glyph(number, pixels, border, shift)


def _is_invisible(code_point: str) -> bool:
    is_selector = "\ufe00" <= code_point <= "\ufe0f" or "\U000e0100" <= code_point <= "\U000e01ef"
    return is_selector or (unicodedata.category(code_point) == "Cf" and unicodedata.bidirectional(code_point) != "AN")
