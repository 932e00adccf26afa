"""The bar at the foot of the window, which leads from one demo to another and lists each one's keys."""

import re

import mainframe_ecs as mf
from mainframe_ecs.demos import DEMOS, load_demo

NUMBER_KEYS = "1234567890"  # in the keyboard's order. Further tabs have none.
_THEME = mf.ui.Theme(font_size=14)
_FAR = 1000  # a canvas layer beyond all of a demo's own


def build_with_bar(name: str) -> mf.World:
    """Return a demo's world as a window shows it."""
    demo = load_demo(name)
    world = demo.build()
    world.viewport.title = name
    # `run` keeps one background for all its worlds, so each brings its own.
    world.spawn(mf.CanvasLayer(layer=-_FAR), mf.ui.Control(anchors=(0, 0, 1, 1)), mf.ui.ColorRect(demo.BACKGROUND))
    world.system(mf.Stage.LATE_UPDATE, when_paused=True)(_Bar(world, name, demo.CONTROLS).navigate)
    return world


class _Bar:
    def __init__(self, world: mf.World, name: str, controls: str) -> None:
        self._at = DEMOS.index(name)
        self._layer = world.spawn(mf.CanvasLayer(layer=_FAR), name="Navigation")
        foot = mf.ui.Control(grow=mf.Anchor.BOTTOM_CENTER, offsets=(0, -8), theme=_THEME)
        self._column = world.spawn(foot, mf.ui.Column(), parent=self._layer)
        self._help = _spawn_help(world, controls, self._column)
        row = world.spawn(mf.ui.Panel(mf.ui.Style(padding=4)), mf.ui.Row(), parent=self._column)
        self._buttons: dict[str, int] = {}  # by action

        def add(action: str, text: str, key: str) -> None:
            button = mf.ui.Button(
                f"{key}  {text}".strip(), flat=action != f"demo {name}", checked=action == f"demo {name}"
            )
            self._buttons[action] = world.spawn(button, mf.ui.Control(focusable=False), parent=row)
            world.input.bind(action, *filter(None, [key]))

        # A key that the demo uses itself stays the demo's.
        taken = {key for action, keys in world.input.bindings.items() if not action.startswith("ui_") for key in keys}
        for at, each in enumerate(DEMOS):
            number = NUMBER_KEYS[at : at + 1]
            add(f"demo {each}", each.replace("_", " ").title(), "" if number in taken else number)
        add("demo_keys", "Keys", "F1")
        world.input.bind("scene_prev", *sorted({"PageUp", "GamepadLeftBumper"} - taken))
        world.input.bind("scene_next", *sorted({"PageDown", "GamepadRightBumper"} - taken))

    def navigate(self, world: mf.World, dt: float) -> None:
        self._fit(world)
        pressed = world.input.just_pressed
        clicked = world.events(mf.ui.Pressed).entity
        chosen = {action for action, button in self._buttons.items() if pressed(action) or button in clicked}
        if "demo_keys" in chosen:
            world.get(self._help, mf.CanvasItem).visible ^= True
        step = pressed("scene_next") - pressed("scene_prev")
        name = next((each for each in DEMOS if f"demo {each}" in chosen), DEMOS[(self._at + step) % len(DEMOS)])
        if name != DEMOS[self._at]:
            world.switch_to(build_with_bar(name))

    def _fit(self, world: mf.World) -> None:
        """Keep the bar's size whatever the demo's content scale, and shrink it if the window is too narrow."""
        width, height = world.viewport.size
        (left, _), (right, _) = world.viewport.viewport_to_target([(0, 0), (1, 0)])
        bar_width = world.get(self._column, mf.ui.Rect).size[0]
        scale = min(world.viewport.pixel_ratio / (right - left), width / (bar_width + 16))
        layer = world.get(self._layer, mf.CanvasLayer)
        if (*layer.offset, *layer.scale) != (width / 2, height, scale, scale):
            layer.offset = width / 2, height
            layer.scale = scale, scale


def _spawn_help(world: mf.World, controls: str, parent: int) -> int:
    """In a demo's `CONTROLS`, two spaces part a key from what it does, and more part one entry from the next."""
    middle = mf.ui.Control(fit_x=mf.ui.Fit.CENTER)
    table = world.spawn(mf.ui.Panel(), mf.ui.Grid(2, gap=(16, 4)), middle, mf.CanvasItem(visible=False), parent=parent)
    for entry in re.split(r"\n| {3,}", controls):
        key, _, effect = entry.rpartition("  ")
        world.spawn(mf.ui.Label(key, weight=700), parent=table)
        world.spawn(mf.ui.Label(effect), parent=table)
    return table
