import itertools

import numpy as np
import pytest
from scenes import add_solid_layer, cave

import mainframe_ecs as mf
from mainframe_ecs.systems.physics.box2d import b2

SCALE = 32
DT = 1 / 60
BODIES = 2000
STARTS = np.column_stack([np.arange(BODIES) * 24 + 40.0, np.full(BODIES, -5.5)])
FLOOR = np.ones((1, BODIES * 24 // 16 + 200), bool)


def merged_boxes(solid):
    return add_solid_layer(mf.World(), solid)[0].merged_rects().tolist()


def plain_world(boxes):
    world = b2.b2World(gravity=(0, 980 / SCALE))
    ground = world.CreateStaticBody()
    for x, y, width, height in boxes:
        ground.CreatePolygonFixture(box=(width / 4, height / 4, (x / 2 + width / 4, y / 2 + height / 4), 0), friction=0)
    return world


def test_cave(measure):
    solid = cave(256)
    worlds = []

    def work():
        worlds.append(world := mf.World())
        add_solid_layer(world, solid)
        world.physics.build_tile_bodies()
        world.step()

    measure("cave", work, rounds=7, warmup=1)
    assert worlds[-1].stats.box2d_bodies == 256
    assert 0.45 < solid.mean() < 0.55


def test_cave_pybox2d(measure):
    boxes = merged_boxes(cave(256))
    worlds = []

    def work():
        worlds.append(plain_world(boxes))
        worlds[-1].Step(DT, 8, 3)

    measure("cave pybox2d", work, rounds=7, warmup=1)
    assert worlds[-1].proxyCount == len(boxes)


@pytest.mark.parametrize("size", [64, 4096])
def test_dig(measure, size):
    world = mf.World()
    solid = np.tile(cave(64), (size // 64,) * 2)
    solid[20:24, 20:28] = False
    solid[24:26, 20:28] = True
    layer, stone = add_solid_layer(world, solid)
    world.spawn(mf.Position((22 * 16, 23 * 16)), mf.RigidBody(can_sleep=False), mf.Collider(mf.Box((10, 10))))
    cells = itertools.cycle([mf.EMPTY, stone])

    def work():
        layer.set_cell((26, 24), next(cells))
        world.step()

    measure(f"dig {size}", work, rounds=500)
    assert world.stats.chunks_rebuilt == 1
    assert world.stats.box2d_bodies == 2


def our_bodies(state):
    world = mf.World()
    add_solid_layer(world, FLOOR)
    body = mf.RigidBody(velocity=(30 * (state == "awake"), 0))
    crates = world.spawn_batch(BODIES, mf.Position(STARTS), body, mf.Collider(mf.Box((10, 10)), friction=0))
    world.step(60)
    return world, crates


def their_bodies(state):
    """Return a tick of pybox2d, which reads the bodies that are awake, and the bodies."""
    world = plain_world(merged_boxes(FLOOR))
    velocity = (30 / SCALE * (state == "awake"), 0)
    bodies = [world.CreateDynamicBody(position=tuple(at), linearVelocity=velocity) for at in STARTS / SCALE]
    for body in bodies:
        body.CreatePolygonFixture(box=(5 / SCALE, 5 / SCALE), density=1, friction=0)
    rows = [None] * BODIES

    def tick():
        world.Step(DT, 8, 3)
        for row, body in enumerate(bodies):
            if body.awake:
                at = body.position
                speed = body.linearVelocity
                rows[row] = (
                    at.x * SCALE,
                    at.y * SCALE,
                    speed.x * SCALE,
                    speed.y * SCALE,
                    body.angle,
                    body.angularVelocity,
                )

    for _ in range(60):
        tick()
    return tick, bodies


@pytest.mark.parametrize("state", ["awake", "asleep"])
def test_bodies(race, state):
    world, crates = our_bodies(state)
    tick, bodies = their_bodies(state)
    race({state: (world.step, 10), f"{state} pybox2d": (tick, 10)}, rounds=10)
    assert (world.get(crates, mf.RigidBody).sleeping == (state == "asleep")).all()
    assert {body.awake for body in bodies} == {state == "awake"}


def test_characters(measure):
    count = 100
    world = mf.World()
    solid = np.zeros((4, 820), bool)
    solid[3] = True
    solid[:, ::8] = True
    add_solid_layer(world, solid)
    starts = np.column_stack([np.arange(count) * 128 + world.rng.uniform(30, 110, count), np.full(count, 40)])
    walkers = world.spawn_batch(
        count, mf.Position(starts), mf.CharacterBody(velocity=(90, 0)), mf.Collider(mf.Box((10, 14)))
    )

    @world.system()
    def pace(world, dt):
        for (body,) in world.query(mf.CharacterBody):
            body.velocity[:, 0] += 90 * body.wall_normal[:, 0]
            body.velocity[:, 1] += 980 * dt

    measure(f"characters {count}", lambda: world.step(20), rounds=30, per=20)
    bodies = world.get(walkers, mf.CharacterBody)
    assert bodies.on_floor.all()
    assert np.abs(bodies.real_velocity[:, 0]).mean() > 60
