"""The characters' tick: read their components, let moving bodies carry and push them, move each, and write back.

Characters go in order of entity index, except that each follows its parent and the character that it stands on.
"""

cimport cython
from libc.math cimport M_PI, atan, cos, isfinite, tan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, dot, inverse, length, scale, sub, transform_point, transform_vector, vec
)
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, stamp
from mainframe_ecs.systems.physics.colliders cimport (
    CHARACTER, DYNAMIC, KINEMATIC, Anchor, Body, Colliders, require_valid
)
from mainframe_ecs.systems.physics.depenetration cimport FIXED, Depenetrator
from mainframe_ecs.systems.physics.geometry cimport greatest, least, unit
from mainframe_ecs.systems.physics.pushing cimport Pusher, to_end
from mainframe_ecs.systems.physics.queries cimport hit_of
from mainframe_ecs.systems.physics.sliding cimport Character, Settings
from mainframe_ecs.systems.physics.sweeps cimport (
    MOVING_KINEMATIC_BODIES, NOTHING, RIGID_BODIES, Sweeper, mover_of
)

from mainframe_ecs.components.physics.bodies import CharacterBody, MotionMode, PlatformOnLeave
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.systems.physics import sliding

cdef double NUDGE = 8  # pixels: a character that the game moves further than this has left its platform
cdef int MAX_STACK = 64  # characters, which also ends a circle of riders
cdef double ANGLE_SLACK = sliding.ANGLE_SLACK
cdef double STEEPEST_ANGLE = atan(sliding.STEEPEST)
cdef int FLOATING = MotionMode.FLOATING
cdef int ADD_UPWARD_VELOCITY = PlatformOnLeave.ADD_UPWARD_VELOCITY
cdef int DO_NOTHING = PlatformOnLeave.DO_NOTHING
cdef double MAX_SPEED = fields_of(CharacterBody)["velocity"].high
cdef tuple SETTINGS = (
    "motion_mode", "up_direction", "floor_max_angle", "floor_snap_length", "wall_min_slide_angle", "max_slides",
    "safe_margin", "platform_on_leave",
)
cdef tuple RESULTS = (
    "velocity", "on_floor", "on_wall", "on_ceiling", "floor_normal", "wall_normal", "real_velocity",
    "platform_velocity", "_dropping", "_settled", "_local", "_platform", "_anchor",
)


cdef inline bint is_zero(Vec2 vector) noexcept:
    return vector.x == 0 and vector.y == 0


cdef inline bint differ(Vec2 a, Vec2 b) noexcept:
    return a.x != b.x or a.y != b.y


cdef inline double clamped(double value, double low, double high) noexcept:
    """NaN gives `low`."""
    return least(greatest(value, low), high)


cdef inline int64_t root_of(Body body) noexcept:
    return (<Anchor>body.anchors[len(body.anchors) - 1]).entity if body.anchors else body.entity


