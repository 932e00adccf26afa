import heapq
import itertools
import math
import signal

import numpy as np
import pytest
import shapely
from grids import GRIDS
from kit import GRASS, STONE, floor, level, noise, tile_set

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.cell_map import cells_of

WEIGHTS = {mf.Cell(0, 0, 0): 1, mf.Cell(0, 1, 0): math.inf, mf.Cell(0, 2, 0): 0.5, mf.Cell(0, 3, 0): 4}


def random_layer(rng, size, grid="square", shares=(0.5, 0.3, 0.1, 0.1)):
    tiles = mf.TileSet((16, 16), **GRIDS[grid])
    tiles.add_physics_layer()
    tiles.add_custom_data("cost", float, default=1)
    atlas = tiles.add_atlas(noise(0, 64, 16))
    for cell, weight in WEIGHTS.items():
        atlas.create_tile(
            cell.atlas_coords, **({"collision": "full"} if weight == math.inf else {"custom": {"cost": weight}})
        )
    layer = mf.TileMapLayer(tiles)
    layer.set_block((-5, -7), rng.choice(np.array([np.array(cell) for cell in WEIGHTS]), (size, size), p=shares))
    return layer


class Model:
    """Dijkstra's search over a dict, with the neighbours that the layer gives."""

    def __init__(self, layer, mode):
        cells = layer.get_used_cells()
        weights = {tuple(cell): WEIGHTS[layer.get_cell(cell)] for cell in cells.tolist()}
        self.open = {cell: weight for cell, weight in weights.items() if weight < math.inf}
        sides = dict(
            zip(weights, (set(map(tuple, each)) for each in layer.get_surrounding_cells(cells).tolist()), strict=True)
        )
        self.steps = {cell: dict.fromkeys(sides[cell] & self.open.keys(), 1) for cell in self.open}
        needed = {
            mf.DiagonalMode.ALWAYS: 0,
            mf.DiagonalMode.AT_LEAST_ONE_WALKABLE: 1,
            mf.DiagonalMode.ONLY_IF_NO_OBSTACLES: 2,
        }
        for corner in cells_of(layer).grid.corners if len(cells_of(layer).grid.sides) == 4 and mode in needed else ():
            for cell, other in zip(weights, map(tuple, layer.get_neighbor_cell(cells, corner).tolist()), strict=True):
                if {cell, other} <= self.open.keys() and len(sides[cell] & sides[other] & self.open.keys()) >= needed[
                    mode
                ]:
                    self.steps[cell][other] = math.sqrt(2)

    def costs(self, start):
        found = {}
        queue = [(0, start)] if start in self.open else []
        while queue:
            cost, cell = heapq.heappop(queue)
            if cell not in found:
                found[cell] = cost
                for other, length in self.steps[cell].items():
                    heapq.heappush(queue, (cost + length * self.open[other], other))
        return found

    def cost_of(self, path):
        return sum(self.steps[a][b] * self.open[b] for a, b in itertools.pairwise(map(tuple, path.tolist())))


@pytest.mark.parametrize("mode", mf.DiagonalMode, ids=lambda mode: mode.name)
@pytest.mark.parametrize("grid", GRIDS)
def test_paths_are_as_cheap_as_a_plain_search_finds_before_and_after_edits(grid, mode):
    rng = np.random.default_rng(mode)
    layer = random_layer(rng, 48, grid, (0.66, 0.34, 0, 0) if mode is mf.DiagonalMode.NEVER else (0.5, 0.35, 0.05, 0.1))
    nav = mf.NavGrid(layer, weight="cost", diagonal_mode=mode)
    cells = layer.get_used_cells()
    for _ in range(2):
        model = Model(layer, mode)
        start = list(model.open)[rng.integers(len(model.open))]
        costs = model.costs(start)
        for goal in map(tuple, [*rng.choice(cells, 8).tolist(), *(start + rng.integers(-6, 7, (16, 2))).tolist()]):
            path = nav.find_path(start, goal)
            assert (path is not None, nav.is_reachable(start, goal)) == (goal in costs,) * 2
            if goal in costs:
                assert tuple(path[0]) == start
                assert tuple(path[-1]) == goal
                assert (model.cost_of(path), nav.path_cost(path)) == pytest.approx((costs[goal],) * 2)
        assert nav.is_reachable(start, cells).tolist() == [tuple(cell) in costs for cell in cells.tolist()]
        assert set(map(tuple, nav.reachable_cells(start, max_cost=7.1).tolist())) == {
            c for c in costs if costs[c] <= 7.1
        }
        near = cells[np.abs(cells - start).max(axis=1) < 7]
        layer.set_cells(near, layer.get_cells(rng.permutation(near)))


