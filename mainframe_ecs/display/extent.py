"""How far a world's picture reaches."""

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.systems.canvas.boxes import Use
from mainframe_ecs.systems.canvas.picking import Picker
from mainframe_ecs.systems.transforms.propagation import current_transforms
from mainframe_ecs.world import World, store_of


def drawn_boxes(world: World) -> tuple[Array, Array]:
    """Return each entity that draws, and the left, top, right and bottom of its box on its canvas."""
    store = store_of(world)
    own = store.service(Picker).boxes(Use.EXTENT).corners
    indices = (~np.isnan(own[:, 0])).nonzero()[0]
    placed = current_transforms(store).of(indices).bounds(Bounds(*own[indices].T))
    return store.ids.live[indices], np.column_stack(placed)


def extent_of(world: World, under: int | None = None) -> tuple[float, ...]:
    """Return the whole pixels around what the world's own canvas draws, of everything or of one branch."""
    entities, boxes = drawn_boxes(world)
    tree = store_of(world).tree
    shown = ~np.isin(entities & INDEX, tree.with_descendants(store_of(world).select_all(CanvasLayer).entities & INDEX))
    if under is not None:
        shown &= np.isin(entities & INDEX, tree.with_descendants(np.array([under & INDEX])))
    corners = np.round(boxes[shown] if shown.any() else [(0, 0, 1, 1)], 6)
    low, high = np.floor(corners[:, :2].min(axis=0)), np.ceil(corners[:, 2:].max(axis=0))
    return *low.tolist(), *np.maximum(high - low, 1).tolist()
