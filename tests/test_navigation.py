import heapq
import itertools
import math

import numpy as np
import pytest
import shapely
from grids import GRIDS
from kit import GRASS, STONE, floor, level, noise, tile_set

import mainframe_ecs as mf
from mainframe_ecs.systems.navigation import regions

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
        for corner in layer._grid.corners if len(layer._grid.sides) == 4 and mode in needed else ():
            for cell, other in zip(weights, map(tuple, layer.get_neighbor_cell(cells, corner).tolist()), strict=True):
                if {cell, other} <= self.open.keys() and len(sides[cell] & sides[other] & self.open.keys()) >= needed[
                    mode
                ]:
                    self.steps[cell][other] = math.sqrt(2)

    def costs(self, start):
        found, queue = {}, [(0, start)] if start in self.open else []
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
    nav, cells = mf.NavGrid(layer, weight="cost", diagonal_mode=mode), layer.get_used_cells()
    for _ in range(2):
        model = Model(layer, mode)
        start = list(model.open)[rng.integers(len(model.open))]
        costs = model.costs(start)
        for goal in map(tuple, [*rng.choice(cells, 8).tolist(), *(start + rng.integers(-6, 7, (16, 2))).tolist()]):
            path = nav.find_path(start, goal)
            assert (path is not None, nav.is_reachable(start, goal)) == (goal in costs,) * 2
            if goal in costs:
                assert (tuple(path[0]), tuple(path[-1])) == (start, goal)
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
    entity, model = (
        world.spawn(layer, mf.Position((7, 9)), mf.Rotation(0.4)),
        Model(layer, mf.DiagonalMode.ONLY_IF_NO_OBSTACLES),
    )
    goals, starts = list(model.open)[40::200], list(model.open)[::17]
    nav = mf.NavGrid(layer, weight="cost")
    flow, points = nav.flow_field(goals), world.to_global(entity, layer.map_to_local(starts))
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
    nav, cells = mf.NavGrid(layer, rect=(-99, -99, 200, 200)), layer.get_used_cells()
    outline, walls = [(each.real, each.imag) for each in layer._grid.outline], cells[nav.is_solid(cells)]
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


@pytest.fixture
def cells_searched(monkeypatch):
    sizes, make = [], regions.Region.__init__
    monkeypatch.setattr(
        regions.Region, "__init__", lambda self, *more: (make(self, *more), sizes.append(self.weights.size))[0]
    )
    return sizes


def test_short_and_hopeless_searches_on_a_huge_map_read_little_of_it(cells_searched):
    layer = mf.TileMapLayer(tile_set())
    nav = mf.NavGrid(layer, rect=(0, 0, 10**6, 10**6))
    layer.set_cells(layer.get_rectangle((1010, 1000, 5, 5), filled=False), STONE)
    assert len(nav.find_path((1000, 1002), (1020, 1002))) == 21
    assert nav.find_path((1000, 1002), (1012, 1002)) is None
    assert nav.find_path((1000, 1002), (-5, 0)) is None
    assert sum(cells_searched) < 10_000
    cells_searched.clear()
    layer.set_cell((5000, 5000), STONE)
    assert (len(nav.find_path((1000, 1002), (1020, 1002))), cells_searched) == (21, [])


def test_a_far_goal_that_is_walled_in_is_given_up_at_once(cells_searched):
    layer = mf.TileMapLayer(tile_set())
    layer.set_cells(layer.get_rectangle((9000, 9000, 5, 5), filled=False), STONE)
    assert mf.NavGrid(layer, rect=(0, 0, 10**6, 10**6)).find_path((0, 0), (9002, 9002)) is None
    assert sum(cells_searched) < 10_000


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
    rng, layer = np.random.default_rng(5), mf.TileMapLayer(tile_set(**GRIDS[grid]))
    layer.set_block(
        (0, 0), [[mf.Cell(0, rng.integers(6), 0).rotated(rng.integers(4)) for _ in range(6)] for _ in range(6)]
    )
    entity, _ = world.spawn(layer, mf.Rotation(0.3), mf.Scale(1.5)), floor(world, 3)
    points = world.to_global(entity, rng.uniform(-10, 100, (300, 2)))
    assert world.physics.points_in_tiles(points).tolist() == [
        bool(len(world.physics.intersect_point(each))) for each in points
    ]
    assert not world.physics.points_in_tiles(points, mask=2).any()


def test_pairs_agree_with_a_table_of_distances(world):
    rng = np.random.default_rng(6)
    places, radii = rng.integers(0, 60, (250, 2)), rng.integers(0, 4, 50)
    bullets = world.spawn_batch(
        200, mf.Position(places[:200] - (5, 0)), mf.Rotation(), parent=world.spawn(mf.Position((5, 0)))
    )
    enemies = world.spawn_batch(50, mf.Position(places[200:]))
    gaps = np.hypot(*(places[:200, None] - places[200:]).T).T
    found, expected = (
        world.physics.pairs_within(mf.Rotation, enemies, 2, other_radius=radii),
        (gaps <= 2 + radii).nonzero(),
    )
    assert [each.tolist() for each in found] == [bullets[expected[0]].tolist(), enemies[expected[1]].tolist()]
    first, second = world.physics.pairs_within(enemies, enemies, 9)
    assert (len(first) > 0, (first != second).all(), sorted(first)) == (True, True, sorted(second))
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
    candidates, places = [], np.random.default_rng(0).uniform(0, 500, (600, 2))
    ids, radii = world.spawn_batch(600, mf.Position(places)), np.full(600, float(usual))
    radii[[7, 8, 450]] = 400, 30, 200
    found = world.physics.pairs_within(ids[:400], ids[400:], radii[:400], other_radius=radii[400:])
    own, other = (radii[:400, None] + radii[400:] >= np.hypot(*(places[:400, None] - places[400:]).T).T).nonzero()
    assert [each.tolist() for each in found] == [ids[own].tolist(), ids[400 + other].tolist()]
    assert sum(candidates) < 2 * len(own)
