"""Live particles in snapshots and hashes. The kernels load only if the world has had an emitter."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import fields
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.storage.state_part import ByEntity, Label, StatePart, no_rows, require_columns
from mainframe_ecs.components.storage.store import Store

_COLUMNS: dict[str, tuple[int, ...]] = {"place": (2,), "velocity": (2,), "age": (), "seed": (), "source": (2,)}


@dataclass(kw_only=True)
class SavedPool:
    """One emitter's clock, and a row in each array for each of its particles, whose `place` is from its `source`."""

    entity: int
    is_local: bool
    is_running: bool
    phase: float = fields.field(low=-1, high=1)
    cycle: int = fields.field(low=0, high=2**32 - 1)
    born: int = fields.field(low=0, high=2**32 - 1)
    origin: tuple[float, float]
    last_step: float
    place: Array = field(default_factory=no_rows)
    velocity: Array = field(default_factory=no_rows)
    age: Array = field(default_factory=no_rows)
    seed: Array = field(default_factory=no_rows)
    source: Array = field(default_factory=no_rows)


@dataclass
class ParticlesState(StatePart):
    """Each emitter is listed, even one that has never emitted, so an empty list means that there is none."""

    particles: list[SavedPool] = field(default_factory=list)

    @classmethod
    def capture(cls, store: Store) -> Self:
        if "particles" not in store.service(Features).started:
            return cls()
        from mainframe_ecs.components.particles.particles import Particles
        from mainframe_ecs.components.particles.pool import Pool, Pools

        pools = store.service(Pools)
        saved = []
        for entity in sorted(store.select_all(Particles).entities.tolist()):
            pool = pools.by_entity.get(entity) or Pool()
            origin, last_step, rows = pool.saved()
            clock = {name: getattr(pool, name) for name in ("is_local", "is_running", "phase", "cycle", "born")}
            columns: dict[str, Any] = {name: rows[name] for name in _COLUMNS}
            saved.append(SavedPool(entity=entity, origin=origin, last_step=last_step, **clock, **columns))
        return cls(saved)

    def restore(self, store: Store) -> None:
        features = store.service(Features)
        features.follow()  # restored rows are copied in, so no component's hook has run
        if "particles" not in features.started:
            return
        from mainframe_ecs.components.particles.particles import Particles
        from mainframe_ecs.components.particles.pool import PARTICLE, Pools

        pools = store.service(Pools)
        pools.forget(list(pools.by_entity))
        for each in self.particles:
            rows = np.zeros(len(each.age), PARTICLE)
            for name in _COLUMNS if len(rows) else ():
                rows[name] = getattr(each, name)
            clock = each.is_local, each.is_running, each.phase, each.cycle, each.born
            pools.restore(each.entity, *clock, each.origin, each.last_step, rows)
        pools.keep_only(Particles)

    def check(self) -> None:
        for each in self.particles:
            require_columns(each, **_COLUMNS)
            for name in _COLUMNS:
                values = getattr(each, name)
                low, high = (0, 2**32 - 1) if name == "seed" else (-3e38, 3e38)
                if not ((values >= low) & (values <= high)).all():
                    raise ValueError(f"a particle's {name} is not from {low:g} to {high:g}; restart its emitter")

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Any]]:
        pools = cls.capture(store).particles
        if not pools:
            return
        from mainframe_ecs.components.particles.particles import Particles

        if Particles in without:
            return
        entities = np.array([each.entity for each in pools])
        clocks = [(each.is_local, each.is_running, each.phase, each.cycle, each.born, *each.origin) for each in pools]
        yield ("Particles", "clock"), ByEntity(entities, np.array(clocks, np.float64))
        rows = np.concatenate([np.column_stack([getattr(each, name) for name in _COLUMNS]) for each in pools])
        if len(rows):
            yield ("Particles", "positions"), ByEntity(entities.repeat([len(each.age) for each in pools]), rows)
