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
        cdef Py_ssize_t before = self.count
        self.start = before
        self.stop = 0
        cdef Py_ssize_t sprites = self.remove(ranks, appearances, own_draws) if len(ranks) else 0
        self.insert(added, count, keys)
        self.stop = max(self.stop if self.count == before else self.count, self.start)
        return sprites

    cdef Py_ssize_t remove(self, ranks, const Appearance* appearances, dict own_draws) except -1:
        """An entity's entries are known by its rank, which is the lower half of their keys."""
        cdef HashTable table = HashTable(False, 16)
        table.set(ranks, np.ones(len(ranks), np.int32))
        cdef Entries is_stale = table.entries
        cdef Entry* entries = self.entries
        cdef Py_ssize_t place, count = self.count, removed = 0, sprites = 0
        cdef uint32_t flags
        for place in range(count):
            if entry_for(&is_stale, <uint32_t>entries[place].key).value:
                flags = appearances[entries[place].instance.appearance].flags
                sprites += not flags & (TILES | FIGURE)
                if flags & OWN_DRAW:
                    own_draws.pop(entries[place].instance.appearance, None)
                self.start = min(self.start, place)
                self.stop = place + 1
                removed += 1
            elif removed:
                entries[place - removed] = entries[place]
        self.count -= removed
        return sprites

    cdef int insert(self, const Entry* added, Py_ssize_t count, Keys keys) except -1:
        """It works from the back, so that each entry moves once."""
        cdef Py_ssize_t place, unmoved = self.count
        self.reserve(self.count + count)
        self.count += count
        while count:
            place = place_among(&added[count - 1], self.entries, unmoved, keys)
            memmove(self.entries + place + count, self.entries + place, (unmoved - place) * sizeof(Entry))
            self.entries[place + count - 1] = added[count - 1]
            self.start = min(self.start, place)
            self.stop = max(self.stop, place + count)
            unmoved = place
            count -= 1
        return 0
