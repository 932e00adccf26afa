"""The placement system: follow the pointer, and check the rules again when something that they see has changed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array, frozen
from mainframe_ecs.components.physics.collider import ALL_LAYERS
from mainframe_ecs.components.placement.indicators import Indicator, Indicators
from mainframe_ecs.components.placement.placement import Placement, PlacementResult
from mainframe_ecs.components.placement.rules import Rule
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.systems.canvas.boxes import Boxes
from mainframe_ecs.systems.canvas.drawables import register
from mainframe_ecs.systems.canvas.figures import Figures
from mainframe_ecs.systems.physics.collider_arrays import current_colliders
from mainframe_ecs.systems.placement.footprints import contributions_of
from mainframe_ecs.systems.placement.sites import ColliderOwners, ObjectShapes, outline_of
from mainframe_ecs.systems.placement.verdicts import RuleChecker


class _Checked(NamedTuple):
    subject: tuple[ObjectShapes, tuple[Rule, ...], int]
    surroundings: list[object]
    result: PlacementResult


class _IndicatorFigures(Figures):
    def follow(self) -> None:
        self.put_all(dict(self.store.service(Indicators).live()))

    def measure(self, boxes: Boxes) -> None:
        """Indicators are not picked, and add to no extent."""


class Previews:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._indicators = store.service(Indicators)
        register(store, _IndicatorFigures)
        self._checked: dict[int, _Checked] = {}
        self._shown: dict[int, object] = {}

    def step(self, pointer: Callable[[int], Any]) -> None:
        """Move and check every placement. `pointer` gives the pointer's position on an entity's canvas."""
        entities = sorted(self._store.select_all(Placement).entities.tolist())
        entities = [each for each in entities if self._store.ids.is_alive(self._store.get(each, Placement).layer)]
        for known in (self._checked, self._shown, self._indicators):
            for gone in known.keys() - entities:
                del known[gone]
        for entity in entities:
            if (placement := self._store.get(entity, Placement)).follow_pointer:
                self._follow(entity, placement, complex(*pointer(placement.layer)))
            self.check(entity)

    def check(self, entity: int, *, afresh: bool = False) -> PlacementResult:
        store = self._store
        placement = self._store.get(entity, Placement)
        checker = RuleChecker(store, entity, placement.layer)
        colliders = current_colliders(store)
        rows = ((store.service(ColliderOwners).of(Placement) == entity) & colliders.is_enabled).nonzero()[0].tolist()
        outline = outline_of(store, colliders, rows, entity, Placement, placement.layer)
        subject = (outline, placement.rules, placement.layer)
        last = self._checked.get(entity)
        if (
            afresh
            or not last
            or last.subject != subject
            or last.surroundings != list(checker.surroundings(placement.rules, last.result.cells))
        ):
            result = _check_rules(outline, placement.rules, checker)
            last = self._checked[entity] = _Checked(
                subject, list(checker.surroundings(placement.rules, result.cells)), result
            )
        self._show(entity, placement, last)
        return last.result

    def _follow(self, entity: int, placement: Placement, pointer: complex) -> None:
        """Move a placement to the middle of the cell under the pointer."""
        store = self._store
        grid = cells_of(self._store.get(placement.layer, TileMapLayer)).grid
        parent = store.tree.parent.item(entity & INDEX)
        to_world = global_transform(store, placement.layer)
        outer = global_transform(store, store.ids.live.item(parent)) if parent else None
        if to_world.determinant and (outer is None or outer.determinant):
            goal = to_world(complex(grid.centres(*grid.cells_at(to_world.inverse()(pointer)))))
            goal = outer.inverse()(goal) if outer else goal
            position = store.get(entity, Position)
            if complex(*position.xy) != goal:
                position.xy = goal.real, goal.imag

    def _show(self, entity: int, placement: Placement, checked: _Checked) -> None:
        own = global_transform(self._store, entity)
        colors = (placement.fail_color.tolist(), placement.pass_color.tolist())
        if not (placement.show_indicators and own.determinant):
            self._indicators.pop(entity, None)
            self._shown.pop(entity, None)
            return
        result = checked.result
        to_own = own.inverse() @ global_transform(self._store, placement.layer)
        if self._shown.get(entity) != (shown := (result, to_own, colors)):
            self._shown[entity] = shown
            indicator = self._indicators.setdefault(entity, Indicator())
            indicator.show(
                checked.subject[0].grid, to_own, result.cells, [tuple(colors[each]) for each in result.passes.tolist()]
            )


def _check_rules(outline: ObjectShapes, rules: tuple[Rule, ...], checker: RuleChecker) -> PlacementResult:
    footprints = {each: outline.footprint(each) for each in {None, *(rule.thresholds for rule in rules)}}
    own_cells: list[Array] = []
    for rule in rules:
        found = footprints[rule.thresholds]
        # The default takes in a collider that is on no layer too.
        own_cells.append(found.cells[(outline.layers(found) & rule.mask != 0) | (rule.mask == ALL_LAYERS)])
    keys = np.unique(key_of(*np.concatenate([footprints[None].cells, *own_cells]).T))
    failures = np.zeros((len(keys), len(rules)), bool)
    for at, (rule, cells) in enumerate(zip(rules, own_cells, strict=True)):
        if len(cells):
            failures[keys.searchsorted(key_of(*cells.T)), at] = ~checker.passes(rule, cells)
    owners: dict[int, set[int]] = {key: set() for key in keys.tolist()}
    for found in footprints.values():
        cell, shape = contributions_of(found).nonzero()
        for key, source in zip(key_of(*found.cells[cell].T).tolist(), shape.tolist(), strict=True):
            owners.get(key, set()).add(outline.sources[source].entity)
    contributors = [tuple(sorted(each)) for each in owners.values()]
    return PlacementResult(frozen(np.column_stack(coords_of(keys))), frozen(failures), rules, contributors)
