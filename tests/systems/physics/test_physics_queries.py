"""Queries and tile geometry, against shapely and against the pictures."""

import numpy as np
import pytest
import shapely
from kit import ELL, GRASS, STONE, floor, level, pixel
from physics_kit import SHAPES, placed, rubble

import mainframe_ecs as mf
from mainframe_ecs.components.math.affine import IDENTITY
from mainframe_ecs.components.math.polygons import convex_pieces, simple_polygon
from mainframe_ecs.systems.physics.colliders import Colliders
from mainframe_ecs.systems.physics.outlines import trace


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("chunk_size", [1, 4, 16])
def test_the_outline_is_the_border_of_the_solid(world, seed, chunk_size):
    _, _, cells = rubble(world, seed, chunk_size=chunk_size)
    solid = shapely.union_all(list(cells.values()))
    colliders = world._store.service(Colliders)
    colliders.update()
    (field,) = [body.field for body in colliders.tile_bodies()]
    links = []
    for key in field.pool.slot_of:
        for before, points, after, *_ in trace(field, key, IDENTITY._replace(origin=field.anchor_of(key))):
            line = [complex(*before), *np.frombuffer(points, complex), complex(*after)]
            links += zip(line, line[1:], line[2:], line[3:], strict=False)
    before, start, end, after = np.array(links).T
    assert np.abs(end - start).sum() == pytest.approx(solid.length)
    middles = start + (end - start) * 0.377
    outward = (end - start) / np.abs(end - start) * -1j
    for side, inside in ((0.01, False), (-0.01, True)):
        assert (
            shapely.contains_xy(solid, (middles + outward * side).real, (middles + outward * side).imag) == inside
        ).all()
    for corner, ghost in ((end, after), (start, before)):
        along = corner + (ghost - corner) / np.abs(ghost - corner) * 0.5
        assert shapely.distance(solid.boundary, shapely.points(along.real, along.imag)).max() < 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_rays_match_shapely(world, seed):
    entity, _, cells = rubble(world, seed)
    solid = shapely.union_all(list(cells.values()))
    hits = 0
    for start, end in np.random.default_rng(seed).uniform(-160, 160, (80, 2, 2)):
        hit = world.physics.raycast(start, end)
        crossing = shapely.LineString([start, end]).intersection(solid)
        assert (hit is None) == crossing.is_empty
        if hit:
            hits += 1
            assert hit.fraction * np.hypot(*end - start) == pytest.approx(
                shapely.Point(start).distance(crossing), abs=1e-6
            )
            assert hit.entity == entity
            assert cells[hit.cell].distance(shapely.Point(hit.point)) < 1e-6
            assert hit.fraction == 0 or not solid.contains(
                shapely.Point(np.add(hit.point, np.multiply(hit.normal, 1e-4)))
            )
    assert hits > 30


@pytest.mark.parametrize("shape", range(len(SHAPES)))
def test_overlaps_with_tiles_match_shapely(world, shape):
    shape, geometry = SHAPES[shape]
    entity, _, cells = rubble(world, 1)
    for x, y, angle in np.random.default_rng(2).uniform(-110, 110, (60, 3)):
        expected = {at for at, cell in cells.items() if cell.intersects(placed(geometry, (x, y), angle))}
        assert {hit.cell for hit in world.physics.overlaps(shape, (x, y), rotation=angle)} == expected
        assert world.physics.intersect_shape(shape, (x, y), rotation=angle).tolist() == [entity] * bool(expected)


@pytest.mark.parametrize("moving", range(len(SHAPES)))
@pytest.mark.parametrize("still", range(len(SHAPES)))
def test_shape_casts_stop_exactly_at_first_touch(world, moving, still):
    rng = np.random.default_rng(moving * 9 + still)
    hits = 0
    entity = world.spawn(mf.Collider(SHAPES[still][0]), mf.Position((3, 2)), mf.Rotation(0.4))
    target = placed(SHAPES[still][1], (3, 2), 0.4)
    for angle, spin, *end in rng.uniform(-14, 14, (15, 4)):
        start = np.array([np.cos(angle), np.sin(angle)]) * 40
        hit = world.physics.shape_cast(SHAPES[moving][0], start, end, rotation=spin)

        def at(share, start=start, end=end, spin=spin):
            return placed(SHAPES[moving][1], start + (end - start) * share, spin)

        assert not any(at(share).intersects(target) for share in np.linspace(0, hit.fraction - 1e-4 if hit else 1, 25))
        if hit:
            hits += 1
            assert hit.entity == entity
            assert max(g.distance(shapely.Point(hit.point)) for g in (at(hit.fraction), target)) < 5e-3
    assert hits >= 3


