"""The bar over the 2D view while entities are being edited, and the shortcuts of its tools."""

from imgui_bundle import imgui

from mainframe_ecs.editor.entity_tools import Gizmo
from mainframe_ecs.editor.locks import locks_of, toggle_locks
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.widgets import gap, pressed, tool

_GIZMOS = {
    Gizmo.SELECT: ("arrow-pointer", "q", "pick and drag entities, and resize their shapes by the handles"),
    Gizmo.MOVE: ("up-down-left-right", "w", "drag an arrow to move along it"),
    Gizmo.ROTATE: ("rotate", "e", "drag the ring. Shift turns by 15 degrees"),
    Gizmo.SCALE: ("up-right-and-down-left-from-center", "r", "drag a box to stretch along an axis, or both"),
}
_STEP_WIDTH = 62
_LARGEST_STEP = 4096


def draw_entity_bar(editor: Editor, *, takes_keys: bool) -> None:
    tools = editor.tools
    for gizmo, (glyph, key, does) in _GIZMOS.items():
        has_key = editor.layer is None or key in "qw"  # on a layer, the others are the paint tools'
        is_clicked = tool(glyph, f"{gizmo.value} tool", does, key=key.upper() * has_key, on=tools.gizmo is gizmo)
        if is_clicked or (takes_keys and has_key and pressed(key)):
            tools.gizmo = gizmo
    gap()
    is_clicked = tool("magnet", "Snap to grid", "move, resize and nudge by the grid's step", key="G", on=tools.snaps)
    tools.snaps ^= is_clicked or (takes_keys and pressed("g"))
    imgui.set_next_item_width(_STEP_WIDTH)
    flags = imgui.SliderFlags_.always_clamp
    tools.grid_step = imgui.drag_int("##step", tools.grid_step, 0.2, 1, _LARGEST_STEP, "%d px", flags)[1]
    widgets.note("Grid step")
    widgets.tooltip("The grid's step")
    imgui.same_line(0, 3)
    gap()
    is_locked = bool(editor.selection) and locks_of(editor.document).issuperset(editor.selection)
    does = "keep the view from picking or moving what is selected"
    if tool("lock", "Lock selection", does, key="Ctrl+L", on=is_locked, enabled=bool(editor.selection)):
        toggle_locks(editor.document, editor.selection)
    does = "show colliders, areas, map objects, lights, paths, camera limits and the selected layer's collision"
    tools.shows_outlines ^= tool("draw-polygon", "Outlines", does, key="O", on=tools.shows_outlines)
    imgui.align_text_to_frame_padding()
    imgui.text_disabled("  Click an entity, here or in the list. Esc cancels" if tools.picking else "")
