"""Whatever moves, by sliding or turning, at any speed, carries and pushes."""

import itertools

import numpy as np
import pytest
import shapely
from kit import STONE, floor, level, tile_set
from physics_kit import BOX, CAPSULE, REST, placed

import mainframe_ecs as mf

FLOATING = mf.MotionMode.FLOATING


def character(world, at, shape=BOX, parent=None, **options):
    return world.spawn(mf.Position(at), mf.CharacterBody(**options), mf.Collider(shape), parent=parent)


def add_gravity(world):
    @world.system()
    def fall(world, dt):
        for (bodies,) in world.query(mf.CharacterBody):
            bodies.velocity[:, 1] += 980 * dt


def deck(world, made_of="box", parent=None):
    """Return a kinematic body with a floor from x = -128 to 128 at y = 0."""
    shape = mf.Collider(mf.Box((256, 16), offset=(0, 8)))
    layer = mf.TileMapLayer(tile_set(), chunk_size=4)
    layer.fill_rect((-8, 0, 16, 1), STONE)
    part = shape if "box" in made_of else layer
    if "child" not in made_of:
        return world.spawn(mf.KinematicBody(), part, parent=parent)
    body = world.spawn(mf.KinematicBody(), parent=parent)
    world.spawn(part, parent=body)
    return body


def offsets(world, entities, origin):
    return world.global_position(entities) - world.global_position(origin)


DECKS = ["box", "child box", "tiles", "child tiles"]
VELOCITIES = [(70, 0), (0, -200), (-40, 300), (9000, 0), (500, -9000), (0, 9000)]


@pytest.mark.parametrize("made_of", DECKS)
@pytest.mark.parametrize("velocity", VELOCITIES)
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_a_lift_carries_a_stack_in_any_spawn_order(world, made_of, velocity, order):
    add_gravity(world)
    lift = deck(world, made_of)
    stack = np.array([character(world, (0, -8 - 15 * level)) for level in order])[np.argsort(order)]
    world.step(20)
    world.get(lift, mf.KinematicBody).velocity = velocity
    for _ in range(20):
        world.step()
        assert world.get(stack, mf.CharacterBody).on_floor.all()
    assert offsets(world, stack, lift) == pytest.approx(np.array([(0, REST - 14.08 * n) for n in range(3)]))
    assert world.get(stack, mf.CharacterBody).platform_velocity == pytest.approx(np.tile(velocity, (3, 1)))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_one_that_walks_carries_its_rider_in_the_same_tick(world, order):
    add_gravity(world)
    floor(world)
    lower, upper = np.array([character(world, (50, -8 - 15 * level)) for level in order])[np.argsort(order)]
    world.step(20)
    world.get(lower, mf.CharacterBody).velocity = 120, 0
    world.step(30)
    assert world.global_position(upper) == pytest.approx((110, REST - 14.08))


@pytest.mark.parametrize("velocity", [(600, 0), (-9000, 0)])
def test_a_deck_carries_a_row_and_its_own_walls_do_not_disturb_it(world, velocity):
    add_gravity(world)
    ship = deck(world)
    for x in (-20, 20):
        world.spawn(mf.KinematicBody(), mf.Position((x, -10)), mf.Collider(mf.Box((4, 20))), parent=ship)
    row = [character(world, (x, REST)) for x in (0, -10.08, 10.08)]
    world.step(3)
    before = offsets(world, row, ship)
    world.get(ship, mf.KinematicBody).velocity = velocity
    world.step(20)
    assert offsets(world, row, ship) == pytest.approx(before)


@pytest.mark.parametrize("shape", [BOX, CAPSULE])
@pytest.mark.parametrize("speed", [30, 600, 20_000])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_thin_wall_pushes_a_row_in_any_spawn_order(world, shape, speed, order):
    add_gravity(world)
    floor(world, 1500)
    wall = world.spawn(mf.KinematicBody(velocity=(speed, 0)), mf.Collider(mf.Box((1, 40))), mf.Position((10, -21)))
    row = np.array([character(world, (18 + 12 * place, REST), shape) for place in order])[np.argsort(order)]
    world.step(60)
    assert offsets(world, row, wall) == pytest.approx(np.array([(5.58 + 10.08 * n, 21 + REST) for n in range(3)]))


def test_a_wall_of_tiles_pushes_a_long_row(world):
    ram, _ = level(world, "#", "#", "#", origin=(-1, -1))
    world.add(ram, mf.KinematicBody(velocity=(3000, 0)))
    row = [character(world, (6 + 11 * n, 0), motion_mode=FLOATING) for n in reversed(range(60))][::-1]
    world.step(10)
    assert offsets(world, row, ram)[:, 0] == pytest.approx(5.08 + 10.08 * np.arange(60))


