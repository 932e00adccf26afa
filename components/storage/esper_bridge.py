"""The only module that knows esper's internals; the version is pinned for it.

esper keeps the current world in module globals, and every other one in a module-level map. A bridge puts its
context there only while it is entered, so a dropped world is plain garbage. The context's id counter and
entity map are stand-ins, which keep the store in step when esper code creates and deletes entities.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import esper

from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.table import stamp

Processor = esper.Processor
run_processors = esper.process
_esper: Any = esper
_REMEMBERED = 1024  # comings and goings of each class of object
_turn = threading.RLock()  # esper has one current world in a process, so threads take turns


class _Entities(dict[int, dict[type, Any]]):
    """esper's map from an entity to its objects."""

    def __init__(self, is_alive: Callable[[int], bool], counter: object) -> None:
        self.is_alive = is_alive
        self._counter = counter
        self.deleted: list[int] = []

    def __missing__(self, entity: int) -> dict[type, Any]:
        if not self.is_alive(entity) or entity in self.deleted:
            raise KeyError(entity)
        return _FirstObject(self, entity)

    def __delitem__(self, entity: int) -> None:
        self.pop(entity, None)
        self.deleted.append(entity)

    def clear(self) -> None:
        self.deleted.extend(self)
        super().clear()
        _esper._entity_count = self._counter  # esper.clear_database has just put its own in


class _FirstObject(dict[type, Any]):
    """The objects of an entity that has only array components: it enters esper when it gets one."""

    def __init__(self, entities: _Entities, entity: int) -> None:
        self._home = entities, entity

    def __setitem__(self, kind: type, component: Any) -> None:
        entities, entity = self._home
        entities.setdefault(entity, {})[kind] = component


class _Holders(set[int]):
    """The entities that have one class of object. esper's own functions edit it, so it notes when it changes."""

    version = 0

    def __init__(self, entities: Iterable[int]) -> None:
        super().__init__(entities)
        self.recent = deque[tuple[int, int]](maxlen=_REMEMBERED)  # versions, each with its entity

    def __iter__(self) -> Iterator[int]:
        """A set's own order depends on its history, which a restored world does not share."""
        return iter(sorted(super().__iter__(), key=INDEX.__and__))

    def add(self, entity: int) -> None:
        super().add(entity)
        self.version = stamp()
        self.recent.append((self.version, entity))

    def discard(self, entity: Any) -> None:
        super().discard(entity)
        self.version = stamp()
        self.recent.append((self.version, entity))


class _HoldersByKind(dict[type, _Holders]):
    def __setitem__(self, kind: type, entities: set[int]) -> None:
        super().__setitem__(kind, _Holders(entities))


class _Processors(list[Any]):
    """esper's list holds the schedule's wrappers, so `esper.remove_processor` must ask the schedule."""

    on_remove: Callable[[object], None]

    def remove(self, processor: Any) -> None:
        if processor in self:
            super().remove(processor)
        else:
            self.on_remove(processor)


