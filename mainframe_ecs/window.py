"""The window loop: fixed ticks, with positions interpolated between the last two."""

import os
import sys
from time import perf_counter
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.canvas.viewport import PointerMode
from mainframe_ecs.components.errors import DisplayError
from mainframe_ecs.components.input import KEYS, key_name
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.renderer import Renderer
from mainframe_ecs.systems.canvas.shot import Moment
from mainframe_ecs.systems.transforms import current_transforms
from mainframe_ecs.world import World

MAX_CATCH_UP = 0.25  # seconds of game time in one frame; beyond this the game slows down
_BUTTONS = {1: "MouseLeft", 2: "MouseRight", 3: "MouseMiddle"}


def run(world: World, *, background: Any = (0, 0, 0), ticks: int | None = None) -> None:
    """Play a world in a window, until it is closed or `ticks` have run. The window follows `world.viewport`."""
    checks.instance(world, "world", World)
    Window(world, background, None if ticks is None else world.tick + checks.integer(ticks, "ticks", 0)).run()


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

    def moment(self) -> Moment:
        store, blend = self._world._store, min(self._owed, 1)
        now = Moment.now(store)
        if self._before is None or self._before[2] == now.version:
            return now._replace(blend=blend)
        (ids, before, _), origins = self._before, now.origins.copy()
        known = origins[: len(ids)]
        known -= (known - before) * np.where(store.ids.live[: len(ids)] == ids, 1 - blend, 0)
        return Moment(origins, stamp(), blend)


class Window:
    def __init__(self, world: World, background: Any, last_tick: int | None) -> None:
        self._world, self._pacer = world, Pacer(world, last_tick)
        title, size = world.viewport.title, world.viewport.window_size
        self._applied: dict[str, Any] = {
            "title": title,
            "window_size": size,
            "fullscreen": False,
            "pointer_mode": PointerMode.VISIBLE,
        }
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
        self._follow_viewport()
        self._pacer.advance(now - self._drawn_at)
        self._drawn_at, texture = now, self._context.get_current_texture()
        self._renderer.size, self._renderer._pixel_ratio = (texture.width, texture.height), world.viewport.pixel_ratio
        self._renderer._draw(world, texture, self._pacer.moment())

    def _follow_viewport(self) -> None:
        """Do what the game has asked for since the last frame, and tell it the size that the window has."""
        viewport = self._world.viewport
        for name, applied in self._applied.items():
            if (wanted := getattr(viewport, name)) != applied:
                self._apply(name, wanted)
                self._applied[name] = wanted
        viewport.pixel_ratio = self._canvas.get_pixel_ratio()
        width, height = (max(round(side), 1) for side in self._canvas.get_logical_size())
        viewport.window_size = self._applied["window_size"] = width, height

    def _apply(self, name: str, value: Any) -> None:
        import glfw

        window = self._canvas._window  # rendercanvas has no calls for the last two
        if name == "title":
            self._canvas.set_title(value)
        elif name == "window_size":
            self._canvas.set_logical_size(*value)
        elif name == "pointer_mode":
            modes = glfw.CURSOR_NORMAL, glfw.CURSOR_HIDDEN, glfw.CURSOR_CAPTURED, glfw.CURSOR_DISABLED
            glfw.set_input_mode(window, glfw.CURSOR, modes[value])
        elif value:
            self._windowed = *glfw.get_window_pos(window), *glfw.get_window_size(window)
            mode = glfw.get_video_mode(monitor := glfw.get_primary_monitor())
            glfw.set_window_monitor(window, monitor, 0, 0, *mode.size, mode.refresh_rate)
        else:
            glfw.set_window_monitor(window, None, *self._windowed, glfw.DONT_CARE)  # type: ignore[arg-type]

    def _on_key(self, event: dict[str, Any]) -> None:
        if (key := key_name(event["key"])) in KEYS:
            (self._world.input.press_key if event["event_type"] == "key_down" else self._world.input.release_key)(key)

    def _on_pointer(self, event: dict[str, Any]) -> None:
        inputs, kind = self._world.input, event["event_type"]
        inputs.move_pointer(np.multiply((event["x"], event["y"]), self._canvas.get_pixel_ratio()))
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
