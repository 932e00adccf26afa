"""Many rays at once, and crowds that have no bodies."""

import numpy as np
import pytest
import shapely
from kit import floor, level
from physics_kit import rubble

import mainframe_ecs as mf


class Enemy(mf.Component):
    requires = (mf.Position,)


def crowd(world, places, **options):
    return world.spawn_batch(len(places), Enemy(), mf.Position(places), **options)


@pytest.mark.parametrize("options", [{}, {"mask": 2}, {"areas": True, "hit_from_inside": True}, {"exclude": [1]}])
def test_many_rays_give_what_each_would(world, options):
    rubble(world, 3)
    world.spawn(mf.Collider(mf.Circle(30), layer=2), mf.Position((130, 0)))
    world.spawn(mf.Collider(mf.Circle(30)), mf.Area(), mf.Position((-130, 0)))
    starts, ends = np.random.default_rng(0).uniform(-170, 170, (2, 300, 2))
    hits = world.physics.raycast_many(starts, ends, **options)
    for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
        expected = world.physics.raycast(start, end, **options) or mf.Hit(0, tuple(end), (0, 0), None, 1)
        cell = tuple(hits.cell[at]) if hits.on_tile[at] else None
        assert (
            mf.Hit(hits.entity[at], tuple(hits.point[at]), tuple(hits.normal[at]), cell, hits.fraction[at]) == expected
        )
    assert 0 < np.count_nonzero(hits.entity) < 300


def test_either_side_of_many_rays_may_be_one_point(world):
    wall = world.spawn(mf.Position((50, 0)), mf.Collider(mf.Box((10, 10))))
    assert world.physics.raycast_many((0, 0), [(100, 0), (0, 100)]).entity.tolist() == [wall, 0]
    assert world.physics.raycast_many([(100, 0), (0, 100)], (0, 0)).fraction.tolist() == [0.45, 1]
    assert world.physics.raycast_many((0, 0), (100, 0)).point.tolist() == [[45, 0]]
    assert world.physics.raycast_many((0, 0), []).cell.shape == (0, 2)


def test_rays_on_the_seams_of_tiles(world):
    level(world, "......#", "#######", "#######", origin=(0, -1))
    assert world.physics.raycast((22, -10), (42, 10)).normal == (0, -1)
    assert world.physics.raycast((32, 0), (32, 20)).normal == (0, -1)
    assert world.physics.raycast((32, 16), (32, 20)).normal == (0, 0)
    assert world.physics.raycast((32, 0), (32, -20)) is None
    assert world.physics.raycast((5, 0), (200, 0)).cell == (6, -1)


def test_nearest_matches_a_plain_search(world):
    ids = crowd(world, np.random.default_rng(0).uniform(0, 300, (120, 2)), parent=world.spawn(mf.Scale(2)))
    places = world.global_position(ids)
    distances = np.hypot(*(places[:, None] - places).T) + np.diag([np.inf] * 120)
    found, lengths = world.physics.nearest(ids, Enemy, within=30)
    is_near = distances.min(axis=1) <= 30
    assert found.tolist() == np.where(is_near, ids[distances.argmin(axis=1)], 0).tolist()
    assert lengths == pytest.approx(np.where(is_near, distances.min(axis=1), np.inf))
    assert 0 < is_near.sum() < 120


def test_nearest_with_no_others(world):
    found, distances = world.physics.nearest(world.spawn(mf.Position()), Enemy)
    assert found.tolist() == [0]
    assert distances.tolist() == [np.inf]


def test_two_circles_end_touching_under_any_parents(world):
    turned = world.spawn(mf.Rotation(1), mf.Scale((2, -3)))
    ids = np.append(crowd(world, [(0, 0)], parent=turned), crowd(world, [(4, 0), (100, 0)]))
    world.physics.separate(ids, [6, 6, 1])
    assert world.global_position(ids) == pytest.approx(np.array([(-4, 0), (8, 0), (100, 0)]))


