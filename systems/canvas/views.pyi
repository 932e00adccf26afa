from typing import final

from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.frame_view import FrameView, Positions, View

@final
class FrameViews:
    def __new__(cls, store: Store, *, shakes: bool = False, camera: int = 0) -> FrameViews: ...
    @property
    def store(self) -> Store: ...
    def at(self, layout: Layout, positions: Positions) -> FrameView: ...

def frame_view_of(store: Store, layout: Layout, positions: Positions) -> FrameView: ...
def moved_anchors(views: dict[int, View], anchors: dict[int, complex]) -> dict[int, complex]: ...
def view_rows(
    frame_view: FrameView,
    anchors: dict[int, complex],
    ambient: dict[int, tuple[float, ...]],
    light_ranges: dict[int, tuple[int, int]],
    time: float,
) -> bytes: ...
