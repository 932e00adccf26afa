"""Moving one shape among its obstacles, without ever entering one.

A mover stops a margin short of what it runs into, but the margin itself never snags: what the bare shape would pass
does not stop it, and it gives the margin up to fit a gap of its own size.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t, uint64_t

from mainframe_ecs.components.math.vectors cimport Vec2, add, cross, dot, length, scale, sub, vec
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport (
    CHARACTER, DYNAMIC, TILE_SHIFT, Body, Colliders, search_bits
)
from mainframe_ecs.systems.physics.geometry cimport (
    Aabb, Convex, Obstacle, Proximity, Visitor, boxes_meet, contact_point, corner_proximity, difference, greatest,
    joined, least, padded, proximity, ray_entry, shifted, support, unit
)

cdef double GRAZE = 1e-9  # the sine of an angle at which a motion runs along a surface, not into it
cdef double GLANCING = 0.5  # the sine of an angle below which sliding along a surface loses little
cdef double LEVEL_COSINE = 0.7  # of the steepest top that a one-way shape has for a mover with no floors of its own

# Of surfaces that are met at once, as at a seam, the one with the least delay is reported. These are in pixels.
cdef double WALL_DELAY = 1e-8
cdef double SIDESTEP_DELAY = 2e-8
cdef double CORNER_DELAY = 4e-8


cdef Mover mover_of(Body body) noexcept:
    """Return a body's shape where it is, with no margin and no floors."""
    cdef Py_ssize_t piece_count = body.piece_count if body.leaf >= 0 else 0
    cdef Mover mover = new_mover(body.pieces, piece_count, body.bounds, body.transform.origin)
    mover.entity = body.entity
    mover.layer = body.layer
    mover.mask = body.mask
    return mover


cdef Mover new_mover(const Convex* pieces, Py_ssize_t piece_count, Aabb bounds, Vec2 position) noexcept:
    return Mover(
        pieces=pieces,
        piece_count=piece_count,
        bounds=bounds,
        position=position,
        entity=0,
        layer=0,
        mask=0,
        margin=0,
        up=vec(0, -1),
        floor_cosine=2,
        is_grounded=False,
        is_dropping=False,
        is_crowded=False,
        wedge_depth=0,
        wedge_normal=vec(0, 0),
    )


cdef inline double depth_along(const Convex* shape, Vec2 point, Vec2 direction) noexcept:
    """Return how far a point must go along a unit direction to be level with a shape's far side."""
    return support(shape, direction) - dot(point, direction)


cdef inline double height_over(const Convex* shape, int side, Vec2 point) noexcept:
    return dot(sub(point, shape.points[side]), shape.normals[side]) - shape.radius


cdef bint runs_past(const Convex* shape, Vec2 point, Vec2 direction) noexcept:
    """Return whether a point that goes in a unit direction keeps parallel to a side of a shape, and outside it."""
    cdef int side
    for side in range(shape.count if shape.count > 1 else 0):
        if fabs(dot(shape.normals[side], direction)) <= GRAZE and height_over(shape, side, point) >= -TOUCH:
            return True
    return False


cdef bint is_lined_up(const Convex* shape, Vec2 point, Vec2 nearest_normal) noexcept:
    """Return whether a point is on the line of a side of a shape, other than the side that is nearest to it."""
    cdef int side
    for side in range(shape.count if shape.count > 1 else 0):
        if dot(shape.normals[side], nearest_normal) < 0.999 and fabs(height_over(shape, side, point)) <= 2 * TOUCH:
            return True
    return False


