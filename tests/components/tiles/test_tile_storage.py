"""Bounded layers, and streamed ones."""

import numpy as np
import pytest
from kit import GRASS, GREEN, STONE, level, tile_set, xy

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.edits import LayerEdits
from mainframe_ecs.components.tiles.pool import RECORD


def test_a_dense_layer_is_filled_anchored_and_keeps_its_chunks(world):
    _, layer = level(world, bounds=(2, 1, 20, 3), fill=GRASS, anchor=mf.Anchor.BOTTOM_CENTER, all_solid=True)
    picture = mf.render(world, rect=(-170, -58, 340, 68))
    assert (picture[10:-10, 10:-10] == GREEN).all()
    assert picture.any(axis=2).sum() == 320 * 48
    assert layer.map_to_local((2, 1)).tolist() == [-152, -40]
    assert layer.local_to_map((159, -1)).tolist() == [21, 3]
    assert world.physics.raycast((1, 50), (1, -50)).cell == (12, 3)
    layer.fill_rect(layer.bounds, mf.EMPTY)
    world.step()
    assert world.stats.chunks == 2
    assert layer.get_used_rect() == (0, 0, 0, 0)
    assert len(layer.get_flood((2, 1))) == 60


@pytest.mark.parametrize(
    "write",
    [
        lambda layer: layer.set_cell((4, 0), STONE),
        lambda layer: layer.set_cells([(0, 0), (4, 0)], STONE),
        lambda layer: layer.fill_rect((3, 0, 2, 1), STONE),
        lambda layer: layer.set_block((3, 0), mf.cells((1, 2))),
        lambda layer: layer.set_cell_color((4, 0), (1, 0, 0)),
    ],
)
def test_a_write_outside_the_bounds_is_refused_whole(world, write):
    _, layer = level(world, bounds=(0, 0, 4, 4), fill=GRASS)
    with pytest.raises(ValueError, match=r"reaches \(4, 0\), outside the layer's bounds \(0, 0, 4, 4\)"):
        write(layer)
    assert layer.get_cells(layer.get_used_cells()).tolist() == [GRASS] * 16


@pytest.mark.parametrize("options", [{"fill": GRASS}, {"anchor": mf.Anchor.CENTER}])
def test_fill_and_anchor_need_bounds(options):
    with pytest.raises(ValueError, match="give bounds"):
        mf.TileMapLayer(tile_set(), **options)


def ground(rect):
    """Stone below y = 0, with grass in every third column."""
    y, x = np.mgrid[rect[1] : rect[1] + rect[3], rect[0] : rect[0] + rect[2]]
    return np.where(y < 0, mf.EMPTY, np.where((x % 3 == 0) & (y > 0), GRASS, STONE))


def streamed(world, provider=ground, **options):
    calls = []
    _, layer = level(world, provider=lambda rect: calls.append(rect) or provider(rect), **options)
    world.viewport.window_size = (500, 200)
    return layer, world.get(world.spawn(mf.Camera(), mf.Position((128, 128))), mf.Position), calls


def test_chunks_load_from_the_middle_out_within_the_budget_and_only_once(world):
    layer, _, calls = streamed(world, load_budget=4)
    counts = [world.step() or world.stats.chunks_loaded for _ in range(5)]
    assert counts == [4, 4, 4, 3, 0]
    assert calls[0] == (0, 0, 16, 16)
    assert len(set(calls)) == 15
    assert np.array_equal(layer.get_block((-32, -16, 80, 48)), ground((-32, -16, 80, 48)))
    assert layer.is_loaded((0, -1))
    assert not layer.is_loaded((48, 0))
    assert layer.get_cell((48, 0)) == mf.EMPTY


def test_chunks_unload_behind_but_edited_ones_are_never_lost(world):
    layer, camera, calls = streamed(world)
    world.step(5)
    layer.set_cell((1, 0), GRASS)
    layer.fill_rect((16, 0, 16, 16), mf.EMPTY)
    layer.set_cell_color((-1, 0), (1, 0, 0))
    layer.set_cell((5000, 0), GRASS)  # loads first, so the rest of that chunk is the provider's
    for camera.xy in [(x, 128) for x in range(0, 20000, 200)]:
        world.step()
    assert world.stats.chunks < 25
    assert not layer.is_loaded((0, 16))
    camera.xy = (128, 128)
    world.step(5)
    assert layer.get_cells([(1, 0), (20, 3), (5000, 0), (5001, 0), (1, 16)]).tolist() == [
        GRASS,
        mf.EMPTY,
        GRASS,
        STONE,
        STONE,
    ]
    assert layer.get_cell_color((-1, 0))[1] == 0
    assert calls.count((0, 0, 16, 16)) == 1
    assert calls.count((0, 16, 16, 16)) == 2
    layer.clear()
    world.step(5)
    assert layer.get_cell((1, 0)) == STONE


