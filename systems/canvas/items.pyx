"""What each entity inherits as a canvas item, and its rank in the tree's drawing order. Both are derived data.

Entities that are alike share one `ItemState`. Ranks ascend in drawing order and have gaps, so that a newcomer takes one
between its neighbours'. An update reads the store's journals, and so costs what has changed.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.canvas.item import CanvasItem, Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer

cimport cython
cimport numpy as cnp
from libc.stdint cimport UINT32_MAX, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcmp, memset

from mainframe_ecs.components.storage.ids cimport NO_TABLE, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Journal, Table, Versions, stamp
from mainframe_ecs.systems.canvas.pool cimport pool_add, pool_free

cnp.import_array()

cdef tuple FOLLOWED = (CanvasItem, CanvasLayer, Clip)
cdef Py_ssize_t SLACK = 1024  # states and visits that any world may waste before it starts afresh


cdef ItemState root_state() noexcept:
    cdef ItemState state
    memset(&state, 0, sizeof(ItemState))
    for channel in range(4):
        state.modulate[channel] = state.color[channel] = 1
    state.light_mask = 1
    state.is_visible = True
    return state


cdef ItemState ROOT = root_state()


cdef inline ItemState inherited(
    const ItemState* above, Py_ssize_t parent, Py_ssize_t index, const ItemColumns* own, Py_ssize_t row
) noexcept:
    cdef ItemState state = ROOT
    cdef bint parent_sorts = above.sorts
    cdef int channel
    if own.layer_visible != NULL:
        above = &ROOT
        state.canvas = <int32_t>index
        state.is_visible = own.layer_visible[row] != 0
    else:
        state.canvas = above.canvas
        state.is_visible = above.is_visible
    for channel in range(4):
        state.modulate[channel] = state.color[channel] = above.modulate[channel]
    state.clip = <int32_t>index if own.has_clip else above.clip
    state.z = above.z
    state.texture_filter = above.texture_filter
    state.sorter = above.sorter
    state.depth = above.depth
    if above.sorter and not above.sorts:
        state.carrier = above.carrier or <int32_t>parent
    if own.visible == NULL:
        return state

    state.is_item = True
    state.is_visible &= own.visible[row] != 0
    for channel in range(4):
        state.modulate[channel] *= own.modulate[4 * row + channel]
        state.color[channel] = state.modulate[channel] * own.self_modulate[4 * row + channel]
    cdef int64_t z = <int64_t>own.z_index[row] + (above.z if own.z_as_relative[row] else 0)
    state.z = <int16_t>min(max(z, -<int64_t>MAX_Z), <int64_t>MAX_Z)
    state.texture_filter = <uint8_t>own.texture_filter[row] or above.texture_filter
    state.light_mask = own.light_mask[row]
    state.material = above.material if own.use_parent_material[row] and above != &ROOT else own.material[row]
    state.is_behind = own.show_behind_parent[row] and parent and not parent_sorts
    state.sorts = own.y_sort[row] != 0
    if state.sorts and not above.sorts:
        state.sorter = <int32_t>index
        state.carrier = 0
        state.depth += 1
    return state


@cython.final
cdef class Items:
    """Call `update` before reading. `version` changes when any state or rank has."""

    def __cinit__(self, Store store not None):
        cdef Versions versions
        self.store = store
        self.tree = store.tree
        self.edits = Journal()
        self.followed = tuple([store.versions(kind) for kind in FOLLOWED])
        for versions in self.followed:
            versions.journal = self.edits
        self.arrays = np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.uint8)
        self.edits_read = -1
        self.unranked = []

    def __dealloc__(self):
        pool_free(&self.states)

    def canvas_of(self, Py_ssize_t index):
        """Return the canvas layer that an entity is on, or 0 for the world's canvas."""
        cdef Py_ssize_t canvas = self.state(index).canvas if self.is_alive(index) and index < self.capacity else 0
        return self.store.ids.id_at[canvas] if canvas else 0

    def of(self, Py_ssize_t index):
        """Return whether an entity is visible, whether it sorts by y, and its colour."""
        cdef ItemState* state = self.state(index) if self.is_alive(index) and index < self.capacity else &ROOT
        color = state.color[0], state.color[1], state.color[2], state.color[3]
        return <bint>state.is_visible, <bint>state.sorts, color

    def clips_around(self, Py_ssize_t index):
        """Return the indices of the clips on and above an entity."""
        clips = []
        cdef Py_ssize_t clip = self.state(index).clip if self.is_alive(index) and index < self.capacity else 0
        while clip:
            clips.append(clip)
            clip = self.state_around(clip).clip
        return clips

    cpdef int update(self) except -1:
        cdef list columns = self.unlisted_columns()
        if not columns and self.edits_read == self.edits.count and self.moves_read == self.tree.journal.count:
            return 0
        if self.capacity < self.store.ids.capacity:
            self.arrays = tuple([grown(each, self.store.ids.capacity) for each in self.arrays])
            self.state_at = <uint32_t*>cnp.PyArray_DATA(self.arrays[0])
            self.rank_at = <uint32_t*>cnp.PyArray_DATA(self.arrays[1])
            self.has_behind = <uint8_t*>cnp.PyArray_DATA(self.arrays[2])
            self.capacity = self.store.ids.capacity
        self.columns.table = NO_TABLE - 1
        try:
            if not self.follow(columns):
                self.start_afresh()
        except BaseException:
            self.edits_read = -1
            raise
        self.unranked.clear()
        self.edits_read = self.edits.count
        self.moves_read = self.tree.journal.count
        self.version = stamp()
        return 0

    cdef list unlisted_columns(self):
        """Return the columns in which any row may have been written, once their colours have been found valid."""
        cdef list columns = []
        cdef Column column
        cdef Py_ssize_t place
        for place in range(len(FOLLOWED)):
            if (<Versions>self.followed[place]).unlisted > self.version:
                for column in self.store.columns(FOLLOWED[place]):
                    if column.versions.unlisted > self.version:
                        columns.append(column)
        for column in columns:
            for name in sorted(column.exposed & {"modulate", "self_modulate"}):
                self.store.require_valid(column, name)
                column.exposed.discard(name)
        return columns

    cdef int start_afresh(self) except -1:
        self.restarts += 1
        self.states.count = 0
        if pool_add(&self.states, &ROOT, sizeof(ItemState)) < 0:
            raise MemoryError
        memset(self.state_at, 0, self.capacity * sizeof(uint32_t))
        memset(self.rank_at, 0, self.capacity * sizeof(uint32_t))
        memset(self.has_behind, 0, self.capacity)
        cdef Py_ssize_t index = self.tree.first_child_at[0]
        while index:
            self.refresh(index)
            index = self.tree.following(index, 0, True)
        self.rank_all()
        return 0

    cdef bint follow(self, list columns) except -1:
        """Redo what has changed. Return False if starting afresh is the only way, or the cheaper."""
        cdef Journal moves = self.tree.journal
        cdef int64_t note, most_visits = self.visits + 4 * self.store.ids.end + SLACK
        cdef Py_ssize_t index, row
        cdef Column column
        if not self.edits.reaches_back_to(self.edits_read) & moves.reaches_back_to(self.moves_read):
            return False
        if self.states.count > self.store.ids.end + self.store.ids.end // 2 + SLACK:
            return False
        # The order does not matter: whenever a state changes, those of the children are redone.
        for note in range(self.moves_read, moves.count):
            index = moves.index_at(note)
            if self.is_alive(index) and self.visits < most_visits:
                self.unrank_branch(index)
                self.refresh_branch(index)
        for note in range(self.edits_read, self.edits.count):
            index = self.edits.index_at(note)
            if self.is_alive(index) and self.visits < most_visits:
                self.refresh_branch(index)
        for column in columns:
            for row in range(column.table.count):
                if self.visits < most_visits:
                    self.refresh_branch(index_of(column.table.ids[row]))
        if self.visits >= most_visits:
            return False
        for index in self.unranked:
            if not self.rank_at[index] and not self.rank_around(index):
                self.rank_all()
        return True

    # States

    cdef int refresh_branch(self, Py_ssize_t top) except -1:
        """Work out an entity's state, and those below it for as far as they change."""
        cdef Py_ssize_t index = top
        cdef bint was_behind, has_changed
        while index:
            was_behind = self.state(index).is_behind
            has_changed = self.refresh(index)
            if was_behind != self.state(index).is_behind and self.rank_at[index]:
                self.unrank_branch(index)
            index = self.tree.following(index, top, has_changed)
        return 0

    cdef bint refresh(self, Py_ssize_t index) except -1:
        """Work out one state from its parent's, and return whether it differs from before."""
        cdef Py_ssize_t parent = self.tree.parent_at[index]
        if self.store.ids.table_at[index] != self.columns.table:
            self.read_table(self.store.ids.table_at[index])
        cdef ItemState state = inherited(self.state(parent), parent, index, &self.columns, self.store.ids.row_at[index])
        self.visits += 1
        self.has_behind[parent] |= state.is_behind
        if memcmp(&state, self.state(index), sizeof(ItemState)) == 0:
            return False
        cdef Py_ssize_t number = pool_add(&self.states, &state, sizeof(ItemState))
        if number < 0:
            raise MemoryError
        self.state_at[index] = <uint32_t>number
        return True

    cdef int read_table(self, Py_ssize_t number) except -1:
        cdef dict columns = {} if number == NO_TABLE else (<Table>self.store.tables[number]).columns
        cdef Column item = <Column>columns.get(CanvasItem), layer = <Column>columns.get(CanvasLayer)
        cdef ItemColumns* own = &self.columns
        own.table = number
        own.has_clip = Clip in columns
        own.layer_visible = NULL if layer is None else <uint8_t*>layer.pointer("visible")
        own.visible = NULL if item is None else <uint8_t*>item.pointer("visible")
        if item is not None:
            own.z_index = <int32_t*>item.pointer("z_index")
            own.z_as_relative = <uint8_t*>item.pointer("z_as_relative")
            own.show_behind_parent = <uint8_t*>item.pointer("show_behind_parent")
            own.y_sort = <uint8_t*>item.pointer("y_sort")
            own.modulate = <float*>item.pointer("modulate")
            own.self_modulate = <float*>item.pointer("self_modulate")
            own.texture_filter = <int32_t*>item.pointer("texture_filter")
            own.material = <int32_t*>item.pointer("material")
            own.use_parent_material = <uint8_t*>item.pointer("use_parent_material")
            own.light_mask = <uint16_t*>item.pointer("light_mask")
        return 0

    # Ranks

    cdef int unrank_branch(self, Py_ssize_t top) except -1:
        cdef Py_ssize_t index = top
        self.unranked.append(top)
        while index:
            self.rank_at[index] = 0
            self.visits += 1
            index = self.tree.following(index, top, True)
        return 0

    cdef void rank_all(self) noexcept:
        """Spread the ranks over the lower half of their range. The upper half is for roots to come."""
        cdef int64_t rank = 0
        cdef Py_ssize_t index = self.neighbour(0, True)
        self.spacing = (<int64_t>1 << 31) // max(self.store.ids.end, 1 << 12)
        while index:
            rank += self.spacing
            self.rank_at[index] = <uint32_t>rank
            self.visits += 1
            index = self.neighbour(index, True)

    cdef bint rank_around(self, Py_ssize_t index) noexcept:
        """Rank an entity and the unranked ones beside it. Return False if there is no room before the end.

        Where the gap is too small, the entities after it are spread out too. The more of them that takes, the more
        room each must get, which keeps it rare (Dietz and Sleator's list labelling).
        """
        cdef Py_ssize_t first = index, before = self.neighbour(index, False)
        while before and not self.rank_at[before]:
            first = before
            before = self.neighbour(before, False)
        cdef int64_t rank = self.rank_at[before], count = 0, displaced = 0, step = 0
        index = first
        while True:
            count += 1
            index = self.neighbour(index, True)
            if index and not self.rank_at[index]:
                continue
            step = ((<int64_t>self.rank_at[index] if index else <int64_t>UINT32_MAX) - rank) // (count + 1)
            if step > min(displaced, self.spacing // 4):
                break
            if not index:
                return False
            displaced += 1
        # A newcomer takes little of a wide gap, since the next one is likely to follow it.
        step = step if displaced else min(step, max(self.spacing >> 6, 2))
        self.visits += count
        index = first
        while count:
            rank += step
            self.rank_at[index] = <uint32_t>rank
            index = self.neighbour(index, True)
            count -= 1
        return True

    # An entity draws after the branches of its children that are behind it, and before those of the others.

    cdef Py_ssize_t neighbour(self, Py_ssize_t index, bint forwards) noexcept:
        """Return the entity that draws just after another or just before it, or 0."""
        cdef Py_ssize_t other = self.end_child(index, not forwards, forwards)
        while not other and index:
            other = self.sibling(index, forwards)
            if not other and self.state(index).is_behind == forwards:
                return self.tree.parent_at[index]
            index = self.tree.parent_at[index]
        return other and self.outermost(other, forwards)

    cdef Py_ssize_t outermost(self, Py_ssize_t index, bint first) noexcept:
        """Return the entity of a branch that draws first, or last."""
        cdef Py_ssize_t child = self.end_child(index, first, first)
        while child:
            index = child
            child = self.end_child(index, first, first)
        return index

    cdef Py_ssize_t sibling(self, Py_ssize_t index, bint forwards) noexcept:
        """Return the next or the previous sibling that is on the same side of the parent, or 0."""
        cdef bint behind = self.state(index).is_behind
        cdef Py_ssize_t first = self.tree.first_child_at[self.tree.parent_at[index]]
        while True:
            index = self.tree.next_at[index] if forwards else 0 if index == first else self.tree.previous_at[index]
            if not index or self.state(index).is_behind == behind:
                return index

    cdef Py_ssize_t end_child(self, Py_ssize_t parent, bint behind, bint first) noexcept:
        """Return the first or the last of the children that are on one side of their parent, or 0."""
        cdef Py_ssize_t head = self.tree.first_child_at[parent]
        if not head or (behind and not self.has_behind[parent]):
            return 0
        cdef Py_ssize_t child = head if first else self.tree.previous_at[head]
        while child and self.state(child).is_behind != behind:
            child = self.tree.next_at[child] if first else 0 if child == head else self.tree.previous_at[child]
        return child
