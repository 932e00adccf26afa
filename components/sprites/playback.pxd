cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column


# The fields of one table's flipbooks, by row.
cdef struct Flipbooks:
    int64_t* entity
    int32_t* frames
    int32_t* animation
    int32_t* autoplay
    uint8_t* playing
    int32_t* frame
    double* progress
    double* speed_scale
    double* custom_speed
    int8_t* direction
    uint8_t* past_autoplay
    int32_t* clip
    int32_t* cel
    double* rate


# The arrays of an `AnimationTable`.
cdef struct Clips:
    Py_ssize_t clip_count
    Py_ssize_t cel_count
    int32_t* first
    int32_t* length
    double* cycle_seconds
    int32_t* cycle_steps
    int32_t* frame
    double* rate
    int32_t* following
    int8_t* outcome


# A `FrameChanged` event.
cdef packed struct FrameChange:
    int64_t entity
    int32_t frame


@cython.final
cdef class Playback:
    cdef Store store
    cdef object table
    cdef tuple arrays  # keeps the memory of `clips` alive
    cdef Clips clips
    cdef dict known  # the clip for the handles of a resource and a name
    cdef int64_t last_key
    cdef int32_t last_clip
    cdef Py_ssize_t sweeps
    cdef object kind
    cdef dict last_arrays  # of the column that `last_sprites` points into
    cdef Flipbooks last_sprites

    cdef inline int32_t length_of(self, int32_t clip) noexcept:
        return self.clips.length[clip] if 0 <= clip < self.clips.clip_count else 0

    cdef int follow_table(self) except -1
    cdef int follow_sweeps(self) except -1
    cdef Flipbooks sprites_in(self, Column column) except *
    cdef int32_t clip_for(self, int32_t frames, int32_t name) except -1
    cdef void derive(self, Flipbooks* sprites, Py_ssize_t row) noexcept
    cdef int relink(self, Flipbooks* sprites, Py_ssize_t row) except -1
    cdef int relink_column(self, Column column) except -1


cdef inline double playing_speed(const Flipbooks* sprites, Py_ssize_t row) noexcept nogil:
    """Return how many times its animation's own speed a sprite goes at: negative backwards, and 0 if it is stopped."""
    if not sprites.playing[row]:
        return 0
    return sprites.speed_scale[row] * sprites.custom_speed[row] * (-1 if sprites.direction[row] < 0 else 1)
