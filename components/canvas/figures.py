"""What drawings and text are made of: patches, each a parallelogram or a triangle with a texture and a colour."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.font import Font, Line, typeface_of
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.textures.texture import Region, Texture

Rgba = tuple[float, float, float, float]

OPAQUE_WHITE = (1.0, 1.0, 1.0, 1.0)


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
    font: Font | None
    size: float
    color: Rgba
    width: float | None
    align: Align
    vertical_align: Align
    line_spacing: float

    def lines(self) -> list[Line]:
        return typeface_of(self.font).lines(self.text, self.width and self.width / self.size)

    def bounds(self, lines: list[Line] | None = None) -> Bounds:
        """Return the box of its lines, which a caller that has them may give."""
        width, height = typeface_of(self.font).extent(lines or self.lines(), self.size, self.line_spacing)
        left = self.at.real - width * self.align / 2
        top = self.at.imag - height * self.vertical_align / 2
        return Bounds(left, top, left + width, top + height)


Part = Patch | Words


class Figure:
    """What one entity draws as patches and text. A canvas compares the two versions with those that it has seen."""

    version = 0
    shape_version = 0  # of all but the tint
    tint: Rgba = OPAQUE_WHITE  # what the parts' colours are multiplied by

    def parts(self) -> list[Part]:
        raise NotImplementedError

    def pick_bounds(self) -> Bounds | None:
        return bounds_of(self.parts())

    def mark_reshaped(self) -> None:
        self.version = self.shape_version = stamp()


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
