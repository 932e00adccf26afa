"""What a release made public can grow, and cannot break. tools/public_api.py says how to record a release."""

import argparse
import dataclasses
import enum
import json
import typing

import numpy as np
import public_api
import pytest
from folders import ROOT

import mainframe_ecs as mf

RELEASES = sorted((ROOT / "tests" / "releases").glob("*.json"))


def test_the_first_release_is_recorded():
    assert RELEASES[0].name == "0.1.0.json"


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_releases_api_still_holds(release):
    """If this fails, mend the package. A release's record is never written again."""
    assert public_api.breaks(json.loads(release.read_text("utf-8")), public_api.describe()) == []


def test_a_name_that_is_no_longer_exported_is_a_break(monkeypatch):
    before = public_api.describe()
    monkeypatch.setattr(mf, "__all__", [name for name in mf.__all__ if name != "footprint"])
    monkeypatch.setattr(mf.testing, "__all__", [name for name in mf.testing.__all__ if name != "run_until"])
    monkeypatch.setattr(mf, "FLIP_H", 1)
    assert public_api.breaks(before, public_api.describe()) == [
        "FLIP_H: its value was 4096 and is 1",
        "footprint: it is gone",
        "testing.run_until: it is gone",
    ]


def signature_breaks(old, new):
    old, new = (public_api.signature(public_api.parameters(eval(f"lambda {each}: None"))) for each in (old, new))
    return list(public_api.parameter_breaks(old, new))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("a, b", "a", "b is gone"),
        ("a, b", "a, c", "b is gone"),
        ("a, b", "b, a", "a is gone, has moved"),
        ("a, b=1", "a, *, b=1", "b is gone, has moved, or cannot be given as it was"),
        ("a", "a, /", "a is gone, has moved, or cannot be given as it was"),
        ("a, b=1", "a, new=0, b=1", "b is gone, has moved"),
        ("*, a=1", "", "a is gone"),
        ("a=1", "a", "a has lost its default"),
        ("*, a=1", "*, a=2", "the default of a was 1 and is 2"),
        ("a", "a, b", "the new parameter b has no default"),
        ("a", "a, *, b", "the new parameter b has no default"),
        ("a, *rest", "a", "rest is gone"),
        ("a, **rest", "a", "rest is gone"),
        ("a, *rest", "a, b=1, *rest", "takes the first of *rest"),
    ],
)
def test_a_signature_cannot_break(old, new, complaint):
    assert complaint in signature_breaks(old, new)[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a", "a, b=1"),
        ("a", "a=1"),
        ("a, *rest", "a, *others, b=1"),
        ("*, a=1, b=2", "*, b=2, a=1.0"),
        ("*, a=1", "a=1"),
        ("a, /", "b"),
        ("a", "a, *rest, **more"),
    ],
)
def test_a_signature_can_grow(old, new):
    assert signature_breaks(old, new) == []


def class_breaks(old, new):
    return public_api.breaks(*(public_api.describe_class("Thing", kind, []) for kind in (old, new)))


class Door:
    def __init__(self, width=1):
        self.width = width

    @classmethod
    def load(cls, path): ...

    def open(self, *, slowly=False): ...

    @property
    def locked(self): ...

    @locked.setter
    def locked(self, value): ...

    def __iter__(self): ...


class GrownDoor(Door):
    def close(self): ...


class DoorWithNoSetter(Door):
    @property
    def locked(self): ...


class DoorWithFixedWidth(Door):
    @property
    def width(self): ...


class DoorWithMethodForProperty(Door):
    def locked(self): ...


class DoorThatLoadsItself(Door):
    def load(self, path): ...


class DoorWithoutOption(Door):
    def open(self): ...


class DoorThatNeedsWidth(Door):
    def __init__(self, width): ...


class Wall:
    def __init__(self, width=1): ...


class Health(mf.Component):
    requires = (mf.Position,)
    now: int = 10
    most: int = 20


class GrownHealth(Health):
    shield: float = 0


class ReorderedHealth(mf.Component):
    requires = (mf.Position,)
    most: int = 20
    now: int = 10


class HealthWithOtherDefault(Health):
    most: int = 30


class HealthWithOtherType(Health):
    most: float = 20


class HealthThatBringsNothing(Health):
    requires = ()


class Suit(enum.IntEnum):
    CLUBS = 0
    HEARTS = 1


class GrownSuit(enum.IntEnum):
    CLUBS = 0
    HEARTS = 1
    SPADES = 2


class RenumberedSuit(enum.IntEnum):
    CLUBS = 0
    SPADES = 1
    HEARTS = 2


