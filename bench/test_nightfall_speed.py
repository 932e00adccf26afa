"""The whole game of Nightfall, with its own systems and waves: the step and the prepare of each frame."""

import gc
import math
import statistics
import time

import numpy as np
import pytest
from scenes import resident_mib
from siege import ArcadeSiege

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import areas, assets, game, hud, menus, story, waves
from mainframe_ecs.demos.nightfall.combat import Shot
from mainframe_ecs.demos.nightfall.effects import Number
from mainframe_ecs.demos.nightfall.monsters import Monster, Venom
from mainframe_ecs.demos.nightfall.state import Chapter, Run

RANKS = {"darts": 6, "fireflies": 5, "bell": 5, "sparkler": 6, "might": 3, "haste": 3, "reach": 2, "lodestone": 2}
TICKS_A_TURN = 120


@pytest.fixture(autouse=True)
def no_player_files(tmp_path, monkeypatch):
    monkeypatch.setenv("MAINFRAME_ECS_USER_DATA", str(tmp_path))


def late_game():
    world = game.new_game(1)
    world.resources[Run].ranks = dict(RANKS)
    world.resources[Run].level = 24
    hud.show_upgrades(world)
    return world


def go_to(world, chapter, clock):
    areas.enter(world, assets.level(chapter.name.lower()))
    world.resources[Run].clock = clock


def keep_playing(world):
    """Walk in a small circle, and neither die nor stop at a menu."""
    run = world.resources[Run]
    run.health = run.max_health
    run.dew = run.choices_owed = 0
    if menus.any_open(world):
        menus.close(world, "Upgrades")
    x, y = math.cos(1.5 * world.time), math.sin(1.5 * world.time)
    for action, strength in (("right", x), ("left", -x), ("down", y), ("up", -y)):
        world.input.press(action, max(strength, 0))


def great_swarm():
    """Return the game one minute before the beacon catches."""
    world = late_game()
    go_to(world, Chapter.ABBEY, waves.SWARM_START)
    world.set(world.resources[Run].hero, mf.Position(world.global_position(world.find("Beacon"))))
    while world.resources[Run].clock < story.VIGIL_SECONDS - 61:
        keep_playing(world)
        world.step(6)
    return world


def counts_of(world):
    particles = world.get(world.entities(mf.Particles), mf.Particles).alive.sum()
    return world.count(Monster), world.count(Shot) + world.count(Venom), world.count(Number), particles


def cpu_seconds_of(work):
    """It counts the driver's threads too, and does not make a slow frame of one that the system interrupted."""
    start = time.process_time()
    work()
    return time.process_time() - start


def test_the_busiest_minute(record, arcade_window):
    world = great_swarm()
    renderer = mf.Renderer((1280, 720))
    arcade = ArcadeSiege()
    ours, theirs, counts = [], [], []

    def frame():
        world.step()
        renderer.prepare(world)

    for _ in range(TICKS_A_TURN):
        arcade.frame()
    frame()
    for _ in range(3600 // TICKS_A_TURN):
        for _ in range(TICKS_A_TURN):
            keep_playing(world)
            ours.append(cpu_seconds_of(frame))
            counts.append(counts_of(world))
        theirs += [cpu_seconds_of(arcade.frame) for _ in range(TICKS_A_TURN // 4)]
    record("night median", statistics.median(ours))
    record("night mean", statistics.mean(ours))
    record("night p99", float(np.percentile(ours, 99)))
    record("night arcade", statistics.median(theirs))

    enemies, bullets, numbers, particles = np.median(counts, axis=0)
    print(f"{enemies:.0f} enemies, {bullets:.0f} bullets, {numbers:.0f} numbers, {particles:.0f} particles")
    assert world.resources[Run].chapter is Chapter.ABBEY
    assert world.resources[Run].clock > story.VIGIL_SECONDS - 2
    assert enemies >= 5000
    assert bullets >= 500
    assert numbers >= 100
    assert particles >= 20_000


def test_an_hour_of_changing_levels(record):
    """Each five minutes has two and a half of the moor, and then as much of the abbey, up to the swarm's start.

    Its ticks are three times the usual length, which spawns as much in a third of the time.
    """
    world = late_game()
    renderer = mf.Renderer((1280, 720))
    in_use = []
    for _ in range(12):
        for chapter in (Chapter.MOOR, Chapter.ABBEY):
            go_to(world, chapter, 0)
            for _ in range(300):
                keep_playing(world)
                world.step(10, dt=1 / 20)
                renderer.prepare(world)
        gc.collect()
        in_use.append(resident_mib())
    print(*(f"{each:.1f}" for each in in_use), "MiB")
    record("night growth", in_use[-1] - in_use[2])  # by then the world's bounded logs, such as that of sounds, are full
    assert world.time == pytest.approx(3600, rel=0.01)
    assert world.resources[Run].kills > 50_000
