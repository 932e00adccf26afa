"""Pictures of a world. wgpu is loaded when the first renderer is made."""

import math
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.content_scale import Layout, layout_of
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting
from mainframe_ecs.display.overlay import Overlay, debug_lines
from mainframe_ecs.systems.canvas.canvas import Canvas
from mainframe_ecs.systems.canvas.frame import Frame, RenderStats
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView, FrameViewCache, Positions, View, frame_view_of
from mainframe_ecs.world import World

_TILE = 4096  # `render` draws a larger rectangle in parts of this size
_MAX_PIXELS = 1 << 29


class Easel:
    """A canvas and its memory on the GPU, for whichever world it was last given."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self._canvas: Canvas | None = None

    def prepare(self, world: World, frame_view: FrameView, lines: tuple[Array, Array] | None = None) -> Frame:
        """`lines` are drawn over it, in place of any that the world asks for."""
        canvas, self._canvas = self._canvas, None  # after an error it starts afresh
        if canvas is None or canvas.store is not world._store:
            from mainframe_ecs.systems.gpu.painter import Painter

            canvas = Canvas(world._store)
            self.painter = Painter(self._device)
        frame = canvas.prepare(frame_view, lines or debug_lines(world, frame_view.views[WORLD].bounds))
        self.painter.upload(frame)
        self._canvas = canvas
        return frame

    def draw(
        self,
        world: World,
        frame_view: FrameView,
        texture: Any,
        background: tuple[float, ...] | None,
        lines: tuple[Array, Array] | None = None,
    ) -> RenderStats:
        frame = self.prepare(world, frame_view, lines)
        self.painter.draw(frame, texture, background)
        return frame.stats


class Renderer:
    """Draws a world offscreen, as a window of `size` would show it. It keeps its uploads between frames.

    Drawing never changes the world, and shows edits made since the last tick.
    """

    size = Setting(checks.size)
    background = Setting(checks.color)

    def __init__(self, size: tuple[int, int] = (1280, 720), *, background: Any = (0, 0, 0, 0)) -> None:
        from mainframe_ecs.systems.gpu.device import shared_device

        self.size = size
        self.background = background
        self.stats = RenderStats()
        self._device = shared_device()
        self._pixel_ratio = 1.0
        self._easel = Easel(self._device)
        self._shot = FrameViewCache()
        self._overlay: tuple[Overlay, Easel] | None = None
        self._target: Any = None
        self._stretcher: Any = None

    @property
    def adapter(self) -> str:
        """What it draws with, such as "llvmpipe (CPU) via Vulkan"."""
        return str(self._device.adapter.summary)

    def prepare(self, world: World) -> None:
        """Cull, sort, batch and upload, without drawing."""
        layout = self._layout(world)
        self.stats = self._easel.prepare(world, self._shot.of(world._store, layout, Positions.now(world._store))).stats
        self._easel.painter.flush()

    def draw(self, world: World) -> None:
        """Prepare and draw a frame and wait for it, without reading the pixels back."""
        self._draw(world, self._offscreen().texture)
        self._target.wait()

    def render(self, world: World) -> Array:
        """The picture, as RGBA with straight alpha, indexed `[y, x]`."""
        self._draw(world, self._offscreen().texture)
        return np.asarray(self._target.pixels())

    def _layout(self, world: World) -> Layout:
        return layout_of(checks.instance(world, "world", World).viewport.content_scale, self.size, self._pixel_ratio)

    def _offscreen(self) -> Any:
        from mainframe_ecs.systems.gpu.offscreen import Offscreen

        if self._target is None or self._target.size != self.size:
            self._target = Offscreen(self._device, self.size)
        return self._target

    def _draw(self, world: World, texture: Any, moment: Positions | None = None) -> None:
        from mainframe_ecs.systems.gpu.stretcher import Stretcher

        layout = self._layout(world)
        frame_view = self._shot.of(world._store, layout, moment or Positions.now(world._store))
        if layout.render == layout.screen == self.size:
            self.stats = self._easel.draw(world, frame_view, texture, self.background)
        else:
            if self._stretcher is None or self._stretcher.key != (layout, texture.format):
                self._stretcher = Stretcher(self._device, layout, texture.format)
            self.stats = self._easel.draw(world, frame_view, self._stretcher.texture, self.background)
            self._stretcher.show(texture)
        if world.viewport.show_debug:
            overlay, easel = self._overlay = self._overlay or (Overlay(), Easel(self._device))
            overlay.update(world, self.stats, self.size, self._pixel_ratio)
            store = overlay.world._store
            whole = Layout(self.size, self.size, (0, 0), self.size)
            easel.draw(overlay.world, frame_view_of(store, whole, Positions.now(store)), texture, None)
        else:
            self._overlay = None

    def _edited(self) -> None:
        pass


def render(world: World, *, rect: Any = None, zoom: float = 1, background: Any = (0, 0, 0, 0)) -> Array:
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
        renderer._pixel_ratio = viewport.pixel_ratio * zoom
        return renderer.render(world)
    picture = np.empty((height, width, 4), np.uint8)
    origins, version, _ = Positions.now(world._store)
    for y in range(0, height, _TILE):
        for x in range(0, width, _TILE):
            part = picture[y : y + _TILE, x : x + _TILE]
            size = renderer.size = part.shape[1], part.shape[0]
            view = View.through(Affine(complex(zoom), 1j * zoom, -complex(left, top) * zoom - complex(x, y)), size)
            renderer._easel.draw(
                world,
                FrameView(size, {WORLD: view}, origins, version),
                renderer._offscreen().texture,
                renderer.background,
            )
            part[:] = renderer._target.pixels()
    return picture
