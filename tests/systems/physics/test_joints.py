"""Joints against closed forms, and through every change that can happen to what they hold."""

import math

import numpy as np
import pytest
from kit import STONE, level, xy
from scipy.special import ellipk

import mainframe_ecs as mf
from mainframe_ecs.systems.physics.space import Space
from mainframe_ecs.testing import capture_events

G = 980
KINDS = [mf.PinJoint, mf.DistanceJoint, mf.SpringJoint, mf.SliderJoint, mf.WeldJoint, mf.WheelJoint, mf.MouseJoint]


def ball(world, at, *more, shape=None, angle=0, parent=None, **settings):
    body = mf.RigidBody(**settings), mf.Collider(shape or mf.Circle(4))
    return world.spawn(mf.Position(at), mf.Rotation(angle), *body, *more, parent=parent)


def angle_of(world, entity):
    return world.get(entity, mf.Rotation).angle


def trace(world, read, ticks):
    values = []
    for _ in range(ticks):
        world.step()
        values.append(read())
    return np.array(values)


def period(values, tick_rate):
    rising = ((values[:-1] < 0) & (values[1:] >= 0)).nonzero()[0]
    times = rising - values[rising] / (values[rising + 1] - values[rising])
    return np.diff(times).mean() / tick_rate


@pytest.mark.parametrize(("length", "swing", "pixels_per_metre"), [(50, 0.1, 32), (100, 0.8, 100)])
def test_a_bob_on_a_rod_has_a_pendulums_period(length, swing, pixels_per_metre):
    world = mf.World(tick_rate=120, pixels_per_metre=pixels_per_metre)
    bob = ball(world, (length * math.sin(swing), length * math.cos(swing)), mf.DistanceJoint())
    expected = 4 * math.sqrt(length / G) * ellipk(math.sin(swing / 2) ** 2)
    assert period(trace(world, lambda: xy(world, bob)[0], 480), 120) == pytest.approx(expected, rel=0.005)
    assert world.get(bob, mf.DistanceJoint).length == pytest.approx(length)


def test_a_plank_pinned_at_its_end_has_a_compound_pendulums_period(world):
    plank = ball(world, (0, 0), mf.PinJoint(anchor=(0, -30)), shape=mf.Box((6, 60)), angle=0.05)
    inertia = (6**2 + 60**2) / 12 + 30**2
    swings = trace(world, lambda: angle_of(world, plank), 240)
    assert period(swings, 60) == pytest.approx(math.tau * math.sqrt(inertia / (G * 30)), rel=0.005)
    assert world.get(plank, mf.PinJoint).angle == pytest.approx(swings[-1] - 0.05, abs=1e-5)


@pytest.mark.parametrize("mass", [0.1, 50])
def test_a_spring_swings_at_its_frequency_and_dies_down_by_its_damping(mass):
    world = mf.World(gravity=(0, 0), tick_rate=480)
    bob = ball(world, (70, 0), mf.SpringJoint(length=50, frequency=2, damping=0.1), mass=mass)
    stretch = trace(world, lambda: xy(world, bob)[0] - 50, 500)
    assert period(stretch, 480) == pytest.approx(0.5 / math.sqrt(1 - 0.1**2), rel=0.005)
    ratio = 0.1 + math.tau * 2 / 480 / 2  # an implicit step adds damping of its own
    assert stretch[200:300].max() == pytest.approx(20 * math.exp(-math.tau * ratio), rel=0.01)


@pytest.mark.parametrize("kind", [mf.SpringJoint, mf.WheelJoint, mf.MouseJoint])
def test_a_spring_sags_by_gravity_over_omega_squared(world, kind):
    bob = ball(world, (0, 40), kind(frequency=2, damping=1, **{"target": (0, 40)} if kind is mf.MouseJoint else {}))
    world.step(120)
    assert xy(world, bob)[1] - 40 == pytest.approx(G / (math.tau * 2) ** 2, rel=0.01)
    assert world.get(bob, kind).force == pytest.approx(G, rel=0.01)


def test_a_spring_stops_at_its_greatest_length(world):
    bob = ball(world, (0, 40), mf.SpringJoint(frequency=0.2, max_length=55))
    assert trace(world, lambda: xy(world, bob)[1], 60).max() == pytest.approx(55, abs=0.3)


