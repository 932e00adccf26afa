"""The one list of the features that most games do without. Each is imported, and run, once a world has used it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.stand_ins import Owner
from mainframe_ecs.world.schedule import Stage

Step = Callable[[float], object]


def _animation_players(store: Store) -> Step:
    from mainframe_ecs.systems.animation.keyframes import start_players

    return start_players(store, store.service(Owner).world.audio)


def _path_followers(store: Store) -> Step:
    from mainframe_ecs.components.animation.follower import PathFollower
    from mainframe_ecs.components.animation.following import follow

    return lambda dt: None if store.paused else follow(store, PathFollower, dt)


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


def _particles(store: Store) -> Step:
    from mainframe_ecs.systems.particles.emitters import Emitters

    return store.service(Emitters).step


def _screen_effects(store: Store) -> None:
    from mainframe_ecs.systems.canvas import drawables
    from mainframe_ecs.systems.canvas.effects import ScreenEffects

    drawables.register(store, ScreenEffects)


def _interface(store: Store) -> object:
    from mainframe_ecs.world.ui import Interface

    world = store.service(Owner).world
    return Interface(store, world.input, world.resources)


def _scripts(store: Store) -> object:
    from mainframe_ecs.world.scripts import Scripts

    return Scripts(store)


class Feature(NamedTuple):
    name: str
    module: str  # of its component
    start: Callable[[Store], Any]
    stage: Stage | None = Stage.TRANSFORM  # of the step that `start` returns; None if it schedules its own systems


# Their steps run in this order. They run during a pause too, and see `store.paused`.
_FEATURES = (
    # These two move things just before physics, so that a lift carries its riders in the same tick.
    Feature("animation players", "mainframe_ecs.components.animation.player", _animation_players, Stage.PHYSICS),
    Feature("path followers", "mainframe_ecs.components.animation.follower", _path_followers, Stage.PHYSICS),
    Feature("lifetimes", "mainframe_ecs.components.animation.lifetime", _lifetimes),
    Feature("ray casts", "mainframe_ecs.components.physics.ray_cast", _ray_casts),
    Feature("notifiers", "mainframe_ecs.components.canvas.notifier", _notifiers),
    Feature("sound players", "mainframe_ecs.components.sound.player", _sound_players),
    Feature("particles", "mainframe_ecs.components.particles.particles", _particles),
    Feature("screen effects", "mainframe_ecs.components.canvas.effect", _screen_effects, stage=None),
    Feature("ui", "mainframe_ecs.components.ui.control", _interface, stage=None),
    Feature("scripts", "mainframe_ecs.systems.scripts.runner", _scripts, stage=None),  # `world.start` starts it
)


def offer_features(store: Store) -> None:
    features = store.service(Features)
    for name, module, start, _ in _FEATURES:
        features.starters[name] = partial(start, store)
        features.names_by_module[module] = name


class OnDemand:
    """A system that starts the features that are due, and runs those of one stage."""

    def __init__(self, store: Store, stage: Stage) -> None:
        self._kinds = store.columns_by_kind
        self._features = store.service(Features)
        self._names = [feature.name for feature in _FEATURES if feature.stage is stage]

    def step(self, dt: float) -> None:
        features = self._features
        if features.kinds_followed != len(self._kinds):
            features.follow()
        if features.started:
            for name in self._names:
                if step := features.started.get(name):
                    step(dt)
                    if features.kinds_followed != len(self._kinds):  # a handler may have brought in a later one
                        features.follow()
