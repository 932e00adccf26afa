"""The shortest way out for a shape that is inside solids. All that is fixed counts at once, on every layer."""

cimport cython
from libc.math cimport INFINITY, NAN

from mainframe_ecs.components.math.vectors cimport Vec2, add, dot, length, scale, sub, vec
from mainframe_ecs.systems.physics.aabb_tree cimport Matches
from mainframe_ecs.systems.physics.colliders cimport Body, Colliders, search_bits
from mainframe_ecs.systems.physics.geometry cimport (
    Aabb, Obstacle, Proximity, Visitor, along_surface, box_at, greatest, least, padded, proximity, ray_entry, ray_exit,
    shifted, unit
)
from mainframe_ecs.systems.physics.sweeps cimport MAX_PUSHES, TOUCH, Mover, PairVisitor, mover_of

import numpy as np


cdef enum:
    MAX_STEPS = 64  # along one direction
    MAX_PAIRS = 1_000_000  # of pieces, in one search: a mover across thousands of tiles would take many seconds

cdef double REACH = 3  # of its own radii: how far a mover may go besides, which gets it out of a sharp corner
cdef double SEARCH = 2  # cells: how deep in tiles a centre can be, and still come out


@cython.final
cdef class Overlap(PairVisitor):
    """Finds the deepest overlap with a solid piece, and how far along a direction the first one ends."""

    cdef int meet(self, Vec2 point, Proximity near) except -1:
        cdef int i
        self.pairs_met += 1
        if self.obstacle.one_way_margin >= 0 or not near.distance < -TOUCH:
            return 0
        if -near.distance > self.depth:
            self.depth = -near.distance
            self.normal = near.normal
        if self.direction.x or self.direction.y:
            self.exit = least(self.exit, ray_exit(&self.difference, 0, point, self.direction))
        if self.collects_directions:
            self.add_direction(near.normal)
            for i in range(self.difference.count):
                self.add_direction(self.difference.normals[i])
        return 0

    cdef void add_direction(self, Vec2 direction) noexcept:
        cdef int i
        for i in range(self.direction_count):
            if dot(self.directions[i], direction) > 0.9999:
                return
        if self.direction_count < MAX_DIRECTIONS:
            self.directions[self.direction_count] = direction
            self.direction_count += 1


@cython.final
cdef class Line(Visitor):
    """Finds whether a point is in a solid piece, or crosses one."""

    cdef int visit(self, const Obstacle* obstacle) except -1:
        cdef Vec2 point = sub(self.start, obstacle.origin)
        cdef Proximity entry
        if obstacle.one_way_margin < 0:
            self.is_blocked |= proximity(obstacle.shape, point).distance <= 0
            self.is_blocked |= ray_entry(obstacle.shape, 0, point, self.motion, &entry) and entry.distance <= 1
        return 0


