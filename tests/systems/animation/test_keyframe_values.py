"""What tracks set, against a plain model of the interpolation that Godot documents."""

import math
import random
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np
import pytest

import mainframe_ecs as mf

NEAREST, LINEAR, CUBIC, DISCRETE = mf.Interpolation


class Mood(IntEnum):
    CALM = 0
    CROSS = 5


class Stats(mf.Component):
    health: int = mf.field(10, low=0, high=100)
    mood: Mood = Mood.CALM
    title: str = ""
    awake: bool = False
    grid: Annotated[np.float32, (2, 2)]


class Span(NamedTuple):
    low: float
    high: float


@dataclass
class Door:
    openness: float = mf.field(0.0, low=0, high=1)
    knocks: int = 0
    span: Span = Span(0, 0)  # noqa: RUF009
    sign: str = ""
    locked: bool = False


def playing(animation, *components):
    world = mf.World()
    entity = world.spawn(mf.AnimationPlayer(mf.AnimationLibrary({"it": animation}), autoplay="it"), *components)
    return world, entity


def lerp(a, b, share):
    return a + (b - a) * share


def model_ease(share, power):
    if power == 0:
        return 0
    if power < 0:
        return 0.5 * (2 * share) ** -power if share < 0.5 else 1 - 0.5 * (2 - 2 * share) ** -power
    return share**power if power >= 1 else 1 - (1 - share) ** (1 / power)


def model_value(keys, time, interpolation, length, wraps):
    """The cubic is Barry and Goldman's pyramid, which the engine does not use."""
    if wraps:
        keys = [(at + turn * length, value, power) for turn in range(-2, 3) for at, value, power in keys]
    passed = [place for place, key in enumerate(keys) if key[0] <= time]
    if not passed or passed[-1] == len(keys) - 1:
        return keys[passed[-1] if passed else 0][1]
    around = (keys[min(max(passed[-1] + step, 0), len(keys) - 1)] for step in (-1, 0, 1, 2))
    (t0, p0, _), (t1, p1, power), (t2, p2, _), (t3, p3, _) = around
    share = model_ease((time - t1) / (t2 - t1), power)
    if interpolation is not CUBIC:
        return lerp(p1, p2, share * (interpolation is LINEAR))
    t = lerp(t1, t2, share)
    first = lerp(p0, p1, (t - t0) / (t1 - t0)) if t1 > t0 else p1
    last = lerp(p2, p3, (t - t2) / (t3 - t2)) if t3 > t2 else p2
    middle = lerp(p1, p2, share)
    return lerp(lerp(first, middle, (t - t0) / (t2 - t0)), lerp(middle, last, (t - t1) / (t3 - t1)), share)


@pytest.mark.parametrize("seed", range(40))
def test_values_match_the_model(seed):
    dice = random.Random(seed)
    length = dice.uniform(0.5, 3)
    times = [dice.uniform(0, length) for _ in range(dice.randint(1, 7))]  # in no order
    keys = [(at, dice.uniform(-50, 50), dice.choice([1, 1, 0, 0.4, 2.5, -2])) for at in times]
    interpolation = dice.choice([NEAREST, LINEAR, CUBIC, CUBIC])
    loop = dice.choice([mf.Loop.NONE, mf.Loop.FORWARD])
    wrap = dice.random() < 0.7
    animation = mf.Animation(length, loop=loop)
    _, values, powers = zip(*keys, strict=True)
    track = animation.add_track(
        ".", mf.Position, "xy.y", times, values, interpolation=interpolation, ease=powers, wrap=wrap
    )
    world, entity = playing(animation, mf.Position((7, 0)))
    elapsed = 0
    for _ in range(30):
        dt = dice.uniform(0, 0.3)
        elapsed += dt
        world.step(dt=dt)
        time = elapsed % length if loop else min(elapsed, length)
        expected = model_value(sorted(keys), time, interpolation, length, wrap and loop)
        assert world.get(entity, mf.Position).xy.tolist() == pytest.approx([7, expected], abs=1e-6)
        assert track.sample(time) == pytest.approx(expected, abs=1e-6)


def test_an_even_cubic_is_a_catmull_rom_spline():
    track = mf.Animation().add_track(".", mf.Rotation, "angle", [0, 1, 2, 3], [0, 16, 0, 32], interpolation=CUBIC)
    assert track.sample(1.5) == pytest.approx((-0 + 9 * 16 + 9 * 0 - 32) / 16)


