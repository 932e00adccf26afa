"""`on_add` and `on_remove`, and despawning twice."""

import esper
import numpy as np
import pytest

import mainframe_ecs as mf


class Enemy(mf.Component):
    requires = (mf.Position,)
    health: int = 10


class Loot(mf.Component):
    worth: int = 1


class Note:
    pass


def watch(world, kind):
    log = []
    world.on_add(kind, lambda ids: log.append(("add", ids.tolist())))
    world.on_remove(kind, lambda ids: log.append(("remove", ids.tolist())))
    return log


@pytest.mark.parametrize(("kind", "make"), [(Enemy, Enemy), (mf.Position, Enemy), (Note, Note), (mf.Text, mf.Text)])
def test_handlers_hear_of_gains_and_losses_but_not_of_replacements(world, kind, make):
    log = watch(world, kind)
    first = world.spawn(make())
    second = world.spawn()
    world.add([first, second], make())
    world.set(first, make())
    world.remove([first], make, kind)
    world.remove(first, make, kind)
    world.despawn([first, second])
    assert log == [("add", [first]), ("add", [second]), ("remove", [first]), ("remove", [second])]


def test_a_handler_reads_the_values_and_the_name(world):
    seen = []
    world.on_add(Enemy, lambda ids: seen.append((world.name(ids[0]), world.get(ids, Enemy).health.tolist())))
    world.on_remove(Enemy, lambda ids: seen.append(world.global_position(ids).tolist()))
    camp = world.spawn(mf.Position((10, 0)))
    world.spawn(Enemy(7), mf.Position((1, 2)), parent=camp, name="Grunt")
    world.despawn(camp)
    assert seen == [("Grunt", [7]), [[11, 2]]]


def test_a_batch_is_one_call(world):
    log = watch(world, Enemy)
    crowd = world.spawn_batch(50, Enemy())
    world.despawn(crowd[::-1])
    assert log == [("add", crowd.tolist()), ("remove", crowd.tolist())]


def test_in_a_query_loop_they_come_with_the_changes_and_in_their_order(world):
    old = world.spawn(Enemy())
    log = watch(world, Enemy)
    for _ in world.query(Enemy):
        new = world.spawn(Enemy())
        world.despawn([old, new])
        world.despawn(old)
        assert log == []
    assert log == [("add", [new]), ("remove", [old, new])]


def test_on_add_sees_the_whole_of_a_scene(world):
    counts = []
    world.on_add(Enemy, lambda ids: counts.append(world.get(world.children(ids[0]), Loot).worth.sum()))
    world.instantiate(mf.Scene("Goblin", [Enemy()], [mf.Scene("", [Loot(2)]), mf.Scene("", [Loot(3)])]))
    assert counts == [5]


def test_a_handler_may_change_the_world(world):
    world.on_add(Enemy, lambda ids: world.add(ids, Loot(4)))

    @world.on_remove(Enemy)
    def drop(ids):
        world.despawn(ids)
        world.spawn_batch(len(ids), Loot(world.get(ids, Loot).worth), mf.Position(world.global_position(ids)))

    world.despawn(world.spawn_batch(3, Enemy(), mf.Position([(1, 0), (2, 0), (3, 0)])))
    loot = world.entities(Loot)
    assert world.count(Enemy) == 0
    assert world.get(loot, Loot).worth.tolist() == [4, 4, 4]
    assert sorted(world.global_position(loot)[:, 0]) == [1, 2, 3]


def test_a_handler_can_save_a_child_which_is_then_not_reported(world):
    bearer = world.spawn(Enemy())
    saved = world.spawn(Loot(), parent=bearer)
    lost = world.spawn(Loot(), parent=bearer)
    world.on_remove(Enemy, lambda ids: world.set_parent(saved, None))
    log = watch(world, Loot)
    world.despawn(bearer)
    assert world.is_alive([saved, lost]).tolist() == [True, False]
    assert log == [("remove", [lost])]