@pytest.mark.parametrize("grid", GRIDS)
def test_a_crowd_that_follows_a_flow_field_arrives_at_the_least_cost(world, grid):
    rng = np.random.default_rng(3)
    layer = random_layer(rng, 20, grid, (0.65, 0.15, 0.1, 0.1))
    entity = world.spawn(layer, mf.Position((7, 9)), mf.Rotation(0.4))
    model = Model(layer, mf.DiagonalMode.ONLY_IF_NO_OBSTACLES)
    goals = list(model.open)[40::200]
    starts = list(model.open)[::17]
    nav = mf.NavGrid(layer, weight="cost")
    flow = nav.flow_field(goals)
    points = world.to_global(entity, layer.map_to_local(starts))
    expected = [min(model.costs(start).get(goal, math.inf) for goal in goals) for start in starts]
    assert flow.costs(points) == pytest.approx(expected)
    for _ in range(500):
        points += 1.5 * flow.directions(points)
    assert (flow.costs(points) == 0).tolist() == np.isfinite(expected).tolist()


def test_a_flow_field_leads_out_of_walls_and_nowhere_from_afar(world):
    flow = mf.NavGrid(level(world, "g##gg#g")[1]).flow_field((4, 0))
    assert flow.directions([(40, 8), (72, 8), (104, 8), (-500, 8)]).tolist() == [[1, 0], [0, 0], [0, 0], [0, 0]]


@pytest.mark.parametrize("grid", ["square", "staggered", "flat hexagons"])
def test_sight_matches_shapely(grid):
    rng = np.random.default_rng(4)
    layer = random_layer(rng, 24, grid, (0.88, 0.12, 0, 0))
    nav = mf.NavGrid(layer, rect=(-99, -99, 200, 200))
    cells = layer.get_used_cells()
    outline = [(each.real, each.imag) for each in cells_of(layer).grid.outline]
    walls = cells[nav.is_solid(cells)]
    solid = shapely.union_all(shapely.polygons(layer.map_to_local(walls)[:, None] + outline))
    starts, ends = rng.choice(cells[~nav.is_solid(cells)], (2, 400))
    a, b = layer.map_to_local(starts), layer.map_to_local(ends)
    aside = (b - a)[:, ::-1] * (1e-7, -1e-7)
    crosses = [
        shapely.intersects(shapely.linestrings(np.stack([a + side, b + side], axis=1)), solid)
        for side in (aside, -aside)
    ]
    assert nav.has_line_of_sight(starts, ends).tolist() == (~(crosses[0] & crosses[1])).tolist()
    assert nav.has_line_of_sight(starts[0], starts[0]) is True


def test_a_wall_is_seen_but_not_seen_through(world):
    nav = mf.NavGrid(level(world, "g#g", "#gg")[1])
    assert nav.has_line_of_sight((0, 0), [(1, 0), (2, 0), (1, 1)]).tolist() == [True, False, False]


def huge_grid(*rooms):
    layer = mf.TileMapLayer(tile_set())
    for room in rooms:
        layer.set_cells(layer.get_rectangle(room, filled=False), STONE)
    return mf.NavGrid(layer, rect=(0, 0, 10**6, 10**6))


def test_short_and_hopeless_searches_on_a_huge_map_read_little_of_it():
    nav = huge_grid((1010, 1000, 5, 5))
    assert len(nav.find_path((1000, 1002), (1020, 1002))) == 21
    assert nav.find_path((1000, 1002), (1012, 1002)) is None
    assert nav.find_path((1000, 1002), (-5, 0)) is None
    assert nav.find_path((1000, 1002), (1012, 1002), closest=True)[-1].tolist() == [1009, 1002]
    assert nav.find_path((3, 20), (-5, 9), closest=True)[-1].tolist() == [0, 9]
    assert len(nav.reachable_cells((1012, 1002))) == 9
    assert 0 < nav._graph.cells_read < 10_000


