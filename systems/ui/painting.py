"""What each kind of control draws."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mainframe_ecs.components.canvas.figures import OPAQUE_WHITE, Align, Form, Part, Patch, Words
from mainframe_ecs.components.text import carets
from mainframe_ecs.components.textures.texture import repeating
from mainframe_ecs.components.ui.containers import Scroll, Tabs
from mainframe_ecs.components.ui.theme import restyled
from mainframe_ecs.components.ui.widgets import (
    Button,
    CheckBox,
    ColorRect,
    Label,
    OptionList,
    ProgressBar,
    Slider,
    Stretch,
    TextField,
    TextureRect,
)
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.bars import bar_of, filled_length, filled_part
from mainframe_ecs.systems.ui.field_view import FieldView
from mainframe_ecs.systems.ui.metrics import box_along, padded, padding_along
from mainframe_ecs.systems.ui.node import Box, Node
from mainframe_ecs.systems.ui.shapes import plain, stroke, styled_box
from mainframe_ecs.systems.ui.skin import CLEAR, faded

_SHADE_REACH = 2e4  # pixels around a modal popup, which is past the edges of any window
_TICK = [0.24 + 0.52j, 0.43 + 0.71j, 0.77 + 0.31j]
_CHEVRON = [0.1 + 0.3j, 0.5 + 0.7j, 0.9 + 0.3j]


class DrawState(NamedTuple):
    """What the player is doing with one control, and whatever else its node leaves out."""

    is_hovered: bool = False
    is_pressed: bool = False
    is_focused: bool = False
    hovered_tab: int = -1
    shows_caret: bool = False
    share: float = 0  # of a progress bar


def parts_of(node: Node, state: DrawState) -> list[Part]:
    if min(node.size) <= 0:
        return []
    parts: list[Part] = []
    skin = node.skin
    if node.popup and node.popup.modal:
        parts += styled_box((-_SHADE_REACH, -_SHADE_REACH, 2 * _SHADE_REACH, 2 * _SHADE_REACH), skin.style("shade"))
    if node.panel:
        parts += styled_box((0, 0, node.size[0], node.size[1]), skin.style(node.panel_part, (), node.panel.style))
    if paint := _PAINTERS.get(node.kind):
        parts += paint(node, state)
    if state.is_focused:
        box = metrics.tab_boxes(node)[metrics.current_tab(node)] if node.kind is Tabs and node.members() else None
        parts += styled_box(box or node.inner_box(), skin.style("focus"))
    return [part for part in parts if not isinstance(part, Words) or part.text]


def _states(node: Node, state: DrawState) -> tuple[str, ...]:
    widget = node.widget
    states = ("checked",) * getattr(widget, "checked", False)
    if getattr(widget, "disabled", False):
        return *states, "disabled"
    return states + ("focus",) * state.is_focused + ("hover",) * state.is_hovered + ("pressed",) * state.is_pressed


def _line(node: Node, text: str, style: Any, box: Box, align: Align = Align.START) -> Words:
    words = node.skin.words(text, style.text_color)
    return words._replace(align=align, vertical_align=Align.CENTER).placed_in(*box)


def _label(node: Node, state: DrawState) -> Iterator[Part]:
    yield from styled_box(node.inner_box(), node.skin.style("label"))
    yield metrics.label_words(node, is_wrapped=node.widget.wrap).placed_in(*node.inner_box())


def _color_rect(node: Node, state: DrawState) -> Iterator[Part]:
    yield plain(node.inner_box(), tuple(node.widget.color))


def _texture_rect(node: Node, state: DrawState) -> Iterator[Part]:
    picture = node.widget
    x, y, width, height = node.inner_box()
    if picture.texture is None or not (width and height):
        return
    texture = picture.texture
    u, v, across, down = metrics.picture_region(picture)
    if not (across and down):
        return
    if picture.stretch == Stretch.TILE:
        texture = repeating(texture)
        across, down = width, height
    elif picture.stretch != Stretch.FILL:
        ratios = width / across, height / down
        scale = {Stretch.CONTAIN: min(ratios), Stretch.COVER: max(ratios)}.get(picture.stretch, 1)
        share = 0 if picture.stretch == Stretch.KEEP else 0.5
        x, width, u, across = _fitted_span(x, width, u, across, scale, share)
        y, height, v, down = _fitted_span(y, height, v, down, scale, share)
    corner = complex(x + width * picture.flip_h, y + height * picture.flip_v)
    sideways = complex(-width if picture.flip_h else width)
    downwards = 1j * (-height if picture.flip_v else height)
    yield Patch(corner, sideways, downwards, OPAQUE_WHITE, Form.QUAD, texture, (u, v, across, down))


def _fitted_span(start: float, room: float, texel: float, texels: float, scale: float, share: float) -> Box:
    """Return where a scaled picture is drawn along one axis and which of its texels show. The excess is cut off."""
    length = min(texels * scale, room)
    shown = length / scale
    return start + (room - length) * share // 1, length, texel + (texels - shown) * share, shown


def _progress_bar(node: Node, state: DrawState) -> Iterator[Part]:
    bar = bar_of(node)
    yield from bar.patches(filled_length(state.share, bar.room))
    if node.widget.show_percent:
        style = node.skin.style("progress")
        percent = f"{state.share:.0%}"
        yield _line(node, percent, style, padded(node.inner_box(), style), Align.CENTER)


def _button(node: Node, state: DrawState) -> Iterator[Part]:
    button = node.widget
    skin = node.skin
    style = skin.style(metrics.button_part(node), _states(node, state))
    if not button.flat or state.is_hovered or state.is_pressed or button.checked:
        yield from styled_box(node.inner_box(), style)
    x, y, width, height = padded(node.inner_box(), style)
    if button.icon:
        across, down = button.icon.size
        text_width = skin.length(6) + metrics.text_length(skin.words(button.text), 0) if button.text else 0
        x += (width - across - text_width) * button.align // 2
        tint = faded(OPAQUE_WHITE, 0.4 if button.disabled else 1)
        corner = complex(x, y + (height - down) // 2)
        yield Patch(corner, complex(across), 1j * down, tint, Form.QUAD, button.icon, (0, 0, across, down))
        x += across + skin.length(6)
        width = text_width - skin.length(6)
    yield _line(node, button.text, style, (x, y, width, height), button.align)


def _check_box(node: Node, state: DrawState) -> Iterator[Part]:
    skin = node.skin
    check = node.widget
    style = skin.style("check_box", _states(node, state))
    x, y, _, height = padded(node.inner_box(), style)
    side = metrics.check_side(node)
    square = x, y + (height - side) // 2, side, side
    yield from styled_box(square, restyled(style, radius=side) if check.group else style)
    ink = faded(OPAQUE_WHITE, 0.4 if check.disabled else 1)
    if check.checked and check.group:
        yield Patch(complex(x, square[1]) + side * (0.28 + 0.28j), 0.44 * side + 0j, 0.44j * side, ink, Form.DISC)
    elif check.checked:
        yield from stroke(square, _TICK, side / 7, ink)
    skipped = side + skin.length(8)
    text_width = metrics.text_length(skin.words(check.text), 0)  # so that right-to-left text stays beside its box
    yield _line(node, check.text, style, (x + skipped, y, text_width, height))


def _slider(node: Node, state: DrawState) -> Iterator[Part]:
    skin = node.skin
    axis = int(node.widget.vertical)
    states = _states(node, state)
    calm = ("disabled",) * node.widget.disabled
    track = metrics.slider_track(node)
    start, room = node.inner_span(1 - axis)

    def centred(style: Any) -> tuple[float, float]:
        thickness = padding_along(style, 1 - axis)
        return start + (room - thickness) // 2, thickness

    groove = box_along(axis, (track.start, track.travel + track.handle), centred(skin.style("slider")))
    travelled = round(track.travel * metrics.share_of_range(node.widget))
    handle = track.start + (track.travel - travelled if axis else travelled), track.handle
    yield from styled_box(groove, skin.style("slider", calm))
    yield from styled_box(filled_part(groove, axis == 1, travelled + track.handle / 2), skin.style("slider_fill", calm))
    style = skin.style("slider_handle", states)
    yield from styled_box(box_along(axis, handle, centred(style)), style)


def _option_list(node: Node, state: DrawState) -> Iterator[Part]:
    options = node.widget
    skin = node.skin
    style = skin.style("button", _states(node, state))
    x, y, width, height = padded(node.inner_box(), style)
    side = skin.length(10)
    yield from styled_box(node.inner_box(), style)
    if 0 <= options.selected < len(options.items):
        yield _line(node, options.items[options.selected], style, (x, y, width - skin.length(20), height))
    sign = x + width - side, y + (height - side) // 2, side, side
    yield from stroke(sign, _CHEVRON, max(side / 6, 1), style.text_color)


def _text_field(node: Node, state: DrawState) -> Iterator[Part]:
    skin = node.skin
    style = skin.style("field", _states(node, state))
    view = FieldView(node)
    words = view.words._replace(color=style.text_color)
    yield from styled_box(node.inner_box(), style)
    if state.is_focused and view.caret != view.mark:
        for left, top, right, bottom in carets.selection_boxes(words, view.shown(view.mark), view.shown(view.caret)):
            yield from styled_box((left, top, right - left, bottom - top), skin.style("selection"))
    yield words
    if not words.text:
        hint = _line(node, node.widget.placeholder, style, view.box, node.widget.align)
        yield hint._replace(color=faded(hint.color, 0.45))
    if style.texture is None and style.fill[3] >= 1:
        # The clip is the whole field's, so a long line would run over the padding and the border.
        x, _, width, _ = node.inner_box()
        left, top, room, height = view.box
        yield plain((x, top, left - x - 1, height), style.fill)
        yield plain((left + room, top, x + width - left - room, height), style.fill)
        yield from styled_box(node.inner_box(), restyled(style, fill=CLEAR))
    if state.shows_caret:
        left, top, _, bottom = carets.caret_box(words, view.shown(view.caret))
        yield plain((round(left), top, skin.length(1), bottom - top), style.text_color)


def _scroll(node: Node, state: DrawState) -> Iterator[Part]:
    for axis in (0, 1):
        if not (reach := metrics.scroll_range(node, axis)):
            continue
        track = metrics.scroll_track(node, axis)
        thickness = metrics.bar_thickness(node, axis)
        across = node.size[1 - axis] - thickness, thickness
        handle = round(track.travel * metrics.scroll_offset(node, axis) / reach), track.handle
        yield from styled_box(box_along(axis, (0, track.travel + track.handle), across), node.skin.style("scroll_bar"))
        yield from styled_box(box_along(axis, handle, across), node.skin.style("scroll_handle", _states(node, state)))


def _tabs(node: Node, state: DrawState) -> Iterator[Part]:
    x, y, width, height = node.inner_box()
    bar = metrics.tab_bar_height(node)
    current = metrics.current_tab(node)
    yield from styled_box((x, y + bar, width, height - bar), node.skin.style("tab_page"))
    for at, (title, box) in enumerate(zip(metrics.tab_titles(node), metrics.tab_boxes(node), strict=True)):
        style = node.skin.style("tab", ("checked",) * (at == current) + ("hover",) * (at == state.hovered_tab))
        yield from styled_box(box, style)
        yield _line(node, title, style, box, Align.CENTER)


_PAINTERS: dict[type | None, Callable[[Node, DrawState], Iterator[Part]]] = {
    Label: _label,
    ColorRect: _color_rect,
    TextureRect: _texture_rect,
    ProgressBar: _progress_bar,
    Button: _button,
    CheckBox: _check_box,
    Slider: _slider,
    OptionList: _option_list,
    TextField: _text_field,
    Scroll: _scroll,
    Tabs: _tabs,
}
