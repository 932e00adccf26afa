"""The settings of the tools that work on entities. They last from one document to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from mainframe_ecs.editor.branches import Clipping


class Gizmo(Enum):
    SELECT = "Select"  # which shows the handles of shapes
    MOVE = "Move"
    ROTATE = "Rotate"
    SCALE = "Scale"


@dataclass
class EntityTools:
    gizmo: Gizmo = Gizmo.SELECT
    snaps: bool = False
    grid_step: int = 16  # pixels
    shows_outlines: bool = True
    clipboard: Clipping | None = None
    picking: Callable[[int], object] | None = None  # what takes the next entity that is clicked, for a field

    @property
    def step(self) -> int:
        return self.grid_step if self.snaps else 1

    def toggle_outlines(self) -> None:
        self.shows_outlines = not self.shows_outlines

    def snapped(self, point: complex) -> complex:
        """Return the nearest point of the grid or, with snapping off, the nearest whole pixel."""
        return complex(round(point.real / self.step), round(point.imag / self.step)) * self.step
