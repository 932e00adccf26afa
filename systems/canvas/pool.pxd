# A growing array of records in which an equal record, added again soon, gets the number that it had.
# It is all inline, so this file has no module of its own.

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT32_MAX, int32_t, uint64_t
from libc.string cimport memcmp, memcpy


cdef enum:
    MEMO_BITS = 9


# Zeroed memory is an empty pool. Its user gives the size of a record, a multiple of 8, to each call.
cdef struct Pool:
    char* data
    Py_ssize_t count
    Py_ssize_t capacity
    int32_t memo[1 << 9]  # by hash, the number of a record that may be equal


cdef inline void* pool_extend(Pool* pool, Py_ssize_t count, size_t size) noexcept nogil:
    """Add records for the caller to fill in, and return the first. NULL means that there is no memory."""
    cdef Py_ssize_t capacity = pool.count + count + pool.count // 2 + 16
    cdef void* data
    if pool.count + count >= pool.capacity:
        data = PyMem_RawRealloc(pool.data, capacity * size)
        if data == NULL:
            return NULL
        pool.data = <char*>data
        pool.capacity = capacity
    pool.count += count
    return pool.data + (pool.count - count) * size


cdef inline Py_ssize_t pool_add(Pool* pool, const void* record, size_t size) noexcept nogil:
    """Return the number of a record, or -1 if there is no memory."""
    cdef uint64_t code = 0, word
    cdef size_t place
    for place in range(size // 8):
        memcpy(&word, <const char*>record + 8 * place, 8)
        code = (code << 7 | code >> 57) + word
    cdef int32_t* known = &pool.memo[((code ^ code >> 32) * 0x9E3779B97F4A7C15ULL) >> (64 - MEMO_BITS)]
    if known[0] < pool.count and memcmp(pool.data + known[0] * size, record, size) == 0:
        return known[0]
    cdef void* added = pool_extend(pool, 1, size)
    if added == NULL:
        return -1
    memcpy(added, record, size)
    known[0] = <int32_t>(pool.count - 1)
    return known[0]


cdef inline void pool_seal(Pool* pool) noexcept nogil:
    """Have no record that is added later get the number of one that is there now."""
    cdef Py_ssize_t place
    for place in range(1 << MEMO_BITS):
        pool.memo[place] = INT32_MAX


cdef inline void pool_free(Pool* pool) noexcept nogil:
    PyMem_RawFree(pool.data)
    pool.data = NULL
    pool.count = pool.capacity = 0
