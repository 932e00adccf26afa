"""Controls that place their children."""

from enum import IntEnum
from typing import Any

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.item import Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer, both_axes
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Int32, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.ui.control import FURTHEST, Control, Sides, four_sides
from mainframe_ecs.components.ui.theme import Style

POPUP_LAYER = 100


def strings(value: Any, label: str) -> Any:
    """Take a list or a tuple of strings as one value."""
    if isinstance(value, list | tuple):
        return tuple([checks.instance(each, f"an item of {label}", str) for each in value])
    return value


class Row(Component):
    """Puts its children side by side. `align` says where they lie if none expands."""

    requires = (Control,)
    _positional = 0

    gap: float = field(4.0, low=-FURTHEST, high=FURTHEST, unit="pixels")
    align: Align = Align.START


class Column(Component):
    """Puts its children one under another. `align` says where they lie if none expands."""

    requires = (Control,)
    _positional = 0

    gap: float = field(4.0, low=-FURTHEST, high=FURTHEST, unit="pixels")
    align: Align = Align.START


class Grid(Component):
    """Fills rows of `columns` cells. A column is as wide as its widest child, and expands if any of them does."""

    requires = (Control,)
    _positional = 1

    columns: Int32 = field(1, low=1)
    gap: Vec2 = field((4, 4), low=-FURTHEST, high=FURTHEST, unit="pixels").hooked(convert=both_axes)


class Center(Component):
    """Keeps each child in its middle, at the child's minimum size."""

    requires = (Control,)


class Margin(Component):
    """Leaves room inside a control's edges: one number, a pair, or left, top, right and bottom.

    Alone, it fits each child into the rest. It may also share an entity with any other control but a `Scroll`.
    """

    requires = (Control,)

    sides: Sides = field(low=-FURTHEST, high=FURTHEST, unit="pixels").hooked(convert=four_sides)


class Panel(Component):
    """A background: the theme's, or a flat or nine-slice `style` of its own.

    Alone, it fits each child inside its padding or, without `arranges`, leaves them to their anchors. It may also share
    an entity with any other control but a `Scroll`.
    """

    requires = (Control,)
    _positional = 1

    style: Style | None = None
    arranges: bool = True


class Scroll(Component):
    """Shows a part of a child that is larger than itself. An `offset` past the end shows the end."""

    requires = (Control, Clip)
    _positional = 0

    horizontal: bool = False
    vertical: bool = True
    offset: Vec2 = field(unit="pixels")


class Tabs(Component):
    """Shows one of its children, under a bar that has a title for each. It sets their `CanvasItem.visible`."""

    requires = (Control,)
    _positional = 1

    titles: tuple[str, ...] = field(()).hooked(convert=strings)
    current: Int32 = field(0, low=0)


class PopupRole(IntEnum):
    """All but the first are spawned by the interface, which despawns them as they close."""

    PLAIN = 0
    DIALOG = 1
    OPTIONS = 2
    TOOLTIP = 3


class Popup(Component):
    """Puts a control over the rest, on a canvas layer of its own, and keeps it inside the viewport.

    It is open while it is visible, and holds the focus meanwhile. A click outside closes it, unless it is `modal`: then
    the game and all other controls get no input. `ui_cancel` closes it if it is `cancellable`.
    """

    requires = (Control, CanvasLayer)
    _positional = 0

    modal: bool = False
    cancellable: bool = True
    _role: PopupRole = PopupRole.PLAIN

    @staticmethod
    def _stored(store: Any, column: Any, start: int, stop: int) -> None:
        """Lift the canvas layer that it brought along. One that has been given a number keeps that."""
        layers = column.table.columns[CanvasLayer].write("layer")[start:stop]
        layers[layers == 1] = POPUP_LAYER


CONTAINERS: tuple[type[Component], ...] = (Row, Column, Grid, Center, Scroll, Tabs)
