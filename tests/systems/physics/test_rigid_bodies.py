import numpy as np
import pytest
from kit import GRASS, HALF, PLANK, SLOPE, STONE, floor, level, xy

import mainframe_ecs as mf


def crate(world, at, *, shape=None, collider=None, parent=None, **body):
    shape = mf.Box((10, 10)) if shape is None else shape
    entity = world.spawn(mf.Position(at), mf.RigidBody(**body), mf.Collider(shape, **collider or {}), parent=parent)
    return entity, world.get(entity, mf.RigidBody)


def velocities(world, body, ticks):
    return np.array([world.step() or body.velocity for _ in range(ticks)])


def test_free_fall_and_the_arrays_both_ways(world):
    entity, body = crate(world, (0, 0), gravity_scale=0.5)
    world.step(30)
    assert body.velocity[1] == pytest.approx(245, rel=1e-4)
    assert xy(world, entity)[1] == pytest.approx(490 / 3600 * 30 * 31 / 2, rel=1e-4)
    world.set(entity, mf.Position((500, 500)), mf.Rotation(7))
    body.velocity = (60, 0)
    body.angular_velocity = 3
    body.gravity_scale = 0
    world.step(20)
    assert xy(world, entity) == pytest.approx((520, 500), abs=0.01)
    assert world.get(entity, mf.Rotation).angle == pytest.approx(8, abs=1e-4)


def test_forces_impulses_mass_and_damping():
    world = mf.World(gravity=(0, 0))
    _, body = crate(world, (0, 0), mass=4)
    body.apply_impulse((8, 0))
    assert body.velocity.tolist() == [2, 0]
    body.apply_force((240, 0), at=(0, -5))
    world.step(2)
    inertia = 4 * (10**2 + 10**2) / 12
    assert (body.velocity[0], body.angular_velocity) == pytest.approx((3, 5 * 240 / 60 / inertia), rel=1e-4)
    body.angular_velocity = 0
    body.linear_damping = 2
    body.apply_torque_impulse(inertia)
    world.step(30)
    assert (body.velocity[0], body.angular_velocity) == pytest.approx((3 / np.e, 1), rel=0.03)
    body.apply_torque(-60 * inertia)
    world.step(2)
    assert body.angular_velocity == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("speed", [6, 40, 900])
@pytest.mark.parametrize("down_a_wall", [False, True])
def test_a_pushed_box_never_slows_on_seams(speed, down_a_wall):
    swap = slice(None, None, -1 if down_a_wall else 1)
    world = mf.World(gravity=(0, 980)[swap])
    _, layer = level(world, chunk_size=2 if speed < 100 else 16)
    layer.fill_rect((0, 0, *(110, 2)[swap]), STONE)
    _, body = crate(world, (20, -5.4)[swap], lock_rotation=True, collider={"friction": 0})
    world.step(20)
    body.velocity = (speed, 0)[swap]
    along, across = velocities(world, body, 106 if speed == 900 else 400).T[swap]
    assert along.min() == pytest.approx(speed, rel=1e-4)
    assert np.abs(across).max() < 0.01


def test_a_box_slides_down_a_tiled_slope_evenly(world):
    _, layer = level(world, chunk_size=3)
    for step in range(40):
        layer.set_cells([(step, step), (step, step + 1)], [SLOPE.flipped(h=True), STONE])
    entity, body = crate(world, (20 + 3.8, 20 - 3.8), collider={"friction": 0})
    world.set(entity, mf.Rotation(np.pi / 4))
    world.step(5)
    assert np.diff(velocities(world, body, 80), axis=0) == pytest.approx(980 / 2 / 60, rel=0.01)


def test_a_ball_is_not_kicked_at_a_chunk_border(world):
    floor(world)
    entity, body = crate(world, (256, -60), shape=mf.Circle(6))
    assert np.abs(velocities(world, body, 60)[:, 0]).max() < 1e-3
    body.velocity = (150, 0)
    body.angular_velocity = 25
    rolled = velocities(world, body, 240)
    assert np.abs(rolled - (rolled[0, 0], 0)).max() < 0.01
    assert xy(world, entity)[0] > 768


