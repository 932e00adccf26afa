"""The shapes that a game's own data takes, through snapshots and files."""

import enum
import json
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pytest
from kit import BLUE, RED, opened, plain

import mainframe_ecs as mf

Item = TypeVar("Item")


class Blow(NamedTuple):
    who: mf.Entity
    damage: int


@dataclass
class Threats:
    table: dict[mf.Entity, int]
    hits: "list[tuple[mf.Entity, int]] | None"
    slots: dict[int, list[mf.Entity]]
    last: Blow


class Squad(mf.Component):
    members: list[mf.Entity]
    leader: mf.Entity
    morale: int = 10


@dataclass(eq=False)
class Room:
    number: int
    doors: list = field(default_factory=list)

    def label(self):
        return self.number


@dataclass
class Holder(Generic[Item]):
    thing: Item


class Knight:
    class State(enum.Enum):
        IDLE = 1


class Dragon:
    class State(enum.Enum):
        IDLE = 2


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.mscene"


def through_a_file(world, path):
    mf.save(world.snapshot(), path)
    again = mf.World()
    again.restore(mf.load(path))
    return again


def test_only_the_numbers_that_are_annotated_as_ids_are_renumbered(world, path):
    orc = world.spawn(name="Orc")
    world.spawn(Threats({orc: 50}, [(orc, 2)], {1: [orc]}, Blow(orc, 1)), Squad([orc]), name="Hero")
    mf.save(world, path)
    again = opened(path)
    new = again.find("Orc")
    hero = again.find("Hero")
    assert new != orc
    assert again.get(hero, Threats) == Threats({new: 50}, [(new, 2)], {1: [new]}, Blow(new, 1))
    assert again.get(hero, Squad).members == [new]


def test_a_long_ring_of_objects_is_kept(world, path):
    rooms = [Room(number) for number in range(3000)]
    for room in rooms:
        room.doors += rooms[room.number - 1], rooms[(room.number + 1) % 3000]
    world.resources[Room] = rooms[0]
    first = room = through_a_file(world, path).resources[Room]
    for number in range(3000):
        assert room.number == number
        room = room.doors[1]
    assert room is first


@pytest.mark.parametrize(
    "thing",
    [defaultdict(list, a=[1]), Counter("aab"), OrderedDict(b=1, a=2), [Knight.State.IDLE, Dragon.State.IDLE]],
    ids=["defaultdict", "counter", "ordered", "namesakes"],
)
def test_common_types_come_back_as_they_were(world, path, thing):
    world.resources[Holder] = Holder[object](thing)
    assert repr(through_a_file(world, path).resources[Holder].thing) == repr(thing)


def test_a_method_follows_its_object_into_a_snapshot(world):
    room = Room(1)
    world.resources[Holder] = Holder(room.label)
    snapshot = world.snapshot()
    room.number = 5
    world.restore(snapshot)
    assert world.resources[Holder].thing() == 1


def test_restoring_drops_later_resources_and_keeps_those_left_out(world, path):
    @dataclass
    class Cellar(Room):
        pass

    world.resources.update({Room: Cellar(1), list: [print]})
    mf.save(world.snapshot(without=list), path)
    again = mf.World()
    again.resources.update({Holder: Holder(0), list: [7]})
    again.restore(mf.load(path))
    assert set(again.resources) == {Room, list}
    assert again.resources[list] == [7]
    assert type(again.resources[Room]) is Cellar


def test_a_snapshot_spells_out_defaults_and_instantiates_with_no_stale_ids(world, path):
    _ = world.spawn()
    gone = world.spawn()
    world.spawn(Squad(leader=gone), name="Squad")
    world.despawn(gone)
    mf.save(world.snapshot(), path)
    assert json.loads(path.read_text())["nodes"][-1]["components"]["Squad"]["morale"] == 10
    again = opened(path)
    assert again.get(again.find("Squad"), Squad).leader == 0


def test_a_resource_whose_file_was_overwritten_is_held_whole(world, path, tmp_path):
    red = plain(RED)
    for texture in (red, plain(BLUE)):
        mf.save(texture, tmp_path / "x.png")
    world.spawn(mf.Sprite(red))
    mf.save(world, path)
    assert np.array_equal(mf.load(path).get(mf.Sprite).texture.pixels, red.pixels)


def test_a_huge_batch_with_unknown_keys_is_refused(path):
    batch = {"name": "b", "parent": ".", "count": 1_000_000, "zzz": 1}
    path.write_text(json.dumps({"format": 2, "nodes": [{"name": "a"}, batch]}))
    with pytest.raises(mf.FormatError, match="split it up"):
        mf.load(path)