def test_a_resting_shape_can_be_cast_along_the_floor(world):
    level(world, "." * 40 + "#", "#" * 41, origin=(0, -1))
    hit = world.physics.shape_cast(mf.Box((10, 10)), (5, -5), (1005, -5))
    assert hit.cell == (40, -1)
    assert hit.normal == (-1, 0)
    assert hit.point == (640, -5)
    assert hit.fraction == 0.63
    assert world.physics.shape_cast(mf.Box((10, 10)), (5, -4), (5, -100)).fraction == 0


@pytest.mark.parametrize("flags", range(8))
def test_opaque_pixels_and_point_queries_agree(world, flags):
    _, layer = level(world)
    layer.set_cell((0, 0), ELL._replace(alternative=flags * mf.FLIP_H))
    solid = [[len(world.physics.intersect_point((x + 0.5, y + 0.5))) for x in range(0, 16, 2)] for y in range(0, 16, 2)]
    assert np.array_equal(solid, mf.render(world, rect=(0, 0, 16, 16))[::2, ::2, 3] > 0)


@pytest.mark.parametrize(
    "fill",
    [
        np.pad(np.zeros((4, 4), bool), 2, constant_values=True),
        np.indices((8, 8)).sum(axis=0) % 2 == 0,
        np.eye(8, dtype=bool),
        np.random.default_rng(0).random((8, 8)) < 0.5,
    ],
)
def test_solid_exactly_where_the_grid_is(world, fill):
    _, layer = level(world, chunk_size=5)
    layer.set_block((-3, -3), np.where(fill, STONE, GRASS))
    for corner in (0.01, 15.99):
        found = [
            [len(world.physics.intersect_point((16 * x + corner, 16 * y + corner))) for x in range(-3, 5)]
            for y in range(-3, 5)
        ]
        assert np.array_equal(found, fill)


def test_a_ray_onto_the_seventh_of_ten_merged_tiles(world):
    entity, layer = floor(world, 10)
    hit = world.physics.raycast((100, -50), (100, 50))
    assert hit == mf.Hit(entity, (100, 0), (0, -1), (6, 0), 0.5)
    assert layer.get_cell_tile_data(hit.cell).custom["surface"] == "stone"
    assert layer.get_coords_for_collision(hit.point, hit.normal) == (6, 0)
    assert layer.get_coords_for_collision((100, -9), hit.normal) is None
    assert world.physics.raycast((96, -50), (96, 50)).cell == (6, 0)
    assert [hit.cell for hit in world.physics.overlaps(None, (100, 5))] == [(6, 0)]


def test_a_ray_finds_far_tiles_that_nothing_has_been_near(world):
    _, layer = level(world, "#")
    layer.set_cell((200_000, 5), STONE)
    assert world.physics.raycast((-1e9, 88), (1e9, 88)).cell == (200_000, 5)
    assert world.physics.raycast((-1e9, 500), (1e9, 500)) is None


def test_queries_follow_edits_and_the_layers_transform(world):
    entity, layer = floor(world, 4)
    world.add(entity, mf.Position((100, 0)), mf.Rotation(np.pi / 2), mf.Scale((2, -1)))
    hit = world.physics.raycast((0, 70), (200, 70))
    assert (hit.cell, *hit.point, *hit.normal) == ((2, 0), *map(pytest.approx, (100, 70, -1, 0)))
    layer.erase_cell((2, 0))
    assert world.physics.raycast((0, 70), (200, 70)) is None
    layer.set_cell((2, 0), GRASS)
    layer.all_solid = True
    assert world.physics.raycast((0, 70), (200, 70)).cell == (2, 0)
    for setting in ("enabled", "collision_enabled"):
        setattr(layer, setting, False)
        assert world.physics.raycast((0, 70), (200, 70)) is None
        setattr(layer, setting, True)


def test_masks_exclusions_areas_and_starting_inside(world):
    shooter, area, second, third = (
        world.spawn(mf.Position((x, 0)), mf.Collider(mf.Circle(4), layer=layer), *extra)
        for x, layer, *extra in ((0, 1), (20, 1, mf.Area()), (40, 2), (60, 4))
    )

    def first(**options):
        return world.physics.raycast((0, 0), (99, 0), **options).entity

    assert [first(), first(mask=5), first(exclude=second), first(areas=True)] == [second, third, third, area]
    assert first(hit_from_inside=True) == shooter
    assert world.physics.intersect_shape(mf.Box((200, 2)), (0, 0), exclude=[third]).tolist() == [shooter, second]
    world.get(second, mf.Collider).enabled = False
    assert first() == third


