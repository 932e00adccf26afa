import gc
import subprocess
import sys
import weakref
from dataclasses import dataclass

import esper
import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.components.storage import event_log


class Ping(mf.Event):
    number: int
    item: str


class Pong(mf.Event):
    number: int


@dataclass
class Fuse:
    left: int


def processor(function):
    return type("Step", (esper.Processor,), {"process": lambda self, dt: function()})()


def test_systems_run_by_stage_and_then_in_order_of_adding(world):
    calls = []
    for name, stage in (("late", mf.Stage.LATE_UPDATE), ("first", mf.Stage.UPDATE), ("second", mf.Stage.UPDATE)):

        def system(world, dt, name=name):
            calls.append((name, dt))

        system.__name__ = name
        world.system(stage)(system)
    world.step(dt=0.5)
    assert calls == [("first", 0.5), ("second", 0.5), ("late", 0.5)]
    assert str(world.schedule).split() == [
        *(
            "INPUT",
            "input",
            "UPDATE",
            "timers,",
            "placement,",
            "first,",
            "second",
            "CHUNKS",
            "streaming,",
            "chunks",
            "PHYSICS",
            "keyframes,",
            "physics",
        ),
        *("LATE_UPDATE", "late", "ANIMATE", "animation", "TRANSFORM", "cameras,", "on", "demand,", "transforms"),
    ]
    assert world.stats.system_seconds["late"] > 0
    world.remove_system(system)
    world.step()
    assert [name for name, _ in calls[3:]] == ["first", "late"]


def test_time_adds_up_exactly(world):
    world.step(600)
    assert world.tick == 600
    assert world.time == 10.0


def test_the_generator_follows_the_seed():
    first, second, third = (mf.World(seed=seed).rng.random() for seed in (4, 4, 5))
    assert first == second != third


def test_an_exception_names_its_system_and_the_world_steps_again(world):
    entity = world.spawn(mf.Position())
    armed = [True]

    @world.system(mf.Stage.UPDATE)
    def explode(world, dt):
        loop = iter(world.query(mf.Position))
        if armed and next(loop):
            world.despawn(entity)
            raise ZeroDivisionError(armed.pop())

    with pytest.raises(ZeroDivisionError, match="system 'explode'"):
        world.step()
    world.step()
    assert world.tick == 1
    assert not world.is_alive(entity)
    assert esper.current_world == "default"


def test_stepping_from_a_system_is_refused(world):
    world.system()(lambda world, dt: world.step())
    with pytest.raises(RuntimeError, match="from outside the tick"):
        world.step()


def test_every_system_sees_each_event_once(world):
    seen = {stage: [] for stage in (mf.Stage.INPUT, mf.Stage.UPDATE, mf.Stage.TRANSFORM)}
    for stage, numbers in seen.items():
        world.system(stage)(lambda world, dt, numbers=numbers: numbers.extend(world.events(Ping).number))
    world.system(mf.Stage.UPDATE)(lambda world, dt: world.emit(Ping(world.tick)))
    world.emit(Ping([-2, -1], "sword"))
    assert world.events(Ping).item.tolist() == ["sword", "sword"]
    world.step(3)
    assert list(seen.values()) == [[-2, -1, 0, 1], [-2, -1, 0, 1], [-2, -1, 0, 1, 2]]
    assert [event.number for event in world.events(Ping)] == [0, 1, 2]
    world.step()
    assert world.events(Ping)[0].number == world.events(Ping)["number"][-1] == 3
    assert len(world.events(Pong)) == 0


def test_handlers_run_after_the_emitting_system_in_order(world):
    log = []
    world.on(Ping, lambda event: (log.append(("ping", event.number)), world.emit(Pong(-event.number))))
    echo = world.on(Pong)(lambda event: log.append(("pong", event.number)))

    @world.system()
    def emit(world, dt):
        world.emit(Ping([1, 2]))
        world.emit(Pong(3))
        log.append("emitted")

    world.step()
    assert log == ["emitted", ("ping", 1), ("ping", 2), ("pong", 3), ("pong", -1), ("pong", -2)]
    world.off(Pong, echo)
    world.step()
    assert log[6:] == ["emitted", ("ping", 1), ("ping", 2)]