def test_what_a_handler_puts_under_a_dying_entity_is_reported_too(world):
    stray = world.spawn(Loot())
    world.on_remove(Enemy, lambda ids: world.set_parent(stray, ids[0]))
    log = watch(world, Loot)
    world.despawn(world.spawn(Enemy()))
    assert log == [("remove", [stray])]


def test_a_handler_that_fails_stops_neither_the_change_nor_other_handlers(world):
    world.on_remove(Enemy, lambda ids: 1 / 0)
    log = watch(world, Enemy)
    enemy = world.spawn(Enemy())
    with pytest.raises(ZeroDivisionError, match=r"handler '<lambda>' of Enemy"):
        world.despawn(enemy)
    assert not world.is_alive(enemy)
    assert log[-1] == ("remove", [enemy])


def test_an_endless_chain_is_refused(world):
    world.on_add(Enemy, lambda ids: world.spawn(Enemy()))
    with pytest.raises(RecursionError, match="keep adding or removing Enemy"):
        world.spawn(Enemy())
    assert world.count(Enemy) == world.stats.entities


def test_a_restore_calls_none(world):
    world.spawn(Enemy())
    snapshot = world.snapshot()
    log = watch(world, Enemy)
    world.restore(snapshot)
    later = world.spawn(Enemy())
    assert log == [("add", [later])]


def test_what_esper_deletes_is_reported(world):
    enemy = world.spawn(Enemy(), Note())
    log = watch(world, Enemy)
    world.system()(lambda world, dt: esper.delete_entity(enemy))
    world.step()
    assert log == [("remove", [enemy])]


def test_off_and_bad_arguments(world):
    log = []
    handler = world.on_add(Enemy, log.append)
    world.off(Enemy, handler)
    world.spawn(Enemy())
    assert log == []
    with pytest.raises(ValueError, match="does not handle Enemy"):
        world.off(Enemy, handler)
    with pytest.raises(TypeError, match=r"Timeout is an event.*world\.on"):
        world.on_add(mf.Timeout, handler)
    with pytest.raises(TypeError, match="5 cannot be called"):
        world.on_remove(Enemy, 5)


@pytest.mark.parametrize("seed", range(5))
def test_a_set_kept_by_handlers_follows_random_edits(world, seed):
    rng = np.random.default_rng(seed)
    known = set()

    @world.on_add(Enemy)
    def enter(ids):
        assert known.isdisjoint(ids.tolist())
        known.update(ids.tolist())

    @world.on_remove(Enemy)
    def leave(ids):
        for entity in ids.tolist():
            known.remove(entity)

    def edit():
        some = rng.permutation(world.entities())[: rng.integers(1, 4)]
        match rng.integers(5) if len(some) else 0:
            case 0:
                world.spawn_batch(3, Enemy())
            case 1:
                world.spawn(Enemy(), parent=some[0])
            case 2:
                world.add(some, Enemy(), Loot())
            case 3:
                world.remove(some, Enemy)
            case 4:
                world.despawn(some)

    for _ in range(150):
        edit()
        for _ in world.query(Loot):
            edit()
            edit()
        assert sorted(known) == world.entities(Enemy).tolist()


def test_despawning_again_is_harmless_until_the_tick_ends(world):
    parent = world.spawn()
    child = world.spawn(parent=parent)
    successors = []

    @world.system(mf.Stage.UPDATE)
    def first(world, dt):
        world.despawn(parent)
        successors.extend(world.spawn_batch(2))

    @world.system(mf.Stage.LATE_UPDATE)
    def second(world, dt):
        world.despawn(child)
        world.despawn([parent, successors[0], child, child])
        with pytest.raises(mf.DeadEntityError, match="entity 99 "):
            world.despawn([parent, 99])

    with pytest.raises(mf.DeadEntityError, match=f"entity {parent} "):
        world.step(2)
    assert world.tick == 1
    assert world.is_alive(successors).tolist() == [False, True]


def test_so_is_despawning_again_among_the_handlers_of_one_emit(world):
    enemy = world.spawn()
    world.on(mf.Timeout, lambda event: world.despawn(event.entity))
    world.emit(mf.Timeout(entity=[enemy, enemy]))
    with pytest.raises(mf.DeadEntityError):
        world.despawn(enemy)