class EsperBridge:
    """One world's esper context. Inside `with bridge:`, esper's module functions act on it."""

    def __init__(self, new_entity: Callable[[], int], is_alive: Callable[[int], bool]) -> None:
        counter = iter(new_entity, None)
        self.entities = _Entities(is_alive, counter)
        self.processors = _Processors()
        self._by_kind = _HoldersByKind()
        self.doomed: set[int] = set()
        self._caches: tuple[dict[Any, Any], ...] = ({}, {})
        self._name = f"mainframe_ecs {id(self)}"
        self._outer: list[str] = []
        self._scheduled: list[esper.Processor] = []
        self._context: tuple[Any, ...] = (
            *(counter, self._by_kind, self.entities, self.doomed, *self._caches),
            *(self.processors, {}, False, {}, {}),
        )

    def enter(self) -> None:
        _turn.acquire()
        if not self._outer:
            _esper._context_map[self._name] = self._context
        self._outer.append(esper.current_world)
        esper.switch_world(self._name)

    def leave(self, *error: object) -> None:
        esper.switch_world(self._outer.pop())
        if not self._outer:
            self._context = _esper._context_map.pop(self._name)
        _turn.release()

    __enter__ = enter
    __exit__ = leave

    def set_processors(self, processors: list[tuple[esper.Processor, int, object]]) -> None:
        """Each comes with its priority, and the game's own object in it for `esper.get_processor` to find."""
        for old in self._scheduled:
            self.processors.remove(old)
        _esper._processors_dict.clear()
        self._scheduled = [processor for processor, _, _ in processors]
        for processor, priority, inner in processors:
            esper.add_processor(processor, priority)
            if isinstance(inner, esper.Processor):
                _esper._processors_dict[type(inner)] = inner

    def take_deleted(self, *, doomed_too: bool) -> list[int]:
        """The entities that esper code deleted at once and, if asked, those it marked for deletion."""
        deleted = self.entities.deleted
        self.entities.deleted = []
        if doomed_too:
            deleted.extend(sorted(self.doomed))
            self.doomed.clear()
        return deleted

    def get(self, entity: int, kind: type) -> Any:
        """The object, or None."""
        objects = self.entities.get(entity, {})
        found = objects.get(filed_under(kind))
        return found if kind in objects or isinstance(found, kind) else None

    def all(self, kind: type) -> list[tuple[int, Any]]:
        """Each entity that has such an object, with the object, in order of id."""
        key = filed_under(kind)
        found = [(entity, self.entities[entity][key]) for entity in sorted(self._unordered(key))]
        return found if key is kind else [pair for pair in found if isinstance(pair[1], kind)]

    def kinds(self) -> list[type]:
        """Return the classes of which some entity has an object."""
        return [kind for kind, holders in self._by_kind.items() if holders]

    def count(self, kind: type) -> int:
        return len(self._by_kind.get(kind, ()))

    def holders(self, kind: type) -> list[int]:
        """Return the entities that have such an object, in no order."""
        if filed_under(kind) is kind:
            return list(self._unordered(kind))
        return [entity for entity, _ in self.all(kind)]

    def _unordered(self, kind: type) -> Iterable[int]:
        return set.__iter__(self._by_kind[kind]) if kind in self._by_kind else ()

    def version_of(self, kind: type) -> int:
        """Return a number that differs once an object of a class has come or gone. It is 0 if there is none."""
        holders = self._by_kind.get(kind)
        return holders.version if holders else 0

    def changed_since(self, kind: type, version: int) -> list[int] | None:
        """Return the entities whose object of a class came or went after a `version_of`, or None if it is too old."""
        entities: list[int] = []
        for when, entity in reversed(self._by_kind[kind].recent) if kind in self._by_kind else ():
            if when <= version:
                return entities
            entities.append(entity)
        return None

    def add(self, entities: Iterable[int], component: object) -> None:
        kind = filed_under(type(component))
        with self:
            for entity in entities:
                esper.add_component(entity, component, kind)

    def add_all(self, store: Any, objects: list[tuple[int, list[Any]]]) -> None:
        """Give each of some entities its objects, and tell the engine's own where they are."""
        with self:
            for entity, components in objects:
                for component in components:
                    esper.add_component(entity, component, filed_under(type(component)))
                    if isinstance(component, ObjectComponent):
                        component._attached(store, entity)

    def forget_all(self) -> list[dict[type, Any]]:
        """Take every entity out of esper, and return their objects."""
        objects = list(self.entities.values())
        for entity in list(self.entities):
            self.forget(entity)
        return objects

    def remove(self, entities: Iterable[int], kind: type) -> None:
        with self:
            for entity in entities:
                esper.try_remove_component(entity, filed_under(kind))
                if not self.entities.get(entity, True):
                    self.entities.pop(entity)

    def forget(self, entity: int) -> None:
        """Take a despawned entity out of esper."""
        for kind in self.entities.pop(entity):
            self._by_kind[kind].discard(entity)
        for cache in self._caches:
            cache.clear()


def filed_under(kind: type) -> type:
    return kind._kind if issubclass(kind, ObjectComponent) else kind
