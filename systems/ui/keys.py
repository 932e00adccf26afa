"""The keyboard and gamepads, through the `ui_` actions."""

import re

from mainframe_ecs.components.input.events import EventKind, InputEvent
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.containers import Scroll, Tabs
from mainframe_ecs.components.ui.widgets import Slider, TextField
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.focus import DIRECTIONS, Direction, Focus, scroll_to
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.operations import PRESSABLE, Operations
from mainframe_ecs.systems.ui.popups import Popups
from mainframe_ecs.systems.ui.state import interaction_state_of
from mainframe_ecs.systems.ui.text_editing import TextEditor

_PAGES = {"ui_page_up": -1, "ui_page_down": 1}
_ENDS = {"ui_home": -1, "ui_end": 1}
_TAB_STEPS = {"ui_previous_tab": -1, "ui_next_tab": 1}
_LINES_A_STEP = 2
_STEPS_A_PAGE = 5  # of a slider
_NOT_FOR_TYPING = re.compile(r"Gamepad.*|F\d+|")  # and an action with no key


def keeps_direction(node: Node, axis: int) -> bool:
    """Whether a control uses a gamepad's directions along an axis itself, so that they never move the focus."""
    return (node.kind is Slider and axis == node.widget.vertical) or (node.kind is Tabs and axis == 0)


class KeyInput:
    def __init__(self, store: Store, editor: TextEditor) -> None:
        self._store = store
        self._editor = editor
        self._layout = store.service(Layout)
        self._focus = store.service(Focus)
        self._popups = store.service(Popups)
        self._operations = store.service(Operations)
        self._state = interaction_state_of(store)

    def press(self, event: InputEvent) -> bool:
        """Act on a press, a repeat or typed text, and return whether the interface takes it from the game."""
        node = self._focus.node
        is_modal = self._popups.modal() is not None
        is_typing = node is not None and node.kind is TextField
        if node and is_typing and self._editor.key(node, event):
            return True
        for action in event.actions:
            if self._act(action, event, node):
                self._state.uses_pointer = False
                return True
        return is_modal or (is_typing and not _NOT_FOR_TYPING.fullmatch(event.key))

    def release(self, event: InputEvent) -> None:
        now = self._state
        if "ui_accept" in event.actions and now.held and not now.is_held_by_pointer:
            now.held = 0
            if (node := self._focus.node) and node.kind in PRESSABLE:
                self._operations.press(node)

    def _act(self, action: str, event: InputEvent, node: Node | None) -> bool:
        is_repeat = event.kind is EventKind.REPEAT
        if action == "ui_cancel":
            return not is_repeat and self._cancel(node)
        if node is None:
            return (action in DIRECTIONS or action == "ui_focus_next") and not is_repeat and self._begin(event)
        if action == "ui_focus_next":
            self._focus.give(self._focus.next_in_order(-1 if "Shift" in event.modifiers else 1))
        elif action in DIRECTIONS:
            self._go(node, DIRECTIONS[action])
        elif action == "ui_accept":
            if node.kind in PRESSABLE and not is_repeat and not self._state.held:
                self._state.held = node.entity
                self._state.is_held_by_pointer = False
        elif action in _TAB_STEPS:
            return self._turn_tab(node, _TAB_STEPS[action])
        elif action in _PAGES or action in _ENDS:
            return self._leap(node, _PAGES.get(action) or _ENDS[action], to_end=action in _ENDS)
        else:
            return False
        return True

    def _begin(self, event: InputEvent) -> bool:
        """Give the focus to the first control, unless the game is running and has a use of its own for the key."""
        is_games = any(not action.startswith("ui_") for action in event.actions)
        if is_games and not (self._store.paused or self._state.popups):
            return False
        self._focus.give(self._focus.next_in_order(-1 if "Shift" in event.modifiers else 1))
        return self._focus.node is not None

    def _cancel(self, node: Node | None) -> bool:
        popup = self._focus.top_popup()
        if popup and popup.popup.cancellable:
            self._popups.close(popup.entity)
            return True
        if node and node.kind is TextField:
            self._focus.give(None)
            return True
        return False

    def _go(self, node: Node, direction: Direction) -> None:
        axis, sign = direction
        if node.kind is Slider and keeps_direction(node, axis):
            self._operations.slide_by(node, -sign if axis else sign)
        elif node.kind is Tabs and keeps_direction(node, axis):
            self._operations.show_tab(node, metrics.current_tab(node) + sign)
        elif node.kind is Scroll and self._scroll_by(node, axis, sign * _LINES_A_STEP * node.skin.line_height):
            pass
        elif neighbor := self._focus.neighbor(node, direction, self._focus.candidates()):
            self._focus.give(neighbor)

    def _turn_tab(self, node: Node, step: int) -> bool:
        """Turn the tabs that the focus is in, or else the first that show."""
        nearby = [*node.lineage(), *self._focus.candidates()]
        tabs = next((each for each in nearby if each.kind is Tabs and each.top() is node.top()), None)
        if tabs is None or not tabs.members():
            return False
        self._operations.show_tab(tabs, (metrics.current_tab(tabs) + step) % len(tabs.members()))
        self._layout.update()
        if self._focus.refusal(node) and not self._focus.refusal(tabs):
            page = tabs.members()[metrics.current_tab(tabs)]
            self._focus.give(next((each for each in page.branch() if not self._focus.refusal(each)), tabs))
        return True

    def _leap(self, node: Node, sign: int, *, to_end: bool) -> bool:
        """Go a page or all the way, in a slider or in the scroll that the focus is in."""
        if node.kind is Slider:
            if to_end:
                self._operations.slide_to(node, node.widget.high if sign > 0 else node.widget.low)
            else:
                self._operations.slide_by(node, -sign * _STEPS_A_PAGE)
            return True
        scroll = next((each for each in node.lineage() if each.kind is Scroll and each.top() is node.top()), None)
        if scroll is None:
            return False
        axis = int(scroll.widget.vertical)
        distance = metrics.view_length(scroll, axis) + to_end * metrics.scroll_range(scroll, axis)
        if scroll is node:
            self._scroll_by(scroll, axis, sign * distance)
        else:
            self._focus.give(self._focus.nearest_in(scroll, node, sign * distance * (1j if axis else 1)))
        return True

    def _scroll_by(self, scroll: Node, axis: int, pixels: float) -> bool:
        return scroll_to(self._store, scroll, axis, metrics.scroll_offset(scroll, axis) + pixels)
