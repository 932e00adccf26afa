import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.components.math.polygons import simple_polygon


@pytest.mark.parametrize("count", [3, 4])
def test_a_small_polygon_is_taken_or_refused_as_any_other(count):
    rng = np.random.default_rng(0)
    taken = 0
    for points in rng.integers(-2, 3, (400, count, 2)).tolist():
        try:
            expected = tuple((each.real, each.imag) for each in simple_polygon(points, "it"))
        except ValueError:
            with pytest.raises(ValueError, match="the polygon is"):
                mf.TilePolygon(points)
        else:
            assert mf.TilePolygon(points).points == expected
            taken += 1
    assert 100 < taken < 380
