"""The rules of move-and-slide, for one character."""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.math cimport cos, fabs

from mainframe_ecs.components.math.vectors cimport Vec2, add, cross, dot, length, scale, sub, vec
from mainframe_ecs.systems.physics.colliders cimport CHARACTER, Body
from mainframe_ecs.systems.physics.depenetration cimport BURIED, FREED, Depenetrator
from mainframe_ecs.systems.physics.geometry cimport along_surface, greatest, resized, unit
from mainframe_ecs.systems.physics.sweeps cimport MAX_PUSHES, NOTHING, UNDERFOOT, Contact, Mover, Survey, Sweeper

ANGLE_SLACK = 0.01  # radians, so that a slope of exactly the limit is floor
STEEPEST = 10  # the most that snapping follows any slope down, in pixels for each pixel along

cdef double SLACK = ANGLE_SLACK
cdef double SLACK_COSINE = cos(ANGLE_SLACK)
cdef double LEAST_UPNESS = 1.0 / STEEPEST


cdef inline Vec2 with_length(Vec2 vector, Vec2 like) noexcept:
    cdef double size = length(vector)
    return scale(vector, length(like) / size) if size > 1e-12 else vec(0, 0)


cdef inline double slope_of(Vec2 normal, Vec2 up) noexcept:
    return fabs(cross(up, normal)) / greatest(dot(normal, up), LEAST_UPNESS)


cdef bint leave_fixed_solids(Mover* mover, Depenetrator depenetrator) except -1:
    """Take a mover out of the tiles and static bodies that it overlaps. Say whether it can move."""
    cdef Vec2 push
    cdef int outcome = depenetrator.way_out(mover, None, &push)
    if outcome == FREED:
        mover.position = add(mover.position, push)
    elif outcome != BURIED:
        mover.wedge_depth = depenetrator.overlap.depth
        mover.wedge_normal = depenetrator.overlap.normal
    return outcome != BURIED


