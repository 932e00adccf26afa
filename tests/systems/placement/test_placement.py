import numpy as np
import pytest
from grids import GRIDS
from kit import GRASS, STONE, level, pixel, tile_set

import mainframe_ecs as mf

MEADOW = ["gggggg#", "gggggg#", "gggg..#"]


def at(x, y):
    return mf.Position((16 * x + 8, 16 * y + 8))


def plan(world, ground, rules, x, y, size=(48, 16), **options):
    return world.spawn(
        mf.Placement(ground, rules, follow_pointer=False, **options), mf.Collider(mf.Box(size)), at(x, y)
    )


@pytest.mark.parametrize(
    ("rule", "place", "passes"),
    [
        (mf.WithinBounds(), (0, 0), [0, 1, 1]),
        (mf.WithinBounds(), (4, 2), [1, 0, 0]),
        (mf.WithinBounds((0, 0, 2, 9)), (1, 5), [1, 1, 0]),
        (mf.OnTile("surface", "grass"), (5, 0), [1, 1, 0]),
        (mf.OnTile("surface", ["stone", ""]), (5, 2), [0, 0, 1]),
        (mf.ClearOf(), (5, 1), [1, 1, 0]),
        (mf.ClearOf(2), (5, 1), [1, 1, 1]),
        (mf.NextTo(mf.OnTile("surface", "stone")), (4, 0), [1, 1, 1]),
        (mf.NextTo(1), (3, 0), [0, 0, 0]),
        (mf.NextTo(1, count=2), (4, 0), [0, 0, 0]),
        (mf.NextTo(1, count=2, corners=True), (4, 0), [1, 1, 1]),
        (mf.CustomRule(lambda cells: cells[:, 0] != 2), (2, 0), [1, 0, 1]),
        (mf.CustomRule(lambda cells: False, mask=2), (2, 0), [1, 1, 1]),
    ],
)
def test_each_rule_judges_each_cell(world, rule, place, passes):
    result = world.check_placement(plan(world, level(world, *MEADOW)[0], rule, *place))
    assert result.passes.tolist() == passes
    assert result.ok == all(passes)
    assert result.failed_rules == ([] if all(passes) else [rule])


def test_rules_see_their_own_layers_and_thresholds_and_the_first_failure_is_named(world):
    ground, _ = level(world, *MEADOW)
    strict = mf.ClearOf(mask=1, thresholds=mf.Thresholds(box=0.005))
    house = plan(
        world, ground, [mf.OnTile("surface", "grass", mask=2), mf.WithinBounds((0, 0, 6, 1)), strict], 5, 1, (16.4, 16)
    )
    porch = world.spawn(mf.Collider(mf.Box((16, 48)), layer=2), parent=house)
    result = world.check_placement(house)
    assert result.cells.tolist() == [[5, 0], [4, 1], [5, 1], [6, 1], [5, 2]]
    assert result.first_failure.tolist() == [-1, -1, 1, 2, 0]
    assert result.contributors == [(porch,), (house,), (house, porch), (house,), (porch,)]
    assert result.failures[4].tolist() == [True, True, False]


def test_bodies_and_buildings_block_and_a_plan_blocks_nothing(world):
    ground, _ = level(world, *MEADOW)
    house = plan(world, ground, mf.ClearOf(), 2, 0)
    other = plan(world, ground, [], 2, 0)
    world.spawn(mf.Area(), mf.Collider(mf.Circle(40)), at(2, 0))
    world.spawn(mf.Collider(mf.Box((16, 16))), mf.Position((24, 23.6)))
    assert world.check_placement(house).ok
    assert not len(world.physics.intersect_point((40, 8)))
    world.remove(other, mf.Placement)
    assert world.check_placement(house).passes.tolist() == [0, 0, 0]
    world.add(other, mf.Building(), mf.Collider(mf.Box((24, 4))), at(4, 0))
    assert world.check_placement(house).passes.tolist() == [1, 1, 0]
    assert world.buildings_at(ground, [(2, 0), (3, 0)]).tolist() == [0, other]
    assert world.buildings_at(ground, (9, 9)) is None
    world.set(other, at(5, 0))
    assert world.check_placement(house).ok