def test_a_rope_is_free_until_it_is_taut_and_can_be_wound_in(world):
    bob = ball(world, (0, 10), mf.DistanceJoint(length=100, slack=True))
    free = ball(world, (50, 10))
    world.step(15)
    assert xy(world, bob)[1] == xy(world, free)[1]
    world.step(90)
    assert xy(world, bob)[1] == pytest.approx(100, abs=0.2)
    assert world.get(bob, mf.RigidBody).sleeping
    world.tween(bob, mf.DistanceJoint, "length", 60, 0.5)
    world.step(60)
    assert xy(world, bob)[1] == pytest.approx(60, abs=0.2)


def test_a_slider_is_a_frictionless_slope_with_stops(world):
    bead = ball(world, (10, 0), mf.SliderJoint(axis=(4, 3), limits=(-5, 100)), angular_velocity=3)
    world.step(20)
    assert world.get(bead, mf.RigidBody).velocity == pytest.approx(np.array([0.8, 0.6]) * G * 0.6 / 3, rel=1e-3)
    world.step(60)
    assert xy(world, bead) == pytest.approx((90, 60), abs=0.3)
    assert world.get(bead, mf.SliderJoint).travel == pytest.approx(100, abs=0.3)
    assert angle_of(world, bead) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(("force", "speed"), [(3 * G, -30), (G, G / 2 * 0.5)])
def test_a_sliders_motor_lifts_only_what_it_is_strong_enough_for(world, force, speed):
    load = ball(world, (0, 0), mf.SliderJoint(axis=(0, -1), motor_speed=30, motor_force=force), mass=2)
    world.step(30)
    assert world.get(load, mf.RigidBody).velocity[1] == pytest.approx(speed, rel=1e-3)


@pytest.mark.parametrize("kind", [mf.PinJoint, mf.WheelJoint])
def test_a_motor_gains_speed_by_torque_over_inertia(world, kind):
    disc = ball(world, (0, 0), kind(motor_speed=5, motor_torque=1000), shape=mf.Circle(10), mass=2)
    spins = trace(world, lambda: world.get(disc, mf.RigidBody).angular_velocity, 45)
    assert spins == pytest.approx(np.minimum(1000 / (2 * 10**2 / 2) * np.arange(1, 46) / 60, 5), rel=1e-3)


def test_a_motor_wakes_a_sleeping_body_and_stops_at_the_limit(world):
    disc = ball(world, (0, 0), mf.PinJoint(limits=(-1, 0.5)))
    world.step(60)
    assert world.get(disc, mf.RigidBody).sleeping
    world.set(disc, mf.PinJoint, motor_speed=-4, motor_torque=1e4)
    world.step(60)
    assert angle_of(world, disc) == pytest.approx(-1, abs=0.04)


@pytest.mark.parametrize(("limits", "stop"), [((-3, 7), 7), ((-1e7, 12), 12)])
def test_a_wheel_without_a_spring_slides_to_the_end_of_its_groove(world, limits, stop):
    wheel = ball(world, (0, 0), mf.WheelJoint(frequency=0, limits=limits), angular_velocity=2)
    world.step(40)
    assert world.get(wheel, mf.WheelJoint).travel == pytest.approx(stop, abs=0.3)
    assert world.get(wheel, mf.RigidBody).angular_velocity == pytest.approx(2)


def test_a_car_drives_at_its_wheels_rim_speed(world):
    level(world)[1].fill_rect((-5, 1, 60, 1), STONE)
    car = ball(world, (0, -2), shape=mf.Box((40, 8)), mass=4)
    for x in (-15, 15):
        ball(world, (x, 8), mf.WheelJoint(base=car, motor_speed=10, motor_torque=2e4), shape=mf.Circle(7))
    world.step(120)
    assert world.get(car, mf.RigidBody).velocity[0] == pytest.approx(70, rel=0.04)


def test_a_weld_bears_the_weight_and_its_moment(world):
    beam = ball(world, (30, 0), mf.WeldJoint(anchor=(-30, 0)), shape=mf.Box((60, 4)), mass=3)
    world.step(20)
    assert xy(world, beam) == pytest.approx((30, 0), abs=0.01)
    assert world.get(beam, mf.WeldJoint).force == pytest.approx(3 * G, rel=1e-3)
    assert world.get(beam, mf.WeldJoint).torque == pytest.approx(3 * G * 30, rel=1e-3)


