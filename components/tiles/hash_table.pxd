cimport cython
from libc.stdint cimport int32_t, uint64_t


cdef struct Entry:
    uint64_t key
    int32_t value
    bint is_taken


cdef struct Entries:
    Entry* items
    size_t mask
    int shift
    int32_t absent  # the value of every key that is not there


cdef inline Entry* entry_for(const Entries* entries, uint64_t key) noexcept nogil:
    """Return a key's entry, or the free one that it would take. Some are always free."""
    cdef size_t at = (key * <uint64_t>0x9E3779B97F4A7C15ULL) >> entries.shift
    while entries.items[at].key != key and entries.items[at].is_taken:
        at = (at + 1) & entries.mask
    return &entries.items[at]


@cython.final
cdef class HashTable:
    cdef Entries entries
    cdef Py_ssize_t count
    cdef Py_ssize_t sparseness

    cdef int make_room(self, Py_ssize_t extra) except -1
