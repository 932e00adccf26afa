"""Retained drawing: shapes that stay until they are redrawn, and that move with their entity for free."""

import copy
import itertools
import traceback
import warnings
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

import numpy as np

from mainframe_ecs.components.canvas import outlines
from mainframe_ecs.components.canvas.figures import Figure, Form, Part, Patch, Rgba, bounds_of
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.text import Text, words_of
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.math.arrays import as_complex, cross
from mainframe_ecs.components.math.polygons import simple_polygon, triangles
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import ColorLike, Point, Points, RectLike
from mainframe_ecs.components.schema.origins import ORIGINS
from mainframe_ecs.components.schema.settings import Strict
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.textures.texture import Region, Texture, checked_region, require_drawable

Rect = tuple[float, float, float, float]

WHITE = (1, 1, 1)


class DrawingFigure(Figure):
    """A drawing's shapes and its options. `is_stale` is set while its callback has yet to make the shapes."""

    def __init__(self, draw: Callable[["Drawing"], object] | None, pick_rect: Rect | None, antialiased: bool) -> None:
        self.draw = draw
        self.pick_rect = pick_rect
        self.antialiased = antialiased
        self.is_stale = draw is not None
        self.shapes = list[Part]()
        self.margins: dict[int, Sequence[float]] = {}  # by their places in `shapes`, of the slices of whole images
        self.error: Exception | None = None
        self.owner: weakref.ref[Drawing] | None = None  # weak, so that a drawing's textures go when it does
        self._warned_of: frozenset[object] = frozenset()

    def add(self, parts: Iterable[Part]) -> None:
        self.shapes += parts
        self.mark_reshaped()

    def follow_resize(self, texture: Texture, whole: Region) -> None:
        """Go on showing all of an image that has been reloaded at another size. A callback runs again."""
        places = [at for at, part in enumerate(self.shapes) if isinstance(part, Patch) and part.texture is texture]
        for at in places:
            part = cast(Patch, self.shapes[at])
            if at in self.margins or part.region == whole:
                left, top, _, _ = self.margins.get(at, (0, 0, 0, 0))
                x, width = _stretched(*part.region[0::2], left, texture.size[0] - whole[2])
                y, height = _stretched(*part.region[1::2], top, texture.size[1] - whole[3])
                self.shapes[at] = part._replace(region=(x, y, width, height))
        if places:
            self.is_stale = self.draw is not None
            self.mark_reshaped()

    def parts(self) -> list[Part]:
        if self.is_stale and self.draw is not None and self.owner is not None and (drawing := self.owner()) is not None:
            before = self.shapes, self.margins
            self.shapes = []
            self.margins = {}
            self.is_stale = False
            self.error = None
            try:
                self.draw(drawing)
            except Exception as error:
                self.shapes, self.margins = before
                self.error = error
            self.mark_reshaped()
            if self.error is not None:
                self._warn_once(self.error)
        return self.shapes

    def pick_bounds(self) -> Bounds | None:
        if self.pick_rect is None:
            return super().pick_bounds()
        x, y, width, height = self.pick_rect
        return Bounds(x, y, x + width, y + height)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"owner": None, "shapes": list(self.shapes), "margins": dict(self.margins)}

    def _warn_once(self, error: Exception) -> None:
        """Warn only of a new kind of error, or one from a new line, since a callback may fail in every frame."""
        lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        failure = type(error), *lines
        if failure not in self._warned_of:
            self._warned_of |= {failure}
            report = "".join(traceback.format_exception(error)).rstrip()
            message = f"a Drawing's callback failed, so its last picture stays:\n{report}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)


