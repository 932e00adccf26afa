"""Isometric, half-offset and hexagonal grids, against Godot's worked values and against shapely."""

import itertools

import numpy as np
import pytest
import shapely
from kit import GRASS, RED, STONE, noise, pixel, plain, tile_set

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.cell_map import cells_of

SHAPES = (mf.TileShape.ISOMETRIC, mf.TileShape.HALF_OFFSET_SQUARE, mf.TileShape.HEXAGON)
GRIDS = [
    {"tile_shape": shape, "tile_layout": layout, "tile_offset_axis": axis}
    for shape, layout, axis in itertools.product(SHAPES, mf.TileLayout, mf.TileOffsetAxis)
] + [{}, *({"tile_shape": SHAPES[2], "hex_side_length": side, "tile_offset_axis": side % 2} for side in (3, 12))]
every_grid = pytest.mark.parametrize("grid", GRIDS, ids=lambda grid: "-".join(str(int(v)) for v in grid.values()))

# By axis and layout, with 64x32 tiles: map_to_local((2, 1)) and local_to_map((100, 38)) for each of SHAPES.
WORKED = """
192,32 192,48 192,40 1,2 1,1 1,1
160,32 160,48 160,40 1,1 1,1 1,1
192,32 192,48 192,40 0,2 1,1 1,1
96,80 96,144 96,112 2,0 3,-1 3,-1
128,0 128,-16 128,-8 0,2 1,2 1,2
64,64 64,112 64,88 2,0 2,-1 2,-1
96,48 160,48 128,48 2,1 1,0 1,0
96,64 160,64 128,64 2,0 1,1 1,1
192,32 352,32 272,32 0,2 0,1 0,1
96,80 160,80 128,80 2,0 1,0 1,0
128,0 224,0 176,0 0,2 0,1 0,1
64,64 96,64 80,64 2,0 1,0 1,0
""".strip().splitlines()


def outline(layer, cell):
    """A cell's polygon, from the shape's definition alone."""
    tiles = layer.tile_set
    side = {mf.TileShape.ISOMETRIC: 0, mf.TileShape.HEXAGON: tiles.hex_side_length or 8}.get(tiles.tile_shape, 16) / 2
    points = np.array([(0, -8), (8, -side), (8, side), (0, 8), (-8, side), (-8, -side)])
    return shapely.Polygon(points[:, :: -1 if tiles.tile_offset_axis else 1] + layer.map_to_local(cell))


def some_cells(size=7, share=1, seed=0):
    return np.argwhere(np.random.default_rng(seed).random((size, size)) < share) - size // 2


