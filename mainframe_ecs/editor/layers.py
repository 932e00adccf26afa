"""Edits of how a tile layer keeps its cells: its chunk size, its bounds and its anchor."""

from typing import Any

from mainframe_ecs.components.tiles.cell_map import cells_of, set_layout
from mainframe_ecs.components.tiles.coords import Rect
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.editor.history import History

_FIRST_BOUNDS = 0, 0, 32, 18  # of an empty layer, in cells


def change_layout(history: History, layer: TileMapLayer, *, merge: object = None, **changes: Any) -> int:
    """Set `chunk_size`, `bounds` or `anchor`, and return how many cells were erased as they are out of bounds.

    Going back in the same drag brings them back.
    """
    history.retract(merge)
    layout = _layout_of(layer) | changes
    if layout["bounds"] is None:
        layout["anchor"] = None
    if layout == _layout_of(layer):
        return 0
    before = _Layout(layer)
    erased = set_layout(layer, **layout)
    with history.edit(f"Set {', '.join(changes)}", before, merge=merge):
        return erased


def fitting_bounds(layer: TileMapLayer) -> Rect:
    """Return bounds that hold all of a layer's cells."""
    used = layer.get_used_rect()
    return used if used[2] else _FIRST_BOUNDS


def _layout_of(layer: TileMapLayer) -> dict[str, Any]:
    return {"chunk_size": layer.chunk_size, "bounds": layer.bounds, "anchor": layer.anchor}


class _Layout:
    """A memento of a layer's layout. Each change gives the layer a new pool, so the old one keeps its cells."""

    def __init__(self, layer: TileMapLayer) -> None:
        self._layer = layer
        self._state = _layout_of(layer), cells_of(layer).pool

    def swap(self) -> None:
        layout, pool = self._state
        self._state = _layout_of(self._layer), cells_of(self._layer).pool
        set_layout(self._layer, **layout, source=pool)
