import array
import datetime
import functools
import itertools
import json
import os
import random
import subprocess
import sys
import threading
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import arena
import everything
import numpy as np
import pytest
from folders import FILES, SUPPORT
from kit import GRASS, level, noise

import mainframe_ecs as mf
from mainframe_ecs.display.pacer import Pacer
from mainframe_ecs.testing import assert_deterministic

REPLAY = """
import sys, arena, mainframe_ecs as mf
recording = mf.load(sys.argv[1])
world = arena.build(recording.seed)
world.input.replay(recording)
world.step(recording.ticks)
print(world.state_hash())
"""


def played(seed=0, frames=150, **options):
    """At an uneven frame rate, and drawn now and then."""
    world = arena.build()
    rng = random.Random(seed)
    renderer = mf.Renderer((32, 32))
    recording = world.input.record(**options)
    pacer = Pacer(world)
    for frame in range(frames):
        arena.fidget(world, rng)
        pacer.advance(rng.choice([0.003, 0.016, 0.05]))
        if frame % 10 == 0:
            renderer.render(world)
    return world, recording


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mreplay"


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_another_process_replays_to_the_same_hash(path, hash_seed):
    world, recording = played(int(hash_seed), check=True)
    mf.save(recording, path)
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(SUPPORT)}
    result = subprocess.run(
        [sys.executable, "-c", REPLAY, path], env=environment, capture_output=True, text=True, timeout=60
    )
    assert result.stdout.strip() == world.state_hash(), result.stderr
    assert world.count(arena.Loot) >= 2


def test_a_replay_ignores_live_input_and_then_hands_back(path):
    world, recording = played()
    recording.stop()
    expected = world.state_hash()
    world.step(5)
    again = arena.build()
    rng = random.Random(9)
    again.input.replay(recording)
    while again.input.replaying:
        arena.fidget(again, rng)
        again.step()
    assert again.tick == recording.ticks
    assert again.state_hash() == expected
    again.input.release_all_keys()
    again.input.press("left")
    again.step()
    assert again.input.axis("left", "right") == -1


def test_an_idle_hour_is_a_few_lines(world, path):
    recording = world.input.record()
    world.step(216_000)
    mf.save(recording, path)
    assert mf.load(path).ticks == 216_000
    assert path.stat().st_size < 200


def test_the_sample_of_format_1_opens_and_plays(world):
    recording = mf.load(FILES / "formats/replay-1/walk.mreplay")
    world.input.bind("right")
    walker = world.spawn(mf.Position())
    world.system()(
        lambda world, dt: world.set(walker, mf.Position((world.input.strength("right"), world.input.pointer[1])))
    )
    world.input.replay(recording)
    world.step(recording.ticks)
    assert recording.ticks == 6
    assert world.get(walker, mf.Position).xy.tolist() == [0.75, 9]
    assert len(recording._log.checks) == 6


def test_a_checked_replay_names_where_it_parts(path):
    mf.save(played(check=True)[1], path)
    world = arena.build()
    hero = world.find("Hero")
    world.after(0.5, lambda: world.set(hero, mf.AnimatedSprite, flip_v=True))
    world.input.replay(mf.load(path))
    with pytest.raises(
        mf.DivergenceError, match=r"tick 30, in AnimatedSprite.flip_v of entity \d+ \('Hero'\)"
    ) as caught:
        world.step(100)
    assert caught.value.tick == 30
    assert caught.value.entity == hero
    assert caught.value.component == "AnimatedSprite"
    assert caught.value.field == "flip_v"


def test_the_determinism_check_shows_both_values():
    values = iter([1.5, 2.5])

    def build():
        world = mf.World()
        loot = world.spawn_batch(3, arena.Loot())
        world.after(0.1, lambda: world.set(loot[1:], arena.Loot, worth=next(values)))
        return world

    with pytest.raises(
        mf.DivergenceError, match=r"tick 6, in Loot.worth of entity 2: 1.5 against 2.5. It differs for 1 more"
    ):
        assert_deterministic(build)
    values = iter([1.5, 2.5])
    assert_deterministic(build, without=arena.Loot)