cdef class PairVisitor(Visitor):
    """Meets each piece of a mover with each piece of its obstacles, as a point against their `difference`."""

    def __cinit__(self):
        self.clearance = INFINITY

    cdef int search(self, Matches nearby, Vec2 motion, double room) except -1:
        cdef Aabb box = padded(shifted(self.mover.bounds, self.position), room + TOUCH)
        cdef Aabb reach = joined(box, shifted(box, motion))
        cdef Py_ssize_t i
        self.motion = motion
        self.limit = 1
        self.rank = INFINITY
        self.contact.body = NULL
        for i in range(nearby.count):
            self.body = nearby.items[i].item
            if boxes_meet(&reach, &(<Body>self.body).box):
                (<Body>self.body).sweep(box, motion, self)
        return 0

    cdef int visit(self, const Obstacle* obstacle) except -1:
        cdef Vec2 point = sub(self.position, obstacle.origin)
        cdef const Convex* shape = obstacle.shape
        cdef Py_ssize_t i
        self.obstacle = obstacle
        for i in range(self.mover.piece_count):
            self.piece = &self.mover.pieces[i]
            if shape.count == 1 and self.piece.count == 1:  # crowds are mostly circles
                self.difference.count = 1
                self.difference.radius = shape.radius + self.piece.radius
                self.difference.points[0] = sub(shape.points[0], self.piece.points[0])
                self.meet(point, corner_proximity(sub(point, self.difference.points[0]), self.difference.radius))
            elif obstacle.one_way_margin >= 0 or not self.stays_clear(shifted(self.piece.box, point), shape.box):
                difference(&self.difference, shape, self.piece)
                self.meet(point, proximity(&self.difference, point))
        return 0

    cdef int meet(self, Vec2 point, Proximity near) except -1:
        raise NotImplementedError

    cdef bint offer(self, double rank, Vec2 position, Vec2 normal, double gap) noexcept:
        """Make the present pair the contact if it ranks first, and say so.

        Of cells that tie, the one opposite the mover's middle wins, and then the one to the bottom right.
        """
        if not (rank < self.rank or (rank == self.rank and self.body == self.contact.body)):
            return False
        cdef const Obstacle* obstacle = self.obstacle
        cdef bint is_tile = (<Body>self.body).field is not None
        cdef double off_centre
        cdef Vec2 point = contact_point(self.piece, position, obstacle, normal, is_tile, &off_centre)
        if rank == self.rank and off_centre >= self.off_centre:
            if off_centre > self.off_centre or obstacle.cell_y < self.contact.cell_y:
                return False
            if obstacle.cell_y == self.contact.cell_y and obstacle.cell_x <= self.contact.cell_x:
                return False
        self.rank = rank
        self.off_centre = off_centre
        self.contact = Contact(
            body=self.body,
            entity=(<Body>self.body).entity,
            point=point,
            normal=normal,
            fraction=0,
            gap=gap,
            is_one_way=self.obstacle.one_way_margin >= 0,
            is_on_tile=is_tile,
            is_on_corner=False,
            cell_x=self.obstacle.cell_x,
            cell_y=self.obstacle.cell_y,
            sidestep=vec(0, 0),
        )
        return True

    cdef Vec2 one_way_top(self, Vec2 point, Vec2 normal, bint steep_too, double* depth) noexcept:
        """Return the normal of the one-way obstacle's top that the mover is least far below, and find how far.

        All of the mover counts, so that a round one which meets a corner with its flank is well below the top.
        """
        cdef const Convex* shape = self.obstacle.shape
        cdef Vec2 up = scale(unit((<Body>self.body).transform.y), -1)
        cdef double level = self.mover.floor_cosine if self.mover.floor_cosine <= 1 else LEVEL_COSINE
        cdef Vec2 top = up
        cdef Vec2 side
        cdef int i
        depth[0] = self.depth_below(point, up)
        for i in range(-1 if shape.radius else 0, shape.count):
            side = normal if i < 0 else shape.normals[i]  # a round shape has a side in every direction
            if dot(side, up) >= greatest(0 if steep_too else level, 0.01):
                if self.depth_below(point, side) < depth[0]:
                    depth[0] = self.depth_below(point, side)
                    top = side
        return top

    cdef double depth_below(self, Vec2 point, Vec2 normal) noexcept:
        cdef double lowest = -INFINITY
        cdef Py_ssize_t i
        for i in range(self.mover.piece_count):
            lowest = greatest(lowest, support(&self.mover.pieces[i], scale(normal, -1)))
        return depth_along(self.obstacle.shape, point, normal) + lowest


