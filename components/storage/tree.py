"""Parents, sibling order and names. The arrays go by entity index; parent 0 means a root."""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.arrays import Array, Rows, as_slice, grown, pick
from mainframe_ecs.components.storage.ids import Ids
from mainframe_ecs.components.storage.table import stamp


class Level(NamedTuple):
    """All the entities at one depth. `parents` is one index if they share it, else one for each."""

    children: Rows
    parents: Array | int


class Tree:
    def __init__(self, ids: Ids) -> None:
        self._ids = ids
        self.parent = np.zeros(0, np.int32)
        self.names: dict[int, str] = {}
        self.version = 0  # of the links between parents and children
        self._order = np.zeros(0, np.int64)  # siblings draw in this order, which outlives row moves
        self._has_had_children = np.zeros(0, bool)
        self._next_order = 0
        self._levels: list[Level] | None = []

    def add(self, indices: Array) -> None:
        """Enter new entities as roots."""
        if len(self.parent) < (capacity := len(self._ids.live)):
            self.parent, self._order = grown(self.parent, capacity), grown(self._order, capacity)
            self._has_had_children = grown(self._has_had_children, capacity)
        self._put_last(indices)

    def remove(self, indices: Array) -> None:
        if self.parent[indices].any():
            self.relinked()
        self.parent[indices] = self._has_had_children[indices] = False
        if self.names:
            few = len(indices) <= len(self.names)
            for index in indices.tolist() if few else np.intersect1d(indices, list(self.names)).tolist():
                self.names.pop(index, None)

    def check_link(self, indices: Array, parents: Array) -> None:
        """Refuse links that would close a loop."""
        ancestor = self.parent[: self._ids.end].copy()
        ancestor[indices] = parents
        for _ in range(len(ancestor).bit_length()):
            if not ancestor.any():
                return
            ancestor = ancestor[ancestor]  # doubles the distance climbed, so every chain soon reaches 0
        if ancestor.any():
            at = int(ancestor[indices].astype(bool).argmax())
            child, parent = self._ids.live[[indices[at], np.broadcast_to(parents, indices.shape)[at]]]
            raise ValueError(
                f"entity {parent} cannot be the parent of {child}, as that makes a cycle; "
                f"first detach it with world.set_parent({parent}, None)"
            )

    def link(self, indices: Array, parents: Array) -> None:
        """Make entities the last children of their parents."""
        self.parent[indices] = parents
        self._has_had_children[parents] = True
        self._put_last(indices)
        self.relinked()

    def children(self, index: int) -> Array:
        """In sibling order. The children of 0 are the roots."""
        end = self._ids.end
        found = ((self.parent[:end] == index) & (self._ids.live[:end] > 0)).nonzero()[0]
        return pick(found, self._order[found].argsort())

    def find(self, path: str, under: int) -> int | None:
        """The earliest named entity below `under` whose name, or whose line of names, is `path`."""
        parts = path.split("/")
        for index, name in self.names.items():
            if name in (path, parts[-1]):
                line = [index]
                while line[-1]:
                    line.append(self.parent.item(line[-1]))
                names = [self.names.get(each) for each in line[: len(parts)]][::-1]
                if under in line[1:] and (name == path or names == parts):
                    return index
        return None

    def with_descendants(self, indices: Array) -> Array:
        """The entities and everything under them, once each."""
        found = [indices]
        while self._has_had_children[found[-1]].any():
            is_parent = np.zeros(self._ids.end, bool)
            is_parent[found[-1]] = True
            found.append(is_parent[self.parent[: self._ids.end]].nonzero()[0])
        return indices if len(found) == len(indices) == 1 else np.unique(np.concatenate(found))

    def levels(self) -> list[Level]:
        """Every entity that has a parent, from the top down."""
        if self._levels is None:
            self._levels = []
            waiting = self.parent[: self._ids.end].nonzero()[0]
            placed = self.parent[: self._ids.end] == 0
            while len(waiting):
                ready = placed[self.parent[waiting]]
                children, waiting = waiting[ready], waiting[~ready]
                placed[children] = True
                parents = self.parent[children].astype(np.intp)
                shared = (parents == parents[0]).all()
                self._levels.append(Level(as_slice(children), int(parents[0]) if shared else parents))
        return self._levels

    def ranks(self, behind: Array | None = None) -> Array:
        """By index, each entity's place in a walk of the tree. Those marked `behind` come before their parents."""
        everyone = np.arange(self._ids.end)
        sizes, parent = np.ones(len(everyone), np.int64), self.parent[: len(everyone)]
        ahead = (parent != 0) if behind is None else (parent != 0) & ~behind
        levels = [everyone[level.children] for level in self.levels()]
        for children in reversed(levels):
            np.add.at(sizes, parent[children], sizes[children])
        starts = np.zeros(len(everyone), np.int64)  # of each subtree
        for children in [(parent == 0).nonzero()[0][1:], *levels]:
            keys = (self._order[children], *([] if behind is None else [ahead[children]]), parent[children])
            children = children[np.lexsort(keys)]
            before = np.cumsum(sizes[children]) - sizes[children]
            family_start = np.maximum.accumulate(np.where(np.diff(parent[children], prepend=-1) != 0, before, 0))
            starts[children] = starts[parent[children]] + before - family_start + ahead[children]
        if behind is not None:
            np.add.at(starts, parent[behind], sizes[behind])
        return starts

    def _put_last(self, indices: Array) -> None:
        self._order[indices] = np.arange(self._next_order, self._next_order + len(indices))
        self._next_order += len(indices)

    def relinked(self) -> None:
        self.version, self._levels = stamp(), None