CHANGES = {
    "field": lambda world: world.set(2, arena.Loot, worth=1e-300),
    "text": lambda world: world.set(2, arena.Loot, label="b"),
    "tag": lambda world: world.add(2, type("Tag", (mf.Component,), {})()),
    "name": lambda world: world.set_name(2, "x"),
    "parent": lambda world: world.set_parent(2, 1),
    "order": lambda world: world.set_parent(1, None),
    "cell": lambda world: world.get(1, mf.TileMapLayer).set_cell((0, 0), GRASS),
    "colour": lambda world: world.get(1, mf.TileMapLayer).set_cell_color((0, 0), (1, 0, 0)),
    "shape": lambda world: world.set(2, mf.Collider(mf.Circle(2))),
    "texture": lambda world: world.set(2, mf.Sprite(noise(1, 2, 2))),
    "object": lambda world: world.get(2, arena.Diary).words.add((1, "a")),
    "resource": lambda world: world.resources[dict]["deep"].append(np.arange(2)),
    "rng": lambda world: world.rng.random(),
    "tween": lambda world: world.tween(2, arena.Loot, "worth", 1, 1),
    "tick": lambda world: world.step(dt=0),
}


def small_world():
    world = mf.World()
    level(world, "#")
    world.spawn(arena.Loot("a"), arena.Diary(), mf.Collider(mf.Circle(1)), mf.Sprite(noise(0, 2, 2)))
    world.resources[dict] = {"deep": [], "world": world}
    world.resources[dict]["self"] = world.resources[dict]
    return world


@pytest.mark.parametrize("change", CHANGES)
def test_the_hash_sees_every_kind_of_change(change):
    world = small_world()
    assert world.state_hash() == small_world().state_hash()
    CHANGES[change](world)
    assert world.state_hash() != small_world().state_hash()


def test_the_hash_ignores_handles_rows_erased_chunks_and_the_sign_of_zero():
    world = small_world()
    plain = small_world()
    world.set(2, arena.Loot("other", -0.0))
    world.set(2, arena.Loot, label="a")
    world.add(2, mf.Scale())
    world.remove(2, mf.Scale)
    for cell in (GRASS, mf.EMPTY):
        world.get(1, mf.TileMapLayer).set_cell((99, 99), cell)
    assert world.state_hash() == plain.state_hash()


def test_a_saved_game_has_the_hash_that_it_had(tmp_path):
    world = everything.build()
    again = mf.World()
    world.step(10)
    mf.save(world.snapshot(), tmp_path / "game.mscene")
    again.restore(mf.load(tmp_path / "game.mscene", using=everything.USING))
    assert_deterministic(iter([world, again]).__next__, ticks=0)


def test_a_replay_cut_anywhere_is_refused(path):
    mf.save(played(frames=12, check=True)[1], path)
    whole = path.read_bytes().rstrip()
    for length in [*range(1, len(whole), 37), *range(len(whole) - 30, len(whole))]:
        path.write_bytes(whole[:length])
        with pytest.raises(mf.FormatError, match="cut short"):
            mf.load(path)


def test_a_damaged_replay_gives_only_format_errors(path):
    mf.save(played(frames=12, check=True)[1], path)
    whole = path.read_text()
    rng = random.Random(0)
    refused = 0
    for _ in range(400):
        document = holder = json.loads(whole)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not holder[key] or not isinstance(holder[key], dict | list) or rng.random() < 0.3:
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 1e99, "x", [], [[1]], {"a": None}, 2**70, True])
        path.write_text(json.dumps(document))
        try:
            mf.load(path)
        except mf.FormatError:
            refused += 1
    assert refused > 250


def test_a_replay_for_another_game_is_refused(path):
    recording = played(frames=40)[1]
    with pytest.raises(ValueError, match=r"for 60 ticks a second.*runs 30"):
        mf.World(tick_rate=30).input.replay(recording)
    other = mf.World()
    other.input.replay(recording)
    with pytest.raises(KeyError, match=r"no action is named .* at tick \d+"):
        other.step(recording.ticks)
    assert not other.input.replaying
    mf.save(recording, path)
    path.write_text(path.read_text().replace('"format": 1', '"format": 3'))
    with pytest.raises(mf.FormatError, match=r"format 3.*upgrade"):
        mf.load(path)


@pytest.mark.parametrize("kind", [mf.CanvasItem, arena.Loot, arena.Diary])
def test_a_replay_leaves_out_what_its_recording_did(path, kind):
    world = small_world()
    recording = world.input.record(check=True, without=kind)
    world.step(3)
    mf.save(recording, path)
    for each in (recording, mf.load(path)):
        again = small_world()
        again.input.replay(each)
        again.step(2)
        again.add(2, mf.Scale())
        with pytest.raises(mf.DivergenceError, match="tick 3"):
            again.step()


