"""`set` by field, `accumulate` and `entities`, and the forms that a field's value can take."""

import abc
import copy
import pickle
from typing import Annotated

import numpy as np
import pytest

import mainframe_ecs as mf


class Health(mf.Component):
    points: np.int32 = 100
    regeneration: float


class Armour(mf.Component):
    plates: np.uint8 = 3
    worn: bool
    owner: mf.Entity
    name: str


class Note:
    pass


@pytest.mark.parametrize("seed", range(8))
def test_edits_in_a_query_loop_end_as_they_would_outside_one(seed):
    def play(in_a_loop):
        world = mf.World()
        rng = np.random.default_rng(seed)
        crowd = world.spawn_batch(6, Health()).tolist()
        healthy = set(crowd)
        for _ in world.query(mf.Entity) if in_a_loop else [None]:
            for turn in range(60):
                some = rng.permutation(crowd)[:3].tolist()
                able = [each for each in some if each in healthy]
                match rng.integers(7):
                    case 0:
                        crowd.append(world.spawn(Health(turn)))
                        healthy.add(crowd[-1])
                    case 1:
                        world.add(some, Health(turn))
                        healthy.update(some)
                    case 2:
                        world.remove(some[0], Health)
                        healthy.discard(some[0])
                    case 3:
                        world.add(some, Armour())
                    case 4:
                        world.set(able, Health, points=np.arange(len(able)) + turn)
                    case 5:
                        world.set(able, Health(turn, 2))
                    case 6:
                        world.accumulate(able * 2, Health, points=np.arange(2 * len(able)))
        entities = world.entities(Health)
        return entities.tolist(), np.asarray(world.get(entities, Health)).tolist()

    assert play(in_a_loop=True) == play(in_a_loop=False)


def test_a_field_is_set_at_once_unless_its_component_is_waiting(world):
    plain, replaced = world.spawn_batch(2, Health())
    for entities, health in world.query(mf.Entity, Health):
        world.add(entities, Armour())
        world.add(replaced, Health(1))
        world.set(entities, Health, points=[5, 6])
        assert health.points.tolist() == [5, 100]
    assert world.get([plain, replaced], Health).points.tolist() == [5, 6]


def test_a_field_that_waits_is_checked_at_once(world):
    entity = world.spawn(Health())
    for _ in world.query(Health):
        new = world.spawn(Health())
        world.remove(entity, Health)
        with pytest.raises(ValueError, match=r"1\.5; give whole"):
            world.set(new, Health, points=1.5)
        with pytest.raises(mf.MissingComponentError, match="will have no Health"):
            world.set([new, entity], Health, points=1)
    assert world.get(new, Health).points == 100


