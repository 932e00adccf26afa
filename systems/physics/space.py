"""A world's physics: its settings, and the parts that load when it first has a body."""

from functools import cached_property
from typing import TYPE_CHECKING

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.store import Store

if TYPE_CHECKING:
    from mainframe_ecs.components.physics.signals import Hit
    from mainframe_ecs.systems.physics.rigid import RigidWorld
    from mainframe_ecs.systems.physics.stepper import Stepper

Touching = dict[int, list[tuple[int, int]]]  # by reporting rigid body, the entities that it touches, and on which side
TELEPORT = 2  # metres in a tick
_MAX_GRAVITY = 1e7


def checked_gravity(value: object) -> complex:
    gravity = checks.point(value, "gravity")
    checks.number(abs(gravity), "the strength of gravity", 0, _MAX_GRAVITY)
    return gravity


class Space:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._versions = store.versions(Collider)
        self.gravity = 980j
        self.pixels_per_metre = 32.0
        self.shows_shapes = False
        self.rigid: RigidWorld | None = None
        self._restored_touching: Touching = {}  # these two stand until the first tick after a restore
        self._restored_collisions: dict[int, list[Hit]] | None = None

    @cached_property
    def stepper(self) -> "Stepper":
        from mainframe_ecs.systems.physics.stepper import Stepper

        return Stepper(self._store)

    @property
    def touching(self) -> Touching:
        return self.rigid.reports.touching if self.rigid else self._restored_touching

    def collisions(self, character: int) -> "list[Hit]":
        """Return what a character ran into in the last tick, in order."""
        if self._restored_collisions is None:
            return self.stepper.characters.collisions(character)
        return list(self._restored_collisions.get(character, ()))

    def rigid_world(self) -> "RigidWorld":
        if self.rigid is None:
            from mainframe_ecs.systems.physics.rigid import RigidWorld  # Box2D loads only for games that need it

            self.rigid = RigidWorld(self._store, self.pixels_per_metre)
            self.rigid.resume(self._restored_touching)
            self._restored_touching = {}
        return self.rigid

    def restart(self, overlaps: Array, touching: Touching, collisions: "dict[int, list[Hit]]") -> None:
        """Forget every body, and take what areas, rigid bodies and characters had met after the last tick."""
        self.stepper.restart(overlaps)
        self.rigid = None
        self._restored_touching = touching
        self._restored_collisions = collisions

    def step(self, dt: float) -> None:
        if not dt or not (self._versions.latest or self.rigid):
            return
        self._restored_collisions = None
        has_rigid = bool(self.rigid or self._restored_touching)
        self.stepper.step(dt, TELEPORT * self.pixels_per_metre, self._step_rigid, has_rigid)

    def _step_rigid(self, dt: float) -> None:
        self.rigid_world().step(self.gravity, dt)