def test_named_eases_lead_from_their_own_key():
    eases = [mf.Ease.IN_QUAD, mf.Ease.OUT_QUAD, mf.Ease.LINEAR]
    track = mf.Animation().add_track(".", mf.Rotation, "angle", [0, 1, 2], [0, 4, 8], ease=eases)
    assert [track.sample(0.5), track.sample(1.5)] == [1, 7]


def test_angles_take_the_short_way_only_when_asked():
    ends = [math.radians(350), math.radians(10)]
    track = mf.Animation().add_track(".", mf.Rotation, "angle", [0, 1], ends)
    assert math.degrees(track.sample(0.25)) == pytest.approx(265)
    track.short_way = True
    assert math.degrees(track.sample(0.25)) == pytest.approx(355)


def test_two_keys_at_one_time_are_a_jump():
    track = mf.Animation().add_track(".", mf.Rotation, "angle", [0, 1, 1, 2], [0, 2, 10, 12], interpolation=CUBIC)
    assert [track.sample(each) for each in (0.5, 1, 1.5)] == [1, 10, 11]


def test_keys_past_the_length_are_kept_but_not_played():
    animation = mf.Animation(1)
    track = animation.add_track(".", mf.Rotation, "angle", [0, 0.5, 2], [0, 1, 9])
    assert track.sample(1) == 1
    animation.length = None
    assert (animation.duration, track.sample(2)) == (2, 9)


def test_every_kind_of_field_of_a_games_array_component():
    animation = mf.Animation(1)
    animation.add_track(".", Stats, "health", [0, 1], [0, 100], interpolation=LINEAR, ease=mf.Ease.OUT_BACK)
    animation.add_track(".", Stats, "mood", [0.5], [Mood.CROSS])
    animation.add_track(".", Stats, "title", [0, 0.5], ["page", "knight"])
    animation.add_track(".", Stats, "awake", [0, 0.5], [False, True], interpolation=NEAREST)
    animation.add_track(".", Stats, "grid", [0, 1], [np.zeros((2, 2)), [[1, 2], [3, 4]]])
    world, entity = playing(animation, Stats())
    stats = world.get(entity, Stats)
    world.step(15)
    assert (stats.health, stats.mood, stats.title, stats.awake) == (82, Mood.CALM, "page", False)
    world.step(15)
    assert (stats.health, stats.mood, stats.title, stats.awake) == (100, Mood.CROSS, "knight", True)
    assert stats.grid.tolist() == [[0.5, 1], [1.5, 2]]


def test_every_kind_of_field_of_an_object_component():
    animation = mf.Animation(1)
    animation.add_track(".", Door, "openness", [0, 1], [0, 4])
    animation.add_track(".", Door, "knocks", [0, 1], [0, 5], interpolation=LINEAR)
    animation.add_track(".", Door, "span.high", [0, 1], [0, 8])
    animation.add_track(".", Door, "sign", [0.5], ["open"])
    animation.add_track(".", Door, "locked", [0], [True])
    animation.add_track(".", mf.Text, "color", [0, 1], [(0, 0, 0), (1, 1, 1)])
    animation.add_track(".", mf.Text, "color.a", [0, 1], [1, 0])
    world, entity = playing(animation, Door(), mf.Text("Hi"))
    world.step(dt=0.75)
    assert world.get(entity, Door) == Door(1, 4, Span(0, 6), "open", True)
    assert type(world.get(entity, Door).span) is Span
    assert world.get(entity, mf.Text).color == (0.75, 0.75, 0.75, 0.25)


def test_a_track_reaches_into_a_resource():
    material = mf.Material("fn fragment(pixel: Pixel) -> vec4f { return pixel.color; }", uniforms={"glow": (0, 1)})
    animation = mf.Animation()
    animation.add_track(".", mf.CanvasItem, "material.uniforms.glow.x", [0, 1], [0, 2])
    world, _ = playing(animation, mf.CanvasItem(material=material))
    world.step(dt=0.25)
    assert material.uniforms["glow"] == (0.5, 1)


