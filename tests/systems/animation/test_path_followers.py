import math
import random

import numpy as np
import pytest

import mainframe_ecs as mf

CORNER = mf.PathCurve([(0, 0), (30, 0), (30, 0), (30, 40)])


def following(curve=CORNER, **options):
    world = mf.World()
    entity = world.spawn(mf.PathFollower(curve, **options))
    return world, entity, world.get(entity, mf.PathFollower)


def test_a_bezier_circle_is_followed_at_an_even_pace_and_facing_along_it():
    points = np.array([(100, 0), (0, 100), (-100, 0), (0, -100)])
    handles = np.roll(points, -1, axis=0) * 4 / 3 * math.tan(math.pi / 8)
    circle = mf.PathCurve(points, handles_in=-handles, handles_out=handles, closed=True)
    assert circle.length == pytest.approx(200 * math.pi, rel=3e-4)
    world, entity, _ = following(circle, speed=circle.length, offset=(0, 10))
    for tick in range(1, 75):
        world.step()
        turn = np.exp(2j * math.pi * tick / 60)
        assert complex(*world.global_position(entity)) == pytest.approx(90 * turn, abs=0.1)
        assert np.exp(1j * world.get(entity, mf.Rotation).angle) == pytest.approx(1j * turn, abs=0.01)


def test_setting_progress_moves_it_at_once():
    world, entity, follower = following()
    follower.progress = 70 + 40
    assert world.global_position(entity).tolist() == [30, 10]
    assert world.get(entity, mf.Rotation).angle == math.pi / 2
    follower.progress_ratio = 1
    assert (world.global_position(entity).tolist(), follower.progress_ratio) == ([30, 40], 1)


@pytest.mark.parametrize("seed", range(12))
def test_ends_are_counted_as_a_walk_of_single_pixels_counts_them(seed):
    dice = random.Random(seed)
    loop = mf.Loop(seed % 3)
    step = dice.choice([-1, 1])
    place = 20
    world, _, follower = following(progress=place, speed=step * 3, loop=loop)
    for _ in range(30):
        pixels = dice.choice([0, 5, 10, 70, 230])
        ends = 0
        for _ in range(pixels):
            if 0 <= place + step <= 70:
                place += step
                if place in (0, 70):
                    ends += 1
                    step = -step if loop is mf.Loop.PING_PONG else step
                    place = 70 - place if loop is mf.Loop.FORWARD else place
        world.step(dt=pixels / 3)
        assert follower.progress == pytest.approx(place, abs=1e-6)
        assert len(world.events(mf.PathFinished)) == ends


def test_a_track_on_progress_moves_it_in_the_same_tick():
    animation = mf.Animation()
    animation.add_track(".", mf.PathFollower, "progress", [0, 1], [0, 70])
    world, entity, _ = following(rotates=False)
    world.add(entity, mf.AnimationPlayer(mf.AnimationLibrary({"go": animation}), autoplay="go"))
    world.step(dt=0.5)
    assert (world.global_position(entity).tolist(), world.get(entity, mf.Rotation).angle) == ([30, 5], 0)


def test_points_and_the_closest_distance():
    assert CORNER.point_at([-5, 15, 99]).tolist() == [[0, 0], [15, 0], [30, 40]]
    assert CORNER.closest_distance((50, 25)) == 55
    smooth = mf.PathCurve(CORNER.points[[0, 1, 3]], smooth=True)
    assert smooth.point_at(smooth.closest_distance((30, 0))) == pytest.approx((30, 0))
    assert smooth.length > CORNER.length


def test_a_curve_of_one_point_holds_its_follower_and_bad_curves_are_refused():
    world, entity, follower = following(mf.PathCurve([(3, 4)]), speed=10)
    world.step(3)
    assert (world.global_position(entity).tolist(), follower.progress_ratio) == ([3, 4], 0)
    for points, options in (([], {}), ([(0, math.nan)], {}), ((1, 2), {}), ([(0, 0)], {"handles_in": [(0, 0)] * 2})):
        with pytest.raises(ValueError, match=r"points|handles_in"):
            mf.PathCurve(points, **options)
