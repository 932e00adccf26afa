"""The physics stage: kinematic bodies, then rigid bodies, then characters, then areas."""

from typing import TYPE_CHECKING

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.areas import Areas
from mainframe_ecs.systems.physics.characters import Characters
from mainframe_ecs.systems.physics.colliders import AREA, DYNAMIC, KINEMATIC, current_colliders
from mainframe_ecs.systems.physics.kinematics import move_kinematic_bodies
from mainframe_ecs.systems.physics.tile_fields import current_fields

if TYPE_CHECKING:
    from mainframe_ecs.systems.physics.rigid import RigidWorld

_TELEPORT = 2  # metres in a tick
_MAX_GRAVITY = 1e7


def checked_gravity(value: object) -> complex:
    gravity = checks.point(value, "gravity")
    checks.number(abs(gravity), "the strength of gravity", 0, _MAX_GRAVITY)
    return gravity


class Space:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._colliders = store.versions(Collider)
        self.gravity = 980j
        self.pixels_per_metre = 32.0
        self.shows_shapes = False
        self.characters, self.areas = Characters(store), Areas(store)
        self.rigid: RigidWorld | None = None

    def rigid_world(self) -> "RigidWorld":
        if self.rigid is None:
            from mainframe_ecs.systems.physics.rigid import RigidWorld  # Box2D loads only for games that need it

            self.rigid = RigidWorld(self._store, self.pixels_per_metre)
        return self.rigid

    def restart(self, overlaps: Array) -> None:
        """Forget Box2D's bodies and contacts, and take `overlaps` for what the areas held after the last tick."""
        self.characters, self.areas, self.rigid = Characters(self._store), Areas(self._store), None
        self.areas.pairs = overlaps

    def step(self, dt: float) -> None:
        if not dt or not (self._colliders.latest or self.rigid):
            return
        colliders = current_colliders(self._store)
        if len(colliders.of_kind[KINEMATIC]):
            move_kinematic_bodies(self._store, dt)
        fields = current_fields(self._store)
        if self.rigid or len(colliders.of_kind[DYNAMIC]):
            self.rigid_world().step(colliders, fields, self.gravity, dt)
            colliders.update()
        self.characters.move(colliders, fields, dt, _TELEPORT * self.pixels_per_metre)
        if len(colliders.of_kind[AREA]) or len(self.areas.pairs):
            colliders.update()
            self.areas.update(colliders, fields)