def test_a_change_that_waits_keeps_the_values_that_it_was_given(world):
    world.spawn(Health())
    position = mf.Position((0, 0))
    spawned = []
    for _ in world.query(Health):
        for x in range(3):
            position.xy[0] = x
            spawned.append(world.spawn(position))
    assert world.global_position(spawned)[:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_accumulating_matches_a_loop(world, seed):
    rng = np.random.default_rng(seed)
    crowd = np.concatenate([world.spawn_batch(9, Health(), mf.Position()), world.spawn_batch(9, Health(), mf.Scale())])
    targets = rng.choice(crowd, 60)
    damage = rng.integers(-9, 9, 60)
    pushes = rng.normal(size=(60, 2))
    world.accumulate(targets, Health, points=damage, regeneration=0.5)
    world.accumulate(targets, mf.Position, xy=pushes)
    for entity in crowd:
        assert world.get(entity, Health).points == 100 + damage[targets == entity].sum()
        assert world.get(entity, Health).regeneration == 0.5 * (targets == entity).sum()
        assert world.global_position(entity) == pytest.approx(pushes[targets == entity].sum(axis=0))


def test_only_the_total_has_to_fit(world):
    knight = world.spawn(Armour())
    world.accumulate([knight] * 3, Armour, plates=[-5, 1000, -990])
    world.accumulate([], Armour, plates=1)
    assert world.get(knight, Armour).plates == 8


@pytest.mark.parametrize(
    ("kind", "amounts", "message"),
    [
        (Armour, {"plates": -2}, r"Armour.plates of entity 1 would come to -1; keep it from 0 to 255"),
        (Health, {"regeneration": 1, "points": 2**62}, "would come to 9223372036854775908"),
        (Health, {"regeneration": 1e308}, "would come to inf"),
        (Health, {"points": 0.5}, "0.5; give whole numbers"),
        (Health, {"points": [1, 2, 3]}, "one for each of the 2 ids"),
        (Health, {"points": np.nan}, "give finite"),
        (Health, {"pionts": 1}, "did you mean 'points'"),
        (Health, {}, "no amount is given"),
        (Armour, {"worn": 1}, "not a quantity"),
        (Armour, {"owner": 1}, "not a quantity"),
        (Armour, {"name": "x"}, "not a quantity"),
        (mf.Position, {"xy": (1, 1)}, "has no Position"),
        (Note, {"length": 1}, "not an array component"),
    ],
)
def test_a_bad_amount_is_explained_and_changes_nothing(world, kind, amounts, message):
    knight = world.spawn(Health(), Armour())
    before = world.state_hash()
    with pytest.raises((ValueError, TypeError, LookupError), match=message):
        world.accumulate([knight, knight], kind, **amounts)
    assert world.state_hash() == before


def test_entities_takes_both_kinds_of_component(world):
    both = world.spawn(Health(), Note())
    bare = world.spawn()
    noted = world.spawn(Note(), Armour())
    healthy = world.spawn(Health())
    assert world.entities().tolist() == [both, bare, noted, healthy]
    assert world.entities(Health).tolist() == [both, healthy]
    assert world.entities(Note).tolist() == [both, noted]
    assert world.entities(Health, Note).tolist() == [both]
    assert world.entities(Note, without=Health).tolist() == [noted]
    assert world.entities(without=[Note, Health]).tolist() == [bare]
    assert world.entities(mf.Sprite).dtype == np.int64
    with pytest.raises(TypeError, match="is not a class"):
        world.entities(Health())


NUMBERS = [np.bool_, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]
NUMBERS += [np.float16, np.float32, np.float64]


@pytest.mark.parametrize("number", NUMBERS)
@pytest.mark.parametrize("shape", [(), (3,), (2, 2)])
def test_every_type_of_field_holds_what_numpy_would(world, number, shape):
    annotations = {"before": bool, "value": Annotated[number, shape] if shape else number}
    kind = type("Sample", (mf.Component,), {"__annotations__": annotations})
    signal = type("Sampled", (mf.Event,), {"__annotations__": annotations})
    info = np.finfo(number) if issubclass(number, np.floating) else None if number is np.bool_ else np.iinfo(number)
    view = world.get(world.spawn_batch(2, kind())[1], kind)
    for extreme in (False, True) if info is None else (info.min, info.max, 1):
        expected = np.full(shape, extreme, number)
        for given in (expected, expected.tolist()):
            view.value = given
            world.emit(signal(value=given))
            assert np.array_equal(view.value, expected)
            assert np.array_equal(world.get(world.spawn(kind(value=given)), kind).value, expected)
            assert np.array_equal(world.events(signal).value[-1], expected)
    if info is not None and info.bits < 64:
        with pytest.raises(ValueError, match="give a value from"):
            view.value = np.full(shape, 2.0 * float(info.max)).tolist()


def test_components_can_be_copied_and_pickled(world):
    armour = Armour(plates=9, name="mail")
    for twin in (copy.copy(armour), copy.deepcopy(armour), pickle.loads(pickle.dumps(armour))):
        twin.plates += 1
        assert repr(twin) == "Armour(plates=10, worn=False, owner=0, name='mail')"
    assert armour.plates == 9


def test_editing_a_default_vector_changes_no_other_component():
    first = mf.Position()
    first.xy[0] = 5
    assert first.xy.tolist() == [5, 0]
    assert mf.Position().xy.tolist() == [0, 0]


def test_a_component_that_lacks_a_value_for_what_it_requires_spawns_nothing(world):
    class Skin(mf.Component):
        requires = (mf.Sprite,)

    with pytest.raises(TypeError, match="Sprite needs a texture"):
        world.spawn(Skin())
    assert world.stats.entities == 0


def test_components_may_have_metaclasses_and_slots(world):
    class Doubling(abc.ABC):
        @abc.abstractmethod
        def twice(self): ...

    class Level(Doubling, mf.Component):
        __slots__ = ("_memo",)

        number: int = 2

        def twice(self):
            return 2 * self.number

    class Behaviour(Doubling):
        def twice(self):
            return 0

    entity = world.spawn(Level(), Behaviour())
    world.tween(entity, Level, "number", 5, 0)
    world.step()
    assert world.get(entity, Level).twice() == 10
    assert [level.twice().tolist() for (level,) in world.query(Level)] == [[10]]
    assert world.entities(Level, Behaviour).tolist() == [entity]
    world.remove(entity, Level, Behaviour)
    assert not world.has(entity, Behaviour)


def test_a_games_own_attribute_may_hide_a_method_that_is_newer_than_it(world):
    world.entities = [world.spawn(Note())]
    assert world.count(Note) == 1


def test_copying_a_world_points_to_snapshots(world):
    with pytest.raises(TypeError, match=r"world\.snapshot"):
        copy.deepcopy(world)
