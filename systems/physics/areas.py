"""Areas: which entities each one overlaps, and the events when that changes.

Box2D's sensors never meet kinematic bodies, so the overlaps are tested here.
"""

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.physics.bodies import Area
from mainframe_ecs.components.physics.signals import AreaEntered, AreaExited
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.colliders import AREA, Colliders
from mainframe_ecs.systems.physics.queries import SHAPE_SLACK
from mainframe_ecs.systems.physics.tile_fields import TileField
from mainframe_ecs.systems.physics.tile_geometry import merged_pieces

_NO_PAIRS = np.zeros((0, 2), np.int64)


class Areas:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.pairs = _NO_PAIRS  # (area, entity) after the last tick, sorted
        self._seen: object = None
        self._tile_key: object = None
        self._tile_pairs = _NO_PAIRS

    def update(self, colliders: Colliders, fields: list[TileField]) -> None:
        pieces = (colliders.piece_kind == AREA).nonzero()[0]
        tiles = [field.version for field in fields]
        seen = colliders.version, colliders.transforms.version, self._store.versions(Area).latest, tiles
        if seen == self._seen:
            return
        self._seen, pairs = seen, _NO_PAIRS
        if len(pieces):
            pairs = np.concatenate([self._with_bodies(colliders, pieces), self._with_tiles(colliders, pieces, fields)])
            pairs = pairs[np.lexsort(pairs.T[::-1])]
            pairs = pairs[np.diff(pairs, axis=0, prepend=0).any(axis=1)]
        if not np.array_equal(pairs, self.pairs):
            for signal, changed in (
                (AreaExited, _without(self.pairs, pairs)),
                (AreaEntered, _without(pairs, self.pairs)),
            ):
                self._store.events.emit(signal, area=changed[:, 0], entity=changed[:, 1])
            self.pairs = pairs

    def _with_bodies(self, colliders: Colliders, pieces: Array) -> Array:
        low, high = colliders.boxes()
        areas = self._store.select_all(Area)
        sees_areas = np.zeros(len(colliders.entities), bool)
        sees_areas[colliders.rows_of(areas.entities)] = areas.get("detects_areas")
        targets = (sees_areas.any() | (colliders.piece_kind != AREA)).nonzero()[0]
        own, other = convex.meeting_boxes(low[pieces], high[pieces], low[targets], high[targets])
        own, other = pieces[own], targets[other]
        area, body = colliders.owner[own], colliders.owner[other]
        wanted = (colliders.mask[area] & colliders.layer[body] != 0) & (area != body)
        wanted &= sees_areas[area] | (colliders.kind[body] != AREA)
        if not wanted.any():
            return _NO_PAIRS
        gaps, _ = convex.separation(colliders.placed(own[wanted]), colliders.placed(other[wanted]))
        return np.asarray(colliders.entities[np.column_stack([area, body])[wanted][gaps + SHAPE_SLACK < 0]])

    def _with_tiles(self, colliders: Colliders, pieces: Array, fields: list[TileField]) -> Array:
        placement = colliders.placement(colliders.of_kind[AREA])
        key = (colliders.version, [field.version for field in fields], [np.asarray(p).tobytes() for p in placement])
        if key != self._tile_key:  # most areas stand still
            low, high = colliders.boxes()
            found = [_NO_PAIRS]
            for field in fields:
                asking = pieces[colliders.mask[colliders.owner[pieces]] & field.bits != 0]
                which, rows = field.near(merged_pieces, low[asking], high[asking])
                gaps, _ = convex.separation(colliders.placed(asking[which]), field.pieces(rows))
                areas = colliders.entities[colliders.owner[asking[which[gaps + SHAPE_SLACK < 0]]]]
                found.append(np.column_stack([areas, np.full(len(areas), field.entity)]))
            self._tile_key, self._tile_pairs = key, np.concatenate(found)
        return self._tile_pairs


def _without(pairs: Array, others: Array) -> Array:
    """The rows of `pairs` that `others` lacks."""
    own, theirs = [np.ascontiguousarray(rows).view("V16")[:, 0] for rows in (pairs, others)]
    return np.asarray(pairs[~np.isin(own, theirs)])
