"""Controls in the editor's manner. Each notes where it is under its name, so that a test can click it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from typing import Any

from imgui_bundle import icons_fontawesome_6, imgui

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.editor.ui.backend import Backend

Box = tuple[complex, complex]
ACCENT = (0.4, 0.68, 1, 1)
WARNING = (1, 0.72, 0.3, 1)
WHITE = (1, 1, 1, 1)
_LABEL_SHARE = 0.44  # of a row

_SMALL_TOOL = 22  # pixels wide
_INDENT = 10
_SEARCH_WIDTH = 250
_TOOLTIP_WIDTH = 420

spots: dict[str, Box] = {}
_margins = [0]  # that rows leave at their right


def vec(point: complex) -> Any:
    return imgui.ImVec2(point.real, point.imag)


def point(pair: Any) -> complex:
    return complex(pair.x, pair.y)


def packed(color: Sequence[float], alpha: float = 1) -> int:
    return int(imgui.get_color_u32(imgui.ImVec4(color[0], color[1], color[2], color[3] * alpha)))


def icon(name: str) -> str:
    return str(getattr(icons_fontawesome_6, "ICON_FA_" + name.upper().replace("-", "_")))


def note(name: str) -> Box:
    """Record the last control's box under a name, for tests to click, and return it."""
    box = spots[name] = point(imgui.get_item_rect_min()), point(imgui.get_item_rect_max())
    return box


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def tool(
    glyph: str, title: str, does: str, *, key: str = "", on: bool = False, enabled: bool = True, inline: bool = True
) -> bool:
    """Draw an icon button that lights up while it is `on`. Unless `inline` is false, the next control follows it."""
    wrap(imgui.calc_text_size(icon(glyph)).x + 2 * imgui.get_style().frame_padding.x)
    imgui.begin_disabled(not enabled)
    with lit(on):
        clicked = bool(imgui.button(f"{icon(glyph)}##{title}"))
    imgui.end_disabled()
    note(title)
    tooltip(f"{title}{f' ({key})' if key else ''}: {does}")
    if inline:
        imgui.same_line(0, 3)
    return clicked


@contextmanager
def lit(is_on: bool) -> Iterator[None]:
    """Light up the buttons in the block."""
    for part in (imgui.Col_.button, imgui.Col_.button_hovered) * is_on:
        imgui.push_style_color(part, imgui.get_style_color_vec4(imgui.Col_.button_active))
    try:
        yield
    finally:
        imgui.pop_style_color(2 * is_on)


def small_tool(glyph: str, title: str, does: str, *, enabled: bool = True, color: Sequence[float] = ()) -> bool:
    """Draw an icon that can be clicked, with no box around it."""
    clicked = bool(imgui.invisible_button(title, (_SMALL_TOOL - 2, imgui.get_frame_height()))) and enabled
    low, high = note(title)
    is_hot = enabled and imgui.is_item_hovered()
    shade = WHITE if is_hot else color or tuple(imgui.get_style_color_vec4(imgui.Col_.text_disabled))
    corner = (low + high - point(imgui.calc_text_size(icon(glyph)))) / 2
    imgui.get_window_draw_list().add_text(vec(corner), packed(shade, 1 if enabled else 0.25), icon(glyph))
    tooltip(f"{title}: {does}")
    return clicked


def before(glyph: str, title: str, does: str, *, color: Sequence[float] = ()) -> bool:
    """Start a row with a small tool."""
    clicked = small_tool(glyph, title, does, color=color)
    imgui.same_line(0, 2)
    return clicked


def beside(glyph: str, title: str, does: str, *, enabled: bool = True) -> bool:
    """End a row that was `narrowed` with a small tool."""
    imgui.same_line(0, 2)
    return small_tool(glyph, title, does, enabled=enabled)


def at_right(glyph: str, title: str, does: str, *, enabled: bool = True) -> bool:
    """Draw a small tool over the right end of the last row."""
    right = imgui.get_item_rect_max().x
    imgui.same_line()
    imgui.set_cursor_screen_pos((right - _SMALL_TOOL - 4, imgui.get_cursor_screen_pos().y))
    return small_tool(glyph, title, does, enabled=enabled)


