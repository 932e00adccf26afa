"""An object that is being placed, and one that has been."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.placement.layers import layer_entity
from mainframe_ecs.components.placement.rules import Rule, Thresholds, as_rules
from mainframe_ecs.components.schema.fields import REQUIRED, Color, Id, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position


def _rules_of_each(value: Any, label: str) -> Any:
    if isinstance(value, np.ndarray):
        return np.fromiter((as_rules(each, label) for each in value), object, len(value))
    return as_rules(value, label)


class Building(Component):
    """An entity that takes up the cells under its own and its descendants' colliders.

    `ClearOf`, `NextTo` and a `NavGrid` see those cells.
    """

    requires = (Position,)
    _positional = 0

    exact: bool = False
    thresholds: Thresholds = Thresholds()


class Placement(Component):
    """Checks `rules` under the footprint, on the cells of `layer`, and shows the verdict on each.

    `layer` is a spawned `TileMapLayer` or its entity, and reads back as the entity.
    While it has this, the entity's colliders and its descendants' give the footprint, and collide with nothing.
    """

    requires = (CanvasItem,)
    _positional = 2
    _suspends_collision = True

    layer: Id = field(REQUIRED).hooked(convert=layer_entity)
    rules: tuple[Rule, ...] = field(()).hooked(convert=_rules_of_each)
    exact: bool = False
    thresholds: Thresholds = Thresholds()
    follow_pointer: bool = True
    show_indicators: bool = True
    pass_color: Color = (0.2, 0.9, 0.3, 0.45)
    fail_color: Color = (1, 0.15, 0.15, 0.55)


@dataclass(frozen=True, eq=False)
class PlacementResult:
    """`failures[cell, rule]` says whether that cell fails that rule. `contributors` has each cell's colliders."""

    cells: Array
    failures: Array
    rules: tuple[Rule, ...]
    contributors: list[tuple[int, ...]]

    @property
    def ok(self) -> bool:
        """An object that covers no cell cannot be placed."""
        return bool(len(self.cells)) and not self.failures.any()

    @property
    def passes(self) -> Array:
        return np.asarray(~self.failures.any(axis=1))

    @property
    def first_failure(self) -> Array:
        """For each cell, the index of the first rule that it fails, or -1."""
        return np.where(self.passes, -1, np.column_stack([self.failures, self.passes]).argmax(axis=1))

    @property
    def failed_rules(self) -> list[Rule]:
        return [rule for at, rule in enumerate(self.rules) if self.failures[:, at].any()]

    def __bool__(self) -> bool:
        return self.ok
