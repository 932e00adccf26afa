"""The part of a world that holds things: entities, components, the tree and events."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.storage.bundle import Bundle
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.ids import INDEX, is_one
from mainframe_ecs.components.storage.query import Filter, Query, as_kinds
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.world.arguments import a_class, a_function

Kind = TypeVar("Kind")
Signal = TypeVar("Signal", bound=Event)


class Entities:
    _store: Store

    # Entities

    def spawn(self, *components: object, parent: int | None = None, name: str | None = None) -> int:
        _check_name(name)
        entity = int(self.spawn_batch(1, *components, parent=parent)[0])
        if name is not None:
            self._store.tree.names[entity & INDEX] = name
        return entity

    def spawn_batch(self, count: int, *components: object, parent: Any = None) -> Array:
        """Each field, and `parent`, is one value for all or an array with a row for each."""
        count = checks.integer(count, "count", 0, 2**31 - 2)
        parents = None if parent is None else self._parents(parent, count)
        return self._store.spawn(count, Bundle(components, count), parents)

    def despawn(self, entities: Any) -> None:
        """Their descendants go with them."""
        self._store.despawn(self._store.ids.checked(entities))

    def is_alive(self, entities: Any) -> Any:
        ids = self._store.ids
        return ids.is_alive(int(entities)) if is_one(entities) else ids.are_alive(ids.as_array(entities))

    # Components

    def add(self, entities: Any, *components: object) -> None:
        """Add components, replacing any of the same type."""
        entities = self._store.ids.checked(entities)
        self._store.add(entities, Bundle(components, len(entities)))

    def remove(self, entities: Any, *kinds: type) -> None:
        """Remove components from those of the entities that have them."""
        self._store.remove(self._store.ids.checked(entities), tuple(map(a_class, kinds)))

    def has(self, entities: Any, kind: type) -> Any:
        found = self._store.has(self._store.ids.checked(entities), a_class(kind))
        return bool(found[0]) if is_one(entities) else found

    def get(self, entities: Any, kind: type[Kind]) -> Kind:
        """For one id, a live view that stays valid when rows move. For many, read-only copies."""
        found: Kind = self._store.get(entities, kind)
        return found

    def set(self, entities: Any, *components: object, **fields: Any) -> None:
        """Overwrite whole components, `set(ids, Position(xy))`, or some fields, `set(ids, Sprite, frame=2)`."""
        if not fields:
            entities = self._store.ids.checked(entities)
            return self._store.set(entities, Bundle(components, len(entities)))
        kind = components[0] if len(components) == 1 else None
        if not (isinstance(kind, type) and issubclass(kind, Component)):
            raise TypeError(
                f"fields need their component's class; write set(entities, Class, {next(iter(fields))}=...)"
            )
        self._store.select(entities, kind).assign_all(fields)

    def query(
        self, *kinds: type, optional: Filter = (), without: Filter = (), readonly: Filter = (), changed: Filter = ()
    ) -> Query:
        """Loop over it to get, for each matching table, a tuple with a view of each component.

        `optional` components follow the others, as None where a table lacks them. `readonly` ones cannot be
        written, so they are not marked as changed. With `changed`, a system gets only the tables in which one
        of those components has changed since it last ran. Structural changes wait for the end of the loop.
        """
        return Query(self._store, kinds, *map(as_kinds, (optional, without, readonly, changed)))

    def objects(self, kind: type[Kind]) -> list[tuple[int, Kind]]:
        """Each entity that has an object component, with the object."""
        if issubclass(a_class(kind), Component):
            raise TypeError(f"{kind.__name__} is an array component; loop over world.query({kind.__name__})")
        return self._store.objects.all(kind)

    def count(self, *kinds: type, without: Filter = ()) -> int:
        """How many entities have all of some components, of either kind."""
        store, unwanted = self._store, as_kinds(without)
        if all(issubclass(a_class(kind), Component) for kind in (*kinds, *unwanted)):
            return self.query(*kinds, without=unwanted).count()
        entities = store.ids.live[store.ids.live > 0]
        for kind in sorted((*kinds, *unwanted), key=lambda kind: not issubclass(kind, Component)):
            entities = entities[store.has(entities, kind) != (kind in unwanted)]
        return len(entities)

    # The tree

    def parent(self, entities: Any) -> Any:
        """For one entity, its parent or None. For many, an array with 0 for a root."""
        parents = self._store.tree.parent[self._store.ids.checked(entities) & INDEX]
        found = np.maximum(self._store.ids.live[parents], 0)
        return (int(found[0]) or None) if is_one(entities) else found

    def set_parent(self, entities: Any, parent: Any) -> None:
        """Make entities the last children of `parent`, or roots with None. They keep their local transforms."""
        entities = self._store.ids.checked(entities)
        self._store.set_parent(
            entities, np.zeros(1, np.int64) if parent is None else self._parents(parent, len(entities))
        )

    def children(self, entity: int) -> Array:
        """In draw order."""
        return np.asarray(self._store.ids.live[self._store.tree.children(self._store.ids.index(entity))])

    def name(self, entity: int) -> str | None:
        return self._store.tree.names.get(self._store.ids.index(entity))

    def set_name(self, entity: int, name: str | None) -> None:
        names, index = self._store.tree.names, self._store.ids.index(entity)
        _check_name(name)
        names.pop(index, None)
        if name is not None:
            names[index] = name

    def find(self, path: str, *, under: int | None = None) -> int:
        """The first entity with a name, or at the end of a path of names such as "Objects/Hero"."""
        tree = self._store.tree
        index = tree.find(checks.instance(path, "path", str), 0 if under is None else self._store.ids.index(under))
        if index is None:
            raise KeyError(f"no entity is named {path!r}; {checks.nearest(path, dict.fromkeys(tree.names.values()))}")
        return int(self._store.ids.live[index])

    # Events

    def emit(self, event: Event) -> None:
        records = checks.instance(event, "event", Event)._as_array()
        if len(records):
            self._store.events.emit_records(type(event), records)
        self._store.settle()

    def events(self, kind: type[Event]) -> Any:
        """A read-only record array: in a system, those since it last ran; outside, those of the last `step`."""
        return self._store.events.read(_an_event_class(kind))

    @overload
    def on(self, kind: type[Signal], handler: Callable[[Signal], object]) -> Callable[[Signal], object]: ...
    @overload
    def on(self, kind: type[Signal]) -> Callable[[Callable[[Signal], object]], Callable[[Signal], object]]: ...
    def on(self, kind: type[Signal], handler: Callable[[Signal], object] | None = None) -> Any:
        """Call a handler with each event, after the system that emitted it. It also works as a decorator."""
        handlers = self._store.events.handlers
        if handler is None:
            return partial(self.on, _an_event_class(kind))
        handlers[kind] = [*handlers.get(_an_event_class(kind), ()), a_function(handler)]
        return handler

    def off(self, kind: type[Signal], handler: Callable[[Signal], object]) -> None:
        handlers = self._store.events.handlers
        if handler not in handlers.get(kind, ()):
            raise ValueError(f"{handler!r} does not handle {kind.__name__}; pass what was given to world.on")
        handlers[kind] = [each for each in handlers[kind] if each != handler]

    def _parents(self, parent: Any, count: int) -> Array:
        parents = self._store.ids.checked(parent)
        if not is_one(parent) and len(parents) != count:
            raise ValueError(f"parent has {len(parents)} ids for {count} entities; give one id, or one each")
        return parents


def _check_name(name: Any) -> None:
    if name is not None and not checks.instance(name, "name", str):
        raise ValueError("name is empty; give some text, or None")


def _an_event_class(kind: Any) -> type[Event]:
    if not (isinstance(kind, type) and issubclass(kind, Event)):
        raise TypeError(f"{checks.show(kind)} is not an event class; give a subclass of Event")
    return kind
