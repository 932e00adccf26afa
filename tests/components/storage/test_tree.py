"""The tree and global transforms, against plain lists and matrices."""

import numpy as np
import pytest

import mainframe_ecs as mf


class Tag(mf.Component):
    pass


def walk(children, parent):
    return [parent] * bool(parent) + [each for child in children[parent] for each in walk(children, child)]


def matrix(world, entity):
    x, y = world.get(entity, mf.Position).xy if world.has(entity, mf.Position) else (0, 0)
    angle = world.get(entity, mf.Rotation).angle if world.has(entity, mf.Rotation) else 0
    own = np.array([[np.cos(angle), -np.sin(angle), x], [np.sin(angle), np.cos(angle), y], [0, 0, 1]])
    parent = world.parent(entity)
    return own if parent is None or world.has(entity, mf.CanvasLayer) else matrix(world, parent) @ own


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_match_lists_and_matrices(world, seed):
    rng = np.random.default_rng(seed)
    children = {0: []}
    for _ in range(200):
        entity, other = rng.choice(list(children), 2).tolist()
        match rng.integers(9) if entity else 0:
            case 0 | 1 | 2:
                new = world.spawn(*[mf.Position(rng.normal(size=2))] * rng.integers(2), parent=entity or None)
                children[entity].append(new)
                children[new] = []
            case 3 if other in walk(children, entity):
                with pytest.raises(ValueError, match="cycle"):
                    world.set_parent(entity, other)
            case 3:
                children[world.parent(entity) or 0].remove(entity)
                children[other].append(entity)
                world.set_parent(entity, other or None)
            case 4:
                children[world.parent(entity) or 0].remove(entity)
                for each in walk(children, entity):
                    del children[each]
                world.despawn(entity)
            case 5:
                world.add(entity, mf.Position(rng.normal(size=2)))
            case 6:
                world.add(entity, [Tag(), mf.CanvasLayer(), mf.Rotation(rng.normal())][rng.integers(2 + seed % 2)])
            case 7:
                world.remove(entity, mf.CanvasLayer, mf.Rotation)
            case 8:
                for position, _ in world.query(mf.Position, Tag):
                    position.xy += 1
        everyone = walk(children, 0)
        assert world.entities().tolist() == sorted(everyone)
        assert [world.children(each).tolist() for each in everyone] == [children[each] for each in everyone]
        expected = np.reshape([matrix(world, each)[:2, 2] for each in everyone], (-1, 2))
        assert world.global_position(everyone) == pytest.approx(expected)
    ranks = world._store.tree.ranks()[np.array(everyone, np.int64).astype(np.uint32)]
    assert ranks.tolist() == list(range(len(everyone)))


def test_many_links_are_checked_together(world):
    a, b, c = world.spawn_batch(3).tolist()
    world.set_parent(b, a)
    with pytest.raises(ValueError, match="cycle"):
        world.set_parent([a, c], [c, b])
    world.set_parent([a, b], [b, c])  # a cycle only on the way
    assert world.parent([a, b, c]).tolist() == [b, c, 0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_any_length(world, order):
    chain = world.spawn_batch(200_000, mf.Position((1, 0)))[::order]
    world.set_parent(chain[1:], chain[:-1])
    world.step()
    world.set(chain, mf.Position((2, 0)))
    assert world.global_position(chain[-1:]).tolist() == [[400_000, 0]]
    assert world.global_position(chain[-1]).tolist() == [400_000, 0]
    world.despawn(chain[0])
    assert world.stats.entities == 0


def test_an_entity_that_waits_for_a_loop_is_where_its_parent_is(world):
    world.despawn(world.spawn(mf.Position((9, 9))))
    parent = world.spawn(mf.Position((3, 4)))
    world.step()
    for _ in world.query(mf.Position):
        child = world.spawn(mf.Position((1, 1)), parent=parent)
        assert world.global_position([child]).tolist() == [[3, 4]]
    assert world.global_position([child]).tolist() == [[4, 5]]