@pytest.mark.parametrize("ends", [((0, 0), (9002, 9002)), ((9002, 9002), (0, 0))])
def test_a_far_end_that_is_walled_in_is_given_up_at_once(ends):
    nav = huge_grid((9000, 9000, 5, 5))
    assert nav.find_path(*ends) is None
    assert not nav.is_reachable(*ends)
    assert 0 < nav._graph.cells_read < 30_000


@pytest.mark.parametrize("goal", [(2047, 2047), (2047, 700), (3, 2047)])
def test_a_path_over_open_ground_reads_only_what_lies_along_it(goal):
    nav = huge_grid()
    assert len(nav.find_path((0, 0), goal)) == 2048
    assert 0 < nav._graph.cells_read < 2048**2 / 16


def test_searches_work_at_the_ends_of_the_cells_range():
    low, high = -(2**31), 2**31 - 1
    nav = mf.NavGrid(mf.TileMapLayer(tile_set(**GRIDS["hexagons"])), rect=(low, low, 2**32, 2**32))
    assert len(nav.find_path((low, low), (low + 5, low))) == 6
    assert len(nav.find_path((high, high), (high - 5, high))) == 6
    assert nav.has_line_of_sight((high, low), (high - 9, low + 40))


def test_a_search_that_is_too_large_is_refused():
    with pytest.raises(ValueError, match="give a smaller rect"):
        huge_grid().flow_field((0, 0)).costs((0, 0))
    nav = huge_grid()
    with pytest.raises(ValueError, match="give a smaller rect"):
        nav.find_path((0, 0), (999_999, 999_999))
    assert len(nav.find_path((0, 0), (5, 5))) == 6


@pytest.mark.parametrize("mode", [mf.DiagonalMode.NEVER, mf.DiagonalMode.ONLY_IF_NO_OBSTACLES], ids=lambda m: m.name)
@pytest.mark.parametrize("grid", [*GRIDS, "thirds"])
def test_a_partial_path_is_the_cheapest_of_the_nearest(grid, mode, monkeypatch):
    monkeypatch.setitem(GRIDS, "thirds", {"tile_shape": mf.TileShape.HEXAGON, "hex_side_length": 16 / 3})
    rng = np.random.default_rng(mode)
    layer = random_layer(rng, 40, grid, (0.45, 0.4, 0.05, 0.1))
    nav = mf.NavGrid(layer, weight="cost", diagonal_mode=mode)
    model = Model(layer, mode)
    for start in map(tuple, rng.choice(list(model.open), 5).tolist()):
        costs = model.costs(start)
        centres = layer.map_to_local(list(costs))
        for goal in rng.integers(-15, 45, (25, 2)):
            gaps = np.hypot(*(centres - layer.map_to_local(goal)).T)
            nearest = {cell: costs[cell] for cell in itertools.compress(costs, gaps < gaps.min() + 1e-9)}
            path = nav.find_path(start, goal, closest=True)
            assert tuple(path[-1]) in nearest
            assert model.cost_of(path) == pytest.approx(min(nearest.values()))


@pytest.mark.parametrize("axis", mf.TileOffsetAxis)
@pytest.mark.parametrize("layout", mf.TileLayout)
@pytest.mark.parametrize("shape", mf.TileShape)
def test_every_layout_is_walked_by_the_neighbours_that_its_layer_gives(shape, layout, axis, monkeypatch):
    monkeypatch.setitem(GRIDS, "this", {"tile_shape": shape, "tile_layout": layout, "tile_offset_axis": axis})
    layer = random_layer(np.random.default_rng(1), 12, "this", (0.7, 0.1, 0.1, 0.1))
    nav = mf.NavGrid(layer, weight="cost")
    model = Model(layer, mf.DiagonalMode.ONLY_IF_NO_OBSTACLES)
    start = list(model.open)[60]
    costs = model.costs(start)
    assert nav.reachable_cells(start).tolist() == sorted(map(list, costs), key=lambda cell: cell[::-1])
    assert [model.cost_of(nav.find_path(start, goal)) for goal in costs] == pytest.approx(list(costs.values()))


