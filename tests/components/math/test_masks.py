import numpy as np
import pytest
from scipy import ndimage

from mainframe_ecs.components.math.masks import flood, island_boxes

JOINS = {4: [[0, 1, 0], [1, 1, 1], [0, 1, 0]], 6: [[0, 1, 1], [1, 1, 1], [1, 1, 0]], 8: np.ones((3, 3))}


@pytest.fixture(params=[0.02, 0.3, 0.55, 0.95])
def masks(request):
    rng = np.random.default_rng(0)
    drawn = [rng.random(shape) < request.param for shape in [(1, 1), (1, 90), (90, 1), (7, 9), (60, 45), (33, 120)]]
    return [mask for mask in [*drawn, drawn[-1].T] if mask.any()]


@pytest.mark.parametrize("neighbours", JOINS)
def test_a_flood_matches_scipys_labels(masks, neighbours):
    for mask in masks:
        labels = ndimage.label(mask, JOINS[neighbours])[0]
        for y, x in np.argwhere(mask)[::97]:
            np.testing.assert_array_equal(flood(mask, x, y, neighbours), labels == labels[y, x])


@pytest.mark.parametrize("start", [(0, 1), (-1, 0), (0, 2)])
def test_a_flood_from_a_clear_element_or_from_outside_is_empty(start):
    assert not flood(np.eye(2, dtype=bool), *start, 8).any()


def test_islands_match_scipys_objects(masks):
    for mask in masks:
        objects = ndimage.find_objects(ndimage.label(mask, JOINS[8])[0])
        assert island_boxes(mask) == [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in objects]
