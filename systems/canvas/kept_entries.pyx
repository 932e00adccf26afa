"""A draw list's sorted entries, kept from frame to frame so that those of a few entities can be replaced."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memmove

from mainframe_ecs.components.tiles.hash_table cimport Entries, HashTable, entry_for
from mainframe_ecs.systems.canvas.records cimport FIGURE, OWN_DRAW, TILES, Appearance, Entry
from mainframe_ecs.systems.canvas.sorting cimport Keys, place_among

cnp.import_array()

cdef Py_ssize_t ROOMY_TABLE = 1024  # entries: nearly every rank then finds a free one at once


@cython.final
cdef class KeptEntries:
    cdef int reserve(self, Py_ssize_t count) except -1:
        cdef Py_ssize_t capacity = count + count // 16 + 64
        if count >= self.capacity:
            room = np.empty(capacity * (sizeof(Entry) // 8), np.uint64)
            if self.count:
                memcpy(cnp.PyArray_DATA(room), self.entries, self.count * sizeof(Entry))
            self.room = room
            self.entries = <Entry*>cnp.PyArray_DATA(room)
            self.capacity = capacity
        return 0

    cdef int fill(self, const Entry* entries, const uint32_t* order, Py_ssize_t count) except -1:
        """Copy some entries, which are sorted as they lie or in an `order`."""
        cdef Py_ssize_t place
        self.reserve(count)
        for place in range(count):
            self.entries[place] = entries[place if order == NULL else order[place]]
        self.count = count
        return 0

    cdef Py_ssize_t splice(
        self, ranks, const Entry* added, Py_ssize_t count, Keys keys, const Appearance* appearances, dict own_draws
    ) except -1:
        """Take out the entries of some ranks, with their own draws, and put in others, which are sorted.

        Return how many sprites were taken out.
        """
        cdef Py_ssize_t later
        self.reserve(self.count + count)
        self.start = self.count
        self.stop = self.gap = 0
        cdef Py_ssize_t sprites = self.remove(ranks, appearances, own_draws) if len(ranks) else 0
        if count:
            later = place_among(&added[count - 1], self.entries + self.stop, self.count - self.stop, keys)
            self.move_gap(self.stop + later)
        cdef Py_ssize_t growth = count - self.gap
        if growth:
            shift(self.entries, self.stop, self.count, growth)
        self.count += growth
        self.insert(added, count, keys)
        self.stop = max(self.count if growth else self.stop, self.start)
        return sprites

    cdef Py_ssize_t remove(self, ranks, const Appearance* appearances, dict own_draws) except -1:
        """Gather the room of some entities' entries in the gap. An entity's rank is the lower half of its keys."""
        cdef HashTable table = HashTable(False, max(16, ROOMY_TABLE // len(ranks)))
        table.set(ranks, np.ones(len(ranks), np.int32))
        cdef Entries is_stale = table.entries
        cdef Entry* entries = self.entries
        cdef Py_ssize_t place, count = self.count, sprites = 0
        cdef uint32_t flags
        for place in range(count):
            if entry_for(&is_stale, <uint32_t>entries[place].key).value:
                flags = appearances[entries[place].instance.appearance].flags
                sprites += not flags & (TILES | FIGURE)
                if flags & OWN_DRAW:
                    own_draws.pop(entries[place].instance.appearance, None)
                self.move_gap(place)
                self.start = min(self.start, place)
                self.stop += 1
                self.gap += 1
        return sprites

    cdef void move_gap(self, Py_ssize_t stop) noexcept:
        """Move the gap on, so that it ends at a later place."""
        if self.gap:
            shift(self.entries, self.stop, stop, -self.gap)
        self.stop = stop

    cdef void insert(self, const Entry* added, Py_ssize_t count, Keys keys) noexcept:
        """Merge entries with those before the gap, which now fits them. From the back, each entry moves once."""
        cdef Py_ssize_t place, unmoved = self.stop - self.gap
        while count:
            place = place_among(&added[count - 1], self.entries, unmoved, keys)
            shift(self.entries, place, unmoved, count)
            count -= 1
            self.entries[place + count] = added[count]
            self.start = min(self.start, place)
            unmoved = place


cdef inline void shift(Entry* entries, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t by) noexcept:
    memmove(entries + start + by, entries + start, (stop - start) * sizeof(Entry))
