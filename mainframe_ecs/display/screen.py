"""The display: starting GLFW on it, what is plugged in, and how much room a window has."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mainframe_ecs.components.schema.errors import DisplayError

CURE = "set DISPLAY, or run without a window by world.step and mf.render"


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def start_glfw() -> None:
    """Make sure that a window can be opened. rendercanvas checks nothing, and GLFW would then end the process."""
    if not has_display():
        raise DisplayError(f"there is no display to open a window on; {CURE}")
    try:
        import glfw
    except (ImportError, OSError) as error:
        raise DisplayError(f"GLFW could not be loaded ({error}); pip install --force-reinstall glfw") from error
    with _glfw_errors() as errors:
        if not glfw.init():
            raise DisplayError(f"the display does not answer ({_latest(errors)}); {CURE}")
        glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
        glfw.window_hint(glfw.VISIBLE, False)
        if not (trial := glfw.create_window(1, 1, "", None, None)):
            raise DisplayError(f"the window could not be opened ({_latest(errors)}); {CURE}")
        glfw.destroy_window(trial)


def describe_screen() -> str:
    """GLFW must have been started."""
    import glfw

    mode = (monitor := glfw.get_primary_monitor()) and glfw.get_video_mode(monitor)
    return f"{mode.size[0]}x{mode.size[1]}" if mode else "no monitor"


def fitted_size(size: tuple[int, int], window: Any = None) -> tuple[int, int]:
    """Return a size in logical pixels, cut down to the work area less the window's title bar and borders."""
    import glfw

    if not (monitor := _monitor_of(window)):
        return size
    with _glfw_errors():
        *_, width, height = glfw.get_monitor_workarea(monitor)
        left, top, right, bottom = glfw.get_window_frame_size(window) if window else (0, 0, 0, 0)
    if width <= 0 or height <= 0:
        return size
    # Screen coordinates are logical pixels on macOS and Wayland, and real ones elsewhere.
    is_logical = glfw.get_platform() in (glfw.PLATFORM_COCOA, glfw.PLATFORM_WAYLAND)
    scale = 1 if is_logical else glfw.get_monitor_content_scale(monitor)[0] or 1
    room = int((width - left - right) / scale), int((height - top - bottom) / scale)
    return max(min(size[0], room[0]), 1), max(min(size[1], room[1]), 1)


def move_into_work_area(window: Any) -> None:
    """A window is placed before it gets its size, so it may hang off the screen."""
    import glfw

    if glfw.get_platform() == glfw.PLATFORM_WAYLAND or not (monitor := _monitor_of(window)):
        return
    area_x, area_y, area_width, area_height = glfw.get_monitor_workarea(monitor)
    left, top, right, bottom = glfw.get_window_frame_size(window)
    width, height = glfw.get_window_size(window)
    x, y = glfw.get_window_pos(window)
    inside_x = max(min(x, area_x + area_width - right - width), area_x + left)
    inside_y = max(min(y, area_y + area_height - bottom - height), area_y + top)
    if (inside_x, inside_y) != (x, y):
        glfw.set_window_pos(window, inside_x, inside_y)


def _monitor_of(window: Any) -> Any:
    """Return the monitor that holds a window's corner, or else the main one. Wayland does not tell."""
    import glfw

    if window and glfw.get_platform() != glfw.PLATFORM_WAYLAND:
        x, y = glfw.get_window_pos(window)
        for monitor in glfw.get_monitors():
            left, top, width, height = glfw.get_monitor_workarea(monitor)
            if left <= x < left + width and top <= y < top + height:
                return monitor
    return glfw.get_primary_monitor()


@contextmanager
def _glfw_errors() -> Iterator[list[warnings.WarningMessage]]:
    """GLFW's errors arrive as warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


def _latest(errors: list[warnings.WarningMessage]) -> str:
    return str(errors[-1].message).replace("; ", ", ") if errors else "GLFW gave no cause"
