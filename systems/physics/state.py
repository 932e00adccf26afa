"""The state of physics that is outside the tables."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.bodies import CharacterBody
from mainframe_ecs.components.physics.signals import Hit
from mainframe_ecs.components.schema import checks, fields
from mainframe_ecs.components.storage.state_part import StatePart, no_rows
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.space import Space, checked_gravity


@dataclass
class SpaceState(StatePart):
    hashed_fields = ("gravity",)

    gravity: tuple[float, ...]
    pixels_per_metre: float = fields.field(low=0.01, high=1e4)

    @classmethod
    def capture(cls, store: Store) -> Self:
        space = store.service(Space)
        return cls((space.gravity.real, space.gravity.imag), space.pixels_per_metre)

    def restore(self, store: Store) -> None:
        space = store.service(Space)
        space.gravity = complex(*self.gravity)
        space.pixels_per_metre = self.pixels_per_metre

    def check(self) -> None:
        checked_gravity(self.gravity)


@dataclass
class Collisions:
    """What one character ran into."""

    entity: int
    hits: list[Hit]


@dataclass
class ContactsState(StatePart):
    """What touched what after the last tick. It follows from the state before, so it is not hashed."""

    overlaps: Array = field(default_factory=no_rows)  # each area, followed by something that is in it
    touching: Array = field(default_factory=no_rows)  # each reporting rigid body, what it touches, and on which side
    collisions: list[Collisions] = field(default_factory=list)

    @classmethod
    def capture(cls, store: Store) -> Self:
        space = store.service(Space)
        touching = [number for entity, own in space.touching.items() for each in own for number in (entity, *each)]
        characters = [entity for column in store.columns(CharacterBody) for entity in column.table.entities.tolist()]
        collisions = [Collisions(entity, hits) for entity in characters if (hits := space.collisions(entity))]
        return cls(space.stepper.areas.pairs.ravel(), np.array(touching, np.int64), collisions)

    def restore(self, store: Store) -> None:
        touching: dict[int, list[tuple[int, int]]] = {}
        for entity, other, side in self.touching.reshape(-1, 3).tolist():
            touching.setdefault(entity, []).append((other, side))
        collisions = {each.entity: each.hits for each in self.collisions}
        store.service(Space).restart(self.overlaps.reshape(-1, 2), touching, collisions)

    def check(self) -> None:
        for name, width in (("overlaps", 2), ("touching", 3)):
            numbers = checks.numbers(getattr(self, name), name, "i")
            if numbers.ndim != 1 or len(numbers) % width:
                raise ValueError(f"{name} has shape {numbers.shape}; give a flat list, with {width} numbers for each")
