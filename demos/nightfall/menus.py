"""What all menus share. A menu is spawned when it opens and despawned when it closes, so it never shows stale facts."""

from collections.abc import Callable, Iterable, Mapping

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import sounds
from mainframe_ecs.demos.nightfall.art import interface
from mainframe_ecs.demos.nightfall.art.palette import FLAME, color


def set_up(world: mf.World) -> None:
    world.ui.theme = interface.theme()

    @world.on(ui.Closed)
    def remove_cancelled(event: ui.Closed) -> None:
        if world.is_alive(event.entity):
            world.despawn(event.entity)

    @world.on(ui.FocusChanged)
    def tick(event: ui.FocusChanged) -> None:
        if event.entity and event.previous:
            world.audio.play(sounds.effect("move"))


def on_press(world: mf.World, actions: Mapping[str, Callable[[], object]]) -> None:
    """Call a function when a button of its name is pressed. Names are saved with a game, as functions could not be."""

    @world.on(ui.Pressed)
    def press(event: ui.Pressed) -> None:
        if world.is_alive(event.entity) and (action := actions.get(world.name(event.entity) or "")):
            world.audio.play(sounds.effect("accept"))
            action()


def open_menu(world: mf.World, name: str, heading: str, *, cancellable: bool = True) -> int:
    box = ui.Popup(modal=True, cancellable=cancellable), ui.Panel(), ui.Column(gap=5), ui.Margin(4)
    menu = world.spawn(*box, ui.Control(anchor=mf.Anchor.CENTER, min_size=(170, 0)), name=name)
    world.spawn(ui.Label(heading, size=18, weight=700, color=color(FLAME), align=mf.Align.CENTER), parent=menu)
    return menu


def add_buttons(world: mf.World, menu: int, texts: Iterable[str]) -> None:
    buttons = [world.spawn(ui.Button(text), parent=menu, name=text) for text in texts]
    world.ui.focus = buttons[0]


def close(world: mf.World, name: str) -> None:
    world.despawn(world.find(name))


def any_open(world: mf.World) -> bool:
    return world.count(ui.Popup) > 0
