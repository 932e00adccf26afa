"""imgui on our device: its context, fonts and look, the events that feed it, and the textures that it shows."""

import sys
import weakref
from collections import deque
from collections.abc import Callable
from importlib import resources
from typing import Any

from imgui_bundle import imgui
from wgpu.utils.imgui import ImguiWgpuBackend

from mainframe_ecs.components.canvas.font import default_font_file
from mainframe_ecs.components.textures.texture import Texture, require_drawable
from mainframe_ecs.systems.gpu.device import shared_device

_FONT_SIZE = 15
_DOUBLE_CLICK = 0.35  # seconds
_ANY_WAIT = 60.0
_BUTTONS = {1: 0, 2: 1, 3: 2}
_MODIFIERS = {"Shift": "mod_shift", "Control": "mod_ctrl", "Alt": "mod_alt", "Meta": "mod_super"}
_KEYS = {
    **{f"Arrow{way}": f"{way.lower()}_arrow" for way in ("Left", "Right", "Up", "Down")},
    **{key: key.lower() for key in ("Backspace", "Delete", "End", "Enter", "Escape", "Home", "Tab", "F2", "F5", "F8")},
    **{" ": "space", "PageUp": "page_up", "PageDown": "page_down", **{str(digit): f"_{digit}" for digit in range(10)}},
    **_MODIFIERS,
}
_COLORS = {
    **dict.fromkeys(("window_bg", "menu_bar_bg", "tab"), (0.105, 0.11, 0.13, 1)),
    **dict.fromkeys(("child_bg", "popup_bg"), (0.145, 0.155, 0.18, 1)),
    **dict.fromkeys(("frame_bg", "button"), (0.215, 0.23, 0.27, 1)),
    **dict.fromkeys(("frame_bg_hovered", "button_hovered", "header_hovered", "tab_hovered"), (0.29, 0.32, 0.39, 1)),
    **dict.fromkeys(("button_active", "header_active", "slider_grab"), (0.22, 0.45, 0.78, 1)),
    **dict.fromkeys(("header", "tab_selected", "title_bg_active", "frame_bg_active"), (0.2, 0.3, 0.46, 1)),
    **{"check_mark": (0.5, 0.72, 1, 1), "text_disabled": (0.58, 0.61, 0.67, 1), "border": (0.35, 0.38, 0.45, 1)},
    "modal_window_dim_bg": (0, 0, 0, 0.55),
}


