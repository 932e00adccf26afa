"""Helpers for tests of the interface."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs import ui

EVENTS = (ui.Pressed, ui.Toggled, ui.ValueChanged, ui.Selected, ui.TextChanged, ui.TextSubmitted, ui.Closed)


def screen(size=(400, 300)):
    """A world, and a canvas layer to put controls on."""
    world = mf.World()
    world.viewport.window_size = size
    return world, world.spawn(mf.CanvasLayer())


def at(x, y, width, height, **fields):
    return ui.Control(offsets=(x, y, x + width, y + height), **fields)


def rect(world, entity):
    """Where a control is in its parent."""
    world.ui.lay_out()
    own = world.get(entity, ui.Rect)
    return (*own.position.tolist(), *own.size.tolist())


def middle(world, entity):
    x, y, width, height = world.ui.rect(entity)
    return x + width / 2, y + height / 2


def point_at(world, point):
    world.input.move_pointer(world.viewport.viewport_to_target(point))


def click_at(world, point, key="MouseLeft"):
    point_at(world, point)
    keys(world, key)


def keys(world, *chords):
    """Tap each key, or each chord such as "Shift+Tab", in a tick of its own."""
    for chord in chords:
        for key in chord.split("+"):
            world.input.press_key(key)
        for key in reversed(chord.split("+")):
            world.input.release_key(key)
        world.step()


def heard(world):
    """A list that fills with the interface's events, each as a tuple of its name and its fields."""
    log = []
    for kind in EVENTS:
        world.on(
            kind, lambda event, kind=kind: log.append((kind.__name__, *map(event.__getattribute__, kind.dtype.names)))
        )
    return log


def frame_texture():
    """Three red pixels around a blue middle."""
    pixels = np.full((8, 8, 3), (255, 0, 0), np.uint8)
    pixels[3:5, 3:5] = 0, 0, 255
    return mf.Texture(pixels)


def form(world, layer):
    """One of every control, by name."""
    tabs = world.spawn(ui.Tabs(["One", "Two"]), ui.Control(anchors=(0, 0, 1, 1), offsets=(8, 8, -8, -8)), parent=layer)
    grid = world.spawn(ui.Grid(2), ui.Margin(2), parent=tabs)
    world.spawn(ui.Label("Second page", wrap=True), parent=tabs)
    kinds = {
        "button": ui.Button("Play", icon=frame_texture()),
        "check": ui.CheckBox("Music"),
        "slider": ui.Slider(0.5),
        "options": ui.OptionList(["Easy", "Normal", "Hard"]),
        "field": ui.TextField("Ada Lovelace"),
        "progress": ui.ProgressBar(0.25, show_percent=True),
        "color": ui.ColorRect((1, 0, 1)),
        "picture": ui.TextureRect(frame_texture()),
        "scroll": ui.Scroll(),
    }
    control = ui.Control(expand_x=True, tooltip="A hint")
    found = {name: world.spawn(each, control, parent=grid, name=name) for name, each in kinds.items()}
    world.get(found["scroll"], ui.Control).expand_y = True
    column = world.spawn(ui.Column(), parent=found["scroll"])
    for number in range(8):
        world.spawn(ui.Button(f"Slot {number}"), parent=column)
    world.spawn(ui.Panel(ui.Style(texture=frame_texture(), margins=3)), ui.Center(), parent=grid)
    return found | {"tabs": tabs}
