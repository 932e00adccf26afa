"""Rows for a number or a colour that changes over a particle's life: a picture of it, and its stops."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.particles.ramps import Gradient, Ramp, table_of
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import ACCENT, packed, vec

_HEIGHT = 30
_BANDS = 32


def ramp_rows(title: str, ramp: Ramp | Gradient, give: Callable[[Callable[[], Any]], object]) -> None:
    """`give` takes a function that makes the new ramp, since that may refuse its values."""
    values = list(ramp.values if isinstance(ramp, Ramp) else ramp.colors)
    times = list(ramp.times or np.linspace(0, 1, len(values)).tolist())

    def store(start: int, stop: int, *stops: tuple[float, Any]) -> None:
        new_times = [*times[:start], *(time for time, _ in stops), *times[stop:]]
        new_values = [*values[:start], *(value for _, value in stops), *values[stop:]]
        give(partial(type(ramp), new_values, times=new_times))

    _picture(ramp)
    for at, (time, value) in enumerate(zip(times, values, strict=True)):
        name = f"{title} {at + 1}"
        with widgets.scope(at):
            if widgets.before("trash", f"Remove {name}", "take this stop out"):
                store(at, at + 1)
            imgui.set_next_item_width(imgui.get_content_region_avail().x / 2)
            moved, percent = imgui.drag_float("##time", 100 * time, 0.5, 0, 100, "At %.0f%%")
            widgets.note(f"{name} time")
            earliest, latest = [0.0, *times][at], [*times, 1.0][at + 1]
            imgui.same_line(0, 3)
            imgui.set_next_item_width(-1)
            new = widgets.control(name, value, is_color=isinstance(ramp, Gradient), step=0.01)
            if moved or new is not None:
                time = min(max(round(percent) / 100, earliest), latest) if moved else time
                store(at, at + 1, (time, value if new is None else new))
    if widgets.button(f"Add to {title.lower()}", wide=True):
        at = int(np.diff([0, *times, 1]).argmax())  # the widest gap
        time = ([0.0, *times][at] + [*times, 1.0][at]) / 2
        sample = table_of(ramp)[round(time * (len(table_of(ramp)) - 1))].astype(float).round(4).tolist()
        store(at, at, (time, sample[0] if isinstance(ramp, Ramp) else sample))


def _picture(ramp: Ramp | Gradient) -> None:
    size = complex(max(imgui.get_content_region_avail().x, 1), _HEIGHT)
    corner = widgets.point(imgui.get_cursor_screen_pos())
    imgui.dummy(vec(size))
    widgets.outline((corner, corner + size), (0, 0, 0, 1), 0, fill=0.5)
    draw = imgui.get_window_draw_list()
    table = table_of(ramp)
    if isinstance(ramp, Ramp):
        low, high = min(table.min(), 0), max(table.max(), 1)
        heights = 2 + (_HEIGHT - 4) * (high - table[:, 0]) / (high - low)
        widgets.polyline(corner + np.linspace(0, size.real, len(table)) + 1j * heights, ACCENT, 1.5)
        return
    colors = [packed(each) for each in table[:: (len(table) - 1) // _BANDS].tolist()]
    for band in range(_BANDS):
        left = corner + size.real * band / _BANDS
        right = corner + complex(size.real * (band + 1) / _BANDS, _HEIGHT)
        draw.add_rect_filled_multi_color(
            vec(left), vec(right), *colors[band : band + 2], *colors[band : band + 2][::-1]
        )