class Backend:
    def __init__(self, target_format: str) -> None:
        self.device = shared_device()
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)
        self._wgpu = ImguiWgpuBackend(self.device.gpu, target_format)
        self._keep_pixels_sharp()
        self._io = imgui.get_io()
        self._io.config_mac_osx_behaviors = sys.platform == "darwin"  # which makes Cmd do what Ctrl does
        self._io.config_input_trickle_event_queue = False  # `_feed` does that
        self._io.config_input_text_cursor_blink = False  # or an idle editor would have to draw
        self.is_held = False  # whether the last key or button is still down, and so repeats with no further event
        self._events: deque[dict[str, Any]] = deque()
        self._pointer: object = None
        self._has_moved = False  # in this frame
        self._commanding: set[str] = set()  # the held modifiers that make a key a shortcut
        self._shown: set[Texture] = set()  # in this frame, which they must outlive
        self._clicked_at = -_DOUBLE_CLICK
        self._io.config_drag_click_to_input_text = True
        self._textures: weakref.WeakKeyDictionary[Texture, Any] = weakref.WeakKeyDictionary()
        imgui.get_current_context().config_nav_windowing_key_next = 0  # Ctrl+Tab is for the documents
        imgui.get_current_context().config_nav_windowing_key_prev = 0
        _load_fonts(self._io.fonts)
        _set_style(imgui.get_style())

    def handle(self, event: dict[str, Any]) -> None:
        """Take one of rendercanvas's events, for the next frame that has room for it."""
        self._events.append(event)

    @property
    def has_events(self) -> bool:
        return bool(self._events)

    def _feed(self) -> None:
        """Pass events on up to the first press or release, so that the panels see each with the keys held at the time.

        A press waits for a frame after the pointer has moved, since imgui finds some controls a frame late. A drop
        waits for two: one starts the drag, and the next finds its target. Typed text does not wait at all.
        """
        has_typed = False
        is_carrying = self._has_moved and imgui.internal.is_drag_drop_active()
        self._has_moved = False
        while self._events:
            event = self._events[0]
            kind = event["event_type"]
            if "x" in event and self._pointer != (place := (event["x"], event["y"])):
                self._io.add_mouse_pos_event(*place)
                self._pointer = place
                self._has_moved = True
            is_text = self._is_text(event)
            if has_typed and kind.endswith("_down") and not is_text:  # imgui ignores text that comes with Ctrl
                return
            if kind in ("pointer_down", "pointer_up") and (self._has_moved or is_carrying):
                return
            if kind == "pointer_down" and "time_stamp" in event:
                self._time_click(event["time_stamp"])
            self._pass(self._events.popleft())
            has_typed |= kind == "char"
            if kind.endswith(("_down", "_up")) and not is_text and event.get("key") not in _MODIFIERS:
                return

    def _is_text(self, event: dict[str, Any]) -> bool:
        """Return whether an event is of a key that only types into the field that has the caret."""
        key = event.get("key", "")
        return bool(self._io.want_text_input and (len(key) == 1 or key == "Shift") and not self._commanding)

    def _time_click(self, time: float) -> None:
        """imgui would time a double click by its frames, which can be much slower than the clicks were."""
        self._io.mouse_double_click_time = _ANY_WAIT if time - self._clicked_at < _DOUBLE_CLICK else 0
        self._io.mouse_single_click_delay = 2 * _ANY_WAIT  # imgui asserts that it is the longer, and no panel uses it
        self._clicked_at = time

    def _pass(self, event: dict[str, Any]) -> None:
        io = self._io
        kind = event["event_type"]
        if kind.endswith(("_down", "_up")):
            self.is_held = kind.endswith("_down")
        if kind in ("pointer_down", "pointer_up") and event["button"] in _BUTTONS:
            io.add_mouse_button_event(_BUTTONS[event["button"]], kind == "pointer_down")
        elif kind == "wheel":
            io.add_mouse_wheel_event(event["dx"] / 100, -event["dy"] / 100)
        elif kind == "char":
            io.add_input_characters_utf8(event["data"])
        elif kind in ("key_down", "key_up"):
            if event["key"] in ("Control", "Alt", "Meta"):
                (self._commanding.add if kind == "key_down" else self._commanding.discard)(event["key"])
            name = _KEYS.get(event["key"]) or (event["key"].lower() if len(event["key"]) == 1 else "")
            if name and hasattr(imgui.Key, name):
                io.add_key_event(getattr(imgui.Key, name), kind == "key_down")

    def draw(self, target: Any, pixel_ratio: float, seconds: float, build: Callable[[], None]) -> None:
        imgui.set_current_context(self._context)
        self._io.display_size = imgui.ImVec2(target.width / pixel_ratio, target.height / pixel_ratio)
        self._io.display_framebuffer_scale = imgui.ImVec2(pixel_ratio, pixel_ratio)
        self._io.delta_time = max(seconds, 1e-4)
        self._shown.clear()
        self._feed()
        imgui.new_frame()
        build()
        imgui.render()
        with self.device.render_pass(target, (0, 0, 0, 1)) as commands:
            self._wgpu.render(imgui.get_draw_data(), commands)

    def show(self, texture: Any) -> Any:
        """Return imgui's reference to a GPU texture. It lasts until `forget`."""
        return self._wgpu.register_texture(texture.create_view())

    def forget(self, reference: Any) -> None:
        self._wgpu.unregister_texture(reference)

    def reference(self, texture: Texture) -> Any:
        self._shown.add(texture)
        if texture not in self._textures:
            size = (*require_drawable(texture).size, 1)
            uploaded = self.device.texture(size, "rgba8unorm")
            self.device.queue.write_texture(
                {"texture": uploaded}, texture.pixels.tobytes(), {"bytes_per_row": 4 * size[0]}, size
            )
            self._textures[texture] = self.show(uploaded)
            weakref.finalize(
                texture, self._wgpu._pending_cleanup_textures.append, self._textures[texture]
            ).atexit = False
        return self._textures[texture]

    def forget_textures(self) -> None:
        """Upload each texture again when it is next shown."""
        self._textures.clear()

    def close(self) -> None:
        imgui.destroy_context(self._context)

    def _keep_pixels_sharp(self) -> None:
        """Replace the linear sampler of wgpu's backend, which has no option for another."""
        own = self._wgpu
        sampler = self.device.gpu.create_sampler(mag_filter="nearest", min_filter="linear")
        own._bind_group = self.device.bind(
            own._render_pipeline.get_bind_group_layout(0), {"buffer": own._uniform_buffer}, sampler
        )


def _load_fonts(fonts: Any) -> None:
    fonts.add_font_from_file_ttf(str(default_font_file()), _FONT_SIZE)
    icons = imgui.ImFontConfig()
    icons.merge_mode = True
    icons.glyph_min_advance_x = _FONT_SIZE + 1
    file = resources.files("imgui_bundle") / "assets" / "fonts" / "Font_Awesome_6_Free-Solid-900.otf"
    fonts.add_font_from_file_ttf(str(file), _FONT_SIZE - 2, icons)


def _set_style(style: Any) -> None:
    style.frame_padding = (6, 4)
    style.item_spacing = (6, 5)
    style.window_padding = (8, 8)
    style.frame_rounding = style.tab_rounding = style.popup_rounding = style.grab_rounding = 3
    for name, color in _COLORS.items():
        style.set_color_(getattr(imgui.Col_, name), imgui.ImVec4(*color))