@cython.final
cdef class Columns:
    """The fields of one table of characters. They are good until the store's layout changes."""

    cdef Column bodies
    cdef Vec2* xy
    cdef Vec2* velocity
    cdef int32_t* motion_mode
    cdef Vec2* up_direction
    cdef double* floor_max_angle
    cdef double* floor_snap_length
    cdef uint8_t* floor_stop_on_slope
    cdef uint8_t* floor_constant_speed
    cdef uint8_t* floor_block_on_wall
    cdef uint8_t* slide_on_ceiling
    cdef double* wall_min_slide_angle
    cdef int32_t* max_slides
    cdef double* safe_margin
    cdef uint16_t* platform_floor_layers
    cdef uint16_t* platform_wall_layers
    cdef int32_t* platform_on_leave
    cdef uint8_t* on_floor
    cdef uint8_t* on_wall
    cdef uint8_t* on_ceiling
    cdef Vec2* floor_normal
    cdef Vec2* wall_normal
    cdef Vec2* real_velocity
    cdef Vec2* platform_velocity
    cdef uint8_t* dropping
    cdef Vec2* settled
    cdef Vec2* local
    cdef int64_t* platform
    cdef Vec2* anchor

    def __cinit__(self, Column column not None):
        self.bodies = column
        self.xy = <Vec2*>(<Column?>column.table.columns[Position]).pointer("xy")
        self.velocity = <Vec2*>column.pointer("velocity")
        self.motion_mode = <int32_t*>column.pointer("motion_mode")
        self.up_direction = <Vec2*>column.pointer("up_direction")
        self.floor_max_angle = <double*>column.pointer("floor_max_angle")
        self.floor_snap_length = <double*>column.pointer("floor_snap_length")
        self.floor_stop_on_slope = <uint8_t*>column.pointer("floor_stop_on_slope")
        self.floor_constant_speed = <uint8_t*>column.pointer("floor_constant_speed")
        self.floor_block_on_wall = <uint8_t*>column.pointer("floor_block_on_wall")
        self.slide_on_ceiling = <uint8_t*>column.pointer("slide_on_ceiling")
        self.wall_min_slide_angle = <double*>column.pointer("wall_min_slide_angle")
        self.max_slides = <int32_t*>column.pointer("max_slides")
        self.safe_margin = <double*>column.pointer("safe_margin")
        self.platform_floor_layers = <uint16_t*>column.pointer("platform_floor_layers")
        self.platform_wall_layers = <uint16_t*>column.pointer("platform_wall_layers")
        self.platform_on_leave = <int32_t*>column.pointer("platform_on_leave")
        self.on_floor = <uint8_t*>column.pointer("on_floor")
        self.on_wall = <uint8_t*>column.pointer("on_wall")
        self.on_ceiling = <uint8_t*>column.pointer("on_ceiling")
        self.floor_normal = <Vec2*>column.pointer("floor_normal")
        self.wall_normal = <Vec2*>column.pointer("wall_normal")
        self.real_velocity = <Vec2*>column.pointer("real_velocity")
        self.platform_velocity = <Vec2*>column.pointer("platform_velocity")
        self.dropping = <uint8_t*>column.pointer("_dropping")
        self.settled = <Vec2*>column.pointer("_settled")
        self.local = <Vec2*>column.pointer("_local")
        self.platform = <int64_t*>column.pointer("_platform")
        self.anchor = <Vec2*>column.pointer("_anchor")

    cdef int check(self, Store store) except -1:
        cdef Py_ssize_t row
        require_valid(store, self.bodies, SETTINGS)
        for row in range(self.bodies.table.count):
            if not (abs(self.velocity[row].x) <= MAX_SPEED and abs(self.velocity[row].y) <= MAX_SPEED):
                store.require_valid(self.bodies, "velocity")
        return 0

    cdef void read(self, Character character, double dt) noexcept:
        cdef Py_ssize_t row = character.row
        cdef Settings* settings = &character.settings
        cdef Vec2 up = self.up_direction[row]
        cdef double floor_angle = clamped(self.floor_max_angle[row] + ANGLE_SLACK, 0, M_PI)
        character.mover = mover_of(character.body)
        character.mover.margin = clamped(self.safe_margin[row], 0.001, 256)
        character.mover.is_dropping = self.dropping[row] != 0
        if not is_zero(up):
            character.mover.up = unit(up)
        settings.is_floating = self.motion_mode[row] == FLOATING
        settings.snap_length = clamped(self.floor_snap_length[row], character.mover.margin, 1e4)
        settings.steepest = 0
        if settings.is_floating:
            settings.head_on_cosine = cos(self.wall_min_slide_angle[row] + ANGLE_SLACK)
        else:
            character.mover.floor_cosine = cos(floor_angle)
            if self.floor_snap_length[row] > 0:
                settings.steepest = tan(least(floor_angle, STEEPEST_ANGLE))
        settings.stops_on_slope = self.floor_stop_on_slope[row] != 0
        settings.keeps_speed = self.floor_constant_speed[row] != 0
        settings.blocks_on_wall = self.floor_block_on_wall[row] != 0
        settings.slides_on_ceiling = self.slide_on_ceiling[row] != 0
        settings.max_slides = min(max(self.max_slides[row], 1), 64)
        settings.floor_layers = self.platform_floor_layers[row]
        settings.wall_layers = self.platform_wall_layers[row]
        settings.on_leave = self.platform_on_leave[row]
        character.velocity = self.velocity[row]
        character.last_floor_normal = self.floor_normal[row]
        character.begin(self.on_floor[row] != 0, dt)

    cdef void write(self, Character character, double dt) noexcept:
        cdef Py_ssize_t row = character.row
        cdef Vec2 travel = sub(character.mover.position, character.travel_start)
        self.velocity[row] = character.velocity
        self.on_floor[row] = character.on_floor
        self.on_wall[row] = character.on_wall
        self.on_ceiling[row] = character.on_ceiling
        self.floor_normal[row] = character.floor_normal
        self.wall_normal[row] = character.wall_normal
        self.real_velocity[row] = vec(travel.x / dt, travel.y / dt)
        self.dropping[row] = character.mover.is_dropping
        self.settled[row] = character.mover.position
        self.local[row] = self.xy[row]


