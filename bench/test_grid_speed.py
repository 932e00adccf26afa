"""Footprints, paths and crowds."""

import heapq
import itertools
import math
import random
from functools import partial

import numpy as np
import pytest
import shapely
from scenes import add_solid_layer, cave

import mainframe_ecs as mf

ANGLES = np.arange(32) * 2 * np.pi / 32
EGG = (105 + 9 * np.cos(5 * ANGLES))[:, None] * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
START = (1, 1)
GOAL = (255, 255)


def cells_by_shapely():
    """Array calls on a prepared polygon. Only the cells on its edge are clipped."""
    polygon = shapely.Polygon(EGG + 8)
    shapely.prepare(polygon)
    left, top, right, bottom = (math.floor(edge / 16) for edge in polygon.bounds)
    y, x = np.mgrid[top : bottom + 1, left : right + 1].reshape(2, -1)
    boxes = shapely.box(16 * x, 16 * y, 16 * x + 16, 16 * y + 16)
    covered = shapely.contains(polygon, boxes)
    on_edge = shapely.intersects(polygon, boxes) & ~covered
    covered[on_edge] = shapely.area(shapely.intersection(polygon, boxes[on_edge])) >= 0.12 * 256
    return np.column_stack([x, y])[covered]


def test_footprint(race):
    shape = mf.Polygon(EGG)
    ours = partial(mf.footprint, shape, position=(8, 8), tile_size=(16, 16))
    race({"footprint": (ours, 30), "footprint shapely": (cells_by_shapely, 3)}, rounds=20)
    cells = mf.footprint(shape, position=(8, 8)).cells.tolist()
    assert cells == cells_by_shapely().tolist()
    assert len(cells) >= 150


def maze(kind):
    """Weights by `[y, x]`: a depth-first maze of 257x257, with a tenth of its inner walls knocked out for loops."""
    rng = random.Random(0)
    weights = np.full((257, 257), math.inf)
    trail = [START]
    weights[1, 1] = 1
    while trail:
        x, y = trail[-1]
        ways = [
            (a, b)
            for a, b in ((2, 0), (-2, 0), (0, 2), (0, -2))
            if 0 < x + a < 256 and 0 < y + b < 256 and weights[y + b, x + a] > 1
        ]
        if ways:
            a, b = rng.choice(ways)
            weights[y + b // 2, x + a // 2] = weights[y + b, x + a] = 1
            trail.append((x + a, y + b))
        else:
            trail.pop()
    chance = np.random.default_rng(0).random((2, 255, 255))
    between = np.indices((255, 255)).sum(axis=0) % 2 == 1
    if kind != "perfect":
        weights[1:-1, 1:-1][between & (chance[0] < 0.1)] = 1
    if kind == "weighted":
        weights[1:-1, 1:-1][chance[1] < 0.2] *= 3
    return weights


def a_star(weights):
    costs = {START: 0}
    came_from = {}
    queue = [(0, 0, START)]
    while queue:
        _, cost, cell = heapq.heappop(queue)
        if cell == GOAL:
            path = [cell]
            while path[-1] != START:
                path.append(came_from[path[-1]])
            return path[::-1], cost
        if cost > costs[cell]:
            continue
        x, y = cell
        for other in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if (total := cost + weights[other[1]][other[0]]) < costs.get(other, math.inf):
                costs[other] = total
                came_from[other] = cell
                heapq.heappush(queue, (total + abs(GOAL[0] - other[0]) + abs(GOAL[1] - other[1]), total, other))
    return None


@pytest.mark.parametrize("kind", ["loops", "perfect", "weighted"])
def test_maze(race, kind):
    """Both sides start cold, from the map alone."""
    weights = maze(kind)
    layer, _ = add_solid_layer(mf.World(), np.isinf(weights))
    heavy = np.argwhere(weights == 3)[:, ::-1]
    rows = weights.tolist()

    def ours():
        grid = mf.NavGrid(layer, diagonal_mode=mf.DiagonalMode.NEVER)
        if len(heavy):
            grid.set_weight(heavy, 3)
        return grid, grid.find_path(START, GOAL)

    race({f"maze {kind}": (ours, 5), f"maze {kind} heapq": (partial(a_star, rows), 1)}, rounds=10)
    grid, path = ours()
    assert grid.path_cost(path) == a_star(rows)[1]


@pytest.mark.parametrize("size", [64, 2048])
@pytest.mark.parametrize("name", ["short", "edited"])
def test_short_path(measure, name, size):
    patch = np.random.default_rng(1).random((64, 64)) < 0.2
    patch[20, 20] = patch[34, 38] = False
    layer, stone = add_solid_layer(mf.World(), np.tile(patch, (size // 64, size // 64)))
    grid = mf.NavGrid(layer)
    corner = size // 2 // 64 * 64
    flips = itertools.cycle([stone, mf.EMPTY])

    def work():
        if name == "edited":
            layer.set_cell((corner + 20, corner + 30), next(flips))
        return grid.find_path((corner + 20, corner + 20), (corner + 38, corner + 34))

    measure(f"{name} {size}", work, rounds=200)
    whole = grid.flow_field((corner + 38, corner + 34), rect=(corner, corner, 64, 64))
    assert grid.path_cost(work()) == pytest.approx(whole.costs(layer.map_to_local((corner + 20, corner + 20))))


def test_bullets(measure):
    world = mf.World()
    rng = np.random.default_rng(0)
    add_solid_layer(world, solid := cave(128))
    places = rng.uniform(0, 2047, (11_000, 2))
    bullets = world.spawn_batch(10_000, mf.Position(places[:10_000]))
    enemies = world.spawn_batch(1000, mf.Position(places[10_000:]))

    def work():
        return world.physics.points_in_tiles(world.global_position(bullets)), world.physics.pairs_within(
            bullets, enemies, 12
        )

    measure("bullets", work, rounds=50)
    inside, (hits, _) = work()
    assert inside.sum() == solid[tuple((places[:10_000] // 16).astype(int).T[::-1])].sum()
    assert len(hits) == (np.hypot(*(places[:10_000, None] - places[10_000:]).T) <= 12).sum()
