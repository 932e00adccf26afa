"""Global transforms against a walk up the tree."""

import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.systems.transforms.propagation import current_transforms
from mainframe_ecs.world import store_of


class Tag(mf.Component):
    pass


def ancestry(world, entity):
    return [] if entity is None else [entity, *ancestry(world, world.parent(entity))]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_origins_follow_random_moves_and_reparenting(seed, turned):
    rng = np.random.default_rng(seed)
    world = mf.World()
    if turned:
        world.spawn(mf.Rotation(1))
    entities = [world.spawn(mf.Position(), *[Tag()] * (number % 2)) for number in range(30)]
    for turn in range(120):
        entity, other = rng.choice(entities, 2).tolist()
        if (chance := rng.random()) < 0.4:
            if entity not in ancestry(world, other):
                world.set_parent(entity, other)
        elif chance < 0.7:
            world.set(entity, mf.Position(rng.integers(-9, 9, 2)))
        else:
            for (position,) in world.query(mf.Position):
                position.xy += rng.integers(-1, 2, position.xy.shape)
        expected = [sum(complex(*world.get(up, mf.Position).xy) for up in ancestry(world, each)) for each in entities]
        assert current_transforms(store_of(world)).origins[np.array(entities) & INDEX].tolist() == expected, turn


def test_a_crowd_with_only_positions_takes_its_parents_turn_and_scale():
    world = mf.World()
    parents = world.spawn_batch(2, mf.Position([(5, 0), (0, 7)]), mf.Rotation(), mf.Scale(2))
    crowd = world.spawn_batch(4, mf.Position((1, 0)), parent=parents[[0, 0, 1, 1]])
    world.step()
    world.set(parents, mf.Rotation([np.pi / 2, np.pi]))
    for (position,) in world.query(mf.Position, without=mf.Rotation):
        position.xy[:, 0] = 3
    transforms = current_transforms(store_of(world)).of(crowd & INDEX)
    assert transforms.origin == pytest.approx([5 + 6j, 5 + 6j, -6 + 7j, -6 + 7j])
    assert transforms.x == pytest.approx([2j, 2j, -2, -2])
    assert transforms.y == pytest.approx([-2, -2, -2j, -2j])


def test_a_few_ids_and_all_of_them_get_the_same_places():
    world = mf.World()
    rng = np.random.default_rng(3)
    ids = [world.spawn(mf.Position((1, 2)))]
    for _ in range(60):
        parts = mf.Position(rng.normal(0, 9, 2)), mf.Rotation(rng.normal()), mf.Scale(rng.uniform(0.5, 2, 2))
        ids.append(world.spawn(*parts[: rng.integers(4)], parent=ids[rng.integers(len(ids))]))
    every = world.global_position(ids)
    for start in range(0, 60, 5):
        assert world.global_position(ids[start : start + 5]) == pytest.approx(every[start : start + 5])
    assert world.global_position([]).shape == (0, 2)
