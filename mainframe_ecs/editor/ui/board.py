"""A part of a panel with its own pan and zoom."""

import math

from imgui_bundle import imgui

from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import Box, point, vec

_BUTTONS = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)
_ZOOMS = 1 / 512, 128
_MOST_STEPS = 8192  # of one frame's trail


class Board:
    """An area that pans and zooms. The wheel zooms about the pointer, and the middle button or Space pans."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.zoom = 1.0
        self.offset = 0j
        self.corner = 0j
        self.size = 1 + 1j
        self.is_hovered = self.is_active = self.is_panning = False
        self._fitted: object = None
        self._is_let_go = False
        self._previous = self._latest = 0j  # the pointer, in the last frame and in this one

    def begin(self) -> None:
        """Take the rest of the panel, and handle panning and zooming."""
        room = point(imgui.get_content_region_avail())
        io = imgui.get_io()
        self.size = complex(max(round(room.real), 16), max(round(room.imag), 16))
        imgui.invisible_button(self._name, vec(self.size), _BUTTONS)
        self.corner = widgets.note(self._name)[0]
        self.is_hovered = imgui.is_item_hovered()
        self.is_active = imgui.is_item_active()
        imgui.set_item_key_owner(imgui.Key.mouse_wheel_y)
        self.is_panning = imgui.is_mouse_down(2) or imgui.is_key_down(imgui.Key.space)
        if self.is_active and self.is_panning and not imgui.is_item_activated():
            self.offset += point(io.mouse_delta)
        if self.is_hovered and io.mouse_wheel:
            under = self.pointer
            self.zoom = min(max(self.zoom * 2 ** (io.mouse_wheel / 3), _ZOOMS[0]), _ZOOMS[1])
            self.offset = point(io.mouse_pos) - self.corner - under * self.zoom
        self._is_let_go = imgui.is_item_deactivated()
        self._previous = self.pointer if imgui.is_item_activated() else self._latest
        self._latest = self.pointer

    def fit(self, rect: tuple[float, ...], *, least: float = 0, most: float = _ZOOMS[1], unless: object = None) -> None:
        """Show a whole rectangle or, if that takes a zoom under `least`, its top-left corner at that zoom.

        With `unless`, do so only if that value or the board's size has changed since last time.
        """
        if unless is None or (unless, self.size) != self._fitted:
            zoom = min((self.size.real - 8) / rect[2], (self.size.imag - 8) / rect[3], most)
            self.zoom = int(2 * zoom) / 2 if zoom >= 1 else max(zoom, _ZOOMS[0])
            self.zoom = max(self.zoom, least)
            if unless is not None:
                self._fitted = (unless, self.size)
            self.offset = self.size / 2 - complex(rect[0] + rect[2] / 2, rect[1] + rect[3] / 2) * self.zoom
            flush = 4 + 4j - complex(rect[0], rect[1]) * self.zoom
            self.offset = complex(round(max(self.offset.real, flush.real)), round(max(self.offset.imag, flush.imag)))

    @property
    def pointer(self) -> complex:
        return (point(imgui.get_mouse_pos()) - self.corner - self.offset) / self.zoom

    def clicked(self, button: int = 0) -> bool:
        return self.is_hovered and not self.is_panning and bool(imgui.is_mouse_clicked(button))

    def held(self, button: int = 0) -> bool:
        return self.is_active and not self.is_panning and bool(imgui.is_mouse_down(button))

    def dragged(self, button: int = 0) -> bool:
        """Return whether a drag goes on or ends in this frame. A fast one moves in the frame that it ends in, too."""
        return self.held(button) or (self._is_let_go and not self.is_panning and bool(imgui.is_mouse_released(button)))

    def trail(self, button: int = 0) -> list[complex]:
        """Return the points that a drag has passed since the last frame, at most a pixel apart."""
        if not self.dragged(button):
            return []
        travel = self._latest - self._previous
        steps = min(math.ceil(abs(travel) * max(self.zoom, 1)), _MOST_STEPS)
        return [self._previous + travel * step / steps for step in range(1, steps + 1)] or [self._latest]

    def to_screen(self, at: complex) -> complex:
        return self.corner + self.offset + at * self.zoom

    def box(self, rect: tuple[float, ...]) -> Box:
        return self.to_screen(complex(*rect[:2])), self.to_screen(complex(rect[0] + rect[2], rect[1] + rect[3]))

    def clip(self) -> None:
        """Clip drawing to the board, until `unclip`."""
        imgui.get_window_draw_list().push_clip_rect(vec(self.corner), vec(self.corner + self.size), True)

    def unclip(self) -> None:
        imgui.get_window_draw_list().pop_clip_rect()
