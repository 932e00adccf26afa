cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table, Versions
from mainframe_ecs.components.transforms.reader cimport TransformReader
from mainframe_ecs.systems.physics.aabb_tree cimport AabbTree
from mainframe_ecs.systems.physics.geometry cimport Aabb, Convex, Visitor
from mainframe_ecs.systems.physics.tile_fields cimport TileField


cpdef enum BodyKind:
    STATIC
    KINEMATIC
    DYNAMIC
    CHARACTER
    AREA


# A leaf of the broad phase has its collision layers in one of three runs of bits, so that a search can choose.
cdef enum:
    SOLID_SHIFT = 0
    AREA_SHIFT = 16
    TILE_SHIFT = 32
    CHARACTER_BIT = 48  # whatever its layers
    COLLIDER_BIT = 49


cdef inline uint64_t search_bits(uint64_t mask, bint areas) noexcept nogil:
    return mask << SOLID_SHIFT | mask << TILE_SHIFT | (mask << AREA_SHIFT if areas else 0)


# How a kinematic body slid and turned in this tick, to end with its origin at `pivot`.
cdef struct Motion:
    Vec2 pivot
    Vec2 travel
    double turn
    bint is_moving
    bint has_jumped  # first, which carries and pushes nothing


@cython.final
cdef class Body:
    cdef readonly int64_t entity
    cdef readonly int64_t key  # by which bodies are in order
    cdef BodyKind kind
    cdef int layer
    cdef int mask
    cdef double one_way_margin
    cdef int64_t family  # the moving body that it is fixed to, or else its own entity
    cdef BodyKind family_kind
    cdef bint is_enabled
    cdef bint is_suspended  # by an ancestor
    cdef list anchors

    cdef readonly TileField field  # None for a collider
    cdef object shapes
    cdef Py_ssize_t piece_count
    cdef Convex* local_pieces
    cdef Convex* pieces  # along the world's axes, about the origin

    cdef Transform transform
    cdef bint is_oriented  # whether `pieces` and `bounds` follow the transform's axes
    cdef Aabb bounds  # about the origin
    cdef Aabb box  # in the world, over all of `intent`
    cdef int32_t leaf  # -1 if nothing can meet it

    cdef Motion motion
    cdef Vec2 intent  # of a character, the move that it has yet to make in this tick
    cdef object character

    cdef inline bint is_fixed(self) noexcept:
        return self.family_kind == STATIC

    cdef int set_shapes(self, shapes) except -1
    cdef void orient_pieces(self, const Transform* axes) noexcept
    cdef int sweep(self, Aabb box, Vec2 motion, Visitor visitor) except -1


@cython.final
cdef class Group:
    cdef Table table
    cdef Column colliders  # or None
    cdef BodyKind kind
    cdef bint suspends
    cdef list places
    cdef list bodies
    cdef set anchors
    cdef int64_t loaded
    cdef int64_t placed


@cython.final
cdef class Anchor:
    cdef int64_t entity
    cdef int32_t table
    cdef Group group
    cdef Transform local
    cdef set dependents


@cython.final
cdef class Colliders:
    cdef Store store
    cdef TransformReader reader
    cdef readonly AabbTree tree
    cdef readonly int64_t version  # changes when a collider does, but not when it moves
    cdef readonly int64_t tiles_version  # changes when solid tiles do, or move
    cdef readonly int64_t changed  # changes with anything
    cdef readonly int64_t bodies_placed  # ever
    cdef dict bodies
    cdef dict layers
    cdef list rosters
    cdef list sorted_rosters
    cdef dict groups
    cdef dict anchors
    cdef object layer_edits
    cdef set edited_layers
    cdef int64_t updated  # the version at which the last update ended
    cdef Versions collider_versions
    cdef Versions positions
    cdef Versions rotations
    cdef Versions scales
    cdef int64_t seen
    cdef int64_t seen_layout
    cdef int64_t seen_reparented
    cdef bint has_bad_place

    cdef inline Vec2 origin_of(self, int64_t entity) noexcept:
        """Return where a live entity is. Most have no parent, and need no transform worked out."""
        cdef Py_ssize_t index = index_of(entity)
        cdef Column positions = self.reader.columns_in(self.store.ids.table_at[index]).positions
        if positions is None or self.store.tree.parent_at[index]:
            return self.reader.global_at(index).origin
        return (<Vec2*>positions.data[0])[self.store.ids.row_at[index]]

    cpdef int update(self) except -1
    cpdef list members(self, int kind)
    cdef list followers(self)
    cdef Body body_of(self, int64_t entity)
    cdef int place(self, Body body) except -1
    cdef void move(self, Body body, Vec2 origin) noexcept
    cdef int shift(self, int64_t entity, Vec2 by) except -1

    cdef int follow_world(self) except -1
    cdef Group group_of(self, Table table)
    cdef int follow_colliders(self, bint everything) except -1
    cdef int load_group(self, Group group, bint everything) except -1
    cdef int follow_layer(self, int64_t entity, layer) except -1
    cdef int follow_anchors(self) except -1
    cdef int follow_places(self) except -1
    cdef int trace_ancestry(self, Body body) except -1
    cdef int depend_on(self, Body body, Py_ssize_t index) except -1
    cdef int file_anchor(self, Anchor anchor) except -1
    cdef int release_anchors(self, Body body) except -1
    cdef int enrol(self, Body body, bint is_member) except -1
    cdef int discard(self, Body body) except -1
    cdef void withdraw(self, Body body) noexcept
    cdef int report_bad_place(self) except -1


cdef int require_valid(Store store, Column column, tuple names) except -1
cdef Column column_of(Store store, int64_t entity, kind)
