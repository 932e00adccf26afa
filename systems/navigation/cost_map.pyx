"""The map as the searches see it: what each cell costs to enter, and which steps lead from one to the next."""

from dataclasses import replace

import numpy as np

from mainframe_ecs.components.tiles import cell
from mainframe_ecs.components.tiles.grid import TileLayout

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from mainframe_ecs.components.math.vectors cimport Vec2, add, as_vec, scale
from mainframe_ecs.components.tiles.hash_table cimport Entry, HashTable, entry_for

cdef uint64_t EMPTY = cell.EMPTY_BITS
cdef double[2] BARRIERS = [0, INFINITY]  # Adding one is faster than a branch that a maze makes unpredictable.

# Four sides, and then the corner that follows each side. Six-sided cells have the sides and two of the corners.
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
cdef enum:
    SIDES = 0b0000_1111
    HEXAGON_SIDES = 0b1010_1111


@cython.final
cdef class Lattice:
    """The geometry of a grid's axial places, and the steps between them. A set of steps has a bit for each.

    A step across a corner needs `open_beside` of the two cells that it passes between to be open.
    """

    def __cinit__(self, grid, int open_beside):
        cdef int step, is_open, side, beside
        self.is_hexagonal = len(grid.sides) == 6
        self.diagonal_extra = 1 if open_beside > 2 else sqrt(2) - 1
        for step, (a, b) in enumerate(STEPS):
            self.steps[step] = Place(a, b)
            self.lengths[step] = 1 if step < 4 or self.is_hexagonal else sqrt(2)
        for is_open in range(256):
            self.allowed[is_open] = is_open & (HEXAGON_SIDES if self.is_hexagonal else SIDES)
            for side in range(0 if self.is_hexagonal else 4):
                beside = (is_open >> side & 1) + (is_open >> (side + 1) % 4 & 1)
                if beside >= open_beside:
                    self.allowed[is_open] |= is_open & 16 << side
            self.first_step[is_open] = 0 if is_open & 1 or not is_open else 1 + self.first_step[is_open >> 1]

        # Two steps along either axis always make a whole number of cells.
        two_a = grid.from_axial(2, 0)
        two_b = grid.from_axial(0, 2)
        rounds_up = grid.layout is TileLayout.STACKED_OFFSET
        self.x = CellAxis(two_a[0], two_b[0], rounds_up)
        self.y = CellAxis(two_a[1], two_b[1], rounds_up)
        unanchored = replace(grid, origin=0j)
        self.origin = as_vec(grid.centres(0, 0))
        self.a_step = as_vec((unanchored.centres(*two_a) - unanchored.centres(0, 0)) / 2)
        self.b_step = as_vec((unanchored.centres(*two_b) - unanchored.centres(0, 0)) / 2)

    cdef Vec2 span(self, double a, double b) noexcept:
        """Return the offset in the layer's pixels between two places that are `(a, b)` apart."""
        return add(scale(self.a_step, a), scale(self.b_step, b))


@cython.final
cdef class CostMap:
    """The weight of each cell, read from the layers when it is asked for. That of a solid cell is infinity.

    It is good until the layers, the buildings or the overrides change. `layers` pairs each layer's pool with its
    `TileCosts`, and `buildings` has the sorted keys of cells. The two pools of overrides hold the bits of floats.
    `limits` is a range of cells, `box` holds the places of all of those, and no cell weighs less than `lightest`.
    """

    def __cinit__(
        self,
        Lattice lattice not None,
        layers,
        const int64_t[::1] buildings not None,
        set_solid,
        set_weight,
        limits,
        box,
        double lightest,
    ):
        self.lattice = lattice
        self.readers = [ChunkReader(pool) for pool, _ in layers]
        self.costs = [<TileCosts?>costs for _, costs in layers]
        self.buildings = buildings
        self.set_solid = ChunkReader(set_solid) if set_solid.count else None
        self.set_weight = ChunkReader(set_weight) if set_weight.count else None
        self.limits = Box(limits[0], limits[1], limits[2], limits[3])
        self.box = Box(box[0], box[1], box[2], box[3])
        self.lightest = lightest

    def weights_at(self, const int64_t[:] x not None, const int64_t[:] y not None):
        """Return the weights of some cells."""
        cdef Py_ssize_t i
        result = np.empty(min(x.shape[0], y.shape[0]))
        cdef double[::1] weights = result
        for i in range(weights.shape[0]):
            weights[i] = self.cell_weight(x[i], y[i])
        return result

    def weights_in(self, int64_t left, int64_t top, Py_ssize_t width, Py_ssize_t height):
        """Return the weights of a block of places, indexed `[b, a]`, with a solid border added around them."""
        cdef Py_ssize_t b
        result = np.full((height + 2, width + 2), INFINITY)
        cdef double[:, ::1] weights = result
        for b in range(height):
            PyErr_CheckSignals()
            self.read(Box(left, top + b, left + width - 1, top + b), &weights[b + 1, 1])
        return result

    cdef int read(self, Box box, double* weights) except -1:
        """Fill in the weights of a box of places, row by row."""
        cdef int64_t a, b
        for b in range(box.top, box.bottom + 1):
            for a in range(box.left, box.right + 1):
                weights[0] = self.weight(Place(a, b))
                weights += 1
        return 0

    cdef double weight(self, Place place) except -1:
        return self.cell_weight(cell_coordinate(self.lattice.x, place), cell_coordinate(self.lattice.y, place))

    cdef double cell_weight(self, int64_t x, int64_t y) except -1:
        if not contains(self.limits, x, y):
            return INFINITY
        cdef double weight = 1
        cdef Py_ssize_t built = self.buildings.shape[0]
        cdef bint is_solid = built > 0 and index_of(&self.buildings[0], built, key_of(x, y)) >= 0
        cdef Py_ssize_t layer, row
        cdef TileCosts costs
        cdef uint64_t bits
        for layer in range(len(self.readers)):
            costs = <TileCosts>self.costs[layer]
            row = costs.row_of((<ChunkReader>self.readers[layer]).bits_at(x, y))
            is_solid |= costs.blocks[row] != 0
            weight = costs.weights[row] if costs.weights[row] > 0 else weight
        if self.set_weight is not None:
            bits = self.set_weight.bits_at(x, y)
            weight = weight if bits == EMPTY else as_double(bits)
        if self.set_solid is not None:
            bits = self.set_solid.bits_at(x, y)
            is_solid = is_solid if bits == EMPTY else as_double(bits) == INFINITY
        return weight + BARRIERS[is_solid]