def test_a_row_stops_at_a_wall_and_none_is_pushed_into_it(world):
    level(world, *"###", origin=(5, -1))
    world.spawn(mf.KinematicBody(velocity=(120, 0)), mf.Collider(mf.Box((200, 60))), mf.Position((-100, 0)))
    row = [character(world, (10 + 12 * n, 0), motion_mode=FLOATING) for n in range(3)]
    world.step(27)
    assert world.global_position(row)[:, 0] == pytest.approx(80 - 5.08 - 10.08 * np.arange(3)[::-1])


def test_a_wall_pushes_it_up_a_slope(world):
    add_gravity(world)
    world.spawn(mf.Collider(mf.Polygon([(-50, 0), (20, 0), (420, -200), (420, 20), (-50, 20)])))
    wall = world.spawn(mf.KinematicBody(velocity=(120, 0)), mf.Collider(mf.Box((4, 900))), mf.Position((-20, 0)))
    pushed = character(world, (0, REST))
    world.step(90)
    x, y = world.global_position(pushed)
    assert x - world.global_position(wall)[0] == pytest.approx(7.08, abs=0.01)
    assert y == pytest.approx(-(x + 5 - 20) / 2 - 7, abs=0.15)


@pytest.mark.parametrize("speed", [120, 900])
def test_a_pushed_character_pushes_a_crate(world, speed):
    add_gravity(world)
    floor(world, 200)
    wall = world.spawn(mf.KinematicBody(velocity=(speed, 0)), mf.Collider(mf.Box((16, 38))), mf.Position((10, -20)))
    pushed = character(world, (30, REST))
    crate = world.spawn(mf.Position((50, -8.5)), mf.RigidBody(lock_rotation=True), mf.Collider(mf.Box((12, 16))))
    world.step(60)
    assert offsets(world, pushed, wall) == pytest.approx((13.08, 20 + REST), abs=0.2)
    assert offsets(world, crate, pushed)[0] > 10


def test_walking_away_from_a_slower_wall_gains_nothing_from_it(world):
    world.spawn(mf.KinematicBody(velocity=(60, 0)), mf.Collider(mf.Box((10, 40))), mf.Position((-10.08, 0)))
    runner = character(world, (0, 0), motion_mode=FLOATING, velocity=(70, 0))
    world.step(60)
    assert world.global_position(runner) == pytest.approx((70, 0))


@pytest.mark.parametrize("shape", [BOX, mf.Circle(5)])
@pytest.mark.parametrize("spin", [1, -6, 40, -150])
@pytest.mark.parametrize("made_of", ["box", "tiles"])
def test_a_turning_bar_sweeps_it_along_and_never_passes_it(world, shape, spin, made_of):
    if made_of == "box":
        bar = world.spawn(mf.KinematicBody(), mf.Collider(mf.Box((1600, 1), offset=(800, 0))))
    else:
        bar = world.spawn(mf.KinematicBody())
        world.add(level(world, "#" * 100)[0], mf.Position((0, -0.5)), mf.Scale((1, 1 / 16)))
        world.set_parent(2, bar)
    pushed = character(world, (50, np.sign(spin) * 12), shape, motion_mode=FLOATING)
    world.get(bar, mf.KinematicBody).angular_velocity = spin
    world.step(max(int(60 / abs(spin)), 2))
    along, ahead = world.to_local(bar, world.global_position(pushed))
    assert 5.5 <= ahead * np.sign(spin) < 9.3
    assert 45 < along < 90  # it slips outwards, but is not flung


def test_a_bar_that_the_game_turns_pushes_too_but_not_when_it_is_flipped(world):
    bar = world.spawn(mf.KinematicBody(), mf.Collider(mf.Box((100, 2), offset=(50, 0))))
    pushed = character(world, (60, 20), mf.Circle(5), motion_mode=FLOATING)
    for angle in (0, 0.5, 1):
        world.set(bar, mf.Rotation(angle))
        world.step()
    assert world.to_local(bar, world.global_position(pushed))[1] == pytest.approx(6.08, abs=0.05)
    before = world.global_position(pushed)
    world.set(bar, mf.Rotation(4))
    world.step()
    assert world.global_position(pushed) == pytest.approx(before)


