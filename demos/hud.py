"""What the demos show over their worlds: a line of status, and buttons."""

from collections.abc import Callable

import mainframe_ecs as mf

Label = Callable[[mf.World], str]
_WIDTH = 220
_HEIGHT = 34
_GAP = 8


class Hud:
    """Rows down the left edge of the viewport."""

    def __init__(self, world: mf.World) -> None:
        self._world = world
        self._panel = world.spawn(mf.CanvasLayer(offset=(_GAP, _GAP)), name="Hud")
        self._labels: list[tuple[mf.Text, Label]] = []
        self._actions: dict[int, str] = {}
        self._held: str | None = None
        world.input.bind("click", "MouseLeft")
        world.system(mf.Stage.UPDATE)(self.update_hud)

    def add(self, label: Label, action: str | None = None) -> None:
        """With an `action`, the row is a button that presses it."""
        plate = mf.Drawing()
        text = mf.Text(size=18, vertical_align=mf.Align.CENTER)
        plate.rect((0, 0, _WIDTH, _HEIGHT), (0.05, 0.07, 0.1, 0.8))
        row = self._world.spawn(plate, mf.Position((0, len(self._labels) * (_HEIGHT + _GAP))), parent=self._panel)
        self._world.spawn(text, mf.Position((12, _HEIGHT / 2)), parent=row)
        self._labels.append((text, label))
        if action:
            plate.rect((0, 0, _WIDTH, _HEIGHT), (0.95, 0.72, 0.3), width=2)
            self._actions[row] = action

    def pointed_action(self) -> str | None:
        rows = self._world.items_at(self._world.input.viewport_pointer).tolist()
        return next((self._actions[row] for row in rows if row in self._actions), None)

    def update_hud(self, world: mf.World, dt: float) -> None:
        for text, label in self._labels:
            if (words := label(world)) != text.text:
                text.text = words
        if self._held:
            world.input.release(self._held)
        self._held = self.pointed_action() if world.input.just_pressed("click") else None
        if self._held:
            world.input.press(self._held)
