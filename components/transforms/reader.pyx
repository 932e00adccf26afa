"""One entity's transform as it is now, read from its columns and those of its ancestors."""

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale

cimport cython
cimport numpy as cnp

from mainframe_ecs.components.math.tuples cimport affine_items, named
from mainframe_ecs.components.math.vectors cimport Transform, Vec2, compose, translation, vec
from mainframe_ecs.components.storage.ids cimport IdList, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Table

cnp.import_array()


@cython.final
cdef class TransformColumns:
    """The columns of one table that decide where its entities are."""

    def __cinit__(self, dict columns not None):
        self.positions = columns.get(Position)
        self.rotations = columns.get(Rotation)
        self.scales = columns.get(Scale)
        self.starts_canvas = CanvasLayer in columns


@cython.final
cdef class TransformReader:
    """An `index` is that of a live entity."""

    def __cinit__(self, Store store not None):
        self.store = store
        self.by_table = [TransformColumns({})]

    cdef int follow_tables(self) except -1:
        cdef Table table
        for table in self.store.tables[len(self.by_table) - 1:]:
            self.by_table.append(TransformColumns(table.columns))
        return 0

    cdef Transform local_at(self, Py_ssize_t index) except *:
        return self.columns_in(self.store.ids.table_at[index]).local(self.store.ids.row_at[index])

    cdef Transform global_at(self, Py_ssize_t index) except *:
        """Return the transform to the entity's canvas."""
        cdef TransformColumns columns = self.columns_in(self.store.ids.table_at[index])
        cdef Transform result = columns.local(self.store.ids.row_at[index]), outer
        while self.store.tree.parent_at[index] and not columns.starts_canvas:
            index = self.store.tree.parent_at[index]
            columns = self.columns_in(self.store.ids.table_at[index])
            if columns.positions is not None:
                outer = columns.local(self.store.ids.row_at[index])
                result = compose(&outer, &result)
        return result

    cdef Transform parent_at(self, Py_ssize_t index) except *:
        """Return the transform of the space that the entity's position is in."""
        cdef Py_ssize_t parent = self.store.tree.parent_at[index]
        if not parent or self.columns_in(self.store.ids.table_at[index]).starts_canvas:
            return translation(vec(0, 0))
        return self.global_at(parent)

    def position(self, entity):
        """Return where one entity is on its canvas, as a new array."""
        cdef Vec2 origin = self.global_at(index_of(self.store.ids.living(entity))).origin
        cdef cnp.npy_intp two = 2
        result = cnp.PyArray_EMPTY(1, &two, cnp.NPY_FLOAT64, 0)
        (<Vec2*>cnp.PyArray_DATA(result))[0] = origin
        return result

    def positions(self, entities):
        """Return where each of some entities is on its canvas, with shape `(n, 2)`."""
        cdef IdList listed = self.store.ids.listed(entities)
        cdef cnp.npy_intp[2] shape = [listed.count, 2]
        result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_FLOAT64, 0)
        cdef Vec2* origins = <Vec2*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t place
        for place in range(listed.count):
            origins[place] = self.global_at(index_of(listed.ids[place])).origin
        return result


cdef object as_affine(Transform transform):
    return named(Affine, affine_items(transform))


def local_transform(Store store not None, entity):
    return as_affine((<TransformReader>store.service(TransformReader)).local_at(index_of(store.ids.living(entity))))


def global_transform(Store store not None, entity):
    """Return one entity's transform to its canvas."""
    return as_affine((<TransformReader>store.service(TransformReader)).global_at(index_of(store.ids.living(entity))))


def canvas_root(Store store not None, entity):
    """Return the canvas layer that an entity is or is under or, if there is none, its furthest ancestor."""
    cdef TransformReader reader = <TransformReader>store.service(TransformReader)
    cdef Py_ssize_t index = index_of(store.ids.living(entity))
    while store.tree.parent_at[index] and not reader.columns_in(store.ids.table_at[index]).starts_canvas:
        index = store.tree.parent_at[index]
    return store.ids.id_at[index]
