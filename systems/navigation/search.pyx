"""A* and floods, over a graph that is read from the map a page at a time, only where a search goes.

Every step can be taken both ways, so the cells that can reach each other form regions. A search that exhausts a region
labels it, and later ones then know at once what is out of reach.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport INT64_MAX, UINT16_MAX, int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport llabs
from libc.string cimport memset

from mainframe_ecs.components.math.vectors cimport Vec2, cross, dot, length
from mainframe_ecs.systems.navigation.cost_map cimport (
    Box, CostMap, Lattice, Place, cell_coordinate, contains, key_of, reverse, steps_from
)
from mainframe_ecs.systems.navigation.frontier cimport (
    Frontier, Stack, append, clear, free_frontier, free_stack, pop, push
)

cnp.import_array()

cdef enum:
    PAGE_BITS = 5
    PAGE_EDGE = 32
    PAGE_NODES = PAGE_EDGE * PAGE_EDGE
    BORDERED_EDGE = PAGE_EDGE + 2
    KEPT_PAGES = 2048  # between searches: 56 MiB
    MAX_PAGES = 20480
    RECENT_EDGE = 32  # pages
    CORRIDOR_STEPS = 32  # at a time, so that a short search does not follow a long corridor to its end
    # A* runs for this many cells, and then twice as many each time, between looks at whether its goal is walled in.
    FIRST_BUDGET = 64
    CELLS_PER_SIGNAL_CHECK = 4096

# Squared distances and costs that are within these factors of each other differ only by rounding.
cdef double SAME_DISTANCE = 1 + 1e-13
cdef double SAME_COST = 1 + 1e-12


# What A* needs of every cell that it passes. It is kept to 8 bytes, since a long search mostly waits for memory.
cdef struct Node:
    uint16_t mark  # `Graph.reached` or `Graph.settled` in this search, and less if it is from an earlier one
    uint16_t index  # in its page, row by row
    uint8_t steps  # the set that may be taken from here
    uint8_t back  # the set of the one step back along the cheapest path, which is empty at the start
    uint8_t is_open
    uint8_t is_weighted  # whether its weight is other than 1


cdef struct Step:
    double length
    int32_t stride  # to a node in the same page
    int8_t a
    int8_t b
    uint8_t back  # the set of the opposite step


cdef struct Page:
    Node nodes[PAGE_NODES]  # first, so that a node can find its page
    double costs[PAGE_NODES]  # from the start, for the nodes that this search has queued
    double weights[PAGE_NODES]
    uint32_t regions[PAGE_NODES]  # 0 until it is known
    Place corner
    Page* neighbours[9]  # row by row, and NULL until a search crosses to one
    Page* older


cdef struct RecentPage:
    int64_t key
    Page* page


@cython.final
cdef class Graph:
    """The searches of one `CostMap`. They take axial places, and return cells."""

    cdef readonly CostMap cost_map
    cdef Lattice lattice
    cdef Step first_steps[256]  # of each set of steps
    cdef dict pages  # the address of each, by its key
    cdef RecentPage recent_pages[RECENT_EDGE * RECENT_EDGE]  # a cache of `pages`, in which the map wraps round
    cdef Page* newest
    cdef Frontier frontier
    cdef Stack scratch  # the nodes of a flood or of a result
    cdef uint16_t reached
    cdef uint16_t settled
    cdef uint32_t regions
    cdef int64_t cells_searched
    cdef int64_t cells_flooded  # the allowance of the last flood that was only a guess
    cdef bint is_searching
    cdef Place goal
    cdef Node* goal_node  # NULL if the search must settle every node that it passes
    cdef double least_step_cost  # scales the estimate of the cost that remains; 0 makes A* Dijkstra's search

    def __cinit__(self, CostMap cost_map not None):
        self.cost_map = cost_map
        self.lattice = cost_map.lattice
        self.pages = {}
        cdef int steps, first
        cdef Place offset
        for steps in range(256):
            first = self.lattice.first_step[steps]
            offset = self.lattice.steps[first]
            self.first_steps[steps] = Step(
                self.lattice.lengths[first],
                offset.b * PAGE_EDGE + offset.a,
                offset.a,
                offset.b,
                1 << reverse(first),
            )

    def __dealloc__(self):
        self.free_memory()

    @property
    def cells_read(self):
        """How many cells it holds from the map."""
        return len(self.pages) * PAGE_NODES

    def find_path(self, int64_t start_a, int64_t start_b, int64_t goal_a, int64_t goal_b, bint closest):
        """Return the cells of a cheapest path, or None. With `closest`, it may end as near to the goal as it can."""
        cdef Node* start
        cdef Node* end
        self.begin()
        try:
            start = self.open_node(Place(start_a, start_b))
            if start == NULL:
                return None
            end = self.search_goal(start, Place(goal_a, goal_b))
            if end == NULL and closest:
                end = self.search_nearest(start, Place(goal_a, goal_b))
            return None if end == NULL else self.path_to(end)
        finally:
            self.end()

    def is_reachable(self, int64_t start_a, int64_t start_b, int64_t goal_a, int64_t goal_b):
        cdef Node* start
        cdef Node* goal
        cdef int64_t allowance
        self.begin()
        try:
            start = self.open_node(Place(start_a, start_b))
            goal = self.open_node(Place(goal_a, goal_b))
            if start == NULL or goal == NULL:
                return False
            # Once searches have cost about as much as a flood would, a label answers the questions to come.
            if not region_of(start) and self.cells_searched > self.cells_flooded:
                self.cells_flooded = 4 * self.cells_searched
                allowance = min(self.cells_flooded, KEPT_PAGES * PAGE_NODES)
                self.flood(start, &allowance)
            if region_of(start) or region_of(goal):
                return region_of(start) == region_of(goal)
            return self.search_goal(start, Place(goal_a, goal_b)) != NULL
        finally:
            self.end()

    def are_reachable(self, int64_t start_a, int64_t start_b, const int64_t[:] a not None, const int64_t[:] b not None):
        """Return whether each of many places is in the start's region."""
        cdef Py_ssize_t i
        cdef Node* start
        result = np.zeros(min(a.shape[0], b.shape[0]), bool)
        cdef uint8_t[::1] found = result.view(np.uint8)
        self.begin()
        try:
            start = self.open_node(Place(start_a, start_b))
            if start != NULL:
                self.label_region(start)
                for i in range(found.shape[0]):
                    found[i] = self.known_region(Place(a[i], b[i])) == region_of(start)
            return result
        finally:
            self.end()

    def reachable_cells(self, int64_t start_a, int64_t start_b, double max_cost):
        """Return, in no particular order, the cells that can be reached for `max_cost`, which may be infinite."""
        cdef Node* start
        self.begin()
        try:
            start = self.open_node(Place(start_a, start_b))
            self.scratch.count = 0
            if start != NULL and max_cost < INFINITY:
                self.gather_within(start, max_cost)
            elif start != NULL:
                self.gather_region(start)
            return self.cells_of(&self.scratch)
        finally:
            self.end()

    cdef int begin(self) except -1:
        if self.is_searching:
            raise RuntimeError("this NavGrid is in the middle of a search; give a signal handler or a thread its own")
        self.is_searching = True
        return 0

    cdef void end(self) noexcept:
        self.is_searching = False
        if len(self.pages) > KEPT_PAGES or self.reached > UINT16_MAX - 8:
            self.free_memory()
            self.pages.clear()
            memset(self.recent_pages, 0, sizeof(self.recent_pages))
            self.reached = 0
            self.regions = 0

    cdef void free_memory(self) noexcept:
        cdef Page* page
        while self.newest != NULL:
            page = self.newest
            self.newest = page.older
            PyMem_Free(page)
        free_frontier(&self.frontier)
        free_stack(&self.scratch)

    # A*

    cdef int aim(self, Node* start, Place goal, Node* goal_node, double least_step_cost) except -1:
        """Start a new search."""
        self.reached += 2
        self.settled = self.reached + 1
        self.goal = goal
        self.goal_node = goal_node
        self.least_step_cost = least_step_cost
        start.mark = self.reached
        set_cost(start, 0)
        start.back = 0
        clear(&self.frontier)
        return push(&self.frontier, self.estimate(place_of(start), goal), start)

    cdef inline double estimate(self, Place start, Place end) noexcept:
        """Return a cost that no path between two places is under."""
        cdef int64_t a = end.a - start.a
        cdef int64_t b = end.b - start.b
        if self.lattice.is_hexagonal:
            return self.least_step_cost * ((llabs(a) + llabs(b) + llabs(a + b)) >> 1)
        return self.least_step_cost * (max(llabs(a), llabs(b)) + self.lattice.diagonal_extra * min(llabs(a), llabs(b)))

    cdef inline Node* settle_next(self) except? NULL:
        """Take the most promising node, whose cost is now final, and reach its neighbours. NULL if none is left."""
        cdef Node* node = <Node*>pop(&self.frontier)
        while node != NULL and node.mark == self.settled:
            node = <Node*>pop(&self.frontier)
        if node == NULL:
            return NULL
        node.mark = self.settled
        cdef int steps = node.steps & ~node.back
        while steps:
            self.relax(node, steps)
            steps &= steps - 1
        return node

    cdef inline int relax(self, Node* node, int steps) except -1:
        """Take the first of some steps, if it is the cheapest way yet to where it leads, and queue that node.

        A search for one goal runs on along a corridor, since only a fork has to wait its turn in the queue. What it
        passes counts as settled, because a cheaper way in from the far end could only lead back here.
        """
        cdef double cost = cost_of(node)
        cdef int run = 0 if self.goal_node == NULL else CORRIDOR_STEPS
        cdef const Step* step
        while True:
            step = &self.first_steps[steps]
            node = self.neighbour(node, step)
            cost += step.length * weight_of(node)
            if node.mark >= self.reached and (node.mark == self.settled or cost >= cost_of(node)):
                return 0
            node.back = step.back
            steps = node.steps & ~step.back
            if steps & (steps - 1) or node == self.goal_node or not run:
                node.mark = self.reached
                set_cost(node, cost)
                return push(&self.frontier, cost + self.estimate(place_of(node), self.goal), node)
            node.mark = self.settled
            run -= 1
            if not steps:
                return 0

    cdef Node* search_goal(self, Node* start, Place place) except? NULL:
        """Run A* until it settles the node of a place, and return that, or NULL if it is out of reach."""
        cdef Node* goal = self.open_node(place)
        cdef Node* node
        cdef int64_t budget = FIRST_BUDGET
        cdef int64_t count, allowance
        if goal == NULL or region_of(goal) != region_of(start):
            return NULL
        self.aim(start, place, goal, self.cost_map.lightest)
        while True:
            self.cells_searched += budget
            for count in range(budget):
                check_signals(count)
                node = self.settle_next()
                if node == goal:
                    return goal
                if node == NULL:
                    self.label_region(start)
                    return NULL
            # Without this look from the other end, a goal that is walled in would cost a search of the whole map.
            allowance = budget // 8
            if self.is_cut_off(goal, start, &allowance):
                return NULL
            budget *= 2

    cdef Node* search_nearest(self, Node* start, Place goal) except NULL:
        """Run A* until it has settled the cheapest of the nodes in reach that are nearest to the goal."""
        cdef int64_t budget = FIRST_BUDGET
        cdef int64_t count
        cdef Node* best = start
        cdef Node* node
        self.aim(start, goal, NULL, self.cost_map.lightest)
        while True:
            for count in range(budget):
                check_signals(count)
                node = self.settle_next()
                if node == NULL:
                    return best
                if self.is_better_end(place_of(node), cost_of(node), best):
                    best = node
            if self.has_no_rival(best, start, budget):
                return best
            budget *= 2

    cdef inline bint is_better_end(self, Place place, double cost, const Node* best) noexcept:
        """Return whether a place is nearer to the goal than `best`, or as near and cheaper."""
        cdef double distance = self.squared_distance(place)
        cdef double nearest = self.squared_distance(place_of(best))
        if distance > nearest * SAME_DISTANCE:
            return False
        return distance * SAME_DISTANCE < nearest or cost * SAME_COST < cost_of(best)

    cdef int has_no_rival(self, const Node* best, Node* start, int64_t allowance) except -1:
        """Return whether every node that could be a better end than `best` is settled or out of reach.

        It is false, too, if that cannot be shown by looking at `allowance` cells.
        """
        cdef Box box = self.box_around_goal(sqrt(self.squared_distance(place_of(best))))
        cdef int64_t a, b
        cdef Node* node
        if <double>(box.right - box.left + 1) * (box.bottom - box.top + 1) > allowance:
            return False
        for b in range(box.top, box.bottom + 1):
            PyErr_CheckSignals()
            for a in range(box.left, box.right + 1):
                if not self.is_better_end(Place(a, b), self.estimate(place_of(start), Place(a, b)), best):
                    continue
                node = self.open_node(Place(a, b))
                if node != NULL and node.mark != self.settled and not self.is_cut_off(node, start, &allowance):
                    return False
        return True

    cdef Box box_around_goal(self, double radius) noexcept:
        """Return the part of the map that holds every place within `radius` pixels of the goal."""
        cdef Box box = self.cost_map.box
        cdef double cell_area = fabs(cross(self.lattice.a_step, self.lattice.b_step))
        cdef int64_t a = <int64_t>min(radius * length(self.lattice.b_step) / cell_area, 1e12) + 1
        cdef int64_t b = <int64_t>min(radius * length(self.lattice.a_step) / cell_area, 1e12) + 1
        box.left = max(box.left, self.goal.a - a)
        box.top = max(box.top, self.goal.b - b)
        box.right = min(box.right, self.goal.a + a)
        box.bottom = min(box.bottom, self.goal.b + b)
        return box

    cdef inline double squared_distance(self, Place place) noexcept:
        cdef Vec2 offset = self.lattice.span(place.a - self.goal.a, place.b - self.goal.b)
        return dot(offset, offset)

    cdef int gather_within(self, Node* start, double max_cost) except -1:
        """Add the nodes that can be reached for a cost to `scratch`."""
        self.aim(start, place_of(start), NULL, 0)
        cdef Node* node = self.settle_next()
        while node != NULL and cost_of(node) <= max_cost:
            check_signals(self.scratch.count)
            append(&self.scratch, node)
            node = self.settle_next()
        return 0

    cdef path_to(self, Node* node):
        cdef Stack* path = &self.scratch
        cdef Py_ssize_t i
        path.count = 0
        append(path, node)
        while node.back:
            node = self.neighbour(node, &self.first_steps[node.back])
            append(path, node)
        for i in range(path.count // 2):
            path.items[i], path.items[path.count - 1 - i] = path.items[path.count - 1 - i], path.items[i]
        return self.cells_of(path)

    # Regions

    cdef int label_region(self, Node* node) except -1:
        cdef int64_t allowance = INT64_MAX
        return 0 if region_of(node) else self.flood(node, &allowance)

    cdef int gather_region(self, Node* node) except -1:
        """Leave the nodes of a node's region in `scratch`."""
        cdef Py_ssize_t i
        self.label_region(node)
        self.scratch.count = 0
        cdef Page* page = self.newest
        while page != NULL:
            for i in range(PAGE_NODES):
                if page.regions[i] == region_of(node):
                    append(&self.scratch, &page.nodes[i])
            page = page.older
        return 0

    cdef int is_cut_off(self, Node* node, const Node* start, int64_t* allowance) except -1:
        """Return whether a node can be shown to be in another region than the start, within an allowance of cells."""
        if not (region_of(node) or region_of(start)):
            self.flood(node, allowance)
        return region_of(node) != region_of(start)

    cdef int flood(self, Node* seed, int64_t* allowance) except -1:
        """Give the seed's region a label, spending the allowance. If that runs out, nothing is labelled."""
        cdef Stack* queue = &self.scratch
        cdef uint32_t label = self.regions + 1
        cdef Py_ssize_t done = 0
        cdef Py_ssize_t i
        cdef Node* node
        cdef Node* other
        cdef int steps
        queue.count = 0
        try:
            append(queue, seed)
            set_region(seed, label)
            while done < queue.count and done < allowance[0]:
                check_signals(done)
                node = <Node*>queue.items[done]
                steps = node.steps
                while steps:
                    other = self.neighbour(node, &self.first_steps[steps])
                    steps &= steps - 1
                    if not region_of(other):
                        append(queue, other)
                        set_region(other, label)
                done += 1
        finally:
            allowance[0] -= done
            if done == queue.count:
                self.regions = label
            else:
                for i in range(queue.count):
                    set_region(<Node*>queue.items[i], 0)
        return 0

    # Pages

    cdef inline Node* neighbour(self, Node* node, const Step* step) except NULL:
        cdef int64_t a = (node.index & PAGE_EDGE - 1) + step.a
        cdef int64_t b = (node.index >> PAGE_BITS) + step.b
        if not (a | b) >> PAGE_BITS:
            return node + step.stride
        cdef Page* page = page_of(node)
        cdef Page** link = &page.neighbours[3 * (b >> PAGE_BITS) + (a >> PAGE_BITS) + 4]
        if link[0] == NULL:
            link[0] = self.page_at(Place(page.corner.a + a, page.corner.b + b))
        return node_in(link[0], Place(a, b))

    cdef Node* open_node(self, Place place) except? NULL:
        """Return a place's node, or NULL if it is solid."""
        if not contains(self.cost_map.box, place.a, place.b):
            return NULL
        cdef Node* node = node_in(self.page_at(place), place)
        return node if node.is_open else NULL

    cdef int64_t known_region(self, Place place) except -1:
        """Return a place's region, or 0 if that is not known. It reads no page of the map."""
        cdef int64_t column = place.a >> PAGE_BITS & RECENT_EDGE - 1
        cdef int64_t row = place.b >> PAGE_BITS & RECENT_EDGE - 1
        cdef RecentPage* recent = &self.recent_pages[row * RECENT_EDGE + column]
        if recent.page == NULL or recent.key != page_key(place):
            recent.key = page_key(place)
            recent.page = <Page*><size_t>self.pages.get(recent.key, 0)
        return 0 if recent.page == NULL else recent.page.regions[index_in_page(place)]

    cdef Page* page_at(self, Place place) except NULL:
        key = page_key(place)
        cdef size_t address = self.pages.get(key, 0)
        if not address:
            address = <size_t>self.read_page(Place(place.a & -PAGE_EDGE, place.b & -PAGE_EDGE))
            self.pages[key] = address
        return <Page*>address

    cdef Page* read_page(self, Place corner) except NULL:
        cdef double weights[BORDERED_EDGE * BORDERED_EDGE]
        cdef const double* weight
        cdef int index
        if len(self.pages) >= MAX_PAGES:
            raise ValueError(f"the search needs more than the {self.cells_read} cells it can hold; give a smaller rect")
        self.cost_map.read(Box(corner.a - 1, corner.b - 1, corner.a + PAGE_EDGE, corner.b + PAGE_EDGE), weights)
        cdef Page* page = <Page*>PyMem_Calloc(1, sizeof(Page))
        if page == NULL:
            raise MemoryError("there is no memory left for the search; give a smaller rect")
        for index in range(PAGE_NODES):
            weight = &weights[(index // PAGE_EDGE + 1) * BORDERED_EDGE + index % PAGE_EDGE + 1]
            page.weights[index] = weight[0]
            page.nodes[index].index = index
            page.nodes[index].steps = steps_from(self.lattice, weight, BORDERED_EDGE)
            page.nodes[index].is_open = weight[0] < INFINITY
            page.nodes[index].is_weighted = weight[0] != 1
        page.corner = corner
        page.older = self.newest
        self.newest = page
        return page

    cdef cells_of(self, const Stack* nodes):
        cdef cnp.npy_intp[2] shape = [nodes.count, 2]
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
        cdef int64_t* cells = <int64_t*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t i
        cdef Place place
        for i in range(nodes.count):
            place = place_of(<Node*>nodes.items[i])
            cells[2 * i] = cell_coordinate(self.lattice.x, place)
            cells[2 * i + 1] = cell_coordinate(self.lattice.y, place)
        return result


cdef inline Page* page_of(const Node* node) noexcept:
    return <Page*>(node - node.index)


cdef inline Place place_of(const Node* node) noexcept:
    cdef Page* page = page_of(node)
    return Place(page.corner.a + (node.index & PAGE_EDGE - 1), page.corner.b + (node.index >> PAGE_BITS))


cdef inline double cost_of(const Node* node) noexcept:
    return page_of(node).costs[node.index]


cdef inline void set_cost(Node* node, double cost) noexcept:
    page_of(node).costs[node.index] = cost


cdef inline double weight_of(const Node* node) noexcept:
    return page_of(node).weights[node.index] if node.is_weighted else 1


cdef inline uint32_t region_of(const Node* node) noexcept:
    return page_of(node).regions[node.index]


cdef inline void set_region(Node* node, uint32_t region) noexcept:
    page_of(node).regions[node.index] = region


cdef inline int64_t index_in_page(Place place) noexcept:
    return (place.b & PAGE_EDGE - 1) * PAGE_EDGE + (place.a & PAGE_EDGE - 1)


cdef inline Node* node_in(Page* page, Place place) noexcept:
    return &page.nodes[index_in_page(place)]


cdef inline int64_t page_key(Place place) noexcept:
    return key_of(place.a >> PAGE_BITS, place.b >> PAGE_BITS)


cdef inline int check_signals(int64_t count) except -1:
    if count % CELLS_PER_SIGNAL_CHECK == CELLS_PER_SIGNAL_CHECK - 1:
        PyErr_CheckSignals()
    return 0