class Drawing(Strict, ObjectComponent):
    """Each call adds a shape on top, in the entity's own space. Without a `width`, shapes are filled.

    A `draw(drawing)` callback makes the shapes instead: it runs on an empty drawing when the picture is first
    needed, and again after `queue_redraw`. If it raises, it warns once, the last picture stays and `error` says why.
    `pick_rect` is what picking takes it for, in place of the box around its shapes.
    With `antialiased`, a pixel on a shape's edge shows as much of the shape as covers it.
    """

    requires = (CanvasItem,)

    def __init__(
        self,
        draw: Callable[["Drawing"], object] | None = None,
        *,
        pick_rect: RectLike = None,
        antialiased: bool = False,
    ) -> None:
        if draw is not None and not callable(draw):
            raise TypeError(f"draw is {checks.show(draw)}; give a function that takes the drawing")
        if draw is not None:
            checks.function(draw)
        pick_rect = None if pick_rect is None else checks.rect(pick_rect, "pick_rect")
        self._adopt(DrawingFigure(draw, pick_rect, checks.flag(antialiased, "antialiased")))

    @property
    def error(self) -> Exception | None:
        """What the callback last raised, or None if it succeeded."""
        self._figure.parts()
        return self._figure.error

    def queue_redraw(self) -> None:
        self._figure.is_stale = self._figure.draw is not None
        self._figure.mark_reshaped()

    def clear(self) -> None:
        self._figure.shapes = []
        self._figure.margins = {}
        self._figure.mark_reshaped()

    def get_rect(self) -> tuple[float, float, float, float]:
        """The box around its shapes, as `(x, y, width, height)`."""
        left, top, right, bottom = bounds_of(self._figure.parts()) or (0, 0, 0, 0)
        return left, top, right - left, bottom - top

    def line(self, start: Point, end: Point, color: ColorLike = WHITE, *, width: float = 1) -> None:
        self.polyline([checks.pair(start, "start"), checks.pair(end, "end")], color, width=width)

    def polyline(self, points: Points, color: ColorLike = WHITE, *, width: float = 1, closed: bool = False) -> None:
        path = as_complex(checks.points(points, "points").reshape(-1, 2)).tolist()
        path = [point for at, point in enumerate(path) if point != path[at - 1] or not (at or closed)]
        half_width = checks.positive(width, "width") / 2
        rgba = checks.color(color, "color")
        if self._figure.antialiased:
            self._figure.add(outlines.filled(outlines.of_line(path, half_width, closed), rgba))
        else:
            self._figure.add(_stroke(path, half_width, rgba, closed))

    def rect(self, rect: RectLike, color: ColorLike = WHITE, *, width: float | None = None) -> None:
        """An outline lies inside the rectangle."""
        x, y, across, down = checks.rect(rect, "rect")
        rgba = checks.color(color, "color")
        boxes = [(x, y, across, down)]
        outline = outlines.of_rect(x, y, across, down)
        if width is not None and 2 * (border := checks.positive(width, "width")) < min(across, down):
            boxes = [(x, top, across, border) for top in (y, y + down - border)]
            boxes += [(left, y + border, border, down - 2 * border) for left in (x, x + across - border)]
            outline = outlines.ring(
                outline, outlines.of_rect(x + border, y + border, across - 2 * border, down - 2 * border)
            )
        if self._figure.antialiased:
            self._figure.add(outlines.filled(outline, rgba))
        else:
            self._figure.add([Patch(complex(left, top), complex(w), 1j * h, rgba) for left, top, w, h in boxes])

    def circle(self, center: Point, radius: float, color: ColorLike = WHITE, *, width: float | None = None) -> None:
        """An outline lies inside the radius."""
        radius = checks.positive(radius, "radius")
        hole = 0 if width is None else max(1 - checks.positive(width, "width") / radius, 0)
        corner = checks.point(center, "center") - radius * (1 + 1j)
        form = Form.SMOOTH_DISC if self._figure.antialiased else Form.DISC
        rgba = checks.color(color, "color")
        self._figure.add([Patch(corner, complex(2 * radius), 2j * radius, rgba, form, hole=hole)])

    def polygon(self, points: Points, color: ColorLike = WHITE, *, width: float | None = None) -> None:
        """A filled one may be concave, but must not cross itself."""
        if width is not None:
            return self.polyline(points, color, width=width, closed=True)
        outline = simple_polygon(points, "points")
        rgba = checks.color(color, "color")
        if self._figure.antialiased:
            self._figure.add(outlines.filled(outline, rgba))
        else:
            self._figure.add(
                [_triangle(*(outline[corner] for corner in each), color=rgba) for each in triangles(outline)]
            )

    def texture(self, texture: Texture, rect: RectLike, color: ColorLike = WHITE, *, region: RectLike = None) -> None:
        """Stretch a texture, or a region of it, over a rectangle."""
        x, y, across, down = checks.rect(rect, "rect")
        require_drawable(checks.instance(texture, "texture", Texture))
        source = checked_region(texture, region, "region", may_wrap=True)
        rgba = checks.color(color, "color")
        patch = Patch(complex(x, y), complex(across), 1j * down, rgba, Form.QUAD, texture, source)
        self._add_slices([patch], (x, y, across, down))

    def nine_slice(
        self, texture: Texture, rect: RectLike, margins: Any, color: ColorLike = WHITE, *, region: RectLike = None
    ) -> None:
        """Stretch the middle and the edges, and keep the corners. `margins` is one, or (left, top, right, bottom)."""
        box = checks.rect(rect, "rect")
        rgba = checks.color(color, "color")
        require_drawable(checks.instance(texture, "texture", Texture))
        source = checked_region(texture, region, "region")
        borders = checks.numbers(margins, "margins")
        if (
            borders.shape not in ((), (4,))
            or borders.min() < 0
            or ((borders * np.ones(4)).reshape(2, 2).sum(axis=0) > source[2:]).any()
        ):
            raise ValueError(f"margins is {checks.show(margins)}; give one number or four, that fit in {source[2:]}")
        sides = (borders * np.ones(4)).tolist()
        first = len(self._figure.shapes)
        self._add_slices(nine_slices(texture, box, source, sides, rgba), box)
        if source == (0, 0, *texture.size):
            self._figure.margins |= dict.fromkeys(range(first, len(self._figure.shapes)), sides)

    def text(self, text: str, position: Point, color: ColorLike = WHITE, **settings: Any) -> None:
        """`settings` are those of `Text`."""
        label = Text(text, color=color, **settings)
        self._figure.add([words_of(label, checks.point(position, "position"))])

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy gets a figure of its own."""
        self.__dict__.update(state)
        self._adopt(copy.copy(self._figure))

    def _adopt(self, figure: DrawingFigure) -> None:
        figure.owner = weakref.ref(self)
        self._figure = figure
        ORIGINS.image_users.add(figure)

    def _add_slices(self, slices: list[Patch], rect: Rect) -> None:
        if self._figure.antialiased:
            slices = [patch for each in slices for patch in outlines.cut_to(outlines.of_rect(*rect), each)]
        self._figure.add(slices)


def figure_of_drawing(drawing: Drawing) -> DrawingFigure:
    return drawing._figure


def _stretched(start: float, length: float, margin: float, growth: float) -> tuple[float, float]:
    """Return a span of texels once those after a margin have grown in number."""
    first, last = (edge if edge <= margin else max(edge + growth, margin) for edge in (start, start + length))
    return first, last - first


def _triangle(*corners: complex, color: Rgba) -> Patch:
    return Patch(corners[0], corners[1] - corners[0], corners[2] - corners[0], color, Form.TRIANGLE)


def _stroke(path: list[complex], half: float, color: Rgba, closed: bool) -> list[Patch]:
    """Return two triangles for each segment. They meet in mitres, so a see-through line has no darker joints."""
    segments = list(itertools.pairwise(path + path[:1] * closed))
    sides = [1j * (end - start) / abs(end - start) for start, end in segments]

    def corner(side: complex, other: complex) -> complex:
        mitre = (side + other) / max(abs(side + other) ** 2 / 2, 1e-12)
        return half * (mitre if 0 < abs(mitre) <= outlines.MITRE_LIMIT else side)

    patches = []
    for at, ((start, end), side) in enumerate(zip(segments, sides, strict=True)):
        first = corner(side, sides[at - 1] if at or closed else side)
        last = corner(side, sides[(at + 1) % len(sides)] if at + 1 < len(sides) or closed else side)
        patches.append(_triangle(start + first, end + last, start - first, color=color))
        patches.append(_triangle(end - last, start - first, end + last, color=color))
    return [patch for patch in patches if cross(patch.across, patch.down)]


def nine_slices(texture: Texture, box: Rect, region: Rect, margins: Sequence[float], color: Rgba) -> list[Patch]:
    """Return the patches that stretch a region over a box, and keep its corners."""
    columns, rows = (_thirds(box[axis::2], region[axis::2], list(margins[axis::2])) for axis in (0, 1))
    return [
        Patch(complex(x, y), complex(w), 1j * h, color, Form.QUAD, texture, (u, v, cut_w, cut_h))
        for (y, h, v, cut_h), (x, w, u, cut_w) in itertools.product(rows, columns)
    ]


def _thirds(shown: tuple[float, ...], cut: tuple[float, ...], borders: list[float]) -> list[tuple[float, ...]]:
    """Return the start and length of each slice along one axis, as drawn and in the texture. Margins may shrink."""
    scale = min(1, shown[1] / sum(borders)) if sum(borders) else 1
    edges = [shown[0], shown[0] + borders[0] * scale, sum(shown) - borders[1] * scale, sum(shown)]
    cuts = [cut[0], cut[0] + borders[0], sum(cut) - borders[1], sum(cut)]
    slices = [(edges[at], edges[at + 1] - edges[at], cuts[at], cuts[at + 1] - cuts[at]) for at in range(3)]
    return [each for each in slices if each[1] > 0 and each[3] > 0]
