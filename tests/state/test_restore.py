"""A restored game goes on exactly as the unbroken one."""

import json
import os
import pickle
import subprocess
import sys

import bazaar
import esper
import numpy as np
import pytest
from folders import SUPPORT
from kit import GRASS, floor, level

import mainframe_ecs as mf
from mainframe_ecs.testing import ascii_level, capture_events

TICKS = 50
AHEAD = 6  # ticks that each restored game plays
ELSEWHERE = f"""
import json, sys, bazaar, mainframe_ecs as mf
results = []
for path in sys.argv[1:]:
    game = bazaar.Game(0)
    game.world.restore(mf.load(path))
    results.append([game.observed()[1], game.play({AHEAD})])
print(json.dumps(results))
"""


def unbroken(seed):
    """Return a snapshot after each tick, and what was observed then."""
    game = bazaar.Game(seed).populate()
    snapshots = []
    observed = []
    for _ in range(TICKS + AHEAD):
        observed += game.play(1)
        snapshots.append(game.world.snapshot())
    return snapshots[:TICKS], observed


@pytest.mark.parametrize("seed", range(3))
def test_a_save_at_every_tick_goes_on_exactly_in_another_process(seed, tmp_path):
    snapshots, observed = unbroken(seed)
    paths = [tmp_path / f"{tick}.mscene" for tick in range(TICKS)]
    for snapshot, path in zip(snapshots, paths, strict=True):
        mf.save(snapshot, path)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(SUPPORT), *sys.path]), "PYTHONHASHSEED": str(seed)}
    command = [sys.executable, "-W", "error", "-c", ELSEWHERE, *paths]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    for tick, (at_once, later) in enumerate(json.loads(result.stdout)):
        assert at_once == observed[tick][1], tick
        assert list(map(tuple, later)) == observed[tick + 1 : tick + 1 + AHEAD], tick


@pytest.mark.parametrize("seed", range(3, 7))
def test_one_world_can_go_back_to_any_tick_in_any_order(seed):
    snapshots, observed = unbroken(seed)
    game = bazaar.Game(99).populate()
    game.play(20)
    for tick in (each * 17 % TICKS for each in range(TICKS)):
        if tick % 3 == 0:
            assert snapshots[tick].children  # which turns its image into nodes
        game.world.restore(snapshots[tick])
        assert game.observed()[1] == observed[tick][1], tick
        assert game.play(AHEAD) == observed[tick + 1 : tick + 1 + AHEAD], tick


@pytest.mark.parametrize("through_a_file", [False, True])
def test_a_snapshot_from_a_system_goes_on_from_the_middle_of_its_tick(through_a_file, tmp_path):
    game = bazaar.Game(11).populate()
    snapshots = []
    game.in_mid_tick = lambda: (snapshots.append(game.world.snapshot()), game.log.clear())
    observed = game.play(TICKS)
    for tick, snapshot in enumerate(snapshots[:-2]):
        if through_a_file:
            mf.save(snapshot, tmp_path / "slot.mscene")
            snapshot = mf.load(tmp_path / "slot.mscene")
        again = bazaar.Game(0)
        again.in_mid_tick = again.log.clear
        again.world.restore(snapshot)
        again.world.step()
        assert again.observed() == observed[tick], tick
        again.in_mid_tick = lambda again=again: again.log.clear()
        assert again.play(2) == observed[tick + 1 : tick + 3], tick


def test_systems_that_are_added_after_a_restore_get_their_events(world):
    heard = []

    def listen(world, dt):
        heard.extend(world.events(bazaar.Shout).words)

    world.system()(listen)
    world.emit(bazaar.Shout(0, "once"))
    again = mf.World()
    again.restore(world.snapshot())
    again.system()(listen)
    again.step(2)
    assert heard == ["once"]


def test_handlers_hear_the_events_that_were_waiting_for_them(world):
    snapshots = []
    heard = []
    world.on(bazaar.Shout, lambda shout: shout.words == "a" and snapshots.append(world.snapshot()))
    world.system()(lambda world, dt: world.tick or world.emit(bazaar.Shout([0, 0], ["a", "b"])))
    world.step()
    again = mf.World()
    again.on(bazaar.Shout, lambda shout: heard.append(shout.words))
    again.restore(snapshots[0])
    again.step(2)
    assert heard == ["b"]


def test_a_handler_of_the_last_event_can_save_the_game(world, tmp_path):
    world.on(bazaar.Shout, lambda shout: mf.save(world.snapshot(), tmp_path / "slot.mscene"))
    world.system()(lambda world, dt: world.emit(bazaar.Shout(0, "save")))
    world.step()
    again = mf.World()
    heard = capture_events(again, bazaar.Shout)
    again.restore(mf.load(tmp_path / "slot.mscene"))
    again.step()
    assert not heard
    assert again.tick == 1


