"""Cutting up outlines that touch themselves, against shapely."""

import numpy as np
import pytest
import shapely

import mainframe_ecs as mf
from mainframe_ecs.formats.polygons import simple_parts


def covered(points):
    parts = simple_parts(np.array(points, float))
    return shapely.union_all([shapely.Polygon(mf.Polygon(each).points) for each in parts])


@pytest.mark.parametrize("seed", range(20))
def test_a_keyhole_covers_its_ring(seed):
    rng = np.random.default_rng(seed)
    ways = np.exp(2j * np.pi * np.arange(8) / 8)
    outer, inner = ([(z.real, z.imag) for z in ways * rng.uniform(*span, 8)] for span in ((6, 9), (1, 4)))
    outline = [*outer, outer[0], inner[0], *inner[::-1]]
    expected = shapely.Polygon(outer, [inner])
    assert covered(outline[:: 1 if seed % 2 else -1]).symmetric_difference(expected).area < 1e-6


def test_a_pinch_and_a_spike():
    assert covered([(0, 0), (2, 0), (2, 2), (4, 2), (4, 4), (2, 4), (2, 2), (0, 2)]).area == 8
    assert covered([(0, 0), (2, 0), (5, 0), (2, 0), (2, 2), (0, 2)]).area == 4


@pytest.mark.parametrize(
    "points", [[(0, 0), (4, 4), (4, 0), (0, 2)], [(0, 0), (1, 1), (2, 2)], [(0, 0)], [(np.nan, 0)] * 3]
)
def test_what_crosses_itself_or_has_no_inside_gives_nothing(points):
    assert simple_parts(np.array(points, float)) == []
