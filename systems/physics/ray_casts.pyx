"""Casting the rays of `RayCast` components."""

from mainframe_ecs.components.physics.ray_cast import RayCast

from libc.math cimport isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, transform_vector, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.transforms.reader cimport TransformReader
from mainframe_ecs.systems.physics.queries cimport Queries
from mainframe_ecs.systems.physics.sweeps cimport Contact

cdef tuple RESULTS = ("hit", "point", "normal", "fraction", "on_tile", "cell")


def cast_rays(Store store not None, dt):
    cdef list columns = store.columns(RayCast)
    if store.paused or not columns:
        return
    cdef Queries queries = store.service(Queries)
    cdef Column column
    queries.colliders.update()
    for column in columns:
        if "target" in column.exposed:
            store.require_valid(column, "target")
            column.exposed.discard("target")
        cast_column(store, queries, column)
        for name in RESULTS:
            column.touch(name)


cdef int cast_column(Store store, Queries queries, Column column) except -1:
    cdef TransformReader transforms = store.service(TransformReader)
    cdef const Vec2* targets = <Vec2*>column.pointer("target")
    cdef const uint16_t* masks = <uint16_t*>column.pointer("mask")
    cdef const uint8_t* areas = <uint8_t*>column.pointer("areas")
    cdef const uint8_t* from_inside = <uint8_t*>column.pointer("hit_from_inside")
    cdef const uint8_t* excludes_parent = <uint8_t*>column.pointer("exclude_parent")
    cdef const uint8_t* enabled = <uint8_t*>column.pointer("enabled")
    cdef int64_t* hits = <int64_t*>column.pointer("hit")
    cdef Vec2* points = <Vec2*>column.pointer("point")
    cdef Vec2* normals = <Vec2*>column.pointer("normal")
    cdef double* fractions = <double*>column.pointer("fraction")
    cdef uint8_t* on_tiles = <uint8_t*>column.pointer("on_tile")
    cdef int32_t* cells = <int32_t*>column.pointer("cell")
    cdef const Contact* contact = &queries.first_hit.contact
    cdef Transform own
    cdef Vec2 motion, end
    cdef Py_ssize_t row, parent
    cdef int64_t entity
    cdef bint is_hit
    for row in range(column.table.count):
        entity = column.table.ids[row]
        own = transforms.global_at(index_of(entity))
        motion = transform_vector(&own, targets[row])
        end = add(own.origin, motion)
        if not (isfinite(end.x) and isfinite(end.y)):
            raise ValueError(
                f"the RayCast of {store.describe(entity)} ends at {end.x, end.y}; give it a finite position and scale"
            )
        is_hit = False
        if enabled[row]:
            parent = store.tree.parent_at[index_of(entity)] if excludes_parent[row] else 0
            queries.probe_with_point(own.origin)
            queries.gather(motion, masks[row], (entity, store.ids.id_at[parent] if parent else 0), areas[row] != 0)
            is_hit = queries.cast(motion, from_inside[row] != 0)
        hits[row] = contact.entity if is_hit else 0
        points[row] = contact.point if is_hit else end
        normals[row] = add(contact.normal, vec(0, 0)) if is_hit else vec(0, 0)  # never -0.0
        fractions[row] = contact.fraction if is_hit else 1
        on_tiles[row] = is_hit and contact.is_on_tile
        cells[2 * row] = <int32_t>contact.cell_x if on_tiles[row] else 0
        cells[2 * row + 1] = <int32_t>contact.cell_y if on_tiles[row] else 0
    return 0