def test_a_flipbook_follows_its_own_rules():
    frames = mf.SpriteFrames()
    for name in ("idle", "swing"):
        frames.add_animation(name, [mf.Texture(np.zeros((2, 2, 4), np.uint8))] * 3)
    animation = mf.Animation(1)
    animation.add_track(".", mf.AnimatedSprite, "animation", [0.25], ["swing"])
    animation.add_track(".", mf.AnimatedSprite, "frame", [0, 0.25], [1, 2])
    world, entity = playing(animation, mf.AnimatedSprite(frames))
    sprite = world.get(entity, mf.AnimatedSprite)
    world.step(14)
    assert (sprite.animation, sprite.frame) == ("idle", 1)
    world.step()
    assert (sprite.animation, sprite.frame) == ("swing", 2)
    assert len(world.events(mf.AnimationChanged)) == 1


def test_a_discrete_key_leaves_its_field_to_the_game_and_a_nearest_one_holds_it():
    for interpolation, expected in ((DISCRETE, 50), (NEAREST, 3)):
        animation = mf.Animation(1)
        animation.add_track(".", Stats, "health", [0], [3], interpolation=interpolation)
        world, entity = playing(animation, Stats())
        world.step()
        world.get(entity, Stats).health = 50
        world.step()
        assert world.get(entity, Stats).health == expected


def test_players_follow_edits_of_keys():
    animation = mf.Animation(1)
    track = animation.add_track(".", mf.Rotation, "angle", [0, 1], [0, 2])
    world, entity = playing(animation, mf.Rotation())

    def preview():
        world.get(entity, mf.AnimationPlayer).seek(0.5)
        return world.get(entity, mf.Rotation).angle

    assert preview() == 1
    assert track.insert_key(0.5, 7) == 1
    assert track.insert_key(0.5, 8) == 1
    assert preview() == 8
    assert track.move_key(2, 0.25) == 1
    assert (track.times.tolist(), track.values) == ([0, 0.25, 0.5], (0, 2, 8))
    track.remove_key(2)
    assert preview() == 2
    animation.remove_track(track)
    world.get(entity, mf.Rotation).angle = 5
    assert preview() == 5
    animation.move_track(track, 0)
    assert preview() == 2
    assert world.tick == 0


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((mf.Rotation, "angle", [0, math.nan], [0, 1]), {}, "a key's time is nan"),
        ((mf.Rotation, "angle", [-1], [0]), {}, "a key's time is -1"),
        ((mf.Rotation, "angle", [0], [math.nan]), {}, "Rotation.angle is nan"),
        ((Door, "openness", [0], [math.inf]), {}, "Door.openness is inf"),
        ((mf.Rotation, "angle", [0, 1], [0]), {}, "2 times but 1 values"),
        ((mf.Rotation, "angle", 0, 0), {}, "times is 0; give a list"),
        ((mf.Rotation, "angel", [0], [0]), {}, "did you mean 'angle'"),
        ((mf.Text, "colour", [0], [0]), {}, "did you mean 'color'"),
        ((mf.Rotation, "angle.x", [0], [0]), {}, "no number of angle"),
        ((mf.Position, "xy.a", [0], [0]), {}, "no number of xy"),
        ((mf.Position, "xy", [0], [[(0, 0), (1, 1)]]), {}, "one value for each time"),
        ((mf.Position(), "xy", [0], [(0, 0)]), {}, "give a type"),
        ((Stats, "health", [0], [101]), {}, "from 0 to 100"),
        ((Stats, "title", [0], ["a"]), {"interpolation": LINEAR}, "give Interpolation.DISCRETE"),
        ((Door, "span", [0, 1], [(0, 1), 3]), {"interpolation": CUBIC}, "give Interpolation.DISCRETE"),
        ((mf.Rotation, "angle", [0], [0]), {"ease": "fast"}, "an Ease, or else a power"),
    ],
)
def test_bad_tracks_are_refused(arguments, options, message):
    animation = mf.Animation()
    with pytest.raises((TypeError, ValueError), match=message):
        animation.add_track(".", *arguments, **options)
    assert animation.tracks == ()


def test_keys_too_far_apart_to_subtract_write_no_nan():
    animation = mf.Animation()
    animation.add_track(".", mf.PointLight, "offset.x", [0, 1], [-1e308, 1e308], interpolation=CUBIC)
    world, entity = playing(animation, mf.PointLight())
    world.step(20)
    assert np.isfinite(world.get(entity, mf.PointLight).offset).all()
