"""Joins the runner of scripts to a world: to its schedule, and to its snapshots."""

import warnings
from collections.abc import Coroutine
from contextlib import AbstractContextManager
from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.scripts.runner import Runner, Script, is_unstarted
from mainframe_ecs.world.schedule import Scheduler, Stage

_NAMED = 3  # scripts in a warning


class Scripts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._runner = Runner(store)
        self._system = store.service(Scheduler).add("scripts", Stage.UPDATE, self._step, True)
        self._system.read_to = store.events.serial  # the log keeps the events from here on
        self._has_warned = False

    def start(self, coroutine: Any, owner: int | None, when_paused: bool) -> Script[Any]:
        if not isinstance(coroutine, Coroutine):
            name = getattr(coroutine, "__name__", "cutscene") if callable(coroutine) else "cutscene"
            raise TypeError(
                f"the script is {checks.show(coroutine)}; give a call of an async function, as in world.start({name}())"
            )
        try:
            if owner is not None:
                self._store.ids.index(owner)
            when_paused = checks.flag(when_paused, "when_paused")
        except Exception:
            if is_unstarted(coroutine):
                coroutine.close()  # or Python would warn that it was never awaited
            raise
        return Script(self._runner.start(coroutine, int(owner or 0), when_paused, None))

    def warn_of_snapshot(self, without: tuple[type, ...]) -> None:
        """Say once that scripts are left out, since a game may take a snapshot in every tick."""
        if self._has_warned or Script in without or not (names := self.names()):
            return
        listed = ", ".join(map(repr, names[:_NAMED])) + (" and others" if len(names) > _NAMED else "")
        warnings.warn(
            f"scripts, like alarms, are not saved, so this snapshot lacks {listed}; use keyframes (an "
            "AnimationPlayer) for a sequence that must go on after a load, or accept it with without=mf.Script",
            stacklevel=3,
        )
        self._has_warned = True

    def names(self) -> list[str]:
        """Return the names of the scripts that have not ended, once each."""
        return list(dict.fromkeys(task.name for task in self._runner.tasks if not task.is_orphan()))

    def restoring(self) -> AbstractContextManager[None]:
        return self._runner.restoring()

    def _step(self, dt: float) -> None:
        self._runner.step()
        self._system.read_to = self._runner.listeners.read_to
