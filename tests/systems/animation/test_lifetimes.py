import numpy as np
import pytest

import mainframe_ecs as mf


def test_each_entity_goes_in_the_tick_in_which_its_time_runs_out(world):
    ticks = np.random.default_rng(1).integers(1, 90, 50)
    entities = world.spawn_batch(50, mf.Lifetime(ticks / 60))
    world.add(entities[::2], mf.Position())
    for tick in range(1, 91):
        world.step()
        assert [world.is_alive(each) for each in entities] == (ticks > tick).tolist()


def test_children_go_too_and_a_pause_stops_the_count(world):
    parent = world.spawn(mf.Lifetime(0.1))
    child = world.spawn(mf.Lifetime(0.1), parent=parent)
    grandchild = world.spawn(mf.Position(), parent=child)
    world.paused = True
    world.step(20)
    assert world.get(parent, mf.Lifetime).seconds == 0.1
    world.paused = False
    world.step(6)
    assert not world.is_alive(grandchild)


def test_a_component_that_a_despawn_brings_in_runs_in_that_tick_even_if_it_is_the_first(world):
    world.spawn(mf.Lifetime(0))
    world.on_remove(mf.Lifetime, lambda entities: world.spawn(mf.RayCast((3, 4)), name="Ray"))
    world.step()
    assert world.get(world.find("Ray"), mf.RayCast).point.tolist() == [3, 4]


def test_nan_in_the_raw_column_is_named(world):
    world.spawn(mf.Lifetime())
    for (lifetimes,) in world.query(mf.Lifetime):
        lifetimes.seconds[:] = np.nan
    with pytest.raises(ValueError, match=r"Lifetime\.seconds of entity 1 is nan"):
        world.step()
