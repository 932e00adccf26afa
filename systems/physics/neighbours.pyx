"""Neighbour searches over arrays of points: near pairs, the nearest point, and the pushes that part a crowd.

Points are `(n, 2)` arrays, and a radius is one number or one for each point. A point that is not finite, or whose
radius is negative or NaN, is near nothing. Every search uses a k-d tree that is built for the call.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.math cimport INFINITY, hypot, isfinite, sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from mainframe_ecs.components.math.vectors cimport Vec2, add, dot, length, scale, sub, vec

cnp.import_array()

cdef enum:
    LEAF_SIZE = 16
    # A circle in a pile is parted from only this many others at a time, so that the cost is never the pile squared.
    MAX_CONTACTS = 24
    RELAXATION_PASSES = 4
    SEARCHES_PER_SIGNAL_CHECK = 256


cdef struct Circle:
    Vec2 centre
    double radius
    Py_ssize_t index  # in the caller's array


cdef struct Node:
    Vec2 low  # the bounds of the centres
    Vec2 high
    double radius  # the largest, so that a giant widens only the nodes that hold it
    Py_ssize_t start  # its range of the tree's circles
    Py_ssize_t stop
    Py_ssize_t left  # the right child follows the left one; 0 in a leaf


cdef struct Pair:
    Py_ssize_t first
    Py_ssize_t second


# Views of the arrays that a caller gave.
cdef struct Circles:
    const Vec2* centres
    const double* radii
    Py_ssize_t radius_step  # 0 where all share one radius
    Py_ssize_t count


cdef struct Tree:
    Circle* circles
    Py_ssize_t count
    Node* nodes
    Py_ssize_t* stack  # the nodes that a search has yet to visit


# A coarse bitmap of where a tree's circles reach. Most searchers of a sparse tree need look at nothing else.
cdef struct Coverage:
    Vec2 origin
    Vec2 cells_per_pixel
    uint64_t rows[64]


cdef struct Pairs:
    Pair* items
    Py_ssize_t count
    Py_ssize_t capacity


def near_pairs(first, second, radius, other_radius):
    """Return the indices of each pair of points that are no further apart than their two radii.

    The pairs are sorted by the index into `first`, and then by the index into `second`.
    """
    cdef cnp.ndarray first_points = as_points(first)
    cdef cnp.ndarray second_points = as_points(second)
    cdef cnp.ndarray first_radii = as_radii(radius, first_points)
    cdef cnp.ndarray second_radii = as_radii(other_radius, second_points)
    cdef Circles firsts = circles_of(first_points, first_radii)
    cdef Circles seconds = circles_of(second_points, second_radii)
    cdef bint first_is_smaller = firsts.count <= seconds.count
    cdef Circles* searchers = &seconds if first_is_smaller else &firsts
    cdef Tree tree = Tree(NULL, 0, NULL, NULL)
    cdef Pairs pairs = Pairs(NULL, 0, 0)
    cdef Coverage coverage
    cdef Circle circle
    cdef Py_ssize_t i
    try:
        build(&tree, &firsts if first_is_smaller else &seconds)
        cover(&coverage, &tree, largest_radius(searchers))
        for i in range(searchers.count):
            check_signals(i)
            circle = circle_at(searchers, i)
            if is_covered(&coverage, circle.centre) and is_usable(&circle):
                find_touching(&tree, circle, 0, tree.count, &pairs)
        # Each pair is (searcher, found), and the searchers are in order already.
        transpose(&pairs, firsts.count if first_is_smaller else seconds.count)
        if not first_is_smaller:
            transpose(&pairs, firsts.count)
        return as_arrays(&pairs)
    finally:
        free_tree(&tree)
        PyMem_Free(pairs.items)


def nearest(points, ids, others, other_ids, double within):
    """Return, for each point, the index of the nearest of `others` and its distance, or -1 and infinity for none.

    One that is further than `within`, or that has the point's own id, does not count. A tie goes to the lower id.
    """
    cdef cnp.ndarray own_points = as_points(points)
    cdef cnp.ndarray own_ids = as_ids(ids, own_points)
    cdef cnp.ndarray their_points = as_points(others)
    cdef cnp.ndarray their_ids = as_ids(other_ids, their_points)
    cdef cnp.ndarray order = cnp.PyArray_ArgSort(their_ids, 0, cnp.NPY_MERGESORT)
    their_points = their_points.take(order, 0)
    their_ids = their_ids.take(order)

    cdef cnp.npy_intp count = cnp.PyArray_DIM(own_points, 0)
    cdef cnp.ndarray indices = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
    cdef cnp.ndarray distances = cnp.PyArray_EMPTY(1, &count, cnp.NPY_FLOAT64, 0)
    cdef double no_radius = 0
    cdef Circles targets = Circles(<Vec2*>their_points.data, &no_radius, 0, cnp.PyArray_DIM(their_points, 0))
    cdef Tree tree = Tree(NULL, 0, NULL, NULL)
    cdef Py_ssize_t i, found
    cdef Vec2 point
    cdef double gap
    try:
        build(&tree, &targets)
        for i in range(count):
            check_signals(i)
            point = (<Vec2*>own_points.data)[i]
            gap = within
            found = -1
            if tree.count and is_finite(point):
                found = find_nearest(&tree, point, (<int64_t*>own_ids.data)[i], <int64_t*>their_ids.data, &gap)
            (<cnp.npy_intp*>indices.data)[i] = (<cnp.npy_intp*>order.data)[found] if found >= 0 else -1
            (<double*>distances.data)[i] = gap if found >= 0 else INFINITY
        return indices, distances
    finally:
        free_tree(&tree)


def separation(points, ids, radius):
    """Return the `(n, 2)` pushes that move overlapping circles apart.

    Two circles alone end touching, and the smaller gives way more. A crowd relaxes over several calls, since no circle
    goes further in one than the radius of the largest that it touches. The ids, which must be distinct, decide the
    order of the work and the way that coincident circles part.
    """
    cdef cnp.ndarray centres = as_points(points)
    cdef cnp.ndarray radii = as_radii(radius, centres)
    cdef cnp.ndarray sorted_ids = as_ids(ids, centres)
    cdef cnp.ndarray order = cnp.PyArray_ArgSort(sorted_ids, 0, cnp.NPY_MERGESORT)
    sorted_ids = sorted_ids.take(order)
    centres = centres.take(order, 0)
    if cnp.PyArray_NDIM(radii):
        radii = radii.take(order)

    cdef Circles crowd = circles_of(centres, radii)
    cdef cnp.ndarray pushes = cnp.PyArray_EMPTY(2, cnp.PyArray_DIMS(centres), cnp.NPY_FLOAT64, 0)
    cdef cnp.ndarray sorted_pushes = cnp.PyArray_ZEROS(2, cnp.PyArray_DIMS(centres), cnp.NPY_FLOAT64, 0)
    cdef cnp.ndarray limits = cnp.PyArray_ZEROS(1, cnp.PyArray_DIMS(centres), cnp.NPY_FLOAT64, 0)
    cdef Vec2* push = <Vec2*>sorted_pushes.data
    cdef double* limit = <double*>limits.data
    cdef Pairs contacts = Pairs(NULL, 0, 0)
    cdef Py_ssize_t i
    try:
        find_contacts(&crowd, &contacts)
        for _ in range(RELAXATION_PASSES):
            for i in range(contacts.count):
                part(&crowd, <int64_t*>sorted_ids.data, contacts.items[i], push, limit)
        for i in range(crowd.count):
            (<Vec2*>pushes.data)[(<cnp.npy_intp*>order.data)[i]] = limited(push[i], limit[i])
        return pushes
    finally:
        PyMem_Free(contacts.items)


# Separation


cdef int find_contacts(const Circles* crowd, Pairs* contacts) except -1:
    """List each pair of touching circles once, sorted by index, so that circles elsewhere do not affect the order."""
    cdef Tree tree = Tree(NULL, 0, NULL, NULL)
    cdef Py_ssize_t i
    cdef Pair pair
    try:
        build(&tree, crowd)
        for i in range(tree.count):
            check_signals(i)
            find_touching(&tree, tree.circles[i], i + 1, MAX_CONTACTS, contacts)
    finally:
        free_tree(&tree)
    for i in range(contacts.count):
        pair = contacts.items[i]
        contacts.items[i] = Pair(min(pair.first, pair.second), max(pair.first, pair.second))
    transpose(contacts, crowd.count)
    transpose(contacts, crowd.count)
    return 0


cdef inline void part(const Circles* crowd, const int64_t* ids, Pair pair, Vec2* push, double* limit) noexcept:
    """Push two circles apart, from where earlier pushes have left them, until they only touch."""
    cdef Circle a = circle_at(crowd, pair.first)
    cdef Circle b = circle_at(crowd, pair.second)
    cdef Vec2 apart = add(sub(b.centre, a.centre), sub(push[b.index], push[a.index]))
    cdef double reach = a.radius + b.radius
    cdef double gap = length(apart)
    cdef Vec2 way
    if not gap < reach < INFINITY:
        return
    if gap > reach * 1e-12:
        way = scale(apart, (reach - gap) / (reach * gap))
    else:
        way = arbitrary_direction(ids[a.index], ids[b.index])
    push[a.index] = sub(push[a.index], scale(way, b.radius))
    push[b.index] = add(push[b.index], scale(way, a.radius))
    limit[a.index] = max(limit[a.index], b.radius)
    limit[b.index] = max(limit[b.index], a.radius)


cdef Vec2 arbitrary_direction(uint64_t first, uint64_t second) noexcept:
    """Return a unit vector that depends only on two ids. It needs no sine, so every platform gives the same one."""
    cdef uint64_t golden_ratio = 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = (first * golden_ratio + second) * golden_ratio
    bits = (bits ^ (bits >> 32)) * golden_ratio
    cdef Vec2 way = vec(<double>(bits >> 48) - 32767.5, <double>((bits >> 32) & 0xFFFF) - 32767.5)
    return scale(way, 1 / length(way))


cdef inline Vec2 limited(Vec2 push, double limit) noexcept:
    cdef double size = magnitude(push)
    if not isfinite(size):
        return vec(0, 0)
    return scale(push, limit / size) if size > limit else push


# The tree


cdef int build(Tree* tree, const Circles* source) except -1:
    """Split each node across the middle of its longer side. Nodes wait their turn in the array, so nothing recurses."""
    cdef Py_ssize_t i, middle
    cdef Py_ssize_t capacity = source.count // 4 + 3
    cdef Py_ssize_t node_count = 1
    cdef Node node
    tree.circles = <Circle*>resized(NULL, source.count, sizeof(Circle))
    for i in range(source.count):
        tree.circles[tree.count] = circle_at(source, i)
        tree.count += is_usable(&tree.circles[tree.count])
    tree.nodes = <Node*>resized(NULL, capacity, sizeof(Node))
    tree.nodes[0] = leaf(tree, 0, tree.count)
    i = 0
    while i < node_count:
        node = tree.nodes[i]
        if node.stop - node.start > LEAF_SIZE:
            if node_count + 2 > capacity:
                capacity *= 2
                tree.nodes = <Node*>resized(tree.nodes, capacity, sizeof(Node))
            middle = partition(tree.circles, &node)
            tree.nodes[i].left = node_count
            tree.nodes[node_count] = leaf(tree, node.start, middle)
            tree.nodes[node_count + 1] = leaf(tree, middle, node.stop)
            node_count += 2
        i += 1
    tree.stack = <Py_ssize_t*>resized(NULL, node_count, sizeof(Py_ssize_t))
    return 0


cdef void free_tree(Tree* tree) noexcept:
    PyMem_Free(tree.circles)
    PyMem_Free(tree.nodes)
    PyMem_Free(tree.stack)


cdef Node leaf(const Tree* tree, Py_ssize_t start, Py_ssize_t stop) noexcept:
    cdef Vec2 far = vec(INFINITY, INFINITY)
    cdef Node node = Node(far, scale(far, -1), 0, start, stop, 0)
    cdef const Circle* circle
    cdef Py_ssize_t i
    for i in range(start, stop):
        circle = &tree.circles[i]
        node.low = vec(min(node.low.x, circle.centre.x), min(node.low.y, circle.centre.y))
        node.high = vec(max(node.high.x, circle.centre.x), max(node.high.y, circle.centre.y))
        node.radius = max(node.radius, circle.radius)
    return node


cdef Py_ssize_t partition(Circle* circles, const Node* node) noexcept:
    """Reorder a node's circles into two groups, neither empty, and return where the second starts."""
    cdef bint by_x = node.high.x - node.low.x >= node.high.y - node.low.y
    cdef double low = node.low.x if by_x else node.low.y
    cdef double high = node.high.x if by_x else node.high.y
    cdef double cut = low / 2 + high / 2
    cdef Py_ssize_t i
    cdef Py_ssize_t middle = node.start
    cdef Circle circle
    if low == high:
        return partition_by_index(circles, node)
    if not low < cut <= high:  # The two are neighbouring floats.
        cut = high
    for i in range(node.start, node.stop):
        # Swapping every time is faster than a branch that cannot be predicted.
        circle = circles[i]
        circles[i] = circles[middle]
        circles[middle] = circle
        middle += (circle.centre.x if by_x else circle.centre.y) < cut
    return middle


