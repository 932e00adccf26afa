"""Characters that are moved by other bodies: carried by a platform, or pushed by what slides or turns into them.

Either way a character is swept, and it shoves the characters ahead of it, which shove those ahead of them.
"""

cimport cython
from libc.math cimport ceil, fabs
from libc.stdint cimport int64_t, uint64_t

from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, compose, dot, length, scale, sub, transform_vector, turned, vec
)
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport CHARACTER, CHARACTER_BIT, Body, Colliders, Motion
from mainframe_ecs.systems.physics.geometry cimport (
    Aabb, along_surface, box_at, greatest, joined, least, padded, shifted, unit
)
from mainframe_ecs.systems.physics.sliding cimport CEILING, FLOOR, Character
from mainframe_ecs.systems.physics.sweeps cimport RIGID_BODIES, TOUCH, Contact, Mover, Sweeper


cdef enum:
    MAX_SLIDES = 4
    MAX_NEIGHBOURS = 8  # that one character shoves in one go
    MAX_ROW = 512  # characters, which bounds the C stack
    MAX_STEPS = 512  # into which one tick's turn is cut

cdef double STEP_ANGLE = 0.04  # radians: within a step, a turning body is taken to move in a straight line
cdef double LEAST_ADVANCE = 0.3  # the cosine of the sharpest turn that a pushed character takes along a surface


cdef inline Vec2 rotated(Vec2 vector, double angle) noexcept:
    cdef Transform rotation = turned(vec(0, 0), angle)
    return transform_vector(&rotation, vector)


cdef Vec2 to_end(const Motion* motion, Vec2 point, double share) noexcept:
    """Return where a point ends the tick if it moves with a body from a share of its motion on."""
    cdef Vec2 pivot = sub(motion.pivot, scale(motion.travel, 1 - share))
    return add(motion.pivot, rotated(sub(point, pivot), motion.turn * (1 - share)))


cdef Vec2 from_end(const Motion* motion, Vec2 point, double share) noexcept:
    cdef Vec2 pivot = sub(motion.pivot, scale(motion.travel, 1 - share))
    return add(pivot, rotated(sub(point, motion.pivot), -motion.turn * (1 - share)))


cdef Aabb swept_box(Body body) noexcept:
    """Return a box around everywhere that a body has been in this tick."""
    cdef Aabb box = body.box
    cdef Aabb around = shifted(box, scale(body.motion.pivot, -1))
    cdef double radius = length(vec(greatest(-around.low.x, around.high.x), greatest(-around.low.y, around.high.y)))
    if fabs(body.motion.turn) < 1:
        box = padded(box, radius * fabs(body.motion.turn))
    else:
        box = padded(box_at(body.motion.pivot), radius)
    return joined(box, shifted(box, scale(body.motion.travel, -1)))