@cython.final
cdef class Depenetrator:
    def __cinit__(self, Colliders colliders not None, int kinds=FIXED | TILES):
        self.kinds = kinds
        self.colliders = colliders
        self.solids = Matches()
        self.overlap = Overlap()
        self.line = Line()

    @property
    def pairs_met(self):
        """How many pairs of pieces the last search compared."""
        return self.overlap.pairs_met

    def free_from_tiles(self, entities):
        """Return for each collider the complex push that frees it if its centre is in a tile, or NaN if none does."""
        cdef Mover mover
        cdef Vec2 push
        cdef Py_ssize_t at
        pushes = np.zeros(len(entities), np.complex128)
        for at, entity in enumerate(entities.tolist()):
            mover = mover_of(<Body?>self.colliders.bodies[entity])
            if mover.piece_count and self.burial_limit(&mover, None, True):
                pushes[at] = complex(push.x, push.y) if self.way_out(&mover, None, &push) == FREED else NAN
        return pushes

    cdef int way_out(self, Mover* mover, Body only, Vec2* push) except -1:
        """Find the push out of one body or, with None, out of all the `kinds`. Return an `Outcome`.

        A mover whose centre is in the open never takes it through a solid. Afterwards, `overlap` holds the deepest
        overlap of one that is not freed.
        """
        cdef double limit = self.burial_limit(mover, only, False)
        cdef Aabb around = shifted(mover.bounds, sub(mover.position, self.centre))
        cdef double radius = length(vec(greatest(-around.low.x, around.high.x), greatest(-around.low.y, around.high.y)))
        cdef int i
        self.is_buried = limit > 0
        self.reach = limit + REACH * radius
        self.best_length = INFINITY
        self.gather(2 * self.reach)

        self.overlap.pairs_met = 0
        self.overlap.direction_count = 0
        for i in range(9):
            self.overlap.add_direction(unit(vec(i % 3 - 1, i // 3 - 1)))
        self.overlap.collects_directions = True
        self.overlaps_at(vec(0, 0), vec(0, 0))
        self.overlap.collects_directions = False

        cdef double shortest = self.overlap.depth  # no way out can be shorter than the deepest overlap
        self.settle(vec(0, 0))
        if self.is_buried or self.best_length > shortest + TOUCH:
            for i in range(self.overlap.direction_count):
                self.march(self.overlap.directions[i], limit + radius + TOUCH)
        if self.best_length < INFINITY:
            push[0] = self.best
            return FREED
        self.overlaps_at(vec(0, 0), vec(0, 0))
        return BURIED if self.is_buried else WEDGED

    cdef double burial_limit(self, Mover* mover, Body only, bint tiles_only) except -1:
        """Start on a mover, and return how far its centre may have to go to leave what it is in: 0 in the open."""
        cdef Aabb box = mover.pieces[0].box
        cdef double limit = 0
        cdef Py_ssize_t i
        cdef Body body
        self.mover = self.overlap.mover = mover
        self.only = only
        self.centre = add(mover.position, scale(add(box.low, box.high), 0.5))
        self.gather(0)
        for i in range(self.solids.count):
            body = <Body>self.solids.items[i].item
            if (tiles_only and body.field is None) or not self.is_blocked(body, self.centre, vec(0, 0)):
                continue
            if body.field is None:
                limit = greatest(limit, length(sub(body.box.high, body.box.low)))
            else:
                limit = greatest(limit, SEARCH * length(body.transform.x) * body.field.tile_size.x)
                limit = greatest(limit, SEARCH * length(body.transform.y) * body.field.tile_size.y)
        return limit

    cdef int gather(self, double reach) except -1:
        cdef Matches solids = self.solids
        cdef Py_ssize_t i
        cdef Py_ssize_t kept = 0
        cdef Body body
        if self.only is not None:
            solids.count = 0
            return solids.append(self.only.key, <void*>self.only)
        cdef Aabb box = padded(shifted(self.mover.bounds, self.mover.position), reach)
        self.colliders.tree.find(box, vec(0, 0), search_bits(self.mover.mask, False), solids)
        for i in range(solids.count):
            body = <Body>solids.items[i].item
            if (self.kinds & FIXED and body.is_fixed()) or (self.kinds & TILES and body.field is not None):
                solids.items[kept] = solids.items[i]
                kept += 1
        solids.count = kept
        return 0

    cdef bint is_blocked(self, Body body, Vec2 start, Vec2 motion) except -1:
        self.line.start = start
        self.line.motion = motion
        self.line.limit = 1
        self.line.is_blocked = False
        body.sweep(box_at(start), motion, self.line)
        return self.line.is_blocked

    cdef bint any_blocks(self, Vec2 start, Vec2 motion) except -1:
        cdef Py_ssize_t i
        for i in range(self.solids.count):
            if self.is_blocked(<Body>self.solids.items[i].item, start, motion):
                return True
        return False

    cdef bint overlaps_at(self, Vec2 push, Vec2 direction) except -1:
        self.overlap.position = add(self.mover.position, push)
        self.overlap.direction = direction
        self.overlap.depth = 0
        self.overlap.exit = INFINITY
        self.overlap.search(self.solids, vec(0, 0), 0)
        return self.overlap.depth > 0

    cdef bint offer(self, Vec2 push) except -1:
        """Keep a push that ends in the open if it is the best so far. Of two as short, the upper one is."""
        cdef double distance = length(push)
        if distance > self.reach + TOUCH or distance > self.best_length + TOUCH:
            return False
        if distance > self.best_length - TOUCH and push.y >= self.best.y:
            return False
        if not self.is_buried and self.any_blocks(self.centre, push):
            return False
        self.best = push
        self.best_length = distance
        return True

    cdef bint settle(self, Vec2 push) except -1:
        """Go on from a push by leaving the deepest overlap a few times, as in the corner of a room."""
        cdef Vec2 last = vec(0, 0)
        cdef Vec2 way
        for _ in range(MAX_PUSHES + 1):
            if not self.overlaps_at(push, vec(0, 0)):
                return self.offer(push)
            way = self.overlap.normal
            if -0.99 < dot(way, last) < 0:  # in a sharp corner it must keep to the surface that it has just left
                way = along_surface(way, last)
            last = self.overlap.normal
            push = add(push, scale(way, self.overlap.depth / dot(way, last)))
        return False

    cdef int march(self, Vec2 direction, double limit) except -1:
        """Go straight on past each piece in turn, and try to settle wherever the centre is in the open."""
        cdef double distance = 0
        cdef Vec2 push = vec(0, 0)
        for _ in range(MAX_STEPS):
            if self.overlap.pairs_met > MAX_PAIRS:
                break
            if not self.overlaps_at(push, direction):
                self.offer(push)
                break
            distance += self.overlap.exit
            if not distance <= limit:
                break
            push = scale(direction, distance)
            if not self.any_blocks(add(self.centre, push), vec(0, 0)):
                self.settle(push)
        return 0