cdef Py_ssize_t partition_by_index(Circle* circles, const Node* node) noexcept:
    """Split coincident circles so that the lower indices come first."""
    cdef Py_ssize_t i
    cdef Py_ssize_t low = circles[node.start].index
    cdef Py_ssize_t high = low
    cdef Py_ssize_t middle = node.start
    for i in range(node.start, node.stop):
        low = min(low, circles[i].index)
        high = max(high, circles[i].index)
    for i in range(node.start, node.stop):
        if circles[i].index <= (low + high) // 2:
            circles[i], circles[middle] = circles[middle], circles[i]
            middle += 1
    return middle


cdef inline Vec2 offset_to(const Node* node, Vec2 point) noexcept:
    """Return how far a point is outside a node's bounds, along each axis."""
    return vec(
        max(node.low.x - point.x, point.x - node.high.x, 0.0), max(node.low.y - point.y, point.y - node.high.y, 0.0)
    )


cdef inline bint may_touch(const Node* node, Circle circle) noexcept:
    cdef double reach = node.radius + circle.radius
    cdef double across = max(node.low.x - circle.centre.x, circle.centre.x - node.high.x)
    cdef double down = max(node.low.y - circle.centre.y, circle.centre.y - node.high.y)
    return max(across, down) <= reach


cdef inline int find_touching(Tree* tree, Circle circle, Py_ssize_t start, Py_ssize_t enough, Pairs* pairs) except -1:
    """Add a pair for each of the tree's circles, from `start` on, that touches this one.

    The search ends early once it has found `enough` that are at least as large as this one.
    """
    cdef Py_ssize_t i
    cdef Py_ssize_t waiting = 1
    cdef const Node* node
    cdef const Circle* other
    tree.stack[0] = 0
    while waiting:
        waiting -= 1
        node = &tree.nodes[tree.stack[waiting]]
        if node.stop <= start or not may_touch(node, circle):
            continue
        if node.left:
            tree.stack[waiting] = node.left + 1
            tree.stack[waiting + 1] = node.left
            waiting += 2
            continue
        for i in range(max(node.start, start), node.stop):
            other = &tree.circles[i]
            if is_within(sub(other.centre, circle.centre), circle.radius + other.radius):
                append(pairs, Pair(circle.index, other.index))
                enough -= other.radius >= circle.radius
                if not enough:
                    return 0
    return 0


