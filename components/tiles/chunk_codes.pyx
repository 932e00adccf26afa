"""The chunk rebuild: from a layer's written cells to their codes, which are what the GPU holds.

A renderer gives rows to the chunks that it shows, and this keeps a copy of those rows. The tick and the upload both
bring it up to date, so whichever comes second has nothing to do. A chunk without a row is only counted.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.tiles import tile_table

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from mainframe_ecs.components.tiles.hash_table cimport Entries, HashTable, entry_for

cdef uint32_t ORIENTED_TILE = tile_table.ORIENTED_TILE
cdef uint32_t MISSING = tile_table.Trait.MISSING
cdef uint32_t NO_TILE = tile_table.Trait.SEE_THROUGH  # the whole code of an empty cell

cdef enum:
    MOST_CELLS = 64 * 64
    CELLS_A_CALL = 2048  # that are copied in well under the time that one more upload takes
    FEW_UPLOADS = 4

cdef struct Summary:
    int64_t version  # of the chunk that the row was made from, or 0
    uint32_t traits
    int32_t used  # cells that are not empty
    int32_t drawn  # cells that show a picture
    int32_t is_unsent

SUMMARY = np.dtype([("version", "i8"), ("traits", "u4"), ("used", "i4"), ("drawn", "i4"), ("is_unsent", "i4")])


cdef inline uint32_t look_up(const Entries* table, const uint64_t* cells, uint32_t* codes, Py_ssize_t i) noexcept nogil:
    codes[i] = entry_for(table, cells[i]).value
    return codes[i]


cdef Summary encode(
    Entries table, const uint64_t* cells, const uint8_t* hidden, uint32_t* codes, Py_ssize_t count
) noexcept nogil:
    """Look up the cells of one chunk. Hidden ones get the code of an empty cell."""
    cdef Summary summary = Summary(0, 0, <int32_t>count, <int32_t>count, True)
    cdef uint32_t traits = 0
    cdef Py_ssize_t i
    # Four at a time, because the loop's own steps cost as much as a look-up.
    for i in range(0, count - 3, 4):
        traits |= look_up(&table, cells, codes, i) | look_up(&table, cells, codes, i + 1)
        traits |= look_up(&table, cells, codes, i + 2) | look_up(&table, cells, codes, i + 3)
    for i in range(count - count % 4, count):
        traits |= look_up(&table, cells, codes, i)
    if hidden or traits & NO_TILE:
        traits &= MISSING
        for i in range(count):
            summary.used -= codes[i] == NO_TILE
            if hidden and hidden[i]:
                codes[i] = NO_TILE
            summary.drawn -= (codes[i] & ORIENTED_TILE) == 0
            traits |= codes[i]
    summary.traits = traits & ~ORIENTED_TILE
    return summary


@cython.final
cdef class ChunkCodes:
    cdef readonly object table
    cdef readonly object codes  # [row, cell]
    cdef readonly object summaries  # by row
    cdef readonly object slots  # by row, or -1
    cdef readonly object rows  # by slot, or -1
    cdef object pool
    cdef HashTable lookup
    cdef Py_ssize_t area
    cdef Py_ssize_t rows_given  # none past these has had a chunk
    cdef int64_t clock
    cdef object notes  # the pool's list of written cells, as it was last seen
    cdef Py_ssize_t notes_seen
    cdef uint32_t[:, ::1] code_at
    cdef Summary[::1] summary_at
    cdef int32_t[::1] slot_at
    cdef int32_t[::1] row_at
    cdef object __weakref__

    def __cinit__(self, pool, table, Py_ssize_t capacity):
        self.pool = pool
        self.table = table
        self.lookup = table.lookup
        self.area = pool.edge**2
        if not 0 < self.area <= MOST_CELLS:
            raise ValueError(f"a chunk has {self.area} cells; give it at most {MOST_CELLS}")
        self.code_at = self.codes = np.zeros((capacity, self.area), np.uint32)
        self.summary_at = self.summaries = np.zeros(capacity, SUMMARY)
        self.slot_at = self.slots = np.full(capacity, -1, np.int32)
        self.row_at = self.rows = np.zeros(0, np.int32)
        self.clock = -1

    def cover_pool(self):
        """Make `rows` as long as the pool."""
        if self.row_at.shape[0] < self.pool.count:
            self.row_at = self.rows = grown(self.rows, len(self.pool.cells), -1)

    def give_rows(self, slots, rows):
        """Move some chunks into rows, whose earlier chunks lose them."""
        evicted = self.slots[rows]
        self.rows[evicted[evicted >= 0]] = -1
        self.rows[slots] = rows
        self.slots[rows] = slots
        self.summaries["version"][rows] = 0
        self.rows_given = max(self.rows_given, rows.max() + 1)
        self.clock = -1

    def count_used(self, const int64_t[::1] slots):
        """Write some chunks' `used` in the pool's records. Return those that are empty and those that lack a tile."""
        self.catch_up()
        cdef const uint64_t[:, :, ::1] cells = self.pool.cells
        cdef int32_t[:] used = self.pool.records["used"]
        cdef uint32_t[MOST_CELLS] unkept
        cdef Summary summary
        cdef Py_ssize_t i, slot, row, count = self.pool.count
        cdef list empty = []
        cdef list lacking = []
        for i in range(slots.shape[0]):
            slot = slots[i]
            if not 0 <= slot < count:
                raise IndexError(f"there is no chunk in slot {slot}")
            row = self.row_of(slot)
            if row >= 0:
                summary = self.summary_at[row]
            else:
                summary = encode(self.lookup.entries, &cells[slot, 0, 0], NULL, unkept, self.area)
            used[slot] = summary.used
            if not summary.used:
                empty.append(slot)
            if summary.traits & MISSING:
                lacking.append(slot)
        return empty, lacking

    def take_unsent(self, const int64_t[::1] slots):
        """For chunks that have rows, return their traits, how many the GPU lacks, and runs of rows that hold those."""
        self.catch_up()
        cdef Py_ssize_t i, row, first = self.rows_given, end = 0, count = 0
        cdef uint32_t traits = 0
        cdef uint8_t[::1] is_wanted = np.zeros(self.rows_given, np.uint8)
        for i in range(slots.shape[0]):
            row = self.row_of(slots[i])
            if row < 0:
                raise IndexError(f"the chunk in slot {slots[i]} has no row")
            traits |= self.summary_at[row].traits
            if self.summary_at[row].is_unsent:
                self.summary_at[row].is_unsent = False
                is_wanted[row] = True
                first = min(first, row)
                end = max(end, row + 1)
                count += 1
        cdef Py_ssize_t widest_gap = CELLS_A_CALL // self.area if count > FEW_UPLOADS else 0
        cdef Py_ssize_t start = first, stop = first
        cdef list runs = []
        for row in range(first, end):
            if is_wanted[row]:
                if row - stop > widest_gap:
                    runs.append((start, stop))
                    start = row
                stop = row + 1
        if count:
            runs.append((start, stop))
        return traits, count, runs

    cdef inline Py_ssize_t row_of(self, Py_ssize_t slot) noexcept:
        return self.row_at[slot] if 0 <= slot < self.row_at.shape[0] else -1

    cdef int catch_up(self) except -1:
        """Bring every row in line with its chunk."""
        pool = self.pool
        cdef int64_t clock = pool.clock
        if clock == self.clock or not self.rows_given:
            return 0
        cdef const uint64_t[:, :, ::1] cells = pool.cells
        cdef const int64_t[:] versions = pool.records["version"]
        plane = pool.planes.get("hidden")
        cdef uint8_t[:, :, ::1] hidden = None if plane is None else plane.view(np.uint8)
        cdef Py_ssize_t row, slot, count = pool.count
        if pool.written_cells is self.notes and hidden is None:
            self.patch(self.notes, cells, versions)
        for row in range(self.rows_given):
            slot = self.slot_at[row]
            if 0 <= slot < count and self.summary_at[row].version != versions[slot]:
                self.summary_at[row] = encode(
                    self.lookup.entries,
                    &cells[slot, 0, 0],
                    NULL if hidden is None else &hidden[slot, 0, 0],
                    &self.code_at[row, 0],
                    self.area,
                )
                self.summary_at[row].version = versions[slot]
        self.clock = clock
        self.notes = pool.written_cells
        self.notes_seen = len(self.notes)
        return 0

    cdef void patch(
        self, const int64_t[::1] addresses, const uint64_t[:, :, ::1] cells, const int64_t[:] versions
    ) noexcept:
        """Look up only the cells that were written. A chunk that may have lost a trait is left to `encode`."""
        cdef Py_ssize_t i, slot, row, cell
        cdef uint32_t old, new
        cdef Summary* summary
        for i in range(self.notes_seen, addresses.shape[0]):
            slot = addresses[i] // self.area
            cell = addresses[i] - slot * self.area
            row = self.row_of(slot)
            if row < 0 or cell < 0 or slot >= cells.shape[0] or not self.summary_at[row].version:
                continue
            summary = &self.summary_at[row]
            old = self.code_at[row, cell]
            new = entry_for(&self.lookup.entries, (&cells[slot, 0, 0])[cell]).value
            self.code_at[row, cell] = new
            summary.version = 0 if old & ~new & ~ORIENTED_TILE else versions[slot]
            summary.traits |= new & ~ORIENTED_TILE
            summary.used += (old == NO_TILE) - (new == NO_TILE)
            summary.drawn += ((old & ORIENTED_TILE) == 0) - ((new & ORIENTED_TILE) == 0)
            summary.is_unsent = True