def test_a_child_is_separated_from_its_own_parent(world):
    child, parent = crowd(world, [(4, 0), (0, 0)])
    world.set_parent(child, parent)
    world.physics.separate(Enemy, radius=6)
    assert world.global_position([parent, child]) == pytest.approx(np.array([(-4, 0), (8, 0)]))


def test_a_crowd_on_one_spot_parts_the_same_way_each_time():
    def parted():
        world = mf.World()
        ids = crowd(world, np.zeros((20, 2)))
        for _ in range(100):
            world.physics.separate(Enemy, 5)
        assert world.physics.nearest(ids, ids)[1].min() > 9.5
        return world.global_position(ids)

    assert np.array_equal(parted(), parted())


def test_a_packed_room_never_leaks_through_a_thin_wall(world):
    entity, _ = level(world, "#" * 34, *["#" + "." * 32 + "#"] * 32, "#" * 34)
    world.add(entity, mf.Scale(1 / 8))
    ids = crowd(world, np.random.default_rng(0).uniform(10, 58, (200, 2)))
    for _ in range(30):
        world.physics.separate(Enemy, 6)
    assert np.abs(world.global_position(ids) - 34).max() == pytest.approx(26, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_separated_circles_stay_out_of_rubble(world, seed):
    solid = shapely.union_all(list(rubble(world, seed)[2].values()))
    ids = crowd(world, np.random.default_rng(seed).uniform(-100, 100, (600, 2)))
    for _ in range(10):
        world.physics.separate(Enemy, 1.9)
    assert shapely.distance(solid, shapely.points(world.global_position(ids))).min() > 1.9 - 1e-5


def test_separate_meets_only_the_tiles_in_its_mask(world):
    floor(world)
    (entity,) = crowd(world, [(40, 3)])
    world.physics.separate(Enemy, 6, mask=2)
    assert world.global_position(entity) == pytest.approx((40, 3))
    world.physics.separate(Enemy, 6)
    assert world.global_position(entity) == pytest.approx((40, -6), abs=0.01)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p, ids: p.separate(ids, -1), ValueError, "radius is -1; give one distance"),
        (lambda p, ids: p.separate(Enemy, [1, 2]), ValueError, "with an array of ids, one for each"),
        (lambda p, ids: p.separate([ids[0], ids[0]], 1), ValueError, "more than once"),
        (lambda p, ids: p.separate([*ids, 99], 1), mf.DeadEntityError, "entity 99"),
        (lambda p, ids: p.separate([*ids, 3], 9), mf.MissingComponentError, "Position"),
        (lambda p, ids: p.separate(ids, 9, mask=-1), ValueError, "16 collision layers"),
        (lambda p, ids: p.nearest(ids, ids, within=np.nan), ValueError, "within is nan"),
        (lambda p, ids: p.raycast_many([(0, 0)] * 2, [(1, 1)] * 3), ValueError, r"shape \(2, 2\) and ends \(3, 2\)"),
        (lambda p, ids: p.raycast_many((0, np.inf), (1, 1)), ValueError, "starts is"),
    ],
)
def test_bad_input_moves_nothing(world, call, error, message):
    ids = crowd(world, [(0, 0), (1, 0)])
    world.spawn()
    with pytest.raises(error, match=message):
        call(world.physics, ids)
    assert world.global_position(ids).tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize("others", [(Enemy, mf.Position), mf.TileMapLayer, Enemy(), [(1.5, 2)]])
def test_a_set_of_the_wrong_kind_is_named_with_the_cure(world, others):
    with pytest.raises(TypeError, match=r"others is .*give an array of ids"):
        world.physics.nearest(Enemy, others)


def test_a_radius_too_large_to_keep_out_of_walls_is_refused(world):
    world.spawn_batch(2, Enemy())
    with pytest.raises(ValueError, match=r"radius is 1e\+200"):
        world.physics.separate(Enemy, 1e200)
