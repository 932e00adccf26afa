"""The world: the face over a store, its schedule and the engine's systems."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, overload

import numpy as np

from mainframe_ecs.components.canvas.item import TextureFilter
from mainframe_ecs.components.canvas.viewport import Viewport, carry_over
from mainframe_ecs.components.input.controls import current_of
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.component import Filter
from mainframe_ecs.components.storage.esper_bridge import Processor
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.storage.ids import is_one
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.views import as_kinds
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.state.stand_ins import Owner
from mainframe_ecs.systems.animation.flipbooks import animate
from mainframe_ecs.systems.animation.timers import Timers
from mainframe_ecs.systems.physics.space import Space, checked_gravity
from mainframe_ecs.systems.tiles.chunks import Chunks
from mainframe_ecs.systems.tiles.streaming import Streaming
from mainframe_ecs.systems.transforms.cameras import move_cameras
from mainframe_ecs.systems.transforms.propagation import Transforms
from mainframe_ecs.world.arguments import a_name
from mainframe_ecs.world.coordinates import Coordinates
from mainframe_ecs.world.handlers import Handlers
from mainframe_ecs.world.hierarchy import Hierarchy
from mainframe_ecs.world.input import Input
from mainframe_ecs.world.on_demand import OnDemand, offer_features
from mainframe_ecs.world.schedule import Schedule, Scheduler, Stage
from mainframe_ecs.world.scripting import Scripting, running_scripts
from mainframe_ecs.world.timing import Timing
from mainframe_ecs.world.unused import RELEASE_TICKS, release_unused

if TYPE_CHECKING:  # these load when they are first used, which keeps a world quick to import
    from mainframe_ecs.components.sound.audio import Audio
    from mainframe_ecs.state.fingerprints import Fingerprint
    from mainframe_ecs.state.scene import Scene
    from mainframe_ecs.world.physics import Physics
    from mainframe_ecs.world.ui import Interface

Resource = TypeVar("Resource")
Other = TypeVar("Other")
SystemFunction = TypeVar("SystemFunction", bound=Callable[["World", float], object])
_watchers: ContextVar[tuple[Callable[["World"], None], ...]] = ContextVar("watchers", default=())


@dataclass(frozen=True, slots=True)
class WorldStats:
    """Counts as of now. `chunks_loaded`, `chunks_rebuilt` and `system_seconds` are totals for the last `step`."""

    entities: int
    tables: int
    chunks: int
    chunks_loaded: int
    chunks_rebuilt: int
    box2d_bodies: int
    system_seconds: dict[str, float]


class Resources(dict[type, Any]):
    """A world's one-of-a-kind objects, by their class."""

    if TYPE_CHECKING:  # a key is any callable here, or an abstract class could not be one

        def __getitem__(self, kind: Callable[..., Resource], /) -> Resource: ...
        @overload  # type: ignore[override]
        def get(self, kind: Callable[..., Resource], /) -> Resource | None: ...
        @overload
        def get(self, kind: Callable[..., Resource], default: Other, /) -> Resource | Other: ...
        def get(self, kind: Any, default: Any = None, /) -> Any: ...

    def __missing__(self, kind: type) -> Any:
        name = getattr(kind, "__name__", kind)
        raise KeyError(f"the world has no {name} resource; set one with world.resources[{name}] = {name}()")