@pytest.mark.parametrize("mode", [mf.DiagonalMode.NEVER, mf.DiagonalMode.ALWAYS], ids=lambda mode: mode.name)
def test_paths_through_long_weighted_corridors_are_cheapest_to_every_cell(mode):
    layer = random_layer(np.random.default_rng(8), 91, shares=(0.4, 0, 0.3, 0.3))
    for corner in itertools.product((-4, 41), (-6, 39)):
        layer.fill_rect((*corner, 44, 44), mf.Cell(0, 1, 0))
    nav = mf.NavGrid(layer, weight="cost", diagonal_mode=mode)
    model = Model(layer, mode)
    for start in list(model.open)[5::200]:
        costs = model.costs(start)
        assert [model.cost_of(nav.find_path(start, goal)) for goal in costs] == pytest.approx(list(costs.values()))


def test_a_grid_still_answers_after_very_many_searches():
    nav = huge_grid()
    assert all(len(nav.find_path((0, 0), (turn % 7, 0))) == turn % 7 + 1 for turn in range(70_000))


def test_answers_do_not_depend_on_what_was_asked_or_set_before():
    rng = np.random.default_rng(2)
    layer = random_layer(rng, 60, shares=(0.65, 0.35, 0, 0))
    used = mf.NavGrid(layer)
    used.set_weight([(0, 0), (1, 1)], [0.25, 0.5])
    used.set_weight((0, 0), None)
    used.set_weight((1, 1), 1)
    for start, goal in rng.integers(-5, 50, (150, 2, 2)):
        path = used.find_path(start, goal, closest=True)
        np.testing.assert_array_equal(path, mf.NavGrid(layer).find_path(start, goal, closest=True))
        used.is_reachable(goal, [start])


