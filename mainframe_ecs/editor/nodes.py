"""Edits of the scene's tree and of its entities' fields."""

import itertools
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.arrays import as_complex, as_pairs
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.mementos import FieldValue, Rows, TreeLinks
from mainframe_ecs.world.world import store_of


def add(document: Document, parent: int, name: str, *components: object) -> int:
    world = document.world
    taken = {world.name(each) for each in world.children(parent).tolist()}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    entity = world.spawn(*components, parent=document.trash, name=next(each for each in names if each not in taken))
    with document.history.edit(f"Add {name}", TreeLinks(store_of(world), entity)):
        world.set_parent(entity, parent)
    return entity


def delete(document: Document, entities: Sequence[int]) -> None:
    world = document.world
    store = store_of(document.world)
    if document.root in entities:
        raise ValueError("the root cannot be deleted; select what is under it")
    if entities:
        below = store.ids.live[store.tree.with_descendants(np.array(entities) & INDEX)]
        canvases = below[world.has(below, CanvasLayer)]  # which would not inherit that trash is hidden
        with document.history.edit("Delete", TreeLinks(store, entities), Rows(store, canvases, CanvasLayer)):
            world.set_parent(entities, document.trash)
            world.set(canvases, CanvasLayer, visible=False)


def rename(document: Document, entity: int, name: str, *, merge: object = None) -> None:
    with document.history.edit("Rename", TreeLinks(store_of(document.world), entity), merge=merge):
        document.world.set_name(entity, name or None)


def reorder(document: Document, entity: int, steps: int) -> None:
    """Swap an entity with the sibling that is `steps` further on."""
    store = store_of(document.world)
    parent = document.world.parent(entity)
    siblings = document.world.children(parent).tolist() if parent else [entity]
    if steps and 0 <= (place := siblings.index(entity) + steps) < len(siblings):
        pair = entity, siblings[place]
        siblings[place - steps] = siblings[place]
        siblings[place] = entity
        following = dict(pairwise([*siblings, 0]))
        with document.history.edit("Reorder", TreeLinks(store, pair)):
            for each in sorted(pair, key=siblings.index, reverse=True):
                store.tree.move_before(each, parent or 0, following[each])
            store.layout = stamp()


def reparent(document: Document, entity: int, parent: int) -> None:
    with document.history.edit("Move Under", TreeLinks(store_of(document.world), entity)):
        document.world.set_parent(entity, parent)


def move(document: Document, entities: Sequence[int], by: complex, *, merge: object = None) -> None:
    """Move entities along the world's axes. An entity whose ancestor moves too is left to follow it."""
    world = document.world
    chosen = np.array(entities, np.int64)
    below = store_of(world).tree.with_descendants(chosen & INDEX)
    chosen = chosen[~np.isin(world.parent(chosen) & INDEX, below) & world.has(chosen, Position)]
    parents = world.parent(chosen)
    steps = np.full(len(chosen), by)
    for parent in filter(None, np.unique(parents).tolist()):
        outer = global_transform(store_of(world), parent)
        steps[parents == parent] = outer.inverse().turn(by) if outer.determinant else 0
    with document.history.edit("Move", Rows(store_of(world), chosen, Position), merge=merge):
        world.set(chosen, Position(as_pairs(as_complex(world.get(chosen, Position).xy) + steps)))


def set_field(
    document: Document, entity: int, kind: type[Component], name: str, value: Any, *, merge: object = None
) -> None:
    """Set one field of a component, and add the component if the entity lacks it."""
    world = document.world
    mementos = [Rows(store_of(world), entity, each) for each in (*kind.requires[:1], kind)]
    with document.history.edit(f"Set {kind.__name__}.{name}", *mementos, merge=merge):
        if not world.has(entity, kind):
            world.add(entity, kind())
        world.set(entity, kind, **{name: value})
        # A sprite that is saved doing something other than its autoplay would load doing that.
        if kind is AnimatedSprite and (sprite := world.get(entity, AnimatedSprite)).autoplay:
            sprite.play(sprite.autoplay)


def set_setting(document: Document, owner: Any, name: str, value: Any, *, merge: object = None) -> None:
    """Set one field of an object component or a material."""
    with document.history.edit(f"Set {type(owner).__name__}.{name}", FieldValue(owner, name), merge=merge):
        setattr(owner, name, value)
