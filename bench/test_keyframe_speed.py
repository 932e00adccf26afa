"""10,000 players of one looping animation that moves, turns and fades each of them. They are all out of step."""

from bisect import bisect_right
from math import cos, sin

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.world.world import store_of

COUNT = 10_000
DT = 1 / 60
LENGTH = 2.0
PLACES = [0, 0.5, 1, 1.5, 2], [(0, 0), (40, -30), (80, 0), (40, 30), (0, 0)]
ANGLES = [0, 0.7, 1.4, 2], [0, 1, -1, 0]
ALPHAS = [0, 1, 2], [1, 0.25, 1]
STARTS = np.random.default_rng(1).uniform(0, LENGTH, COUNT)


def crowd():
    animation = mf.Animation(LENGTH, loop=mf.Loop.FORWARD)
    animation.add_track(".", mf.Position, "xy", *PLACES)
    animation.add_track(".", mf.Rotation, "angle", *ANGLES)
    animation.add_track(".", mf.CanvasItem, "modulate.a", *ALPHAS)
    players = mf.AnimationPlayer(mf.AnimationLibrary({"drift": animation}), autoplay="drift", time=STARTS)
    world = mf.World()
    return world, world.spawn_batch(COUNT, players, mf.Rotation(), mf.CanvasItem())


class Thing:
    __slots__ = ("alpha", "angle", "speed", "time", "transform", "x", "y")

    def __init__(self, time):
        self.time = time
        self.speed = 1.0


def number_at(times, values, time):
    key = bisect_right(times, time) - 1
    share = (time - times[key]) / (times[key + 1] - times[key])
    return values[key] + (values[key + 1] - values[key]) * share


def point_at(times, points, time):
    key = bisect_right(times, time) - 1
    share = (time - times[key]) / (times[key + 1] - times[key])
    (x, y), (next_x, next_y) = points[key], points[key + 1]
    return x + (next_x - x) * share, y + (next_y - y) * share


def advance(things):
    (place_times, places), (angle_times, angles), (alpha_times, alphas) = PLACES, ANGLES, ALPHAS
    for thing in things:
        time = thing.time = (thing.time + thing.speed * DT) % LENGTH
        thing.x, thing.y = point_at(place_times, places, time)
        thing.angle = number_at(angle_times, angles, time)
        thing.alpha = number_at(alpha_times, alphas, time)


def tick(things):
    """A world's tick also works out each transform."""
    advance(things)
    for thing in things:
        thing.transform = cos(thing.angle), sin(thing.angle), thing.x, thing.y


def test_keyframes(race):
    world, ids = crowd()
    things = [Thing(each) for each in STARTS.tolist()]
    world.step()
    advance(things)
    assert np.allclose(world.get(ids, mf.Position).xy, [(each.x, each.y) for each in things])
    assert np.allclose(world.get(ids, mf.Rotation).angle, [each.angle for each in things])
    assert np.allclose(world.get(ids, mf.CanvasItem).modulate[:, 3], [each.alpha for each in things])
    system = store_of(world).service(Features).started["animation players"]
    sides = {
        "keyframes": (lambda: system(DT), 60),
        "keyframes python": (lambda: advance(things), 2),
        "keyframes tick": (world.step, 40),
        "keyframes tick python": (lambda: tick(things), 2),
    }
    race(sides, rounds=15)
