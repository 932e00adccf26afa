"""Dijkstra's search outwards from some goals, which finds the next step towards them from every place in a block."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, as_vec, length, sub, transform_vector, vec
from mainframe_ecs.systems.navigation.cost_map cimport (
    Box, CostMap, Lattice, Place, contains, reverse, steps_from
)
from mainframe_ecs.systems.navigation.frontier cimport Frontier, free_frontier, pop, push

cdef enum:
    NO_STEP = 8
    CELLS_PER_SIGNAL_CHECK = 4096


@cython.final
cdef class Flow:
    """`weights` is what `cost_map.weights_in` gave for a block with its corner at the place `(left, top)`.

    The arrays are indexed `[b, a]` like that one, so each has a solid border around the block.
    """

    cdef Lattice lattice
    cdef Box box
    cdef const double[:, ::1] weights
    cdef double[:, ::1] costs
    cdef uint8_t[:, ::1] next_steps
    cdef int32_t[:, ::1] nearest_open  # the column of the nearest open cell in the same row, or -1
    cdef bint has_goal

    def __cinit__(
        self,
        CostMap cost_map not None,
        const double[:, ::1] weights not None,
        int64_t left,
        int64_t top,
        const int64_t[:] goal_a not None,
        const int64_t[:] goal_b not None,
    ):
        shape = weights.shape[0], weights.shape[1]
        self.lattice = cost_map.lattice
        self.box = Box(left, top, left + weights.shape[1] - 3, top + weights.shape[0] - 3)
        self.weights = weights
        self.costs = np.full(shape, INFINITY)
        self.next_steps = np.full(shape, NO_STEP, np.uint8)
        self.nearest_open = np.empty(shape, np.int32)
        self.search(goal_a, goal_b)
        self.find_nearest_open()

    def costs_at(self, const int64_t[:] a not None, const int64_t[:] b not None):
        """Return the cost of the path from each place."""
        cdef Py_ssize_t i
        cdef Place at
        result = np.empty(min(a.shape[0], b.shape[0]))
        cdef double[::1] costs = result
        for i in range(costs.shape[0]):
            at = self.index_of(a[i], b[i])
            costs[i] = self.costs[at.b, at.a]
        return result

    def directions_from(
        self, const int64_t[:] a not None, const int64_t[:] b not None, const double[:, :] points not None, to_world
    ):
        """Return the world's unit vector, or zero, from each of the layer's points, which is in the place `(a, b)`."""
        cdef Transform turn = Transform(as_vec(to_world.x), as_vec(to_world.y), vec(0, 0))
        cdef Py_ssize_t i
        cdef Vec2 step, target, way
        cdef double size
        result = np.zeros((min(a.shape[0], b.shape[0], points.shape[0]), 2))
        cdef double[:, ::1] directions = result
        for i in range(directions.shape[0]):
            if i % CELLS_PER_SIGNAL_CHECK == 0:
                PyErr_CheckSignals()
            step = self.step_from(self.index_of(a[i], b[i]))
            if step.x == 0 and step.y == 0:
                continue
            target = add(self.lattice.origin, self.lattice.span(a[i] + step.x, b[i] + step.y))
            way = transform_vector(&turn, sub(target, vec(points[i, 0], points[i, 1])))
            size = length(way)
            if size > 0:
                directions[i, 0] = way.x / size
                directions[i, 1] = way.y / size
        return result

    cdef inline Place index_of(self, int64_t a, int64_t b) noexcept:
        """Return a place's column and row. A corner of the border stands for all that is outside the block."""
        return Place(a - self.box.left + 1, b - self.box.top + 1) if contains(self.box, a, b) else Place(0, 0)

    cdef Vec2 step_from(self, Place at) noexcept:
        """Return how many places away the target is from a cell, or zero if there is none."""
        if self.weights[at.b, at.a] == INFINITY:
            return self.way_out(at) if at.a and self.has_goal else vec(0, 0)
        cdef int step = self.next_steps[at.b, at.a]
        if step == NO_STEP:
            return vec(0, 0)
        # A line to the middle of the next hexagon may cut a third one. A line to just past their border cannot.
        cdef double share = 0.5001 if self.lattice.is_hexagonal else 1
        return vec(self.lattice.steps[step].a * share, self.lattice.steps[step].b * share)

    cdef Vec2 way_out(self, Place at) noexcept:
        """Return the offset to the nearest open cell, looking at the rows in order of their distance."""
        # Each row of hexagons is half a cell along from the last, and less than a whole cell away.
        cdef double skew = 0.5 if self.lattice.is_hexagonal else 0
        cdef double row_gap_squared = 1 - skew * skew
        cdef double nearest = INFINITY
        cdef double distance
        cdef Vec2 best = vec(0, 0)
        cdef int64_t turn, rows, below, column, found
        for turn in range(2 * self.weights.shape[0]):
            rows = turn // 2 if turn % 2 == 0 else -(turn + 1) // 2
            if row_gap_squared * rows * rows >= nearest:
                break
            if not 0 <= at.b + rows < self.weights.shape[0]:
                continue
            below = <int64_t>min(max(at.a - skew * rows, 0), self.weights.shape[1] - 2)
            for column in range(below, below + 2):
                found = self.nearest_open[at.b + rows, column]
                distance = (found - at.a + skew * rows) ** 2 + row_gap_squared * rows * rows
                if found >= 0 and distance < nearest:
                    nearest = distance
                    best = vec(found - at.a, rows)
        return best

    cdef int search(self, const int64_t[:] goal_a, const int64_t[:] goal_b) except -1:
        cdef Py_ssize_t stride = self.weights.shape[1]
        cdef const double* weights = &self.weights[0, 0]
        cdef double* costs = &self.costs[0, 0]
        cdef uint8_t* next_steps = &self.next_steps[0, 0]
        cdef uint8_t[::1] is_settled = np.zeros(self.weights.shape[0] * stride, np.uint8)
        cdef Frontier frontier
        cdef Py_ssize_t i, node, other
        cdef Py_ssize_t count = 0
        cdef double* taken
        cdef double cost
        cdef int step, steps
        cdef Place at
        memset(&frontier, 0, sizeof(Frontier))
        try:
            for i in range(min(goal_a.shape[0], goal_b.shape[0])):
                at = self.index_of(goal_a[i], goal_b[i])
                if self.weights[at.b, at.a] < INFINITY:
                    self.has_goal = True
                    self.costs[at.b, at.a] = 0
                    push(&frontier, 0, &self.costs[at.b, at.a])
            while (taken := <double*>pop(&frontier)) != NULL:
                node = taken - costs
                if is_settled[node]:
                    continue
                is_settled[node] = True
                count += 1
                if count % CELLS_PER_SIGNAL_CHECK == 0:
                    PyErr_CheckSignals()
                steps = steps_from(self.lattice, &weights[node], stride)
                while steps:
                    step = self.lattice.first_step[steps]
                    steps &= steps - 1
                    other = node + self.lattice.steps[step].b * stride + self.lattice.steps[step].a
                    # The path runs the other way, so it is this node that the step enters.
                    cost = costs[node] + self.lattice.lengths[step] * weights[node]
                    if cost < costs[other] and not is_settled[other]:
                        costs[other] = cost
                        next_steps[other] = reverse(step)
                        push(&frontier, cost, &costs[other])
        finally:
            free_frontier(&frontier)
        return 0

    cdef void find_nearest_open(self) noexcept:
        cdef int32_t row, column, last, before
        for row in range(self.weights.shape[0]):
            last = -1
            for column in range(self.weights.shape[1]):
                last = column if self.weights[row, column] < INFINITY else last
                self.nearest_open[row, column] = last
            last = -1
            for column in range(self.weights.shape[1] - 1, -1, -1):
                last = column if self.weights[row, column] < INFINITY else last
                before = self.nearest_open[row, column]
                if last >= 0 and (before < 0 or last - column < column - before):
                    self.nearest_open[row, column] = last
