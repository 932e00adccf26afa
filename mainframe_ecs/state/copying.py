"""Copying a game's objects into and out of scenes: resources stay shared, and entities are renumbered."""

import copy
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.schema.annotations import Entity, IdPlaces, ids_of_item, ids_of_values
from mainframe_ecs.components.schema.recipes import Recipe, own_recipe
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.schema import (
    ATOMS,
    Nature,
    Schema,
    is_engine_class,
    is_standard,
    per_class,
    schema_of,
)
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.views import EntityView, entity_view, viewed
from mainframe_ecs.state.stand_ins import Owner, ViewOf, WorldPart

SHARED_KINDS = (Resource, Shape)  # every copy shares these, and a file holds each once


@per_class
def is_never_copied(kind: type) -> bool:
    """Whether a class is a text, a resource or a shape, which is most of what array components hold."""
    return kind is str or issubclass(kind, SHARED_KINDS)


class Copier:
    """One copy of many values, in which what was shared is shared still.

    Values that come `out_of` a world get stand-ins for its parts, and those that go `into` one get its own parts.
    `members` are the identities of the object components that are being copied, unless a whole world is.
    """

    def __init__(
        self,
        renumber: Callable[[int], int] | None = None,
        *,
        out_of: Store | None = None,
        into: Store | None = None,
        members: Container[int] | None = None,
    ) -> None:
        self._renumber = renumber
        self._into = into
        self._members = members
        self._copies: dict[int, tuple[Any, Any]] = {}  # each beside its original, so that no identity is reused
        self._unfilled: list[Any] = []
        if out_of:
            self._copies = {id(pair[0]): pair for pair in out_of.service(Owner).stand_ins()}

    def __call__(self, value: Any, ids: IdPlaces = False) -> Any:
        twin = self._copy(value, ids)
        while self._unfilled:
            self._fill(self._unfilled.pop())
        return twin

    def substitute(self, value: Any, twin: Any) -> Any:
        """Say what a value's copy is."""
        self._copies[id(value)] = value, twin
        return twin

    def _copy(self, value: Any, ids: IdPlaces) -> Any:
        kind: Any = type(value)
        if ids is True and (kind is int or isinstance(value, np.integer)):
            return self._entity(value)
        if kind in ATOMS:
            return value
        if id(value) in self._copies:
            return self._copies[id(value)][1]
        schema = schema_of(kind)
        match schema.nature:
            case Nature.CONFIGURABLE:
                twin = self.substitute(value, value._copy())
                return twin if is_engine_class(kind) else self._with_attributes(twin, schema.added_by_subclass(value))
            case Nature.SHARED | Nature.ATOM:
                return value
            case Nature.ENTITY:
                return self._entity(value)
            case Nature.COLLECTION if isinstance(value, tuple | frozenset):
                return self._tuple(value, schema, ids)
            case Nature.COLLECTION:
                return self._collection(value, schema, ids)
            case Nature.OBJECT:
                return self._engine_value(value) if schema.is_engine_value else self._object(value, schema)
            case Nature.ARRAY if value.dtype != object:
                return self.substitute(value, self._array(value, ids))
        return self._made(value)

    def _entity(self, value: Any) -> Any:
        return value if self._renumber is None else Entity(self._renumber(int(value)))

    def _array(self, value: Any, ids: IdPlaces) -> Any:
        if ids and self._renumber and value.dtype.kind == "i":
            return np.array(list(map(self._renumber, value.ravel().tolist())), np.int64).reshape(value.shape)
        return copy.deepcopy(value)

    def _items(self, value: Any, ids: IdPlaces) -> list[Any]:
        return [self._copy(each, ids_of_item(ids, at)) for at, each in enumerate(value)]

    def _tuple(self, value: Any, schema: Schema, ids: IdPlaces) -> Any:
        kind: Any = schema.kind
        is_named = hasattr(kind, "_make")
        items = self._items(
            value, tuple(schema.id_places.get(name, False) for name in kind._fields) if is_named else ids
        )
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return kind._make(items) if is_named else kind(items)

    def _collection(self, value: Any, schema: Schema, ids: IdPlaces) -> Any:
        twin = self.substitute(value, copy.copy(value))
        twin.clear()
        if isinstance(value, dict):
            for key, each in value.items():
                twin[self._copy(key, ids_of_item(ids, 0))] = self._copy(each, ids_of_values(ids))
        else:
            (twin.update if isinstance(value, set) else twin.extend)(self._items(value, ids))
        return twin if is_standard(schema.kind) else self._with_attributes(twin, schema.attributes_of(value))

    def _with_attributes(self, twin: Any, attributes: dict[str, Any]) -> Any:
        if attributes:
            schema = schema_of(type(twin))
            places = schema.id_places
            schema.fill(twin, {name: self._copy(each, places.get(name, False)) for name, each in attributes.items()})
        return twin

    def _engine_value(self, value: Any) -> Any:
        if isinstance(value, WorldPart) and self._into:
            return self._into.service(Owner).resolve(value)
        return self._view(value.entity, value.kind) if isinstance(value, ViewOf) else value

    def _view(self, entity: int, kind: type) -> Any:
        entity = self._entity(entity)
        return entity_view(self._into, entity, kind) if self._into else ViewOf(Entity(entity), kind)

    def _object(self, value: Any, schema: Schema) -> Any:
        twin = self.substitute(value, schema.blank())
        if schema.can_wait:
            self._unfilled.append(value)
            return twin
        schema.fill(twin, schema.state_of(value))  # for its hash, if a set that it holds holds it
        differs = self._fill(value)
        return twin if differs or not schema.is_frozen else self.substitute(value, value)

    def _fill(self, value: Any) -> bool:
        """Give a copy its attributes, and return whether any is not the original's own."""
        schema = schema_of(type(value))
        places = schema.id_places
        before = schema.state_of(value)
        after = {name: self._copy(each, places.get(name, False)) for name, each in before.items()}
        schema.fill(self._copies[id(value)][1], after)
        return any(after[name] is not each for name, each in before.items())

    def _made(self, value: Any) -> Any:
        if isinstance(value, EntityView):
            return self._view(*viewed(value))
        if self._belongs_elsewhere(value):
            return value
        if (recipe := own_recipe(value)) is not None:
            make, *parts = recipe
            twin = Recipe(make, *(self._copy(each, False) for each in parts))
            return self.substitute(value, twin.finish(make(*twin.arguments)))
        try:
            return value if callable(value) else self.substitute(value, copy.deepcopy(value))
        except TypeError:  # it is outside the game, as a file or a lock is
            return value

    def _belongs_elsewhere(self, value: Any) -> bool:
        """Whether it is built on object components that are not being copied, as a prefab's `NavGrid` is."""
        if self._members is None or not hasattr(type(value), "__built_on__"):
            return False
        return not any(id(each) in self._members for each in value.__built_on__())
