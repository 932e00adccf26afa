"""Opening and closing popups, and the three kinds that the interface spawns: dialogs, option lists and tooltips."""

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.schema.checks import INT32_MAX
from mainframe_ecs.components.schema.record import record_of, values_of
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.ui.containers import POPUP_LAYER, Column, Panel, Popup, PopupRole, Row, Scroll
from mainframe_ecs.components.ui.control import Control, PointerFilter
from mainframe_ecs.components.ui.signals import Closed
from mainframe_ecs.components.ui.theme import Theme
from mainframe_ecs.components.ui.widgets import Button, Label, OptionList
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.focus import Focus
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.screen import Screen
from mainframe_ecs.systems.ui.state import OpenPopup, interaction_state_of

_WIDEST_TEXT = 360  # pixels at the full font size, from which a dialog or a tooltip wraps
_DIALOG_FRAME = 128  # pixels of height at the full font size, for a dialog's title, buttons and margins
_MOST_OPTIONS = 10  # that show without scrolling


class Popups:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.service(Layout)
        self._nodes = self._layout.nodes
        self._screen = store.service(Screen)
        self._focus = store.service(Focus)
        self._state = interaction_state_of(store)

    def follow(self) -> None:
        """Take note of the popups that a game has shown, hidden or despawned."""
        now = self._state
        for each in reversed(now.popups[:]):
            node = self._nodes.popups.get(each.entity)
            if each in now.popups and not (node and self._should_be_open(node)):
                self.close(each.entity)
        known = {each.entity for each in now.popups}
        shown = [
            node for node in self._nodes.popups.values() if node.entity not in known and self._should_be_open(node)
        ]
        for node in self._screen.in_tree_order(shown):
            self._open(node)

    def sweep(self) -> None:
        """Despawn those of the interface's own that are not in use. A dialog thus outlives its event by a tick."""
        now = self._state
        in_use = {now.tooltip, *(each.entity for each in now.popups)}
        spent = [entity for entity, node in self._nodes.popups.items() if node.popup.role and entity not in in_use]
        if spent:
            self.despawn(sorted(spent))

    def modal(self) -> Node | None:
        """Return the topmost modal popup that is open."""
        nodes = (self._nodes.popups.get(each.entity) for each in reversed(self._state.popups))
        return next((node for node in nodes if node and node.popup.modal), None)

    def close(self, entity: int, choice: int = -1) -> None:
        """Hide a popup that is open, and give the focus back."""
        now = self._state
        place = next(at for at, each in enumerate(now.popups) if each.entity == entity)
        closed = now.popups.pop(place)
        node = self._nodes.popups.get(entity)
        if node and node.popup.role == PopupRole.OPTIONS:
            self.despawn([entity])
        else:
            if node and self._screen.is_shown(node):
                self._store.get(entity, CanvasItem).visible = False
            self._store.events.emit(Closed, entity=[entity], choice=choice)
        self._layout.update()
        if place < len(now.popups):
            now.popups[place].focus_before = closed.focus_before
            return
        before = self._nodes.by_entity.get(closed.focus_before)
        if before is None or self._focus.refusal(before):
            before = next(iter(self._focus.candidates()), None) if closed.focus_before else None
        self._focus.give(before)

    def despawn(self, entities: list[int]) -> None:
        self._store.despawn(entities)
        self._layout.update()

    def spawn_dialog(self, text: str, buttons: tuple[str, ...], title: str, theme: Theme | None) -> int:
        skin = self._layout.nodes.root_skin().under(theme)
        widest = min(skin.length(_WIDEST_TEXT), 0.75 * self._layout.size[0])
        width = min(metrics.text_length(skin.words(text), 0), widest)
        dialog = self._spawn(
            0,
            _popup(PopupRole.DIALOG, modal=True),
            Panel(),
            Column(gap=skin.length(12)),
            Control(anchor=Anchor.CENTER, min_size=(min(skin.length(220), widest), 0), theme=theme),
        )
        if title:
            self._spawn(dialog, Label(title, size=round(1.2 * skin.font_size), weight=700, wrap=True))
        # Long text scrolls, so that the buttons stay in the viewport.
        tallest = max(self._layout.size[1] - skin.length(_DIALOG_FRAME), skin.line_height)
        is_long = skin.words(text)._replace(width=max(width, 1)).extent()[1] > tallest
        holder = self._spawn(dialog, Scroll(), Control(min_size=(0, tallest))) if is_long else dialog
        self._spawn(holder, Label(text, wrap=True), Control(min_size=(width, 0)))
        row = self._spawn(dialog, Row(gap=skin.length(8), align=Align.END))
        for label in buttons:
            self._spawn(row, Button(label), Control(min_size=(skin.length(72), 0)))
        return dialog

    def open_options(self, owner: Node) -> None:
        """Drop an option list down, or up if there is more room above it."""
        skin = owner.skin
        items = owner.widget.items
        zoom, box = self._seen_at(owner)
        gap = skin.length(2)
        padding = metrics.padding_along(skin.style("popup"), 1)
        item_height = skin.line_height + metrics.padding_along(skin.style("item"), 1)
        wanted = item_height * min(len(items), _MOST_OPTIONS) + padding
        above = box.top - gap
        below = self._layout.size[1] / zoom - box.bottom - gap
        drops_down = below >= min(wanted, above)
        height = max(min(wanted, below if drops_down else above), item_height + padding)
        top = box.bottom + gap if drops_down else above - height
        popup = self._spawn(
            owner.entity,
            _popup(PopupRole.OPTIONS),
            Panel(),
            self._layer_over(owner, zoom),
            Control(offsets=(box.left, top, box.right, top + height)),
        )
        is_cut = height < item_height * len(items) + padding
        column = self._spawn(self._spawn(popup, Scroll()) if is_cut else popup, Column(gap=0))
        buttons = [
            self._spawn(column, Button(item, align=Align.START, checked=at == owner.widget.selected))
            for at, item in enumerate(items)
        ]
        self._layout.update()
        self._state.popups.append(OpenPopup(popup, self._state.focus))
        self._focus.give(self._nodes.by_entity[buttons[int(metrics.clamped(owner.widget.selected, 0, len(items) - 1))]])

    def spawn_tooltip(self, owner: Node, pointer: complex | None) -> int:
        """Put it under the pointer or, without one, under its control. Where there is no room, it goes above."""
        skin = owner.skin
        text = owner.control.tooltip
        zoom, box = self._seen_at(owner)
        if pointer is not None:
            x, y = pointer.real / zoom, pointer.imag / zoom
            box = Bounds(x, y, x, y + skin.length(16))
        padding = metrics.padding_along(skin.style("tooltip"), 0)
        widest = min(skin.length(_WIDEST_TEXT), self._layout.size[0] / zoom - padding)
        width = min(metrics.text_length(skin.words(text), 0), widest) + padding
        gap = skin.length(4)
        tooltip = self._spawn(
            owner.entity,
            _popup(PopupRole.TOOLTIP),
            Panel(),
            Label(text, wrap=True),
            self._layer_over(owner, zoom),
            Control(offsets=(box.left, box.bottom + gap), min_size=(width, 0), pointer=PointerFilter.IGNORE),
        )
        self._layout.update()
        height = self._nodes.by_entity[tooltip].size[1]
        if box.bottom + gap + height > self._layout.size[1] / zoom:
            self._store.get(tooltip, Control).offsets = box.left, box.top - gap - height
        return tooltip

    def _should_be_open(self, node: Node) -> bool:
        if node.popup.role == PopupRole.OPTIONS and not self._is_current_list(node):
            return False
        return node.popup.role != PopupRole.TOOLTIP and self._screen.is_shown(node)

    def _is_current_list(self, popup: Node) -> bool:
        """Whether a list that has dropped down still has its owner's items, and the player may still choose one."""
        owner = popup.parent
        if owner is None or owner.kind is not OptionList or owner.widget.disabled or not self._screen.is_shown(owner):
            return False
        return list(owner.widget.items) == [each.widget.text for each in popup.branch() if each.kind is Button]

    def _open(self, node: Node) -> None:
        now = self._state
        if under := self._focus.top_popup():
            layer = self._store.get(node.entity, CanvasLayer)
            layer.layer = max(layer.layer, min(self._screen.layer_of(under.entity) + 1, INT32_MAX))
        now.popups.append(OpenPopup(node.entity, now.focus))
        now.held = 0
        self._focus.give(next(iter(self._focus.candidates()), None))

    def _seen_at(self, owner: Node) -> tuple[float, Bounds]:
        """Return how large a control is drawn, and its box on a canvas layer of that scale."""
        zoom = max(round(abs(self._screen.to_viewport(owner).determinant) ** 0.5, 6), 0.01)
        return zoom, Bounds(*(metrics.clamped(edge / zoom, -1e6, 1e6) for edge in self._screen.box_of(owner)))

    def _layer_over(self, owner: Node, zoom: float) -> CanvasLayer:
        layer = self._screen.layer_of(self._screen.canvas_of(owner))
        return CanvasLayer(layer=min(max(layer, POPUP_LAYER) + 1, INT32_MAX), scale=zoom)

    def _spawn(self, parent: int, *components: object) -> int:
        entity = int(self._store.ids.upcoming(1).item(0))
        self._store.spawn(1, bundle_of(components, 1), parent)
        return entity


def _popup(role: PopupRole, *, modal: bool = False) -> Popup:
    return record_of(Popup, values_of(Popup(modal=modal)) | {"_role": role})
