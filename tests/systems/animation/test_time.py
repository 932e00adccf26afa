"""Timers, alarms, tweens, pause, time scale and switching worlds."""

import enum
import math
import random
from dataclasses import dataclass

import numpy as np
import pytest
from kit import flipbook, noise, xy

import mainframe_ecs as mf
from mainframe_ecs.display.pacer import Pacer
from mainframe_ecs.testing import capture_events


@dataclass
class Gauge:
    level: float = 0
    marks: int = 0


def test_timers_fire_on_the_tick_that_completes_them_and_lose_no_time(world):
    once = world.spawn(mf.Timer(1))
    often = world.spawn(mf.Timer(0.025, repeat=True))
    events = capture_events(world, mf.Timeout)
    world.step(600)
    ticks = {
        each: [t for t, event in zip(events.ticks, events, strict=True) if event.entity == each]
        for each in (once, often)
    }
    assert ticks == {once: [59], often: [math.ceil(1.5 * lap) - 1 for lap in range(1, 401)]}
    world.get(once, mf.Timer).running = True
    world.step(15)
    assert world.get(once, mf.Timer).time_left == pytest.approx(0.75)


def test_alarms_ring_in_order_and_can_be_cancelled(world):
    rings = []
    beat = world.every(0.5, lambda: rings.append(("beat", world.tick)))
    world.after(1, lambda: rings.append(("late", world.tick)))
    world.after(1.2, beat.cancel)
    world.after(0.1, lambda: rings.append("never")).cancel()
    world.step(15)
    assert beat.running
    assert beat.time_left == pytest.approx(0.25)
    world.step(200)
    assert rings == [("beat", 29), ("beat", 59), ("late", 59)]
    assert not beat.running


def test_huge_deltas_and_chains_of_alarms_are_bounded(world):
    rings = []

    def again():
        rings.append(world.after(0, again))

    again()
    world.every(0.001, lambda: rings.append(None))
    world.spawn(mf.Timer(0.001, repeat=True))
    world.step(dt=1e9)
    assert len(world.events(mf.Timeout)) == 256
    assert 256 <= len(rings) <= 260


WORKED = {"SINE": 1 - math.cos(math.pi / 8), "QUAD": 1 / 16, "CUBIC": 1 / 64, "EXPO": (2**2.5 - 1) / 1023}
WORKED |= {"BACK": -0.0641366, "BOUNCE": 0.0273438, "ELASTIC": -(2**2.5 - 1) / 1023}


@pytest.mark.parametrize("family", WORKED)
def test_eases_match_worked_values(world, family):
    marks = [world.spawn(mf.Position()) for _ in range(3)]
    for mark, (form, seconds) in zip(marks, {"IN": 1, "OUT": 1 / 3, "IN_OUT": 2}.items(), strict=True):
        world.tween(mark, mf.Position, "xy", (1, 0), seconds, ease=mf.Ease[f"{form}_{family}"])
    world.step(15)
    quarter = WORKED[family]
    assert [xy(world, mark)[0] for mark in marks] == pytest.approx([quarter, 1 - quarter, quarter / 2], abs=1e-6)
    world.step(105)
    assert [xy(world, mark) for mark in marks] == [(1, 0)] * 3
    assert not world.is_tweening(marks).any()


@pytest.mark.parametrize("seed", range(4))
def test_random_tweens_agree_with_a_plain_model(seed):
    rng = random.Random(seed)
    world = mf.World(tick_rate=8)
    angles = dict.fromkeys(world.spawn_batch(4, mf.Rotation()).tolist(), 0.0)
    tweens = []

    def move(tween):
        legs = tween["at"] / tween["seconds"]
        done = legs >= tween["loops"] * (1 + tween["ping_pong"])
        way = (not tween["ping_pong"]) if done else 1 - abs(legs % 2 - 1) if tween["ping_pong"] else legs % 1
        angles[tween["entity"]] = tween["from"] + (tween["to"] - tween["from"]) * way
        if done:
            tweens.remove(tween)

    for number in range(200):
        if rng.random() < 0.4:
            entity = rng.choice(list(angles))
            to = rng.random()
            seconds = rng.randint(1, 9) / 16
            delay = rng.randint(0, 9) / 16
            options = {"loops": rng.randint(1, 2), "ping_pong": rng.random() < 0.3}
            world.tween(entity, mf.Rotation, "angle", to, seconds, delay=delay, **options)
            tweens.append({"number": number, "entity": entity, "to": to, "seconds": seconds, "at": -delay} | options)
        world.step()
        for tween in list(tweens):
            tween["at"] += 1 / 8
            if "from" in tween:
                move(tween)
        due = {(-each["at"], each["entity"]): each for each in tweens if each["at"] > 0 and "from" not in each}
        for (_, entity), tween in sorted(due.items()):
            tweens[:] = [
                each
                for each in tweens
                if each is tween or each["entity"] != entity or ("from" not in each and each["at"] < tween["at"])
            ]
            tween["from"] = angles[entity]
            move(tween)
        assert world.get(list(angles), mf.Rotation).angle == pytest.approx(list(angles.values()))