def test_it_is_checked_again_only_when_something_that_it_sees_changes(world):
    ground, layer = level(world, *MEADOW)
    checks = []
    house = world.spawn(
        mf.Placement(ground, [mf.ClearOf(), mf.CustomRule(lambda cells: not checks.append(1))]),
        mf.Collider(mf.Box((48, 16))),
    )
    walker = world.spawn(mf.KinematicBody(velocity=(0, 10)), mf.Collider(mf.Circle(3)), at(40, 0))

    def count_after(change):
        checks.clear()
        change()
        world.step(5)
        return len(checks)

    assert count_after(lambda: world.input.point_at((35, 3))) == 1
    assert count_after(lambda: world.input.point_at((46, 12))) == 0
    assert count_after(lambda: world.spawn(mf.Collider(mf.Circle(3)), at(30, 30))) == 0
    assert count_after(lambda: world.input.point_at((50, 12))) == 1
    assert count_after(lambda: world.add(house, mf.Rotation(1))) == 1
    assert count_after(lambda: layer.set_cell((3, 0), STONE)) == 1
    assert count_after(lambda: world.set(walker, mf.KinematicBody(), at(3, 1))) == 1
    assert count_after(lambda: world.check_placement(house, afresh=True)) == 1


@pytest.mark.parametrize("grid", GRIDS)
def test_indicators_show_green_and_red_under_the_pointer(world, grid):
    layer = mf.TileMapLayer(tile_set(**GRIDS[grid]), enabled=False)
    ground = world.spawn(layer, mf.Position((100, 40)), mf.Scale(2))
    colors = {"pass_color": (0, 1, 0, 1), "fail_color": (1, 0, 0, 1)}
    house = world.spawn(
        mf.Placement(ground, mf.CustomRule(lambda cells: cells[:, 0] == 2), **colors),
        mf.Collider(mf.Circle(40)),
        mf.Rotation(1),
    )
    world.input.point_at(world.to_global(ground, layer.map_to_local((2, 3)) + 1))
    before = world.state_hash()
    world.step()
    result = world.check_placement(house)
    picture = mf.render(world)
    assert world.global_position(house) == pytest.approx(world.to_global(ground, layer.map_to_local((2, 3))))
    for nudge in [(0, 0), (4, 1), (-4, -1), (1, -4), (-1, 4)]:
        shown = [
            pixel(picture, *point)
            for point in world.to_global(ground, layer.map_to_local(result.cells) + nudge).astype(int)
        ]
        assert shown == [(0, 255, 0, 255) if passes else (255, 0, 0, 255) for passes in result.passes]
    assert 0 < result.passes.sum() < len(result.cells)
    assert world.stats.entities == 2
    assert before != world.state_hash()
    world.despawn(house)
    assert not mf.render(world).any()


def test_a_rule_may_read_another_layer(world):
    ground, _ = level(world, *MEADOW)
    soil = mf.TileMapLayer(tile_set())
    soil.set_cell((1, 0), GRASS)
    rule = mf.OnTile("surface", "grass", layer=world.spawn(soil, mf.Scale(2)))
    assert world.check_placement(plan(world, ground, rule, 2, 1)).passes.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (mf.OnTile("surfase"), "did you mean 'surface'"),
        (mf.OnTile("surface"), "give a str"),
        (mf.CustomRule(lambda cells: np.ones(2, bool), name="odd"), "'odd' gave .* for 3 cells"),
        (len, "give a Rule"),
    ],
)
def test_a_bad_rule_is_named(world, rule, message):
    ground, _ = level(world, *MEADOW)
    with pytest.raises((KeyError, TypeError, ValueError), match=message):
        world.check_placement(plan(world, ground, rule, 1, 1))


def test_a_collider_on_no_layer_is_still_judged(world):
    ground, _ = level(world, *MEADOW)
    house = world.spawn(
        mf.Placement(ground, mf.WithinBounds(), follow_pointer=False), mf.Collider(mf.Box((48, 16)), layer=0), at(0, 0)
    )
    assert world.check_placement(house).passes.tolist() == [False, True, True]


def test_a_spawned_layer_stands_for_its_entity(world):
    ground, layer = level(world, *MEADOW)
    house = plan(world, layer, mf.OnTile("surface", "grass", layer=layer), 2, 0)
    assert world.get(house, mf.Placement).layer == ground
    assert world.check_placement(house).ok
    shed = world.spawn(mf.Building(), mf.Collider(mf.Box((16, 16))), at(1, 1))
    assert world.buildings_at(layer, (1, 1)) == shed
    with pytest.raises(ValueError, match="spawn it first"):
        mf.Placement(layer.copy())
    with pytest.raises(ValueError, match="another world"):
        mf.World().buildings_at(layer, (1, 1))
    with pytest.raises(TypeError, match=r"world.get\(\d+, mf.TileMapLayer\)"):
        mf.NavGrid(ground)