@pytest.fixture
def alarm():
    """Call a function as a signal's handler, as Python does for Ctrl-C, once the search is well under way."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("it needs an interval timer")
    before = signal.getsignal(signal.SIGVTALRM)

    def start(handler):
        signal.signal(signal.SIGVTALRM, handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)

    yield start
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)


LONG_SEARCHES = {
    "find_path": lambda nav: nav.find_path((0, 0), (1399, 1399)),
    "closest": lambda nav: nav.find_path((0, 0), (1500, 1500), closest=True),
    "is_reachable": lambda nav: nav.is_reachable((0, 0), [(1399, 1399)]),
    "reachable_cells": lambda nav: nav.reachable_cells((0, 0), max_cost=5000),
}


@pytest.mark.parametrize("search", LONG_SEARCHES)
def test_ctrl_c_stops_a_long_search_and_leaves_the_grid_usable(alarm, search):
    nav = mf.NavGrid(mf.TileMapLayer(tile_set()), rect=(0, 0, 1400, 1400))
    nav.set_weight((700, 0), 0.01)  # Now any cell may be on a short cut.
    alarm(signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        LONG_SEARCHES[search](nav)
    assert 0 < nav._graph.cells_read < 1400**2
    assert len(nav.find_path((0, 0), (900, 900))) == 901


def test_ctrl_c_stops_a_flow_field_and_it_searches_again(alarm):
    flow = huge_grid().flow_field((0, 0), rect=(0, 0, 1000, 1000))
    alarm(signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        flow.costs((0, 0))
    assert flow.costs((999 * 16, 0)) == 999


def test_a_signals_handler_cannot_search_the_grid_that_it_interrupted(alarm):
    nav = huge_grid()
    alarm(lambda *_: nav.find_path((0, 0), (1, 1)))
    with pytest.raises(RuntimeError, match="in the middle of a search"):
        nav.reachable_cells((0, 0))
    assert len(nav.find_path((0, 0), (1, 1))) == 2


@pytest.mark.parametrize("grid", ["square", "hexagons"])
def test_a_flow_field_leads_from_a_solid_cell_towards_a_nearest_open_one(grid):
    layer = random_layer(np.random.default_rng(7), 30, grid, (0.03, 0.97, 0, 0))
    nav = mf.NavGrid(layer)
    cells = layer.get_used_cells()
    walls, free = (layer.map_to_local(cells[nav.is_solid(cells) == is_solid]) for is_solid in (True, False))
    ways = nav.flow_field(layer.local_to_map(free[0])).directions(walls)
    offsets = free - walls[:, None]
    regular = (1, 16 / 11 * 0.75**0.5) if grid == "hexagons" else 1
    gaps = np.linalg.norm(offsets * regular, axis=-1)
    is_ahead = np.isclose(offsets / np.linalg.norm(offsets, axis=-1, keepdims=True), ways[:, None]).all(axis=-1)
    assert np.where(is_ahead, gaps, np.inf).min(axis=1) == pytest.approx(gaps.min(axis=1))


def test_a_flow_field_searches_again_only_when_its_own_part_changes(world):
    layer = level(world, "gggggg")[1]
    flow = mf.NavGrid(layer).flow_field((0, 0), rect=(0, 0, 4, 1))
    assert flow.costs([(56, 8), (72, 8), (1e300, 0)]).tolist() == [3, math.inf, math.inf]
    search = flow._flow
    layer.set_cell((5, 0), STONE)
    assert flow.costs((56, 8)) == 3
    assert flow._flow is search
    layer.set_cell((1, 0), STONE)
    assert flow.costs((56, 8)) == math.inf


def test_a_wall_without_a_weight_costs_one_once_it_is_opened():
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    tiles.add_custom_data("cost", float)
    layer = mf.TileMapLayer(tiles)
    layer.set_cell((0, 0), tiles.add_atlas(noise(0, 16, 16)).create_tile((0, 0), collision="full"))
    nav = mf.NavGrid(layer, weight="cost")
    nav.set_solid((0, 0), False)
    assert nav.get_weight((0, 0)) == 1


def test_a_far_road_is_taken_when_it_is_cheaper():
    nav = mf.NavGrid(mf.TileMapLayer(tile_set()), rect=(0, 0, 500, 500), diagonal_mode=mf.DiagonalMode.NEVER)
    road = (
        [(100, y) for y in range(100, 200)] + [(x, 200) for x in range(100, 111)] + [(110, y) for y in range(100, 200)]
    )
    nav.set_weight(road, 0.01)
    assert nav.path_cost(nav.find_path((100, 100), (110, 100))) == pytest.approx(2.1)
    nav.set_weight(road[0], 2)
    nav.set_weight(road, None)
    assert len(nav.find_path((100, 100), (110, 100))) == 11


def test_layers_data_buildings_and_overrides_decide_what_is_solid(world):
    ground = level(world, "gggggg.g")[1]
    ground.tile_set.add_custom_data("deep", bool)
    ground.tile_set.get_tile_data(pond := mf.Cell(0, 4, 0)).custom["deep"] = True
    ground.set_cell((1, 0), pond)
    walls, row = level(world, "..#")[1], [(x, 0) for x in range(9)]
    hut = world.spawn(mf.Building(), mf.Collider(mf.Box((8, 8)), layer=2), mf.Position((72, 8)))
    nav = mf.NavGrid([ground, walls])
    assert nav.is_solid(row).tolist() == [0, 1, 1, 0, 1, 0, 0, 0, 1]
    assert mf.NavGrid([ground, walls], mask=4, solid="deep", needs_ground=True).is_solid(row).tolist() == [
        0,
        1,
        0,
        0,
        0,
        0,
        1,
        0,
        1,
    ]
    assert nav.find_path((7, 0), (3, 0), closest=True).tolist() == [[7, 0], [6, 0], [5, 0]]
    world.despawn(hut)
    nav.set_solid([(2, 0), (7, 0)], [False, True])
    ground.set_cell((8, 0), GRASS)
    assert nav.is_solid(row).tolist() == [0, 1, 0, 0, 0, 0, 0, 1, 0]
    assert len(nav.find_path((6, 0), (2, 0))) == 5


def test_bad_grids_are_named(world):
    layer = level(world, "g")[1]
    layer.tile_set.add_custom_data("cost", float)
    for options, message in {
        "cost": "is 0; give each open tile",
        "cots": "did you mean 'cost'",
        "surface": "wrong type",
    }.items():
        with pytest.raises((ValueError, KeyError, TypeError), match=message):
            mf.NavGrid(layer, weight=options)
    with pytest.raises(ValueError, match="another size or shape"):
        mf.NavGrid([layer, mf.TileMapLayer(mf.TileSet((8, 8)))])
    assert mf.NavGrid(mf.TileMapLayer(tile_set())).find_path((0, 0), (0, 0)) is None


@pytest.mark.parametrize("grid", ["square", "hexagons"])
def test_points_in_tiles_agree_with_one_query_each(world, grid):
    rng = np.random.default_rng(5)
    layer = mf.TileMapLayer(tile_set(**GRIDS[grid]))
    layer.set_block(
        (0, 0), [[mf.Cell(0, rng.integers(6), 0).rotated(rng.integers(4)) for _ in range(6)] for _ in range(6)]
    )
    entity = world.spawn(layer, mf.Rotation(0.3), mf.Scale(1.5))
    _ = floor(world, 3)
    points = world.to_global(entity, rng.uniform(-10, 100, (300, 2)))
    assert world.physics.points_in_tiles(points).tolist() == [
        bool(len(world.physics.intersect_point(each))) for each in points
    ]
    assert not world.physics.points_in_tiles(points, mask=2).any()


def test_pairs_agree_with_a_table_of_distances(world):
    rng = np.random.default_rng(6)
    places = rng.integers(0, 60, (250, 2))
    radii = rng.integers(0, 4, 50)
    bullets = world.spawn_batch(
        200, mf.Position(places[:200] - (5, 0)), mf.Rotation(), parent=world.spawn(mf.Position((5, 0)))
    )
    enemies = world.spawn_batch(50, mf.Position(places[200:]))
    gaps = np.hypot(*(places[:200, None] - places[200:]).T).T
    found = world.physics.pairs_within(mf.Rotation, enemies, 2, other_radius=radii)
    expected = (gaps <= 2 + radii).nonzero()
    assert [each.tolist() for each in found] == [bullets[expected[0]].tolist(), enemies[expected[1]].tolist()]
    first, second = world.physics.pairs_within(enemies, enemies, 9)
    assert len(first) > 0
    assert (first != second).all()
    assert sorted(first) == sorted(second)
    assert len(world.physics.pairs_within([], enemies, 9)[0]) == 0


def test_the_cost_of_what_is_no_path_is_refused(world):
    grid = mf.NavGrid(level(world, "g#g", "ggg")[1])
    with pytest.raises(ValueError, match=r"from \(0, 0\) to \(2, 0\)"):
        grid.path_cost([(0, 1), (0, 0), (2, 0)])
    with pytest.raises(TypeError, match="path is None"):
        grid.path_cost(None)
    assert [grid.path_cost(path) for path in ([(0, 0), (1, 1)], [(0, 0)], [])] == [math.inf, 0, 0]


@pytest.mark.parametrize("usual", [0, 3])
def test_one_giant_does_not_widen_the_search_for_the_rest(world, monkeypatch, usual):
    from scipy import spatial

    class Counting(spatial.cKDTree):
        def sparse_distance_matrix(self, *arguments, **options):
            candidates.append(len(found := super().sparse_distance_matrix(*arguments, **options)))
            return found

    monkeypatch.setattr(spatial, "cKDTree", Counting)
    candidates = []
    places = np.random.default_rng(0).uniform(0, 500, (600, 2))
    ids = world.spawn_batch(600, mf.Position(places))
    radii = np.full(600, float(usual))
    radii[[7, 8, 450]] = 400, 30, 200
    found = world.physics.pairs_within(ids[:400], ids[400:], radii[:400], other_radius=radii[400:])
    own, other = (radii[:400, None] + radii[400:] >= np.hypot(*(places[:400, None] - places[400:]).T).T).nonzero()
    assert [each.tolist() for each in found] == [ids[own].tolist(), ids[400 + other].tolist()]
    assert sum(candidates) < 2 * len(own)


def test_many_goals_that_are_far_apart_each_get_their_own_answer():
    nav = mf.NavGrid(mf.TileMapLayer(tile_set()), rect=(-1100, 0, 3300, 1))
    nav.set_solid((1500, 0))
    xs = np.random.default_rng(0).integers(-3000, 3000, 2000)
    reachable = nav.is_reachable((0, 0), np.column_stack([xs, 0 * xs]))
    assert reachable.tolist() == ((xs >= -1100) & (xs < 1500)).tolist()
