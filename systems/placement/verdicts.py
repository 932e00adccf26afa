"""Checking rules at some cells of a layer, and saying what each verdict depends on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, frozen
from mainframe_ecs.components.placement.placement import Building
from mainframe_ecs.components.placement.rules import ClearOf, CustomRule, NextTo, OnTile, Rule, WithinBounds
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import range_around, widened
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.systems.physics.collider_arrays import current_colliders
from mainframe_ecs.systems.physics.colliders import BodyKind
from mainframe_ecs.systems.physics.queries import Queries
from mainframe_ecs.systems.placement.sites import ColliderOwners, Occupancy

_INTO = 0.6  # pixels: a body that rests on a cell's border, or is sunk this far into it, leaves it clear


class RuleChecker:
    """Checks rules for the object `entity` on `layer`, as the world is now."""

    def __init__(self, store: Store, entity: int, layer: int) -> None:
        self._store = store
        self._entity = entity
        self._layer = layer
        self._map: TileMapLayer = store.get(layer, TileMapLayer)
        self._colliders = current_colliders(store)
        self._buildings = store.service(ColliderOwners).of(Building)
        self._to_world = self._colliders.transforms.of(layer & INDEX)

    def passes(self, rule: Rule, cells: Array) -> Array:
        match rule:
            case WithinBounds():
                if (rect := rule.rect or self._map.bounds) is None:
                    return np.asarray(cells_of(self._map).pool.get_many(*cells.T) != EMPTY_BITS)
                return np.asarray(((cells >= rect[:2]) & (cells < np.add(rect[:2], rect[2:]))).all(axis=1))
            case OnTile():
                return self._on_tile(rule, cells)
            case ClearOf():
                return ~self._holds(cells, rule.layers, areas=rule.areas)
            case NextTo():
                ring = self._ring(cells, corners=rule.corners)
                found = self.passes(rule.what, ring) if isinstance(rule.what, Rule) else self._holds(ring, rule.what)
                return np.full(len(cells), found.sum() >= rule.count)
            case CustomRule():
                verdict = np.asarray(rule.function(frozen(cells)))
                if verdict.dtype != bool or verdict.shape not in ((), (len(cells),)):
                    shown = checks.show(verdict)
                    raise ValueError(
                        f"the rule {rule.name!r} gave {shown} for {len(cells)} cells; give one bool, or one each"
                    )
                return np.broadcast_to(verdict, len(cells))
        raise TypeError(f"{rule!r} is a rule of no known kind; wrap a function in CustomRule")

    def surroundings(self, rules: tuple[Rule, ...], cells: Array) -> Iterator[object]:
        """Yield everything outside the object that may change a rule's result on these cells."""
        for entity, layer in self._store.objects.all(TileMapLayer):
            yield (
                cells_of(layer).pool,
                cells_of(layer).pool.clock,
                cells_of(layer).version,
                cells_of(layer).table,
                self._colliders.transforms.of(entity & INDEX),
            )
        yield [each.tobytes() for each in self._store.service(Occupancy).on(self._layer)]
        for rule in rules if len(cells) else ():
            reach = 1
            what = rule
            while isinstance(what, NextTo):
                reach += 2
                what = what.what  # type: ignore[assignment]
            if isinstance(what, ClearOf | int):
                box = self._to_world.bounds(cells_of(self._map).grid.bounds(widened(range_around(*cells.T), reach)))
                layers, areas = (what, False) if isinstance(what, int) else (what.layers, what.areas)
                yield [
                    (corners, radius)
                    for entity, kind, layer, _, corners, radius in self._store.service(Queries).pieces_in(box)
                    if layer & layers and self._counts(entity, kind, areas=areas)
                ]

    def _on_tile(self, rule: OnTile, cells: Array) -> Array:
        layer = self._map
        if rule.layer and rule.layer != self._layer:
            layer = self._store.get(rule.layer, TileMapLayer)
            to_other = self._colliders.transforms.of(rule.layer & INDEX).inverse() @ self._to_world
            cells = np.column_stack(cells_of(layer).grid.cells_at(to_other(cells_of(self._map).grid.centres(*cells.T))))
        column = catalog_of(layer.tile_set).layers.custom_layer(rule.data)
        values = layer.get_custom_data(cells, rule.data)
        wanted: list[Any] = [
            column.checked(each) for each in (rule.value if isinstance(rule.value, frozenset) else [rule.value])
        ]
        matches = [(values == np.array(each, column.dtype)).reshape(len(cells), -1).all(axis=1) for each in wanted]
        return np.asarray(np.any(matches, axis=0) & (cells_of(layer).pool.get_many(*cells.T) != EMPTY_BITS))

    def _ring(self, cells: Array, *, corners: bool) -> Array:
        grid = cells_of(self._map).grid
        around = [
            key_of(*grid.step(cells[:, 0], cells[:, 1], way)) for way in (grid.neighbors if corners else grid.sides)
        ]
        return np.column_stack(coords_of(np.setdiff1d(around, key_of(*cells.T))))

    def _holds(self, cells: Array, layers: int, *, areas: bool = False) -> Array:
        grid = cells_of(self._map).grid
        queries = self._store.service(Queries)
        holds = self._store.service(Occupancy).on(self._layer).holds(key_of(*cells.T), layers, unless=self._entity)
        shrunk = np.array(grid.outline) * max(1 - 2 * _INTO / min(grid.tile_size), 0.5)
        for at, corners in enumerate(self._to_world(grid.centres(*cells.T)[:, None] + shrunk).tolist()):
            holds[at] = holds[at] or any(
                is_tile or self._counts(entity, kind, areas=areas)
                for entity, is_tile, kind in queries.polygon_overlaps(corners, layers, areas)
            )
        return holds

    def _counts(self, entity: int, kind: int, *, areas: bool) -> bool:
        """Say whether a collider takes up the cells that it overlaps. A building's own are left to its footprint."""
        if kind == BodyKind.AREA:
            return areas
        return not self._buildings[self._colliders.row_by_index[entity & INDEX]]
