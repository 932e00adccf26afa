"""One control as the interface's systems see it. All of it is worked out from the tables, so none of it is saved."""

from collections.abc import Iterator
from typing import Any

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.ui.containers import CONTAINERS, Margin, Panel, Popup, PopupRole, Scroll, Tabs
from mainframe_ecs.components.ui.control import Control, PointerFilter
from mainframe_ecs.components.ui.widgets import KINDS, OPERATED
from mainframe_ecs.systems.ui.skin import Skin
from mainframe_ecs.systems.ui.tracking import Rows

Box = tuple[float, float, float, float]  # x, y, width and height

_KINDS = frozenset(KINDS)
_STOPPING = frozenset({*OPERATED, Scroll, Tabs})
_PANEL_PARTS = {PopupRole.OPTIONS: "popup", PopupRole.TOOLTIP: "tooltip"}


class Node:
    """`minimum`, `position` and `size` have a number for each axis."""

    skin: Skin

    def __init__(self, entity: int, rows: Rows) -> None:
        self.entity = entity
        self.parent: Node | None = None  # if its parent is a control
        self.children: list[Node] = []
        self.depth = 0
        self.is_in_world = False  # whether its parent is no control, but has a position
        self.inset: tuple[float, ...] = (0, 0, 0, 0)  # the margin and the panel's padding
        self.minimum = [0.0, 0.0]
        self.position = [0.0, 0.0]
        self.size = [0.0, 0.0]
        self.read(rows)

    def read(self, rows: Rows) -> None:
        self.rows = rows
        self.kind: type | None = next(iter(_KINDS.intersection(rows)), None)
        self.widget: Any = self.kind and rows[self.kind]  # the fields of its kind
        self.control: Any = rows[Control]
        self.panel: Any = rows.get(Panel)
        self.popup: Any = rows.get(Popup)
        self.visible: bool = rows[CanvasItem].visible
        self.has_own_canvas = CanvasLayer in rows
        is_frame = Margin in rows or (self.panel is not None and self.panel.arranges)
        self.is_container = self.kind in CONTAINERS or (self.kind is None and is_frame)

    @property
    def container(self) -> "Node | None":
        """The control that places this one, unless its anchors do."""
        parent = self.parent
        return parent if parent and parent.is_container and not self.has_own_canvas else None

    @property
    def stops_pointer(self) -> bool:
        if self.control.pointer != PointerFilter.AUTO:
            return bool(self.control.pointer == PointerFilter.STOP)
        return bool(self.kind in _STOPPING or self.panel or self.popup)

    @property
    def meets_pointer(self) -> bool:
        return self.stops_pointer or bool(self.control.tooltip and self.control.pointer != PointerFilter.IGNORE)

    @property
    def panel_part(self) -> str:
        return _PANEL_PARTS.get(self.popup.role, "panel") if self.popup else "panel"

    def members(self) -> list["Node"]:
        """Return the children that lie in its own space."""
        return [child for child in self.children if not child.has_own_canvas]

    def shown_members(self) -> list["Node"]:
        return [child for child in self.children if child.visible and not child.has_own_canvas]

    def inner_span(self, axis: int) -> tuple[float, float]:
        """Return the start and the length of what is inside the inset, along one axis."""
        return self.inset[axis], max(self.size[axis] - self.inset[axis] - self.inset[axis + 2], 0)

    def inner_box(self) -> Box:
        x, width = self.inner_span(0)
        y, height = self.inner_span(1)
        return x, y, width, height

    def lineage(self) -> Iterator["Node"]:
        """Yield this control and then those above it."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def branch(self) -> Iterator["Node"]:
        """Yield this control and all under it, parents first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def top(self) -> "Node":
        """Return the popup or the root that this control is in."""
        return next(node for node in self.lineage() if node.popup or not node.parent)