@pytest.mark.parametrize("made_of", DECKS)
def test_a_tilting_deck_carries_a_stack(world, made_of):
    add_gravity(world)
    seesaw = deck(world, made_of)
    lower = character(world, (100, -8))
    upper = character(world, (100, -23))
    world.step(20)
    world.get(seesaw, mf.KinematicBody).angular_velocity = -1.5
    for _ in range(20):
        world.step()
        assert world.get([lower, upper], mf.CharacterBody).on_floor.all()
    assert world.to_local(seesaw, world.global_position(lower))[0] == pytest.approx(100, abs=0.5)
    assert offsets(world, upper, lower) == pytest.approx((0, -14.08), abs=0.1)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_is_left_inside_a_body_that_slides_and_turns(world, seed):
    rng = np.random.default_rng(seed)
    outline = [(-40, -2), (40, -2), (40, 30), (36, 30), (36, 2), (-40, 2)]
    body = world.spawn(mf.KinematicBody(), mf.Collider(mf.Polygon(outline)))
    places = [at for at in rng.uniform(-90, 90, (60, 2)) if shapely.Polygon(outline).distance(shapely.Point(at)) > 4]
    swarm = mf.CharacterBody(motion_mode=FLOATING), mf.Collider(mf.Circle(3), layer=2)
    crowd = world.spawn_batch(len(places), mf.Position(places), *swarm)
    for _ in range(20):
        world.set(body, mf.KinematicBody, velocity=rng.normal(size=2) * 700, angular_velocity=rng.normal() * 15)
        world.step()
        solid = placed(shapely.Polygon(outline), world.global_position(body), world.get(body, mf.Rotation).angle)
        assert shapely.distance(solid, shapely.points(world.global_position(crowd))).min() > 3 - 1e-3
    assert np.abs(world.global_position(crowd) - places).max() > 10


@pytest.mark.parametrize("velocity", [(60, 0), (0, -900), (9000, 300)])
@pytest.mark.parametrize("parent", ["deck", "ship", "kinematic ship"])
def test_a_child_is_carried_once(world, velocity, parent):
    add_gravity(world)
    ship = world.spawn(mf.KinematicBody() if parent == "kinematic ship" else mf.Position())
    platform = deck(world, parent=ship)
    rider = character(world, (0, -8), parent=platform if parent == "deck" else ship)
    world.step(10)
    for _ in range(20):
        if parent == "ship":
            world.get(ship, mf.Position).xy += np.divide(velocity, 60)
        else:
            world.get(platform if parent == "deck" else ship, mf.KinematicBody).velocity = velocity
        world.step()
        assert world.get(rider, mf.CharacterBody).on_floor
    assert offsets(world, rider, platform) == pytest.approx((0, REST))


def test_a_child_adds_its_decks_own_motion_and_the_games_nudges(world):
    add_gravity(world)
    ship = world.spawn(mf.Position())
    platform = deck(world, parent=ship)
    rider = character(world, (0, -8), parent=ship)
    world.step(10)
    world.get(platform, mf.KinematicBody).velocity = 30, -30
    for _ in range(20):
        world.get(ship, mf.Position).xy += (3, 1)
        world.get(rider, mf.Position).xy += (1, 0)
        world.step()
    assert offsets(world, rider, platform) == pytest.approx((20, REST))


def test_a_child_that_jumps_lands_where_it_left(world):
    add_gravity(world)
    platform = deck(world)
    rider = character(world, (0, -8), parent=platform)
    world.get(platform, mf.KinematicBody).velocity = 200, -50
    world.step(10)
    world.get(rider, mf.CharacterBody).velocity = 0, -200
    world.step(40)
    assert offsets(world, rider, platform) == pytest.approx((0, REST))


@pytest.mark.parametrize("is_child", [False, True])
def test_a_wall_holds_back_a_rider(world, is_child):
    add_gravity(world)
    platform = deck(world)
    world.spawn(mf.Position((31, -21)), mf.Collider(mf.Box((2, 40))))
    rider = character(world, (0, REST), parent=platform if is_child else None)
    world.step(2)
    world.get(platform, mf.KinematicBody).velocity = 1200, 0
    world.step(5)
    assert world.global_position(rider) == pytest.approx((30 - 5.08, REST))


def test_a_rider_may_become_its_platforms_child_on_the_way(world):
    add_gravity(world)
    platform = deck(world)
    rider = character(world, (0, REST))
    world.step(2)
    world.get(platform, mf.KinematicBody).velocity = 120, 0
    world.step(30)
    place = offsets(world, rider, platform)
    world.set_parent(rider, platform)
    world.set(rider, mf.Position(place))
    world.step(30)
    assert offsets(world, rider, platform) == pytest.approx((0, REST))


