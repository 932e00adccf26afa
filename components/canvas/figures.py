"""What drawings and text are made of: patches, each a parallelogram or a triangle with a texture and a colour."""

import math
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.affine import Bounds
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.texture import Region, Texture

Rgba = tuple[float, float, float, float]

_EXACT_GLYPHS, _LARGEST_GLYPH = 96, 1024  # pixels: above the first, a few sizes are scaled to serve for all


class Form(IntEnum):
    QUAD = 0
    TRIANGLE = 1  # the half that has `corner`
    DISC = 2
    GLYPH = 3
    OUTLINED = 4  # anti-aliased, and cut to the outline whose points follow it
    POINT = 5
    SMOOTH_DISC = 6  # anti-aliased


class Align(IntEnum):
    """Which part of a text lies at its position, along one axis."""

    START = 0
    CENTER = 1
    END = 2


class Patch(NamedTuple):
    corner: complex
    across: complex
    down: complex
    color: Rgba
    form: Form = Form.QUAD
    texture: Texture | None = None
    region: Region = (0, 0, 1, 1)
    hole: float = 0  # of a disc, as a share of its radius
    outline: tuple[complex, ...] = ()


class Words(NamedTuple):
    """Text stays text until it is drawn, because its patches depend on the zoom."""

    text: str
    at: complex
    font: Font
    size: float
    color: Rgba
    width: float | None
    align: Align
    vertical_align: Align
    line_spacing: float

    def bounds(self) -> Bounds:
        width, height = self.font.measure(self.text, self.size, width=self.width, line_spacing=self.line_spacing)
        left, top = self.at.real - width * self.align / 2, self.at.imag - height * self.vertical_align / 2
        return Bounds(left, top, left + width, top + height)

    def patches(self, zoom: float) -> list[Patch]:
        """Glyphs whose pixels are the screen's, where one unit is `zoom` of those."""
        font, size, patches = self.font, self.size, []
        pixels, unit = max(round(size * zoom), 1), 1 / zoom
        if pixels > _EXACT_GLYPHS:
            pixels = min(round(2 ** (math.ceil(4 * math.log2(size * zoom)) / 4)), _LARGEST_GLYPH)
            unit = size / pixels
        baseline = self.bounds().top + font._ascent * size
        for line in font._lines(self.text, self.width and self.width / size):
            left = self.at.real - line.width * size * self.align / 2
            for character, pen in zip(line.text, line.pens, strict=True):
                if glyph := font._glyph(character, pixels):
                    corner = (complex(round((left + pen * size) / unit), round(baseline / unit)) + glyph.corner) * unit
                    width, height = glyph.texture.size
                    look = self.color, Form.GLYPH, glyph.texture, (0, 0, width, height)
                    patches.append(Patch(corner, complex(width * unit), 1j * height * unit, *look))
            baseline += font._height * size * self.line_spacing
        return patches


Part = Patch | Words


class Figure:
    """The base of what draws patches. `_latest` lets a canvas see at once that no figure has changed."""

    _latest = 0
    _version = 0

    def _parts(self) -> list[Part]:
        raise NotImplementedError

    def _pick_bounds(self) -> Bounds | None:
        return bounds_of(self._parts())

    def _edited(self) -> None:
        Figure._latest = self._version = stamp()


def bounds_of(parts: list[Part]) -> Bounds | None:
    points = []
    for part in parts:
        if isinstance(part, Words):
            left, top, right, bottom = part.bounds()
            points += [complex(left, top), complex(right, bottom)]
        elif part.form is not Form.OUTLINED:
            points += [part.corner, part.corner + part.across, part.corner + part.down]
            points += [part.corner + part.across + part.down] * (part.form is not Form.TRIANGLE)
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return Bounds(min(xs), min(ys), max(xs), max(ys)) if points else None


@cache
def white() -> Texture:
    return Texture(np.full((1, 1), 255, np.uint8))
