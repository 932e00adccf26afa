"""Which control has the keyboard and the gamepad, and where that goes next."""

from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.ui.containers import Scroll, Tabs
from mainframe_ecs.components.ui.signals import FocusChanged
from mainframe_ecs.components.ui.widgets import OPERATED, TextField
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.screen import Screen
from mainframe_ecs.systems.ui.state import interaction_state_of

Direction = tuple[int, int]  # an axis, and -1 or 1 along it

DIRECTIONS: dict[str, Direction] = {"ui_left": (0, -1), "ui_up": (1, -1), "ui_right": (0, 1), "ui_down": (1, 1)}
_NEIGHBORS = {(0, -1): "focus_left", (1, -1): "focus_up", (0, 1): "focus_right", (1, 1): "focus_down"}
_ASIDE_COST = 4  # a pixel off to the side counts as this many straight ahead


class Focus:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.service(Layout)
        self._nodes = self._layout.nodes
        self._screen = store.service(Screen)
        self._state = interaction_state_of(store)

    @property
    def node(self) -> Node | None:
        return self._nodes.by_entity.get(self._state.focus)

    def top_popup(self) -> Node | None:
        popups = self._state.popups
        return self._nodes.popups.get(popups[-1].entity) if popups else None

    def refusal(self, node: Node) -> str:
        """Return why a control cannot have the focus now, or "" if it can."""
        if node.kind not in (*OPERATED, Tabs, Scroll) or (node.kind is Scroll and not _is_scrolled_by_keys(node)):
            return "is nothing that a player operates"
        if not node.control.focusable:
            return "is not focusable"
        if getattr(node.widget, "disabled", False):
            return "is disabled"
        if not self._screen.is_shown(node):
            return "is hidden"
        if (popup := self.top_popup()) and node.top() is not popup:
            return "is outside the popup that is open"
        return ""

    def candidates(self) -> list[Node]:
        """Return the controls that can have the focus, in the tree's order."""
        popup = self.top_popup()
        nodes = popup.branch() if popup else self._nodes.by_entity.values()
        return self._screen.in_tree_order([node for node in nodes if not self.refusal(node)])

    def give(self, node: Node | None, *, reveal: bool = True) -> None:
        now = self._state
        entity = node.entity if node else 0
        if entity != now.focus:
            self._store.events.emit(FocusChanged, entity=[entity], previous=now.focus)
            now.focus = entity
            now.caret_seconds = 0.0
            if not now.is_held_by_pointer:
                now.held = 0
            if node and node.kind is TextField:
                field = self._store.get(entity, TextField)
                field.caret = len(field.text)
                field.selection = 0
        if node and reveal:
            self.reveal(node)
        self._layout.update()
        self._note_place(node)

    def follow(self) -> None:
        """Hand the focus on if its control has gone or cannot have it: to the nearest that is on the same canvas."""
        now = self._state
        node = self.node
        if node and not self.refusal(node):
            return self._note_place(node)
        candidates = [each for each in self.candidates() if self._screen.canvas_of(each) == now.focus_canvas]
        self.give(min(candidates, key=lambda each: abs(self._middle(each) - complex(*now.focus_middle)), default=None))

    def next_in_order(self, step: int) -> Node | None:
        nodes = self.candidates()
        if self.node in nodes:
            return nodes[(nodes.index(self.node) + step) % len(nodes)]
        return nodes[0 if step > 0 else -1] if nodes else None

    def neighbor(self, node: Node, direction: Direction, among: list[Node]) -> Node | None:
        """Return the control that a direction leads to. A scroll's content is gone through before it is left."""
        chosen = self._nodes.by_entity.get(getattr(node.control, _NEIGHBORS[direction]))
        if chosen in among:
            return chosen
        box = self._box_of(node)
        others = [each for each in among if each is not node]
        boxes = self._screen.boxes_of(others, [_focus_area(each) for each in others])
        costs = {each: cost for each, end in zip(others, boxes, strict=True) if (cost := _cost(box, end, direction))}
        ahead = sorted(costs, key=costs.__getitem__)
        for scroll in [*_scrolls_around(node), None]:
            if inside := [each for each in ahead if scroll is None or scroll in each.lineage()]:
                return next((each for each in inside if self._is_in_sight(each, node)), inside[0])
        return None

    def nearest_in(self, scroll: Node, node: Node, away: complex) -> Node:
        """Return the control in a scroll that is nearest to a place some way from one of them."""
        place = self._middle(node) + global_transform(self._store, scroll.entity).turn(away)
        inside = [each for each in scroll.branch() if not self.refusal(each)]
        return min(inside, key=lambda each: abs(self._middle(each) - place), default=node)

    def reveal(self, node: Node) -> None:
        """Scroll each scroll around a control by as little as shows it."""
        for scroll in _scrolls_around(node):
            self._layout.update()
            to_canvas = global_transform(self._store, scroll.entity)
            if not to_canvas.determinant:
                continue
            box = (to_canvas.inverse() @ global_transform(self._store, node.entity)).bounds(_focus_area(node))
            for axis in (0, 1):
                beyond_end = box[axis + 2] - metrics.view_length(scroll, axis)
                by = min(box[axis], max(beyond_end, 0))  # of one that is too large, its start shows
                scroll_to(self._store, scroll, axis, metrics.scroll_offset(scroll, axis) + by)

    def _note_place(self, node: Node | None) -> None:
        middle = self._middle(node) if node else 0j
        self._state.focus_canvas = self._screen.canvas_of(node) if node else 0
        self._state.focus_middle = middle.real, middle.imag

    def _middle(self, node: Node) -> complex:
        return complex(global_transform(self._store, node.entity)(complex(*node.size) / 2))

    def _box_of(self, node: Node) -> Bounds:
        return self._screen.to_viewport(node).bounds(_focus_area(node))

    def _is_in_sight(self, node: Node, origin: Node) -> bool:
        """Whether a control is not scrolled away, in a scroll that another is outside."""
        box = self._box_of(node)
        views = [self._screen.box_of(scroll) for scroll in _scrolls_around(node) if scroll not in origin.lineage()]
        return all(box[axis] < view[axis + 2] and view[axis] < box[axis + 2] for view in views for axis in (0, 1))