def test_leaving_out_a_component_leaves_out_its_tweens():
    world = small_world()
    world.tween(2, arena.Loot, "worth", 1, 1)
    assert world.state_hash(without=arena.Loot) == small_world().state_hash(without=arena.Loot)


def test_a_game_that_binds_as_it_plays_replays():
    def build():
        world = mf.World()
        world.after(0.05, lambda: world.input.bind("dash", "x"))
        return world

    world = build()
    again = build()
    recording = world.input.record(check=True)
    world.input.press_key("x")
    world.step(8)
    again.input.replay(recording)
    again.step(8)
    assert again.input.pressed("dash")


class Bag(dict):
    def __init__(self, gold):
        self.gold = gold


def hash_with(value):
    world = mf.World()
    world.resources[list] = [value]
    return world.state_hash()


@pytest.mark.parametrize(
    "make",
    [
        lambda n: dict.fromkeys("ab" if n == 1 else "ba"),
        lambda n: datetime.date(2020, 1, n),
        lambda n: array.array("i", [n]),
        lambda n: functools.partial(max, n),
        lambda n: iter([0, n]),
        *(Fraction, Decimal, datetime.timedelta, itertools.count, np.random.RandomState, Bag),
    ],
)
def test_the_hash_sees_into_a_librarys_objects(make):
    assert hash_with(make(1)) == hash_with(make(1)) != hash_with(make(2))


def test_the_hash_ignores_threads_generators_and_the_order_of_a_set():
    assert len({hash_with([threading.Thread(), threading.Lock(), (each for each in "ab")]) for _ in range(2)}) == 1
    assert hash_with({Fraction(0), Fraction(8)}) == hash_with({Fraction(8), Fraction(0)})


def test_a_saved_dict_keeps_its_order_and_so_its_hash(tmp_path):
    world = mf.World()
    again = mf.World()
    world.spawn(diary := arena.Diary())
    diary.words = [{"b": 1, "a": 2}, {2: 0, 1: 0}]
    mf.save(world.snapshot(), tmp_path / "game.mscene")
    again.restore(mf.load(tmp_path / "game.mscene", using=[arena.Diary]))
    assert again.state_hash() == world.state_hash()


def test_the_hash_sees_a_nav_grids_overrides_but_not_its_searches(world):
    grid = world.resources[mf.NavGrid] = mf.NavGrid(level(world, "ggg")[1])
    before = world.state_hash()
    grid.find_path((0, 0), (2, 0))
    for change in (functools.partial(grid.set_solid, (1, 0)), functools.partial(grid.set_weight, (1, 0))):
        change(2)
        assert world.state_hash() != before
        change(None)
        assert world.state_hash() == before


@dataclass
class Armoury:
    thing: object
    shots: int = 0


def armed(thing):
    world = mf.World()
    world.resources[Armoury] = Armoury(thing)
    return world


def test_worlds_that_hold_like_prefabs_have_one_hash(tmp_path):
    mf.save(mf.Scene("Bullet", [mf.Position()], [mf.Scene("Trail")]), file := tmp_path / "bullet.mscene")
    assert armed(mf.load(file)).state_hash() == armed(mf.load(file)).state_hash()
    assert armed(mf.load(file)).state_hash() != armed(mf.Scene("Bullet")).state_hash()


def replaying_the_first_edition(name, shots=0):
    world = mf.World()
    things = {"scene": mf.Scene("Bullet"), "record": mf.Position((1, 2)), "space": SimpleNamespace(a=1)}
    world.resources[Armoury] = Armoury([things, world.audio.play(mf.Sound(np.zeros(9)))], shots)
    world.resources[SimpleNamespace] = SimpleNamespace(lives=3)
    world.resources[mf.Scene] = mf.Scene("Goblin")
    world.input.replay(mf.load(name))
    return world


def test_checks_of_the_first_edition_hold_whatever_a_game_keeps(path):
    mf.save(mf.load(FILES / "formats/replay-1/armoury.mreplay"), path)
    world = replaying_the_first_edition(path)
    world.step(3)
    assert world.tick == 3


def test_checks_of_the_first_edition_still_tell_a_difference():
    world = replaying_the_first_edition(FILES / "formats/replay-1/armoury.mreplay", shots=1)
    with pytest.raises(mf.DivergenceError, match=r"in resources\[Armoury\]\.shots\. Another version"):
        world.step()
