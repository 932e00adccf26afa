"""Where anchors and each kind of container put controls along one axis. The rules are Godot's."""

import math
from collections.abc import Callable, Iterator

from mainframe_ecs.components.ui.containers import Center, Column, Grid, Row, Scroll, Tabs
from mainframe_ecs.components.ui.control import FURTHEST, Fit, share_of
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.node import Node

Place = tuple[Node, float, float]  # a control, with its start and its length

_ROUNDING = 1e-9  # so that a sum which should be whole is not rounded down


def anchored(node: Node, axis: int, parent_length: float) -> tuple[float, float]:
    """Return the start and the length of a control that no container places."""
    control = node.control
    start = control.anchors[axis] * parent_length + control.offsets[axis]
    asked = control.anchors[axis + 2] * parent_length + control.offsets[axis + 2] - start
    length = min(max(asked, node.minimum[axis]), FURTHEST)
    start += (asked - length) * share_of(control.grow, axis)
    if node.popup and length <= parent_length:
        start = metrics.clamped(start, 0, parent_length - length)
    return start, length


def arranged(node: Node, axis: int) -> Iterator[Place]:
    """Yield the place of each child of a container."""
    if node.kind is not Tabs:
        # A hidden child takes no room. It still gets a place, so that a layout never depends on those before it.
        yield from ((child, 0, child.minimum[axis]) for child in node.members() if not child.visible)
    yield from _ARRANGERS.get(node.kind, _stack)(node, axis)


def grid_lines(node: Node, axis: int) -> list[list[Node]]:
    """Return a grid's columns or its rows."""
    children = node.shown_members()
    count = node.widget.columns
    if axis:
        return [children[start : start + count] for start in range(0, len(children), count)]
    return [children[start::count] for start in range(min(count, len(children)))]


def _fitted(child: Node, axis: int, start: float, room: float) -> Place:
    fit = child.control.fit_y if axis else child.control.fit_x
    minimum = child.minimum[axis]
    spare = max(room - minimum, 0)
    if fit == Fit.FILL:
        return child, start, minimum + spare
    return child, start + (spare if fit == Fit.END else spare // 2 if fit == Fit.CENTER else 0), minimum


def _expands(child: Node, axis: int) -> bool:
    return bool(child.control.expand_y if axis else child.control.expand_x)


def _shared_out(room: float, minimums: list[float], ratios: list[float]) -> list[float]:
    """Return lengths that fill some room. Those with a ratio share what the rest leave, in whole pixels.

    One whose share would be less than its minimum keeps that, and the others share again.
    """
    lengths = list(minimums)
    sharing = [at for at, ratio in enumerate(ratios) if ratio > 0]
    room -= sum(minimums) - sum(minimums[at] for at in sharing)
    while total := sum(ratios[at] for at in sharing):
        too_large = {at for at in sharing if room * ratios[at] / total < minimums[at]}
        if not too_large:
            break
        room -= sum(minimums[at] for at in sharing if at in too_large)
        sharing = [at for at in sharing if at not in too_large]
    given = ratio_so_far = 0.0
    for at in sharing:
        ratio_so_far += ratios[at]
        end = room if at == sharing[-1] else math.floor(room * ratio_so_far / total + _ROUNDING)
        lengths[at] = max(end - given, minimums[at])
        given += lengths[at]
    return lengths


def _stack(node: Node, axis: int) -> Iterator[Place]:
    start, room = node.inner_span(axis)
    return (_fitted(child, axis, start, room) for child in node.shown_members())


def _box(node: Node, axis: int) -> Iterator[Place]:
    if axis != (node.kind is Column):
        yield from _stack(node, axis)
        return
    children = node.shown_members()
    gap = node.widget.gap
    start, room = node.inner_span(axis)
    room -= gap * (len(children) - 1)
    ratios = [child.control.stretch * _expands(child, axis) for child in children]
    lengths = _shared_out(room, [child.minimum[axis] for child in children], ratios)
    start += math.floor(max(room - sum(lengths), 0) * node.widget.align / 2)
    for child, length in zip(children, lengths, strict=True):
        yield _fitted(child, axis, start, length)
        start += length + gap


def _grid(node: Node, axis: int) -> Iterator[Place]:
    lines = grid_lines(node, axis)
    gap = node.widget.gap[axis]
    start, room = node.inner_span(axis)
    minimums = [max(child.minimum[axis] for child in line) for line in lines]
    ratios = [float(any(_expands(child, axis) for child in line)) for line in lines]
    for line, length in zip(lines, _shared_out(room - gap * (len(lines) - 1), minimums, ratios), strict=True):
        yield from (_fitted(child, axis, start, length) for child in line)
        start += length + gap


def _center(node: Node, axis: int) -> Iterator[Place]:
    start, room = node.inner_span(axis)
    return ((child, start + (room - child.minimum[axis]) // 2, child.minimum[axis]) for child in node.shown_members())


def _scroll(node: Node, axis: int) -> Iterator[Place]:
    view = metrics.view_length(node, axis)
    start = -metrics.scroll_offset(node, axis)
    for child in node.shown_members():
        fills_view = _expands(child, axis) or not metrics.scrolls(node, axis)
        yield _fitted(child, axis, start, view if fills_view else 0)


def _tabs(node: Node, axis: int) -> Iterator[Place]:
    style = node.skin.style("tab_page")
    bar = metrics.tab_bar_height(node) if axis else 0
    start, room = node.inner_span(axis)
    start += bar + style.padding[axis]
    room -= bar + metrics.padding_along(style, axis)
    return (_fitted(page, axis, start, room) for page in node.members())


_ARRANGERS: dict[type | None, Callable[[Node, int], Iterator[Place]]] = {
    Row: _box,
    Column: _box,
    Grid: _grid,
    Center: _center,
    Scroll: _scroll,
    Tabs: _tabs,
}
