from libc.stdint cimport uint64_t

from mainframe_ecs.systems.canvas.records cimport Entry


cdef enum:
    SHARED_FROM = 1 << 15  # entries or rows: fewer are not worth waking a second core for


# A sort key is some words that come from the entry's appearance, and then the entry's own. For each
# appearance, `prefixes` has a row of `stride` numbers: how many words it gives, and then those words.
cdef struct Keys:
    const uint64_t* prefixes  # NULL once only the entries' own words are left to compare
    Py_ssize_t stride
    Py_ssize_t word  # the words before this one are known to tie


cdef Entry* sort_entries(Entry* entries, Entry* spare, Py_ssize_t count, Keys keys) except NULL
cdef Py_ssize_t place_among(const Entry* entry, const Entry* entries, Py_ssize_t count, Keys keys) noexcept nogil
