"""The world: the face over a store, its schedule and the engine's systems."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import Affine, Bounds
from mainframe_ecs.components.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.canvas.item import TextureFilter
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.easing import Ease
from mainframe_ecs.components.placement.layers import layer_entity
from mainframe_ecs.components.placement.placement import Placement, PlacementResult
from mainframe_ecs.components.storage.bundle import Bundle
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.esper_bridge import Processor
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.ids import INDEX, is_one
from mainframe_ecs.components.storage.query import Filter, Query, as_kinds
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.timing import SHORTEST
from mainframe_ecs.components.transform import global_transform, local_transform
from mainframe_ecs.input import Input
from mainframe_ecs.schedule import Schedule, Stage
from mainframe_ecs.systems.animation import animate
from mainframe_ecs.systems.cameras import move_cameras
from mainframe_ecs.systems.chunks import Chunks
from mainframe_ecs.systems.physics.space import Space, checked_gravity
from mainframe_ecs.systems.streaming import Streaming
from mainframe_ecs.systems.timers import Alarm, Timers
from mainframe_ecs.systems.transforms import Transforms, current_transforms
from mainframe_ecs.systems.tweens import Tweens, checked_timing

if TYPE_CHECKING:  # these load when they are first used, which keeps a world quick to import
    from mainframe_ecs.components.sound.audio import Audio
    from mainframe_ecs.physics import Physics
    from mainframe_ecs.replays.fingerprints import Fingerprint
    from mainframe_ecs.scenes.scene import Scene
    from mainframe_ecs.systems.canvas.picking import Picker
    from mainframe_ecs.systems.placement.previews import Previews

Kind = TypeVar("Kind")
Signal = TypeVar("Signal", bound=Event)
SystemFunction = TypeVar("SystemFunction", bound=Callable[["World", float], object])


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

    def __missing__(self, kind: type) -> Any:
        name = getattr(kind, "__name__", kind)
        raise KeyError(f"the world has no {name} resource; set one with world.resources[{name}] = {name}()")


class World:
    """Entities, their components, and the systems that run over them. It needs no window and no GPU.

    Wherever a method takes `entities`, that is one id or an array of them.
    """

    _watchers: ClassVar[list[Callable[["World"], None]]] = []  # told of each new world, for the pytest plugin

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
        self._store = store = Store()
        self.resources = Resources()
        self.viewport = store.service(Viewport)
        self.viewport.texture_filter = texture_filter
        space = store.service(Space)
        space.gravity = checked_gravity(gravity)
        space.pixels_per_metre = checks.number(pixels_per_metre, "pixels_per_metre", 0.01, 1e4)
        self.schedule = Schedule(store, checks.positive(tick_rate, "tick_rate"))
        self.input = Input(store, self.schedule, self._seed, self._fingerprint)
        self._chunks, self._streaming = store.service(Chunks), store.service(Streaming)
        self._rebuilt_before = self._loaded_before = 0
        self._time_scale, self._has_quit = 1.0, False
        self._next_world: World | None = None
        for name, stage, system, when_paused in (
            ("input", Stage.INPUT, self.input._sample, True),
            ("timers", Stage.UPDATE, store.service(Timers).step, True),
            ("placement", Stage.UPDATE, self._update_placements, True),
            ("streaming", Stage.CHUNKS, self._streaming.step, False),
            ("chunks", Stage.CHUNKS, self._chunks.step, True),
            ("physics", Stage.PHYSICS, space.step, False),
            ("animation", Stage.ANIMATE, partial(animate, store), False),
            ("cameras", Stage.TRANSFORM, partial(move_cameras, store), False),
            ("transforms", Stage.TRANSFORM, store.service(Transforms).update, True),
        ):
            self.schedule._add(name, stage, system, when_paused)
        for watcher in self._watchers:
            watcher(self)

    @cached_property
    def physics(self) -> "Physics":
        from mainframe_ecs.physics import Physics

        return Physics(self._store)

    @cached_property
    def audio(self) -> "Audio":
        from mainframe_ecs.components.sound.audio import Audio

        return Audio(lambda: self.tick)

    @cached_property
    def rng(self) -> "np.random.Generator":
        """Seeded, so the same seed and inputs give the same game."""
        return np.random.default_rng(self._seed)

    @property
    def tick_rate(self) -> float:
        return self.schedule._tick_rate

    @property
    def tick(self) -> int:
        """How many ticks have been completed, paused or not."""
        return self.schedule._ticks

    @property
    def time(self) -> float:
        """The seconds that the ticks add up to, less those that were paused."""
        return self._store.time

    @property
    def stats(self) -> WorldStats:
        store, rigid = self._store, self._store.service(Space).rigid
        return WorldStats(
            entities=len(store.ids),
            tables=sum(table.count > 0 for table in store.tables),
            chunks=sum(layer._pool.count for _, layer in store.objects.all(TileMapLayer)),
            chunks_loaded=self._streaming.loaded - self._loaded_before,
            chunks_rebuilt=self._chunks.rebuilt - self._rebuilt_before,
            box2d_bodies=rigid.world.bodyCount if rigid else 0,
            system_seconds={system.name: system.seconds for system in self.schedule._systems},
        )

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

    def instantiate(self, scene: "Scene", *, parent: int | None = None) -> int:
        """Spawn a scene, and return its root."""
        from mainframe_ecs.scenes.spawning import instantiate

        if parent is not None:
            self._store.ids.index(parent)
        return instantiate(self._store, scene, parent or 0)

    def pack(self, entity: int | None = None) -> "Scene":
        """A copy of an entity and its descendants or, by default, of every entity."""
        from mainframe_ecs.scenes.packing import pack

        return pack(self._store, entity)

    def snapshot(self, *, without: Filter = ()) -> "Scene":
        """A copy of the entities with their ids, the clock, `rng`, the settings and the resources but `without`."""
        from mainframe_ecs.scenes.snapshots import take_snapshot

        own = {"tick": self.tick, "tick_rate": self.tick_rate, "rng": self.rng.bit_generator.state}
        return take_snapshot(self._store, own, self.resources, as_kinds(without))

    def restore(self, snapshot: "Scene") -> None:
        """Go back to a snapshot of this world or of another. Systems, handlers, alarms and input stay as they are."""
        from mainframe_ecs.scenes.snapshots import restore_snapshot

        state = restore_snapshot(self._store, snapshot, self.resources)
        self.schedule._ticks, self.schedule._tick_rate = state.tick, state.tick_rate
        self.rng.bit_generator.state = state.rng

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
        self._store.remove(self._store.ids.checked(entities), tuple(map(_a_class, kinds)))

    def has(self, entities: Any, kind: type) -> Any:
        found = self._store.has(self._store.ids.checked(entities), _a_class(kind))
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
        if issubclass(_a_class(kind), Component):
            raise TypeError(f"{kind.__name__} is an array component; loop over world.query({kind.__name__})")
        return self._store.objects.all(kind)

    def count(self, *kinds: type, without: Filter = ()) -> int:
        """How many entities have all of some components, of either kind."""
        store, unwanted = self._store, as_kinds(without)
        if all(issubclass(_a_class(kind), Component) for kind in (*kinds, *unwanted)):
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

    def global_position(self, entities: Any) -> Array:
        if is_one(entities):
            return self.to_global(entities, (0, 0))
        return as_pairs(current_transforms(self._store).origins.take(self._store.ids.checked(entities) & INDEX))

    def to_global(self, entity: int, points: Any) -> Array:
        """One point of an entity's own space, or many, in world coordinates."""
        return as_pairs(global_transform(self._store, entity)(as_complex(checks.points(points, "points"))))

    def to_local(self, entity: int, points: Any) -> Array:
        transform = global_transform(self._store, entity)
        if not transform.determinant:
            raise ValueError(f"{self._store.describe(entity)} has a scale of zero, so no local space; give it a size")
        return as_pairs(transform.inverse()(as_complex(checks.points(points, "points"))))

    def local_transform(self, entity: int) -> Array:
        """As a 2x3 matrix that takes `(x, y, 1)` to the parent's space."""
        return _matrix(local_transform(self._store, self._store.ids.index(entity)))

    def global_transform(self, entity: int) -> Array:
        """To the entity's canvas: the world's, or that of the canvas layer that it is under."""
        return _matrix(global_transform(self._store, entity))

    def canvas_transform(self, entity: int) -> Array:
        """From the entity's canvas to the viewport."""
        return _matrix(self.viewport._canvas_transform(entity))

    def global_transform_with_canvas(self, entity: int) -> Array:
        return _matrix(self.viewport._canvas_transform(entity) @ global_transform(self._store, entity))

    # Picking

    def items_at(self, point: Any, *, grab_distance: float = 0) -> Array:
        """The ids of what shows at a point of the viewport, topmost first.

        An entity that draws nothing counts if its origin is within `grab_distance`.
        """
        at = checks.point(point, "point")
        return self._picker.at_point(at, checks.number(grab_distance, "grab_distance", 0))

    def items_in_rect(self, rect: Any, *, origins: bool = False) -> Array:
        """The ids of what shows wholly inside a rectangle of the viewport, topmost first.

        With `origins`, an entity that draws nothing counts if its origin is inside.
        """
        x, y, width, height = checks.rect(rect, "rect")
        return self._picker.in_rect(Bounds(x, y, x + width, y + height), checks.flag(origins, "origins"))

    @cached_property
    def _picker(self) -> "Picker":
        from mainframe_ecs.systems.canvas.picking import Picker

        return self._store.service(Picker)

    # Buildings

    def check_placement(self, entity: int, *, afresh: bool = False) -> PlacementResult:
        """The verdict on a `Placement` as things are now. `afresh` is for a change that only a `CustomRule` sees."""
        return self._previews.check(int(self._store.ids.checked(entity)[0]), afresh=afresh)

    def buildings_at(self, layer: int | TileMapLayer, cells: Any) -> Any:
        """The `Building` whose footprint has a cell of a layer: an id or None, or for many cells, an array with 0s."""
        from mainframe_ecs.systems.placement.sites import Occupancy

        self.get(entity := layer_entity(layer, "layer", self._store), TileMapLayer)
        places = checks.coords(cells, "cells")
        found = self._store.service(Occupancy).on(int(entity)).owners(places[..., 0], places[..., 1])
        return found if places.ndim > 1 else int(found) or None

    @cached_property
    def _previews(self) -> "Previews":
        from mainframe_ecs.systems.placement.previews import Previews

        return self._store.service(Previews)

    def _update_placements(self, dt: float) -> None:
        if Placement in self._store._columns:
            self._previews.step(partial(self.viewport.target_to_canvas, self.input.target_pointer))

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
        handlers[kind] = [*handlers.get(_an_event_class(kind), ()), _a_function(handler)]
        return handler

    def off(self, kind: type[Signal], handler: Callable[[Signal], object]) -> None:
        handlers = self._store.events.handlers
        if handler not in handlers.get(kind, ()):
            raise ValueError(f"{handler!r} does not handle {kind.__name__}; pass what was given to world.on")
        handlers[kind] = [each for each in handlers[kind] if each != handler]

    # The tick

    def system(
        self, stage: Stage = Stage.UPDATE, *, when_paused: bool = False
    ) -> Callable[[SystemFunction], SystemFunction]:
        """A decorator that adds `function(world, dt)` at the end of a stage."""
        if callable(stage):
            raise TypeError("world.system needs its stage; write @world.system(Stage.UPDATE)")
        stage = checks.choice(stage, "stage", Stage)

        def add(function: SystemFunction) -> SystemFunction:
            name = getattr(_a_function(function), "__name__", type(function).__name__)
            self.schedule._add(name, stage, partial(function, self), bool(when_paused), function)
            return function

        return add

    def add_processor(self, processor: Processor, stage: Stage = Stage.UPDATE, *, when_paused: bool = False) -> None:
        """Run an `esper.Processor` at the end of a stage. It gets `dt`, and esper's functions act on this world."""
        checks.instance(processor, "processor", Processor)
        self.schedule._add(
            type(processor).__name__,
            checks.choice(stage, "stage", Stage),
            processor.process,
            bool(when_paused),
            processor,
        )

    def remove_system(self, system: object) -> None:
        """Take a function or a processor out of the schedule, from the next tick on."""
        self.schedule._remove(system)

    def esper_context(self) -> AbstractContextManager[None]:
        """Inside `with world.esper_context():`, esper's functions act on this world, as they do in a tick."""
        return self._store.esper_context()

    def step(self, ticks: int = 1, *, dt: float | None = None) -> None:
        """Run ticks of `dt` seconds, by default `1 / tick_rate`."""
        if type(ticks) is not int or ticks < 0:
            ticks = checks.integer(ticks, "ticks", 0)
        seconds = 1 / self.schedule._tick_rate if dt is None else checks.number(dt, "dt", 0)
        self._rebuilt_before, self._loaded_before = self._chunks.rebuilt, self._streaming.loaded
        self.schedule._step(ticks, seconds)

    def update_internals(self) -> None:
        """Do the chunk rebuilds that the next tick would."""
        self._chunks.rebuild()
        self._store.settle()

    # Time

    def after(self, seconds: float, callback: Callable[[], object], *, when_paused: bool = False) -> Alarm:
        """Call a function once, in the tick that completes `seconds`."""
        wait = checks.number(seconds, "seconds", 0)
        return self._store.service(Timers).alarm(_a_function(callback), wait, repeats=False, when_paused=when_paused)

    def every(self, seconds: float, callback: Callable[[], object], *, when_paused: bool = False) -> Alarm:
        wait = checks.number(seconds, "seconds", SHORTEST)
        return self._store.service(Timers).alarm(_a_function(callback), wait, repeats=True, when_paused=when_paused)

    def tween(
        self,
        entities: Any,
        kind: type,
        field: str,
        to: Any,
        seconds: Any,
        *,
        ease: Ease = Ease.LINEAR,
        delay: Any = 0,
        loops: int | None = 1,
        ping_pong: bool = False,
        when_paused: bool = False,
    ) -> None:
        """Move a field from the value that it has after `delay` to `to`, in place of any tween that is moving it then.

        `to`, `seconds` and `delay` are one value or one each. With `loops=None` it never ends. With `ping_pong`,
        a loop is there and back, and each way takes `seconds`.
        """
        entities = self._store.ids.checked(entities)
        timing = checked_timing(len(entities), seconds, ease, delay, loops, ping_pong, when_paused)
        self._store.service(Tweens).add(entities, _a_class(kind), checks.instance(field, "field", str), to, timing)

    def stop_tweens(self, entities: Any, kind: type | None = None) -> None:
        """Leave their fields, or those of one component, as they are now."""
        self._store.service(Tweens).stop(self._store.ids.checked(entities), kind and _a_class(kind))

    def is_tweening(self, entities: Any, kind: type | None = None) -> Any:
        found = self._store.service(Tweens).moving(self._store.ids.checked(entities), kind and _a_class(kind))
        return bool(found[0]) if is_one(entities) else found

    # The loop

    @property
    def paused(self) -> bool:
        """From the next tick on, `time` stands still, and only input and what was added `when_paused` run."""
        return self.schedule._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self.schedule._pause(checks.flag(paused, "paused"))

    @property
    def time_scale(self) -> float:
        """How fast `run` plays it. Ticks come more or less often, and stay as long, so the game is the same."""
        return self._time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._time_scale = checks.number(scale, "time_scale (world.paused stops time)", 0.01, 100)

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
        from mainframe_ecs.replays.fingerprints import hash_of

        return hash_of(self._fingerprint(as_kinds(without)))

    def _fingerprint(self, without: tuple[type, ...]) -> "Fingerprint":
        from mainframe_ecs.replays.fingerprints import fingerprint

        own = {"tick": self.tick, "time": self.time, "rng": self.rng, "paused": self.paused}
        return fingerprint(self._store, own | {"gravity": self.physics.gravity}, self.resources, without)

    def _hand_over(self) -> None:
        """Give the next world what belongs to the player: the window, the keys that are down, and the volumes."""
        if world := self._next_world:
            world.viewport._take_over(self.viewport)
            world.audio._take_over(self.audio)
            world.input._take_over(self.input)
            self.input.release_all_keys()
            self._next_world, world._has_quit = None, self._has_quit

    def _parents(self, parent: Any, count: int) -> Array:
        parents = self._store.ids.checked(parent)
        if not is_one(parent) and len(parents) != count:
            raise ValueError(f"parent has {len(parents)} ids for {count} entities; give one id, or one each")
        return parents


def _matrix(transform: Affine) -> Array:
    return as_pairs(np.array(transform)).T.copy()


def _check_name(name: Any) -> None:
    if name is not None and not checks.instance(name, "name", str):
        raise ValueError("name is empty; give some text, or None")


def _a_class(kind: Any) -> type:
    if not isinstance(kind, type):
        raise TypeError(f"{checks.show(kind)} is not a class; give the component's class, such as Position")
    return kind


def _an_event_class(kind: Any) -> type[Event]:
    if not (isinstance(kind, type) and issubclass(kind, Event)):
        raise TypeError(f"{checks.show(kind)} is not an event class; give a subclass of Event")
    return kind


def _a_function(function: Kind) -> Kind:
    if not callable(function):
        raise TypeError(f"{checks.show(function)} cannot be called; give a function")
    return function
