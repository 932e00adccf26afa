"""Scripts: their waits, their ends, their errors, and what they mean for saving."""

import asyncio
import functools
import gc
import subprocess
import sys
import weakref

import esper
import pytest

import mainframe_ecs as mf
from mainframe_ecs.testing import run_until


class Hit(mf.Event):
    entity: mf.Entity
    weapon: str = ""
    place: mf.Vec2 = (0, 0)


@pytest.fixture
def world():
    return mf.World()


async def awaiting(wait):
    return await wait


async def guarded(world, log, name, seconds=100):
    try:
        await world.wait(seconds)
        return name
    finally:
        log.append(name)


async def failing(world):
    await world.wait()
    raise KeyError("lost")


def test_a_cutscene_of_a_time_a_tween_and_keyframes(world):
    swing = mf.Animation(length=1)
    swing.add_track("Leaf", mf.Rotation, "angle", times=[0, 1], values=[0, 2])
    door = world.spawn(mf.AnimationPlayer(mf.AnimationLibrary({"open": swing})))
    leaf = world.spawn(mf.Rotation(), parent=door, name="Leaf")
    ticks = []

    async def cutscene():
        ticks.append(world.tick)
        await world.wait(0.5)
        ticks.append(world.tick)
        await world.tween(leaf, mf.Position, "xy", (8, 0), 0.5)
        ticks.append(world.tick)
        world.get(door, mf.AnimationPlayer).play("open")
        await world.wait_for(mf.AnimationPlayerFinished, entity=door)
        ticks.append(world.tick)
        return world.get(leaf, mf.Rotation).angle

    script = world.start(cutscene(), owner=door)
    assert ticks == [0]
    world.step(130)
    assert ticks == [0, 29, 59, 119]
    assert script.done
    assert script.result == 2


def test_a_loop_over_an_event_misses_none_and_doubles_none(world):
    heard = []

    async def talk():
        for _ in range(3):
            world.emit(Hit(entity=[1, 2, 1], weapon="bow"))
            world.emit(Hit(entity=1, weapon="axe"))
            await world.wait()

    async def listen():
        while True:
            heard.append((await world.wait_for(Hit, entity=1)).weapon)

    world.emit(Hit(entity=1, weapon="too early"))
    world.after(0, lambda: world.start(talk()))
    world.start(listen())
    world.step(6)
    assert heard == ["bow", "bow", "axe"] * 3


def test_a_wait_hears_nothing_from_before_it(world):
    other = world.start(awaiting(world.wait_for(Hit)))
    world.emit(Hit(entity=1))
    late = world.start(awaiting(world.wait_for(Hit)))
    world.step(2)
    assert other.done
    assert not late.done


def test_an_event_of_a_late_stage_is_kept_for_the_next_step(world):
    world.system(mf.Stage.TRANSFORM)(lambda world, dt: world.emit(Hit(entity=world.tick + 1)))
    script = world.start(awaiting(world.wait_for(Hit)))
    world.step()
    world.step()
    assert script.result.entity == 1


def test_an_awaited_tween_says_whether_it_arrived(world):
    things = world.spawn_batch(5, mf.Rotation()).tolist()
    tweens = [world.tween(each, mf.Rotation, "angle", 1, 1) for each in things]
    scripts = [world.start(awaiting(tween)) for tween in tweens]
    world.step(10)
    tweens[1].cancel()
    world.stop_tweens(things[2])
    world.despawn(things[3])
    world.tween(things[4], mf.Rotation, "angle", 0, 1)
    world.step()
    assert [script.done for script in scripts] == [False, True, True, True, True]
    world.step(49)
    assert [script.result for script in scripts] == [True, False, False, False, False]
    assert [world.start(awaiting(tween)).result for tween in tweens] == [True, False, False, False, False]


def test_a_loop_over_a_tween_of_nobody_takes_a_tick_each_time(world):
    ticks = []

    async def pulse():
        while True:
            await world.tween([], mf.Rotation, "angle", 1, 1)
            ticks.append(world.tick)

    world.start(pulse())
    world.step(3)
    assert ticks == [0, 1, 2]