@cython.final
cdef class Pusher:
    def __cinit__(self, Colliders colliders not None):
        self.colliders = colliders
        self.sweeper = Sweeper(colliders)
        self.in_the_way = Matches()

    cdef bint carry(self, Character character, Vec2 motion, int ignoring) except -1:
        """Move a character with its platform or its parent. Say whether it went all the way."""
        self.begin(ignoring, 0 if character.platform is None else character.platform.family, False)
        return self.shove(character, motion, 0)

    cdef int push_all(self, Body body, double carried) except -1:
        """Push the characters that a moving body ran into. None has been moved further than `carried` in this tick."""
        cdef Character character
        cdef Contact contact
        cdef Vec2 end
        cdef Py_ssize_t i
        cdef Aabb box = padded(swept_box(body), carried)
        self.colliders.tree.find(box, vec(0, 0), <uint64_t>1 << CHARACTER_BIT, self.in_the_way)
        for i in range(self.in_the_way.count):
            character = (<Body>self.in_the_way.items[i].item).character
            if not character.mover.mask & body.layer:
                continue
            if character.is_carried and character.platform is not None and character.platform.family == body.family:
                continue
            if self.run_over(body, character, &end, &contact):
                # Rigid bodies are no obstacle, since Box2D is about to move them out of the character's way.
                self.begin(RIGID_BODIES, body.family, True)
                self.push(character, sub(end, character.mover.position), &contact, 0)
        return 0

    cdef void begin(self, int ignoring, int64_t ignored_family, bint keeps_pace) noexcept:
        self.ignoring = ignoring
        self.ignored_family = ignored_family
        self.keeps_pace = keeps_pace
        self.attempt += 1
        self.shoves_left = 64 + 4 * len(<set>self.colliders.rosters[<int>CHARACTER])

    cdef bint run_over(self, Body body, Character character, Vec2* end, Contact* contact) except -1:
        """Find where a moving body leaves a character, if it meets it.

        The body stays where it ended the tick, and the character slides along its path as the body sees it.
        """
        cdef const Motion* motion = &body.motion
        cdef int steps = <int>greatest(least(ceil(fabs(motion.turn) / STEP_ANGLE), MAX_STEPS), 1)
        cdef Vec2 stride = scale(sub(character.mover.position, character.start), 1.0 / steps)
        cdef Mover mover = character.mover
        cdef double tilt = length(sub(mover.bounds.high, mover.bounds.low)) * fabs(motion.turn) / steps
        cdef Transform axes
        cdef Contact met
        cdef Vec2 left
        cdef double share
        cdef bint is_met = False
        cdef int step
        end[0] = character.start
        self.sweeper.gather_one(&mover, body)
        try:
            for step in range(steps):
                share = (step + 1.0) / steps
                if steps > 1:
                    axes = turned(vec(0, 0), motion.turn * (1 - share))
                    axes = compose(&axes, &character.body.transform)
                    character.body.orient_pieces(&axes)
                    mover.bounds = character.body.bounds
                mover.position = to_end(motion, end[0], <double>step / steps)
                left = sub(to_end(motion, add(end[0], stride), share), mover.position)
                for _ in range(MAX_SLIDES):
                    if not self.sweeper.advance(&left, &met):
                        break
                    is_met = True
                    if met.gap < 0:  # the body has turned against a character that stays upright
                        mover.position = sub(mover.position, scale(met.normal, greatest(met.gap, -tilt)))
                    left = along_surface(left, met.normal)
                    contact[0] = met
                    contact.normal = rotated(met.normal, -motion.turn * (1 - share))
                    contact.point = from_end(motion, met.point, share)
                end[0] = from_end(motion, mover.position, share)
        finally:
            if steps > 1:
                character.body.orient_pieces(&character.body.transform)
        return is_met

    cdef int push(self, Character character, Vec2 motion, Contact* contact, int depth) except -1:
        """Shove a character. What it was about to do by itself to get away counts towards the push."""
        cdef Vec2 before = character.mover.position
        cdef Vec2 normal = contact.normal
        cdef Vec2 up = character.mover.up
        self.shove(character, motion, depth)
        character.mover.is_crowded = True
        cdef double pushed = greatest(dot(sub(character.mover.position, before), normal), 0)
        cdef double leaving = greatest(dot(character.motion, normal), 0)
        character.motion = sub(character.motion, scale(normal, least(pushed, leaving)))
        if leaving > dot(motion, normal):
            return 0
        contact.fraction = 0
        cdef int surface = character.touch(contact, True)
        if surface == FLOOR and character.is_rising:  # the floor has caught up with it, so it has landed
            character.is_rising = False
            character.motion = along_surface(character.motion, up)
        if surface != CEILING:
            return 0
        # A ceiling on its way down takes the character with it.
        cdef Motion* ceiling = &(<Body>contact.body).motion
        cdef Vec2 travel = sub(contact.point, from_end(ceiling, contact.point, 0)) if ceiling.is_moving else motion
        cdef double faster = dot(sub(scale(travel, 1 / self.dt), character.velocity), up)
        if faster < 0:
            character.velocity = add(character.velocity, scale(up, faster))
            character.motion = sub(character.motion, scale(up, greatest(dot(character.motion, up), 0)))
        return 0

    cdef bint shove(self, Character character, Vec2 motion, int depth) except -1:
        """Sweep a character along a motion that is not its own. Say whether nothing turned it aside."""
        cdef Mover* mover = &character.mover
        cdef Vec2 heading = unit(motion)
        cdef Vec2 onward
        cdef Contact contact
        cdef Character other
        cdef Character shoved = None
        cdef int slides = 0
        cdef int neighbours = 0
        self.shoves_left -= 1
        character.is_shoving = True
        while slides < MAX_SLIDES and (motion.x or motion.y):
            self.sweeper.gather(mover, length(motion) + 2 * mover.margin, self.ignoring, self.ignored_family)
            if not self.sweeper.advance(&motion, &contact):
                break
            self.colliders.move(character.body, mover.position)
            other = (<Body>contact.body).character if (<Body>contact.body).kind == CHARACTER else None
            if other is not None and not (other is shoved and contact.fraction == 0) and self.can_shove(other, depth):
                if neighbours < MAX_NEIGHBOURS:
                    neighbours += 1
                    shoved = other
                    self.shove_ahead(character, other, motion, &contact, depth + 1)
                    continue
            slides += 1
            if not self.keeps_pace:
                character.touch(&contact, True)
            onward = along_surface(motion, contact.normal)
            if self.keeps_pace:  # with the pusher, as up a slope
                if not dot(unit(onward), heading) * (length(onward) > TOUCH) > LEAST_ADVANCE:
                    break
                onward = scale(onward, dot(motion, heading) / dot(onward, heading))
            motion = onward
        character.is_shoving = False
        self.colliders.move(character.body, mover.position)
        return not slides

    cdef bint can_shove(self, Character other, int depth) noexcept:
        return not other.is_shoving and other.jammed_in != self.attempt and depth < MAX_ROW and self.shoves_left > 0

    cdef int shove_ahead(
        self, Character character, Character other, Vec2 motion, const Contact* met, int depth
    ) except -1:
        """Make room for what is left of a character's motion."""
        cdef Contact contact = met[0]
        cdef Vec2 before = other.mover.position
        contact.body = <void*>character.body
        contact.entity = character.body.entity
        contact.normal = scale(met.normal, -1)
        contact.is_one_way = False
        cdef double needed = dot(motion, contact.normal)
        if self.keeps_pace:
            self.push(other, scale(contact.normal, needed), &contact, depth)
        else:
            self.shove(other, scale(contact.normal, needed), depth)
        if dot(sub(other.mover.position, before), contact.normal) < needed - TOUCH:
            other.jammed_in = self.attempt
        return 0
