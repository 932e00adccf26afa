"""The part of a world that reports: events, and components as they come and go."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar, overload

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.events import Event, Records
from mainframe_ecs.world.arguments import a_class, an_event_class
from mainframe_ecs.world.entities import Entities

Signal = TypeVar("Signal", bound=Event)
Watcher: TypeAlias = Callable[[Array], object]


class Handlers(Entities):
    def events(self, kind: type[Signal]) -> Records[Signal]:
        """A read-only record array: in a system, those since it last ran; outside, those of the last `step`."""
        return self._store.events.read(an_event_class(kind))

    @overload
    def on(self, kind: type[Signal], handler: Callable[[Signal], object]) -> Callable[[Signal], object]: ...
    @overload
    def on(self, kind: type[Signal]) -> Callable[[Callable[[Signal], object]], Callable[[Signal], object]]: ...
    def on(self, kind: type[Signal], handler: Callable[[Signal], object] | None = None) -> Any:
        """Call a handler with each event, after the system that emitted it. It also works as a decorator."""
        return _register(self._store.events.handlers, an_event_class(kind), handler)

    @overload
    def on_add(self, kind: type, handler: Watcher) -> Watcher: ...
    @overload
    def on_add(self, kind: type) -> Callable[[Watcher], Watcher]: ...
    def on_add(self, kind: type, handler: Watcher | None = None) -> Any:
        """Call a handler with the ids of entities that have just gained a component. It also works as a decorator."""
        return _register(self._store.lifecycle.on_add, _a_component_class(kind), handler)

    @overload
    def on_remove(self, kind: type, handler: Watcher) -> Watcher: ...
    @overload
    def on_remove(self, kind: type) -> Callable[[Watcher], Watcher]: ...
    def on_remove(self, kind: type, handler: Watcher | None = None) -> Any:
        """Call a handler with the ids of entities that are about to lose a component, or be despawned with it."""
        return _register(self._store.lifecycle.on_remove, _a_component_class(kind), handler)

    def off(self, kind: type, handler: Callable[[Any], object]) -> None:
        """Remove a handler that was given to `on`, `on_add` or `on_remove`."""
        lifecycle = self._store.lifecycle
        registers = (self._store.events.handlers, lifecycle.on_add, lifecycle.on_remove)
        holding = [handlers for handlers in registers if handler in handlers.get(a_class(kind), ())]
        if not holding:
            raise ValueError(f"{handler!r} does not handle {kind.__name__}; pass what was given to world.on")
        for handlers in holding:
            handlers[kind] = [each for each in handlers[kind] if each != handler]
            if not handlers[kind]:
                del handlers[kind]


def _register(handlers: dict[type, list[Any]], kind: type, handler: Any) -> Any:
    if handler is None:
        return partial(_register, handlers, kind)
    handlers[kind] = [*handlers.get(kind, ()), checks.function(handler)]  # the old list may be in use
    return handler


def _a_component_class(kind: Any) -> type:
    if issubclass(a_class(kind), Event):
        raise TypeError(f"{kind.__name__} is an event, not a component; handle it with world.on")
    return a_class(kind)