def test_any_numeric_field_can_be_tweened(world):
    thing = world.spawn(mf.Sprite(noise(0, 8, 1), hframes=8), mf.Text("a"), Gauge())
    book = world.spawn(mf.AnimatedSprite(flipbook(), autoplay="a"))
    for kind, field, to in (
        *((mf.Sprite, "frame", 6), (mf.CanvasItem, "modulate", (0, 0, 0)), (mf.CanvasItem, "visible", False)),
        *((mf.Text, "color", (0, 1, 1)), (Gauge, "level", 1), (Gauge, "marks", 10)),
    ):
        world.tween(thing, kind, field, to, 1)
    world.tween(book, mf.AnimatedSprite, "speed_scale", 0, 1)
    finished = capture_events(world, mf.TweenFinished)
    world.step(30)
    item = world.get(thing, mf.CanvasItem)
    assert world.get(thing, mf.Sprite).frame == 3
    assert item.visible
    assert tuple(item.modulate) == (0.5, 0.5, 0.5, 1)
    assert world.get(thing, mf.Text).color[0] == pytest.approx(0.5)
    assert world.get(thing, Gauge).marks == 5
    world.step(30)
    assert not item.visible
    assert world.get(thing, Gauge) == Gauge(1, 10)
    assert world.get(book, mf.AnimatedSprite).get_playing_speed() == 0
    assert finished[0].entity == thing
    assert finished[0].component == mf.Sprite
    assert finished[0].field == "frame"
    assert len(finished) == 7


def test_a_crowd_takes_a_value_each_and_outlives_its_members(world):
    crowd = world.spawn_batch(4, mf.Rotation())
    world.tween(crowd, mf.Rotation, "angle", [1, 2, 3, 4], 1, delay=[0, 0, 0, 0.5])
    world.step(30)
    world.despawn(crowd[0])
    world.stop_tweens(crowd[1])
    world.add(crowd[2], mf.Scale())
    world.step(30)
    assert world.get(crowd[1:], mf.Rotation).angle == pytest.approx([1, 3, 2])


def test_tweens_and_timers_go_on_from_a_saved_game(world, tmp_path):
    door = world.spawn(mf.Position(), mf.Timer(1), Gauge())
    world.tween(door, mf.Position, "xy", (60, 0), 1, ease=mf.Ease.OUT_BOUNCE)
    world.tween(door, Gauge, "level", 1, 1, delay=0.6)
    world.step(20)
    mf.save(world.snapshot(), tmp_path / "game.mscene")
    again = mf.World()
    again.restore(mf.load(tmp_path / "game.mscene"))
    for each in (world, again):
        each.step(50)
    assert again.state_hash() == world.state_hash()
    assert xy(again, door) == (60, 0)
    assert len(again.events(mf.Timeout)) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((mf.Position, "x", 1, 1), "did you mean 'xy'"),
        ((mf.Position, "xy", (1, np.nan), 1), "NaN"),
        ((mf.Position, "xy", (1, 1), -1), "seconds is -1"),
        ((mf.Sprite, "texture", None, 1), "world.after"),
        ((mf.Sprite, "frame", 9, 1), "below hframes"),
        ((mf.Rotation, "angle", 1, 1), "has no Rotation"),
        ((Gauge, "levle", 1, 1), "did you mean 'level'"),
    ],
)
def test_a_bad_tween_is_refused_at_once(world, arguments, message):
    thing = world.spawn(mf.Sprite(noise(0, 1, 1)), Gauge())
    with pytest.raises((TypeError, ValueError, LookupError), match=message):
        world.tween(thing, *arguments)
    assert not world.is_tweening(thing)


