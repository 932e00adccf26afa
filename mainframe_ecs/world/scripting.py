"""The part of a world that starts scripts, and makes the waits that they await."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.world.arguments import an_event_class
from mainframe_ecs.world.entities import Entities

if TYPE_CHECKING:  # a game without scripts never loads these
    from mainframe_ecs.systems.scripts.runner import Script
    from mainframe_ecs.world.scripts import Scripts

Result = TypeVar("Result")
Signal = TypeVar("Signal", bound=Event)


class Scripting(Entities):
    def start(
        self, script: Coroutine[Any, Any, Result], *, owner: int | None = None, when_paused: bool = False
    ) -> "Script[Result]":
        """Run a call of an `async` function: at once up to its first `await`, and from there on the tick clock.

        It is cancelled when its `owner` is despawned. It is code, so it is not saved.
        """
        scripts: Scripts = self._store.service(Features).use("scripts")
        return scripts.start(script, owner, when_paused)

    def wait(self, seconds: float = 0) -> Awaitable[None]:
        """Await this to go on in the tick that completes `seconds` or, by default, in the next."""
        from mainframe_ecs.systems.scripts.waits import Time

        return Time(self._store, checks.number(seconds, "seconds", 0))

    def wait_for(self, kind: type[Signal], /, **fields: Any) -> Awaitable[Signal]:
        """Await this for the next event of a class whose fields have the given values, such as `entity=door`."""
        from mainframe_ecs.systems.scripts.waits import NextEvent

        return NextEvent(self._store, an_event_class(kind), fields)

    def wait_until(self, condition: Callable[[], Result]) -> Awaitable[Result]:
        """Await this for the first true value of a function, which is called once in each tick."""
        from mainframe_ecs.systems.scripts.waits import Condition

        return Condition(self._store, checks.function(condition))

    def wait_any(self, *waits: Awaitable[Any]) -> Awaitable[tuple[int, Any]]:
        """Await this for the place and the result of the first to end. Calls of `async` functions end with it."""
        from mainframe_ecs.systems.scripts.waits import Several

        return Several(self._store, waits, needs_all=False)

    def wait_all(self, *waits: Awaitable[Any]) -> Awaitable[list[Any]]:
        """Await this for the results of waits, tweens, scripts and calls of `async` functions, which go on together."""
        from mainframe_ecs.systems.scripts.waits import Several

        return Several(self._store, waits, needs_all=True)


def running_scripts(store: Store) -> "Scripts | None":
    """Return None if the world has never started a script."""
    return store.service(Features).started.get("scripts")
