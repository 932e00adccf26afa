"""Systems that most games do without. Each is imported, and run, only once a world has had its component."""

from collections.abc import Callable
from functools import partial

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.stand_ins import Owner

Step = Callable[[float], object]


def _lifetimes(store: Store) -> Step:
    from mainframe_ecs.systems.animation.lifetimes import end_lifetimes

    return partial(end_lifetimes, store)


def _ray_casts(store: Store) -> Step:
    from mainframe_ecs.systems.physics.ray_casts import cast_rays

    return partial(cast_rays, store)


def _notifiers(store: Store) -> Step:
    from mainframe_ecs.systems.canvas.notifiers import Notifiers

    return Notifiers(store).step


def _sound_players(store: Store) -> Step:
    from mainframe_ecs.systems.sound.players import SoundPlayers

    return SoundPlayers(store, store.service(Owner).world.audio).step


# By the module of their component, in the order in which they run. They run during a pause too, and see `store.paused`.
_LOADERS: dict[str, Callable[[Store], Step]] = {
    "mainframe_ecs.components.animation.lifetime": _lifetimes,
    "mainframe_ecs.components.physics.ray_cast": _ray_casts,
    "mainframe_ecs.components.canvas.notifier": _notifiers,
    "mainframe_ecs.components.sound.player": _sound_players,
}


class OnDemand:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kinds = store.columns_by_kind  # it only grows
        self._known = 0
        self._steps: dict[str, Step] = {}

    def step(self, dt: float) -> None:
        if self._known != len(self._kinds):
            self._load()
        if self._steps:
            for module in _LOADERS:
                if step := self._steps.get(module):
                    step(dt)
                    if self._known != len(self._kinds):  # a despawn's handlers may have brought in a later one
                        self._load()

    def _load(self) -> None:
        modules = {kind.__module__ for kind in self._kinds}
        self._steps = {
            module: self._steps.get(module) or load(self._store)
            for module, load in _LOADERS.items()
            if module in modules
        }
        self._known = len(self._kinds)
