"""The bar over the 2D view, and the shortcuts of its tools."""

from imgui_bundle import imgui

from mainframe_ecs.components.tiles.cell import FLIP_H, FLIP_V, TRANSPOSE
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import gap, pressed, tool

_TOOLS = {
    Tool.NODES: ("arrow-pointer", "q", "pick, move and box-select entities"),
    Tool.SELECT: ("vector-square", "s", "drag over cells, then drag, cut, copy, paste or delete them. Esc deselects"),
    Tool.PAINT: ("pencil", "d", "paint the palette's choice. Shift+drag draws a line, and Ctrl+Shift+drag a rect"),
    Tool.LINE: ("slash", "l", "drag a line of cells"),
    Tool.RECT: ("square", "r", "drag a filled rectangle"),
    Tool.BUCKET: ("fill-drip", "b", "fill the cells that are like the one you click"),
    Tool.PICKER: ("eye-dropper", "p", "click for a tile, or drag for a pattern. Ctrl+click does it from any tool"),
}
_SLIDER = 104  # pixels wide
_NAME = 60  # pixels; a layer's name is shortened, but to no less
_TURNS = (
    ("rotate-left", "Turn left", "z", {"turns": -1}),
    ("rotate-right", "Turn right", "x", {"turns": 1}),
    ("left-right", "Flip horizontally", "c", {"h": True}),
    ("up-down", "Flip vertically", "v", {"v": True}),
)


def draw_paint_bar(editor: Editor, *, takes_keys: bool) -> None:
    painter = editor.painter
    brush = editor.painter.brush
    for each, (glyph, key, does) in _TOOLS.items():
        if tool(glyph, each.value, does, key=key.upper(), on=painter.tool is each) or (takes_keys and pressed(key)):
            painter.use(each)
    if tool(
        "eraser", "Eraser", "erase in the tool's shape. A right drag erases with any tool", key="E", on=painter.erasing
    ) or (takes_keys and pressed("e")):
        painter.erasing = not painter.erasing
        if painter.tool in (Tool.NODES, Tool.SELECT, Tool.PICKER):
            painter.use(Tool.PAINT)
    gap()
    for glyph, title, key, change in _TURNS:
        flag = FLIP_H if "h" in change else FLIP_V if "v" in change else TRANSPOSE
        if tool(glyph, title, "for the next strokes", key=key.upper(), on=bool(brush.facing.alternative & flag)) or (
            takes_keys and pressed(key)
        ):
            brush.turn(change["turns"]) if "turns" in change else brush.flip(h="h" in change, v="v" in change)
    gap()
    _options(editor)
    gap()
    _layers(editor, takes_keys)


def _options(editor: Editor) -> None:
    painter = editor.painter
    brush = editor.painter.brush
    brush.random ^= tool(
        "dice", "Random tile", "paint any of the chosen tiles, by their probabilities", on=brush.random
    )
    if brush.random:
        widgets.wrap(_SLIDER)
        imgui.set_next_item_width(_SLIDER)
        brush.scattering = imgui.slider_float(
            "##scattering", brush.scattering, 0, 1, "Scatter %.2f", imgui.SliderFlags_.always_clamp
        )[1]
        widgets.note("Scattering")
        widgets.tooltip("Scattering: the share of cells that a stroke leaves out")
        imgui.same_line(0, 3)
    if painter.tool is Tool.BUCKET:
        does = "fill only the cells that join. With it off, every cell that matches"
        painter.contiguous ^= tool("link", "Contiguous", does, on=painter.contiguous)


def _layers(editor: Editor, takes_keys: bool) -> None:
    editor.show_grid ^= tool("border-all", "Grid", "show the borders of cells and chunks", on=editor.show_grid)
    editor.highlight ^= tool("layer-group", "Highlight", "dim the other layers", on=editor.highlight)
    for glyph, title, key, step in (
        ("chevron-left", "Previous layer", "page_up", -1),
        ("chevron-right", "Next layer", "page_down", 1),
    ):
        if tool(glyph, title, "switch to that sibling", key=widgets.words(key)) or (takes_keys and pressed(key)):
            editor.switch_layer(step)
    name = f" {(editor.entity and editor.document.world.name(editor.entity)) or 'Layer'}"
    widgets.wrap(min(imgui.calc_text_size(name).x, _NAME))
    imgui.align_text_to_frame_padding()
    imgui.text_unformatted(widgets.shortened(name, imgui.get_content_region_avail().x))


def take_selection_keys(editor: Editor, *, in_list: bool, in_view: bool) -> None:
    painter = editor.painter
    layer = editor.layer
    if pressed("escape"):
        painter.escape()
    if (in_list or in_view) and (pressed("delete") or pressed("backspace")):
        if in_list:
            editor.do(nodes.delete, editor.document, editor.selection)
        elif layer:
            editor.do(painter.delete, layer)
    if layer:
        for key, action in (("x", painter.cut), ("c", painter.copy), ("v", lambda layer: painter.paste())):
            if pressed(key, ctrl=True):
                editor.do(action, layer)
