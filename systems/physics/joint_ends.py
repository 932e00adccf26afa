"""The Box2D bodies that joints hold: an entity's own or, if it has none, a stand-in that goes where it does."""

import cmath
import math
from collections.abc import Callable
from typing import Any

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.physics.joints import WORLD, space_of
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.systems.physics import box2d
from mainframe_ecs.systems.physics.box2d import MAX_TRAVEL, b2
from mainframe_ecs.systems.physics.constraints import End


class Ends:
    """`body_of` gives an entity's own Box2D body or None, and `metres` checks and converts an entity's place."""

    def __init__(
        self,
        store: Store,
        world: Any,
        pixels_per_metre: float,
        body_of: Callable[[int], Any],
        metres: Callable[[int, complex], box2d.Pair],
    ) -> None:
        self._store = store
        self._world = world
        self._scale = pixels_per_metre
        self._body_of = body_of
        self._metres = metres
        self.stand_ins: dict[int, End] = {}
        self._places: dict[int, Affine] = {}  # of the stand-ins, after the last step

    def is_rigid(self, entity: int) -> bool:
        body = self._body_of(entity)
        return body is not None and body.type == b2.b2_dynamicBody

    def of(self, entity: int) -> End:
        space = space_of(self._store, entity)
        if (body := self._body_of(entity)) is not None:
            return End(entity, body, self._stretch(space))
        if entity not in self.stand_ins:
            position = self._metres(entity, space.origin)
            body = self._world.CreateStaticBody(position=position, angle=cmath.phase(space.x))
            self.stand_ins[entity] = End(entity, body, self._stretch(space))
            self._places[entity] = space
        return self.stand_ins[entity]

    def outdated(self) -> list[int]:
        """Return the entities of the stand-ins that no longer fit, because they were despawned or scaled."""
        return [
            entity
            for entity, end in self.stand_ins.items()
            if entity != WORLD and not (self._store.ids.is_alive(entity) and self._fits(end))
        ]

    def remove(self, entity: int) -> None:
        """Destroy an entity's stand-in, if it has one. No joint may be holding it."""
        if entity in self.stand_ins:
            self._world.DestroyBody(self.stand_ins.pop(entity).body)
            del self._places[entity]

    def move(self, dt: float) -> None:
        """Give each stand-in the velocity that takes it to its entity, so that what hangs from it swings."""
        for entity, (_, body, _) in self.stand_ins.items():
            space = space_of(self._store, entity)
            velocity = 0j
            spin = 0.0
            if space != self._places[entity]:
                target = self._metres(entity, space.origin)
                way = complex(*target) - box2d.point(body.position)
                turn = math.remainder(cmath.phase(space.x) - body.angle, math.tau)
                if abs(way) < MAX_TRAVEL and abs(turn) < math.pi / 2:
                    body.type = b2.b2_kinematicBody  # not before, since all that hangs from one sleeps or wakes as one
                    velocity = way / dt
                    spin = turn / dt
                else:
                    box2d.teleport(body, target, body.angle + turn)
                self._places[entity] = space
            body.linearVelocity = box2d.pair(velocity)
            body.angularVelocity = spin

    def _fits(self, end: End) -> bool:
        stretch = self._stretch(global_transform(self._store, end.entity))
        return bool((abs(stretch.x - end.stretch.x) + abs(stretch.y - end.stretch.y)) * self._scale <= 1e-6)

    def _stretch(self, space: Affine) -> Affine:
        upright = cmath.exp(-1j * cmath.phase(space.x)) / self._scale
        return Affine(space.x * upright, space.y * upright, 0j)
