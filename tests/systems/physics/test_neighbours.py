import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

from mainframe_ecs.systems.physics.neighbours import near_pairs, nearest, separation

LAYOUTS = {
    "scattered": lambda rng, count: rng.uniform(0, 100, (count, 2)),
    "on a lattice": lambda rng, count: rng.integers(0, 12, (count, 2)).astype(float),
    "in piles": lambda rng, count: rng.integers(0, 2, (count, 2)) * 3.0,
    "on a line": lambda rng, count: rng.uniform(0, 300, (count, 2)) * (0, 1),
    "far flung": lambda rng, count: rng.choice([-1, 1], (count, 2)) * 10 ** rng.uniform(-100, 300, (count, 1)),
    "a float apart": lambda rng, count: 1 + rng.integers(0, 2, (count, 2)) * 2.0**-52,
}
COUNTS = [(0, 5), (5, 0), (1, 1), (10, 190), (190, 10), (300, 300)]


def distances(first, second):
    offsets = first[:, None] - second
    with np.errstate(over="ignore"):
        plain = np.sqrt((offsets**2).sum(axis=-1))
    return np.where(np.isinf(plain), np.hypot(offsets[..., 0], offsets[..., 1]), plain)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("count", "other_count"), COUNTS)
def test_near_pairs_match_brute_force(layout, count, other_count):
    rng = np.random.default_rng(count)
    first, second = LAYOUTS[layout](rng, count), LAYOUTS[layout](rng, other_count)
    radii = rng.choice([0, 1, 2, 3, 80], count, p=[0.3, 0.3, 0.2, 0.18, 0.02])
    other_radii = rng.choice([0, 2, 1e200], other_count, p=[0.5, 0.49, 0.01])
    expected = (distances(first, second) <= radii[:, None] + other_radii).nonzero()
    np.testing.assert_array_equal(near_pairs(first, second, radii, other_radii), expected)
    np.testing.assert_array_equal(near_pairs(first, second, 3, 2), (distances(first, second) <= 5).nonzero())


def test_near_pairs_of_a_large_crowd_match_scipy():
    points = np.random.default_rng(0).uniform(0, 2000, (20_000, 2))
    first, second = near_pairs(points, points, 6, 6)
    found = np.column_stack([first, second])[first < second]
    assert set(map(tuple, found.tolist())) == cKDTree(points).query_pairs(12)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("count", "other_count"), COUNTS)
@pytest.mark.parametrize("within", [0, 3, np.inf])
def test_nearest_matches_brute_force(layout, count, other_count, within):
    rng = np.random.default_rng(count)
    points = LAYOUTS[layout](rng, count)
    others = LAYOUTS[layout](rng, other_count)
    ids = rng.permutation(400)[:count]
    other_ids = rng.permutation(400)[:other_count]
    indices, gaps = nearest(points, ids, others, other_ids, within)
    for own, row, index, gap in zip(ids, distances(points, others), indices, gaps, strict=True):
        allowed = ((row <= within) & (other_ids != own)).nonzero()[0]
        best = min(allowed, key=lambda other, row=row: (row[other], other_ids[other]), default=-1)
        assert index == best
        assert gap == (row[best] if best >= 0 else np.inf)


def test_in_a_huge_pile_the_nearest_is_the_lowest_other_id():
    points = np.zeros((100_000, 2))
    ids = np.arange(100_000)[::-1]
    found = ids[nearest(points, ids, points, ids, np.inf)[0]]
    assert found[-1] == 1
    assert not found[:-1].any()


@pytest.mark.parametrize("gap", [0, 1e-200, 1e-9, 4, 11.9])
@pytest.mark.parametrize("radius", [np.array([6, 6]), np.array([2, 10])])
def test_two_circles_end_touching_and_the_smaller_gives_way_more(gap, radius):
    points = np.array([[0, 0], [0.6 * gap, 0.8 * gap]])
    pushes = separation(points, np.array([7, 3]), radius)
    assert pdist(points + pushes)[0] == pytest.approx(12)
    assert pushes[0] * radius[0] == pytest.approx(-pushes[1] * radius[1])


def test_circles_that_only_touch_stay():
    assert not separation(np.array([[0.0, 0], [12, 0], [12, 12], [90, 0]]), np.arange(4), 6).any()


@pytest.mark.parametrize("spread", [0, 1, 60])
def test_a_dense_crowd_relaxes_without_exploding(spread):
    points = np.random.default_rng(0).uniform(-spread, spread, (300, 2))
    for _ in range(200):
        pushes = separation(points, np.arange(300), 6)
        assert np.hypot(*pushes.T).max() <= 6 + 1e-9
        points += pushes
    assert pdist(points).min() > 11.5
    assert np.hypot(*points.T).max() < 1.5 * 6 * 300**0.5


def test_a_giant_pushes_all_that_it_covers():
    points = np.array([(0, 0), *((x, y) for x in range(-45, 50, 10) for y in range(-45, 50, 10))], float)
    pushes = separation(points, np.arange(101), np.array([500] + [1] * 100))
    assert pushes.any(axis=1).all()


def test_a_huge_pile_starts_to_part():
    assert separation(np.zeros((50_000, 2)), np.arange(50_000), 6).any(axis=1).all()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pushes_do_not_depend_on_the_order_of_the_circles(layout):
    rng = np.random.default_rng(0)
    points = LAYOUTS[layout](rng, 400)
    ids = rng.permutation(400)
    radii = rng.uniform(0, 4, 400)
    order = rng.permutation(400)
    shuffled = separation(points[order], ids[order], radii[order])
    np.testing.assert_array_equal(shuffled, separation(points, ids, radii)[order])


def test_pushes_do_not_depend_on_circles_far_away():
    points = np.random.default_rng(0).uniform(0, 150, (200, 2))
    with_another = separation(np.vstack([points, [(-977, 313)]]), np.arange(201), 6)
    np.testing.assert_array_equal(with_another[:200], separation(points, np.arange(200), 6))


@pytest.mark.parametrize("wild", [np.nan, np.inf, -np.inf])
def test_a_point_that_is_not_finite_is_near_nothing(wild):
    points = np.array([[0, 0], [wild, 0], [1, 0], [0, wild]])
    ids = np.arange(4)
    assert near_pairs(points, points, np.inf, 0)[0].tolist() == [0, 0, 2, 2]
    assert nearest(points, ids, points, ids, np.inf)[0].tolist() == [2, -1, 0, -1]
    assert separation(points, ids, 1).tolist() == [[-0.5, 0], [0, 0], [0.5, 0], [0, 0]]


@pytest.mark.parametrize("wild", [np.nan, np.inf, -1, 1e308])
def test_a_wild_radius_gives_finite_pushes(wild):
    points = np.random.default_rng(0).uniform(0, 9, (40, 2))
    assert np.isfinite(separation(points, np.arange(40), np.resize([wild, 2], 40))).all()


def test_arrays_of_the_wrong_shape_are_refused():
    points = np.zeros((3, 2))
    with pytest.raises(ValueError, match=r"points have shape \(3,\)"):
        near_pairs(np.zeros(3), points, 1, 1)
    with pytest.raises(ValueError, match=r"radii have shape \(2,\)"):
        near_pairs(points, points, 1, np.ones(2))
    with pytest.raises(ValueError, match=r"ids have shape \(2,\)"):
        separation(points, np.arange(2), 1)