cdef Py_ssize_t find_nearest(Tree* tree, Vec2 point, int64_t own_id, const int64_t* ids, double* gap) noexcept:
    """Return the lowest index among the nearest circles within `gap`, or -1, and shrink `gap` to its distance."""
    cdef Py_ssize_t i
    cdef Py_ssize_t best = -1
    cdef Py_ssize_t waiting = 1
    cdef const Node* node
    cdef const Circle* other
    cdef double distance
    cdef bint right_is_nearer
    tree.stack[0] = 0
    while waiting:
        waiting -= 1
        node = &tree.nodes[tree.stack[waiting]]
        if not is_within(offset_to(node, point), gap[0]):
            continue
        if node.left:
            right_is_nearer = is_nearer(&tree.nodes[node.left + 1], &tree.nodes[node.left], point)
            # The left half of a pile has the lower indices, so the right half matters only if the left is no use.
            if not (is_pile(node) and has_other_id(tree, &tree.nodes[node.left], own_id, ids)):
                tree.stack[waiting] = node.left + (not right_is_nearer)
                waiting += 1
            tree.stack[waiting] = node.left + right_is_nearer
            waiting += 1
            continue
        for i in range(node.start, node.stop):
            other = &tree.circles[i]
            if is_within(sub(other.centre, point), gap[0]) and ids[other.index] != own_id:
                distance = magnitude(sub(other.centre, point))
                if best < 0 or distance < gap[0] or other.index < best:
                    best = other.index
                    gap[0] = distance
    return best


