"""How far a world's picture reaches."""

from typing import Any

import numpy as np

from mainframe_ecs.components.affine import Affine, Bounds
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.systems.transforms import current_transforms
from mainframe_ecs.world import World


def drawn_boxes(world: World) -> tuple[Array, Array]:
    """For each thing that draws: its entity, and the left, top, right and bottom of its box on its canvas."""
    own: list[tuple[int, Bounds]] = []
    for entity, layer in world.objects(TileMapLayer):
        if (used := layer.get_used_rect())[2]:
            box = layer._grid.bounds(as_range(used)).padded(-layer._grid.size / 2)
            own.append((entity, box.grown(*layer.tile_set._table.reach)))
    for entity, figure in (*world.objects(Drawing), *world.objects(Text)):
        own += [(entity, drawn)] if (drawn := figure._pick_bounds()) else []
    entities, boxes = [np.array([each for each, _ in own], np.int64)], [np.reshape([box for _, box in own], (-1, 4))]
    kind: Any
    for kind in (Sprite, AnimatedSprite):
        if len(sprites := world._store.select_all(kind).entities):
            rects = world.get(sprites, kind).get_rect()
            entities.append(sprites)
            boxes.append(np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]]))
    placed: Affine = current_transforms(world._store).of(np.concatenate(entities) & INDEX)
    return np.concatenate(entities), np.column_stack(placed.bounds(Bounds(*np.concatenate(boxes).T)))


def extent_of(world: World, under: int | None = None) -> tuple[float, ...]:
    """The whole pixels around what the world's own canvas draws, of everything or of one branch."""
    (entities, boxes), tree = drawn_boxes(world), world._store.tree
    shown = ~np.isin(entities & INDEX, tree.with_descendants(world._store.select_all(CanvasLayer).entities & INDEX))
    if under is not None:
        shown &= np.isin(entities & INDEX, tree.with_descendants(np.array([under & INDEX])))
    corners = np.round(boxes[shown] if shown.any() else [(0, 0, 1, 1)], 6)
    low, high = np.floor(corners[:, :2].min(axis=0)), np.ceil(corners[:, 2:].max(axis=0))
    return *low.tolist(), *np.maximum(high - low, 1).tolist()