@pytest.mark.parametrize("ticks", [12, 25, 200])
def test_rigid_bodies_report_no_contact_that_the_unbroken_run_does_not(ticks, tmp_path):
    world, again = mf.World(), mf.World()
    crate = [mf.RigidBody(report_contacts=True), mf.Collider(mf.Box((16, 16)))]
    ascii_level(world, ".o...\n.o.o.\n#####", {"o": crate})
    world.step(ticks)
    mf.save(world.snapshot(), tmp_path / "slot.mscene")
    again.restore(mf.load(tmp_path / "slot.mscene"))
    heard = [capture_events(each, mf.ContactBegan, mf.ContactEnded) for each in (world, again)]
    for each in (world, again):
        each.step(20)
        each.get(each.entities(mf.RigidBody)[-1], mf.RigidBody).velocity = 0, -200
        each.step(60)
    expected, found = ([(type(event), event.entity, event.other) for event in each] for each in heard)
    assert len(expected) == 2
    assert found == expected


def test_a_layer_reports_a_change_once_whichever_side_of_the_snapshot_its_tick_is(world):
    entity, layer = level(world, "##")
    world.step()
    clean = world.snapshot()
    layer.set_cell((5, 5), GRASS)
    for snapshot, expected in ((world.snapshot(), [entity]), (clean, [])):
        world.restore(snapshot)
        world.step()
        assert world.events(mf.TileMapChanged).entity.tolist() == expected
    world.restore(clean)
    world.get(entity, mf.TileMapLayer).set_cell((6, 6), GRASS)
    world.step()
    assert len(world.events(mf.TileMapChanged)) == 1


def test_a_branch_can_be_left_out(world, tmp_path):
    floor(world)
    menu = world.spawn(mf.CanvasLayer(), name="Menu")
    button = world.spawn(mf.Text("Quit"), bazaar.Pet(menu, [lambda: None]), parent=menu)
    hero = world.spawn(bazaar.Pet(button), name="Hero")
    world.tween(button, mf.Text, "size", 40, 1)
    world.resources[list] = [1]
    mf.save(world.snapshot(without=[menu, list]), tmp_path / "slot.mscene")
    assert world.is_alive(button)
    again = mf.World()
    again.restore(mf.load(tmp_path / "slot.mscene"))
    world.despawn(menu)
    del world.resources[list]
    assert again.state_hash() == world.state_hash()
    assert again.get(hero, bazaar.Pet).owner == button
    assert again.spawn() == world.spawn()
    with pytest.raises(mf.DeadEntityError):
        world.snapshot(without=menu)


def test_a_snapshot_can_be_edited_and_pickled(world):
    hero = world.spawn(mf.Position((1, 2)), name="Hero")
    snapshot = pickle.loads(pickle.dumps(world.snapshot()))
    world.restore(snapshot)
    snapshot.find("Hero").get(mf.Position).xy = 3, 4
    snapshot.children.append(mf.Scene("Dog"))
    world.restore(snapshot)
    assert world.global_position(hero).tolist() == [3, 4]
    assert world.is_alive(world.find("Dog"))


def test_an_event_that_cannot_be_saved_is_named_and_stops_nothing(world, tmp_path):
    class Call(mf.Event):
        back: object

    world.emit(Call(lambda: None))
    world.emit(bazaar.Shout(0, "kept"))
    with pytest.warns(mf.FileWarning, match="the Call events that were yet to be read"):
        mf.save(world.snapshot(), tmp_path / "slot.mscene")
    world.restore(mf.load(tmp_path / "slot.mscene"))
    assert world.events(bazaar.Shout).words.tolist() == ["kept"]
    assert not len(world.events(Call))


@pytest.mark.parametrize("through_a_file", [False, True])
@pytest.mark.parametrize("immediate", [False, True])
def test_what_esper_has_deleted_stays_deleted(world, immediate, through_a_file, tmp_path):
    victim = world.spawn(mf.Text("a"))
    with world.esper_context():
        esper.delete_entity(victim, immediate)
        snapshot = world.snapshot()
    if through_a_file:
        mf.save(snapshot, tmp_path / "slot.mscene")
        snapshot = mf.load(tmp_path / "slot.mscene")
    again = mf.World()
    again.restore(snapshot)
    again.step()
    assert not again.is_alive(victim)


def test_a_restore_undoes_a_deletion_that_esper_has_yet_to_make(world):
    hero = world.spawn(mf.Text("a"))
    checkpoint = world.snapshot()
    world.system()(lambda world, dt: (esper.delete_entity(hero), world.restore(checkpoint)))
    world.step()
    assert world.is_alive(hero)


def test_what_is_left_out_may_be_arrays_of_ids_beside_classes(world):
    crowd = world.spawn_batch(3, mf.Position())
    world.resources[list] = []
    again = mf.World()
    again.restore(world.snapshot(without=[crowd[:2], list]))
    assert again.entities().tolist() == [crowd[2]]
    for wrong in ("Menu", None):
        with pytest.raises(TypeError, match=f"without holds {wrong!r}; give classes"):
            world.snapshot(without=wrong)


def test_faults_that_are_not_a_files_are_not_blamed_on_it(world, tmp_path):
    mf.save(world.snapshot(), path := tmp_path / "slot.mscene")
    with pytest.raises(TypeError, match="using holds 3"):
        mf.load(path, using=[3])
    world.rng = np.random.Generator(np.random.MT19937(1))
    with pytest.raises(ValueError, match="the world cannot be saved: its rng is"):
        mf.save(world.snapshot(), path)
    assert mf.load(path).name == "Root"
