from libc.stdint cimport uint64_t

from mainframe_ecs.systems.canvas.records cimport Quad


cdef enum:
    SHARED_FROM = 1 << 15  # quads or rows: fewer are not worth waking a second core for


# A sort key is some words that come from the quad's look, and then the quad's own. For each look, `prefixes` has a row
# of `stride` numbers: how many words it gives, and then those words.
cdef struct Keys:
    const uint64_t* prefixes  # NULL once only the quads' own words are left to compare
    Py_ssize_t stride
    Py_ssize_t word  # the words before this one are known to tie


cdef Quad* sort_quads(Quad* quads, Quad* spare, Py_ssize_t count, Keys keys) except NULL
