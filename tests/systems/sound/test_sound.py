import time
import wave
import weakref
from dataclasses import dataclass

import miniaudio
import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.systems.sound import speaker
from mainframe_ecs.systems.sound.mixer import Mixer

RATE = 44100


@dataclass
class Bell:
    sounds: list


def tone(hertz, seconds=0.5, rate=RATE):
    return mf.Sound.from_array(0.5 * np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate), rate=rate)


def steady(level, frames=1000):
    return mf.Sound.from_array(np.full(frames, level))


def heard(mixer, world, frames):
    mixer.follow(world.audio, 0)
    return np.concatenate([mixer.mix(min(441, frames - start)) for start in range(0, frames, 441)])


def pitch_of(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


def write_wav(path, sound):
    with wave.open(str(path), "wb") as file:
        file.setparams((sound.samples.shape[1], 2, sound.rate, 0, "NONE", ""))
        file.writeframes(sound.samples.tobytes())
    return path


def test_with_no_device_it_records_what_would_have_played(world):
    ding = tone(440)
    tune = tone(220)
    world.audio.play_music(tune)
    world.after(0.5, lambda: world.audio.play(ding, volume=0.5))
    world.every(0.1, lambda: world.audio.play_music(tune))
    world.step(60)
    played = [(each.sound, each.tick, each.group, each.volume, each.loop) for each in world.audio.played]
    assert played == [(tune, 0, "music", 1, True), (ding, 29, "effects", 0.5, False)]


def test_voices_add_up_through_their_volumes_and_pan(world):
    world.audio.add_group("speech")
    for group, volume in {"master": 0.5, "speech": 0.4}.items():
        world.audio.set_volume(group, volume)
    world.audio.play(steady(0.8), volume=0.5, pan=-0.5)
    world.audio.play(steady(0.5, 500), group="speech")
    out = heard(Mixer(), world, 1500)
    assert out[[0, 499, 500, 999, 1000]] == pytest.approx(
        np.array([[0.3, 0.2]] * 2 + [[0.2, 0.1]] * 2 + [[0, 0]]), abs=1e-4
    )


@pytest.mark.parametrize(("rate", "pitch"), [(RATE, 1), (8000, 1), (48000, 1.5)])
def test_a_sound_keeps_its_pitch_at_any_rate_and_loops_without_a_seam(world, rate, pitch):
    world.audio.play(tone(400, 0.1, rate), pitch=pitch, loop=True)
    out = heard(Mixer(), world, RATE)[:, 0]
    assert out == pytest.approx(0.5 * np.sin(2 * np.pi * 400 * pitch * np.arange(RATE) / RATE), abs=0.007)


def test_music_fades_across_and_stops_without_a_click(world):
    mixer = Mixer()
    world.audio.play_music(steady(0.8))
    heard(mixer, world, 441)
    world.audio.play_music(steady(-0.4), fade=0.1)
    assert heard(mixer, world, 5000)[[0, 2204, 4999], 0] == pytest.approx([0.8, 0.2, -0.4], abs=1e-3)
    world.audio.stop_music()
    out = heard(mixer, world, 441)[:, 0]
    assert np.abs(np.diff(out, prepend=-0.4)).max() < 0.01
    assert out[-1] == 0
    assert world.audio.music is None


def test_the_same_music_carries_on_into_the_next_world_and_other_loops_end():
    mixer = Mixer()
    worlds = [mf.World(), mf.World()]
    ramp = mf.Sound.from_array(np.arange(5000) / 5000)
    for world in worlds:
        world.audio.play_music(ramp)
    worlds[0].audio.play(steady(-0.1), loop=True)
    assert [heard(mixer, world, 1000)[-1, 0] for world in worlds] == pytest.approx([0.1, 0.4], abs=1e-3)


def test_a_flood_of_effects_is_capped_and_clipped(world):
    mixer = Mixer()
    for _ in range(5):
        for _ in range(500):
            world.audio.play(steady(0.5, RATE))
        out = heard(mixer, world, 441)
    assert out.max() == 1
    assert len(mixer._playing) == 64


def test_the_device_pulls_from_the_mixer_until_it_is_closed(world, monkeypatch):
    monkeypatch.setattr(speaker, "backends", lambda: [miniaudio.Backend.NULL])
    mixer = Mixer()
    world.audio.play(steady(0.1, 3000))
    mixer.follow(world.audio, 0)
    device = speaker.Speaker(mixer)
    deadline = time.monotonic() + 20
    while mixer._playing and time.monotonic() < deadline:
        time.sleep(0.01)
    assert device.backend == "Null"
    assert mixer._playing == []
    device.close()
    assert device.backend is None


def test_a_file_is_decoded_and_a_scene_links_to_it(world, tmp_path):
    loaded = mf.load(write_wav(tmp_path / "ä tone.WAV", tone(440, rate=22050)))
    made = tone(100, 0.01, 8000)
    assert (loaded.seconds, pitch_of(loaded.samples[:, 1])) == pytest.approx((0.5, 440), rel=0.01)
    world.spawn(Bell([loaded, made]))
    mf.save(world, tmp_path / "bell.mscene")
    linked, held = mf.load(tmp_path / "bell.mscene").get(Bell).sounds
    assert linked.path == loaded.path
    assert held.rate == 8000
    assert held.samples.tolist() == made.samples.tolist()


def test_bad_input_is_named(world, tmp_path):
    for name, content in {"empty.ogg": b"", "text.mp3": b"not a sound" * 99}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(mf.FormatError, match=name):
            mf.load(tmp_path / name)
    with pytest.raises(KeyError, match="did you mean 'music'"):
        world.audio.set_volume("musik", 1)
    with pytest.raises(TypeError, match="give a Sound"):
        world.audio.play("ding.wav")
    with pytest.raises(ValueError, match=r"shape \(2, 9\)"):
        mf.Sound(np.zeros((2, 9)))
    assert world.audio.played == []


def test_the_list_of_played_sounds_lets_old_samples_go(world):
    samples = []
    for _ in range(10):
        music = mf.Sound.from_array(np.ones((RATE * 30, 2), np.int16))
        samples.append(weakref.ref(music.samples))
        world.audio.play_music(music, volume=0.5)
    assert [each() is not None for each in samples] == [False] * 8 + [True] * 2
    first = world.audio.played[0]
    assert first.sound.seconds == 30
    assert not first.sound.samples.any()
    assert first.volume == 0.5
    assert first.stopped


def test_played_gives_back_what_the_game_holds_and_the_latest_sounds(world):
    held = tone(440)
    world.audio.play(held, loop=True).stop()
    voice = world.audio.play(tone(220), loop=True)
    voice.stop()
    for _ in range(3):
        world.audio.play_music(mf.Sound.from_array(np.ones((RATE * 30, 2), np.int16)))
    world.audio.play(steady(0.5), loop=True).stop()
    world.audio.play(held, loop=True)
    played = world.audio.played
    assert played[0].sound is held
    assert played[1] is voice
    assert played[1].sound.samples.any()
    assert played[-2].sound.samples.min() == 16384
    assert played == world.audio.played
