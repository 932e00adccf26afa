import gc
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from kit import GRASS, STONE, flipbook, level

import mainframe_ecs as mf


@contextmanager
def traced():
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def in_use():
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


@pytest.mark.parametrize("share_of_trees", [0.1, 1])
def test_the_steady_state_allocates_little_and_keeps_nothing(world, share_of_trees):
    level(world)[1].fill_rect((0, 0, 256, 256), GRASS)
    objects, trees = level(world)
    trees.set_block((0, 0), np.where(world.rng.random((256, 256)) < share_of_trees, STONE, mf.EMPTY))
    world.set(objects, mf.CanvasItem(y_sort=True))
    places = mf.Position(world.rng.uniform((500, 500), (3000, 1900), (1000, 2)))
    world.spawn_batch(1000, mf.AnimatedSprite(flipbook(speed=10), autoplay="a"), places, parent=objects)
    camera = world.get(world.spawn(mf.Camera(), mf.Position((1200, 900))), mf.Position)
    renderer = mf.Renderer((1920, 1080))

    def play():
        camera.xy = (1200, 900)
        for _ in range(200):
            camera.xy += (6, 1.5)
            world.step()
            renderer.prepare(world)

    with traced():
        play()  # the reused arrays grow to the fullest view
        before = in_use()
        tracemalloc.reset_peak()
        play()
        peak = tracemalloc.get_traced_memory()[1]
        after = in_use()
    assert renderer.stats.sprites_drawn > 300
    assert peak - before < 256 * 1024
    assert after - before < 16 * 1024  # one kept array a tick would be more


def test_a_million_spawns_and_despawns_leave_memory_flat(world):
    frames = flipbook()
    parent = world.spawn()

    def churn(rounds):
        for _ in range(rounds):
            crowd = world.spawn_batch(5000, mf.AnimatedSprite(frames, autoplay="a"), parent=parent)
            world.step(dt=0.3)
            world.despawn(crowd)

    with traced():
        churn(3)
        before = in_use()
        churn(200)
        assert in_use() - before < 16 * 1024


@pytest.mark.parametrize("rows_at_once", [4096, 16])
def test_a_cell_costs_at_most_ten_bytes(world, rows_at_once):
    with traced():
        before = in_use()
        _, layer = level(world)
        for top in range(0, 4096, rows_at_once):
            layer.fill_rect((0, top, 4096, rows_at_once), GRASS)
        world.step()
        assert 8 <= (in_use() - before) / 4096**2 <= 10
