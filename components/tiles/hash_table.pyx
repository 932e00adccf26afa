"""A map from 64-bit keys to 32-bit values that kernels can read: a chunk's slot by its key, or a cell's code."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc, PyMem_Realloc
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy


@cython.final
cdef class HashTable:
    """It has at least `sparseness` entries for each key. Setting a key to `absent` removes it."""

    def __cinit__(self, int32_t absent, Py_ssize_t sparseness):
        self.entries.absent = absent
        self.sparseness = max(sparseness, 2)
        self.make_room(1)

    def __dealloc__(self):
        PyMem_Free(self.entries.items)

    def copy(self):
        cdef HashTable twin = HashTable(self.entries.absent, self.sparseness)
        cdef size_t size = (self.entries.mask + 1) * sizeof(Entry)
        cdef Entry* items = <Entry*>PyMem_Realloc(twin.entries.items, size)
        if not items:
            raise MemoryError()
        memcpy(items, self.entries.items, size)
        twin.entries = self.entries
        twin.entries.items = items
        twin.count = self.count
        return twin

    def get(self, const uint64_t[:] keys):
        result = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] values = result
        cdef Py_ssize_t i
        for i in range(keys.shape[0]):
            values[i] = entry_for(&self.entries, keys[i]).value
        return result

    def set(self, const uint64_t[:] keys, const int32_t[:] values):
        """Earlier keys get the entries that are quickest to find."""
        cdef Entry* entry
        cdef Py_ssize_t i
        if keys.shape[0] != values.shape[0]:
            raise ValueError(f"there are {values.shape[0]} values for {keys.shape[0]} keys")
        if (self.count + keys.shape[0]) * self.sparseness > <Py_ssize_t>self.entries.mask + 1:
            self.make_room(keys.shape[0])
        for i in range(keys.shape[0]):
            entry = entry_for(&self.entries, keys[i])
            self.count += not entry.is_taken
            entry[0] = Entry(keys[i], values[i], True)

    cdef int make_room(self, Py_ssize_t extra) except -1:
        """Move to new entries, and leave the removed keys behind."""
        cdef Entries old = self.entries
        cdef size_t old_size = old.mask + 1 if old.items else 0
        cdef size_t at
        cdef Py_ssize_t kept = 0
        for at in range(old_size):
            kept += old.items[at].value != old.absent
        cdef int bits = 4
        while (<Py_ssize_t>1 << bits) < (kept + kept // 2 + extra) * self.sparseness:
            bits += 1
        cdef size_t size = <size_t>1 << bits
        cdef Entry* items = <Entry*>PyMem_Malloc(size * sizeof(Entry))
        if not items:
            raise MemoryError()
        for at in range(size):
            items[at] = Entry(0, old.absent, False)
        self.entries = Entries(items, size - 1, 64 - bits, old.absent)
        self.count = kept
        for at in range(old_size):
            if old.items[at].value != old.absent:
                entry_for(&self.entries, old.items[at].key)[0] = old.items[at]
        PyMem_Free(old.items)
        return 0
