"""The player's keys, volumes and other options, and the menu that changes them."""

from dataclasses import asdict, dataclass
from pathlib import Path

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import menus, sounds
from mainframe_ecs.demos.nightfall.state import TITLE, VIEW

KEYS = {
    "up": ("w", "ArrowUp", "GamepadLeftStickUp", "GamepadUp"),
    "down": ("s", "ArrowDown", "GamepadLeftStickDown", "GamepadDown"),
    "left": ("a", "ArrowLeft", "GamepadLeftStickLeft", "GamepadLeft"),
    "right": ("d", "ArrowRight", "GamepadLeftStickRight", "GamepadRight"),
    "dash": ("Space", "GamepadA"),
    "talk": ("e", "GamepadX"),
}
VOLUMES = {"master": "Volume", "music": "Music", "effects": "Effects"}
SWITCHES = {"fullscreen": "Full screen", "shake": "Screen shake", "fast": "Fast drawing (no GPU)"}


@dataclass
class Options:
    fullscreen: bool = False
    shake: bool = True
    fast: bool = False  # draws in the game's own pixels, and leaves out the moths' dust


class Binding(mf.Component):
    """On the button that chooses an action's key. The button stays down while it waits for one."""

    action: str


def set_up(world: mf.World) -> None:
    """Give a world the default keys, then the player's settings over them, and the means to change those."""
    for action, keys in KEYS.items():
        world.input.bind(action, *keys)
    for direction in ("up", "down", "left", "right"):
        world.input.bind(f"ui_{direction}", KEYS[direction][0])
    for action in ("pause", "ui_cancel"):  # so that the keys that open a menu close it too
        world.input.bind(action, "Escape", "GamepadStart")
    load(world)

    @world.on(ui.ValueChanged)
    def set_volume(event: ui.ValueChanged) -> None:
        world.audio.set_volume(str(world.name(event.entity)), event.value)
        world.audio.play(sounds.effect("move"))
        save(world)

    @world.on(ui.Toggled)
    def switch(event: ui.Toggled) -> None:
        if (name := world.name(event.entity)) in SWITCHES:
            setattr(world.resources[Options], name, bool(event.checked))
            apply(world)
            save(world)

    actions = {
        "Options": lambda: open_options(world),
        "Default keys": lambda: reset_keys(world),
        "Back": lambda: menus.close(world, "OptionsMenu"),
    }
    menus.on_press(world, actions)
    world.system(mf.Stage.INPUT, when_paused=True)(choose_keys)


def settings_file() -> Path:
    return mf.user_folder(TITLE) / "settings.json"


def load(world: mf.World) -> None:
    world.resources[Options] = Options(**mf.load_settings(world, settings_file(), options=asdict(Options())))
    apply(world)


def save(world: mf.World) -> None:
    mf.save_settings(world, settings_file(), options=asdict(world.resources[Options]))


def apply(world: mf.World) -> None:
    options = world.resources[Options]
    mode = mf.ScaleMode.VIEWPORT if options.fast else mf.ScaleMode.CANVAS_ITEMS
    world.viewport.content_scale = mf.ContentScale(VIEW, mode=mode)
    world.viewport.fullscreen = options.fullscreen
    world.viewport.title = TITLE


def open_options(world: mf.World) -> None:
    menu = menus.open_menu(world, "OptionsMenu", "Options")
    halves = world.spawn(ui.Row(gap=20), parent=menu)
    left = world.spawn(ui.Column(gap=6), parent=halves)
    sliders = world.spawn(ui.Grid(2, gap=(8, 6)), parent=left)
    for group, text in VOLUMES.items():
        world.spawn(ui.Label(text), parent=sliders)
        slider = ui.Slider(world.audio.get_volume(group), step=0.1)
        world.spawn(slider, ui.Control(min_size=(100, 0)), parent=sliders, name=group)
    for name, text in SWITCHES.items():
        world.spawn(ui.CheckBox(text, checked=getattr(world.resources[Options], name)), parent=left, name=name)

    keys = world.spawn(ui.Grid(2, gap=(8, 3)), parent=halves)
    for action in KEYS:
        world.spawn(ui.Label(action.title()), parent=keys)
        world.spawn(Binding(action), ui.Button(toggle=True), ui.Control(min_size=(190, 0)), parent=keys)
    menus.add_buttons(world, world.spawn(ui.Row(align=mf.Align.CENTER), parent=menu), ["Default keys", "Back"])
    world.ui.focus = world.find("master", under=menu)


def key_names(world: mf.World, action: str) -> str:
    """Name an action's first key on the keyboard, and its first on a gamepad."""
    keys = world.input.bindings[action]
    keyboard = [key for key in keys if not key.startswith("Gamepad")]
    gamepad = [key for key in keys if key.startswith("Gamepad")]
    return "  /  ".join(map(world.input.key_label, keyboard[:1] + gamepad[:1]))


def choose_keys(world: mf.World, dt: float) -> None:
    if not world.count(Binding):
        return
    for entity in world.entities(Binding).tolist():
        action = world.get(entity, Binding).action
        button = world.get(entity, ui.Button)
        if button.checked and (key := world.input.capture_key()):
            button.checked = False
            if not key.endswith(("Escape", "Start")):  # these leave the key as it was
                world.input.rebind(action, key, swap_with=KEYS)
                save(world)
        button.text = "Press a key or a button" if button.checked else key_names(world, action)


def reset_keys(world: mf.World) -> None:
    for action, keys in KEYS.items():
        world.input.unbind(action)
        world.input.bind(action, *keys)
    save(world)
