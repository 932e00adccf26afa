"""Stepping a world in a test, and watching what happens."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, SupportsIndex

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.record import public_fields
from mainframe_ecs.components.storage.component import Filter
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.views import EntityView, as_kinds
from mainframe_ecs.state.divergence import require_same
from mainframe_ecs.state.recording import Recording
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of

_LISTED = 6


def run_until(world: World, condition: Callable[[], object], *, limit: int = 600) -> int:
    """Step until a function of no arguments gives a true value, and return how many ticks that took.

    After `limit` ticks it fails, and shows the condition with the values that it uses.
    """
    __tracebackhide__ = True
    if not callable(condition):
        raise TypeError(f"condition is {checks.show(condition)}; give a function, such as lambda: body.on_floor")
    checks.function(condition)
    for ticks in range(checks.integer(limit, "limit", 0) + 1):
        if condition():
            return ticks
        if ticks < limit:
            world.step()
    state = f"tick {world.tick}{', paused' * world.paused}, with {world.stats.entities} entities"
    lines = [f"the condition was still false after {limit} ticks (now {state})", *_explained(world, condition)]
    raise AssertionError("\n  ".join(lines))


def _explained(world: World, condition: Callable[[], object]) -> list[str]:
    lines = []
    values = {}
    with suppress(OSError, TypeError):
        lines.append(" ".join(inspect.getsource(condition).split())[:300])
    with suppress(TypeError, ValueError):
        used = inspect.getclosurevars(condition)
        values = {**used.globals, **used.nonlocals}
    kinds = [each for each in values.values() if isinstance(each, type)]
    names = getattr(getattr(condition, "__code__", None), "co_names", ())
    for name, value in values.items():
        if not (value is world or inspect.ismodule(value) or callable(value)):
            with suppress(LookupError):  # a view of an entity that has gone
                lines.append(f"{name} = {_shown(world, value, kinds, names)}"[:500])
    return lines[: 1 + _LISTED]


def _shown(world: World, value: Any, kinds: list[type], names: tuple[str, ...]) -> str:
    """Describe a value. An entity's id comes with its position and the components that the condition names."""
    is_view = isinstance(value, EntityView)
    if is_view and (fields := [name for name in public_fields(type(value)) if name in names]):
        given = [f"{name}={checks.show(getattr(value, name))}" for name in fields]
        return f"{type(value).__name__}({', '.join(given)}, ...)"
    if not (isinstance(value, int | np.integer) and not isinstance(value, bool) and world.is_alive(value)):
        return checks.show(value)
    store = store_of(world)
    own = [*store.tables[store.ids.table.item(store.ids.index(value))].columns]
    own += store.objects.entities.get(int(value), {})
    shown = [
        _shown(world, world.get(value, kind), [], names)
        for kind in own
        if kind in kinds or kind.__name__ in (*names, "Position")
    ]
    return f"{value}" + (f", which as an entity has {', '.join(shown)}" if shown else "")


class CapturedEvents(list[Any]):
    """The events so far, in order. `ticks` has the tick of each. As a context manager, it stops at the end."""

    def __init__(self, world: World, kinds: tuple[type[Event], ...]) -> None:
        self.ticks: list[int] = []
        self._world = world
        self._kinds = tuple(dict.fromkeys(kinds))
        for kind in self._kinds:
            world.on(kind, self._add)

    def stop(self) -> None:
        for kind in self._kinds:
            self._world.off(kind, self._add)
        self._kinds = ()

    def clear(self) -> None:
        super().clear()
        self.ticks.clear()

    def pop(self, index: SupportsIndex = -1) -> Any:
        self.ticks.pop(index)
        return super().pop(index)

    def __delitem__(self, index: SupportsIndex | slice) -> None:
        super().__delitem__(index)
        del self.ticks[index]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def _add(self, event: Event) -> None:
        self.append(event)
        self.ticks.append(self._world.tick)


def capture_events(world: World, kind: type[Event], *more: type[Event]) -> CapturedEvents:
    """A list that fills with the events of some classes, over any number of steps."""
    return CapturedEvents(world, (kind, *more))


def assert_deterministic(
    build: Callable[[], World], *, ticks: int | None = None, recording: Recording | None = None, without: Filter = ()
) -> None:
    """Step two worlds from `build` side by side, and raise `DivergenceError` at their first difference.

    Both replay `recording`. `ticks` is by default its length, or else 300.
    """
    __tracebackhide__ = True
    first, second = worlds = [checks.instance(build(), "what build returned", World) for _ in range(2)]
    if first is second:
        raise ValueError("build returned the same world twice; have it make a new one")
    if recording is not None:
        for world in worlds:
            world.input.replay(recording)
    count = checks.integer(ticks, "ticks", 0) if ticks is not None else 300 if recording is None else recording.ticks
    for tick in range(count + 1):
        for world in worlds if tick else ():
            world.step()
        require_same(store_of(first), first.tick, *(world._fingerprint(as_kinds(without)) for world in worlds))
