"""`world.ui`: the focus, the theme, dialogs and where controls are. Making it starts the interface's systems."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Strict
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.ui.containers import strings
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.components.ui.theme import Theme
from mainframe_ecs.components.ui.widgets import Label
from mainframe_ecs.systems.canvas import drawables
from mainframe_ecs.systems.transforms.propagation import Transforms
from mainframe_ecs.systems.ui.drawable import ControlFigures
from mainframe_ecs.systems.ui.focus import Focus
from mainframe_ecs.systems.ui.interaction import Interaction
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.metrics import label_words
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.popups import Popups
from mainframe_ecs.systems.ui.screen import Screen
from mainframe_ecs.systems.ui.state import interaction_state_of
from mainframe_ecs.world.schedule import Scheduler, Stage


class Interface(Strict):
    """A world's controls as a whole. They are entities, with components from `mf.ui`."""

    def __init__(self, store: Store, controls: Controls, resources: dict[type, Any]) -> None:
        self._store = store
        self._resources = resources
        self._state = interaction_state_of(store)
        self._layout = store.service(Layout)
        self._layout.resources = resources
        self._interaction = Interaction(store, controls)
        self._transforms = store.service(Transforms)
        self._scheduler = store.service(Scheduler)
        self._scheduler.add("ui", Stage.INPUT, self._take_input, True)
        self._scheduler.add("layout", Stage.TRANSFORM, self._lay_out_in_tick, True)
        if store.in_tick:  # a new system first runs in the next tick
            self._scheduler.observers.insert(0, self._finish_first_tick)
        drawables.register(store, ControlFigures)

    @property
    def focus(self) -> int | None:
        """The control that has the keyboard and the gamepad. Setting it scrolls that control into view."""
        focus = self._state.focus
        return focus if self._store.ids.is_alive(focus) else None

    @focus.setter
    def focus(self, entity: int | None) -> None:
        node = None if entity is None else self._node(entity)
        self._interaction.catch_up()
        focus = self._store.service(Focus)
        if node and (refusal := focus.refusal(node)):
            raise ValueError(
                f"{self._store.describe(node.entity)} {refusal}, so it cannot have the focus; "
                "give a button, a field or the like that shows and is enabled, or None"
            )
        focus.give(node)

    @property
    def hovered(self) -> int | None:
        """The control that keeps the pointer from the game, as of this tick's start."""
        hovered = self._state.hovered
        return hovered if self._store.ids.is_alive(hovered) else None

    @property
    def theme(self) -> Theme:
        """What every control inherits. It is kept in `world.resources`."""
        return checks.instance(self._resources.get(Theme, Theme()), "world.ui.theme", Theme)

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._resources[Theme] = checks.instance(theme, "theme", Theme)

    def rect(self, entity: int) -> tuple[float, float, float, float]:
        """The upright box around a control in the viewport, as `(x, y, width, height)`, with every edit laid out."""
        left, top, right, bottom = self._store.service(Screen).box_of(self._node(entity))
        return left, top, right - left, bottom - top

    def lay_out(self) -> None:
        """Bring each control's `Rect` and `Position` up to date now. The end of every tick does."""
        self._layout.update()

    def scroll_to(self, entity: int) -> None:
        """Scroll each `Scroll` around a control by as little as shows it."""
        self._store.service(Focus).reveal(self._node(entity))

    def character_count(self, label: int) -> int:
        """What a label's `visible_characters` counts up to. Tags do not count, and a letter with its accents is one."""
        self._store.locate(label, Label)
        return label_words(self._node(label), is_wrapped=False).character_count()

    def dialog(
        self, text: str, buttons: Sequence[str] = ("OK",), *, title: str = "", theme: Theme | None = None
    ) -> int:
        """Spawn a modal popup, and return it. `Closed` tells which button was chosen, and then it is despawned."""
        labels = checks.instance(strings(buttons, "buttons"), "buttons", tuple)
        if not labels:
            raise ValueError(f"buttons is {buttons!r}, so the pointer could not close the dialog; give at least one")
        if theme is not None:
            checks.instance(theme, "theme", Theme)
        self._layout.update()
        popups = self._store.service(Popups)
        return popups.spawn_dialog(
            checks.instance(text, "text", str), labels, checks.instance(title, "title", str), theme
        )

    def _node(self, entity: int) -> Node:
        self._store.locate(entity, Control)
        self._layout.update()
        return self._layout.nodes.by_entity[int(entity)]

    def _take_input(self, dt: float) -> None:
        self._interaction.step(dt, self._scheduler.ticks, self._scheduler.tick_rate)

    def _lay_out_in_tick(self, dt: float) -> None:
        self._layout.end_tick()
        self._transforms.update()

    def _finish_first_tick(self) -> None:
        self._scheduler.forget(self._finish_first_tick)
        self._lay_out_in_tick(0)


def node_of(interface: Interface, entity: int) -> Node:
    """Return a control as the systems see it, once it is laid out."""
    return interface._node(entity)


def catch_up(interface: Interface) -> None:
    """Take note of every edit to the controls, as the next tick would at its start."""
    interface._interaction.catch_up()


@contextmanager
def laid_out_for(store: Store, size: tuple[float, float]) -> Iterator[None]:
    """Inside the block, controls lie as in a viewport of some size, which a renderer may have for its own."""
    layout = store.service(Layout)
    layout.update()
    layout.forced_size = None if size == layout.size else size
    try:
        layout.update()
        yield
    finally:
        layout.forced_size = None
        layout.update()