def test_erasing_a_cell_wakes_only_what_rested_on_it(world):
    _, layer = level(world, "#####.#####")
    falls, body = crate(world, (40, -6))
    _, other = crate(world, (130, -6))
    world.step(90)
    assert body.sleeping
    assert other.sleeping
    layer.erase_cell((2, 0))
    world.step(20)
    assert xy(world, falls)[1] > 30
    assert other.sleeping


def test_a_moved_layer_teleports_its_bodies(world):
    ground, _ = floor(world)
    entity, _ = crate(world, (40, -6))
    world.step(90)
    world.set(ground, mf.Position((0, 40)))
    world.step(90)
    assert xy(world, entity)[1] == pytest.approx(35, abs=0.6)
    world.add(ground, mf.Scale(3), mf.Position((-4000, 80)))
    world.step(90)
    assert xy(world, entity)[1] == pytest.approx(75, abs=0.6)


def test_chunks_get_one_body_for_each_physics_layer_as_bodies_come_near(world):
    _, layer = floor(world, 2000)
    tiles = layer.tile_set
    tiles.get_tile_data(HALF).collision = mf.TilePolygon("full", physics_layer=tiles.add_physics_layer(layer=2))
    layer.set_cell((3, 0), HALF)
    entity, _ = crate(world, (128, -6))
    world.step()
    assert world.stats.box2d_bodies == 1 + 2
    for x in range(0, 32000, 200):
        world.set(entity, mf.Position((x, -6)))
        world.step()
    assert world.stats.box2d_bodies < 45
    world.physics.build_tile_bodies()
    world.step()
    ((chunks,),) = world.query(mf.Chunk)
    assert world.stats.box2d_bodies == 1 + 126
    assert chunks.body.tolist() == [3] + [1] * 124
    world.despawn([entity, 1])
    world.step()
    assert world.stats.box2d_bodies == 0


def test_tile_materials(world):
    _, layer = floor(world)
    layer.tile_set.physics_layers[0].bounce = 0.5
    _, body = crate(world, (40, -100), shape=mf.Circle(4))
    speeds = velocities(world, body, 40)[:, 1]
    assert speeds.min() == pytest.approx(-speeds.max() / 2, rel=0.06)


@pytest.mark.parametrize(
    ("lower", "upper", "stacks"),
    [({}, {}, True), ({"layer": 2}, {}, False), ({"layer": 2}, {"mask": 3}, True), ({}, {"layer": 2}, False)],
)
def test_two_rigid_bodies_must_each_have_the_other(world, lower, upper, stacks):
    world.spawn(mf.Collider(mf.Box((100, 10)), mask=0), mf.Position((0, 5)))
    crate(world, (0, -6), collider=lower)
    entity, _ = crate(world, (0, -30), collider=upper)
    world.step(90)
    assert xy(world, entity)[1] == pytest.approx(-16 if stacks else -5.5, abs=0.5)


