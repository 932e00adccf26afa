"""The exposed outline of a chunk of tiles, as chains of points. Box2D's bodies and the debug lines are made of it.

Corners are whole numbers of `1 / SNAP` pixels here, so that the sides which two tiles share cancel exactly.
"""

cimport cython
from cpython.mem cimport PyMem_Free
from libc.math cimport INFINITY, atan2, llround
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport qsort

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, cross, dot, length, sub, transform_point, vec
from mainframe_ecs.systems.physics.geometry cimport resized
from mainframe_ecs.systems.physics.tile_fields cimport Cell, Side, SolidTile, TileField, chunk_of_key

from mainframe_ecs.components.tiles import solids

cdef double SNAP = solids.SNAP


cdef struct Point:
    int64_t x
    int64_t y


# One end of a side. Sorting puts those of one line together, in order along it.
cdef struct Endpoint:
    double one_way_margin
    Point direction  # in lowest terms, and to the right or straight down
    uint64_t offset  # tells parallel lines apart
    Point point
    int forward  # what passing this point adds to the count of sides that run in `direction`
    int backward
    int own  # the same for the sides of the chunk's own cells


# An exposed stretch of a line, with the solid on its right.
cdef struct Edge:
    double one_way_margin
    Point start
    Point end
    bint is_own
    bint is_taken  # by a chain
    Py_ssize_t previous  # or -1
    Py_ssize_t next


cdef inline int compare(int64_t a, int64_t b) noexcept nogil:
    return (a > b) - (a < b)


cdef inline int compare_points(Point a, Point b) noexcept nogil:
    return compare(a.x, b.x) or compare(a.y, b.y)


cdef inline int compare_margins(double a, double b) noexcept nogil:
    return (a > b) - (a < b)


cdef inline int compare_lines(const Endpoint* a, const Endpoint* b) noexcept nogil:
    return (
        compare_margins(a.one_way_margin, b.one_way_margin)
        or compare_points(a.direction, b.direction)
        or compare(<int64_t>a.offset, <int64_t>b.offset)
    )


cdef int by_line(const void* a, const void* b) noexcept nogil:
    return (
        compare_lines(<const Endpoint*>a, <const Endpoint*>b)
        or compare_points((<const Endpoint*>a).point, (<const Endpoint*>b).point)
    )


cdef inline int compare_start(const Edge* edge, double one_way_margin, Point point) noexcept nogil:
    return compare_margins(edge.one_way_margin, one_way_margin) or compare_points(edge.start, point)


cdef int by_start(const void* a, const void* b) noexcept nogil:
    cdef const Edge* other = <const Edge*>b
    return (
        compare_start(<const Edge*>a, other.one_way_margin, other.start)
        or compare_points((<const Edge*>a).end, other.end)
    )


cdef inline int64_t common_divisor(int64_t a, int64_t b) noexcept nogil:
    while b:
        a, b = b, a % b
    return a if a > 0 else -a


cdef inline double turn(const Edge* edge, const Edge* following) noexcept nogil:
    """Return the angle at which one edge goes on from another. It is negative in a hollow."""
    cdef Vec2 way = vec(edge.end.x - edge.start.x, edge.end.y - edge.start.y)
    cdef Vec2 onward = vec(following.end.x - following.start.x, following.end.y - following.start.y)
    return atan2(cross(way, onward), dot(way, onward))


cdef inline bint is_between_full_cells(const SolidTile** tile, int64_t width, const Side* side) noexcept nogil:
    cdef int across = (side.end.y > side.start.y) - (side.end.y < side.start.y)
    cdef int down = (side.end.x < side.start.x) - (side.end.x > side.start.x)
    cdef const SolidTile* neighbour = tile[down * width + across]
    return tile[0].is_full and neighbour != NULL and neighbour.is_full


