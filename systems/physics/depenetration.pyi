from typing import Self, final

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.systems.physics.colliders import Colliders
from mainframe_ecs.systems.physics.geometry import Visitor
from mainframe_ecs.systems.physics.sweeps import PairVisitor

@final
class Overlap(PairVisitor): ...

@final
class Line(Visitor): ...

@final
class Depenetrator:
    def __new__(cls, colliders: Colliders, kinds: int = ...) -> Self: ...
    @property
    def pairs_met(self) -> int: ...
    def free_from_tiles(self, entities: Array) -> Array: ...
