"""The ruler and a lane of keys for each track."""

import math
from collections.abc import Callable

from imgui_bundle import imgui

from mainframe_ecs.components.animation.tracks import SoundTrack, Track, ValueTrack
from mainframe_ecs.editor.keyframes import AnimationTools, Key
from mainframe_ecs.editor.kinds import label_of
from mainframe_ecs.editor.timeline import Timeline
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import ACCENT, WARNING, WHITE, Box, packed, panel, point, vec

_NAMES = 210  # pixels wide
_MARGIN = 12  # before the time 0
_KEY_RADIUS = 6
_LEAST_APART = 50  # pixels between the ruler's numbers
_LEAST_DRAG = 3
_LEAST_SPAN = 4  # seconds that are in view at first
_SPANS = 0.1, 1e5
_PLAYHEAD = (1, 0.4, 0.35, 1)
_GREY = (0.6, 0.63, 0.7, 1)


class KeyLanes:
    """`add_key` sets a key of a track at the playhead."""

    def __init__(self, context: Context, add_key: Callable[[AnimationTools, Track], object]) -> None:
        self._editor = context.editor
        self._add_key = add_key
        self._zoomed: object = None  # the animation for which the designer has chosen the span
        self._start = 0.0  # seconds, at the left
        self._span = float(_LEAST_SPAN)
        self._left = 0.0
        self._width = 1.0
        self._dragged: list[Key] = []  # as they were at the press
        self._grabbed = 0.0  # the time of the key under the pointer then
        self._pressed_x = 0.0
        self._moved_by = 0.0

    def x_of(self, time: float) -> float:
        return self._left + (time - self._start) / self._span * self._width

    def _time_at(self, x: float) -> float:
        return self._start + (x - self._left) / self._width * self._span

    def draw(self, timeline: Timeline, tools: AnimationTools, corner: Callable[[AnimationTools], None]) -> None:
        """`corner` draws what is left of the ruler."""
        top_left = point(imgui.get_cursor_screen_pos())
        room = point(imgui.get_content_region_avail())
        area = top_left + _NAMES, top_left + room
        self._left = area[0].real + _MARGIN
        self._width = max(room.real - _NAMES - 2 * _MARGIN, 1)
        self._pan_and_zoom(tools, area)
        corner(tools)
        imgui.same_line(_NAMES)
        self._ruler(timeline)
        with panel("tracks", padded=False):
            for at, track in enumerate(tools.animation.tracks):
                with widgets.scope(id(track)):
                    self._name(timeline, tools, track, at)
                    imgui.same_line(_NAMES)
                    self._lane(timeline, tools, track, at)
            if not tools.animation.tracks:
                widgets.hint("Click the key beside a field in the inspector, or Add track.")
            self._overlay(timeline, tools, area)

    def _pan_and_zoom(self, tools: AnimationTools, area: Box) -> None:
        io = imgui.get_io()
        animation = tools.animation
        is_over = imgui.is_window_hovered(imgui.HoveredFlags_.child_windows) and io.mouse_pos.x > area[0].real
        if is_over and io.key_ctrl and io.mouse_wheel:
            under = self._time_at(io.mouse_pos.x)
            self._span = min(max(self._span / 2 ** (io.mouse_wheel / 3), _SPANS[0]), _SPANS[1])
            self._start = max(self._start + under - self._time_at(io.mouse_pos.x), 0)
            self._zoomed = animation
        elif is_over and imgui.is_mouse_down(2):
            self._start = max(self._start - io.mouse_delta.x / self._width * self._span, 0)
            self._zoomed = animation
        elif self._zoomed is not animation and not imgui.is_any_item_active():
            last = max([animation.duration, *(each.times[-1] for each in animation.tracks if len(each.times))])
            self._start = 0
            self._span = max(float(last) * 1.25, _LEAST_SPAN)

    def _ruler(self, timeline: Timeline) -> None:
        imgui.invisible_button("ruler", (max(imgui.get_content_region_avail().x, 1), imgui.get_frame_height()))
        low, high = widgets.note("Ruler")
        if imgui.is_item_active() or imgui.is_item_deactivated():
            timeline.seek(timeline.snapped(self._time_at(imgui.get_mouse_pos().x)))
        else:
            widgets.tooltip("Drag to scrub. Ctrl and the wheel zoom, and the middle button pans")
        widgets.outline((low, high), (0.1, 0.105, 0.125, 1), 0, fill=1)
        least = _LEAST_APART * self._span / self._width
        power = 10 ** math.floor(math.log10(least))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
        draw = imgui.get_window_draw_list()
        for number in range(math.ceil(self._start / step), math.floor((self._start + self._span) / step) + 1):
            x = self.x_of(number * step)
            draw.add_line((x, high.imag - 6), (x, high.imag), packed(_GREY))
            text = f"{round(number * step, 6):g}"
            draw.add_text((x - imgui.calc_text_size(text).x / 2, low.imag + 1), packed(_GREY), text)

    def _name(self, timeline: Timeline, tools: AnimationTools, track: Track, at: int) -> None:
        editor = self._editor
        target = tools.target_of(track)
        if widgets.before("key", f"Key track {at + 1}", "set a key at the playhead"):
            editor.do(self._add_key, tools, track)
        title = "Sounds" if isinstance(track, SoundTrack) else "Events"
        if isinstance(track, ValueTrack):
            owner = label_of(editor.document, target) if target else track.path
            title = f"{owner}: {track.component.__name__}.{track.field}"
        width = _NAMES - imgui.get_cursor_pos_x() - 6
        imgui.align_text_to_frame_padding()
        imgui.push_style_color(imgui.Col_.text, packed(WARNING if not target else WHITE if track.enabled else _GREY))
        if imgui.selectable(f"{widgets.shortened(title, width)}###name", track is timeline.track, size=(width, 0))[0]:
            timeline.track = track
            timeline.keys = []
        imgui.pop_style_color()
        widgets.note(f"Track {at + 1}")
        widgets.tooltip(title if target else f"{title}. No such entity has that component; choose its Entity")

    def _lane(self, timeline: Timeline, tools: AnimationTools, track: Track, at: int) -> None:
        imgui.invisible_button("lane", (max(imgui.get_content_region_avail().x, 1), imgui.get_frame_height()))
        low, high = widgets.note(f"Lane {at + 1}")
        if imgui.is_item_activated():
            self._press(timeline, tools, track)
        elif self._dragged and (imgui.is_item_active() or imgui.is_item_deactivated()):
            self._editor.do(self._drag, timeline, tools)
        widgets.outline((low, high), WHITE, 0, fill=0.07 if track is timeline.track else 0.03)
        draw = imgui.get_window_draw_list()
        chosen = {each.at for each in timeline.keys if each.track is track}
        first, last = track.times.searchsorted([self._time_at(low.real + _KEY_RADIUS), self._time_at(high.real)])
        for place in range(first, last):
            middle = complex(self.x_of(track.times[place]), (low.imag + high.imag) / 2)
            color = ACCENT if place in chosen else WHITE if track.enabled else _GREY
            draw.add_ngon_filled(vec(middle), _KEY_RADIUS + (place in chosen), packed(color), 4)

    def _press(self, timeline: Timeline, tools: AnimationTools, track: Track) -> None:
        io = imgui.get_io()
        time = self._time_at(io.mouse_pos.x)
        nearest = Key(track, int(abs(track.times - time).argmin())) if len(track.times) else None
        self._dragged = []
        self._pressed_x = io.mouse_pos.x
        self._moved_by = 0
        timeline.track = track
        if nearest is None or abs(self.x_of(nearest.time) - io.mouse_pos.x) > _KEY_RADIUS + 2:
            timeline.keys = []
            if imgui.is_mouse_double_clicked(0):
                timeline.seek(timeline.snapped(time))
                self._editor.do(self._add_key, tools, track)
        elif io.key_ctrl or io.key_shift:
            others = [each for each in timeline.keys if each != nearest]
            timeline.select(others if nearest in timeline.keys else [*others, nearest])
        else:
            timeline.select(timeline.keys if nearest in timeline.keys else [nearest])
            timeline.seek(nearest.time)
            self._dragged = timeline.keys
            self._grabbed = nearest.time

    def _drag(self, timeline: Timeline, tools: AnimationTools) -> None:
        """Each step starts again from where the drag did, so that a key which it passes over comes back."""
        travel = imgui.get_mouse_pos().x - self._pressed_x
        by = timeline.snapped(self._grabbed + travel / self._width * self._span) - self._grabbed
        is_cancelled = widgets.pressed("escape")
        by = 0 if is_cancelled or abs(travel) < _LEAST_DRAG else by
        if by != self._moved_by:
            self._editor.document.history.retract(self)
            self._moved_by = by = max(by, -min(each.time for each in self._dragged))
            timeline.select(tools.move_keys(self._dragged, by, merge=self) if by else self._dragged)
            timeline.seek(round(self._grabbed + by, 9))
        if is_cancelled:
            self._dragged = []

    def _overlay(self, timeline: Timeline, tools: AnimationTools, area: Box) -> None:
        """Shade what is past the end, and draw the playhead, over both the ruler and the lanes."""
        low, high = area
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect(vec(low), vec(high), False)
        widgets.outline((complex(self.x_of(tools.animation.duration), low.imag), high + 1), (0, 0, 0, 1), 0, fill=0.3)
        x = self.x_of(timeline.time)
        color = packed(_PLAYHEAD if timeline.is_previewing else _GREY)
        draw.add_line((x, low.imag), (x, high.imag), color, 1.5)
        draw.add_triangle_filled((x - 5, low.imag), (x + 6, low.imag), (x + 0.5, low.imag + 8), color)
        draw.pop_clip_rect()
