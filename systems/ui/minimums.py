"""The least that each kind of control needs along one axis. Heights are asked for once widths are settled."""

import math
from collections.abc import Callable

from mainframe_ecs.components.ui.containers import Center, Column, Grid, Row, Scroll, Tabs
from mainframe_ecs.components.ui.control import FURTHEST
from mainframe_ecs.components.ui.widgets import (
    Button,
    CheckBox,
    Label,
    OptionList,
    ProgressBar,
    Slider,
    TextField,
    TextureRect,
)
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.arranging import grid_lines
from mainframe_ecs.systems.ui.metrics import padding_along, text_length
from mainframe_ecs.systems.ui.node import Node


def minimum_of(node: Node, axis: int) -> float:
    measure = _MEASURES.get(node.kind, _largest_child if node.is_container else None)
    content = measure(node, axis) if measure else 0
    needed = content + node.inset[axis] + node.inset[axis + 2]
    return float(min(max(needed, node.control.min_size[axis], 0), FURTHEST))


def _largest_child(node: Node, axis: int) -> float:
    return max((child.minimum[axis] for child in node.shown_members()), default=0)


def _in_line(lengths: list[float], gap: float) -> float:
    return sum(lengths) + gap * max(len(lengths) - 1, 0)


def _is_sized(node: Node, axis: int) -> bool:
    """Whether a game has said how long a control is to be."""
    control = node.control
    return bool(control.min_size[axis] > 0 or control.offsets[axis + 2] > control.offsets[axis])


def _box(node: Node, axis: int) -> float:
    if axis != (node.kind is Column):
        return _largest_child(node, axis)
    return _in_line([child.minimum[axis] for child in node.shown_members()], node.widget.gap)


def _grid(node: Node, axis: int) -> float:
    lengths = [max(child.minimum[axis] for child in line) for line in grid_lines(node, axis)]
    return _in_line(lengths, node.widget.gap[axis])


def _scroll(node: Node, axis: int) -> float:
    return metrics.gutter(node, axis) + (0 if metrics.scrolls(node, axis) else _largest_child(node, axis))


def _tabs(node: Node, axis: int) -> float:
    """Hidden pages count too, so that the size stays as the player goes from one to another."""
    page = max((child.minimum[axis] for child in node.members()), default=0)
    page += padding_along(node.skin.style("tab_page"), axis)
    if axis:
        return page + metrics.tab_bar_height(node)
    return max([page, *(x + width - node.inset[0] for x, _, width, _ in metrics.tab_boxes(node))])


def _label(node: Node, axis: int) -> float:
    """One that wraps is as wide as its longest word. If it has been given a width, it breaks that word instead."""
    words = metrics.label_words(node, is_wrapped=node.widget.wrap and axis == 1)
    if node.widget.wrap and axis == 0:
        return 0 if _is_sized(node, axis) else math.ceil(words.minimum_width())
    return text_length(words, axis)


def _texture_rect(node: Node, axis: int) -> float:
    picture = node.widget
    return 0 if picture.texture is None or picture.shrink else metrics.picture_region(picture)[2 + axis]


def _progress_bar(node: Node, axis: int) -> float:
    """A bar with a `min_size` may be as thin as that, as a health bar is."""
    skin = node.skin
    if node.widget.show_percent:
        return text_length(skin.words("100%"), axis) + padding_along(skin.style("progress"), axis)
    is_across = axis != node.widget.vertical
    return 0 if _is_sized(node, axis) else skin.length(12 if is_across else 48)


def _button(node: Node, axis: int) -> float:
    button = node.widget
    skin = node.skin
    lengths: list[float] = [button.icon.size[axis]] if button.icon else []
    if button.text or not button.icon:
        lengths.append(text_length(skin.words(button.text), axis))
    content = max(lengths) if axis else _in_line(lengths, skin.length(6))
    return content + padding_along(skin.style(metrics.button_part(node)), axis)


def _check_box(node: Node, axis: int) -> float:
    skin = node.skin
    lengths = [metrics.check_side(node)]
    if node.widget.text:
        lengths.append(text_length(skin.words(node.widget.text), axis))
    content = max(lengths) if axis else _in_line(lengths, skin.length(8))
    return content + padding_along(skin.style("check_box"), axis)


def _slider(node: Node, axis: int) -> float:
    skin = node.skin
    handle = padding_along(skin.style("slider_handle"), axis) + 2 * skin.length(4)
    return handle if axis != node.widget.vertical or _is_sized(node, axis) else handle + skin.length(72)


def _option_list(node: Node, axis: int) -> float:
    skin = node.skin
    longest = max(text_length(skin.words(item), axis) for item in ("", *node.widget.items))
    return longest + (0 if axis else skin.length(20)) + padding_along(skin.style("button"), axis)


def _text_field(node: Node, axis: int) -> float:
    skin = node.skin
    return (skin.line_height if axis else skin.length(64)) + padding_along(skin.style("field"), axis)


_MEASURES: dict[type | None, Callable[[Node, int], float]] = {
    Row: _box,
    Column: _box,
    Grid: _grid,
    Center: _largest_child,
    Scroll: _scroll,
    Tabs: _tabs,
    Label: _label,
    TextureRect: _texture_rect,
    ProgressBar: _progress_bar,
    Button: _button,
    CheckBox: _check_box,
    Slider: _slider,
    OptionList: _option_list,
    TextField: _text_field,
}