cdef inline bint is_nearer(const Node* node, const Node* other, Vec2 point) noexcept:
    cdef Vec2 offset = offset_to(node, point)
    cdef Vec2 other_offset = offset_to(other, point)
    return dot(offset, offset) < dot(other_offset, other_offset)


cdef inline bint is_pile(const Node* node) noexcept:
    return node.low.x == node.high.x and node.low.y == node.high.y


cdef bint has_other_id(const Tree* tree, const Node* node, int64_t own_id, const int64_t* ids) noexcept:
    cdef Py_ssize_t i
    for i in range(node.start, node.stop):
        if ids[tree.circles[i].index] != own_id:
            return True
    return False


# Coverage


cdef void cover(Coverage* coverage, const Tree* tree, double margin) noexcept:
    """Mark each cell that is within `margin` of one of the tree's circles."""
    cdef const Node* root = tree.nodes
    cdef double reach = root.radius + margin
    cdef Vec2 size = add(sub(root.high, root.low), vec(3 * reach, 3 * reach))
    cdef Vec2 low, high
    cdef uint64_t columns
    cdef Py_ssize_t i, row
    coverage.origin = sub(root.low, vec(1.5 * reach, 1.5 * reach))
    coverage.cells_per_pixel = vec(64 / size.x, 64 / size.y)  # 0 if the size overflows, which leaves one cell
    memset(coverage.rows, 0, sizeof(coverage.rows))
    for i in range(tree.count):
        reach = (tree.circles[i].radius + margin) * (1 + 1e-12)
        low = sub(tree.circles[i].centre, vec(reach, reach))
        high = add(tree.circles[i].centre, vec(reach, reach))
        columns = (<uint64_t>2 << column_of(coverage, high)) - (<uint64_t>1 << column_of(coverage, low))
        for row in range(row_of(coverage, low), row_of(coverage, high) + 1):
            coverage.rows[row] |= columns


