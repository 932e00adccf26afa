"""A real window to draw in."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mainframe_ecs.components.canvas.viewport import PointerMode, Viewport
from mainframe_ecs.components.schema.errors import AdapterError, DisplayError
from mainframe_ecs.display.interrupts import Interrupts
from mainframe_ecs.display.screen import CURE, fitted_size, move_into_work_area, start_glfw

if TYPE_CHECKING:  # importing wgpu is slow
    from mainframe_ecs.systems.gpu.device import Device

_PATIENCE = 1.0  # seconds without a frame
_LONGEST_SLEEP = 0.25  # seconds, for which a signal or another thread's news may go unseen
_TURN = 0.005  # seconds that the loop gets between sleeps, in which it hands out events


class NoAdapterError(DisplayError, AdapterError):
    """A window cannot be opened, because there is nothing to draw it with."""


class Surface:
    """Every failure to make one is a `DisplayError`."""

    def __init__(self, title: str, size: tuple[int, int]) -> None:
        start_glfw()
        self.device = _presenting_device()
        self.canvas, self._loop = _open_canvas(title, fitted_size(size))
        self._applied = {"title": title, "window_size": size, "fullscreen": False, "pointer_mode": PointerMode.VISIBLE}
        self._is_skipping = False
        self._has_drawn = True
        try:
            if (fitted := fitted_size(size, self.handle)) != fitted_size(size):  # now that its borders are known
                self.canvas.set_logical_size(*fitted)
            move_into_work_area(self.handle)
            self._configure()
        except BaseException:
            self.canvas.close()
            raise

    @property
    def handle(self) -> Any:
        """GLFW's window, for what rendercanvas has no call for."""
        return self.canvas._window

    def texture(self) -> Any | None:
        """Return this frame's target, or None if nothing is to be drawn, as for a covered window on macOS."""
        import wgpu

        if self.device.is_lost():
            raise AdapterError("the graphics device was lost, as when its driver is reset; start the program again")
        try:
            return self._context.get_current_texture()
        except wgpu.DrawCancelled:
            self.skip_frame()
            return None

    def renew_device(self) -> None:
        """Draw with a new device from now on, after the last one was lost."""
        self.device = _presenting_device()
        self._configure()

    def run(self, frame: Callable[[], bool]) -> None:
        """Call `frame` until it returns false or raises, or the window is closed."""
        errors: list[BaseException] = []

        def draw() -> None:
            import wgpu

            self._has_drawn = True
            try:
                goes_on = not errors and frame()
            except BaseException as error:
                errors.append(error)  # rendercanvas would log it and carry on
                goes_on = False
            if not goes_on:
                self._loop.call_soon(self.canvas.close)
            if self._is_skipping or errors:
                self._is_skipping = False
                raise wgpu.DrawCancelled("there is nothing to show")  # which tells rendercanvas not to present

        interrupts = Interrupts(lambda: self._loop.call_soon_threadsafe(self.canvas.close))
        self._loop.call_soon(interrupts.take_over)
        self.canvas.request_draw(draw)
        self._loop.call_later(_PATIENCE, self._keep_drawing)
        try:
            self._loop.run()
        finally:
            self.canvas.close()
        if errors:
            raise errors[0]
        interrupts.deliver()

    def run_on_demand(self, frame: Callable[[], bool], idle: Callable[[], float]) -> None:
        """As `run`, but asleep between frames. `idle` is called at each waking, and says in how long one is due."""
        import glfw

        errors: list[Exception] = []

        def watch() -> None:
            if self.canvas.get_closed():
                return
            try:
                seconds = idle()
            except Exception as error:  # rendercanvas would log it, and no frame would follow
                errors.append(error)
                self.canvas.close()
                return
            if seconds <= 0 and not glfw.get_window_attrib(self.handle, glfw.ICONIFIED):
                self.canvas.request_draw()
            else:
                self._has_drawn = True  # no frame is missing
                glfw.wait_events_timeout(min(seconds, _LONGEST_SLEEP) or _LONGEST_SLEEP)
            self._loop.call_later(_TURN, watch)

        self.canvas.set_update_mode("ondemand")
        self._loop.call_soon(watch)
        self.run(frame)
        if errors:
            raise errors[0]

    def skip_frame(self) -> None:
        """Show nothing of what this frame has drawn."""
        self._is_skipping = True

    def set_title(self, title: str) -> None:
        if title != self._applied["title"]:
            self.canvas.set_title(title)
            self._applied["title"] = title

    def ask_before_closing(self, ask: Callable[[], None]) -> None:
        """Make the close button call `ask` in place of closing the window."""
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

    def _keep_drawing(self) -> None:
        """rendercanvas waits for ever for a frame that it failed to present. Forcing another lets it go on."""
        import glfw

        if self.canvas.get_closed():
            return
        self._loop.call_later(_PATIENCE, self._keep_drawing)
        if not (self._has_drawn or glfw.get_window_attrib(self.handle, glfw.ICONIFIED)):
            self.canvas.force_draw()
        self._has_drawn = False

    def _configure(self) -> None:
        device = self.device
        try:
            self._context = self.canvas.get_wgpu_context()
            # Colours blend as they are stored, here as offscreen, so the surface must not convert them.
            self.format = self._context.get_preferred_format(device.adapter).removesuffix("-srgb")
            self._context.configure(device=device.gpu, format=self.format, usage=device.target_usage)
        except Exception as error:
            problem = f"{device.adapter.summary} cannot draw in the window ({error})"
            raise DisplayError(f"{problem}; update the graphics driver") from error

    def _apply(self, name: str, value: Any) -> None:
        import glfw

        if name == "title":
            self.canvas.set_title(value)
        elif name == "window_size":
            self.canvas.set_logical_size(*fitted_size(value, self.handle))
        elif name == "pointer_mode":
            modes = glfw.CURSOR_NORMAL, glfw.CURSOR_HIDDEN, glfw.CURSOR_CAPTURED, glfw.CURSOR_DISABLED
            glfw.set_input_mode(self.handle, glfw.CURSOR, modes[value])
        elif value:
            self._windowed = *glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle)
            mode = glfw.get_video_mode(monitor := glfw.get_primary_monitor())
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
        else:
            glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)  # type: ignore[arg-type]


def _presenting_device() -> "Device":
    from mainframe_ecs.systems.gpu.device import shared_device

    try:
        device = shared_device()
    except AdapterError as error:
        raise NoAdapterError(*error.args) from error
    if "OpenGL" in (adapter := device.adapter.summary):  # wgpu would end the process
        raise DisplayError(
            f"the adapter is {adapter}, which draws only offscreen; for a window, install "
            "a Vulkan driver (Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers)"
        )
    return device


def _open_canvas(title: str, size: tuple[int, int]) -> tuple[Any, Any]:
    try:
        from rendercanvas.glfw import RenderCanvas, loop

        return RenderCanvas(title=title, size=size, update_mode="continuous", max_fps=240, vsync=True), loop
    except Exception as error:
        raise DisplayError(f"the window could not be opened ({error}); {CURE}") from error