def test_welded_bodies_share_their_momentum():
    world = mf.World(gravity=(0, 0))
    light = ball(world, (0, 0), velocity=(80, 0), angle=1)
    heavy = ball(world, (5, 0), mf.WeldJoint(base=light), mass=3, angle=-2)
    world.step(30)
    assert world.get([light, heavy], mf.RigidBody).velocity[:, 0] == pytest.approx([20, 20])
    assert (angle_of(world, light), angle_of(world, heavy)) == pytest.approx((1, -2), abs=1e-4)


def test_a_mouse_joint_drags_by_its_anchor_and_not_through_walls(world):
    world.spawn(mf.Position((100, 0)), mf.Collider(mf.Box((10, 400))))
    crate = ball(world, (0, 0), shape=mf.Box((10, 10)), mass=40)
    hand = world.spawn(mf.MouseJoint(crate, anchor=(0, -5), target=(50, -20)))
    world.step(200)
    assert world.to_global(crate, (0, -5)) == pytest.approx((50, -19), abs=0.3)
    world.get(hand, mf.MouseJoint).target = (300, -20)
    assert trace(world, lambda: xy(world, crate)[0], 60).max() == pytest.approx(90, abs=1)


@pytest.mark.parametrize("dt", [1e-8, 1 / 60])
def test_the_softest_mouse_joint_on_the_lightest_body_trips_no_assertion(world, dt):
    mote = ball(world, (0, 0), mf.MouseJoint(frequency=1e-3, damping=0), mass=1e-6)
    world.step(2, dt=dt)
    assert np.isfinite(xy(world, mote)).all()


@pytest.mark.parametrize(("share", "breaks"), [(0.98, True), (1.02, False)])
@pytest.mark.parametrize(("setting", "load"), [("break_force", 3 * G), ("break_torque", 3 * G * 30)])
def test_a_joint_breaks_once_and_only_past_its_strength(world, setting, load, share, breaks):
    wall = world.spawn(mf.Position((-20, 0)), mf.Collider(mf.Box((8, 8))))
    beam = ball(world, (30, 0), shape=mf.Box((60, 4)), mass=3)
    joint = world.spawn(mf.WeldJoint(beam, wall, anchor=(-30, 0), **{setting: load * share}))
    events = capture_events(world, mf.JointBroke)
    world.step(30)
    assert [(each.entity, each.body, each.base) for each in events] == [(joint, beam, wall)] * breaks
    assert world.get(joint, mf.WeldJoint).enabled != breaks
    assert (xy(world, beam)[1] > 100) == breaks
    for event in events:
        assert event.force == pytest.approx(3 * G, rel=1e-3)
        assert event.point == pytest.approx((0, 0), abs=0.01)


def test_a_joint_that_is_enabled_again_holds_the_body_where_it_is_then(world):
    bob = ball(world, (0, 0), mf.WeldJoint())
    world.step(5)
    world.set(bob, mf.WeldJoint, enabled=False)
    world.step(20)
    fallen = xy(world, bob)
    world.set(bob, mf.WeldJoint, enabled=True)
    world.step(20)
    assert fallen[1] > 50
    assert xy(world, bob) == pytest.approx(fallen, abs=0.01)


