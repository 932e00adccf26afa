"""A real window to draw in."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mainframe_ecs.components.canvas.viewport import PointerMode, Viewport
from mainframe_ecs.components.schema.errors import DisplayError
from mainframe_ecs.display.interrupts import Interrupts

if TYPE_CHECKING:
    from mainframe_ecs.systems.gpu.device import Device

_CURE = "set DISPLAY, or run without a window by world.step and mf.render"


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def require_display() -> None:
    if not has_display():
        raise DisplayError(f"there is no display to open a window on; {_CURE}")


def describe_display() -> tuple[str, list[str]]:
    """The main screen, and the gamepads' names."""
    require_display()
    import glfw

    if not glfw.init():
        raise DisplayError(f"the display does not answer; {_CURE}")
    mode = (monitor := glfw.get_primary_monitor()) and glfw.get_video_mode(monitor)
    gamepads = filter(glfw.joystick_is_gamepad, range(glfw.JOYSTICK_LAST + 1))
    return f"{mode.size[0]}x{mode.size[1]}" if mode else "no monitor", [
        str(glfw.get_gamepad_name(each)) for each in gamepads
    ]


class Surface:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        require_display()
        from mainframe_ecs.systems.gpu.device import shared_device

        self.canvas, self._loop = _open_canvas(title, size)
        self._applied = {"title": title, "window_size": size, "fullscreen": False, "pointer_mode": PointerMode.VISIBLE}
        try:
            self._context = self._configured(shared_device())
        except BaseException:
            self.canvas.close()
            raise

    @property
    def handle(self) -> Any:
        """GLFW's window, for what rendercanvas has no call for."""
        return self.canvas._window

    def texture(self) -> Any:
        """This frame's target."""
        return self._context.get_current_texture()

    def run(self, frame: Callable[[], bool]) -> None:
        """Call `frame` until it returns false or raises, or the window is closed."""
        errors: list[BaseException] = []

        def draw() -> None:
            try:
                goes_on = not errors and frame()
            except BaseException as error:
                if type(error).__name__ == "DrawCancelled":  # wgpu's way to skip a frame
                    raise
                errors.append(error)  # rendercanvas would log it and carry on
                goes_on = False
            if not goes_on:
                self._loop.call_soon(self.canvas.close)

        interrupts = Interrupts(lambda: self._loop.call_soon_threadsafe(self.canvas.close))
        self._loop.call_soon(interrupts.take_over)
        self.canvas.request_draw(draw)
        try:
            self._loop.run()
        finally:
            self.canvas.close()
        if errors:
            raise errors[0]
        interrupts.deliver()

    def set_title(self, title: str) -> None:
        if title != self._applied["title"]:
            self.canvas.set_title(title)
            self._applied["title"] = title

    def ask_before_closing(self, ask: Callable[[], None]) -> None:
        """The close button then only calls this."""
        import glfw

        def refuse(window: Any) -> None:
            glfw.set_window_should_close(window, False)
            ask()

        glfw.set_window_close_callback(self.handle, refuse)

    def follow(self, viewport: Viewport) -> None:
        """Do what the game has asked for since the last frame, and tell it the size that the window has."""
        for name, applied in self._applied.items():
            if (wanted := getattr(viewport, name)) != applied:
                self._apply(name, wanted)
                self._applied[name] = wanted
        viewport.pixel_ratio = self.canvas.get_pixel_ratio()
        width, height = (max(round(side), 1) for side in self.canvas.get_logical_size())
        viewport.window_size = self._applied["window_size"] = width, height

    def _configured(self, device: "Device") -> Any:
        if "OpenGL" in (adapter := device.adapter.summary):  # wgpu would abort the process
            raise DisplayError(
                f"the adapter is {adapter}, which draws only offscreen; for a window, install "
                "a Vulkan driver (Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers)"
            )
        context = self.canvas.get_wgpu_context()
        # Colours blend as they are stored, here as offscreen, so the surface must not convert them.
        self.format = context.get_preferred_format(device.adapter).removesuffix("-srgb")
        context.configure(device=device.gpu, format=self.format, usage=device.target_usage)
        return context

    def _apply(self, name: str, value: Any) -> None:
        import glfw

        if name == "title":
            self.canvas.set_title(value)
        elif name == "window_size":
            self.canvas.set_logical_size(*value)
        elif name == "pointer_mode":
            modes = glfw.CURSOR_NORMAL, glfw.CURSOR_HIDDEN, glfw.CURSOR_CAPTURED, glfw.CURSOR_DISABLED
            glfw.set_input_mode(self.handle, glfw.CURSOR, modes[value])
        elif value:
            self._windowed = *glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle)
            mode = glfw.get_video_mode(monitor := glfw.get_primary_monitor())
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
        else:
            glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)  # type: ignore[arg-type]


def _open_canvas(title: str, size: tuple[int, int]) -> tuple[Any, Any]:
    try:
        from rendercanvas.glfw import RenderCanvas, loop

        return RenderCanvas(title=title, size=size, update_mode="continuous", max_fps=240, vsync=True), loop
    except Exception as error:
        raise DisplayError(f"the window could not be opened ({error}); {_CURE}") from error