@contextmanager
def narrowed(tools: int) -> Iterator[None]:
    """Have the rows in the block leave room for some small tools after them."""
    _margins.append(tools * _SMALL_TOOL)
    try:
        yield
    finally:
        _margins.pop()


@contextmanager
def indented() -> Iterator[None]:
    imgui.indent(_INDENT)
    try:
        yield
    finally:
        imgui.unindent(_INDENT)


def branch(title: str, *, count: int | None = None, is_open: bool = True) -> bool:
    """Draw a row that folds those under it, and return whether they show."""
    flags = imgui.TreeNodeFlags_.no_tree_push_on_open | imgui.TreeNodeFlags_.frame_padding
    text = title if count is None else f"{title} ({count})"
    shown = bool(imgui.tree_node_ex(f"{text}###{title}", flags | imgui.TreeNodeFlags_.default_open * is_open))
    note(title)
    return shown


@contextmanager
def popup(name: str) -> Iterator[bool]:
    is_open = bool(imgui.begin_popup(name))
    try:
        if is_open and imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        yield is_open
    finally:
        if is_open:
            imgui.end_popup()


@contextmanager
def menu(name: str, *, enabled: bool = True) -> Iterator[bool]:
    if not (is_open := bool(imgui.begin_menu(name, enabled))):
        note(f"Menu {name}")
    try:
        yield is_open
    finally:
        if is_open:
            imgui.end_menu()


def menu_item(
    text: str, *, glyph: str = "", shortcut: str = "", does: str = "", enabled: bool = True, spot: str = ""
) -> bool:
    clicked = bool(imgui.internal.menu_item_ex(text, icon(glyph) if glyph else "", shortcut, False, enabled))
    note(spot or text)
    tooltip(does)
    return clicked


def search_box(name: str, prompt: str, text: str) -> tuple[bool, str]:
    """Draw a text field that has the caret when its popup opens. Return whether Enter was pressed, and its text."""
    if imgui.is_window_appearing():
        imgui.set_keyboard_focus_here()
    imgui.set_next_item_width(_SEARCH_WIDTH)
    typed = str(imgui.input_text_with_hint(f"##{name}", prompt, text)[1])
    note(name)
    return bool(imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)), typed


def dropped(kind: str) -> int | None:
    """Return the number that was just dragged onto the last control, if it is of some kind."""
    if not imgui.begin_drag_drop_target():
        return None
    payload = imgui.accept_drag_drop_payload_py_id(kind)
    imgui.end_drag_drop_target()
    return int(payload.data_id) if payload else None


def wrap(width: float) -> None:
    """Start a new row unless this one has that much room left."""
    if imgui.get_content_region_avail().x < width and imgui.internal.get_current_window().dc.is_same_line:
        imgui.new_line()


def shortened(text: str, width: float) -> str:
    while len(text) > 4 and imgui.calc_text_size(text).x > width:
        text = text.removesuffix("…")[:-1] + "…"
    return text


def tooltip(text: str) -> None:
    is_hovered = imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_disabled | imgui.HoveredFlags_.delay_short)
    if text and is_hovered and imgui.begin_tooltip():
        imgui.push_text_wrap_pos(_TOOLTIP_WIDTH)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def gap() -> None:
    imgui.dummy((8, 0))
    imgui.same_line(0, 3)


def button(label: str, *, enabled: bool = True, wide: bool = False) -> bool:
    imgui.begin_disabled(not enabled)
    clicked = bool(imgui.button(label, (-1 if wide else 0, 0)))
    imgui.end_disabled()
    note(label)
    return clicked


def choice(label: str, chosen: bool) -> bool:
    wrap(imgui.get_frame_height() + imgui.get_style().item_inner_spacing.x + imgui.calc_text_size(label, True).x)
    clicked = bool(imgui.radio_button(label, chosen))
    note(label)
    return clicked


