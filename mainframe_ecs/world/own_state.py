"""The state that a world holds itself: its clock, its `rng`, its resources, its canvas settings and so on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.canvas.content_scale import ContentScale
from mainframe_ecs.components.canvas.item import TextureFilter
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.schema import checks, fields
from mainframe_ecs.components.schema.settings import settings_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.state_part import Label, StatePart
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.digests import named_parts
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.state.scene import Instance
from mainframe_ecs.state.stand_ins import Owner
from mainframe_ecs.world.schedule import Scheduler


@dataclass
class ClockState(StatePart):
    """A file from before `paused` and `time_scale` were saved leaves them as they are."""

    hashed_fields = ("tick", "time", "paused")

    tick: int = fields.field(low=0, high=2**63)
    tick_rate: float = fields.field(low=1e-300)
    time: float = fields.field()
    time_error: float = 0.0
    paused: bool | None = None
    time_scale: float | None = fields.field(None, low=0.01, high=100)

    @classmethod
    def capture(cls, store: Store) -> Self:
        scheduler = store.service(Scheduler)
        return cls(
            scheduler.ticks, scheduler.tick_rate, store.time, store.time_error, scheduler.paused, scheduler.time_scale
        )

    def restore(self, store: Store) -> None:
        scheduler = store.service(Scheduler)
        scheduler.ticks = self.tick
        scheduler.tick_rate = self.tick_rate
        store.time = self.time
        store.time_error = self.time_error
        if self.paused is not None:
            scheduler.pause(self.paused)
        if self.time_scale is not None:
            scheduler.time_scale = self.time_scale


@dataclass
class RandomState(StatePart):
    rng: dict[str, Any]
    rng_seed: int | None = fields.field(None, low=0)  # these two decide what `rng.spawn` gives next
    rng_children: int = fields.field(0, low=0, high=2**32 - 1)

    @classmethod
    def capture(cls, store: Store) -> Self:
        generator = store.service(Owner).world.rng.bit_generator
        seeds = generator.seed_seq
        seed = getattr(seeds, "entropy", None)
        return cls(generator.state, seed if isinstance(seed, int) else None, getattr(seeds, "n_children_spawned", 0))

    def restore(self, store: Store) -> None:
        generator = store.service(Owner).world.rng.bit_generator
        now = self.capture(store)
        if self.rng_seed is None or (now.rng_seed, now.rng_children) == (self.rng_seed, self.rng_children):
            generator.state = self.rng
        else:
            seeds = np.random.SeedSequence(self.rng_seed, n_children_spawned=self.rng_children)
            generator.__setstate__((self.rng, seeds))

    def check(self) -> None:
        try:
            np.random.PCG64(0).state = self.rng  # type: ignore[assignment]
        except (KeyError, TypeError, ValueError, OverflowError, IndexError):
            raise ValueError(f"its rng is {checks.show(self.rng)}; give a PCG64 generator, as World makes") from None

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> list[tuple[Label, Any]]:
        return [(("World", "rng"), store.service(Owner).world.rng)]


@dataclass
class CanvasSettings:
    """The viewport's other settings belong to the player's window, and stay as they are."""

    content_scale: ContentScale = field(default_factory=ContentScale)
    canvas_scale: float = 1
    canvas_offset: tuple[float, ...] = (0, 0)
    global_canvas_scale: float = 1
    global_canvas_offset: tuple[float, ...] = (0, 0)
    texture_filter: TextureFilter = TextureFilter.NEAREST
    ambient: tuple[float, ...] = (1, 1, 1, 1)


@dataclass
class ViewportState(StatePart):
    viewport: CanvasSettings = field(default_factory=CanvasSettings)

    @classmethod
    def capture(cls, store: Store) -> Self:
        viewport = store.service(Viewport)
        return cls(CanvasSettings(*[getattr(viewport, name) for name in CanvasSettings.__annotations__]))

    def restore(self, store: Store) -> None:
        viewport = store.service(Viewport)
        for name, value in vars(self.viewport).items():
            if getattr(viewport, name) != value:
                setattr(viewport, name, value)

    def check(self) -> None:
        for name, value in vars(self.viewport).items():
            settings_of(Viewport)[name].checked(value)


@dataclass
class ResourcesState(StatePart):
    resources: dict[str, object] = field(default_factory=dict)  # by the names of their keys
    left_out: list[str] = field(default_factory=list)  # the names of those that a restore leaves as they are
    keys: dict[str, type] = fields.field(None, derived=True)  # those that are known

    @classmethod
    def capture(cls, store: Store, without: tuple[type, ...] = ()) -> Self:
        present = store.service(Owner).world.resources
        for kind in without:
            if kind not in present and (issubclass(kind, Component) or kind in store.objects.kinds()):
                raise ValueError(
                    f"without has {kind.__name__}, which is a component and no resource; "
                    f"to leave out the entities that have it, give world.entities({kind.__name__})"
                )
        resources = {kind: each for kind, each in present.items() if kind not in without}
        for key in resources:
            if not hasattr(key, "__name__"):
                raise TypeError(f"world.resources has the key {checks.show(key)}; file each resource under a class")
        keys = {kind.__name__: kind for kind in resources}
        if len(keys) < len(resources):
            twin = next(kind for kind in resources if keys[kind.__name__] is not kind).__name__
            raise ValueError(f"two resources have classes named {twin}; rename one, or leave it out with without=")
        return cls({name: resources[kind] for name, kind in keys.items()}, [kind.__name__ for kind in without], keys)

    def copied(self, copy: Callable[[Any], Any]) -> Self:
        if not self.resources:
            return self
        return replace(self, resources={name: copy(each) for name, each in self.resources.items()})

    def require_usable(self) -> None:
        for each in self.resources.values():
            if isinstance(each, Foreign):
                raise ValueError(f"the snapshot has the resource {each}")

    def restore(self, store: Store) -> None:
        resources = store.service(Owner).world.resources
        keys = (self.keys or {}) | {kind.__name__: kind for kind in resources}
        for kind in [kind for kind in resources if kind.__name__ not in self.left_out]:
            del resources[kind]
        for name, each in self.resources.items():
            bases = (kind for kind in type(each).__mro__ if kind.__name__ == name)
            resources[keys.get(name) or next(bases, type(each))] = each

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Any]]:
        resources = store.service(Owner).world.resources
        for kind in sorted(resources.keys() - set(without), key=_name):
            for name, value in sorted(named_parts(resources[kind]).items()):
                yield (f"resources[{_name(kind)}]", name), value


@dataclass
class DeletionsState(StatePart):
    to_delete: list[int] = field(default_factory=list)  # those that `esper.delete_entity` has left for the tick's end

    @classmethod
    def capture(cls, store: Store) -> Self:
        return cls(sorted(map(int, store.objects.doomed)))

    def restore(self, store: Store) -> None:
        store.objects.doomed.clear()
        store.objects.doomed.update(filter(store.ids.is_alive, self.to_delete))


@dataclass
class InstancesState(StatePart):
    """A file holds a snapshot's entities whole, so only a snapshot that stays in memory remembers their prefabs."""

    by_root: dict[int, tuple[Instance, ...]] = fields.field(None, derived=True)

    @classmethod
    def capture(cls, store: Store) -> Self:
        return cls(store.service(Instances).by_root.copy())

    def restore(self, store: Store) -> None:
        store.service(Instances).by_root = dict(self.by_root or {})


def _name(kind: Any) -> str:
    return str(getattr(kind, "__name__", kind))