cdef inline bint is_covered(const Coverage* coverage, Vec2 point) noexcept:
    return (coverage.rows[row_of(coverage, point)] >> column_of(coverage, point)) & 1


cdef inline int column_of(const Coverage* coverage, Vec2 point) noexcept:
    return clamped_cell((point.x - coverage.origin.x) * coverage.cells_per_pixel.x)


cdef inline int row_of(const Coverage* coverage, Vec2 point) noexcept:
    return clamped_cell((point.y - coverage.origin.y) * coverage.cells_per_pixel.y)


cdef inline int clamped_cell(double cell) noexcept:
    cell = cell if cell > 0 else 0  # NaN too
    return <int>(cell if cell < 63 else 63)


cdef double largest_radius(const Circles* circles) noexcept:
    cdef double largest = 0
    cdef Py_ssize_t i
    for i in range(circles.count if circles.radius_step else 1):
        if circles.radii[i] > largest:
            largest = circles.radii[i]
    return largest


# Distances


cdef inline double magnitude(Vec2 offset) noexcept:
    """Return a vector's length, even where its square overflows."""
    cdef double squared = dot(offset, offset)
    return sqrt(squared) if squared < INFINITY else hypot(offset.x, offset.y)


cdef inline bint is_within(Vec2 offset, double reach) noexcept:
    # The squares rule most out. The root decides the rest, so that a distance that was measured is within itself.
    return dot(offset, offset) <= reach * reach * (1 + 1e-12) and magnitude(offset) <= reach


cdef inline bint is_finite(Vec2 point) noexcept:
    return isfinite(point.x) and isfinite(point.y)


cdef inline bint is_usable(const Circle* circle) noexcept:
    return is_finite(circle.centre) and circle.radius >= 0


# Lists of pairs


cdef inline int append(Pairs* pairs, Pair pair) except -1:
    if pairs.count == pairs.capacity:
        pairs.items = <Pair*>resized(pairs.items, 2 * pairs.capacity + 32, sizeof(Pair))
        pairs.capacity = 2 * pairs.capacity + 32
    pairs.items[pairs.count] = pair
    pairs.count += 1
    return 0


