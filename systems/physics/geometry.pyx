"""Convex shapes, and the tests that every query and character is built on.

One shape overlaps another exactly when its origin is inside their Minkowski difference, which is convex too. So an
overlap is a point against one rounded polygon, and a sweep is a ray against it.
"""

from cpython.mem cimport PyMem_Realloc
from libc.math cimport INFINITY, fabs, sqrt

from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, cross, determinant, dot, length, scale, sub, transform_point, transform_vector, vec
)

cdef double PARALLEL = 1e-10  # the sine of an angle that is only rounding
cdef double LEVEL = 1e-6  # pixels: corners this close to a surface touch it


cdef class Visitor:
    """Is shown each piece that may touch a swept box."""

    cdef int visit(self, const Obstacle* obstacle) except -1:
        raise NotImplementedError


cdef void* resized(void* memory, Py_ssize_t count, size_t size) except NULL:
    """Return room for `count` items. If there is none, `memory` stays as it was."""
    memory = PyMem_Realloc(memory, max(count, 1) * size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef Aabb transform_box(const Transform* transform, Aabb box) noexcept nogil:
    cdef Aabb result = box_at(transform_point(transform, box.low))
    result = joined(result, box_at(transform_point(transform, box.high)))
    result = joined(result, box_at(transform_point(transform, vec(box.low.x, box.high.y))))
    return joined(result, box_at(transform_point(transform, vec(box.high.x, box.low.y))))


# Making shapes


cdef inline int after(const Convex* shape, int corner) noexcept nogil:
    return corner + 1 if corner + 1 < shape.count else 0


cdef inline void add_corner(Convex* shape, Vec2 point) noexcept nogil:
    if shape.count == 0 or point.x != shape.points[shape.count - 1].x or point.y != shape.points[shape.count - 1].y:
        shape.points[shape.count] = point
        shape.count += 1


cdef void finish(Convex* shape) noexcept nogil:
    """Put the corners in clockwise order, and find the normals and the box."""
    cdef Vec2* points = shape.points
    cdef Vec2 side
    cdef double area = 0
    cdef int i
    if shape.count > 1 and points[0].x == points[shape.count - 1].x and points[0].y == points[shape.count - 1].y:
        shape.count -= 1
    for i in range(2, shape.count):
        area += cross(sub(points[i - 1], points[0]), sub(points[i], points[0]))
    if area < 0:
        for i in range(shape.count // 2):
            points[i], points[shape.count - 1 - i] = points[shape.count - 1 - i], points[i]
    shape.box = box_at(points[0])
    for i in range(shape.count):
        side = unit(sub(points[after(shape, i)], points[i]))
        shape.normals[i] = vec(side.y, -side.x)
        shape.box = joined(shape.box, box_at(points[i]))
    shape.box = padded(shape.box, shape.radius)


cdef int read_piece(Convex* shape, core, double radius) except -1:
    """Make a shape from a sequence of complex corners, in either winding."""
    cdef list corners = list(core)
    if not 0 < len(corners) <= MAX_CORNERS:
        raise ValueError(f"a convex piece has {len(corners)} corners; give from 1 to {MAX_CORNERS}")
    shape.count = 0
    shape.radius = radius
    for corner in corners:
        add_corner(shape, vec(corner.real, corner.imag))
    finish(shape)
    return 0


cdef void make_circle(Convex* shape, double radius) noexcept nogil:
    shape.count = 1
    shape.radius = radius
    shape.points[0] = vec(0, 0)
    finish(shape)


cdef void orient(Convex* result, const Convex* shape, const Transform* transform) noexcept nogil:
    """Apply a transform's axes, but not its origin. A round shape stays round, and keeps its area."""
    cdef int i
    result.count = 0
    result.radius = shape.radius * sqrt(fabs(determinant(transform)))
    for i in range(shape.count):
        add_corner(result, transform_vector(transform, shape.points[i]))
    finish(result)


cdef inline int topmost(const Convex* shape, double sign) noexcept nogil:
    """Return the corner with the least y, and then the least x, of the shape times `sign`."""
    cdef int best = 0
    cdef int i
    cdef Vec2 way
    for i in range(1, shape.count):
        way = scale(sub(shape.points[i], shape.points[best]), sign)
        if way.y < 0 or (way.y == 0 and way.x < 0):
            best = i
    return best


cdef inline double turn_between(Vec2 first, Vec2 second) noexcept nogil:
    """Return a number that is positive if the first normal comes before the second, going clockwise from up."""
    cdef bint first_is_late = first.x < 0 or (first.x == 0 and first.y > 0)
    cdef bint second_is_late = second.x < 0 or (second.x == 0 and second.y > 0)
    if first_is_late != second_is_late:
        return -1 if first_is_late else 1
    cdef double sine = cross(first, second)
    if fabs(sine) < PARALLEL and dot(first, second) < 0:
        return 1 if (first.y > 0) == first_is_late else -1
    return sine


cdef void difference(Convex* result, const Convex* obstacle, const Convex* mover) noexcept nogil:
    """Find the places, about the obstacle's origin, at which the mover's origin makes the two overlap.

    Its sides are those of the obstacle and of the mover turned half round, merged by direction. It gets no box.
    """
    cdef int i, j
    result.radius = obstacle.radius + mover.radius
    if mover.count == 1:
        result.count = obstacle.count
        for i in range(obstacle.count):
            result.points[i] = sub(obstacle.points[i], mover.points[0])
            result.normals[i] = obstacle.normals[i]
        return
    cdef int sides_left = obstacle.count if obstacle.count > 1 else 0
    cdef int mover_sides_left = mover.count
    cdef double turn
    i = topmost(obstacle, 1)
    j = topmost(mover, -1)
    result.count = 0
    while sides_left or mover_sides_left:
        result.points[result.count] = sub(obstacle.points[i], mover.points[j])
        if sides_left and mover_sides_left:
            turn = turn_between(obstacle.normals[i], scale(mover.normals[j], -1))
        else:
            turn = 1 if sides_left else -1
        if not turn >= PARALLEL:
            result.normals[result.count] = scale(mover.normals[j], -1)
            j = after(mover, j)
            mover_sides_left -= 1
        if not turn <= -PARALLEL:
            result.normals[result.count] = obstacle.normals[i]
            i = after(obstacle, i)
            sides_left -= 1
        result.count += 1


# Points and rays


cdef inline double side_distance(const Convex* shape, int side, Vec2 point) noexcept nogil:
    return dot(sub(point, shape.points[side]), shape.normals[side])


cdef inline double side_overhang(const Convex* shape, int side, Vec2 point) noexcept nogil:
    """Return how far a point is past the nearer end of a side. It is negative opposite the side."""
    return greatest(
        -cross(shape.normals[side], sub(point, shape.points[side])),
        cross(shape.normals[side], sub(point, shape.points[after(shape, side)])),
    )


cdef Proximity proximity(const Convex* shape, Vec2 point) noexcept nogil:
    """Return a point's signed distance from a shape, and the direction in which that grows."""
    cdef Proximity result
    cdef Vec2 way = sub(point, shape.points[0])
    cdef Vec2 other
    cdef double distance, overhang
    cdef int i
    cdef int side = 0
    if shape.count > 1:
        result.distance = -INFINITY
        for i in range(shape.count):
            distance = side_distance(shape, i, point)
            if distance > result.distance or distance > 0:
                overhang = side_overhang(shape, i, point)
                if distance > 0 and overhang <= 0:
                    return Proximity(distance - shape.radius, shape.normals[i], overhang > -LEVEL)
                if distance > result.distance:
                    result.distance = distance
                    side = i
        overhang = side_overhang(shape, side, point)
        if result.distance <= 0 and (shape.count > 2 or overhang <= 0):
            return Proximity(result.distance - shape.radius, shape.normals[side], overhang > -LEVEL)
        for i in range(1, shape.count):
            other = sub(point, shape.points[i])
            if dot(other, other) < dot(way, way):
                way = other
    return corner_proximity(way, shape.radius)


cdef inline bint circle_crossings(Vec2 way, double radius, Vec2 motion, double* first, double* last) noexcept nogil:
    """Find when a line enters and leaves a circle. `way` goes from the centre to the line's start."""
    cdef double speed_squared = dot(motion, motion)
    cdef double aside = cross(way, motion)
    cdef double room = radius * radius * speed_squared - aside * aside
    if not (room >= 0 and speed_squared > 0):
        return False
    first[0] = (-dot(way, motion) - sqrt(room)) / speed_squared
    last[0] = (-dot(way, motion) + sqrt(room)) / speed_squared
    return True


cdef inline bint clip_plane(
    double gap, Vec2 normal, Vec2 motion, Proximity* entry, double* last, double* runner_up
) noexcept nogil:
    """Keep the part of a ray that is behind a plane. Say whether any is left."""
    cdef double rate = dot(normal, motion)
    if rate == 0:
        return gap <= 0
    cdef double share = -gap / rate
    if rate > 0:
        last[0] = least(last[0], share)
    elif share > entry.distance:
        runner_up[0] = entry.distance
        entry.distance = share
        entry.normal = normal
    else:
        runner_up[0] = greatest(runner_up[0], share)
    return entry.distance <= last[0] and last[0] >= 0


cdef bint ray_entry(const Convex* shape, double skin, Vec2 start, Vec2 motion, Proximity* entry) noexcept nogil:
    """Find where an endless ray enters a shape that is grown by `skin`, which may be slightly negative.

    The share is negative if the ray starts inside. A shape whose radius is only a rounding error keeps sharp corners.
    """
    cdef double radius = shape.radius + skin
    cdef double first, gap
    cdef double last = INFINITY
    cdef double runner_up = -INFINITY
    cdef Vec2 along, point
    cdef int i
    if shape.count > 1:
        entry.distance = -INFINITY
        entry.normal = shape.normals[0]
        for i in range(shape.count):
            gap = side_distance(shape, i, start) - radius
            if not clip_plane(gap, shape.normals[i], motion, entry, &last, &runner_up):
                return False
        if shape.count == 2:  # a segment has two ends as well
            for i in range(2):
                along = vec(shape.normals[i].y, -shape.normals[i].x)
                gap = dot(sub(start, shape.points[i]), along) - radius
                if not clip_plane(gap, along, motion, entry, &last, &runner_up):
                    return False
        if entry.distance == -INFINITY:
            return False
        if radius < LEVEL:
            entry.at_corner = (entry.distance - runner_up) * length(motion) < LEVEL
            return True
        point = add(start, scale(motion, entry.distance))
        for i in range(shape.count):
            if dot(shape.normals[i], entry.normal) > 1 - PARALLEL and side_overhang(shape, i, point) <= 0:
                entry.at_corner = side_overhang(shape, i, point) > -LEVEL
                return entry.distance >= 0 or proximity(shape, start).distance <= skin + LEVEL
    if radius <= 0:
        return False
    entry.distance = INFINITY
    entry.at_corner = True
    for i in range(shape.count):
        point = sub(start, shape.points[i])
        if circle_crossings(point, radius, motion, &first, &last) and last >= 0 and first < entry.distance:
            entry.distance = first
            entry.normal = unit(add(point, scale(motion, first)))
    return entry.distance < INFINITY


cdef double ray_exit(const Convex* shape, double skin, Vec2 start, Vec2 direction) noexcept nogil:
    """Return how far a point inside a shape must go along a unit direction to be `skin` clear of it."""
    cdef double far = support(shape, direction) + skin + 1 - dot(start, direction)
    cdef Proximity entry
    if not ray_entry(shape, skin, add(start, scale(direction, far)), scale(direction, -1), &entry):
        return 0
    return greatest(far - entry.distance, 0)


cdef void touching_span(const Convex* shape, Vec2 direction, Vec2 across, double* low, double* high) noexcept nogil:
    """Find the span, along `across`, of the corners that lie farthest along a direction."""
    cdef double level = support(shape, direction) - shape.radius - LEVEL
    cdef int i
    low[0] = INFINITY
    high[0] = -INFINITY
    for i in range(shape.count):
        if dot(shape.points[i], direction) >= level:
            low[0] = least(low[0], dot(shape.points[i], across))
            high[0] = greatest(high[0], dot(shape.points[i], across))


cdef Vec2 contact_point(
    const Convex* mover, Vec2 position, const Obstacle* obstacle, Vec2 normal, bint is_tile, double* off_centre
) noexcept nogil:
    """Return the middle of what two touching shapes share, on the obstacle's surface.

    A tile's surface mostly goes on in the next, so on a tile it is the middle of the mover's side, if the tile has
    that. `off_centre` is how far the point is from that middle.
    """
    if obstacle.shape.count == 1:
        off_centre[0] = 0
        return add(obstacle.origin, add(obstacle.shape.points[0], scale(normal, obstacle.shape.radius)))
    cdef Vec2 across = vec(-normal.y, normal.x)
    cdef double offset = dot(sub(position, obstacle.origin), across)
    cdef double start, end, low, high
    touching_span(obstacle.shape, normal, across, &start, &end)
    touching_span(mover, scale(normal, -1), across, &low, &high)
    cdef double centre = offset + (low + high) / 2
    cdef double middle = centre
    if not (is_tile and start <= centre <= end):
        middle = (least(greatest(low + offset, start), end) + least(greatest(high + offset, start), end)) / 2
    off_centre[0] = fabs(middle - centre)
    return add(obstacle.origin, add(scale(normal, support(obstacle.shape, normal)), scale(across, middle)))