def hint(text: str, color: Sequence[float] | None = None) -> None:
    imgui.push_style_color(
        imgui.Col_.text, imgui.ImVec4(*color) if color else imgui.get_style_color_vec4(imgui.Col_.text_disabled)
    )
    imgui.push_text_wrap_pos(0)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def section(title: str, *, is_open: bool = True, has_tool: bool = False) -> bool:
    if has_tool:
        imgui.set_next_item_allow_overlap()
    imgui.push_style_color(imgui.Col_.header, imgui.get_style_color_vec4(imgui.Col_.frame_bg))
    shown = bool(imgui.collapsing_header(title, imgui.TreeNodeFlags_.default_open if is_open else 0))
    imgui.pop_style_color()
    note(title)
    return shown


@contextmanager
def panel(name: str, size: tuple[float, float] = (0, 0), *, flags: int = 0, padded: bool = True) -> Iterator[None]:
    imgui.begin_child(name, size, imgui.ChildFlags_.always_use_window_padding if padded else 0, flags)
    try:
        yield
    finally:
        imgui.end_child()


@contextmanager
def scope(key: object) -> Iterator[None]:
    imgui.push_id(str(key))
    try:
        yield
    finally:
        imgui.pop_id()


def label(text: str, most: float = _LABEL_SHARE, *, least: float = _LABEL_SHARE) -> None:
    """Draw the left part of a row. The next control fills the rest."""
    start = imgui.get_cursor_pos_x()
    room = imgui.get_content_region_avail().x
    taken = start - imgui.get_style().window_padding.x  # so that the controls of indented rows line up with the rest
    usual = (room + taken) * least - taken if taken < 4 * _SMALL_TOOL else room * least
    width = min(max(imgui.calc_text_size(text).x + 8, usual), room * most)
    shown = shortened(text, width - 4)
    imgui.align_text_to_frame_padding()
    imgui.text_unformatted(shown)
    if shown != text:
        tooltip(text)
    imgui.same_line()
    imgui.set_cursor_pos_x(start + width)
    imgui.set_next_item_width(-1 - _margins[-1])


def heading(text: str, remark: str) -> None:
    """Draw a label on a line of its own. The next control fills the line under it."""
    imgui.text_unformatted(text)
    imgui.same_line()
    imgui.text_disabled(remark)
    imgui.set_next_item_width(-1 - _margins[-1])


def field(
    name: str, value: Any, *, is_color: bool = False, options: Sequence[str] = (), step: float = 0.05, sign: str = ""
) -> Any:
    """Draw a row that suits a value's type, and return the new value, or None while there is none."""
    label(name, 0.88 if isinstance(value, bool) else 0.56 if isinstance(value, tuple) else 0.64)
    return control(name, value, is_color=is_color, options=options, step=step, sign=sign)


def control(
    name: str, value: Any, *, is_color: bool = False, options: Sequence[str] = (), step: float = 0.05, sign: str = ""
) -> Any:
    """Draw the right part of a row. `sign` is shown after a number."""
    changed, new = _control(f"##{name}", value, is_color, options, step, sign)
    note(name)
    return new if changed else None


def text_once(name: str, value: str) -> str | None:
    """Draw a text field that reports only when the typing ends, since its halfway states may not be valid."""
    _, typed = imgui.input_text(f"##{name}", value, imgui.InputTextFlags_.auto_select_all)
    note(name)
    return str(typed) if imgui.is_item_deactivated_after_edit() and typed != value else None


def _control(key: str, value: Any, is_color: bool, options: Sequence[str], step: float, sign: str) -> tuple[bool, Any]:
    new: Any
    if isinstance(value, Enum):
        members = list(type(value))
        changed, at = imgui.combo(key, members.index(value), [words(each.name) for each in members])
        return changed, members[at]
    if options:
        changed, at = imgui.combo(
            key, options.index(value) if value in options else -1, [each or "(none)" for each in options]
        )
        return changed, options[at]
    if isinstance(value, bool | str):
        changed, new = imgui.checkbox(key, value) if isinstance(value, bool) else imgui.input_text(key, value)
        return changed, new
    if is_color:
        changed, new = imgui.color_edit4(
            key, imgui.ImVec4(*value), imgui.ColorEditFlags_.no_inputs | imgui.ColorEditFlags_.alpha_bar
        )
        return changed, (new.x, new.y, new.z, new.w)
    if isinstance(value, int | float):
        return _number(key, value, step, sign)
    width = (imgui.calc_item_width() + 3) / len(value) - 3
    results = []
    imgui.begin_group()
    for at, each in enumerate(value):
        imgui.set_next_item_width(width)
        results.append(_number(f"{key} {at}", each, step, sign))
        note(f"{key[2:]} {'xyzw'[at]}")
        imgui.same_line(0, 3)
    imgui.end_group()
    return any(changed for changed, _ in results), tuple(new for _, new in results)


