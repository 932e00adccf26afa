"""Rays and crowds, against pymunk and scipy, and against the same work with nothing in its way."""

import math

import numpy as np
import pymunk
import pytest
from scenes import add_solid_layer, cave, wall_space
from scipy.spatial import cKDTree

import mainframe_ecs as mf

DT = 1 / 60
RADIUS = 6
SPEED = 60


class Swarmer(mf.Component):
    pass


def lattice(count, spacing):
    """Return places about the origin, each a little off its point, so that no row of them jams exactly."""
    side = math.ceil(math.sqrt(count))
    points = np.column_stack(np.divmod(np.arange(count), side)) - side / 2
    return (points + np.random.default_rng(0).uniform(-0.1, 0.1, (count, 2))) * spacing


def floaters(world, places, *, velocity=(0, 0), **layers):
    body = mf.CharacterBody(motion_mode=mf.MotionMode.FLOATING, velocity=velocity)
    return world.spawn_batch(len(places), mf.Position(places), body, mf.Collider(mf.Circle(RADIUS), **layers))


def usual_gap(places):
    """Return the median distance from a place to the nearest other one."""
    return np.median(cKDTree(places).query(places, 2)[0][:, 1])


def test_ray(race):
    world = mf.World()
    solid = cave(128)
    rng = np.random.default_rng(0)
    add_solid_layer(world, solid)
    world.step()
    space = wall_space(solid)
    anything = pymunk.ShapeFilter()
    starts = 16 * (rng.choice(np.argwhere(~solid)[:, ::-1], 200) + rng.uniform(0.1, 0.9, (200, 2)))
    ends = starts + rng.uniform(-200, 200, (200, 2))
    rays = [(tuple(start), tuple(end)) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def ours():
        return [world.physics.raycast(start, end) for start, end in rays]

    def theirs():
        return [space.segment_query_first(start, end, 0, anything) for start, end in rays]

    race({"ray": (ours, 2), "ray pymunk": (theirs, 2)}, rounds=15, per=len(rays))
    expected = [hit.alpha if hit else 1 for hit in theirs()]
    assert [hit.fraction if hit else 1 for hit in ours()] == pytest.approx(expected, abs=0.01)


def test_chase(race):
    """All press towards the origin. The ticks that are timed come after they have packed together."""
    world = mf.World()
    starts = lattice(2000, 16)
    chasers = floaters(world, starts)

    @world.system()
    def chase(world, dt):
        for position, body in world.query(mf.Position, mf.CharacterBody, readonly=mf.Position):
            body.velocity = position.xy * (-SPEED / np.maximum(np.hypot(*position.xy.T), 1))[:, None]

    # Setting a body's velocity would drive it into its neighbours. A force against drag gives the same speed.
    space = pymunk.Space()
    bodies = []
    places = starts.tolist()
    drag = 4
    space.damping = math.exp(-drag)
    for place in places:
        bodies.append(body := pymunk.Body(mass=1, moment=math.inf))
        body.position = place
        space.add(body, pymunk.Circle(body, RADIUS))
        space.use_spatial_hash(24, 20000)

    def their_tick():
        for body, (x, y) in zip(bodies, places, strict=True):
            factor = -SPEED * drag / max(math.hypot(x, y), 1)
            body.force = x * factor, y * factor
        space.step(DT)
        places[:] = [body.position for body in bodies]

    for _ in range(150):
        world.step()
        their_tick()
    race({"chase": (world.step, 5), "chase pymunk": (their_tick, 5)}, rounds=12)
    for ends in (world.global_position(chasers), np.array(places)):
        assert usual_gap(ends) == pytest.approx(2 * RADIUS, rel=0.1)
        assert np.hypot(*ends.T).mean() < 0.9 * np.hypot(*starts.T).mean()


class Rooms:
    """A character who paces one room, and any number of other rooms far from it."""

    def __init__(self, others):
        self.world = mf.World()
        room, _ = add_solid_layer(self.world, np.pad(np.zeros((14, 30), bool), 1, constant_values=True))
        for number in range(others):
            self.world.spawn(room.copy(), mf.Position((2000 * (number % 10 + 1), 2000 * (number // 10))))
        self.walker = self.world.spawn(mf.Position((200, 232)), mf.CharacterBody(), mf.Collider(mf.Box((10, 14))))

    def tick(self):
        self.world.get(self.walker, mf.CharacterBody).velocity = (SPEED if self.world.tick % 80 < 40 else -SPEED), 50
        self.world.step()

    def ray(self):
        return self.world.physics.raycast((40, 40), (140, 340))


def test_far_rooms(race):
    alone = Rooms(0)
    among = Rooms(100)
    race({"rooms tick 0": (alone.tick, 20), "rooms tick 100": (among.tick, 20)}, rounds=20)
    race({"rooms ray 0": (alone.ray, 50), "rooms ray 100": (among.ray, 50)}, rounds=20)
    assert among.ray().fraction == alone.ray().fraction
    assert among.world.global_position(among.walker) == pytest.approx(alone.world.global_position(alone.walker))


def test_crowd_that_its_masks_exclude(race):
    sides = {}
    crowds = []
    for name, spacing in (("ghosts heaped", 1), ("ghosts spread", 40)):
        world = mf.World()
        starts = lattice(1000, spacing)
        crowds.append((world, floaters(world, starts, velocity=(SPEED, 0), layer=2, mask=1), starts))
        sides[name] = world.step, 5
    race(sides, rounds=20)
    for world, ghosts, starts in crowds:
        assert np.allclose(world.global_position(ghosts) - starts, (SPEED * world.time, 0))


def test_separate(race):
    """The circles cover half of the ground, and are put back before each call."""
    world = mf.World()
    places = np.random.default_rng(0).uniform(0, 1500, (10_000, 2))
    swarm = world.spawn_batch(len(places), mf.Position(places), Swarmer())

    def ours():
        for position, _ in world.query(mf.Position, Swarmer):
            position.xy = places
        world.physics.separate(Swarmer, radius=RADIUS)

    def tree():
        return cKDTree(places, balanced_tree=False, compact_nodes=False)

    def pairs(tree):
        return tree.query_pairs(2 * RADIUS, output_type="ndarray")

    built = tree()
    theirs = {"separate scipy": (lambda: pairs(tree()), 5), "separate scipy built": (lambda: pairs(built), 5)}
    race({"separate": (ours, 5), **theirs}, rounds=15)
    assert usual_gap(places) < 1.3 * RADIUS
    assert usual_gap(world.global_position(swarm)) > 1.8 * RADIUS
