"""How particles are born, move and die, against closed forms."""

import math
import subprocess
import sys

import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.components.particles.pool import Pools, emitter_at
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.systems.particles.emitters import Emitters
from mainframe_ecs.world import store_of

STILL = {"gravity": (0, 0), "spread": 0}


def emitter(world, *more, **settings):
    entity = world.spawn(mf.Particles(**settings), *more)
    return entity, world.get(entity, mf.Particles)


def thrown(seconds, count=1, ticks=None, **settings):
    """Where particles that leave the origin together are after some seconds."""
    world = mf.World()
    _, particles = emitter(world, **{"emitting": False, "lifetime": 10, **STILL, **settings})
    particles.burst(count)
    ticks = round(seconds * 60) if ticks is None else ticks
    world.step(ticks, dt=seconds / max(ticks, 1))
    return particles.positions


def complex_of(points):
    return points[:, 0] + 1j * points[:, 1]


@pytest.mark.parametrize("ticks", [1, 7, 120])
def test_a_thrown_particle_follows_its_parabola_whatever_the_tick(ticks):
    place = thrown(2, ticks=ticks, direction=(3, -4), initial_velocity=100, gravity=(10, 98))
    assert place[0] == pytest.approx((60 * 2 + 5 * 4, -80 * 2 + 49 * 4), abs=1e-3)


def test_linear_acceleration_acts_along_the_motion():
    assert thrown(2, direction=(0, 1), initial_velocity=10, linear_accel=30)[0] == pytest.approx((0, 80), abs=1e-3)


def test_damping_stops_a_particle_after_its_braking_distance():
    assert thrown(1, initial_velocity=100, damping=70)[0] == pytest.approx((100 - 35, 0), abs=1e-3)
    assert thrown(3, initial_velocity=100, damping=70)[0] == pytest.approx((100**2 / 140, 0), abs=1e-3)


def test_a_curve_multiplies_a_force_over_life():
    place = thrown(2, lifetime=4, initial_velocity=1, linear_accel=24, linear_accel_curve=mf.Ramp([0, 1]))
    assert place[0] == pytest.approx((2 + 6 * 2**3 / 6, 0), abs=1e-2)


@pytest.mark.parametrize("ticks", [1, 120])
def test_a_pull_to_the_middle_gives_a_circular_orbit(ticks):
    place = thrown(2, ticks=ticks, emission_offset=(50, 0), direction=(0, 1), initial_velocity=100, radial_accel=-200)
    assert complex_of(place)[0] == pytest.approx(50 * np.exp(4j), abs=0.3)


def test_orbit_and_tangential_acceleration_go_clockwise():
    assert thrown(1, emission_offset=(50, 0), orbit_velocity=math.pi / 2)[0] == pytest.approx((0, 50), abs=1e-3)
    assert thrown(0.5, emission_offset=(5000, 0), tangential_accel=80)[0] == pytest.approx((5000, 10), abs=0.02)


def test_spread_and_speed_fill_their_ranges_evenly_and_independently():
    places = complex_of(thrown(1, 20_000, ticks=1, direction=(0, 1), spread=0.5, initial_velocity=(100, 200)))
    quartiles = [0, 0.25, 0.5, 0.75, 1]
    assert np.quantile(np.angle(places / 1j), quartiles) == pytest.approx([-0.5, -0.25, 0, 0.25, 0.5], abs=0.01)
    assert np.quantile(abs(places), quartiles) == pytest.approx([100, 125, 150, 175, 200], abs=1)
    assert abs(np.corrcoef(np.angle(places), abs(places))[0, 1]) < 0.03


def test_shapes_are_filled_evenly():
    ring = abs(complex_of(thrown(0, 20_000, emission_radius=20, emission_inner_radius=10)))
    assert np.quantile(ring, [0, 0.5, 1]) == pytest.approx([10, 250**0.5, 20], abs=0.1)
    box = thrown(0, 20_000, emission_extents=(30, 5), emission_offset=(100, 0))
    assert np.quantile(box, [0, 0.25, 1], axis=0).ravel() == pytest.approx([70, -5, 85, -2.5, 130, 5], abs=0.5)