def _number(key: str, value: float, step: float, sign: str) -> tuple[bool, float]:
    """Draw a number field. imgui has 32 bits, so a number that was not changed must not be read back from it."""
    new: float
    if isinstance(value, int):
        changed, new = imgui.drag_int(key, min(max(value, -(2**31)), 2**31 - 1), 0.15)
    else:
        changed, new = imgui.drag_float(
            key, value, step, format=f"%.6g{sign}", flags=imgui.SliderFlags_.no_round_to_format
        )
        new = float(f"{new:.6g}")
        changed = changed and math.isfinite(new)
    return changed, new if changed else value


def picture(backend: Backend, cutout: Cutout, box: Box, *, tint: int = 0xFFFF_FFFF, fit: bool = True) -> None:
    """Draw an image in the middle of a box at its own proportions, or else filling the box."""
    x, y, width, height = cutout.region
    low, high = box
    across, down = cutout.texture.size
    if fit:
        size = complex(abs(width), abs(height))  # a negative one mirrors
        size *= min((high - low).real / max(size.real, 1), (high - low).imag / max(size.imag, 1))
        low, high = (low + high - size) / 2, (low + high + size) / 2
    corners = (x / across, y / down), ((x + width) / across, (y + height) / down)
    imgui.get_window_draw_list().add_image(backend.reference(cutout.texture), vec(low), vec(high), *corners, tint)


def swatch(backend: Backend, texture: Texture, box: Box) -> None:
    """Draw a whole texture in a small box, unless it is one that cannot be drawn."""
    with suppress(ValueError):
        picture(backend, Cutout(texture, (0, 0, *texture.size)), box)


def polyline(points: Array, color: Sequence[float], thickness: float = 1) -> None:
    imgui.get_window_draw_list().add_polyline(
        list(map(vec, points.tolist())), packed(color), thickness=thickness, flags=0
    )


def thumbnail(backend: Backend, name: str, cutout: Cutout | None, side: float, chosen: bool) -> bool:
    imgui.align_text_to_frame_padding()
    clicked = bool(imgui.selectable(f"##{name}", chosen, size=(side, side))[0])
    low, high = note(name)
    if cutout:
        picture(backend, cutout, (low + 5 + 5j, high - 5 - 5j))
    return clicked


def outline(box: Box, color: Sequence[float], thickness: float = 1, *, fill: float = 0) -> None:
    draw = imgui.get_window_draw_list()
    if fill:
        draw.add_rect_filled(vec(box[0]), vec(box[1]), packed(color, fill))
    if thickness:
        draw.add_rect(vec(box[0]), vec(box[1]), packed(color), thickness=thickness)


def has_focus() -> bool:
    """Return whether the current panel was the last to be clicked, and no menu, dropdown or dialog is open."""
    is_covered = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
    return bool(imgui.is_window_focused(imgui.FocusedFlags_.child_windows) and not is_covered)


def pressed(
    key: str, *, ctrl: bool = False, shift: bool = False, while_typing: bool = False, repeats: bool = False
) -> bool:
    """Return whether a key was just pressed with exactly these modifiers."""
    io = imgui.get_io()
    return (
        (while_typing or not io.want_text_input)
        and (io.key_ctrl, io.key_shift) == (ctrl, shift)
        and imgui.is_key_pressed(getattr(imgui.Key, key), ctrl or repeats)
    )