cdef int transpose(Pairs* pairs, Py_ssize_t bound) except -1:
    """Swap the members of each pair, and sort by the new first one, which is under `bound`. The sort is stable."""
    cdef Py_ssize_t i
    cdef Py_ssize_t* starts = <Py_ssize_t*>resized(NULL, bound + 1, sizeof(Py_ssize_t))
    cdef Pair* swapped
    cdef Pair pair
    try:
        swapped = <Pair*>resized(NULL, pairs.count, sizeof(Pair))
        memset(starts, 0, (bound + 1) * sizeof(Py_ssize_t))
        for i in range(pairs.count):
            starts[pairs.items[i].second + 1] += 1
        for i in range(bound):
            starts[i + 1] += starts[i]
        for i in range(pairs.count):
            pair = pairs.items[i]
            swapped[starts[pair.second]] = Pair(pair.second, pair.first)
            starts[pair.second] += 1
        PyMem_Free(pairs.items)
        pairs.items = swapped
        pairs.capacity = pairs.count
    finally:
        PyMem_Free(starts)
    return 0


cdef tuple as_arrays(const Pairs* pairs):
    cdef cnp.npy_intp count = pairs.count
    cdef cnp.ndarray firsts = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
    cdef cnp.ndarray seconds = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
    cdef Py_ssize_t i
    for i in range(count):
        (<cnp.npy_intp*>firsts.data)[i] = pairs.items[i].first
        (<cnp.npy_intp*>seconds.data)[i] = pairs.items[i].second
    return firsts, seconds


# Arguments and memory


cdef cnp.ndarray as_contiguous(values, int kind):
    if cnp.PyArray_CheckExact(values) and cnp.PyArray_TYPE(values) == kind and cnp.PyArray_ISCARRAY_RO(values):
        return values
    return cnp.PyArray_FROM_OTF(values, kind, cnp.NPY_ARRAY_IN_ARRAY)


cdef cnp.ndarray as_points(points):
    cdef cnp.ndarray array = as_contiguous(points, cnp.NPY_FLOAT64)
    if cnp.PyArray_NDIM(array) != 2 or cnp.PyArray_DIM(array, 1) != 2:
        raise ValueError(f"the points have shape {(<object>array).shape}; give an array of shape (n, 2)")
    return array


cdef cnp.ndarray as_radii(radius, cnp.ndarray points):
    cdef cnp.ndarray array = as_contiguous(radius, cnp.NPY_FLOAT64)
    if cnp.PyArray_NDIM(array) and not is_one_each(array, points):
        raise ValueError(f"the radii have shape {(<object>array).shape}; give one, or one for each of {len(points)}")
    return array


cdef cnp.ndarray as_ids(ids, cnp.ndarray points):
    cdef cnp.ndarray array = as_contiguous(ids, cnp.NPY_INT64)
    if not is_one_each(array, points):
        raise ValueError(f"the ids have shape {(<object>array).shape}; give one for each of {len(points)} points")
    return array


cdef inline bint is_one_each(cnp.ndarray values, cnp.ndarray points) noexcept:
    return cnp.PyArray_NDIM(values) == 1 and cnp.PyArray_DIM(values, 0) == cnp.PyArray_DIM(points, 0)


cdef inline Circles circles_of(cnp.ndarray points, cnp.ndarray radii) noexcept:
    return Circles(<Vec2*>points.data, <double*>radii.data, cnp.PyArray_NDIM(radii), cnp.PyArray_DIM(points, 0))


cdef inline Circle circle_at(const Circles* circles, Py_ssize_t index) noexcept:
    return Circle(circles.centres[index], circles.radii[index * circles.radius_step], index)


cdef void* resized(void* block, Py_ssize_t count, size_t size) except NULL:
    """Reallocate a block, or allocate one in place of NULL. If that fails, the old block is still the caller's."""
    cdef void* result = PyMem_Realloc(block, count * size)
    if result == NULL:
        raise MemoryError(f"there is no memory for a neighbour search that needs {count * size:,} bytes")
    return result


cdef inline int check_signals(Py_ssize_t searches) except -1:
    if searches % SEARCHES_PER_SIGNAL_CHECK == SEARCHES_PER_SIGNAL_CHECK - 1:
        PyErr_CheckSignals()
    return 0
