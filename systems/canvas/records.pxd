# The records of frame.py, for kernels. This file has no module of its own.

from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef struct Float2:
    float x
    float y


cdef struct Instance:
    Float2 place
    uint32_t quad
    uint32_t appearance


cdef struct Appearance:
    Float2 x_axis
    Float2 y_axis
    float color[4]
    Float2 offset
    Float2 art_size
    uint32_t first_quad
    uint32_t flags
    uint32_t state  # the GPU reads neither of these two
    int32_t z


cdef struct Quad:
    float region[4]
    float image[4]
    float color[4]
    Float2 centre
    Float2 across
    Float2 down
    uint32_t page
    uint32_t animation
    Float2 trimmed
    Float2 unused


# An instance that is yet to be sorted, with the last word of its sort key.
cdef struct Entry:
    uint64_t key
    Instance instance


cdef enum:
    # Of an appearance:
    CORNERED = 1
    LINEAR = 2
    TILES = 4
    OWN_DRAW = 8
    FIGURE = 16
    FRAME_QUADS = 32
    LIGHT_MASK_SHIFT = 16
    # Of an instance's quad:
    QUAD_MASK = 0x3FFFFF
    FLIP_SHIFT = 30
    # Of a quad's page:
    FORM_SHIFT = 8
    HOLE_SHIFT = 16


cdef inline Float2 float2(double x, double y) noexcept nogil:
    cdef Float2 result
    result.x = <float>x
    result.y = <float>y
    return result
