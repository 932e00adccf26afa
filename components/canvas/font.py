"""TrueType and OpenType fonts, through Pillow's FreeType."""

import io
import itertools
import os
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.git_lfs import refuse_lfs_pointer
from mainframe_ecs.components.schema.resource import Resource, note_file
from mainframe_ecs.components.textures.texture import Texture

_EM = 2048  # text is laid out at this size, so that hinting cannot move it as the zoom changes
_CACHED_GLYPHS = 4096


class Glyph(NamedTuple):
    texture: Texture
    corner: complex  # from the pen on the baseline
    size: tuple[int, int]


class Line(NamedTuple):
    """One line of text. `pens` has where each character starts; they and `width` are in ems."""

    text: str
    pens: list[float]
    width: float


class _Advances(dict[tuple[str, str], float]):
    """Maps a character and the next one (or "") to how many ems the pen moves for the first, with kerning."""

    def __init__(self, length_of: Callable[[str], float]) -> None:
        self._length_of = length_of

    def __missing__(self, pair: tuple[str, str]) -> float:
        if len(self) > 4 * _CACHED_GLYPHS:
            self.clear()
        first, second = pair
        advance = self[pair] = self._length_of(first + second) - self._length_of(second)
        return advance


class Typeface:
    """A font's metrics, in ems, and its glyphs. `data` is its file."""

    def __init__(self, data: bytes, name: str, *, is_default: bool = False) -> None:
        refuse_lfs_pointer(data, name)
        self.data = data
        self.is_default = is_default
        self.glyph = lru_cache(_CACHED_GLYPHS)(self._rasterize)
        self._face = lru_cache(16)(self._load_face)
        self._advances = _Advances(lambda text: self._face(_EM).getlength(text) / _EM)
        try:
            ascent, descent = self._face(_EM).getmetrics()
        except (OSError, ValueError) as error:
            raise FormatError(f"{name} cannot be read as a font ({error}); give a .ttf or .otf file") from None
        self.ascent: float = ascent / _EM
        self.height: float = (ascent + descent) / _EM

    def extent(self, lines: list[Line], size: float, line_spacing: float) -> tuple[float, float]:
        width = lines[0].width if len(lines) == 1 else max(line.width for line in lines)
        return width * size, self.height * (1 + (len(lines) - 1) * line_spacing) * size

    def lines(self, text: str, width: float | None) -> list[Line]:
        """Break text at newlines, then between words, and within a word only if it is too long alone."""
        if width is None and text.isascii() and text.isprintable():  # as most labels are
            pens = self._pens(text)
            return [Line(text, pens, pens.pop())]
        lines = []
        for paragraph in re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", text).expandtabs(4)):
            while True:
                pens = self._pens(paragraph)
                end = len(paragraph)
                if width is not None and pens[len(paragraph.rstrip(" "))] > width + 1e-9:
                    end = max(sum(pen <= width + 1e-9 for pen in pens[1:]), 1)
                    space = paragraph.rfind(" ", 0, end + 1)
                    end = space if space > 0 and paragraph[:space].strip() else end
                shown = paragraph[:end].rstrip(" ") if end < len(paragraph) else paragraph
                paragraph = paragraph[end:].lstrip(" ")
                lines.append(Line(shown, pens[: len(shown)], self._pens(shown)[-1]))
                if not paragraph:
                    break
        return lines

    def _pens(self, text: str) -> list[float]:
        """Return where each character starts, with kerning, and then where the text ends."""
        pairs = itertools.zip_longest(text, text[1:], fillvalue="")
        return list(itertools.accumulate(map(self._advances.__getitem__, pairs), initial=0.0))

    def _load_face(self, pixels: int) -> Any:
        from PIL import ImageFont

        return ImageFont.truetype(io.BytesIO(self.data), pixels, layout_engine=ImageFont.Layout.BASIC)

    def _rasterize(self, character: str, pixels: int) -> Glyph | None:
        from PIL import Image, ImageDraw

        left, top, right, bottom = self._face(pixels).getbbox(character, anchor="ls")
        if right <= left or bottom <= top:
            return None
        image = Image.new("L", (right - left + 2, bottom - top + 2))
        ImageDraw.Draw(image).text((1 - left, 1 - top), character, fill=255, font=self._face(pixels), anchor="ls")
        coverage = np.asarray(image)
        return Glyph(
            Texture(np.dstack([np.full_like(coverage, 255), coverage])), complex(left - 1, top - 1), image.size
        )


def default_font_file() -> Path:
    """Return Roboto's file. It is a variable font, whose default instance is the regular weight."""
    return Path(str(resources.files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf"))


class Font(Resource):
    """`Font()` is the default, Roboto, which has the Latin, Greek and Cyrillic alphabets."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        if path is not None and not Path(path).is_file():
            raise FileNotFoundError(f"there is no font at {path}; check the path, which starts from {Path.cwd()}")
        file = default_font_file() if path is None else Path(path)
        self._typeface = Typeface(file.read_bytes(), str(path), is_default=path is None)
        if path is not None:
            note_file(self, Path(path))

    def measure(
        self, text: str, size: float, *, width: float | None = None, line_spacing: float = 1
    ) -> tuple[float, float]:
        """The width and height of some text, wrapped at `width`."""
        size = checks.positive(size, "size")
        ems = None if width is None else checks.positive(width, "width") / size
        lines = self._typeface.lines(checks.instance(text, "text", str), ems)
        return self._typeface.extent(lines, size, checks.positive(line_spacing, "line_spacing"))

    def __deepcopy__(self, memo: Any) -> "Font":
        return self

    def __repr__(self) -> str:
        return f"<Font {self.path.name if self.path else 'Roboto' if self._typeface.is_default else 'from a scene'}>"


def typeface_of(font: Font | None) -> Typeface:
    """None stands for the default font."""
    return (font or default_font())._typeface


def font_from_bytes(data: bytes) -> Font:
    font = object.__new__(Font)
    font._typeface = Typeface(data, "the data")
    return font


@cache
def default_font() -> Font:
    return Font()
