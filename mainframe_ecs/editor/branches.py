"""Copying, pasting and duplicating branches of the tree."""

import weakref
from collections.abc import Callable, Sequence

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.controls import layout_taken_out
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.transforms import put_back, to_world
from mainframe_ecs.state.packing import Packer
from mainframe_ecs.state.scene import Instance, Scene
from mainframe_ecs.world.world import store_of


class Branches(Packer):
    """Packs several branches at once, so that references between them hold. `entities` are all in them, in order.

    `outsider` gives what stands for an entity outside them.
    """

    def __init__(self, store: Store, roots: Sequence[int], outsider: Callable[[int], int] = lambda entity: 0) -> None:
        self.entities = in_drawing_order(store, roots)
        self._outsider = outsider
        with layout_taken_out(store):
            super().__init__(store, keeps_links=True)

    def _in_drawing_order(self, entity: int | None) -> Array:
        return self.entities & INDEX

    def _references_to(self, entities: Array) -> Array:
        references = super()._references_to(entities)
        is_outside = (references == 0) & self._store.ids.are_alive(entities)
        references[is_outside] = list(map(self._outsider, entities[is_outside].tolist()))
        return references

    def _packed_instance(self, instance: Instance) -> Instance:
        return Instance(instance.prefab, super()._references_to(instance.members))


def in_drawing_order(store: Store, roots: Sequence[int]) -> Array:
    """Return some entities and all that is under them."""
    indices = store.tree.with_descendants(np.array(roots, np.int64) & INDEX)
    return np.asarray(store.ids.live[indices[store.tree.ranks()[indices].argsort()]])


class Clipping:
    """Copied branches. In the document that they came from, they still refer to what was not copied."""

    def __init__(self, document: Document, entities: Sequence[int]) -> None:
        if document.root in entities:
            raise ValueError("the root cannot be copied; select what is under it")
        store = store_of(document.world)
        self.roots = nodes.in_tree_order(document, entities)
        self._home = weakref.ref(document)
        self._at_home = Scene(children=Branches(store, self.roots, lambda entity: entity).nodes)
        self._elsewhere = Scene(children=Branches(store, self.roots).nodes)
        self.places = [to_world(document, each) for each in self.roots]
        self.has_controls = bool(document.world.has(self.roots, Control).all())

    def is_from(self, document: Document) -> bool:
        return self._home() is document

    def spawn(self, document: Document) -> list[int]:
        """Return new copies, which are in the trash."""
        scene = self._at_home if self.is_from(document) else self._elsewhere
        copies: list[int] = document.world.children(document.world.instantiate(scene, parent=document.trash)).tolist()
        return copies


def duplicate(document: Document, entities: Sequence[int]) -> list[int]:
    """Put a copy of each branch just after it, and return the copies."""
    store = store_of(document.world)
    clipping = Clipping(document, entities)
    copies = clipping.spawn(document)
    with document.history.edit("Duplicate") as mementos:
        for original, copy in zip(clipping.roots, copies, strict=True):
            following = store.tree.next_siblings(np.array([original & INDEX])).item()
            before = store.ids.live.item(following) if following else 0
            nodes.bring_in(document, [copy], document.world.parent(original), before, mementos)
    return copies


def paste(document: Document, clipping: Clipping, parent: int, at: complex | None = None) -> list[int]:
    """Add copies under a parent, where they were in the world or else with the first at a point, and return them."""
    copies = clipping.spawn(document)
    travel = 0j if at is None else at - clipping.places[0].origin
    with document.history.edit("Paste") as mementos:
        nodes.bring_in(document, copies, parent, 0, mementos)
        for copy, placed in zip(copies, clipping.places, strict=True):
            put_back(document, copy, placed._replace(origin=placed.origin + travel))
    return copies
