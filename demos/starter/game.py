"""Run and jump to collect every coin. Play it with `python game.py`, and test it with `python -m pytest`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import mainframe_ecs as mf

TITLE = "Starter"
FOLDER = Path(__file__).parent
RUN = 110  # pixels a second
JUMP = 290
GRAVITY = 900  # pixels a second, each second
ACTIONS = ("left", "right", "jump")  # whose keys the player may choose


class Hero(mf.Component):
    """The player steers it."""


class Coin(mf.Component):
    """The hero collects it by touching its area."""


@dataclass
class Score:
    coins: int = 0


def build(seed: int = 0) -> mf.World:
    return build_level(FOLDER / "level.mscene", seed)


def build_level(path: Path, seed: int = 0) -> mf.World:
    """The editor calls this when you press F5."""
    world = with_rules(mf.World(seed=seed))
    world.instantiate(mf.load(path))
    return world


def with_rules(world: mf.World) -> mf.World:
    """Give a world all of the game but its level."""
    world.viewport.title = TITLE
    world.viewport.content_scale = mf.ContentScale((320, 176))
    world.ui.theme = mf.ui.Theme(font_size=9)
    world.resources[Score] = Score()
    world.spawn(mf.CanvasLayer(), mf.ui.Label(outline_size=1), mf.ui.Control(offsets=(20, 2)), name="Status")
    world.input.bind("left", "ArrowLeft", "a", "GamepadLeft", "GamepadLeftStickLeft")
    world.input.bind("right", "ArrowRight", "d", "GamepadRight", "GamepadLeftStickRight")
    world.input.bind("jump", "Space", "ArrowUp", "GamepadA")
    world.system(mf.Stage.UPDATE)(run_and_jump)
    world.system(mf.Stage.LATE_UPDATE)(collect_coins)
    world.system(mf.Stage.LATE_UPDATE)(show_status)
    return world


def beep(hertz: float, seconds: float) -> mf.Sound:
    """A stand-in for a recording. `mf.load("coin.wav")` gives a sound too."""
    time = np.arange(0, seconds, 1 / 44100)
    return mf.Sound.from_array(0.3 * np.sin(2 * np.pi * hertz * time) * (1 - time / seconds))


CHIME = beep(1320, 0.15)


def run_and_jump(world: mf.World, dt: float) -> None:
    for body, _ in world.query(mf.CharacterBody, Hero):
        body.velocity[:, 0] = RUN * world.input.axis("left", "right")
        body.velocity[:, 1] += GRAVITY * dt
        if world.input.just_pressed("jump"):
            body.velocity[body.on_floor, 1] = -JUMP


def collect_coins(world: mf.World, dt: float) -> None:
    for event in world.events(mf.AreaEntered):
        if world.is_alive(event.area) and world.has(event.area, Coin) and world.has(event.entity, Hero):
            world.despawn(event.area)
            world.resources[Score].coins += 1
            world.audio.play(CHIME)


def show_status(world: mf.World, dt: float) -> None:
    status = f"Coins: {world.resources[Score].coins}" if world.count(Coin) else "You have them all!"
    world.get(world.find("Status"), mf.ui.Label).text = status


def with_menus(world: mf.World) -> mf.World:
    """Put a title screen before a game, and give it a pause menu, with the options that the player saved."""
    for action in ("pause", "ui_cancel"):  # so that the keys that open a menu close it too
        world.input.bind(action, "Escape", "GamepadStart")
    mf.load_settings(world, settings_file())

    spawn_menu(world, "Title", TITLE, ["Play", "Options", "Quit"])
    spawn_menu(world, "Pause", "Paused", ["Resume", "Options", "Quit"])
    options = spawn_menu(world, "Settings", "Options", [])
    grid = world.spawn(mf.ui.Grid(2, gap=(8, 3)), parent=options)
    rows = {"volume": mf.ui.Slider(world.audio.get_volume("master"), step=0.1)}
    for name, widget in (rows | {action: mf.ui.Button(toggle=True) for action in ACTIONS}).items():
        world.spawn(mf.ui.Label(name.title()), parent=grid)
        world.spawn(widget, mf.ui.Control(min_size=(100, 0)), parent=grid, name=name)
    world.spawn(mf.ui.Button("Back"), parent=options, name="Back")

    world.get(world.find("Title"), mf.ui.Popup).cancellable = False
    menu(world, "Title").visible = True
    world.system(mf.Stage.INPUT, when_paused=True)(work_menus)
    world.system(mf.Stage.INPUT, when_paused=True)(change_options)
    return world


def settings_file() -> Path:
    return mf.user_folder(TITLE) / "settings.json"


def spawn_menu(world: mf.World, name: str, heading: str, buttons: list[str]) -> int:
    middle = mf.ui.Control(anchor=mf.Anchor.CENTER, min_size=(120, 0))
    box = mf.ui.Popup(modal=True), mf.ui.Panel(), mf.ui.Column(gap=3), mf.CanvasItem(visible=False)
    popup = world.spawn(middle, *box, name=name)
    world.spawn(mf.ui.Label(heading, size=16, weight=700, align=mf.Align.CENTER, wrap=True), parent=popup)
    for text in buttons:
        world.spawn(mf.ui.Button(text), parent=popup, name=text)
    return popup


def menu(world: mf.World, name: str) -> mf.CanvasItem:
    """A menu is open while this is visible."""
    return world.get(world.find(name), mf.CanvasItem)


def work_menus(world: mf.World, dt: float) -> None:
    for event in world.events(mf.ui.Pressed):
        match world.name(event.entity):
            case "Play" | "Resume" | "Back":
                world.get(world.parent(event.entity), mf.CanvasItem).visible = False
            case "Options":
                menu(world, "Settings").visible = True
            case "Quit":
                world.quit()
    if world.input.just_pressed("pause"):
        menu(world, "Pause").visible = True
    world.paused = menu(world, "Title").visible or menu(world, "Pause").visible


def change_options(world: mf.World, dt: float) -> None:
    for event in world.events(mf.ui.ValueChanged):
        world.audio.set_volume("master", event.value)
        world.audio.play(CHIME)
        mf.save_settings(world, settings_file())
    for action in ACTIONS:
        button = world.get(world.find(action), mf.ui.Button)  # it stays checked while it waits for a key
        if button.checked and (key := world.input.capture_key()):
            button.checked = False
            if not key.endswith(("Escape", "Start")):  # these leave the key as it was
                world.input.rebind(action, key, swap_with=ACTIONS)
                mf.save_settings(world, settings_file())
        labels = map(world.input.key_label, world.input.bindings[action])
        button.text = "Press a key" if button.checked else next(labels, "None")


if __name__ == "__main__":
    mf.run(with_menus(build()), background=(0.1, 0.12, 0.18))