@cython.final
cdef class Characters:
    """A tick calls `prepare`, moves the kinematic bodies, calls `carry_and_push`, steps Box2D, and calls `move`."""

    cdef Colliders colliders
    cdef Store store
    cdef Sweeper sweeper
    cdef Pusher pusher
    cdef Depenetrator depenetrator
    cdef list bodies
    cdef list characters
    cdef list in_order
    cdef list tables
    cdef int64_t layout
    cdef double dt
    cdef double teleport

    def __cinit__(self, Colliders colliders not None):
        self.colliders = colliders
        self.store = colliders.store
        self.sweeper = Sweeper(colliders)
        self.pusher = Pusher(colliders)
        self.depenetrator = Depenetrator(colliders, FIXED)
        self.characters = self.in_order = self.tables = []
        self.layout = -1

    def collisions(self, int64_t entity):
        """Return what one character ran into in the last tick, in order."""
        cdef Body body = self.colliders.bodies.get(entity)
        if body is None or body.character is None:
            return []
        cdef Character character = body.character
        return [hit_of(&character.contacts[i]) for i in range(character.contact_count)]

    def prepare(self, double dt, double teleport):
        """Note where the game has left the characters. `teleport` is the distance beyond which a move is a jump."""
        cdef list bodies = self.colliders.members(CHARACTER)
        cdef Character character
        cdef Body body
        self.dt = self.pusher.dt = dt
        self.teleport = teleport
        if bodies is not self.bodies:
            for body in bodies:
                if body.character is None:
                    body.character = Character(body)
            self.characters = [body.character for body in bodies]
            self.bodies = bodies
            self.layout = -1
        if self.layout != self.store.layout and bodies:
            self.find_rows()
        for columns in self.tables if bodies else ():
            (<Columns>columns).check(self.store)
        for character in self.characters:
            character.stored = character.body.transform.origin

    def carry_and_push(self):
        cdef Character character
        cdef Body body
        cdef bint has_riders = False
        cdef double carried = 0
        self.in_order = self.characters
        if not self.characters:
            return
        for character in self.characters:
            (<Columns>character.columns).read(character, self.dt)
            self.recall_last_tick(character)
            has_riders |= self.leader_of(character) is not None
        if has_riders:
            self.in_order = self.ordered()
        for character in self.characters:
            if differ(character.mover.position, character.stored):
                self.colliders.move(character.body, character.mover.position)
        for character in self.in_order:
            # Moving kinematic bodies are no obstacle yet: their turn to push comes next, with both motions known.
            self.follow_platform(character, RIGID_BODIES | MOVING_KINEMATIC_BODIES, True)
        for character in self.characters:
            character.position_seen = character.mover.position
            carried = greatest(carried, length(sub(character.mover.position, character.start)))
        for bodies in (self.colliders.members(KINEMATIC), self.colliders.followers()):
            for body in <list>bodies:
                if body.motion.is_moving and body.leaf >= 0:
                    self.pusher.push_all(body, carried)
        for character in self.in_order:
            if differ(character.mover.position, character.start) or differ(character.start, character.stored):
                self.inherit(character)
                self.store_position(character)
                (<Columns>character.columns).settled[character.row] = character.mover.position

    def move(self):
        cdef Character character
        cdef Columns columns
        if not self.characters:
            return
        if self.layout != self.store.layout or self.bodies is not self.colliders.members(CHARACTER):
            raise RuntimeError("entities were spawned or changed in the middle of the physics step")
        for character in self.characters:
            character.body.intent = character.motion
            self.colliders.move(character.body, character.mover.position)
        for character in self.in_order:
            character.body.intent = vec(0, 0)
            self.inherit(character)
            self.follow_platform(character, NOTHING, False)
            character.move_and_slide(self.sweeper, self.depenetrator)
            character.has_moved = True
            self.store_position(character)
        for character in self.in_order:
            if differ(character.mover.position, character.stored):  # a rider shoved it after its own move
                self.store_position(character)
            self.board(character)
            (<Columns>character.columns).write(character, self.dt)
        for columns in self.tables:
            for name in RESULTS:
                columns.bodies.touch(name)

    cdef int find_rows(self) except -1:
        cdef Character character
        cdef Column column
        cdef list by_table = [None] * len(self.store.tables)
        self.tables = []
        for column in self.store.columns(CharacterBody):
            by_table[column.table.number] = Columns(column)
            self.tables.append(by_table[column.table.number])
        for character in self.characters:
            character.columns = <Columns?>by_table[self.store.ids.table_at[index_of(character.body.entity)]]
            character.row = self.store.ids.row_at[index_of(character.body.entity)]
        self.layout = self.store.layout
        return 0

    # Parents and platforms

    cdef int recall_last_tick(self, Character character) except -1:
        """Work out how the game, its parents and its platform have moved a character since its last move.

        What a kinematic parent has done is taken back, so that the character can be swept along it.
        """
        cdef Columns columns = character.columns
        cdef Body body = character.body
        cdef Vec2 settled = columns.settled[character.row]
        cdef Vec2 nudge = sub(character.stored, settled)  # by the game, to its own position
        cdef Vec2 by_parents = vec(0, 0)  # by the game, to theirs
        cdef Vec2 driven = sub(body.transform.origin, character.stored)  # by their velocities
        cdef Vec2 swept = vec(0, 0)
        if body.anchors and not is_zero(nudge):
            nudge = self.own_part(character, nudge)
            by_parents = sub(sub(character.stored, settled), nudge)
            if not isfinite(by_parents.x + by_parents.y):
                by_parents = vec(0, 0)
        cdef bint parents_jumped = length(by_parents) > self.teleport
        if body.anchors and self.has_moving_parent(body):
            swept = driven if parents_jumped else add(driven, by_parents)
        cdef Vec2 given = sub(add(by_parents, driven), swept)

        character.stored = body.transform.origin
        character.position_seen = character.mover.position = sub(character.stored, swept)
        character.start = character.mover.position if parents_jumped else sub(character.mover.position, given)
        character.travel_start = character.stored
        character.owed = swept
        character.carry = character.inherited = vec(0, 0)
        character.is_carried = True
        character.platform = None
        if not columns.platform[character.row] or not length(nudge) < NUDGE:
            return 0
        cdef Body platform = self.colliders.body_of(columns.platform[character.row])
        if platform is None or platform is body:
            return 0

        cdef Body base = self.base_of(platform)
        cdef bint is_shared = len(body.anchors) and (
            root_of(body) == root_of(platform) or (root_of(body) == root_of(base) and not parents_jumped)
        )
        character.anchor = columns.anchor[character.row]
        cdef Vec2 target = transform_point(&platform.transform, character.anchor)
        cdef Vec2 expected = add(settled, add(given, swept)) if is_shared else settled
        if parents_jumped and not is_shared or platform.motion.has_jumped and is_zero(by_parents):
            return 0
        if not length(sub(target, expected)) <= self.teleport:
            expected = to_end(&base.motion, add(settled, given) if parents_jumped else settled, 0)
            if base is not platform and not platform.anchors:  # a character, which has yet to be carried itself
                expected = settled
            if not (base.motion.is_moving and length(sub(target, expected)) <= self.teleport):
                return 0
        character.platform = platform
        character.moves_with_parent = is_shared
        character.anchor_seen = settled
        if is_shared:
            character.anchor_seen = add(settled, given)
            character.owed = vec(0, 0)
            character.carry = sub(character.mover.position, character.start)
            character.inherited = add(character.carry, swept)
            character.travel_start = character.start
        return 0

    cdef Body base_of(self, Body platform):
        """Return what carries the stack of characters that a platform is in, or else the platform itself."""
        cdef Character character
        cdef Body below
        for _ in range(MAX_STACK):
            if platform.kind != CHARACTER or platform.character is None:
                break
            character = platform.character
            below = self.colliders.body_of((<Columns>character.columns).platform[character.row])
            if below is None:
                break
            platform = below
        return platform

    cdef Vec2 own_part(self, Character character, Vec2 offset) except *:
        """Return the part of a change of place that was made to a child's own position, and not to its parents'."""
        cdef Columns columns = character.columns
        cdef Transform outer = self.colliders.reader.parent_at(index_of(character.body.entity))
        cdef Vec2 own = transform_vector(&outer, sub(columns.xy[character.row], columns.local[character.row]))
        # A new parent changes its position a lot, and its place not at all.
        return own if length(own) < length(offset) else offset

    cdef bint has_moving_parent(self, Body body) except -1:
        cdef Anchor anchor
        for anchor in body.anchors:
            if anchor.group is not None and anchor.group.kind == KINEMATIC:
                if (<Body?>self.colliders.bodies[anchor.entity]).motion.is_moving:
                    return True
        return False

    cdef Character leader_of(self, Character character):
        """Return the character that one must move after: that which it stands on, or else its nearest parent."""
        cdef Anchor anchor
        if character.platform is not None and character.platform.family_kind == CHARACTER:
            return (<Body?>self.colliders.bodies[character.platform.family]).character
        for anchor in character.body.anchors:
            if anchor.group is not None and anchor.group.kind == CHARACTER:
                return (<Body?>self.colliders.bodies[anchor.entity]).character
        return None

    cdef list ordered(self):
        cdef list ordered = []
        cdef list chain = []
        cdef Character character
        for character in self.characters:
            character.is_ordered = False
        for character in self.characters:
            while character is not None and not character.is_ordered:
                character.is_ordered = True
                chain.append(character)
                character = self.leader_of(character)
            while chain:
                ordered.append(chain.pop())
        return ordered

    cdef int follow_platform(self, Character character, int ignoring, bint is_first) except -1:
        """Carry a character as far as its platform has gone since it last looked, less what shoves have done."""
        cdef Vec2 wanted = character.owed
        cdef Vec2 target
        if character.platform is not None:
            target = transform_point(&character.platform.transform, character.anchor)
            wanted = add(wanted, sub(target, character.anchor_seen))
            character.carry = add(character.carry, sub(target, character.anchor_seen))
            character.anchor_seen = target
        character.owed = vec(0, 0)
        if is_zero(wanted) or not isfinite(wanted.x + wanted.y):
            return 0
        cdef Vec2 shoved = sub(character.mover.position, character.position_seen)
        if not is_first:  # a push that had nothing to do with the platform must not be undone
            shoved = scale(unit(shoved), clamped(dot(wanted, unit(shoved)), 0, length(shoved)))
        character.is_carried = self.pusher.carry(character, sub(wanted, shoved), ignoring)
        return 0

    cdef int inherit(self, Character character) except -1:
        """Take along a child whose parent has moved during this tick: a rigid body, or another character."""
        if not character.body.anchors:
            return 0
        cdef Vec2 now = self.colliders.origin_of(character.body.entity)
        cdef Vec2 drift = sub(now, character.stored)
        character.stored = now
        if character.platform is not None and character.moves_with_parent:
            character.inherited = add(character.inherited, drift)
        else:
            character.mover.position = add(character.mover.position, drift)
            character.position_seen = add(character.position_seen, drift)
            character.travel_start = add(character.travel_start, drift)
        return 0

    cdef void board(self, Character character) noexcept:
        """Note the moving body that a character now rides, and hand over the speed of one that it left."""
        cdef Columns columns = character.columns
        cdef Body support = character.floor if character.on_floor else character.wall
        cdef int layers = character.settings.floor_layers if character.on_floor else character.settings.wall_layers
        cdef Vec2 up = character.mover.up
        cdef Transform to_platform
        cdef Vec2 speed
        columns.platform[character.row] = 0
        columns.platform_velocity[character.row] = vec(0, 0)
        if support is None:
            if character.platform is not None and character.settings.on_leave != DO_NOTHING and not character.is_buried:
                speed = scale(sub(character.carry, character.inherited), 1 / self.dt)  # a child keeps the rest anyway
                if character.settings.on_leave == ADD_UPWARD_VELOCITY:
                    speed = sub(speed, scale(up, least(dot(speed, up), 0)))
                speed = add(character.velocity, speed)
                character.velocity.x = clamped(speed.x, -MAX_SPEED, MAX_SPEED)
                character.velocity.y = clamped(speed.y, -MAX_SPEED, MAX_SPEED)
        elif layers & support.layer and (
            support.family_kind == KINEMATIC
            or support.family_kind == DYNAMIC
            or (support.family_kind == CHARACTER and character.on_floor)
        ):
            to_platform = inverse(&support.transform)
            columns.platform[character.row] = support.entity
            columns.anchor[character.row] = transform_point(&to_platform, character.mover.position)
            columns.platform_velocity[character.row] = vec(character.carry.x / self.dt, character.carry.y / self.dt)
        character.floor = character.wall = character.platform = None

    # Positions

    cdef int store_position(self, Character character) except -1:
        """Move a character's entity and its body to where its mover is."""
        cdef Vec2 way = sub(character.mover.position, character.stored)
        if not is_zero(way):
            self.colliders.shift(character.body.entity, way)
            self.colliders.changed = stamp()
            character.stored = self.colliders.origin_of(character.body.entity)
            character.mover.position = character.stored
        self.colliders.move(character.body, character.mover.position)
        return 0
