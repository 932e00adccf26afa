cimport cython
from libc.stdint cimport int64_t, uint64_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2
from mainframe_ecs.systems.physics.geometry cimport Aabb, Convex, Visitor


cdef struct Cell:
    int64_t x
    int64_t y


cdef struct Side:
    Vec2 start
    Vec2 end
    double one_way_margin


# One tile in one orientation. Its pieces and sides are about the cell's centre.
cdef struct SolidTile:
    uint64_t bits
    bint is_full
    Py_ssize_t first_piece
    Py_ssize_t piece_count
    Py_ssize_t first_side
    Py_ssize_t side_count


@cython.final
cdef class TileShapes:
    cdef SolidTile* tiles  # in order of bits
    cdef Py_ssize_t count
    cdef Convex* pieces  # the distinct ones
    cdef Py_ssize_t* piece_numbers
    cdef double* piece_margins
    cdef Side* sides
    cdef Vec2 reach  # of any shape from its cell's centre
    cdef readonly bint has_one_way

    cdef const SolidTile* find(self, uint64_t bits) noexcept


@cython.final
cdef class TileField:
    cdef readonly object layer
    cdef readonly object pool
    cdef readonly object grid
    cdef readonly object solids
    cdef readonly TileShapes shapes
    cdef readonly int64_t entity
    cdef readonly int index  # of the physics layer
    cdef readonly int bits
    cdef readonly double friction
    cdef readonly double bounce
    cdef readonly int ring  # how many cells away a cell's shapes can touch another's

    cdef dict slot_of
    cdef object cell_array
    cdef const uint64_t* cells
    cdef Py_ssize_t chunk_capacity
    cdef int64_t edge
    cdef int64_t layout
    cdef Cell last_chunk
    cdef const uint64_t* last_cells
    cdef bint has_last_chunk

    # Cells' centres lie on a lattice whose axes are the layer's: at `first_centre + place * pitch`.
    cdef Vec2 tile_size
    cdef Vec2 first_centre
    cdef Vec2 pitch
    cdef bint is_square
    cdef bint is_vertical
    cdef int row_layout
    cdef Aabb extent  # around everything solid, in the layer's own space

    cdef Transform transform
    cdef Transform inverse
    cdef bint is_turned

    cdef int follow_cells(self) except -1
    cdef void place(self, const Transform* transform) noexcept
    cdef int sweep(self, Aabb box, Vec2 motion, Visitor visitor) except -1
    cdef const SolidTile* tile_at(self, Cell cell) except? NULL
    cdef Vec2 centre_of(self, Cell cell) noexcept

    cdef bint cell_at_place(self, int64_t across, int64_t down, Cell* cell) noexcept
    cdef Aabb chunk_range(self, Aabb box) noexcept
    cdef Aabb chunk_centres(self, Cell chunk) noexcept
    cdef int scan(self, Aabb box, Vec2 motion, Aabb within, const Cell* chunk, Visitor visitor) except -1
    cdef int visit_cell(self, Cell cell, Visitor visitor) except -1


cdef inline int64_t floor_divide(int64_t value, int64_t by) noexcept nogil:
    return (value - (by - 1 if value < 0 else 0)) // by


cdef inline int64_t key_of_chunk(Cell chunk) noexcept nogil:
    return <int64_t>((<uint64_t>chunk.y << 32) + <uint64_t>chunk.x)


cdef inline Cell chunk_of_key(int64_t key) noexcept nogil:
    cdef Cell chunk
    chunk.x = <int><unsigned int>key
    chunk.y = (key - chunk.x) // (<int64_t>1 << 32)
    return chunk