@cython.final
cdef class Cast(PairVisitor):
    """Finds the first surface along a motion."""

    cdef int meet(self, Vec2 point, Proximity near) except -1:
        cdef Proximity entry
        cdef double delay = 0
        cdef Vec2 sidestep = vec(0, 0)
        if self.leaves_overlaps and near.distance < -TOUCH and not (<Body>self.body).is_fixed():
            return 0
        if self.obstacle.one_way_margin >= 0:
            if not self.meet_one_way(point, near, &entry):
                return 0
        elif not self.meet_solid(point, near, &entry, &delay):
            return 0
        elif (<Body>self.body).kind != CHARACTER and near.distance >= -TOUCH:
            sidestep = self.sidestep(point)
        if sidestep.x or sidestep.y:
            delay += SIDESTEP_DELAY
        if dot(entry.normal, self.mover.up) < self.mover.floor_cosine:
            delay += WALL_DELAY
        cdef Vec2 stop = add(self.position, scale(self.motion, entry.distance))
        if self.offer(entry.distance * self.distance + delay, stop, entry.normal, near.distance):
            self.limit = least(1, entry.distance + TOUCH / self.distance)
            self.contact.fraction = entry.distance
            self.contact.sidestep = sidestep
        return 0

    cdef bint meet_solid(self, Vec2 point, Proximity near, Proximity* entry, double* delay) noexcept:
        cdef const Convex* shape = &self.difference
        cdef double depth, sign
        if self.mover.wedge_depth and (<Body>self.body).is_fixed():
            # The two surfaces that wedge it go on from tile to tile, and it may slide between them.
            for sign in (1.0, -1.0):
                entry[0] = Proximity(0, scale(self.mover.wedge_normal, sign), False)
                depth = depth_along(shape, point, entry.normal)
                if TOUCH < depth <= self.mover.wedge_depth + TOUCH:
                    return near.distance < 0 and -dot(self.motion, entry.normal) > GRAZE * self.distance

        cdef double closing = -dot(self.motion, near.normal)
        if not closing > GRAZE * self.distance:
            return False
        cdef double skin = self.margin + self.room_for_other(near)
        if near.distance <= skin + TOUCH:
            entry[0] = Proximity(0, near.normal, near.at_corner and near.distance >= -TOUCH)
        elif near.distance - skin > closing * self.limit:
            return False
        elif not ray_entry(shape, skin, point, self.motion, entry) or not 0 <= entry.distance <= self.limit:
            return False
        if not entry.at_corner:
            if runs_past(shape, point, scale(self.motion, 1 / self.distance)):  # only the margin meets this bevel
                self.mover.is_crowded |= (<Body>self.body).kind != CHARACTER
                return False
            if is_lined_up(shape, point, entry.normal):  # a bevel at a seam, where the flat surface comes first
                delay[0] = 2 * CORNER_DELAY
            return True

        cdef Proximity bare
        if not ray_entry(shape, -TOUCH, point, self.motion, &bare):
            self.mover.is_crowded |= (<Body>self.body).kind != CHARACTER
            return False
        if not shape.radius:  # only the margin is round here
            entry.normal = bare.normal
            self.mover.is_crowded |= (<Body>self.body).kind != CHARACTER
        delay[0] = CORNER_DELAY * (1 + least(greatest(bare.distance - entry.distance, 0) * self.distance, 16))
        return True

    cdef bint meet_one_way(self, Vec2 point, Proximity near, Proximity* entry) noexcept:
        cdef const Convex* shape = &self.difference
        cdef bint is_inside = near.distance < -TOUCH
        cdef Vec2 down = unit((<Body>self.body).transform.y)
        cdef Proximity bare
        cdef double depth
        if near.distance <= self.margin + TOUCH:
            entry[0] = Proximity(0, near.normal, near.at_corner)
        elif not ray_entry(shape, self.margin, point, self.motion, entry) or not 0 <= entry.distance <= self.limit:
            return False
        if not is_inside and entry.at_corner:
            if not ray_entry(shape, -TOUCH, point, self.motion, &bare):
                return False
            entry.normal = entry.normal if shape.radius else bare.normal
        if self.mover.is_dropping:
            self.one_way_top(point, near.normal, False, &depth)
            if depth > -UNDERFOOT - self.margin:
                return False

        cdef bint is_from_side = not is_inside and dot(entry.normal, down) > -0.01
        cdef bint is_falling = not self.mover.is_grounded and dot(self.motion, down) > fabs(cross(self.motion, down))
        point = add(point, scale(self.motion, entry.distance))
        entry.normal = self.one_way_top(point, entry.normal, is_falling and not is_inside, &depth)
        if depth > self.obstacle.one_way_margin + TOUCH:
            return False
        self.mover.is_crowded |= depth > TOUCH - self.margin
        return not is_from_side and -dot(self.motion, entry.normal) > GRAZE * self.distance

    cdef double room_for_other(self, Proximity near) noexcept:
        """Return how much of the gap belongs to a character that has yet to move, and is coming this way."""
        cdef double theirs = dot((<Body>self.body).intent, near.normal)
        if not (theirs > 0 and (<Body>self.body).mask & self.mover.layer):
            return 0
        cdef double own = -dot(self.motion, near.normal)
        cdef double room = near.distance - self.margin
        return room * theirs / (own + theirs) if 0 < room < own + theirs else 0

    cdef Vec2 sidestep(self, Vec2 point) noexcept:
        cdef Vec2 aside = vec(-self.motion.y / self.distance, self.motion.x / self.distance)
        cdef double right = depth_along(&self.difference, point, aside)
        cdef double left = depth_along(&self.difference, point, scale(aside, -1))
        if not 0 < least(left, right) <= self.margin + TOUCH:
            return vec(0, 0)
        return scale(aside, right if right < left else -left)


