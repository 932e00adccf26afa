"""The fixed costs: of a tick, of a small game, of starting up, and of a world."""

import gc
import os
import statistics
import subprocess
import sys
import time

import esper
import numpy as np
import pytest
from scenes import add_solid_layer, cave, resident_mib

import mainframe_ecs as mf
from mainframe_ecs.demos import tiles_2d

CALLS = 1000


def test_tiles_2d(measure, record):
    worlds = []

    def setup():
        worlds[:] = [tiles_2d.build()]
        tiles_2d.autopilot(worlds[0])

    measure("tiles_2d tick", lambda: worlds[0].step(tiles_2d.TICKS), rounds=15, per=tiles_2d.TICKS, setup=setup)
    record("real time", 1 / 60)
    assert worlds[0].global_position(worlds[0].find("Hero"))[0] > 380


def test_tiles_2d_with_a_crowd(record):
    """The demo's scripted run, with walkers who turn now and then and bump into walls. Every tick counts."""
    seconds = []
    for _ in range(6):
        world = tiles_2d.build()
        tiles_2d.autopilot(world)
        garden = world.resources[tiles_2d.Garden]
        count = 200 - world.stats.entities
        frames = world.get(garden.hero, mf.AnimatedSprite).frames
        paths = np.argwhere(np.array([list(row) for row in tiles_2d.LEVEL.splitlines()]) == ":")[:, ::-1]
        starts = garden.ground.map_to_local(world.rng.choice(paths, count))
        body = mf.CharacterBody(motion_mode=mf.MotionMode.FLOATING), mf.Collider(mf.Box((10, 5)), layer=2, mask=1)
        walkers = world.spawn_batch(
            count, mf.Position(starts), mf.AnimatedSprite(frames, autoplay="run"), *body, parent=garden.objects
        )

        @world.system()
        def wander(world, dt, walkers=walkers):
            turning = walkers[world.tick % 60 :: 60]
            world.set(turning, mf.CharacterBody, velocity=world.rng.uniform(-60, 60, (len(turning), 2)))

        for _ in range(tiles_2d.TICKS):
            start = time.perf_counter()
            world.step()
            seconds.append(time.perf_counter() - start)
    record("busy median", np.median(seconds))
    record("busy p99", np.percentile(seconds, 99))
    assert world.stats.entities == 200
    assert np.mean(np.hypot(*(world.global_position(walkers) - starts).T) > 16) > 0.5


def test_empty_tick(measure):
    world = mf.World()
    measure("empty tick", lambda: [world.step() for _ in range(CALLS)], rounds=50, per=CALLS, warmup=0)
    assert world.tick == 50 * CALLS


def test_empty_esper(measure):
    class Idle(esper.Processor):
        def process(self, dt):
            pass

    esper.switch_world("bench")
    for _ in mf.World().stats.system_seconds:
        esper.add_processor(Idle())
    measure("empty esper", lambda: [esper.process(1 / 60) for _ in range(CALLS)], rounds=50, per=CALLS)
    assert esper.get_processor(Idle)
    esper.switch_world("default")
    esper.delete_world("bench")


class Poked(mf.Event):
    entity: mf.Entity


@pytest.mark.parametrize("awaited", ["time", "event", "tween", "owned"])
def test_waiting_scripts(race, awaited):
    """Both worlds have 10,000 entities, with a tween each in that case, and an event in each tick that wakes nobody."""
    ticks, scripts = {}, []

    async def script(wait):
        await wait

    for count in (1, 10_000):
        world = mf.World()
        bystander = world.spawn()
        for place, entity in enumerate(world.spawn_batch(10_000, mf.Position()).tolist()):
            if awaited == "tween":
                wait = world.tween(entity, mf.Position, "xy", (9, 9), 1e4)
            else:
                wait = world.wait_for(Poked, entity=entity) if awaited == "event" else world.wait(1e4)
            if place < count:
                scripts.append(world.start(script(wait), owner=entity))

        @world.system()
        def play(world, dt, bystander=bystander):
            world.emit(Poked(entity=bystander))
            if awaited == "owned":
                world.despawn(world.spawn())

        world.step()
        ticks[f"scripts {awaited} {count}"] = world.step, 20
    race(ticks, rounds=60)
    assert not any(each.done for each in scripts)


def test_import(record, tmp_path):
    """Inside fresh interpreters, turn about, with bytecode cached as an install has it."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    sides = {"import": "import mainframe_ecs as mf; mf.World().step()", "import numpy": "import numpy"}
    seconds = {name: [] for name in sides}
    for _ in range(16):
        for name, code in sides.items():
            timed = f"import time; start = time.perf_counter(); {code}; print(time.perf_counter() - start)"
            seconds[name].append(float(subprocess.check_output([sys.executable, "-c", timed], env=environment)))
    for name, times in seconds.items():
        record(name, statistics.median(times[1:]))


def test_a_thousand_worlds(record):
    def make_and_drop(count):
        for _ in range(count):
            world = mf.World()
            add_solid_layer(world, cave(16))
            world.spawn_batch(5, mf.Position((40, -20)), mf.RigidBody(), mf.Collider(mf.Circle(4)))
            world.step(2)
            assert world.stats.box2d_bodies >= 5
        gc.collect()
        return resident_mib()

    before = make_and_drop(1000)
    record("worlds growth", max(make_and_drop(1000) - before, 0))
