"""Animations as one world plays them, and the entities that each player's paths lead to.

None of this is state: it is always what working it out afresh would give.
"""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.animation import AnimationLibrary, watch_library
from mainframe_ecs.components.animation.outbox import Outbox
from mainframe_ecs.components.animation.segments import Interpolation
from mainframe_ecs.components.animation.tracks import ValueTrack, key_field_of, keys_within, numbers_of, sampler_of
from mainframe_ecs.components.storage.renames import Renames

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from mainframe_ecs.components.animation.channels cimport Channel, Posed, count_up_to
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport stamp
from mainframe_ecs.components.storage.tree cimport Tree

cnp.import_array()

cdef double ROUNDING = timing.ROUNDING


cdef void* resized(void* memory, size_t size) except NULL:
    memory = PyMem_Realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
cdef class Clip:
    def __cinit__(self, Store store not None, outbox, str name, animation):
        self.name = name
        self.length = animation.duration
        self.loop = animation.loop
        self.channels = []
        slots = {}
        cues = []
        for track in [each for each in animation.tracks if each.enabled and keys_within(each)]:
            slot = slots.setdefault(steps_of(track.path), len(slots) + 1)
            field = key_field_of(track) if isinstance(track, ValueTrack) else None
            numbers = numbers_of(track) if field and field.is_numeric(track.values) else None
            if field and track.interpolation is not Interpolation.DISCRETE:
                self.channels.append(Channel(store, outbox, track, slot, field, numbers, sampler_of(track)))
                continue
            channel = Channel(store, outbox, track, slot, field, numbers)
            for key, time in enumerate(track.times[:keys_within(track)].tolist()):
                cues.append((min(time, self.length), len(cues), (channel, key, field is not None)))
        cues.sort()
        self.paths = list(slots)
        self.channel_by_key = {each.key: each for each in self.channels}
        self.cues = [each[2] for each in cues]
        self.cue_array = np.array([each[0] for each in cues], np.float64)
        self.cue_times = <double*>cnp.PyArray_DATA(self.cue_array)
        self.cue_count = len(cues)

    def __dealloc__(self):
        PyMem_Free(self.posed)
        PyMem_Free(self.found.entities)
        PyMem_Free(self.found.rows)
        PyMem_Free(self.found.run_ends)

    cdef Py_ssize_t cues_up_to(self, double time) noexcept:
        return count_up_to(self.cue_times, self.cue_count, time)

    cdef int grow(self) except -1:
        cdef Py_ssize_t capacity = 2 * self.capacity + 4
        self.posed = <Posed*>resized(self.posed, capacity * sizeof(Posed))
        self.found.entities = <int64_t*>resized(self.found.entities, capacity * sizeof(int64_t))
        self.found.rows = <int32_t*>resized(self.found.rows, capacity * sizeof(int32_t))
        self.found.run_ends = <int32_t*>resized(self.found.run_ends, capacity * sizeof(int32_t))
        self.capacity = capacity
        return 0

    cdef int write_poses(self) except -1:
        self.found.slot = 0  # which is no track's
        for channel in self.channels:
            (<Channel>channel).write_all(self.posed, self.posed_count, &self.found)
        return 0

    cdef int write_pose(self, const int64_t* targets, double time) except -1:
        cdef Channel channel
        for channel in self.channels:
            channel.sampler.sample(time, &channel.values[0])
            channel.write_one(targets, &channel.values[0], 1)
        return 0

    cdef int set_discrete(self, const int64_t* targets, double time) except -1:
        """Give each discrete track's field the value of its last key up to a time."""
        cdef Channel channel
        passed = self.cues[:self.cues_up_to(time + ROUNDING)]
        latest = {channel: key for channel, key, is_value in passed if is_value}
        for channel, key, _ in passed:
            if latest.get(channel) == key:
                channel.write_key(targets, key)
        return 0

    cdef int fire_at(self, const int64_t* targets, double time) except -1:
        """Fire the events and sounds that are at exactly the time from which a player sets out."""
        cdef Channel channel
        for channel, key, is_value in self.cues[self.cues_up_to(time - ROUNDING):self.cues_up_to(time + ROUNDING)]:
            if not is_value:
                channel.write_key(targets, key)
        return 0

    cdef int pass_over(self, const int64_t* targets, double start, double stop) except -1:
        """Do what the cues between two times do, in the order in which they are met.

        An event fires as it is reached. Going back, a discrete key gives way to the one before as it is left behind.
        """
        cdef Channel channel
        cdef Py_ssize_t place
        cdef double time
        if stop >= start:
            for place in range(self.cues_up_to(start + ROUNDING), self.cues_up_to(stop + ROUNDING)):
                channel, key, _ = self.cues[place]
                channel.write_key(targets, key)
            return 0
        for place in range(self.cues_up_to(start + ROUNDING) - 1, self.cues_up_to(stop - ROUNDING) - 1, -1):
            channel, key, is_value = self.cues[place]
            time = self.cue_times[place]
            if is_value and key and time > stop + ROUNDING:
                channel.write_key(targets, key - 1)
            elif not is_value and time <= start - ROUNDING:
                channel.write_key(targets, key)
        return 0


