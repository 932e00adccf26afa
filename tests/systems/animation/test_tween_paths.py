"""A tween's handle, and tweens of one element or of a resource."""

from dataclasses import dataclass, field

import pytest
from kit import noise, xy

import mainframe_ecs as mf
from mainframe_ecs.testing import capture_events


@dataclass
class Tally:
    shown: int = 0
    cell: tuple[int, int] = (0, 0)
    bars: dict[str, float] = field(default_factory=lambda: {"health": 0.0})


@pytest.fixture
def world():
    return mf.World()


def glowing():
    return mf.Material(uniforms={"glow": 0.0, "tint": (1, 1, 1, 1)})


def reloaded(world, path):
    mf.save(world.snapshot(), path / "game.mscene")
    again = mf.World()
    again.restore(mf.load(path / "game.mscene"))
    return again


def test_a_handle_knows_only_its_own_call(world):
    pair = world.spawn_batch(2, mf.Rotation())
    first = world.tween(pair, mf.Rotation, "angle", 1, [0.5, 1])
    second = world.tween(pair, mf.Rotation, "angle", 9, 1, delay=2)
    world.step(30)
    assert not first.done
    second.cancel()
    assert second.done
    world.step(200)
    assert first.done
    assert world.get(pair, mf.Rotation).angle.tolist() == [1, 1]


def test_elements_move_side_by_side_and_leave_the_rest_to_the_game(world):
    thing = world.spawn(mf.Position(), mf.CanvasItem(), Tally())
    finished = capture_events(world, mf.TweenFinished)
    world.tween(thing, mf.Position, "xy.x", 60, 1)
    world.tween(thing, mf.Position, "xy.1", 60, 2)
    world.tween(thing, mf.CanvasItem, "modulate.a", 0, 2)
    world.tween(thing, Tally, "cell.y", 7, 3)
    world.tween(thing, Tally, "bars.health", 1, 2)
    world.step(30)
    world.get(thing, mf.CanvasItem).modulate = (1, 0, 0, 1)
    world.step(30)
    assert xy(world, thing) == pytest.approx((60, 30))
    assert world.get(thing, mf.CanvasItem).modulate == pytest.approx((1, 0, 0, 0.5))
    assert repr(world.get(thing, Tally).cell) == "(0, 2)"
    assert world.get(thing, Tally).bars == {"health": pytest.approx(0.5)}
    assert [event.field for event in finished] == ["xy.x"]


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("calls", "end"),
    [
        ([("xy", (8, 8), 1, 0), ("xy.x", 4, 1, 0)], (4, 0)),
        ([("xy.x", 4, 1, 0), ("xy", (8, 8), 1, 0)], (8, 8)),
        ([("xy.x", 4, 2, 0), ("xy.0", 2, 1, 0)], (2, 0)),
        ([("xy", (8, 8), 1, 0), ("xy.x", 0, 1, 0.51)], (0, 4.133333)),
        ([("xy.x", 0, 1, 1), ("xy", (8, 8), 1, 0)], (0, 8)),
        ([("xy.x", 9, 1, 9), ("xy", (8, 8), 0, 0), ("xy.x", 4, 1, 0)], (4, 8)),
    ],
)
def test_a_field_and_its_element_replace_each_other(world, tmp_path, is_saved, calls, end):
    thing = world.spawn(mf.Position())
    for name, to, seconds, delay in calls:
        world.tween(thing, mf.Position, name, to, seconds, delay=delay)
    world = reloaded(world, tmp_path) if is_saved else world
    world.step(180)
    assert xy(world, thing) == pytest.approx(end)


def test_resources_move_and_go_on_from_a_saved_game(world, tmp_path):
    material = glowing()
    thing = world.spawn(mf.CanvasItem(material=material))
    tally = world.resources[Tally] = Tally()
    world.tween(thing, mf.CanvasItem, "material.uniforms.glow", 2, 1)
    world.tween(material, mf.Material, "uniforms.tint.a", 0, 1)
    world.tween(tally, Tally, "shown", 120, 1)
    world.step(15)
    again = reloaded(world, tmp_path)
    assert again.state_hash() == world.state_hash()
    world.restore(world.snapshot())
    for each in (world, again):
        each.step(15)
        assert dict(each.get(thing, mf.CanvasItem).material.uniforms) == {"glow": 1, "tint": (1, 1, 1, 0.5)}
        assert each.resources[Tally].shown == 60
    assert world.is_tweening(material)
    world.stop_tweens(material)
    assert not world.is_tweening(material)
    assert world.is_tweening(world.resources[Tally])
    assert again.state_hash() != world.state_hash()


def test_a_tween_ends_when_its_path_does(world):
    thing = world.spawn(mf.CanvasItem(material=glowing()))
    tween = world.tween(thing, mf.CanvasItem, "material.uniforms.glow", 2, 1)
    world.step()
    world.get(thing, mf.CanvasItem).material = None
    world.step()
    assert tween.done


@pytest.mark.parametrize(
    ("kind", "name", "to", "message"),
    [
        (mf.Position, "xy.a", 1, "no number of xy"),
        (mf.Position, "xy.", 1, "give a public one"),
        (mf.Position, "xy.x.y", 1, "no number of xy"),
        (mf.Position, "xy.x", (1, 2, 3), "3 rows for 2"),
        (mf.CanvasItem, "z_index.x", 1, "no number of z_index"),
        (mf.CanvasItem, "material.uniforms.glw", 1, "has no 'glw'"),
        (mf.CanvasItem, "material.uniforms", 1, "needs numbers"),
        (mf.CanvasItem, "material.uniforms.glow", 1, "tween those that have one"),
    ],
)
def test_a_bad_path_is_refused_at_once(world, kind, name, to, message):
    pair = [world.spawn(mf.Sprite(noise(0, 1, 1)), mf.CanvasItem(material=each)) for each in (glowing(), None)]
    with pytest.raises((TypeError, ValueError), match=message):
        world.tween(pair, kind, name, to, 1)
    assert not world.is_tweening(pair).any()


def test_an_object_that_the_world_does_not_hold_is_refused(world):
    with pytest.raises(TypeError, match=r"put it in world\.resources"):
        world.tween(Tally(), Tally, "shown", 1, 1)


class Dial:
    """Reading its angle runs a game's code, once."""

    def __init__(self):
        self.on_read = []
        self.value = 0.0

    @property
    def angle(self):
        while self.on_read:
            self.on_read.pop()()
        return self.value


@dataclass
class Dashboard:
    dial: Dial = field(default_factory=Dial)
    speed: float = 0.0


def test_a_getter_may_end_the_tween_that_is_asked_if_it_is_done(world):
    boards = [Dashboard(), Dashboard()]
    tween = world.tween([world.spawn(each) for each in boards], Dashboard, "dial.angle", 1, 1)
    boards[0].dial.value = None
    boards[0].dial.on_read.append(tween.cancel)
    assert tween.done


def test_a_getter_may_add_tweens_while_they_are_counted(world):
    boards = [Dashboard(), Dashboard()]
    pair = [world.spawn(each) for each in boards]
    world.tween(pair[0], Dashboard, "dial.angle", 1, 1)
    world.tween(pair[0], Dashboard, "speed", 1, 1)
    boards[0].dial.on_read.append(lambda: world.tween([pair[1]] * 50_000, Dashboard, "speed", 1, 1))
    assert world.is_tweening(pair).tolist() == [True, True]