@pytest.mark.parametrize("seed", range(10))
def test_concave_and_long_polygons_split_into_small_convex_pieces(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(5, 40)
    angles = (np.arange(count) + rng.random(count) * 0.9) * 2 * np.pi / count
    radii = rng.uniform(20 - seed * 2, 20, count)
    points = np.column_stack([np.cos(angles) * radii, np.sin(angles) * radii])[:: rng.choice([1, -1])]
    pieces = [
        shapely.Polygon([(p.real, p.imag) for p in piece]) for piece in convex_pieces(simple_polygon(points, "it"))
    ]
    assert all(len(p.exterior.coords) <= 9 and p.convex_hull.area == pytest.approx(p.area) for p in pieces)
    assert sum(piece.area for piece in pieces) == pytest.approx(shapely.Polygon(points).area)
    assert shapely.union_all(pieces).symmetric_difference(shapely.Polygon(points)).area < 1e-9
    assert len(pieces) < count - 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: mf.Box((0, 4)), r"\(0.0, 4.0\); give a width and a height above zero"),
        (lambda t: mf.Circle(np.nan), "Circle.radius is nan"),
        (lambda t: mf.Capsule(4, 6), "Capsule.height is 6; give a finite number of 8"),
        (lambda t: mf.Segment((1, 1), (1, 1)), "two different points"),
        (lambda t: mf.Polygon([(0, 0), (1, 1), (2, 2)]), "lie on one line"),
        (lambda t: mf.Polygon([(0, 0), (4, 4), (4, 0), (0, 4)]), "crosses itself"),
        (lambda t: mf.Polygon([(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)]), "crosses itself"),
        (lambda t: mf.Collider((10, 10)), "is 10; give a Shape"),
        (lambda t: mf.Collider(mf.Circle(1), layer=1 << 16), "65536.*16 collision layers"),
        (lambda t: mf.RigidBody(mass=0), "RigidBody.mass is 0"),
        (lambda t: t.add_physics_layer(mask=-1), "16 collision layers"),
        (lambda t: setattr(t.get_tile_data(STONE), "collision", [(0, 0), (1, 1), (3, 3)]), r"tile \(1, 0\).*one line"),
        (
            lambda t: setattr(t.get_tile_data(STONE), "collision", mf.TilePolygon("full", physics_layer=1)),
            "add_physics_layer",
        ),
        (lambda t: mf.World().physics.raycast((0, np.nan), (1, 1)), r"start is \(0, nan\)"),
    ],
)
def test_bad_input(world, call, message):
    entity, layer = floor(world)
    with pytest.raises((ValueError, TypeError), match=message):
        call(layer.tile_set)
    assert world.physics.intersect_point((1, 1)).tolist() == [entity]


def test_debug_lines_show_the_outline_and_the_shapes(world):
    _, layer = level(world, "##", origin=(1, 1))
    world.spawn(mf.Position((24, 48)), mf.Collider(mf.Circle(8)), mf.Area())
    plain = mf.render(world, rect=(0, 0, 64, 64))

    def lines():
        return (mf.render(world, rect=(0, 0, 64, 64)) != plain).any(axis=2)

    layer.collision_visibility_mode = mf.DebugVisibility.FORCE_SHOW
    assert lines()[16, 17:47].all()
    assert not lines()[18:31, 18:47].any()
    assert not lines()[36:].any()
    world.physics.show_shapes = True
    layer.collision_visibility_mode = mf.DebugVisibility.FORCE_HIDE
    y, x = lines().nonzero()
    assert len(x) > 40
    assert np.hypot(x + 0.5 - 24, y + 0.5 - 48) == pytest.approx(8, abs=1)
    assert pixel(mf.render(world, rect=(0, 0, 64, 64)), x[0], y[0]) == (110, 255, 110, 255)


@pytest.mark.parametrize(
    ("start", "end", "point"),
    [
        ((32, 32), (200, 32), (64, 32)),  # along the floor from a seam, to the wall
        ((32, 32), (-200, 32), (16, 32)),
        ((16, 32), (200, 32), (64, 32)),  # from the corner of the room
        ((32, 32), (32, 200), (32, 32)),  # down the seam
        ((32, 32), (200, 33), (32, 32)),  # into the floor, at a glancing angle
        ((40, 20), (1e300, 20), (64, 20)),
    ],
)
def test_rays_from_a_surface_and_to_far_away(world, start, end, point):
    level(world, "#####", "#...#", "#####")
    hit = world.physics.raycast(start, end)
    assert hit.point == pytest.approx(point)
    assert np.add(start, hit.fraction * np.subtract(end, start)) == pytest.approx(point)
