cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t

from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Journal
from mainframe_ecs.components.storage.tree cimport Tree
from mainframe_ecs.systems.canvas.pool cimport Pool


cdef enum:
    MAX_Z = 4096


# An entity's `CanvasItem` with all that it inherits. Entities are named by index, and 0 is none.
cdef struct ItemState:
    float modulate[4]  # what its children inherit
    float color[4]
    int32_t canvas
    int32_t clip
    int32_t material
    int32_t sorter  # the entity whose y-sorted list it is in
    int32_t carrier  # the ancestor whose height it has in that list, unless it has its own
    int32_t depth  # how many such lists it is in, one inside another
    int16_t z
    uint16_t light_mask
    uint8_t texture_filter
    uint8_t is_visible
    uint8_t is_item  # whether it has a `CanvasItem` of its own
    uint8_t sorts  # its children and tiles
    uint8_t is_behind  # its parent
    uint8_t padding[7]


# The columns of one table that an `ItemState` comes from. The pointers are NULL without a `CanvasItem`.
cdef struct ItemColumns:
    Py_ssize_t table
    bint has_clip
    uint8_t* layer_visible  # NULL without a `CanvasLayer`
    uint8_t* visible
    int32_t* z_index
    uint8_t* z_as_relative
    uint8_t* show_behind_parent
    uint8_t* y_sort
    float* modulate
    float* self_modulate
    int32_t* texture_filter
    int32_t* material
    uint8_t* use_parent_material
    uint16_t* light_mask


@cython.final
cdef class Items:
    cdef readonly int64_t version
    cdef readonly int64_t visits  # how many states and ranks have been worked out so far
    cdef int64_t restarts  # how often the states have been numbered anew
    cdef Store store
    cdef Tree tree
    cdef Journal edits
    cdef tuple followed  # the versions of the components that `edits` tells of
    cdef int64_t edits_read, moves_read
    cdef Pool states
    cdef ItemColumns columns  # of the table that was read last
    cdef tuple arrays  # owns the memory of the next three
    cdef uint32_t* state_at
    cdef uint32_t* rank_at  # 0 until it has one
    cdef uint8_t* has_behind  # set if some child may be behind it
    cdef Py_ssize_t capacity
    cdef int64_t spacing  # between ranks, when they were last spread evenly
    cdef list unranked

    cdef inline ItemState* state(self, Py_ssize_t index) noexcept nogil:
        return <ItemState*>self.states.data + self.state_at[index]

    cdef inline ItemState* state_around(self, Py_ssize_t index) noexcept nogil:
        """Return the state that an entity inherits from."""
        return self.state(0 if self.state(index).canvas == index else self.tree.parent_at[index])

    cdef inline bint is_alive(self, Py_ssize_t index) noexcept nogil:
        return 0 < index < self.store.ids.end and self.store.ids.id_at[index] > 0

    cpdef int update(self) except -1
    cdef list unlisted_columns(self)
    cdef int start_afresh(self) except -1
    cdef bint follow(self, list columns) except -1
    cdef int refresh_branch(self, Py_ssize_t top) except -1
    cdef bint refresh(self, Py_ssize_t index) except -1
    cdef int read_table(self, Py_ssize_t number) except -1
    cdef int unrank_branch(self, Py_ssize_t top) except -1
    cdef void rank_all(self) noexcept
    cdef bint rank_around(self, Py_ssize_t index) noexcept
    cdef Py_ssize_t neighbour(self, Py_ssize_t index, bint forwards) noexcept
    cdef Py_ssize_t outermost(self, Py_ssize_t index, bint first) noexcept
    cdef Py_ssize_t sibling(self, Py_ssize_t index, bint forwards) noexcept
    cdef Py_ssize_t end_child(self, Py_ssize_t parent, bint behind, bint first) noexcept
