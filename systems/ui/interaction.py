"""The input system. It runs before a game's own systems, and takes from them what the interface has used."""

from mainframe_ecs.components.canvas.viewport import PointerMode, Viewport
from mainframe_ecs.components.input.claims import Claims
from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.input.events import EventKind, InputEvent
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.widgets import TextField
from mainframe_ecs.systems.ui.focus import Focus
from mainframe_ecs.systems.ui.keys import KeyInput
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.pointing import PointerInput
from mainframe_ecs.systems.ui.popups import Popups
from mainframe_ecs.systems.ui.screen import Screen
from mainframe_ecs.systems.ui.state import InteractionState, interaction_state_of
from mainframe_ecs.systems.ui.text_editing import BLINK_SECONDS, TextEditor


class Interaction:
    def __init__(self, store: Store, controls: Controls) -> None:
        self._controls = controls
        self._claims = Claims(controls)
        self._viewport = store.service(Viewport)
        self._layout = store.service(Layout)
        self._nodes = self._layout.nodes
        self._screen = store.service(Screen)
        self._focus = store.service(Focus)
        self._popups = store.service(Popups)
        self._state = interaction_state_of(store)
        editor = TextEditor(store, controls, self._claims)
        self._keys = KeyInput(store, editor)
        self._pointing = PointerInput(store, editor)

    def step(self, dt: float, tick: int, tick_rate: float) -> None:
        now = self._state
        claims = self._claims
        self.catch_up()
        if not self._nodes.by_entity:  # as in a world that has never had a control, so that the two hash alike
            vars(now).update(vars(InteractionState()))
            return
        if self._nodes.popups:
            self._popups.sweep()
        has_pointer = self._viewport.pointer_mode is not PointerMode.CAPTURED
        if any(self._controls.pointer_motion):
            now.uses_pointer = True
        for event in claims.events:
            if self._handle(event, has_pointer, tick, tick_rate):
                claims.take(event)
            self.catch_up()
        pointer = self._controls.target_pointer
        if has_pointer and self._has_wheel_turned() and self._pointing.turn_wheel(pointer, claims.wheel):
            claims.take_wheel()
            self._layout.update()
        if now.held:
            self._keep_hold(pointer)
        self._pointing.hover(pointer if has_pointer and now.uses_pointer else None, dt)
        if (node := self._focus.node) and node.kind is TextField:
            now.caret_seconds = (now.caret_seconds + dt) % (2 * BLINK_SECONDS)

    def catch_up(self) -> None:
        """Follow what has been done to the controls: lay them out, and let go of those that are gone."""
        now = self._state
        self._layout.update()
        if now.popups or self._nodes.popups:
            self._popups.follow()
        if now.focus:
            self._focus.follow()
        if now.held:
            node = self._nodes.by_entity.get(now.held)
            if node is None or getattr(node.widget, "disabled", False) or not self._screen.is_shown(node):
                now.held = 0

    def _handle(self, event: InputEvent, has_pointer: bool, tick: int, tick_rate: float) -> bool:
        if event.key.startswith("Wheel"):
            return False
        if not event.key.startswith("Mouse"):
            if event.kind is not EventKind.RELEASE:
                return self._keys.press(event)
            self._keys.release(event)
        elif event.kind is EventKind.RELEASE:
            self._pointing.release(event)
        elif event.kind is EventKind.PRESS:
            return self._pointing.press(event, tick, tick_rate) if has_pointer else self._popups.modal() is not None
        return False

    def _has_wheel_turned(self) -> bool:
        return any(self._claims.wheel) or any(event.key.startswith("Wheel") for event in self._claims.events)

    def _keep_hold(self, pointer: tuple[float, float]) -> None:
        """A restored world may hold a control with a key that is no longer down."""
        now = self._state
        if not (self._claims.is_down("MouseLeft") if now.is_held_by_pointer else self._claims.is_held("ui_accept")):
            now.held = 0
        self._pointing.drag(pointer)
        self._layout.update()
