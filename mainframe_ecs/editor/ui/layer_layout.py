"""The inspector's rows for a tile layer's chunk size, bounds and anchor."""

from typing import Any

from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.editor.layers import change_layout, fitting_bounds
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui.widgets import field, hint, tooltip, words

_ANCHORS = {"": None} | {words(each.name): each for each in Anchor}


def layout_rows(editor: Editor, layer: TileMapLayer) -> None:
    if cells_of(layer).loader:
        return hint("The game streams this layer, and sets its chunk size and bounds.")
    if (size := field("Chunk size", layer.chunk_size)) is not None:
        _change(editor, layer, "chunk_size", min(max(size, 1), 64))
    tooltip("The edge of a chunk in cells, for drawing and physics. It never shows in the picture")
    if (is_bounded := field("Bounded", layer.bounds is not None)) is not None:
        _change(editor, layer, "bounds", fitting_bounds(layer) if is_bounded else None)
    tooltip("A bounded layer has cells only inside a rectangle. Any other is endless")
    if (bounds := layer.bounds) is None:
        return
    if (corner := field("First cell", bounds[:2])) is not None:
        _change(editor, layer, "bounds", (*corner, *bounds[2:]))
    if (counts := field("Columns, rows", bounds[2:])) is not None:
        _change(editor, layer, "bounds", (*bounds[:2], max(counts[0], 1), max(counts[1], 1)))
    shown = "" if layer.anchor is None else words(layer.anchor.name)
    if (anchor := field("Anchor", shown, options=list(_ANCHORS))) is not None:
        _change(editor, layer, "anchor", _ANCHORS[anchor])
    tooltip("The point of the bounds that lies at the layer's position")


def _change(editor: Editor, layer: TileMapLayer, name: str, value: Any) -> None:
    with editor.attempt():
        if erased := change_layout(editor.document.history, layer, merge=(id(layer), name), **{name: value}):
            editor.problem = f"{erased} cells were outside those bounds, and are erased. Undo brings them back."