@cython.final
cdef class Character:
    """One character during a tick. Only its contacts outlast the tick; its state is in its components."""

    def __cinit__(self, Body body not None):
        self.body = body

    def __dealloc__(self):
        PyMem_Free(self.contacts)

    cdef void begin(self, bint was_on_floor, double dt) noexcept:
        """Call it once the mover, the settings, the velocity and the last floor normal are set."""
        cdef Vec2 normal = self.last_floor_normal
        self.is_rising = dot(self.velocity, self.mover.up) > 0
        self.mover.is_grounded = was_on_floor and not self.is_rising
        self.motion = scale(self.velocity, dt)
        if self.settings.keeps_speed and self.mover.is_grounded and fabs(length(normal) - 1) < 1e-6:
            self.motion = scale(vec(-normal.y, normal.x), cross(self.mover.up, self.motion))
        self.on_floor = self.on_wall = self.on_ceiling = self.is_buried = self.has_moved = False
        self.floor_normal = self.wall_normal = vec(0, 0)
        self.floor = self.wall = None
        self.contact_count = 0

    cdef int move_and_slide(self, Sweeper sweeper, Depenetrator depenetrator) except -1:
        self.gather(sweeper, 0)
        self.leave_overlaps(sweeper, depenetrator)
        if self.is_buried:
            self.velocity = vec(0, 0)
            return 0
        cdef Vec2 start = self.mover.position
        self.slide(sweeper)
        self.snap(sweeper, sub(self.mover.position, start))
        if self.mover.is_crowded and not self.mover.wedge_depth:
            self.regain_margin(sweeper)
        self.settle_velocity()
        return 0

    cdef int gather(self, Sweeper sweeper, double extra) except -1:
        cdef double reach = length(self.motion) + 2 * self.mover.margin + extra
        if self.mover.is_grounded:
            reach += self.settings.snap_length + length(self.motion) * self.settings.steepest
        return sweeper.gather(&self.mover, reach + (UNDERFOOT if self.mover.is_dropping else 0), NOTHING, 0)

    cdef int touch(self, const Contact* contact, bint is_collision) except -1:
        """Record a contact, and return its `Surface`."""
        cdef Vec2 up = self.mover.up
        cdef Vec2 normal = contact.normal
        if is_collision:
            if self.contact_count == self.contact_capacity:
                self.contacts = <Contact*>resized(self.contacts, 2 * self.contact_count + 4, sizeof(Contact))
                self.contact_capacity = 2 * self.contact_count + 4
            self.contacts[self.contact_count] = contact[0]
            self.contact_count += 1
        if dot(normal, up) >= self.mover.floor_cosine:
            self.on_floor = True
            self.floor_normal = normal
            self.floor = <Body>contact.body
            if contact.is_one_way:
                self.mover.is_dropping = False
            return FLOOR
        if -dot(normal, up) > greatest(self.mover.floor_cosine, 0):
            self.on_ceiling = True
            return CEILING
        # Two steep slopes that meet in a V hold a character up, as a floor does.
        if not (self.settings.is_floating or self.on_floor):
            if cross(up, normal) * cross(up, self.wall_normal) < 0 and dot(add(normal, self.wall_normal), up) > SLACK:
                self.on_floor = True
                self.floor_normal = up
                self.floor = <Body>contact.body
        self.on_wall = True
        self.wall_normal = normal
        self.wall = <Body>contact.body
        return WALL

    # Overlaps

    cdef int leave_overlaps(self, Sweeper sweeper, Depenetrator depenetrator) except -1:
        """Leave what is fixed first, so that no moving body can push the character into it."""
        cdef Survey survey = sweeper.survey
        cdef Mover* mover = &self.mover
        cdef bint overlaps = sweeper.find_overlap(self.velocity, False, 0)
        cdef Contact contact, blocker
        cdef Vec2 push
        cdef Body other
        cdef int pushes = 0
        mover.is_dropping = mover.is_dropping and survey.is_on_one_way
        if survey.overlaps_fixed:
            if not leave_fixed_solids(mover, depenetrator):
                self.is_buried = True
                return 0
            self.gather(sweeper, 0)
            overlaps = sweeper.find_overlap(self.velocity, False, 0)
        while overlaps:
            contact = survey.handled[pushes] = survey.contact
            other = <Body>contact.body
            push = scale(contact.normal, mover.margin - contact.gap)
            if other.kind == CHARACTER:
                if other.mask & mover.layer and not (<Character>other.character).has_moved:
                    push = scale(push, 0.5)  # the other has yet to move, and will go the rest of the way
            elif other.field is not None or other.piece_count > 1:  # the nearest side of one piece may be a seam
                if depenetrator.way_out(mover, other, &push) == FREED:
                    contact.normal = unit(push)
            self.gather(sweeper, length(push))
            if sweeper.cast_with(push, mover.margin, True, &blocker):
                push = scale(push, blocker.fraction)
            mover.position = add(mover.position, push)
            self.touch(&contact, True)
            pushes += 1
            overlaps = pushes < MAX_PUSHES and sweeper.find_overlap(self.velocity, False, pushes)
        return 0

    cdef int regain_margin(self, Sweeper sweeper) except -1:
        """Step back from surfaces that are nearer than the margin, and up onto one-way floors, if there is room."""
        cdef Survey survey = sweeper.survey
        cdef Contact contact, blocker
        cdef Vec2 push
        cdef int pushes
        for pushes in range(MAX_PUSHES):
            if not sweeper.find_overlap(self.velocity, True, pushes) or survey.is_entering_gap:
                break
            contact = survey.handled[pushes] = survey.contact
            push = scale(contact.normal, self.mover.margin - contact.gap)
            if contact.is_one_way:
                self.gather(sweeper, length(push))
            if sweeper.cast(push, &blocker):
                push = scale(push, blocker.fraction)
            self.mover.position = add(self.mover.position, push)
            if (push.x or push.y) and not contact.is_on_corner and dot(self.velocity, contact.normal) <= 0:
                self.touch(&contact, not self.contact_count)
        return 0

    # Its own motion

    cdef int slide(self, Sweeper sweeper) except -1:
        """Turn what is left of the motion along each surface that it meets."""
        cdef Vec2 motion = self.motion
        cdef Vec2 last_normal = vec(0, 0)
        cdef Contact contact
        cdef int attempt
        for attempt in range(self.settings.max_slides):
            if not sweeper.advance(&motion, &contact):
                break
            motion = self.deflect(motion, contact.normal, self.touch(&contact, True), attempt == 0)
            if contact.fraction == 0 and dot(motion, last_normal) < 0:
                break  # it is in a corner, and would only meet the same two surfaces again
            last_normal = contact.normal
        return 0

    cdef Vec2 deflect(self, Vec2 left, Vec2 normal, int surface, bint is_first) noexcept:
        """Return the motion that goes on after a contact."""
        cdef Vec2 up = self.mover.up
        cdef Vec2 velocity = self.velocity
        cdef double speed = length(velocity)
        cdef double head_on_cosine = self.settings.head_on_cosine
        cdef Vec2 onward = along_surface(left, normal)
        if self.settings.is_floating:
            if -dot(velocity, normal) > head_on_cosine * speed and head_on_cosine < SLACK_COSINE:
                return vec(0, 0)
            if is_first:
                onward = with_length(onward, left)
        elif surface == FLOOR:
            if self.settings.stops_on_slope and length(add(velocity, scale(up, speed))) < SLACK * speed:
                return vec(0, 0)
            if self.settings.keeps_speed and self.mover.is_grounded:
                onward = with_length(onward, left)
        elif surface == CEILING:
            if dot(velocity, up) > 0:
                normal = normal if self.settings.slides_on_ceiling else up
                self.velocity = along_surface(velocity, normal)
                onward = along_surface(left, normal)
        elif self.settings.blocks_on_wall and dot(along_surface(left, up), normal) < 0:
            # A wall that blocks takes the sideways motion, so that a steep slope cannot be walked up.
            onward = vec(0, 0) if self.mover.is_grounded else scale(up, dot(left, up))
            if dot(onward, normal) < 0:
                onward = along_surface(onward, normal)
        return onward if dot(onward, velocity) > 0 else vec(0, 0)

    cdef int snap(self, Sweeper sweeper, Vec2 travel) except -1:
        """Keep on the floor one that was on it: down by the snap length, and further to follow a slope."""
        # One that met the floor may have left it again, over the edge of a slope.
        if not self.mover.is_grounded or (self.on_floor and not (travel.x or travel.y)):
            return 0
        cdef Vec2 up = self.mover.up
        cdef double along = fabs(cross(up, travel))
        cdef double probe = self.settings.snap_length + along * self.settings.steepest
        cdef Contact contact
        if not sweeper.cast(scale(up, -probe), &contact) or dot(contact.normal, up) < self.mover.floor_cosine:
            return 0
        cdef double drop = probe * contact.fraction
        cdef double slope = greatest(slope_of(self.last_floor_normal, up), slope_of(self.floor_normal, up))
        if drop <= self.settings.snap_length + along * greatest(slope, slope_of(contact.normal, up)):
            self.mover.position = sub(self.mover.position, scale(up, drop))
            self.touch(&contact, False)
        return 0

    cdef void settle_velocity(self) noexcept:
        cdef Vec2 up = self.mover.up
        cdef Vec2 slid = along_surface(self.velocity, self.wall_normal)
        if self.on_wall and not self.settings.is_floating and dot(self.velocity, self.wall_normal) < 0:
            self.velocity = scale(up, dot(self.velocity, up))
            if not (self.settings.blocks_on_wall and (self.mover.is_grounded or dot(slid, up) > 0)):
                self.velocity = add(self.velocity, along_surface(slid, up))
        if self.on_floor and not self.is_rising:
            self.velocity = along_surface(self.velocity, up)