def test_pacing_over_a_border_loads_nothing_again(world):
    _, camera, calls = streamed(world)
    for camera.xy in [(0, 128), (20, 128)] * 20:
        world.step()
    assert len(calls) == len(set(calls))


def test_bodies_far_from_any_camera_get_their_ground_first(world):
    streamed(world, load_budget=1)
    crate = world.spawn(
        mf.Position((90_000, -20)), mf.RigidBody(velocity=(600, 0)), mf.Collider(mf.Box((10, 10)), friction=0)
    )
    world.step(300)
    assert xy(world, crate) == pytest.approx((93_000, -5.5), abs=2)


def test_streaming_does_not_depend_on_steps_or_drawing():
    logs = []
    for together in (1, 4):
        world = mf.World()
        _, camera, calls = streamed(world, load_budget=2)
        world.system()(lambda world, dt, camera=camera: setattr(camera, "xy", (world.tick * 90, 0)))
        for _ in range(40 // together):
            world.step(together)
            assert together == 1 or mf.render(world).any()
        logs.append(calls)
    assert logs[0] == logs[1]


def test_a_provider_is_asked_only_for_cells_inside_the_bounds(world):
    layer, _, calls = streamed(world, bounds=(3, 2, 20, 5))
    world.step(3)
    assert sorted(calls) == [(3, 2, 13, 5), (16, 2, 7, 5)]
    assert layer.get_used_rect() == (3, 2, 20, 5)


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (lambda: 1 / 0, ZeroDivisionError, r"loading the cells \(16, 0, 16, 16\) from the provider"),
        (lambda: mf.cells((4, 4)), ValueError, r"returned shape \(4, 4\); return cells of shape \(16, 16\)"),
        (lambda: np.zeros((16, 16)), TypeError, "the provider's result has dtype float64"),
    ],
)
def test_a_failing_provider_leaves_the_layer_unchanged(world, fault, error, message):
    broken = [True]
    layer, _, _ = streamed(world, lambda rect: fault() if broken and rect[:2] == (16, 0) else ground(rect))
    for attempt in (world.step, lambda: layer.fill_rect((0, 0, 20, 1), GRASS), lambda: layer.load_rect((0, 0, 20, 1))):
        with pytest.raises(error, match=message):
            attempt()
        assert len(layer.get_used_cells()) == 0
        assert not layer.is_loaded((0, 0))
    broken.clear()
    world.step()
    assert layer.get_cell((16, 0)) == STONE


@pytest.mark.parametrize(
    "write",
    [
        lambda layer: layer.set_cell((1, 1), STONE),
        lambda layer: layer.set_cells([(1, 1)], STONE),
        lambda layer: layer.fill_rect((0, 0, 3, 3), mf.EMPTY),
        lambda layer: layer.set_cell((99, 99), STONE),
        lambda layer: layer.set_cell_color((1, 1), (1, 0, 0)),
    ],
)
@pytest.mark.parametrize("original_writes", [True, False])
def test_a_copy_and_its_original_never_see_each_others_writes(world, write, original_writes):
    layer = mf.TileMapLayer(tile_set(), chunk_size=2)
    layer.fill_rect((0, 0, 6, 6), GRASS)
    layer.fill_rect((0, 4, 2, 2), mf.EMPTY)  # a tick will free this chunk, and move another into its slot
    writer, other = (layer, layer.copy())[:: 1 if original_writes else -1]
    before = other.get_block((0, 0, 100, 100))
    write(writer)
    world.spawn(writer)
    world.step()
    assert np.array_equal(other.get_block((0, 0, 100, 100)), before)
    assert other.get_cell_color((1, 1)).tolist() == [1, 1, 1, 1]


def test_the_chunk_component_describes_the_pools_records():
    assert mf.Chunk.dtype == RECORD


def test_editing_a_tile_set_reaches_only_the_layers_that_use_it(world):
    edited = mf.TileMapLayer(mf.TileSet())
    entity = world.spawn(edited)
    world.spawn(mf.TileMapLayer(mf.TileSet()))
    edits = LayerEdits(world._store)
    assert len(list(edits.take())) == 2
    for _ in range(2):
        edited.tile_set.add_physics_layer()
        assert list(edits.take()) == [(entity, edited)]
        assert not edits.take()
