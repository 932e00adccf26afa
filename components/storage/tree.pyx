"""Parents, sibling order and names.

The arrays go by entity index. Each entity's children are a linked list in drawing order, so that moving or removing
one costs the same in a world of any size. Parent 0 means a root: the roots are the children of index 0.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.storage.ids import INDEX

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t

from mainframe_ecs.components.storage.ids cimport IdList, Ids, id_list, index_of
from mainframe_ecs.components.storage.table cimport Journal, stamp

cnp.import_array()


cdef inline Py_ssize_t parent_for(IdList parents, Py_ssize_t place) noexcept:
    """`parents` is None for roots, or has one id for all, or one for each."""
    if parents is None:
        return 0
    return index_of(parents.ids[place if parents.count > 1 else 0])


@cython.final
cdef class Tree:
    def __cinit__(self, Ids ids not None):
        self.ids = ids
        self.names = {}
        self.journal = Journal()
        self.parent = np.zeros(0, np.int32)
        self.links = [self.parent] * 3
        self.reserve()

    cdef int reserve(self) except -1:
        """Make room for every index that the ids have."""
        if self.capacity < self.ids.capacity:
            links = [grown(each, self.ids.capacity) for each in self.links]
            self.parent = grown(self.parent, self.ids.capacity)
            self.links = links
            self.capacity = self.ids.capacity
            self.parent_at = <int32_t*>cnp.PyArray_DATA(self.parent)
            self.first_child_at = <int32_t*>cnp.PyArray_DATA(links[0])
            self.next_at = <int32_t*>cnp.PyArray_DATA(links[1])
            self.previous_at = <int32_t*>cnp.PyArray_DATA(links[2])
        return 0

    cdef void attach(self, Py_ssize_t index, Py_ssize_t parent, Py_ssize_t before) noexcept:
        """Put an entity before one of a parent's children or, if `before` is 0, after them all."""
        cdef Py_ssize_t first = self.first_child_at[parent]
        self.parent_at[index] = parent
        self.child_count += parent != 0
        self.next_at[index] = before
        if not first:
            self.first_child_at[parent] = index
            self.previous_at[index] = index
            return
        self.previous_at[index] = self.previous_at[before or first]
        self.previous_at[before or first] = index
        if before == first:
            self.first_child_at[parent] = index
        else:
            self.next_at[self.previous_at[index]] = index

    cdef void detach(self, Py_ssize_t index) noexcept:
        cdef Py_ssize_t parent = self.parent_at[index], after = self.next_at[index]
        cdef Py_ssize_t first = self.first_child_at[parent]
        self.child_count -= parent != 0
        self.previous_at[after or first] = self.previous_at[index]
        if index == first:
            self.first_child_at[parent] = after
        else:
            self.next_at[self.previous_at[index]] = after

    cdef int add(self, IdList entities, IdList parents) except -1:
        """Enter new entities as the last children of their parents."""
        cdef Py_ssize_t place
        self.reserve()
        for place in range(entities.count):
            self.attach(index_of(entities.ids[place]), parent_for(parents, place), 0)
        self.journal.note(entities.ids, entities.count)
        if parents is not None:
            self.version = stamp()
        return 0

    cdef int remove(self, IdList entities) except -1:
        """Take out distinct entities, among which are all their descendants."""
        cdef Py_ssize_t place, index
        cdef bint was_linked = False
        for place in range(entities.count):
            self.detach(index_of(entities.ids[place]))
        for place in range(entities.count):
            index = index_of(entities.ids[place])
            was_linked |= self.parent_at[index] != 0
            self.parent_at[index] = 0
            if self.names:
                self.names.pop(index, None)
        if was_linked:
            self.version = stamp()
        return 0

    cdef int link(self, IdList entities, IdList parents) except -1:
        """Make entities the last children of their parents."""
        cdef Py_ssize_t place
        self.refuse_cycles(entities, parents)
        for place in range(entities.count):
            self.detach(index_of(entities.ids[place]))
            self.attach(index_of(entities.ids[place]), parent_for(parents, place), 0)
        self.journal.note(entities.ids, entities.count)
        self.version = self.reparented = stamp()
        return 0

    cdef int refuse_cycles(self, IdList entities, IdList parents) except -1:
        """Try the new parents out, and climb from each entity. Only a cycle makes a climb longer than the world."""
        cdef Py_ssize_t place, index, steps, culprit = -1
        for place in range(entities.count):
            entities.rows[place] = self.parent_at[index_of(entities.ids[place])]
        for place in range(entities.count):
            self.parent_at[index_of(entities.ids[place])] = parent_for(parents, place)
        # Marking where a climb has been keeps a long chain from being climbed once for each of its links.
        cdef uint8_t[::1] is_rooted = np.zeros(self.ids.end, np.uint8) if entities.count > 1 else None
        for place in range(entities.count):
            index = index_of(entities.ids[place])
            steps = 0
            while index and steps < self.ids.end and (is_rooted is None or not is_rooted[index]):
                index = self.parent_at[index]
                steps += 1
            if steps == self.ids.end:
                culprit = place
                break
            index = index_of(entities.ids[place])
            while index and is_rooted is not None and not is_rooted[index]:
                is_rooted[index] = True
                index = self.parent_at[index]
        for place in range(entities.count):
            self.parent_at[index_of(entities.ids[place])] = entities.rows[place]
        if culprit >= 0:
            parent = self.ids.id_at[parent_for(parents, culprit)]
            raise ValueError(
                f"entity {parent} cannot be the parent of {entities.ids[culprit]}, as that makes a cycle; "
                f"first detach it with world.set_parent({parent}, None)"
            )
        return 0

    def move_before(self, entity, parent, sibling):
        """Put an entity before one of a parent's children, or else last. A parent of 0 makes it a root."""
        cdef IdList moved = IdList.single(self.ids.living(entity))
        self.link(moved, IdList.single(self.ids.living(parent)) if parent else None)
        cdef Py_ssize_t index = index_of(moved.ids[0])
        cdef Py_ssize_t before = index_of(sibling) if self.ids.alive(sibling) else 0
        if before and before != index and self.parent_at[before] == self.parent_at[index]:
            self.detach(index)
            self.attach(index, self.parent_at[index], before)

    def next_siblings(self, indices):
        """Return the index of the sibling after each entity, or 0."""
        return self.links[1].take(indices)

    def previous_siblings(self, indices):
        """Return the index of the sibling before each entity, or 0."""
        return np.where(self.links[0].take(self.parent.take(indices)) == indices, 0, self.links[2].take(indices))

    def children(self, Py_ssize_t index):
        """Return the ids of an entity's children, in order. The children of 0 are the roots."""
        cdef Py_ssize_t count = 0, place
        cdef Py_ssize_t child = self.first_child_at[index] if 0 <= index < self.ids.end else 0
        cdef Py_ssize_t first = child
        while child:
            count += 1
            child = self.next_at[child]
        cdef IdList found = IdList.empty(count)
        child = first
        for place in range(count):
            found.ids[place] = self.ids.id_at[child]
            child = self.next_at[child]
        return found.array()

    def find(self, str path, Py_ssize_t under):
        """Return the earliest named entity below `under` whose name, or whose line of names, is `path`."""
        parts = path.split("/")
        last = parts[len(parts) - 1]
        cdef Py_ssize_t above
        for index, name in self.names.items():
            if name == path or name == last:
                line = [index]
                above = index
                while above:
                    above = self.parent_at[above]
                    line.append(above)
                names = [self.names.get(each) for each in reversed(line[:len(parts)])]
                if under in line[1:] and (name == path or names == parts):
                    return index
        return None

    cdef IdList branches(self, IdList entities):
        """Return live entities and everything under them, once each, in order of index."""
        cdef Py_ssize_t place, top, index, count = 0
        cdef bint is_plain = True, is_own
        for place in range(entities.count):
            index = index_of(entities.ids[place])
            if self.first_child_at[index] or (place and index_of(entities.ids[place - 1]) >= index):
                is_plain = False
                break
        if is_plain:
            return entities
        cdef IdList tops = id_list(entities.array() & INDEX).distinct()
        cdef int64_t[::1] found = np.empty(max(2 * tops.count, 16), np.int64)
        for place in range(tops.count):
            top = index = tops.ids[place]
            while index:
                # Another of the tops has a walk of its own.
                is_own = index == top or not tops.holds(index)
                if is_own:
                    if count == len(found):
                        found = grown(np.asarray(found), 2 * count)
                    found[count] = index
                    count += 1
                index = self.following(index, top, is_own)
        return id_list(self.ids.live.take(np.sort(found[:count])))

    def with_descendants(self, indices):
        """Return the indices of some entities and of everything under them, ascending."""
        return self.branches(self.ids.survivors(id_list(self.ids.live.take(indices)))).array() & INDEX

    def ranks(self):
        """Return, by index, each entity's place in a walk of the tree, parents first."""
        result = np.zeros(self.ids.end, np.int64)
        cdef int64_t[::1] ranks = result
        cdef Py_ssize_t index = self.first_child_at[0], rank = 0
        while index:
            ranks[index] = rank
            rank += 1
            index = self.following(index, 0, True)
        return result