def test_the_first_of_several_cancels_the_calls_and_leaves_the_scripts(world):
    log = []
    apart = world.start(guarded(world, log, "apart"))
    race = world.wait_any(guarded(world, log, "slow"), apart, guarded(world, log, "quick", 0.1))
    script = world.start(awaiting(race))
    world.step(6)
    assert script.result == (2, "quick")
    assert log == ["quick", "slow"]
    assert not apart.done


def test_waits_nest(world):
    log = []
    race = world.wait_any(guarded(world, log, "slow"), world.wait(0.1))
    script = world.start(awaiting(world.wait_all(race, guarded(world, log, "last", 1), world.wait_all())))
    world.step(6)
    assert log == ["slow"]
    world.step(54)
    assert script.result == [(1, None), "last", []]


def test_a_script_ends_with_its_owner_and_takes_its_calls_along(world):
    log = []
    root = world.spawn()
    script = world.start(awaiting(world.wait_all(guarded(world, log, "call"))), owner=world.spawn(parent=root))
    follower = world.start(awaiting(script))
    world.despawn(root)
    assert script.done
    world.step()
    assert log == ["call"]
    assert follower.done


def test_a_script_that_ends_itself_runs_to_its_next_await(world):
    log = []

    async def stop():
        await world.wait()
        script.cancel()
        log.append("on")
        await world.wait_all(guarded(world, log, "never begun"))
        log.append("never")

    script = world.start(stop())
    world.step(3)
    assert log == ["on"]
    assert script.done


def test_an_error_names_the_script_and_the_others_go_on(world):
    script = world.start(failing(world), owner=world.spawn(name="Door"))
    later = world.start(awaiting(world.wait()))
    with pytest.raises(KeyError) as caught:
        world.step()
    assert "script 'failing' of entity" in caught.value.__notes__[0]
    assert "'Door'" in caught.value.__notes__[0]
    assert script.done
    world.step()
    assert later.done


def test_an_error_in_a_call_or_a_condition_is_raised_at_the_await(world):
    log = []

    async def at_once():
        raise KeyError("now")

    async def careful(wait):
        try:
            await wait
        except KeyError as error:
            await world.wait(0.1)
            return error.args[0]

    scripts = [
        world.start(careful(world.wait_all(guarded(world, log, "first"), failing(world)))),
        world.start(careful(world.wait_all(at_once(), guarded(world, log, "never begun")))),
        world.start(careful(world.wait_until(lambda: {}["key"]))),
    ]
    world.step(8)
    assert [script.result for script in scripts] == ["lost", "now", "key"]
    assert log == ["first"]


def test_what_would_hang_or_go_astray_is_an_error(world):
    world.spawn(mf.Position())
    over = world.start(awaiting(world.wait_all()))

    async def in_a_loop():
        for _ in world.query(mf.Position):
            await world.wait()

    async def spinning():
        while True:
            await over

    for script, message in (
        (in_a_loop, "inside a query loop"),
        (spinning, "over already"),
        (lambda: asyncio.sleep(0), "cannot await asyncio"),
        (lambda: awaiting(mf.World().wait(1)), "another world's"),
    ):
        with pytest.raises((RuntimeError, TypeError, ValueError), match=message):
            world.start(script())
        world.step()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.start(failing), r"world.start\(failing\(\)\)"),
        (lambda world: world.start(each for each in ()), "async function"),
        (lambda world: world.start(failing(world), owner=77), "77"),
        (lambda world: world.wait(float("nan")), "seconds is nan"),
        (lambda world: world.wait_for(mf.Position), "not an event class"),
        (lambda world: world.wait_for(Hit, entty=1), "did you mean 'entity'"),
        (lambda world: world.wait_for(Hit, entity=[1, 2]), "give one id"),
        (lambda world: world.wait_for(Hit, place=(1, 2)), "test the event"),
        (lambda world: world.wait_until(True), "cannot be called"),
        (lambda world: world.wait_any(), "never end"),
        (lambda world: world.wait_all(failing(world), 3), "3 cannot be awaited"),
        (lambda world: world.after(1, failing(world)), "run it with world.start"),
    ],
)
def test_bad_arguments_are_refused_with_no_warning_of_a_coroutine(world, call, message):
    with pytest.raises((TypeError, ValueError, LookupError), match=message):
        call(world)


def test_a_coroutine_runs_once(world):
    world.start(call := awaiting(world.wait(1)))
    with pytest.raises(ValueError, match="started already"):
        world.start(call)


