# The records of a run, for kernels. This file has no module of its own, so the canvas can read it and load no text.


# Lengths are in ems.
cdef struct ShapedGlyph:
    double advance
    double right  # from the pen
    double up
    int number  # in its face
    int index  # of its first code point, in the whole text
