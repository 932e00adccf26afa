"""What every control has: how it asks to be placed, and where the layout has put it."""

from enum import IntEnum
from typing import Annotated, Any, TypeAlias

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import both_axes
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Id, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.ui.theme import Theme

Sides: TypeAlias = Annotated[Any, np.float64, 4]  # left, top, right and bottom

FURTHEST = 1e7  # pixels: no length is greater, so that no sum of them can overflow


class Fit(IntEnum):
    """Along one axis, a control fills the room that its container gives it, or keeps its minimum size in that room."""

    FILL = 0
    START = 1
    CENTER = 2
    END = 3


class PointerFilter(IntEnum):
    """Whether a control keeps the pointer from what is under it. With `AUTO`, panels and what can be operated do."""

    AUTO = 0
    STOP = 1
    IGNORE = 2


def four_sides(value: Any, label: str) -> Any:
    """Take one number for all the sides, or a pair for the two axes."""
    numbers = checks.numbers(value, label)
    return np.resize(numbers, 4) if numbers.shape in ((), (2,)) else numbers


class Rect(Component):
    """Where the layout has put a control, in its parent's space. Every control has one, which a game only reads.

    The layout moves the control's `Position` by as much, so whatever a game adds to that stays.
    """

    _positional = 0

    position: Vec2 = field(unit="pixels", derived=True)
    size: Vec2 = field(unit="pixels", derived=True)
    _shift: Vec2  # what the layout has added to the position


class Control(Component):
    """A rectangle of the interface. Each other component of `mf.ui` brings one along.

    In a container it is placed by `fit_x`, `fit_y`, `expand_x`, `expand_y` and `stretch`. Elsewhere each edge lies at
    its share of the parent in `anchors`, plus its pixels in `offsets`, and `grow` is the point that stays put if that
    is less than the minimum size. `Control(anchor=...)` sets `anchors` and `grow` to one of the nine points.
    """

    requires = (CanvasItem, Rect)
    _positional = 0

    anchors: Sides = field(low=-1000, high=1000, description="Left, top, right, bottom").hooked(convert=four_sides)
    offsets: Sides = field(low=-FURTHEST, high=FURTHEST, unit="pixels").hooked(convert=four_sides)
    grow: Anchor = Anchor.TOP_LEFT
    min_size: Vec2 = field(low=-FURTHEST, high=FURTHEST, unit="pixels").hooked(convert=both_axes)
    fit_x: Fit = Fit.FILL
    fit_y: Fit = Fit.FILL
    expand_x: bool = field(False, description="Whether it takes a share of its container's spare width")
    expand_y: bool = field(False, description="Whether it takes a share of its container's spare height")
    stretch: float = field(1.0, low=0, high=FURTHEST, description="Its share, against its expanding siblings'")
    pivot: Vec2 = field(low=-1000, high=1000, description="What it turns and scales about, as a share of its size")
    theme: Theme | None = None
    tooltip: str = ""
    pointer: PointerFilter = PointerFilter.AUTO
    focusable: bool = field(True, description="False keeps a button from ever taking the keyboard")
    focus_left: Id = field(description="Where the focus goes, in place of the nearest control")
    focus_up: Id = field(description="Where the focus goes, in place of the nearest control")
    focus_right: Id = field(description="Where the focus goes, in place of the nearest control")
    focus_down: Id = field(description="Where the focus goes, in place of the nearest control")

    def __init__(self, *, anchor: Anchor | None = None, **fields: Any) -> None:
        if anchor is not None:
            if "anchors" in fields:
                raise TypeError("Control got both anchor and anchors; give a point, or else the four shares with grow")
            point = checks.choice(anchor, "Control.anchor", Anchor)
            fields = {"anchors": (share_of(point, 0), share_of(point, 1)), "grow": point} | fields
        super().__init__(**fields)

    @staticmethod
    def _stored(store: Any, column: Any, start: int, stop: int) -> None:
        store.service(Features).use("ui")


def share_of(anchor: int, axis: int) -> float:
    """Return how far along an axis of a rectangle one of its nine points lies."""
    return (anchor // 3 if axis else anchor % 3) / 2