@cython.final
cdef class Survey(PairVisitor):
    """Finds the deepest overlap that the mover should be eased out of, and notes what else it is in."""

    cdef int meet(self, Vec2 point, Proximity near) except -1:
        cdef double margin = self.mover.margin
        cdef double depth = -near.distance
        cdef Vec2 normal = near.normal
        cdef bint is_overlap = near.distance < -TOUCH
        cdef bint is_one_way = self.obstacle.one_way_margin >= 0
        cdef Vec2 aside = vec(-normal.y, normal.x)
        if is_one_way:
            if near.distance > UNDERFOOT + margin:
                return 0
            normal = self.one_way_top(point, normal, False, &depth)
            if depth > self.obstacle.one_way_margin + TOUCH:
                return 0
            self.is_on_one_way = True
            if self.mover.is_dropping or dot(self.velocity, (<Body>self.body).transform.y) < 0:
                return 0
            if not is_overlap and dot(normal, near.normal) < LEVEL_COSINE:
                return 0
        if near.distance >= margin - TOUCH:
            return 0
        if (<Body>self.body).kind == CHARACTER and (self.for_margins or not is_overlap):
            return 0
        self.mover.is_crowded |= (<Body>self.body).kind != CHARACTER
        if is_overlap and not is_one_way:
            self.overlaps_fixed |= (<Body>self.body).is_fixed()
            if self.for_margins or (<Body>self.body).is_fixed():
                return 0
        elif not self.for_margins:
            return 0
        elif near.at_corner and not self.difference.radius and dot(self.velocity, normal) < 0:
            self.is_entering_gap |= least(
                fabs(depth_along(&self.difference, point, aside)),
                fabs(depth_along(&self.difference, point, scale(aside, -1))),
            ) <= 2 * TOUCH
        elif not near.at_corner and not is_one_way and dot(self.velocity, normal) < 0:
            self.is_entering_gap |= near.distance > TOUCH and is_lined_up(&self.difference, point, normal)

        cdef int i
        for i in range(self.handled_count):
            if self.handled[i].body == self.body:
                if not self.for_margins or dot(self.handled[i].normal, normal) > 0.999:
                    return 0
        if self.offer(-depth, self.position, normal, -depth):
            self.contact.is_on_corner = near.at_corner and not is_overlap
        return 0


@cython.final
cdef class Finder(Visitor):
    """Ends a sweep at its first piece, by making its limit negative."""

    cdef int visit(self, const Obstacle* obstacle) except -1:
        self.limit = -1
        return 0