@pytest.mark.parametrize(
    ("shape", "height"),
    [
        (mf.Circle(6), 6),
        (mf.Capsule(3, 20), 10),
        (mf.Polygon([(-9, 7), (-9, -7), (9, -7), (9, 7), (5, 7), (0, -2), (-5, 7)]), 7),
        (mf.Segment((-5, 2), (5, 2)), 2),
        ([mf.Box((20, 2)), mf.Circle(3, offset=(-6, 5)), mf.Circle(3, offset=(6, 5))], 8),
        (mf.Polygon([(0, 0), (0.2, 0), (0, 0.2)]), 0.1),
    ],
)
@pytest.mark.parametrize("far", [0, 480_000])
def test_each_shape_rests_on_the_ground_even_15_km_out(world, shape, height, far):
    floor(world, origin=(far // 16, 0))
    entity, _ = crate(world, (far + 40, -30), shape=shape, lock_rotation=True)
    world.step(90)
    assert xy(world, entity) == pytest.approx((far + 40, -height - 0.3), abs=0.4)


@pytest.mark.parametrize("bullet", [False, True])
def test_a_bullet_does_not_pass_through_a_thin_rigid_body(bullet):
    world = mf.World(gravity=(0, 0))
    crate(world, (125, 0), shape=mf.Box((2, 80)), mass=1e4)
    entity, _ = crate(world, (0, 0), shape=mf.Circle(1), velocity=(3000, 0), bullet=bullet)
    world.step(6)
    assert (xy(world, entity)[0] < 125) == bullet


@pytest.mark.parametrize("driven_by", ["velocity", "position", "parent"])
def test_a_kinematic_body_carries_a_crate(world, driven_by):
    holder = world.spawn(mf.Position())
    deck = world.spawn(mf.KinematicBody(), mf.Collider(mf.Box((200, 10))), parent=holder)
    entity, _ = crate(world, (0, -10.5))
    world.step(60)
    world.get(deck, mf.KinematicBody).velocity = (30, -12) if driven_by == "velocity" else (0, 0)
    for _ in range(120):
        if driven_by != "velocity":
            world.get(deck if driven_by == "position" else holder, mf.Position).xy += (0.5, -0.2)
        world.step()
    assert world.global_position(deck) == pytest.approx((60, -24))
    assert xy(world, entity) == pytest.approx((60, -34.5), abs=1)


def test_a_body_under_a_parent_and_a_collider_under_a_body(world):
    floor(world)
    parent = world.spawn(mf.Position((100, -100)), mf.Rotation(np.pi / 2), mf.Scale(2))
    entity, _ = crate(world, (0, 0), parent=parent)
    child = world.spawn(mf.Collider(mf.Box((6, 6))), parent=entity)
    world.step(120)
    assert world.global_position(child) == pytest.approx((100, -10.5), abs=0.2)
    assert xy(world, entity) == pytest.approx((44.75, 0), abs=0.2)


@pytest.mark.parametrize("of_tiles", [True, False])
def test_one_way_floors_stop_rigid_bodies_from_above_only(world, of_tiles):
    if of_tiles:
        level(world, "-----")
    else:
        world.spawn(mf.Position((40, 8)), mf.Collider(mf.Box((80, 16)), one_way=True))
    through, _ = crate(world, (20, 40), velocity=(0, -400))
    short, _ = crate(world, (60, 40), velocity=(0, -290))
    world.step(120)
    assert xy(world, through)[1] == pytest.approx(-5.5, abs=0.3)
    assert xy(world, short)[1] > 200


def test_contact_events(world):
    ground, _ = floor(world)
    entity, body = crate(world, (200, -20), report_contacts=True, collider={"friction": 0})
    crate(world, (20, -20))
    world.step(40)
    (began,) = world.events(mf.ContactBegan)
    assert began.entity == entity
    assert began.other == ground
    assert began.cell == (12, 0)
    assert began.normal.tolist() == [0, -1]
    assert began.point == pytest.approx((200, 0), abs=0.6)
    body.velocity = (200, 0)
    world.step(120)
    assert len(world.events(mf.ContactBegan)) == len(world.events(mf.ContactEnded)) == 0
    body.velocity = (0, -300)
    world.step(5)
    assert world.events(mf.ContactEnded).tolist() == [(entity, ground)]


def test_despawning_in_a_contact_handler(world):
    floor(world)
    entity, body = crate(world, (40, -20), report_contacts=True)
    world.on(mf.ContactBegan, lambda event: world.despawn([event.entity, event.other]))
    world.step(60)
    assert world.stats.entities == 0
    assert world.stats.box2d_bodies == 0
    for stale_use in (lambda: body.velocity, lambda: body.apply_impulse((1, 0)), lambda: world.despawn(entity)):
        with pytest.raises(mf.DeadEntityError):
            stale_use()


def test_areas_report_bodies_characters_and_tiles(world):
    ground, layer = level(world, "#", origin=(0, 3))
    area = world.spawn(mf.Area(), mf.Collider(mf.Circle(20)))
    neighbour = world.spawn(mf.Area(detects_areas=True), mf.Collider(mf.Circle(2)), mf.Position((-20, 0)))
    walker = world.spawn(mf.CharacterBody(velocity=(60, 0)), mf.Collider(mf.Box((4, 4))), mf.Position((-35, -12)))
    world.spawn(mf.Collider(mf.Circle(2), layer=2))
    log = []
    for signal in (mf.AreaEntered, mf.AreaExited):
        world.on(signal, lambda e: log.append((type(e).__name__, e.area, e.entity, world.tick + 1)))
    world.step(60)
    assert log == [
        ("AreaEntered", neighbour, area, 1),
        ("AreaEntered", area, walker, 16),
        ("AreaExited", area, walker, 55),
    ]
    layer.set_cell((0, 0), STONE)
    visitor, _ = crate(world, (-10, -10), gravity_scale=0)
    world.step()
    assert world.physics.entities_in_area(area).tolist() == [ground, visitor]
    world.despawn(visitor)
    world.step()
    assert log[-1][:3] == ("AreaExited", area, visitor)


def test_nan_in_a_velocity_is_reported_before_box2d_sees_it(world):
    entity, body = crate(world, (0, 0))
    for (bodies,) in world.query(mf.RigidBody):
        bodies.velocity[0, 0] = np.nan
    for _ in range(2):
        with pytest.raises(ValueError, match=f"RigidBody.velocity of entity {entity} is"):
            world.step()
    body.velocity = (0, 0)
    world.step()
    assert xy(world, entity)[1] > 0


def chaos(seed, turns):
    """Everything that the API allows, at random, with sizes from specks to kilometres."""
    world = mf.World()
    rng = np.random.default_rng(seed)
    _, layer = level(world, *["#" * 12] * 2, origin=(-6, 4), chunk_size=4)
    things = []

    def size():
        return float(rng.choice([10, 10, 10, 0.002, 0.5, 30000]) * rng.uniform(0.6, 2))

    def shape():
        angles = (np.arange(corners := rng.integers(3, 14)) + rng.random(corners) * 0.4) * 2 * np.pi / corners
        star = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.3, 1, (corners, 1)) * (size(), size())
        where = {"offset": rng.normal(size=2) * size(), "rotation": rng.normal()}
        radius = size()
        choices = mf.Box, mf.Circle, mf.Capsule, mf.Polygon, mf.Segment
        arguments = [(size(), size())], [radius], [radius, 2 * radius + size()], [star], [(0, 0), (size(), size())]
        return choices[which := rng.integers(5)](*arguments[which], **where)

    def kind():
        rigid = mf.RigidBody(
            mass=size(), bullet=rng.random() < 0.3, report_contacts=True, lock_rotation=rng.random() < 0.3
        )
        moving = {"velocity": rng.normal(size=2) * 100}
        return [rigid, rigid, mf.StaticBody(), mf.KinematicBody(**moving), mf.CharacterBody(**moving), mf.Area()][
            rng.integers(6)
        ]

    def collider():
        return mf.Collider([shape() for _ in range(rng.integers(3))], one_way=rng.random() < 0.2, bounce=rng.random())

    def one():
        return things[rng.integers(len(things))]

    def change_kind(entity):
        world.remove(entity, mf.RigidBody, mf.StaticBody, mf.KinematicBody, mf.CharacterBody, mf.Area)
        world.add(entity, kind())

    edits = [
        lambda: things.append(
            world.spawn(
                mf.Position(rng.normal(size=2) * 40), kind(), collider(), parent=rng.choice([None, None, one()])
            )
        ),
        lambda: things.append(world.spawn(mf.Position(rng.normal(size=2) * 40), kind(), collider())),
        lambda: world.despawn(one()),
        lambda: world.set(one(), collider()),
        lambda: world.set(one(), mf.Position(rng.normal(size=2) * size())),
        lambda: world.add(one(), mf.Scale(rng.choice([0, -1, 1, 0.01, 3], 2)), mf.Rotation(rng.normal())),
        lambda: change_kind(one()),
        lambda: (
            world.has(e := one(), mf.RigidBody)
            and world.get(e, mf.RigidBody).apply_impulse(rng.normal(size=2) * size(), at=(1, 2))
        ),
        lambda: layer.set_cells(rng.integers(-6, 6, (5, 2)), [mf.EMPTY, STONE, SLOPE.rotated(), PLANK, GRASS]),
        lambda: world.physics.shape_cast(shape(), rng.normal(size=2) * 50, rng.normal(size=2) * 50),
        lambda: world.step(2),
        lambda: world.step(dt=float(rng.choice([0, 1e-7, 0.01, 1]))),
    ]
    for _ in range(turns):
        things = [thing for thing in things if world.is_alive(thing)] or [world.spawn(kind(), collider())]
        edits[rng.integers(len(edits))]()
    world.step()
    return world.global_position([thing for thing in things if world.is_alive(thing)])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.filterwarnings("ignore:the RigidBody of")
def test_random_use_never_crashes_and_repeats_exactly(seed):
    places = chaos(seed, 200)
    assert np.isfinite(places).all()
    assert np.array_equal(places, chaos(seed, 200))


def test_a_body_that_is_built_over_comes_out_or_waits_to_be_dug_out(world):
    _, layer = level(world, *["#" * 14] * 14)
    shallow, _ = crate(world, (40, -5.5))
    deep, _ = crate(world, (104, 104))
    world.step(60)
    layer.fill_rect((1, -1, 3, 1), STONE)
    world.step(60)
    assert (*xy(world, shallow), *xy(world, deep)) == pytest.approx((40, -21.5, 104, 104), abs=0.3)
    layer.fill_rect((6, 6, 1, 3), mf.EMPTY)
    world.step(60)
    assert xy(world, deep)[1] == pytest.approx(144 - 5.5, abs=0.3)


def test_two_bounces_in_one_tick_are_both_reported():
    world = mf.World(gravity=(0, 0))
    walls = world.spawn_batch(
        2, mf.Position([(50, 0), (0, 50)]), mf.Collider(np.array([mf.Box((100, 400)), mf.Box((400, 100))]))
    )
    crate(
        world,
        (-56, -53),
        shape=mf.Circle(2),
        velocity=(600, 600),
        report_contacts=True,
        collider={"bounce": 1, "friction": 0},
    )
    world.step(20)
    assert sorted(world.events(mf.ContactBegan).other) == sorted(world.events(mf.ContactEnded).other) == walls.tolist()


def test_a_wall_of_the_layer_underfoot_is_a_new_contact(world):
    level(world, ".....#", "######", origin=(0, -1))
    crate(world, (20, -6), velocity=(100, 0), lock_rotation=True, report_contacts=True, collider={"friction": 0})
    world.step(60)
    assert world.events(mf.ContactBegan).cell.tolist() == [(1, 0), (5, -1)]


def test_a_shape_on_a_child_alone_is_warned_of(world):
    world.spawn(mf.Collider(mf.Circle(4)), parent=world.spawn(mf.RigidBody()))
    with pytest.warns(UserWarning, match="give its own Collider a list of shapes"):
        world.step()


def test_ctrl_c_in_the_middle_of_a_step_leaves_the_world_usable(world, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    level(world, "-" * 8)
    first, _ = crate(world, (20, -6))
    world.step(5)
    with monkeypatch.context() as patch:
        patch.setattr("mainframe_ecs.systems.physics.contacts.Listener.holds", interrupt)
        with pytest.raises(KeyboardInterrupt):
            world.step()
    second, _ = crate(world, (60, -30))
    world.step(60)
    assert xy(world, first) == pytest.approx((20, -5.5), abs=0.2)
    assert xy(world, second) == pytest.approx((60, -5.5), abs=0.2)


def test_a_tick_that_box2d_cannot_hold(world):
    entity, body = crate(world, (0, 0), velocity=(60, 0), gravity_scale=0)
    with pytest.raises(ValueError, match="a tick of 1e\\+300 seconds is too long"):
        world.step(dt=1e300)
    world.step(dt=1e-300)
    world.step()
    assert xy(world, entity) == pytest.approx((1, 0))
    assert body.velocity == pytest.approx((60, 0))


def test_a_layer_that_is_scaled_beyond_box2d_is_named(world):
    ground, _ = floor(world)
    entity, _ = crate(world, (20, -30))
    world.add(ground, mf.Scale((1e30, 1e-9)))
    with pytest.raises(ValueError, match=f"TileMapLayer of entity {ground} is scaled"):
        world.step()
    world.remove(ground, mf.Scale)
    world.step(60)
    assert xy(world, entity) == pytest.approx((20, -5.5), abs=0.2)


@pytest.mark.parametrize("angle", [0, 0.5])
def test_a_body_whose_scale_overflows_is_named(world, angle):
    parent = world.spawn(mf.Scale(1e200), mf.Rotation(angle))
    entity, _ = crate(world, (0, 0), parent=parent)
    world.add(entity, mf.Scale(1e200))
    with np.errstate(all="ignore"), pytest.raises(ValueError, match=f"entity {entity}"):
        world.step()
