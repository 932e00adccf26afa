"""What a kind of thing that draws must do. Drawing, picking and extents know every kind only by this."""

from collections.abc import Callable, Iterable

from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.systems.canvas.boxes import Boxes
from mainframe_ecs.systems.canvas.changes import Changes
from mainframe_ecs.systems.canvas.draw_list import DrawList
from mainframe_ecs.systems.canvas.frame import Frame, RenderStats
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.quad_table import QuadTable

Hit = tuple[int, int, float]  # an entity's index, and the z and the height that the part which was hit adds to its own


class Drawable:
    """One kind of thing that draws. Each renderer and each picker has its own instance, which may keep a cache.

    A frame calls `refresh` and `prepare`. If anything has changed, it then calls `extract` of every kind.
    """

    def refresh(self) -> None:
        """Follow the world. Only this may run a game's code."""

    def prepare(self, draw_list: DrawList, quad_table: QuadTable, frame_view: FrameView, frame: Frame) -> bool:
        """Ask `quad_table` to hold new textures, and return whether `extract` would now give something else.

        What `draw_list.has_moved` tells of needs no report.
        """
        raise NotImplementedError

    def add_changes(self, changes: Changes) -> None:
        """After `prepare` has returned True, add the entities for which it did. The others' entries may be kept."""
        changes.add_everything()

    def textures(self) -> Iterable[Texture]:
        """Return all that `extract` needs, for when the pages are packed anew."""
        return ()

    def extract(self, draw_list: DrawList, quad_table: QuadTable) -> None:
        """Add the instances that are in view. A list that is being patched takes only those of changed entities."""
        raise NotImplementedError

    def count(self, stats: RenderStats) -> None:
        """Add what was extracted last to a frame's counts."""

    def shape_version(self) -> object:
        """Return something that differs once `measure` would give other boxes."""
        return None

    def measure(self, boxes: Boxes) -> None:
        """Add each entity's box, in its own space. A kind that adds none is never picked."""

    def hits(self, point_in: Callable[[int], complex | None]) -> Iterable[Hit]:
        """Return what is under a point, if boxes do not tell. `point_in` gives it in the space of an entity's index."""
        return ()
