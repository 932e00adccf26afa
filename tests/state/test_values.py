"""Copying, hashing and saving agree on what a value's state is."""

import array
import datetime
import functools
import itertools
import json
import random
import re
import threading
import uuid
import warnings
from collections import ChainMap, Counter, UserString, defaultdict, deque
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from typing import Protocol

import numpy as np
import pytest
from kit import RED, flipbook, noise, plain, tile_set

import mainframe_ecs as mf
from mainframe_ecs.state import digests


@dataclass
class Box:
    thing: object

    def peek(self):
        return self.thing


@dataclass
class Tally:
    goal: int
    count: int = field(default=0, init=False)


class Bag(dict):
    def __init__(self, gold):
        super().__init__(gold=gold)
        self.owner = [gold]


class Label(mf.Text):
    pass


class Hurt(mf.Event):
    points: int


def double(number):
    return 2 * number


def label(number):
    text = Label("hi")
    text.count = [number]
    return text


def ring(number):
    items = [number]
    items.append(items)
    return items


USING = [Bag, Label, double]
# Each makes a different value of 1 and of 2.
VALUES = {
    "Fraction": lambda n: Fraction(n, 3),
    "Decimal": lambda n: Decimal(n) / 4,
    "date": lambda n: datetime.date(2020, 1, n),
    "datetime": lambda n: datetime.datetime(2020, 1, n, 3, tzinfo=datetime.UTC),
    "time": lambda n: datetime.time(n),
    "timedelta": datetime.timedelta,
    "UUID": lambda n: uuid.UUID(int=n),
    "range": range,
    "slice": slice,
    "bytearray": bytearray,
    "array": lambda n: array.array("i", [n]),
    "pattern": lambda n: re.compile("a" * n),
    "namespace": lambda n: SimpleNamespace(a=[n]),
    "ChainMap": lambda n: ChainMap({"a": n}, {}),
    "defaultdict": lambda n: defaultdict(Box, a=n),
    "empty deque": lambda n: deque(maxlen=n - 1),
    "Random": random.Random,
    "RandomState": np.random.RandomState,
    "Generator": np.random.default_rng,
    "other Generator": lambda n: np.random.Generator(np.random.MT19937(n)),
    "count": lambda n: itertools.count(n, 0.5),
    "iterator": lambda n: iter([0, n]),
    "partial": lambda n: functools.partial(double, n),
    "class": lambda n: [Box, mf.Position, int][n],
    "dict subclass": Bag,
    "float32": np.float32,
    "text array": lambda n: np.array(["a" * n]),
    "object array": lambda n: np.array([Box(n), None]),
    "structured array": lambda n: np.full(2, n, [("a", "i2"), ("b", "f4", 2)]),
    "component": lambda n: mf.Position((n, 0)),
    "event": Hurt,
    "Text": lambda n: mf.Text("a" * n),
    "Text subclass": label,
    "layer": lambda n: mf.TileMapLayer(tile_set(), y_sort_origin=n),
    "Hit": lambda n: mf.Hit(n, (0, 0), (0, 1), None, 0.5),
    "ContentScale": lambda n: mf.ContentScale((n, n)),
    "ring": ring,
    "standard class": lambda n: [None, tuple, np.float32][n],
    "defaultdict of counters": lambda n: defaultdict(Counter, a=n),
    "dtype": lambda n: np.dtype(f"i{n}"),
    "masked array": lambda n: np.ma.array([n, 0], mask=[False, True]),
    "enumerate": lambda n: enumerate([0], n),
    "zip": lambda n: zip([0], [n], strict=False),
    "reversed": lambda n: reversed([0, n]),
    "UserString": lambda n: UserString("a" * n),
    "field that is not in init": Tally,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.mscene"


def holding(value):
    world = mf.World()
    world.resources[Box] = Box(value)
    return world


def restored(snapshot):
    world = mf.World()
    world.restore(snapshot)
    return world


@pytest.mark.parametrize("name", VALUES)
def test_what_is_hashed_is_copied_and_saved(name, path):
    make = VALUES[name]
    world = holding(make(1))
    assert world.state_hash() != holding(make(2)).state_hash()
    mf.save(world.snapshot(), path)
    for again in (restored(world.snapshot()), restored(mf.load(path, using=USING))):
        assert again.state_hash() == world.state_hash()
        assert type(again.resources[Box].thing) is type(make(1))


@pytest.mark.parametrize("name", ["namespace", "dict subclass", "Text subclass", "Random", "Hit", "Fraction"])
def test_it_can_be_a_component_too(world, name, path):
    world.spawn(VALUES[name](1), name="It")
    mf.save(world.snapshot(), path)
    assert restored(mf.load(path, using=[*USING, SimpleNamespace])).state_hash() == world.state_hash()


def test_a_method_and_a_scene_come_back(path):
    box = Box([7])
    world = holding([box, box.peek, mf.Scene("Bullet", [mf.Position((1, 2))], [mf.Scene("Trail")])])
    mf.save(world.snapshot(), path)
    again = restored(mf.load(path))
    box, peek, prefab = again.resources[Box].thing
    assert peek() is box.thing
    assert again.global_position(again.find("Trail", under=again.instantiate(prefab))).tolist() == [1, 2]


def test_a_snapshot_does_not_share_what_can_change():
    world = holding([mf.Position((1, 0)), Bag(1), label(1), functools.partial(double, [1])])
    before = world.state_hash()
    snapshot = world.snapshot()
    position, bag, text, call = world.resources[Box].thing
    position.xy = 2, 0
    for items in (bag.owner, text.count, call.args[0]):
        items.append(2)
    world.restore(snapshot)
    assert world.state_hash() == before


@pytest.mark.parametrize("make", [threading.Lock, lambda: lambda: 0, lambda: (each for each in "ab"), lambda: print])
def test_what_is_outside_the_game_is_shared_and_needs_a_name(make, path):
    world = holding(thing := make())
    assert world.state_hash() == holding(make()).state_hash()
    assert restored(world.snapshot()).resources[Box].thing is thing
    with pytest.raises(TypeError, match=r"the resource Box.*give it a name in the using= of both"):
        mf.save(world.snapshot(), path)
    mf.save(world.snapshot(), path, using={"it": thing})
    assert restored(mf.load(path, using={"it": thing})).resources[Box].thing is thing


def test_only_a_file_that_needs_the_newer_format_has_it(path):
    for value, version in (([1, {"a": (2,)}], 2), (Fraction(1, 2), 3)):
        mf.save(holding(value).snapshot(), path)
        assert json.loads(path.read_text())["format"] == version


@pytest.mark.parametrize(
    "props",
    [
        {"Make": "builtins.bytearray", "Arguments": [1 << 40]},
        {"Make": "builtins.iter", "Arguments": [{"function": "double"}, 0]},
        {"Make": "fractions.Fraction", "Arguments": ["1e999999999"]},
        {"Make": "method", "Arguments": [{"path": "x", "relative": True}, "unlink"]},
        {"Make": "array", "Arguments": ["O", {"tuple": [1]}, {"bytes": "AAAAAAAAAAA="}]},
        {"Make": "record", "Arguments": [3, {}]},
    ],
)
def test_a_recipe_that_could_do_harm_is_refused(props, path):
    entry = {"name": "a", "components": {"Box": {"thing": {"res": "r"}}}}
    path.write_text(json.dumps({"format": 3, "resources": {"r": {"type": "Recipe", "props": props}}, "nodes": [entry]}))
    with pytest.raises(mf.FormatError, match="at resources > r"):
        mf.load(path, using=[Box, double])


@pytest.mark.parametrize("name", ["os.system", "subprocess.Popen", "double", "Box"])
def test_a_recipe_calls_nothing_but_makers_of_values(name, path):
    recipe = {"type": "Recipe", "props": {"Make": name, "Arguments": ["exit 1"]}}
    entry = {"name": "a", "components": {"Box": {"thing": {"res": "r"}}}}
    path.write_text(json.dumps({"format": 3, "resources": {"r": recipe}, "nodes": [entry]}))
    with pytest.warns(mf.FileWarning, match=name):
        assert type(mf.load(path, using=[Box, double]).get(Box).thing).__name__ == "Foreign"


FLASH = "fn fragment(pixel: Pixel) -> vec4f { return pixel.color * uniforms.flash; }"


def flash(amount=0):
    return mf.Material(FLASH, uniforms={"flash": amount})


def test_restored_entities_share_the_resources_in_using(world, path):
    used = [flash(0.5), flipbook(), noise(3, 4, 4), tile_set()]
    world.spawn(mf.CanvasItem(material=used[0]), mf.AnimatedSprite(used[1]), name="A")
    world.spawn(mf.Sprite(used[2]), mf.CanvasItem(material=mf.Material(blend=mf.BlendMode.ADD)), name="B")
    world.spawn(mf.TileMapLayer(used[3]), name="C")
    mf.save(world.snapshot(), path)
    own = [flash(0), flipbook(), noise(3, 4, 4), tile_set()]
    again = restored(mf.load(path, using=[*own, plain(RED)]))
    assert again.get(again.find("A"), mf.CanvasItem).material is own[0]
    assert again.get(again.find("A"), mf.AnimatedSprite).frames is own[1]
    assert again.get(again.find("B"), mf.Sprite).texture is own[2]
    assert again.get(again.find("B"), mf.CanvasItem).material.blend is mf.BlendMode.ADD
    assert again.get(again.find("C"), mf.TileMapLayer).tile_set is own[3]


def test_resources_that_are_alike_need_names(world, path):
    hero, enemy = flash(), flash()
    entities = world.spawn_batch(2, mf.CanvasItem(material=[hero, enemy]))
    mf.save(world.snapshot(), path)
    with pytest.warns(mf.FileWarning, match="several are alike; give them names"):
        mf.load(path, using=[hero, enemy])
    mf.save(world.snapshot(), path, using={"hero": hero, "enemy": enemy})
    world.restore(mf.load(path, using={"enemy": enemy, "hero": hero}))
    assert world.get(entities, mf.CanvasItem).material.tolist() == [hero, enemy]
    assert mf.load(path).children[0].get(mf.CanvasItem).material.shader == FLASH


def test_a_resource_in_using_is_known_by_its_file(world, path, tmp_path):
    mf.save(frames := flipbook(), tmp_path / "walk.mres")
    world.spawn(mf.AnimatedSprite(frames))
    mf.save(world, path)
    assert mf.load(path, using=frames).get(mf.AnimatedSprite).frames is frames


def test_a_renamed_field_is_warned_of_in_every_kind_of_class(world, path):
    class Stats(mf.Component):
        healht: int

    @dataclass
    class Purse:
        coin: int = 0

        def __post_init__(self):
            self.opened = False

    class Plain:
        def __init__(self):
            self.old = 1
            self.kept = 2

    world.spawn(Stats(1), Purse(), Plain())
    mf.save(world, path)

    class Stats(mf.Component):
        health: int

    @dataclass
    class Purse:
        coins: list = field(default_factory=list)

        def __post_init__(self):
            self.opened = False

    class Plain:
        def __init__(self):
            self.new = 1
            self.kept = 2

    with pytest.warns(mf.FileWarning) as caught:
        mf.load(path, using=[Stats, Purse, Plain])
    assert sorted(caught[0].message.omissions) == [
        "the field Plain.old, which the class does not have",
        "the field Purse.coin, which the class does not have (is it now coins?)",
        "the field Stats.healht, which the class does not have (is it now health?)",
    ]


def test_the_quick_digests_are_those_of_the_walk():
    generator = np.random.default_rng(3)
    generator.integers(5, dtype=np.uint32)
    for value in (generator, np.random.default_rng(4), flipbook(), tile_set(), (1.0, 0.5), (True, 0.5)):
        assert digests.digest(value) == digests._walked(value)


def test_an_attribute_that_other_code_gave_a_plain_object_is_no_fault(world, path):
    class Guard:
        def __init__(self):
            self.alert = False

    guard = Guard()
    guard.post = "gate"
    world.spawn(guard)
    mf.save(world, path)
    with warnings.catch_warnings(action="error"):
        assert mf.load(path, using=[Guard]).get(Guard).post == "gate"


def test_functions_that_have_one_name_are_warned_of(path):
    def adding(amount):
        def add(number):
            return number + amount

        return add

    named = {"one": adding(1), "two": adding(2)}
    snapshot = holding([*named.values(), double, double]).snapshot()
    with pytest.warns(mf.FileWarning, match="without: a way to tell apart the functions that are named add; [^;]*$"):
        mf.save(snapshot, path)
    mf.save(snapshot, path, using=named)
    again = restored(mf.load(path, using=named | {"double": double}))
    assert [each(5) for each in again.resources[Box].thing] == [6, 7, 10, 10]


def test_a_snapshot_cannot_leave_a_component_out(world):
    world.spawn(mf.Text("menu"))
    for kind in (mf.Text, mf.Position):
        with pytest.raises(ValueError, match=rf"give world.entities\({kind.__name__}\)"):
            world.snapshot(without=kind)
    world.restore(world.snapshot(without=world.entities(mf.Text)))
    assert len(world.entities()) == 0


def test_a_resource_comes_back_under_a_key_that_is_no_base_of_its_class(world, path):
    class Container(Protocol):
        thing: object

    world.resources[Container] = Box(3)
    mf.save(world.snapshot(), path)
    assert restored(mf.load(path, using=[Container])).resources == {Container: Box(3)}


def test_a_snapshot_names_a_resource_key_that_is_no_class(world):
    world.resources["score"] = 3
    with pytest.raises(TypeError, match="the key 'score'; file each resource under a class"):
        world.snapshot()
