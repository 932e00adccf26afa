cimport cython

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, scale, translation, turned, vec
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column


@cython.final
cdef class TransformColumns:
    cdef Column positions  # each of these is None in a table that lacks it
    cdef Column rotations
    cdef Column scales
    cdef bint starts_canvas  # a canvas layer inherits no transform from its parent

    cdef inline Transform local(self, Py_ssize_t row) noexcept:
        if self.positions is None:
            return translation(vec(0, 0))
        cdef Vec2 origin = (<Vec2*>self.positions.data[0])[row], size
        cdef Transform result = translation(origin)
        if self.rotations is not None:
            result = turned(origin, (<double*>self.rotations.data[0])[row])
        if self.scales is not None:
            size = (<Vec2*>self.scales.data[0])[row]
            result.x = scale(result.x, size.x)
            result.y = scale(result.y, size.y)
        return result


@cython.final
cdef class TransformReader:
    cdef Store store
    cdef list by_table  # the first is for entities that have no table yet

    cdef inline TransformColumns columns_in(self, Py_ssize_t table):
        if table + 1 >= len(self.by_table):
            self.follow_tables()
        return <TransformColumns>self.by_table[table + 1]

    cdef int follow_tables(self) except -1
    cdef Transform local_at(self, Py_ssize_t index) except *
    cdef Transform global_at(self, Py_ssize_t index) except *
    cdef Transform parent_at(self, Py_ssize_t index) except *