def generator(*anything):
    yield


async def coroutine(*anything):
    pass


async def async_generator(*anything):
    yield


class Waits:
    def __call__(self, *anything):
        yield

    async def method(self, *anything):
        pass


@pytest.mark.parametrize(
    "function", [generator, coroutine, async_generator, functools.partial(coroutine, 1), Waits(), Waits().method]
)
def test_a_callback_whose_body_would_never_run_is_refused(world, function):
    processor = type("Idle", (esper.Processor,), {"process": staticmethod(function)})()
    for give in (
        world.system(),
        functools.partial(world.after, 1),
        functools.partial(world.every, 1),
        world.on(Hit),
        world.on_add(mf.Position),
        world.on_remove(mf.Position),
        world.wait_until,
        mf.Drawing,
        functools.partial(run_until, world),
        lambda function: mf.TileMapLayer(mf.TileSet(), provider=function),
        lambda function: world.add_processor(processor),
    ):
        with pytest.raises(TypeError, match=r"would run none of its body.*world\.start"):
            give(function)


def test_a_snapshot_and_a_save_say_that_scripts_are_left_out(world, tmp_path):
    script = world.start(guarded(world, [], "intro"))
    world.snapshot(without=mf.Script)
    with pytest.warns(UserWarning, match="lacks 'guarded'; use keyframes"):
        world.snapshot()
    world.snapshot()
    with pytest.warns(mf.FileWarning, match="the script 'guarded'.*keyframes"):
        mf.save(world, tmp_path / "level.mscene")
    script.cancel()
    mf.save(world, tmp_path / "level.mscene")


def test_a_restore_leaves_scripts_running_and_repeats_no_event(world):
    heard = []

    async def listen():
        while True:
            heard.append((await world.wait_for(Hit)).entity)

    world.start(listen())
    world.emit(Hit(entity=1))
    snapshot = world.snapshot(without=mf.Script)
    late = world.spawn(mf.Rotation())
    owned = world.start(awaiting(world.wait(9)), owner=late)
    tweening = world.start(awaiting(world.tween(late, mf.Rotation, "angle", 1, 9)))
    world.restore(snapshot)
    world.step()
    world.restore(snapshot)
    world.step()
    assert heard == [1]
    assert owned.done
    assert tweening.result is False


def test_a_game_with_scripts_replays():
    def build():
        world = mf.World(seed=3)
        world.input.bind("fire", "Space")

        async def shot(entity):
            await world.tween(entity, mf.Position, "xy.x", 50, world.rng.uniform(0.05, 0.3))
            world.despawn(entity)

        async def gun():
            while True:
                await world.wait_until(lambda: world.input.just_pressed("fire"))
                entity = world.spawn(mf.Position())
                world.start(shot(entity), owner=entity)

        world.start(gun())
        return world

    world = build()
    recording = world.input.record()
    for _ in range(5):
        world.input.tap("fire")
        world.step(4)
    again = build()
    again.input.replay(recording)
    again.step(20)
    assert world.count(mf.Position) > 0
    assert again.state_hash() == world.state_hash()


def test_waits_that_lose_leave_nothing_behind(world):
    async def poll():
        while True:
            await world.wait_any(world.wait(), world.wait(1e9), world.wait_for(Hit), world.wait_until(bool), forever)

    forever = world.tween(world.spawn(mf.Rotation()), mf.Rotation, "angle", 1, 1, loops=None)
    world.start(poll())
    world.step(3000)
    gc.collect()
    names = [type(each).__name__ for each in gc.get_objects()]
    assert names.count("Pending") < 1100
    assert names.count("Alarm") < 1100
    assert names.count("Listener") < 10


def test_a_world_with_scripts_is_collected():
    world, log = mf.World(), []
    world.start(guarded(world, log, "closed"))
    gone = weakref.ref(world)
    del world
    gc.collect()
    assert gone() is None
    assert log == ["closed"]


def test_a_game_without_scripts_does_not_load_them():
    code = "import sys, mainframe_ecs as mf; w = mf.World(); w.step(); w.snapshot(); print(*sys.modules)"
    assert "systems.scripts" not in subprocess.check_output([sys.executable, "-c", code], text=True)