@pytest.mark.parametrize("child_first", [False, True])
def test_a_child_on_its_parents_head_is_carried_once(world, child_first):
    add_gravity(world)
    floor(world)
    first, second = character(world, (50, -8)), character(world, (50, -8))
    upper, lower = (first, second) if child_first else (second, first)
    world.set_parent(upper, lower)
    world.set(upper, mf.Position((0, -15)))
    world.step(20)
    world.get(lower, mf.CharacterBody).velocity = 120, 0
    world.step(30)
    assert world.global_position(upper) == pytest.approx((110, REST - 14.08))


@pytest.mark.parametrize("made_of", DECKS)
@pytest.mark.parametrize(("jump", "carried"), [(60, 60), (70, 0)])
def test_setting_a_position_over_two_metres_away_is_a_teleport(world, made_of, jump, carried):
    add_gravity(world)
    platform = deck(world, made_of)
    rider = character(world, (0, REST))
    world.step(2)
    world.set(platform, mf.Position((jump, 0)))
    world.step(2)
    assert world.global_position(rider) == pytest.approx((carried, REST))


def test_a_teleported_wall_pushes_nothing(world):
    wall = world.spawn(mf.KinematicBody(), mf.Collider(mf.Box((4, 40))))
    bystander = character(world, (40, 0))
    world.step()
    world.set(wall, mf.Position((80, 0)))
    world.step()
    assert world.global_position(bystander) == pytest.approx((40, 0))


@pytest.mark.parametrize("made_of", DECKS)
@pytest.mark.parametrize("velocity", [(40, 0), (0, -120), (30, 60)])
def test_every_kind_of_deck_carries_a_crate(world, made_of, velocity):
    platform = deck(world, made_of)
    crate = world.spawn(mf.Position((0, -5.5)), mf.RigidBody(), mf.Collider(mf.Box((10, 10))))
    world.step(60)
    world.get(platform, mf.KinematicBody).velocity = velocity
    world.step(120)
    assert offsets(world, crate, platform) == pytest.approx((0, -5.5), abs=4)
    world.get(platform, mf.KinematicBody).velocity = 0, 0
    world.step(90)
    assert offsets(world, crate, platform)[1] == pytest.approx(-5.5, abs=0.3)


def test_a_lift_carries_a_stack_on_a_crate_that_is_solid_again_once_they_leave(world):
    add_gravity(world)
    lift = deck(world)
    crate = world.spawn(mf.Position((0, -8.5)), mf.RigidBody(lock_rotation=True), mf.Collider(mf.Box((30, 16))))
    upper = character(world, (0, -40))
    lower = character(world, (0, -25))
    world.step(40)
    world.get(lift, mf.KinematicBody).velocity = 0, -300
    world.step(60)
    heights = offsets(world, [crate, lower, upper], lift)[:, 1]
    assert heights == pytest.approx([-8.5, -16.5 + REST, -30.58 + REST], abs=0.2)
    world.set(lower, mf.Position(world.global_position(lift) + np.array([40, REST])))
    world.despawn(upper)
    world.step(5)
    world.get(crate, mf.RigidBody).velocity = 400, -300
    world.step(30)
    assert offsets(world, crate, lower)[0] < -19


def test_a_restored_world_carries_and_pushes_exactly_as_the_unbroken_one():
    def play(world):
        world.get(world.find("Ship"), mf.Position).xy += (1, 0.5)
        world.get(world.find("Bar"), mf.Rotation).angle += 0.2
        world.step()

    world = mf.World()
    add_gravity(world)
    ship = world.spawn(mf.Position(), name="Ship")
    deck(world, "child tiles", parent=ship)
    world.spawn(mf.KinematicBody(), mf.Collider(mf.Box((70, 2))), mf.Position((0, -38)), parent=ship, name="Bar")
    for n in range(12):
        character(world, (n * 17 - 100, -8 - n % 3 * 15), CAPSULE if n % 2 else BOX, parent=ship if n % 4 else None)
    for _ in range(25):
        other = mf.World()
        add_gravity(other)
        other.restore(world.snapshot())
        play(world)
        play(other)
        assert other.state_hash() == world.state_hash()


@pytest.mark.parametrize("velocity", VELOCITIES)
@pytest.mark.parametrize("children", [(0,), (1,), (2,), (0, 2)])
def test_a_stack_is_carried_once_when_only_some_are_the_lifts_children(world, velocity, children):
    add_gravity(world)
    lift = deck(world)
    stack = np.array([character(world, (0, -8 - 15 * n), parent=lift if n in children else None) for n in range(3)])
    world.step(20)
    world.get(lift, mf.KinematicBody).velocity = velocity
    world.step(10)
    assert offsets(world, stack, lift) == pytest.approx(np.array([(0, REST - 14.08 * n) for n in range(3)]))
