"""Finding and writing the cells of a `ChunkPool`. An address is a cell's index in the flattened pool."""

import numpy as np

from mainframe_ecs.components.tiles.cell import EMPTY_BITS

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from mainframe_ecs.components.tiles.hash_table cimport HashTable, entry_for

cdef uint64_t EMPTY = EMPTY_BITS


cdef struct Overlap:
    # The part of a block that lies in one chunk.
    Py_ssize_t block_x
    Py_ssize_t block_y
    Py_ssize_t chunk_x
    Py_ssize_t chunk_y
    Py_ssize_t width
    Py_ssize_t height


cdef inline int64_t chunk_of(int64_t cell, int64_t edge) noexcept:
    return (cell if cell >= 0 else cell - edge + 1) // edge


cdef inline uint64_t key_of(int64_t x, int64_t y) noexcept:
    return (<uint64_t>y << 32) + <uint64_t>x


cdef inline Overlap overlap_of(const uint64_t[:, :] block, int64_t x, int64_t y, int64_t edge) noexcept:
    """`x` and `y` place the chunk's first cell in the block."""
    cdef int64_t left = max(x, 0)
    cdef int64_t top = max(y, 0)
    cdef int64_t right = min(x + edge, block.shape[1])
    cdef int64_t bottom = min(y + edge, block.shape[0])
    return Overlap(left, top, left - x, top - y, right - left, bottom - top)


def addresses_of(HashTable slots not None, int64_t edge, const int64_t[:] xs, const int64_t[:] ys):
    """Return each cell's address, or -1 where there is no chunk."""
    if xs.shape[0] != ys.shape[0]:
        raise ValueError(f"there are {xs.shape[0]} values of x and {ys.shape[0]} of y")
    result = np.empty(xs.shape[0], np.int64)
    cdef int64_t[::1] addresses = result
    cdef int64_t across, down, slot
    cdef Py_ssize_t i
    for i in range(xs.shape[0]):
        across = chunk_of(xs[i], edge)
        down = chunk_of(ys[i], edge)
        slot = entry_for(&slots.entries, key_of(across, down)).value
        addresses[i] = -1 if slot < 0 else (slot * edge + ys[i] - down * edge) * edge + xs[i] - across * edge
    return result


def write_cells(uint64_t[::1] cells, const int64_t[::1] addresses, const uint64_t[:] bits):
    """Write one value, or one each, where there is a chunk. Return the addresses whose cells end up changed."""
    if bits.shape[0] not in (1, addresses.shape[0]):
        raise ValueError(f"there are {bits.shape[0]} cells for {addresses.shape[0]} places")
    result = np.empty(addresses.shape[0], np.int64)
    cdef int64_t[::1] changed = result  # it holds the earlier cells first
    cdef Py_ssize_t step = bits.shape[0] > 1
    cdef Py_ssize_t i, count = 0
    for i in range(addresses.shape[0]):
        if 0 <= addresses[i] < cells.shape[0]:
            changed[i] = <int64_t>cells[addresses[i]]
    for i in range(addresses.shape[0]):
        if 0 <= addresses[i] < cells.shape[0]:
            cells[addresses[i]] = bits[i * step]
    for i in range(addresses.shape[0]):
        if 0 <= addresses[i] < cells.shape[0] and <int64_t>cells[addresses[i]] != changed[i]:
            changed[count] = addresses[i]
            count += 1
    return result[:count]


def chunks_needed(HashTable slots not None, int64_t edge, int64_t left, int64_t top, const uint64_t[:, :] block):
    """Return the keys of the chunks that do not exist, and in which a block has a cell that is not empty."""
    cdef list keys = []
    cdef int64_t across, down
    for down in range(chunk_of(top, edge), chunk_of(top + block.shape[0] - 1, edge) + 1):
        for across in range(chunk_of(left, edge), chunk_of(left + block.shape[1] - 1, edge) + 1):
            if entry_for(&slots.entries, key_of(across, down)).value >= 0:
                continue
            if not is_empty(block, overlap_of(block, across * edge - left, down * edge - top, edge)):
                keys.append(<int64_t>key_of(across, down))
    return keys


cdef bint is_empty(const uint64_t[:, :] block, Overlap part) noexcept:
    cdef Py_ssize_t x, y
    for y in range(part.block_y, part.block_y + part.height):
        for x in range(part.block_x, part.block_x + part.width):
            if block[y, x] != EMPTY:
                return False
    return True


def write_block(
    HashTable slots not None,
    uint64_t[:, :, ::1] cells,
    uint32_t[:, :, ::1] terrain,
    int64_t left,
    int64_t top,
    const uint64_t[:, :] block,
):
    """Write a block into the chunks that exist, and return their slots. A cell that changes loses its terrain."""
    cdef int64_t edge = cells.shape[1]
    result = np.empty((block.shape[0] // edge + 2) * (block.shape[1] // edge + 2), np.int64)
    cdef int64_t[::1] written = result
    cdef bint is_plain = terrain is None and block.strides[1] == sizeof(uint64_t)
    cdef int64_t across, down, slot
    cdef Py_ssize_t x, y, count = 0
    cdef uint64_t* row
    cdef Overlap part
    for down in range(chunk_of(top, edge), chunk_of(top + block.shape[0] - 1, edge) + 1):
        for across in range(chunk_of(left, edge), chunk_of(left + block.shape[1] - 1, edge) + 1):
            slot = entry_for(&slots.entries, key_of(across, down)).value
            if not 0 <= slot < cells.shape[0]:
                continue
            written[count] = slot
            count += 1
            part = overlap_of(block, across * edge - left, down * edge - top, edge)
            for y in range(part.height):
                row = &cells[slot, part.chunk_y + y, part.chunk_x]
                if is_plain:
                    memcpy(row, &block[part.block_y + y, part.block_x], part.width * sizeof(uint64_t))
                    continue
                for x in range(part.width):
                    if terrain is not None and row[x] != block[part.block_y + y, part.block_x + x]:
                        terrain[slot, part.chunk_y + y, part.chunk_x + x] = 0
                    row[x] = block[part.block_y + y, part.block_x + x]
    return result[:count]


def renew_versions(int64_t[:] versions, int64_t clock, const int64_t[:] places, int64_t places_in_a_chunk):
    """Give the next versions after `clock` to the chunks of some addresses or slots. Return their slots, once each."""
    result = np.empty(min(places.shape[0], versions.shape[0]), np.int64)
    cdef int64_t[::1] slots = result
    cdef int64_t slot
    cdef Py_ssize_t i, count = 0
    for i in range(places.shape[0]):
        slot = places[i] // places_in_a_chunk
        if 0 <= slot < versions.shape[0] and versions[slot] <= clock:
            slots[count] = slot
            count += 1
            versions[slot] = clock + count
    return result[:count]