@cython.final
cdef class Clips:
    def __cinit__(self, Store store not None):
        self.store = store
        self.outbox = store.service(Outbox)
        self.renames = store.service(Renames)
        self.known = {}
        self.retired = []
        self.version = stamp()

    def __dealloc__(self):
        cdef Py_ssize_t index
        for index in range(self.capacity):
            PyMem_Free(self.bindings[index].targets)
        PyMem_Free(self.bindings)

    def clear(self):
        """Forget every clip, as a library has been edited. One may be in use, so they last until the next `follow`."""
        self.retired.extend(self.known.values())
        self.known = {}
        self.version = stamp()

    cdef int follow(self) except -1:
        """Call this before any binding is asked for."""
        cdef Py_ssize_t needed = self.store.ids.capacity
        if self.seen_sweeps != self.store.handles.sweeps:  # handles may mean other things now
            self.seen_sweeps = self.store.handles.sweeps
            self.known = {key: clip for key, clip in self.known.items() if key[0] in self.store.handles}
            self.version = stamp()
        if max(self.store.tree.reparented, <int64_t>self.renames.version) > self.seen_tree:
            self.seen_tree = stamp()
            self.version = stamp()
        self.retired.clear()
        if needed > self.capacity:
            self.bindings = <Binding*>resized(self.bindings, needed * sizeof(Binding))
            memset(self.bindings + self.capacity, 0, (needed - self.capacity) * sizeof(Binding))
            self.capacity = needed
        return 0

    cdef Clip clip_for(self, int32_t handle, name):
        """Return None if the library has no such animation."""
        library = self.store.handles.object_at(handle)
        if not isinstance(library, AnimationLibrary) or not isinstance(name, str):
            return None
        clip = self.known.get((library, name))
        if clip is None:
            watch_library(library, self)
            if library.has_animation(name):
                clip = self.known[library, name] = Clip(self.store, self.outbox, str(name), library.get_animation(name))
        return <Clip>clip

    cdef int bind(self, int64_t player, int32_t library, int32_t animation, int32_t root) except -1:
        cdef Clip clip = self.clip_for(library, self.store.handles.object_at(animation))
        cdef Binding* binding = self.bindings + index_of(player)
        cdef Py_ssize_t slot, index, count = 1 + (0 if clip is None else len(clip.paths))
        cdef Py_ssize_t start = find(self.store.tree, index_of(player), steps_of(self.store.handles.object_at(root)))
        cdef int64_t* targets = <int64_t*>resized(binding.targets, count * sizeof(int64_t))
        binding[0] = Binding(
            player, self.version, library, animation, root, <int32_t>count, NULL, targets, self.store.layout
        )
        binding.clip = NULL if clip is None else <void*>clip
        targets[0] = player
        for slot in range(1, count):
            index = find(self.store.tree, start, clip.paths[slot - 1])
            targets[slot] = self.store.ids.id_at[index] if index > 0 else 0
        return 0

    cdef bint has_all_targets(self, Binding* binding) noexcept:
        """A spawn cannot displace a target that is alive, since it comes after its siblings."""
        cdef Py_ssize_t slot
        for slot in range(1, binding.count):
            if not self.store.ids.alive(binding.targets[slot]):
                return False
        binding.layout = self.store.layout
        return True


cdef tuple steps_of(path):
    return tuple([step for step in str(path).split("/") if step and step != "."])


cdef Py_ssize_t find(Tree tree, Py_ssize_t index, tuple steps) except -2:
    """Return the index at the end of a path, or -1. Index 0 is above the roots, so "../Door" may be a root."""
    for step in steps:
        if index < 0 or (index == 0 and step == ".."):
            return -1
        if step == "..":
            index = tree.parent_at[index]
            continue
        index = tree.first_child_at[index]
        while index and tree.names.get(index) != step:
            index = tree.next_at[index]
        index = index or -1
    return index
