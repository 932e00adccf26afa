"""The broad phase: a balanced tree of boxes that follows things as they come, move and go.

Each branch has the union of its leaves' bits, so a search never enters a crowd that its mask leaves out. A search gives
exactly the leaves whose own boxes it meets, in order of key, so the tree's shape and history never show.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport qsort

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.geometry cimport Aabb, boxes_meet, joined, padded, resized, shifted, sweep_meets


cdef enum:
    NO_NODE = -1
    FEW = 24  # matches that an insertion sort handles faster than qsort

cdef double SLACK = 3  # pixels that a leaf can move before it is inserted again


cdef inline double perimeter(Aabb box) noexcept nogil:
    return (box.high.x - box.low.x) + (box.high.y - box.low.y)


cdef inline bint contains(const Aabb* outer, const Aabb* inner) noexcept nogil:
    return (
        outer.low.x <= inner.low.x
        and outer.low.y <= inner.low.y
        and inner.high.x <= outer.high.x
        and inner.high.y <= outer.high.y
    )


cdef inline double descent_cost(const Node* node, Aabb box) noexcept nogil:
    """Return about how much perimeter the tree gains if a box goes under a node."""
    return perimeter(joined(node.box, box)) - (perimeter(node.box) if node.height else 0)


cdef int by_key(const void* first, const void* second) noexcept nogil:
    cdef int64_t a = (<const Match*>first).key
    cdef int64_t b = (<const Match*>second).key
    return (a > b) - (a < b)


@cython.final
cdef class Matches:
    """What a search found."""

    def __dealloc__(self):
        PyMem_Free(self.items)

    cdef int grow(self, Py_ssize_t count) except -1:
        self.items = <Match*>resized(self.items, 2 * count + 16, sizeof(Match))
        self.capacity = 2 * count + 16
        return 0

    cdef int append(self, int64_t key, void* item) except -1:
        self.reserve(self.count + 1)
        self.items[self.count].key = key
        self.items[self.count].item = item
        self.count += 1
        return 0

    cdef void sort(self) noexcept:
        cdef Py_ssize_t i, j
        cdef Match match
        if self.count > FEW:
            qsort(self.items, self.count, sizeof(Match), by_key)
            return
        for i in range(1, self.count):
            match = self.items[i]
            j = i
            while j and self.items[j - 1].key > match.key:
                self.items[j] = self.items[j - 1]
                j -= 1
            self.items[j] = match


@cython.final
cdef class AabbTree:
    """It does not own its items. Keys must be distinct."""

    def __cinit__(self):
        self.root = NO_NODE
        self.first_free = NO_NODE

    def __dealloc__(self):
        PyMem_Free(self.nodes)
        PyMem_Free(self.leaves)
        PyMem_Free(self.queue)

    @property
    def height(self):
        return 0 if self.root == NO_NODE else self.nodes[self.root].height

    cdef int32_t insert(self, Aabb box, uint64_t bits, int64_t key, void* item) except -1:
        """Add a leaf, and return its number."""
        self.reserve()
        cdef int32_t leaf = self.take_node()
        self.nodes[leaf].box = padded(box, SLACK)
        self.nodes[leaf].bits = bits
        self.nodes[leaf].height = 0
        self.leaves[leaf].box = box
        self.leaves[leaf].key = key
        self.leaves[leaf].item = item
        self.attach(leaf)
        return leaf

    cdef void remove(self, int32_t leaf) noexcept:
        self.detach(leaf)
        self.free_node(leaf)

    cdef void move(self, int32_t leaf, Aabb box) noexcept:
        cdef Node* node = &self.nodes[leaf]
        self.leaves[leaf].box = box
        if not contains(&node.box, &box) or perimeter(node.box) > 4 * perimeter(box) + 16 * SLACK:
            self.detach(leaf)
            node.box = padded(box, SLACK)
            self.attach(leaf)

    cdef int find(self, Aabb box, Vec2 motion, uint64_t bits, Matches matches) except -1:
        """Put in `matches` the leaves that have any of `bits`, and that a box touches along its motion."""
        cdef int32_t* queue = self.queue
        cdef const Node* nodes = self.nodes
        cdef Py_ssize_t i, count = 0, head = 0, tail = self.root != NO_NODE
        cdef bint moves = motion.x != 0 or motion.y != 0
        cdef Aabb reach = joined(box, shifted(box, motion))
        cdef const Node* node
        cdef const Leaf* leaf
        cdef int32_t number
        cdef bint is_met
        if tail:
            queue[0] = self.root
        # Breadth first, so that testing one node need not wait for the result of the one before.
        while head < tail:
            number = queue[head]
            head += 1
            node = &nodes[number]
            is_met = (node.bits & bits != 0) & boxes_meet(&reach, &node.box)
            if moves and is_met:
                is_met = sweep_meets(&box, motion, 1, &node.box)
            # Which nodes are met cannot be predicted, so each is written to both lists, and counted in one or none.
            queue[tail] = node.children[0]
            queue[tail + 1] = node.children[1]
            tail += 2 * (is_met & (node.height != 0))
            queue[count] = number  # over a part of the queue that is done with
            count += is_met & (node.height == 0)
        self.nodes_visited += tail
        matches.reserve(count + 1)
        matches.count = 0
        for i in range(count):
            leaf = &self.leaves[queue[i]]
            matches.items[matches.count] = Match(leaf.key, leaf.item)
            matches.count += boxes_meet(&reach, &leaf.box) & (not moves or sweep_meets(&box, motion, 1, &leaf.box))
        matches.sort()
        return 0

    cdef int reserve(self) except -1:
        """Make sure of two free nodes, for a leaf and its parent."""
        if self.first_free != NO_NODE and self.nodes[self.first_free].parent != NO_NODE:
            return 0
        if self.capacity >= 1 << 29:
            raise MemoryError
        cdef int32_t capacity = 2 * self.capacity + 16
        cdef int32_t node
        self.nodes = <Node*>resized(self.nodes, capacity, sizeof(Node))
        self.leaves = <Leaf*>resized(self.leaves, capacity, sizeof(Leaf))
        self.queue = <int32_t*>resized(self.queue, capacity + 2, sizeof(int32_t))
        for node in range(capacity - 1, self.capacity - 1, -1):
            self.free_node(node)
        self.capacity = capacity
        return 0

    cdef int32_t take_node(self) noexcept:
        cdef int32_t node = self.first_free
        self.first_free = self.nodes[node].parent
        return node

    cdef void free_node(self, int32_t node) noexcept:
        self.nodes[node].parent = self.first_free
        self.first_free = node

    cdef void attach(self, int32_t leaf) noexcept:
        """Pair a leaf with the one that it enlarges least. Always pairing with a leaf keeps the balance simple."""
        cdef Node* nodes = self.nodes
        cdef Aabb box = nodes[leaf].box
        cdef int32_t sibling = self.root
        cdef int32_t first, second, parent
        cdef double saving
        if sibling == NO_NODE:
            self.replace_child(NO_NODE, NO_NODE, leaf)
            return
        while nodes[sibling].height:
            first = nodes[sibling].children[0]
            second = nodes[sibling].children[1]
            saving = descent_cost(&nodes[second], box) - descent_cost(&nodes[first], box)
            if saving == 0:  # both hold it already
                saving = perimeter(nodes[second].box) - perimeter(nodes[first].box)
            sibling = first if saving > 0 else second
        parent = self.take_node()
        self.replace_child(nodes[sibling].parent, sibling, parent)
        nodes[parent].children[0] = sibling
        nodes[parent].children[1] = leaf
        nodes[sibling].parent = parent
        nodes[leaf].parent = parent
        self.repair(parent)

    cdef void detach(self, int32_t leaf) noexcept:
        cdef int32_t parent = self.nodes[leaf].parent
        if parent == NO_NODE:
            self.root = NO_NODE
            return
        cdef int32_t grandparent = self.nodes[parent].parent
        self.replace_child(grandparent, parent, self.nodes[parent].children[self.nodes[parent].children[0] == leaf])
        self.free_node(parent)
        self.repair(grandparent)

    cdef void replace_child(self, int32_t parent, int32_t old, int32_t new) noexcept:
        self.nodes[new].parent = parent
        if parent == NO_NODE:
            self.root = new
        else:
            self.nodes[parent].children[self.nodes[parent].children[1] == old] = new

    cdef void refit(self, int32_t node) noexcept:
        cdef const Node* first = &self.nodes[self.nodes[node].children[0]]
        cdef const Node* second = &self.nodes[self.nodes[node].children[1]]
        self.nodes[node].box = joined(first.box, second.box)
        self.nodes[node].bits = first.bits | second.bits
        self.nodes[node].height = 1 + max(first.height, second.height)

    cdef void repair(self, int32_t node) noexcept:
        """Refit and balance the branches from a node up to the root."""
        cdef int lean
        while node != NO_NODE:
            lean = self.nodes[self.nodes[node].children[1]].height - self.nodes[self.nodes[node].children[0]].height
            if -1 <= lean <= 1:
                self.regroup(node)
                self.refit(node)
            else:
                node = self.rotate(node, lean > 0)
            node = self.nodes[node].parent

    cdef void regroup(self, int32_t node) noexcept:
        """Swap two grandchildren of equal height if that makes their parents smaller. Balance alone packs badly."""
        cdef Node* nodes = self.nodes
        cdef int32_t left = nodes[node].children[0]
        cdef int32_t right = nodes[node].children[1]
        if not (nodes[left].height and nodes[right].height):
            return
        cdef const int32_t* lefts = nodes[left].children
        cdef const int32_t* rights = nodes[right].children
        cdef double best = perimeter(nodes[left].box) + perimeter(nodes[right].box)
        cdef double cost
        cdef int32_t leaving = NO_NODE
        cdef int32_t coming = NO_NODE
        cdef int i, j
        for i in range(2):
            for j in range(2):
                if nodes[lefts[i]].height == nodes[rights[j]].height:
                    cost = perimeter(joined(nodes[lefts[1 - i]].box, nodes[rights[j]].box))
                    cost += perimeter(joined(nodes[rights[1 - j]].box, nodes[lefts[i]].box))
                    if cost < best:
                        best = cost
                        leaving = lefts[i]
                        coming = rights[j]
        if leaving != NO_NODE:
            self.replace_child(left, leaving, coming)
            self.replace_child(right, coming, leaving)
            self.refit(left)
            self.refit(right)

    cdef int32_t rotate(self, int32_t node, int side) noexcept:
        """Lift a node's taller child into its place, and return that child. The node adopts the shorter grandchild."""
        cdef Node* nodes = self.nodes
        cdef int32_t child = nodes[node].children[side]
        cdef int32_t shorter = nodes[child].children[
            nodes[nodes[child].children[0]].height > nodes[nodes[child].children[1]].height
        ]
        self.replace_child(nodes[node].parent, node, child)
        self.replace_child(child, shorter, node)
        self.replace_child(node, child, shorter)
        self.refit(node)
        self.refit(child)
        return child
