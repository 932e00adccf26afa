"""A row for a number, a vector, a colour, a flag, a choice, a mask or a text, as its declaration says."""

import math
import re
from enum import Flag
from typing import Any

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.physics.collider import ALL_LAYERS
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.editor.examples import is_color
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import words

_SIGNS = {
    "pixels": " px",
    "seconds": " s",
    "hertz": " Hz",
    "per second": " /s",
    "pixels a second": " px/s",
    "radians": "°",
    "radians a second": "°/s",
}
_PARTS = {
    **dict.fromkeys(("rect", "region"), "x, y, width, height"),
    **dict.fromkeys(
        ("anchors", "drag_margins", "limits", "margins", "offsets", "padding", "sides"), "left, top, right, bottom"
    ),
}
_MASK = re.compile(r"(^|_)(mask|layer|layers)$")
_LAYERS = 16
_MASK_LABEL_SHARE = 0.3  # of a row: a longer name has a line of its own
_PARAGRAPHS = ("Text.text", "Label.text")


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def is_vector(value: object) -> bool:
    return isinstance(value, tuple) and 0 < len(value) <= 4 and all(map(is_number, value))


def about(spec: Field) -> str:
    """Return a field's description with its unit and its range, for a tooltip."""
    unit = spec.unit.replace("radians", "degrees")
    factor = math.degrees(1) if unit != spec.unit else 1
    low, high = (each * factor if abs(each) < 1e6 else None for each in (spec.low, spec.high))
    span = ""
    if spec.dtype.kind != "b" and not (spec.enum or spec.is_color or _is_mask(spec)):
        if low is not None:
            span = f"At least {low:g}" * (low == 0 or abs(low) > 1e-9) if high is None else f"From {low:g} to {high:g}"
        elif high is not None:
            span = f"At most {high:g}"
    return ". ".join(filter(None, (spec.description.removesuffix("."), unit and f"In {unit}", span)))


def plain_row(title: str, spec: Field, value: Any) -> Any:
    """Draw a row, and return its new value, kept within its range, or None while there is none."""
    new: Any
    if isinstance(value, Flag):
        new = _flags(title, value)
    elif type(value) is int and _is_mask(spec):
        new = _mask(title, value)
    elif isinstance(value, str) and (spec.label in _PARAGRAPHS or "\n" in value):
        new = _paragraph(title, value)
    elif is_color(spec) and is_vector(value) and len(value) > 2:
        new = widgets.field(title, (*value, 1.0)[:4], is_color=True)
        new = new and new[: len(value)]
    elif type(value) in (int, float) or is_vector(value):
        new = _numbers(title, spec, value)
    else:
        new = widgets.field(title, value)
    if imgui.is_item_hovered():
        widgets.tooltip(about(spec))
    return new


def _is_mask(spec: Field) -> bool:
    is_sixteen_bits = spec.dtype == np.uint16 and not spec.shape
    is_engines = spec.name in ("collision_layer", "collision_mask") or (spec.default == ALL_LAYERS) is True
    is_engines |= spec.label.startswith("TilePhysicsLayer.")
    return bool((is_sixteen_bits or is_engines) and _MASK.search(spec.name))


def _numbers(title: str, spec: Field, value: Any) -> Any:
    """Angles are shown in degrees. A number that was not changed is given back exactly."""
    factor = math.degrees(1) if spec.unit.startswith("radians") else 1
    numbers = value if isinstance(value, tuple) else (value,)
    shown = tuple(each * factor for each in numbers)
    is_coarse = factor != 1 or "pixels" in spec.unit
    step = 0.5 if is_coarse else min((spec.high - spec.low) / 200, 0.02)
    sign = _SIGNS.get(spec.unit, "") if len(numbers) == 1 or factor != 1 else ""
    if len(numbers) > 2:  # so many need a whole line
        widgets.heading(title, _PARTS.get(spec.name, "") * (len(numbers) == 4))
    row = widgets.control if len(numbers) > 2 else widgets.field
    new = row(title, shown if isinstance(value, tuple) else shown[0], step=step, sign=sign)
    if new is None:
        return None
    kept = tuple(
        old if each == before else type(old)(min(max(each / factor if factor != 1 else each, spec.low), spec.high))
        for old, before, each in zip(numbers, shown, new if isinstance(new, tuple) else (new,), strict=True)
    )
    return None if kept == numbers else kept if isinstance(value, tuple) else kept[0]


def _mask(title: str, bits: int) -> int | None:
    """Draw a numbered check box for each layer."""
    if imgui.calc_text_size(title).x + 4 > imgui.get_content_region_avail().x * _MASK_LABEL_SHARE:
        widgets.heading(title, "")
    else:
        widgets.label(title, _MASK_LABEL_SHARE, least=_MASK_LABEL_SHARE)
    width = (imgui.get_content_region_avail().x + 2) / (_LAYERS // 2) - 2
    new = None
    imgui.begin_group()
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (0, 1))
    imgui.push_style_var(imgui.StyleVar_.item_spacing, (2, 2))
    for layer in range(_LAYERS):
        if layer % (_LAYERS // 2):
            imgui.same_line()
        with widgets.lit(bool(bits >> layer & 1)):
            if imgui.button(f"{layer + 1}##{title}", (width, 0)):
                new = bits ^ 1 << layer
        widgets.note(f"{title} {layer + 1}")
    imgui.pop_style_var(2)
    imgui.end_group()
    return new


def _flags(title: str, value: Flag) -> Flag | None:
    widgets.label(title)
    new = None
    imgui.begin_group()
    for member in type(value):
        if imgui.checkbox(f"{words(member.name or '')}##{title}", member in value)[0]:
            new = value ^ member
        widgets.note(f"{title} {words(member.name or '')}")
    imgui.end_group()
    return new


def _paragraph(title: str, text: str) -> str | None:
    widgets.label(title)
    height = imgui.get_text_line_height() * min(text.count("\n") + 1, 7) + imgui.get_frame_height()
    changed, new = imgui.input_text_multiline(f"##{title}", text, (-1, height))
    widgets.note(title)
    return str(new) if changed else None
