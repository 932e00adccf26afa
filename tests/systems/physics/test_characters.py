import numpy as np
import pytest
import shapely
from kit import SLOPE, STONE, floor, level, xy
from physics_kit import BOX, CAPSULE, REST, Walker, rubble

import mainframe_ecs as mf


@pytest.mark.parametrize("shape", [BOX, CAPSULE])
@pytest.mark.parametrize("speed", [3, 120, -700])
def test_it_crosses_seams_and_chunk_borders_at_full_speed(world, shape, speed):
    floor(world, 200, chunk_size=2, origin=(-100, 0))
    walker = Walker(world, (-3, -20), shape)
    walker.walk(0, 20)
    x, y, on_floor = walker.walk(speed, 120)
    assert np.diff(x) == pytest.approx(speed / 60)
    assert y == pytest.approx(REST)
    assert on_floor.all()
    assert not walker.body.on_wall
    assert walker.body.floor_normal.tolist() == [0, -1]
    assert walker.body.velocity[1] == 0


def test_it_slides_down_a_wall_without_snagging(world):
    ground, _ = level(world, *"#" * 40, chunk_size=3)
    walker = Walker(world, (-6, 10))
    x, y, _ = walker.walk(100, 50)
    assert x[1:] == pytest.approx(-5.08)
    assert np.diff(y, 2) == pytest.approx(980 / 3600)
    assert walker.body.on_wall
    assert walker.body.velocity[0] == 0
    assert walker.body.wall_normal.tolist() == [-1, 0]
    (hit,) = world.physics.slide_collisions(walker.entity)
    assert hit.entity == ground
    assert hit.normal == (-1, 0)
    assert hit.point[0] == 0
    assert hit.cell == (0, int(hit.point[1] // 16))


def hill(world):
    rows = ["." * (9 - n) + "/" + "#" * (4 + 2 * n) + "\\" + "." * (9 - n) for n in range(5)]
    level(world, *rows, "#" * 24, origin=(0, -5), chunk_size=3)


@pytest.mark.parametrize("shape", [BOX, CAPSULE])
@pytest.mark.parametrize("speed", [40, 150, 400])
@pytest.mark.parametrize("constant", [False, True])
def test_it_walks_over_a_hill_without_hopping(world, shape, speed, constant):
    hill(world)
    walker = Walker(world, (20, REST), shape, floor_constant_speed=constant)
    walker.walk(0, 2)
    x, y, on_floor = np.hstack([walker.walk(speed, 1) for _ in range(2000) if walker.xy[0] < 350])
    assert on_floor.all()
    assert np.diff(x).min() > 0.25 * speed / 60
    assert (y.min(), y[-1]) == pytest.approx((REST - 80, REST))
    if constant:
        for start, end in ((95, 140), (245, 290)):
            slope = (x > start) & (x < end)
            assert np.hypot(np.diff(x[slope]), np.diff(y[slope])) == pytest.approx(speed / 60)


@pytest.mark.parametrize("stops", [True, False])
def test_standing_on_a_slope(world, stops):
    hill(world)
    walker = Walker(world, (120, -60), floor_stop_on_slope=stops)
    x, _, _ = walker.walk(0, 60)
    assert (x[-1] == pytest.approx(120)) == stops
    assert walker.body.floor_normal == pytest.approx([-(0.5**0.5)] * 2)


@pytest.mark.parametrize("blocks", [True, False])
def test_a_slope_that_is_too_steep_is_a_wall(world, blocks):
    hill(world)
    walker = Walker(world, (60, REST), floor_max_angle=0.5, floor_block_on_wall=blocks)
    _, y, _ = walker.walk(200, 30)
    assert (y.min() == pytest.approx(REST)) == blocks


@pytest.mark.parametrize(("snap", "held"), [(1, False), (9, True)])
def test_snapping_down_a_step(world, snap, held):
    level(world, "##______")
    walker = Walker(world, (10, REST), floor_snap_length=snap)
    _, y, on_floor = walker.walk(100, 50)
    assert on_floor.all() == held
    assert y[-1] == pytest.approx(REST + 8)


def test_a_jump_leaves_the_floor_and_a_ceiling_ends_it(world):
    level(world, "###", "...", "...", "###", origin=(0, -3))
    walker = Walker(world, (24, REST))
    walker.walk(0, 2)
    walker.body.velocity = (0, -400)
    _, y, on_floor = walker.walk(0, 3)
    assert not on_floor.any()
    assert y[-1] == pytest.approx(-32 - REST)
    assert walker.body.on_ceiling
    assert walker.body.velocity[1] == 0


@pytest.mark.parametrize(("slides", "velocity"), [(True, (-150, -150)), (False, (0, 0))])
def test_a_sloping_ceiling(world, slides, velocity):
    level(world)[1].set_cell((0, 0), SLOPE.flipped(v=True))
    body = Walker(world, (8, 14), mf.Box((2, 2)), velocity=(0, -300), slide_on_ceiling=slides).body
    world.step()
    assert body.on_ceiling
    assert body.velocity.tolist() == pytest.approx(velocity)


@pytest.mark.parametrize(("velocity", "moved"), [((60, 60), 2**0.5), ((60, 10), 0)])
def test_floating(world, velocity, moved):
    level(world, *"#" * 9)
    walker = Walker(world, (-5.08, 40), motion_mode=mf.MotionMode.FLOATING, velocity=velocity)
    world.step(10)
    assert walker.xy == pytest.approx((-5.08, 40 + 10 * moved))
    assert walker.body.on_wall
    assert not walker.body.on_floor
    assert tuple(walker.body.velocity) == velocity


def test_up_can_be_any_direction(world):
    level(world, *"#" * 9)
    body = Walker(world, (-20, 40), up_direction=(-2, 0), velocity=(300, 30)).body
    world.step(5)
    assert body.on_floor
    assert not body.on_wall
    assert body.velocity.tolist() == [0, 30]


@pytest.mark.parametrize("shape", [BOX, CAPSULE, mf.Circle(0.5)])
def test_no_tunnelling_at_5000_pixels_a_second(world, shape):
    level(world, "#" * 8, *["#......#"] * 6, "#" * 8, origin=(-4, -4), chunk_size=3)
    world.spawn(mf.Collider(mf.Segment((30, -99), (30, 99))))
    walker = Walker(world, (0, 0), shape)
    for angle in world.rng.uniform(0, 7, 200):
        walker.body.velocity = 5000 * np.cos(angle), 5000 * np.sin(angle)
        world.step()
        assert -48 < walker.xy[0] < 30
        assert -48 < walker.xy[1] < 48


@pytest.mark.parametrize("seed", range(4))
def test_a_crowd_never_enters_random_rubble(world, seed):
    solid = shapely.union_all(list(rubble(world, seed)[2].values()))
    rng = np.random.default_rng(seed)
    places = rng.uniform(-90, 90, (400, 2))
    places = places[~shapely.intersects(solid, shapely.box(*(places - 3.2).T, *(places + 3.2).T))][:40]
    bodies = mf.CharacterBody(motion_mode=np.arange(len(places)) % 2), mf.Collider(mf.Box((6, 6)), layer=2)
    crowd = world.spawn_batch(len(places), mf.Position(places), *bodies)
    for _ in range(100):
        world.set(crowd, mf.CharacterBody, velocity=rng.normal(size=places.shape) * rng.choice([50, 900]))
        world.step()
        now = world.get(crowd, mf.Position).xy
        assert shapely.distance(solid, shapely.box(*(now - 3).T, *(now + 3).T)).min() > 0.05
    assert np.abs(now - places).mean() > 3


def test_a_crowd_moves_as_each_would_alone():
    def paths(starts):
        world = mf.World()
        hill(world)
        crowd = world.spawn_batch(len(starts), mf.Position(starts), mf.CharacterBody(), mf.Collider(BOX, layer=2))
        for _ in range(90):
            world.set(crowd, mf.CharacterBody, velocity=world.get(crowd, mf.CharacterBody).velocity * (0, 1) + (70, 16))
            world.step()
        return world.get(crowd, mf.Position).xy

    starts = [(x, -110) for x in range(10, 260, 50)]
    assert paths(starts) == pytest.approx(np.vstack([paths([start]) for start in starts]))


@pytest.mark.parametrize("speed", [60, 5000])
def test_two_characters_meet_and_do_not_pass(world, speed):
    floor(world)
    left, right = Walker(world, (100, REST)), Walker(world, (150, REST))
    for _ in range(40):
        left.body.velocity = (speed, 10)
        right.body.velocity = (-speed, 10)
        world.step()
    assert (left.xy[0], right.xy[0]) == pytest.approx((119.96, 130.04))


@pytest.fixture(params=["tiles", "shapes"])
def planks(request, world):
    """One-way floors with their tops at y = 0 and y = 32, over stone at y = 64."""
    level(world, "#" * 6, origin=(0, 4))
    if request.param == "tiles":
        level(world, "..---", ".....", "..---")
    else:
        world.spawn_batch(2, mf.Position([(56, 8), (56, 40)]), mf.Collider(mf.Box((48, 16)), one_way=True))


@pytest.mark.usefixtures("planks")
@pytest.mark.parametrize("shape", [BOX, CAPSULE])
def test_one_way_floors(world, shape):
    walker = Walker(world, (10, 64 + REST), shape)
    walker.body.velocity = (0, -230)
    x, y, _ = walker.walk(90, 32)  # in from the side, and not quite high enough to be lifted on
    assert (x[-1], y[-1]) == pytest.approx((58, 64 + REST))
    walker.body.velocity = (0, -420)
    assert walker.walk(0, 60)[1, -1] == pytest.approx(REST)
    for top in (32, 64, 64):
        walker.body.drop_through()
        assert walker.walk(0, 30)[1, -1] == pytest.approx(top + REST)


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("velocity", [(90, 0), (30, -200), (-30, 200)])
def test_it_rides_a_platform(world, velocity, one_way):
    deck = world.spawn(mf.KinematicBody(), mf.Collider(mf.Box((60, 8)), one_way=one_way), mf.Position((0, 4)))
    walker = Walker(world, (0, REST))
    walker.walk(0, 2)
    world.get(deck, mf.KinematicBody).velocity = velocity
    assert walker.walk(0, 60)[2].all()
    assert walker.xy == pytest.approx(np.add(velocity, (0, REST)))
    assert (walker.body.platform_velocity, walker.body.real_velocity) == (pytest.approx(velocity),) * 2


@pytest.mark.parametrize(("mode", "expected"), list(enumerate([(40, -280), (40, -300), (0, -300)])))
def test_leaving_a_platform(world, mode, expected):
    world.spawn(mf.KinematicBody(velocity=(40, 20)), mf.Collider(mf.Box((60, 8))), mf.Position((0, 4)))
    walker = Walker(world, (0, REST), platform_on_leave=mode)
    walker.walk(0, 10)
    walker.body.velocity = (0, -300)
    world.step(2)
    assert walker.body.velocity == pytest.approx(expected)


def test_a_turning_platform_carries_it_round(world):
    world.spawn(mf.KinematicBody(angular_velocity=0.2), mf.Collider(mf.Circle(100)))
    walker = Walker(world, (0, -105.08), mf.Circle(5))
    walker.walk(0, 61)
    assert walker.xy == pytest.approx((105 * np.sin(0.2), -105 * np.cos(0.2)), abs=0.7)


def test_a_moving_wall_pushes_it_and_a_ceiling_presses_it_down(world):
    floor(world)
    world.spawn(mf.KinematicBody(velocity=(60, 0)), mf.Collider(mf.Box((10, 40))), mf.Position((0, -21)))
    world.spawn(mf.KinematicBody(velocity=(0, 120)), mf.Collider(mf.Box((40, 10))), mf.Position((-200, -20)))
    pushed = Walker(world, (20, REST))
    pressed = Walker(world, (-200, 0))
    assert pushed.walk(0, 30)[0, -1] == pytest.approx(40.08)
    assert pressed.body.velocity[1] == pytest.approx(120)


def test_it_stands_on_crates_and_does_not_shove_them(world):
    floor(world)
    crate = world.spawn(mf.Position((60, -8.5)), mf.RigidBody(), mf.Collider(mf.Box((16, 16))))
    walker = Walker(world, (20, REST))
    walker.walk(80, 90)
    assert [hit.entity for hit in world.physics.slide_collisions(walker.entity)][-1] == crate
    world.set(walker.entity, mf.Position((60, -40)))
    assert walker.walk(0, 60)[1:, -1] == pytest.approx((REST - 16.5, 1), abs=0.1)
    assert xy(world, crate) == pytest.approx((60, -8.5), abs=0.1)


def test_a_crate_lands_on_its_head(world):
    floor(world)
    crate = world.spawn(mf.Position((20, -60)), mf.RigidBody(lock_rotation=True), mf.Collider(mf.Box((8, 8))))
    walker = Walker(world, (20, REST))
    walker.walk(0, 90)
    assert xy(world, crate)[1] == pytest.approx(-18, abs=0.5)
    assert walker.xy[1] == pytest.approx(REST)


def test_it_meets_only_what_is_in_its_mask_and_falls_when_the_ground_is_dug(world):
    _, layer = floor(world)
    world.spawn(mf.Collider(mf.Box((8, 80)), layer=2), mf.Position((40, 0)))
    walker = Walker(world, (8, REST))
    assert walker.walk(64, 60)[0, -1] == pytest.approx(72)
    layer.erase_cell((4, 0))
    assert walker.walk(0, 30)[1, -1] > 60


def test_it_gets_out_of_a_tile_placed_on_it_and_stays_put_when_deep(world):
    _, layer = level(world, *["#" * 12] * 12)
    walker = Walker(world, (24, REST))
    deep = Walker(world, (96, 96))
    walker.walk(0, 2)
    layer.fill_rect((0, -1, 4, 1), STONE)
    deep.body.velocity = (50, 50)
    assert walker.walk(0, 5)[:2, -1] == pytest.approx((24, REST - 16))
    assert deep.xy == (96, 96)


@pytest.mark.parametrize(("start", "velocity"), [((30, -20), (40, 0)), ((60, -40), (0, 30)), ((60, -14), (0, 0))])
def test_a_crusher_cannot_push_it_into_tiles(world, start, velocity):
    _, layer = level(world, *["#" * 10] * 10)
    layer.fill_rect((5, -5, 5, 5), STONE)
    walker = Walker(world, (60, REST))
    world.spawn(mf.KinematicBody(velocity=velocity), mf.Collider(mf.Box((38, 38))), mf.Position(start))
    x, y, _ = walker.walk(0, 120)
    assert x.max() < 75
    assert y.max() < -7


def test_it_comes_up_when_its_mask_is_switched_back_on(world):
    level(world, *["#" * 10] * 10)
    walker = Walker(world, (60, REST))
    for mask, ticks in ((0, 12), (1, 30)):
        world.get(walker.entity, mf.Collider).mask = mask
        y = walker.walk(0, ticks)[1]
    assert y[-1] == pytest.approx(REST)


def test_a_small_hop_on_a_rising_one_way_platform_lands_on_it(world):
    deck = world.spawn(
        mf.KinematicBody(velocity=(0, -200)), mf.Collider(mf.Box((60, 8)), one_way=True), mf.Position((0, 4))
    )
    walker = Walker(world, (0, REST))
    walker.walk(0, 5)
    walker.body.velocity = (0, -100)
    assert walker.walk(0, 60)[1, -1] == pytest.approx(xy(world, deck)[1] - 4 + REST)


@pytest.mark.parametrize("speed", [600, 2000])
def test_a_thin_fast_pusher_takes_it_along(world, speed):
    floor(world)
    pusher = world.spawn(mf.KinematicBody(velocity=(speed, 0)), mf.Collider(mf.Box((2, 40))), mf.Position((0, -21)))
    assert Walker(world, (57, REST)).walk(0, 20)[0, -1] == pytest.approx(xy(world, pusher)[0] + 6.08)


@pytest.mark.parametrize("shape", [BOX, mf.Circle(5)])
def test_two_on_one_spot_part_evenly(world, shape):
    pair = world.spawn_batch(2, mf.CharacterBody(motion_mode=mf.MotionMode.FLOATING), mf.Collider(shape))
    world.step(30)
    first, second = world.get(pair, mf.Position).xy
    assert (np.hypot(*first - second), *first + second) == pytest.approx((10.08, 0, 0), abs=0.1)


def test_it_stands_in_a_steep_v(world):
    world.spawn(mf.Collider([mf.Segment((-30, -100), (0, 0)), mf.Segment((30, -100), (0, 0))]))
    walker = Walker(world, (2, -80))
    walker.walk(0, 200)
    assert walker.body.on_floor
    assert np.abs(walker.body.velocity).max() < 20


def test_a_teleport_leaves_the_platforms_speed_behind(world):
    world.spawn(mf.KinematicBody(velocity=(300, 0)), mf.Collider(mf.Box((600, 8))), mf.Position((0, 4)))
    walker = Walker(world, (0, REST))
    walker.walk(0, 5)
    world.set(walker.entity, mf.Position((0, -500)))
    world.step()
    assert walker.xy == (0, -500)
    assert walker.body.velocity.tolist() == [0, 0]
