"""Judging rules at some cells of a layer, and saying what each verdict depends on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array, frozen
from mainframe_ecs.components.placement.placement import Building
from mainframe_ecs.components.placement.rules import ClearOf, CustomRule, NextTo, OnTile, Rule, WithinBounds
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.grid import range_around, widened
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.colliders import AREA, current_colliders
from mainframe_ecs.systems.physics.tile_fields import current_fields
from mainframe_ecs.systems.physics.tile_geometry import merged_pieces
from mainframe_ecs.systems.placement.sites import Occupancy

_INTO = 0.6  # pixels: a body that rests on a cell's border, or is sunk this far into it, leaves it clear


class Judge:
    """For the object `entity` on `layer`, as the world is now."""

    def __init__(self, store: Store, entity: int, layer: int) -> None:
        self._store, self._entity, self._layer = store, entity, layer
        self._map: TileMapLayer = store.get(layer, TileMapLayer)
        self._colliders = current_colliders(store)
        self._to_world = self._colliders.transforms.of(layer & INDEX)

    def passes(self, rule: Rule, cells: Array) -> Array:
        match rule:
            case WithinBounds():
                if (rect := rule.rect or self._map.bounds) is None:
                    return np.asarray(self._map._pool.get_many(*cells.T) != EMPTY_BITS)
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
        """What is not the object's own, and may change a verdict on these cells."""
        for entity, layer in self._store.objects.all(TileMapLayer):
            yield (
                layer._pool,
                layer._pool.clock,
                layer._version,
                layer.tile_set._table,
                self._colliders.transforms.of(entity & INDEX),
            )
        yield [each.tobytes() for each in self._store.service(Occupancy).on(self._layer)]
        for rule in rules if len(cells) else ():
            reach, what = 1, rule
            while isinstance(what, NextTo):
                reach, what = reach + 2, what.what  # type: ignore[assignment]
            if isinstance(what, ClearOf | int):
                box = self._to_world.bounds(self._map._grid.bounds(widened(range_around(*cells.T), reach)))
                corners = np.array([complex(*box[:2])]), np.array([complex(*box[2:])])
                layers, areas = (what, False) if isinstance(what, int) else (what.layers, what.areas)
                near = self._colliders.placed(self._pieces(*corners, layers, areas)[1])
                yield near.points.tobytes(), near.radius.tobytes()

    def _on_tile(self, rule: OnTile, cells: Array) -> Array:
        layer = self._map
        if rule.layer and rule.layer != self._layer:
            layer = self._store.get(rule.layer, TileMapLayer)
            to_other = self._colliders.transforms.of(rule.layer & INDEX).inverse() @ self._to_world
            cells = np.column_stack(layer._grid.cells_at(to_other(self._map._grid.centres(*cells.T))))
        column, values = layer.tile_set._custom_layer(rule.data), layer.get_custom_data(cells, rule.data)
        wanted: list[Any] = [
            column.checked(each) for each in (rule.value if isinstance(rule.value, frozenset) else [rule.value])
        ]
        matches = [(values == np.array(each, column.dtype)).reshape(len(cells), -1).all(axis=1) for each in wanted]
        return np.asarray(np.any(matches, axis=0) & (layer._pool.get_many(*cells.T) != EMPTY_BITS))

    def _ring(self, cells: Array, *, corners: bool) -> Array:
        grid = self._map._grid
        around = [
            key_of(*grid.step(cells[:, 0], cells[:, 1], way)) for way in (grid.neighbors if corners else grid.sides)
        ]
        return np.column_stack(coords_of(np.setdiff1d(around, key_of(*cells.T))))

    def _holds(self, cells: Array, layers: int, *, areas: bool = False) -> Array:
        grid, colliders = self._map._grid, self._colliders
        holds = self._store.service(Occupancy).on(self._layer).holds(key_of(*cells.T), layers, unless=self._entity)
        shrunk = np.array(grid.outline) * max(1 - 2 * _INTO / min(grid.tile_size), 0.5)
        shapes = convex.Convex(self._to_world(shrunk[:, None] + grid.centres(*cells.T)), np.zeros(len(cells)))
        which, pieces = self._pieces(*shapes.boxes(), layers, areas)
        holds[which[convex.separation(shapes.take(which), colliders.placed(pieces))[0] < 0]] = True
        for field in current_fields(self._store):
            if field.bits & layers:
                which, rows = field.near(merged_pieces, *shapes.boxes())
                holds[which[convex.separation(shapes.take(which), field.pieces(rows))[0] < 0]] = True
        return holds

    def _pieces(self, low: Array, high: Array, layers: int, areas: bool) -> tuple[Array, Array]:
        """Pairs of a box and a piece of a body that touches it. A building's own are left to its footprint."""
        colliders = self._colliders
        which, pieces = convex.meeting_boxes(low, high, *colliders.boxes())
        rows = colliders.owner[pieces]
        is_area = colliders.kind[rows] == AREA
        wanted = (colliders.layer[rows] & layers != 0) & np.where(
            is_area, areas, colliders.holders(Building)[rows] == 0
        )
        return which[wanted], pieces[wanted]
