"""Players and then followers. They move just before physics, so that bodies carry their riders in the same tick."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mainframe_ecs.components.storage.store import Store

_PLAYER = "mainframe_ecs.components.animation.player"
_FOLLOWER = "mainframe_ecs.components.animation.follower"


class Keyframes:
    """Each part is loaded when the world first has its component."""

    def __init__(self, store: Store, audio: Callable[[], Any]) -> None:
        self._store = store
        self._audio = audio
        self._kinds = store.columns_by_kind
        self._known = 0
        self._steps: list[Callable[[float], None]] = []

    def step(self, dt: float) -> None:
        if len(self._kinds) != self._known:
            self._known = len(self._kinds)
            modules = {kind.__module__ for kind in self._kinds}
            self._steps = [
                load() for name, load in ((_PLAYER, self._players), (_FOLLOWER, self._followers)) if name in modules
            ]
        for step in self._steps:
            step(dt)

    def _players(self) -> Callable[[float], None]:
        from mainframe_ecs.components.animation.outbox import Outbox
        from mainframe_ecs.components.animation.player import AnimationPlayer
        from mainframe_ecs.components.animation.playheads import Playheads

        self._store.service(Outbox).audio = self._audio
        return partial(self._store.service(Playheads).advance, AnimationPlayer)

    def _followers(self) -> Callable[[float], None]:
        from mainframe_ecs.components.animation.follower import PathFollower
        from mainframe_ecs.components.animation.following import follow

        return lambda dt: None if self._store.paused else follow(self._store, PathFollower, dt)
