"""What drawings and text are made of: patches, each a parallelogram or a triangle with a texture and a colour."""

from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.font import Font, typeface_of
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.textures.texture import Region, Texture

if TYPE_CHECKING:
    from mainframe_ecs.components.text.layout import Layout

Rgba = tuple[float, float, float, float]

OPAQUE_WHITE = (1.0, 1.0, 1.0, 1.0)
ALL_CHARACTERS = -1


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
    """Text stays text until it is drawn, because its glyphs depend on the zoom. The settings are those of `Text`."""

    text: str
    at: complex = 0j
    font: Font | None = None
    size: float = 16
    color: Rgba = OPAQUE_WHITE
    width: float | None = None
    align: Align = Align.START
    vertical_align: Align = Align.START
    line_spacing: float = 1
    weight: float | None = None
    outline_size: float = 0
    outline_color: Rgba = (0.0, 0.0, 0.0, 1.0)
    shadow_offset: tuple[float, float] = (0.0, 0.0)
    shadow_color: Rgba = (0.0, 0.0, 0.0, 0.5)
    markup: bool = False
    right_to_left: bool | None = None
    visible_characters: int = ALL_CHARACTERS

    def layout(self) -> "Layout":
        ems = None if self.width is None else self.width / self.size
        return typeface_of(self.font).layout(self.text, ems, self.weight, self.markup, self.right_to_left)

    def extent(self) -> tuple[float, float]:
        return self.layout().extent(self.size, self.line_spacing)

    def minimum_width(self) -> float:
        """Return the least width that it wraps to with no word broken."""
        return typeface_of(self.font).widest_piece(self.text, self.weight, self.markup, self.right_to_left) * self.size

    def character_count(self) -> int:
        return len(self.layout().edges) - 1

    def bounds(self) -> Bounds:
        """Return the box of its lines."""
        return Bounds._make(self.layout().bounds(self))

    def placed_in(self, x: float, y: float, width: float, height: float) -> "Words":
        """Return it aligned in a box. Right-to-left text starts at the right of that."""
        layout = self.layout()
        across = x + width * self.align / 2
        if layout.lines[0].is_right_to_left:
            across += (width - layout.column(self)) * (1 - self.align)
        return Words(self.text, complex(across, y + height * self.vertical_align / 2), *self[2:])

    def line_span(self, layout: "Layout", number: int) -> tuple[float, float]:
        """Return the top and the bottom of a line."""
        _, height = layout.extent(self.size, self.line_spacing)
        line_height = layout.line_height * self.size
        top = self.at.imag - height * self.vertical_align / 2 + number * line_height * self.line_spacing
        return top, top + line_height


Part = Patch | Words


class Figure:
    """What one entity draws as patches and text. A canvas compares the two versions with those that it has seen."""

    version = 0
    shape_version = 0  # of all but the tint and the visible characters
    tint: Rgba = OPAQUE_WHITE  # what the parts' colours are multiplied by
    visible_characters = ALL_CHARACTERS  # how many of each text's show
    is_shared = False  # if so, it has no text and never changes, and its entities all use one set of quads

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