def test_a_pause_stops_all_but_what_asks_to_go_on(world):
    ball = world.spawn(
        mf.RigidBody(), mf.Collider(mf.Circle(4)), mf.AnimatedSprite(flipbook(), autoplay="a"), mf.Timer(1)
    )
    menu = world.spawn(mf.Rotation())
    calls = []
    world.tween(ball, mf.CanvasItem, "z_index", 60, 1)
    world.input.bind("pause", "p")
    world.system()(lambda world, dt: calls.append("game"))

    @world.system(when_paused=True)
    def toggle(world, dt):
        world.paused ^= world.input.just_pressed("pause")

    world.input.tap("pause")
    world.step()
    before = [np.asarray(world.get(ball, kind)) for kind in (mf.Position, mf.AnimatedSprite, mf.Timer, mf.CanvasItem)]
    world.after(0.1, lambda: calls.append("alarm"))
    world.after(0.1, lambda: calls.append("menu"), when_paused=True)
    world.tween(menu, mf.Rotation, "angle", 1, 0.5, when_paused=True)
    world.step(30)
    after = [np.asarray(world.get(ball, kind)) for kind in (mf.Position, mf.AnimatedSprite, mf.Timer, mf.CanvasItem)]
    assert all(map(np.array_equal, before, after))
    assert world.tick == 31
    assert world.time == 1 / 60
    assert calls == ["game", "menu"]
    assert world.get(menu, mf.Rotation).angle == 1
    world.input.tap("pause")
    world.step(8)
    assert calls.count("game") == 8
    assert "alarm" in calls


@pytest.mark.parametrize(("scale", "ticks"), [(0.25, 15), (1, 60), (3, 180)])
def test_the_time_scale_changes_how_often_ticks_come(world, scale, ticks):
    world.time_scale = scale
    pacer = Pacer(world)
    for _ in range(8):
        pacer.advance(0.125)
    assert world.tick == ticks
    assert world.time == pytest.approx(ticks / 60)


def test_switching_keeps_the_keys_and_the_volumes_and_quitting_stops_at_once():
    menu = mf.World()
    level = mf.World(tick_rate=30)
    for world, other in ((menu, level), (level, menu)):
        world.input.bind("swap", "Escape")
        world.system()(lambda world, dt, other=other: world.input.just_pressed("swap") and world.switch_to(other))
    menu.audio.set_volume("music", 0.5)
    pacer = Pacer(menu)
    menu.input.press_key("Escape")
    for _ in range(3):
        pacer.advance(0.25)
    assert pacer.world == level
    assert menu.tick == 1
    assert level.tick == 15
    assert level.input.pressed("swap")
    level.audio.set_volume("music", level.audio.get_volume("music") / 2)
    level.input.release_key("Escape")
    level.input.press_key("Escape")
    menu.after(0.05, menu.quit)
    for _ in range(3):
        pacer.advance(0.25)
    assert pacer.world == menu
    assert pacer.finished
    assert menu.tick == 4
    assert menu.audio.get_volume("music") == 0.25


@pytest.mark.parametrize("seconds", [0, 0.005])
def test_a_sequence_inside_one_tick_runs_in_order(world, seconds):
    mover = world.spawn(mf.Position())
    finished = capture_events(world, mf.TweenFinished)
    world.tween(mover, mf.Position, "xy", (100, 0), seconds)
    world.tween(mover, mf.Position, "xy", (100, 60), 1, delay=seconds)
    world.step()
    assert xy(world, mover) == pytest.approx((100, 1 - 60 * seconds))
    assert len(finished) == 1


class Mood(enum.IntEnum):
    CALM = 0
    WILD = 5


class Living:
    hp: "int" = 0


class Beast(Living):
    cell: tuple[int, int] = (0, 0)
    mixed: tuple[int, float] = (0, 0.0)

    def __init__(self):
        self.mood = Mood.CALM
        self.speed = 0
        self.list = [0.0, 0.0]
        self.way = np.zeros(2, np.float32)
        self.tint = np.zeros(2, np.uint8)


@pytest.mark.parametrize(
    ("field", "to", "halfway", "end"),
    [
        ("hp", 4, 2, 4),
        ("speed", 5, 2.5, 5.0),
        ("mood", Mood.WILD, Mood.CALM, Mood.WILD),
        ("cell", (4, 8), (2, 4), (4, 8)),
        ("mixed", (4, 5), (2, 2.5), (4, 5.0)),
        ("list", (4, 5), [2.0, 2.5], [4.0, 5.0]),
        ("way", (4, 5), np.float32([2, 2.5]), np.float32([4, 5])),
        ("tint", (4, 8), np.uint8([2, 4]), np.uint8([4, 8])),
    ],
)
def test_a_tween_keeps_the_type_of_an_objects_field(world, field, to, halfway, end):
    world.tween(world.spawn(beast := Beast()), Beast, field, to, 1)
    for expected in (halfway, end):
        world.step(dt=0.5)
        assert repr(getattr(beast, field)) == repr(expected)