def test_joined_bodies_collide_only_if_asked_and_again_once_parted():
    world = mf.World(gravity=(0, 0))
    pairs = [(ball(world, (0, y)), ball(world, (5, y))) for y in (0, 50)]
    joints = [world.spawn(mf.SliderJoint(*pair, collide=bool(at))) for at, pair in enumerate(pairs)]
    world.step(60)
    assert [xy(world, b)[0] - xy(world, a)[0] for a, b in pairs] == pytest.approx([5, 8], abs=0.3)
    world.despawn(joints[0])
    world.step(30)
    assert xy(world, pairs[0][1])[0] - xy(world, pairs[0][0])[0] == pytest.approx(8, abs=0.3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("gone", ["body", "base", "plain base"])
def test_despawning_either_end_disables_the_joint(world, kind, gone):
    base = world.spawn(mf.Position((0, 0)), *[mf.Collider(mf.Circle(2))] * (gone != "plain base"))
    body = ball(world, (0, 30))
    bystander = ball(world, (500, 0))
    joint = world.spawn(kind(body, base))
    world.step(3)
    world.despawn(body if gone == "body" else base)
    ball(world, (300, 0))  # it takes the freed index
    world.step(70)
    assert not world.get(joint, kind).enabled
    assert xy(world, bystander if gone == "body" else body)[1] > 150


REBUILDS = {
    "mass": lambda world, entity: world.set(entity, mf.RigidBody, mass=2),
    "shape": lambda world, entity: world.set(entity, mf.Collider, shape=mf.Circle(5)),
    "layer": lambda world, entity: world.set(entity, mf.Collider, layer=4),
    "disabled": lambda world, entity: world.set(entity, mf.Collider, enabled=False),
    "restore": lambda world, entity: world.restore(world.snapshot()),
}


@pytest.mark.parametrize("change", REBUILDS)
def test_a_new_box2d_body_keeps_the_joints_and_their_count_of_turns(world, change):
    hub = ball(world, (0, 0), mf.PinJoint(motor_speed=10, motor_torque=1e6, limits=(0, 20)))
    arm = ball(world, (12, 0), mf.WeldJoint(base=hub), mass=0.1, angle=3)
    world.step(75)
    REBUILDS[change](world, hub)
    world.step(75)
    assert world.get(hub, mf.PinJoint).angle == pytest.approx(20, abs=0.05)
    assert angle_of(world, arm) - angle_of(world, hub) == pytest.approx(3, abs=0.01)
    assert world.to_local(hub, xy(world, arm)) == pytest.approx((12, 0), abs=0.1)


def test_a_joint_waits_while_neither_end_is_rigid(world):
    bob = ball(world, (0, 30), mf.DistanceJoint())
    world.step(2)
    world.remove(bob, mf.RigidBody)
    world.step(2)
    world.add(bob, mf.RigidBody())
    world.step(30)
    assert xy(world, bob) == pytest.approx((0, 30), abs=0.1)


def test_anchors_follow_a_bodys_scale(world):
    bob = ball(world, (0, 10), mf.PinJoint(anchor=(0, -10)))
    world.step(2)
    world.add(bob, mf.Scale(2))
    world.step(30)
    assert xy(world, bob) == pytest.approx((0, 20), abs=0.2)


@pytest.mark.parametrize("parts", [[], [mf.KinematicBody()], [mf.CharacterBody()], [mf.Area()], [mf.StaticBody()]])
def test_any_entity_can_be_a_base_and_takes_a_sleeping_body_along(world, parts):
    hook = world.spawn(mf.Position((0, 0)), *parts)
    lamp = ball(world, (0, 30), mf.WeldJoint(base=hook))
    world.step(60)
    assert world.get(lamp, mf.RigidBody).sleeping
    world.tween(hook, mf.Position, "xy", (60, 0), 0.5)
    world.step(40)
    assert xy(world, lamp) == pytest.approx((60, 30), abs=0.2)


def test_a_body_hooked_to_tiles_still_lands_on_them(world):
    ground, layer = level(world)
    layer.fill_rect((-3, 3, 6, 1), STONE)
    bob = ball(world, (0, 0), mf.DistanceJoint(base=ground, length=200, slack=True))
    world.step(60)
    assert xy(world, bob)[1] == pytest.approx(44, abs=0.6)


def chain(world, links=5):
    root = base = world.spawn(mf.Position((0, 0)), name="Chain")
    for link in range(links):
        joint = mf.PinJoint(base=base if link else 0, anchor=(-5, 0))
        base = ball(world, (5 + 10 * link, 0), joint, shape=mf.Box((10, 2)), parent=root)
    return root


def test_a_swinging_chain_is_a_prefab_that_hangs_wherever_it_is_put(world, tmp_path):
    root = chain(world)
    world.step(15)
    mf.save(world.pack(root), tmp_path / "chain.mscene")
    copy = world.instantiate(mf.load(tmp_path / "chain.mscene"), mf.Position((300, 50)))
    world.step(20)
    moved = world.global_position(world.children(copy)) - (300, 50)
    assert moved == pytest.approx(world.global_position(world.children(root)), abs=1)


def test_a_link_that_is_packed_without_its_base_is_not_pinned_to_the_world(world):
    root = chain(world)
    world.step()
    copy = world.instantiate(world.pack(world.children(root)[-1]), mf.Position((300, 0)))
    world.step(30)
    assert xy(world, copy)[1] > 100


def test_a_restore_keeps_the_hash_and_lets_sleepers_sleep(world, tmp_path):
    bob = ball(world, (0, 30), mf.PinJoint(anchor=(0, -30), motor_torque=10, limits=(-1, 1)))
    world.step(60)
    mf.save(world.snapshot(), tmp_path / "game.mscene")
    other = mf.World()
    other.restore(mf.load(tmp_path / "game.mscene"))
    world.step(5)
    other.step(5)
    assert other.get(bob, mf.RigidBody).sleeping
    assert other.state_hash() == world.state_hash()


def test_a_joint_of_a_body_with_itself_is_refused(world):
    bob = ball(world, (0, 0))
    with pytest.raises(ValueError, match="both its body and its base"):
        world.spawn(mf.PinJoint(bob, bob))
    world.add(bob, mf.PinJoint(base=bob))
    with pytest.raises(ValueError, match="to itself; give another base"):
        world.step()
    world.set(bob, mf.PinJoint, base=0)
    world.step(10)
    assert xy(world, bob) == pytest.approx((0, 0), abs=0.01)


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [("limits", (2, 1), "lower limit first"), ("anchor", np.nan, "finite"), ("break_force", -1, "from 0")],
)
def test_bad_numbers_are_named_even_in_a_raw_column(world, name, value, complaint):
    with pytest.raises(ValueError, match=name):
        mf.PinJoint(**{name: value})
    ball(world, (0, 0), mf.PinJoint())
    world.step()
    for (joints,) in world.query(mf.PinJoint):
        getattr(joints, name)[:] = value
    with pytest.raises(ValueError, match=f"Joint.{name}.*{complaint}"):
        world.step()


