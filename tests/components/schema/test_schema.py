"""One declaration of a field, and everything that reads it."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Final, Literal, NewType, Optional

import numpy as np
import pytest
from numpy.typing import NDArray

import mainframe_ecs as mf
from mainframe_ecs.components.schema.schema import schema_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from mainframe_ecs import Entity

Ref = mf.Entity
Crew = list[mf.Entity]
Boss = NewType("Boss", mf.Entity)


class Engine(mf.Component):
    power: float = mf.field(5, low=1, high=9, unit="kW", description="At full throttle.")
    gears: Annotated[int, mf.field(low=2)]
    heat: float = mf.field(derived=True)


@dataclass
class Lamp:
    glow: float = mf.field(0.5, low=0, high=1, unit="candela")
    range: Annotated[int, mf.field(high=7, description="In cells.")] = 3
    memo: object = mf.field(None, derived=True)
    _outline: float = 0


class EntityCount(int):
    pass


def test_a_component_keeps_to_its_range():
    assert Engine().power == 5
    assert Engine().gears == 2
    with pytest.raises(ValueError, match=r"Engine.power is 10; give a value from 1 to 9"):
        Engine(10)


@pytest.mark.parametrize(
    ("kind", "name", "facts"),
    [
        (Engine, "power", (1, 9, "kW", "At full throttle.", 5)),
        (Lamp, "glow", (0, 1, "candela", "", 0.5)),
        (Lamp, "range", (-np.inf, 7, "", "In cells.", 3)),
        (mf.TileMapLayer, "y_sort_origin", (-np.inf, np.inf, "pixels", "", 0)),
    ],
)
def test_every_kind_of_class_declares_the_same_things(kind, name, facts):
    spec = schema_of(kind).fields[name]
    assert (spec.low, spec.high, spec.unit, spec.description, spec.default) == facts


def test_a_dataclass_gets_the_bare_default():
    @dataclass
    class Door:
        width: float = mf.field(low=0)

    assert Lamp().glow == 0.5
    with pytest.raises(TypeError, match="width"):
        Door()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"low": 2, "high": 1}, "low is 2 and high is 1"), ({"low": "a"}, "low is 'a'"), ({"unit": 3}, "unit is 3")],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mf.field(**options)


def test_a_range_needs_numbers():
    with pytest.raises(TypeError, match=r"Sign.words has a range"):

        class Sign(mf.Component):
            words: str = mf.field("", low=0)


def test_a_tween_keeps_an_objects_field_in_its_range(world):
    lamp = world.spawn(Lamp())
    with pytest.raises(ValueError, match=r"Lamp.glow is 2; give a value from 0 to 1"):
        world.tween(lamp, Lamp, "glow", 2, 1)
    world.tween(lamp, Lamp, "glow", 1, 0.5, ease=mf.Ease.OUT_BACK)
    assert max((world.step(), world.get(lamp, Lamp).glow)[1] for _ in range(30)) == 1


def test_derived_fields_are_neither_hashed_nor_saved(world, tmp_path):
    entity = world.spawn(Engine(), Lamp())
    before = world.state_hash()
    world.get(entity, Engine).heat = 80
    world.get(entity, Lamp).memo = lambda: None
    assert world.state_hash() == before
    mf.save(world.snapshot(), tmp_path / "a.mscene")
    saved = json.loads((tmp_path / "a.mscene").read_text())["nodes"][1]["components"]
    assert saved == {"Engine": {"power": 5, "gears": 2}, "Lamp": {"glow": 0.5, "range": 3, "_outline": 0}}
    world.restore(mf.load(tmp_path / "a.mscene"))
    assert world.get(entity, Lamp).memo is None
    world.get(entity, Lamp)._outline = 1
    assert world.state_hash() != before


@pytest.mark.parametrize(
    ("annotation", "places"),
    [
        ("Ref", True),
        ("Entity", True),
        ("Boss", True),
        (Crew, (True,)),
        ("dict[str, Crew]", (False, (True,))),
        ("Optional[Ref]", True),
        (Optional["Ref"], True),
        ("Final[Ref]", True),
        (Final[Ref], True),
        (Annotated[Ref, "a note"], True),
        ("Sequence[Entity]", (True,)),
        ("tuple[Later, mf.Entity] | None", (False, True)),
        ("int | list[Ref]", (True,)),
        (NDArray[Ref], True),
        (EntityCount, False),
        (Literal["Entity"], False),
        (Annotated[int, "the Entity count"], False),
        ("not Python", False),
    ],
)
def test_ids_are_found_by_type_and_not_by_spelling(annotation, places):
    kind = type("Holder", (), {"__annotations__": {"it": annotation}, "__module__": __name__})
    assert schema_of(kind).id_places.get("it", False) == places


def test_an_id_behind_an_alias_is_renumbered(world):
    @dataclass
    class Leash:
        owner: "Ref"
        pack: "Sequence[Entity]"

    root = world.spawn()
    owner = world.spawn(parent=root, name="Owner")
    world.spawn(Leash(owner, [owner]), parent=root, name="Dog")
    copy = world.instantiate(world.pack(root))
    new = world.find("Owner", under=copy)
    assert world.get(world.find("Dog", under=copy), Leash) == Leash(new, [new])
