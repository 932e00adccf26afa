"""The broad phase follows the world, and its cost follows what changed and what is near."""

import numpy as np
import pytest
import shapely
from kit import STONE, floor, level, tile_set
from physics_kit import SHAPES, Walker
from shapely import affinity

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.edits import LayerEdits
from mainframe_ecs.systems.physics.colliders import Colliders


class Tag(mf.Component):
    pass


def colliders_of(world):
    return world._store.service(Colliders)


@pytest.mark.parametrize("seed", range(8))
def test_queries_match_shapely_through_random_changes(world, seed):
    rng = np.random.default_rng(seed)
    things = {}

    def one():
        return list(things)[rng.integers(len(things))]

    def spawn():
        shape = rng.integers(len(SHAPES))
        parent = one() if things and rng.random() < 0.4 else None
        collider = mf.Collider(SHAPES[shape][0], layer=int(rng.integers(4)))
        things[world.spawn(mf.Position(rng.uniform(-40, 40, 2)), collider, parent=parent)] = shape

    def reshape(entity):
        things[entity] = rng.integers(len(SHAPES))
        world.get(entity, mf.Collider).shape = SHAPES[things[entity]][0]

    def move_all():
        for (positions,) in world.query(mf.Position):
            positions.xy += rng.normal(size=positions.xy.shape) * 3

    def geometry(entity):
        (a, b, x), (c, d, y) = world.global_transform(entity)
        return affinity.affine_transform(SHAPES[things[entity]][1], (a, b, c, d, x, y))

    edits = [
        *[spawn] * 4,
        move_all,
        lambda: reshape(one()),
        lambda: world.despawn(one()),
        lambda: world.set(one(), mf.Position(rng.uniform(-40, 40, 2))),
        lambda: world.add(one(), mf.Rotation(rng.normal())),
        lambda: world.add(one(), mf.Scale(rng.choice([-1, 1], 2))),
        lambda: world.remove(entity, mf.Rotation) if world.has(entity := one(), mf.Rotation) else None,
        lambda: world.add(one(), Tag()),
        lambda: world.set_parent(one(), None),
        lambda: world.set(one(), mf.Collider, layer=int(rng.integers(4)), enabled=rng.random() < 0.8),
        lambda: world.restore(world.snapshot()),
    ]
    found = 0
    for _ in range(150):
        (edits[rng.integers(len(edits))] if things else spawn)()
        things = {entity: shape for entity, shape in things.items() if world.is_alive(entity)}
        at = rng.uniform(-40, 40, 2)
        mask = int(rng.integers(1, 4))
        solid = [
            e for e in sorted(things) if world.get(e, mf.Collider).enabled and world.get(e, mf.Collider).layer & mask
        ]
        expected = [entity for entity in solid if geometry(entity).intersects(shapely.box(*at - 20, *at + 20))]
        assert world.physics.intersect_shape(mf.Box((40, 40)), at, mask=mask).tolist() == expected
        found += len(expected)
    assert found > 20


def test_a_query_sees_every_kind_of_edit_to_tiles(world):
    def is_solid():
        return world.physics.points_in_tiles((8, 8))

    entity, layer = level(world)
    for edit, solid in (
        (lambda: layer.set_cell((0, 0), STONE), True),
        (lambda: layer.erase_cell((0, 0)), False),
        (world.step, False),
        (lambda: layer.fill_rect((-99, -99, 200, 200), STONE), True),
        (lambda: setattr(layer, "chunk_size", 5), True),
        (lambda: (layer.copy(), layer.erase_cell((0, 0))), False),
        (lambda: layer.set_cells([(0, 0)], STONE), True),
        (lambda: setattr(layer.tile_set.physics_layers[0], "layer", 0), False),
        (lambda: setattr(layer, "tile_set", tile_set()), True),
        (lambda: setattr(layer.tile_set.get_tile_data(STONE), "collision", ()), False),
        (lambda: setattr(layer, "all_solid", True), True),
        (lambda: world.add(entity, mf.Position((9000, 0))), False),
        (lambda: world.set(entity, mf.Position((0, 0))), True),
        (lambda: world.remove(entity, mf.TileMapLayer), False),
        (lambda: world.spawn(layer), True),
        (layer.clear, False),
    ):
        edit()
        assert is_solid() == solid


def test_a_tile_whose_polygon_reaches_absurdly_far_is_named_until_it_is_put_right(world):
    _, layer = floor(world)
    data = layer.tile_set.get_tile_data(STONE)
    data.collision = [(0, 0), (1e7, 0), (0, 8)]
    for _ in range(2):
        with pytest.raises(ValueError, match="reaches 625000 cells"):
            world.physics.intersect_point((8, 8))
    data.collision = "full"
    assert world.physics.points_in_tiles((8, 8))


def test_far_rooms_are_neither_searched_nor_looked_at_again(world):
    layers = [floor(world, 16) for _ in range(100)]
    for number, (entity, _) in enumerate(layers):
        world.add(entity, mf.Position((number * 1000, 0)))
    walker = Walker(world, (20, -8))
    colliders = colliders_of(world)
    edits = LayerEdits(world._store)
    walker.walk(60, 5)
    assert len(list(edits.take())) == 100
    placed = colliders.bodies_placed
    visited = colliders.tree.nodes_visited
    world.physics.raycast((5, -20), (5, 50))
    assert colliders.tree.nodes_visited - visited < 25
    walker.walk(60, 5)
    assert colliders.bodies_placed == placed
    assert list(edits.take()) == []
    layers[7][1].erase_cell((0, 0))
    assert list(edits.take()) == [layers[7]]


def test_a_crowd_whose_masks_exclude_each_other_is_never_paired(world):
    world.spawn_batch(500, mf.CharacterBody(velocity=(60, 0)), mf.Collider(mf.Circle(6), layer=2, mask=1))
    world.step()
    assert colliders_of(world).tree.nodes_visited == 500


def test_the_tree_stays_balanced(world):
    for x in range(1024):
        world.spawn(mf.Position((x * 20, 0)), mf.Collider(mf.Circle(4)))
    assert len(world.physics.intersect_point((0, 0))) == 1
    assert colliders_of(world).tree.height <= 15


def test_a_position_that_is_not_finite_is_named_until_it_is_put_right(world):
    entity = world.spawn(mf.Collider(mf.Circle(4)))
    for (positions,) in world.query(mf.Position):
        positions.xy[0, 0] = np.nan
    for _ in range(2):
        with pytest.raises(ValueError, match=f"Position.xy of entity {entity} is"):
            world.physics.intersect_point((0, 0))
    world.set(entity, mf.Position((0, 0)))
    assert world.physics.intersect_point((0, 0)).tolist() == [entity]


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e308, 1e18])
def test_wild_values_in_private_fields_do_no_harm(world, value):
    floor(world)
    deck = world.spawn(mf.KinematicBody(velocity=(60, 0)), mf.Collider(mf.Box((60, 8))), mf.Position((50, -30)))
    riders = [Walker(world, (40 + 20 * n, -42)) for n in range(2)]
    world.set_parent(riders[1].entity, world.spawn(mf.Position()))
    riders[0].walk(0, 10)
    for kind in (mf.CharacterBody, mf.KinematicBody):
        for column in world._store.columns(kind):
            for name in kind._fields:
                if name.startswith("_") or name.endswith("_normal"):
                    column.write(name)[:] = value if column.read(name).dtype.kind == "f" else 1
    riders[0].walk(30, 10)
    assert np.isfinite(world.global_position([deck, *(each.entity for each in riders)])).all()
