"""What the demos show over their worlds: a panel of readings and options in the top left corner."""

from collections.abc import Callable

import mainframe_ecs as mf

THEME = mf.ui.Theme(font_size=16)


class Hud:
    """A control that the player operates stands for an action, which has a key too.

    None of them takes the focus, so the arrows and Space stay with the game after a click.
    """

    def __init__(self, world: mf.World) -> None:
        self._world = world
        corner = mf.ui.Control(offsets=8, min_size=(200, 0), theme=THEME)
        self.panel = world.spawn(mf.CanvasLayer(), corner, mf.ui.Panel(), mf.ui.Column(gap=6), name="Hud")
        self._texts: dict[int, Callable[[], str]] = {}
        self._states: dict[int, Callable[[], bool]] = {}
        self._actions: dict[int, str] = {}
        world.system(mf.Stage.LATE_UPDATE, when_paused=True)(self.update_hud)

    def label(self, text: Callable[[], str]) -> None:
        self._texts[self._world.spawn(mf.ui.Label(text()), parent=self.panel)] = text

    def check_box(self, text: str, action: str, is_on: Callable[[], bool], group: str = "") -> None:
        self._states[self._add(mf.ui.CheckBox(text, checked=is_on(), group=group), action, self.panel)] = is_on

    def buttons(self, **actions: str) -> None:
        """Add a row with a button for each action, which shows the text that is given for it."""
        row = self._world.spawn(mf.ui.Row(), parent=self.panel)
        for action, text in actions.items():
            self._add(mf.ui.Button(text), action, row)

    def just_pressed(self, action: str) -> bool:
        """Whether the player has just pressed an action's key, or clicked its control."""
        clicked = [self._actions.get(event.entity) for event in self._world.events(mf.ui.Pressed)]
        return self._world.input.just_pressed(action) or action in clicked

    def update_hud(self, world: mf.World, dt: float) -> None:
        for entity, text in self._texts.items():
            label = world.get(entity, mf.ui.Label)
            if label.text != text():
                label.text = text()
        for entity, is_on in self._states.items():
            box = world.get(entity, mf.ui.CheckBox)
            if box.checked != is_on():
                box.checked = is_on()

    def _add(self, widget: mf.Component, action: str, parent: int) -> int:
        entity = self._world.spawn(widget, mf.ui.Control(focusable=False, expand_x=True), parent=parent)
        self._actions[entity] = action
        return entity
