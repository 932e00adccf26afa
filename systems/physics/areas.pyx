"""Areas: which entities each one overlaps, and the events when that changes.

Box2D's sensors never meet kinematic bodies, so the overlaps are tested here.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from mainframe_ecs.components.math.vectors cimport vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.table cimport Column, Versions
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport AREA, Body, Colliders, column_of, search_bits
from mainframe_ecs.systems.physics.queries cimport Touching, id_array
from mainframe_ecs.systems.physics.sweeps cimport Mover, mover_of

import numpy as np

from mainframe_ecs.components.physics.bodies import Area
from mainframe_ecs.components.physics.signals import AreaEntered, AreaExited

cdef double DEPTH = 1e-7  # pixels: what only touches an area is outside it


@cython.final
cdef class Areas:
    cdef Colliders colliders
    cdef Versions versions
    cdef Matches nearby
    cdef Touching touching
    cdef dict contents  # by area that held anything after the last tick, the ascending list of what it held
    cdef int64_t seen

    def __cinit__(self, Colliders colliders not None, pairs=()):
        """`pairs` is what the areas are taken to have held after the last tick."""
        self.colliders = colliders
        self.versions = colliders.store.versions(Area)
        self.nearby = Matches()
        self.touching = Touching()
        self.contents = {}
        for area, entity in np.reshape(pairs, (-1, 2)).tolist():
            self.contents.setdefault(area, []).append(entity)

    @property
    def pairs(self):
        """`(area, entity)` after the last tick, in order."""
        return np.array(missing_pairs(self.contents, {}), np.int64).reshape(-1, 2)

    def entities_in(self, area):
        return id_array([entity for entity in self.contents.get(area, ()) if self.colliders.store.ids.alive(entity)])

    def update(self):
        if not (self.contents or self.colliders.members(AREA)):
            return
        self.colliders.update()
        if self.seen == max(self.colliders.changed, self.versions.latest):
            return
        self.seen = max(self.colliders.changed, self.versions.latest)
        cdef dict before = self.contents
        cdef Body area
        self.contents = {}
        for area in self.colliders.members(AREA):
            if area.leaf >= 0:
                self.fill(area)
        if self.contents != before:
            for signal, pairs in (
                (AreaExited, missing_pairs(before, self.contents)),
                (AreaEntered, missing_pairs(self.contents, before)),
            ):
                if pairs:
                    self.colliders.store.events.emit_records(signal, np.array(pairs, signal.dtype))

    cdef int fill(self, Body area) except -1:
        cdef Mover shape = mover_of(area)
        cdef list entities = None
        cdef Body body
        cdef Py_ssize_t i
        self.colliders.tree.find(area.box, vec(0, 0), search_bits(area.mask, self.detects_areas(area)), self.nearby)
        for i in range(self.nearby.count):
            body = <Body>self.nearby.items[i].item
            if body is not area and self.touching.overlaps(body, &shape, DEPTH):
                if entities is None:
                    entities = self.contents[area.entity] = []
                if not entities or entities[len(entities) - 1] != body.entity:  # one entity's bodies are side by side
                    entities.append(body.entity)
        if entities is not None:
            entities.sort()
        return 0

    cdef bint detects_areas(self, Body area) except -1:
        cdef Column column = column_of(self.colliders.store, area.entity, Area)
        cdef Py_ssize_t row = self.colliders.store.ids.row_at[index_of(area.entity)]
        return column is not None and (<uint8_t*>column.pointer("detects_areas"))[row] != 0


cdef list missing_pairs(dict contents, dict others):
    """Return the `(area, entity)` pairs that `others` lacks, in order."""
    cdef list pairs = []
    for area, entities in contents.items():
        if entities != others.get(area):
            known = set(others.get(area, ()))
            pairs += [(area, entity) for entity in entities if entity not in known]
    pairs.sort()
    return pairs
