"""Every collider and solid tile layer of a world, kept in the broad phase as they come, move and go.

It is derived data. `update` compares versions, and looks only at the tables and the layers that changed. An anchor is
an entity whose transform or components matter to bodies outside its own row: an ancestor, or a tile layer's entity.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.math cimport fabs, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcmp

from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, determinant, inverse, length, transform_vector, vec
)
from mainframe_ecs.components.storage.ids cimport NO_TABLE, Ids, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table, Versions, stamp
from mainframe_ecs.components.transforms.reader cimport TransformReader
from mainframe_ecs.systems.physics.aabb_tree cimport AabbTree, Matches
from mainframe_ecs.systems.physics.geometry cimport (
    Aabb, Convex, Obstacle, Visitor, empty_box, joined, orient, padded, read_piece, resized, shifted, sweep_meets,
    transform_box
)
from mainframe_ecs.systems.physics.tile_fields cimport TileField

import numpy as np

from mainframe_ecs.components.physics.bodies import Area, CharacterBody, KinematicBody, RigidBody
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.physics.shapes import Shape, pieces_of
from mainframe_ecs.components.tiles.edits import LayerEdits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale


cdef enum:
    FOLLOWERS = 5  # after the rosters of the kinds, that of what is fixed to a kinematic body

cdef dict KINDS = {KinematicBody: KINEMATIC, RigidBody: DYNAMIC, CharacterBody: CHARACTER, Area: AREA}
cdef tuple PLACES = (Position, Rotation, Scale)
cdef double FLAT = 1e-12  # a transform that leaves less than this share of an area has no inverse to speak of


cdef int require_valid(Store store, Column column, tuple names) except -1:
    """Report values that a game wrote into raw arrays, and that the fields would have refused."""
    if column.exposed:
        for name in names:
            if name in column.exposed:
                store.require_valid(column, name)
                column.exposed.discard(name)
    return 0


cdef Column column_of(Store store, int64_t entity, kind):
    """Return None if the entity is dead or lacks the component."""
    if not store.ids.alive(entity) or store.ids.table_at[index_of(entity)] == NO_TABLE:
        return None
    return (<Table?>store.tables[store.ids.table_at[index_of(entity)]]).columns.get(kind)


cdef list in_order(bodies):
    cdef Matches keyed = Matches()
    cdef Body body
    cdef Py_ssize_t i
    for body in bodies:
        keyed.append(body.key, <void*>body)
    keyed.sort()
    return [<Body>keyed.items[i].item for i in range(keyed.count)]


@cython.final
cdef class Body:
    """A collider, or one physics layer of a tile layer."""

    def __cinit__(self, int64_t entity, TileField field):
        self.entity = self.family = entity
        self.field = field
        self.key = (<int64_t>index_of(entity) << 24) + (0 if field is None else field.index + 1)
        self.one_way_margin = -1
        self.anchors = []
        self.leaf = -1

    def __dealloc__(self):
        PyMem_Free(self.local_pieces)

    @property
    def axes_and_origin(self):
        """The transform, as the three complex numbers of an `Affine`."""
        cdef Transform* own = &self.transform
        return complex(own.x.x, own.x.y), complex(own.y.x, own.y.y), complex(own.origin.x, own.origin.y)

    @property
    def follows_kinematic_body(self):
        return self.family_kind == KINEMATIC

    cdef int set_shapes(self, shapes) except -1:
        cdef tuple pieces = pieces_of(shapes) if isinstance(shapes, (Shape, tuple)) else ()
        cdef Py_ssize_t i
        self.piece_count = 0
        self.local_pieces = <Convex*>resized(self.local_pieces, 2 * len(pieces), sizeof(Convex))
        self.pieces = self.local_pieces + len(pieces)
        for i, (core, radius) in enumerate(pieces):
            read_piece(&self.local_pieces[i], core, radius)
        self.piece_count = len(pieces)
        self.shapes = shapes
        self.is_oriented = False
        return 0

    cdef void orient_pieces(self, const Transform* axes) noexcept:
        cdef Transform linear = axes[0]
        cdef Py_ssize_t i
        linear.origin = vec(0, 0)
        self.bounds = empty_box() if self.field is None else transform_box(&linear, self.field.extent)
        for i in range(self.piece_count):
            orient(&self.pieces[i], &self.local_pieces[i], &linear)
            self.bounds = joined(self.bounds, self.pieces[i].box)

    cdef int sweep(self, Aabb box, Vec2 motion, Visitor visitor) except -1:
        """Show a visitor the pieces that a box may touch along its motion."""
        if self.field is not None:
            return self.field.sweep(box, motion, visitor)
        cdef Obstacle obstacle = Obstacle(NULL, self.transform.origin, self.one_way_margin, 0, 0)
        cdef Aabb piece_box
        cdef Py_ssize_t i
        for i in range(self.piece_count):
            obstacle.shape = &self.pieces[i]
            if self.piece_count > 1:
                piece_box = padded(shifted(obstacle.shape.box, obstacle.origin), length(self.intent))
                if not sweep_meets(&box, motion, visitor.limit, &piece_box):
                    continue
            visitor.visit(&obstacle)
        return 0


@cython.final
cdef class Group:
    """The bodies and the anchors of one table."""

    def __cinit__(self, Table table):
        self.table = table
        self.colliders = table.columns.get(Collider)
        self.kind = STATIC
        for kind in table.columns:
            self.kind = KINDS.get(kind, self.kind)
            self.suspends |= getattr(kind, "_suspends_collision", False)
        self.places = [table.columns[kind].versions for kind in PLACES if kind in table.columns]
        self.bodies = []
        self.anchors = set()
        self.loaded = -1


@cython.final
cdef class Anchor:
    pass


@cython.final
cdef class Colliders:
    """A store's service. Call `update` before any other use."""

    def __init__(self, Store store not None):
        self.store = store
        self.reader = store.service(TransformReader)
        self.collider_versions = store.versions(Collider)
        self.positions = store.versions(Position)
        self.rotations = store.versions(Rotation)
        self.scales = store.versions(Scale)
        self.forget()

    def forget(self):
        """Start again, as after a restore, when the same ids may be other entities."""
        self.tree = AabbTree()
        self.bodies = {}
        self.layers = {}
        self.rosters = [set() for _ in range(FOLLOWERS + 1)]
        self.sorted_rosters = [None] * (FOLLOWERS + 1)
        self.groups = {}
        self.anchors = {}
        self.layer_edits = LayerEdits(self.store)
        self.edited_layers = self.layer_edits.edited
        self.seen = self.seen_layout = -1
        self.version = self.tiles_version = self.changed = stamp()

    cpdef int update(self) except -1:
        """Follow the components, the tile layers, and where the entities are now."""
        cdef int64_t previous = self.updated
        self.updated = 0
        # Queries come in runs. If no version has been given out since the last, only cells can have changed.
        if stamp() != previous + 1 or self.edited_layers:
            self.follow_world()
        self.updated = stamp()
        return 0

    cdef int follow_world(self) except -1:
        cdef bint reparented = self.store.tree.reparented != self.seen_reparented
        cdef bint rearranged = self.store.layout != self.seen_layout
        cdef bint edited = self.collider_versions.latest > self.seen
        if rearranged:
            self.follow_anchors()
        if edited or reparented:
            self.follow_colliders(reparented)
        for entity, layer in self.layer_edits.take():
            self.follow_layer(entity, layer)
        if reparented:
            for bodies in self.layers.values():
                for body in bodies:
                    self.trace_ancestry(body)
        if rearranged or edited or max(self.positions.latest, self.rotations.latest, self.scales.latest) > self.seen:
            self.follow_places()
            self.seen = stamp()
        self.seen_layout = self.store.layout
        self.seen_reparented = self.store.tree.reparented
        if self.has_bad_place:
            self.report_bad_place()
        return 0

    cpdef list members(self, int kind):
        """Return the bodies of a kind other than static, in order. It is a new list only if they changed."""
        if not 0 <= kind <= FOLLOWERS:
            raise ValueError(f"kind is {kind}; give a BodyKind")
        if self.sorted_rosters[kind] is None:
            self.sorted_rosters[kind] = in_order(self.rosters[kind])
        return self.sorted_rosters[kind]

    cdef list followers(self):
        """Return the colliders and tile layers that are fixed to kinematic bodies."""
        return self.members(FOLLOWERS)

    def tile_bodies(self):
        """Return the bodies of the solid tile layers, in order."""
        cdef Body body
        return in_order([body for bodies in self.layers.values() for body in bodies if body.leaf >= 0])

    def describe(self, entities):
        """Return the kind, the family, the family's kind and the number of solid pieces of some colliders."""
        cdef Body body
        rows = []
        for entity in entities.tolist():
            body = self.bodies[entity]
            is_solid = body.is_enabled and not body.is_suspended
            rows.append((body.kind, body.family, body.family_kind, body.piece_count * is_solid))
        return np.array(rows, np.int64).reshape(-1, 4).T

    def boxes(self, int kind):
        """Return the left, top, right and bottom of each solid body of a kind, with shape `(n, 4)`."""
        cdef Body body
        cdef list bodies = [body for body in self.members(kind) if body.leaf >= 0]
        boxes = np.empty((len(bodies), 4))
        cdef double[:, ::1] rows = boxes
        cdef Py_ssize_t row
        for row, body in enumerate(bodies):
            (<Aabb*>&rows[row, 0])[0] = body.box
        return boxes

    cdef Body body_of(self, int64_t entity):
        """Return an entity's collider, or else the first body of its tile layer, or None."""
        body = self.bodies.get(entity)
        return self.layers[entity][0] if body is None and entity in self.layers else body

    cdef int shift(self, int64_t entity, Vec2 by) except -1:
        """Move an entity along the world's axes, whatever its parent's transform. Its body does not follow yet."""
        cdef Py_ssize_t index = index_of(entity)
        cdef Column column = self.reader.columns_in(self.store.ids.table_at[index]).positions
        cdef Transform outer
        if column is None:
            return 0
        if self.store.tree.parent_at[index]:
            outer = self.reader.parent_at(index)
            if determinant(&outer) == 0:  # nothing can move under a parent of no size
                return 0
            outer = inverse(&outer)
            by = transform_vector(&outer, by)
        cdef Vec2* xy = <Vec2*>column.data[0] + self.store.ids.row_at[index]
        xy[0] = add(xy[0], by)
        column.mark(0)
        return 0

    # Places

    cdef int place(self, Body body) except -1:
        """Put a body where its entity is, and in the broad phase if anything can meet it."""
        if not self.store.ids.alive(body.entity):
            self.withdraw(body)
            return 0
        cdef Transform transform = self.reader.global_at(index_of(body.entity))
        cdef bint is_oriented = body.is_oriented and not memcmp(&transform, &body.transform, 2 * sizeof(Vec2))
        if is_oriented and body.leaf >= 0 and not memcmp(&transform.origin, &body.transform.origin, sizeof(Vec2)):
            return 0
        self.bodies_placed += 1
        self.changed = stamp()
        body.transform = transform
        if not is_oriented:
            body.orient_pieces(&transform)
            body.is_oriented = True
        if body.field is not None:
            body.field.place(&transform)
            self.tiles_version = self.changed
        cdef bint is_solid = body.is_enabled and not body.is_suspended and (body.piece_count or body.field is not None)
        cdef double area = fabs(determinant(&transform))
        cdef Aabb box = shifted(body.bounds, transform.origin)
        if not isfinite(area + transform.origin.x + transform.origin.y):
            self.has_bad_place = True
        if not (is_solid and area >= FLAT and isfinite(area + (box.high.x - box.low.x) + (box.high.y - box.low.y))):
            self.withdraw(body)
            return 0
        cdef uint64_t bits
        if body.leaf < 0:
            bits = <uint64_t>body.layer << (
                TILE_SHIFT if body.field is not None else AREA_SHIFT if body.kind == AREA else SOLID_SHIFT
            )
            bits |= <uint64_t>(body.kind == CHARACTER) << CHARACTER_BIT | <uint64_t>(body.field is None) << COLLIDER_BIT
            body.leaf = self.tree.insert(box, bits, body.key, <void*>body)
        self.move(body, transform.origin)
        return 0

    cdef void move(self, Body body, Vec2 origin) noexcept:
        """Move a body but not its entity."""
        body.transform.origin = origin
        body.box = shifted(body.bounds, origin)
        body.box = joined(body.box, shifted(body.box, body.intent))
        if body.leaf >= 0:
            self.tree.move(body.leaf, body.box)

    cdef void withdraw(self, Body body) noexcept:
        if body.leaf >= 0:
            self.tree.remove(body.leaf)
            body.leaf = -1
            self.changed = stamp()
            if body.field is not None:
                self.tiles_version = self.changed

    cdef int follow_places(self) except -1:
        cdef Group group
        cdef Anchor anchor
        cdef Transform local
        cdef int64_t latest
        for group in self.groups.values():
            latest = 0
            for versions in group.places:
                latest = max(latest, (<Versions>versions).latest)
            if latest <= group.placed:
                continue
            for body in group.bodies:
                self.place(<Body>body)
            for anchor in group.anchors:
                local = self.reader.local_at(index_of(anchor.entity))
                if memcmp(&local, &anchor.local, sizeof(Transform)):
                    anchor.local = local
                    for body in anchor.dependents:
                        self.place(<Body>body)
            group.placed = latest
        return 0

    cdef int report_bad_place(self) except -1:
        """Name the value that is not finite. If there is none, a product overflowed, and nothing meets that body."""
        for kind, name in ((Position, "xy"), (Rotation, "angle"), (Scale, "xy")):
            for column in self.store.columns(kind):
                self.store.require_valid(column, name)
        self.has_bad_place = False
        return 0

    # Colliders and tile layers

    cdef Group group_of(self, Table table):
        if table not in self.groups:
            self.groups[table] = Group(table)
        return self.groups[table]

    cdef int follow_colliders(self, bint everything) except -1:
        cdef Column column
        cdef Group group
        for column in self.store.columns(Collider):
            require_valid(self.store, column, ("friction", "bounce", "one_way_margin"))
            self.group_of(column.table)
        for group in list(self.groups.values()):
            if group.colliders is not None and (everything or group.colliders.versions.latest > group.loaded):
                self.load_group(group, everything)
        self.version = self.changed = stamp()
        return 0

    cdef int load_group(self, Group group, bint everything) except -1:
        cdef Column column = group.colliders
        cdef const int32_t* handles = <int32_t*>column.pointer("shape")
        cdef const uint16_t* layers = <uint16_t*>column.pointer("layer")
        cdef const uint16_t* masks = <uint16_t*>column.pointer("mask")
        cdef const uint8_t* one_way = <uint8_t*>column.pointer("one_way")
        cdef const double* margins = <double*>column.pointer("one_way_margin")
        cdef const uint8_t* enabled = <uint8_t*>column.pointer("enabled")
        cdef list before = group.bodies
        cdef Py_ssize_t row
        cdef Body body
        cdef int64_t entity
        cdef bint is_new
        for row, body in enumerate(before):
            if row >= group.table.count or group.table.ids[row] != body.entity:
                if column_of(self.store, body.entity, Collider) is None and self.bodies.get(body.entity) is body:
                    self.discard(self.bodies.pop(body.entity))
        group.bodies = []
        for row in range(group.table.count):
            entity = group.table.ids[row]
            body = before[row] if row < len(before) else None
            is_new = body is None or body.entity != entity  # to this row, at least
            if is_new:
                body = self.bodies.get(entity)
            if body is None:
                body = self.bodies[entity] = Body(entity, None)
            group.bodies.append(body)
            if body.layer != layers[row] or body.is_enabled != (enabled[row] and not group.suspends):
                self.withdraw(body)
            body.layer = layers[row]
            body.mask = masks[row]
            body.one_way_margin = margins[row] if one_way[row] else -1
            body.is_enabled = enabled[row] and not group.suspends
            shapes = self.store.handles.object_at(handles[row])
            if shapes is not body.shapes:
                body.set_shapes(shapes)
            if body.kind != group.kind:
                self.withdraw(body)
                self.enrol(body, False)
                body.kind = group.kind
            if is_new or everything:
                self.trace_ancestry(body)
            else:
                self.place(body)
        group.loaded = column.versions.latest
        return 0

    cdef int follow_layer(self, int64_t entity, layer) except -1:
        """`layer` is None if the entity has lost it."""
        cdef Body body
        cdef dict solids = {}
        cdef list bodies = []
        cells = None if layer is None else cells_of(layer)
        if layer is not None and layer.enabled and layer.collision_enabled and cells.pool.count:
            solids = dict(cells.solids)
        for body in self.layers.pop(entity, ()):
            field = body.field
            if solids.get(field.index) is field.solids and field.pool is cells.pool and field.grid is cells.grid:
                del solids[field.index]
                bodies.append(body)
            else:
                self.discard(body)
        try:
            for body in bodies:
                body.field.follow_cells()
                body.is_oriented = False
                self.place(body)
            for index, each in solids.items():
                body = Body(entity, TileField(entity, layer, index, each))
                body.layer = body.field.bits
                body.is_enabled = True
                bodies.append(body)
                self.trace_ancestry(body)
        finally:  # the tree must never hold a body that nothing owns
            if bodies:
                self.layers[entity] = bodies
        return 0

    cdef int discard(self, Body body) except -1:
        self.withdraw(body)
        self.release_anchors(body)
        self.enrol(body, False)
        return 0

    cdef int enrol(self, Body body, bint is_member) except -1:
        cdef int roster = FOLLOWERS if body.kind == STATIC else body.kind
        cdef set members = self.rosters[roster]
        is_member = is_member and (body.kind != STATIC or body.family_kind == KINEMATIC)
        if is_member == (body in members):
            return 0
        if is_member:
            members.add(body)
        else:
            members.remove(body)
        self.sorted_rosters[roster] = None
        return 0

    # Ancestors

    cdef int trace_ancestry(self, Body body) except -1:
        """Find what a body takes from its ancestors, and then place it."""
        self.release_anchors(body)
        body.family = body.entity
        body.family_kind = body.kind
        body.is_suspended = False
        body.motion.is_moving = body.motion.has_jumped = False
        cdef Py_ssize_t index = index_of(body.entity) if self.store.ids.alive(body.entity) else 0
        cdef bint is_loose = body.kind == STATIC
        cdef Group group
        if index and body.field is None:
            index = self.store.tree.parent_at[index]
        while index:
            self.depend_on(body, index)
            group = (<Anchor>body.anchors[len(body.anchors) - 1]).group
            if group is not None:
                body.is_suspended |= group.suspends and body.field is None
                if is_loose and group.kind != STATIC and group.kind != AREA:
                    is_loose = False
                    if body.field is None or group.kind == KINEMATIC:
                        body.family = self.store.ids.id_at[index]
                        body.family_kind = group.kind
            index = self.store.tree.parent_at[index]
        self.enrol(body, True)
        body.is_oriented = False
        return self.place(body)

    cdef int depend_on(self, Body body, Py_ssize_t index) except -1:
        cdef int64_t entity = self.store.ids.id_at[index]
        cdef Anchor anchor = self.anchors.get(entity)
        if anchor is None:
            anchor = self.anchors[entity] = Anchor()
            anchor.entity = entity
            anchor.dependents = set()
            self.file_anchor(anchor)
        anchor.dependents.add(body)
        body.anchors.append(anchor)
        return 0

    cdef int file_anchor(self, Anchor anchor) except -1:
        """Put an anchor in the group of the table that its entity is in now."""
        cdef Py_ssize_t index = index_of(anchor.entity)
        if anchor.group is not None:
            anchor.group.anchors.discard(anchor)
            anchor.group = None
        anchor.table = self.store.ids.table_at[index] if self.store.ids.alive(anchor.entity) else NO_TABLE
        if anchor.table != NO_TABLE:
            anchor.local = self.reader.local_at(index)
            anchor.group = self.group_of(self.store.tables[anchor.table])
            anchor.group.anchors.add(anchor)
        return 0

    cdef int release_anchors(self, Body body) except -1:
        cdef Anchor anchor
        for anchor in body.anchors:
            anchor.dependents.discard(body)
            if not anchor.dependents:
                del self.anchors[anchor.entity]
                if anchor.group is not None:
                    anchor.group.anchors.discard(anchor)
        body.anchors.clear()
        return 0

    cdef int follow_anchors(self) except -1:
        """Trace again the bodies under each entity that has other components now, or has gone."""
        cdef Anchor anchor
        cdef Ids ids = self.store.ids
        cdef set bodies = set()
        for anchor in self.anchors.values():
            if not ids.alive(anchor.entity) or ids.table_at[index_of(anchor.entity)] != anchor.table:
                self.file_anchor(anchor)
                bodies |= anchor.dependents
        for body in bodies:
            self.trace_ancestry(body)
            self.version = self.changed = stamp()
        return 0
