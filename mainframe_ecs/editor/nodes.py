"""Edits of the scene's tree and of its entities' fields."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.schema.schema import Nature, schema_of
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.storage.component import Component, with_required
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.containers import Tabs
from mainframe_ecs.components.ui.control import Control, Rect
from mainframe_ecs.editor.controls import is_container, lay_out
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.mementos import TRANSFORM, Components, FieldValue, Rows, TreeLinks, Uniform, array_kinds
from mainframe_ecs.editor.track_paths import tracks_following
from mainframe_ecs.editor.transforms import outermost, put_back, to_world
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.world.world import store_of

_OF_A_GROUP = {*TRANSFORM, CanvasItem, CanvasLayer, Parallax, MapObject, AnimationPlayer, Foreign}


def add(document: Document, parent: int, name: str, *components: object) -> int:
    entity = document.world.spawn(*components, parent=document.trash, name=name)
    with document.history.edit(f"Add {name}") as mementos:
        bring_in(document, [entity], parent, 0, mementos)
    return entity


def group_for(document: Document, selected: int | None, *, is_control: bool) -> int:
    """Return the nearest group at or above an entity that suits a new one. Only controls go on a HUD."""
    world = document.world
    store = store_of(world)
    for each in document.lineage(selected or document.root):
        if each in store.service(Instances).by_root:
            continue
        if is_control and is_container(store, each):
            return each
        about = document.component(each, MapObject)
        kinds = *array_kinds(store, each), *store.objects.entities.get(each, ())
        is_group = _OF_A_GROUP.issuperset(kinds) and (about is None or about.form in ("layer", "map", "node"))
        if is_group and (is_control or not _is_hud(document, each)):
            return each
    return document.root


def _is_hud(document: Document, entity: int) -> bool:
    world = document.world
    return bool(world.has(entity, CanvasLayer) and world.has(world.children(entity), Control).any())


def bring_in(document: Document, entities: Sequence[int], parent: int, before: int, mementos: list[Memento]) -> None:
    """Move new entities from the trash to a parent, under names that their siblings do not have."""
    world = document.world
    store = store_of(world)
    taken = set(map(world.name, world.children(parent).tolist()))
    mementos += [TreeLinks(store, entities), *tab_pages(document, parent, entities)]
    for entity in entities:
        if name := world.name(entity):
            stem = re.sub(r" \d+$", "", name)
            names = itertools.chain([name], (f"{stem} {number}" for number in itertools.count(2)))
            world.set_name(entity, next(each for each in names if each not in taken))
            taken.add(world.name(entity))
        store.tree.move_before(entity, parent, before)
    store.layout = stamp()


def tab_pages(document: Document, parent: int, newcomers: Iterable[int] = ()) -> list[Memento]:
    """Return a memento of what a `Tabs` control will hide or show, if an entity is one."""
    world = document.world
    if not world.has(parent, Tabs):
        return []
    return [Rows(store_of(world), [*world.children(parent).tolist(), *newcomers], CanvasItem)]


def delete(document: Document, entities: Sequence[int]) -> None:
    if document.root in entities:
        raise ValueError("the root cannot be deleted; select what is under it")
    if chosen := outermost(document, entities).tolist():
        with document.history.edit("Delete", TreeLinks(store_of(document.world), chosen)):
            document.world.set_parent(chosen, document.trash)


def rename(document: Document, entity: int, name: str, *, merge: object = None) -> None:
    with (
        document.history.edit("Rename", TreeLinks(store_of(document.world), entity), merge=merge) as mementos,
        tracks_following(document, mementos),
    ):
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


def reparent(document: Document, entities: Sequence[int], parent: int, *, before: int = 0) -> None:
    """Put entities under a parent, before one of its children or else last. They stay where they are in the world."""
    world = document.world
    store = store_of(world)
    chosen = in_tree_order(document, entities)
    if not set(chosen).isdisjoint(document.lineage(parent)):
        raise ValueError("an entity cannot go under itself; drop it on one outside its own branch")
    lay_out(store)
    places = {each: to_world(document, each) for each in chosen if world.parent(each) != parent}
    mementos = [TreeLinks(store, chosen), *tab_pages(document, parent, places)]
    with document.history.edit("Move Under", *mementos, *(Components(store, each) for each in places)) as mementos:
        with tracks_following(document, mementos):
            for entity in chosen:
                store.tree.move_before(entity, parent, before)
        store.layout = stamp()
        for entity, placed in places.items():
            put_back(document, entity, placed)


def in_tree_order(document: Document, entities: Sequence[int]) -> list[int]:
    """Return the outermost of some entities, in drawing order."""
    store = store_of(document.world)
    ranks = store.tree.ranks()
    return sorted(outermost(document, entities).tolist(), key=lambda each: ranks[store.ids.index(each)])


def set_field(
    document: Document, entities: Any, kind: type[Component], name: str, value: Any, *, merge: object = None
) -> None:
    """Set one field of an array component of an entity or of several, and add the component where it lacks."""
    world = document.world
    store = store_of(world)
    chosen = np.array(entities, np.int64, ndmin=1)
    lacking = chosen[~world.has(chosen, kind)].tolist()
    changing = set(with_required([kind])) if fields_of(kind)[name].on_set else {kind}
    if Position in changing:  # a control's position holds what its layout has added, which its rectangle records
        changing.add(Rect)
    mementos: list[Memento] = [Components(store, each) for each in lacking]
    mementos += [Rows(store, some, each) for each in changing if len(some := chosen[world.has(chosen, each)])]
    with document.history.edit(f"Set {kind.__name__}.{name}", *mementos, merge=merge):
        for entity in lacking:
            world.add(entity, kind())
        for entity in chosen.tolist():
            if kind is AnimatedSprite or kind is AnimationPlayer:
                _set_playback(document, entity, kind, name, value)
            else:
                world.set(entity, kind, **{name: value})


def _set_playback(document: Document, entity: int, kind: type[Component], name: str, value: Any) -> None:
    """Keep a player and its autoplay in step. One that is saved doing something else would load doing that."""
    world = document.world
    player: Any = world.get(entity, kind)
    if name == "playing" and not value:
        player.autoplay = ""
    elif name == "animation" and player.autoplay:
        player.autoplay = value
    elif name == "autoplay" and not value:
        player.playing = False
    world.set(entity, kind, **{name: value})
    if player.autoplay:
        player.animation = player.autoplay
        player.playing = True


def set_setting(
    document: Document, owner: Any, name: str, value: Any, *, merge: object = None, entity: int | None = None
) -> None:
    """Set one field of a material, or of an object component of `entity`."""
    title = f"Set {type(owner).__name__}.{name}"
    if entity and schema_of(type(owner)).is_frozen:  # copies of the entity share it
        with document.history.edit(title, Components(store_of(document.world), entity), merge=merge):
            document.world.add(entity, with_attribute(owner, name, value))
    else:
        with document.history.edit(title, FieldValue(owner, name, entity), merge=merge):
            setattr(owner, name, value)
        if isinstance(owner, Material):
            document.edited_resources[owner] = None


def set_uniform(document: Document, material: Material, name: str, value: Any) -> None:
    with document.history.edit("Set Uniform", Uniform(material, name), merge=(material, name)):
        material.uniforms[name] = value
    document.edited_resources[material] = None


def with_attribute(owner: Any, name: str, value: Any) -> Any:
    """Return a copy of a dataclass or a named tuple that differs in one field."""
    schema = schema_of(type(owner))
    if schema.nature is Nature.COLLECTION:
        return owner._replace(**{name: value})
    if schema.is_engine_value:  # its constructor checks it
        return dataclasses.replace(owner, **{name: value})
    twin = schema.blank()
    schema.fill(twin, schema.state_of(owner) | {name: value})
    return twin
