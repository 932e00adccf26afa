"""Pictures of a world. wgpu is loaded when the first renderer is made."""

import math
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.settings import Setting
from mainframe_ecs.systems.canvas.canvas import Canvas, Shot
from mainframe_ecs.systems.canvas.frame import Frame, RenderStats
from mainframe_ecs.systems.physics.debug import collision_lines
from mainframe_ecs.systems.transforms import current_transforms
from mainframe_ecs.world import World

_TILE = 4096  # `render` draws a larger picture in parts of this size
_MAX_PIXELS = 1 << 29


class Renderer:
    """Draws a world offscreen, through its camera. It keeps what it has uploaded, so keep it between frames.

    Drawing never changes the world, and shows edits made since the last tick.
    """

    size = Setting(checks.size)
    background = Setting(checks.color)

    def __init__(self, size: tuple[int, int] = (1280, 720), *, background: Any = (0, 0, 0, 0)) -> None:
        from mainframe_ecs.systems.gpu.device import shared_device

        self.size, self.background = size, background
        self.stats = RenderStats()
        self._device = shared_device()
        self._canvas: Canvas | None = None
        self._target: Any = None

    @property
    def adapter(self) -> str:
        """What it draws with, such as "llvmpipe (CPU) via Vulkan"."""
        return str(self._device.adapter.summary)

    def prepare(self, world: World) -> None:
        """Cull, sort, batch and upload, without drawing."""
        self._prepare(world, self._shot(world))
        self._painter.flush()

    def draw(self, world: World) -> None:
        """Prepare and draw a frame and wait for it, without reading the pixels back."""
        self._draw_offscreen(world, self._shot(world)).wait()

    def render(self, world: World) -> Array:
        """The picture, as RGBA with straight alpha, indexed `[y, x]`."""
        return np.asarray(self._draw_offscreen(world, self._shot(world)).pixels())

    def _shot(self, world: World, to_screen: Affine | None = None) -> Shot:
        transforms = current_transforms(checks.instance(world, "world", World)._store)
        to_screen = to_screen or world.viewport._view(self.size, transforms.origins)
        return Shot(self.size, to_screen, transforms.origins, transforms.version)

    def _draw_offscreen(self, world: World, shot: Shot) -> Any:
        from mainframe_ecs.systems.gpu.offscreen import Offscreen

        if self._target is None or self._target.size != shot.size:
            self._target = Offscreen(self._device, shot.size)
        self._draw(world, shot, self._target.texture)
        return self._target

    def _draw(self, world: World, shot: Shot, texture: Any) -> None:
        frame = self._prepare(world, shot)
        self._painter.draw(frame, texture, self.background)

    def _prepare(self, world: World, shot: Shot) -> Frame:
        canvas, self._canvas = self._canvas, None  # after an error it starts afresh
        if canvas is None or canvas.store is not world._store:
            from mainframe_ecs.systems.gpu.painter import Painter

            canvas, self._painter = Canvas(world._store), Painter(self._device)
        frame = canvas.prepare(shot, collision_lines(world._store, shot.view))
        self._painter.upload(frame)
        self._canvas, self.stats = canvas, frame.stats
        return frame

    def _edited(self) -> None:
        pass


def render(world: World, *, rect: Any = None, zoom: float = 1, background: Any = (0, 0, 0, 0)) -> Array:
    """A picture of `rect`, `(x, y, width, height)` in the world, or else of what the viewport shows.

    It has `zoom` pixels for each of theirs, as RGBA with straight alpha, indexed `[y, x]`.
    """
    zoom, viewport = checks.positive(zoom, "zoom"), checks.instance(world, "world", World).viewport
    if rect is None:
        extent, view = viewport.size, viewport._view(viewport.size)
    else:
        box = checks.rect(rect, "rect")
        extent, view = box[2:], Affine(1 + 0j, 1j, -complex(*box[:2]))
    width, height = (math.ceil(min(side * zoom, 1e18) - 1e-6) for side in extent)
    if not 0 < width * height <= _MAX_PIXELS:
        raise ValueError(f"the picture would be {width} by {height} pixels; give another rect or zoom")
    renderer, picture = Renderer(background=background), np.empty((height, width, 4), np.uint8)
    for y in range(0, height, _TILE):
        for x in range(0, width, _TILE):
            part = picture[y : y + _TILE, x : x + _TILE]
            renderer.size = part.shape[1], part.shape[0]
            shot = renderer._shot(world, Affine(complex(zoom), 1j * zoom, -complex(x, y)) @ view)
            part[:] = renderer._draw_offscreen(world, shot).pixels()
    return picture
