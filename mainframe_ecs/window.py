"""The window loop: fixed ticks, with positions interpolated between the last two."""

import os
import sys
from time import perf_counter
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.errors import DisplayError
from mainframe_ecs.components.input import KEYS, key_name
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.renderer import Renderer
from mainframe_ecs.systems.canvas.canvas import Shot
from mainframe_ecs.systems.transforms import current_transforms
from mainframe_ecs.world import World

MAX_CATCH_UP = 0.25  # seconds of game time in one frame; beyond this the game slows down
_BUTTONS = {1: "MouseLeft", 2: "MouseRight", 3: "MouseMiddle"}


def run(
    world: World,
    *,
    title: str = "mainframe_ecs",
    size: tuple[int, int] | None = None,
    background: Any = (0, 0, 0),
    ticks: int | None = None,
) -> None:
    """Play a world in a window, until it is closed or `ticks` have run. `size` defaults to the viewport's."""
    checks.instance(world, "world", World)
    last_tick = None if ticks is None else world.tick + checks.integer(ticks, "ticks", 0)
    size = world.viewport.size if size is None else checks.size(size, "size")
    Window(world, title, size, background, last_tick).run()


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


class Pacer:
    """Turns the time between frames into whole ticks, and says where things are between two of them."""

    def __init__(self, world: World, last_tick: int | None = None) -> None:
        self._world, self._last_tick = world, last_tick
        self._owed = 0.0  # in ticks
        self._before: tuple[Array, Array, int] | None = None

    @property
    def finished(self) -> bool:
        return self._last_tick is not None and self._world.tick >= self._last_tick

    def advance(self, seconds: float) -> None:
        world, store = self._world, self._world._store
        self._owed += min(seconds, MAX_CATCH_UP) * world.tick_rate
        while self._owed >= 1 and not self.finished:
            if self._owed < 2:
                transforms = current_transforms(store)
                self._before = (store.ids.live[: store.ids.end].copy(), transforms.origins.copy(), transforms.version)
            world.step()
            self._owed -= 1

    def origins(self) -> tuple[Array, int]:
        """Each entity's place, by index, and a version of them."""
        store, transforms = self._world._store, current_transforms(self._world._store)
        if self._before is None or self._before[2] == transforms.version:
            return transforms.origins, transforms.version
        (ids, before, _), origins = self._before, transforms.origins.copy()
        known = origins[: len(ids)]
        known -= (known - before) * np.where(store.ids.live[: len(ids)] == ids, 1 - min(self._owed, 1), 0)
        return origins, stamp()


class Window:
    def __init__(self, world: World, title: str, size: tuple[int, int], background: Any, last_tick: int | None) -> None:
        self._world, self._pacer = world, Pacer(world, last_tick)
        self._error: BaseException | None = None
        self._canvas, self._loop = _open_canvas(title, size)
        try:
            self._renderer = Renderer(size, background=(*checks.color(background, "background")[:3], 1))
            if "OpenGL" in self._renderer.adapter:  # wgpu would abort the process
                raise DisplayError(
                    f"the adapter is {self._renderer.adapter}, which draws only offscreen; for a window, install "
                    "a Vulkan driver (Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers)"
                )
            self._context, device = self._canvas.get_wgpu_context(), self._renderer._device
            # Colours blend as they are stored, here as offscreen, so the surface must not convert them.
            surface_format = self._context.get_preferred_format(device.adapter).removesuffix("-srgb")
            self._context.configure(device=device.gpu, format=surface_format)
        except BaseException:
            self._canvas.close()
            raise
        self._canvas.add_event_handler(self._on_key, "key_down", "key_up")
        self._canvas.add_event_handler(self._on_pointer, "pointer_move", "pointer_down", "pointer_up", "wheel")

    def run(self) -> None:
        self._drawn_at = perf_counter()
        self._canvas.request_draw(self._frame)
        self._loop.run()
        if self._error is not None:
            raise self._error

    def _frame(self) -> None:
        try:
            if self._error is None:
                self._tick_and_draw()
        except BaseException as error:
            if type(error).__name__ == "DrawCancelled":  # wgpu's way to skip a frame
                raise
            self._error = error  # rendercanvas would log it and carry on
        if self._error is not None or self._pacer.finished:
            self._loop.call_soon(self._canvas.close)

    def _tick_and_draw(self) -> None:
        world, now = self._world, perf_counter()
        width, height = world.viewport.size = tuple(max(round(side), 1) for side in self._canvas.get_logical_size())
        self._pacer.advance(now - self._drawn_at)
        self._drawn_at = now
        texture, (origins, version) = self._context.get_current_texture(), self._pacer.origins()
        density = Affine(complex(texture.width / width), 1j * texture.height / height, 0j)
        to_screen = density @ world.viewport._view((width, height), origins)
        self._renderer._draw(world, Shot((texture.width, texture.height), to_screen, origins, version), texture)

    def _on_key(self, event: dict[str, Any]) -> None:
        if (key := key_name(event["key"])) in KEYS:
            (self._world.input.press_key if event["event_type"] == "key_down" else self._world.input.release_key)(key)

    def _on_pointer(self, event: dict[str, Any]) -> None:
        inputs, kind = self._world.input, event["event_type"]
        inputs.move_pointer((event["x"], event["y"]))
        key = _BUTTONS.get(event.get("button", 0))
        if kind == "wheel" and event["dy"]:
            key = "WheelUp" if event["dy"] < 0 else "WheelDown"
        if key and kind != "pointer_up":
            inputs.press_key(key)
        if key and kind != "pointer_down":
            inputs.release_key(key)


def _open_canvas(title: str, size: tuple[int, int]) -> tuple[Any, Any]:
    cure = "set DISPLAY, or run without a window by world.step and mf.render"
    if not has_display():
        raise DisplayError(f"there is no display to open a window on; {cure}")
    try:
        from rendercanvas.glfw import RenderCanvas, loop

        return RenderCanvas(title=title, size=size, update_mode="continuous", max_fps=240, vsync=True), loop
    except Exception as error:
        raise DisplayError(f"the window could not be opened ({error}); {cure}") from error