@cython.final
cdef class TileCosts:
    """For each of a tile set's cells, whose bits are sorted in `tiles`: whether it blocks, and its weight or 0.

    `blocks` and `weights` have one more row at the end, for a cell that names no tile.
    """

    def __cinit__(
        self, const uint64_t[::1] tiles not None, const uint8_t[::1] blocks not None, const double[::1] weights not None
    ):
        if not blocks.shape[0] == weights.shape[0] == tiles.shape[0] + 1 > 1:
            raise ValueError(f"there are {tiles.shape[0]} tiles; give one more block and one more weight than that")
        self.tiles = tiles
        self.blocks = blocks
        self.weights = weights
        for slot in range(256):
            self.recent_tiles[slot] = tiles[0]

    cdef inline Py_ssize_t row_of(self, uint64_t tile) noexcept:
        # A map uses few tiles at a time, so a small hash table saves nearly every binary search.
        cdef uint8_t slot = tile * <uint64_t>0x9E3779B97F4A7C15ULL >> 56
        cdef Py_ssize_t row
        if self.recent_tiles[slot] != tile:
            row = index_of(&self.tiles[0], self.tiles.shape[0], tile)
            self.recent_tiles[slot] = tile
            self.recent_rows[slot] = row if row >= 0 else self.tiles.shape[0]
        return self.recent_rows[slot]


@cython.final
cdef class ChunkReader:
    """Reads the cells of a pool. It remembers the chunk of the last one, since the next is usually there too."""

    def __cinit__(self, pool):
        self.slots = <HashTable?>pool.slot_table
        self.chunks = pool.cells
        self.edge = self.chunks.shape[1]
        self.move_to(0, 0)

    cdef inline uint64_t bits_at(self, int64_t x, int64_t y) except? 1:
        if not (self.left <= x < self.left + self.edge and self.top <= y < self.top + self.edge):
            self.move_to(x, y)
        return EMPTY if self.chunk == NULL else self.chunk[(y - self.top) * self.edge + x - self.left]

    cdef int move_to(self, int64_t x, int64_t y) except -1:
        cdef int64_t column = floor_divide(x, self.edge)
        cdef int64_t row = floor_divide(y, self.edge)
        cdef const Entry* entry = entry_for(&self.slots.entries, key_of(column, row))
        cdef Py_ssize_t slot = entry.value if entry.is_taken else -1
        self.left = column * self.edge
        self.top = row * self.edge
        self.chunk = &self.chunks[slot, 0, 0] if 0 <= slot < self.chunks.shape[0] else NULL
        return 0


ctypedef fused Key:
    int64_t
    uint64_t


cdef inline Py_ssize_t index_of(const Key* keys, Py_ssize_t count, Key key) noexcept:
    """Return where a key is among sorted ones, of which there must be some, or -1."""
    cdef Py_ssize_t first = 0
    while count > 1:
        first += count // 2 if keys[first + count // 2] <= key else 0
        count -= count // 2
    return first if keys[first] == key else -1


cdef inline int64_t floor_divide(int64_t value, int64_t divisor) noexcept:
    return (value if value >= 0 else value - divisor + 1) // divisor


cdef inline double as_double(uint64_t bits) noexcept:
    cdef double value
    memcpy(&value, &bits, sizeof(double))
    return value
