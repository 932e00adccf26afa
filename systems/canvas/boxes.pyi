from enum import Enum
from typing import final

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.systems.canvas.draw_list import DrawList

class Use(Enum):
    POINT = 0
    RECT = 1
    EXTENT = 2

@final
class Boxes:
    def __new__(cls, end: int, use: Use) -> Boxes: ...
    @property
    def use(self) -> Use: ...
    @property
    def corners(self) -> Array: ...
    def add(self, index: int, box: Bounds | None) -> None: ...
    def at_point(
        self, draw_list: DrawList, canvas: int, to_screen: Affine, point: complex, grab: float
    ) -> list[int]: ...
    def in_rect(
        self, draw_list: DrawList, canvas: int, to_screen: Affine, rect: Bounds, origins_too: bool
    ) -> tuple[list[int], list[tuple[int, list[complex]]]]: ...
