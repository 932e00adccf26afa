from typing import Self, final

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.systems.navigation.cost_map import CostMap

@final
class Flow:
    def __new__(cls, cost_map: CostMap, weights: Array, left: int, top: int, goal_a: Array, goal_b: Array) -> Self: ...
    def costs_at(self, a: Array, b: Array) -> Array: ...
    def directions_from(self, a: Array, b: Array, points: Array, to_world: Affine) -> Array: ...