class World(Coordinates, Timing, Scripting, Handlers, Hierarchy):
    """Entities, their components, and the systems that run over them. It needs no window and no GPU.

    Wherever a method takes `entities`, that is one id or an array of them.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        tick_rate: float = 60,
        gravity: tuple[float, float] = (0, 980),
        pixels_per_metre: float = 32,
        texture_filter: TextureFilter = TextureFilter.NEAREST,
    ) -> None:
        self._seed = checks.integer(seed, "seed", 0)
        store = self._store
        store.service(Owner).world = self
        self.resources = Resources()
        self.viewport = store.service(Viewport)
        self.viewport.texture_filter = texture_filter
        space = store.service(Space)
        space.gravity = checked_gravity(gravity)
        space.pixels_per_metre = checks.number(pixels_per_metre, "pixels_per_metre", 0.01, 1e4)
        self._scheduler = store.service(Scheduler)
        self._scheduler.tick_rate = checks.positive(tick_rate, "tick_rate")
        self.schedule = Schedule(self._scheduler)
        self.input = Input(store, self._seed, self._fingerprint)
        self._chunks = store.service(Chunks)
        self._streaming = store.service(Streaming)
        self._rebuilt_before = self._loaded_before = 0
        self._ticks_since_review = 0
        self._has_quit = False
        self._next_world: World | None = None
        for name, stage, system, when_paused in (
            ("input", Stage.INPUT, self.input._sample, True),
            ("timers", Stage.UPDATE, store.service(Timers).step, True),
            ("placement", Stage.UPDATE, self._update_placements, True),
            ("streaming", Stage.CHUNKS, self._streaming.step, False),
            ("chunks", Stage.CHUNKS, self._chunks.step, True),
            ("keyframes", Stage.PHYSICS, OnDemand(store, Stage.PHYSICS).step, True),
            ("physics", Stage.PHYSICS, space.step, False),
            ("animation", Stage.ANIMATE, partial(animate, store), False),
            ("cameras", Stage.TRANSFORM, partial(move_cameras, store), False),
            ("on demand", Stage.TRANSFORM, OnDemand(store, Stage.TRANSFORM).step, True),
            ("transforms", Stage.TRANSFORM, store.service(Transforms).update, True),
        ):
            self._scheduler.add(name, stage, system, when_paused)
        offer_features(store)
        for watcher in _watchers.get():
            watcher(self)

    @cached_property
    def physics(self) -> "Physics":
        from mainframe_ecs.world.physics import Physics

        return Physics(self._store)

    @cached_property
    def audio(self) -> "Audio":
        from mainframe_ecs.components.sound.audio import Audio

        return Audio(self._store, lambda: self.tick)

    @cached_property
    def ui(self) -> "Interface":
        interface: Interface = self._store.service(Features).use("ui")
        return interface

    @cached_property
    def rng(self) -> "np.random.Generator":
        """Seeded, so the same seed and inputs give the same game."""
        return np.random.default_rng(self._seed)

    @property
    def tick_rate(self) -> float:
        return self._scheduler.tick_rate

    @property
    def tick(self) -> int:
        """How many ticks have been completed, paused or not."""
        return self._scheduler.ticks

    @property
    def time(self) -> float:
        """The seconds that the ticks add up to, less those that were paused."""
        return self._store.time

    @property
    def stats(self) -> WorldStats:
        store = self._store
        rigid = self._store.service(Space).rigid
        return WorldStats(
            entities=len(store.ids),
            tables=sum(table.count > 0 for table in store.tables),
            chunks=sum(cells_of(layer).pool.count for _, layer in store.objects.all(TileMapLayer)),
            chunks_loaded=self._streaming.loaded - self._loaded_before,
            chunks_rebuilt=self._chunks.rebuilt - self._rebuilt_before,
            box2d_bodies=rigid.world.bodyCount if rigid else 0,
            system_seconds={system.name: system.seconds for system in self._scheduler.systems},
        )

    def __reduce__(self) -> NoReturn:
        raise TypeError("a World cannot be pickled or copied; take world.snapshot(), and restore that in another")

    # Scenes

    def instantiate(
        self, scene: "Scene", *components: object, parent: int | None = None, name: str | None = None
    ) -> int:
        """Spawn a scene, and return its root. That gets `components`, in place of any of the same types, and `name`."""
        from mainframe_ecs.state.spawning import instantiate

        if parent is not None:
            self._store.ids.index(parent)
        if name is not None:
            a_name(name)
        return instantiate(self._store, scene, components, parent or 0, name)

    def pack(self, entity: int | None = None, *, keep_links: bool = False) -> "Scene":
        """A copy of an entity and its descendants or, by default, of every entity.

        With `keep_links`, what was instantiated from a `.mscene` is saved as a link to it, with only what differs.
        """
        from mainframe_ecs.state.packing import pack

        return pack(self._store, entity, keeps_links=checks.flag(keep_links, "keep_links"))

    def snapshot(self, *, without: Filter | int | Iterable[Any] = ()) -> "Scene":
        """A copy of the whole game as it is now.

        `without` leaves out resources, by their classes, and branches, by the ids of their roots. Scripts are
        never in it, and it warns of those that are running unless `without` has `Script`.
        """
        from mainframe_ecs.state.snapshots import take_snapshot
        from mainframe_ecs.world.parts import capture_parts

        listed = list(without) if isinstance(without, Iterable) and not isinstance(without, type | str) else [without]
        kinds = tuple([each for each in listed if isinstance(each, type)])
        branches = [entity for each in listed if not isinstance(each, type) for entity in _branch_roots(each)]
        left_out = self._store.ids.checked(branches) if branches else ()
        if scripts := running_scripts(self._store):
            scripts.warn_of_snapshot(kinds)
        return take_snapshot(self._store, capture_parts(self._store, kinds), left_out)

    def restore(self, snapshot: "Scene") -> None:
        """Go back to a snapshot of this world or of another. Systems, handlers, alarms, scripts and input stay."""
        from mainframe_ecs.state.snapshots import restore_snapshot

        scripts = running_scripts(self._store)
        with scripts.restoring() if scripts else nullcontext():
            restore_snapshot(self._store, snapshot)

    # The tick

    def system(
        self, stage: Stage = Stage.UPDATE, *, when_paused: bool = False
    ) -> Callable[[SystemFunction], SystemFunction]:
        """A decorator that adds `function(world, dt)` at the end of a stage."""
        if callable(stage):
            raise TypeError("world.system needs its stage; write @world.system(Stage.UPDATE)")
        stage = checks.choice(stage, "stage", Stage)

        def add(function: SystemFunction) -> SystemFunction:
            name = getattr(checks.function(function), "__name__", type(function).__name__)
            self._scheduler.add(name, stage, partial(function, self), bool(when_paused), function)
            return function

        return add

    def add_processor(self, processor: Processor, stage: Stage = Stage.UPDATE, *, when_paused: bool = False) -> None:
        """Run an `esper.Processor` at the end of a stage. It gets `dt`, and esper's functions act on this world."""
        checks.instance(processor, "processor", Processor)
        self._scheduler.add(
            type(processor).__name__,
            checks.choice(stage, "stage", Stage),
            checks.function(processor.process),
            bool(when_paused),
            processor,
        )

    def remove_system(self, system: object) -> None:
        """Take a function or a processor out of the schedule, from the next tick on."""
        self._scheduler.remove(system)

    def esper_context(self) -> AbstractContextManager[None]:
        """Inside `with world.esper_context():`, esper's functions act on this world, as they do in a tick."""
        return self._store.esper_context()

    def step(self, ticks: int = 1, *, dt: float | None = None) -> None:
        """Run ticks of `dt` seconds, by default `1 / tick_rate`."""
        if type(ticks) is not int or ticks < 0:
            ticks = checks.integer(ticks, "ticks", 0)
        seconds = 1 / self._scheduler.tick_rate if dt is None else checks.number(dt, "dt", 0)
        self._rebuilt_before = self._chunks.rebuilt
        self._loaded_before = self._streaming.loaded
        self._scheduler.step(ticks, seconds)
        self._ticks_since_review += ticks
        if self._ticks_since_review >= RELEASE_TICKS:
            self._ticks_since_review = 0
            release_unused(self._store)

    def update_internals(self) -> None:
        """Do the chunk rebuilds that the next tick would."""
        self._chunks.rebuild()
        self._store.settle()

    # The loop

    @property
    def paused(self) -> bool:
        """From the next tick on, `time` stands still, and only input and what was added `when_paused` run."""
        return self._scheduler.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._scheduler.pause(checks.flag(paused, "paused"))

    @property
    def time_scale(self) -> float:
        """How fast `run` plays it. Ticks come more or less often, and stay as long, so the game is the same."""
        return self._scheduler.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._scheduler.time_scale = checks.number(scale, "time_scale (world.paused stops time)", 0.01, 100)

    @property
    def has_quit(self) -> bool:
        return self._has_quit

    @property
    def next_world(self) -> "World | None":
        return self._next_world

    def quit(self) -> None:
        """End `run` after this tick."""
        self._has_quit = True

    def switch_to(self, world: "World") -> None:
        """Have `run` play another world after this tick. This one stays as it is, and can be switched back to."""
        self._next_world = None if world is self else checks.instance(world, "world", World)

    def state_hash(self, *, without: Filter = ()) -> str:
        """A digest of the entities, resources, clock and `rng`. Runs that went alike on one platform share it."""
        from mainframe_ecs.state.fingerprints import state_hash
        from mainframe_ecs.world.parts import PARTS

        return state_hash(self._store, PARTS, as_kinds(without))

    def _fingerprint(self, without: tuple[type, ...]) -> "Fingerprint":
        from mainframe_ecs.state.fingerprints import fingerprint
        from mainframe_ecs.world.parts import PARTS

        return fingerprint(self._store, PARTS, without)


def _branch_roots(entities: Any) -> list[Any]:
    if not (is_one(entities) or isinstance(entities, np.ndarray | list | tuple)):
        raise TypeError(f"without holds {checks.show(entities)}; give classes of resources, or ids as from world.find")
    return [entities] if is_one(entities) else list(entities)


def store_of(world: World) -> Store:
    """Return a world's store, through which the engine reaches everything else in it."""
    return world._store


def begin_run(world: World) -> None:
    """Let a world that has quit be played again."""
    world._has_quit = False


def hand_over(world: World) -> None:
    """Give the next world what belongs to the player: the window, the keys that are down, and the volumes."""
    if successor := world._next_world:
        from mainframe_ecs.components.sound.audio import playlist_of

        carry_over(world.viewport, successor.viewport)
        playlist_of(successor.audio).inherit_volumes(playlist_of(world.audio))
        current_of(successor.input).take_over(current_of(world.input))
        world.input.release_all_keys()
        world._next_world = None
        successor._has_quit = world._has_quit


@contextmanager
def watch_new_worlds(watcher: Callable[[World], None]) -> Iterator[None]:
    """Call a function with each world that is made inside the block."""
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)
