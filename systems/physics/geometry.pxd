from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, dot, length, sub, vec


cdef enum:
    MAX_CORNERS = 8  # of a piece, as in `polygons`


cdef struct Aabb:
    Vec2 low
    Vec2 high


# A point, a segment or a polygon that runs clockwise on screen, grown by `radius`. `normals[i]` points out of the side
# that starts at `points[i]`. There is room for the difference of two pieces.
cdef struct Convex:
    int count
    double radius
    Aabb box
    Vec2 points[2 * MAX_CORNERS]
    Vec2 normals[2 * MAX_CORNERS]


# Where a point or a ray is against a shape.
cdef struct Proximity:
    double distance  # of a point, negative inside; of a ray, the share of its motion
    Vec2 normal
    bint at_corner


# A piece of a body or of a tile, as a `Visitor` is shown it.
cdef struct Obstacle:
    const Convex* shape  # about `origin`, and valid only during the visit
    Vec2 origin
    double one_way_margin  # negative if it is solid from every side
    int64_t cell_x
    int64_t cell_y


cdef class Visitor:
    cdef double limit  # pieces that a sweep meets after this share of its motion are of no interest; below 0, it ends
    cdef int visit(self, const Obstacle* obstacle) except -1


cdef inline double least(double a, double b) noexcept nogil:
    return a if a < b else b


cdef inline double greatest(double a, double b) noexcept nogil:
    return a if a > b else b


cdef inline Aabb box_at(Vec2 point) noexcept nogil:
    cdef Aabb box
    box.low = point
    box.high = point
    return box


cdef inline Aabb empty_box() noexcept nogil:
    cdef Aabb box
    box.low = vec(INFINITY, INFINITY)
    box.high = vec(-INFINITY, -INFINITY)
    return box


cdef inline Aabb joined(Aabb a, Aabb b) noexcept nogil:
    a.low = vec(least(a.low.x, b.low.x), least(a.low.y, b.low.y))
    a.high = vec(greatest(a.high.x, b.high.x), greatest(a.high.y, b.high.y))
    return a


cdef inline Aabb shifted(Aabb box, Vec2 by) noexcept nogil:
    box.low = add(box.low, by)
    box.high = add(box.high, by)
    return box


cdef inline Aabb padded(Aabb box, double by) noexcept nogil:
    box.low = sub(box.low, vec(by, by))
    box.high = add(box.high, vec(by, by))
    return box


cdef inline bint boxes_meet(const Aabb* a, const Aabb* b) noexcept nogil:
    return (a.low.x <= b.high.x) & (b.low.x <= a.high.x) & (a.low.y <= b.high.y) & (b.low.y <= a.high.y)


cdef inline bint clip_span(double low, double high, double speed, double* first, double* last) noexcept nogil:
    """Narrow `first` and `last` to the times at which `speed * time` is from `low` to `high`. Say if any are left."""
    if speed == 0:
        return low <= 0 <= high
    first[0] = greatest(first[0], (low if speed > 0 else high) / speed)
    last[0] = least(last[0], (high if speed > 0 else low) / speed)
    return first[0] <= last[0]


cdef inline bint sweep_meets(const Aabb* box, Vec2 motion, double limit, const Aabb* other) noexcept nogil:
    """Say whether a box touches another within a share of its motion."""
    cdef double first = 0
    return (
        clip_span(other.low.x - box.high.x, other.high.x - box.low.x, motion.x, &first, &limit)
        and clip_span(other.low.y - box.high.y, other.high.y - box.low.y, motion.y, &first, &limit)
    )


cdef inline double support(const Convex* shape, Vec2 direction) noexcept nogil:
    """Return how far a shape reaches along a unit direction."""
    cdef double farthest = dot(shape.points[0], direction)
    cdef int i
    for i in range(1, shape.count):
        farthest = greatest(farthest, dot(shape.points[i], direction))
    return farthest + shape.radius


cdef inline Vec2 unit(Vec2 vector) noexcept nogil:
    """Return a vector's direction. One that has none points right."""
    cdef double size = length(vector)
    return vec(vector.x / size, vector.y / size) if 0 < size < INFINITY else vec(1, 0)


cdef inline Proximity corner_proximity(Vec2 way, double radius) noexcept nogil:
    """`way` goes from a rounded corner's centre to the point."""
    return Proximity(length(way) - radius, unit(way), True)


cdef inline Vec2 along_surface(Vec2 vector, Vec2 normal) noexcept nogil:
    cdef double into = dot(vector, normal)
    return vec(vector.x - normal.x * into, vector.y - normal.y * into)


cdef void* resized(void* memory, Py_ssize_t count, size_t size) except NULL
cdef Aabb transform_box(const Transform* transform, Aabb box) noexcept nogil
cdef int read_piece(Convex* shape, core, double radius) except -1
cdef void make_circle(Convex* shape, double radius) noexcept nogil
cdef void orient(Convex* result, const Convex* shape, const Transform* transform) noexcept nogil
cdef void difference(Convex* result, const Convex* obstacle, const Convex* mover) noexcept nogil
cdef Proximity proximity(const Convex* shape, Vec2 point) noexcept nogil
cdef bint ray_entry(const Convex* shape, double skin, Vec2 start, Vec2 motion, Proximity* entry) noexcept nogil
cdef double ray_exit(const Convex* shape, double skin, Vec2 start, Vec2 direction) noexcept nogil
cdef Vec2 contact_point(
    const Convex* mover, Vec2 position, const Obstacle* obstacle, Vec2 normal, bint is_tile, double* off_centre
) noexcept nogil
