"""Sound that is placed in the world, judged by the samples that are mixed."""

import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.systems.sound.mixer import Mixer
from mainframe_ecs.testing import capture_events

RATE = 44100
STEADY = mf.Sound.from_array(np.full(RATE, 0.5))
RAMP = mf.Sound.from_array(np.arange(RATE) / RATE)  # each sample is its own time


@pytest.fixture
def listen(world):
    """Runs ticks, and gives the last left and right samples."""
    mixer = Mixer()
    world.viewport.window_size = (400, 300)

    def listen(ticks=2):
        for _ in range(ticks):
            world.step()
            mixer.follow(world.audio, 0)
            samples = mixer.mix(RATE // 60)
        return samples[-1].tolist()

    return listen


def level(*sides):
    return pytest.approx(np.broadcast_to(sides, 2), abs=1e-3)


@pytest.mark.parametrize(
    ("offset", "settings", "left", "right"),
    [
        ((0, 0), {}, 0.5, 0.5),
        ((0, -500), {"attenuation": 2}, 0.125, 0.125),
        ((50, 0), {"volume": 2}, 0.95 * 0.75, 0.95),
        ((-600, 0), {"panning": 1}, 0.2, 0),
        ((0, 1000), {"attenuation": 0}, 0, 0),
        ((5000, 0), {"positional": False}, 0.5, 0.5),
    ],
)
def test_loudness_and_pan_follow_the_place(world, listen, offset, settings, left, right):
    world.spawn(mf.Camera(zoom=2), mf.Position((70, 30)))
    source = world.spawn(
        mf.SoundPlayer(STEADY, max_distance=1000, **settings), parent=world.spawn(mf.Position((70, 30)))
    )
    listen()
    world.set(source, mf.Position(offset))
    assert listen() == level(left, right)


def test_a_listener_hears_in_place_of_the_view_whose_turn_decides_the_side(world, listen):
    world.spawn(mf.Camera(ignore_rotation=False), mf.Rotation(np.pi / 2))
    world.spawn(mf.SoundListener(enabled=False))
    world.spawn(mf.SoundListener(), mf.Position((900, 0)))
    world.spawn(mf.SoundPlayer(STEADY, max_distance=400), mf.Position((900, 200)))
    assert listen() == level(0.125, 0.25)


def test_a_single_sound_at_a_point(world, listen):
    world.spawn(mf.Camera())
    world.audio.play(STEADY, at=(-200, 0), max_distance=400)
    assert listen() == level(0.25, 0.125)
    with pytest.raises(ValueError, match="spawn a SoundPlayer"):
        world.audio.play(STEADY, at=(0, 0), loop=True)
    assert len(world.audio.played) == 1


def test_a_loop_out_of_earshot_has_no_voice_and_keeps_time(world, listen):
    camera = world.spawn(mf.Camera())
    world.spawn(mf.SoundPlayer(RAMP, loop=True, group="ambience"), mf.Position((9000, 0)))
    assert listen(80) == level(0)
    assert not world.audio.played
    world.set(camera, mf.Position((9000, 0)))
    world.audio.add_group("ambience")
    world.audio.set_volume("ambience", 0.5)
    assert listen(10) == level(0.25)
    assert len(world.audio.played) == 1


def test_it_finishes_once_by_the_tick_clock_and_can_play_again(world, listen):
    entity = world.spawn(mf.SoundPlayer(RAMP, pitch=2, positional=False))
    finished = capture_events(world, mf.SoundFinished)
    listen(29)
    assert not finished
    listen(1)
    assert [each.entity for each in finished] == [entity]
    assert listen(5) == level(0)
    for _ in range(2):
        world.get(entity, mf.SoundPlayer).play(0.5)
        assert listen(3) == level(0.6)
    world.get(entity, mf.SoundPlayer).stop()
    assert listen() == level(0)
    assert len(finished) == 1


def test_it_waits_in_a_pause_seeks_and_ends_with_its_entity(world, listen):
    entity = world.spawn(mf.SoundPlayer(RAMP, positional=False))
    listen(12)
    world.paused = True
    assert listen(12) == level(0)
    world.paused = False
    assert listen(6) == level(0.3)
    world.set(entity, mf.SoundPlayer, elapsed=0.7, when_paused=True)
    world.paused = True
    assert listen(6) == level(0.8)
    world.despawn(entity)
    assert listen() == level(0)


def test_a_saved_game_goes_on_from_the_same_sample(world, listen, tmp_path):
    other = mf.World()
    other.spawn(mf.SoundPlayer(RAMP, positional=False))
    other.spawn(mf.SoundPlayer())
    other.step(24)
    mf.save(other.snapshot(), tmp_path / "game.mscene")
    world.restore(mf.load(tmp_path / "game.mscene"))
    assert listen(6) == level(0.5)
    other.step(6)
    assert other.state_hash() == world.state_hash()
