from typing import final

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.frame import OwnDraw, Run
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.loose_tiles import LooseTiles

@final
class DrawList:
    def __new__(cls, store: Store) -> DrawList: ...
    @property
    def has_moved(self) -> bool: ...
    def begin_frame(self, frame_view: FrameView, anchors: dict[int, complex]) -> None: ...
    def forget_quads(self, first: int) -> None: ...
    def clear(self) -> None: ...
    def add_marker(self, index: int, z: int = 0, height: float = 0.0) -> None: ...
    def add_tiles(
        self,
        index: int,
        instances: Array,
        transform: tuple[complex, complex, complex],
        art_size: tuple[float, float],
        first_quad: int,
        flags: int,
        loose: LooseTiles | None,
        own_draw: OwnDraw | None,
    ) -> None: ...
    def finish(self) -> tuple[Array, list[Run], bytes, bytes, int]: ...
