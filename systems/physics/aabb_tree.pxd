cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.physics.geometry cimport Aabb


cdef struct Node:
    Aabb box  # a leaf's has room to move in
    uint64_t bits  # of a branch, those of all its leaves
    int32_t children[2]
    int32_t parent  # of a free node, the next free one
    int32_t height  # 0 for a leaf


cdef struct Leaf:
    Aabb box
    int64_t key
    void* item


cdef struct Match:
    int64_t key
    void* item


@cython.final
cdef class Matches:
    cdef Match* items
    cdef Py_ssize_t count
    cdef Py_ssize_t capacity

    cdef inline int reserve(self, Py_ssize_t count) except -1:
        return self.grow(count) if count > self.capacity else 0

    cdef int grow(self, Py_ssize_t count) except -1
    cdef int append(self, int64_t key, void* item) except -1
    cdef void sort(self) noexcept


@cython.final
cdef class AabbTree:
    cdef Node* nodes
    cdef Leaf* leaves  # beside the nodes
    cdef int32_t* queue  # for a search, with room for every node
    cdef int32_t capacity
    cdef int32_t root
    cdef int32_t first_free
    cdef readonly int64_t nodes_visited  # ever

    cdef int32_t insert(self, Aabb box, uint64_t bits, int64_t key, void* item) except -1
    cdef void remove(self, int32_t leaf) noexcept
    cdef void move(self, int32_t leaf, Aabb box) noexcept
    cdef int find(self, Aabb box, Vec2 motion, uint64_t bits, Matches matches) except -1

    cdef int reserve(self) except -1
    cdef int32_t take_node(self) noexcept
    cdef void free_node(self, int32_t node) noexcept
    cdef void attach(self, int32_t leaf) noexcept
    cdef void detach(self, int32_t leaf) noexcept
    cdef void replace_child(self, int32_t parent, int32_t old, int32_t new) noexcept
    cdef void refit(self, int32_t node) noexcept
    cdef void repair(self, int32_t node) noexcept
    cdef void regroup(self, int32_t node) noexcept
    cdef int32_t rotate(self, int32_t node, int side) noexcept
