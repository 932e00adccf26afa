cimport cython
from libc.stdint cimport int32_t, int64_t

from mainframe_ecs.components.animation.channels cimport Found, Posed
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store


@cython.final
cdef class Clip:
    cdef str name
    cdef double length
    cdef int loop
    cdef list paths  # each is a tuple of names
    cdef list channels  # those that are written in every tick
    cdef dict channel_by_key
    cdef list cues  # the keys of the other tracks, in order of time: each is a channel, a key and whether it is a value
    cdef object cue_array
    cdef const double* cue_times
    cdef Py_ssize_t cue_count
    cdef Posed* posed  # the players whose poses `write_poses` will write
    cdef Found found
    cdef Py_ssize_t posed_count
    cdef Py_ssize_t capacity

    cdef inline bint is_quiet(self, double start, double stop, double margin) noexcept:
        """Whether going from one time to another stays clear of the ends, and of every cue."""
        cdef double early = min(start, stop) - margin, late = max(start, stop) + margin
        if not 0 < early <= late < self.length:
            return False
        return not self.cue_count or self.cues_up_to(early) == self.cues_up_to(late)

    cdef Py_ssize_t cues_up_to(self, double time) noexcept
    cdef int grow(self) except -1
    cdef int write_poses(self) except -1
    cdef int write_pose(self, const int64_t* targets, double time) except -1
    cdef int set_discrete(self, const int64_t* targets, double time) except -1
    cdef int fire_at(self, const int64_t* targets, double time) except -1
    cdef int pass_over(self, const int64_t* targets, double start, double stop) except -1


# What one player's handles and paths led to.
cdef struct Binding:
    int64_t player
    int64_t version  # it holds while this is the `Clips`' own
    int32_t library
    int32_t animation
    int32_t root
    int32_t count  # of its targets
    void* clip  # NULL if the library has no such animation
    int64_t* targets
    int64_t layout  # the store's, when its targets were last known to be right


@cython.final
cdef class Clips:
    cdef Store store
    cdef object outbox
    cdef object renames
    cdef dict known
    cdef list retired
    cdef Binding* bindings  # by the index of the player's id
    cdef Py_ssize_t capacity
    cdef int64_t version
    cdef int64_t seen_tree
    cdef Py_ssize_t seen_sweeps
    cdef object __weakref__

    cdef int follow(self) except -1
    cdef Clip clip_for(self, int32_t library, name)
    cdef int bind(self, int64_t player, int32_t library, int32_t animation, int32_t root) except -1
    cdef bint has_all_targets(self, Binding* binding) noexcept

    cdef inline Binding* binding_of(self, int64_t player, int32_t library, int32_t animation, int32_t root) except NULL:
        """The result is valid until the next `follow`."""
        cdef Binding* binding = self.bindings + index_of(player)
        if not (
            binding.player == player
            and binding.version == self.version
            and binding.library == library
            and binding.animation == animation
            and binding.root == root
            and (binding.layout == self.store.layout or self.has_all_targets(binding))
        ):
            self.bind(player, library, animation, root)
        return binding
