"""Where the editor tells of things: the Output tab, and the banner of what an import left out."""

from imgui_bundle import imgui

from mainframe_ecs.editor.state import Editor, Trouble
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import WARNING, WHITE, hint, panel

_BANNER = (0.3, 0.22, 0.08, 1)
_LINES_SHOWN = 4  # of the banner, which scrolls


def draw_output(editor: Editor) -> None:
    with panel("messages", (-32, 0)):
        for message in editor.messages:
            hint(message, WARNING if isinstance(message, Trouble) else WHITE)
        if imgui.get_scroll_y() >= imgui.get_scroll_max_y():
            imgui.set_scroll_here_y(1)
    imgui.same_line(0, 2)
    if widgets.tool("broom", "Clear Output", "remove these messages", inline=False):
        editor.messages = []


def draw_losses(editor: Editor) -> None:
    if not (losses := editor.tab.losses):
        return
    lines = sum(1 + len(things) for things in losses.values())
    height = min(lines, _LINES_SHOWN + 0.5) * imgui.get_text_line_height_with_spacing() + 14
    imgui.push_style_color(imgui.Col_.child_bg, imgui.ImVec4(*_BANNER))
    with panel("losses", (-76, height)):
        for heading, things in losses.items():
            hint(f"{widgets.icon('triangle-exclamation')}  {heading}", WARNING)
            for thing in things:
                hint(f"      {thing}", WHITE)
    imgui.pop_style_color()
    widgets.note("Losses")
    imgui.same_line()
    if widgets.button("Dismiss", wide=True):
        losses.clear()
    widgets.tooltip("The list stays in Output")


def draw_over_view(corner: complex, width: float, text: str, color: tuple[float, ...], name: str) -> None:
    """Draw a line of text on a dark strip, along the top of the 2D view."""
    size = widgets.point(imgui.calc_text_size(text, wrap_width=width - 16))
    box = widgets.spots[name] = corner, corner + complex(width, size.imag + 12)
    widgets.outline(box, (0.07, 0.07, 0.09, 1), 0, fill=0.88)
    at = widgets.vec(corner + 8 + 6j)
    font = imgui.get_font()
    imgui.get_window_draw_list().add_text(font, imgui.get_font_size(), at, widgets.packed(color), text, width - 16)
