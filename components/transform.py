"""Where an entity is, relative to its parent. A missing part is the identity."""

import numpy as np

from mainframe_ecs.components.affine import IDENTITY, Affine
from mainframe_ecs.components.canvas.layer import CanvasLayer, both_axes
from mainframe_ecs.components.schema.fields import Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import UNPLACED
from mainframe_ecs.components.storage.store import Store


class Position(Component):
    """In pixels, with +Y down."""

    xy: Vec2


class Rotation(Component):
    """In radians, clockwise on screen."""

    requires = (Position,)

    angle: float


class Scale(Component):
    """A factor for each axis, or one number for both. A negative factor mirrors."""

    requires = (Position,)

    xy: Vec2 = field((1, 1), convert=both_axes)


def lineage(store: Store, entity: int) -> list[int]:
    """The indices of an entity and its ancestors, up to the root of its canvas."""
    line, layered = [store.ids.index(entity)], store.versions(CanvasLayer).latest
    while parent := store.tree.parent.item(line[-1]):
        number = store.ids.table.item(line[-1])
        if layered and number != UNPLACED and CanvasLayer in store.tables[number].columns:
            break
        line.append(parent)
    return line


def global_transform(store: Store, entity: int) -> Affine:
    """One entity's transform on its canvas as it is now, found by walking up its parents."""
    own, *ancestors = lineage(store, entity)
    result = local_transform(store, own)
    for index in ancestors:
        result = local_transform(store, index) @ result
    return result


def local_transform(store: Store, index: int) -> Affine:
    number, row = store.ids.table.item(index), store.ids.row.item(index)
    columns = {} if number == UNPLACED else store.tables[number].columns
    if Position not in columns:
        return IDENTITY
    origin = columns[Position].complex("xy").item(row)
    if Rotation not in columns and Scale not in columns:
        return Affine(1 + 0j, 1j, origin)
    turn = complex(np.exp(1j * columns[Rotation].arrays["angle"][row])) if Rotation in columns else 1
    width, height = columns[Scale].arrays["xy"][row].tolist() if Scale in columns else (1, 1)
    return Affine(turn * width, turn * 1j * height, origin)