def test_normals_turn_the_particles_of_their_points():
    points = mf.EmissionPoints([(10, 0), (0, 10)], normals=[(1, 0), (0, 3)])
    places = thrown(1, 50, emission_points=points, initial_velocity=5)
    assert set(map(tuple, places.round(3).tolist())) == {(15, 0), (0, 15)}


def test_points_may_be_a_transposed_array():
    places = thrown(1, 50, emission_points=mf.EmissionPoints(np.array([[10.0, 20, 30], [1, 2, 3]]).T))
    assert set(map(tuple, places.tolist())) == {(10, 1), (20, 2), (30, 3)}


@pytest.mark.parametrize("seed", range(20))
def test_births_keep_their_schedule_in_ticks_of_any_length(seed):
    """A particle that moves at one pixel a second is as far out as it is old."""
    rng = np.random.default_rng(seed)
    amount = int(rng.integers(1, 40))
    lifetime = rng.uniform(0.05, 2)
    explosiveness = rng.choice([0, 0.6, 1])
    preprocess = rng.choice([0, 3.3])
    one_shot = seed % 4 == 0
    settings = {"lifetime": lifetime, "explosiveness": explosiveness, "preprocess": preprocess, "one_shot": one_shot}
    world = mf.World()
    _, particles = emitter(world, amount=amount, initial_velocity=1, speed_scale=2, **settings, **STILL)
    for dt in rng.choice([0.004, 0.017, 0.11, 2.9], 25, p=[0.3, 0.4, 0.2, 0.1]):
        world.step(dt=dt)
        now = 2 * world.time + preprocess
        cycles = np.arange(1 if one_shot else now // lifetime + 1)[:, None]
        ages = now - (cycles + np.arange(amount) / amount * (1 - explosiveness)).ravel() * lifetime
        assert particles.positions[:, 0] == pytest.approx(ages[(ages >= 0) & (ages < lifetime)], abs=1e-4)


@pytest.mark.parametrize("explosiveness", [0, 1])
def test_a_steady_emitter_always_has_its_amount(explosiveness):
    world = mf.World()
    _, particles = emitter(world, amount=30, lifetime=0.5, explosiveness=explosiveness)
    world.step(29)
    for _ in range(200):
        world.step()
        assert particles.alive == 30


def test_randomness_moves_births_and_loses_none():
    world = mf.World()
    _, particles = emitter(world, amount=100, randomness=1, initial_velocity=100, **STILL)
    world.step(30)
    slots = 50 - particles.positions[:, 0]
    assert np.floor(slots).tolist() == list(range(50))
    assert np.std(slots % 1) > 0.2


def test_lifetimes_vary_down_from_the_full_one():
    counts = [len(thrown(seconds, 4000, lifetime=1, lifetime_randomness=0.5)) for seconds in (0.45, 0.75, 1)]
    assert counts == pytest.approx([4000, 2000, 0], rel=0.05)


def test_a_one_shot_stops_reports_once_and_can_be_fired_again():
    world = mf.World()
    finished = []
    entity, particles = emitter(world, amount=2, lifetime=0.5, one_shot=True)
    world.on(mf.ParticlesFinished, lambda event: finished.append((event.entity, world.tick)))
    world.step(30)
    assert not particles.emitting
    assert particles.alive == 1
    world.step(30)
    particles.emitting = True
    world.step(60)
    assert finished == [(entity, 44), (entity, 104)]


def test_particles_outlive_emitting_and_go_with_a_restart():
    world = mf.World()
    _, particles = emitter(world, amount=60)
    world.step(30)
    particles.emitting = False
    world.step(10)
    assert particles.alive == 31
    particles.restart()
    assert particles.alive == 0
    world.step()
    assert particles.alive == 2


@pytest.mark.parametrize(("local_coords", "expected"), [(False, (5, 20)), (True, (100, 20))])
def test_only_local_particles_follow_their_emitter(local_coords, expected):
    world = mf.World()
    placing = mf.Position((5, 0)), mf.Rotation(math.pi / 2), mf.Scale((2, 2))
    entity, particles = emitter(
        world, *placing, emitting=False, lifetime=2, initial_velocity=10, local_coords=local_coords, **STILL
    )
    particles.burst(1)
    world.set(entity, mf.Position, xy=(100, 0))
    world.step(60)
    assert particles.positions[0] == pytest.approx(expected, abs=1e-3)
    particles.local_coords = not local_coords
    world.step(30)
    assert particles.positions[0] == pytest.approx(np.add(expected, (0, 10)), abs=1e-3)


@pytest.mark.parametrize("local_coords", [False, True])
def test_bursts_have_their_own_places_directions_and_middles(local_coords):
    world = mf.World()
    settings = {"initial_velocity": 10, "radial_accel": 4, "local_coords": local_coords, "lifetime": 2}
    _, particles = emitter(world, mf.Position((7, 7)), mf.Rotation(1), emitting=False, **settings, **STILL)
    particles.burst(1, at=[(0, 0), (100, 0)], direction=[(0, 1), (-5, 0)])
    world.step(60)
    assert particles.positions.ravel() == pytest.approx([0, 12, 88, 0], abs=1e-3)


def test_many_emitters_burst_in_one_call():
    world = mf.World()
    entities = world.spawn_batch(2, mf.Particles(amount=[1, 2], emitting=False))
    world.get(entities, mf.Particles).burst(at=[(1, 1), (2, 2)])
    for (particles,) in world.query(mf.Particles):
        assert particles.alive.tolist() == [1, 2]
        assert particles.positions.tolist() == [[1, 1], [2, 2], [2, 2]]


def test_many_emitters_restart_in_one_call():
    world = mf.World()
    entities = world.spawn_batch(2, mf.Particles(emitting=False))
    world.get(entities, mf.Particles).burst()
    world.get(entities, mf.Particles).restart()
    assert world.get(entities, mf.Particles).alive.tolist() == [0, 0]
    assert world.get(entities, mf.Particles).emitting.all()


def test_particles_far_from_the_origin_keep_their_precision():
    world = mf.World()
    _, particles = emitter(world, emitting=False, lifetime=2, initial_velocity=1, **STILL)
    particles.burst(1, at=(1e9 + 0.25, 0))
    world.step(60)
    assert particles.positions[0] == pytest.approx((1e9 + 1.25, 0), abs=1e-4, rel=0)


def test_slow_particles_move_true_among_bursts_that_are_far_apart():
    world = mf.World()
    _, particles = emitter(world, emitting=False, lifetime=2, initial_velocity=0.1, **STILL)
    places = np.array([(0, 0), (200_000, 0), (-3e6, 64)])
    for place in places:
        particles.burst(1, at=tuple(place))
    world.step(60)
    assert (particles.positions - places).ravel() == pytest.approx([0.1, 0] * 3, abs=1e-5)


@pytest.mark.parametrize("at", [(3, 4), (3.0, np.float32(4)), [3, 4], np.array([[3, 9], [4, 9]])[:, 0], [(3, 4)]])
def test_a_burst_takes_a_place_in_any_form(at):
    _, particles = emitter(mf.World())
    particles.burst(2, at=at)
    particles.burst(2, at=[])
    assert particles.positions.tolist() == [[3, 4], [3, 4]]


def test_emitters_differ_unless_they_share_a_seed():
    world = mf.World()
    entities = world.spawn_batch(4, mf.Particles(seed=[0, 0, 7, 7], initial_velocity=(0, 50)))
    world.step(30)
    places = [world.get(each, mf.Particles).positions.tolist() for each in entities]
    assert places[0] != places[1]
    assert places[2] == places[3]
    assert world.rng.random() == mf.World().rng.random()


def test_a_pause_holds_particles_still():
    world = mf.World()
    _, particles = emitter(world)
    world.step(20)
    before = particles.positions
    world.paused = True
    world.step(20)
    assert np.array_equal(particles.positions, before)


def test_a_pool_goes_with_its_emitter():
    world = mf.World()
    despawned, stripped, replaced = world.spawn_batch(3, mf.Particles()).tolist()
    world.step(20)
    world.despawn(despawned)
    world.remove(stripped, mf.Particles)
    world.add(replaced, mf.Particles(emitting=False))
    world.step()
    assert not store_of(world).service(Pools).by_entity


def busy_world():
    world = mf.World()
    points = mf.EmissionPoints([(0, 0), (9, 9)], colors=[(1, 0, 0), (0, 1, 0)])
    ramps = {"damping_curve": mf.Ramp([0, 1], times=[0.2, 1]), "color_ramp": mf.Gradient([(1, 1, 1), (0, 0, 0, 0)])}
    emitter(world, amount=40, randomness=0.5, lifetime_randomness=0.3, damping=(0, 90), emission_points=points, **ramps)
    emitter(world, mf.Rotation(1), one_shot=True, lifetime=0.6, local_coords=True, initial_velocity=(1, 90))
    emitter(world, emitting=False, lifetime=0.1)[1].burst(5, at=(3, 3))
    return world


@pytest.mark.parametrize("ticks", [0, 1, 20, 50])
def test_a_snapshot_goes_on_as_its_world_does(tmp_path, ticks):
    world = busy_world()
    world.step(ticks)
    snapshot = world.snapshot()
    mf.save(world.snapshot(), tmp_path / "save.mscene")
    then = world.state_hash()
    world.step(45)
    later = world.state_hash()
    for twin, scene in ((mf.World(), mf.load(tmp_path / "save.mscene")), (mf.World(), snapshot), (world, snapshot)):
        twin.restore(scene)
        assert twin.state_hash() == then
        twin.step(45)
        assert twin.state_hash() == later


def playing_world():
    """It has no emitter until its system makes one, in the middle of a tick."""
    world = mf.World(seed=2)
    world.input.bind("fire", "Space")

    @world.system(mf.Stage.UPDATE)
    def fire(world, dt):
        if world.input.just_pressed("fire"):
            swirl = {"initial_velocity": (5, 90), "tangential_accel": (0, 50), "lifetime_randomness": 0.5}
            world.spawn(mf.Particles(lifetime=0.1, one_shot=True, **swirl), mf.Position(world.rng.random(2)))
        for entity in world.entities(mf.Particles).tolist()[:1]:
            world.get(entity, mf.Particles).burst(2, at=world.rng.random((2, 2)) * 99)

    world.on(mf.ParticlesFinished, lambda event: world.despawn(event.entity))
    return world


def play(world):
    (world.input.press if world.tick % 7 == 2 else world.input.release)("fire")
    world.step()


def test_a_world_restored_at_any_tick_goes_on_exactly(tmp_path):
    world = playing_world()
    for _ in range(30):
        mf.save(world.snapshot(), tmp_path / "save.mscene")
        twins = playing_world(), playing_world()
        twins[0].restore(world.snapshot())
        twins[1].restore(mf.load(tmp_path / "save.mscene"))
        play(world)
        for twin in twins:
            play(twin)
            assert twin.state_hash() == world.state_hash()
    assert 1 < world.count(mf.Particles) < 4


def test_a_replay_is_exact_at_every_tick_whatever_is_drawn_and_picked(tmp_path):
    world = playing_world()
    recording = world.input.record(check=True)
    renderer = mf.Renderer((64, 64))
    hashes = []
    for _ in range(30):
        play(world)
        renderer.prepare(world)
        world.items_at((5, 5))
        hashes.append(world.state_hash())
    mf.save(recording, tmp_path / "run.mreplay")
    again = playing_world()
    again.input.replay(mf.load(tmp_path / "run.mreplay"))
    for expected in hashes:
        again.step()
        assert again.state_hash() == expected


def test_a_saved_scene_has_the_settings_and_starts_afresh(tmp_path):
    world = busy_world()
    world.step(10)
    mf.save(world.pack(), tmp_path / "scene.mscene")
    twin = mf.World()
    twin.instantiate(mf.load(tmp_path / "scene.mscene"))
    for ours, theirs in zip(world.entities(mf.Particles), twin.entities(mf.Particles), strict=True):
        assert repr(twin.get(theirs, mf.Particles)) == repr(world.get(ours, mf.Particles))
        assert twin.get(theirs, mf.Particles).alive == 0


def test_a_tween_moves_a_setting():
    world = mf.World()
    entity, particles = emitter(world, emitting=False)
    world.tween(entity, mf.Particles, "emission_offset", (60, 0), 1)
    world.step(30)
    particles.burst(1)
    assert particles.positions[0] == pytest.approx((30, 0))


def test_the_hash_covers_particles_unless_they_are_left_out():
    worlds = mf.World(), mf.World()
    for world, place in zip(worlds, [(0, 0), (0, 1)], strict=True):
        emitter(world)[1].burst(1, at=[(5, 5), place])
    assert worlds[0].state_hash() != worlds[1].state_hash()
    assert worlds[0].state_hash(without=mf.Particles) == worlds[1].state_hash(without=mf.Particles)


def test_a_preview_repeats_one_shots_and_leaves_the_scene_as_it_was(tmp_path):
    world = busy_world()
    mf.save(world.pack(), tmp_path / "scene.mscene")
    before = (tmp_path / "scene.mscene").read_text()
    one_shot = world.get(world.entities(mf.Rotation)[0], mf.Particles)
    counts = []
    for _ in range(100):
        store_of(world).service(Emitters).preview(1 / 60)
        counts.append(one_shot.alive)
    assert counts.count(0) == 1
    assert counts[-1] > 0
    mf.save(world.pack(), tmp_path / "scene.mscene")
    assert (tmp_path / "scene.mscene").read_text() == before


def test_kernels_read_each_field_by_its_name():
    world = mf.World()
    entity, _ = emitter(world)
    column, row = store_of(world).locate(entity, mf.Particles)
    for number, (name, spec) in enumerate(fields_of(mf.Particles).items()):
        column.arrays[name][row] = number / 100 if spec.dtype.kind == "f" else number
    copy = emitter_at(column, row)
    assert list(copy) == list(fields_of(mf.Particles))
    for name, value in copy.items():
        assert np.array_equal(list(value.values()) if isinstance(value, dict) else value, column.arrays[name][row])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mf.Ramp([]), "Ramp is empty"),
        (lambda: mf.Ramp([0, math.nan]), "not NaN"),
        (lambda: mf.Ramp([0, 1], times=[1, 0]), "the earliest first"),
        (lambda: mf.Ramp([(1, 1, 1)]), "use a Gradient"),
        (lambda: mf.Gradient([(1, 1, 1)], times=[0, 1]), "give 1 numbers"),
        (lambda: mf.Gradient((1, 0, 0)), "an item of Gradient.colors is 1"),
        (lambda: mf.EmissionPoints([(0, 0)], normals=[(0, 1), (1, 0)]), "2 normals for 1 points"),
        (lambda: mf.Particles(color_ramp=mf.Ramp([1])), "give a Gradient"),
        (lambda: mf.Particles(lifetime=0), "Particles.lifetime is 0"),
        (lambda: mf.Particles().burst(), "not in a world"),
        (lambda: emitter(mf.World())[1].burst(-1), "count is -1"),
        (lambda: emitter(mf.World())[1].burst(1, at=(math.nan, 0)), "not NaN"),
        (lambda: emitter(mf.World())[1].burst(1, direction=[(0, 1)] * 2), "direction has 2 rows for 1 bursts"),
        (lambda: emitter(mf.World())[1].burst(3_000_000, at=[(0, 0)] * 2), "would have 6000000 particles"),
    ],
)
def test_bad_arguments_are_explained(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_nan_in_a_raw_column_is_reported_and_never_hangs():
    world = mf.World()
    emitter(world)
    ((particles,),) = world.query(mf.Particles)
    lifetimes = particles.lifetime
    lifetimes[:] = math.nan
    with pytest.raises(ValueError, match=r"Particles\.lifetime of .* is nan"):
        world.step()
    lifetimes[:] = 1
    world.step()
    lifetimes[:] = math.nan
    world.step(dt=1e300)
    assert world.get(world.entities(mf.Particles)[0], mf.Particles).alive <= 8


def test_a_game_without_particles_never_loads_them():
    program = "import sys, mainframe_ecs as mf; w = mf.World(); w.step(); w.restore(w.snapshot()); w.state_hash()"
    check = "; assert not [name for name in sys.modules if 'components.particles' in name]"
    subprocess.run([sys.executable, "-c", program + check], check=True)


def test_a_list_in_place_of_a_ramp_is_shown_in_the_error():
    with pytest.raises(TypeError, match=r"in the list \[1, 0\]; give a Ramp"):
        mf.Particles(scale_curve=[1, 0])
    with pytest.raises(TypeError, match="give an EmissionPoints"):
        mf.Particles(emission_points=5)
