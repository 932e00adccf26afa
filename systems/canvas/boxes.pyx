"""The box around what each entity draws, in its own space, and the search among those boxes."""

from enum import Enum

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport fabs, fmax, fmin, isnan

from mainframe_ecs.components.math.vectors cimport (
    Transform,
    Vec2,
    as_vec,
    compose,
    determinant,
    inverse,
    length,
    sub,
    transform_point,
    vec,
)
from mainframe_ecs.components.transforms.reader cimport TransformReader
from mainframe_ecs.systems.canvas.draw_list cimport Context, DrawList, Scene, no_context, shows, transform_of

cnp.import_array()

cdef float BARE = 0  # the reach of an entity that draws nothing
cdef float LEAST_REACH = 1e-30


class Use(Enum):
    """What boxes are wanted for."""

    POINT = 0
    RECT = 1
    EXTENT = 2


cdef Transform as_transform(affine) except *:
    return Transform(as_vec(affine[0]), as_vec(affine[1]), as_vec(affine[2]))


@cython.final
cdef class Boxes:
    """`corners` has a row for each entity index: left, top, right and bottom, or NaN. `use` says what they are for."""

    def __cinit__(self, Py_ssize_t end, use):
        self.use = use
        self.corners = np.full((end, 4), np.nan)
        self.reaches = np.zeros(end, np.float32)
        self.box_at = <Box*>cnp.PyArray_DATA(self.corners)
        self.reach_at = <float*>cnp.PyArray_DATA(self.reaches)
        self.end = end

    cdef void widen(self, Py_ssize_t index, Vec2 low, Vec2 high) noexcept:
        if not 0 < index < self.end:
            return
        cdef Box* box = &self.box_at[index]
        if not isnan(box.low.x):
            low = vec(fmin(box.low.x, low.x), fmin(box.low.y, low.y))
            high = vec(fmax(box.high.x, high.x), fmax(box.high.y, high.y))
        box[0] = Box(low, high)
        cdef double reach = max(fabs(low.x), fabs(low.y), fabs(high.x), fabs(high.y))
        self.reach_at[index] = <float>min(reach * 1.000001, 1e38) + LEAST_REACH

    def add(self, Py_ssize_t index, box):
        """Widen an entity's box to hold another. None only marks the entity as one that draws."""
        if box is not None:
            self.widen(index, vec(box[0], box[1]), vec(box[2], box[3]))
        elif 0 < index < self.end:
            self.reach_at[index] += LEAST_REACH

    def at_point(self, DrawList draw_list not None, Py_ssize_t canvas, to_screen, double complex point, double grab):
        """Return the indices on a canvas whose box holds a screen point, and those near it that draw nothing."""
        cdef const Scene* scene = &draw_list.scene
        cdef Transform view = as_transform(to_screen), back = inverse(&view), placed
        cdef Vec2 target = as_vec(point), centre = transform_point(&back, target), inside
        cdef double slack = grab * (length(back.x) + length(back.y))
        cdef Context context = no_context()
        cdef const Box* box
        cdef list found = []
        cdef Py_ssize_t index = next_near(self, draw_list, &context, canvas, 0, centre, vec(slack, slack))
        while index:
            box = &self.box_at[index]
            placed = transform_of(scene, index)
            placed = compose(&view, &placed)
            if self.reach_at[index] == BARE:
                if grab > 0 and length(sub(placed.origin, target)) <= grab:
                    found.append(index)
            elif determinant(&placed):
                placed = inverse(&placed)
                inside = transform_point(&placed, target)
                if box.low.x <= inside.x < box.high.x and box.low.y <= inside.y < box.high.y:
                    found.append(index)
            index = next_near(self, draw_list, &context, canvas, index, centre, vec(slack, slack))
        return found

    def in_rect(self, DrawList draw_list not None, Py_ssize_t canvas, to_screen, rect, bint origins_too):
        """Return the indices on a canvas whose box lies in a box of the screen.

        Those near it that have a clip are returned apart, each with the corners of its box on the screen.
        """
        cdef Transform view = as_transform(to_screen), placed
        cdef Box area = Box(vec(rect[0], rect[1]), vec(rect[2], rect[3])), box
        left, top, right, bottom = to_screen.bounds_before(rect)
        cdef Vec2 centre = vec((left + right) / 2, (top + bottom) / 2)
        cdef Vec2 half = vec((right - left) * 0.500001, (bottom - top) * 0.500001)
        cdef Vec2 corners[4]
        cdef Context context = no_context()
        cdef bint is_inside
        cdef list found = [], clipped = []
        cdef Py_ssize_t corner, index = next_near(self, draw_list, &context, canvas, 0, centre, half)
        while index:
            box = Box(vec(0, 0), vec(0, 0)) if isnan(self.box_at[index].low.x) else self.box_at[index]
            placed = transform_of(&draw_list.scene, index)
            placed = compose(&view, &placed)
            corners[0] = box.low
            corners[1] = vec(box.high.x, box.low.y)
            corners[2] = box.high
            corners[3] = vec(box.low.x, box.high.y)
            is_inside = True
            for corner in range(4):
                corners[corner] = transform_point(&placed, corners[corner])
                is_inside &= area.low.x <= corners[corner].x <= area.high.x
                is_inside &= area.low.y <= corners[corner].y <= area.high.y
            if origins_too or not isnan(self.box_at[index].low.x):
                if context.state.clip:
                    clipped.append((index, [complex(corners[corner].x, corners[corner].y) for corner in range(4)]))
                elif is_inside:
                    found.append(index)
            index = next_near(self, draw_list, &context, canvas, index, centre, half)
        return found, clipped


cdef Py_ssize_t next_near(
    Boxes boxes, DrawList draw_list, Context* context, Py_ssize_t canvas, Py_ssize_t after, Vec2 centre, Vec2 half
) except -1:
    """Return the next index that has a position, shows on a canvas and may reach into a box of it, or 0."""
    cdef const Scene* scene = &draw_list.scene
    cdef const Vec2* origin_at = scene.origin_at
    cdef const float* reach_at = boxes.reach_at
    cdef TransformReader reader
    cdef Py_ssize_t index
    cdef double reach
    cdef Vec2 x, y
    for index in range(after + 1, min(boxes.end, draw_list.items.store.ids.end)):
        reach = reach_at[index]
        if scene.x_at != NULL:
            x = scene.x_at[index]
            y = scene.y_at[index]
            reach *= max(fabs(x.x) + fabs(y.x), fabs(x.y) + fabs(y.y))
        if fabs(origin_at[index].x - centre.x) > half.x + reach or fabs(origin_at[index].y - centre.y) > half.y + reach:
            continue
        if draw_list.items.is_alive(index) and shows(scene, context, index) and context.state.canvas == canvas:
            reader = <TransformReader>draw_list.items.store.service(TransformReader)
            if reader.columns_in(reader.store.ids.table_at[index]).positions is not None:
                return index
    return 0