@cython.final
cdef class Sweeper:
    """`gather` chooses the mover and the obstacles that the other methods work with."""

    def __cinit__(self, Colliders colliders not None):
        self.colliders = colliders
        self.nearby = Matches()
        self.finder = Finder()
        self.caster = Cast()
        self.survey = Survey()

    cdef int gather(self, Mover* mover, double reach, int ignoring, int64_t ignored_family) except -1:
        """Find the obstacles of a mover that will go no further than `reach`."""
        cdef Aabb box = padded(shifted(mover.bounds, mover.position), reach + mover.margin + TOUCH)
        cdef uint64_t bits = search_bits(mover.mask, False)
        cdef Matches nearby = self.nearby
        cdef Py_ssize_t i
        cdef Py_ssize_t kept = 0
        cdef void* body
        if ignoring & ALL_BUT_TILES:
            bits = <uint64_t>mover.mask << TILE_SHIFT
        self.mover = self.caster.mover = self.survey.mover = mover
        self.colliders.tree.find(box, vec(0, 0), bits if mover.piece_count else 0, nearby)
        for i in range(nearby.count):
            body = nearby.items[i].item
            if (<Body>body).family == mover.entity or (<Body>body).family == ignored_family:
                continue
            if ignoring & RIGID_BODIES and (<Body>body).family_kind == DYNAMIC:
                continue
            if ignoring & MOVING_KINEMATIC_BODIES and (<Body>body).motion.is_moving:
                continue
            if (<Body>body).field is not None:  # most movers are near no tile, and their casts can skip the layer
                self.finder.limit = 1
                (<Body>body).field.sweep(box, vec(0, 0), self.finder)
                if self.finder.limit > 0:
                    continue
            nearby.items[kept] = nearby.items[i]
            kept += 1
        nearby.count = kept
        return 0

    cdef int gather_one(self, Mover* mover, Body body) except -1:
        self.mover = self.caster.mover = self.survey.mover = mover
        self.nearby.count = 0
        return self.nearby.append(body.key, <void*>body)

    cdef bint cast(self, Vec2 motion, Contact* contact) except -1:
        """Find what the mover would meet first along a motion. Nothing moves."""
        return self.cast_with(motion, self.mover.margin, False, contact)

    cdef bint cast_with(self, Vec2 motion, double margin, bint leaves_overlaps, Contact* contact) except -1:
        """With `leaves_overlaps`, the moving bodies that it overlaps already do not stop it."""
        cdef Cast caster = self.caster
        caster.distance = length(motion)
        if not (self.nearby.count and 0 < caster.distance < INFINITY):
            return False
        caster.position = self.mover.position
        caster.margin = margin
        caster.clearance = margin - TOUCH
        caster.leaves_overlaps = leaves_overlaps
        caster.search(self.nearby, motion, margin)
        contact[0] = caster.contact
        return caster.rank < INFINITY

    cdef bint advance(self, Vec2* motion, Contact* contact) except -1:
        """Move as far as the first surface, and leave in `motion` what is left of it. Say whether there was one."""
        cdef Mover* mover = self.mover
        cdef Vec2 whole = motion[0]
        cdef double travelled = 0
        cdef int sidesteps = 0
        while self.cast(motion[0], contact):
            mover.position = add(mover.position, scale(motion[0], contact.fraction))
            motion[0] = scale(motion[0], 1 - contact.fraction)
            travelled += (1 - travelled) * contact.fraction
            contact.fraction = travelled
            if sidesteps == 2 or not self.should_sidestep(contact, whole):
                return True
            mover.position = add(mover.position, contact.sidestep)
            mover.is_crowded = True
            sidesteps += 1
        mover.position = add(mover.position, motion[0])
        motion[0] = vec(0, 0)
        return False

    cdef bint should_sidestep(self, const Contact* contact, Vec2 motion) except -1:
        cdef Contact beside
        if not (contact.sidestep.x or contact.sidestep.y):
            return False
        cdef bint is_slope = self.mover.floor_cosine <= dot(contact.normal, self.mover.up) < 1 - GRAZE
        if is_slope or -dot(unit(motion), contact.normal) < GLANCING:
            if not self.cast(contact.sidestep, &beside):
                return False  # this is no gap: there is room to slide along the surface, margin and all
            if is_slope and (<Body>beside.body).motion.is_moving:
                return False  # it is being pushed onto the slope
        if self.cast_with(contact.sidestep, 0, False, &beside):
            return (1 - beside.fraction) * length(contact.sidestep) <= TOUCH
        return True

    cdef bint find_overlap(self, Vec2 velocity, bint for_margins, int handled_count) except -1:
        """Run the survey, leaving out the first of its `handled` contacts. Say whether it found a contact.

        It looks either for overlaps with moving bodies or, with `for_margins`, for surfaces within the margin.
        """
        cdef Survey survey = self.survey
        survey.position = self.mover.position
        survey.velocity = velocity
        survey.clearance = self.mover.margin - TOUCH
        survey.for_margins = for_margins
        survey.handled_count = handled_count
        survey.overlaps_fixed = survey.is_on_one_way = survey.is_entering_gap = False
        survey.search(self.nearby, vec(0, 0), self.mover.margin + (UNDERFOOT if self.mover.is_dropping else 0))
        return survey.rank < INFINITY
