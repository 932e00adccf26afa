"""Gaps, one-way things, slopes and the way out of solids."""

import numpy as np
import pytest
import shapely
from kit import PLANK, SLOPE, STONE, floor, level, xy
from physics_kit import BOX, CAPSULE, REST, SHAPES, Walker, placed, rubble

import mainframe_ecs as mf

FLOATING = mf.MotionMode.FLOATING
OCTAGON = mf.Polygon([(-5, -8), (5, -8), (8, -5), (8, 5), (5, 8), (-5, 8), (-8, 5), (-8, -5)])
SIXTEEN = [mf.Box((16, 16)), mf.Circle(8), OCTAGON]
DIAMOND = mf.Polygon([(0, 7), (-6, 0), (0, -7), (6, 0)])
LOLLIPOP = [mf.Box((2, 14)), mf.Box((12, 4), offset=(0, -0.5))]
FLAT_CAPSULE = mf.Capsule(8, 24, rotation=np.pi / 2)


def corridor(world, made_of, angle=0):
    """A floor at y = 8 and, from x = 64 to 192, a ceiling at y = -8; all turned about the origin."""
    frame = world.spawn(mf.Rotation(angle))
    if made_of == "tiles":
        entity, layer = level(world, "....########", "." * 12, "#" * 12, chunk_size=3)
        layer.fill_rect((12, 2, 4, 1), STONE)
        world.add(entity, mf.Position((0, -24)))
        world.set_parent(entity, frame)
    else:
        for x in range(8, 256, 16):
            for y in (16, -16) if 64 < x < 192 else (16,):
                world.spawn(mf.Position((x, y)), mf.Collider(mf.Box((16, 16))), parent=frame)
    return frame


