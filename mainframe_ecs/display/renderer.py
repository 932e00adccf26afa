"""Pictures of a world. wgpu is loaded when the first renderer is made."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.content_scale import Layout, layout_of, unscaled
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import ColorLike, RectLike
from mainframe_ecs.components.schema.settings import Setting
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.display.canvas_renderer import CanvasRenderer
from mainframe_ecs.display.overlay import Overlay
from mainframe_ecs.systems.canvas.frame import RenderStats
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView, Positions, View
from mainframe_ecs.systems.canvas.views import FrameViews, frame_view_of
from mainframe_ecs.world import World, store_of

_TILE = 4096  # `render` draws a larger rectangle in parts of this size
_MAX_PIXELS = 1 << 29


class ViewportRenderer:
    """Draws what a world's viewport shows onto a texture: stretched as its content scale says, under the overlay."""

    def __init__(self) -> None:
        from mainframe_ecs.systems.gpu.device import shared_device

        self.device = shared_device()
        self.pixel_ratio = 1.0
        self._content = CanvasRenderer(self.device)
        self._frame_views: FrameViews | None = None
        self._overlay: tuple[Overlay, CanvasRenderer] | None = None
        self._stretcher: Any = None

    def prepare(self, world: World, size: tuple[int, int]) -> RenderStats:
        layout = layout_of(world.viewport.content_scale, size, self.pixel_ratio)
        frame = self._content.prepare(world, self._frame_view(world, layout, None))
        self._content.limit_staging()
        return frame.stats

    def draw(
        self, world: World, texture: Any, background: tuple[float, ...], positions: Positions | None = None
    ) -> RenderStats:
        """Without `positions`, entities are drawn where they are now."""
        size = texture.width, texture.height
        layout = layout_of(world.viewport.content_scale, size, self.pixel_ratio)
        frame = self._content.prepare(world, self._frame_view(world, layout, positions), positions=positions)
        # Not every window's texture can be read, as a screen effect must.
        is_direct = self.device.can_read(texture) or all(draw.kind != "effect" for draw in frame.draws)
        if is_direct and layout.render == layout.screen == size:
            self._content.paint(frame, texture, background)
        else:
            from mainframe_ecs.systems.gpu.stretcher import Stretcher

            if self._stretcher is None or self._stretcher.key != (layout, texture.format):
                self._stretcher = Stretcher(self.device, layout, texture.format)
            self._content.paint(frame, self._stretcher.texture, background)
            self._stretcher.show(texture)
        if world.viewport.show_debug:
            self._draw_overlay(world, frame.stats, texture)
        else:
            self._overlay = None
        return frame.stats

    def _frame_view(self, world: World, layout: Layout, positions: Positions | None) -> FrameView:
        store = store_of(world)
        if self._frame_views is None or self._frame_views.store is not store:
            self._frame_views = FrameViews(store, shakes=True)
        return self._frame_views.at(layout, positions or Positions.now(store))

    def _draw_overlay(self, world: World, stats: RenderStats, texture: Any) -> None:
        self._overlay = self._overlay or (Overlay(), CanvasRenderer(self.device))
        overlay, renderer = self._overlay
        size = texture.width, texture.height
        overlay.update(world, stats, size, self.pixel_ratio)
        store = store_of(overlay.world)
        renderer.draw(overlay.world, frame_view_of(store, unscaled(size), Positions.now(store)), texture, None)


class Renderer:
    """Draws a world offscreen, as a window of `size` would show it. It keeps its uploads between frames.

    Drawing never changes the world, and shows edits made since the last tick.
    """

    size = Setting(checks.size)
    background = Setting(checks.color)

    def __init__(self, size: tuple[int, int] = (1280, 720), *, background: ColorLike = (0, 0, 0, 0)) -> None:
        self.size = size
        self.background = background
        self.stats = RenderStats()
        self._viewport = ViewportRenderer()
        self._target: Any = None

    @property
    def adapter(self) -> str:
        """What it draws with, such as "llvmpipe (CPU) via Vulkan"."""
        return str(self._viewport.device.adapter.summary)

    def prepare(self, world: World) -> None:
        """Cull, sort, batch and upload, without drawing."""
        self.stats = self._for_world(world, lambda: self._viewport.prepare(world, self.size))

    def draw(self, world: World) -> None:
        """Prepare and draw a frame and wait for it, without reading the pixels back."""
        self._for_world(world, lambda: self._draw_offscreen(world).wait())

    def render(self, world: World) -> Array:
        """The picture, as RGBA with straight alpha, indexed `[y, x]`."""
        return np.asarray(self._for_world(world, lambda: self._draw_offscreen(world).pixels()))

    def _draw_offscreen(self, world: World) -> Any:
        self.stats = self._viewport.draw(world, self._offscreen().texture, self.background)
        return self._target

    def _for_world(self, world: World, work: Callable[[], Any]) -> Any:
        """Do some work with the world's controls, if it has any, laid out for this renderer's size."""
        if "ui" not in store_of(checks.instance(world, "world", World)).service(Features).started:
            return self._on_a_live_device(work)
        from mainframe_ecs.world.ui import laid_out_for

        size = layout_of(world.viewport.content_scale, self.size, self._viewport.pixel_ratio).content
        with laid_out_for(store_of(world), size):
            return self._on_a_live_device(work)

    def _on_a_live_device(self, work: Callable[[], Any]) -> Any:
        """If the device has been lost, do the work again on a new one."""
        try:
            return work()
        except Exception:
            if not self._viewport.device.is_lost():
                raise
        self._viewport = ViewportRenderer()
        self._target = None
        return work()

    def _offscreen(self) -> Any:
        if self._target is None or self._target.size != self.size:
            from mainframe_ecs.systems.gpu.offscreen import Offscreen

            self._target = Offscreen(self._viewport.device, self.size)
        return self._target

    def _edited(self) -> None:
        pass


def render(world: World, *, rect: RectLike = None, zoom: float = 1, background: ColorLike = (0, 0, 0, 0)) -> Array:
    """A picture of what the window would show or, with `rect`, of that part of the world's own canvas.

    It has `zoom` pixels for each of theirs, as RGBA with straight alpha, indexed `[y, x]`.
    """
    zoom = checks.positive(zoom, "zoom")
    viewport = checks.instance(world, "world", World).viewport
    left, top, *extent = (0, 0, *viewport.target_size) if rect is None else checks.rect(rect, "rect")
    width, height = (math.ceil(min(side * zoom, 1e18) - 1e-6) for side in extent)
    if not 0 < width * height <= _MAX_PIXELS:
        raise ValueError(f"the picture would be {width} by {height} pixels; give another rect or zoom")
    renderer = Renderer((width, height), background=background)
    if rect is None:
        renderer._viewport.pixel_ratio = viewport.pixel_ratio * zoom
        return renderer.render(world)
    if "ui" in store_of(world).service(Features).started:
        world.ui.lay_out()
    picture = np.empty((height, width, 4), np.uint8)
    canvas = CanvasRenderer(renderer._viewport.device)
    origins, version, _ = Positions.now(store_of(world))
    for y in range(0, height, _TILE):
        for x in range(0, width, _TILE):
            part = picture[y : y + _TILE, x : x + _TILE]
            size = renderer.size = part.shape[1], part.shape[0]
            view = View.through(Affine(complex(zoom), 1j * zoom, -complex(left, top) * zoom - complex(x, y)), size)
            target = renderer._offscreen()
            canvas.draw(world, FrameView(size, {WORLD: view}, origins, version), target.texture, renderer.background)
            part[:] = target.pixels()
    return picture