@pytest.mark.parametrize("row", range(12))
def test_worked_coordinates(row):
    values = [list(map(int, pair.split(","))) for pair in WORKED[row].split()]
    for number, shape in enumerate(SHAPES):
        layer = mf.TileMapLayer(mf.TileSet((64, 32), tile_shape=shape, tile_layout=row % 6, tile_offset_axis=row // 6))
        assert layer.map_to_local((2, 1)).tolist() == values[number]
        assert layer.local_to_map((100, 38)).tolist() == values[3 + number]


@every_grid
def test_a_point_lies_in_the_outline_of_its_cell(grid):
    layer = mf.TileMapLayer(tile_set(**grid))
    points = np.random.default_rng(0).uniform(-90, 90, (150, 2))
    assert all(
        outline(layer, cell).contains(shapely.Point(at))
        for at, cell in zip(points, layer.local_to_map(points), strict=True)
    )
    assert np.array_equal(layer.local_to_map(layer.map_to_local(some_cells())), some_cells())


@every_grid
def test_neighbours_are_the_cells_that_share_a_side_in_the_named_direction(grid):
    layer = mf.TileMapLayer(tile_set(**grid))
    for cell in [(0, 0), (1, 0), (0, -1), (-1, 1)]:
        sharing = [
            other
            for other in (some_cells(5) + cell).tolist()
            if 0 < outline(layer, other).intersection(outline(layer, cell)).length < 40
        ]
        assert sorted(layer.get_surrounding_cells(cell).tolist()) == sharing
        for way in cells_of(layer).grid.neighbors:
            x, y = np.sign(layer.map_to_local(layer.get_neighbor_cell(cell, way)) - layer.map_to_local(cell))
            assert way.name.rsplit("_", 1)[
                0
            ] == f"{['', 'BOTTOM', 'TOP'][int(y)]}_{['', 'RIGHT', 'LEFT'][int(x)]}".strip("_")


@every_grid
@pytest.mark.parametrize("way", ["dense", "sparse", "y-sorted", "reversed"])
def test_tiles_draw_from_the_top_down_and_none_is_culled_early(world, grid, way):
    texture = noise(0, 40, 30)
    tiles = mf.TileSet((16, 16), **grid)
    if grid.get("hex_side_length") == 3:
        tiles.hex_side_length = 4  # so that centres are whole pixels
    tiles.add_atlas(texture, region_size=(20, 30)).create_tiles_from_opaque_regions()
    layer = mf.TileMapLayer(
        tiles, chunk_size=3, x_draw_order_reversed=way == "reversed", y_draw_order_reversed=way == "reversed"
    )
    cells = some_cells(25, 0.1 if way == "sparse" else 0.8)
    layer.set_cells(cells, [mf.Cell(0, number % 2, 0) for number in range(len(cells))])
    world.spawn(layer, mf.CanvasItem(y_sort=way == "y-sorted"))
    expected = np.zeros((1400, 1400, 4), np.uint8)
    centres = layer.map_to_local(cells).astype(int)
    order = np.lexsort((*(cells.T[::-1] if way == "y-sorted" else [centres[:, 0]]), centres[:, 1]))
    for number in order[:: -1 if way == "reversed" else 1]:
        x, y = centres[number] + 700
        expected[y - 15 : y + 15, x - 10 : x + 10] = np.hsplit(texture.pixels, 2)[number % 2]
    renderer = mf.Renderer((64, 48))
    camera = world.spawn(mf.Camera())
    for x, y in ((0, 0), (33, 7), (-70, 45), (150, -60), (-9000, 0), (1, 1)):
        world.set(camera, mf.Position((x, y)))
        assert np.array_equal(
            renderer.render(world),
            expected[676 + y : 724 + y, 668 + x : 732 + x] if x > -999 else np.zeros((48, 64, 4)),
        )
    assert renderer.stats.draw_calls == 1


@pytest.mark.parametrize("grid", GRIDS[::5])
def test_scrolling_a_full_layer_sends_no_tiles_one_by_one(world, grid):
    layer = mf.TileMapLayer(tile_set(**grid))
    layer.fill_rect((-100, -100, 200, 200), GRASS)
    world.spawn(layer)
    renderer = mf.Renderer((320, 240))
    camera = world.spawn(mf.Camera())
    for x in range(0, 200, 20):
        world.set(camera, mf.Position((x, 0)))
        assert renderer.render(world)[..., 3].all()
        assert renderer.stats.tiles_drawn == 0


@every_grid
def test_collision_follows_the_cells_outlines(world, grid):
    layer = mf.TileMapLayer(tile_set(**grid), chunk_size=3)
    rng = np.random.default_rng(1)
    layer.set_cells(cells := some_cells(share=0.6), STONE)
    world.spawn(layer)
    solid = shapely.union_all([outline(layer, cell) for cell in cells])
    for start, end in rng.uniform(-70, 70, (12, 2, 2)):
        hit = world.physics.raycast(start, end)
        crossing = shapely.LineString([start, end]).intersection(solid)
        assert (hit is None) == crossing.is_empty
        if hit:
            assert hit.fraction * np.hypot(*end - start) == pytest.approx(
                shapely.Point(start).distance(crossing), abs=1e-6
            )
            assert outline(layer, hit.cell).distance(shapely.Point(hit.point)) < 1e-6
    from mainframe_ecs.systems.physics.debug import collision_lines

    world.physics.show_shapes = True
    lines, _ = collision_lines(world._store, cells_of(layer).grid.bounds((-9, -9, 9, 9)))
    assert np.abs(np.diff(lines)).sum() == pytest.approx(solid.length)


def test_bodies_slide_along_an_isometric_wall():
    world = mf.World(gravity=(0, 0))
    layer = mf.TileMapLayer(
        tile_set(tile_shape=mf.TileShape.ISOMETRIC, tile_layout=mf.TileLayout.DIAMOND_DOWN), chunk_size=2
    )
    layer.fill_rect((-9, 0, 60, 2), STONE)
    world.spawn(layer)
    walker = world.spawn(
        mf.Position((30, 0)), mf.CharacterBody(motion_mode=1, velocity=(0, 120)), mf.Collider(mf.Circle(4))
    )
    ball = world.spawn(mf.Position((0, -30)), mf.RigidBody(velocity=(0, 120)), mf.Collider(mf.Circle(4), friction=0))
    world.step(120)
    assert world.get(walker, mf.CharacterBody).real_velocity == pytest.approx([120 / 2**0.5] * 2)
    assert world.get(ball, mf.RigidBody).velocity == pytest.approx((60, 60), abs=0.05)


def test_a_sprite_sorts_between_hexagonal_rows(world):
    layer = mf.TileMapLayer(tile_set(tile_shape=mf.TileShape.HEXAGON))
    layer.set_cell((0, 1), STONE)  # its centre is at y = 20
    hero = world.spawn(mf.Sprite(plain(RED)), parent=world.spawn(layer, mf.CanvasItem(y_sort=True)))
    for y, in_front in ((19, False), (21, True)):
        world.set(hero, mf.Position((16, y)))
        assert (pixel(mf.render(world, rect=(16, 20, 1, 1)), 0, 0) == RED) == in_front


@every_grid
def test_lines_are_straight_and_unbroken(grid):
    layer = mf.TileMapLayer(tile_set(**grid))
    for start, end in np.random.default_rng(2).integers(-9, 9, (15, 2, 2)):
        for connected in (False, True):
            cells = layer.get_line(start, end, connected=connected)
            ways = cells_of(layer).grid.sides if connected else cells_of(layer).grid.neighbors
            assert cells[[0, -1]].tolist() == [start.tolist(), end.tolist()]
            assert np.any(
                [(layer.get_neighbor_cell(cells[:-1], way) == cells[1:]).all(axis=1) for way in ways], axis=0
            ).all()
            straight = shapely.LineString(layer.map_to_local([start, end]))
            assert shapely.distance(straight, shapely.points(layer.map_to_local(cells))).max() <= 12


@every_grid
def test_a_flood_matches_a_plain_search(grid):
    layer = mf.TileMapLayer(tile_set(**grid))
    layer.set_cells([*some_cells(16, 0.55), *layer.get_line((0, 0), (90, 30), connected=True)], GRASS)
    found = {(0, 0)}
    waiting = [(0, 0)]
    while waiting:
        new = {
            at for at in map(tuple, layer.get_surrounding_cells(waiting.pop()).tolist()) if layer.get_cell(at) == GRASS
        } - found
        found |= new
        waiting += new
    layer.flood_fill((0, 0), STONE)
    assert set(map(tuple, layer.get_used_cells_by_id(0, (1, 0)).tolist())) == found


@every_grid
def test_a_pasted_pattern_keeps_its_shape_wherever_it_goes(grid):
    layer = mf.TileMapLayer(tile_set(**grid))
    cells = some_cells(5, 0.5)
    layer.set_cells(cells, GRASS)
    pattern = layer.get_pattern(some_cells(5))
    source = layer.map_to_local(cells)

    def shape(points):
        return sorted((points - points.min(axis=0)).tolist())

    for origin in ((20, 20), (21, 20), (20, -21)):
        for changed, factors in ((pattern, (1, 1)), (pattern.flipped(h=True), (-1, 1)), (pattern.rotated(2), (-1, -1))):
            layer.clear()
            layer.set_pattern(origin, changed)
            assert shape(layer.map_to_local(layer.get_used_cells())) == shape(source * factors)
