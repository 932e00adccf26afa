"""Which entities are at a point or in a rectangle of the viewport. It needs no GPU, and changes nothing."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array, dot
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.boxes import Boxes, Use
from mainframe_ecs.systems.canvas.clips import clip_box
from mainframe_ecs.systems.canvas.draw_list import DrawList
from mainframe_ecs.systems.canvas.drawables import Drawables
from mainframe_ecs.systems.canvas.frame import INSTANCE
from mainframe_ecs.systems.canvas.frame_view import FrameView, Positions
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.views import FrameViews
from mainframe_ecs.systems.transforms.propagation import Transforms

_EVERYWHERE = Bounds(-math.inf, -math.inf, math.inf, math.inf)


class Picker:
    """Finds entities on the screen. A draw list sorts them, so their order is the one that they are drawn in."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = store.service(Items)
        self._projection = projection_of(store.service(Viewport))
        self._frame_views = FrameViews(store)
        self._drawables = Drawables(store)
        self._draw_list = DrawList(store)
        self._boxes: dict[Use, tuple[object, Boxes]] = {}

    def boxes(self, use: Use) -> Boxes:
        self._drawables.refresh()
        key = self._store.ids.end, [each.shape_version() for each in self._drawables]
        if use not in self._boxes or self._boxes[use][0] != key:
            boxes = Boxes(self._store.ids.end, use)
            for drawable in self._drawables:
                drawable.measure(boxes)
            self._boxes[use] = key, boxes
        return self._boxes[use][1]

    def forget_boxes(self) -> None:
        """A reloaded texture may have another size, which no version shows."""
        self._boxes = {}

    def at_point(self, point: complex, grab_distance: float) -> Array:
        boxes = self.boxes(Use.POINT)
        frame_view, to_target = self._window_view()
        point = to_target(point)
        grab = grab_distance * abs(to_target.determinant) ** 0.5
        found: dict[int, tuple[int, float]] = {}
        for canvas, to_screen in _canvases(frame_view):
            hits = [
                (index, 0, 0.0) for index in boxes.at_point(self._draw_list, canvas & INDEX, to_screen, point, grab)
            ]
            point_in: Callable[[int], complex | None] = partial(self._point_in, frame_view, canvas, to_screen, point)
            for drawable in self._drawables:
                hits += drawable.hits(point_in)
            for index, z, height in hits:
                left, top, right, bottom = clip_box(self._store, index, to_screen, frame_view.origins, _EVERYWHERE)
                if left <= point.real < right and top <= point.imag < bottom:
                    found[index] = z, height
        return self._topmost_first(found)

    def in_rect(self, rect: Bounds, origins_too: bool) -> Array:
        boxes = self.boxes(Use.RECT)
        frame_view, to_target = self._window_view()
        rect = to_target.bounds(rect)
        found: list[int] = []
        for canvas, to_screen in _canvases(frame_view):
            inside, clipped = boxes.in_rect(self._draw_list, canvas & INDEX, to_screen, rect, origins_too)
            found += inside
            for index, corners in clipped:
                shown = _part_inside(corners, clip_box(self._store, index, to_screen, frame_view.origins, _EVERYWHERE))
                if shown and rect.contains(shown):
                    found.append(index)
        return self._topmost_first(dict.fromkeys(found, (0, 0.0)))

    def _window_view(self) -> tuple[FrameView, Affine]:
        """Return what the window would show, and the way there from the viewport."""
        content, screen, _, _ = self._projection.layout()
        frame_view = self._frame_views.at(Layout(content, screen, (0, 0), screen), Positions.now(self._store))
        self._draw_list.begin_frame(frame_view, {})
        return frame_view, self._projection.stretch(content, screen)

    def _point_in(
        self, frame_view: FrameView, canvas: int, to_screen: Affine, point: complex, index: int
    ) -> complex | None:
        """Return a point of the screen in an entity's own space, or None if the entity is not on this canvas."""
        if self._items.canvas_of(index) != canvas:
            return None
        placed = to_screen @ self._store.service(Transforms).placed_at(index, frame_view.origins)
        return complex(placed.inverse()(point)) if placed.determinant else None

    def _topmost_first(self, found: dict[int, tuple[int, float]]) -> Array:
        self._draw_list.clear()
        for index, (z, height) in found.items():
            self._draw_list.add_marker(index, z, height)
        indices = self._draw_list.finish().instances.view(INSTANCE)["quad"]
        return np.asarray(self._store.ids.live.take(indices[::-1]))


def _canvases(frame_view: FrameView) -> Iterator[tuple[int, Affine]]:
    """Yield each canvas that shows with its way to the screen, once for each copy of it."""
    for canvas, (to_screen, _, shifts) in frame_view.views.items():
        for shift in shifts:
            yield canvas, Affine(to_screen.x, to_screen.y, to_screen(shift))


def _part_inside(corners: list[complex], clip: Bounds) -> Bounds | None:
    """Return the box around the part of a convex polygon that is inside a clip, or None if none is."""
    for inward, limit in ((1, clip.left), (1j, clip.top), (-1, -clip.right), (-1j, -clip.bottom)):
        depths = [dot(corner, inward) - limit for corner in corners]
        if not max(depths) > 0:
            return None
        kept = []
        for at, (corner, depth) in enumerate(zip(corners, depths, strict=True)):
            if depth * depths[at - 1] < 0:
                kept.append(corner + (corners[at - 1] - corner) * depth / (depth - depths[at - 1]))
            if depth >= 0:
                kept.append(corner)
        corners = kept
    xs = [corner.real for corner in corners]
    ys = [corner.imag for corner in corners]
    return Bounds(min(xs), min(ys), max(xs), max(ys))