@cython.final
cdef class Tracer:
    cdef TileField field
    cdef Transform transform
    cdef const SolidTile** window  # the chunk's tiles and those around it, row by row
    cdef Endpoint* endpoints
    cdef Py_ssize_t endpoint_count
    cdef Py_ssize_t capacity
    cdef Edge* edges
    cdef Py_ssize_t edge_count
    cdef Vec2* points  # of one chain

    def __dealloc__(self):
        PyMem_Free(<void*>self.window)
        PyMem_Free(self.endpoints)
        PyMem_Free(self.edges)
        PyMem_Free(self.points)

    cdef int collect_sides(self, Cell chunk) except -1:
        """Take the sides of the chunk's tiles, and of those around it that can touch them."""
        cdef TileField field = self.field
        cdef Cell first = Cell(chunk.x * field.edge, chunk.y * field.edge)
        cdef Vec2 anchor = field.centre_of(first)
        cdef int64_t border = field.ring + 1
        cdef int64_t width = field.edge + 2 * border
        cdef const SolidTile** tile
        cdef const Side* side
        cdef int64_t x, y
        cdef Py_ssize_t i
        self.window = <const SolidTile**>resized(NULL, width * width, sizeof(SolidTile*))
        for y in range(width):
            for x in range(width):
                self.window[y * width + x] = field.tile_at(Cell(first.x + x - border, first.y + y - border))
        for y in range(-field.ring, field.edge + field.ring):
            for x in range(-field.ring, field.edge + field.ring):
                tile = &self.window[(y + border) * width + x + border]
                for i in range(0 if tile[0] == NULL else tile[0].side_count):
                    side = &field.shapes.sides[tile[0].first_side + i]
                    if side.one_way_margin >= 0 and side.end.x <= side.start.x:
                        continue  # of a one-way polygon, only the top counts
                    if field.is_square and is_between_full_cells(tile, width, side):
                        continue  # most sides are, and leaving them out here spares the sort
                    self.add_side(
                        side,
                        sub(field.centre_of(Cell(first.x + x, first.y + y)), anchor),
                        0 <= x < field.edge and 0 <= y < field.edge,
                    )
        return 0

    cdef int add_side(self, const Side* side, Vec2 centre, bint is_own) except -1:
        cdef Vec2 place = add(centre, side.start)
        cdef Point start = Point(llround(place.x * SNAP), llround(place.y * SNAP))
        place = add(centre, side.end)
        cdef Point end = Point(llround(place.x * SNAP), llround(place.y * SNAP))
        cdef int order = compare_points(end, start)
        if order == 0:
            return 0
        if self.endpoint_count == self.capacity:
            self.endpoints = <Endpoint*>resized(self.endpoints, 2 * self.capacity + 256, sizeof(Endpoint))
            self.capacity = 2 * self.capacity + 256
        cdef int64_t divisor = order * common_divisor(end.x - start.x, end.y - start.y)
        cdef Point direction = Point((end.x - start.x) // divisor, (end.y - start.y) // divisor)
        cdef uint64_t offset = <uint64_t>direction.x * <uint64_t>start.y - <uint64_t>direction.y * <uint64_t>start.x
        cdef int forward = order > 0
        self.endpoints[self.endpoint_count] = Endpoint(
            side.one_way_margin, direction, offset, start if forward else end, forward, 1 - forward, is_own
        )
        self.endpoints[self.endpoint_count + 1] = Endpoint(
            side.one_way_margin, direction, offset, end if forward else start, -forward, forward - 1, -is_own
        )
        self.endpoint_count += 2
        return 0

    cdef int find_edges(self) except -1:
        """Walk along each line, counting the sides that run each way. A stretch that has only one way is exposed."""
        cdef int forward = 0
        cdef int backward = 0
        cdef int own = 0
        cdef Edge* edge = NULL  # the one that reaches this far
        cdef const Endpoint* here
        cdef Point following
        cdef Py_ssize_t i
        qsort(self.endpoints, self.endpoint_count, sizeof(Endpoint), by_line)
        self.edges = <Edge*>resized(NULL, self.endpoint_count, sizeof(Edge))
        for i in range(self.endpoint_count - 1):
            here = &self.endpoints[i]
            forward += here.forward
            backward += here.backward
            own += here.own
            if by_line(here, here + 1) == 0:
                continue
            if (forward > 0) == (backward > 0):
                edge = NULL
                continue
            following = here[1].point
            if edge == NULL or edge.is_own != (own > 0) or (compare_points(edge.end, edge.start) > 0) != (forward > 0):
                edge = &self.edges[self.edge_count]
                edge[0] = Edge(here.one_way_margin, here.point, here.point, own > 0, False, -1, -1)
                self.edge_count += 1
            if forward:
                edge.end = following
            else:
                edge.start = following
        return 0

    cdef void link_edges(self) noexcept:
        """Where cells touch only at a corner, several edges go on. The hollowest turn is what a body can feel."""
        cdef Edge* edges = self.edges
        cdef Edge* edge
        cdef Py_ssize_t i, low, high, middle
        qsort(edges, self.edge_count, sizeof(Edge), by_start)
        for i in range(self.edge_count):
            edge = &edges[i]
            low = 0
            high = self.edge_count
            while low < high:
                middle = (low + high) // 2
                if compare_start(&edges[middle], edge.one_way_margin, edge.end) < 0:
                    low = middle + 1
                else:
                    high = middle
            while low < self.edge_count and compare_start(&edges[low], edge.one_way_margin, edge.end) == 0:
                if edges[low].previous < 0:
                    if edge.next < 0 or turn(edge, &edges[low]) < turn(edge, &edges[edge.next]):
                        edge.next = low
                low += 1
            if edge.next >= 0:
                edges[edge.next].previous = i

    cdef list chains(self):
        cdef list chains = []
        cdef const Edge* edge
        cdef Py_ssize_t i
        self.points = <Vec2*>resized(NULL, self.edge_count + 1, sizeof(Vec2))
        for i in range(self.edge_count):
            edge = &self.edges[i]
            if edge.is_own and (edge.previous < 0 or not self.edges[edge.previous].is_own):
                chains.append(self.take_chain(i))
        for i in range(self.edge_count):  # what is left is closed loops
            if self.edges[i].is_own and not self.edges[i].is_taken:
                chains.append(self.take_chain(i))
        return chains

    cdef tuple take_chain(self, Py_ssize_t at):
        cdef Edge* edge = &self.edges[at]
        cdef Vec2* points = self.points
        cdef Py_ssize_t count = 1
        cdef double shortest = INFINITY
        before = None if edge.previous < 0 else as_pair(self.placed(self.edges[edge.previous].start))
        points[0] = self.placed(edge.start)
        while at >= 0 and self.edges[at].is_own and not self.edges[at].is_taken:
            edge = &self.edges[at]
            edge.is_taken = True
            points[count] = self.placed(edge.end)
            shortest = min(shortest, length(sub(points[count], points[count - 1])))
            count += 1
            at = edge.next
        after = None if at < 0 else as_pair(self.placed(self.edges[at].end))
        return before, (<char*>points)[:count * sizeof(Vec2)], after, edge.one_way_margin, shortest

    cdef inline Vec2 placed(self, Point point) noexcept:
        return transform_point(&self.transform, vec(point.x / SNAP, point.y / SNAP))


cdef inline tuple as_pair(Vec2 point):
    return point.x, point.y


def trace(TileField field not None, int64_t key, transform):
    """Return a chunk's chains as `(before, points, after, one_way_margin, shortest)`, with the solid on their right.

    Points are measured from `field.anchor_of(key)`, and then put through an `Affine`. `points` is the bytes of a
    complex128 array, so that chains are quick to compare. `before` and `after` are the `(x, y)` where the outline goes
    on, in this chunk or the next, or None. `shortest` is the length of the shortest link.
    """
    cdef Tracer tracer = Tracer()
    x, y, origin = transform
    tracer.transform = Transform(vec(x.real, x.imag), vec(y.real, y.imag), vec(origin.real, origin.imag))
    tracer.field = field
    tracer.collect_sides(chunk_of_key(key))
    if not tracer.endpoint_count:
        return []
    tracer.find_edges()
    tracer.link_edges()
    return tracer.chains()
