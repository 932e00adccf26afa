"""The tree of controls, kept in step with the store at a cost that follows what has changed."""

import numpy as np

from mainframe_ecs.components.canvas.item import Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.control import Rect
from mainframe_ecs.components.ui.theme import Theme
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.repaints import Repaints
from mainframe_ecs.systems.ui.skin import Skin, skin_of
from mainframe_ecs.systems.ui.tracking import ChangeTracker, Rows

_OUTPUTS = {Rect, Clip, Rotation, Scale}  # a change to these moves no other control


class Nodes:
    """`follow` notes in `edited`, `unwritten` and `removed` what the layout has to redo, which then empties them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tracker = ChangeTracker(store)
        self._repaints = store.service(Repaints)
        self.by_entity: dict[int, Node] = {}
        self.roots: dict[int, Node] = {}
        self.popups: dict[int, Node] = {}
        self.targets: dict[int, Node] = {}  # those that the pointer can meet, so that it never looks at the rest
        self.version = stamp()  # of the set of controls, their links and their own settings
        self.edited: set[Node] = set()
        self.unwritten: set[Node] = set()
        self.removed: list[int] = []
        self._theme = Theme()
        self._structure = -1
        self._reparented = -1
        self._root_indices: Array = np.zeros(0, np.int64)
        self._root_holders = b""
        self._orphans: set[Node] = set()  # to be linked to their parents

    def is_stale(self) -> bool:
        store = self._store
        return store.layout != self._structure or store.tree.reparented != self._reparented or self._tracker.is_stale()

    def root_skin(self) -> Skin:
        return skin_of(self._theme)

    def follow(self, theme: Theme) -> None:
        """`theme` is the one that the roots inherit."""
        store = self._store
        changed, widgets, gone = self._tracker.catch_up()
        for entity in gone:
            self._remove(self.by_entity.pop(entity))
        for entity, rows in changed.items():
            self._read(entity, rows)
        for entity, widget in widgets.items():
            node = self.by_entity[entity]
            node.widget = node.rows[node.kind] = widget  # type: ignore[index]
        self._repaints.add(widgets)
        if store.tree.reparented != self._reparented:
            self._follow_moves()
        if theme != self._theme or (store.layout != self._structure and self._holders() != self._root_holders):
            self._orphans.update(self.roots.values())
        self._theme = theme
        self._structure = store.layout
        self._reparented = store.tree.reparented
        if self._orphans or gone:
            self._link()
        if self.edited or gone:
            self.version = stamp()

    def _remove(self, node: Node) -> None:
        self.roots.pop(node.entity, None)
        self.popups.pop(node.entity, None)
        self.targets.pop(node.entity, None)
        self.removed.append(node.entity)
        self._orphans.update(node.children)
        if node.parent:
            self._orphans.add(node)  # so that its parent's children are listed again

    def _read(self, entity: int, rows: Rows) -> None:
        node = self.by_entity.get(entity)
        if node is None:
            node = self.by_entity[entity] = Node(entity, rows)
            self._orphans.add(node)
        else:
            changed = {kind for kind in rows.keys() | node.rows.keys() if rows.get(kind) != node.rows.get(kind)}
            was = node.control.theme, node.is_container, node.has_own_canvas, node.kind
            node.read(rows)
            self.unwritten.add(node)
            if was != (node.control.theme, node.is_container, node.has_own_canvas, node.kind):
                self._orphans.add(node)
                self.edited.update(node.children)
            if not changed <= _OUTPUTS:
                self.edited.add(node)
            if not changed <= {node.kind, *_OUTPUTS} and node.container:
                self.edited.add(node.container)
        for listed, belongs in ((self.popups, node.popup), (self.targets, node.meets_pointer)):
            if belongs:
                listed[entity] = node
            else:
                listed.pop(entity, None)

    def _follow_moves(self) -> None:
        for node in self.by_entity.values():
            if node.children and (children := self._children_of(node)) != node.children:
                self._orphans.update(children, node.children)
        if self._holders() != self._root_holders:
            self._orphans.update(self.roots.values())
        self.version = stamp()  # the roots may be in another order, or on other canvases

    def _holders(self) -> bytes:
        """Return something that differs once a root has another parent, or its parent other components."""
        parents = self._store.tree.parent[self._root_indices]
        return bytes(parents.tobytes() + self._store.ids.table[parents].tobytes())

    def _children_of(self, node: Node) -> list[Node]:
        children = map(self.by_entity.get, self._store.tree.children(node.entity & INDEX).tolist())
        return [child for child in children if child]

    def _link(self) -> None:
        store = self._store
        living = [node for node in self._orphans if self.by_entity.get(node.entity) is node]
        holders = store.ids.live[store.tree.parent[[node.entity & INDEX for node in living]]]
        is_in_world = store.has(holders, Position) & ~store.has(holders, CanvasLayer)
        parents = {node.parent for node in self._orphans}
        for node, holder, in_world in zip(living, holders.tolist(), is_in_world.tolist(), strict=True):
            node.parent = self.by_entity.get(holder)
            in_world &= node.parent is None
            if in_world != node.is_in_world or node.entity not in self.roots or node.parent:
                self.edited.add(node)
            node.is_in_world = in_world
            parents.add(node.parent)
            if node.parent:
                self.roots.pop(node.entity, None)
            else:
                self.roots[node.entity] = node
        for parent in parents:
            if parent and self.by_entity.get(parent.entity) is parent:
                parent.children = self._children_of(parent)
                self.edited.add(parent)
        self._inherit(set(living))
        self._orphans = set()
        self._root_indices = np.fromiter(self.roots, np.int64) & INDEX
        self._root_holders = self._holders()

    def _inherit(self, linked: set[Node]) -> None:
        """Pass depths and skins down from some controls."""
        root_skin = self.root_skin()
        tops = [node for node in linked if not node.parent or linked.isdisjoint(node.parent.lineage())]
        for top in tops:
            for node in top.branch():
                above = node.parent.skin if node.parent else root_skin
                skin = above.under(node.control.theme)
                node.depth = node.parent.depth + 1 if node.parent else 0
                if skin is not getattr(node, "skin", None):
                    node.skin = skin
                    self.edited.add(node)