def test_joints_are_drawn_with_the_shapes(world):
    ball(world, (50, 40), mf.DistanceJoint(base_anchor=(10.5, 40.5), anchor=(0, 0.5)))
    renderer = mf.Renderer((64, 64))
    assert not renderer.render(world)[40, 15:40, :3].any()
    world.physics.show_shapes = True
    assert (renderer.render(world)[40, 15:40, :3] == 255).all()


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_leave_box2d_with_exactly_the_joints_that_should_hold(seed):
    rng = np.random.default_rng(seed)
    world = mf.World()
    ball(world, (900, 0))
    bodies = [ball(world, rng.uniform(0, 99, 2)) for _ in range(6)]
    for _ in range(120):
        first, second = rng.choice(len(bodies), 2, replace=False)
        match rng.integers(6):
            case 0:
                world.despawn(bodies[first])
                bodies[first] = ball(world, rng.uniform(0, 99, 2))
            case 1:
                world.add(bodies[first], mf.Collider(mf.Circle(4), friction=rng.random()))
            case 2:
                world.remove(bodies[first], mf.RigidBody, mf.Collider)
            case 3:
                world.add(bodies[first], mf.RigidBody())
            case _:
                world.add(bodies[first], mf.PinJoint(base=bodies[second]))
        world.step()
        joints = {each: world.get(each, mf.PinJoint) for each in bodies if world.has(each, mf.PinJoint)}
        ends = [[each, joint.base] for each, joint in joints.items() if world.is_alive(joint.base)]
        holding = sum(world.has(each, mf.RigidBody).any() for each in ends)
        assert world._store.service(Space).rigid.world.jointCount == holding


def test_bodies_under_other_rigid_bodies_move_as_they_would_side_by_side():
    ends = []
    for nests in (False, True):
        world = mf.World()
        links = [0]
        for x in (5, 15, 25):
            links.append(ball(world, (x, 0), mf.PinJoint(base=links[-1], anchor=(-5, 0)), shape=mf.Box((10, 2))))
            if nests and x > 5:
                world.set_parent(links[-1], world.spawn(mf.Scale((1, -1)), parent=links[-2]))
                world.set(links[-1], mf.Position((10, 0)))
        world.step(25)
        ends.append(np.array([world.to_global(link, (5, 0)) for link in links[1:]]))
    assert ends[1] == pytest.approx(ends[0], abs=1e-3)


@pytest.mark.parametrize(("strength", "breaks"), [(1000, False), (900, True)])
def test_a_sleeping_joint_breaks_when_it_is_made_too_weak(strength, breaks):
    world = mf.World()
    lamp = world.spawn(mf.Position((0, 40)), mf.RigidBody(), mf.DistanceJoint())
    world.step(60)
    assert world.get(lamp, mf.RigidBody).sleeping
    world.set(lamp, mf.DistanceJoint, break_force=strength)
    world.step()
    assert len(world.events(mf.JointBroke)) == breaks
    assert world.get(lamp, mf.RigidBody).sleeping != breaks
