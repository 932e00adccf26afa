"""How an instance differs from its prefab, and taking back one difference."""

import copy
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.schema.record import public_fields
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.control import Rect
from mainframe_ecs.editor import kinds, nodes
from mainframe_ecs.editor.branches import in_drawing_order
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.mementos import TRANSFORM, Components
from mainframe_ecs.editor.prefabs import instance_at
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.state.digests import digest, named_parts
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.scene import Instance, Prefab
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of


class Override(NamedTuple):
    """A field that differs or, with no `name`, a component that was added or removed."""

    kind: type
    name: str = ""


CELLS = Override(TileMapLayer, "cells")  # which are no field


class _Originals:
    """A world with one untouched instance of each prefab, to compare with."""

    def __init__(self, store: Store) -> None:
        self.world = World()
        self._entities: dict[Prefab, list[int]] = {}

    def of(self, prefab: Prefab) -> list[int]:
        if prefab not in self._entities:
            root = self.world.instantiate(prefab.scene)
            self._entities[prefab] = in_drawing_order(store_of(self.world), [root]).tolist()
        return self._entities[prefab]


class Member:
    """An entity of an instance, beside the prefab's own."""

    def __init__(self, document: Document, entity: int, root: int, instance: Instance) -> None:
        originals = store_of(document.world).service(_Originals)
        self.entity = entity
        self.root = root
        self.instance = instance
        self._document = document
        self._world = originals.world
        self._originals = originals.of(instance.prefab)
        self._original = self._originals[(instance.members == entity).argmax()]

    @classmethod
    def of(cls, document: Document, entity: int) -> "Member | None":
        """Return an entity as a part of the outermost instance that it came with, if there is one."""
        for root in reversed(document.lineage(entity)):
            if (instance := instance_at(document, root)) and (instance.members == entity).any():
                return cls(document, entity, root, instance)
        return None

    def overrides(self) -> list[Override]:
        """Where an instance stands is its own, and no override."""
        world = self._document.world
        store = store_of(self._world)
        had = {*store.tables[store.ids.table[store.ids.index(self._original)]].columns}
        had |= store.objects.entities.get(self._original, {}).keys()
        has = kinds.kinds_on(self._document, self.entity)
        skipped: set[type] = {Rect, Foreign, *([Position] if self.entity == self.root or Rect in has else [])}
        found = [Override(kind) for kind in sorted(had - {*has, *skipped}, key=lambda each: each.__name__)]
        for kind in (each for each in has if each not in skipped):
            if kind not in had and kind not in TRANSFORM:
                found.append(Override(kind))
                continue
            own: object = world.get(self.entity, kind)
            names = [name for name in kinds.editable_fields_of(kind) if hasattr(own, name)]
            found += [Override(kind, each) for each in names if self._differs(kind, each, getattr(own, each))]
            if kind is TileMapLayer and _cells_of(own) != _cells_of(self._world.get(self._original, kind)):
                found.append(CELLS)
        return found

    def revert(self, override: Override) -> None:
        document = self._document
        world = document.world
        kind, name = override
        if not self._world.has(self._original, kind):
            return kinds.remove_component(document, [self.entity], kind)
        if override == CELLS:
            return self._revert_cells()
        if name and issubclass(kind, Component):
            return nodes.set_field(document, self.entity, kind, name, self._value(kind, name))
        if name:
            owner: object = world.get(self.entity, kind)
            return nodes.set_setting(document, owner, name, self._value(kind, name), entity=self.entity)
        lacking = [kind, *(each for each in kinds.brought_by(kind) if not world.has(self.entity, each))]
        with document.history.edit(f"Add {kind.__name__}", Components(store_of(world), self.entity)):
            if rivals := kinds.rivals_of(kinds.kinds_on(document, self.entity), kind):
                world.remove(self.entity, *rivals)
            world.add(self.entity, *map(self._component, lacking))

    def _revert_cells(self) -> None:
        """Put a copy of the prefab's layer in its place, with the instance's own settings."""
        world = self._document.world
        own = world.get(self.entity, TileMapLayer)
        layer = self._component(TileMapLayer)
        for name in kinds.editable_fields_of(TileMapLayer):
            setattr(layer, name, getattr(own, name))
        with self._document.history.edit("Revert Cells", Components(store_of(world), self.entity)):
            world.add(self.entity, layer)

    def _differs(self, kind: type, name: str, value: Any) -> bool:
        original = self._value(kind, name)
        if value is original or isinstance(value, Resource):
            return bool(value != original)
        if isinstance(value, np.ndarray | int | float | str):
            return not np.array_equal(value, original)
        return digest(value) != digest(original)

    def _value(self, kind: type, name: str) -> Any:
        """Return a copy of the prefab's value of a field, with the instance's ids."""
        schema = schema_of(kind)
        if not self._world.has(self._original, kind):
            return schema.fields[name].default
        value = getattr(self._world.get(self._original, kind), name, None)
        is_entity = schema.fields[name].is_entity
        if issubclass(kind, Component) and not (is_entity or schema.fields[name].holds):
            return copy.copy(value)
        return Copier(self._renumbered)(value, is_entity or schema.id_places.get(name, False))

    def _component(self, kind: type) -> object:
        if issubclass(kind, Component):
            return kind(**{name: self._value(kind, name) for name in public_fields(kind)})
        return Copier(self._renumbered)(self._world.get(self._original, kind))

    def _renumbered(self, entity: int) -> int:
        return int(self.instance.members[self._originals.index(entity)]) if entity in self._originals else 0


def _cells_of(layer: object) -> object:
    return named_parts(layer)["cells"]


def structure_changes(document: Document, root: int, instance: Instance) -> tuple[list[int], list[str]]:
    """Return the entities that were added under an instance, and the names of the prefab's that it has lost."""
    originals = store_of(document.world).service(_Originals)
    members = instance.members.tolist()
    inside = in_drawing_order(store_of(document.world), [root]).tolist()
    kept = set(members).intersection(inside)
    added = [each for each in inside if each not in kept and document.world.parent(each) in kept]
    lost = [own for own, each in zip(originals.of(instance.prefab), members, strict=True) if each not in kept]
    return added, [originals.world.name(each) or "an entity" for each in lost]
