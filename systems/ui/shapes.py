"""The patches that styles and small signs are drawn with. They are sharp at any zoom."""

from typing import Any

from mainframe_ecs.components.canvas import outlines
from mainframe_ecs.components.canvas.drawing import nine_slices
from mainframe_ecs.components.canvas.figures import Figure, Form, Part, Patch, Rgba
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.textures.texture import region_inside
from mainframe_ecs.systems.ui.node import Box

_QUARTER = (0, 0, 0.5, 0.5)  # a disc fills the unit square of its region, so this is its top left


class ControlFigure(Figure):
    """A control is picked by its rectangle, even where it draws nothing."""

    def __init__(self, parts: list[Part], width: float, height: float) -> None:
        self._parts = parts
        self._bounds = Bounds(0, 0, width, height)

    def parts(self) -> list[Part]:
        return self._parts

    def pick_bounds(self) -> Bounds:
        return self._bounds


def styled_box(box: Box, style: Any) -> list[Patch]:
    x, y, width, height = box
    if width <= 0 or height <= 0:
        return []
    if style.texture is not None:
        region = region_inside(style.texture, style.region or (0, 0, 0, 0))
        return nine_slices(style.texture, box, region, style.margins, style.tint)
    half = min(width, height) / 2
    radius = min(style.radius, half)
    border = min(style.border_width, half) if style.border[3] else 0
    patches = []
    if style.fill[3]:
        # The fill reaches halfway under an opaque border, so that neither a seam nor a fringe shows at the corners.
        inset = border / 2 if style.border[3] >= 1 else border
        inner = x + inset, y + inset, width - 2 * inset, height - 2 * inset
        patches += rounded(inner, max(radius - inset, 0), style.fill)
    if border:
        patches += _frame(box, radius and max(radius, border), border, style.border)
    return [patch for patch in patches if patch.across and patch.down]


def plain(box: Box, color: Rgba) -> Patch:
    x, y, width, height = box
    return Patch(complex(x, y), complex(width), 1j * height, color)


def rounded(box: Box, radius: float, color: Rgba) -> list[Patch]:
    x, y, width, height = box
    if not radius:
        return [plain(box, color)]
    return [
        plain((x + radius, y, width - 2 * radius, radius), color),
        plain((x, y + radius, width, height - 2 * radius), color),
        plain((x + radius, y + height - radius, width - 2 * radius, radius), color),
        *_corners(box, radius, 0, color),
    ]


def stroke(box: Box, points: list[complex], width: float, color: Rgba) -> list[Patch]:
    """Return a smooth line through points that are given as shares of a box."""
    x, y, across, down = box
    path = [complex(x + point.real * across, y + point.imag * down) for point in points]
    return outlines.filled(outlines.of_line(path, width / 2, False), color)


def _frame(box: Box, radius: float, border: float, color: Rgba) -> list[Patch]:
    x, y, width, height = box
    side = radius or border
    return [
        *(plain((x + radius, top, width - 2 * radius, border), color) for top in (y, y + height - border)),
        *(plain((left, y + side, border, height - 2 * side), color) for left in (x, x + width - border)),
        *(_corners(box, radius, 1 - border / radius, color) if radius else ()),
    ]


def _corners(box: Box, radius: float, hole: float, color: Rgba) -> list[Patch]:
    x, y, width, height = box
    return [
        Patch(complex(left, top), complex(across), 1j * down, color, Form.DISC, None, _QUARTER, hole)
        for left, across in ((x, radius), (x + width, -radius))
        for top, down in ((y, radius), (y + height, -radius))
    ]
