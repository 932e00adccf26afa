"""The pointer: hovering, clicks, drags, the wheel and tooltips."""

from mainframe_ecs.components.input.events import InputEvent
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.containers import PopupRole, Scroll, Tabs
from mainframe_ecs.components.ui.widgets import Slider, TextField
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.focus import Focus, scroll_to
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.operations import PRESSABLE, Operations
from mainframe_ecs.systems.ui.popups import Popups
from mainframe_ecs.systems.ui.screen import PointerHit, Screen
from mainframe_ecs.systems.ui.state import interaction_state_of
from mainframe_ecs.systems.ui.text_editing import TextEditor

Pointer = tuple[float, float]  # in the window's real pixels

_DOUBLE_CLICK_SECONDS = 0.35
_TOOLTIP_SECONDS = 0.5
_LINES_A_NOTCH = 3


class PointerInput:
    """A method that returns a flag tells whether the interface takes that input from the game."""

    def __init__(self, store: Store, editor: TextEditor) -> None:
        self._store = store
        self._editor = editor
        self._nodes = store.service(Layout).nodes
        self._screen = store.service(Screen)
        self._focus = store.service(Focus)
        self._popups = store.service(Popups)
        self._operations = store.service(Operations)
        self._state = interaction_state_of(store)

    def press(self, event: InputEvent, tick: int, tick_rate: float) -> bool:
        now = self._state
        now.uses_pointer = True
        target = self.under(event.pointer).target
        popup = self._focus.top_popup()
        if popup and not target:
            if not popup.popup.modal:
                self._popups.close(popup.entity)
            return True
        if event.key != "MouseLeft":
            return target is not None
        was_focused = target is not None and target.entity == now.focus
        if target and not self._focus.refusal(target):
            self._focus.give(target, reveal=False)
        elif target is None or (self._focus.node and self._focus.node.kind is TextField):
            self._focus.give(None)
        if target is None or getattr(target.widget, "disabled", False):
            return target is not None
        is_again = target.entity == now.clicked and tick - now.clicked_tick <= _DOUBLE_CLICK_SECONDS * tick_rate
        now.clicks = now.clicks + 1 if is_again else 1
        now.clicked = target.entity
        now.clicked_tick = tick
        point = self._screen.in_control(target, event.pointer)
        if self._take_hold(target, point, extends=was_focused and "Shift" in event.modifiers):
            now.held = target.entity
            now.is_held_by_pointer = True
            self.drag(event.pointer)
        return True

    def drag(self, pointer: Pointer) -> None:
        now = self._state
        node = self._nodes.by_entity.get(now.held)
        if node is None or not now.is_held_by_pointer or node.kind in PRESSABLE:
            return
        point = self._screen.in_control(node, pointer)
        if node.kind is TextField and now.clicks == 1:
            self._editor.drag(node, point)
        elif node.kind is Slider:
            slider = node.widget
            share = _share_at(metrics.slider_track(node), _along(point, slider.vertical) - now.grip)
            share = 1 - share if slider.vertical else share
            self._operations.slide_to(node, slider.low * (1 - share) + slider.high * share)
        elif node.kind is Scroll:
            axis = now.grip_axis
            share = _share_at(metrics.scroll_track(node, axis), _along(point, axis) - now.grip)
            scroll_to(self._store, node, axis, round(share * metrics.scroll_range(node, axis)))

    def release(self, event: InputEvent) -> None:
        now = self._state
        if event.key != "MouseLeft" or not (now.held and now.is_held_by_pointer):
            return
        self.drag(event.pointer)
        node = self._nodes.by_entity.get(now.held)
        now.held = 0
        if node and node.kind in PRESSABLE and self.under(event.pointer).target is node:
            self._operations.press(node)

    def turn_wheel(self, pointer: Pointer, notches: tuple[float, float]) -> bool:
        """The innermost scroll that can move that way does. One that scrolls only sideways takes either turn."""
        target = self.under(pointer).target
        right, up = notches
        for node in target.lineage() if target else ():
            if node.kind is Scroll:
                step = _LINES_A_NOTCH * node.skin.line_height
                turns = (right, -up) if node.widget.vertical else (right - up, 0)
                offsets = [metrics.scroll_offset(node, axis) + step * turns[axis] for axis in (0, 1)]
                moved = [scroll_to(self._store, node, axis, offsets[axis]) for axis in (0, 1)]
                if any(moved):
                    break
            if node.has_own_canvas:
                break
        return target is not None or self._popups.modal() is not None

    def hover(self, pointer: Pointer | None, dt: float) -> None:
        """Without a pointer, the tooltip is that of the focused control."""
        now = self._state
        if pointer is None:
            target = None
            focused = self._focus.node
            tip = focused if focused and focused.control.tooltip and focused.kind is not TextField else None
        else:
            target, tip = self.under(pointer)
        if now.held and target and target.entity != now.held:
            target = None
        if target and target.entity != now.hovered and not now.held:
            self._focus_option(target)
        now.hovered = target.entity if target else 0
        now.hovered_tab = -1
        if pointer and target and target.kind is Tabs:
            now.hovered_tab = _tab_at(target, self._screen.in_control(target, pointer))
        if tip or now.tip or now.tooltip:
            self._time_tooltip(None if now.held else tip, pointer, dt)

    def under(self, pointer: Pointer) -> PointerHit:
        """Return what the pointer can reach. While a popup is open, that is only what is in it."""
        found = self._screen.under(pointer)
        if popup := self._focus.top_popup():
            return PointerHit(*(node if node and node.top() is popup else None for node in found))
        return found

    def _take_hold(self, node: Node, point: complex, *, extends: bool) -> bool:
        """Act on a press, and return whether the control follows the pointer until its release."""
        now = self._state
        if node.kind is TextField:
            self._editor.click(node, point, now.clicks, extends=extends)
        elif node.kind is Slider:
            share = metrics.share_of_range(node.widget)
            is_vertical = node.widget.vertical
            now.grip = _grip(
                metrics.slider_track(node), 1 - share if is_vertical else share, _along(point, is_vertical)
            )
        elif node.kind is Tabs:
            self._operations.show_tab(node, _tab_at(node, point))
        elif node.kind is Scroll:
            for axis in (1, 0):
                reach = metrics.scroll_range(node, axis)
                if reach and _along(point, 1 - axis) >= metrics.view_length(node, 1 - axis):
                    share = metrics.scroll_offset(node, axis) / reach
                    now.grip = _grip(metrics.scroll_track(node, axis), share, _along(point, axis))
                    now.grip_axis = axis
                    return True
        return node.kind in (TextField, Slider, *PRESSABLE)

    def _focus_option(self, node: Node) -> None:
        """In an option list the focus follows the pointer, so that one item is marked and not two."""
        popup = node.top().popup
        if popup and popup.role == PopupRole.OPTIONS and not self._focus.refusal(node):
            self._focus.give(node, reveal=False)

    def _time_tooltip(self, tip: Node | None, pointer: Pointer | None, dt: float) -> None:
        now = self._state
        shown = self._nodes.popups.get(now.tooltip)
        is_current = tip and shown and shown.parent is tip and getattr(shown.widget, "text", "") == tip.control.tooltip
        if not is_current:
            now.tooltip = 0
            self._popups.sweep()
        entity = tip.entity if tip else 0
        now.tip_seconds = min(now.tip_seconds + dt, _TOOLTIP_SECONDS) if entity and entity == now.tip else 0.0
        now.tip = entity
        if tip and not now.tooltip and now.tip_seconds >= _TOOLTIP_SECONDS:
            now.tooltip = self._popups.spawn_tooltip(tip, pointer and self._screen.from_window(pointer))


def _along(point: complex, axis: int) -> float:
    return point.imag if axis else point.real


def _share_at(track: metrics.Track, edge: float) -> float:
    return metrics.clamped((edge - track.start) / track.travel, 0, 1) if track.travel else 0


def _grip(track: metrics.Track, share: float, at: float) -> float:
    """Return how far into a handle the pointer holds it. One that it has missed jumps to be held by the middle."""
    into = at - track.start - share * track.travel
    return into if 0 <= into <= track.handle else track.handle / 2


def _tab_at(node: Node, point: complex) -> int:
    return next((at for at, box in enumerate(metrics.tab_boxes(node)) if metrics.holds(box, point)), -1)
