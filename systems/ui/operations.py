"""What a control does when it is used, be that by the pointer, the keyboard or a gamepad."""

import math
from decimal import Decimal

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.containers import PopupRole, Tabs
from mainframe_ecs.components.ui.signals import Pressed, Selected, Toggled, ValueChanged
from mainframe_ecs.components.ui.widgets import Button, CheckBox, OptionList, Slider
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.focus import Focus
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.popups import Popups

PRESSABLE = (Button, CheckBox, OptionList)
_FREE_STEPS = 20  # of a slider that has no step, from end to end


class Operations:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.service(Layout)
        self._focus = store.service(Focus)
        self._popups = store.service(Popups)

    def press(self, node: Node) -> None:
        top = node.top()
        role = top.popup.role if top.popup and top is self._focus.top_popup() else PopupRole.PLAIN
        if node.kind is OptionList:
            if node.widget.items:
                self._popups.open_options(node)
        elif role == PopupRole.OPTIONS and node.parent and top.parent:
            self._popups.close(top.entity)
            self._select(top.parent, node.parent.children.index(node))
        elif role == PopupRole.DIALOG and node.parent and node.parent.parent is top:
            self._popups.close(top.entity, node.parent.children.index(node))
        else:
            if node.kind is CheckBox or node.widget.toggle:
                self._toggle(node)
            self._store.events.emit(Pressed, entity=[node.entity])

    def slide_to(self, node: Node, value: float) -> None:
        slider = node.widget
        high = max(slider.high, slider.low)
        if slider.step and value < high and math.isfinite(steps := (value - slider.low) / slider.step):
            # In decimals, three steps of 0.1 come to 0.3.
            value = float(Decimal(repr(slider.low)) + round(steps) * Decimal(repr(slider.step)))
        value = metrics.clamped(value, slider.low, high)
        if value != slider.value:
            self._store.get(node.entity, Slider).value = value
            self._store.events.emit(ValueChanged, entity=[node.entity], value=value)

    def slide_by(self, node: Node, steps: int) -> None:
        slider = node.widget
        step = slider.step or (slider.high - slider.low) / _FREE_STEPS
        self.slide_to(node, metrics.clamped(slider.value, slider.low, slider.high) + steps * step)

    def show_tab(self, node: Node, index: int) -> None:
        if 0 <= index < len(node.members()) and index != metrics.current_tab(node):
            self._store.get(node.entity, Tabs).current = index
            self._store.events.emit(Selected, entity=[node.entity], index=index)

    def _select(self, owner: Node, index: int) -> None:
        if owner.kind is OptionList and index < len(owner.widget.items) and index != owner.widget.selected:
            self._store.get(owner.entity, OptionList).selected = index
            self._store.events.emit(Selected, entity=[owner.entity], index=index)

    def _toggle(self, node: Node) -> None:
        """One of a group is only ever checked by the player, and that unchecks the rest."""
        group = node.widget.group
        if group:
            nodes = self._layout.nodes.by_entity
            grouped = [
                each for each in nodes.values() if each.kind in (Button, CheckBox) and each.widget.group == group
            ]
            for member in sorted(grouped, key=lambda each: each.entity):
                if member is not node:
                    self._check(member, False)
        self._check(node, bool(group) or not node.widget.checked)

    def _check(self, node: Node, checked: bool) -> None:
        if node.kind and checked != node.widget.checked:
            self._store.get(node.entity, node.kind).checked = checked
            self._store.events.emit(Toggled, entity=[node.entity], checked=checked)