def scroll_to(store: Store, scroll: Node, axis: int, offset: float) -> bool:
    """Set a scroll's offset along one axis, as far as it goes, and return whether that moved it."""
    offset = metrics.clamped(offset, 0, metrics.scroll_range(scroll, axis))
    if offset == metrics.scroll_offset(scroll, axis):
        return False
    stored = store.get(scroll.entity, Scroll)
    x, y = stored.offset.tolist()
    stored.offset = (x, offset) if axis else (offset, y)
    return True


def _scrolls_around(node: Node) -> list[Node]:
    """Return the scrolls that move a control, the innermost first."""
    scrolls = []
    while node.parent and not node.has_own_canvas:
        node = node.parent
        if node.kind is Scroll:
            scrolls.append(node)
    return scrolls


def _is_scrolled_by_keys(scroll: Node) -> bool:
    """One that holds only things to read takes the focus itself, or a gamepad could not scroll it."""
    can_move = metrics.scroll_range(scroll, 0) or metrics.scroll_range(scroll, 1)
    return bool(can_move) and not any(node.kind in (*OPERATED, Tabs) for node in scroll.branch())


def _focus_area(node: Node) -> Bounds:
    """Of tabs, it is the bar, so that their page lies below it."""
    return Bounds(
        0, 0, node.size[0], node.inset[1] + metrics.tab_bar_height(node) if node.kind is Tabs else node.size[1]
    )


def _cost(start: Bounds, end: Bounds, direction: Direction) -> tuple[float, float] | None:
    """Return how far one box is from another, or None unless its middle is past the other's edge in a direction."""
    axis, sign = direction
    edge = start[axis + 2] if sign > 0 else start[axis]
    near, far = (end[axis], end[axis + 2]) if sign > 0 else (end[axis + 2], end[axis])
    middle = (start[axis] + start[axis + 2]) / 2
    if ((near + far) / 2 - edge) * sign <= 0 or (near - middle) * sign < 0:
        return None
    other = 1 - axis
    aside = max(end[other] - start[other + 2], start[other] - end[other + 2])
    # One that lines up beats one that only touches a corner. Of those that tie, the one that starts nearest wins.
    penalty = _ASIDE_COST * (aside + 1) if aside >= 0 else 0
    return round(max((near - edge) * sign, 0) + penalty, 3), abs(end[other] - start[other])
