"""Where entities are drawn between two ticks. One that has jumped is drawn where it is now."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

from mainframe_ecs.components.math.vectors cimport Vec2, dot, scale, sub
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.systems.canvas.items cimport Items, ItemState
from mainframe_ecs.systems.transforms.propagation cimport Transforms

cnp.import_array()


cdef struct Earlier:
    int64_t entity  # 0 once its interpolation has been reset
    Vec2 origin
    bint was_shown


cdef inline bint is_shown(const ItemState* state) noexcept:
    return state.is_item and state.is_visible


@cython.final
cdef class Interpolation:
    """`version` is that of the transforms that were remembered last."""

    cdef readonly int64_t version
    cdef Store store
    cdef Items items
    cdef Transforms transforms
    cdef object memory
    cdef Earlier* earlier  # by index
    cdef Py_ssize_t end

    def __cinit__(self, Store store not None):
        self.store = store
        self.items = <Items>store.service(Items)
        self.transforms = <Transforms>store.service(Transforms)
        self.memory = np.empty(0, np.uint8)

    def remember(self):
        """Note where everything is and whether it shows, before a tick."""
        self.transforms.update()
        self.items.update()
        cdef Py_ssize_t index, end = self.store.ids.end
        if len(self.memory) < end * <Py_ssize_t>sizeof(Earlier):
            self.memory = np.empty(self.store.ids.capacity * sizeof(Earlier), np.uint8)
            self.earlier = <Earlier*>cnp.PyArray_DATA(self.memory)
        for index in range(1, end):
            self.earlier[index].entity = self.store.ids.id_at[index]
            self.earlier[index].origin = self.transforms.origin_at[index]
            self.earlier[index].was_shown = self.items.is_alive(index) and is_shown(self.items.state(index))
        self.end = end
        self.version = self.transforms.version

    def reset(self, indices):
        """Have some entities drawn where they are, until the next tick."""
        cdef Py_ssize_t index
        for index in indices.tolist() if self.end else ():
            if 0 < index < self.end:
                self.earlier[index].entity = 0

    def has_jumped(self, int64_t entity, double furthest):
        """Whether an entity is new, newly shown, reset, or further than `furthest` from where it was."""
        self.transforms.update()
        self.items.update()
        return not (self.store.ids.alive(entity) and self.glides(index_of(entity), furthest))

    def origins(self, double blend, double furthest):
        """Return, by index, where entities are when `blend` of the way from before the last tick to now."""
        self.transforms.update()
        self.items.update()
        result = self.transforms.origins.copy()
        cdef Vec2* origins = <Vec2*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t index
        for index in range(1, len(result)):
            if self.glides(index, furthest):
                origins[index] = sub(origins[index], scale(sub(origins[index], self.earlier[index].origin), 1 - blend))
        return result

    cdef inline bint glides(self, Py_ssize_t index, double furthest) noexcept:
        if index >= self.end or not 0 < self.earlier[index].entity == self.store.ids.id_at[index]:
            return False
        if is_shown(self.items.state(index)) and not self.earlier[index].was_shown:
            return False
        cdef Vec2 way = sub(self.transforms.origin_at[index], self.earlier[index].origin)
        return dot(way, way) <= furthest * furthest
