"""Where an entity is, relative to its parent. A missing part is the identity."""

from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import IDENTITY, Affine
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.fields import Vec2, field
from mainframe_ecs.components.storage.ids import UNPLACED
from mainframe_ecs.components.storage.store import Store


class Position(Component):
    """In pixels, with +Y down."""

    xy: Vec2


class Rotation(Component):
    """In radians, clockwise on screen."""

    requires = (Position,)

    angle: float


def _both_axes(value: Any, label: str) -> Any:
    return (value, value) if checks.numbers(value, label).ndim == 0 else value


class Scale(Component):
    """A factor for each axis, or one number for both. A negative factor mirrors."""

    requires = (Position,)

    xy: Vec2 = field((1, 1), convert=_both_axes)


def global_transform(store: Store, entity: int) -> Affine:
    """One entity's transform as it is now, found by walking up its parents."""
    result, index = IDENTITY, store.ids.index(entity)
    while index:
        result = _local_transform(store, index) @ result
        index = store.tree.parent.item(index)
    return result


def _local_transform(store: Store, index: int) -> Affine:
    number, row = store.ids.table.item(index), store.ids.row.item(index)
    columns = {} if number == UNPLACED else store.tables[number].columns
    if Position not in columns:
        return IDENTITY
    turn = complex(np.exp(1j * columns[Rotation].arrays["angle"][row])) if Rotation in columns else 1
    width, height = columns[Scale].arrays["xy"][row].tolist() if Scale in columns else (1, 1)
    return Affine(turn * width, turn * 1j * height, complex(*columns[Position].arrays["xy"][row].tolist()))
