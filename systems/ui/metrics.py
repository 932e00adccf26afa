"""The sizes and places of the pieces inside a control, which measuring, drawing and the pointer must agree on."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from mainframe_ecs.components.canvas.figures import OPAQUE_WHITE, Rgba, Words
from mainframe_ecs.components.textures.texture import Region, region_inside
from mainframe_ecs.components.ui.containers import PopupRole
from mainframe_ecs.components.ui.widgets import TextDirection
from mainframe_ecs.systems.ui.node import Box, Node

_DIRECTIONS = {TextDirection.LEFT_TO_RIGHT: False, TextDirection.RIGHT_TO_LEFT: True}


class Track(NamedTuple):
    """A handle that slides along one axis. Its near edge goes from `start` over `travel` pixels."""

    start: float
    travel: float
    handle: float  # its length


def clamped(value: float, low: float, high: float) -> float:
    """Crossed limits give `low`."""
    return max(min(value, high), low)


def padding_along(style: Any, axis: int) -> float:
    return float(style.padding[axis] + style.padding[axis + 2])


def padded(box: Box, style: Any) -> Box:
    left, top, right, bottom = style.padding
    return box[0] + left, box[1] + top, max(box[2] - left - right, 0), max(box[3] - top - bottom, 0)


def box_along(axis: int, along: tuple[float, float], across: tuple[float, float]) -> Box:
    """Return a box from its start and length along an axis, and those across it."""
    (x, width), (y, height) = (across, along) if axis else (along, across)
    return x, y, width, height


def holds(box: Box, point: complex) -> bool:
    return box[0] <= point.real < box[0] + box[2] and box[1] <= point.imag < box[1] + box[3]


def text_length(words: Words, axis: int) -> int:
    """Return the width or the height of some text in whole pixels. A width is rounded up, so that it does not wrap."""
    extent = words.extent()[axis]
    return round(extent) if axis else math.ceil(extent - 1e-6)


def own_or(color: Sequence[float], themes: Rgba) -> Rgba:
    """Return a control's own colour or, if that is white, the theme's at its alpha."""
    red, green, blue, alpha = color
    return (*themes[:3], themes[3] * alpha) if (red, green, blue) == OPAQUE_WHITE[:3] else (red, green, blue, alpha)


def label_words(node: Node, *, is_wrapped: bool) -> Words:
    label = node.widget
    skin = node.skin
    style = skin.style(node.panel_part, (), node.panel.style) if node.panel else skin.style("label")
    return Words(
        label.text,
        font=label.font or skin.theme.font,
        size=max(label.size, 0.01) if label.size else skin.font_size,
        color=own_or(label.color, style.text_color),
        width=max(node.inner_span(0)[1], 1) if is_wrapped else None,
        align=label.align,
        vertical_align=label.vertical_align,
        line_spacing=label.line_spacing,
        weight=clamped(round(label.weight), 100, 900) if label.weight else None,
        outline_size=label.outline_size,
        outline_color=tuple(label.outline_color),
        shadow_offset=tuple(label.shadow_offset),
        shadow_color=tuple(label.shadow_color),
        markup=label.markup,
        visible_characters=label.visible_characters,
        right_to_left=_DIRECTIONS.get(label.direction),
    )


def picture_region(picture: Any) -> Region:
    """Return the part of a texture rectangle's region that lies in its texture."""
    return region_inside(picture.texture, picture.region)


def button_part(node: Node) -> str:
    popup = node.top().popup
    return "item" if popup and popup.role == PopupRole.OPTIONS else "button"


def check_side(node: Node) -> float:
    """Return the side of a check box's square."""
    return node.skin.length(18)


def share_of_range(ranged: Any) -> float:
    length = ranged.high - ranged.low
    return clamped((ranged.value - ranged.low) / length, 0, 1) if length > 0 else 0


def slider_track(node: Node) -> Track:
    axis = int(node.widget.vertical)
    handle = padding_along(node.skin.style("slider_handle"), axis)
    start, length = node.inner_span(axis)
    margin = min(node.skin.length(4), length / 2)  # it leaves room for the focus ring
    return Track(start + margin, max(length - handle - 2 * margin, 0), handle)


def scrolls(node: Node, axis: int) -> bool:
    return bool(node.widget.vertical if axis else node.widget.horizontal)


def bar_thickness(node: Node, axis: int) -> float:
    """Return the thickness of the bar that scrolls along an axis."""
    return padding_along(node.skin.style("scroll_bar"), 1 - axis)


def gutter(node: Node, axis: int) -> float:
    """Return how much of a scroll's length along an axis is kept for the other axis's bar, be that shown or not."""
    return bar_thickness(node, 1 - axis) + node.skin.length(4) if scrolls(node, 1 - axis) else 0


def view_length(node: Node, axis: int) -> float:
    return max(node.size[axis] - gutter(node, axis), 0)


def scroll_range(node: Node, axis: int) -> float:
    content = max((child.minimum[axis] for child in node.shown_members()), default=0)
    return max(content - view_length(node, axis), 0) if scrolls(node, axis) else 0


def scroll_offset(node: Node, axis: int) -> float:
    return clamped(node.widget.offset[axis], 0, scroll_range(node, axis))


def scroll_track(node: Node, axis: int) -> Track:
    view = view_length(node, axis)
    shown_share = view / (view + scroll_range(node, axis)) if view else 0
    handle = min(max(round(view * shown_share), node.skin.length(16)), view)
    return Track(0, view - handle, handle)


def tab_titles(node: Node) -> list[str]:
    titles = node.widget.titles
    return [titles[at] if at < len(titles) else f"Tab {at + 1}" for at in range(len(node.members()))]


def current_tab(node: Node) -> int:
    return int(min(node.widget.current, len(node.members()) - 1))


def tab_bar_height(node: Node) -> float:
    """It includes the gap above the page."""
    return node.skin.line_height + padding_along(node.skin.style("tab"), 1) + node.skin.length(4)


def tab_boxes(node: Node) -> list[Box]:
    skin = node.skin
    x, y = node.inset[:2]
    boxes = []
    for title in tab_titles(node):
        width = text_length(skin.words(title), 0) + padding_along(skin.style("tab"), 0)
        boxes.append((x, y, width, tab_bar_height(node) - skin.length(4)))
        x += width + skin.length(2)
    return boxes
