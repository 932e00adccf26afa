"""Gives each transparent pixel the colour of the nearest visible one.

It is the exact distance transform of Felzenszwalb and Huttenlocher: first down each column, then along each row.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

cdef int32_t NONE = -1


cdef struct Pixel:
    uint8_t color[3]
    uint8_t alpha


# The nearest visible pixel in one column. Its squared distance from column `c` is `c * c - 2 * c * x + base`.
cdef struct Site:
    int64_t x
    int64_t y
    int64_t base


def spread_colors(uint8_t[:, :, ::1] rgba):
    """Change RGBA pixels in place. Of several that are equally near, the leftmost is taken, and then the highest."""
    cdef Py_ssize_t height = rgba.shape[0]
    cdef Py_ssize_t width = rgba.shape[1]
    if not height or not width or rgba.shape[2] != 4:
        raise ValueError(f"pixels have shape {np.shape(rgba)}; give (height, width, 4), with no side zero")
    cdef Pixel* pixels = <Pixel*>&rgba[0, 0, 0]
    cdef int32_t[:, ::1] below = np.empty((height + 1, width), np.int32)  # the next visible row in each column
    cdef int32_t[::1] above = np.full(width, NONE, np.int32)
    cdef int64_t[:, ::1] sites = np.empty((width, 3), np.int64)
    cdef Pixel* row
    cdef Py_ssize_t x, y, left, count
    below[height, :] = NONE
    for y in range(height - 1, -1, -1):
        note_visible(pixels + y * width, width, y, &below[y + 1, 0], &below[y, 0])
    for y in range(height):
        PyErr_CheckSignals()
        row = pixels + y * width
        note_visible(row, width, y, &above[0], &above[0])
        x = 0
        while x < width:
            left = x
            while x < width and not row[x].alpha:
                x += 1
            if x > left:  # nothing beyond the visible pixels at the ends of this gap can be nearer than they are
                count = find_sites(&above[0], &below[y, 0], max(left - 1, 0), min(x + 1, width), y, <Site*>&sites[0, 0])
                fill_gap(pixels, width, row, left, x, <Site*>&sites[0, 0], count)
            x += 1


cdef inline void note_visible(
    const Pixel* row, Py_ssize_t width, int32_t y, const int32_t* before, int32_t* latest
) noexcept:
    cdef Py_ssize_t x
    for x in range(width):
        latest[x] = y if row[x].alpha else before[x]


cdef Py_ssize_t find_sites(
    const int32_t* above, const int32_t* below, Py_ssize_t left, Py_ssize_t right, int64_t y, Site* sites
) noexcept:
    """List those columns' sites that are the nearest to some part of a row, and return how many there are."""
    cdef Py_ssize_t count = 0
    cdef int64_t x, nearest
    cdef Site site
    for x in range(left, right):
        nearest = above[x]
        if nearest == NONE or (below[x] != NONE and below[x] - y < y - nearest):
            nearest = below[x]
        if nearest != NONE:
            site = Site(x, nearest, x * x + (nearest - y) * (nearest - y))
            while count >= 2 and is_hidden(sites[count - 2], sites[count - 1], site):
                count -= 1
            sites[count] = site
            count += 1
    return count


cdef void fill_gap(
    const Pixel* pixels, Py_ssize_t width, Pixel* row, Py_ssize_t left, Py_ssize_t right, Site* sites, Py_ssize_t count
) noexcept:
    cdef Py_ssize_t best = 0
    cdef Py_ssize_t x
    for x in range(left, right if count else left):
        while best + 1 < count and is_nearer(sites[best + 1], sites[best], x):
            best += 1
        row[x] = pixels[sites[best].y * width + sites[best].x]
        row[x].alpha = 0


cdef inline bint is_nearer(Site site, Site other, int64_t x) noexcept:
    return site.base - 2 * x * site.x < other.base - 2 * x * other.x


cdef inline bint is_hidden(Site left, Site middle, Site right) noexcept:
    """Return whether one of the outer two sites is at least as near as the middle one, all along the row."""
    cdef double rise = middle.base - left.base
    cdef double next_rise = right.base - middle.base
    return rise * (right.x - middle.x) >= next_rise * (middle.x - left.x)
