"""The physics stage: kinematic bodies and what they carry or push, then rigid bodies, characters and areas."""

from collections.abc import Callable

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.areas import Areas
from mainframe_ecs.systems.physics.characters import Characters
from mainframe_ecs.systems.physics.colliders import BodyKind, Colliders
from mainframe_ecs.systems.physics.kinematics import move_kinematic_bodies

_KINEMATIC = int(BodyKind.KINEMATIC)
_DYNAMIC = int(BodyKind.DYNAMIC)


class Stepper:
    def __init__(self, store: Store) -> None:
        self._colliders = store.service(Colliders)
        self.characters = Characters(self._colliders)
        self.areas = Areas(self._colliders)

    def restart(self, overlaps: Array) -> None:
        """Forget every body, and take what the areas held after the last tick."""
        self._colliders.forget()
        self.characters = Characters(self._colliders)
        self.areas = Areas(self._colliders, overlaps)

    def step(self, dt: float, teleport: float, step_rigid: Callable[[float], None], has_rigid: bool) -> None:
        """`has_rigid` says that Box2D has state to bring up to date, even if no rigid body is left."""
        colliders = self._colliders
        colliders.update()
        self.characters.prepare(dt, teleport)
        if colliders.members(_KINEMATIC):
            move_kinematic_bodies(colliders, dt, teleport)
        self.characters.carry_and_push()
        if has_rigid or colliders.members(_DYNAMIC):
            step_rigid(dt)
            colliders.update()
        self.characters.move()
        self.areas.update()
