"""Running a world's emitters, at the end of the tick, when their entities are where they will be drawn."""

import numpy as np

from mainframe_ecs.components.particles.particles import Particles
from mainframe_ecs.components.particles.pool import Pools
from mainframe_ecs.components.particles.signals import ParticlesFinished
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas import drawables
from mainframe_ecs.systems.canvas.particles import ParticleEmitters


class Emitters:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pools = store.service(Pools)
        self._versions = store.versions(Particles)
        self._layout = 0
        drawables.register(store, ParticleEmitters)

    def step(self, dt: float) -> None:
        store = self._store
        self._forget_the_gone()
        for column in () if store.paused else store.columns(Particles):
            ended, finished = self._pools.advance(column, dt, False)
            if ended:
                store.select(ended, Particles).put("emitting", False)
            if finished:
                store.events.emit(ParticlesFinished, entity=np.array(finished))

    def preview(self, dt: float) -> None:
        """Run the emitters outside the tick, as an editor shows them. No component changes, and one-shots repeat."""
        self._forget_the_gone()
        for column in self._store.columns(Particles):
            self._pools.advance(column, dt, True)

    def _forget_the_gone(self) -> None:
        if self._layout != self._versions.layout:
            self._layout = self._versions.layout
            self._pools.keep_only(Particles)
