"""Which entities a draw list has to extract again, while those are few.

Ids, item states, ranks and transforms are compared with copies. That reads a little of every entity, but it holds for
interpolated, snapped and scrolled places too. Each drawable adds the entities whose own data has changed.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import grown

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Journal
from mainframe_ecs.systems.canvas.items cimport Items

cnp.import_array()


cdef enum:
    ID, RANK, STATE, ORIGIN, X_AXIS, Y_AXIS  # the watched arrays


cdef enum:
    CHANGED = 1
    WITH_BRANCH = 2
    BLOCK = 64  # entities that are compared at once
    FEW = 8  # changes are few while they touch at most one entity in this many


cdef inline const char* value_at(const Watched* array, Py_ssize_t index) noexcept:
    return array.now + index * array.size


cdef inline bint differ(const Watched* array, Py_ssize_t start, Py_ssize_t stop) noexcept:
    cdef size_t offset = start * array.size
    return memcmp(array.now + offset, array.before + offset, (stop - start) * array.size) != 0


@cython.final
cdef class Changes:
    """The entities that differ from when `copy_all` or `catch_up` was last called."""

    def __cinit__(self, Items items not None):
        self.items = items
        self.copies = []
        self.watched[ID].size = sizeof(int64_t)
        self.watched[RANK].size = self.watched[STATE].size = sizeof(uint32_t)
        self.watched[ORIGIN].size = self.watched[X_AXIS].size = self.watched[Y_AXIS].size = sizeof(Vec2)

    cdef void watch(self, const void* origins, const void* x_axes, const void* y_axes) noexcept:
        """Take this frame's arrays. The axes may be NULL."""
        self.watched[ID].now = <char*>self.items.store.ids.id_at
        self.watched[RANK].now = <char*>self.items.rank_at
        self.watched[STATE].now = <char*>self.items.state_at
        self.watched[ORIGIN].now = <char*>origins
        self.watched[X_AXIS].now = <char*>x_axes
        self.watched[Y_AXIS].now = <char*>y_axes
        self.watched_count = X_AXIS if x_axes == NULL else MOST_ARRAYS

    cdef bint sample(self) noexcept:
        """Return whether a sample of the entities is nearly as it was at the last call."""
        cdef Py_ssize_t end = self.items.store.ids.end, place, number, changed = 0
        cdef Watched* array
        cdef bint differs
        if self.sampled_end > end:
            changed = SAMPLES
        elif self.sampled_end:
            for place in range(SAMPLES):
                differs = False
                for number in range(self.watched_count):
                    array = &self.watched[number]
                    differs |= memcmp(array.samples[place], value_at(array, place * self.sample_step), array.size) != 0
                changed += differs
        self.sampled_end = end
        self.sample_step = end // SAMPLES
        for number in range(self.watched_count):
            array = &self.watched[number]
            for place in range(SAMPLES):
                memcpy(array.samples[place], value_at(array, place * self.sample_step), array.size)
        return 2 * FEW * changed <= SAMPLES

    cdef int copy_all(self) except -1:
        cdef Py_ssize_t number
        self.drop_copies()
        self.make_room()
        self.end = self.items.store.ids.end
        for number in range(self.watched_count):
            memcpy(self.watched[number].before, self.watched[number].now, self.end * self.watched[number].size)
        return 0

    cdef int drop_copies(self) except -1:
        self.copies.clear()
        self.mark_array = self.index_array = None
        self.marks = NULL
        self.indices = NULL
        self.count = self.end = self.capacity = 0
        return 0

    cdef int make_room(self) except -1:
        cdef Py_ssize_t number, capacity = self.items.store.ids.capacity
        old = self.copies or [np.zeros(0, np.uint8)] * self.watched_count
        self.copies = [grown(old[number], capacity * self.watched[number].size) for number in range(self.watched_count)]
        for number in range(self.watched_count):
            self.watched[number].before = <char*>cnp.PyArray_DATA(self.copies[number])
        self.mark_array = np.zeros(capacity, np.uint8)
        self.index_array = np.empty(capacity // FEW + 1, np.int32)
        self.marks = <uint8_t*>cnp.PyArray_DATA(self.mark_array)
        self.indices = <int32_t*>cnp.PyArray_DATA(self.index_array)
        self.capacity = capacity
        return 0

    cdef int start(self) except -1:
        """Begin a frame's changes with none."""
        cdef Py_ssize_t place, end = self.items.store.ids.end
        for place in range(self.count):
            self.marks[self.indices[place]] = 0
        self.count = 0
        if self.copies and self.capacity < end:
            self.make_room()
        self.most = end // FEW
        self.are_many = end < self.end
        return 0

    cdef void compare(self) noexcept:
        """Add the entities that differ from the copies, and their descendants, whose sort keys depend on them."""
        cdef Py_ssize_t number, start, stop, index
        cdef const Watched* array
        for index in range(self.end, self.items.store.ids.end):
            self.add(index)
        for number in range(self.watched_count):
            array = &self.watched[number]
            for start in range(1, self.end, BLOCK):
                stop = min(start + BLOCK, self.end)
                if self.are_many:
                    return
                for index in range(start, stop if differ(array, start, stop) else start):
                    if differ(array, index, index + 1):
                        self.add_branch(index)

    cdef object catch_up(self):
        """Bring the copies up to date, and return the ranks that the changed entities had in them."""
        ranks = np.empty(self.count, np.uint64)
        cdef uint64_t* rank = <uint64_t*>cnp.PyArray_DATA(ranks)
        cdef Py_ssize_t place, number, index, found = 0
        cdef Watched* array
        for place in range(self.count):
            index = self.indices[place]
            if index < self.end and (<int64_t*>self.watched[ID].before)[index] > 0:
                rank[found] = (<uint32_t*>self.watched[RANK].before)[index]
                found += 1
            for number in range(self.watched_count):
                array = &self.watched[number]
                memcpy(array.before + index * array.size, value_at(array, index), array.size)
        self.end = self.items.store.ids.end
        return ranks[:found]

    cpdef void add(self, Py_ssize_t index) noexcept:
        """Have the entity of an index extracted again, by every kind of drawable. It may have been despawned."""
        if not 0 < index < min(self.capacity, self.items.store.ids.end) or self.marks[index]:
            return
        if self.count >= self.most:
            self.are_many = True
            return
        self.marks[index] = CHANGED
        self.indices[self.count] = <int32_t>index
        self.count += 1

    def add_everything(self):
        self.are_many = True

    cdef void add_branch(self, Py_ssize_t top) noexcept:
        cdef Py_ssize_t index = top
        cdef bint descends
        while index:
            self.add(index)
            if self.are_many:
                return
            descends = self.marks[index] != WITH_BRANCH and self.items.is_alive(index)
            self.marks[index] = WITH_BRANCH
            index = self.items.tree.following(index, top, descends)


@cython.final
cdef class RowEdits:
    """The entities whose component of one kind has been written, added or removed since `catch_up`."""

    def __cinit__(self, Store store not None, kind):
        self.store = store
        self.kind = kind
        self.versions = store.versions(kind)
        if self.versions.journal is None:
            self.versions.journal = Journal()
        self.notes_read = -1

    cdef int add_to(self, Changes changes) except -1:
        cdef Journal journal = self.versions.journal
        cdef Column column
        cdef int64_t note
        cdef Py_ssize_t row
        changes.are_many |= not journal.reaches_back_to(self.notes_read)
        for column in self.store.columns(self.kind):
            if column.versions.unlisted > self.version_read:
                changes.are_many |= column.table.count > changes.most
                for row in range(0 if changes.are_many else column.table.count):
                    changes.add(index_of(column.table.ids[row]))
        if not changes.are_many:
            for note in range(self.notes_read, journal.count):
                changes.add(journal.index_at(note))
        return 0

    cdef void catch_up(self) noexcept:
        self.notes_read = self.versions.journal.read_up_to = self.versions.journal.count
        self.version_read = self.versions.latest
