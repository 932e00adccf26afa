"""The platformer's bridge, lifts and dust, by keys alone."""

import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.demos import platformer
from mainframe_ecs.demos.platformer_props import Plank
from mainframe_ecs.testing import run_until

LEFT, RIGHT = 16 * 62, 16 * 70  # the bridge's ends
STANDING = 16 * 13 - 6  # the hero's height on the ground beside it


def hero_at(x, y=STANDING):
    world = platformer.build()
    game = world.resources[platformer.Game]
    world.set(game.hero, mf.Position, xy=(x, y))
    world.step(120)
    return world, game


def lowest_plank(world):
    return world.global_position(world.entities(Plank))[:, 1].max()


@pytest.mark.parametrize(("key", "start", "end"), [("right", LEFT - 10, RIGHT + 10), ("left", RIGHT + 10, LEFT - 10)])
def test_the_hero_walks_over_the_bridge_which_gives_and_comes_back(key, start, end):
    world, game = hero_at(start)
    at_rest = lowest_plank(world)
    world.input.press(key)
    depths = []
    while (world.global_position(game.hero)[0] - end) * np.sign(end - start) < 0 and len(depths) < 120:
        world.step()
        depths.append(lowest_plank(world))
        assert game.airborne < platformer.GRACE
    assert len(depths) < 1.2 * 60 * abs(end - start) / platformer.RUN
    assert max(depths) > at_rest + 1
    world.input.release(key)
    world.step(120)
    assert lowest_plank(world) < at_rest + 0.5


@pytest.mark.parametrize("x", [LEFT + 6, LEFT + 30, (LEFT + RIGHT) / 2])
def test_the_bridge_bears_jumps_and_lets_the_hero_stand_still(x):
    world, game = hero_at(x, STANDING - 60)
    for _ in range(3):
        world.input.press("jump")
        world.step(20)
        assert world.global_position(game.hero)[1] < STANDING - 15
        world.input.release("jump")
        world.step(40)
    world.step(60)
    before = world.global_position(game.hero)
    world.step(60)
    assert game.falls == 0
    assert world.global_position(game.hero) == pytest.approx(before, abs=0.5)


def test_the_elevator_carries_the_hero_up_and_down():
    world, game = hero_at(16 * 77.5)
    run_until(world, lambda: world.global_position(game.hero)[1] < 16 * 7 - 5)
    run_until(world, lambda: world.global_position(game.hero)[1] > STANDING - 1)
    assert game.airborne == 0


def test_dust_rises_under_running_feet_and_settles():
    world, game = hero_at(16 * 72)
    dust = world.get(game.dust, mf.Particles)
    assert dust.alive == 0
    world.input.press("right")
    world.step(20)
    assert dust.alive > 0
    assert np.abs(dust.positions[:, 1] - 16 * 13).max() < 16