@pytest.mark.parametrize("shape", [*SIXTEEN, FLAT_CAPSULE])
@pytest.mark.parametrize("made_of", ["tiles", "bodies"])
@pytest.mark.parametrize("speed", [2, 47, 120, 900])
def test_it_walks_through_a_tunnel_of_its_own_height(world, shape, made_of, speed):
    corridor(world, made_of)
    start = 64 - (12 if shape is FLAT_CAPSULE else 8) - 1.5
    walker = Walker(world, (start, -3), shape)
    walker.walk(0, 20)
    ticks = min(170 * 60 // speed, 500)
    x, _, on_floor = walker.walk(speed, ticks)
    assert x[-1] == pytest.approx(start + speed * ticks / 60, abs=0.2)
    assert on_floor.all()


@pytest.mark.parametrize("shape", [*SIXTEEN, FLAT_CAPSULE])
@pytest.mark.parametrize("made_of", ["tiles", "bodies"])
@pytest.mark.parametrize("angle", [0, np.pi / 2, np.pi, -np.pi / 2, 0.7])
@pytest.mark.parametrize("lean", [0, 30])
def test_it_floats_through_a_corridor_of_its_own_width_in_any_direction(world, shape, made_of, angle, lean):
    frame = corridor(world, made_of, angle)
    velocity = world.to_global(frame, (120, lean))
    walker = Walker(world, world.to_global(frame, (20, 0)), shape, motion_mode=FLOATING, velocity=velocity)
    world.add(walker.entity, mf.Rotation(angle))
    world.step(100)
    assert world.to_local(frame, walker.xy)[0] == pytest.approx(20 + np.hypot(120, lean) * 100 / 60, abs=0.3)


@pytest.mark.parametrize("angle", [0, np.pi])
def test_a_bevel_does_not_catch_on_a_seam_in_a_tunnel(world, angle):
    frame = corridor(world, "tiles", angle)
    start = 96 - 5 - 0.05  # its flat underside ends just short of a seam
    options = {"velocity": world.to_global(frame, (120, 30)), "up_direction": world.to_global(frame, (0, -1))}
    walker = Walker(world, world.to_global(frame, (start, 0)), OCTAGON, **options)
    world.add(walker.entity, mf.Rotation(angle))
    world.step()
    assert world.to_local(frame, walker.xy) == pytest.approx((start + 2, 0))


@pytest.mark.parametrize("shape", [*SIXTEEN, mf.Capsule(8, 30)])
@pytest.mark.parametrize("speed", [0, -60])
def test_it_falls_down_a_shaft_of_its_own_width(world, shape, speed):
    level(world, "#..", "#..", "#..", "#.#", "#.#", "#.#", "#.#", "###")
    walker = Walker(world, (24, 16), shape)
    _, y, on_floor = walker.walk(speed, 60)
    assert y[-1] == pytest.approx(112 - getattr(shape, "height", 16) / 2 - 0.08)
    assert not on_floor[:15].any()


@pytest.mark.parametrize("shape", [mf.Box((16, 16.01)), mf.Circle(8.005)])
@pytest.mark.parametrize("made_of", ["tiles", "bodies"])
def test_a_gap_that_is_a_little_too_small_stops_it(world, shape, made_of):
    corridor(world, made_of)
    assert Walker(world, (20, -3), shape).walk(120, 60)[0, -1] < 64


def test_one_that_grows_in_a_tunnel_stays_in_it_and_can_walk_out(world):
    corridor(world, "tiles")
    walker = Walker(world, (128, 0), mf.Box((12, 20)))
    x, y, _ = walker.walk(120, 45)
    assert x[-1] > 210
    assert y.min() > -2.1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", range(len(SHAPES)))
def test_no_shape_enters_or_crosses_random_rubble(world, seed, shape):
    shape, geometry = SHAPES[shape]
    rng = np.random.default_rng(seed)
    solid = shapely.union_all(list(rubble(world, seed)[2].values())).buffer(-1e-4)
    places = [at for at in rng.uniform(-110, 110, (150, 2)) if not solid.intersects(placed(geometry, at))][:12]
    bodies = mf.CharacterBody(motion_mode=np.arange(len(places)) % 2), mf.Collider(shape, layer=2)
    crowd = world.spawn_batch(len(places), mf.Position(places), *bodies)
    for _ in range(25):
        world.set(crowd, mf.CharacterBody, velocity=rng.normal(size=(len(crowd), 2)) * rng.choice([50, 900]))
        world.step()
        for at in world.global_position(crowd):
            assert not solid.intersects(placed(geometry, at))
    assert np.abs(world.global_position(crowd) - places).mean() > 3


def test_round_shapes_meet_corners_exactly(world):
    world.spawn(mf.Collider(mf.Box((20, 20), offset=(10, 10))))
    way = np.array([np.cos(0.3), np.sin(0.3)])
    walker = Walker(world, way * -200, mf.Circle(100), motion_mode=FLOATING, velocity=way * 600)
    world.step(20)
    assert walker.xy == pytest.approx(way * -100.08)
    assert walker.body.wall_normal == pytest.approx(-way)


def test_a_dense_crowd_that_chases_one_point_never_overlaps(world):
    places = np.indices((12, 12)).reshape(2, -1).T * 15.0 + world.rng.uniform(0, 2, (144, 2))
    crowd = world.spawn_batch(
        144, mf.Position(places), mf.CharacterBody(motion_mode=FLOATING), mf.Collider(mf.Circle(6))
    )
    for _ in range(120):
        way = (83, 80) - world.global_position(crowd)
        world.set(crowd, mf.CharacterBody, velocity=90 * way / np.hypot(*way.T)[:, None])
        world.step()
    now = world.global_position(crowd)
    assert world.physics.nearest(crowd, crowd)[1].min() > 12 - 1e-5
    assert np.hypot(*(now - (83, 80)).T).max() < 105


def plank(world, made_of, top, angle=0):
    if made_of == "tiles":
        entity, _ = level(world, "---")
    else:
        entity = world.spawn(mf.Collider(mf.Box((48, 16), offset=(24, 8)), one_way=True))
    world.add(entity, mf.Position((100, top)), mf.Rotation(angle))


@pytest.mark.parametrize("shape", [BOX, CAPSULE, mf.Circle(7), DIAMOND, LOLLIPOP])
@pytest.mark.parametrize("made_of", ["tiles", "box"])
@pytest.mark.parametrize("top", [-1.5, -3, -6, -12, -25])
@pytest.mark.parametrize("speed", [20, 400])
def test_a_one_way_thing_never_stops_or_lifts_a_character_from_the_side(world, shape, made_of, top, speed):
    floor(world)
    plank(world, made_of, top)
    x, y, _ = Walker(world, (90, REST), shape).walk(speed, 70 * 60 // speed)
    assert np.diff(x) == pytest.approx(speed / 60)
    assert y == pytest.approx(REST)


@pytest.mark.parametrize("shape", [BOX, mf.Circle(7)])
def test_a_steep_or_round_one_way_shape_does_not_stop_a_walker(world, shape):
    floor(world)
    world.spawn(mf.Collider(mf.Polygon([(100, 0), (110, -60), (130, -60), (140, 0)]), one_way=True))
    world.spawn(mf.Collider(mf.Circle(10), one_way=True), mf.Position((180, -6)))
    x, y, _ = Walker(world, (80, REST), shape).walk(120, 60)
    assert np.diff(x) == pytest.approx(2)
    assert y == pytest.approx(REST)


@pytest.mark.parametrize("shape", [BOX, CAPSULE, mf.Circle(7)])
@pytest.mark.parametrize("x", [96, 100, 124, 151])
def test_it_rises_freely_through_any_part_of_a_one_way_thing(world, shape, x):
    plank(world, "box", 0)
    walker = Walker(world, (x, 40), shape, velocity=(0, -90))
    world.step(60)
    assert walker.xy == pytest.approx((x, -50), abs=0.1)


def test_a_moving_one_way_thing_lifts_from_below_the_feet_only(world):
    def plank_at(place, velocity):
        shape = mf.Collider(mf.Box((30, 4)), one_way=True)
        world.spawn(mf.Position(place), mf.KinematicBody(velocity=velocity), shape)

    plank_at((-40, 0), (600, 0))
    plank_at((0, -40), (0, 600))
    plank_at((500, 40), (0, -6000))
    passed = Walker(world, (0, 0), CAPSULE)
    lifted = Walker(world, (500, 0), CAPSULE)
    world.step(10)
    assert passed.xy == (0, 0)
    assert lifted.xy == pytest.approx((500, 40 - 1000 - 2 + REST))


@pytest.mark.parametrize("shape", [mf.Box((14, 14)), mf.Circle(7), CAPSULE])
@pytest.mark.parametrize("made_of", ["tiles", "box"])
@pytest.mark.parametrize("top", [-3, -6, -12])
def test_a_one_way_thing_never_stops_or_lifts_a_rigid_body_from_the_side(world, shape, made_of, top):
    floor(world)
    plank(world, made_of, top)
    body = mf.RigidBody(lock_rotation=True, velocity=(90, 0))
    entity = world.spawn(mf.Position((60, -7.45)), body, mf.Collider(shape, friction=0))
    for _ in range(80):
        world.step()
        assert xy(world, entity)[1] > -7.7
    assert xy(world, entity)[0] == pytest.approx(180, abs=0.1)


@pytest.mark.parametrize("shape", [BOX, CAPSULE, mf.Circle(7)])
@pytest.mark.parametrize("chunk_size", [1, 5, 16])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("speed", [30, 250])
def test_slopes_that_meet_only_at_corners_are_walked_up_and_down(world, shape, chunk_size, mirrored, speed):
    entity, layer = level(world, chunk_size=chunk_size)
    layer.fill_rect((0, 0, 4, 1), STONE)
    layer.set_cells([(4 + n, -1 - n) for n in range(3)], SLOPE)
    layer.fill_rect((7, -3, 6, 1), STONE)
    way = -1 if mirrored else 1
    world.add(entity, mf.Scale((way, 1)))
    walker = Walker(world, (30 * way, REST), shape)
    walker.walk(0, 2)
    for heading, goal, height in ((way, 130 * way, REST - 48), (-way, 30 * way, REST)):
        path = np.hstack([walker.walk(speed * heading, 1) for _ in range(900) if (goal - walker.xy[0]) * heading > 0])
        assert (path[0, -1] - goal) * heading >= 0
        assert path[1, -1] == pytest.approx(height)
        assert path[2].all()


def test_a_stair_of_one_way_tiles_is_dropped_through_one_at_a_time(world):
    _, layer = level(world)
    layer.fill_rect((0, 0, 3, 3), PLANK)
    walker = Walker(world, (16, REST))
    walker.walk(0, 2)
    for top in (16, 32):
        walker.body.drop_through()
        assert walker.walk(0, 30)[1, -1] == pytest.approx(top + REST)


@pytest.mark.parametrize("body", [mf.CharacterBody, lambda: mf.RigidBody(gravity_scale=0)])
@pytest.mark.parametrize("other", ["tile layer", "physics layer", "static body"])
def test_a_buried_body_comes_out_clear_of_every_layer(world, body, other):
    _, ground = level(world, *["#" * 18] * 3, origin=(-9, 0))
    if other == "tile layer":
        level(world, "##", "##", "##", origin=(0, -3))
    elif other == "physics layer":
        tiles = ground.tile_set
        tiles.get_tile_data(PLANK).collision = mf.TilePolygon("full", physics_layer=tiles.add_physics_layer())
        ground.fill_rect((0, -3, 2, 3), PLANK)
    else:
        world.spawn(mf.Position((16, -24)), mf.Collider(mf.Box((32, 48))))
    entity = world.spawn(body(), mf.Collider(mf.Box((8, 8))), mf.Position((10, 3)))
    world.step()
    assert world.physics.intersect_shape(mf.Box((8, 8)), xy(world, entity), exclude=entity).tolist() == []
    assert np.hypot(*np.subtract(xy(world, entity), (10, 3))) < 21


@pytest.mark.parametrize("seed", range(6))
def test_a_character_put_anywhere_in_two_layers_of_rubble_ends_free_or_stays_put(world, seed):
    solid = shapely.union_all([cell for each in (seed, seed + 50) for cell in rubble(world, each)[2].values()])
    places = np.random.default_rng(seed).uniform(-100, 100, (150, 2))
    crowd = world.spawn_batch(150, mf.Position(places), mf.CharacterBody(), mf.Collider(mf.Box((5, 5)), layer=2))
    world.step()
    now = world.global_position(crowd)
    is_free = ~shapely.intersects(solid, shapely.box(*(now - 2.4999).T, *(now + 2.4999).T))
    assert (now[~is_free] == places[~is_free]).all()
    assert is_free.mean() > 0.9
