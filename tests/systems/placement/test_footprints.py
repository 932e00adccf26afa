import math

import numpy as np
import pytest
import shapely
from grids import GRIDS
from shapely import affinity

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.cell_map import cells_of

ANY_AREA = mf.Thresholds(box=0, round=0, round_corner=0, polygon=0)


def picture(found):
    low = found.cells.min(axis=0)
    marks = np.full((found.cells.max(axis=0) - low + 1)[::-1], ".")
    marks[tuple((found.cells - low).T[::-1])] = "#"
    return " ".join(map("".join, marks))


def random_shape(rng):
    """Ours, and the same in shapely."""
    width, height = rng.uniform(3, 60, 2)
    angles = (np.arange(14) + rng.uniform(0, 0.9, 14)) * 2 * np.pi / 14
    star = rng.uniform(5, 50, (14, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return [
        (mf.Box((width, height)), shapely.box(-width / 2, -height / 2, width / 2, height / 2)),
        (mf.Circle(width), shapely.Point(0, 0).buffer(width, 24)),
        (
            mf.Capsule(width / 2, width + height),
            shapely.LineString([(0, -height / 2), (0, height / 2)]).buffer(width / 2, 24),
        ),
        *[(mf.Polygon(star), shapely.Polygon(star))] * 2,
    ][rng.integers(5)]


@pytest.mark.parametrize("grid", GRIDS)
def test_clipped_areas_match_shapely_under_any_transform(grid):
    rng = np.random.default_rng(1)
    layer = mf.TileMapLayer(mf.TileSet((20, 12), **GRIDS[grid]))
    outline = np.array([(corner.real, corner.imag) for corner in cells_of(layer).grid.outline])
    for _ in range(25):
        shape, other = random_shape(rng)
        matrix = rng.uniform(-1.2, 1.2, (2, 3)) * (1, 1, 300)
        found = mf.footprint(shape, transform=matrix, grid=layer, exact=True, thresholds=ANY_AREA)
        placed = affinity.affine_transform(other, [*matrix[:, :2].ravel(), *matrix[:, 2]])
        cells = shapely.polygons(layer.map_to_local(found.cells)[:, None] + outline)
        areas = shapely.area(shapely.intersection(cells, placed))
        assert found.coverage[:, 0] == pytest.approx(areas / cells[0].area, abs=1e-7)
        assert areas.sum() == pytest.approx(placed.area)
        assert areas.min() > 0
        assert found.cells.tolist() == sorted(found.cells.tolist(), key=lambda cell: cell[::-1])
        if isinstance(shape, mf.Polygon | mf.Box):
            counted = areas / cells[0].area >= (0.12 if isinstance(shape, mf.Polygon) else 0.035)
            assert np.array_equal(mf.footprint(shape, transform=matrix, grid=layer).cells, found.cells[counted])


@pytest.mark.parametrize(
    ("shape", "options", "expected"),
    [
        (mf.Box((15, 15)), {}, "#"),
        (mf.Box((15, 15)), {"position": (15.9, 0.1)}, "#"),
        (mf.Box((17, 16)), {}, "#"),
        (mf.Box((112, 80)), {}, " ".join(["#######"] * 5)),
        (mf.Box((112, 80)), {"rotation": math.pi / 2, "position": (3, 14)}, " ".join(["#####"] * 7)),
        (mf.Box((32, 32)), {"position": (16, 16)}, "### ### ###"),
        (mf.Box((32, 32)), {"position": (16, 16), "exact": True}, "## ##"),
        (mf.Box((21, 21)), {}, "### ### ###"),
        (mf.Box((16, 16)), {"scale": (-3, 1)}, "###"),
        (mf.Circle(16), {}, ".#. ### .#."),
        (mf.Circle(16), {"thresholds": mf.Thresholds(round_corner=0.05)}, "### ### ###"),
        (mf.Circle(24), {}, "### ### ###"),
        (mf.Circle(8), {"position": (16, 16)}, "## ##"),
        (mf.Circle(8), {"position": (10, 8)}, "###"),
        (mf.Circle(8), {"position": (10, 8), "exact": True}, "##"),
        (mf.Capsule(7, 46), {}, "# # #"),
        (mf.Capsule(4, 70), {"rotation": math.pi / 4}, "...#. ..### .###. ###.. .#..."),
        (
            mf.Polygon([(0, 0), (48, 0), (48, 48), (32, 48), (32, 16), (16, 16), (16, 48), (0, 48)]),
            {"position": (0, 0)},
            "### #.# #.#",
        ),
        (mf.Polygon([(-32, 12), (-16, -12), (17, -12), (32, 12)]), {}, "### ### ###"),
    ],
)
def test_worked_footprints(shape, options, expected):
    assert picture(mf.footprint([shape], **{"position": (8, 8), "tile_size": (16, 16)} | options)) == expected


@pytest.mark.parametrize(
    "sliver",
    [
        mf.Polygon([(0, 0), (0.1, 0), (0.1, 0.1), (0, 0.1)]),
        mf.Polygon([(0, 0), (64, 0), (64, 1.9), (0, 1.9)]),
        mf.Box((0.1, 0.1)),
        mf.Box((90, 0.2)),
        mf.Segment((0, 0), (50, 9)),
    ],
)
def test_a_sliver_covers_nothing(sliver):
    found = mf.footprint(sliver)
    assert found.cells.shape == (0, 2)
    assert found.contributors == []
    assert found.offsets.shape == (0, 2)


@pytest.mark.parametrize("grid", GRIDS)
def test_a_round_footprint_is_its_own_mirror_image(grid):
    rng = np.random.default_rng(2)
    layer = mf.TileMapLayer(mf.TileSet((16, 16), **GRIDS[grid]))
    for _ in range(20):
        radius = rng.uniform(5, 50)
        at = rng.uniform(-99, 99, 2)
        centres = layer.map_to_local(mf.footprint(mf.Circle(radius), position=at, grid=layer).cells)
        middle = (centres[:, 0].min() + centres[:, 0].max()) / 2
        assert {(round(2 * middle - x, 6), y) for x, y in centres.tolist()} == {
            (round(x, 6), y) for x, y in centres.tolist()
        }
        assert abs(middle - at[0]) <= 6


def test_a_union_lists_contributors_and_pivots_by_kind():
    shapes = [mf.Box((48, 16)), mf.Polygon([(8, -8), (40, -8), (40, 8), (8, 8)])]
    found = mf.footprint(shapes, position=(168, 8), positioner=(8, 40))
    assert found.cells[:, 0].tolist() == [9, 10, 11, 12]
    assert found.pivot == (10, 0)
    assert found.contributors == [(0,), (0,), (0, 1), (1,)]
    assert found.offsets.tolist() == [[-1, 0], [0, 0], [1, 0], [12, -2]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mf.footprint(mf.Polygon([(0, 0), (1, 1), (2, 2)])), "lie on one line"),
        (lambda: mf.footprint(mf.Box((16, 16)), scale=1000), "spans 1000 by 1000 tiles, and a footprint may span 512"),
        (lambda: mf.footprint(mf.Circle(1), position=(1e18, 0)), "tiles out"),
        (lambda: mf.footprint(mf.Circle(1), position=(np.nan, 0)), "finite"),
        (lambda: mf.footprint([(0, 0), (1, 0), (0, 1)]), "give a Shape"),
        (lambda: mf.Thresholds(polygon=12), "from 0 to 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
