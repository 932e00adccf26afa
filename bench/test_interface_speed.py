import importlib
import itertools

import numpy as np
import pytest
from scenes import SCREEN, sheet

import mainframe_ecs as mf
from mainframe_ecs import ui

ROWS = 25
IN_A_ROW = 19  # which, with the rows themselves, makes 500 controls
ENEMIES = 500
TEXTS = map("Item {}".format, itertools.count())


def empty_screen():
    world = mf.World()
    world.viewport.window_size = SCREEN
    return world, world.spawn(mf.CanvasLayer())


def full_screen():
    """Labels and buttons by turns, each with a text that no cache has seen."""
    world, layer = empty_screen()
    column = world.spawn(ui.Column(), ui.Control(anchor=mf.Anchor.CENTER), parent=layer)
    for _ in range(ROWS):
        row = world.spawn(ui.Row(), parent=column)
        for x in range(IN_A_ROW):
            world.spawn((ui.Button if x % 2 else ui.Label)(next(TEXTS)), parent=row)
    world.ui.lay_out()
    return world


def test_a_still_screen(race):
    """A button has the focus and the pointer, as in a menu that waits for its player."""
    lone, layer = empty_screen()
    lone.spawn(ui.Button("Item 1"), parent=layer)
    sides = {}
    for count, world in ((1, lone), (500, full_screen())):
        world.ui.focus = button = int(world.entities(ui.Button)[0])
        world.input.move_pointer(np.add(world.ui.rect(button)[:2], 4))
        world.step()
        assert world.ui.hovered == button
        renderer = mf.Renderer(SCREEN)
        renderer.prepare(world)
        sides[f"controls step {count}"] = world.step, 50
        sides[f"controls prepare {count}"] = lambda world=world, renderer=renderer: renderer.prepare(world), 50
    race(sides, rounds=30)


def test_one_label_changes(race):
    lone, layer = empty_screen()
    lone.spawn(ui.Label(), parent=layer)

    def frames(world):
        label = int(world.entities(ui.Label)[0])
        renderer = mf.Renderer(SCREEN)

        def frame():
            world.get(label, ui.Label).text = f"Score {1000 + world.tick}"
            world.step()
            renderer.prepare(world)

        return frame

    race({"label among 1": (frames(lone), 10), "label among 500": (frames(full_screen()), 10)}, rounds=20)


@pytest.fixture
def gui(arcade_window, monkeypatch):
    """`arcade.gui` imports two things for gamepads that a headless Arcade leaves out. Layout uses neither."""
    import arcade

    if arcade.headless:
        importlib.import_module("pyglet.window.xlib")
        monkeypatch.setattr(arcade, "ControllerManager", None, raising=False)
    return importlib.import_module("arcade.gui")


def test_building(race, arcade_window, gui):
    def theirs():
        manager = gui.UIManager(arcade_window)
        column = gui.UIBoxLayout(space_between=4)
        for _ in range(ROWS):
            row = gui.UIBoxLayout(vertical=False, space_between=4)
            for x in range(IN_A_ROW):
                text = next(TEXTS)
                row.add(gui.UIFlatButton(text=text, width=84, height=30) if x % 2 else gui.UILabel(text))
            column.add(row)
        manager.add(gui.UIAnchorLayout()).add(column)
        manager.execute_layout()
        assert column.width > 1000

    race({"controls build": (full_screen, 1), "controls build arcade": (theirs, 1)}, rounds=3)


@pytest.mark.parametrize("hit", [0, 10, ENEMIES])
def test_health_bars(race, hit):
    """Every enemy moves, and some lose health in each frame. The other side's bars are two sprites each."""
    places = np.random.default_rng(0).uniform((100, 100), (1700, 980), (ENEMIES, 2))
    sprite = mf.Sprite(mf.Texture.from_array(sheet()), region=(0, 0, 16, 16))

    class Enemy(mf.Component):
        pass

    def frames(has_controls):
        world, _ = empty_screen()
        enemies = world.spawn_batch(ENEMIES, Enemy(), sprite, mf.Position(places))
        if has_controls:
            bars = world.spawn_batch(
                ENEMIES, ui.ProgressBar(1), ui.Control(offsets=(-12, -16, 12, -11)), parent=enemies
            )
        else:
            world.spawn_batch(ENEMIES, sprite, mf.Position((0, -14)), mf.Scale((1.5, 0.3)), parent=enemies)
            bars = world.spawn_batch(ENEMIES, sprite, mf.Position((0, -14)), mf.Scale((1.4, 0.2)), parent=enemies)
        renderer = mf.Renderer(SCREEN)

        def frame():
            for position, _ in world.query(mf.Position, Enemy):
                position.xy += 0.1
            health = 1 - world.tick % 20 / 20  # which shows, at a pixel or more a frame
            if hit and has_controls:
                world.set(bars[:hit], ui.ProgressBar, value=health)
            elif hit:
                world.set(bars[:hit], mf.Scale, xy=(1.4 * health, 0.2))
            world.step()
            renderer.prepare(world)

        return frame

    race({f"bars {hit}": (frames(True), 5), f"bars {hit} sprites": (frames(False), 5)}, rounds=15)