def test_a_failing_handler_loses_no_other_event(world):
    handled = []
    world.on(Ping, lambda event: handled.append(6 // event.number))
    with pytest.raises(ZeroDivisionError, match=r"handler '<lambda>' of Ping\(number=0"):
        world.emit(Ping([1, 0, 2]))
    world.step()
    assert handled == [6, 3]


def test_an_endless_chain_of_handlers_is_stopped(world):
    world.on(Ping, lambda event: world.emit(Ping()))
    with pytest.raises(RecursionError, match="keep emitting Ping"):
        world.emit(Ping())


def test_a_long_step_keeps_only_the_latest_events_and_says_so(world, monkeypatch):
    monkeypatch.setattr(event_log, "MAX_KEPT", 1000)
    world.system()(lambda world, dt: world.emit(Ping(np.full(100, world.tick))))
    world.step(50)
    with pytest.warns(UserWarning, match="these are the latest"):
        assert set(world.events(Ping).number) == set(range(40, 50))


def test_esper_code_creates_and_deletes_entities(world):
    def burn():
        for entity, fuse in esper.get_component(Fuse):
            fuse.left -= 1
            if fuse.left == 1:
                esper.delete_entity(entity)
                esper.delete_entity(entity)
                world.add(esper.create_entity(Fuse(1)), mf.Position((7, 7)))
            elif fuse.left == 0:
                esper.delete_entity(entity, immediate=True)

    world.add_processor(processor(burn))
    first = world.spawn(Fuse(2), mf.Position())
    child = world.spawn(parent=first)
    world.step()
    ((second, fuse),) = world.objects(Fuse)
    assert world.is_alive([first, child]).tolist() == [False, False]
    assert fuse.left == 1
    assert world.get(second, mf.Position).xy[0] == 7
    world.step(2)
    assert world.stats.entities == 0


def test_deleting_an_entity_that_is_gone_does_not_break_later_ticks(world):
    entity = world.spawn(Fuse(1))
    world.add_processor(processor(lambda: esper.delete_entity(entity)))
    world.step(3)
    assert world.tick == 3


def test_only_entities_with_objects_are_in_esper(world):
    plain = world.spawn(mf.Position())
    fused = world.spawn(Fuse(1))
    with world.esper_context():
        assert not esper.has_component(plain, Fuse)
        assert list(esper.get_entities()) == [fused]
        esper.add_component(plain, Fuse(2))
    world.remove(fused, Fuse)
    with world.esper_context():
        assert esper.get_component(Fuse) == [(plain, Fuse(2))]
        esper.clear_database()
    with world.esper_context():
        made = esper.create_entity(Fuse(3))
    assert world.is_alive([plain, fused, made]).tolist() == [False, True, True]


def test_a_query_sees_a_component_added_before_another_world_ran(world):
    seen = []
    other = mf.World()
    reader = processor(lambda: seen.append((len(esper.get_component(Fuse)), esper.get_processor(type(reader)))))
    world.add_processor(reader)
    world.step()
    world.spawn(Fuse(1))
    other.spawn_batch(5, Fuse(1))
    other.step()
    world.step()
    assert seen == [(0, reader), (1, reader)]


def test_a_dropped_world_is_collected():
    world = mf.World()
    world.spawn(Fuse(1), mf.RigidBody())
    world.system()(lambda world, dt: None)
    world.step()
    alive = weakref.ref(world._store)
    del world
    gc.collect()
    assert alive() is None
    assert esper.list_worlds() == ["default"]


def test_a_headless_simulation_loads_no_graphics():
    script = """
import sys
from mainframe_ecs.demos import platformer
platformer.build().step(5)
print([name for name in ("wgpu", "glfw", "rendercanvas", "imageio", "Box2D") if name in sys.modules])
"""
    result = subprocess.run([sys.executable, "-W", "error", "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "['Box2D']"


def test_input_is_sampled_once_a_tick(world):
    keys = world.input
    log = []
    keys.bind("jump", "Space", "W")
    world.system()(
        lambda world, dt: log.append((keys.pressed("jump"), keys.just_pressed("jump"), keys.just_released("jump")))
    )
    keys.press_key(" ")
    keys.release_key("Space")
    world.step(2)
    keys.press_key("w")
    keys.press("jump")
    world.step()
    keys.release("jump")
    world.step()
    assert log == [(True, True, True), (False, False, False), (True, True, False), (True, False, False)]
    with pytest.raises(KeyError, match="did you mean 'jump'"):
        keys.pressed("jmup")
    with pytest.raises(KeyError, match="did you mean 'ArrowLeft'"):
        keys.bind("left", "arrowleft")


def test_the_pointer_is_in_world_coordinates(world):
    world.viewport.window_size = (640, 360)
    camera = world.spawn(mf.Camera(zoom=2), mf.Position((100, 50)))
    world.input.move_pointer((0, 0))
    world.step()
    assert world.input.pointer == (-60, -40)
    world.get(camera, mf.Camera).limits = (0, 0, 1000, 1000)
    assert world.viewport.canvas_to_target((100, 50)).tolist() == [200, 100]


def test_esper_code_can_clear_the_database_and_remove_itself(world):
    kept = world.spawn(mf.Position())
    log = []
    world.spawn(Fuse(0))

    class Reset(esper.Processor):
        priority = 5

        def process(self, dt):
            esper.clear_database()
            log.append(esper.create_entity(Fuse(1)))
            esper.remove_processor(Reset)

    world.add_processor(processor(lambda: log.append("other")))
    world.add_processor(Reset())
    world.step(2)
    assert log[1:] == ["other", "other"]
    assert world.objects(Fuse) == [(log[0], Fuse(1))]
    assert not world.has(kept, Fuse)