class SuitThatIsNoNumber(enum.Enum):
    CLUBS = 0
    HEARTS = 1


class LostError(LookupError): ...


class NarrowerLostError(KeyError): ...


class OtherLostError(ValueError): ...


class Pair(typing.NamedTuple):
    x: int
    y: int


class LongerPair(typing.NamedTuple):
    x: int
    y: int
    z: int = 0


@dataclasses.dataclass
class Size:
    width: int


@dataclasses.dataclass(frozen=True)
class FrozenSize:
    width: int


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (Door, Wall, "Thing.open: it is gone"),
        (Door, Wall, "Thing.width: it is gone"),
        (Door, Wall, "Thing: its protocols no longer include iter"),
        (Door, DoorWithNoSetter, "Thing.locked: it can no longer be assigned to"),
        (Door, DoorWithFixedWidth, "Thing.width: it can no longer be assigned to"),
        (Size, FrozenSize, "Thing.width: it can no longer be assigned to"),
        (Door, DoorWithMethodForProperty, "Thing.locked: its kind was 'attribute' and is 'method'"),
        (Door, DoorThatLoadsItself, "Thing.load: its kind was 'class method' and is 'method'"),
        (Door, DoorWithoutOption, "Thing.open: the parameter slowly is gone"),
        (Door, DoorThatNeedsWidth, "Thing: the parameter width has lost its default"),
        (GrownHealth, Health, "Thing.shield: it is gone"),
        (Health, ReorderedHealth, "Thing: its fields began with ['now', 'most']"),
        (Health, HealthWithOtherDefault, "Thing: the default of most was 20 and is 30"),
        (Health, HealthWithOtherType, "Thing.most: its column was ['int64'] and is ['float64']"),
        (Health, HealthThatBringsNothing, "Thing: its requires no longer include Position"),
        (GrownSuit, Suit, "Thing.SPADES: it is gone"),
        (Suit, RenumberedSuit, "Thing.HEARTS: its value was 1 and is 2"),
        (Suit, SuitThatIsNoNumber, "Thing: its bases no longer include int"),
        (LostError, OtherLostError, "Thing: its bases no longer include LookupError"),
        (Pair, LongerPair, "Thing: its tuple was ['x', 'y']"),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_class_cannot_break(old, new, complaint):
    assert complaint in "\n".join(class_breaks(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Door, GrownDoor),
        (DoorWithNoSetter, Door),
        (Health, GrownHealth),
        (Suit, GrownSuit),
        (LostError, NarrowerLostError),
    ],
)
def test_a_class_can_grow(old, new):
    assert class_breaks(old, new) == []


def test_a_compiled_property_tells_whether_it_has_a_setter():
    assert public_api.is_settable(np.ndarray, vars(np.ndarray)["real"])
    assert not public_api.is_settable(np.ndarray, vars(np.ndarray)["ndim"])


ARGUMENTS = {"file": {}, "--zoom": {"type": float, "default": 1}, "--form": {"choices": ["png", "gif"]}}


def described_command(arguments, name="draw"):
    parser = argparse.ArgumentParser()
    subcommand = parser.add_subparsers().add_parser(name)
    for argument, options in arguments.items():
        if options is not None:
            subcommand.add_argument(argument, **options)
    return public_api.describe_command("tool", parser)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"--zoom": None}, "tool draw --zoom: it is gone"),
        ({"--zoom": {"type": int, "default": 1}}, "its type was 'float' and is 'int'"),
        ({"--zoom": {"type": float, "default": 2}}, "the default of --zoom was 1 and is 2"),
        ({"--zoom": {"type": float, "default": 1, "nargs": 2}}, "its count was None and is 2"),
        ({"--zoom": {"type": float, "required": True}}, "--zoom has lost its default"),
        ({"--form": {"choices": ["png"]}}, "its choices were ['png', 'gif'] and are ['png']"),
        ({"--out": {"required": True}}, "the new parameter --out has no default"),
        ({"output": {}}, "the new parameter output has no default"),
    ],
)
def test_the_command_cannot_break(changes, complaint):
    assert complaint in "\n".join(
        public_api.breaks(described_command(ARGUMENTS), described_command(ARGUMENTS | changes))
    )


def test_a_subcommand_cannot_go():
    assert "tool draw: it is gone" in public_api.breaks(described_command({}), described_command({}, "paint"))


def test_the_command_can_grow():
    grown = ARGUMENTS | {"--form": {"choices": ["png", "gif", "jpg"]}, "--quiet": {}, "output": {"nargs": "?"}}
    assert public_api.breaks(described_command(ARGUMENTS), described_command(grown)) == []
